//! What a graph's gates do to a state of the frontier, where any number of terminals have to be joined.
//!
//! A cluster's lowest slot is its *root*, and holds only a mark if the cluster has a terminal. Its other slots name the
//! root.

use super::Graph;
use crate::grid::automaton::Step;
use crate::grid::partition::{Label, Partition, SLOTS, Slots};

#[derive(Clone, Copy)]
enum Gate {
    /// A node that may fail, in this slot.
    Node(usize),
    /// Between the nodes in these slots.
    Link([usize; 2]),
}

pub struct Joining {
    pub part: usize,
    gate: Gate,
    /// Where all nodes are terminals, no cluster needs a mark to be told from others.
    mark: Label,
    /// Terminals that this gate is the first to touch.
    arrivals: Slots,
    /// The slots in use while it acts, and those of them that it is the last to touch.
    held: Slots,
    leaves: Slots,
    terminals_ahead: bool,
}

/// The gates for each node in turn and its links to those before it. `None` if they need too many slots.
pub fn gates(graph: &Graph, order: &[usize]) -> Option<Vec<Joining>> {
    let (ways, node_parts) = (graph.ways(), graph.node_parts());
    let mark = if graph.terminal.iter().all(|&terminal| terminal) { Label::NONE } else { Label::MARK };
    let (mut slots, mut left) = (vec![None; graph.nodes()], Vec::from_iter(ways.iter().map(Vec::len)));
    let mut terminals = graph.terminal.iter().filter(|&&terminal| terminal).count();
    let (mut gates, mut held, mut arrivals) = (Vec::new(), Slots::EMPTY, Slots::EMPTY);
    for &node in order {
        let slot = Some((!held).lowest()).filter(|&slot| slot < SLOTS)?;
        (slots[node], held) = (Some(slot), held | Slots::one(slot));
        if graph.terminal[node] {
            (arrivals, terminals) = (arrivals | Slots::one(slot), terminals - 1);
        }
        let mut add = |part, gate, held, leaves| {
            let arrivals = std::mem::take(&mut arrivals);
            gates.push(Joining { part, gate, mark, arrivals, held, leaves, terminals_ahead: terminals > 0 });
        };
        if let Some(part) = node_parts[node] {
            add(part, Gate::Node(slot), held, Slots::EMPTY);
        }
        // Links that finish a node go first, since each frees a slot.
        let mut back =
            Vec::from_iter(ways[node].iter().filter_map(|&(other, link)| Some((other, slots[other]?, link))));
        back.sort_by_key(|&(other, ..)| (left[other], other));
        for (other, other_slot, link) in back {
            let mut leaves = Slots::EMPTY;
            for (end, slot) in [(other, other_slot), (node, slot)] {
                left[end] -= 1;
                leaves = leaves | if left[end] == 0 { Slots::one(slot) } else { Slots::EMPTY };
            }
            add(link, Gate::Link([other_slot, slot]), held, leaves);
            held = held & !leaves;
        }
    }
    Some(gates)
}

impl Joining {
    /// The cluster of a node that has not failed, and whether it has a terminal.
    #[inline(always)]
    fn cluster(&self, state: Partition, slot: usize) -> (Slots, bool) {
        let root = state.label(slot).root().unwrap_or(slot);
        (state.cluster(Label::loose(Slots::one(root))) | Slots::one(root), state.label(root) == self.mark)
    }

    #[inline(always)]
    fn written(&self, state: Partition, cluster: Slots, is_marked: bool) -> Partition {
        let mark = if is_marked { self.mark } else { Label::NONE };
        state.with(cluster, Label::loose(cluster)).with(cluster.first(), mark)
    }

    /// The state without the nodes that leave. It is lost if a terminal's whole cluster goes with them.
    #[inline(always)]
    fn onward(&self, mut state: Partition) -> Partition {
        for slot in self.leaves.iter() {
            if state.label(slot).root().is_none() && state.label(slot) != Label::FAILED {
                let (cluster, is_marked) = self.cluster(state, slot);
                let rest = cluster & !Slots::one(slot);
                if is_marked && rest.is_empty() {
                    return Partition::LOST;
                }
                state = self.written(state, rest, is_marked);
            }
            state = state.with(Slots::one(slot), Label::NONE);
        }
        state
    }
}

impl Step for Joining {
    #[inline(always)]
    fn successors(&self, state: Partition) -> [Partition; 2] {
        if state.is_decided() {
            return [state; 2];
        }
        let state = state.with(self.arrivals, self.mark);
        let ends = match self.gate {
            Gate::Node(slot) => return [state.with(Slots::one(slot), Label::FAILED), state],
            Gate::Link(ends) => ends,
        };
        let shut = self.onward(state);
        if ends.iter().any(|&end| state.label(end) == Label::FAILED) {
            return [shut; 2];
        }
        let (a, b) = (self.cluster(state, ends[0]), self.cluster(state, ends[1]));
        let joined = self.written(state, a.0 | b.0, a.1 || b.1);
        let marks = joined.cluster(self.mark) & self.held;
        [shut, if !self.terminals_ahead && marks == marks.first() { Partition::WON } else { self.onward(joined) }]
    }

    fn wires(&self) -> usize {
        (self.held & !self.leaves).iter().count()
    }
}
