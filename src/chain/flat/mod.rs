//! Machines in small whole numbers, laid out in one table. Most machines are such, and have only short cycles. They
//! are solved with no gcd in the loop; the others go the general way.

mod blocks;
mod flow;
mod schedule;
mod series;

pub use flow::CANCEL_EVERY;
use indexmap::IndexSet;
use num_integer::Integer;
use rustc_hash::FxBuildHasher;
pub use series::Series;

use super::machine::{Edge, Effect, Gains, Machine, Next, Target};
use crate::exact::{Ratio, Weight};

const EXIT: u32 = 1 << 31;

/// A step's chance is its weight over its state's total.
#[derive(Clone, Debug)]
pub struct Flat {
    steps: Vec<Step>,
    /// Where each state's steps start, and where the last one's end.
    starts: Vec<u32>,
    totals: Vec<i64>,
    /// All that any step gains. The first is nothing.
    gains: IndexSet<Gains, FxBuildHasher>,
    pub exits: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// A state, or an exit with the flag `EXIT`.
    to: u32,
    /// Its place among the machine's gains.
    pub gain: u32,
    pub weight: i64,
}

impl Step {
    pub fn new(to: Target, gain: u32, weight: i64) -> Step {
        let to = match to {
            Next::State(state) => state as u32,
            Next::Exit(exit) => exit as u32 | EXIT,
        };
        Step { to, gain, weight }
    }

    pub fn to(self) -> Target {
        if self.to & EXIT == 0 { Next::State(self.to as usize) } else { Next::Exit((self.to ^ EXIT) as usize) }
    }
}

impl Flat {
    /// With no states yet.
    pub fn new(columns: usize) -> Flat {
        let gains = IndexSet::from_iter([Gains::none(columns)]);
        Flat { steps: Vec::new(), starts: vec![0], totals: Vec::new(), gains, exits: 0 }
    }

    /// `None` unless all its chances are small numbers, and all its gains numbers.
    pub fn of(machine: &Machine) -> Option<Flat> {
        let (mut flat, mut steps) = (Flat { exits: machine.exits, ..Flat::new(machine.columns) }, Vec::new());
        let mut latest = (&Gains::none(machine.columns), 0);
        for edges in &machine.states {
            let mut total = 1i64;
            for edge in edges {
                let denominator = edge.chance.denominator().as_i64()?;
                if denominator != total && total % denominator != 0 {
                    total = total.checked_mul(denominator / total.gcd(&denominator))?;
                }
            }
            for Edge { to, chance, effect } in edges {
                if effect != latest.0 {
                    latest = (effect, effect.iter().all(Ratio::is_number).then(|| flat.gain(effect.clone()))?);
                }
                let weight = chance.numerator().as_i64()?.checked_mul(total / chance.denominator().as_i64()?)?;
                steps.push(Step::new(*to, latest.1, weight));
            }
            flat.add_state(&steps, total)?;
            steps.clear();
        }
        Some(flat)
    }

    pub fn machine(&self) -> Machine {
        let mut states = Vec::with_capacity(self.states());
        for (state, &total) in self.totals.iter().enumerate() {
            let edge = |step: &Step| Edge {
                to: step.to(),
                chance: Ratio::new(&Weight::Small(step.weight), &Weight::Small(total)),
                effect: self.gains[step.gain as usize].clone(),
            };
            states.push(self.steps_from(state).iter().map(edge).collect());
        }
        Machine { states, exits: self.exits, columns: self.gains[0].len() }
    }

    /// The number that steps know these gains by.
    pub fn gain(&mut self, gains: Gains) -> u32 {
        self.gains.insert_full(gains).0 as u32
    }

    pub fn has_gains(&self) -> bool {
        self.gains.len() > 1
    }

    /// `None` if there are too many to number.
    pub fn add_state(&mut self, steps: &[Step], total: i64) -> Option<()> {
        self.steps.extend_from_slice(steps);
        self.totals.push(total);
        self.starts.push(self.steps.len() as u32);
        (self.steps.len() < EXIT as usize / 2).then_some(())
    }

    pub fn states(&self) -> usize {
        self.totals.len()
    }

    /// The number of states and steps.
    pub fn size(&self) -> usize {
        self.states() + self.steps.len()
    }

    #[inline]
    fn steps_from(&self, state: usize) -> &[Step] {
        &self.steps[self.starts[state] as usize..self.starts[state + 1] as usize]
    }

    /// What each of the gains adds to this column, in whole units, and the unit. `None` if that is not small.
    fn whole_gains(&self, column: usize) -> Option<(Vec<i64>, Ratio)> {
        let (gains, denominator) = Ratio::share_denominator(self.gains.iter().map(|gains| &gains[column]));
        let unit = gains.iter().fold(Weight::ZERO, |unit, gain| unit.gcd(gain)).max(Weight::ONE);
        let gains = gains.iter().map(|gain| gain.over(&unit).as_i64()).collect::<Option<_>>()?;
        Some((gains, Ratio::new(&unit, &denominator)))
    }
}
