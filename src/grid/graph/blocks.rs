//! Cuts a graph at each node whose loss would part it. The terminals are joined if and only if each piece does its share.

use super::Graph;
use crate::exact::Map;

/// A graph in its own numbers, with the number that each of its parts has outside.
#[derive(Clone, Debug)]
pub struct Block {
    pub graph: Graph,
    pub parts: Vec<usize>,
}

/// What has to work. A part that is in none of it cannot matter.
#[derive(Default)]
pub struct Pieces {
    /// Parts whose loss alone is fatal: bridges, terminals, and nodes at which blocks meet.
    pub vital: Vec<usize>,
    pub blocks: Vec<Block>,
}

/// A node on the path of a depth-first search.
struct Visit {
    node: usize,
    /// The link that led here, and its place among the open links.
    entry: Option<(usize, usize)>,
    ways_taken: usize,
}

/// By Hopcroft and Tarjan's search, from a terminal. `None` if the terminals are apart even with all parts working.
pub fn pieces(graph: &Graph) -> Option<Pieces> {
    const UNSEEN: usize = usize::MAX;
    let (ways, node_parts, mut pieces) = (graph.ways(), graph.node_parts(), Pieces::default());
    let Some(root) = graph.root() else { return Some(pieces) };
    if graph.reached().iter().zip(&graph.terminal).any(|(&reached, &terminal)| terminal && !reached) {
        return None;
    }
    // `needed` grows by the nodes that a terminal hangs from. `reach` is the least depth that a node's subtree links to.
    let mut needed = graph.terminal.clone();
    let mut depth = vec![UNSEEN; graph.nodes()];
    let mut reach = vec![0; graph.nodes()];
    let (mut path, mut open) = (vec![Visit { node: root, entry: None, ways_taken: 0 }], Vec::new());
    depth[root] = 0;
    while let Some(visit) = path.last_mut() {
        let (node, entry) = (visit.node, visit.entry);
        if let Some(&(next, link)) = ways[node].get(visit.ways_taken) {
            visit.ways_taken += 1;
            if depth[next] == UNSEEN {
                (depth[next], reach[next]) = (path.len(), path.len());
                path.push(Visit { node: next, entry: Some((link, open.len())), ways_taken: 0 });
                open.push(link);
            } else if depth[next] < depth[node] && entry.is_none_or(|(entry, _)| entry != link) {
                reach[node] = reach[node].min(depth[next]);
                open.push(link);
            }
            continue;
        }
        path.pop();
        let (Some(parent), Some((_, first))) = (path.last().map(|visit| visit.node), entry) else { break };
        reach[parent] = reach[parent].min(reach[node]);
        if reach[node] >= depth[parent] {
            let links = open.split_off(first);
            if links.iter().flat_map(|&link| graph.links[link]).any(|end| end != parent && needed[end]) {
                needed[parent] = true;
                match links[..] {
                    [bridge] => pieces.vital.push(bridge),
                    _ => pieces.blocks.push(block(graph, parent, links, &needed, &node_parts)),
                }
            }
        }
    }
    pieces.vital.extend((0..graph.nodes()).filter(|&node| needed[node]).filter_map(|node| node_parts[node]));
    Some(pieces)
}

/// Its terminals do not fail: their chances are counted once, as vital parts. Every way from the root enters it at `entry`.
fn block(whole: &Graph, entry: usize, links: Vec<usize>, needed: &[bool], node_parts: &[Option<usize>]) -> Block {
    let mut numbers = Map::<usize, usize>::default();
    let mut number = |node: usize| {
        let next = numbers.len();
        *numbers.entry(node).or_insert(next)
    };
    let mut graph =
        Graph { links: links.iter().map(|&link| whole.links[link].map(&mut number)).collect(), ..Graph::default() };
    graph.one_way = (0..links.len()).filter(|&own| whole.is_one_way(links[own])).collect();
    graph.source = (!graph.one_way.is_empty()).then(|| numbers[&entry]);
    let mut parts = links;
    for (&node, &own) in &numbers {
        graph.terminal.push(needed[node]);
        if let Some(part) = node_parts[node].filter(|_| !needed[node]) {
            graph.failing.push(own);
            parts.push(part);
        }
    }
    Block { graph, parts }
}
