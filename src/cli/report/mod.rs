//! What every command produces and every format renders: questions, each with axes and a cell at each point.

mod spread;
mod value;

use std::fmt;

use oddsmith::{Estimate, Fraction, Outcome};

pub use spread::{Spread, View, position};
pub use value::Value;

#[derive(Default)]
pub struct Report {
    pub questions: Vec<Question>,
    /// Remarks for standard error.
    pub notes: Vec<String>,
    pub view: View,
}

impl From<Question> for Report {
    fn from(question: Question) -> Report {
        Report { questions: vec![question], ..Report::default() }
    }
}

/// One thing asked, perhaps at many points.
#[derive(Default)]
pub struct Question {
    /// The query as written, or a few words such as "chance to escape".
    pub text: String,
    /// The name that the user gave it.
    pub label: Option<String>,
    /// How it was understood, in words.
    pub reading: Option<String>,
    pub axes: Vec<Axis>,
    /// The first axis changes slowest.
    pub cells: Vec<Cell>,
    /// Whether tables show its chances as percentages rather than decimals.
    pub percent: bool,
    /// How the answer was derived.
    pub steps: Vec<Step>,
    /// The answer along the only axis, finely enough to draw a smooth line.
    pub curve: Vec<(f64, f64)>,
    /// A floor plan, one character a place. The last two axes are then its row and column, counted from 1.
    pub floor: Vec<String>,
}

impl Question {
    pub fn new(text: impl Into<String>, axes: Vec<Axis>, cells: Vec<Cell>) -> Question {
        Question { text: text.into(), axes, cells, ..Question::default() }
    }

    pub fn name(&self) -> &str {
        self.label.as_ref().unwrap_or(&self.text)
    }

    /// The reading, for a place right under the query.
    pub fn subtitle(&self) -> Option<&str> {
        let reading = self.reading.as_ref()?;
        Some(reading.strip_prefix(&format!("{}: ", self.text)).unwrap_or(reading))
    }

    pub fn has_distribution(&self) -> bool {
        self.cells.iter().any(|cell| matches!(cell.value, Value::Distribution(_)))
    }

    /// Where `cell` lies, as in `n=3, k=1`.
    pub fn place(&self, cell: &Cell) -> String {
        self.axes.iter().zip(&cell.at).map(|(axis, key)| format!("{}={key}", axis.name)).collect::<Vec<_>>().join(", ")
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Axis {
    pub name: String,
    /// Whether `plain` puts the key in front of each line.
    pub in_plain: bool,
}

impl Axis {
    pub fn new(name: impl Into<String>) -> Axis {
        Axis { name: name.into(), in_plain: true }
    }

    /// An axis that scripts have no need of: a lone value of p, or the number of a case.
    pub fn implied(name: impl Into<String>) -> Axis {
        Axis { name: name.into(), in_plain: false }
    }
}

/// A place along an axis.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Number(Fraction),
    Text(String),
}

impl Key {
    pub fn of(outcome: &Outcome) -> Key {
        match outcome {
            Outcome::Number(number) => Key::Number(number.clone()),
            other => Key::Text(other.to_string()),
        }
    }

    pub fn number(&self) -> Option<&Fraction> {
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

pub struct Cell {
    /// One key for each axis.
    pub at: Vec<Key>,
    pub value: Value,
    /// Of a distribution, the estimate of its mean.
    pub estimate: Option<Estimate>,
    /// Named facts that go with the value, such as the best spell. `plain` leaves them out.
    pub details: Vec<(&'static str, String)>,
}

impl Cell {
    pub fn new(at: Vec<Key>, value: Value) -> Cell {
        Cell { at, value, estimate: None, details: Vec::new() }
    }
}

pub struct Step {
    pub text: String,
    pub equation: Option<String>,
    pub latex: Option<String>,
}
