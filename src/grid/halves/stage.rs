//! The automaton of one half of a line, for one class of resting sides.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Layer;
use crate::grid::automaton::Step;
use crate::grid::numbering::{FIRST, LOST, WON};
use crate::grid::partition::Partition;
use crate::grid::transition::Transition;
use crate::support::context::Context;
use crate::support::error::Result;

pub type Set<T> = IndexSet<T, FxBuildHasher>;

pub struct Stage {
    /// 0 if the left side acts, and 1 if the right does.
    pub acting: usize,
    /// Of the resting sides.
    pub ports: usize,
    pub layers: Vec<Layer>,
    /// Where the undecided states before the first gate are kept, and those after the last.
    pub entries: Vec<Address>,
    pub exits: Vec<Address>,
    /// For each way in which the gates can join or close the ports, the number of what becomes of each resting side.
    /// The first changes nothing.
    pub changes: Vec<Vec<u32>>,
}

/// Of a state, but for its resting side.
pub struct Address {
    pub middle: u32,
    pub side: u32,
    pub change: u32,
}

impl Stage {
    pub fn new(acting: usize, ports: usize, gates: &[Transition]) -> Stage {
        let layer = |gate: &Transition| {
            let decided = [Partition::LOST, Partition::WON].map(|state| gate.successors(state));
            let table = decided.map(|pair| pair.map(|next| if next == Partition::WON { WON } else { LOST } as u32));
            Layer { weighing: gate.weighing, table: table.into() }
        };
        let layers = gates.iter().map(layer).collect();
        Stage { acting, ports, layers, entries: Vec::new(), exits: Vec::new(), changes: vec![Vec::new()] }
    }

    /// Takes new states through the gates. `found` holds the states after each gate so far.
    pub fn extend(
        &mut self,
        mut states: Vec<Partition>,
        gates: &[Transition],
        found: &mut [Set<Partition>],
        context: &Context,
    ) -> Result<Vec<Partition>> {
        for ((layer, gate), found) in self.layers.iter_mut().zip(gates).zip(found) {
            context.reserve(100 * states.len() as u128, "this grid")?;
            let known = found.len();
            let mut number = |state: Partition| match state.is_decided() {
                true if state == Partition::WON => WON,
                true => LOST,
                false => FIRST + found.insert_full(state).0,
            };
            layer.table.extend(states.iter().map(|&state| gate.successors(state).map(|next| number(next) as u32)));
            states = found.as_slice()[known..].iter().copied().collect();
        }
        Ok(states)
    }

    /// The states before each gate, and after the last.
    pub fn sizes(&self) -> Vec<usize> {
        self.layers.iter().map(|layer| layer.table.len()).chain([FIRST + self.exits.len()]).collect()
    }

    pub fn bytes(&self) -> usize {
        let tables = self.layers.iter().map(|layer| size_of_val(&layer.table[..]));
        let changes = self.changes.iter().map(|change| size_of_val(&change[..]));
        tables.chain(changes).sum::<usize>() + (self.entries.len() + self.exits.len()) * size_of::<Address>()
    }
}
