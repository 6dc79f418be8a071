//! Lets the links and nodes of a graph fail at random, and floods it from one terminal, 64 trials at a time.

use super::grid::Filling;
use super::{Estimate, Trials};
use crate::exact::Fraction;
use crate::grid::Graph;
use crate::support::context::Context;
use crate::support::error::Result;

/// About how many parts one batch floods, over all its trials.
const BATCH_PARTS: usize = 1 << 21;

pub(crate) struct Simulator<'a> {
    graph: &'a Graph,
    ways: Vec<Vec<(usize, usize)>>,
    node_parts: Vec<Option<usize>>,
    context: &'a Context,
}

impl<'a> Simulator<'a> {
    pub fn new(graph: &'a Graph, context: &'a Context) -> Self {
        Self { graph, ways: graph.ways_out(), node_parts: graph.node_parts(), context }
    }

    /// That the terminals are joined, with these chances for the parts.
    pub fn chance(&self, chances: &[Fraction], trials: Trials) -> Result<Estimate> {
        Ok(self.tally(chances, trials, 1, &|working, _| self.joined(working))?[0])
    }

    /// For each part, the chance that it alone decides.
    pub fn importance(&self, chances: &[Fraction], trials: Trials) -> Result<Vec<Estimate>> {
        self.tally(chances, trials, chances.len(), &|working, part| {
            let drawn = std::mem::replace(&mut working[part], u64::MAX);
            let with = self.joined(working);
            working[part] = 0;
            let without = self.joined(working);
            working[part] = drawn;
            with & !without
        })
    }

    /// How often each of so many `events` happens. Given the parts that work, `happens` has a bit for each trial.
    fn tally(
        &self,
        chances: &[Fraction],
        trials: Trials,
        events: usize,
        happens: &(dyn Fn(&mut [u64], usize) -> u64 + Sync),
    ) -> Result<Vec<Estimate>> {
        let fillings = Vec::from_iter(chances.iter().map(Filling::independent));
        let batch = (BATCH_PARTS / (events * (1 + chances.len())).max(1)).max(1).next_multiple_of(64);
        let run = |rng: &mut _, count: u64| {
            let (mut hits, mut working) = (vec![0; events], vec![0; chances.len()]);
            for first in (0..count).step_by(64) {
                for (filling, word) in fillings.iter().zip(working.chunks_mut(1)) {
                    filling.fill(word, rng);
                }
                let live = u64::MAX >> (64 - (count - first).min(64));
                for (event, hits) in hits.iter_mut().enumerate() {
                    self.context.check()?;
                    *hits += u64::from((happens(&mut working, event) & live).count_ones());
                }
            }
            Ok(hits)
        };
        trials.hits(self.context, (self.graph, chances), (batch as u64, events), run)
    }

    fn joined(&self, working: &[u64]) -> u64 {
        let is_up = |node: usize| self.node_parts[node].map_or(u64::MAX, |part| working[part]);
        let terminals = (0..self.graph.nodes()).filter(|&node| self.graph.terminal[node]);
        let Some(first) = self.graph.root() else { return u64::MAX };
        let (mut wet, mut is_waiting) = (vec![0; self.graph.nodes()], vec![false; self.graph.nodes()]);
        let mut waiting = std::collections::VecDeque::from([first]);
        wet[first] = is_up(first);
        while let Some(node) = waiting.pop_front() {
            is_waiting[node] = false;
            for &(next, link) in &self.ways[node] {
                let fresh = wet[node] & working[link] & is_up(next) & !wet[next];
                wet[next] |= fresh;
                if fresh != 0 && !std::mem::replace(&mut is_waiting[next], true) {
                    waiting.push_back(next);
                }
            }
        }
        terminals.fold(wet[first], |all, node| all & wet[node])
    }
}
