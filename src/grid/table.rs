//! What a gate does to each state, by their numbers.

use rayon::prelude::*;

/// The numbers of the states after a gate: if it is shut, and if it is open.
pub(super) type Pair = [u32; 2];

/// A pair for each state before the gate.
pub(super) type Table = Vec<Pair>;

/// The states that one thread takes at a time when threads share a layer.
pub(super) const TASK: usize = 1 << 14;

/// Renumbers the successors.
pub(super) fn relink(table: &mut Table, numbers: &[[u32; 1]]) {
    table.as_flattened_mut().par_iter_mut().with_min_len(TASK).for_each(|it| *it = numbers[*it as usize][0]);
}
