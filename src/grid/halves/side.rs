//! Takes one side out of a state, and puts it back.

use crate::grid::partition::{Label, Partition, Slots};
use crate::grid::transition::Outlook;

/// The clusters within some slots. A *port* is a loose one that goes on outside them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Side {
    clusters: Partition,
    /// The lowest slot of each port.
    ports: Slots,
}

/// All that the rest of a state can tell of a side.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Class {
    live: Slots,
    pub ports: usize,
    /// Whether it holds a start, and an exit.
    ends: [bool; 2],
}

const ENDS: [Label; 2] = [Label::START, Label::EXIT];

impl Side {
    /// With the *outline* that is left: there the side's first slots stand in for its ports, and the next for its ends.
    pub fn taken_from(state: Partition, slots: Slots) -> (Side, Partition) {
        let (mut side, mut outline) =
            (Side { clusters: Partition::BLANK, ports: Slots::EMPTY }, state.with(slots, Label::NONE));
        let mut stand_ins = slots.iter().map(Slots::one);
        let mut stand_in = || stand_ins.next().expect("each cluster has a slot");
        for slot in slots.iter() {
            let label = state.label(slot);
            let (inside, outside) = (state.cluster(label) & slots, state.cluster(label) & !slots);
            if label == Label::NONE || label.is_terminal() || inside.lowest() != slot {
                continue;
            }
            side.clusters = side.clusters.with(inside, Label::loose(inside));
            if !outside.is_empty() {
                let joined = outside | stand_in();
                (side.ports, outline) = (side.ports | Slots::one(slot), outline.with(joined, Label::loose(joined)));
            }
        }
        for label in ENDS {
            let inside = state.cluster(label) & slots;
            if !inside.is_empty() {
                (side.clusters, outline) = (side.clusters.with(inside, label), outline.with(stand_in(), label));
            }
        }
        (side, outline)
    }

    /// Gates may have joined the outline's stand-ins, to each other or to an end.
    pub fn put_into(self, outline: Partition, slots: Slots) -> Partition {
        let mut state =
            slots.iter().fold(outline, |state, slot| state.with(Slots::one(slot), self.clusters.label(slot)));
        let ports = || slots.iter().zip(self.ports.iter()).map(|(stand_in, port)| (outline.label(stand_in), port));
        for (label, _) in ports() {
            let joined = ports().filter(|other| other.0 == label).map(|(_, port)| self.cluster_at(port));
            let cluster = joined.fold(outline.cluster(label) & !slots, |all, port| all | port);
            state = state.with(cluster, if label.is_terminal() { label } else { Label::loose(cluster) });
        }
        state
    }

    fn cluster_at(self, slot: usize) -> Slots {
        self.clusters.cluster(self.clusters.label(slot))
    }

    /// Forgets the loose clusters that are no ports, and can join nothing new.
    pub fn without_idle(mut self, slots: Slots, outlook: &Outlook) -> Side {
        for slot in slots.iter() {
            let (label, cluster) = (self.clusters.label(slot), self.cluster_at(slot));
            if label != Label::NONE && !label.is_terminal() && !cluster.meets(self.ports) && outlook.is_idle(cluster) {
                self.clusters = self.clusters.with(cluster, Label::NONE);
            }
        }
        self
    }

    pub fn class(self, live: Slots) -> Class {
        Class { live, ports: self.ports.iter().count(), ends: ENDS.map(|end| !self.clusters.cluster(end).is_empty()) }
    }
}
