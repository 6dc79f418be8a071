//! Single values as people read them.

use num_traits::Signed;

use crate::report::Value;
use crate::{Enclosure, Estimate, Fraction};

/// The decimal places where none are asked for: in general, and for numbers that stand among percentages.
pub const PLACES: u32 = 6;
pub const NUMBER_PLACES: u32 = 4;

/// Whole numbers up to this many bits are shown in full where a decimal would stand.
const SHORT_BITS: u64 = 133;

#[derive(Clone, Copy)]
pub struct Notation {
    pub percent: bool,
    pub digits: Option<u32>,
    /// Whether small values keep three significant digits, at the cost of an even column.
    pub loose: bool,
}

impl Notation {
    /// The value as a decimal, or as it is if it has no other form.
    pub fn decimal(self, value: &Value) -> String {
        match value {
            Value::Chance(chance) => self.rounded(chance, self.scale(true)),
            Value::Number(number) if is_short_whole(number) => number.to_string(),
            Value::Number(number) if is_long(number) && (self.digits.is_none() || number.is_integer()) => {
                number.significant(self.scale(false).places.saturating_add(1).max(5))
            }
            Value::Number(number) => self.rounded(number, self.scale(false)),
            _ if let Some(number) = value.enclosure().and_then(Enclosure::like_fraction) => {
                self.rounded(number, self.scale(!value.is_plain_number()))
            }
            Value::EnclosedChance(enclosure) => self.proven(enclosure, true),
            Value::EnclosedNumber(enclosure) => self.proven(enclosure, false),
            Value::Unknown | Value::UnknownNumber => "unknown".into(),
            _ => value.to_string(),
        }
    }

    /// How far a chance lies from 0 or from 1, if its decimal only says that it is near.
    pub fn small_side(self, value: &Value) -> Option<String> {
        let ends = match value {
            Value::Chance(chance) => [chance, chance],
            Value::EnclosedChance(enclosure) => [enclosure.low(), enclosure.high()],
            _ => return None,
        };
        let [low, high] = match self.decimal(value).chars().next()? {
            '<' => ends.map(|chance| chance.significant(3)),
            '>' => ends.map(|chance| format!("1 - {}", (Fraction::from(1) - chance.clone()).significant(3))),
            _ => return None,
        };
        (low == high).then_some(low)
    }

    /// The estimate and its interval, on the scale of the value that they stand beside.
    pub fn estimate(self, estimate: &Estimate, beside: &Value) -> [String; 2] {
        let scale = self.scale(!beside.is_plain_number());
        let figure = |figure: f64| {
            if figure.is_finite() {
                scale.write(float(figure, scale.true_places()), 0.0 < figure && figure < 1.0)
            } else {
                "?".into()
            }
        };
        [figure(estimate.value), format!("{} to {}", figure(estimate.low), figure(estimate.high))]
    }

    /// With no fraction beside it, a lone answer shows all its proven digits.
    fn proven(self, enclosure: &Enclosure, is_chance: bool) -> String {
        let scale = self.scale(is_chance);
        let wanted = if self.loose && self.digits.is_none() { u32::MAX } else { scale.true_places() };
        let least = scale.true_places() - scale.places;
        let places = enclosure.proven_places(wanted, least);
        let is_inside = enclosure.low().numerator().is_positive() && *enclosure.high() < 1.into();
        // Bounds that merely reach an end do not prove that a chance lies there.
        let within = is_inside || is_chance && enclosure.low() != enclosure.high();
        Scale { places: places - least, ..scale }.write(enclosure.low().decimal(places), within)
    }

    fn rounded(self, number: &Fraction, scale: Scale) -> String {
        let is_small = || {
            let least = Fraction::new(1, 10u32.pow(scale.true_places() - 1));
            *number != 0.into() && *number < least && *number > -least
        };
        if self.loose && self.digits.is_none() && is_small() {
            let (factor, unit) = if scale.percent { (100, "%") } else { (1, "") };
            return (number * Fraction::from(factor)).significant(3) + unit;
        }
        let within = number.numerator().is_positive() && number.numerator() < number.denominator();
        scale.write(number.decimal(scale.true_places()), within)
    }

    fn scale(self, is_chance: bool) -> Scale {
        let places = match (self.percent, is_chance) {
            (true, true) => 2,
            (true, false) => NUMBER_PLACES,
            (false, _) => PLACES,
        };
        Scale { percent: self.percent && is_chance, places: self.digits.unwrap_or(places) }
    }
}

#[derive(Clone, Copy)]
struct Scale {
    percent: bool,
    places: u32,
}

impl Scale {
    /// The places of a number before it is made a percentage.
    fn true_places(self) -> u32 {
        self.places + if self.percent { 2 } else { 0 }
    }

    /// A number that lay `within` 0 and 1 before it was rounded may be a chance, so it is never shown as either.
    fn write(self, rounded: String, within: bool) -> String {
        let places = self.true_places() as usize;
        let (bound, decimal) = match rounded.trim_end_matches(['0', '.']) {
            "" if within && places == 0 => ("<", "1".into()),
            "1" if within && places == 0 => (">", "0".into()),
            "" if within => ("<", format!("0.{}1", "0".repeat(places - 1))),
            "1" if within => (">", format!("0.{}", "9".repeat(places))),
            _ => ("", rounded),
        };
        match decimal.split_once('.').filter(|_| self.percent) {
            Some((ones, places)) => {
                let (hundredths, rest) = places.split_at(2);
                let whole = format!("{ones}{hundredths}");
                let whole = whole.strip_prefix("00").or(whole.strip_prefix('0')).unwrap_or(&whole);
                format!("{bound}{whole}{}{rest}%", if rest.is_empty() { "" } else { "." })
            }
            None => format!("{bound}{decimal}"),
        }
    }
}

/// The exact text and the decimal of JSON and CSV: to `digits` places, or to as many digits as any float needs.
pub fn for_machines(value: &Value, digits: Option<u32>) -> (Option<String>, Option<String>) {
    let decimal = |number: &Fraction| digits.map_or_else(|| number.significant(17), |places| number.decimal(places));
    match value {
        Value::Approximate(text) => (None, Some(text.clone())),
        Value::EnclosedChance(it) | Value::EnclosedNumber(it) => (None, Some(it.decimal(digits.unwrap_or(u32::MAX)))),
        Value::Unknown | Value::UnknownNumber => (None, None),
        _ => (Some(value.to_string()), value.fraction().map(decimal)),
    }
}

/// An estimate's figure, to as many of `places` as a float could fill.
pub fn float(figure: f64, places: u32) -> String {
    let text = format!("{figure:.*}", places.min(300) as usize);
    if text.trim_end_matches(['0', '.']) == "-" { text[1..].into() } else { text }
}

/// Whether the number's decimal says all that its fraction would.
pub fn is_short_whole(number: &Fraction) -> bool {
    number.is_integer() && !is_long(number)
}

fn is_long(number: &Fraction) -> bool {
    number.numerator().bits() > number.denominator().bits() + SHORT_BITS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_certain_and_the_impossible_reach_the_ends() {
        let even = Notation { percent: true, digits: None, loose: false };
        let chance = |top: u32, bottom: u32| Value::Chance(Fraction::new(top, bottom));
        let cases = [
            (0, "0.00%"),
            (1, "<0.01%"),
            (50, "0.01%"),
            (999_949, "99.99%"),
            (999_950, ">99.99%"),
            (1_000_000, "100.00%"),
        ];
        for (millionths, text) in cases {
            assert_eq!(even.decimal(&chance(millionths, 1_000_000)), text);
        }
        assert_eq!(Notation { loose: true, ..even }.decimal(&chance(1, 184_756)), "0.000541%");
        assert_eq!(Notation { digits: Some(0), percent: false, loose: true }.decimal(&chance(1, 3)), "<1");
        assert_eq!(Notation { digits: Some(0), ..even }.decimal(&chance(999, 1000)), ">99%");
        assert_eq!(even.decimal(&Value::Number(Fraction::new(999_999, 1_000_000))), ">0.9999");
        assert_eq!(even.estimate(&Estimate::of_chance(1, 100_000), &Value::Unknown), ["<0.01%", "<0.01% to 0.01%"]);
    }
}
