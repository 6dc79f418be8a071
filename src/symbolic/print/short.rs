//! Ways to write a formula that has powers in it, of which the printer takes the shortest. They are for printing only: their
//! letters are not in the form that arithmetic needs.

use num_integer::Integer;

use crate::exact::{Letter, Map, Ratio, Weight};
use crate::symbolic::alphabet::{Alphabet, Meaning, RootSum};

impl Alphabet {
    /// The letters that grow as powers do.
    pub(super) fn exponentials(&self, ratio: &Ratio) -> Vec<Letter> {
        let is_one = |letter: &Letter| matches!(self.meanings[*letter], Meaning::Power(..) | Meaning::RootSum(_));
        ratio.letters().into_iter().filter(is_one).collect()
    }

    /// Each is a list of terms to add.
    pub(super) fn forms(&mut self, ratio: &Ratio) -> Vec<Vec<Ratio>> {
        let ratio = self.without_squared_signs(ratio);
        let Some(mut terms) = ratio.by_monomials(&self.exponentials(&ratio)) else {
            return vec![vec![self.merged(&ratio)]];
        };
        terms.sort_by_key(|term| term.0 != Ratio::ONE);
        let mut sums: Map<(Vec<Ratio>, Ratio), Vec<Ratio>> = Map::default();
        let mut apart = Vec::new();
        for (monomial, coefficient) in &terms {
            match monomial.last_letter().map(|letter| (letter, &self.meanings[letter])) {
                Some((letter, Meaning::RootSum(sum))) if *monomial == Ratio::letter(letter) => {
                    let key = (sum.polynomial.clone(), sum.exponent.clone());
                    let factor = sums.entry(key).or_insert(vec![Ratio::ZERO; sum.polynomial.len()]);
                    for (all, own) in factor.iter_mut().zip(&sum.factor) {
                        *all += own * coefficient;
                    }
                }
                _ => apart.push(coefficient * self.product_of_powers(monomial)),
            }
        }
        if !sums.is_empty() {
            for ((polynomial, exponent), factor) in sums {
                apart.extend(self.by_roots(RootSum { polynomial, factor, exponent }));
            }
            return vec![apart];
        }
        let mut forms = vec![vec![self.merged(&ratio)], apart];
        if let [(one, constant), _, ..] = &terms[..]
            && *one == Ratio::ONE
        {
            forms.push(vec![constant.clone(), self.merged(&(&ratio - constant))]);
        }
        forms
    }

    /// As one fraction, with the powers that all its terms share in front.
    fn merged(&mut self, ratio: &Ratio) -> Ratio {
        let letters = self.exponentials(ratio);
        let [numerator, denominator] = [ratio.numerator(), ratio.denominator()].map(|part| {
            let terms = part.by_powers_of(&letters);
            let least = |place: usize| terms.keys().map(|powers| powers[place]).min().unwrap_or(0);
            let shared = Ratio::monomial(&letters, &Vec::from_iter((0..letters.len()).map(least)));
            let mut terms = Vec::from_iter(terms.iter().map(|(it, by)| (Ratio::monomial(&letters, it) / &shared, by)));
            terms.sort_by_key(|term| self.bases(&term.0).into_values().product::<Ratio>());
            let sum: Ratio = terms.iter().map(|(it, by)| self.product_of_powers(it) * Ratio::from((*by).clone())).sum();
            (shared, sum)
        });
        self.product_of_powers(&(numerator.0 / denominator.0)) * numerator.1 / denominator.1
    }

    /// For each exponent in a product of powers, the product of its bases.
    fn bases(&self, monomial: &Ratio) -> Map<Ratio, Ratio> {
        let (mut bases, mut exponents) = (Map::<Ratio, Ratio>::default(), Map::<Ratio, Ratio>::default());
        for (letter, base, exponent) in self.powers_in(monomial) {
            let times = times_in(monomial, letter);
            if base.is_number() && !base.is_zero() {
                let all = bases.entry(exponent).or_insert(Ratio::ONE);
                *all = &*all * base.pow(times);
            } else {
                *exponents.entry(base).or_default() += exponent * Ratio::whole(times);
            }
        }
        for (base, exponent) in exponents {
            let is_below = !base.is_zero() && exponent.numerator().terms().iter().all(|term| term.0 < 0.into());
            let (base, exponent) = if is_below { (base.inverse(), -&exponent) } else { (base, exponent) };
            let all = bases.entry(exponent).or_insert(Ratio::ONE);
            *all = &*all * base;
        }
        bases
    }

    fn product_of_powers(&mut self, monomial: &Ratio) -> Ratio {
        let powers = Vec::from_iter(self.powers_in(monomial).into_iter().map(|power| (power.0, Ratio::ONE)));
        let mut product = monomial.with(&powers).expect("1 makes no product zero");
        for (exponent, base) in self.bases(monomial).into_iter().filter(|it| it.1 != Ratio::ONE && !it.0.is_zero()) {
            let (base, times) = self.as_power(monomial, &exponent, base);
            let is_below = base.numerator().is_one();
            // Letters are printed in their order, so each is a new one.
            self.meanings
                .push(Meaning::Power(if is_below { base.inverse() } else { base }, exponent * Ratio::whole(times)));
            product = product * Ratio::letter(self.meanings.len() - 1).pow(if is_below { -1 } else { 1 });
        }
        product
    }

    /// A long number for a base is better written as a short one, to so many times the exponent.
    fn as_power(&self, monomial: &Ratio, exponent: &Ratio, base: Ratio) -> (Ratio, i64) {
        let own = self.powers_in(monomial).into_iter().filter(|power| power.2 == *exponent);
        let times = Vec::from_iter(own.map(|(letter, prime, _)| (prime, times_in(monomial, letter))));
        let common = times.iter().fold(0, |common, it| it.1.gcd(&common));
        let root: Ratio =
            times.iter().filter(|it| !it.0.is_zero()).map(|(prime, own)| prime.pow(own / common.max(1))).product();
        let is_long = base.is_number() && base.numerator().bits() + base.denominator().bits() > 12;
        if is_long && root.pow(common) == base { (root, common) } else { (base, 1) }
    }

    /// Two roots are written with a square root, as in Binet's formula.
    fn by_roots(&mut self, sum: RootSum) -> Vec<Ratio> {
        let [constant, slope] = &sum.polynomial[..] else { return vec![self.atom(Meaning::RootSum(sum))] };
        let discriminant = slope.pow(2) - constant * Ratio::whole(4);
        let (mut inside, mut outside) = (discriminant.numerator() * discriminant.denominator(), Ratio::ONE);
        for factor in (2..100).map(Weight::Small).chain([discriminant.denominator().clone()]).rev() {
            while let Some(rest) = inside.divide(&factor.pow(2)).filter(|_| !factor.is_one()) {
                (inside, outside) = (rest, outside * Ratio::from(factor.clone()));
            }
        }
        let root =
            self.atom(Meaning::SquareRoot(inside.into())) * outside / Ratio::from(discriminant.denominator().clone());
        let term = |root: Ratio| {
            let x = (root - slope) / Ratio::whole(2);
            Ratio::polynomial(&sum.factor, &x) * self.atom(Meaning::Power(x, sum.exponent.clone()))
        };
        [root.clone(), -&root].map(term).into()
    }
}

fn times_in(monomial: &Ratio, letter: Letter) -> i64 {
    monomial.numerator().in_powers_of(letter).len() as i64 - monomial.denominator().in_powers_of(letter).len() as i64
}
