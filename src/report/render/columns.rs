//! Turns a panel's series into columns of text: decimals, fractions, estimates and details.

use super::figure::{Notation, is_short_whole};
use super::layout::{Entry, Panel, Series, Stub, distinct};
use crate::report::text::{harmless, width};
use crate::report::{Options, Value};
use crate::{Formula, Fraction};

/// What stands for a fraction that is too long.
pub const LEFT_OUT: &str = "…";
/// Where lines have no limit, a fraction still has this one, unless all are asked for.
const LONGEST_FRACTION: usize = 36;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The name of a query, which the caption gives in full.
    Name,
    Key,
    Value,
    Exact,
    Estimate,
    Verdict,
    Detail,
    Bar,
}

pub struct Column {
    pub role: Role,
    pub heading: String,
    pub texts: Vec<String>,
    pub flush_right: bool,
}

impl Column {
    pub fn new(role: Role, heading: &str, flush_right: bool, texts: impl Iterator<Item = String>) -> Column {
        Column {
            role,
            heading: harmless(heading).into(),
            texts: texts.map(|text| harmless(&text).into()).collect(),
            flush_right,
        }
    }

    pub fn leaves_out(&self) -> bool {
        self.role == Role::Exact && self.texts.iter().any(|text| text == LEFT_OUT)
    }

    pub fn width(&self) -> usize {
        self.texts.iter().chain([&self.heading]).flat_map(|text| text.lines()).map(width).max().unwrap_or(0)
    }
}

impl Stub {
    pub fn column(&self) -> Column {
        let role = if matches!(self.heading.as_str(), "query" | "") { Role::Name } else { Role::Key };
        Column::new(role, &self.heading, !self.positions.is_empty(), self.labels.iter().cloned())
    }
}

impl Panel<'_> {
    /// All its columns, however wide, each with the number of its series.
    pub fn columns(&self, options: &Options) -> Vec<(Column, Option<usize>)> {
        let mut columns = Vec::from_iter(self.stubs.iter().map(|stub| (stub.column(), None)));
        let room = if options.exact { usize::MAX } else { LONGEST_FRACTION };
        let (notation, write) = (self.notation(options), |it: &Fraction| if_short(it, room).unwrap_or(LEFT_OUT.into()));
        for (number, series) in self.series.iter().enumerate() {
            let own =
                series.values(notation).into_iter().chain(series.fractions(write).filter(|_| !self.is_grid_of_pairs));
            columns.extend(own.chain(series.extras(notation, self)).map(|column| (column, Some(number))));
        }
        columns
    }

    pub fn notation(&self, options: &Options) -> Notation {
        // Distributions and grids are read by running the eye down even columns.
        Notation { percent: self.percent, digits: options.digits, loose: self.subject.is_none() && !self.bars }
    }
}

impl Series {
    fn column(&self, role: Role, heading: &str, flush_right: bool, text: impl Fn(&Entry) -> Option<String>) -> Column {
        Column::new(
            role,
            heading,
            flush_right,
            self.entries.iter().map(|entry| entry.as_ref().and_then(&text).unwrap_or_default()),
        )
    }

    fn is_known(&self) -> bool {
        self.entries.iter().flatten().any(|entry| !entry.value.is_unknown())
    }

    /// The decimals, unless there is nothing but estimates.
    pub fn values(&self, notation: Notation) -> Option<Column> {
        let values = || self.entries.iter().flatten().map(|entry| &entry.value);
        let is_wordy = values().all(|value| matches!(value, Value::Formula(_) | Value::Polynomial(_)));
        self.is_known().then(|| {
            let text = |entry: &Entry| match &entry.value {
                Value::Formula(formula) => cases(formula),
                value => harmless(&notation.decimal(value)).into(),
            };
            let texts: Vec<String> = self.entries.iter().map(|it| it.as_ref().map(text).unwrap_or_default()).collect();
            let flush_right = !is_wordy && !texts.iter().any(|text| text.contains('\n'));
            Column { role: Role::Value, heading: harmless(&self.heading).into(), texts, flush_right }
        })
    }

    /// The fractions as `write` has them, unless the decimals say it all.
    pub fn fractions(&self, write: impl Fn(&Fraction) -> String) -> Option<Column> {
        let says_more = |entry: &Entry| entry.value.fraction().is_some_and(|fraction| !is_short_whole(fraction));
        let wanted = !self.minor && self.entries.iter().flatten().any(says_more);
        wanted.then(|| self.column(Role::Exact, "exact", false, |entry| entry.value.fraction().map(&write)))
    }

    /// The estimates with their intervals and verdicts, and the details.
    pub fn extras(&self, notation: Notation, panel: &Panel) -> Vec<Column> {
        let estimate =
            |entry: &Entry, part: usize| Some(notation.estimate(&entry.estimate?, &entry.value)[part].clone());
        let verdict = |entry: &Entry| Some(entry.verdict?.word().into());
        let mut columns = Vec::new();
        if !self.minor {
            // With no column of values, nothing else would say which of the series this is.
            let needs_name = panel.series.len() > 1 && !self.is_known();
            let heading = if needs_name { format!("{}, estimate", self.heading) } else { "estimate".into() };
            columns.push(self.column(Role::Estimate, &heading, true, |entry| estimate(entry, 0)));
            columns.push(self.column(Role::Estimate, "95% interval", true, |entry| estimate(entry, 1)));
            columns.push(self.column(Role::Verdict, "agrees", false, verdict));
        }
        if panel.subject.is_none() && panel.percent && !self.minor {
            columns.push(self.column(Role::Detail, "more digits", false, |entry| notation.small_side(&entry.value)));
        }
        for name in distinct(self.entries.iter().flatten().flat_map(|entry| &entry.details).map(|detail| detail.0)) {
            let detail =
                |entry: &Entry| entry.details.iter().find(|detail| detail.0 == name).map(|detail| detail.1.clone());
            let column = self.column(Role::Detail, name, false, detail);
            columns.push(Column { flush_right: column.texts.iter().all(|text| text.parse::<i64>().is_ok()), ..column });
        }
        columns.retain(|column| column.texts.iter().any(|text| !text.is_empty()));
        columns
    }
}

/// A line for each piece of the formula.
fn cases(formula: &Formula) -> String {
    let pieces = formula.pieces();
    let values = Vec::from_iter(pieces.iter().map(|piece| harmless(&piece.0.to_string()).into_owned()));
    if let [only] = &values[..] {
        return only.clone();
    }
    let room = values.iter().map(|value| width(value)).max().unwrap_or(0);
    let line = |(value, (_, conditions)): (&String, &(_, Vec<String>))| {
        let when = if conditions.is_empty() { "otherwise".into() } else { format!("if {}", conditions.join(" and ")) };
        format!("{value}{}  {}", " ".repeat(room - width(value)), harmless(&when))
    };
    Vec::from_iter(values.iter().zip(&pieces).map(line)).join("\n")
}

/// The fraction written out, if that takes at most `room` characters. A huge one is never converted to find out.
pub fn if_short(fraction: &Fraction, room: usize) -> Option<String> {
    let fewest_digits = (fraction.numerator().bits() + fraction.denominator().bits()) / 4;
    (fewest_digits <= room as u64).then(|| fraction.to_string()).filter(|text| text.len() <= room)
}
