//! Recognises products as powers, factorials and binomials.

use super::alphabet::{Alphabet, Meaning, Terms};
use super::factor::{factors, root};
use crate::exact::{Letter, Map, Ratio, Weight};

/// Factorials and harmonic numbers whose arguments are at most this far apart are written by the lowest of them.
const NEAR: i64 = 24;

/// Whether a formula is known not to be negative.
pub type Natural<'n> = &'n dyn Fn(&Ratio) -> bool;

/// Factorials by their arguments, each with its exponent.
type Factorials = Map<Ratio, i64>;

impl Alphabet {
    pub(super) fn simplest_product(&mut self, terms: &Terms, natural: Natural) -> Ratio {
        self.product(terms, natural).pop().expect("there is a first form").1
    }

    /// The product in ever simpler forms, each with the step to it.
    pub(super) fn product(&mut self, terms: &Terms, natural: Natural) -> Vec<(&'static str, Ratio)> {
        let Terms { term, index: k, first, last } = terms;
        if term.is_zero() || term.last_letter() > Some(*k) {
            return vec![("", self.atom(Meaning::Product(terms.clone())))];
        }
        let (mut base, mut rest, mut factorials) = (Ratio::ONE, Ratio::ONE, Factorials::default());
        let (length, mut falling) = (last - first + Ratio::ONE, Ratio::ONE);
        for (part, sign) in [(term.numerator(), 1), (term.denominator(), -1)] {
            let (content, found) = factors(part, *k);
            base = base * Ratio::from(content).pow(sign);
            for (factor, times) in found {
                let (times, two) = (sign * i64::from(times), Ratio::whole(2));
                let mut range = |low: Ratio, high: Ratio, times: i64| {
                    *factorials.entry(high).or_default() += times;
                    *factorials.entry(low - Ratio::ONE).or_default() -= times;
                };
                // 365 × 364 × ... is shorter as a binomial coefficient, which also holds where it has come to 0.
                let falls_far = times > 0 && root(&factor, *k).and_then(|root| (root - first).as_i64()) > Some(NEAR);
                match self.distances(&factor, terms, natural).filter(|_| !falls_far) {
                    Some((scale, low, high)) if self.is_count(&low) => {
                        base = base * scale.pow(times);
                        range(low, high, times);
                    }
                    // The odd numbers are all numbers but the even ones.
                    Some((scale, low, high)) if self.is_count(&(&low + two.inverse())) => {
                        base = base * (scale / Ratio::whole(4)).pow(times);
                        range(&low * &two, &high * &two + Ratio::ONE, times);
                        range(low + two.inverse(), high + two.inverse(), -times);
                    }
                    // They fall from a whole number, and the product is 0 once they have reached 0.
                    None if let Some(top) = root(&factor, *k)
                        .map(|root| root - first)
                        .filter(|it| self.is_count(it) && is_positive(&(it + Ratio::ONE), natural)) =>
                    {
                        base = base * (-&Ratio::from(factor.coefficients(*k)[1].clone())).pow(times);
                        range(Ratio::ONE, length.clone(), times);
                        falling = falling * self.atom(Meaning::Binomial(top, length.clone())).pow(times);
                    }
                    _ => rest = rest * Ratio::from(factor).pow(times),
                }
            }
        }
        let mut outside = self.power(&base, &length) * falling;
        if rest != Ratio::ONE {
            outside = outside * self.atom(Meaning::Product(Terms { term: rest, ..terms.clone() }));
        }
        let mut aligned = Factorials::default();
        for (argument, times) in factorials.iter().filter(|it| *it.1 != 0) {
            let (lowest, between) = lowest_near(argument, factorials.iter().filter(|it| *it.1 != 0).map(|it| it.0));
            outside = outside * between.product::<Ratio>().pow(*times);
            *aligned.entry(lowest).or_default() += times;
        }
        aligned.retain(|argument, times| *times != 0 && !argument.is_zero());
        // (n - 1)! is n!/n, and (2n + 1)! is (2n + 1) (2n)!. Those may make a binomial coefficient.
        let (mut plain, mut extra) = (Factorials::default(), Ratio::ONE);
        for (argument, times) in aligned.iter().filter(|it| it.0.denominator().is_one()) {
            let shift = argument.constant_term().as_i64().filter(|shift| shift.abs() <= NEAR).unwrap_or(0);
            let bare = argument - Ratio::whole(shift);
            let between = (shift.min(0) + 1..=shift.max(0)).map(|step| &bare + Ratio::whole(step));
            extra = extra * between.product::<Ratio>().pow(times * shift.signum());
            *plain.entry(bare).or_default() += times;
        }
        let is_natural = |argument: &Ratio| is_positive(&(argument + Ratio::ONE), natural);
        let is_whole = aligned.keys().all(|it| it.denominator().is_one()) && plain.keys().all(is_natural);
        if is_whole && binomial_among(&aligned).is_none() && binomial_among(&plain).is_some() {
            (aligned, outside) = (plain, outside * extra);
        }
        let text = if aligned.is_empty() { "Multiply it out:" } else { "Each linear factor makes a factorial:" };
        let mut forms = vec![(text, &outside * self.factorials(&aligned))];
        while let Some((whole, part, sign)) = binomial_among(&aligned) {
            outside = outside * self.atom(Meaning::Binomial(whole.clone(), part.clone())).pow(sign);
            for (it, change) in [(&whole - &part, sign), (whole, -sign), (part, sign)] {
                aligned[&it] += change;
            }
        }
        forms.push(("That is a binomial coefficient:", outside * self.factorials(&aligned)));
        forms
    }

    fn factorials(&mut self, factorials: &Factorials) -> Ratio {
        factorials.iter().map(|(argument, times)| self.atom(Meaning::Factorial(argument.clone())).pow(*times)).product()
    }

    /// A linear factor as a scale times its distance from its root, with the least and greatest of those distances.
    pub(super) fn distances(&self, factor: &Weight, terms: &Terms, natural: Natural) -> Option<(Ratio, Ratio, Ratio)> {
        let (root, slope) = (root(factor, terms.index)?, Ratio::from(factor.coefficients(terms.index)[1].clone()));
        let (first, last) = (&terms.first - &root, &terms.last - &root);
        if is_positive(&first, natural) {
            Some((slope, first, last))
        } else {
            is_positive(&-&last, natural).then(|| (-&slope, -&last, -&first))
        }
    }

    /// Whether it is whole for all values of its symbols.
    pub fn is_count(&self, ratio: &Ratio) -> bool {
        let is_whole = |letter: Letter| matches!(self.meanings[letter], Meaning::Symbol { whole: true, .. });
        ratio.denominator().is_one()
            && (0..self.meanings.len()).all(|letter| is_whole(letter) || !ratio.mentions(letter))
    }
}

/// Where all its symbols raise it, they are no less than it takes to get there.
pub fn is_positive(distance: &Ratio, natural: Natural) -> bool {
    let rises = distance.numerator().terms().iter().all(|term| term.1.is_empty() || term.0 > 0.into());
    rises && !distance.is_negative() && !distance.is_zero()
        || !distance.is_number() && natural(&(distance - Ratio::ONE))
}

/// The lowest of 0 and `others` that lies a few whole steps below `argument`, and the values after it up to there.
pub fn lowest_near<'a>(
    argument: &Ratio,
    others: impl Iterator<Item = &'a Ratio>,
) -> (Ratio, impl Iterator<Item = Ratio>) {
    let gaps = others.map(|other| argument - other).chain([argument.clone()]).filter_map(|gap| gap.as_i64());
    let (gap, argument) = (gaps.filter(|gap| (0..=NEAR).contains(gap)).max().unwrap_or(0), argument.clone());
    (&argument - Ratio::whole(gap), (0..gap).map(move |step| &argument - Ratio::whole(step)))
}

/// n and k where n! stands on one side of the line and both k! and (n - k)! on the other, and n!'s side.
fn binomial_among(factorials: &Factorials) -> Option<(Ratio, Ratio, i64)> {
    factorials.iter().filter(|whole| *whole.1 != 0).find_map(|(whole, times)| {
        let opposite = |argument: &Ratio| -times.signum() * factorials.get(argument).unwrap_or(&0);
        let fits =
            |part: &&Ratio| opposite(part) > i64::from(*part + *part == *whole) && opposite(&(whole - *part)) > 0;
        Some((
            whole.clone(),
            factorials
                .keys()
                .filter(fits)
                .min_by_key(|it| (it.numerator().terms().len(), it.numerator().bits()))?
                .clone(),
            times.signum(),
        ))
    })
}
