//! Dice, as values.

use std::hash::Hash;

use super::refusals::never_stops_rolling;
use super::value::{Cases, Value};
use crate::chain::{Edge, Machine, Next};
use crate::exact::{Odds, Ratio, Weight};
use crate::support::context::Context;
use crate::support::error::Result;

/// One die may put any number of dice on the table. Each step of its script makes one of the rolls, or none.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Die {
    pub rolls: Vec<Cases>,
    pub script: Script,
}

/// A step's effect is the place of the roll that it makes.
pub type Script = Machine<Option<usize>>;

fn making(roll: usize) -> Script {
    let step = Edge { to: Next::Exit(0), chance: Ratio::ONE, effect: Some(roll) };
    Machine { states: vec![vec![step]], exits: 1, columns: 0 }
}

impl Die {
    pub fn of(roll: Cases) -> Die {
        Die { rolls: vec![roll], script: making(0) }
    }

    pub fn fair(sides: u64) -> Die {
        Die::of(Odds::distinct((1..=sides).map(|face| (Value::from(Ratio::from(face)).alone(), Weight::ONE))))
    }

    /// Makes the roll again and again, unless a stopping rule ends that.
    pub fn endless(roll: Cases) -> Die {
        let mut die = Die::of(roll);
        die.script.states[0][0].to = Next::State(0);
        die
    }

    /// Makes these rolls in turn.
    pub fn replaying(rolls: Vec<Cases>, context: &Context) -> Result<Die> {
        let steps = Vec::from_iter((0..rolls.len()).map(making));
        Ok(Die { rolls, script: Machine::in_turn(&steps, 0, context)? })
    }

    /// A die that never stops does no harm until it is rolled.
    pub fn insist_on_stopping(&self) -> Result<()> {
        if self.script.always_stops() { Ok(()) } else { Err(never_stops_rolling()) }
    }

    /// Its one roll, if it never makes more.
    pub fn single(&self) -> Option<&Cases> {
        (self.script == making(0)).then(|| &self.rolls[0])
    }
}
