//! Values that follow one formula here and another there.
//!
//! A choice between two values is a letter like any other, so arithmetic need not know of it. Only for printing are the
//! choices in a formula drawn out into one list of pieces.

use std::cmp::Ordering;

use super::Bounds;
use super::alphabet::{Alphabet, Meaning};
use crate::exact::Ratio;

/// That `subject` is the number `bound`, or else lies on that `side` of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub subject: Ratio,
    pub side: Ordering,
    pub bound: Ratio,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    pub condition: Condition,
    pub then: Ratio,
    pub otherwise: Ratio,
}

/// The first piece whose condition holds gives the value. The last has none.
pub struct Piece {
    pub condition: Option<Condition>,
    pub value: Ratio,
}

impl Condition {
    /// That `difference` is 0 or lies on that `side` of it, as a person would say it: `n <= 3` for `2*n - 6`.
    pub fn new(difference: &Ratio, side: Ordering) -> Condition {
        if difference.is_number() || difference.denominator().last_letter().is_some() {
            return Condition { subject: difference.clone(), side, bound: Ratio::ZERO };
        }
        let constant = difference.constant_term();
        let rest = difference - &constant;
        let scale = Ratio::new(&rest.numerator().content().with_sign_of(rest.numerator()), rest.denominator());
        let side = if scale.is_negative() { side.reverse() } else { side };
        Condition { subject: rest / &scale, side, bound: -&constant / scale }
    }

    /// Whether it holds where its subject is this number.
    pub fn admits(&self, number: &Ratio) -> bool {
        [Ordering::Equal, self.side].contains(&number.cmp(&self.bound))
    }

    /// As it is written, with what its subject takes away on the right.
    pub(super) fn sides(&self) -> [Ratio; 2] {
        let mut taken = Ratio::ZERO;
        for (number, powers) in self.subject.numerator().terms().into_iter().filter(|term| term.0 < 0.into()) {
            let (letters, powers): (Vec<_>, Vec<_>) = powers.into_iter().unzip();
            taken = taken - Ratio::new(&number.into(), self.subject.denominator()) * Ratio::monomial(&letters, &powers);
        }
        [&self.subject + &taken, &self.bound + taken]
    }

    pub(super) fn implies(&self, other: &Condition) -> bool {
        self.subject == other.subject && other.admits(&self.bound) && [Ordering::Equal, other.side].contains(&self.side)
    }

    fn excludes(&self, other: &Condition) -> bool {
        self.subject == other.subject && !other.admits(&self.bound) && !self.admits(&other.bound)
    }
}

impl Alphabet {
    pub fn choice(&mut self, condition: Condition, then: Ratio, otherwise: Ratio) -> Ratio {
        if then == otherwise { then } else { self.atom(Meaning::Choice(Choice { condition, then, otherwise })) }
    }

    /// With each choice made whose condition `decide` knows about. `None` if that divides by zero.
    pub fn decided(&self, ratio: &Ratio, decide: &mut dyn FnMut(&Condition) -> Option<bool>) -> Option<Ratio> {
        let mut result = ratio.clone();
        for (letter, meaning) in self.meanings.iter().enumerate().rev() {
            if let Meaning::Choice(choice) = meaning
                && result.mentions(letter)
                && let Some(holds) = decide(&choice.condition)
            {
                result = result.substitute(letter, if holds { &choice.then } else { &choice.otherwise })?;
            }
        }
        Some(result)
    }

    /// A piece may have pieces of its own, by another subject. One that divides by zero has no value, and is left out.
    pub fn pieces(&self, ratio: &Ratio) -> Vec<Piece> {
        let (mut pieces, mut past, mut rest) =
            (Vec::new(), Vec::new(), self.decided(ratio, &mut |it| self.by_range(it)));
        while let Some(ratio) = rest.take() {
            let Some(condition) = self.narrowest(&ratio) else {
                pieces.push(Piece { condition: None, value: ratio });
                break;
            };
            let is_past = |past: &[&Condition], other: &Condition| past.iter().any(|it| other.implies(it));
            let value = self.decided(&ratio, &mut |other| {
                if condition.implies(other) {
                    Some(true)
                } else {
                    (condition.excludes(other) || is_past(&past, other)).then_some(false)
                }
            });
            let value = value.and_then(|value| self.given_that(condition, value)).map(|value| {
                let symbol =
                    self.as_symbol(&condition.subject).filter(|_| condition.side.is_eq() && !value.is_number());
                let there = symbol.and_then(|symbol| self.clone().substitute(&value, symbol, &condition.bound));
                there.filter(Ratio::is_number).unwrap_or(value)
            });
            pieces.extend(value.map(|value| Piece { condition: Some(condition.clone()), value }));
            past.push(condition);
            rest = self.decided(&ratio, &mut |other| is_past(&past, other).then_some(false));
        }
        for place in (1..pieces.len()).rev() {
            let (piece, next) = (&pieces[place - 1], &pieces[place]);
            let condition = piece.condition.as_ref().expect("only the last piece has no condition");
            if next.condition.as_ref().is_none_or(|next| condition.implies(next))
                && self.given_that(condition, next.value.clone()).as_ref() == Some(&piece.value)
            {
                pieces.remove(place - 1);
            }
        }
        if pieces.is_empty() { vec![Piece { condition: None, value: ratio.clone() }] } else { pieces }
    }

    /// Whether it holds throughout the range, or nowhere in it.
    fn by_range(&self, condition: &Condition) -> Option<bool> {
        let mut bounds = self.range.iter().flat_map(Bounds::conditions);
        bounds.find_map(|it| if it.implies(condition) { Some(true) } else { it.excludes(condition).then_some(false) })
    }

    /// Of the conditions that `ratio` hangs on, the one to ask first: single values, and then from the ends inwards.
    fn narrowest(&self, ratio: &Ratio) -> Option<&Condition> {
        let conditions = self.meanings.iter().enumerate().filter_map(|(letter, meaning)| match meaning {
            Meaning::Choice(choice) if ratio.mentions(letter) => Some(&choice.condition),
            _ => None,
        });
        conditions
            .min_by_key(|it| (it.side.is_ne(), it.side, if it.side.is_gt() { -&it.bound } else { it.bound.clone() }))
    }

    /// With the number for the symbol, if `condition` gives it one.
    fn given_that(&self, condition: &Condition, value: Ratio) -> Option<Ratio> {
        match self.as_symbol(&condition.subject) {
            Some(symbol) if condition.side.is_eq() && !self.has_atoms_in(&value, symbol) => {
                value.substitute(symbol, &condition.bound)
            }
            _ => Some(value),
        }
    }
}
