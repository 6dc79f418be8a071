//! Letters that stand for any whole number far from 0, so that one evaluation of a recipe serves for endlessly many calls.

use std::cell::RefCell;
use std::cmp::Ordering;

use crate::dice::symbol_has_no_size;
use crate::exact::{Letter, Odds, Ratio};
use crate::support::error::Result;

/// What is known of a whole number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Level {
    Near(i64),
    /// It has this sign, and is further from 0 than the reach.
    Far(i64),
}

pub struct Far {
    pub reach: i64,
    /// The letters, and perhaps differences of them.
    pub forms: Vec<(Ratio, Level)>,
    pub broods: RefCell<Vec<Brood>>,
}

/// A letter for the total of independent rolls, as many as a formula says.
pub struct Brood {
    pub letter: Letter,
    pub count: Ratio,
    pub each: Odds<Ratio>,
}

impl Far {
    /// That of a sum of multiples of the letters, if their levels settle it.
    pub fn sign(&self, value: &Ratio) -> Result<Ordering> {
        let (letters, differences): (Vec<_>, Vec<_>) =
            self.forms.iter().partition(|form| form.0.letters().len() == 1 && form.0.constant_term().is_zero());
        let mut ways = [letters].into_iter().chain(differences.into_iter().map(|form| vec![form]));
        ways.find_map(|forms| self.sign_by(value, &forms)).ok_or_else(symbol_has_no_size)
    }

    /// Where it is a number and multiples of these forms, which all lead away from that number to the same side.
    fn sign_by(&self, value: &Ratio, forms: &[&(Ratio, Level)]) -> Option<Ordering> {
        let (mut rest, mut nearest, mut sides) = (value.clone(), Ratio::ZERO, Vec::new());
        for (form, level) in forms {
            let letter = form.last_letter()?;
            let factor = rest.line_in(letter).map_or(Ratio::ZERO, |line| line.slope) / form.line_in(letter)?.slope;
            if !factor.is_number() {
                return None;
            }
            rest = rest - &factor * form;
            nearest += match *level {
                Level::Near(number) => factor * Ratio::whole(number),
                Level::Far(side) => {
                    sides.extend((!factor.is_zero()).then(|| (&factor * Ratio::whole(side)).cmp(&Ratio::ZERO)));
                    factor * Ratio::whole(side * (self.reach + 1))
                }
            };
        }
        let sign = rest.is_number().then(|| (rest + nearest).cmp(&Ratio::ZERO))?;
        sides.iter().all(|&side| side == sign).then_some(sign)
    }
}
