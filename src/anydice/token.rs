//! AnyDice's text as tokens. A change of class ends one, so `NdX` is three.

use crate::support::error::{Error, Result, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Number(i64),
    Variable(&'a str),
    Word(&'a str),
    Text(&'a str),
    /// Punctuation, or an operator. `d` is always one.
    Sign(&'a str),
    End,
}

const SIGNS: [&str; 27] = [
    "!=", "<=", ">=", "+", "-", "*", "/", "^", "@", "#", "!", "=", "<", ">", "&", "|", "(", ")", "[", "]", "{", "}",
    ",", ":", ".", "?", "−",
];
const QUOTES: [char; 3] = ['"', '“', '”'];

pub fn tokens(source: &str) -> Result<Vec<(Token<'_>, Span)>> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let run = |belongs: fn(char) -> bool| &rest[..rest.find(|c| !belongs(c)).unwrap_or(rest.len())];
        let here = Span::new(start, start + first.len_utf8());
        let unclosed = |what: &str, mark: char| {
            Error::bad_input(format!("this {what} is never closed")).with_help(format!("end it with `{mark}`")).at(here)
        };
        let (token, length) = match first {
            _ if first.is_whitespace() || matches!(first, '\u{feff}' | '\u{200b}') => (None, first.len_utf8()),
            '\\' => (None, rest[1..].find('\\').ok_or_else(|| unclosed("comment", '\\'))? + 2),
            '"' | '“' => {
                // A word processor curls both quotes, but a straight one may hold curled ones.
                let (inside, closers) = (&rest[first.len_utf8()..], if first == '"' { &QUOTES[..1] } else { &QUOTES });
                let (end, closer) = inside.match_indices(closers).next().ok_or_else(|| unclosed("name", '"'))?;
                (Some(Token::Text(&inside[..end])), first.len_utf8() + end + closer.len())
            }
            '0'..='9' => {
                let digits = run(|c| c.is_ascii_digit());
                let too_long = |_| {
                    Error::bad_input("this number does not fit AnyDice's 64 bits")
                        .at(Span::new(start, start + digits.len()))
                };
                (Some(Token::Number(digits.parse().map_err(too_long)?)), digits.len())
            }
            'A'..='Z' | '_' => {
                let name = run(|c| c.is_ascii_uppercase() || c == '_');
                (Some(Token::Variable(name)), name.len())
            }
            'a'..='z' => {
                let word = run(|c| c.is_ascii_lowercase());
                (Some(if word == "d" { Token::Sign(word) } else { Token::Word(word) }), word.len())
            }
            _ => match SIGNS.into_iter().find(|sign| rest.starts_with(sign)) {
                Some(sign) => (Some(Token::Sign(if sign == "−" { "-" } else { sign })), sign.len()),
                None => return Err(stray(first).at(here)),
            },
        };
        tokens.extend(token.map(|token| (token, Span::new(start, start + length))));
        start += length;
    }
    tokens.push((Token::End, Span::new(start, start)));
    Ok(tokens)
}

fn stray(character: char) -> Error {
    let error = Error::bad_input(format!("`{}` means nothing in AnyDice", character.escape_debug()));
    match character {
        '%' => error.with_help("write `d100` for percentile dice, and `A - A / B * B` for a remainder"),
        ';' => error.with_help("statements need nothing between them"),
        '\'' => error.with_help("a name goes in double quotes"),
        _ => error,
    }
}
