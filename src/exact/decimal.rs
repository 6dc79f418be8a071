//! Decimals, rounded from the exact value with halves going up, and never through a float.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Signed;
use smallvec::SmallVec;

use super::Fraction;

/// The greatest power of ten in a word.
const GROUP_DIGITS: usize = 19;
const GROUP: u64 = 10u64.pow(GROUP_DIGITS as u32);
/// Peeling off groups takes quadratic time. Past this, `num-bigint`'s halving is quicker.
const MOST_BITS_IN_GROUPS: u64 = 16_000;

impl Fraction {
    /// Rounded to this many decimal places, halves up.
    ///
    /// ```
    /// assert_eq!(oddsmith::Fraction::new(21, 128).decimal(6), "0.164063");
    /// ```
    pub fn decimal(&self, places: u32) -> String {
        with_point(&self.round_at(places.into()), places as usize)
    }

    /// Rounded to this many significant digits, halves up, without trailing zeros.
    /// Very small and very large numbers take an exponent.
    ///
    /// ```
    /// use oddsmith::Fraction;
    /// assert_eq!(Fraction::new(2, 3).significant(3), "0.667");
    /// assert_eq!(Fraction::new(1, 80_000_000).significant(17), "1.25e-8");
    /// ```
    pub fn significant(&self, count: u32) -> String {
        if self.is_zero() {
            return "0".into();
        }
        let count = i64::from(count.max(1));
        // Starts at or below the true decimal exponent: log10(2) lies just above 0.30102999.
        let bits = self.numerator().bits() as i64 - self.denominator().bits() as i64 - 1;
        let mut exponent = (bits * 30_102_999).div_euclid(100_000_000) - 1 + bits.min(0) / 50_000_000;
        loop {
            let rounded = self.round_at(count - 1 - exponent);
            let all = digits(rounded.magnitude());
            if all.len() as i64 <= count {
                let sign = if self.is_negative() { "-" } else { "" };
                return format!("{sign}{}", place_point(all.trim_end_matches('0'), exponent));
            }
            exponent += 1;
        }
    }

    /// The square root, rounded to this many decimal places, halves up. `None` for a negative number.
    ///
    /// ```
    /// assert_eq!(oddsmith::Fraction::from(2).sqrt_decimal(4).unwrap(), "1.4142");
    /// ```
    pub fn sqrt_decimal(&self, places: u32) -> Option<String> {
        let twice = || (self.numerator() * 4u32 * ten_to(2 * u64::from(places)) / self.denominator()).sqrt();
        (!self.is_negative()).then(|| with_point(&((twice() + 1u32) / 2u32), places as usize))
    }

    /// The whole number nearest to this one times ten to the `places`.
    fn round_at(&self, places: i64) -> BigInt {
        let numerator = self.numerator() * ten_to(places.max(0).unsigned_abs());
        let denominator = self.denominator() * ten_to(places.min(0).unsigned_abs());
        (numerator * 2u32 + &denominator).div_floor(&(denominator * 2u32))
    }
}

fn ten_to(power: u64) -> BigInt {
    num_traits::Pow::pow(BigInt::from(10), power)
}

fn with_point(scaled: &BigInt, places: usize) -> String {
    let all = digits(scaled.magnitude());
    let mut text = "0".repeat((places + 1).saturating_sub(all.len())) + &all;
    if places > 0 {
        text.insert(text.len() - places, '.');
    }
    if scaled.is_negative() { format!("-{text}") } else { text }
}

/// Writes digits whose first stands for ten to the `exponent`.
fn place_point(digits: &str, exponent: i64) -> String {
    let pointed = |whole: usize| match digits.split_at_checked(whole) {
        Some((before, after)) if !after.is_empty() => format!("{before}.{after}"),
        _ => format!("{digits:0<whole$}"),
    };
    match exponent {
        0..21 => pointed(exponent as usize + 1),
        -6..0 => format!("0.{}{digits}", "0".repeat((-exponent - 1) as usize)),
        _ => format!("{}e{exponent}", pointed(1)),
    }
}

pub(super) fn digits(n: &BigUint) -> String {
    let mut text = Vec::new();
    push_digits(n, &mut text);
    String::from_utf8(text).expect("digits are ASCII")
}

/// Appends `n` in base ten. Long tables spend most of their time here.
pub(crate) fn push_digits(n: &BigUint, text: &mut Vec<u8>) {
    if let Ok(small) = u128::try_from(n) {
        let (top, high) = ((small >> 64) as u64 / GROUP, (small >> 64) as u64 % GROUP);
        let (rest, first) = divide_by_group(high, small as u64);
        let (third, second) = divide_by_group(top, rest);
        return push_groups(&[first, second, third], text);
    } else if n.bits() > MOST_BITS_IN_GROUPS {
        return text.extend(n.to_string().bytes());
    }
    let (mut words, mut groups) = (SmallVec::<[u64; 32]>::new(), SmallVec::<[u64; 36]>::new());
    words.extend(n.iter_u64_digits());
    let mut words = &mut words[..];
    while !words.is_empty() {
        // Four long divisions in one pass, each of the quotient before: the processor works on them side by side.
        let mut rests = [0; 4];
        for word in words.iter_mut().rev() {
            for rest in &mut rests {
                (*word, *rest) = divide_by_group(*rest, *word);
            }
        }
        while let [lower @ .., 0] = words {
            words = lower;
        }
        groups.extend(rests);
    }
    push_groups(&groups, text);
}

/// The least significant group comes first.
fn push_groups(groups: &[u64], text: &mut Vec<u8>) {
    let top = groups.iter().rposition(|&group| group != 0).unwrap_or(0);
    let zeros = GROUP_DIGITS - 1 - groups[top].max(1).ilog10() as usize;
    let mut first = [0; GROUP_DIGITS];
    write_group(groups[top], &mut first);
    text.extend_from_slice(&first[zeros..]);
    let start = text.len();
    text.resize(start + top * GROUP_DIGITS, 0);
    for (place, &group) in text[start..].as_chunks_mut().0.iter_mut().zip(groups[..top].iter().rev()) {
        write_group(group, place);
    }
}

/// The quotient and remainder of two words by `GROUP`, given that `high` is less than it, with multiplications only
/// (Möller and Granlund, "Improved division by invariant integers", 2011).
fn divide_by_group(high: u64, low: u64) -> (u64, u64) {
    const RECIPROCAL: u64 = (u128::MAX / GROUP as u128) as u64;
    let guess = u128::from(RECIPROCAL) * u128::from(high) + (u128::from(high) << 64 | u128::from(low));
    let quotient = ((guess >> 64) as u64).wrapping_add(1);
    let rest = low.wrapping_sub(quotient.wrapping_mul(GROUP));
    let too_many = rest > guess as u64;
    let rest = std::hint::select_unpredictable(too_many, rest.wrapping_add(GROUP), rest);
    let quotient = quotient.wrapping_sub(too_many.into());
    if rest < GROUP { (quotient, rest) } else { (quotient + 1, rest - GROUP) }
}

fn write_group(group: u64, digits: &mut [u8; GROUP_DIGITS]) {
    const EIGHT: u64 = 10u64.pow(8);
    digits[..3].copy_from_slice(&eight_digits(group / EIGHT / EIGHT)[5..]);
    digits[3..11].copy_from_slice(&eight_digits(group / EIGHT % EIGHT));
    digits[11..].copy_from_slice(&eight_digits(group % EIGHT));
}

/// Halves the digits three times, with all the parts side by side in one word. Each product and shift is a division.
fn eight_digits(n: u64) -> [u8; 8] {
    let fours = (n / 10_000) | (n % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x7F_0000_007F;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (twos * 103) >> 10 & 0x000F_000F_000F_000F;
    let ones = tens | (twos - 10 * tens) << 8;
    (ones | u64::from_le_bytes([b'0'; 8])).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_agree_with_num_bigint() {
        for power in (0..400u32).chain([3000, 4800]) {
            for base in [2u32, 7, 10] {
                let n = BigUint::from(base).pow(power);
                for n in &[&n - 1u32, &n + 1u32, n] {
                    assert_eq!(digits(n), n.to_string());
                }
            }
        }
    }

    #[test]
    fn every_four_digits_come_out_in_either_half() {
        for n in (0..10_000).map(|four| four * 10_000 + 9999 - four) {
            assert_eq!(eight_digits(n), format!("{n:08}").as_bytes());
        }
    }

    #[test]
    fn halves_go_up() {
        let cases =
            [(1, 128, 6, "0.007813"), (5, 2, 0, "3"), (-5, 2, 0, "-2"), (-1, 1000, 2, "0.00"), (-7, 4, 1, "-1.7")];
        for (numerator, denominator, places, text) in cases {
            assert_eq!(Fraction::new(numerator, denominator).decimal(places), text);
        }
        assert_eq!(Fraction::new(25, 4).sqrt_decimal(0).unwrap(), "3");
        assert_eq!(Fraction::new(624, 100).sqrt_decimal(0).unwrap(), "2");
        assert_eq!(Fraction::from(-1).sqrt_decimal(0), None);
    }

    #[test]
    fn significant_digits_carry() {
        let cases =
            [(9996, 10000, "1"), (9994, 10000, "0.999"), (12345, 1, "12300"), (-1, 8000, "-0.000125"), (25, 2, "12.5")];
        for (numerator, denominator, text) in cases {
            assert_eq!(Fraction::new(numerator, denominator).significant(3), text);
        }
        for power in 21..400 {
            assert_eq!(Fraction::new(7, ten_to(power)).significant(5), format!("7e-{power}"));
            assert_eq!(Fraction::from(ten_to(power) * 11).significant(5), format!("1.1e{}", power + 1));
        }
    }
}
