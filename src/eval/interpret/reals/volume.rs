//! Polytopes, and integrals over them.
//!
//! A polytope is the limit of a region of whole numbers as the dice grow. So each uniform number counts in units, of
//! which one more letter makes up a whole.

use super::out_of_reach;
use crate::exact::{Interval, Letter, Ratio};
use crate::support::context::Context;
use crate::support::error::{Error, Result};
use crate::support::stack::deep;
use crate::symbolic::region::{Fact, Form, Region};

/// An open part of the cube in which each letter lies from 0 to 1.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Polytope {
    region: Region,
    whole: Letter,
    pub letters: Vec<Letter>,
}

impl Polytope {
    pub fn new(whole: Letter) -> Polytope {
        let region = Region::all([]).with([&Fact::natural(Form::letter(whole).shifted(-1))]).expect("it is all");
        Polytope { region, whole, letters: Vec::new() }
    }

    /// With one more letter.
    pub fn widen(&mut self, letter: Letter) {
        self.letters.push(letter);
        let sides =
            [Ratio::letter(letter), Ratio::ONE - Ratio::letter(letter)].map(|it| self.fact(&it).expect("it is linear"));
        self.region = self.region.with(&sides).expect("nothing else bounds it");
    }

    /// That this is above 0. `None` unless it is linear, with factors that are not too long.
    pub fn fact(&self, number: &Ratio) -> Option<Fact> {
        let is_own = number.letters().iter().all(|letter| self.letters.contains(letter));
        let constant = is_own.then(|| number.linear_in(&self.letters))?.map(|_| number.constant_term())?;
        let scaled = number - &constant + constant * Ratio::letter(self.whole);
        Some(Fact::natural(Form::of(&scaled)?.0.shifted(-1)))
    }

    /// `None` if that leaves nothing.
    pub fn and(&self, facts: &[Fact]) -> Option<Polytope> {
        Some(Polytope { region: self.region.and(facts)?, ..self.clone() })
    }

    /// Bounds on a polynomial in the whole cube. `None` if it is none.
    pub fn bounds(&self, number: &Ratio) -> Option<Interval> {
        let mut bounds = Interval::from(Ratio::ZERO);
        for (coefficient, powers) in number.numerator().terms() {
            let term = Some(Ratio::new(&coefficient.into(), number.denominator())).filter(Ratio::is_number)?;
            let at_zero = if powers.is_empty() { term.clone() } else { Ratio::ZERO };
            bounds = bounds + Interval { low: term.clone().min(at_zero.clone()), high: term.max(at_zero) };
        }
        number.letters().iter().all(|letter| self.letters.contains(letter)).then_some(bounds)
    }

    /// The same, if it is linear.
    pub fn reach(&self, number: &Ratio) -> Option<Interval> {
        self.fact(number).and(self.bounds(number))
    }

    /// A letter at a time, the last first, between each pair of its bounds where those are the nearest.
    pub fn integral(&self, polynomial: &Ratio, context: &Context) -> Result<Ratio> {
        let no_polynomial =
            || out_of_reach("what is averaged or used as a chance is no polynomial in the uniform numbers");
        let Some((&letter, others)) = self.letters.split_last() else {
            return Some(polynomial.clone()).filter(Ratio::is_number).ok_or_else(no_polynomial);
        };
        context.check()?;
        let region = self.region.clone().simplified();
        let (mut lows, mut highs) = (Vec::new(), Vec::new());
        for form in region.facts.iter().map(Fact::form).filter(|form| form.factor(letter) != 0) {
            let number =
                form.shifted(-form.constant).ratio().substitute(self.whole, &Ratio::ONE).expect("it is linear");
            let bound = Ratio::letter(letter) - number / Ratio::whole(form.factor(letter) as i64);
            if form.factor(letter) > 0 { lows.push(bound) } else { highs.push(bound) }
        }
        let powers = polynomial.in_powers_of(letter).ok_or_else(no_polynomial)?;
        let raised = powers.into_iter().zip(1u64..).map(|(coefficient, power)| coefficient / Ratio::from(power));
        let raised = Vec::from_iter([Ratio::ZERO].into_iter().chain(raised));
        let rest = Polytope { region: region.without(letter), whole: self.whole, letters: others.to_vec() };
        let mut sum = Ratio::ZERO;
        for (low, high) in lows.iter().flat_map(|low| highs.iter().map(move |high| (low, high))) {
            let above = lows.iter().filter(|other| *other != low).map(|other| low - other);
            let below = highs.iter().filter(|other| *other != high).map(|other| other - high);
            let facts: Option<Vec<Fact>> =
                above.chain(below).chain([high - low]).map(|room| rest.fact(&room)).collect();
            if let Some(part) = rest.and(&facts.ok_or_else(too_long)?) {
                let inner = Ratio::polynomial(&raised, high) - Ratio::polynomial(&raised, low);
                sum += deep(|| part.integral(&inner, context))?;
            }
        }
        Ok(sum)
    }
}

fn too_long() -> Error {
    Error::not_exact("the numbers that these uniform ones are compared with have too many digits")
}
