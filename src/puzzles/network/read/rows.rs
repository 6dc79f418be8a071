//! Text to rows of fields: words between spaces, or a spreadsheet's records.

use super::at;
use super::chances::number;
use crate::support::error::{Error, Result};

pub struct Fields {
    /// Trimmed, and without the empty ones at the end.
    pub fields: Vec<String>,
    /// Its first byte.
    pub place: usize,
    /// Whether it is a spreadsheet's, rather than words between spaces.
    pub is_record: bool,
    /// The one that has been taken out from between its first two fields, with whether it is one-way.
    pub arrow: Option<(&'static str, bool)>,
}

/// What may stand between the ends of a link, each with whether it is one-way.
pub const ARROWS: [(&str, bool); 8] =
    [("<->", false), ("↔", false), ("-->", true), ("->", true), ("→", true), ("=>", true), ("<-", true), ("--", false)];

impl Fields {
    fn new(fields: impl Iterator<Item = impl AsRef<str>>, place: usize, is_record: bool) -> Fields {
        let clean = |field: &str| {
            let field = field.trim_start_matches('\u{feff}').replace(char::is_whitespace, " ");
            // After `, ` a quote is not at the start of its field.
            let bare = field.trim().strip_prefix('"').and_then(|field| field.strip_suffix('"'));
            bare.unwrap_or(&field).trim().to_string()
        };
        let mut row =
            Fields { fields: fields.map(|field| clean(field.as_ref())).collect(), place, is_record, arrow: None };
        while row.fields.pop_if(|last| last.is_empty()).is_some() {}
        row
    }

    /// Leaves out a comment in the fields from this one on. It has a space on both sides of its `#`, so that
    /// `Room #3` can be a name.
    pub fn without_comment(&self, first: usize) -> Fields {
        let mut kept = Vec::new();
        for (column, field) in self.fields.iter().enumerate() {
            let comment = format!(" {field}").find(" # ").filter(|_| column >= first && self.is_record);
            kept.push(&field[..comment.unwrap_or(field.len())]);
            if comment.is_some() {
                break;
            }
        }
        Fields { arrow: self.arrow, ..Fields::new(kept.into_iter(), self.place, self.is_record) }
    }

    /// Gives an arrow that touches a name a field of its own. One that touches both counts only where no second name follows.
    fn part_arrow(&mut self) {
        let has_one_name = self.fields.get(1).is_none_or(|next| number(next).is_some());
        for (arrow, _) in ARROWS.into_iter().filter(|&(arrow, is_one_way)| is_one_way || arrow == "<->") {
            for place in 0..self.fields.len().min(2) {
                let parts = match (place, self.fields[place].split_once(arrow)) {
                    (0, Some((a, ""))) if !a.is_empty() => vec![a, arrow],
                    (0, Some((a, b))) if !a.is_empty() && has_one_name => vec![a, arrow, b],
                    (1, Some(("", b))) if !b.is_empty() => vec![arrow, b],
                    _ => continue,
                };
                let parts = Vec::from_iter(parts.iter().map(|part| part.trim().to_string()));
                self.fields.splice(place..=place, parts);
                return;
            }
        }
    }

    /// Takes out the arrow between its ends.
    fn take_arrow(&mut self) -> Result<()> {
        let arrow = |fields: &[String]| ARROWS.iter().find(|arrow| fields.len() > 2 && arrow.0 == fields[1]);
        if arrow(&self.fields).is_none() {
            self.part_arrow();
        }
        let Some(&(arrow, is_one_way)) = arrow(&self.fields) else { return Ok(()) };
        self.fields.remove(1);
        self.fields[1] = self.fields[1].trim_end_matches([';', ':', ',']).into();
        let name = &self.fields[1];
        let holds_more = match name.rsplit_once(' ') {
            Some((_, last)) => self.is_record && last.contains(['.', '%']) && number(last).is_some(),
            None => name.contains([',', ';']),
        };
        if holds_more {
            return Err(Error::bad_input(format!("`{name}` seems to be more than the name of one node"))
                .with_help("write every link in the same way, as in `a -> b 0.9`")
                .at(at(self.place)));
        }
        self.arrow = Some((arrow, is_one_way));
        Ok(())
    }

    /// For a sheet that has a column for the arrows.
    pub fn put_arrow_back(&mut self) {
        if let Some((arrow, _)) = self.arrow.take() {
            self.fields.insert(1, arrow.into());
        }
    }

    pub fn is_comment(&self) -> bool {
        self.fields.first().is_some_and(|first| first.starts_with('#'))
    }

    pub fn filled(&self) -> impl Iterator<Item = &String> {
        self.fields.iter().filter(|field| !field.is_empty())
    }
}

/// Each line with its first byte.
pub fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.split(['\n', '\r']).scan(0, |start, line| {
        Some((line.trim_start_matches('\u{feff}').trim(), std::mem::replace(start, *start + line.len() + 1)))
    })
}

/// What at least half of the lines have between their fields, or else a space. Titles and notes may have anything.
pub fn separator(text: &str) -> u8 {
    let (mut all, mut semicolons, mut tabs, mut commas, mut are_plain) = (0, 0, 0, 0, true);
    let mut is_quoted = false;
    for (line, _) in lines(text).filter(|(line, _)| !line.is_empty()) {
        if let Some(&[named]) = line.strip_prefix("sep=").map(str::as_bytes) {
            return named;
        }
        let continues = is_quoted;
        is_quoted ^= !line.starts_with('#')
            && line.matches('"').count() % 2 == 1
            && (continues || line.contains([',', ';', '\t']));
        if continues || line.starts_with('#') {
            continue;
        }
        let line = Vec::from_iter(line.split('"').step_by(2)).join("_");
        let line = line.split(" # ").next().unwrap_or_default().split("\t#").next().unwrap_or_default();
        // Tabs and decimal commas also stand in the plain format.
        let words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
        let words = Vec::from_iter(words.filter(|word| ARROWS.iter().all(|arrow| arrow.0 != *word)));
        let is_plain = match words[..] {
            [a, b] => !a.contains(',') && !b.contains(','),
            [a, b, chance] => !a.contains(',') && !b.contains(',') && number(chance).is_some(),
            _ => false,
        };
        all += 1;
        semicolons += usize::from(line.contains(';'));
        tabs += usize::from(line.contains('\t'));
        commas += usize::from(line.contains(',') && !is_plain);
        are_plain &= is_plain;
    }
    // Tabs may also just line up the columns of the plain format.
    let is_ragged = || {
        lines(text).any(|(line, _)| {
            line.split('\t').count() == 2
                && line.split_whitespace().count() == 3
                && line.rsplit(' ').next().is_some_and(|last| last.contains('.') && number(last).is_some())
        })
    };
    match all {
        0 => b' ',
        _ if 2 * semicolons >= all && semicolons >= commas.max(tabs) => b';',
        _ if 2 * tabs >= all && !are_plain && !is_ragged() => b'\t',
        _ if 2 * commas >= all => b',',
        _ => b' ',
    }
}

fn unclosed(place: usize) -> Error {
    Error::bad_input("a quote here is not closed").at(at(place))
}

/// The rows that have anything in them. A comment is a row whose first field starts with `#`.
pub fn rows(text: &str, separator: u8) -> Result<Vec<Fields>> {
    let mut rows = if separator == b' ' { between_spaces(text)? } else { records(text, separator)? };
    rows.retain(|row| row.fields.first().is_some_and(|first| !first.starts_with("sep=")));
    rows.iter_mut().filter(|row| !row.is_comment()).try_for_each(Fields::take_arrow)?;
    Ok(rows)
}

fn between_spaces(text: &str) -> Result<Vec<Fields>> {
    let mut rows = Vec::new();
    for (line, place) in lines(text).filter(|(line, _)| line.contains(|c| !",; \t".contains(c))) {
        if line.starts_with('#') {
            rows.push(Fields::new(line.split_whitespace(), place, false));
            continue;
        }
        let (mut words, mut rest) = (Vec::new(), line);
        while !rest.is_empty() && !rest.starts_with('#') {
            // Two quotes in a row stand for one inside a name.
            let mut is_quoted = false;
            let is_end = |character: char| {
                is_quoted ^= character == '"';
                !is_quoted && character.is_whitespace()
            };
            let (word, after) = rest.split_at(rest.find(is_end).unwrap_or(rest.len()));
            if word.matches('"').count() % 2 == 1 {
                return Err(unclosed(place));
            }
            words.push(if word.len() > 2 { word.replace("\"\"", "\"") } else { word.into() });
            rest = after.trim_start();
        }
        rows.push(Fields::new(words.into_iter(), place, false));
    }
    Ok(rows)
}

fn records(text: &str, separator: u8) -> Result<Vec<Fields>> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut rows, mut record, mut start) = (Vec::new(), csv::StringRecord::new(), 0);
    while reader.read_record(&mut record).map_err(|error| Error::bad_input(error.to_string()))? {
        let end = reader.position().byte() as usize;
        let written = text[start..end].trim_start_matches(['\n', '\r']);
        let place = end - written.len();
        // An open quote would swallow the lines after it.
        if written.matches('"').count() % 2 == 1 && written.trim_end().contains(['\n', '\r']) {
            return Err(unclosed(place));
        }
        rows.push(Fields::new(record.iter(), place, true));
        start = end;
    }
    Ok(rows)
}
