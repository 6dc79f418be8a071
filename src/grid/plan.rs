//! Floor plans, and how they are read.

use std::fmt;
use std::str::FromStr;

use super::layout::{Layout, Place, Site};
use crate::support::error::Span;
use crate::support::error::{Error, Result};

/// An office drawn as text: one line a row, one character a place.
///
/// | Character | Place |
/// |---|---|
/// | `.` | a desk |
/// | `S` | a desk that you may start from |
/// | `#` | a wall |
/// | `_` | always free |
/// | `E` | an exit, always free |
///
/// Without any `S` the starts are the top row, and without any `E` the exits are the bottom row, walls aside.
/// Letter case, blank lines, and spaces, commas or semicolons between places make no difference.
///
/// ```
/// let plan: oddsmith::FloorPlan = "s, ., .\n_, #, e".parse()?;
/// assert_eq!(plan.to_string(), "S..\n_#E\n");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FloorPlan {
    columns: usize,
    /// In reading order.
    marks: Vec<char>,
}

const MARKS: [char; 5] = ['.', 'S', '#', '_', 'E'];

impl FloorPlan {
    /// The number of rows.
    ///
    /// ```
    /// assert_eq!("S..\n..E".parse::<oddsmith::FloorPlan>()?.rows(), 2);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn rows(&self) -> usize {
        self.marks.len() / self.columns
    }

    /// The number of places in each row.
    ///
    /// ```
    /// assert_eq!("S..\n..E".parse::<oddsmith::FloorPlan>()?.columns(), 3);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn columns(&self) -> usize {
        self.columns
    }

    pub(crate) fn layout(&self) -> Layout {
        let (any_start, any_exit) = (self.marks.contains(&'S'), self.marks.contains(&'E'));
        let places = self.marks.iter().enumerate().map(|(index, &mark)| Place {
            site: match mark {
                '#' => Site::Wall,
                '_' | 'E' => Site::Open,
                _ => Site::Chance,
            },
            start: if any_start { mark == 'S' } else { mark != '#' && index < self.columns },
            exit: if any_exit { mark == 'E' } else { mark != '#' && index + self.columns >= self.marks.len() },
        });
        Layout::new(self.columns, places.collect())
    }
}

impl FromStr for FloorPlan {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (mut marks, mut first_row) = (Vec::new(), None);
        for (number, line) in (1..).zip(lines(text)) {
            let offset = line.as_ptr().addr() - text.as_ptr().addr();
            let refuse = |at: usize, cause: String| {
                let column = line[..at].trim_start_matches('\u{feff}').chars().count() + 1;
                let end = at + line[at..].chars().next().map_or(0, char::len_utf8);
                Error::bad_input(format!("line {number}, column {column}: {cause}"))
                    .at(Span::new(offset + at, offset + end))
            };
            let places: Vec<(usize, char)> = line.char_indices().filter(|&(_, c)| !is_separator(c)).collect();
            if let Some(&(at, c)) = places.iter().find(|(_, c)| !MARKS.contains(&c.to_ascii_uppercase())) {
                let shown = if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
                let help =
                    "use . for a desk, S for a starting desk, # for a wall, _ for a free place and E for an exit";
                return Err(refuse(at, format!("`{shown}` is not a place")).with_help(help));
            }
            let Some(&(last, _)) = places.last() else { continue };
            let gaps = empty_cells(&line[..=last]);
            let &mut (first, columns, ref first_gaps) =
                first_row.get_or_insert_with(|| (number, places.len(), gaps.clone()));
            if places.len() != columns {
                let at = places.get(columns).map_or(last + 1, |place| place.0);
                let cause = format!("this row is {} wide, and line {first} is {columns} wide", places.len());
                return Err(refuse(at, cause).with_help("make the rows equal with # or _: a space is not a place"));
            }
            // Skipping an empty cell would shift the rest of its row.
            if gaps != *first_gaps {
                let cause = format!("this row and line {first} leave different cells empty");
                return Err(refuse(0, cause).with_help("fill each empty cell with # or _"));
            }
            marks.extend(places.iter().map(|(_, c)| c.to_ascii_uppercase()));
        }
        let (_, columns, _) = first_row.ok_or_else(|| Error::bad_input("line 1, column 1: the floor plan is empty"))?;
        Ok(Self { columns, marks })
    }
}

/// Lines end in LF, CRLF or a lone CR.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// Which cells are empty, in a row from a spreadsheet.
fn empty_cells(row: &str) -> Vec<usize> {
    row.split([',', ';']).enumerate().filter(|(_, cell)| cell.chars().all(is_separator)).map(|cell| cell.0).collect()
}

/// What editors and spreadsheets put between and around places.
fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '"' | '\u{feff}' | '\u{200b}')
}

impl fmt::Display for FloorPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.marks.chunks(self.columns).try_for_each(|row| writeln!(f, "{}", String::from_iter(row)))
    }
}
