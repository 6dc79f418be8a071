//! Values, which may stand for rolls that are still hidden.

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use super::amount::Amount;
use super::call::Pending;
use super::die::Die;
use super::shared::Shared;
use super::world::World;
use crate::dice::{Face, Hand, Members, Test, gather, tuple_is_no_number};
use crate::exact::{Odds, Ratio};
use crate::support::error::{Error, Result};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Value {
    Plain(Face),
    /// It has an unknown.
    Open(Arc<Amount>),
    /// Some part has an unknown. Any other tuple is plain.
    Tuple(Arc<[Value]>),
    Handful(Arc<Handful>),
    Die(Shared<Die>),
    /// The result of a tail call that has been put off.
    Pending(Arc<Pending>),
    Rejected,
    /// A number that a walk's method keeps under this index. The interpreter never sees this, nor the next.
    StandIn(usize),
    /// In a walk: all that has not been followed to an end.
    Lost,
}

/// A value, and what is known where it comes up.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Case {
    pub value: Value,
    pub world: World,
}

pub type Cases = Odds<Case>;

/// The dice of all these parts together.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Handful {
    pub finite: Hand,
    /// Rolls of which there may be any number.
    pub runs: Vec<View>,
    /// Dice whose faces may have no bound, in lists that each run from the highest down.
    pub open: Vec<Vec<Amount>>,
    /// Dice that are known to be among the runs or the finite ones, and have been taken out.
    pub less: Members,
}

/// The rolls of a run that pass a test, perhaps only among so many latest ones.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct View {
    pub source: usize,
    pub test: Test,
    pub recent: Option<usize>,
}

impl Value {
    pub const ZERO: Value = Value::Plain(Face::Number(Ratio::ZERO));

    /// With nothing hidden beside it.
    pub fn alone(self) -> Case {
        self.within(&World::EMPTY)
    }

    pub fn within(self, world: &World) -> Case {
        Case { value: self, world: world.clone() }
    }

    pub fn certain(self, world: &World) -> Cases {
        Odds::certain(self.within(world))
    }

    /// Of a value that has been totalled.
    pub fn amount(&self) -> Result<Amount> {
        match self {
            Value::Open(amount) => Ok((**amount).clone()),
            Value::Plain(face) => Ok(face.number()?.into()),
            Value::Tuple(_) => Err(tuple_is_no_number(self)),
            Value::StandIn(_) => Err(Error::not_exact("this needs a number that is no fraction")),
            _ => unreachable!("lowering totals every operand that must be a number"),
        }
    }

    pub fn die(&self) -> &Die {
        if let Value::Die(die) = self { die } else { unreachable!("lowering puts a die here") }
    }

    pub fn as_number(&self) -> Option<&Ratio> {
        if let Value::Plain(Face::Number(number)) = self { Some(number) } else { None }
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self, Value::Plain(Face::Number(_)) | Value::Open(_))
    }

    pub fn truth(&self) -> Result<bool> {
        let what = match self {
            Value::Plain(Face::Truth(truth)) => return Ok(*truth),
            Value::Plain(face) => face.to_string(),
            Value::Tuple(_) => "a tuple".into(),
            _ => "a number".into(),
        };
        Err(Error::bad_input(format!("yes or no is needed here, not {what}")).with_help("compare it, as in `d6 >= 4`"))
    }

    /// Any other value stands for a handful of one. A tuple with unknowns goes through [`World::listed`] first.
    pub fn handful(&self) -> Arc<Handful> {
        match self {
            Value::Handful(handful) => handful.clone(),
            Value::Plain(face) => Handful::known(vec![(face.member(), 1)]).into(),
            Value::Open(amount) => Handful { open: vec![vec![(**amount).clone()]], ..Handful::empty() }.into(),
            _ => unreachable!("lowering keeps dice and put-off calls away from handfuls"),
        }
    }

    /// The hidden sources that it mentions.
    pub fn sources(&self) -> Vec<usize> {
        match self {
            Value::Open(amount) => amount.sources().collect(),
            Value::Tuple(parts) => parts.iter().flat_map(Value::sources).collect(),
            Value::Handful(handful) => handful.sources(),
            Value::Pending(pending) => pending.reward.sources(),
            _ => Vec::new(),
        }
    }

    pub fn renumbered(&self, number: &impl Fn(usize) -> usize) -> Value {
        match self {
            Value::Open(amount) => amount.renumbered(number).into(),
            Value::Tuple(parts) => Value::Tuple(parts.iter().map(|part| part.renumbered(number)).collect()),
            Value::Handful(handful) => handful.renumbered(number).into(),
            Value::Pending(pending) => pending.with_reward(pending.reward.renumbered(number)),
            _ => self.clone(),
        }
    }
}

/// For messages.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Plain(face) => face.fmt(f),
            Value::Handful(handful) if let Some(members) = handful.as_known() => {
                let dice = members.iter().flat_map(|(face, count)| (0..*count).map(|_| face.to_string()));
                write!(f, "{{{}}}", dice.take(20).collect::<Vec<_>>().join(", "))
            }
            Value::Tuple(parts) => write!(f, "({})", Vec::from_iter(parts.iter().map(Value::to_string)).join(", ")),
            _ => f.write_str("[a roll]"),
        }
    }
}

impl From<Die> for Value {
    fn from(die: Die) -> Value {
        Value::Die(die.into())
    }
}

impl From<Ratio> for Value {
    fn from(number: Ratio) -> Value {
        Value::Plain(Face::Number(number))
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value::Plain(Face::Truth(truth))
    }
}

impl From<Amount> for Value {
    fn from(amount: Amount) -> Value {
        if amount.terms.is_empty() { amount.constant.into() } else { Value::Open(amount.into()) }
    }
}

impl From<Handful> for Value {
    fn from(handful: Handful) -> Value {
        Value::Handful(handful.into())
    }
}

impl From<Hand> for Handful {
    fn from(finite: Hand) -> Handful {
        Handful { finite, runs: vec![], open: vec![], less: vec![] }
    }
}

impl From<View> for Handful {
    fn from(view: View) -> Handful {
        Handful { runs: vec![view], ..Handful::empty() }
    }
}

impl View {
    pub fn all(source: usize) -> View {
        View { source, test: Test::all([]), recent: None }
    }
}

impl Handful {
    pub fn empty() -> Handful {
        Handful::known(Vec::new())
    }

    pub fn known(members: Members) -> Handful {
        Hand::Known(members.into()).into()
    }

    pub fn as_known(&self) -> Option<&Members> {
        if let (Hand::Known(members), true) = (&self.finite, self.is_finite()) { Some(members) } else { None }
    }

    pub fn is_finite(&self) -> bool {
        self.runs.is_empty() && self.open.is_empty()
    }

    /// The view that is all there is to it.
    pub fn as_view(&self) -> Option<&View> {
        let alone = self.open.is_empty() && self.less.is_empty() && self.finite.is_empty();
        if let ([view], true) = (&self.runs[..], alone) { Some(view) } else { None }
    }

    pub fn joined(mut self, other: &Handful) -> Handful {
        self.runs.extend_from_slice(&other.runs);
        self.open.extend_from_slice(&other.open);
        let less = gather([&self.less[..], &other.less].concat());
        Handful { finite: self.finite.joined(other.finite.clone()), less, ..self }
    }

    pub fn sources(&self) -> Vec<usize> {
        let mut sources = self.finite.pools();
        sources.extend(self.runs.iter().map(|view| view.source));
        sources.extend(self.open.iter().flatten().flat_map(Amount::unknowns).map(|unknown| unknown.source));
        sources
    }

    pub fn renumbered(&self, number: &impl Fn(usize) -> usize) -> Handful {
        Handful {
            finite: self.finite.substitute(&|pool| Hand::Hidden(number(pool))),
            runs: self.runs.iter().map(|view| View { source: number(view.source), ..view.clone() }).collect(),
            open: self.open.iter().map(|list| list.iter().map(|die| die.renumbered(number)).collect()).collect(),
            less: self.less.clone(),
        }
    }
}

impl Cases {
    /// Whether nothing is hidden in any of them.
    pub fn are_listed(&self) -> bool {
        self.outcomes().all(|case| case.world.is_empty())
    }
}

impl Case {
    /// What it holds beyond its hash, which passes over all that is shared.
    pub fn shared_bytes(&self) -> u64 {
        let die = if let Value::Die(die) = &self.value { die.bytes() } else { 0 };
        die + self.world.sources().last().map_or(0, Shared::bytes)
    }
}
