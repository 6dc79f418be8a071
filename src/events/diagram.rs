//! Reduced ordered decision diagrams (Bryant, 1986). Each level tosses one weighted coin, and the leaves are states.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::order::depth_first;
use super::{Event, Inquiry, Rule};
use crate::exact::{Odds, Weight};
use crate::support::context::{Context, Lease};
use crate::support::error::{Error, Result};
use crate::support::stack::deep;

/// With its share of the tables that find nodes and remember work.
const BYTES_A_NODE: u64 = 60;
/// Up to this size, one order is good enough.
const FIRST_NODES: usize = 50_000;

/// The first ones are the leaves, each numbered as its state.
type Id = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    level: u32,
    /// Where each side of its level's coin leads.
    next: [Id; 2],
}

/// The diagram that is `then` where `of` comes to `state`, and `otherwise` elsewhere.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Selection {
    of: Id,
    state: Id,
    then: Id,
    otherwise: Id,
}

enum Stop {
    Paused,
    Failed(Error),
}

type Step<T> = Result<T, Stop>;

struct Diagrams<'a> {
    events: &'a [Event],
    /// The events that have no diagram yet, the next one last.
    waiting: Vec<usize>,
    roots: Vec<Id>,
    most_nodes: usize,
    leaves: Id,
    nodes: Vec<Node>,
    unique: HashTable<Id>,
    /// A later result with the same hash takes the place of an earlier one.
    recent: Vec<(Selection, Id)>,
    /// The weights of each level's two sides.
    coins: Vec<[Weight; 2]>,
    context: &'a Context,
    lease: Lease<'a>,
}

pub fn odds(Inquiry { mut events, asked, given }: Inquiry, context: &Context) -> Result<Odds<Option<u32>>> {
    let (states, mut parents) = (events[asked].states as u32, vec![asked]);
    let mut rows = Vec::from_iter((0..states).map(Odds::certain));
    if !given.is_empty() {
        parents.insert(0, events.len());
        events.push(Event { parents: given, states: 2, rule: Rule::Gate(0) });
        rows.splice(..0, vec![Odds::certain(states); states as usize]);
    }
    events.push(Event { parents, states: states as usize + 1, rule: Rule::Table(rows) });

    // The orders race, with ever more nodes allowed to each.
    let [mut first, mut second] = depth_first(&events).map(|order| Diagrams::new(&events, order, context));
    let mut most = FIRST_NODES;
    let mut built = [first.build(most)?, false];
    while built == [false; 2] {
        most += most / 4;
        let (a, b) = rayon::join(|| first.build(most), || second.build(most));
        built = [a?, b?];
    }
    let winner = if built[0] { (first, second).0 } else { (first, second).1 };
    Ok(winner.weighed()?.relabel(|state| (state < states).then_some(state)))
}

impl<'a> Diagrams<'a> {
    fn new(events: &'a [Event], mut order: Vec<usize>, context: &'a Context) -> Diagrams<'a> {
        let leaves = events.iter().map(|event| event.states).max().unwrap_or(0);
        order.reverse();
        Diagrams {
            events,
            waiting: order,
            roots: vec![0; events.len()],
            leaves: leaves as Id,
            nodes: vec![Node { level: u32::MAX, next: [0; 2] }; leaves],
            most_nodes: 0,
            unique: HashTable::new(),
            recent: vec![Default::default(); 1 << 10],
            coins: Vec::new(),
            context,
            lease: context.lease(),
        }
    }

    /// Goes on until it has about so many nodes, and says whether it has finished.
    fn build(&mut self, most_nodes: usize) -> Result<bool> {
        self.most_nodes = most_nodes;
        while let Some(&number) = self.waiting.last() {
            let Event { parents, rule, .. } = &self.events[number];
            let parents = Vec::from_iter(parents.iter().map(|&it| (self.roots[it], self.events[it].states)));
            let root = match rule {
                Rule::Gate(state) => self.gate(parents.iter().map(|parent| parent.0).collect(), *state),
                Rule::Table(rows) => self.table(&parents, rows),
            };
            match root {
                Ok(root) => self.roots[number] = root,
                Err(Stop::Paused) => return Ok(false),
                Err(Stop::Failed(error)) => return Err(error),
            }
            self.waiting.pop();
        }
        Ok(true)
    }

    fn gate(&mut self, mut parents: Vec<Id>, state: Id) -> Step<Id> {
        // From the bottom up, each step goes through little more than its new parent.
        parents.sort_by_key(|&parent| self.level(parent));
        let join = |so_far: Id, &of: &Id| self.select(Selection { of, state, then: state, otherwise: so_far });
        let (last, others) = parents.split_last().expect("a gate has parents");
        others.iter().rev().try_fold(*last, join)
    }

    /// Each parent comes with its number of states.
    fn table(&mut self, parents: &[(Id, usize)], rows: &[Odds<u32>]) -> Step<Id> {
        let Some((&(of, states), others)) = parents.split_first() else { return self.roll(&rows[0]) };
        let branches =
            rows.chunks(rows.len() / states).map(|rows| self.table(others, rows)).collect::<Step<Vec<Id>>>()?;
        if branches.iter().zip(0..).all(|(&branch, state)| branch == state) {
            return Ok(of);
        }
        let mut later = branches.iter().zip(0..).skip(1).filter(|(branch, _)| **branch != branches[0]);
        later.try_fold(branches[0], |otherwise, (&then, state)| self.select(Selection { of, state, then, otherwise }))
    }

    /// New coins, each of which takes one state or goes on to the others.
    fn roll(&mut self, odds: &Odds<u32>) -> Step<Id> {
        let ((last, _), others) = odds.rows.split_last().expect("there is a state");
        let (first, mut rest) = (self.coins.len() as u32, odds.total.clone());
        for (_, weight) in others {
            rest = rest - weight;
            self.coins.push([weight.clone(), rest.clone()]);
        }
        let mut levels = others.iter().zip(first..self.coins.len() as u32).rev();
        levels.try_fold(*last, |rest, ((state, _), level)| self.node(Node { level, next: [*state, rest] }))
    }

    fn level(&self, node: Id) -> u32 {
        self.nodes[node as usize].level
    }

    fn select(&mut self, wanted: Selection) -> Step<Id> {
        let Selection { of, state, then, otherwise } = wanted;
        if of < self.leaves || then == otherwise {
            return Ok(if of == state { then } else { otherwise });
        }
        let hash = FxBuildHasher.hash_one(wanted) as usize;
        let (earlier, result) = self.recent[hash & (self.recent.len() - 1)];
        if earlier == wanted {
            return Ok(result);
        }
        let level = self.level(of).min(self.level(then)).min(self.level(otherwise));
        let [of, then, otherwise] = [of, then, otherwise]
            .map(|it| if self.level(it) == level { self.nodes[it as usize].next } else { [it; 2] });
        let mut side =
            |side: usize| self.select(Selection { of: of[side], state, then: then[side], otherwise: otherwise[side] });
        let next = deep(|| Step::Ok([side(0)?, side(1)?]))?;
        let (result, place) = (self.node(Node { level, next })?, hash & (self.recent.len() - 1));
        self.recent[place] = (wanted, result);
        Ok(result)
    }

    fn node(&mut self, node: Node) -> Step<Id> {
        if node.next[0] == node.next[1] {
            return Ok(node.next[0]);
        }
        let (nodes, new) = (&self.nodes, self.nodes.len() as Id);
        let hash = |id: &Id| FxBuildHasher.hash_one(nodes[*id as usize]);
        let entry = self.unique.entry(FxBuildHasher.hash_one(node), |&id| nodes[id as usize] == node, hash);
        let id = *entry.or_insert(new).get();
        if id == new {
            self.nodes.push(node);
            if new % 1024 == 0 {
                self.make_room().map_err(Stop::Failed)?;
                if self.nodes.len() > self.most_nodes {
                    return Err(Stop::Paused);
                }
            }
        }
        Ok(id)
    }

    fn make_room(&mut self) -> Result<()> {
        self.lease.set(BYTES_A_NODE * self.nodes.len() as u64);
        self.context.reserve(u128::from(self.lease.bytes() / 2), "the decision diagram of these events")?;
        self.context.progress("building a decision diagram", self.nodes.len() as u64, None);
        if self.nodes.len() > self.recent.len() {
            // Each result then stands in both places that its hash may lead to.
            self.recent.extend_from_within(..);
        }
        Ok(())
    }

    /// Passes weight down from the root, level by level.
    fn weighed(self) -> Result<Odds<u32>> {
        let root = self.roots[self.roots.len() - 1];
        let Diagrams { leaves, nodes, coins, unique, recent, lease, .. } = self;
        drop((unique, recent));
        let mut scales = Scales { totals: coins.iter().map(|[a, b]| a + b).collect(), products: FxHashMap::default() };
        // What has come to each node, over the totals of the coins above some level.
        let mut masses = FxHashMap::from_iter([(root, (Weight::ONE, 0))]);
        let mut waiting = vec![Vec::new(); coins.len()];
        if let Some(level) = waiting.get_mut(nodes[root as usize].level as usize) {
            level.push(root);
        }
        for (level, coin) in coins.iter().enumerate() {
            for node in std::mem::take(&mut waiting[level]) {
                let mut mass = masses.remove(&node).expect("some has come");
                scales.bring_down(&mut mass, level);
                lease.cover(masses.len(), &mass)?;
                for (child, weight) in nodes[node as usize].next.into_iter().zip(coin) {
                    let sum = masses.entry(child).or_insert_with(|| {
                        if child >= leaves {
                            waiting[nodes[child as usize].level as usize].push(child);
                        }
                        (Weight::ZERO, level + 1)
                    });
                    scales.bring_down(sum, level + 1);
                    sum.0.add_product(&mass.0, weight);
                }
            }
        }
        let at_leaf = |leaf: Id| {
            let mut mass = masses.remove(&leaf)?;
            scales.bring_down(&mut mass, coins.len());
            Some((leaf, mass.0))
        };
        Ok(Odds::distinct((0..leaves).filter_map(at_leaf)).simplified())
    }
}

/// The total of each level's coin, and their products from one level to another.
struct Scales {
    totals: Vec<Weight>,
    products: FxHashMap<[usize; 2], Weight>,
}

impl Scales {
    /// Multiplies a weight by the totals of the coins that it passes by on its way to this level.
    fn bring_down(&mut self, (weight, level): &mut (Weight, usize), lower: usize) {
        if *level < lower {
            let product = || self.totals[*level..lower].iter().fold(Weight::ONE, |product, total| product * total);
            *weight = &*weight * &*self.products.entry([*level, lower]).or_insert_with(product);
            *level = lower;
        }
    }
}
