//! Sets of whole values for letters, between linear bounds and in classes of remainders.

use std::rc::Rc;

use num_integer::Integer;

use crate::exact::{Letter, Map, Ratio, Weight};
use crate::symbolic::Alphabet;

/// A form's numbers stay under these, so that no product of them overflows.
const MOST_FACTOR: i128 = 1 << 24;
const MOST_CONSTANT: i128 = 1 << 90;
/// A region is *narrow* if some form has at most so many values in it.
const NARROW: i128 = 64;
/// Remainders are tried in up to so many combinations.
const MOST_TRIES: i128 = 4096;

/// A whole number, and whole multiples of letters in their order.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Form {
    pub terms: Vec<(Letter, i128)>,
    pub constant: i128,
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Fact {
    /// It is 0 or more.
    Natural(Form),
    Multiple(Form, i128),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Region {
    pub facts: Vec<Fact>,
    /// The symbols that are never negative.
    naturals: Rc<[Letter]>,
}

impl Form {
    /// The ratio times its denominator, and that denominator. `None` unless it is linear.
    pub fn of(ratio: &Ratio) -> Option<(Form, i128)> {
        let mut form = Form { terms: Vec::new(), constant: 0 };
        for (number, powers) in ratio.numerator().terms() {
            match powers[..] {
                [] => form.constant = number.try_into().ok()?,
                [(letter, 1)] => form.terms.push((letter, number.try_into().ok()?)),
                _ => return None,
            }
        }
        form.terms.sort();
        Some((form.fitting()?, ratio.denominator().as_i64()?.into()))
    }

    /// As [`of`](Form::of), if its letters are all counts.
    pub fn in_counts(ratio: &Ratio, alphabet: &Alphabet) -> Option<Form> {
        let (form, _) = Form::of(ratio)?;
        ratio.letters().into_iter().all(|letter| alphabet.counts().any(|count| count == letter)).then_some(form)
    }

    pub fn letter(letter: Letter) -> Form {
        Form { terms: vec![(letter, 1)], constant: 0 }
    }

    fn fitting(self) -> Option<Form> {
        (self.constant.abs() < MOST_CONSTANT && self.terms.iter().all(|term| term.1.abs() < MOST_FACTOR))
            .then_some(self)
    }

    pub fn ratio(&self) -> Ratio {
        let whole = |number: i128| Ratio::from(Weight::from(num_bigint::BigInt::from(number)));
        self.terms
            .iter()
            .fold(whole(self.constant), |sum, &(letter, factor)| sum + whole(factor) * Ratio::letter(letter))
    }

    pub fn factor(&self, letter: Letter) -> i128 {
        self.terms.iter().find(|term| term.0 == letter).map_or(0, |term| term.1)
    }

    pub fn shifted(&self, by: i128) -> Form {
        Form { terms: self.terms.clone(), constant: self.constant + by }
    }

    pub fn times(&self, factor: i128) -> Form {
        Form {
            terms: self.terms.iter().map(|&(it, own)| (it, own * factor)).collect(),
            constant: self.constant * factor,
        }
    }

    fn plus(&self, other: &Form) -> Form {
        let mut terms = [&self.terms[..], &other.terms].concat();
        terms.sort_unstable();
        terms.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
        terms.retain(|term| term.1 != 0);
        Form { terms, constant: self.constant + other.constant }
    }

    /// As it is natural for the same whole values, with no common factor.
    fn tightened(mut self) -> Form {
        let common = self.terms.iter().fold(0, |common, term| term.1.gcd(&common)).max(1);
        for term in &mut self.terms {
            term.1 /= common;
        }
        self.constant = self.constant.div_euclid(common);
        self
    }
}

impl Fact {
    pub fn natural(form: Form) -> Fact {
        Fact::Natural(form.tightened())
    }

    pub fn multiple(mut form: Form, of: i128) -> Fact {
        for term in &mut form.terms {
            term.1 = term.1.rem_euclid(of);
        }
        form.terms.retain(|term| term.1 != 0);
        form.constant = form.constant.rem_euclid(of);
        Fact::Multiple(form, of)
    }

    pub fn form(&self) -> &Form {
        let (Fact::Natural(form) | Fact::Multiple(form, _)) = self;
        form
    }

    pub fn mentions(&self, letter: Letter) -> bool {
        self.form().factor(letter) != 0
    }

    /// Exactly one of them holds, and the first is this one.
    pub fn alternatives(&self) -> Vec<Fact> {
        match self {
            Fact::Natural(form) => vec![self.clone(), Fact::Natural(form.times(-1).shifted(-1))],
            Fact::Multiple(form, of) => (0..*of).map(|shift| Fact::multiple(form.shifted(shift), *of)).collect(),
        }
    }

    /// `None` if its numbers would be too large.
    pub fn with(&self, letter: Letter, value: &Form) -> Option<Fact> {
        let change = value.plus(&Form::letter(letter).times(-1)).times(self.form().factor(letter));
        let form = self.form().plus(&change).fitting()?;
        Some(if let Fact::Multiple(_, of) = self { Fact::multiple(form, *of) } else { Fact::natural(form) })
    }
}

impl Region {
    pub fn all(naturals: impl Into<Rc<[Letter]>>) -> Region {
        Region { facts: Vec::new(), naturals: naturals.into() }
    }

    /// `None` if it is seen to be empty.
    pub fn and<'f>(&self, facts: impl IntoIterator<Item = &'f Fact>) -> Option<Region> {
        let region = self.with(facts)?;
        (region.facts == self.facts || region.is_possible()).then_some(region)
    }

    /// No says that it is empty. Yes says only that it has not been seen to be.
    pub fn is_possible(&self) -> bool {
        self.shadow(None).is_some() && self.has_remainders()
    }

    /// The same, with no more than a glance at whether it is empty.
    pub fn with<'f>(&self, facts: impl IntoIterator<Item = &'f Fact>) -> Option<Region> {
        let mut region = self.clone();
        for fact in facts {
            match fact {
                _ if !fact.form().terms.is_empty() => region.facts.push(fact.clone()),
                Fact::Natural(form) => (form.constant >= 0).then_some(())?,
                Fact::Multiple(form, _) => (form.constant == 0).then_some(())?,
            }
        }
        region.facts.sort_unstable();
        region.facts.dedup_by(|next, kept| match (&*next, &*kept) {
            (Fact::Natural(next), Fact::Natural(kept)) => next.terms == kept.terms,
            _ => next == kept,
        });
        Some(region)
    }

    pub fn implies(&self, fact: &Fact) -> bool {
        self.facts.contains(fact) || fact.alternatives()[1..].iter().all(|other| self.and([other]).is_none())
    }

    /// Whether that follows from it.
    pub fn is_natural(&self, number: &Ratio) -> bool {
        Form::of(number).is_some_and(|(form, _)| self.implies(&Fact::natural(form)))
    }

    pub fn without(&self, letter: Letter) -> Region {
        Region {
            facts: self.facts.iter().filter(|fact| !fact.mentions(letter)).cloned().collect(),
            naturals: self.naturals.clone(),
        }
    }

    /// With no fact that follows from the others.
    pub fn simplified(mut self) -> Region {
        for place in (0..self.facts.len()).rev() {
            let fact = self.facts.remove(place);
            if !self.implies(&fact) {
                self.facts.insert(place, fact);
            }
        }
        self
    }

    /// What is left of it where the letter has this value.
    pub fn at(&self, letter: Letter, value: &Form) -> Option<Region> {
        let natural = self.naturals.contains(&letter).then(|| Fact::Natural(Form::letter(letter)));
        let facts = self.facts.iter().chain(&natural).map(|fact| fact.with(letter, value));
        Region::all(self.naturals.clone()).and(&facts.collect::<Option<Vec<_>>>()?)
    }

    /// The part in which the letter has this value.
    pub fn and_equal(&self, letter: Letter, value: &Form) -> Option<Region> {
        let difference = value.plus(&Form::letter(letter).times(-1));
        self.and(&[difference.times(-1), difference].map(Fact::natural))
    }

    /// No more than the form's least value, and no less than its greatest.
    pub fn ends(&self, form: &Form) -> [Option<i128>; 2] {
        let extra = Letter::MAX;
        let shadow = self.and_equal(extra, form).and_then(|region| region.shadow(Some(extra))).unwrap_or_default();
        let end = |side: i128| shadow.iter().find(|form| form.factor(extra) == side).map(|form| -side * form.constant);
        [end(1), end(-1)]
    }

    /// If it is narrow: a letter, and all the values that it may have.
    pub fn strips(&self) -> Option<(Letter, Vec<Form>)> {
        let letters = self.facts.iter().flat_map(|fact| &fact.form().terms).map(|term| Form::letter(term.0));
        let mut best: Option<(Letter, Vec<Form>)> = None;
        for form in letters.chain(self.facts.iter().map(|fact| fact.form().clone())) {
            let unit = form.terms.iter().find(|term| term.1.abs() == 1);
            let (Some(&(letter, sign)), [Some(least), Some(most)]) = (unit, self.ends(&form)) else { continue };
            if most - least < best.as_ref().map_or(NARROW, |best| best.1.len() as i128 - 1) {
                let value = |value: i128| form.shifted(-value).times(-sign).plus(&Form::letter(letter));
                best = Some((letter, (least..=most).map(value).collect()));
            }
        }
        best
    }

    /// A few of its points at each end. It has no letters but these, which are symbols.
    pub fn corners(&self, letters: &[Letter]) -> Vec<Vec<(Letter, Ratio)>> {
        let Some((&letter, others)) = letters.split_first() else { return vec![vec![]] };
        let [least, most] = self.ends(&Form::letter(letter));
        let (least, mut points) = (least.or(most.map(|most| most - 2)).unwrap_or(0), Vec::new());
        let at = |constant: i128| Some((constant, self.at(letter, &Form { terms: vec![], constant })?));
        let low = Vec::from_iter((least..least + NARROW).filter_map(at).take(if others.is_empty() { 3 } else { 2 }));
        let high = most
            .and_then(|most| (most - NARROW..=most).rev().find_map(at))
            .filter(|it| low.iter().all(|low| low.0 < it.0));
        for (constant, rest) in low.into_iter().chain(high) {
            let own = (letter, Form { terms: vec![], constant }.ratio());
            points.extend(rest.corners(others).into_iter().map(|point| [vec![own.clone()], point].concat()));
        }
        points
    }

    /// Fourier and Motzkin's elimination of all letters but one. `None` if that meets a contradiction.
    fn shadow(&self, kept: Option<Letter>) -> Option<Vec<Form>> {
        let mut forms =
            Vec::from_iter(self.facts.iter().filter(|it| matches!(it, Fact::Natural(_))).map(|it| it.form().clone()));
        let mut letters = Vec::from_iter(forms.iter().flat_map(|form| &form.terms).map(|term| term.0));
        letters.sort_unstable();
        letters.dedup();
        forms
            .extend(letters.iter().filter(|letter| self.naturals.contains(letter)).map(|&letter| Form::letter(letter)));
        for &letter in letters.iter().rev().filter(|&&letter| Some(letter) != kept) {
            let bounds = Vec::from_iter(forms.extract_if(.., |form| form.factor(letter) != 0));
            for low in bounds.iter().filter(|form| form.factor(letter) > 0) {
                for high in bounds.iter().filter(|form| form.factor(letter) < 0) {
                    let both = low.times(-high.factor(letter)).plus(&high.times(low.factor(letter))).tightened();
                    if both.terms.is_empty() && both.constant < 0 {
                        return None;
                    }
                    forms.extend(both.fitting().filter(|both| !both.terms.is_empty()));
                }
            }
            forms.sort_unstable();
            forms.dedup_by(|next, kept| next.terms == kept.terms);
        }
        Some(forms)
    }

    /// Whether some remainders of the letters meet all the facts about remainders, and the equations.
    fn has_remainders(&self) -> bool {
        let moduli =
            self.facts.iter().filter_map(|fact| if let Fact::Multiple(_, of) = fact { Some(*of) } else { None });
        let period = moduli.fold(1, |period, of| of.lcm(&period).min(MOST_TRIES + 1));
        if period == 1 {
            return true;
        }
        let demands = Vec::from_iter(self.facts.iter().filter_map(|fact| match fact {
            Fact::Multiple(form, of) => Some((form, *of)),
            Fact::Natural(form) => self.facts.contains(&Fact::Natural(form.times(-1))).then_some((form, period)),
        }));
        let mut steps: Map<Letter, i128> =
            demands.iter().flat_map(|demand| &demand.0.terms).map(|term| (term.0, 0)).collect();
        let mut tries = 1;
        for step in steps.values_mut() {
            (*step, tries) = (tries, (tries * period).min(MOST_TRIES + 1));
        }
        let meets = |number: i128, (form, of): &(&Form, i128)| {
            let terms = form.terms.iter().map(|(letter, factor)| factor * (number / steps[letter] % period));
            (form.constant + terms.sum::<i128>()) % of == 0
        };
        tries > MOST_TRIES || (0..tries).any(|number| demands.iter().all(|demand| meets(number, demand)))
    }
}

/// Bounds that all the regions keep to: on each symbol, and whatever else says more.
pub fn hull<T>(cells: &[(&Region, T)], counts: &[Letter]) -> Vec<Form> {
    let facts = cells.iter().flat_map(|cell| &cell.0.facts).filter(|fact| matches!(fact, Fact::Natural(_)));
    let mut bounds: Vec<Form> = Vec::new();
    for form in counts.iter().map(|&letter| Form::letter(letter)).chain(facts.map(|fact| fact.form().clone())) {
        let least = cells.iter().map(|cell| cell.0.ends(&form)[0]).min().flatten();
        let Some(bound) = least.map(|least| form.shifted(-least)) else { continue };
        let known = Region::all([])
            .with(&Vec::from_iter(bounds.iter().cloned().map(Fact::natural)))
            .expect("they have letters");
        if !known.implies(&Fact::natural(bound.clone())) {
            bounds.push(bound);
        }
    }
    bounds
}
