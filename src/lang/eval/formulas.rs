//! What an evaluator knows about its symbols.

use super::Evaluator;
use super::recurrence::Generic;
use crate::exact::{Letter, Ratio};
use crate::lang::syntax::tree::VariableId;
use crate::symbolic::{Alphabet, Meaning, Proviso};

#[derive(Default)]
pub struct Formulas {
    pub alphabet: Alphabet,
    pub provisos: Vec<Proviso>,
    /// Whether a recurrence has been solved.
    pub derived: bool,
    pub(super) symbols: Vec<VariableId>,
    /// The recurrence that is being written down.
    pub(super) generic: Option<Generic>,
    /// How many recurrences that one lies inside.
    pub(super) nested: usize,
}

impl Formulas {
    /// Notes that a weight in letters is taken not to be negative.
    pub(super) fn assume(&mut self, weight: &Ratio, nonzero: bool) {
        self.provisos.extend((!weight.is_number()).then(|| Proviso::weight(weight.clone(), nonzero)));
    }
}

impl Evaluator<'_> {
    /// A symbol without a value stays a letter.
    pub fn declare(&mut self, symbol: VariableId, value: Option<Ratio>) {
        let letter = Meaning::Symbol { name: self.core.names[symbol].clone(), whole: false };
        self.slots[symbol] = value.unwrap_or_else(|| self.formulas.alphabet.atom(letter)).into();
        self.formulas.symbols.push(symbol);
    }

    pub fn letter_of(&self, symbol: VariableId) -> Option<Letter> {
        self.slots[symbol].as_number()?.last_letter()
    }
}
