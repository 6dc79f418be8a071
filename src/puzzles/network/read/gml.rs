//! GML, in which the Internet Topology Zoo is published: keys with numbers, strings or lists as their values.

use super::table::{Listing, Table};
use super::{Attributes, at, several_graphs};
use crate::support::error::{Error, Result};

fn malformed(cause: &str, place: usize) -> Error {
    Error::bad_input(format!("this is not well-formed GML: {cause}")).at(at(place))
}

/// Each word, bracket or string with its first byte. A string keeps its quotes.
fn tokens(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let mut rest = text.trim_start_matches('\u{feff}');
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while rest.starts_with('#') {
            rest = rest[rest.find(['\n', '\r'])?..].trim_start();
        }
        let length = match rest.chars().next()? {
            '[' | ']' => 1,
            '"' => rest[1..].find('"').map_or(rest.len(), |inside| inside + 2),
            _ => rest.find(|c: char| c.is_whitespace() || "[]\"".contains(c)).unwrap_or(rest.len()),
        };
        let (token, place) = (&rest[..length], text.len() - rest.len());
        rest = &rest[length..];
        Some((token, place))
    })
}

/// A few keys such as `Creator` may come before the graph.
pub fn is_gml(text: &str) -> bool {
    let start = Vec::from_iter(tokens(text).take(12).map(|(token, _)| token));
    start.chunks(2).any(|pair| pair == ["graph", "["])
}

fn unquoted(value: &str) -> String {
    let text = value.trim_matches('"');
    // A lone `&` is common, and stands for itself.
    quick_xml::escape::unescape(text).map_or(text.into(), String::from).trim().into()
}

fn take(attributes: &mut Attributes, key: &str) -> Option<String> {
    Some(attributes.remove(attributes.iter().position(|(name, _)| name == key)?).1)
}

pub fn read(text: &str) -> Result<Listing> {
    let (mut nodes, mut labels, mut links) = (Table::default(), Vec::new(), Table::default());
    let (mut tokens, mut open, mut attributes, mut has_graph) = (tokens(text), Vec::new(), Attributes::new(), false);
    let mut is_directed = false;
    while let Some((key, place)) = tokens.next() {
        if key == "]" {
            let (closed, start) = open.pop().ok_or_else(|| malformed("this `]` closes nothing", place))?;
            let mut required = |key| {
                take(&mut attributes, key).ok_or_else(|| malformed(&format!("this {closed} has no `{key}`"), start))
            };
            match (&open[..], closed) {
                ([("graph", _)], "node") => {
                    let id = required("id")?;
                    // yEd draws a box around some nodes, and lists that as one too.
                    if take(&mut attributes, "isGroup").as_deref() != Some("1") {
                        labels.push(take(&mut attributes, "label").or_else(|| take(&mut attributes, "name")));
                        nodes.add(vec![id], std::mem::take(&mut attributes), Some(start));
                    }
                    attributes.clear();
                }
                ([("graph", _)], "edge") => {
                    let ends = vec![required("source")?, required("target")?];
                    links.add(ends, std::mem::take(&mut attributes), Some(start));
                }
                _ => {}
            }
            continue;
        }
        let value = tokens.next().map(|(value, _)| value).filter(|&value| value != "]");
        match (&open[..], key, value.ok_or_else(|| malformed(&format!("`{key}` has no value"), place))?) {
            ([], "graph", "[") if std::mem::replace(&mut has_graph, true) => return Err(several_graphs().at(at(place))),
            (_, _, "[") => open.push((key, place)),
            ([("graph", _)], "directed", value) => {
                is_directed = match unquoted(value).to_lowercase().as_str() {
                    "1" | "true" => true,
                    "0" | "false" => false,
                    _ => return Err(malformed("`directed` is 0 or 1", place)),
                }
            }
            ([("graph", _), ("node" | "edge", _)], _, value) => attributes.push((key.into(), unquoted(value))),
            _ => {}
        }
    }
    links.rows.iter_mut().for_each(|link| link.is_one_way |= is_directed);
    match open.last() {
        Some(&(_, place)) => Err(malformed("this `[` is not closed", place)),
        None => Listing::labelled(nodes, labels, links),
    }
}
