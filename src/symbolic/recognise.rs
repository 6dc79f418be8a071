//! Recognises products as powers, factorials and binomials, and sums as polynomials and harmonic numbers.

use super::alphabet::{Alphabet, Meaning, Terms};
use super::factor::{factors, root};
use crate::exact::{Letter, Map, Ratio, Weight};

/// Factorials and harmonic numbers whose arguments are at most this far apart are written by the lowest of them.
const NEAR: i64 = 24;

/// Factorials by their arguments, each with its exponent.
type Factorials = Map<Ratio, i64>;

impl Alphabet {
    pub fn power(&mut self, base: &Ratio, exponent: &Ratio) -> Ratio {
        let at_zero =
            (0..self.meanings.len()).try_fold(exponent.clone(), |it, letter| it.substitute(letter, &Ratio::ZERO));
        let shift = at_zero.and_then(|it| it.as_i64()).filter(|it| it.abs() <= NEAR && !base.is_zero()).unwrap_or(0);
        let rest = exponent - Ratio::whole(shift);
        let (rest, sign) = if rest.is_negative() { (-&rest, -1) } else { (rest, 1) };
        let mut part = |part: &Weight| match part.is_one() || rest.is_zero() {
            true => Ratio::ONE,
            false => self.atom(Meaning::Power(part.clone().into(), rest.clone())),
        };
        (part(base.top()) / part(base.bottom())).pow(sign) * base.pow(shift)
    }

    pub(super) fn simplest_product(&mut self, terms: &Terms) -> Ratio {
        self.product(terms).pop().expect("there is a first form").1
    }

    /// The product in ever simpler forms, each with the step to it.
    pub(super) fn product(&mut self, terms: &Terms) -> Vec<(&'static str, Ratio)> {
        let Terms { term, index: k, first, last } = terms;
        if term.is_zero() || term.last_letter() > Some(*k) {
            return vec![("", self.atom(Meaning::Product(terms.clone())))];
        }
        let (mut base, mut rest, mut factorials) = (Ratio::ONE, Ratio::ONE, Factorials::default());
        for (part, sign) in [(term.top(), 1), (term.bottom(), -1)] {
            let (content, found) = factors(part, *k);
            base = base * Ratio::from(content).pow(sign);
            for (factor, times) in found {
                let (times, two) = (sign * i64::from(times), Ratio::whole(2));
                let mut range = |low: Ratio, high: Ratio, times: i64| {
                    *factorials.entry(high).or_default() += times;
                    *factorials.entry(low - Ratio::ONE).or_default() -= times;
                };
                match self.distances(&factor, terms) {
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
                    _ => rest = rest * Ratio::from(factor).pow(times),
                }
            }
        }
        let mut outside = self.power(&base, &(last - first + Ratio::ONE));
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
        let text = if aligned.is_empty() { "Multiply it out:" } else { "Each linear factor makes a factorial:" };
        let mut forms = vec![(text, &outside * self.factorials(&aligned))];
        while let Some((whole, part, sign)) = binomial_among(&aligned) {
            outside = outside * self.atom(Meaning::Binomial(whole.clone(), part.clone())).pow(sign);
            [(&whole - &part, sign), (whole, -sign), (part, sign)]
                .into_iter()
                .for_each(|(it, change)| aligned[&it] += change);
        }
        forms.push(("That is a binomial coefficient:", outside * self.factorials(&aligned)));
        forms
    }

    fn factorials(&mut self, factorials: &Factorials) -> Ratio {
        factorials.iter().map(|(argument, times)| self.atom(Meaning::Factorial(argument.clone())).pow(*times)).product()
    }

    pub(super) fn sum(&mut self, terms: &Terms) -> Ratio {
        let (k, mut rest) = (terms.index, terms.term.clone());
        if rest.last_letter() > Some(k) {
            return self.atom(Meaning::Sum(terms.clone()));
        }
        let mut harmonics: Map<(Ratio, u32), Ratio> = Map::default();
        for (factor, times) in factors(rest.bottom(), k).1 {
            let Some(((scale, low, high), root)) =
                self.distances(&factor, terms).filter(|it| self.is_count(&it.1)).zip(root(&factor, k))
            else {
                continue;
            };
            let distance = Ratio::from(factor) / scale;
            for order in (1..=times).rev() {
                let power = distance.pow(order.into());
                let coefficient = (&rest * &power).substitute(k, &root).expect("the pole has been cleared");
                rest = rest - &coefficient / power;
                for (limit, part) in [(high.clone(), coefficient.clone()), (&low - Ratio::ONE, -&coefficient)] {
                    let sum = harmonics.entry((limit, order)).or_insert(Ratio::ZERO);
                    *sum = &*sum + part;
                }
            }
        }
        let whole = self.polynomial_solution(&Ratio::ONE, &rest, k);
        let ends =
            whole.and_then(|it| Some(it.substitute(k, &terms.last)? - it.substitute(k, &(&terms.first - Ratio::ONE))?));
        let mut sum = ends.unwrap_or_else(|| self.atom(Meaning::Sum(Terms { term: rest, ..terms.clone() })));
        for ((limit, order), coefficient) in &harmonics {
            let (lowest, between) = lowest_near(limit, harmonics.keys().filter(|it| it.1 == *order).map(|it| &it.0));
            let head = if lowest.is_zero() { Ratio::ZERO } else { self.atom(Meaning::Harmonic(lowest, *order)) };
            sum = sum + coefficient * (head + between.map(|j| j.pow(-i64::from(*order))).sum::<Ratio>());
        }
        sum
    }

    /// A linear factor as a scale times its distance from its root, with the least and greatest of those distances.
    fn distances(&self, factor: &Weight, terms: &Terms) -> Option<(Ratio, Ratio, Ratio)> {
        let (root, slope) = (root(factor, terms.index)?, Ratio::from(factor.coefficients(terms.index)[1].clone()));
        let is_positive = |distance: &Ratio| !distance.is_negative() && !distance.is_zero();
        let (first, last) = (&terms.first - &root, &terms.last - &root);
        match is_positive(&first) {
            true => Some((slope, first, last)),
            false => is_positive(&-&last).then(|| (-&slope, -&last, -&first)),
        }
    }

    /// Whether it is whole for all values of its symbols.
    fn is_count(&self, ratio: &Ratio) -> bool {
        let is_whole = |letter: Letter| matches!(self.meanings[letter], Meaning::Symbol { whole: true, .. });
        ratio.bottom().is_one() && (0..self.meanings.len()).all(|letter| is_whole(letter) || !ratio.mentions(letter))
    }
}

/// The lowest of 0 and `others` that lies a few whole steps below `argument`, and the values after it up to there.
fn lowest_near<'a>(argument: &Ratio, others: impl Iterator<Item = &'a Ratio>) -> (Ratio, impl Iterator<Item = Ratio>) {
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
        Some((whole.clone(), factorials.keys().find(fits)?.clone(), times.signum()))
    })
}
