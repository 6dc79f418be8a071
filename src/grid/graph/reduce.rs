//! Merges links that lie in series or in parallel. Which ones merge does not depend on their chances.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::Graph;
use super::blocks::Block;
use crate::exact::Fraction;
use crate::support::context::Context;
use crate::support::error::Result;

/// Makes one new part of others. New parts are numbered on from the block's own.
enum Merge {
    Parallel(usize, usize),
    /// Two links, and the node between them if that may fail.
    Series(usize, usize, Option<usize>),
    /// Two links from a terminal to two others. One of them has to work, and the new link works if both do.
    Through(usize, usize),
}

pub struct Reduced {
    /// What is left. Its parts are those of the block, or merged ones.
    pub core: Block,
    merges: Vec<Merge>,
}

/// A graph whose links are being merged.
struct Shrinking {
    /// For each node, the part that links it to each neighbour.
    ways: Vec<BTreeMap<usize, usize>>,
    merges: Vec<Merge>,
    /// Of each part, how many links have gone into it.
    sizes: Vec<usize>,
}

impl Shrinking {
    fn merged(&mut self, merge: Merge) -> usize {
        let (Merge::Parallel(a, b) | Merge::Series(a, b, _) | Merge::Through(a, b)) = merge;
        self.sizes.push(self.sizes[a] + self.sizes[b]);
        self.merges.push(merge);
        self.sizes.len() - 1
    }

    fn link(&mut self, a: usize, b: usize, mut part: usize) {
        if let Some(&beside) = self.ways[a].get(&b) {
            part = self.merged(Merge::Parallel(beside, part));
        }
        self.ways[a].insert(b, part);
        self.ways[b].insert(a, part);
    }
}

impl Reduced {
    pub fn new(graph: &Graph) -> Reduced {
        if !graph.one_way.is_empty() {
            return Reduced {
                core: Block { graph: graph.clone(), parts: (0..graph.parts()).collect() },
                merges: Vec::new(),
            };
        }
        let ways = vec![BTreeMap::new(); graph.nodes()];
        let mut rest = Shrinking { ways, merges: Vec::new(), sizes: vec![1; graph.parts()] };
        let node_parts = graph.node_parts();
        for (part, &[a, b]) in graph.links.iter().enumerate() {
            rest.link(a, b, part);
        }
        // Nodes wait by the size of what lies beside them. That merges a chain in pairs, and keeps fractions short.
        let mut waiting = BinaryHeap::from_iter((0..graph.nodes()).map(|node| Reverse((0, node))));
        while let Some(Reverse((size, node))) = waiting.pop() {
            let mut ways = rest.ways[node].iter().map(|(&other, &part)| (other, part));
            let (Some((a, first)), Some((b, second)), None) = (ways.next(), ways.next(), ways.next()) else { continue };
            let beside = rest.sizes[first] + rest.sizes[second];
            if beside > size {
                waiting.push(Reverse((beside, node)));
                continue;
            }
            let part = match graph.terminal[node] {
                false => rest.merged(Merge::Series(first, second, node_parts[node])),
                true if graph.terminal[a] && graph.terminal[b] => rest.merged(Merge::Through(first, second)),
                true => continue,
            };
            rest.ways[node].clear();
            for end in [a, b] {
                rest.ways[end].remove(&node);
                waiting.push(Reverse((0, end)));
            }
            rest.link(a, b, part);
        }

        let kept = Vec::from_iter((0..graph.nodes()).filter(|&node| !rest.ways[node].is_empty()));
        let (mut core, mut parts) = (Graph::default(), Vec::new());
        for (own, &node) in kept.iter().enumerate() {
            core.terminal.push(graph.terminal[node]);
            for (other, &part) in rest.ways[node].range(..node) {
                core.links.push([kept.partition_point(|kept| kept < other), own]);
                parts.push(part);
            }
        }
        for (own, part) in kept.iter().enumerate().filter_map(|(own, &node)| Some((own, node_parts[node]?))) {
            core.failing.push(own);
            parts.push(part);
        }
        Reduced { core: Block { graph: core, parts }, merges: rest.merges }
    }

    /// From the chances of the block's parts: some factors of its own chance, and the chances of the core's parts.
    pub fn chances(&self, mut chances: Vec<Fraction>, context: &Context) -> Result<[Vec<Fraction>; 2]> {
        let (one, mut factors) = (Fraction::from(1), Vec::new());
        for merge in &self.merges {
            context.check()?;
            let mut take = |part: usize| std::mem::replace(&mut chances[part], one.clone());
            let either = |a: &Fraction, b: &Fraction| &one - (&one - a) * (&one - b);
            let chance = match *merge {
                Merge::Parallel(a, b) => either(&take(a), &take(b)),
                Merge::Series(a, b, node) => take(a) * take(b) * node.map_or(one.clone(), take),
                Merge::Through(a, b) => {
                    let (a, b) = (take(a), take(b));
                    let reached = either(&a, &b);
                    factors.push(reached.clone());
                    if reached.is_zero() { reached } else { a * b / reached }
                }
            };
            chances.push(chance);
        }
        Ok([factors, self.core.parts.iter().map(|&part| chances[part].clone()).collect()])
    }
}
