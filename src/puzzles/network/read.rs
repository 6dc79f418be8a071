//! A network's file: lines of `a b [chance]`, a spreadsheet's CSV, or GraphML.

use std::str::FromStr;

use super::{Network, checked, graphml};
use crate::error::{Error, Result, Span};
use crate::exact::Fraction;

/// What people call the columns for a link's two ends.
const ENDS: [(&str, &str); 14] = [
    ("start", "end"),
    ("site1", "site2"),
    ("sitea", "siteb"),
    ("city1", "city2"),
    ("from", "to"),
    ("source", "target"),
    ("source", "destination"),
    ("src", "dst"),
    ("src", "dest"),
    ("origin", "destination"),
    ("node1", "node2"),
    ("nodea", "nodeb"),
    ("fromnode", "tonode"),
    ("von", "nach"),
];
const CHANCES: [&str; 7] = ["p", "chance", "prob", "probability", "reliability", "availability", "uptime"];

/// In lower case, and with only its letters and digits.
fn bare(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn names_chance(heading: &str) -> bool {
    CHANCES.contains(&bare(heading).as_str())
}

/// With a decimal comma or point.
fn number(text: &str) -> Result<Fraction> {
    text.replacen(',', ".", 1).replace(char::is_whitespace, "").parse()
}

pub(super) fn chance(text: &str) -> Result<Fraction> {
    let help = "a link is two names and perhaps a chance, such as 0.9, 9/10 or 90%; put a name with spaces in quotes";
    checked(number(text).map_err(|_| Error::bad_input(format!("`{text}` is not a chance")).with_help(help))?)
}

pub(super) fn directed() -> Error {
    Error::bad_input("this network is directed, and only links that work both ways can be solved")
        .with_help("if its links do work both ways, list each once without a direction")
}

/// The error, on the line that has this byte.
pub(super) fn on_line(error: Error, text: &str, place: usize) -> Error {
    let place = text.floor_char_boundary(place);
    let start = text[..place].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let end = text[place..].find(['\n', '\r']).map_or(text.len(), |length| place + length);
    let breaks = text[..start].matches(['\n', '\r']).count() - text[..start].matches("\r\n").count();
    error.prefixed(&format!("line {}: ", breaks + 1)).at(Span::new(start, end))
}

impl FromStr for Network {
    type Err = Error;

    fn from_str(text: &str) -> Result<Network> {
        let network = if text.trim_start_matches('\u{feff}').trim_start().starts_with('<') {
            graphml::read(text)?
        } else {
            of_rows(text)?
        };
        if network.nodes.is_empty() {
            return Err(
                Error::bad_input("the network has no links").with_help("give one on each line, as in `a b 0.9`")
            );
        }
        Ok(network)
    }
}

/// A line that is no comment, and where it starts.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    start: usize,
}

/// A `#` starts a comment at the start of a line or between spaces, so that `Room #3` can be a name in a spreadsheet.
fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for line in text.split(['\n', '\r']) {
        let plain = line.trim_start_matches('\u{feff}').trim_start_matches(' ');
        let plain =
            plain.split(" # ").next().unwrap_or(plain).split("\t#").next().unwrap_or(plain).trim_end_matches(' ');
        // Excel may name its separator on a line of its own.
        let is_empty = plain.chars().all(|c| c.is_whitespace() || ",;".contains(c));
        if !is_empty && !plain.trim_start().starts_with('#') && !plain.starts_with("sep=") {
            lines.push(Line { text: plain, start });
        }
        start += line.len() + 1;
    }
    lines
}

/// The words of a line in the plain format, in which a comment needs no space after its `#`.
fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().take_while(|word| !word.starts_with('#')).collect()
}

/// Spaces, unless the first line has another separator. Tabs and decimal commas also stand in the plain format.
fn separator(lines: &[Line]) -> u8 {
    let unquoted = |line: &Line| Vec::from_iter(line.text.split('"').step_by(2)).join("_");
    let is_plain = |line: &Line| match words(&unquoted(line))[..] {
        [a, b] => !a.contains(',') && !b.contains(','),
        [a, b, chance] => !a.contains(',') && !b.contains(',') && number(chance).is_ok(),
        _ => false,
    };
    match lines.first().map(unquoted) {
        Some(first) if first.contains(';') => b';',
        _ if lines.iter().all(|line| line.text.contains('\t')) && !lines.iter().all(is_plain) => b'\t',
        Some(first) if first.contains(',') && !is_plain(&lines[0]) => b',',
        _ => b' ',
    }
}

/// Without the empty ones at the end.
fn fields(line: &str, separator: u8, reader: &mut csv_core::Reader) -> Result<Vec<String>> {
    if line.matches('"').count() % 2 == 1 {
        return Err(Error::bad_input("a quote here is not closed"));
    }
    let line = if separator == b' ' { line.replace(char::is_whitespace, " ") } else { line.into() } + "\n";
    let (mut rest, mut output, mut fields) = (line.as_bytes(), vec![0; line.len()], Vec::new());
    while !rest.is_empty() {
        let (_, read, written) = reader.read_field(rest, &mut output);
        if separator == b' ' && rest.starts_with(b"#") {
            reader.reset();
            break;
        }
        let field = String::from_utf8_lossy(&output[..written]).replace(char::is_whitespace, " ");
        let field = field.trim();
        // After `, ` a quote is not at the start of its field.
        let field = field.strip_prefix('"').and_then(|field| field.strip_suffix('"')).unwrap_or(field);
        if separator != b' ' || !field.is_empty() {
            fields.push(field.to_string());
        }
        rest = &rest[read..];
    }
    while fields.pop_if(|last| last.is_empty()).is_some() {}
    Ok(fields)
}

/// Which field of a row holds what.
struct Columns {
    ends: [usize; 2],
    chance: Option<usize>,
    /// Whether its heading says that it is in per cent.
    is_percent: bool,
    /// Where Gephi says whether the link is directed.
    kind: Option<usize>,
    count: usize,
}

impl Columns {
    const PLAIN: Columns = Columns { ends: [0, 1], chance: Some(2), is_percent: false, kind: None, count: 3 };

    /// By the first row, if that is a header: its ends are no nodes, and it has words where a link would not.
    fn of_header(rows: &[Vec<String>]) -> Result<Option<Columns>> {
        let [header, links @ ..] = rows else { return Ok(None) };
        let column = |name: &str| header.iter().position(|heading| bare(heading) == name);
        let named = ENDS.iter().find_map(|(from, to)| Some([column(from)?, column(to)?]));
        let is_word = |heading: &String| heading.starts_with(char::is_alphabetic);
        let (ends, has_words) = (named.unwrap_or([0, 1]), header.len() > 2 && header[2..].iter().all(is_word));
        let are_nodes = || {
            ends.iter()
                .filter(|&&end| links.iter().any(|row| row.iter().take(2).any(|name| *name == header[end])))
                .count()
        };
        let has_chance = header.iter().any(|heading| names_chance(heading));
        let is_link = header.len() < 4 && header.get(2).is_some_and(|third| number(third).is_ok());
        if is_link
            || links.is_empty() && !has_chance
            || (named.is_none() && !has_words)
            || (are_nodes() > 0 && !(has_words && has_chance))
        {
            return Ok(None);
        }
        if let Some(heading) =
            header.iter().find(|it| ["fail", "unavail", "outage"].iter().any(|word| bare(it).contains(word)))
        {
            return Err(Error::bad_input(format!("`{heading}` looks like the chance that a link fails"))
                .with_help("give the chance that it works, in a column called `chance`"));
        }
        let mut others = (0..header.len()).filter(|column| !ends.contains(column));
        let (kind, only) = (column("type"), others.clone().next().filter(|_| header.len() == 3));
        let mentions = |column: &usize| CHANCES[1..].iter().any(|word| bare(&header[*column]).contains(word));
        let chance = others.clone().find(|&column| names_chance(&header[column])).or(others.find(mentions));
        let chance = chance.or(only.filter(|&only| Some(only) != kind));
        let is_percent = chance.is_some_and(|column| header[column].contains('%'));
        Ok(Some(Columns { ends, chance, is_percent, kind, count: header.len().max(3) }))
    }

    fn add(&self, row: &[String], network: &mut Network) -> Result<()> {
        let field = |column: Option<usize>| row.get(column?).map(String::as_str).filter(|field| !field.is_empty());
        let is_arrow = |field: &String| field.split(' ').any(|word| ["->", "→", "=>", "digraph"].contains(&word));
        if row.iter().any(is_arrow) || field(self.kind).is_some_and(|kind| bare(kind) == "directed") {
            return Err(directed());
        }
        if row.iter().any(|field| field.split(' ').any(|word| ["--", "{", "}"].contains(&word))) {
            return Err(Error::bad_input("Graphviz's notation is not read")
                .with_help("write each link as `a b`, on a line of its own"));
        }
        let ragged = |fault: String| {
            let help = "a link is two names and perhaps a chance; put a name with spaces, or a decimal comma in CSV, in quotes";
            Error::bad_input(fault).with_help(help)
        };
        let ([Some(a), Some(b)], true) = (self.ends.map(|end| field(Some(end))), row.len() <= self.count) else {
            return Err(ragged(match row.len() {
                count if count > self.count => {
                    format!("this line has {count} fields, and a link at most {}", self.count)
                }
                _ => "this line lacks one end of its link".into(),
            }));
        };
        let is_chance = |name: &str| {
            name.contains(['.', ',', '%']) && number(name).is_ok_and(|it| it <= 1.into() || name.contains('%'))
        };
        if row.len() == 2 && is_chance(b) && !is_chance(a) {
            return Err(ragged(format!("this line has one name, and then `{b}`, which looks like a chance")));
        }
        // NetworkX writes `{}` after a link that has no attributes.
        let chance =
            field(self.chance.or((row.len() == 3 && self.kind.is_none()).then_some(2))).filter(|&text| text != "{}");
        let unit = |text: &str| if self.is_percent && !text.contains('%') { "%" } else { "" };
        network.link(a, b, chance.map(|text| self::chance(&format!("{text}{}", unit(text)))).transpose()?)
    }
}

fn of_rows(text: &str) -> Result<Network> {
    let lines = lines(text);
    let separator = separator(&lines);
    let mut reader = csv_core::ReaderBuilder::new().delimiter(separator).build();
    let row = |line: &Line| fields(line.text, separator, &mut reader).map_err(|error| on_line(error, text, line.start));
    let rows: Vec<Vec<String>> = lines.iter().map(row).collect::<Result<_>>()?;
    let header = Columns::of_header(&rows).map_err(|error| on_line(error, text, lines[0].start))?;
    let (mut network, columns) = (Network::new(), header.as_ref().unwrap_or(&Columns::PLAIN));
    for (row, line) in rows.iter().zip(&lines).skip(header.is_some().into()).filter(|(row, _)| !row.is_empty()) {
        columns.add(row, &mut network).map_err(|error| on_line(error, text, line.start))?;
    }
    Ok(network)
}
