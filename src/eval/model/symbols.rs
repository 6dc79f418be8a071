//! What is known about the letters in play.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use super::Far;
use crate::dice::symbol_has_no_size;
use crate::exact::{Letter, Ratio};
use crate::support::error::Result;
use crate::symbolic::Alphabet;
use crate::syntax::tree::{Comparison, SymbolRange, VariableId};

#[derive(Clone, Default)]
pub struct Symbols {
    alphabet: RefCell<Alphabet>,
    /// The program's symbols, with a value or without.
    pub variables: Vec<VariableId>,
    /// Those that were given no value are the letters below this.
    pub letters: Letter,
    /// For each of those letters, the range that was declared.
    pub ranges: Vec<Option<SymbolRange>>,
    /// Whether there are letters that no symbol stands for: uniform numbers, or what a search looks for.
    pub has_unknowns: bool,
    /// The place on a line of calls, while it is being proved that they never end.
    pub counter: RefCell<Option<Counter>>,
    /// The arguments that are far from 0, while a recipe is being sketched.
    pub far: Option<Rc<Far>>,
}

/// A letter k that is taken to be large.
#[derive(Clone)]
pub struct Counter {
    pub letter: Letter,
    /// The greatest k at which some comparison comes out otherwise.
    pub base: Option<Ratio>,
}

impl Symbols {
    pub fn alphabet(&self) -> RefMut<'_, Alphabet> {
        self.alphabet.borrow_mut()
    }
}

/// How far a letter lies above the start of its range, and below the end. Neither is negative.
pub fn rooms(letter: Letter, range: &SymbolRange) -> [Ratio; 2] {
    [Ratio::letter(letter) - Ratio::from(&range.least), Ratio::from(&range.most) - Ratio::letter(letter)]
}

impl Counter {
    pub fn new(letter: Letter) -> Counter {
        Counter { letter, base: None }
    }

    /// Whether `difference` compares so with 0 for every large k.
    pub fn compare(&mut self, comparison: Comparison, difference: &Ratio) -> Result<bool> {
        let line = difference.line_in(self.letter).ok_or_else(symbol_has_no_size)?;
        let root = line.reaches(&Ratio::ZERO);
        let floor = root.floor().ok_or_else(symbol_has_no_size)?;
        let holds_at = |k: &Ratio| comparison.holds((&line.slope * k + &line.constant).cmp(&Ratio::ZERO));
        let top = &floor + Ratio::ONE;
        let holds = holds_at(&top);
        // A root between two whole numbers counts too, so that the outcome is the same for fractions above the base.
        let changes = |k: &Ratio| holds_at(k) != holds || (*k == floor && !root.is_whole());
        let last = [floor.clone(), &floor - Ratio::ONE].into_iter().find(changes);
        self.base = self.base.take().max(last);
        Ok(holds)
    }
}
