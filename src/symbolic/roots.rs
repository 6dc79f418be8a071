//! The values of a symbol at which a formula vanishes, divides by zero or changes course.

use super::alphabet::{Alphabet, Meaning};
use super::factor::{all_factors, factors, has_all_roots_found, root};
use crate::exact::{Letter, Ratio, Weight};

/// A value for a symbol, in which only earlier letters occur.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Root {
    pub symbol: Letter,
    pub value: Ratio,
}

impl Alphabet {
    /// Where a linear factor of `weight` is 0, or the base of a power in it.
    pub fn roots(&self, weight: &Weight) -> Vec<Root> {
        let Some(letter) = weight.last_letter() else { return vec![] };
        let (content, found) = factors(weight, letter);
        let mut roots = self.roots(&content);
        for value in found.iter().filter_map(|factor| root(&factor.0, letter)) {
            match &self.meanings[letter] {
                Meaning::Symbol { .. } => roots.push(Root { symbol: letter, value }),
                Meaning::Power(base, _) if value.is_zero() => roots.extend(self.roots(base.numerator())),
                _ => {}
            }
        }
        roots
    }

    /// Whether `weight` may be 0 at whole values of its counts, other than where a factor that is linear in them is.
    pub fn may_hide_a_root(&self, weight: &Weight) -> bool {
        let is_count = |letter: Letter| matches!(self.meanings[letter], Meaning::Symbol { whole: true, .. });
        let is_never_zero = |letter: Letter| match &self.meanings[letter] {
            Meaning::Power(base, _) => base.is_number() && *base > Ratio::ZERO,
            meaning => matches!(meaning, Meaning::Factorial(_)),
        };
        all_factors(weight).1.into_iter().any(|(factor, _)| {
            let (letters, terms) = (Ratio::from(factor.clone()).letters(), factor.terms());
            let is_line = terms.iter().all(|(_, powers)| matches!(powers[..], [] | [(_, 1)]));
            let is_solved = letters.iter().all(|&it| is_count(it)) && (is_line || has_all_roots_found(&factor));
            let is_positive = terms.iter().all(|(number, _)| *number > 0.into())
                && terms.iter().any(|(_, powers)| powers.iter().all(|&(letter, _)| is_never_zero(letter)));
            !is_solved && !is_positive
        })
    }

    /// Where `ratio`, or a part of one of its letters, divides by zero. The roots of `known` may be left out.
    pub fn poles(&self, ratio: &Ratio, known: &Weight) -> Vec<Root> {
        let mut poles =
            if known.divide(ratio.denominator()).is_some() { vec![] } else { self.roots(ratio.denominator()) };
        for (_, meaning) in self.meanings.iter().enumerate().filter(|it| ratio.mentions(it.0)) {
            poles.extend(meaning.parts().into_iter().flat_map(|part| self.poles(part, known)));
        }
        poles
    }

    /// The sums of powers and the like that it divides by. Only with numbers for its counts do their roots show.
    pub fn hidden_divisors(&self, ratio: &Ratio) -> Vec<Ratio> {
        let denominator = Ratio::from(ratio.denominator().clone());
        let is_hidden = ratio.denominator().terms().len() > 1
            && denominator.letters().into_iter().any(|letter| self.name(letter).is_none());
        let parts = ratio.letters().into_iter().flat_map(|letter| self.meanings[letter].parts());
        parts.flat_map(|part| self.hidden_divisors(part)).chain(is_hidden.then_some(denominator)).collect()
    }

    /// The whole numbers at which some choice or the range has a bound.
    pub fn turning_points(&self) -> Vec<Ratio> {
        let bounds = self.meanings.iter().filter_map(|meaning| match meaning {
            Meaning::Choice(choice) => choice.condition.bound.floor(),
            _ => None,
        });
        let mut points =
            Vec::from_iter(bounds.chain(self.range.iter().filter_map(|it| Ratio::from(it.least()?).floor())));
        points.retain(|point| !point.is_negative());
        points.sort();
        points.dedup();
        points
    }
}
