//! A network's file. Each format becomes tables of nodes and of links, and the same rules then read those.

mod chances;
mod directions;
mod gml;
mod graphml;
mod headings;
mod networkx;
mod repeats;
mod rows;
mod sheet;
mod table;

use std::str::FromStr;

use self::table::Listing;
use super::Network;
use crate::support::error::{Error, Result, Span};
use crate::support::suggestions::nearest;

/// How to read a network, where its file leaves a doubt. A column goes by its heading, or by its number from 1.
///
/// ```
/// use oddsmith::{Network, NetworkReader};
/// let file = "Near,Far,SLA\nOslo,Bergen,99.9%";
/// assert!(file.parse::<Network>().is_err());
/// let mut reader = NetworkReader::default();
/// (reader.ends, reader.works) = (Some(["Near".into(), "Far".into()]), Some("SLA".into()));
/// assert_eq!(reader.read(file)?.components()[0].to_string(), "Oslo -- Bergen");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NetworkReader {
    /// The columns of a link's two ends.
    pub ends: Option<[String; 2]>,
    /// The column or attribute with the chance that a link works. `none` takes no chances from the file.
    pub works: Option<String>,
    /// The one with the chance that it fails.
    pub fails: Option<String>,
    /// The attribute with the chance that a node works, or `none`.
    pub node_works: Option<String>,
    /// What a name in two spellings means, and links that are all listed in both directions.
    pub repeats: Option<Repeats>,
    /// Whether p was asked about, so that the file need have no chances. Columns of other numbers then pass.
    pub has_p: bool,
    /// Whether all links are one-way, or none is, whatever the file says.
    pub directed: Option<bool>,
}

/// What it means that a file seems to list something twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    /// The two are one node, or one link.
    Merge,
    /// They are two.
    Keep,
}

/// The names and values of a node's or a link's attributes.
pub type Attributes = Vec<(String, String)>;

impl FromStr for Repeats {
    type Err = Error;

    fn from_str(word: &str) -> Result<Repeats> {
        match word {
            "merge" => Ok(Repeats::Merge),
            "keep" => Ok(Repeats::Keep),
            _ => Err(Error::bad_input(format!("repeats are `merge` or `keep`, and not `{word}`"))),
        }
    }
}

impl FromStr for Network {
    type Err = Error;

    fn from_str(text: &str) -> Result<Network> {
        NetworkReader::default().read(text)
    }
}

impl NetworkReader {
    /// Reads a list of links, a spreadsheet's CSV, NetworkX's edge list, GraphML or GML.
    pub fn read(&self, text: &str) -> Result<Network> {
        self.listing(text).and_then(|listing| listing.network(self)).map_err(|error| on_its_line(error, text))
    }

    /// The columns or attributes of a file's links, and those of its nodes, even if it is not clear which to take.
    ///
    /// ```
    /// let [links, nodes] = oddsmith::NetworkReader::default().headings("Near,Far,SLA\nOslo,Bergen,99.9%");
    /// assert_eq!((links.join(" "), nodes.len()), ("Near Far SLA".into(), 0));
    /// ```
    pub fn headings(&self, text: &str) -> [Vec<String>; 2] {
        let headings = match self.listing(text) {
            Ok(listing) => [listing.links.headings, listing.nodes.headings],
            Err(_) => [sheet::headings(text, self).unwrap_or_default(), Vec::new()],
        };
        headings.map(|headings| headings.into_iter().filter(|heading| !heading.is_empty()).collect())
    }

    fn listing(&self, text: &str) -> Result<Listing> {
        match text.trim_start_matches('\u{feff}').trim_start() {
            start if let Some(format) = foreign_format(start) => Err(unread(format)),
            start if start.starts_with('<') => graphml::read(text),
            start if gml::is_gml(start) => gml::read(text),
            _ if networkx::has_attributes(text) => networkx::read(text),
            _ => sheet::read(text, self),
        }
    }

    /// Reads a graph that a program holds, by the same rules for attributes. Its links may bring in further nodes.
    pub fn graph(&self, nodes: Vec<(String, Attributes)>, links: Vec<([String; 2], Attributes)>) -> Result<Network> {
        let mut listing = Listing::default();
        nodes.into_iter().for_each(|(name, attributes)| listing.nodes.add(vec![name], attributes, None));
        links.into_iter().for_each(|(ends, attributes)| listing.links.add(ends.into(), attributes, None));
        listing.network(self)
    }
}

fn foreign_format(start: &str) -> Option<&'static str> {
    let start = start[..start.floor_char_boundary(20)].to_lowercase();
    let marks = [
        ("?sndlib", "SNDlib's format"),
        ("*vertices", "Pajek's format"),
        ("*network", "Pajek's format"),
        ("%%matrixmarket", "Matrix Market's format"),
        ("{", "JSON"),
        ("[", "JSON"),
    ];
    let is_json = |start: &str| start[1..].trim_start().starts_with(['"', '{', '[']) || start[1..].trim().is_empty();
    let found =
        marks.into_iter().find(|(mark, format)| start.starts_with(mark) && (*format != "JSON" || is_json(&start)));
    found.map(|(_, format)| format)
}

fn unread(format: &str) -> Error {
    Error::bad_input(format!("this is {format}, which is not read"))
        .with_help("save the network as GraphML, GML or CSV, or list its links as `a b 0.9`")
}

fn several_graphs() -> Error {
    Error::bad_input("a second graph starts here, and a network is one graph")
        .with_help("save each in a file of its own")
}

/// The place of an error that lies at this byte.
fn at(byte: usize) -> Span {
    Span::new(byte, byte)
}

/// The error with its whole line as its place, and the number of that in its message.
fn on_its_line(error: Error, text: &str) -> Error {
    let Some(span) = error.span() else { return error };
    let place = text.floor_char_boundary(span.start);
    let start = text[..place].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let end = text[place..].find(['\n', '\r']).map_or(text.len(), |length| place + length);
    let breaks = text[..start].matches(['\n', '\r']).count() - text[..start].matches("\r\n").count();
    error.prefixed(&format!("line {}: ", breaks + 1)).moved_to(Span::new(start, end))
}

/// `a`, `b` and `c`, or the start of a long list.
fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    const MOST: usize = 15;
    let mut names = Vec::from_iter(names.into_iter().filter(|name| !name.is_empty()).map(|name| format!("`{name}`")));
    let last = match names.len() {
        count if count > MOST => format!("{} more", names.drain(MOST - 1..).count()),
        _ => names.pop().unwrap_or_default(),
    };
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

/// The column with this heading, or else with this number.
fn column(headings: &[String], name: &str) -> Result<usize> {
    let find = |is_it: &dyn Fn(&String) -> bool| Vec::from_iter((0..headings.len()).filter(|&it| is_it(&headings[it])));
    let mut found = find(&|heading| heading == name.trim());
    if found.is_empty() {
        found = find(&|heading| !heading.is_empty() && headings::bare(heading) == headings::bare(name));
    }
    match (&found[..], name.parse::<usize>()) {
        ([only], _) => Ok(*only),
        ([], Ok(number)) if (1..=headings.len()).contains(&number) => Ok(number - 1),
        ([], _) => {
            let help = match nearest(name, headings.iter().map(String::as_str)) {
                Some(near) => format!("did you mean `{near}`?"),
                None if headings.iter().all(String::is_empty) => "nothing here has a heading".into(),
                None => format!("there are {}", listed(headings)),
            };
            Err(Error::bad_input(format!("there is no column or attribute `{name}`")).with_help(help))
        }
        _ => Err(Error::bad_input(format!("several columns are headed `{name}`")).with_help("give its number, from 1")),
    }
}
