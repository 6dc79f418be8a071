//! Any graph, on the grids' automaton and sweeps. It is cut into `blocks`, each is shrunk by `reduce`, `order` finds a
//! narrow way through what is left, and `joining` says what each gate does. `solver` puts them together.

mod blocks;
mod joining;
mod order;
mod reduce;
mod solver;

pub(crate) use solver::GraphSolver;

/// Whatever may fail is a *part*. They are numbered: first the links, then the failing nodes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Graph {
    /// For each node, whether it has to be joined to the others that are.
    pub terminal: Vec<bool>,
    pub links: Vec<[usize; 2]>,
    /// The nodes that may fail.
    pub failing: Vec<usize>,
}

impl Graph {
    pub fn nodes(&self) -> usize {
        self.terminal.len()
    }

    pub fn parts(&self) -> usize {
        self.links.len() + self.failing.len()
    }

    /// For each node, its part if it may fail.
    pub fn node_parts(&self) -> Vec<Option<usize>> {
        let mut parts = vec![None; self.nodes()];
        for (&node, part) in self.failing.iter().zip(self.links.len()..) {
            parts[node] = Some(part);
        }
        parts
    }

    /// For each node, the other end and the number of each link. Loops join nothing, and are left out.
    pub fn ways(&self) -> Vec<Vec<(usize, usize)>> {
        let mut ways = vec![Vec::new(); self.nodes()];
        for (link, &[a, b]) in self.links.iter().enumerate().filter(|(_, [a, b])| a != b) {
            ways[a].push((b, link));
            ways[b].push((a, link));
        }
        ways
    }
}
