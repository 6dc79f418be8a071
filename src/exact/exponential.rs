//! Powers of e and logarithms, between bounds.

use num_bigint::BigInt;

use super::{Interval, Ratio};

impl Interval {
    /// The bounds on each end lie within about so many bits of each other, as a share of the value.
    pub fn exp(&self, bits: u64) -> Interval {
        Interval { low: exp(&self.low, bits).low, high: exp(&self.high, bits).high }
    }

    /// To about so many binary places. It lies above 0.
    pub fn log(&self, bits: u64) -> Interval {
        Interval { low: log(&self.low, bits).low, high: log(&self.high, bits).high }
    }
}

/// By Taylor's series for a part of x under 1/2, and then by squaring.
fn exp(x: &Ratio, bits: u64) -> Interval {
    if x.is_zero() {
        return Ratio::ONE.into();
    } else if x.is_negative() {
        return exp(&-x, bits).inverse().expect("it is 1 or more");
    }
    let halvings = x.floor().expect("an end is a number").numerator().bits() + 1;
    let places = bits + 2 * halvings + 16;
    let one = BigInt::from(1) << places;
    let scaled = (x * Ratio::power_of_two(places - halvings)).floor().expect("an end is a number");
    // In units of the last place. For the upper bound, `up` is added to whatever has been rounded down.
    let [low, high] = [0u8, 1].map(|up| {
        let part = &*scaled.numerator().as_integer().expect("an end is a number") + up;
        let (mut sum, mut term) = (one.clone(), one.clone());
        for order in 1u64.. {
            term = ((term * &part) >> places) / order + up;
            sum += &term;
            if term <= BigInt::from(1) {
                break;
            }
        }
        // Each later term is at most half of the one before.
        sum += term * up;
        let power = (0..halvings).fold(sum, |power, _| ((&power * &power) >> places) + up);
        Ratio::new(&power.into(), &one.clone().into())
    });
    Interval { low, high }
}

/// As so many times that of 2, and that of a number near 1.
fn log(x: &Ratio, bits: u64) -> Interval {
    let twos = x.numerator().bits() as i64 - x.denominator().bits() as i64;
    let scale = Ratio::power_of_two(bits + Ratio::whole(twos).bits() + 16);
    let near_one = x / Ratio::whole(2).pow(twos);
    log_near_one(&near_one, &scale) + log_near_one(&Ratio::whole(2), &scale) * Interval::from(Ratio::whole(twos))
}

/// From 1/2 to 2. It is twice the sum of z^k / k over the odd k, where z = (x - 1) / (x + 1) is at most 1/3 in size.
fn log_near_one(x: &Ratio, scale: &Ratio) -> Interval {
    let z = Interval::from((x - Ratio::ONE) / (x + Ratio::ONE)).rounded(scale);
    let (square, mut power, mut sum) = (z.pow(2).rounded(scale), z, Interval::from(Ratio::ZERO));
    for odd in (1u64..).step_by(2) {
        if power.size() <= scale.inverse() {
            break;
        }
        sum = (sum + &power * Interval::from(Ratio::from(odd).inverse())).rounded(scale);
        power = (power * &square).rounded(scale);
    }
    let rest = power.size() * Ratio::whole(2);
    (sum + Interval { low: -&rest, high: rest }) * Interval::from(Ratio::whole(2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_undoes_the_other() {
        for (top, bottom) in [(1, 1), (-7, 3), (1, 1000), (90, 1), (-45, 2), (0, 1)] {
            let x = Ratio::whole(top) / Ratio::whole(bottom);
            let back = Interval::from(x.clone()).exp(100).log(100);
            assert!(back.low <= x && x <= back.high && back.width() < Ratio::power_of_two(90).inverse(), "{x}");
        }
        let e = Interval::from(Ratio::ONE).exp(100).low.as_fraction().unwrap();
        assert_eq!(e.decimal(20), "2.71828182845904523536");
    }
}
