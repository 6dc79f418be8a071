//! For spreadsheets: one value a line, under one header. See docs/output.md.

use std::io::{self, Write};

use super::figure::for_machines;
use super::layout::distinct;
use crate::report::text::harmless;
use crate::report::{Cell, Key, Options, Question, Report, Value};
use crate::{Enclosure, Estimate};

pub fn write(report: &Report, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let cells = || report.questions.iter().flat_map(|question| question.cells.iter().map(move |cell| (question, cell)));
    let mut sheet = Sheet {
        writer: csv::Writer::from_writer(out),
        axes: distinct(report.questions.iter().flat_map(|question| &question.axes).map(|axis| axis.name.as_str())),
        bounds: if cells().any(|(_, cell)| cell.value.is_enclosed()) { &["lower_bound", "upper_bound"] } else { &[] },
        estimates: if report.trials.is_some() { &["estimate", "low", "high", "trials", "agrees"] } else { &[] },
        caveats: if cells().any(|(_, cell)| cell.caveat.is_some()) { &["caveat"] } else { &[] },
        ranges: if cells().any(|(_, cell)| cell.restriction().is_some()) { &["range"] } else { &[] },
        details: distinct(cells().flat_map(|(_, cell)| &cell.details).map(|detail| detail.0)),
        digits: options.digits,
    };
    sheet.header()?;
    for (question, cell) in cells() {
        let Value::Distribution(spread) = &cell.value else {
            sheet.line(question, cell, ["", cell.value.kind()], (cell.value.clone(), cell.estimate))?;
            continue;
        };
        for (row, outcome) in spread.outcomes().iter().enumerate() {
            sheet.line(
                question,
                cell,
                [&key(&Key::of(outcome)), report.view.name()],
                spread.viewed(row, report.view),
            )?;
        }
    }
    sheet.writer.flush()
}

/// With the names of the columns that only some reports have.
struct Sheet<'a> {
    writer: csv::Writer<&'a mut dyn Write>,
    axes: Vec<&'a str>,
    bounds: &'a [&'a str],
    estimates: &'a [&'a str],
    caveats: &'a [&'a str],
    ranges: &'a [&'a str],
    details: Vec<&'a str>,
    digits: Option<u32>,
}

impl Sheet<'_> {
    fn header(&mut self) -> io::Result<()> {
        let fixed = ["outcome", "kind", "exact", "decimal"];
        let names =
            [&["query"], &self.axes[..], &fixed, self.bounds, self.estimates, self.caveats, self.ranges, &self.details]
                .concat();
        self.record(names.iter().map(|name| name.replace(' ', "_")).collect())
    }

    fn line(
        &mut self,
        question: &Question,
        cell: &Cell,
        outcome_and_kind: [&str; 2],
        (value, estimate): (Value, Option<Estimate>),
    ) -> io::Result<()> {
        let at = |name: &&str| question.axes.iter().zip(&cell.at).find(|(axis, _)| axis.name == *name);
        let (exact, decimal) = for_machines(&value, self.digits);
        let exact = exact.map(|text| match value {
            Value::Text(_) => as_text(&text),
            // Brackets keep a formula from a spreadsheet, and SymPy still reads it.
            Value::Formula(_) | Value::Polynomial(_) if text.starts_with('-') => format!("({text})"),
            _ => text,
        });
        let beside = |estimate @ Estimate { low, high, trials, .. }| {
            let agrees = value.agrees_with(&estimate).map_or(String::new(), |agrees| agrees.to_string());
            [estimate.value.to_string(), low.to_string(), high.to_string(), trials.to_string(), agrees]
        };

        let mut fields = vec![as_text(question.name())];
        fields.extend(self.axes.iter().map(|name| at(name).map_or(String::new(), |(_, at)| key(at))));
        fields.extend(outcome_and_kind.map(String::from));
        fields.extend([exact, decimal].map(Option::unwrap_or_default));
        fields.extend(value.enclosure().map(Enclosure::ends).unwrap_or_default().into_iter().take(self.bounds.len()));
        fields.extend(estimate.map(beside).unwrap_or_default().into_iter().take(self.estimates.len()));
        fields.extend(self.caveats.iter().map(|_| cell.caveat.clone().unwrap_or_default()));
        fields.extend(self.ranges.iter().map(|_| as_text(&cell.restriction().unwrap_or_default())));
        let detail = |name: &&str| cell.details.iter().find(|detail| detail.0 == *name);
        fields.extend(self.details.iter().map(|name| detail(name).map_or(String::new(), |(_, text)| as_text(text))));
        self.record(fields)
    }

    fn record(&mut self, fields: Vec<String>) -> io::Result<()> {
        // A closed pipe must still be known for one.
        self.writer.write_record(fields).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
    }
}

fn key(key: &Key) -> String {
    match key {
        Key::Number(number) => number.to_string(),
        Key::Text(text) => as_text(text),
    }
}

/// An apostrophe in front stops a spreadsheet from taking text for a formula.
fn as_text(text: &str) -> String {
    let text = harmless(text);
    if text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{text}")
    } else {
        text.into()
    }
}
