//! Random floor plans, and every kind of lattice, for the grids' tests.

use oddsmith::{Lattice, Office, Percolation, Start};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use crate::grid_twins::Graph;

pub struct Draws(Xoshiro256PlusPlus);

impl Draws {
    pub fn new(seed: u64) -> Draws {
        Draws(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    /// A plan with a start. Rows and columns often repeat, as the engine shares its tables between those.
    pub fn plan(&mut self, short: usize, long: usize) -> Vec<String> {
        let (width, length) = (1 + self.below(short), 1 + self.below(long));
        let marks =
            ["...#_SE", "......#_", "......S#", "...___E", ".", "..........#SE", "____.#"][self.below(7)].as_bytes();
        let (mut lines, novelty) = (Vec::<Vec<char>>::new(), 1 + self.below(6));
        for _ in 0..length {
            let fresh = (0..width).map(|_| marks[self.below(marks.len())].into()).collect();
            lines.push(lines.last().filter(|_| self.below(novelty) > 0).cloned().unwrap_or(fresh));
        }
        for mark in ['S', 'E'] {
            if self.below(3) == 0 {
                lines[self.below(length)][self.below(width)] = mark;
            }
        }
        let plan: Vec<String> = match self.below(2) {
            0 => lines.iter().map(String::from_iter).collect(),
            _ => (0..width).map(|row| lines.iter().map(|line| line[row]).collect()).collect(),
        };
        if Graph::offices(&plan, Start::Random, false).is_empty() { self.plan(short, long) } else { plan }
    }

    /// A plan in which all but so many `desks` have become walls or aisles.
    pub fn sparse_plan(&mut self, short: usize, long: usize, desks: usize) -> Vec<String> {
        let (plan, aisles) = (self.plan(short, long), 3 + self.below(5));
        let mut marks: Vec<char> = plan.concat().chars().collect();
        let mut left: Vec<usize> = (0..marks.len()).filter(|&place| ".S".contains(marks[place])).collect();
        while left.len() > desks {
            marks[left.swap_remove(self.below(left.len()))] = if self.below(10) < aisles { '_' } else { '#' };
        }
        let plan: Vec<String> = marks.chunks(plan[0].len()).map(String::from_iter).collect();
        if Graph::offices(&plan, Start::Random, false).is_empty() { self.sparse_plan(short, long, desks) } else { plan }
    }

    pub fn start(&mut self, plan: &[String]) -> Start {
        let starts = Graph::offices(plan, Start::Any, false)[0].start_count();
        [Start::Random, Start::Any, Start::At(1 + self.below(starts))][self.below(3)]
    }
}

pub fn office(plan: &[String], start: Start, diagonals: bool) -> Office {
    Office::from_plan(plan.join("\n").parse().unwrap()).start(start).diagonals(diagonals)
}

/// Every combination of options that a size allows, with its twin.
pub fn percolations(rows: usize, columns: usize) -> impl Iterator<Item = (Percolation, Graph)> {
    (0..8 * Lattice::ALL.len()).filter(move |options| options & 2 == 0 || columns >= 3).map(move |options| {
        let (lattice, bond, wrap, corners) =
            (Lattice::ALL[options / 8], options & 1 != 0, options & 2 != 0, options & 4 != 0);
        let grid = Percolation::new(rows, columns).lattice(lattice).bond(bond).wrap(wrap).corners(corners);
        (grid, Graph::percolation(rows, columns, lattice, bond, wrap, corners))
    })
}
