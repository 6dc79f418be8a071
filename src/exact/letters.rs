//! Takes weights and ratios apart by their letters.

use super::{Letter, Map, Ratio, Weight};

impl Weight {
    /// As a sum of different products of powers of these letters, each times a coefficient that has none of them.
    pub fn by_powers_of(&self, letters: &[Letter]) -> Map<Vec<usize>, Weight> {
        let mut parts = Map::default();
        for (number, powers) in self.terms() {
            let (mut exponents, mut coefficient) = (vec![0; letters.len()], Weight::from(number));
            for (letter, power) in powers {
                match letters.iter().position(|&own| own == letter) {
                    Some(place) => exponents[place] = power,
                    None => coefficient = coefficient * Weight::letter(letter).pow(power as u64),
                }
            }
            *parts.entry(exponents).or_insert(Weight::ZERO) += &coefficient;
        }
        parts
    }

    /// The coefficients of the powers of any one letter, rising.
    pub fn in_powers_of(&self, letter: Letter) -> Vec<Weight> {
        let parts = self.by_powers_of(&[letter]);
        let degree = parts.keys().map(|power| power[0]).max().unwrap_or(0);
        (0..=degree).map(|power| parts.get(&vec![power]).cloned().unwrap_or(Weight::ZERO)).collect()
    }

    fn add_letters(&self, letters: &mut Vec<Letter>) {
        if let Some(last) = self.last_letter() {
            letters.push(last);
            for coefficient in self.coefficients(last) {
                coefficient.add_letters(letters);
            }
        }
    }
}

impl Ratio {
    /// Those that it mentions, in order.
    pub fn letters(&self) -> Vec<Letter> {
        let mut letters = Vec::new();
        for part in &[self.numerator(), self.denominator()] {
            part.add_letters(&mut letters);
        }
        letters.sort_unstable();
        letters.dedup();
        letters
    }

    /// The product of these letters to these powers.
    pub fn monomial(letters: &[Letter], exponents: &[usize]) -> Ratio {
        letters.iter().zip(exponents).map(|(&letter, &power)| Ratio::letter(letter).pow(power as i64)).product()
    }

    /// The polynomial in `x` with these rising coefficients.
    pub fn polynomial(coefficients: &[Ratio], x: &Ratio) -> Ratio {
        coefficients.iter().rev().fold(Ratio::ZERO, |sum, coefficient| sum * x + coefficient)
    }

    /// Its rising coefficients, if it is a polynomial in this letter.
    pub fn in_powers_of(&self, letter: Letter) -> Option<Vec<Ratio>> {
        let over = |numerator: Weight| Ratio::new(&numerator, self.denominator());
        (!self.denominator().mentions(letter))
            .then(|| self.numerator().in_powers_of(letter).into_iter().map(over).collect())
    }

    /// As a sum of different products of these letters and their inverses, each with a coefficient that has none of them.
    /// `None` if a sum of them stands below the line.
    pub fn by_monomials(&self, letters: &[Letter]) -> Option<Vec<(Ratio, Ratio)>> {
        let [(below, denominator)] = &Vec::from_iter(self.denominator().by_powers_of(letters))[..] else { return None };
        let term = |(powers, numerator): (Vec<usize>, Weight)| {
            (Ratio::monomial(letters, &powers) / Ratio::monomial(letters, below), Ratio::new(&numerator, denominator))
        };
        Some(self.numerator().by_powers_of(letters).into_iter().map(term).collect())
    }

    /// Its coefficient for each of these letters, and then the rest. `None` unless it is linear in them.
    pub fn linear_in(&self, letters: &[Letter]) -> Option<Vec<Ratio>> {
        let mut row = vec![Ratio::ZERO; letters.len() + 1];
        for (monomial, coefficient) in self.by_monomials(letters)? {
            let place = letters.iter().position(|&letter| monomial == Ratio::letter(letter));
            row[place.or((monomial == Ratio::ONE).then_some(letters.len()))?] = coefficient;
        }
        Some(row)
    }

    /// With these values for letters, all at once. `None` if that divides by zero.
    pub fn with(&self, values: &[(Letter, Ratio)]) -> Option<Ratio> {
        fn put(weight: &Weight, values: &[(Letter, Ratio)]) -> Ratio {
            let Some(last) = weight.last_letter().filter(|&last| values.iter().any(|value| value.0 <= last)) else {
                return weight.clone().into();
            };
            let x = values.iter().find(|value| value.0 == last).map_or(Ratio::letter(last), |value| value.1.clone());
            weight.coefficients(last).iter().rev().fold(Ratio::ZERO, |sum, c| sum * &x + put(c, values))
        }
        let denominator = put(self.denominator(), values);
        (!denominator.is_zero()).then(|| put(self.numerator(), values) / denominator)
    }

    /// With `value` in place of `letter`. `None` if that divides by zero.
    pub fn substitute(&self, letter: Letter, value: &Ratio) -> Option<Ratio> {
        self.with(&[(letter, value.clone())])
    }
}
