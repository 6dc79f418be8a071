//! Errors and notes in the page's terms.

use std::ops::Range;

use oddsmith::{Error, Note, Remedy};
use serde_json::{Value as Json, json};

/// What the page has for a remedy.
pub fn control(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Simulate => "“Simulate”".into(),
        Remedy::Values => "the sliders".into(),
        Remedy::ValueFor(symbol) => format!("the slider for `{symbol}`"),
        Remedy::Fill(_) => "its field below the editor".into(),
        Remedy::Dialect(None) => "“Dialect”".into(),
        Remedy::Dialect(Some(name)) => format!("the dialect `{name}`"),
        Remedy::Independent => "independent desks".into(),
        Remedy::View => "“At least” and “At most”".into(),
        Remedy::AllRows => "“Every row”".into(),
        Remedy::AllFractions => "“Long fractions”".into(),
        Remedy::Approximate => "“Quick bounds”".into(),
        Remedy::Guess => "“Guess a formula”".into(),
        Remedy::Plot => "the picture".into(),
        Remedy::Ends => "“End columns”".into(),
        Remedy::Works => "“Works column”".into(),
        Remedy::Fails => "“Fails column”".into(),
        Remedy::NoChances => "`none` as the “Works column”".into(),
        Remedy::NodeWorks => "“Node attribute”".into(),
        Remedy::NoNodeChances => "`none` as the “Node attribute”".into(),
        Remedy::MergeRepeats => "“Merge repeats”".into(),
        Remedy::KeepRepeats => "“Keep repeats”".into(),
        _ => "oddsmith’s command-line tool".into(),
    }
}

pub fn error(error: &Error, source: &str) -> Json {
    json!({
        "message": error.message(),
        "help": error.advice().map(|advice| advice.worded(&control)),
        "span": error.span().map(|span| in_utf16(span, source)),
        "line": error.span().filter(|_| source.contains('\n')).map(|span| line_of(span.start, source)),
        "canSimulate": error.remedy() == Some(&Remedy::Simulate),
        "dialect": if let Some(Remedy::Dialect(name)) = error.remedy() { *name } else { None },
    })
}

pub fn note(note: &Note, source: &str) -> Json {
    json!({ "message": note.advice().worded(&control), "span": in_utf16(note.span(), source) })
}

/// What is missing at the very end is on the last line that has something in it.
fn line_of(place: usize, source: &str) -> usize {
    source.trim_end().bytes().take(place).filter(|&byte| byte == b'\n').count() + 1
}

/// JavaScript counts places in a text so.
fn in_utf16(span: Range<usize>, source: &str) -> [usize; 2] {
    [span.start, span.end].map(|end| source[..source.floor_char_boundary(end)].encode_utf16().count())
}
