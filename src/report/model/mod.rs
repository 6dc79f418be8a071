//! What every request gives and every format renders: questions, each with axes and a cell at each point.

mod bands;
mod spread;
mod value;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

pub use bands::{Band, Bands, Endless};
pub use spread::{Spread, View, position};
pub use value::Value;

use crate::{Advice, Bounds, Error, Estimate, Fraction, Note, Outcome, Remedy, Result, Simulation, Trials};

/// The answers to a request.
#[derive(Default)]
#[non_exhaustive]
pub struct Report {
    /// One that is unfinished at every point is left out.
    pub questions: Vec<Question>,
    /// What was asked for and is missing, each named with its cause.
    pub unfinished: Vec<Error>,
    /// The program's own notes, on how it was read.
    pub reading_notes: Vec<Note>,
    /// Remarks on the answers.
    pub notes: Vec<Advice>,
    /// Which chance stands beside each outcome.
    pub view: View,
    /// What the estimates are from.
    pub trials: Option<Trials>,
}

impl Report {
    /// Whether every question's outcomes are numbers, as a running total needs.
    pub fn has_running_totals(&self) -> bool {
        self.questions.iter().all(|question| question.check(View::AtLeast).is_ok())
    }

    /// A report of one of its questions alone, and perhaps of just one cell of that.
    pub fn part(&self, question: usize, cell: Option<usize>) -> Option<Report> {
        let mut question = self.questions.get(question)?.clone();
        if let Some(cell) = cell {
            question.cells = vec![question.cells.get(cell)?.clone()];
        }
        Some(Report { questions: vec![question], view: self.view, trials: self.trials, ..Report::default() })
    }
}

/// One thing asked, perhaps at many points.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Question {
    /// The query as written, or a few words such as "chance to escape".
    pub text: String,
    /// The name that the user gave it.
    pub label: Option<String>,
    /// How it was understood, in words.
    pub reading: Option<String>,
    /// The symbols, blanks and other names that it takes from outside its text, with their values.
    pub values: Vec<(String, String)>,
    /// The notes that bear on its meaning, to go wherever its table or picture goes.
    pub notes: Vec<String>,
    /// What it sweeps over.
    pub axes: Vec<Axis>,
    /// The first axis changes slowest.
    pub cells: Vec<Cell>,
    /// How the answer was derived.
    pub steps: Vec<Step>,
    /// Whether tables show its chances as percentages rather than decimals.
    pub(super) percent: bool,
    /// What heads its values, where their kind does not say what they are.
    pub(super) heading: Option<&'static str>,
    /// Those of its program, in the order in which they are written.
    pub(super) labels: Arc<[String]>,
    /// For each point of the other axes, the answer along the last one, finely enough to draw a smooth line.
    pub(super) curves: HashMap<Vec<Key>, Vec<(f64, f64)>>,
    /// A floor plan, one character a place. The last two axes are then its row and column, counted from 1.
    pub(super) floor: Vec<String>,
    /// The network that it is about.
    pub(super) drawing: Option<Arc<super::plot::graph::Drawing>>,
}

impl Question {
    pub(super) fn new(text: impl Into<String>, axes: Vec<Axis>) -> Question {
        Question { text: text.into(), axes, ..Question::default() }
    }

    /// Its label, or else its text.
    pub fn name(&self) -> &str {
        self.label.as_ref().unwrap_or(&self.text)
    }

    /// The reading, for a place right under the query.
    pub(super) fn subtitle(&self) -> Option<&str> {
        let reading = self.reading.as_ref()?;
        Some(reading.strip_prefix(&format!("{}: ", self.text)).unwrap_or(reading))
    }

    /// What is claimed for its answers, in words: once if they share it, and otherwise for each that has a range.
    pub(super) fn claims(&self) -> Vec<String> {
        let is_shared =
            self.cells.iter().all(|it| it.range == self.cells[0].range && it.caveat == self.cells[0].caveat);
        let written = |cell: &Cell| {
            let range = || format!("holds for {}", Vec::from_iter(cell.range.iter().map(Bounds::to_string)).join(", "));
            let claim = cell.caveat.clone().unwrap_or_else(range);
            if is_shared { claim } else { format!("with {}, {claim}", self.place(cell)) }
        };
        let cells = self.cells.iter().filter(|cell| !cell.range.is_empty());
        cells.take(if is_shared { 1 } else { usize::MAX }).map(written).collect()
    }

    /// Its values, as in `with n = 17`.
    pub(super) fn setting(&self) -> Option<String> {
        let values = Vec::from_iter(self.values.iter().map(|(name, value)| format!("{name} = {value}")));
        (!values.is_empty()).then(|| format!("with {}", values.join(", ")))
    }

    /// What its answers cannot be read without: its values, and perhaps its notes.
    pub(super) fn provisos(&self, with_notes: bool) -> Vec<String> {
        let notes = self.notes.iter().filter(|_| with_notes).map(|note| format!("note: {}", note.replace('`', "")));
        self.setting().into_iter().chain(notes).collect()
    }

    /// What stands under its title: the reading, the claims and the provisos.
    pub(super) fn remarks(&self, with_notes: bool) -> Vec<String> {
        self.subtitle().map(String::from).into_iter().chain(self.claims()).chain(self.provisos(with_notes)).collect()
    }

    /// Its text, after its label if it has one.
    pub(super) fn title(&self) -> String {
        self.label.as_ref().map_or(self.text.clone(), |label| format!("{label}: {}", self.text))
    }

    pub(super) fn is_guessed(&self) -> bool {
        self.cells.iter().any(|cell| cell.caveat.is_some())
    }

    pub(super) fn has_distribution(&self) -> bool {
        self.cells.iter().any(|cell| matches!(cell.value, Value::Distribution(_)))
    }

    /// Where `cell` lies, as in `n=3, k=1`.
    pub(super) fn place(&self, cell: &Cell) -> String {
        self.axes.iter().zip(&cell.at).map(|(axis, key)| format!("{}={key}", axis.name)).collect::<Vec<_>>().join(", ")
    }

    /// Refuses a view that its outcomes cannot have.
    pub(super) fn check(&self, view: View) -> Result<()> {
        let has_words = |cell: &Cell| matches!(&cell.value, Value::Distribution(spread) if !spread.is_of_numbers());
        if view == View::Exactly || !self.cells.iter().any(has_words) {
            return Ok(());
        }
        let message = format!("a running total needs numbers for outcomes, which `{}` does not have", self.text);
        Err(Error::bad_input(message).with_help(Remedy::View.advise("leave out {}")))
    }
}

/// Something that a question sweeps over.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Axis {
    /// A `for` variable, or a word such as "p".
    pub name: String,
    /// Whether `plain` puts the key in front of each line.
    pub(super) in_plain: bool,
    /// Whether its keys always head the columns of a table, and name the lines of a plot.
    pub(super) is_compared: bool,
}

impl Axis {
    pub(super) fn new(name: impl Into<String>) -> Axis {
        Axis { name: name.into(), in_plain: true, is_compared: false }
    }

    /// An axis that scripts have no need of: a lone value of p, or the number of a case.
    pub(super) fn implied(name: impl Into<String>) -> Axis {
        Axis { in_plain: false, ..Axis::new(name) }
    }
}

/// A place along an axis.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// A number.
    Number(Fraction),
    /// Anything else, as it is printed.
    Text(String),
}

impl Key {
    pub(super) fn of(outcome: &Outcome) -> Key {
        match outcome {
            Outcome::Number(number) => Key::Number(number.clone()),
            other => Key::Text(other.to_string()),
        }
    }

    pub(super) fn number(&self) -> Option<&Fraction> {
        match self {
            Key::Number(number) => Some(number),
            Key::Text(_) => None,
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Number(number) => number.fmt(f),
            Key::Text(text) => text.fmt(f),
        }
    }
}

impl<T: Into<Fraction>> From<T> for Key {
    fn from(number: T) -> Key {
        Key::Number(number.into())
    }
}

/// The answer at one point.
#[derive(Clone)]
#[non_exhaustive]
pub struct Cell {
    /// One key for each axis.
    pub at: Vec<Key>,
    /// What is known exactly.
    pub value: Value,
    /// The label or tuple itself, where the value is its text.
    pub outcome: Option<Outcome>,
    /// Of a distribution, the estimate of its mean.
    pub estimate: Option<Estimate>,
    /// Of what a mean averages, where that was worked out to judge its estimate.
    pub(super) variance: Option<Fraction>,
    /// The values of its symbols for which it is claimed.
    pub range: Vec<Bounds>,
    /// Says so if the value is not proved, and what it rests on.
    pub caveat: Option<String>,
    /// Named facts that go with the value, such as the best spell. `plain` leaves them out.
    pub details: Vec<(&'static str, String)>,
}

impl Cell {
    /// Its range, where that leaves out values which one would try. A guess has its caveat instead.
    pub(super) fn restriction(&self) -> Option<String> {
        let is_told = self.caveat.is_none() && self.range.iter().any(Bounds::is_restrictive);
        is_told.then(|| Vec::from_iter(self.range.iter().map(Bounds::to_string)).join(", "))
    }

    pub(super) fn new(at: Vec<Key>, value: Value) -> Cell {
        Cell {
            at,
            value,
            outcome: None,
            estimate: None,
            variance: None,
            range: Vec::new(),
            caveat: None,
            details: Vec::new(),
        }
    }

    /// Sets the trials beside the value. Returns how many had outcomes that it rules out.
    pub(super) fn attach(&mut self, simulation: Simulation) -> u64 {
        let Value::Distribution(spread) = &mut self.value else {
            self.estimate = simulation.estimate();
            return 0;
        };
        self.estimate = simulation.mean();
        spread.attach(simulation)
    }
}

/// One step of a derivation.
#[derive(Clone)]
#[non_exhaustive]
pub struct Step {
    /// What is done, in words.
    pub text: String,
    /// Its equations, one a line.
    pub equation: Option<String>,
    /// Each of them in LaTeX's math mode.
    pub latex: Vec<String>,
}

impl Step {
    /// All its equations as one piece of LaTeX.
    pub(super) fn gathered(&self) -> Option<String> {
        match &self.latex[..] {
            [] => None,
            [line] => Some(line.clone()),
            lines => Some(format!("\\begin{{gathered}} {} \\end{{gathered}}", lines.join(" \\\\ "))),
        }
    }
}
