//! Refusals and notes in Python's terms.

use oddsmith::{Advice, Error, ErrorKind, Remedy};
use pyo3::prelude::*;

/// What the package has for a remedy.
pub fn control(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Simulate => "`simulate`".into(),
        Remedy::MaxMemory => "`max_memory=`".into(),
        Remedy::TimeLimit => "`timeout=`".into(),
        Remedy::Values => "keyword arguments".into(),
        Remedy::ValueFor(symbol) => format!("`{symbol}=Fraction(1, 2)` or `{symbol}=6`"),
        Remedy::Fill(name) if name.chars().all(|c| c.is_alphanumeric() || c == '_') => format!("`{name}=`"),
        Remedy::Fill(name) => format!("`values={{{name:?}: ...}}`"),
        Remedy::Dialect(None) => "`dialect=`".into(),
        Remedy::Dialect(Some(name)) => format!("`dialect={name:?}`"),
        Remedy::Approximate => "`approx=True`".into(),
        Remedy::Guess => "`guess=True`".into(),
        Remedy::Independent => "`independent=True`".into(),
        Remedy::AllRows => "`.table(every_row=True)`".into(),
        Remedy::AllFractions => "`.table(exact=True)`".into(),
        Remedy::Plot => "`.plot()`".into(),
        Remedy::Ends => "`ends=(A, B)`".into(),
        Remedy::Works => "`works=`".into(),
        Remedy::Fails => "`fails=`".into(),
        Remedy::NoChances => "`works=\"none\"`".into(),
        Remedy::NodeWorks => "`node_works=`".into(),
        Remedy::NoNodeChances => "`node_works=\"none\"`".into(),
        Remedy::MergeRepeats => "`repeats=\"merge\"`".into(),
        Remedy::KeepRepeats => "`repeats=\"keep\"`".into(),
        _ => "the `oddsmith` command".into(),
    }
}

/// `source` is the text that the error's span points into.
pub fn raised(py: Python, error: &Error, source: &str) -> PyErr {
    let class = match (error.kind(), error.remedy()) {
        (ErrorKind::BadInput, _) => "BadInput",
        (ErrorKind::NoAnswer, _) => "NoAnswer",
        (ErrorKind::NotExact, _) => "NotExact",
        (ErrorKind::NeedsNumber, _) => "NeedsNumber",
        (ErrorKind::Limit, _) if error.is_out_of_memory() => "MemoryLimit",
        (ErrorKind::Limit, remedy) if error.work().is_some() || remedy == Some(&Remedy::TimeLimit) => "TimeLimit",
        (ErrorKind::Limit, _) => "Limit",
        _ => "Error",
    };
    let characters = |bytes: usize| source[..source.floor_char_boundary(bytes)].chars().count();
    let span = error.span().filter(|_| !source.is_empty()).map(|span| (characters(span.start), characters(span.end)));
    let help = error.advice().map(|advice| advice.worded(&control));
    let arguments = (error.message(), help, span.map(|_| source), span);
    let made = py.import("oddsmith._errors").and_then(|errors| errors.getattr(class)?.call1(arguments));
    let replacements = error.advice().into_iter().flat_map(Advice::replacements).filter(|_| !source.is_empty());
    let corrections = Vec::from_iter(replacements.map(|replacement| replacement.apply(source)));
    let made = made.and_then(|made| made.setattr("corrections", corrections).map(|()| made));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

pub trait Raising<T> {
    /// For an error that points into `source`.
    fn within(self, py: Python, source: &str) -> PyResult<T>;
}

impl<T> Raising<T> for oddsmith::Result<T> {
    fn within(self, py: Python, source: &str) -> PyResult<T> {
        self.map_err(|error| raised(py, &error, source))
    }
}
