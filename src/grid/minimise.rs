//! Merges the states that have equal successors, and orders the rest by their successors.
//!
//! Pruning leaves little to merge on the square lattice. The order matters more: states that gather from the same places
//! become neighbours, so a sweep fetches each value from memory about once.

use std::ops::Range;

use rayon::prelude::*;

use super::automaton::Automaton;
use super::forecast::Admission;
use super::numbering::{FIRST, LOST, WON};
use super::table::{Pair, TASK, Table, relink};
use crate::support::context::Context;
use crate::support::error::Result;

/// How often each table of a cycle is visited.
const ROUNDS: usize = 2;

impl Automaton {
    /// Goes backwards through the tables, and twice round each cycle, whose end depends on its beginning.
    pub fn minimise(&mut self, admission: &Admission, context: &Context) -> Result<()> {
        if !admission.repays_minimising(self.size()) {
            return Ok(());
        }
        // The states before a table are those after each of its `feeders`.
        let mut feeders = vec![Vec::new(); self.tables.len()];
        let mut fed = vec![Vec::new(); self.tables.len()];
        for pair in self.layers.windows(2) {
            let (before, after) = (pair[0].table, pair[1].table);
            if !fed[before].contains(&after) {
                fed[before].push(after);
                feeders[after].push(before);
            }
        }
        let mut visits = vec![0; self.tables.len()];
        let mut is_due = |table: usize| {
            visits[table] += 1;
            visits[table] <= ROUNDS
        };
        let backwards = self.layers.iter().map(|layer| layer.table).enumerate().rev();
        let due = backwards.filter(|&(_, table)| is_due(table));
        let due: Vec<_> = due.map(|(index, table)| (index, table, self.tables[table].len() as u64)).collect();
        let (mut done, total) = (0, due.iter().map(|visit| visit.2).sum());
        for (index, table, states) in due {
            context.progress("merging states", done, Some(total));
            done += states;
            context.reserve(24 * self.breadth as u128, "merging these states")?;
            // The end of a cycle feeds two tables, its beginning and the line that follows, which must stay in step.
            let mut together =
                feeders[table].iter().flat_map(|&feeder| fed[feeder].clone()).chain([table]).collect::<Vec<_>>();
            together.sort_unstable();
            together.dedup();
            let (kept, numbers) = classes(&Vec::from_iter(together.iter().map(|&table| &self.tables[table][..])));
            for &table in &together {
                let pairs = &self.tables[table];
                self.tables[table] = kept.par_iter().with_min_len(TASK).map(|&state| pairs[state as usize]).collect();
            }
            for &feeder in &feeders[together[0]] {
                relink(&mut self.tables[feeder], &numbers);
            }
            if index == 0 {
                self.initial = numbers[self.initial][0] as usize;
            }
        }
        self.breadth = self.tables.iter().map(Table::len).fold(FIRST, usize::max);
        Ok(())
    }
}

/// One state of each class that no table tells apart, in order of successors; and the class of each state.
fn classes(tables: &[&[Pair]]) -> (Vec<u32>, Vec<[u32; 1]>) {
    let table = tables[0];
    // A counting sort by the shut successor leaves only a few states to sort at a time. Each thread takes a range of those.
    let shuts = table.iter().map(|pair| pair[0]).max().map_or(0, |last| last + 1);
    let share = shuts.div_ceil(table.len().div_ceil(TASK).min(rayon::current_num_threads()) as u32);
    let ranges = Vec::from_iter((0..shuts).step_by(share as usize).map(|first| first..shuts.min(first + share)));
    let parts: Vec<Vec<(u32, u32)>> = ranges.into_par_iter().map(|shuts| sorted(tables, shuts)).collect();

    let (mut kept, mut numbers) = (Vec::with_capacity(table.len()), vec![[0]; table.len()]);
    kept.extend([LOST as u32, WON as u32]);
    let mut class = 0;
    for (is_new, state) in parts.into_iter().flatten() {
        if (state as usize) < FIRST {
            class = state;
        } else if is_new == 1 {
            class = kept.len() as u32;
            kept.push(state);
        }
        numbers[state as usize] = [class];
    }
    (kept, numbers)
}

/// The states with these shut successors in order, each after a 1 if some table tells it from the one before.
fn sorted(tables: &[&[Pair]], shuts: Range<u32>) -> Vec<(u32, u32)> {
    let own = || (0..).zip(tables[0]).filter(|(_, pair)| shuts.contains(&pair[0]));
    let mut ends = vec![0_u32; shuts.len() + 1];
    for (_, pair) in own() {
        ends[(pair[0] - shuts.start) as usize + 1] += 1;
    }
    for shut in 1..ends.len() {
        ends[shut] += ends[shut - 1];
    }
    let mut sorted = vec![(0, 0); ends[shuts.len()] as usize];
    for (state, &[shut, open]) in own() {
        let end = &mut ends[(shut - shuts.start) as usize];
        sorted[*end as usize] = (open, state);
        *end += 1;
    }
    let alike = |a: u32, b: u32| tables[1..].iter().all(|table| table[a as usize] == table[b as usize]);
    let mut start = 0;
    for end in ends {
        let (group, mut previous) = (&mut sorted[start..end as usize], None);
        group.sort_unstable_by_key(|&(open, state)| u64::from(open) << 32 | u64::from(state));
        for entry in group {
            let is_new = previous.replace(*entry).is_none_or(|(open, state)| open != entry.0 || !alike(state, entry.1));
            entry.0 = is_new.into();
        }
        start = end as usize;
    }
    sorted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_merge_only_if_every_table_agrees() {
        let first = vec![[0, 0], [1, 1], [0, 2], [0, 2], [0, 2]];
        let second = vec![[0, 0], [1, 1], [0, 1], [0, 1], [2, 1]];
        assert_eq!(classes(&[&first]).0, [0, 1, 2]);
        assert_eq!(classes(&[&first, &second]), (vec![0, 1, 2, 4], vec![[0], [1], [2], [2], [3]]));
    }
}
