//! Distributions side by side: a row for each outcome that any of them has, then a summary of each.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::ops::Range;

use rayon::prelude::*;

use super::figure::NUMBER_PLACES;
use super::layout::{Entry, Medium, Panel, Series, Stub, distinct};
use super::pairs;
use crate::report::model::{Band, Bands, Endless, position};
use crate::report::{Cell, Options, Question, Value, View};
use crate::{Enclosure, Fraction, Outcome};

/// A table with more rows than this folds its tails, each of which holds less than one part in `THIN`.
const LONG: usize = 30;
const THIN: u32 = 1000;
/// Working out fewer rows than this is quicker than starting threads.
const ROWS_WORTH_THREADS: usize = 240;
/// More distributions than this start another table, or one with few outcomes in common would grow with the square.
const MOST_COLUMNS: usize = 50;

/// One distribution. In a sweep some may have shrunk to a certain value, or to yes and no.
pub(super) struct Column<'a> {
    name: String,
    pub question: &'a Question,
    cell: &'a Cell,
    pub outcomes: Cow<'a, [Outcome]>,
}

pub fn panels<'a>(questions: Vec<&'a Question>, view: View, options: &Options, medium: Medium) -> Vec<Panel<'a>> {
    let columns = questions
        .iter()
        .flat_map(|question| question.cells.iter().map(|cell| Column::new(question, cell, questions.len() == 1)));
    let (numbers, others): (Vec<_>, Vec<_>) =
        columns.partition(|column| column.outcomes.iter().all(|outcome| position(outcome).is_some()));
    let mut panels = Vec::new();
    panels.extend(numbers.chunks(MOST_COLUMNS).map(|columns| of_numbers(columns, view, !options.all, medium)));
    let (reals, others): (Vec<_>, Vec<_>) = others
        .into_iter()
        .partition(|column| column.outcomes.iter().any(|outcome| matches!(outcome, Outcome::Stretch(..))));
    panels.extend(reals.chunks(MOST_COLUMNS).map(of_others));
    let measured: Vec<Column> = numbers.into_iter().chain(reals).collect();
    let summary = (medium == Medium::Table).then(|| summary(&measured, options.digits));
    panels.extend(summary.filter(|summary| !summary.series.is_empty()));
    match &others[..] {
        [only]
            if only.cell.at.is_empty()
                && let Some(grid) = pairs::panel(only, options, medium) =>
        {
            panels.push(grid)
        }
        _ => panels.extend(others.chunks(MOST_COLUMNS).map(of_others)),
    }
    panels
}

impl<'a> Column<'a> {
    fn new(question: &'a Question, cell: &'a Cell, alone: bool) -> Column<'a> {
        let name = match question.place(cell) {
            place if place.is_empty() => question.name().into(),
            place if alone => place,
            place => format!("{}, {place}", question.name()),
        };
        let outcomes = match &cell.value {
            Value::Distribution(spread) => spread.outcomes().into(),
            Value::Chance(_) => vec![Outcome::Number(0.into()), Outcome::Number(1.into())].into(),
            Value::Number(number) => vec![Outcome::Number(number.clone())].into(),
            other => vec![Outcome::Label(other.to_string())].into(),
        };
        Column { name, question, cell, outcomes }
    }

    pub fn chance(&self, rows: Range<usize>) -> Entry {
        match &self.cell.value {
            Value::Distribution(spread) => spread.chance(rows).into(),
            Value::Chance(yes) if rows == (0..1) => Value::Chance(Fraction::from(1) - yes).into(),
            Value::Chance(_) if rows == (1..2) => self.cell.into(),
            value if value.is_unknown() => Value::Unknown.into(),
            _ => Value::Chance(u32::from(!rows.is_empty()).into()).into(),
        }
    }

    /// The chance that `view` shows for the numbers from `low` to `high`; a missing end is open.
    fn between(&self, low: Option<&Fraction>, high: Option<&Fraction>, view: View) -> Option<Entry> {
        let (low, high) = (low.filter(|_| view != View::AtMost), high.filter(|_| view != View::AtLeast));
        let start = low.map_or(0, |low| self.outcomes.partition_point(|outcome| position(outcome) < Some(low)));
        let end = high.map_or(self.outcomes.len(), |high| {
            self.outcomes.partition_point(|outcome| position(outcome) <= Some(high))
        });
        // Another distribution may reach past this one's endless first or last row, which cannot be cut.
        let cuts = |edge: &Outcome| match edge {
            Outcome::AtLeast(from) => low.is_some_and(|low| low > from) || high.is_some_and(|high| high >= from),
            Outcome::AtMost(to) => high.is_some_and(|high| high < to) || low.is_some_and(|low| low <= to),
            _ => false,
        };
        if [self.outcomes.first(), self.outcomes.last()].into_iter().flatten().any(cuts) {
            let is_most = self.chance(start..end).value.to_f64().is_some_and(|chance| chance > 0.5);
            return Some(Value::Text(if is_most { "~100%" } else { "~0%" }.into()).into());
        }
        (start < end || view != View::Exactly).then(|| self.chance(start..end))
    }

    /// The first and last outcomes outside the thin tails.
    fn body(&self) -> (Option<&Fraction>, Option<&Fraction>) {
        let (count, limit) = (self.outcomes.len(), Fraction::new(1, THIN));
        let thin = |rows| match self.chance(rows) {
            Entry { value: Value::Unknown, estimate: Some(estimate), .. } => estimate.value < limit.to_f64(),
            entry => {
                entry.value.fraction().or(entry.value.enclosure().map(Enclosure::high)).is_some_and(|it| *it < limit)
            }
        };
        let lengths: Vec<usize> = (1..count).collect();
        let below = lengths.partition_point(|&length| thin(0..length));
        let above = lengths.partition_point(|&length| thin(count - length..count));
        (position(&self.outcomes[below]), position(&self.outcomes[count - 1 - above]))
    }
}

fn of_numbers<'a>(columns: &[Column<'a>], view: View, fold: bool, medium: Medium) -> Panel<'a> {
    let mut numbers: Vec<&Fraction> =
        columns.iter().flat_map(|column| column.outcomes.iter().filter_map(position)).collect();
    numbers.sort();
    numbers.dedup();
    let body = (fold && numbers.len() > LONG).then(|| {
        let (lows, highs): (Vec<_>, Vec<_>) =
            columns.iter().filter(|column| !column.outcomes.is_empty()).map(Column::body).unzip();
        let (low, high) = (lows.into_iter().min().flatten(), highs.into_iter().max().flatten());
        numbers.partition_point(|&number| Some(number) < low)..numbers.partition_point(|&number| Some(number) <= high)
    });
    let endless = Endless {
        below: columns.iter().any(|column| matches!(*column.outcomes, [Outcome::AtMost(_), ..])),
        above: columns.iter().any(|column| matches!(*column.outcomes, [.., Outcome::AtLeast(_)])),
    };
    let Bands { rows, folded, width } = Bands::new(&numbers, body, endless, view);
    let series = |column: &Column, heading: &str, view| {
        let entry = |row: &Band| column.between(row.low, row.high, view);
        if rows.len() < ROWS_WORTH_THREADS {
            Series::new(heading, rows.iter().map(entry))
        } else {
            Series::new(heading, rows.par_iter().map(entry).collect::<Vec<_>>())
        }
    };
    let stub = Stub {
        heading: "outcome".into(),
        labels: rows.iter().map(|row| row.label.clone()).collect(),
        positions: rows.iter().map(|row| row.position).collect(),
    };
    let mut panel = panel(columns, stub, view, |column, heading| series(column, heading, view));
    if let ([column], View::Exactly, Medium::Table) = (columns, view, medium)
        && panel.series[0]
            .entries
            .iter()
            .flatten()
            .all(|entry| entry.value.fraction().is_some() || entry.value.is_enclosed())
    {
        panel.series.push(Series { minor: true, ..series(column, View::AtLeast.heading(), View::AtLeast) });
    }
    Panel { folded, range_width: width, ..panel }
}

fn of_others<'a>(columns: &[Column<'a>]) -> Panel<'a> {
    let mut outcomes = distinct(columns.iter().flat_map(|column| column.outcomes.iter()));
    outcomes.sort_by(|a, b| order(a, b, &columns[0].question.labels));
    let stub = Stub::words("outcome", outcomes.iter().map(ToString::to_string).collect());
    panel(columns, stub, View::Exactly, |column, heading| {
        let rows: HashMap<&Outcome, usize> = column.outcomes.iter().zip(0..).collect();
        Series::new(heading, outcomes.iter().map(|outcome| rows.get(outcome).map(|&row| column.chance(row..row + 1))))
    })
}

/// Numbers rising, then yes and no, labels in the order in which they are written, and tuples part by part.
pub(super) fn order(a: &Outcome, b: &Outcome, labels: &[String]) -> Ordering {
    fn key<'o>(outcome: &'o Outcome, labels: &[String]) -> (usize, Option<&'o Fraction>) {
        match outcome {
            Outcome::Between(enclosure) => (0, Some(enclosure.low())),
            _ if let Some(number) = position(outcome) => (0, Some(number)),
            Outcome::Formula(_) => (1, None),
            Outcome::Truth(truth) => (2 + usize::from(*truth), None),
            Outcome::Label(label) => (4 + labels.iter().position(|it| it == label).unwrap_or(labels.len()), None),
            _ => (usize::MAX, None),
        }
    }
    let (Outcome::Tuple(a), Outcome::Tuple(b)) = (a, b) else { return key(a, labels).cmp(&key(b, labels)) };
    a.iter().zip(b).map(|(a, b)| order(a, b, labels)).find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
}

fn panel<'a>(columns: &[Column<'a>], stub: Stub, view: View, series: impl Fn(&Column, &str) -> Series) -> Panel<'a> {
    let alone = columns.len() == 1 && columns[0].cell.at.is_empty();
    let mut questions: Vec<&Question> = columns.iter().map(|column| column.question).collect();
    questions.dedup_by(|a, b| std::ptr::eq(*a, *b));
    Panel {
        questions,
        stubs: vec![stub],
        series: columns
            .iter()
            .map(|column| series(column, if alone { view.heading() } else { &column.name }))
            .collect(),
        subject: (!alone).then(|| view.heading()),
        view,
        percent: true,
        bars: columns.len() == 1,
        ..Panel::default()
    }
}

fn summary<'a>(columns: &[Column<'a>], digits: Option<u32>) -> Panel<'a> {
    let rows: Vec<[Option<Value>; 4]> =
        columns.iter().map(|column| statistics(column, digits.unwrap_or(NUMBER_PLACES))).collect();
    let series = |index: usize, heading| Series {
        minor: true,
        ..Series::new(heading, rows.iter().map(|row| row[index].clone().map(Entry::from)))
    };
    let means = columns.iter().zip(&rows).map(|(column, row)| {
        let variance = if let Value::Distribution(spread) = &column.cell.value { spread.variance() } else { None };
        Some(Entry { variance: variance.and_then(|it| it.to_f64()), ..(row[0].clone()?, column.cell.estimate).into() })
    });
    let names = Stub::words("", columns.iter().map(|column| column.name.clone()).collect());
    let mut series = vec![Series::new("mean", means), series(1, "std dev"), series(2, "median"), series(3, "range")];
    series.retain(|series| series.entries.iter().any(Option::is_some));
    Panel { stubs: if columns.len() > 1 { vec![names] } else { Vec::new() }, series, percent: true, ..Panel::default() }
}

/// The mean, standard deviation, median and range.
fn statistics(column: &Column, places: u32) -> [Option<Value>; 4] {
    let end = |outcome: &Outcome| match outcome {
        Outcome::AtMost(_) => "-∞".into(),
        Outcome::AtLeast(_) => "∞".into(),
        other => other.to_string(),
    };
    let range = Some(Value::Text(match column.outcomes.first().zip(column.outcomes.last()) {
        Some((Outcome::Stretch(least, _), Outcome::Stretch(_, most))) => {
            Outcome::Stretch(least.clone(), most.clone()).to_string()
        }
        Some((least, most)) => format!("{} to {}", end(least), end(most)),
        None => "no outcomes".into(),
    }));
    let (mean, variance, median) = match &column.cell.value {
        // Trials do not tell the range.
        Value::Distribution(spread) if spread.exact.is_none() => return [spread.mean(), None, None, None],
        Value::Distribution(spread) => (spread.mean(), spread.variance(), spread.median()),
        Value::Number(certain) => {
            (Some(Value::Number(certain.clone())), Some(Value::Number(0.into())), Some(certain.to_string()))
        }
        other => (other.fraction().cloned().map(Value::Number), None, None),
    };
    let root = |variance: Value| match variance.fraction() {
        Some(variance) => variance.sqrt_decimal(places).map(Value::Approximate),
        None => Some(Value::Text(format!("sqrt({variance})"))),
    };
    [mean, variance.and_then(root), median.map(Value::Text), range]
}
