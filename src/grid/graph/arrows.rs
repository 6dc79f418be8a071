//! Simplifies a graph with one-way links. A search from the source tries each pair of neighbours in one direction at most,
//! so only the chance each way matters, and not how the two ways depend on each other.

use std::collections::BTreeMap;

use super::Graph;
use crate::exact::Fraction;
use crate::support::context::Context;
use crate::support::error::Result;

/// For each node, the chance of getting straight to each neighbour. Both ends of a pair list it.
struct Ways(Vec<BTreeMap<usize, Fraction>>);

impl Ways {
    fn add(&mut self, from: usize, to: usize, chance: Fraction) {
        let beside = self.0[from].entry(to).or_insert(0.into());
        *beside = &*beside + &chance - &*beside * &chance;
        self.0[to].entry(from).or_insert(0.into());
    }
}

/// A graph with the same chance, and the chances of its parts. Nodes with two neighbours are bypassed. Each pair of neighbours
/// gets a two-way link and at most one arrow, which leaves far fewer states than an arrow each way.
pub fn simplified(graph: &Graph, chances: &[Fraction], context: &Context) -> Result<(Graph, Vec<Fraction>)> {
    let (mut ways, node_parts) = (Ways(vec![BTreeMap::new(); graph.nodes()]), graph.node_parts());
    for (link, &[a, b]) in graph.links.iter().enumerate() {
        ways.add(a, b, chances[link].clone());
        if !graph.is_one_way(link) {
            ways.add(b, a, chances[link].clone());
        }
    }
    let mut waiting = Vec::from_iter(0..graph.nodes());
    while let Some(node) = waiting.pop() {
        context.check()?;
        if graph.terminal[node] || ways.0[node].len() > 2 {
            continue;
        }
        let outs = std::mem::take(&mut ways.0[node]);
        for &from in outs.keys() {
            let entered = ways.0[from].remove(&node).expect("both ends list a pair");
            let passed = node_parts[node].map_or(entered.clone(), |part| entered * &chances[part]);
            for (&to, onward) in outs.iter().filter(|way| *way.0 != from) {
                ways.add(from, to, &passed * onward);
            }
            waiting.push(from);
        }
    }

    let (mut simple, mut own) = (Graph { links: Vec::new(), one_way: Vec::new(), ..graph.clone() }, Vec::new());
    for (a, outs) in ways.0.iter().enumerate() {
        for (&b, forth) in outs {
            let back = &ways.0[b][&a];
            if a < b && !forth.min(back).is_zero() {
                simple.links.push([a, b]);
                own.push(forth.min(back).clone());
            }
            if forth > back {
                simple.one_way.push(simple.links.len());
                simple.links.push([a, b]);
                own.push((forth - back) / (Fraction::from(1) - back));
            }
        }
    }
    own.extend_from_slice(&chances[graph.links.len()..]);
    Ok((simple, own))
}
