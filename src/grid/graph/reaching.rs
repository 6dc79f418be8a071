//! The automaton of a graph with one-way links. A state says which nodes of the frontier the source reaches, and which of
//! the others reach each other (Maehara, Suzuki and Ishihata, WWW 2017). Only what can still be used is kept of that.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Graph;
use super::order::Order;
use crate::grid::automaton::{Automaton, Size};
use crate::grid::forecast::Admission;
use crate::grid::numbering::{FIRST, LOST, WON};
use crate::support::context::Context;
use crate::support::error::Result;

/// A bit for each slot of the frontier.
type Slots = u32;

/// The states that are mapped between two looks at the budget.
const BATCH: usize = 1 << 14;

#[derive(Default, PartialEq, Eq, Hash)]
struct State {
    reached: Slots,
    failed: Slots,
    /// For each slot up to the last that leads anywhere, the others that it leads to. None of them is reached.
    leads: SmallVec<[Slots; 10]>,
    /// For each terminal that is not reached yet, the slots that lead to it. They are sorted, and none holds another.
    waiting: SmallVec<[Slots; 4]>,
}

enum Effect {
    /// A node that may fail, in this slot.
    Node(usize),
    /// From one slot to another, and perhaps back.
    Link([usize; 2], bool),
}

pub struct Gate {
    part: usize,
    effect: Effect,
    /// The source and the other terminals, where this gate is the first to touch them.
    source: Slots,
    targets: Slots,
    /// The slots that have links in, and links out, after this gate.
    ins: Slots,
    outs: Slots,
    is_source_ahead: bool,
    are_targets_ahead: bool,
}

fn slots(mut set: Slots) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(slot)
    })
}

/// An order that follows the arrows, if there is no cycle. A state is then just the nodes that are reached.
pub fn downstream(graph: &Graph) -> Option<Order> {
    let (outs, mut ins) = (graph.ways_out(), vec![Vec::new(); graph.nodes()]);
    for (node, ways) in outs.iter().enumerate() {
        ways.iter().for_each(|way| ins[way.0].push(node));
    }
    let (mut ins_left, mut outs_left) =
        (Vec::from_iter(ins.iter().map(Vec::len)), Vec::from_iter(outs.iter().map(Vec::len)));
    let mut ready = Vec::from_iter((0..graph.nodes()).filter(|&node| ins_left[node] == 0));
    let (mut order, mut width) = (Order { nodes: Vec::new(), cost: 0.0 }, 0);
    loop {
        // Of those that widen the frontier least, the one that has waited longest.
        let growth = |node: usize| {
            i32::from(outs_left[node] > 0) - ins[node].iter().filter(|&&it| outs_left[it] == 1).count() as i32
        };
        let Some(place) = (0..ready.len()).min_by_key(|&place| growth(ready[place])) else { break };
        let node = ready.remove(place);
        width += i32::from(outs_left[node] > 0);
        order.cost += 2_f64.powi(width) * ins[node].len() as f64;
        for &earlier in &ins[node] {
            outs_left[earlier] -= 1;
            width -= i32::from(outs_left[earlier] == 0);
        }
        for &(later, _) in &outs[node] {
            ins_left[later] -= 1;
            ready.extend((ins_left[later] == 0).then_some(later));
        }
        order.nodes.push(node);
    }
    (order.nodes.len() == graph.nodes()).then_some(order)
}

/// The gates for each node in turn and its links to those before it. `None` if they need too many slots.
pub fn gates(graph: &Graph, order: &[usize]) -> Option<Vec<Gate>> {
    let (ways, node_parts) = (graph.ways(), graph.node_parts());
    let arcs = |link: usize| {
        let [a, b] = graph.links[link];
        [[a, b], [b, a]].into_iter().take(if graph.is_one_way(link) { 1 } else { 2 })
    };
    // For each node, the arcs that are still to leave it and to enter it.
    let mut left = vec![[0_usize; 2]; graph.nodes()];
    for [from, to] in (0..graph.links.len()).flat_map(arcs) {
        left[from][0] += 1;
        left[to][1] += 1;
    }
    let (mut slot_of, mut live, mut gates) = (vec![None; graph.nodes()], [0 as Slots; 2], Vec::new());
    let (mut targets_ahead, mut is_source_ahead) = (graph.terminal.iter().filter(|&&it| it).count() - 1, true);
    let (mut source, mut targets) = (0, 0);
    for &node in order {
        let slot = Some((live[0] | live[1] | source | targets).trailing_ones() as usize)
            .filter(|&it| it < Slots::BITS as usize)?;
        slot_of[node] = Some(slot);
        if graph.source == Some(node) {
            (source, is_source_ahead) = (1 << slot, false);
        } else if graph.terminal[node] {
            (targets, targets_ahead) = (targets | 1 << slot, targets_ahead - 1);
        }
        (0..2).for_each(|side| live[side] |= Slots::from(left[node][side] > 0) << slot);
        let mut add = |part, effect, [outs, ins]: [Slots; 2]| {
            let (source, targets) = (std::mem::take(&mut source), std::mem::take(&mut targets));
            gates.push(Gate {
                part,
                effect,
                source,
                targets,
                ins,
                outs,
                is_source_ahead,
                are_targets_ahead: targets_ahead > 0,
            });
        };
        if let Some(part) = node_parts[node] {
            add(part, Effect::Node(slot), live);
        }
        let mut back = Vec::from_iter(ways[node].iter().copied().filter(|way| slot_of[way.0].is_some()));
        back.sort_by_key(|&(other, _)| (left[other][0] + left[other][1], other));
        for (_, link) in back {
            let slot = |end: usize| slot_of[end].expect("both ends are placed");
            for (side, end) in arcs(link).flat_map(|arc| arc.into_iter().enumerate()) {
                left[end][side] -= 1;
                live[side] &= !(Slots::from(left[end][side] == 0) << slot(end));
            }
            add(link, Effect::Link(graph.links[link].map(slot), !graph.is_one_way(link)), live);
        }
    }
    Some(gates)
}

impl State {
    /// A derived `clone` would copy slot by slot.
    fn copy(&self) -> State {
        State { leads: SmallVec::from_slice(&self.leads), waiting: SmallVec::from_slice(&self.waiting), ..*self }
    }

    fn open(&mut self, from: usize, to: usize) {
        let (tail, head) = (1 << from, 1 << to);
        if self.failed & (tail | head) != 0 || self.reached & head != 0 {
            return;
        }
        let onward = head | self.leads.get(to).copied().unwrap_or(0);
        if self.reached & tail != 0 {
            self.reached |= onward;
            return self.waiting.retain(|leading| *leading & head == 0);
        }
        self.leads.resize(self.leads.len().max(from + 1), 0);
        let mut leading = 0;
        for (slot, leads) in
            self.leads.iter_mut().enumerate().filter(|(slot, leads)| *slot == from || **leads & tail != 0)
        {
            (*leads, leading) = (*leads | onward, leading | 1 << slot);
        }
        self.waiting.iter_mut().filter(|it| **it & head != 0).for_each(|it| *it |= leading);
    }
}

impl Gate {
    /// The state that follows, or else the number of the one that is decided.
    fn after(&self, mut state: State, is_open: bool) -> Result<State, usize> {
        state.reached |= self.source;
        state.waiting.extend(slots(self.targets).map(|slot| 1 << slot));
        match self.effect {
            Effect::Node(slot) if !is_open => state.failed |= 1 << slot,
            Effect::Link([a, b], is_two_way) if is_open => {
                state.open(a, b);
                if is_two_way {
                    state.open(b, a);
                }
            }
            _ => {}
        }
        let unreached = !(state.reached | state.failed);
        // Once a slot that leads to the last terminal is reached, it does not matter where else it leads.
        let winning = if let ([last], false) = (&state.waiting[..], self.are_targets_ahead) { *last } else { 0 };
        for (slot, leads) in state.leads.iter_mut().enumerate() {
            *leads &=
                if self.ins & unreached & !winning & 1 << slot == 0 { 0 } else { self.outs & unreached & !(1 << slot) };
        }
        while state.leads.last() == Some(&0) {
            state.leads.pop();
        }
        let mut waiting = std::mem::take(&mut state.waiting);
        waiting.iter_mut().for_each(|leading| *leading &= self.ins);
        waiting.sort_unstable();
        for leading in waiting {
            if state.waiting.iter().all(|&fewer| fewer & !leading != 0) {
                state.waiting.push(leading);
            }
        }
        (state.reached, state.failed) = (state.reached & self.outs, state.failed & (self.ins | self.outs));
        match state.waiting.first() {
            None if !self.are_targets_ahead => Err(WON),
            Some(0) => Err(LOST),
            _ if state.reached == 0 && !self.is_source_ahead => Err(LOST),
            _ => Ok(state),
        }
    }
}

pub fn automaton(gates: &[Gate], admission: &Admission, context: &Context) -> Result<Automaton> {
    let (mut states, mut tables, mut mapped) = (vec![State::default()], Vec::new(), 0);
    for gate in gates {
        context.progress("mapping the states", tables.len() as u64, Some(gates.len() as u64));
        // Layers are of much the same size, and growing one would hash it again.
        let mut next = IndexSet::<State, _>::with_capacity_and_hasher(states.len() * 3 / 2, FxBuildHasher);
        let mut pairs = vec![[LOST as u32; 2], [WON as u32; 2]];
        for state in states {
            if pairs.len() % BATCH == 0 {
                context.reserve((next.len() * size_of::<State>()) as u128, "the next layer of states")?;
            }
            pairs.push([(state.copy(), false), (state, true)].map(|(state, is_open)| {
                gate.after(state, is_open).map_or_else(|decided| decided, |state| FIRST + next.insert_full(state).0)
                    as u32
            }));
        }
        mapped += pairs.len();
        admission.admit(Size { breadth: next.len() as f64, stored: mapped as f64, visited: mapped as f64 })?;
        tables.push(pairs);
        states = next.into_iter().collect();
    }
    Automaton::of_tables(tables, &Vec::from_iter(gates.iter().map(|gate| gate.part)), admission, context)
}
