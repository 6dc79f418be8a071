//! The reliability of any network.

#[cfg(feature = "report")]
mod read;

use std::ops::RangeInclusive;

use num_bigint::BigUint;

#[cfg(feature = "report")]
pub use self::read::{Attributes, NetworkReader, Repeats};
use crate::chain::Components;
use crate::exact::{Fraction, Map, Polynomial};
use crate::grid::{Graph, GraphSolver};
use crate::simulate::network::Simulator;
use crate::simulate::{Estimate, Trials};
use crate::support::context::Context;
use crate::support::error::{Error, Result};
use crate::support::suggestions::nearest;

/// Nodes and links that fail independently, and the question whether some of the nodes stay joined. If some links are
/// one-way, the question is whether the first of those nodes reaches the others.
///
/// A link works with its own chance, or else with the chance p that each answer is asked at. With the feature `report`,
/// `str::parse` reads a list of links, a spreadsheet's CSV, GraphML or GML.
///
/// ```
/// use oddsmith::{Context, Fraction, Network};
/// let mut ring = Network::new();
/// for (a, b) in [("s", "a"), ("a", "t"), ("t", "s")] {
///     ring.link(a, b, None)?;
/// }
/// let (ring, context) = (ring.between(&["s", "t"])?, Context::new());
/// assert_eq!(ring.chances(&[Fraction::new(1, 2)], &context)?, [Fraction::new(5, 8)]);
/// assert_eq!(ring.polynomial(&context)?.to_string(), "p + p^2 - p^3");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Network {
    /// Each with its chance, if it may fail.
    pub(crate) nodes: Map<String, Option<Fraction>>,
    /// Other names for some nodes.
    aliases: Map<String, usize>,
    /// The labels that several nodes have, each with the names that tell those apart.
    namesakes: Map<String, Vec<String>>,
    /// In words, what each column of its file was taken for.
    #[cfg_attr(not(feature = "report"), expect(dead_code))]
    pub(crate) columns: Vec<String>,
    pub(crate) links: Vec<([usize; 2], Option<Fraction>)>,
    /// The numbers of the links that lead only from their first end to their second, rising.
    pub(crate) one_way: Vec<usize>,
    /// With none, all nodes are.
    pub(crate) terminals: Vec<usize>,
    max_work: f64,
}

/// Something in a [`Network`] that may fail.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Component {
    /// A node's name, or those of a link's two ends.
    pub nodes: Vec<String>,
    /// Among links with the same ends, from 1.
    pub number: usize,
    /// Whether it is a link that leads only from its first end to its second.
    pub is_one_way: bool,
    /// That it works, unless it follows p.
    pub chance: Option<Fraction>,
}

impl std::fmt::Display for Component {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sign = if self.is_one_way { "->" } else { "--" };
        match (&self.nodes[..], self.number) {
            ([a, b], 1) => write!(f, "{a} {sign} {b}"),
            ([a, b], number) => write!(f, "{a} {sign} {b} ({number})"),
            (nodes, _) => write!(f, "node {}", nodes.concat()),
        }
    }
}

impl Default for Network {
    fn default() -> Self {
        Self::new()
    }
}

fn checked(chance: Fraction) -> Result<Fraction> {
    if chance.is_negative() || chance > 1.into() {
        let error = Error::bad_input(format!("a chance lies between 0 and 1, and {} does not", chance.significant(17)));
        return Err(error.with_help("write it like 0.9, 9/10 or 90%"));
    }
    Ok(chance)
}

impl Network {
    /// A network with nothing in it yet.
    pub fn new() -> Self {
        Self {
            nodes: Map::default(),
            aliases: Map::default(),
            namesakes: Map::default(),
            columns: Vec::new(),
            links: Vec::new(),
            one_way: Vec::new(),
            terminals: Vec::new(),
            max_work: f64::INFINITY,
        }
    }

    /// Adds a node, unless it is there. Only one without links needs this.
    pub fn node(&mut self, name: &str) {
        self.added(name);
    }

    fn added(&mut self, name: &str) -> usize {
        self.nodes.get_index_of(name).unwrap_or_else(|| self.nodes.insert_full(name.into(), None).0)
    }

    /// Adds a link and its ends. It may lie beside another, or be a loop.
    pub fn link(&mut self, a: &str, b: &str, chance: Option<Fraction>) -> Result<()> {
        let chance = chance.map(checked).transpose()?;
        let ends = [a, b].map(|name| self.added(name));
        self.links.push((ends, chance));
        Ok(())
    }

    /// Adds a link that leads only from one node to the other.
    ///
    /// ```
    /// use oddsmith::{Context, Fraction, Network};
    /// let mut stream = Network::new();
    /// stream.one_way_link("spring", "sea", None)?;
    /// let chance = |ends: &[&str]| stream.clone().between(ends)?.chances(&[Fraction::new(1, 3)], &Context::new());
    /// assert_eq!([chance(&["spring", "sea"])?, chance(&["sea", "spring"])?].concat(), [Fraction::new(1, 3), 0.into()]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn one_way_link(&mut self, from: &str, to: &str, chance: Option<Fraction>) -> Result<()> {
        self.link(from, to, chance)?;
        self.one_way.push(self.links.len() - 1);
        Ok(())
    }

    /// Whether any of its links is one-way.
    pub fn is_directed(&self) -> bool {
        !self.one_way.is_empty()
    }

    /// Lets every node fail that has no chance of its own yet: it works with this one.
    pub fn every_node_chance(mut self, chance: Fraction) -> Result<Self> {
        let chance = checked(chance)?;
        self.nodes.values_mut().for_each(|own| _ = own.get_or_insert_with(|| chance.clone()));
        Ok(self)
    }

    /// Lets a node fail: it works with this chance. A failed node joins nothing, and is itself joined to nothing.
    pub fn node_chance(mut self, name: &str, chance: Fraction) -> Result<Self> {
        let node = self.find(name)?;
        self.nodes[node] = Some(checked(chance)?);
        Ok(self)
    }

    /// Asks whether these nodes are all joined, rather than the whole network.
    pub fn between(mut self, names: &[&str]) -> Result<Self> {
        self.terminals = names.iter().map(|name| self.find(name)).collect::<Result<_>>()?;
        Ok(self)
    }

    /// Refuses work that is forecast to take one core more than so many seconds.
    #[must_use]
    pub fn max_work(self, seconds: f64) -> Self {
        Self { max_work: seconds, ..self }
    }

    fn find(&self, name: &str) -> Result<usize> {
        let (name, names) = (name.trim(), || self.nodes.keys().map(String::as_str));
        if let Some(names) = self.namesakes.get(name) {
            let help = format!("name one with its id, as in `{}` or `{}`", names[0], names[1]);
            return Err(Error::bad_input(format!("{} nodes are labelled `{name}`", names.len())).with_help(help));
        }
        self.nodes.get_index_of(name).or(self.aliases.get(name).copied()).ok_or_else(|| {
            let distance = |other: &&str| strsim::levenshtein(&name.to_lowercase(), &other.to_lowercase());
            let near = || names().filter(|other| name.len().max(other.len()) < 200).min_by_key(distance);
            let help =
                match nearest(name, names()).or_else(|| near().filter(|near| 2 * distance(near) <= near.len() + 1)) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!(
                        "its nodes include {}",
                        Vec::from_iter(names().take(5).map(|it| format!("`{it}`"))).join(", ")
                    ),
                };
            Error::bad_input(format!("the network has no node `{name}`")).with_help(help)
        })
    }

    /// The names of its nodes, in the order in which they were added.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.nodes.keys().map(String::as_str)
    }

    /// Whether any link works with the chance p.
    pub fn follows_p(&self) -> bool {
        self.links.iter().any(|link| link.1.is_none())
    }

    /// The names in each piece that it falls into even with everything working, the smallest piece first. Pieces with
    /// none of the nodes that have to be joined are left out.
    ///
    /// ```
    /// let mut network = oddsmith::Network::new();
    /// for (a, b) in [("a", "b"), ("b", "c"), ("Oslo", "Bergen")] {
    ///     network.link(a, b, None)?;
    /// }
    /// assert_eq!(network.pieces(), [vec!["Oslo", "Bergen"], vec!["a", "b", "c"]]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn pieces(&self) -> Vec<Vec<&str>> {
        let mut neighbours = vec![Vec::new(); self.nodes.len()];
        for &([a, b], _) in &self.links {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        let terminal = self.graph().terminal;
        let components = Components::new(neighbours.len(), |node| neighbours[node].iter().copied());
        let mut pieces =
            Vec::from_iter(components.iter().filter(|it| it.iter().any(|&node| terminal[node])).map(<[_]>::to_vec));
        pieces.iter_mut().for_each(|piece| piece.sort_unstable());
        pieces.sort_by_key(Vec::len);
        let name = |node: usize| self.nodes.get_index(node).map_or("", |(name, _)| name);
        pieces.into_iter().map(|piece| piece.into_iter().map(name).collect()).collect()
    }

    /// The links in their order, and then the nodes that may fail.
    pub fn components(&self) -> Vec<Component> {
        let name = |node: usize| self.nodes.get_index(node).map_or(String::new(), |(name, _)| name.clone());
        let (mut components, mut beside) = (Vec::new(), Map::<_, usize>::default());
        for (link, &([a, b], ref chance)) in self.links.iter().enumerate() {
            let is_one_way = self.one_way.binary_search(&link).is_ok();
            let ends = if is_one_way { [a, b] } else { [a.min(b), a.max(b)] };
            let number = *beside.entry((ends, is_one_way)).and_modify(|count| *count += 1).or_insert(1);
            components.push(Component { nodes: vec![name(a), name(b)], number, is_one_way, chance: chance.clone() });
        }
        for (name, chance) in self.nodes.iter().filter(|node| node.1.is_some()) {
            components.push(Component {
                nodes: vec![name.clone()],
                number: 1,
                is_one_way: false,
                chance: chance.clone(),
            });
        }
        components
    }

    /// The exact chance at each p.
    pub fn chances(&self, ps: &[Fraction], context: &Context) -> Result<Vec<Fraction>> {
        self.solve(ps, context, |solver| solver.chances(ps))
    }

    /// Proven bounds on the chance at each p, from floating point. They fix the chance of failure as closely.
    pub fn bounds(&self, ps: &[Fraction], context: &Context) -> Result<Vec<RangeInclusive<Fraction>>> {
        self.solve(ps, context, |solver| solver.bounds(ps))
    }

    /// The chance as a polynomial in p.
    pub fn polynomial(&self, context: &Context) -> Result<Polynomial> {
        Ok(Polynomial::new("p", self.solve(&[], context, |solver| solver.coefficients())?.into_iter().zip(0..)))
    }

    /// For each number of working links, from none to all, the sets of them that join the nodes. Chances play no part,
    /// and no node fails.
    pub fn counts(&self, context: &Context) -> Result<Vec<BigUint>> {
        self.check_source()?;
        let (graph, chances) = (&Graph { failing: Vec::new(), ..self.graph() }, &vec![None; self.links.len()]);
        Ok(GraphSolver { graph, chances, max_work: self.max_work, context }.counts()?.0)
    }

    /// Each component with its importance, the greatest first: the chance with it working, less the chance with it
    /// failed.
    pub fn importance(&self, p: &Fraction, context: &Context) -> Result<Vec<(Component, Fraction)>> {
        let importance = self.solve(std::slice::from_ref(p), context, |solver| solver.importance(p))?;
        let mut ranked = Vec::from_iter(self.components().into_iter().zip(importance));
        ranked.sort_by(|a, b| b.1.cmp(&a.1));
        Ok(ranked)
    }

    /// The minimal sets of components whose failure parts the nodes, each with the chance that all of it fails. These are
    /// so many of the likeliest, in that order.
    ///
    /// ```
    /// use oddsmith::{Context, Fraction, Network};
    /// let ring = "s a 0.9\na t 0.8\ns t 0.5".parse::<Network>()?.between(&["s", "t"])?;
    /// let (cut, chance) = &ring.cuts(&Fraction::from(1), 20, &Context::new())?[0];
    /// assert_eq!(format!("{} and {}: {chance}", cut[0], cut[1]), "a -- t and s -- t: 1/10");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn cuts(&self, p: &Fraction, most: usize, context: &Context) -> Result<Vec<(Vec<Component>, Fraction)>> {
        let (cuts, components) =
            (self.solve(std::slice::from_ref(p), context, |solver| solver.cuts(p, most))?, self.components());
        Ok(cuts
            .into_iter()
            .map(|(cut, chance)| (cut.into_iter().map(|it| components[it].clone()).collect(), chance))
            .collect())
    }

    /// The terminals that the first does not reach along the arrows, even with everything working.
    #[cfg(feature = "report")]
    pub(crate) fn unreached(&self) -> Vec<&str> {
        let reached = self.graph().reached();
        self.names().enumerate().filter(|it| self.terminals.contains(&it.0) && !reached[it.0]).map(|it| it.1).collect()
    }

    /// The chances, from networks whose parts really fail at random.
    pub fn estimates(&self, ps: &[Fraction], trials: Trials, context: &Context) -> Result<Vec<Estimate>> {
        let graph = self.check_source().map(|()| self.graph())?;
        let simulator = Simulator::new(&graph, context);
        ps.iter().zip(0..).map(|(p, stream)| simulator.chance(&self.at(p)?, trials.stream(stream))).collect()
    }

    /// The importance of each of the [`components`](Self::components), in their order, by the same means.
    pub fn importance_estimates(&self, p: &Fraction, trials: Trials, context: &Context) -> Result<Vec<Estimate>> {
        self.check_source()?;
        Simulator::new(&self.graph(), context).importance(&self.at(p)?, trials)
    }

    fn graph(&self) -> Graph {
        let mut terminal = vec![self.terminals.is_empty(); self.nodes.len()];
        for &node in &self.terminals {
            terminal[node] = true;
        }
        let failing = (0..self.nodes.len()).filter(|&node| self.nodes[node].is_some()).collect();
        let (links, source) = (self.links.iter().map(|link| link.0).collect(), self.terminals.first().copied());
        Graph { terminal, links, failing, one_way: self.one_way.clone(), source: source.filter(|_| self.is_directed()) }
    }

    pub(crate) fn check_source(&self) -> Result<()> {
        if self.is_directed() && self.terminals.is_empty() {
            return Err(Error::bad_input(
                "this network is directed, so it needs a source and the nodes for that to reach",
            )
            .with_help("say between which nodes, with the source first"));
        }
        Ok(())
    }

    fn own_chances(&self) -> Vec<Option<Fraction>> {
        let nodes = self.nodes.values().filter(|chance| chance.is_some());
        self.links.iter().map(|link| &link.1).chain(nodes).cloned().collect()
    }

    fn at(&self, p: &Fraction) -> Result<Vec<Fraction>> {
        let p = checked(p.clone())?;
        Ok(self.own_chances().into_iter().map(|chance| chance.unwrap_or_else(|| p.clone())).collect())
    }

    fn solve<T>(&self, ps: &[Fraction], context: &Context, answer: impl FnOnce(GraphSolver) -> Result<T>) -> Result<T> {
        self.check_source()?;
        for p in ps {
            checked(p.clone())?;
        }
        answer(GraphSolver { graph: &self.graph(), chances: &self.own_chances(), max_work: self.max_work, context })
    }
}
