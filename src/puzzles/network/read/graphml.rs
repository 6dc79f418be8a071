//! GraphML, as NetworkX, yEd, Gephi and the Internet Topology Zoo write it.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::table::{Listing, Table};
use super::{Attributes, at, several_graphs, unread};
use crate::exact::Map;
use crate::support::error::{Error, Result};

/// A node or an edge, with what it holds.
#[derive(Default)]
struct Element {
    /// A node's id, or those of an edge's ends.
    ids: Vec<String>,
    label: Option<String>,
    attributes: Attributes,
    /// A node with a graph inside it only draws a box around those nodes.
    is_group: bool,
    /// Its first byte.
    place: usize,
}

struct Key {
    name: String,
    /// `node`, `edge` or `all`.
    owner: String,
    default: Option<String>,
}

#[derive(Default)]
struct Document {
    keys: Map<String, Key>,
    elements: Vec<Element>,
    /// Those that are open, innermost last.
    open: Vec<usize>,
    /// For each open graph, whether its edges are directed unless they say otherwise.
    graphs: Vec<bool>,
    has_graph: bool,
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::bad_input(format!("this is not well-formed GraphML: {cause}"))
}

fn attribute(tag: &BytesStart, name: &str) -> Result<Option<String>> {
    let Some(attribute) = tag.try_get_attribute(name).map_err(malformed)? else { return Ok(None) };
    Ok(Some(attribute.normalized_value(XmlVersion::Explicit1_0).map_err(malformed)?.trim().into()))
}

/// The text of the element that has just been opened, and that of the first label that yEd has drawn in it.
fn content(reader: &mut Reader<&[u8]>) -> Result<(String, Option<String>)> {
    let (mut own, mut label, mut open) = (String::new(), String::new(), Vec::new());
    loop {
        let text = match reader.read_event().map_err(malformed)? {
            Event::Start(tag) => {
                open.push(tag.local_name().into_inner() == "NodeLabel" && label.trim().is_empty());
                continue;
            }
            Event::End(_) if open.pop().is_none() => break,
            Event::Text(text) => text.to_string(),
            Event::CData(text) => text.to_string(),
            Event::GeneralRef(name) => quick_xml::escape::unescape(&format!("&{};", &*name)).map_err(malformed)?.into(),
            Event::Eof => return Err(malformed("it ends before all its elements are closed")),
            _ => continue,
        };
        match open.last() {
            None => own += &text,
            Some(true) => label += &text,
            Some(false) => {}
        }
    }
    Ok((own.trim().into(), Some(label.trim().into()).filter(|label: &String| !label.is_empty())))
}

fn check_root(tag: &BytesStart) -> Result<()> {
    match tag.local_name().into_inner() {
        "graphml" => Ok(()),
        "gexf" => Err(unread("GEXF")),
        "network" if attribute(tag, "xmlns")?.is_some_and(|it| it.contains("sndlib")) => Err(unread("SNDlib's XML")),
        "graph" if attribute(tag, "xmlns")?.is_none_or(|it| !it.contains("XGMML")) => Ok(()),
        other => Err(unread(&format!("XML of the kind `{other}`"))),
    }
}

pub fn read(text: &str) -> Result<Listing> {
    let (mut reader, mut document, mut depth) = (Reader::from_str(text), Document::default(), 0);
    reader.config_mut().expand_empty_elements = true;
    let skipped = text.len() - text.trim_start_matches('\u{feff}').len();
    loop {
        let place = skipped + reader.buffer_position() as usize;
        let step = match reader.read_event() {
            Ok(Event::Start(tag)) => {
                let root = if depth == 0 { check_root(&tag) } else { Ok(()) };
                root.and_then(|()| document.start(&tag, place, &mut reader)).map(|is_open| depth += i64::from(is_open))
            }
            Ok(Event::End(tag)) => {
                document.open.pop_if(|_| matches!(tag.local_name().into_inner(), "node" | "edge"));
                document.graphs.pop_if(|_| tag.local_name().into_inner() == "graph");
                depth -= 1;
                Ok(())
            }
            Ok(Event::Eof) if depth > 0 => Err(malformed("it ends before all its elements are closed")),
            Ok(Event::Eof) => return document.listing(),
            other => other.map(drop).map_err(malformed),
        };
        step.map_err(|error| error.at(at(place)))?;
    }
}

impl Document {
    /// Whether the element is still open afterwards.
    fn start(&mut self, tag: &BytesStart, place: usize, reader: &mut Reader<&[u8]>) -> Result<bool> {
        let required = |name| attribute(tag, name)?.ok_or_else(|| malformed(format!("this element has no `{name}`")));
        let is_directed = self.graphs.last() == Some(&true);
        let ids = match tag.local_name().into_inner() {
            "node" => vec![required("id")?],
            "edge" => vec![required("source")?, required("target")?],
            "hyperedge" => return Err(Error::bad_input("a link has two ends, so a hyperedge cannot be read")),
            "graph" => {
                match self.open.last() {
                    Some(&group) => self.elements[group].is_group = true,
                    None if std::mem::replace(&mut self.has_graph, true) => return Err(several_graphs()),
                    None => {}
                }
                self.graphs.push(attribute(tag, "edgedefault")?.map_or(is_directed, |it| it == "directed"));
                return Ok(true);
            }
            "key" => {
                let (id, owner) = (required("id")?, attribute(tag, "for")?.unwrap_or("all".into()));
                let name = attribute(tag, "attr.name")?.unwrap_or(id.clone());
                self.keys.insert(id, Key { name, owner, default: None });
                return Ok(true);
            }
            "default" if let Some((_, key)) = self.keys.last_mut() => {
                key.default = Some(content(reader)?.0);
                return Ok(false);
            }
            "data" => {
                let (key, (value, drawn)) = (required("key")?, content(reader)?);
                let name = self.keys.get(&key).map_or(key, |key| key.name.clone());
                let Some(element) = self.open.last().map(|&element| &mut self.elements[element]) else {
                    return Ok(false);
                };
                if name.eq_ignore_ascii_case("label") || (name.eq_ignore_ascii_case("name") && element.label.is_none())
                {
                    element.label = Some(value.clone());
                }
                element.label = element.label.take().or(drawn);
                element.attributes.push((name, value));
                return Ok(false);
            }
            _ => return Ok(true),
        };
        self.open.push(self.elements.len());
        let arrow = attribute(tag, "directed")?.unwrap_or(is_directed.to_string());
        let attributes = Vec::from_iter((ids.len() == 2).then(|| ("directed".into(), arrow)));
        self.elements.push(Element { ids, place, attributes, ..Element::default() });
        Ok(true)
    }

    fn listing(self) -> Result<Listing> {
        let (mut nodes, mut labels, mut links) = (Table::default(), Vec::new(), Table::default());
        let is_group = |element: &Element| element.is_group && element.ids.len() == 1;
        let (groups, elements): (Vec<_>, Vec<_>) = self.elements.into_iter().partition(is_group);
        let groups: Map<&String, ()> = groups.iter().map(|group| (&group.ids[0], ())).collect();
        for Element { ids, label, mut attributes, place, .. } in elements {
            if let Some(group) = ids.iter().find(|id| groups.contains_key(id)) {
                let message =
                    format!("this edge ends at the group `{group}`, and so could join any of the nodes in it");
                return Err(Error::bad_input(message).with_help("end it at one of them").at(at(place)));
            }
            let kind = if ids.len() == 1 { "node" } else { "edge" };
            for Key { name, default, .. } in self.keys.values().filter(|key| key.owner == kind || key.owner == "all") {
                let is_missing = attributes.iter().all(|(own, _)| own != name);
                attributes.extend(default.clone().filter(|_| is_missing).map(|default| (name.clone(), default)));
            }
            if ids.len() == 1 {
                labels.push(label);
                nodes.add(ids, attributes, Some(place));
            } else {
                links.add(ids, attributes, Some(place));
            }
        }
        Listing::labelled(nodes, labels, links)
    }
}
