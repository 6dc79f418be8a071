//! Plain values, and tests on them.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use super::Members;
use super::list::{List, pair};
use crate::exact::Ratio;
use crate::support::error::{Cause, Error, ErrorKind, Result};

/// What a die can show, and so any value that is fully known.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Face {
    Number(Ratio),
    Truth(bool),
    Label(Arc<str>),
    Tuple(Arc<[Face]>),
    List(List),
    /// Of pairs, each a key and its value.
    Table(List),
}

impl Face {
    pub fn number(&self) -> Result<Ratio> {
        match self {
            Face::Number(number) => Ok(number.clone()),
            Face::Truth(truth) => Ok(Ratio::whole((*truth).into())),
            Face::Label(_) => Err(Error::bad_input(format!("the label {self} is not a number"))
                .with_help(format!("labels can be compared and counted, as in count(hand, {self})"))),
            Face::Tuple(_) => Err(tuple_is_no_number(self)),
            Face::List(_) | Face::Table(_) => Err(Error::bad_input(format!("{self} is several values, and no number"))
                .with_help("write `x[1]` for one of them, or `sum(x)` for the total of a list")),
        }
    }

    /// As a member of a handful, where yes and no are 1 and 0.
    pub fn member(&self) -> Face {
        match self {
            Face::Truth(truth) => Face::Number(Ratio::whole((*truth).into())),
            _ => self.clone(),
        }
    }

    /// With yes and no as 1 and 0 inside a tuple too, as it is compared.
    pub fn plain(&self) -> Face {
        match self {
            Face::Tuple(parts) => Face::Tuple(parts.iter().map(Face::plain).collect()),
            _ => self.member(),
        }
    }

    /// Whether it is 0, or a tuple of zeros.
    pub fn is_zero(&self) -> bool {
        match self {
            Face::Number(number) => number.is_zero(),
            Face::Tuple(parts) => parts.iter().all(Face::is_zero),
            _ => false,
        }
    }

    pub fn is_symbolic(&self) -> bool {
        match self {
            Face::Number(number) => !number.is_number(),
            Face::Tuple(parts) => parts.iter().any(Face::is_symbolic),
            Face::List(members) | Face::Table(members) => members.iter().any(Face::is_symbolic),
            _ => false,
        }
    }

    /// Whether a formula equals another face depends on its symbols.
    pub fn check_comparable(&self) -> Result<()> {
        if self.is_symbolic() { Err(symbol_has_no_size()) } else { Ok(()) }
    }

    /// As [`Face::plain_number`], without the cost of an error.
    pub fn as_plain_number(&self) -> Option<Ratio> {
        matches!(self, Face::Number(_) | Face::Truth(_)).then(|| self.plain_number().ok())?
    }

    /// Insists that it has a rank among others. Inside a tuple, labels break ties by the alphabet.
    pub fn check_ordered(&self) -> Result<()> {
        if matches!(self, Face::Tuple(_)) { self.check_comparable() } else { self.plain_number().map(drop) }
    }

    /// A number that can be ordered and rounded, as a formula cannot.
    pub fn plain_number(&self) -> Result<Ratio> {
        self.check_comparable().and_then(|()| self.number())
    }
}

pub fn tuple_is_no_number(tuple: impl fmt::Display) -> Error {
    Error::bad_input(format!("the tuple {tuple} is not a number")).because(Cause::Tuple)
}

pub fn symbol_has_no_size() -> Error {
    Error::new(ErrorKind::NeedsNumber, "this needs a number, but its value depends on a symbol").with_ways_to_numbers()
}

/// For messages.
impl fmt::Display for Face {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Face::Number(number) => number.fmt(f),
            Face::Truth(truth) => truth.fmt(f),
            Face::Label(label) => write!(f, "{label:?}"),
            Face::Tuple(parts) => write!(f, "({})", parts.iter().map(Face::to_string).collect::<Vec<_>>().join(", ")),
            Face::List(members) | Face::Table(members) => {
                const MOST_SHOWN: usize = 6;
                let shown = |member: &Face| match self {
                    Face::Table(_) => format!("{}: {}", pair(member).0, pair(member).1),
                    _ => member.to_string(),
                };
                let more = (members.len() > MOST_SHOWN).then(|| "...".into());
                write!(f, "[{}]", Vec::from_iter(members.iter().take(MOST_SHOWN).map(shown).chain(more)).join(", "))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Test {
    /// Less or greater than this.
    Beyond(Ordering, Ratio),
    /// Equal to one of these members, which are sorted.
    Among(Arc<[Face]>),
    /// Leaves this remainder by 2.
    Parity(i64),
    Any(Vec<Test>),
    Not(Box<Test>),
}

impl Test {
    pub fn among(faces: impl IntoIterator<Item = Face>) -> Result<Test> {
        let members = faces.into_iter().map(|face| face.check_comparable().map(|()| face.plain()));
        let mut members = members.collect::<Result<Vec<Face>>>()?;
        members.sort();
        members.dedup();
        Ok(Test::Among(members.into()))
    }

    pub fn not(self) -> Test {
        Test::Not(Box::new(self))
    }

    pub fn all(tests: impl IntoIterator<Item = Test>) -> Test {
        Test::Any(tests.into_iter().map(Test::not).collect()).not()
    }

    pub fn and(&self, other: &Test) -> Test {
        if *self == Test::all([]) { other.clone() } else { Test::all([self.clone(), other.clone()]) }
    }

    pub fn passing(&self, members: &Members) -> Result<Members> {
        let mut passing = Members::new();
        for member in members {
            passing.extend(self.passes(&member.0)?.then(|| member.clone()));
        }
        Ok(passing)
    }

    pub fn passes(&self, face: &Face) -> Result<bool> {
        Ok(match self {
            Test::Beyond(side, bound) => face.plain_number()?.cmp(bound) == *side,
            Test::Among(faces) => {
                face.check_comparable()?;
                if let (Face::List(_), Some(Face::Number(_) | Face::Label(_))) = (face, faces.last()) {
                    return Err(Error::bad_input(format!("the list {face} is tested here as if it were one face"))
                        .with_help("compare whole lists, as in `sum(row == [1, 2] for row in rows)`"));
                }
                faces.binary_search(&face.plain()).is_ok()
            }
            Test::Parity(remainder) => face.plain_number()?.modulo(&Ratio::whole(2)) == Some(Ratio::whole(*remainder)),
            Test::Any(tests) => {
                tests.iter().try_fold(false, |passed, test| Ok::<_, Error>(passed || test.passes(face)?))?
            }
            Test::Not(test) => !test.passes(face)?,
        })
    }
}
