//! Nodes and links with their attributes, whichever format they came in.

use super::super::Network;
use super::chances::Chances;
use super::{Attributes, NetworkReader, at, directions, repeats};
use crate::exact::Map;
use crate::support::error::{Error, Result};
use crate::support::hint::Remedy;

pub struct Row {
    /// A node's name, or those of a link's two ends.
    pub names: Vec<String>,
    /// Each cell that is not empty, after the number of its column.
    pub cells: Vec<(usize, String)>,
    pub is_one_way: bool,
    /// Its first byte, in a file.
    pub place: Option<usize>,
}

impl Row {
    pub fn cell(&self, column: usize) -> Option<&str> {
        self.cells.iter().find(|cell| cell.0 == column).map(|cell| cell.1.as_str())
    }

    /// The error, on its line or else with its names.
    pub fn blamed(&self, error: Error) -> Error {
        match self.place {
            Some(place) => error.at(at(place)),
            None => error.prefixed(&format!("`{}`: ", self.names.join(" -- "))),
        }
    }
}

#[derive(Default)]
pub struct Table {
    pub headings: Vec<String>,
    pub rows: Vec<Row>,
    /// Whether the third column has the chances of working, though it has no heading.
    pub has_unnamed_chances: bool,
    /// The number of each attribute's column.
    pub columns: Map<String, usize>,
}

impl Table {
    pub fn with_headings(headings: Vec<String>) -> Table {
        Table { headings, ..Table::default() }
    }

    pub fn add(&mut self, names: Vec<String>, attributes: Attributes, place: Option<usize>) {
        let mut cells = Vec::new();
        for (name, value) in attributes.into_iter().filter(|(_, value)| !value.is_empty()) {
            let column = *self.columns.entry(name.clone()).or_insert(self.headings.len());
            self.headings.extend((column == self.headings.len()).then_some(name));
            cells.push((column, value));
        }
        self.rows.push(Row { names, cells, is_one_way: false, place });
    }

    pub fn values(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().filter_map(move |row| row.cell(column))
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layout {
    /// Nodes and links with attributes, of which most have nothing to do with chances.
    #[default]
    Graph,
    /// Columns under a header, with the ends in these.
    Sheet([usize; 2]),
    /// Columns without one.
    Plain,
}

#[derive(Default)]
pub struct Listing {
    /// Empty where only the links name them.
    pub nodes: Table,
    pub links: Table,
    pub layout: Layout,
    /// Other names for some nodes.
    pub aliases: Vec<(String, String)>,
    /// The labels that several nodes have, each with the names that tell those apart.
    pub namesakes: Map<String, Vec<String>>,
    /// The first byte of the header.
    pub header: Option<usize>,
}

impl Listing {
    /// From nodes and links that go by ids. A node takes its label as its name, with its id if another has that too.
    pub fn labelled(mut nodes: Table, labels: Vec<Option<String>>, mut links: Table) -> Result<Listing> {
        let wanted = |row: &Row, label: &Option<String>| {
            label.clone().filter(|it| !it.is_empty()).unwrap_or(row.names[0].clone())
        };
        let wanted: Map<String, String> =
            nodes.rows.iter().zip(&labels).map(|(row, label)| (row.names[0].clone(), wanted(row, label))).collect();
        let mut namesakes = Map::<String, Vec<String>>::default();
        for (id, label) in &wanted {
            namesakes.entry(label.clone()).or_default().push(format!("{label} ({id})"));
        }
        namesakes.retain(|_, names| names.len() > 1);
        let name = |(id, label): (String, String)| {
            let name = if namesakes.contains_key(&label) { format!("{label} ({id})") } else { label };
            (id, name)
        };
        let names: Map<String, String> = wanted.into_iter().map(name).collect();
        for row in nodes.rows.iter_mut().chain(&mut links.rows) {
            for place in 0..row.names.len() {
                let id = &row.names[place];
                let unknown = || row.blamed(Error::bad_input(format!("this edge ends at `{id}`, which is no node")));
                row.names[place] = names.get(id).ok_or_else(unknown)?.clone();
            }
        }
        Ok(Listing { aliases: names.into_iter().collect(), nodes, links, namesakes, ..Listing::default() })
    }

    pub fn network(mut self, reader: &NetworkReader) -> Result<Network> {
        if self.nodes.rows.is_empty() && self.links.rows.is_empty() {
            return Err(
                Error::bad_input("the network has no links").with_help("give one on each line, as in `a b 0.9`")
            );
        }
        let on_header = |error: Error| if let Some(place) = self.header { error.at(at(place)) } else { error };
        if reader.ends.is_some() && self.layout == Layout::Graph {
            return Err(Error::bad_input("this network has no columns, and says itself where each link ends")
                .with_help(Remedy::Ends.advise("leave out {}")));
        }
        let directions = directions::take(&mut self.links, reader.directed.is_some())?;
        let of_links = Chances::of_links(&self.links, self.layout, reader).map_err(on_header)?;
        let of_nodes = Chances::of_nodes(&self.nodes, reader)?;
        let mut network = Network::new();
        if self.nodes.rows.is_empty() {
            self.aliases = repeats::spellings(&mut self.links, reader.repeats)?;
        }
        for row in &self.nodes.rows {
            let node = network.added(&row.names[0]);
            network.nodes[node] = of_nodes.of(row, &self.nodes).map_err(|error| row.blamed(error))?;
        }
        for row in &self.links.rows {
            let link = if reader.directed.unwrap_or(row.is_one_way) { Network::one_way_link } else { Network::link };
            let chance = of_links.of(row, &self.links);
            chance
                .and_then(|it| link(&mut network, &row.names[0], &row.names[1], it))
                .map_err(|error| row.blamed(error))?;
        }
        if !network.is_directed() {
            repeats::directions(&mut network, &self.links, reader.repeats)?;
        }
        for (alias, name) in self.aliases {
            let node = network.added(&name);
            network.aliases.insert(alias, node);
        }
        if let Layout::Sheet(ends) = self.layout {
            let [a, b] = ends.map(|end| &self.links.headings[end]);
            network.columns.push(format!("ends in \"{a}\" and \"{b}\""));
            network.columns.extend(directions);
        }
        network
            .columns
            .extend(of_links.described(&self.links, "").into_iter().chain(of_nodes.described(&self.nodes, "nodes' ")));
        Ok(Network { namesakes: self.namesakes, ..network })
    }
}
