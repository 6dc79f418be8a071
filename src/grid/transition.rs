//! What one gate does to a state of the frontier.

use smallvec::SmallVec;

use super::automaton::Step;
use super::circuit::Weighing;
use super::partition::{Label, Partition, SLOTS, Slots};

/// A gate in terms of slots. Equal transitions have equal tables, wherever in the grid they stand.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Transition {
    pub weighing: Weighing,
    pub start: bool,
    pub exit: bool,
    /// Wires that first move (from, to), to make room for new ones.
    pub moves: SmallVec<[(usize, usize); 2]>,
    pub reads: SmallVec<[usize; 4]>,
    /// Wires that are read for the last time.
    pub leaves: Slots,
    pub writes: Slots,
    pub outlook: Outlook,
}

/// What the gates still to come can make of a frontier, and so what a state need not remember.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Outlook {
    pub live: Slots,
    /// For each slot, those whose readers all touch each other and its own. A loose cluster of such slots joins nothing new.
    pub idle: [Slots; SLOTS + 1],
    /// A slot, and others that each have all of its readers. In one cluster with any of them, it adds nothing.
    pub shadowed: SmallVec<[(Slots, Slots); 2]>,
    pub starts_ahead: bool,
    pub exits_ahead: bool,
    /// Whether only one start counts, so that none can follow once it is cut off.
    pub drawn: bool,
}

impl Outlook {
    /// The state with `cluster`, whose slots are blank, written in as far as it still matters.
    #[inline(always)]
    pub fn remember(&self, state: Partition, mut cluster: Slots, label: Label) -> Partition {
        for &(slot, shadows) in &self.shadowed {
            cluster = cluster & !(if cluster.meets(shadows) { slot } else { Slots::EMPTY });
        }
        if label.is_terminal() {
            state.with(cluster, label)
        } else if self.is_idle(cluster) {
            state
        } else {
            state.with(cluster, Label::loose(cluster))
        }
    }

    #[inline(always)]
    pub fn is_idle(&self, cluster: Slots) -> bool {
        // Most clusters fail at their first slot.
        !cluster.meets(!self.idle[cluster.lowest()])
            && cluster.iter().skip(1).all(|slot| !cluster.meets(!self.idle[slot]))
    }
}

impl Step for Transition {
    #[inline(always)]
    fn successors(&self, mut state: Partition) -> [Partition; 2] {
        if state.is_decided() {
            return [state, if self.weighing == Weighing::Draw { Partition::LOST } else { state }];
        }
        for &(from, to) in &self.moves {
            state = moved(state, from, to);
        }
        let outlook = &self.outlook;
        // The clusters that the gate reads are taken out, then put back apart (shut) or as one (open).
        let (mut rest, mut shut, mut joined) = (state, state, Slots::EMPTY);
        let (mut start, mut exit) = (self.start, self.exit);
        for &slot in &self.reads {
            let label = rest.label(slot);
            if label != Label::NONE {
                let cluster = state.cluster(label);
                rest = rest.with(cluster, Label::NONE);
                shut = outlook.remember(shut.with(cluster, Label::NONE), cluster & !self.leaves, label);
                joined = joined | cluster;
                (start, exit) = (start || label == Label::START, exit || label == Label::EXIT);
            }
        }
        let started = outlook.drawn && !state.cluster(Label::START).is_empty();
        let open = match (start, exit) {
            _ if started && self.weighing == Weighing::Draw => Partition::LOST,
            (true, true) => Partition::WON,
            _ => {
                let label = match (start, exit) {
                    (true, _) => Label::START,
                    (_, true) => Label::EXIT,
                    _ => Label::NONE,
                };
                let open = outlook.remember(rest, joined & !self.leaves | self.writes, label);
                self.unless_cut_off(open, started || self.weighing == Weighing::Draw)
            }
        };
        [self.unless_cut_off(shut, started), open]
    }

    fn wires(&self) -> usize {
        self.outlook.live.iter().count()
    }
}

impl Transition {
    #[inline(always)]
    fn unless_cut_off(&self, state: Partition, started: bool) -> Partition {
        let gone = |label| state.cluster(label).is_empty();
        let no_start = (started || !self.outlook.starts_ahead) && gone(Label::START);
        if no_start || !self.outlook.exits_ahead && gone(Label::EXIT) { Partition::LOST } else { state }
    }
}

fn moved(state: Partition, from: usize, to: usize) -> Partition {
    let label = state.label(from);
    if label == Label::NONE {
        return state;
    }
    let cluster = state.cluster(label) & !Slots::one(from) | Slots::one(to);
    let label = if label.is_terminal() { label } else { Label::loose(cluster) };
    state.with(Slots::one(from), Label::NONE).with(cluster, label)
}
