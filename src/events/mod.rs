//! Many small events that depend on each other, as in a fault tree or a Bayesian network. Listing their joint cases takes
//! exponential time. Eliminating them one by one is quick where few are tied together at once, and a decision diagram is
//! small where `and` and `or` join them.

mod diagram;
mod elimination;
mod order;

use self::elimination::Elimination;
use crate::exact::Odds;
use crate::support::context::Context;
use crate::support::error::Result;

/// Elimination is taken if it multiplies no more often than this, among gates and among tables of chances.
const MOST_PRODUCTS: [u64; 2] = [20_000, 50_000_000];

/// Its states are numbered from 0. For a yes or no, 1 is yes.
pub struct Event {
    /// They come before it.
    pub parents: Vec<usize>,
    pub states: usize,
    pub rule: Rule,
}

#[derive(Clone)]
pub enum Rule {
    /// Its odds for each combination of its parents' states. The last parent changes fastest.
    Table(Vec<Odds<u32>>),
    /// It is in this state if any parent is, and otherwise in the other: 1 makes an `or`, and 0 an `and`.
    Gate(u32),
}

/// One event's state, where all of some others are yes.
pub struct Inquiry {
    pub events: Vec<Event>,
    pub asked: usize,
    pub given: Vec<usize>,
}

impl Inquiry {
    /// `None` stands for all the cases in which some given event is no.
    pub fn odds(self, context: &Context) -> Result<Odds<Option<u32>>> {
        let gates = self.events.iter().filter(|event| matches!(event.rule, Rule::Gate(_))).count();
        let dependent = self.events.iter().filter(|event| !event.parents.is_empty()).count();
        match Elimination::of(&self, MOST_PRODUCTS[usize::from(2 * gates < dependent)]) {
            Some(elimination) => elimination.odds(context),
            None => diagram::odds(self, context),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    use super::*;
    use crate::exact::{Ratio, Weight};

    fn random_inquiry(seed: u64) -> Inquiry {
        let mut source = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut below = |bound: usize| source.next_u32() as usize % bound;
        let mut events: Vec<Event> = Vec::new();
        for earlier in 0..8 {
            let mut parents = Vec::from_iter((0..earlier).filter(|_| below(3) == 0));
            if !parents.is_empty() && parents.iter().all(|&it| events[it].states == 2) && below(2) == 0 {
                events.push(Event { parents, states: 2, rule: Rule::Gate(below(2) as u32) });
                continue;
            }
            parents.truncate(3);
            let (states, rows) = (2 + below(3) / 2, parents.iter().map(|&it| events[it].states).product());
            let mut row = || {
                let sure = (below(states) as u32, Weight::ONE);
                Odds::merged((0..states as u32).map(|state| (state, Weight::from(below(3) as u64))).chain([sure]))
            };
            events.push(Event { parents, states, rule: Rule::Table(Vec::from_iter((0..rows).map(|_| row()))) });
        }
        let given = Vec::from_iter((0..8).filter(|&it| events[it].states == 2 && below(5) == 0));
        Inquiry { events, asked: 4 + below(4), given }
    }

    fn by_listing(Inquiry { events, asked, given }: &Inquiry) -> Odds<Option<u32>> {
        let mut cases = Odds::certain(Vec::<u32>::new());
        for Event { parents, rule, .. } in events {
            let mut step = |case: Vec<u32>| {
                let own = match rule {
                    Rule::Gate(state) => Odds::certain(state ^ u32::from(parents.iter().all(|&it| case[it] != *state))),
                    Rule::Table(rows) => {
                        rows[parents.iter().fold(0, |row, &it| row * events[it].states + case[it] as usize)].clone()
                    }
                };
                Result::<_>::Ok(own.relabel(|state| [&case[..], &[state]].concat()))
            };
            cases = cases.then(&Context::new(), &mut step).unwrap();
        }
        cases.map(|case| given.iter().all(|&it| case[it] == 1).then_some(case[*asked]))
    }

    #[test]
    fn both_methods_agree_with_a_list_of_all_cases() {
        let chances = |odds: Odds<Option<u32>>| -> Vec<(Option<u32>, Ratio)> {
            odds.sorted().chances().map(|(state, chance)| (*state, chance)).collect()
        };
        for seed in 0..150 {
            let (inquiry, context) = (random_inquiry(seed), Context::new());
            let wanted = chances(by_listing(&inquiry));
            assert_eq!(chances(Elimination::of(&inquiry, u64::MAX).unwrap().odds(&context).unwrap()), wanted, "{seed}");
            assert_eq!(chances(diagram::odds(inquiry, &context).unwrap()), wanted, "{seed}");
        }
    }
}
