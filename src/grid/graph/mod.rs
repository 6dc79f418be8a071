//! Any graph, on the grids' automaton and sweeps. It is cut into `blocks`, each is shrunk by `reduce` or `arrows`,
//! `order` finds a narrow way through what is left, and `joining` says what each gate does, or `reaching` where links are
//! one-way. `solver` puts them together, and `cuts` reads the minimal cuts from the automaton.

mod arrows;
mod blocks;
mod cuts;
mod joining;
mod order;
mod reaching;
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
    /// The links that lead only from their first end to their second, in rising order.
    pub one_way: Vec<usize>,
    /// If there are any, the terminal that has to reach the others.
    pub source: Option<usize>,
}

impl Graph {
    pub fn nodes(&self) -> usize {
        self.terminal.len()
    }

    pub fn parts(&self) -> usize {
        self.links.len() + self.failing.len()
    }

    pub fn is_one_way(&self, link: usize) -> bool {
        self.one_way.binary_search(&link).is_ok()
    }

    /// The terminal from which the others are looked for.
    pub fn root(&self) -> Option<usize> {
        self.source.or(self.terminal.iter().position(|&terminal| terminal))
    }

    /// As [`Graph::ways`], without those against an arrow.
    pub fn ways_out(&self) -> Vec<Vec<(usize, usize)>> {
        let mut ways = self.ways();
        for (node, ways) in ways.iter_mut().enumerate() {
            ways.retain(|&(_, link)| !self.is_one_way(link) || self.links[link][0] == node);
        }
        ways
    }

    /// Whether each node is reached from the root, with everything working.
    pub fn reached(&self) -> Vec<bool> {
        let (ways, mut reached, mut open) = (self.ways_out(), vec![false; self.nodes()], Vec::from_iter(self.root()));
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                open.extend(ways[node].iter().map(|way| way.0));
            }
        }
        reached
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
