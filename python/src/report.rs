//! A report's cells as the classes of `_answers.py`, and its tables and plots.

use oddsmith::report::{self, Cell, Format, Key, Options, Spread, Value, View};
use oddsmith::{Context, Enclosure, Estimate, Exact, Formula, Outcome};
use pyo3::IntoPyObjectExt;
use pyo3::call::PyCallArgs;
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use crate::errors::{Raising, control};
use crate::values::{fraction, plainest};

type Object<'py> = Bound<'py, PyAny>;
/// A cell's keys, its value, and its named details.
type Row<'py> = (Bound<'py, PyTuple>, Object<'py>, Vec<(&'static str, String)>);
/// A question's name, the names of its axes, and its rows.
type Table<'py> = (String, Vec<String>, Vec<Row<'py>>);

#[pyclass(frozen, module = "oddsmith._core")]
pub struct Report(pub report::Report);

#[pymethods]
impl Report {
    fn questions<'py>(&self, py: Python<'py>) -> PyResult<Vec<Table<'py>>> {
        let maker = Maker(py);
        let table = |question: &report::Question| {
            let rows = question.cells.iter().map(|cell| maker.row(cell)).collect::<PyResult<_>>()?;
            Ok((question.name().into(), question.axes.iter().map(|axis| axis.name.clone()).collect(), rows))
        };
        self.0.questions.iter().map(table).collect()
    }

    fn notes(&self) -> Vec<String> {
        let notes = self.0.reading_notes.iter().map(|note| note.advice()).chain(&self.0.notes);
        // `to_sympy` takes care of the names that SymPy has taken.
        notes.map(|note| note.worded(&control)).filter(|note| !note.starts_with("SymPy")).collect()
    }

    /// Of one question, counted from the last, or one of its cells.
    fn part(&self, from_last: usize, cell: Option<usize>) -> PyResult<Report> {
        let question = self.0.questions.len().checked_sub(from_last + 1);
        question.and_then(|it| self.0.part(it, cell)).map(Report).ok_or_else(|| PyIndexError::new_err("no such answer"))
    }

    fn write(&self, py: Python, format: &str, exact: bool, every_row: bool) -> PyResult<String> {
        let (mut options, mut bytes) = (Options::default(), Vec::new());
        (options.exact, options.all, options.control) = (exact, every_row, control);
        let format =
            match format {
                "svg" => return py.detach(|| self.0.plot(&options, &Context::new())).within(py, ""),
                "html" => return Ok(py.detach(|| self.0.html(&options))),
                name => name.parse().ok().filter(|it| !matches!(it, Format::Challenge | Format::Contest)).ok_or_else(
                    || PyValueError::new_err("the formats are table, plain, json, csv, latex, markdown and html"),
                )?,
            };
        py.detach(|| self.0.write(format, &options, &mut bytes))?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }
}

#[derive(Clone, Copy)]
struct Maker<'py>(Python<'py>);

impl<'py> Maker<'py> {
    fn make(self, class: &str, arguments: impl PyCallArgs<'py>) -> PyResult<Object<'py>> {
        static ANSWERS: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
        let answers = ANSWERS.get_or_try_init(self.0, || self.0.import("oddsmith._answers").map(Bound::unbind))?;
        answers.bind(self.0).getattr(class)?.call1(arguments)
    }

    fn row(self, cell: &Cell) -> PyResult<Row<'py>> {
        let key = |key: &Key| match key {
            Key::Number(number) => plainest(self.0, number),
            Key::Text(text) => text.into_bound_py_any(self.0),
        };
        let value = match (&cell.value, &cell.outcome) {
            (Value::Formula(formula), _) => self.formula(formula, Some(cell))?,
            (Value::Distribution(spread), _) => self.distribution(spread, cell.estimate)?,
            (Value::Text(_), Some(outcome)) => self.outcome(outcome)?,
            (value, _) => self.value((value.clone(), cell.estimate))?,
        };
        Ok((PyTuple::new(self.0, cell.at.iter().map(key).collect::<PyResult<Vec<_>>>()?)?, value, cell.details.clone()))
    }

    fn value(self, (value, estimate): (Value, Option<Estimate>)) -> PyResult<Object<'py>> {
        match (&value, estimate) {
            (Value::Chance(number) | Value::Number(number), _) => fraction(self.0, number),
            (Value::Formula(formula), _) => self.formula(formula, None),
            (Value::EnclosedChance(enclosure) | Value::EnclosedNumber(enclosure), _) => self.enclosure(enclosure),
            (Value::Approximate(decimal), _) => self.make("_rounded", (decimal,)),
            (Value::Polynomial(polynomial), _) => {
                let terms = polynomial.terms().map(|(coefficient, power)| Ok((power, fraction(self.0, coefficient)?)));
                let terms = terms.collect::<PyResult<Vec<_>>>()?;
                self.make("Polynomial", (polynomial.to_string(), polynomial.latex(), polynomial.letter(), terms))
            }
            (Value::Unknown | Value::UnknownNumber, Some(it)) => {
                self.make("Estimate", (it.value, it.low, it.high, it.trials))
            }
            (Value::Unknown | Value::UnknownNumber, None) => Ok(self.0.None().into_bound(self.0)),
            _ => value.to_string().into_bound_py_any(self.0),
        }
    }

    fn formula(self, formula: &Formula, cell: Option<&Cell>) -> PyResult<Object<'py>> {
        let range = Vec::from_iter(cell.iter().flat_map(|cell| &cell.range).map(ToString::to_string));
        let caveat = cell.and_then(|cell| cell.caveat.clone());
        self.make("Formula", (formula.to_string(), formula.latex(), formula.symbols(), range, caveat))
    }

    fn enclosure(self, enclosure: &Enclosure) -> PyResult<Object<'py>> {
        self.make("Enclosure", (fraction(self.0, enclosure.low())?, fraction(self.0, enclosure.high())?))
    }

    fn outcome(self, outcome: &Outcome) -> PyResult<Object<'py>> {
        match outcome {
            Outcome::Number(number) | Outcome::AtLeast(number) | Outcome::AtMost(number) => plainest(self.0, number),
            Outcome::Formula(formula) => self.formula(formula, None),
            Outcome::Between(enclosure) => self.enclosure(enclosure),
            Outcome::Truth(truth) => truth.into_bound_py_any(self.0),
            Outcome::Tuple(parts) => {
                let parts = parts.iter().map(|part| self.outcome(part)).collect::<PyResult<Vec<_>>>()?;
                PyTuple::new(self.0, parts).map(Bound::into_any)
            }
            label => label.to_string().into_bound_py_any(self.0),
        }
    }

    fn distribution(self, spread: &Spread, mean: Option<Estimate>) -> PyResult<Object<'py>> {
        let outcomes = spread.outcomes();
        let viewed = |view| (0..outcomes.len()).map(move |row| spread.viewed(row, view));
        let column = |view| viewed(view).map(|chance| self.value(chance)).collect::<PyResult<Vec<_>>>();
        let chances = column(View::Exactly)?;
        // Python can add up fractions by itself, if they are wanted.
        let are_fractions =
            spread.exact.is_some() && chances.iter().all(|it| it.hasattr("denominator").unwrap_or(false));
        let running =
            (!are_fractions).then(|| Ok::<_, PyErr>((column(View::AtLeast)?, column(View::AtMost)?))).transpose()?;
        let moment = |moment: Option<Exact>| {
            let value = |moment: Exact| match (&moment, moment.as_fraction()) {
                (Exact::Formula(formula), _) => self.formula(formula, None),
                (_, number) => number.map(|number| fraction(self.0, number)).transpose()?.into_bound_py_any(self.0),
            };
            moment.map(value).transpose()
        };
        let moments = match &spread.exact {
            Some(exact) => (moment(exact.mean())?, moment(exact.variance())?),
            None => (Some(self.value((Value::UnknownNumber, mean))?), None),
        };
        let tails = (
            matches!(outcomes.first(), Some(Outcome::AtMost(_))),
            matches!(outcomes.last(), Some(Outcome::AtLeast(_))),
        );
        let outcomes = outcomes.iter().map(|outcome| self.outcome(outcome)).collect::<PyResult<Vec<_>>>()?;
        self.make("Distribution", (outcomes, chances, running, moments, tails))
    }
}
