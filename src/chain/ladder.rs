//! The highest, second highest, ... of independent unbounded totals.
//!
//! All the totals climb one ladder together, and each drops off at its own value. The k-th highest is then the
//! height climbed while k or more were left. What a climber does next depends only on its phase, and phases repeat.

use super::machine::{Gains, Machine, Next};
use crate::exact::{Map, Ratio};
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// Climbers alike: the height to their next rung, which machine, its state, and the rung's place among its edges.
type Phase = (Ratio, usize, usize, usize);

/// `climbers` are machines of one column, each with a least total, and their numbers. `rates[k]` is what the
/// result gains for each unit of height while k climbers are left.
pub fn ladder(climbers: &[(&Machine, u64)], rates: &[Gains], context: &Context) -> Result<Machine> {
    let (mut starts, mut rungs) = (Vec::new(), Vec::new());
    for (climber, _) in climbers {
        let (least, rising) = climber.rising(context)?;
        starts.push(least);
        rungs.push(rising.states);
    }
    let enter = |kind: usize, state: usize| (rungs[kind][state][0].effect[0].clone(), kind, state, 0);
    let start = climbers.iter().enumerate().map(|(kind, climber)| {
        let (wait, kind, state, rung) = enter(kind, 0);
        ((wait + &starts[kind], kind, state, rung), climber.1)
    });
    let columns = rates[0].len();
    let explored = Machine::explore(
        crowd(start),
        columns,
        context,
        |left: &Vec<(Phase, u64)>, moves| {
            // Climb to the next rung, and settle one of the climbers there.
            let (height, kind, state, rung) = left[0].0.clone();
            let gains: Gains = rates[left.iter().map(|phase| phase.1).sum::<u64>() as usize]
                .iter()
                .map(|rate| rate * &height)
                .collect();
            let mut others: Vec<(Phase, u64)> = left.clone();
            for (phase, _) in &mut others {
                phase.0 = &phase.0 - &height;
            }
            others[0].1 -= 1;
            let mut go = |chance: &Ratio, phase: Option<Phase>| {
                let left = crowd(others.iter().cloned().chain(phase.map(|phase| (phase, 1))));
                moves.go(
                    chance.clone(),
                    gains.clone(),
                    if left.is_empty() { Next::Exit(()) } else { Next::State(left) },
                );
            };
            let edges = &rungs[kind][state];
            for (place, edge) in edges.iter().enumerate().skip(rung) {
                if edge.effect != edges[rung].effect {
                    // Climbing on weighs nothing yet: the edge that is taken in the end brings its own chance.
                    go(&Ratio::ONE, Some((&edge.effect[0] - &edges[rung].effect[0], kind, state, place)));
                    break;
                }
                go(&edge.chance, edge.to.state().map(|state| enter(kind, state)));
            }
            Ok::<(), Error>(())
        },
        |_| None,
    )?;
    Ok(explored.machine)
}

/// Sorted, with equal phases counted together.
fn crowd(phases: impl Iterator<Item = (Phase, u64)>) -> Vec<(Phase, u64)> {
    let mut counts: Map<Phase, u64> = Map::default();
    for (phase, count) in phases.filter(|phase| phase.1 > 0) {
        *counts.entry(phase).or_default() += count;
    }
    counts.sort_unstable_keys();
    counts.into_iter().collect()
}

impl Machine {
    /// The least total, and the machine that gains the rest by steps that never fall, listed in rising order.
    pub fn rising(&self, context: &Context) -> Result<(Ratio, Machine)> {
        let least = self.reach(context)?.into_iter().map(|[least, _]| least.expect("it has a least total"));
        let (least, mut rising) = (least.collect::<Vec<Ratio>>(), self.clone());
        for (edges, here) in rising.states.iter_mut().zip(&least) {
            for edge in edges.iter_mut() {
                let there = if let Next::State(state) = edge.to { &least[state] } else { &Ratio::ZERO };
                edge.effect[0] = &edge.effect[0] + there - here;
            }
            edges.sort_by(|a, b| a.effect.cmp(&b.effect));
        }
        Ok((least[0].clone(), rising))
    }
}
