//! The kinds of hidden source, and how each comes into a world.

use std::hash::Hash;
use std::sync::Arc;

use super::amount::{Amount, Quantity};
use super::die::Die;
use super::value::{Case, Handful, Value, View};
use super::world::{Rolls, Source, World};
use crate::chain::{Line, Machine};
use crate::dice::{Face, Hand, Pool};
use crate::eval::core::Node;
use crate::exact::{Odds, Ratio};
use crate::syntax::tree::VariableId;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Run {
    pub rolls: Rolls,
    pub die: Die,
    pub rule: Option<Rule>,
    /// Whether they are the rolls of an `until`.
    pub ordered: bool,
    /// If they are cards that are not put back: how many there are. The die's one roll is then the first card.
    pub deck: Option<u64>,
    /// Whether it is only asked if they stop, so that they need not.
    pub may_go_on: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rule {
    pub condition: Arc<Node>,
    /// The names that the condition uses and their values. The run's own is the last source of `world`.
    pub names: Vec<VariableId>,
    pub values: Vec<Value>,
    pub world: World,
}

/// The total of a recipe that scales its own result, or adds up several. It is that of the first call, and comes to an end.
#[derive(PartialEq, Eq, Hash)]
pub struct Branching {
    pub name: String,
    pub calls: Vec<Offspring>,
}

/// What a call may come to, with the chances: a constant, and multiples of the results of independent calls.
pub type Offspring = Vec<(Line, Ratio)>;

impl World {
    pub fn with_pool(&self, pool: Pool) -> Case {
        match pool.faces.only() {
            _ if pool.count == 0 => Value::from(Handful::empty()).within(self),
            Some(face) => Value::from(Handful::known(vec![(face.clone(), pool.count)])).within(self),
            None => Value::from(Handful::from(Hand::Hidden(self.len()))).within(&self.with_source(Source::Pool(pool))),
        }
    }

    pub fn with_totals(&self, group: Vec<(Arc<Machine>, u64)>) -> Case {
        let count = group.iter().map(|kind| kind.1 as usize).sum();
        let list = (0..count).map(|above| Amount::of(self.len(), Quantity::Nth(above))).collect();
        Value::from(Handful { open: vec![list], ..Handful::empty() }).within(&self.with_source(Source::Totals(group)))
    }

    pub fn with_run(&self, die: Die, ordered: bool) -> Case {
        let run = Run { rolls: Rolls::of(&die), die, rule: None, ordered, deck: None, may_go_on: false };
        Value::from(Handful::from(View::all(self.len()))).within(&self.with_source(Source::Run(run)))
    }
}

impl Case {
    /// The total that a machine gains, whose paths weigh 1 in all.
    pub fn total_of(machine: Machine) -> Case {
        Case::ranked(Source::Totals(vec![(machine.into(), 1)]), 0)
    }

    /// The source's total that has so many of its others above it.
    pub fn ranked(source: Source, above: usize) -> Case {
        Value::from(Amount::of(0, Quantity::Nth(above))).within(&World::EMPTY.with_source(source))
    }
}

impl Rolls {
    pub fn of(die: &Die) -> Rolls {
        let kind = |case: &Case| match &case.value {
            Value::Plain(face) if face.member() != *face => Rolls::Bare,
            Value::Plain(Face::Label(_) | Face::Tuple(_) | Face::List(_) | Face::Table(_)) => Rolls::Labelled,
            Value::Tuple(_) => Rolls::Bare,
            Value::Handful(handful) => {
                let has_labels = |view: &View| case.world.rolls(view.source) != Some(Rolls::Numbers);
                let numeric = case.world.is_numeric(&handful.finite) && !handful.runs.iter().any(has_labels);
                if numeric { Rolls::Numbers } else { Rolls::Labelled }
            }
            _ => Rolls::Numbers,
        };
        die.rolls.iter().flat_map(Odds::outcomes).map(kind).max().unwrap_or(Rolls::Numbers)
    }
}
