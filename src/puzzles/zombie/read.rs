//! Reads a contest file.

use std::str::FromStr;

use super::{Contest, Spell};
use crate::support::error::{Error, Result, Span};

/// No number of this many digits is too large.
const SAFE_DIGITS: usize = 18;

impl FromStr for Contest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Contest> {
        let mut reader = Reader { text, at: 0 };
        let cases = reader.word(|reader| reader.digits(), || "the number of cases".into())?;
        let mut contest = Contest { fights: Vec::new(), spells: Vec::new() };
        for case in 1..=cases {
            let health = reader.word(Reader::signed, || format!("the zombie's health in case {case} of {cases}"))?;
            let count = reader.word(Reader::digits, || format!("the number of spells in case {case}"))?;
            for number in 1..=count {
                let spell = reader
                    .word(Reader::spell, || format!("spell {number} of {count} in case {case}, such as 2d6+1"))?;
                contest.spells.push(spell);
            }
            contest.fights.push((health, contest.spells.len()));
        }
        reader.skip(is_blank);
        if reader.at < text.len() {
            let help = "the first line gives the number of cases, and each case the number of its spells";
            return Err(reader.unexpected(&format!("the end of the file after case {cases}")).with_help(help));
        }
        Ok(contest)
    }
}

/// Only the order of the words counts, not the lines that they stand on.
struct Reader<'a> {
    text: &'a str,
    at: usize,
}

/// What a reader makes of a word: its value, or a fault more telling than that it is not what was expected.
type Read<T> = Result<T, Option<Error>>;

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

impl Reader<'_> {
    fn word<T>(&mut self, read: impl Fn(&mut Self) -> Read<T>, expected: impl Fn() -> String) -> Result<T> {
        self.skip(is_blank);
        let start = self.at;
        match read(self) {
            Ok(value) if self.peek().is_none_or(is_blank) => Ok(value),
            Err(Some(error)) => Err(error.at(Span::new(start, self.at))),
            _ => Err(Reader { at: start, ..*self }.unexpected(&expected())),
        }
    }

    fn unexpected(&self, expected: &str) -> Error {
        let word = self.text[self.at..].split(is_blank).next().unwrap_or_default();
        let found = if word.is_empty() { "the file ends".into() } else { format!("found `{word:.40}`") };
        Error::bad_input(format!("expected {expected}, but {found}")).at(Span::new(self.at, self.at + word.len()))
    }

    fn spell(&mut self) -> Read<Spell> {
        let dice = if matches!(self.peek(), Some('d' | 'D')) { 1 } else { self.digits()? };
        self.take(['d', 'D']).ok_or(None)?;
        let sides = self.digits()?;
        if sides == 0 {
            return Err(Some(Error::bad_input(format!("`{dice}d0` has no sides: a die needs at least one"))));
        }
        let end = self.at;
        self.skip(|c| c != '\n' && is_blank(c));
        let bonus = if matches!(self.peek(), Some('+' | '-' | '−' | '–')) {
            self.signed()?
        } else {
            self.at = end;
            0
        };
        Ok(Spell { dice, sides, bonus })
    }

    #[inline(always)]
    fn signed(&mut self) -> Read<i64> {
        let sign = self.take(['+', '-', '−', '–']);
        self.skip(|c| c != '\n' && is_blank(c));
        Ok(self.digits()? as i64 * if sign.is_some_and(|sign| sign != '+') { -1 } else { 1 })
    }

    #[inline(always)]
    fn digits(&mut self) -> Read<u64> {
        let (start, mut end, mut value) = (self.at, self.at, 0_u64);
        while let Some(digit @ b'0'..=b'9') = self.text.as_bytes().get(end) {
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            end += 1;
        }
        self.at = end;
        match end - start {
            0 => Err(None),
            1..=SAFE_DIGITS => Ok(value),
            _ => long_number(&self.text[start..end]),
        }
    }

    #[inline(always)]
    fn peek(&self) -> Option<char> {
        match *self.text.as_bytes().get(self.at)? {
            byte @ ..0x80 => Some(byte.into()),
            _ => self.text[self.at..].chars().next(),
        }
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self, any: [char; N]) -> Option<char> {
        self.peek().filter(|c| any.contains(c)).inspect(|c| self.at += c.len_utf8())
    }

    #[inline(always)]
    fn skip(&mut self, skipped: impl Fn(char) -> bool) {
        while let Some(c) = self.peek().filter(|&c| skipped(c)) {
            self.at += c.len_utf8();
        }
    }
}

#[cold]
fn long_number(digits: &str) -> Read<u64> {
    let too_large = |_| Some(Error::limit(format!("a number in a contest file is at most {}", i64::MAX)));
    digits.parse().map(i64::unsigned_abs).map_err(too_large)
}
