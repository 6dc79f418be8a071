//! A chat fills in a message's blanks before it looks for rolls, so a choice may hold a roll, or open one.

use std::ops::Range;

use super::blank::Blank;
use super::cursor::{DEEPEST_BLANK, LONGEST_SOURCE, Pasted, Piece};
use crate::support::error::Span;

/// A message with those of its blanks filled in that decide where its rolls are.
#[derive(Default)]
pub struct Expansion {
    pub text: String,
    pub blanks: Vec<Blank>,
    /// They cover the text, in order.
    stretches: Vec<Stretch>,
}

struct Stretch {
    place: Range<usize>,
    /// In the source: this very text, or the blank that it is a part of.
    origin: Span,
    is_filled: bool,
}

impl Expansion {
    pub fn of(source: &str, pasted: Pasted) -> Expansion {
        let mut expansion = Expansion::default();
        expansion.add(source, &[], source, pasted);
        expansion
    }

    /// `text` is the source, or else what fills the last of the blanks in `filling`.
    fn add(&mut self, text: &str, filling: &[Span], source: &str, pasted: Pasted) {
        let mut copied = 0;
        for blank in Blank::all(text, pasted.dialect) {
            let own = blank.span;
            if own.start < copied || filling.len() == DEEPEST_BLANK || self.text.len() > LONGEST_SOURCE {
                continue;
            }
            let blank = blank.placed(filling.first().copied().unwrap_or(own), source, pasted);
            let Some(value) = blank.text().filter(|_| blank.shapes_message()) else { continue };
            self.copy(text, copied..own.start, filling);
            let filling = [filling, &[blank.span]].concat();
            self.blanks.push(blank);
            self.add(&value, &filling, source, pasted);
            copied = own.end;
        }
        self.copy(text, copied..text.len(), filling);
    }

    fn copy(&mut self, text: &str, part: Range<usize>, filling: &[Span]) {
        let (start, origin) = (self.text.len(), filling.first().copied().unwrap_or(Span::new(part.start, part.end)));
        self.text += &text[part];
        self.stretches.push(Stretch { place: start..self.text.len(), origin, is_filled: !filling.is_empty() });
    }

    pub fn pieces(&self, part: Range<usize>) -> Vec<Piece<'_>> {
        let first = self.stretches.partition_point(|stretch| stretch.place.end < part.start);
        let mut pieces = Vec::new();
        for Stretch { place, origin, is_filled } in
            self.stretches[first..].iter().take_while(|it| it.place.start <= part.end)
        {
            let (start, end) = (part.start.max(place.start), part.end.min(place.end));
            match is_filled {
                _ if start == end && !part.is_empty() => {}
                true => pieces.push(Piece::Filled(&self.text[start..end], *origin)),
                false => {
                    pieces.push(Piece::Written(origin.start + start - place.start..origin.start + end - place.start))
                }
            }
        }
        pieces
    }

    /// Where this part of the text came from.
    pub fn origin(&self, part: Range<usize>) -> Span {
        let spans = self.pieces(part).into_iter().map(|piece| match piece {
            Piece::Written(part) => Span::new(part.start, part.end),
            Piece::Filled(_, blank) => blank,
        });
        spans.reduce(Span::to).unwrap_or_default()
    }
}
