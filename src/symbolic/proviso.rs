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
}

impl Proviso {
    pub fn weight(value: Ratio, nonzero: bool) -> Proviso {
        Proviso { value, nonnegative: true, nonzero, whole: false }
    }

    pub fn count(value: Ratio) -> Proviso {
        Proviso { nonnegative: true, ..Proviso::whole(value) }
    }

    pub fn whole(value: Ratio) -> Proviso {
        Proviso { value, nonnegative: false, nonzero: false, whole: true }
    }

    pub fn divisor(value: Ratio) -> Proviso {
        Proviso { value, nonnegative: false, nonzero: true, whole: false }
    }

    pub fn is_divisor(&self) -> bool {
        self.nonzero && !self.nonnegative
    }

    /// The value, if it must be whole.
    pub fn as_count(&self) -> Option<&Ratio> {
        self.whole.then_some(&self.value)
    }

    /// The bound that it sets to the symbols, if that is a plain one.
    pub(super) fn as_condition(&self, alphabet: &Alphabet) -> Option<Condition> {
        let is_linear = |letter: Letter| alphabet.name(letter).is_some() && self.value.line_in(letter).is_some();
        let is_plain = self.whole || self.value.letters().into_iter().all(is_linear);
        (self.nonnegative && !self.value.is_number() && is_plain)
            .then(|| Condition::new(&self.value, Ordering::Greater))
    }

    pub fn holds(&self, alphabet: &Alphabet, values: &[(Letter, Ratio)], context: &Context) -> Result<bool> {
        let value = alphabet.evaluate(&self.value, values, context)?;
        Ok(value.is_number()
            && !(self.nonnegative && value.is_negative())
            && !(self.nonzero && value.is_zero())
            && (!self.whole || value.is_whole()))
    }
}
