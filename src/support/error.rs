//! The one error type.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use crate::support::hint::{Advice, Remedy};

/// The result of anything that oddsmith may refuse.
///
/// ```
/// let half: oddsmith::Result<oddsmith::Fraction> = "1/2".parse();
/// assert!(half.is_ok());
/// ```
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no result.
///
/// ```
/// use oddsmith::{ErrorKind, Fraction};
/// assert_eq!("half".parse::<Fraction>().unwrap_err().kind(), ErrorKind::BadInput);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The program, file or value is malformed.
    BadInput,
    /// The question is well formed, but has no answer, or no formula for one.
    NoAnswer,
    /// There may well be an answer, but none can be given exactly. [`Program::simulate`](crate::Program::simulate)
    /// estimates it.
    NotExact,
    /// A symbol stands where only a number will do. [`Program::at`](crate::Program::at) gives it one.
    NeedsNumber,
    /// The work would pass the memory or time budget, or a fixed limit.
    Limit,
    /// [`Context::cancel`](crate::Context::cancel) was called.
    Cancelled,
}

/// A refusal: its kind, its cause, and where they are known its place and a way out.
///
/// ```
/// let error = "0,4".parse::<oddsmith::Fraction>().unwrap_err();
/// assert_eq!(error.message(), "`0,4` is not a number");
/// assert!(error.help().unwrap().contains("0.4"));
/// assert_eq!(error.span(), None);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    help: Option<Advice>,
    span: Option<Span>,
    work: Option<Duration>,
    cause: Option<Cause>,
}

/// Refusals that another method may get past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    NeverStops,
    /// There are endlessly many states.
    Endless,
    /// A call needs its own result.
    Circular,
    /// A symbol stands where this method needs a number.
    Symbol,
    /// A tuple stands where this method needs a number.
    Tuple,
    Memory,
}

/// A stretch of source text, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start, end }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span::new(self.start, last.end)
    }

    /// The empty span at its end.
    pub fn after(self) -> Span {
        Span::new(self.end, self.end)
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.start < other.end && other.start < self.end
    }
}

impl From<Span> for Range<usize> {
    fn from(span: Span) -> Range<usize> {
        span.start..span.end
    }
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error(Box::new(Details { kind, message: message.into(), help: None, span: None, work: None, cause: None }))
    }

    pub(crate) fn bad_input(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::BadInput, message)
    }

    pub(crate) fn no_answer(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::NoAnswer, message)
    }

    pub(crate) fn not_exact(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::NotExact, message).with_help(Remedy::Simulate.advise("estimate it with {}"))
    }

    pub(crate) fn limit(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Limit, message)
    }

    /// Places the error, unless it has a place already: the innermost one is the most telling.
    pub(crate) fn at(mut self, span: Span) -> Error {
        self.0.span.get_or_insert(span);
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<Advice>) -> Error {
        self.0.help = Some(help.into());
        self
    }

    #[cfg(feature = "report")]
    pub(crate) fn prefixed(mut self, lead: &str) -> Error {
        self.0.message.insert_str(0, lead);
        self
    }

    #[cfg(feature = "report")]
    pub(crate) fn moved_to(mut self, span: Span) -> Error {
        self.0.span = Some(span);
        self
    }

    pub(crate) fn because(mut self, cause: Cause) -> Error {
        self.0.cause = Some(cause);
        self
    }

    pub(crate) fn cause(&self) -> Option<Cause> {
        self.0.cause
    }

    pub(crate) fn needing(mut self, seconds: f64) -> Error {
        self.0.work = Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        self
    }

    pub(crate) fn with_ways_to_numbers(self) -> Error {
        let sentence = "for numbers, use {} or sweep with `for`; {} fits a formula to those, with no proof";
        self.with_help(Advice::naming(sentence, &[Remedy::Values, Remedy::Guess])).because(Cause::Symbol)
    }

    /// Whether the limit that it has met is the budget of memory.
    pub fn is_out_of_memory(&self) -> bool {
        self.cause() == Some(Cause::Memory)
    }

    /// Whether it is a symbol that is in the way.
    pub(crate) fn wants_numbers(&self) -> bool {
        self.cause() == Some(Cause::Symbol)
    }

    /// Whether room or time has run out, which says nothing about the question.
    pub(crate) fn is_over_budget(&self) -> bool {
        matches!(self.kind(), ErrorKind::Limit | ErrorKind::Cancelled)
    }

    /// Whether a sound question was refused, and not for want of room or time.
    pub(crate) fn is_unanswerable(&self) -> bool {
        matches!(self.kind(), ErrorKind::NoAnswer | ErrorKind::NotExact | ErrorKind::NeedsNumber)
    }

    /// Whether there may be an answer, and bounds on it, though none is found exactly.
    pub(crate) fn is_beyond_exact(&self) -> bool {
        self.kind() == ErrorKind::NotExact || self.cause() == Some(Cause::Endless)
    }

    /// Which kind of refusal this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to try instead.
    pub fn help(&self) -> Option<&str> {
        self.advice().map(Advice::text)
    }

    /// The same, for an interface to word in its own terms.
    pub fn advice(&self) -> Option<&Advice> {
        self.0.help.as_ref()
    }

    /// The setting that may get past it.
    pub fn remedy(&self) -> Option<&Remedy> {
        self.advice()?.remedy()
    }

    /// The bytes at fault, in the text that was parsed.
    pub fn span(&self) -> Option<Range<usize>> {
        self.0.span.map(Range::from)
    }

    /// The processor time that was forecast, if that is why the work was refused.
    ///
    /// ```
    /// use oddsmith::{Context, Percolation};
    /// let error = Percolation::new(16, 16).max_work(1.0).counts(&Context::new()).unwrap_err();
    /// assert!(error.work().unwrap().as_secs() > 1);
    /// ```
    pub fn work(&self) -> Option<Duration> {
        self.0.work
    }
}

pub(crate) fn no_formula(reason: &str) -> Error {
    Error::no_answer(format!("no formula can be derived: {reason}")).with_ways_to_numbers()
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())?;
        self.help().map_or(Ok(()), |help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Error {}
