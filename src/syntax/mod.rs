//! From text to a checked tree.

pub(crate) mod built_in;
mod check;
mod deck_list;
mod dialect;
mod effect;
mod listing;
mod note;
mod parse;
mod reading;
pub(crate) mod tree;
mod walk;

pub(crate) use crate::support::suggestions::nearest;
pub use built_in::BuiltIn;
pub(crate) use deck_list::as_deck_list;
pub use dialect::Dialect;
pub use note::Note;
pub use parse::{Blank, Given};
pub(crate) use parse::{Parsed, Statement, Values, is_unfinished, parse, statements};
pub(crate) use reading::reading;

use rustc_hash::FxHashSet;

use crate::support::error::Result;

/// The checked tree of a program, and the notes on it in the order of its text.
pub(crate) fn checked(parsed: Parsed, source: &str, dialect: Dialect) -> Result<(tree::Tree, Vec<Note>)> {
    if let Some(fault) = parsed.blanks.iter().find_map(Blank::fault) {
        return Err(fault);
    }
    let (mut tree, mut notes) = (parsed.tree?, parsed.notes);
    notes.extend(check::check(&mut tree, source, dialect)?);
    notes.sort_by_key(|note| note.span().start);
    // Shorthands and sweeps copy parts of the tree.
    let mut seen = FxHashSet::default();
    notes.retain(|note| seen.insert((note.span(), note.message().to_string())));
    Ok((tree, notes))
}

pub(crate) fn built_in_names<'a>() -> impl Iterator<Item = &'a str> {
    BuiltIn::functions().map(|built_in| built_in.name())
}

/// The text of a span in full, to build a replacement from. Brackets around all of it are left out.
pub(crate) fn text(source: &str, span: crate::support::error::Span) -> &str {
    let text = &source[span.start..span.end];
    let is_enclosed = text.starts_with('(') && parse::enclosed_length(text, '(', ')') == Some(text.len());
    // Those of a tuple or a block are a part of it.
    if is_enclosed && !text.contains([',', ';', '\n']) { text[1..text.len() - 1].trim() } else { text }
}

/// The text of a span, on one line and short enough to quote in a message.
pub(crate) fn quote(source: &str, span: crate::support::error::Span) -> String {
    const LONGEST: usize = 40;
    let words = source[span.start..span.end].split_whitespace();
    let mut text: Vec<char> = words.flat_map(|word| [' '].into_iter().chain(word.chars())).take(LONGEST + 2).collect();
    if text.len() > LONGEST + 1 {
        text.splice(LONGEST - 2.., ['.'; 3]);
    }
    text.into_iter().skip(1).collect()
}
