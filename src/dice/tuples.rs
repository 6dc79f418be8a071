//! Tuples of numbers as single whole numbers, whose digits are their parts. Sums of tuples are then sums of numbers.

use super::Face;
use crate::exact::Ratio;

pub struct Packing(Vec<Digit>);

/// A part, times `scale`, is a whole number from `least` on, and has fewer than `base` values.
#[derive(Clone)]
struct Digit {
    scale: Ratio,
    least: Ratio,
    base: Ratio,
}

impl Packing {
    /// With room for any sum that takes up to so many faces from each list. `None` unless all are tuples of numbers
    /// that have one length, or 0.
    pub fn new(terms: &[(Vec<Face>, u64)]) -> Option<Packing> {
        let all = || terms.iter().flat_map(|(faces, _)| faces);
        let length = all().find_map(|face| if let Face::Tuple(parts) = face { Some(parts.len()) } else { None })?;
        let mut digits = Vec::new();
        for place in 0..length {
            let (mut least, mut most, mut seen) = (Ratio::ZERO, Ratio::ZERO, Vec::new());
            for (faces, count) in terms {
                let parts = faces.iter().map(|face| part(face, place, length)).collect::<Option<Vec<Ratio>>>()?;
                least += parts.iter().fold(&Ratio::ZERO, Ord::min) * Ratio::from(*count);
                most += parts.iter().fold(&Ratio::ZERO, Ord::max) * Ratio::from(*count);
                seen.extend(parts);
            }
            let scale = Ratio::from(Ratio::share_denominator(seen.iter()).1);
            digits.push(Digit { base: (most - &least) * &scale + Ratio::ONE, least: least * &scale, scale });
        }
        Some(Packing(digits))
    }

    /// Of one of its faces.
    pub fn pack(&self, face: &Face) -> Ratio {
        let mut number = Ratio::ZERO;
        for (place, digit) in self.0.iter().enumerate() {
            number = number * &digit.base + part(face, place, self.0.len()).expect("it has been seen") * &digit.scale;
        }
        number
    }

    pub fn unpack(&self, number: &Ratio) -> Face {
        let (mut rest, mut parts) = (number.clone(), Vec::new());
        for Digit { scale, least, base } in self.0.iter().rev() {
            let part = (&rest - least).modulo(base).expect("these are numbers") + least;
            rest = (rest - &part) / base;
            parts.push(Face::Number(part / scale));
        }
        Face::Tuple(parts.into_iter().rev().collect())
    }
}

fn part(face: &Face, place: usize, length: usize) -> Option<Ratio> {
    match face {
        Face::Tuple(parts) if parts.len() == length => parts[place].plain_number().ok(),
        Face::Number(zero) if zero.is_zero() => Some(Ratio::ZERO),
        _ => None,
    }
}
