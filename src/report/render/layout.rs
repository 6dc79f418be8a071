//! Arranges a report as panels: rows of keys, with series of values side by side.
//! Tables, LaTeX and plots all start from these.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::slice;

use indexmap::IndexMap;

use super::spread;
use super::verdict::{self, Verdict};
use crate::report::{Axis, Cell, Key, Options, Question, Report, Value, View};
use crate::{Estimate, Fraction};

const MAX_ACROSS: usize = 8;

#[derive(Default)]
pub struct Panel<'a> {
    /// The questions to name and read out above it.
    pub questions: Vec<&'a Question>,
    /// The columns that say what each row is.
    pub stubs: Vec<Stub>,
    pub series: Vec<Series>,
    /// What all the series hold, where their headings only tell them apart.
    pub subject: Option<&'static str>,
    /// Which chance stands beside each outcome, if its rows are outcomes.
    pub view: View,
    /// Whether chances are shown as percentages.
    pub percent: bool,
    /// Whether the first series gets bars.
    pub bars: bool,
    pub folded: bool,
    /// Whether its rows are the first parts of pairs, and its series the second.
    pub is_grid_of_pairs: bool,
    /// The width of the ranges that its outcomes are grouped in.
    pub range_width: Option<String>,
}

/// What panels are for. A plot has no summaries and no minor series, so they are not worked out for it.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Table,
    Plot,
}

impl Panel<'_> {
    /// Whether it sums up the panels before it.
    pub fn is_summary(&self) -> bool {
        self.questions.is_empty()
    }

    /// What its figures are, where their headings only tell them apart.
    pub fn legend(&self) -> Option<String> {
        let is_needed = self.subject.is_some() && self.view != View::Exactly;
        is_needed.then(|| format!("Each figure is the chance of {} that outcome.", self.view.heading()))
    }
}

pub struct Stub {
    pub heading: String,
    pub labels: Vec<String>,
    /// Where each row lies on a number line. Empty if the labels are words.
    pub positions: Vec<Option<f64>>,
}

impl Stub {
    pub fn words(heading: &str, labels: Vec<String>) -> Stub {
        Stub { heading: heading.into(), labels, positions: Vec::new() }
    }
}

pub struct Series {
    pub heading: String,
    pub entries: Vec<Option<Entry>>,
    /// It only helps to read the series before it, so its decimals are enough.
    pub minor: bool,
    /// A smooth line through its values, if there is one.
    pub curve: Vec<(f64, f64)>,
}

impl Series {
    pub fn new(heading: impl Into<String>, entries: impl IntoIterator<Item = Option<Entry>>) -> Series {
        Series { heading: heading.into(), entries: entries.into_iter().collect(), minor: false, curve: Vec::new() }
    }
}

#[derive(Clone)]
pub struct Entry {
    pub value: Value,
    pub estimate: Option<Estimate>,
    /// Of what it is the mean of, if that is known.
    pub variance: Option<f64>,
    /// [`panels`] gives one to each entry that has both a number and an estimate.
    pub verdict: Option<Verdict>,
    pub details: Vec<(&'static str, String)>,
}

impl From<Value> for Entry {
    fn from(value: Value) -> Entry {
        Entry { value, estimate: None, variance: None, verdict: None, details: Vec::new() }
    }
}

impl From<&Cell> for Entry {
    fn from(cell: &Cell) -> Entry {
        let (details, variance) = (cell.details.clone(), cell.variance.as_ref().map(Fraction::to_f64));
        Entry { estimate: cell.estimate, variance, details, ..cell.value.clone().into() }
    }
}

impl From<(Value, Option<Estimate>)> for Entry {
    fn from((value, estimate): (Value, Option<Estimate>)) -> Entry {
        Entry { estimate, ..value.into() }
    }
}

/// Questions that can share a table do, in the place of the first of them.
pub fn panels<'a>(report: &'a Report, options: &Options, medium: Medium) -> Vec<Panel<'a>> {
    let mut groups: IndexMap<Shape, Vec<&Question>> = IndexMap::new();
    for (index, question) in report.questions.iter().enumerate().filter(|(_, question)| !question.cells.is_empty()) {
        groups.entry(Shape::of(question, index)).or_default().push(question);
    }
    let panels = |(shape, group): (Shape, Vec<&'a Question>)| match shape {
        Shape::Distributions => spread::panels(group, report.view, options, medium),
        Shape::List => vec![list(group)],
        Shape::Sweep(..) => vec![sweep(group)],
        Shape::Grid(_) => vec![grid(group[0])],
    };
    let mut panels = Vec::from_iter(groups.into_iter().flat_map(panels));
    verdict::judge(&mut panels);
    panels
}

/// The table that a question goes in.
#[derive(PartialEq, Eq, Hash)]
enum Shape<'a> {
    Distributions,
    List,
    /// With its axes and points.
    Sweep(&'a [Axis], Vec<&'a [Key]>),
    /// With the question's index, since no two share a grid.
    Grid(usize),
}

impl Shape<'_> {
    fn of(question: &Question, index: usize) -> Shape<'_> {
        match question.axes.len() {
            _ if question.has_distribution() => Shape::Distributions,
            0 => Shape::List,
            2.. if question.cells.iter().all(|cell| cell.details.is_empty()) => Shape::Grid(index),
            _ => Shape::Sweep(&question.axes, question.cells.iter().map(|cell| &cell.at[..]).collect()),
        }
    }
}

/// Lone answers, one a row.
fn list(questions: Vec<&Question>) -> Panel<'_> {
    let named = questions.iter().flat_map(|question| question.cells.iter().map(|_| question.name().to_owned()));
    let names = Stub::words("query", named.collect());
    let cells = || questions.iter().flat_map(|question| &question.cells);
    Panel {
        stubs: if questions.len() > 1 { vec![names] } else { Vec::new() },
        series: vec![Series::new(subject(cells()), cells().map(|cell| Some(cell.into())))],
        percent: questions[0].percent,
        questions,
        ..Panel::default()
    }
}

/// Questions asked at the same points: a row for each point, a series for each question.
fn sweep(questions: Vec<&Question>) -> Panel<'_> {
    let first = questions[0];
    let series = |question: &&Question| {
        let own = question.heading.unwrap_or_else(|| subject(question.cells.iter()));
        let heading = if questions.len() > 1 { question.name() } else { own };
        Series {
            curve: curve(question, &[]),
            ..Series::new(heading, question.cells.iter().map(|cell| Some(cell.into())))
        }
    };
    Panel {
        stubs: (0..first.axes.len()).map(|axis| stub(first, axis, first.cells.iter())).collect(),
        series: questions.iter().map(series).collect(),
        percent: first.percent,
        questions,
        ..Panel::default()
    }
}

/// The last axis runs across, unless the one before it is to be compared, or is shorter than a long last one.
/// The others run down.
fn grid(question: &Question) -> Panel<'_> {
    let keys = |axis: usize| distinct(question.cells.iter().map(|cell| &cell.at[axis]));
    let last = question.axes.len() - 1;
    let is_long = question.floor.is_empty() && keys(last).len() > keys(last - 1).len().max(MAX_ACROSS);
    let turned = is_long || question.axes[last - 1].is_compared;
    let across = if turned { last - 1 } else { last };
    let mut columns = keys(across);
    if !question.floor.is_empty() {
        columns.sort_by_key(|key| key.number());
    }
    let column_of: HashMap<&Key, usize> = columns.iter().copied().zip(0..).collect();
    // A floor's map is headed by its p, so a lone one needs no column.
    let down =
        || (0..=last).filter(|&axis| axis != across && (question.floor.is_empty() || question.axes[axis].in_plain));
    let empty = |(label, &key): (String, &&Key)| Series {
        curve: curve(question, slice::from_ref(key)),
        ..Series::new(format!("{}={label}", question.axes[across].name), [])
    };
    let mut series: Vec<_> = labels(&columns).into_iter().zip(&columns).map(empty).collect();
    let (mut rows, mut row_of) = (Vec::new(), HashMap::new());
    for cell in &question.cells {
        let row = *row_of.entry(down().map(|axis| &cell.at[axis]).collect::<Vec<_>>()).or_insert_with(|| {
            for series in &mut series {
                series.entries.push(None);
            }
            rows.push(cell);
            rows.len() - 1
        });
        series[column_of[&cell.at[across]]].entries[row] = Some(cell.into());
    }
    Panel {
        questions: vec![question],
        stubs: down().map(|axis| stub(question, axis, rows.iter().copied())).collect(),
        series,
        subject: Some(subject(question.cells.iter())),
        percent: question.percent,
        ..Panel::default()
    }
}

fn curve(question: &Question, at: &[Key]) -> Vec<(f64, f64)> {
    question.curves.get(at).cloned().unwrap_or_default()
}

/// The different items, in order of appearance.
pub fn distinct<T: Copy + Eq + Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.filter(|&item| seen.insert(item)).collect()
}

fn stub<'a>(question: &Question, axis: usize, rows: impl Iterator<Item = &'a Cell>) -> Stub {
    let keys: Vec<&Key> = rows.map(|cell| &cell.at[axis]).collect();
    let positions: Option<_> = keys.iter().map(|key| key.number().map(|number| Some(number.to_f64()))).collect();
    Stub { heading: question.axes[axis].name.clone(), labels: labels(&keys), positions: positions.unwrap_or_default() }
}

/// Keys as people write them: decimals of one length where that is exact, and fractions elsewhere.
pub fn labels(keys: &[&Key]) -> Vec<String> {
    let places = keys.iter().filter_map(|key| exact_places(key.number()?)).max().unwrap_or(0);
    let label = |key: &&Key| match key.number() {
        Some(number) if exact_places(number).is_some() => number.decimal(places),
        _ => key.to_string(),
    };
    keys.iter().map(label).collect()
}

/// The decimal places that write `number` exactly, if they are few.
pub fn exact_places(number: &Fraction) -> Option<u32> {
    let denominator = u128::try_from(number.denominator()).ok()?;
    (0..=30).find(|&places| 10u128.pow(places).is_multiple_of(denominator))
}

/// What to call a column of these cells.
fn subject<'a>(cells: impl Iterator<Item = &'a Cell> + Clone) -> &'static str {
    let all = |holds: fn(&Value) -> bool| cells.clone().all(|cell| holds(&cell.value));
    if all(|value| matches!(value, Value::Approximate(_)) || value.is_approximate()) {
        "approximately"
    } else if all(|value| matches!(value, Value::Formula(_) | Value::Polynomial(_))) {
        "formula"
    } else if all(|value| matches!(value, Value::Chance(_) | Value::EnclosedChance(_) | Value::Unknown)) {
        "chance"
    } else {
        "value"
    }
}
