//! The chance that one spell kills: from a table in machine words where that will do, and otherwise from one tail.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Pow;

use super::Spell;
use crate::dice::tail::ways_at_least;
use crate::exact::Fraction;
use crate::exact::gcd::Denominator;
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// Dice of up to this many sides are answered from tables, as long as their rolls can be counted in 128 bits.
const TABLED_SIDES: u64 = 100;

impl Spell {
    pub(super) fn kill(self, health: i64, tables: &mut Tables, context: &Context) -> Result<Kill> {
        let Spell { dice, sides, bonus } = self;
        let needed = i128::from(health) - i128::from(bonus);
        if needed <= dice.into() {
            return Ok(Kill::ALWAYS);
        } else if needed > i128::from(dice) * i128::from(sides) {
            return Ok(Kill::NEVER);
        } else if let Some(row) = tables.row(dice, sides) {
            return Ok(Kill::Small { ways: row[needed as usize - dice as usize], rolls: row[0], sides });
        }
        let chance = context.memo((Tail, dice, sides, needed), || {
            let ways = BigInt::from(ways_at_least(dice, sides, &needed.into(), context)?);
            Ok::<_, Error>(Fraction::over(&ways, &Denominator::new(Pow::pow(BigUint::from(sides), dice))))
        })?;
        Ok(Kill::Large(Fraction::clone(&chance)))
    }
}

#[derive(Hash, PartialEq, Eq)]
struct Tail;

/// By sides, by dice, and by pips above the lowest total: the ways to roll at least that.
pub struct Tables(Vec<Vec<Vec<u128>>>);

impl Tables {
    pub fn new() -> Tables {
        Tables(vec![Vec::new(); TABLED_SIDES as usize + 1])
    }

    fn row(&mut self, dice: u64, sides: u64) -> Option<&[u128]> {
        let rows = self.0.get_mut(usize::try_from(sides).ok()?)?;
        if rows.len() as u64 <= dice {
            u128::from(sides).checked_pow(dice.try_into().ok()?)?;
        }
        while rows.len() as u64 <= dice {
            rows.push(rows.last().map_or(vec![1], |fewer| one_more_die(fewer, sides as usize)));
        }
        Some(&rows[dice as usize])
    }
}

/// Each entry is the sum of a window of `sides` entries for one die fewer.
fn one_more_die(fewer: &[u128], sides: usize) -> Vec<u128> {
    let mut window = fewer[0] * sides as u128;
    let slide = |pips: usize| {
        window -= fewer[pips.saturating_sub(sides)] - fewer.get(pips).unwrap_or(&0);
        window
    };
    (0..fewer.len() + sides - 1).map(slide).collect()
}

pub enum Kill {
    /// `rolls` is a power of `sides`.
    Small {
        ways: u128,
        rolls: u128,
        sides: u64,
    },
    Large(Fraction),
}

impl Kill {
    pub const NEVER: Kill = Kill::Small { ways: 0, rolls: 1, sides: 1 };
    const ALWAYS: Kill = Kill::Small { ways: 1, rolls: 1, sides: 1 };

    pub fn beats(&self, other: &Kill) -> bool {
        match (self, other) {
            (Kill::Small { ways: a, rolls: b, .. }, Kill::Small { ways: c, rolls: d, .. }) => {
                product(*a, *d) > product(*c, *b)
            }
            _ => self.fraction() > other.fraction(),
        }
    }

    pub fn fraction(&self) -> Fraction {
        match *self {
            Kill::Small { mut ways, mut rolls, sides } => {
                let twos = (ways | rolls).trailing_zeros();
                (ways, rolls) = (ways >> twos, rolls >> twos);
                // Only the primes of `sides` can be shared.
                let odd = sides >> sides.trailing_zeros();
                let shared =
                    |with: u64, n: u128| if with == 1 { 1 } else { with.gcd(&((n % u128::from(with)) as u64)) };
                while let common @ 2.. = shared(shared(odd, ways), rolls) {
                    (ways, rolls) = (ways / u128::from(common), rolls / u128::from(common));
                }
                Fraction::reduced(ways.into(), rolls.into())
            }
            Kill::Large(ref chance) => chance.clone(),
        }
    }
}

/// The high and low halves of `a * b`.
fn product(a: u128, b: u128) -> (u128, u128) {
    let (low, high) = a.carrying_mul(b, 0);
    (high, low)
}
