//! Why a run ends without an answer, and how that is shown.

use std::io::{self, Write};
use std::ops::Range;

use crate::report::{clip, harmless};
use crate::{Advice, Error, ErrorKind, Remedy};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use clap::builder::styling::{AnsiColor, Style};

use crate::cli::budget::progress;
use crate::cli::source::Source;

/// The exit statuses of a run that gives no answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Other = 1,
    BadInput = 2,
    Limit = 3,
}

#[derive(Debug)]
pub struct Failure {
    pub status: Status,
    message: String,
    help: Option<String>,
    excerpt: Option<String>,
}

impl Failure {
    pub fn new(status: Status, message: impl Into<String>) -> Failure {
        Failure { status, message: message.into(), help: None, excerpt: None }
    }

    pub fn bad_input(message: impl Into<String>) -> Failure {
        Failure::new(Status::BadInput, message)
    }

    /// A panic, whose own message has been printed.
    pub fn fault() -> Failure {
        Failure::new(Status::Other, "this is a fault in oddsmith").with_help("please report it, with the question")
    }

    pub fn io(status: Status, action: impl AsRef<str>, error: &io::Error) -> Failure {
        let cause = error.to_string();
        Failure::new(status, format!("{}: {}", action.as_ref(), cause.split(" (os error").next().unwrap_or_default()))
    }

    /// An error whose span points into `source`.
    pub fn within<'a>(source: impl Into<Option<&'a Source>>, error: Error) -> Failure {
        let place = source.into().filter(|source| !source.text.trim().is_empty()).zip(error.span());
        Failure { excerpt: place.map(|(source, span)| excerpt(source, span)), ..error.into() }
    }

    pub fn with_help(self, help: impl Into<String>) -> Failure {
        Failure { help: Some(help.into()), ..self }
    }

    pub fn print(&self) {
        tell("error", AnsiColor::Red, &self.message, self.excerpt.as_deref());
        if let Some(help) = &self.help {
            tell("help", AnsiColor::Cyan, help, None);
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let status = match error.kind() {
            ErrorKind::BadInput | ErrorKind::NoAnswer | ErrorKind::NotExact | ErrorKind::NeedsNumber => {
                Status::BadInput
            }
            ErrorKind::Limit => Status::Limit,
            _ => Status::Other,
        };
        Failure { help: error.advice().map(|advice| advice.worded(&flag)), ..Failure::new(status, error.message()) }
    }
}

/// What the command line has for a remedy.
pub fn flag(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Simulate => "--simulate".into(),
        Remedy::MaxMemory => "--max-memory".into(),
        Remedy::Values => "--at".into(),
        Remedy::ValueFor(symbol) => format!("`--at {symbol}=1/2` or `--at {symbol}=6`"),
        Remedy::Fill(name) if name.contains(|c: char| !c.is_alphanumeric() && !"._-".contains(c)) => {
            format!("`--at '{name}=VALUE'`")
        }
        Remedy::Fill(name) => format!("`--at {name}=VALUE`"),
        Remedy::Dialect(None) => "`--dialect`".into(),
        Remedy::Dialect(Some(name)) => format!("`--dialect {name}`"),
        Remedy::TimeLimit => "--timeout".into(),
        Remedy::Wait | Remedy::AllFractions => "--exact".into(),
        Remedy::Guess => "--guess".into(),
        Remedy::Approximate => "--approx".into(),
        Remedy::Independent => "--occupancy independent".into(),
        Remedy::View => "--view".into(),
        Remedy::Polynomial => "--polynomial".into(),
        Remedy::Plot => "--plot".into(),
        Remedy::AllRows => "--all".into(),
        Remedy::Ends => "`--ends A B`".into(),
        Remedy::Works => "`--works COLUMN`".into(),
        Remedy::Fails => "`--fails COLUMN`".into(),
        Remedy::NoChances => "`--works none`".into(),
        Remedy::NodeWorks => "`--node-works ATTRIBUTE`".into(),
        Remedy::NoNodeChances => "`--node-works none`".into(),
        Remedy::MergeRepeats => "`--repeats merge`".into(),
        Remedy::KeepRepeats => "`--repeats keep`".into(),
    }
}

/// Prints a remark on standard error, with the place that it is about.
pub fn note(message: &str, place: Option<(&Source, Range<usize>)>) {
    tell("note", AnsiColor::Yellow, message, place.map(|(source, span)| excerpt(source, span)).as_deref());
}

pub fn advise(advice: &Advice) {
    note(&advice.worded(&flag), None);
}

fn tell(kind: &str, colour: AnsiColor, message: &str, excerpt: Option<&str>) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let message = harmless(message);
    // Nothing is left to do if standard error is closed.
    let text = format!("{style}{kind}:{style:#} {}\n{}", clip(&message, 2000), excerpt.unwrap_or_default());
    let _ = progress::aside(|| anstream::stderr().write_all(text.as_bytes()));
}

/// The line where `span` starts, with carets under the span. Of a long line, only the part around it.
fn excerpt(source: &Source, span: Range<usize>) -> String {
    const MOST_MARKED: usize = 72;
    let text = &source.text;
    // What is missing at the very end is shown on the last line that has something in it.
    let start = text.floor_char_boundary(span.start.min(text.trim_end().len()));
    let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
    let end = text.floor_char_boundary(span.end.clamp(start, line_end.min(start + MOST_MARKED)));

    let snippet = Snippet::source(&text[line_start..line_end])
        .line_start(text[..start].matches('\n').count() + 1)
        .path(harmless(source.file.as_deref().unwrap_or("input")))
        .annotation(AnnotationKind::Primary.span(start - line_start..end - line_start));
    let drawn = Renderer::plain().term_width(120).render(&[Group::with_level(Level::ERROR).element(snippet)]);
    // The renderer lets some control codes through, and counts one column for each.
    drawn.lines().map(|line| format!("{}\n", harmless(&line.replace(char::is_control, "\u{fffd}")))).collect()
}
