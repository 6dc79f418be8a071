//! How little and how much a machine can still gain.

use super::components::Components;
use super::machine::{Machine, Next};
use crate::exact::Ratio;
use crate::support::context::Context;
use crate::support::error::Result;

/// The least and the most that the last column gains from some state to the end. `None` is "no bound".
pub type Reach = [Option<Ratio>; 2];

impl Machine {
    /// Each state's reach. Every state leads to an exit, and the gains are numbers.
    pub fn reach(&self, context: &Context) -> Result<Vec<Reach>> {
        let components = self.components();
        let (least, most) = (self.least(&components, 1, context)?, self.least(&components, -1, context)?);
        Ok(least.into_iter().zip(most).map(|(least, most)| [least, most.map(|most| -&most)]).collect())
    }

    /// Whether some cycle with a net gain lies where the total can still go without bound both ways. Then a
    /// tracker would have to tell endlessly many totals apart.
    pub(super) fn wanders(&self, reach: &[Reach]) -> bool {
        let components = self.components();
        let mut heights: Vec<Option<Ratio>> = vec![None; self.states.len()];
        for component in components.iter().filter(|component| reach[component[0]] == [None, None]) {
            heights[component[0]] = Some(Ratio::ZERO);
            let mut open = vec![(component[0], Ratio::ZERO)];
            while let Some((state, height)) = open.pop() {
                for edge in &self.states[state] {
                    let (Next::State(to), height) = (edge.to, &height + &edge.effect[self.columns - 1]) else {
                        continue;
                    };
                    if components.of[to] == components.of[state] {
                        match heights[to].replace(height.clone()) {
                            None => open.push((to, height)),
                            Some(known) if known != height => return true,
                            Some(_) => {}
                        }
                    }
                }
            }
        }
        false
    }

    /// Shortest paths under the gains times `sign`: Bellman and Ford's rounds, within one component at a time.
    fn least(&self, components: &Components, sign: i64, context: &Context) -> Result<Vec<Option<Ratio>>> {
        let mut least: Vec<Option<Ratio>> = vec![None; self.states.len()];
        for component in components.iter() {
            let (mut inside, mut bounded) = (Vec::new(), true);
            for &from in component {
                for edge in &self.states[from] {
                    let gain = &edge.effect[self.columns - 1] * Ratio::whole(sign);
                    match edge.to {
                        Next::State(to) if components.of[to] == components.of[from] => inside.push((from, to, gain)),
                        Next::State(to) => match least[to].clone() {
                            Some(rest) => _ = lower(&mut least[from], gain + rest),
                            None => bounded = false,
                        },
                        Next::Exit(_) => _ = lower(&mut least[from], gain),
                    }
                }
            }
            // Every edge inside lies on a cycle, so if none gains, any loss can be repeated.
            let loses = inside.iter().any(|edge| edge.2.is_negative());
            bounded &= !loses || inside.iter().any(|edge| edge.2 > Ratio::ZERO);
            let mut rounds = 0;
            while bounded {
                context.check()?;
                let mut changed = false;
                for (from, to, gain) in &inside {
                    changed |= least[*to].clone().is_some_and(|rest| lower(&mut least[*from], gain + rest));
                }
                if !changed {
                    break;
                }
                inside.reverse();
                rounds += 1;
                bounded = rounds <= component.len();
            }
            if !bounded {
                for &state in component {
                    least[state] = None;
                }
            }
        }
        Ok(least)
    }
}

fn lower(best: &mut Option<Ratio>, candidate: Ratio) -> bool {
    let better = best.as_ref().is_none_or(|best| candidate < *best);
    if better {
        *best = Some(candidate);
    }
    better
}
