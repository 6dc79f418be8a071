//! Errors and notes in the page's terms.

use std::ops::Range;

use oddsmith::{Advice, Error, Note, Remedy};
use serde_json::{Value as Json, json};

/// What a page has for a remedy. It is empty if the page has nothing.
pub type Control = fn(&Remedy) -> String;

pub fn calculator(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Simulate => "“Simulate”".into(),
        Remedy::Values => "the sliders".into(),
        Remedy::ValueFor(symbol) => format!("the slider for `{symbol}`"),
        Remedy::Fill(_) => "its field below the editor".into(),
        Remedy::Dialect(None) => "“Dialect”".into(),
        Remedy::Dialect(Some("default")) => "the dialect `oddsmith`".into(),
        Remedy::Dialect(Some(name)) => format!("the dialect `{name}`"),
        Remedy::AllRows => "“Every row”".into(),
        Remedy::AllFractions => "“Long fractions”".into(),
        Remedy::Approximate => "“Quick bounds”".into(),
        Remedy::Guess => "“Guess a formula”".into(),
        _ => String::new(),
    }
}

pub fn network(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Ends => "“One end” and “Other end”".into(),
        Remedy::Works => "“Works column”".into(),
        Remedy::Fails => "“Fails column”".into(),
        Remedy::NoChances => "`none` as the “Works column”".into(),
        Remedy::NodeWorks => "“Node attribute”".into(),
        Remedy::NoNodeChances => "`none` as the “Node attribute”".into(),
        Remedy::MergeRepeats => "“Merge repeats”".into(),
        Remedy::KeepRepeats => "“Keep repeats”".into(),
        _ => puzzle(remedy),
    }
}

pub fn puzzle(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Simulate => "“Simulate”".into(),
        _ => office(remedy),
    }
}

pub fn office(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Independent => "“each desk with chance p”".into(),
        Remedy::AllFractions => "the CSV file".into(),
        _ => String::new(),
    }
}

/// For what is copied or downloaded, and so leaves the page's controls behind.
pub fn nothing(_: &Remedy) -> String {
    String::new()
}

pub fn error(error: &Error, source: &str, control: Control) -> Json {
    let line = error.span().filter(|_| source.contains('\n')).map(|span| line_of(span.start, source));
    let message = error.message();
    json!({
        "message": line.and_then(|line| message.strip_prefix(&format!("line {line}: "))).unwrap_or(message),
        "help": error.advice().map(|advice| advice.worded(&control)),
        "span": error.span().map(|span| in_utf16(span, source)),
        "line": line,
        "canSimulate": error.remedy() == Some(&Remedy::Simulate),
        "dialect": error.advice().and_then(dialect),
        "fixes": error.advice().map(|advice| fixes(advice, source)),
    })
}

pub fn note(note: &Note, source: &str) -> Json {
    json!({
        "message": note.advice().worded(&calculator),
        "span": in_utf16(note.span(), source),
        "dialect": dialect(note.advice()),
        "fixes": fixes(note.advice(), source),
    })
}

fn dialect(advice: &Advice) -> Option<&'static str> {
    if let Some(Remedy::Dialect(name)) = advice.remedy() { Some(name.unwrap_or("default")) } else { None }
}

fn fixes(advice: &Advice, source: &str) -> Json {
    advice.replacements().iter().map(|it| json!({ "label": it.to_string(), "text": it.apply(source) })).collect()
}

/// What is missing at the very end is on the last line that has something in it.
fn line_of(place: usize, source: &str) -> usize {
    source.trim_end().bytes().take(place).filter(|&byte| byte == b'\n').count() + 1
}

/// JavaScript counts places in a text so.
fn in_utf16(span: Range<usize>, source: &str) -> [usize; 2] {
    [span.start, span.end].map(|end| source[..source.floor_char_boundary(end)].encode_utf16().count())
}
