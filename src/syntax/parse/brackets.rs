//! Tells the meanings of a square bracket apart by what stands before it: `2d6[fire]` is a tag, `[[2d6]]` an inline
//! roll, `hp[2]` an index and `[1, 2]` a list.

use super::cursor::is_word;
use super::dice::starts_dice;
use super::names::RESERVED;

/// Brackets are looked into for this far. The parser refuses any that lie deeper.
const DEEPEST: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Square {
    Tag,
    Inline,
    /// Or an index.
    List,
}

/// Follows the brackets of a text as it grows.
#[derive(Default)]
pub struct Brackets {
    open: Vec<Open>,
    /// The length of the text after the latest bracket that closed what may have members.
    indexable: Option<usize>,
}

#[derive(Default)]
struct Open {
    is_round: bool,
    may_have_members: bool,
}

impl Brackets {
    /// The meaning of the bracket that `rest` starts with, after `text`.
    pub fn square(&self, text: &str, rest: &str) -> Square {
        let before = text.trim_end_matches(' ');
        let word = last_word(before);
        let is_index = self.indexable == Some(before.len()) || ends_in_name(before);
        let is_touching = is_index && before.len() == text.len() && word != "d";
        if !is_touching && self.open.len() < DEEPEST && is_inline(rest) {
            Square::Inline
        } else if is_index {
            Square::List
        } else if before.ends_with([')', '}', ']', '"', '%', '!']) || !word.is_empty() && !is_keyword(word) {
            Square::Tag
        } else {
            Square::List
        }
    }

    /// Takes note of a character that is about to be added to `text`.
    pub fn pass(&mut self, text: &str, character: char, square: Option<Square>) {
        match character {
            '(' => self.open.push(Open { is_round: true, may_have_members: ends_in_name(text.trim_end_matches(' ')) }),
            '[' if square == Some(Square::Tag) => {}
            '[' if square == Some(Square::Inline) => self.open.extend([Open::default(), Open::default()]),
            '{' | '[' => self.open.push(Open { is_round: false, may_have_members: square == Some(Square::List) }),
            ',' if let Some(tuple) = self.open.last_mut() => tuple.may_have_members |= tuple.is_round,
            ')' | '}' | ']' if self.open.pop().is_some_and(|it| it.may_have_members) => {
                self.indexable = Some(text.len() + 1)
            }
            _ => {}
        }
    }
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word).len()..]
}

fn is_keyword(word: &str) -> bool {
    RESERVED.iter().any(|keyword| keyword.eq_ignore_ascii_case(word)) && !["true", "false"].contains(&word)
}

/// Dice and their modifiers are made of letters too.
fn ends_in_name(text: &str) -> bool {
    let word = last_word(text);
    let before = &text[..text.len() - word.len()];
    let is_modifier = before.ends_with([')', '}', ']', '!']) || before.ends_with("d%");
    word.starts_with(|c: char| !c.is_ascii_digit()) && !is_modifier && !starts_dice(word) && !is_keyword(word)
}

/// `[[` opens a list of lists if the inner bracket holds several things, or is not all that the outer one holds.
fn is_inline(text: &str) -> bool {
    let Some(inside) = text.strip_prefix("[[") else { return false };
    let mut depth = 0usize;
    for (place, character) in inside.char_indices() {
        match (character, depth) {
            (',' | ':', 0) => return false,
            ('.', 0) if inside[place..].starts_with("..") => return false,
            (' ', 0) if inside[place..].starts_with(" for ") => return false,
            (']', 0) => return inside[place..].starts_with("]]") || !inside[place + 1..].contains(']'),
            ('(' | '{' | '[', _) => depth += 1,
            (')' | '}' | ']', _) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    true
}
