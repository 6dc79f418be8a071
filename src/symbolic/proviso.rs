//! What a formula takes for granted about its symbols.

use std::cmp::Ordering;

use super::{Alphabet, Condition};
use crate::exact::{Letter, Ratio};
use crate::support::context::Context;
use crate::support::error::Result;

/// What a value must be.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Proviso {
    pub value: Ratio,
    nonnegative: bool,
    nonzero: bool,
    whole: bool,
    /// Counters with their first and last values, the innermost first.
    pub over: Vec<(Letter, Ratio, Ratio)>,
}

impl Proviso {
    pub fn weight(value: Ratio, nonzero: bool) -> Proviso {
        Proviso { value, nonnegative: true, nonzero, whole: false, over: vec![] }
    }

    pub fn count(value: Ratio) -> Proviso {
        Proviso { nonnegative: true, ..Proviso::whole(value) }
    }

    pub fn whole(value: Ratio) -> Proviso {
        Proviso { value, nonnegative: false, nonzero: false, whole: true, over: vec![] }
    }

    pub fn divisor(value: Ratio) -> Proviso {
        Proviso { value, nonnegative: false, nonzero: true, whole: false, over: vec![] }
    }

    pub fn is_divisor(&self) -> bool {
        self.nonzero && !self.nonnegative
    }

    /// The value, if it must be whole and no counter runs through it.
    pub(super) fn as_count(&self) -> Option<&Ratio> {
        (self.whole && !self.over.iter().any(|it| self.value.mentions(it.0))).then_some(&self.value)
    }

    /// The bound that it sets to the symbols, if that is a plain one.
    pub(super) fn as_condition(&self, alphabet: &Alphabet) -> Option<Condition> {
        let mut value = self.nonnegative.then(|| self.value.clone())?;
        // A line that falls is least at the counter's last value.
        for (counter, _, last) in self.over.iter().filter(|it| self.value.mentions(it.0)) {
            value.line_in(*counter).filter(|line| line.slope.is_negative())?;
            value = value.substitute(*counter, last)?;
        }
        let is_plain = |letter: Letter| {
            let slope = value.line_in(letter).filter(|_| alphabet.name(letter).is_some()).map(|line| line.slope);
            // A count that is too low for a weight may also be too low for the counter to reach that weight.
            slope.is_some_and(|it| it.is_negative() || !self.over.iter().any(|over| over.2.mentions(letter)))
        };
        let is_plain = (0..alphabet.meanings.len()).filter(|&letter| value.mentions(letter)).all(is_plain);
        (!value.is_number() && (is_plain || self.as_count().is_some()))
            .then(|| Condition::new(&value, Ordering::Greater))
    }

    pub fn holds(&self, alphabet: &Alphabet, values: &[(Letter, Ratio)], context: &Context) -> Result<bool> {
        self.holds_over(&self.over, alphabet, values, context)
    }

    fn holds_over(
        &self,
        over: &[(Letter, Ratio, Ratio)],
        alphabet: &Alphabet,
        values: &[(Letter, Ratio)],
        context: &Context,
    ) -> Result<bool> {
        let Some(((counter, first, last), inner)) = over.split_last() else {
            let value = alphabet.evaluate(&self.value, values, context)?;
            return Ok(value.is_number()
                && !(self.nonnegative && value.is_negative())
                && !(self.nonzero && value.is_zero())
                && (!self.whole || value.is_whole()));
        };
        let [first, last] = [first, last].map(|end| alphabet.evaluate(end, values, context).map(|it| it.as_i64()));
        let (Some(first), Some(last)) = (first?, last?) else { return Ok(false) };
        if self.is_divisor() && inner.is_empty() && first <= last && !alphabet.has_atoms_in(&self.value, *counter) {
            let value = alphabet.evaluate(&self.value, values, context)?;
            let is_reached = |k: Option<i64>| k.is_some_and(|k| (first..=last).contains(&k));
            return Ok(
                !value.is_zero() && !alphabet.roots(value.numerator()).iter().any(|it| is_reached(it.value.as_i64()))
            );
        }
        // A quotient of two lines keeps its sign between two ends, if the line below does.
        let is_line = |part: &crate::exact::Weight| {
            part.last_letter() <= Some(*counter) && part.coefficients(*counter).len() <= 2
        };
        let is_line =
            inner.is_empty() && is_line(self.value.numerator()) && !self.value.denominator().mentions(*counter);
        for k in (first..=last).step_by(if is_line { (last - first).max(1) as usize } else { 1 }) {
            if !self.holds_over(inner, alphabet, &[&[(*counter, Ratio::whole(k))], values].concat(), context)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
