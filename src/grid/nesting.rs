//! Lists the states between two lines of a plain strip, without searching for them.
//!
//! Clusters in the plane cannot cross, so along a line they nest like brackets. A search finds the deepest nestings only
//! after many lines; this list lets the automaton build each table once. It is a head start and no more: the automaton
//! adds whatever is missing, and a state that cannot occur is never read.

use super::partition::{Label, Partition, Slots};
use super::transition::Outlook;
use crate::support::context::Context;
use crate::support::error::Result;

/// What is known of the line.
pub(super) struct Nesting<'a> {
    pub outlook: &'a Outlook,
    /// Neighbouring slots in use are always joined, as sites are and the ends of bonds are not.
    pub fused: bool,
    pub ring: bool,
    /// Whether a start lies behind the line, and whether an exit does.
    pub start: bool,
    pub exit: bool,
}

/// The slots decided so far.
#[derive(Clone, Copy)]
struct Prefix {
    /// The clusters that are complete.
    state: Partition,
    start: bool,
    exit: bool,
    /// The previous slot ended a cluster.
    ended: bool,
}

impl Nesting<'_> {
    pub fn for_each(&self, mut visit: impl FnMut(Partition), context: &Context) -> Result<()> {
        let slots: Vec<Slots> = self.outlook.live.iter().map(Slots::one).collect();
        let blank = Prefix { state: Partition::BLANK, start: false, exit: false, ended: false };
        let ends = [self.outlook.live.lowest(), self.outlook.live.iter().last().unwrap_or(0)];
        let mut visits = 0_u16;
        self.extend(blank, &slots, &mut Vec::new(), Slots::EMPTY, &mut |prefix: Prefix| {
            let [first, last] = ends.map(|slot| prefix.state.label(slot));
            let torn = self.ring && self.fused && first != last && first != Label::NONE && last != Label::NONE;
            if !torn && (prefix.start || self.outlook.starts_ahead) && (prefix.exit || self.outlook.exits_ahead) {
                visit(prefix.state);
            }
            visits = visits.wrapping_add(1);
            if visits == 0 { context.check() } else { Ok(()) }
        })
    }

    /// Visits every way to fill `slots`, given the `unfinished` clusters, innermost last.
    fn extend(
        &self,
        prefix: Prefix,
        slots: &[Slots],
        unfinished: &mut Vec<Slots>,
        previous: Slots,
        visit: &mut impl FnMut(Prefix) -> Result<()>,
    ) -> Result<()> {
        if unfinished.len() > slots.len() {
            return Ok(());
        }
        let Some((&slot, rest)) = slots.split_first() else { return visit(prefix) };
        let onward = Prefix { ended: false, ..prefix };
        self.extend(onward, rest, unfinished, slot, visit)?;
        if self.fused && prefix.ended {
            return Ok(());
        }
        let mut join = |cluster: Slots, unfinished: &mut Vec<Slots>| -> Result<()> {
            unfinished.push(cluster);
            self.extend(onward, rest, unfinished, slot, visit)?;
            unfinished.pop();
            // Starts and exits lie on the rim, where no cluster can enclose them. The starts come first.
            let outermost = (self.ring || unfinished.is_empty()) && !prefix.exit;
            let labels = [
                (Label::NONE, !self.outlook.is_idle(cluster)),
                (Label::START, self.start && outermost && !prefix.start),
                (Label::EXIT, self.exit && outermost),
            ];
            for (label, _) in labels.into_iter().filter(|&(_, possible)| possible) {
                let (start, exit) = (prefix.start || label == Label::START, prefix.exit || label == Label::EXIT);
                let state = self.outlook.remember(prefix.state, cluster, label);
                self.extend(Prefix { state, start, exit, ended: true }, rest, unfinished, slot, visit)?;
            }
            Ok(())
        };
        let innermost = unfinished.pop();
        if let Some(cluster) = innermost {
            join(cluster | slot, unfinished)?;
            unfinished.push(cluster);
        }
        if !(self.fused && innermost.is_some_and(|cluster| cluster.meets(previous))) {
            join(slot, unfinished)?;
        }
        Ok(())
    }
}
