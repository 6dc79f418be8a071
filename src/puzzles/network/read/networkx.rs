//! NetworkX's edge lists, in which a Python dictionary follows each link: `a b {'p': 0.9}`.

use super::table::Listing;
use super::{Attributes, at, rows};
use crate::support::error::{Error, Result};

fn links(text: &str) -> impl Iterator<Item = (&str, usize)> {
    rows::lines(text).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
}

pub fn has_attributes(text: &str) -> bool {
    let is_link = |line: &str| line.ends_with('}') && (line.contains("{'") || line.contains("{\""));
    let mut first_lines =
        links(text).map(|(line, _)| line).skip_while(|line| line.ends_with("{}") && !line.starts_with('('));
    first_lines.next().is_some_and(|line| is_link(line) || (line.starts_with('(') && line.ends_with("{}")))
}

/// The parts of a text between these signs, where they stand outside quotes and brackets.
fn parts<'a>(text: &'a str, signs: &'a [char]) -> Vec<&'a str> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    let is_between = |character: char| {
        match (quote, character) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(opening), _) => quote = (character != opening).then_some(opening),
            (None, '\'' | '"') if depth > 0 || signs.len() == 1 => quote = Some(character),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            (None, _) => return depth == 0 && signs.contains(&character),
        }
        false
    };
    text.split(is_between).map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// A string without its quotes, and a number without the `np.float64(...)` or `Fraction(...)` around it.
fn plain(value: &str) -> String {
    let call = value.strip_suffix(')').and_then(|call| call.split_once('('));
    match call {
        Some(("Fraction", terms)) => terms.replace(", ", "/"),
        Some((class, number)) if class == "Decimal" || class.starts_with("np.") => number.trim_matches('\'').into(),
        _ if ["None", "nan"].contains(&value) => String::new(),
        _ => value.trim_matches(['\'', '"']).into(),
    }
}

fn attributes(dictionary: &str) -> Option<Attributes> {
    let entries = parts(dictionary.strip_prefix('{')?.strip_suffix('}')?, &[',']);
    let attribute = |entry| match parts(entry, &[':'])[..] {
        [name, value] => Some((plain(name), plain(value))),
        _ => None,
    };
    entries.into_iter().map(attribute).collect()
}

pub fn read(text: &str) -> Result<Listing> {
    let mut listing = Listing::default();
    for (line, place) in links(text) {
        let delimiter = [['\t', ';'], [',', ';'], [' ', '\t']].into_iter();
        let link = delimiter.map(|signs| Vec::from_iter(parts(line, &signs).into_iter().map(String::from))).find_map(
            |parts| match &parts[..] {
                [a, b, dictionary] => Some((vec![a.clone(), b.clone()], attributes(dictionary)?)),
                _ => None,
            },
        );
        let Some((ends, attributes)) = link else {
            let help = "a link is two names and a dictionary, as in `a b {'p': 0.9}`; names with spaces need `delimiter=\",\"`";
            return Err(Error::bad_input("this is no line of a NetworkX edge list").with_help(help).at(at(place)));
        };
        listing.links.add(ends, attributes, Some(place));
    }
    Ok(listing)
}
