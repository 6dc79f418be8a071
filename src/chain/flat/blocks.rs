//! With a large die, a state steps to a long run of states alike, and its neighbours to nearly the same run. Each run is
//! cut into aligned blocks, which are states of their own and are shared: a segment tree.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Flat, Step};
use crate::chain::machine::Next;

/// With fewer steps from a state, there is little to save.
const FEW_STEPS: usize = 24;
/// A block has so many parts.
const BRANCHING: usize = 4;

impl Flat {
    /// A machine with the same paths, in proportion. A block passes on its whole weight to each of its parts.
    pub fn in_blocks(self) -> Flat {
        // Blocks would make cycles longer. There are none where the states after the start all step the same way.
        let all_step = |way: fn(&usize, &usize) -> bool| {
            let targets = |state| self.steps_from(state).iter().filter_map(|step| step.to().state());
            (1..self.states()).all(|state| targets(state).all(|to| to > 0 && way(&to, &state)))
        };
        if self.steps.len() < FEW_STEPS * self.states() / 2 || !(all_step(usize::ge) || all_step(usize::le)) {
            return self;
        }
        let mut flat = Flat { gains: self.gains.clone(), exits: self.exits, ..Flat::new(0) };
        let mut tree = Tree { first: self.states(), blocks: IndexSet::default(), steps: Vec::new() };
        for state in 0..self.states() {
            let follows = |a: &Step, b: &Step| {
                b.to().state().is_some()
                    && ![a.to, b.to].contains(&(state as u32))
                    && (a.to + 1, a.gain, a.weight) == (b.to, b.gain, b.weight)
            };
            for run in self.steps_from(state).chunk_by(follows) {
                match run {
                    [first, ..] if run.len() >= FEW_STEPS => {
                        tree.cover(first.to as usize..first.to as usize + run.len(), *first)
                    }
                    _ => tree.steps.extend_from_slice(run),
                }
            }
            flat.add_state(&std::mem::take(&mut tree.steps), self.totals[state]);
        }
        while let Some(block) = tree.blocks.get_index(flat.states() - tree.first).cloned() {
            let length = block.len() / BRANCHING;
            for start in block.step_by(length) {
                tree.cover(start..start + length, Step { to: 0, gain: 0, weight: 1 });
            }
            flat.add_state(&std::mem::take(&mut tree.steps), 1);
        }
        flat
    }
}

struct Tree {
    /// The number of the first block among the states.
    first: usize,
    blocks: IndexSet<Range<usize>, FxBuildHasher>,
    steps: Vec<Step>,
}

impl Tree {
    /// Adds steps like this one to the fewest blocks and states that make up the run.
    fn cover(&mut self, Range { mut start, end }: Range<usize>, like: Step) {
        while start < end {
            let mut length = 1;
            while start.is_multiple_of(length * BRANCHING) && start + length * BRANCHING <= end {
                length *= BRANCHING;
            }
            let to = if length == 1 { start } else { self.first + self.blocks.insert_full(start..start + length).0 };
            self.steps.push(Step::new(Next::State(to), like.gain, like.weight));
            start += length;
        }
    }
}
