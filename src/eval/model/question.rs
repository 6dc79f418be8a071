//! What can be asked about hidden rolls. Every question has finitely many replies.

use std::hash::Hash;
use std::sync::Arc;

use super::amount::{Form, Quantity, Unknown};
use super::call::Call;
use crate::chain::{Class, Split};
use crate::dice::{Cap, Face, Hand, Members, Observation, Observed, Reading, Test};
use crate::exact::Ratio;
use crate::support::error::{Error, Result, Span};
use crate::syntax::tree::End;

/// Why an operation gave no value.
pub enum Halt {
    /// It needs this reply first, and is to be tried again with each possible one.
    Ask(Box<Question>),
    /// These calls wait, each for the one before it, and the stack is to be cleared first.
    Deep(Vec<(Call, bool)>),
    Fail(Error),
}

pub type Flow<T> = Result<T, Halt>;

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        Halt::Fail(error)
    }
}

impl Halt {
    /// An error that has no place yet gets this one.
    pub fn at(self, span: Span) -> Halt {
        if let Halt::Fail(error) = self { error.at(span).into() } else { self }
    }

    pub fn into_error(self) -> Error {
        match self {
            Halt::Fail(error) => error,
            _ => Error::not_exact("this depends on an earlier roll in a way that cannot be followed"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// A reading of pools.
    Observation(Observation),
    /// Never asked, but known of two pools: the second is a later hand from the deck of the first.
    Dealt([usize; 2]),
    /// A reading of the run with this number.
    RunReading(usize, RunReading),
    /// Where a sum of unknowns lies. Its first coefficient is 1.
    Split(Form, Split),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RunReading {
    /// The latest roll's total, or a reading of its dice, which are pool 0.
    Latest(Option<Observation>),
    /// The roll before the latest: its dice, or its total. The reply is `Nothing` if there is none.
    Previous {
        dice: bool,
    },
    /// Of so many latest rolls, those that pass: their faces, or just their number.
    Recent {
        rolls: usize,
        test: Test,
        faces: bool,
    },
    /// So many of the highest or lowest that pass.
    Extreme(End, u64, Test),
    Ends(Arc<[Face]>),
    /// The total of the roll that so many come before. The reply is `Nothing` if there is none.
    At(usize),
    Tally(Tally),
}

/// A reading that follows from how often each face has come up.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Tally {
    pub measure: Measure,
    pub test: Test,
    /// Only so many latest rolls count.
    pub recent: Option<u32>,
    /// No face is counted more often than this.
    pub cap: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Measure {
    /// One that needs to know only which faces are equal.
    Of(Reading),
    Streak,
    /// How often the latest roll's face has come up.
    Repeats,
    Members,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reply {
    Below,
    Number(Ratio),
    Above,
    Members(Arc<Members>),
    /// There is no such roll.
    Nothing,
}

impl Tally {
    /// Of all of a run's rolls.
    pub fn of(measure: Measure) -> Tally {
        let cap = if let Cap::At(cap) = measure.cap() { Some(cap) } else { None };
        Tally { measure, test: Test::all([]), recent: None, cap }
    }
}

impl Measure {
    pub fn cap(self) -> Cap {
        match self {
            Measure::Of(reading) => reading.definition().cap,
            Measure::Streak | Measure::Repeats => Cap::AtBound,
            Measure::Members => Cap::None,
        }
    }
}

impl Question {
    pub fn sources(&self) -> Vec<usize> {
        match self {
            Question::Observation(observation) => observation.pools(),
            Question::Dealt(hands) => hands.to_vec(),
            Question::RunReading(source, _) => vec![*source],
            Question::Split(form, _) => form.iter().map(|(unknown, _)| unknown.source).collect(),
        }
    }

    /// Whether a run's own states can answer it, as they cannot for a sum over its rolls.
    pub fn is_tracked(&self) -> bool {
        match self {
            Question::Split(form, _) => matches!(form[..], [(Unknown { quantity: Quantity::Last, .. }, _)]),
            _ => true,
        }
    }

    /// `number` keeps the sources in their order.
    pub fn renumbered(&self, number: &impl Fn(usize) -> usize) -> Question {
        match self {
            Question::Observation(observation) => {
                Question::Observation(observation.substitute(&|pool| Hand::Hidden(number(pool))))
            }
            Question::Dealt(hands) => Question::Dealt(hands.map(number)),
            Question::RunReading(source, reading) => Question::RunReading(number(*source), reading.clone()),
            Question::Split(form, split) => Question::Split(renumber_form(form, number), split.clone()),
        }
    }

    /// The reply to `other` that follows from this one's `reply`, if one does.
    pub fn implies(&self, reply: &Reply, other: &Question) -> Option<Reply> {
        let (Question::Split(form, Split::Window([low, high])), Question::Split(other_form, split)) = (self, other)
        else {
            return (self == other).then(|| reply.clone());
        };
        match (reply, split) {
            _ if form != other_form => None,
            (Reply::Number(total), _) => Some(split.classify(total.clone()).into()),
            (Reply::Below, Split::Window([bound @ Some(_), _])) if low <= bound => Some(Reply::Below),
            (Reply::Above, Split::Window([_, bound @ Some(_)])) if high >= bound => Some(Reply::Above),
            _ => None,
        }
    }
}

pub fn renumber_form(form: &Form, number: &impl Fn(usize) -> usize) -> Form {
    let moved = |unknown: &Unknown| Unknown { source: number(unknown.source), quantity: unknown.quantity.clone() };
    form.iter().map(|(unknown, coefficient)| (moved(unknown), coefficient.clone())).collect()
}

impl Reply {
    pub fn count(count: impl TryInto<i64>) -> Reply {
        Reply::Number(Ratio::whole(count.try_into().unwrap_or(i64::MAX)))
    }

    pub fn face(face: Option<Face>) -> Reply {
        Reply::Members(Arc::new(face.map(|face| (face, 1)).into_iter().collect()))
    }

    pub fn number(&self) -> Ratio {
        if let Reply::Number(number) = self { number.clone() } else { unreachable!("a number was asked for") }
    }

    pub fn members(&self) -> &Arc<Members> {
        if let Reply::Members(members) = self { members } else { unreachable!("members were asked for") }
    }
}

impl From<Class> for Reply {
    fn from(class: Class) -> Reply {
        match class {
            Class::Below => Reply::Below,
            Class::Exactly(total) => Reply::Number(total),
            Class::Above => Reply::Above,
        }
    }
}

impl From<Observed> for Reply {
    fn from(observed: Observed) -> Reply {
        match observed {
            Observed::Number(number) => Reply::Number(number),
            Observed::Members(members) => Reply::Members(members),
        }
    }
}
