//! Sweeps a wide rectangle with no table of all its states. A state is a left side, a middle and a right side, and its place
//! in one array is computed from those (after Iwashita and others, TCS-TR-A-13-64, for paths in a grid).
//!
//! Each line takes two passes. In one, the gates of one half *act*, and see no more of the *resting* side than the clusters that
//! reach out of it. All resting sides that look alike from there share one small automaton, and go through it as its lanes.

mod chart;
mod side;
mod stage;
mod sweep;

use self::stage::Stage;
use super::circuit::Weighing;
use super::table::Pair;
use crate::support::context::Footprint;

pub(super) struct Halves {
    stages: Vec<Stage>,
    passes: Vec<Vec<Visit>>,
    /// By the number of each middle. The first holds just the state before the first gate.
    blocks: Vec<Block>,
    pub states: usize,
}

/// The part of a stage that one pass needs. States and sides are numbered as they are found, so early lines need few.
struct Visit {
    stage: usize,
    resting: usize,
    /// The states before each gate, and after the last.
    layers: Vec<usize>,
}

/// The states that share a middle: a row for each left side, and a column for each right one.
struct Block {
    first: usize,
    columns: usize,
}

/// A gate of a stage.
struct Layer {
    weighing: Weighing,
    table: Vec<Pair>,
}

impl Halves {
    /// The states that one sweep visits.
    pub fn visited(&self) -> f64 {
        self.passes.iter().flatten().map(|visit| visit.visited() as f64).sum()
    }
}

impl Visit {
    fn visited(&self) -> usize {
        self.resting * self.layers[..self.layers.len() - 1].iter().sum::<usize>()
    }
}

impl Footprint for Halves {
    fn footprint(&self) -> u64 {
        self.stages.iter().map(Stage::bytes).sum::<usize>() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::automaton::Automaton;
    use crate::grid::circuit::Circuit;
    use crate::grid::forecast::Demand;
    use crate::grid::lanes::Residue;
    use crate::grid::numbering::WON;
    use crate::grid::sweep::{Ending, run_all};
    use crate::grid::{Lattice, Layout, Site};
    use crate::support::context::Context;

    #[test]
    fn halves_agree_with_the_automaton() {
        agree(&[(3, 3), (4, 7), (7, 4), (6, 6), (7, 7), (14, 5), (9, 8)]);
    }

    #[test]
    #[ignore = "long"]
    fn long_halves_agree_with_the_automaton() {
        // A little wider, the automaton needs more than 8 GB.
        agree(&[(9, 9), (10, 10)]);
    }

    fn agree(sizes: &[(usize, usize)]) {
        const PRIME: u32 = 1_073_741_789;
        let (context, lanes) =
            (Context::new().max_memory(8 << 30), [12_345, 987_654_321].map(|p| Residue::new(p, PRIME.into())));
        for &(rows, columns) in sizes {
            for (&lattice, variant) in Lattice::ALL.iter().flat_map(|lattice| (0..6).map(move |it| (lattice, it))) {
                let (bond, wrap, drawn) = (variant % 3 == 1, variant >= 3 && columns % 2 == 0, variant % 3 == 2);
                let grid = Layout::rectangle(rows, columns, if bond { Site::Open } else { Site::Chance }, &context);
                let layout = Layout { lattice, wrap, bond, drawn, ..grid.unwrap() };
                let circuit = Circuit::new(&layout, &context).unwrap();
                let admission = Demand::of::<u32>(2.0, 1, 2).admission("a grid", f64::INFINITY, &context);
                let automaton = Automaton::new(&circuit, None, &admission, &context).unwrap();
                let general = run_all(&automaton, &Ending(&automaton, WON), &lanes, &context).unwrap();
                let halves = Halves::new(&layout, &circuit, &context).unwrap().won::<_, 16>(&lanes, &context).unwrap();
                let agree = general.iter().zip(halves).all(|(a, b)| a % PRIME == b % PRIME);
                assert!(agree, "{rows}x{columns} {lattice}, variant {variant}");
            }
        }
    }
}
