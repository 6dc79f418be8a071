//! Strongly connected components, by Tarjan's algorithm with a stack of its own.

use super::machine::Machine;

/// Groups of nodes that lead to each other. Each comes after all that it leads to.
pub struct Components {
    nodes: Vec<usize>,
    /// Where each group starts in `nodes`, and where the last one ends.
    bounds: Vec<usize>,
    /// Each node's group.
    pub of: Vec<usize>,
}

impl Components {
    pub fn new<I: Iterator<Item = usize>>(count: usize, successors: impl Fn(usize) -> I) -> Components {
        const NONE: usize = usize::MAX;
        let mut found = Components { nodes: Vec::with_capacity(count), bounds: vec![0], of: vec![NONE; count] };
        // `low` is the lowest place on the `open` stack that a node is known to lead back to.
        let (mut low, mut open, mut path) = (vec![NONE; count], Vec::new(), Vec::new());
        for root in 0..count {
            let mut fresh = (low[root] == NONE).then_some(root);
            loop {
                if let Some(node) = fresh.take() {
                    low[node] = open.len();
                    path.push((node, open.len(), successors(node).peekable()));
                    open.push(node);
                }
                let Some((node, place, rest)) = path.last_mut() else { break };
                match rest.peek().copied() {
                    Some(next) if low[next] == NONE => fresh = Some(next),
                    Some(next) => {
                        if found.of[next] == NONE {
                            low[*node] = low[*node].min(low[next]);
                        }
                        rest.next();
                    }
                    None => {
                        if low[*node] == *place {
                            for &member in &open[*place..] {
                                found.of[member] = found.bounds.len() - 1;
                            }
                            found.nodes.extend(open.drain(*place..));
                            found.bounds.push(found.nodes.len());
                        }
                        path.pop();
                    }
                }
            }
        }
        found
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[usize]> {
        self.bounds.windows(2).map(|bounds| &self.nodes[bounds[0]..bounds[1]])
    }
}

impl<E> Machine<E> {
    pub(super) fn components(&self) -> Components {
        Components::new(self.states.len(), |from| self.states[from].iter().filter_map(|edge| edge.to.state()))
    }
}
