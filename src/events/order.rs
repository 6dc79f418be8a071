//! The orders in which a diagram may ask about its events. Its size depends on that, and no one rule is always good.

use std::cmp::Reverse;

use super::Event;
use crate::support::stack::deep;

/// Two orders of the events that the last one depends on. Each goes depth first, and takes a gate's own rolls before all
/// else. Then one takes the most shared parents, and the other the rolls before the gates.
pub fn depth_first(events: &[Event]) -> [Vec<usize>; 2] {
    let (mut leaves, mut children) = (Vec::<u64>::new(), vec![0; events.len()]);
    for event in events {
        leaves.push(event.parents.iter().fold(0u64, |sum, &it| sum.saturating_add(leaves[it])).max(1));
        event.parents.iter().for_each(|&parent| children[parent] += 1);
    }
    [true, false].map(|shared_first| {
        let sorted = |event: &Event| {
            let mut parents = event.parents.clone();
            parents.sort_by_key(|&it| {
                let is_gate = !events[it].parents.is_empty();
                let size = if shared_first { leaves[it] } else { 0 };
                (is_gate || children[it] > 1, is_gate && !shared_first, Reverse((children[it], size)))
            });
            Some(parents)
        };
        let (mut unseen, mut order) = (Vec::from_iter(events.iter().map(sorted)), Vec::new());
        visit(events.len() - 1, &mut unseen, &mut order);
        order
    })
}

/// `unseen` has the parents of each event that has not been visited.
fn visit(event: usize, unseen: &mut [Option<Vec<usize>>], order: &mut Vec<usize>) {
    let Some(parents) = unseen[event].take() else { return };
    for parent in parents {
        deep(|| visit(parent, unseen, order));
    }
    order.push(event);
}
