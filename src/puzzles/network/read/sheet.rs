//! Lines of `a b [chance]`, or a spreadsheet with titles, a header and any other columns.

use rustc_hash::FxHashSet;

use super::super::Network;
use super::chances::number;
use super::headings::{self, Meaning, bare};
use super::rows::{self, ARROWS, Fields};
use super::table::{Layout, Listing, Row, Table};
use super::{NetworkReader, at, column, listed};
use crate::support::error::{Error, Result};
use crate::support::hint::Remedy;

/// A header is looked for in so many rows.
const MOST_TITLES: usize = 30;
const RAGGED: &str =
    "a link is two names and perhaps a chance; put a name with spaces, or a decimal comma in CSV, in quotes";

pub fn read(text: &str, reader: &NetworkReader) -> Result<Listing> {
    let separator = rows::separator(text);
    let mut rows = rows::rows(text, separator)?;
    if let Some(header) = header(&rows, reader) {
        let links = rows.split_off(header + 1);
        return under_header(&rows[header], &links, reader);
    }
    let first = rows.iter().position(|row| !row.is_comment()).unwrap_or(0);
    if let Some(header) = first.checked_sub(1).and_then(|last| commented_header(&rows[last])) {
        return under_header(&header, &rows[first..], reader);
    }
    let mut rows = Vec::from_iter(rows.iter().filter(|row| !row.is_comment()).map(|row| row.without_comment(0)));
    let titles = rows
        .iter()
        .take_while(|row| separator != b' ' && row.filled().count() == 1 && !is_named_in(&row.fields, &rows[1..]))
        .count();
    rows.drain(..titles);
    without_header(&rows, separator, reader)
}

/// Those of the header, or else of the first row, which may turn out to be one.
pub fn headings(text: &str, reader: &NetworkReader) -> Option<Vec<String>> {
    let rows = rows::rows(text, rows::separator(text)).ok()?;
    let place = header(&rows, reader).or_else(|| rows.iter().position(|row| !row.is_comment()))?;
    Some(rows[place].fields.clone())
}

fn is_named_in(names: &[String], rows: &[Fields]) -> bool {
    let is_link = |row: &&Fields| row.filled().count() > 1 && !row.is_comment();
    rows.iter()
        .filter(is_link)
        .any(|row| row.fields.iter().take(2).any(|name| !name.is_empty() && names.contains(name)))
}

/// The place of the header, if the rows before it are titles and comments.
fn header(rows: &[Fields], reader: &NetworkReader) -> Option<usize> {
    let named = reader.ends.iter().flatten().chain(&reader.works).chain(&reader.fails);
    let named =
        Vec::from_iter(named.map(|name| bare(name)).filter(|name| name.parse::<usize>().is_err() && name != "none"));
    let (mut sure, mut likely) = (None, None);
    for (place, written) in
        rows.iter().enumerate().filter(|(_, row)| !row.is_comment() || is_numbered(row)).take(MOST_TITLES)
    {
        let (row, later) = (written.without_comment(1), &rows[place + 1..]);
        let (fields, filled) = (&row.fields, row.filled().count());
        let has_number = row.filled().any(|field| number(field).is_some());
        let has_chance = filled > 2 && fields.iter().any(|field| headings::meaning(field).is_some());
        let others = || {
            Vec::from_iter(later.iter().filter(|other| other.fields != written.fields).map(|it| it.without_comment(1)))
        };
        let has_nodes = || is_named_in(&fields[..fields.len().min(2)], &others());
        let is_sure = match headings::ends(fields).first() {
            _ if filled < 2 => false,
            _ if fields.iter().any(|field| named.contains(&bare(field))) => true,
            Some(_) if has_number => filled > 3 && has_chance,
            Some(ends) => {
                has_chance || (!later.is_empty() && !is_named_in(&ends.map(|end| fields[end].clone()), &others()))
            }
            None => false,
        };
        if is_sure {
            sure = Some(place);
        } else if sure.is_some() {
            break;
        } else if written.is_comment() {
            continue;
        } else if fields.len() > 2
            && filled > 1
            && row.filled().all(|it| !it.starts_with(|c: char| c.is_ascii_digit()))
            && (has_chance || !has_nodes())
            && !later.is_empty()
        {
            likely = likely.or(Some(place));
        } else if filled > 1 && (has_nodes() || fields.get(2).is_some_and(|third| is_chance(third))) {
            // This is a link, and no header comes after one.
            break;
        }
    }
    sure.or(likely)
}

fn is_chance(text: &str) -> bool {
    text.contains(['.', ',', '%']) && number(text).is_some_and(|it| it <= 1.into() || text.contains('%'))
}

/// Whether a row that starts with `#` could have that as the heading of its row numbers. In the plain format such
/// a row is a comment with one field too many.
fn is_numbered(row: &Fields) -> bool {
    row.fields[0] == "#" && row.is_record
}

/// NumPy writes its header as a comment. Only chances of failure would be misread without it.
fn commented_header(comment: &Fields) -> Option<Fields> {
    let fields = comment.fields.iter().map(|field| field.trim_start_matches(['#', ' ']).to_string());
    let fields = Vec::from_iter(fields.filter(|field| !field.is_empty()));
    let fails = fields.len() == 3 && headings::meaning(&fields[2]) == Some(Meaning::Fails);
    (fails && headings::ends(&fields) == [[0, 1]]).then_some(Fields { fields, ..*comment })
}

fn under_header(header: &Fields, rows: &[Fields], reader: &NetworkReader) -> Result<Listing> {
    let (mut headings, place) = (header.without_comment(1).fields, header.place);
    let ends = match (&reader.ends, &headings::ends(&headings)[..]) {
        (Some([a, b]), _) => column(&headings, a).and_then(|a| Ok([a, column(&headings, b)?])),
        (None, [only]) => Ok(*only),
        (None, pairs) => {
            let doubt = if pairs.is_empty() {
                "no two headings say that they are"
            } else {
                "several pairs of headings could be"
            };
            let help = format!("the columns are {}: name the two with {{}}", listed(&headings));
            Err(Error::bad_input(format!("{doubt} the ends of a link")).with_help(Remedy::Ends.advise(&help)))
        }
    };
    let ends = ends.map_err(|error| error.at(at(place)))?;
    // `#7` is a row's number, unless the first column has names.
    let is_link = |row: &&Fields| {
        let is_number = !ends.contains(&0)
            && row.fields.len() > 2
            && row.fields.len() > ends[0].max(ends[1])
            && !row.fields[0].contains(' ');
        row.fields != header.fields && (!row.is_comment() || is_number)
    };
    let (mut links, width) = (Vec::new(), headings.len().max(3));
    for row in rows.iter().filter(is_link) {
        let mut row = row.without_comment(row.fields.len().min(headings.len()) - 1);
        if !ends.contains(&1) {
            row.put_arrow_back();
        }
        links.push(link(&row, ends, width).map_err(|error| error.at(at(row.place)))?);
    }
    // A header may name just the ends, above links that have chances.
    let is_short = headings.len() == 2;
    headings.resize(width, String::new());
    let mut links = Table { rows: links, ..Table::with_headings(headings) };
    links.has_unnamed_chances = is_short;
    Ok(Listing { links, layout: Layout::Sheet(ends), header: Some(place), ..Listing::default() })
}

fn without_header(rows: &[Fields], separator: u8, reader: &NetworkReader) -> Result<Listing> {
    let is_chosen = reader.ends.is_some() || reader.works.is_some() || reader.fails.is_some();
    let width = rows.iter().map(|row| row.fields.len()).max().filter(|_| is_chosen).unwrap_or(0).max(3);
    let mut links = Table::with_headings(vec![String::new(); width]);
    links.has_unnamed_chances = !is_chosen;
    let ends = match &reader.ends {
        Some([a, b]) => [column(&links.headings, a)?, column(&links.headings, b)?],
        None => [0, 1],
    };
    for row in rows {
        links.rows.push(link(row, ends, width).map_err(|error| error.at(at(row.place)))?);
    }
    if reader.ends.is_none() && may_be_header(&links.rows, separator) {
        let names = listed(&links.rows[0].names);
        let help = "if they are headings, name them with {}; if they are a link, put the header `from to` above them";
        let help = if separator == b' ' {
            help.into()
        } else {
            help.replace("from to", &format!("from{}to", separator as char))
        };
        let error = Error::bad_input(format!("{names} could be headings, or a link that joins nothing else"));
        return Err(links.rows[0].blamed(error.with_help(Remedy::Ends.advise(&help))));
    }
    Ok(Listing { links, layout: Layout::Plain, ..Listing::default() })
}

/// Whether the first row is unlike the links after it, and joins none of them.
fn may_be_header(rows: &[Row], separator: u8) -> bool {
    let [first, others @ ..] = rows else { return false };
    let names = FxHashSet::from_iter(others.iter().flat_map(|row| &row.names));
    if others.is_empty() || !first.cells.is_empty() || first.names.iter().any(|name| names.contains(name)) {
        return false;
    }
    let mut rest = Network::new();
    others.iter().for_each(|row| _ = rest.link(&row.names[0], &row.names[1], None));
    let kind =
        |name: &String| (name.contains(char::is_alphabetic), name.contains(char::is_numeric), name.chars().count() > 1);
    let is_unlike = first.names.iter().all(|own| names.iter().all(|name| kind(name) != kind(own)));
    let is_words = first.names.iter().all(|name| kind(name) == (true, false, true));
    headings::look_like_ends([&first.names[0], &first.names[1]])
        || others.iter().all(|row| !row.cells.is_empty())
        || (others.len() > 1 && rest.pieces().len() == 1 && separator != b' ' && (is_unlike || is_words))
}

fn link(row: &Fields, ends: [usize; 2], width: usize) -> Result<Row> {
    let fields = &row.fields;
    // Other columns of a wide sheet may hold any text.
    let is_read = |column: &usize| ends.contains(column) || width == 3 && !row.is_record && ends.contains(&1);
    let has_word = |signs: &[&str]| {
        (0..fields.len()).filter(is_read).any(|column| fields[column].split(' ').any(|word| signs.contains(&word)))
    };
    if has_word(&ARROWS.map(|arrow| arrow.0)) {
        return Err(Error::bad_input("an arrow stands between the two ends of one link")
            .with_help("write each link as `a -> b`, on a line of its own, and put a name with spaces in quotes"));
    }
    if has_word(&["digraph", "{", "}"]) {
        return Err(Error::bad_input("Graphviz's notation is not read")
            .with_help("write each link as `a b` or `a -> b`, on a line of its own"));
    }
    let ragged = |fault: String| Err(Error::bad_input(fault).with_help(RAGGED));
    let [a, b] = match ends.map(|end| fields.get(end).filter(|name| !name.is_empty())) {
        _ if fields.len() > width => {
            return ragged(format!("this line has {} fields, and a link at most {width}", fields.len()));
        }
        [Some(a), Some(b)] => [a, b],
        _ => return ragged("this line lacks one end of its link".into()),
    };
    if fields.len() == 2 && is_chance(b) && !is_chance(a) {
        return ragged(format!("this line has one name, and then `{b}`, which looks like a chance"));
    }
    // NetworkX writes `{}` after a link that has no attributes.
    let cells = fields
        .iter()
        .cloned()
        .enumerate()
        .filter(|(column, text)| !ends.contains(column) && !text.is_empty() && text != "{}");
    let names = if matches!(row.arrow, Some(("<-", _))) { [b, a] } else { [a, b] };
    Ok(Row {
        names: names.map(String::clone).into(),
        cells: cells.collect(),
        is_one_way: matches!(row.arrow, Some((_, true))),
        place: Some(row.place),
    })
}
