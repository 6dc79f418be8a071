//! Searches for an order of the nodes that keeps the frontier narrow, which decides nearly all of the cost.
//!
//! A beam search grows many orders side by side, and keeps the cheapest. It is widened for as long as that takes little
//! time beside the work that the best order so far promises.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Graph;
use crate::grid::partition::{GOLDEN, SLOTS};
use crate::support::context::Context;
use crate::support::error::Result;

/// About how many times one more node in the frontier multiplies the states.
pub const GROWTH: f64 = 3.0;
/// The same at its worst, where links have an arrow each way.
pub const GROWTH_WITH_ARROWS: f64 = 6.0;
/// How much a terminal behind the frontier multiplies the states, where not all nodes are terminals. A third adds little.
const MARK: f64 = 2.0;
/// The cost that a search may spend for each node and each order in its beam: it is worth so many states.
const STEP_COST: f64 = 300.0;
const HUB_LINKS: usize = 16;
const WIDEST_BEAM: usize = 4096;
/// The most steps of all the orders in a beam, which bounds the search on a graph that is hopeless or very long.
const MOST_STEPS: usize = 1 << 20;
/// A frontier past this is too wide for the automaton, so the search gives up on it.
const HOPELESS: usize = 32;

pub struct Order {
    pub nodes: Vec<usize>,
    /// A rough count of the states in all layers. It is infinite if no order was found.
    pub cost: f64,
}

/// The start of an order.
#[derive(Clone)]
struct Prefix {
    placed: SmallVec<[u64; 4]>,
    /// The placed nodes that still have links to come, each with how many.
    frontier: SmallVec<[(u32, u32); 12]>,
    /// Of the set of placed nodes.
    hash: u64,
    terminals: i32,
    cost: f64,
}

/// A prefix and one more node.
struct Offer {
    /// The cost so far, and a guess at what the frontier will cost next.
    rank: f64,
    cost: f64,
    prefix: u32,
    node: u32,
}

struct Search<'a> {
    graph: &'a Graph,
    /// With a neighbour once for each link to it.
    neighbours: Vec<Vec<u32>>,
    /// By the width of the frontier.
    states: [f64; HOPELESS],
    mark: f64,
    context: &'a Context,
}

impl Prefix {
    fn has(&self, node: u32) -> bool {
        self.placed[node as usize / 64] >> (node % 64) & 1 == 1
    }
}

fn hash(node: u32) -> u64 {
    let mixed = (u64::from(node) + 1).wrapping_mul(GOLDEN);
    (mixed ^ mixed >> 31).wrapping_mul(GOLDEN) ^ mixed >> 29
}

fn cheaper(first: Order, second: Order) -> Order {
    if second.cost < first.cost { second } else { first }
}

/// The graph is connected.
pub fn narrow(graph: &Graph, growth: f64, context: &Context) -> Result<Order> {
    // Each node has at most one link back to each in the frontier.
    let pairs = FxHashSet::from_iter(graph.links.iter().map(|&[a, b]| (a.min(b), a.max(b)))).len();
    if pairs > SLOTS * graph.nodes() {
        return Ok(Order { nodes: Vec::new(), cost: f64::INFINITY });
    }
    let neighbours = graph.ways().iter().map(|ways| ways.iter().map(|way| way.0 as u32).collect()).collect();
    let mark = if graph.terminal.iter().all(|&terminal| terminal) { 1.0 } else { MARK };
    let search =
        Search { graph, neighbours, states: std::array::from_fn(|wide| growth.powi(wide as i32)), mark, context };
    let nodes = graph.nodes();
    let mut best = search.beam(&[search.farthest(search.farthest(0))], &[], 1)?;
    // No step by itself makes a hub look cheap, so they are also tried all at the start.
    let hubs = Vec::from_iter((0..nodes as u32).filter(|&node| search.neighbours[node as usize].len() > HUB_LINKS));
    if let Some((first, others)) = hubs.split_first()
        && hubs.len() < SLOTS
    {
        best = cheaper(best, search.beam(&[*first], others, 1)?);
    }
    let (mut width, busiest) = (4, search.neighbours.iter().map(Vec::len).max().unwrap_or(0).div_ceil(HUB_LINKS / 2));
    while width <= WIDEST_BEAM
        && width * nodes * busiest <= MOST_STEPS
        && (width * nodes) as f64 * STEP_COST < best.cost
    {
        // A beam drifts to whichever start is cheap at first, so the far end of each order is tried on its own too.
        let anywhere = Vec::from_iter((0..nodes as u32).step_by(nodes.div_ceil(4 * width)));
        let there_and_back = |starts: &[u32]| -> Result<[Order; 2]> {
            let there = search.beam(starts, &[], width)?;
            let back = search.beam(&[there.nodes.last().map_or(0, |&last| last as u32)], &[], width)?;
            Ok([there, back])
        };
        let aside = [search.farthest(best.nodes.get(nodes / 2).map_or(0, |&middle| middle as u32))];
        let found: Vec<_> = if width < 64 {
            vec![there_and_back(&anywhere)?]
        } else {
            [&anywhere[..], &aside].par_iter().map(|starts| there_and_back(starts)).collect::<Result<_>>()?
        };
        best = found.into_iter().flatten().fold(best, cheaper);
        width *= 4;
    }
    Ok(best)
}

/// A number of states that some layer reaches at least, which tells where the frontier's width does not. Some nodes of the
/// frontier are centres, and each of the others joins any one centre that it has a link to, or none.
pub fn fewest_states(graph: &Graph, order: &[usize]) -> f64 {
    let ways = graph.ways();
    let (mut left, mut frontier, mut fewest) = (Vec::from_iter(ways.iter().map(Vec::len)), Vec::new(), 1.0_f64);
    for &node in order {
        ways[node].iter().for_each(|way| left[way.0] -= 1);
        frontier.push(node);
        frontier.retain(|&node| left[node] > 0);
        let (centres, others) = frontier.split_at(frontier.len() / 3);
        let choices =
            |&other: &usize| 1 + centres.iter().filter(|&&it| ways[other].iter().any(|way| way.0 == it)).count();
        fewest = fewest.max(others.iter().map(|other| choices(other) as f64).product());
    }
    fewest
}

impl Search<'_> {
    fn farthest(&self, from: u32) -> u32 {
        let (mut seen, mut reached, mut next) = (vec![false; self.graph.nodes()], vec![from], 0);
        seen[from as usize] = true;
        while let Some(&node) = reached.get(next) {
            for &other in &self.neighbours[node as usize] {
                if !seen[other as usize] {
                    seen[other as usize] = true;
                    reached.push(other);
                }
            }
            next += 1;
        }
        reached[next - 1]
    }

    /// From any of the `starts`, by way of all the nodes that are `next`.
    fn beam(&self, starts: &[u32], next: &[u32], width: usize) -> Result<Order> {
        let placed = SmallVec::from_elem(0, self.graph.nodes().div_ceil(64));
        let mut beam = vec![Prefix { placed, frontier: SmallVec::new(), hash: 0, terminals: 0, cost: 0.0 }];
        let mut offers = Vec::from_iter(starts.iter().filter_map(|&node| self.offer(&beam, 0, node)));
        let (mut history, mut seen) = (Vec::<Vec<(u32, u32)>>::new(), FxHashSet::default());
        // The prefix for which each node was last offered.
        let (mut offered, mut stamp) = (vec![0_usize; self.graph.nodes()], 0);
        while !offers.is_empty() {
            self.context.check()?;
            let by_rank =
                |a: &Offer, b: &Offer| a.rank.total_cmp(&b.rank).then((a.prefix, a.node).cmp(&(b.prefix, b.node)));
            if offers.len() > 4 * width {
                offers.select_nth_unstable_by(4 * width, by_rank);
                offers.truncate(4 * width);
            }
            offers.sort_unstable_by(by_rank);
            seen.clear();
            offers
                .retain(|offer| seen.len() < width && seen.insert(beam[offer.prefix as usize].hash ^ hash(offer.node)));
            history.push(offers.iter().map(|offer| (offer.prefix, offer.node)).collect());
            beam = offers.drain(..).map(|offer| self.extended(&beam[offer.prefix as usize], &offer)).collect();
            for (index, prefix) in beam.iter().enumerate() {
                if let Some(&node) = next.get(history.len() - 1) {
                    offers.extend(self.offer(&beam, index, node));
                    continue;
                }
                stamp += 1;
                for &next in prefix.frontier.iter().flat_map(|&(node, _)| &self.neighbours[node as usize]) {
                    if !prefix.has(next) && std::mem::replace(&mut offered[next as usize], stamp) != stamp {
                        offers.extend(self.offer(&beam, index, next));
                    }
                }
            }
        }
        let (mut nodes, mut index) = (Vec::new(), 0);
        for step in history.iter().rev() {
            nodes.push(step[index].1 as usize);
            index = step[index].0 as usize;
        }
        nodes.reverse();
        Ok(Order { cost: if nodes.len() == self.graph.nodes() { beam[0].cost } else { f64::INFINITY }, nodes })
    }

    fn offer(&self, beam: &[Prefix], index: usize, node: u32) -> Option<Offer> {
        let (prefix, neighbours) = (&beam[index], &self.neighbours[node as usize]);
        let (mut links, mut closed, mut ahead) = (0, 0, 0);
        for &(other, left) in &prefix.frontier {
            let shared = neighbours.iter().filter(|&&neighbour| neighbour == other).count() as u32;
            (links, closed, ahead) = (links + shared, closed + u32::from(shared == left), ahead + left - shared);
        }
        let own = neighbours.len() as u32 - links;
        let wide = prefix.frontier.len() + usize::from(own > 0) - closed as usize;
        let marks = (prefix.terminals + i32::from(self.graph.terminal[node as usize])).min(2);
        let states = self.states.get(wide)? * [1.0, self.mark, self.mark * self.mark][marks as usize];
        let cost = prefix.cost + states * f64::from(links.max(1));
        // Each link that leaves the frontier is a layer to come.
        let rank = cost + states * f64::from(ahead + own) / 2.0;
        Some(Offer { rank, cost, prefix: index as u32, node })
    }

    fn extended(&self, prefix: &Prefix, &Offer { node, cost, .. }: &Offer) -> Prefix {
        let mut next = Prefix { cost, hash: prefix.hash ^ hash(node), ..prefix.clone() };
        let neighbours = &self.neighbours[node as usize];
        next.placed[node as usize / 64] |= 1 << (node % 64);
        next.terminals += i32::from(self.graph.terminal[node as usize]);
        for (other, left) in &mut next.frontier {
            *left -= neighbours.iter().filter(|&neighbour| neighbour == other).count() as u32;
        }
        next.frontier.push((node, neighbours.iter().filter(|&&other| !prefix.has(other)).count() as u32));
        next.frontier.retain(|(_, left)| *left > 0);
        next
    }
}
