//! The output formats, each a function from a report to text.

mod blocks;
pub mod columns;
mod contest;
mod csv;
mod figure;
mod fit;
pub mod heat;
pub mod hints;
mod html;
mod json;
mod latex;
pub mod layout;
mod markdown;
mod pairs;
mod plain;
mod spread;
mod table;
mod tabular;
mod tex;
mod verdict;

use std::io::{self, Write};
use std::str::FromStr;

use anstyle::Style;

use crate::report::Report;
use crate::{Error, Remedy};

/// A way to write a report. See `docs/output.md`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For people: decimals first, fractions beside them.
    Table,
    /// For scripts: reduced fractions, separated by tabs.
    Plain,
    /// Exact values as strings, each with a decimal.
    Json,
    /// One exact value a line, under a header.
    Csv,
    /// For papers and slides.
    Latex,
    /// The layout of the office challenge, for an office's chances.
    Challenge,
    /// The layout of the Hacker Cup, for zombies.
    Contest,
    /// For forums, wikis and chat.
    Markdown,
}

impl Format {
    /// Each format, with its name and what it is for.
    pub const ALL: [(Format, &str, &str); 8] = [
        (Format::Table, "table", "For people: decimals first, fractions beside them"),
        (Format::Plain, "plain", "For scripts: reduced fractions, separated by tabs"),
        (Format::Json, "json", "Exact values as strings, each with a decimal"),
        (Format::Csv, "csv", "One exact value a line, under a header"),
        (Format::Latex, "latex", "For papers and slides"),
        (Format::Markdown, "markdown", "Tables for forums, wikis and chat"),
        (Format::Challenge, "challenge", "The layout of the office challenge (`office` only)"),
        (Format::Contest, "contest", "The layout of the Hacker Cup (`zombie` only, and its default)"),
    ];

    /// Whether it has a place for the steps of a derivation.
    pub fn shows_steps(self) -> bool {
        matches!(self, Format::Table | Format::Json | Format::Latex)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Format, Error> {
        let found = Format::ALL.iter().find(|format| format.1.eq_ignore_ascii_case(name));
        let names = Format::ALL.map(|format| format.1).join(", ");
        found.map(|format| format.0).ok_or_else(|| {
            Error::bad_input(format!("there is no format {name:?}")).with_help(format!("the formats are {names}"))
        })
    }
}

/// How a report is written or drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Decimal places, instead of each format's own.
    pub digits: Option<u32>,
    /// Every fraction in a table, however long.
    pub exact: bool,
    /// A row for every outcome in a table or a plot: no tails are folded, and no outcomes grouped into ranges.
    pub all: bool,
    /// The columns that a table may fill: 100 by default.
    pub width: usize,
    /// Whether a table has ANSI colours.
    pub colour: bool,
    /// Whether a table repeats the notes that bear on its meaning, as it does by default. An interface may leave them out
    /// of one that stands right beside the notes.
    pub notes: bool,
    /// What the interface has for a remedy, where a hint or a note names one. It is empty if the interface has nothing.
    pub control: fn(&Remedy) -> String,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            digits: None,
            exact: false,
            all: false,
            width: 100,
            colour: false,
            notes: true,
            control: Remedy::to_string,
        }
    }
}

impl Options {
    fn paint(&self, style: Style, text: &str) -> String {
        if self.colour && !text.is_empty() { format!("{style}{text}{style:#}") } else { text.into() }
    }
}

impl Report {
    /// Writes the answers. Only JSON holds all the notes and what is unfinished: elsewhere the interface shows those.
    pub fn write(&self, format: Format, options: &Options, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Table => table::write(self, options, out),
            Format::Plain => plain::write(self, options, out),
            Format::Json => json::write(self, options, out),
            Format::Csv => csv::write(self, options, out),
            Format::Latex => latex::write(self, options, out),
            Format::Markdown => markdown::write(self, options, out),
            Format::Challenge => contest::shokunin(self, options, out),
            Format::Contest => contest::hacker_cup(self, options, out),
        }
    }
}
