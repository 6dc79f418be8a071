//! "Fighting the Zombie" (Facebook Hacker Cup 2017): cast the one spell most likely to deal a zombie's health.

mod kill;
mod read;

use self::kill::{Kill, Tables};
use crate::exact::Fraction;
use crate::simulate::trials::{Rng, below};
use crate::simulate::{Estimate, Trials};
use crate::support::context::Context;
use crate::support::error::Result;

const DICE_PER_BATCH: u64 = 1 << 16;

/// A contest file: the number of cases, then for each the zombie's health, the number of spells, and those spells,
/// written `XdY`, `XdY+Z` or `XdY-Z`.
///
/// ```
/// use oddsmith::{Contest, Context, Fraction, Trials};
/// let contest: Contest = "1\n9 2\n2d6 1d12-1".parse()?;
/// let casts = contest.solve(&Context::new())?;
/// let estimates = contest.simulate(&casts, Trials::new(10_000), &Context::new())?;
/// assert!((estimates[0].value - casts[0].chance.to_f64()).abs() < 0.02);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Contest {
    /// Each zombie's health, and where its spells end in `spells`.
    fights: Vec<(i64, usize)>,
    spells: Vec<Spell>,
}

/// The best that can be done against one zombie.
///
/// ```
/// use oddsmith::{Contest, Context, Fraction};
/// let casts = "1\n9 2\n2d6 1d12-1".parse::<Contest>()?.solve(&Context::new())?;
/// assert_eq!((casts[0].health, casts[0].spell().unwrap()), (9, "2d6".into()));
/// assert_eq!(casts[0].chance, Fraction::new(5, 18));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cast {
    /// The damage that kills the zombie.
    pub health: i64,
    /// The chance that the best spell deals it.
    pub chance: Fraction,
    spell: Option<Spell>,
}

impl Cast {
    /// The first of the best spells, or `None` if no spell can kill.
    pub fn spell(&self) -> Option<String> {
        let Spell { dice, sides, bonus } = self.spell?;
        Some(if bonus == 0 { format!("{dice}d{sides}") } else { format!("{dice}d{sides}{bonus:+}") })
    }
}

#[derive(Clone, Copy, Debug)]
struct Spell {
    dice: u64,
    sides: u64,
    bonus: i64,
}

impl Contest {
    /// The best cast in each case.
    pub fn solve(&self, context: &Context) -> Result<Vec<Cast>> {
        let mut tables = Tables::new();
        let mut casts = Vec::with_capacity(self.fights.len());
        for (health, spells) in self.fights() {
            context.check()?;
            let (mut best, mut spell) = (Kill::NEVER, None);
            for &other in spells {
                let kill = other.kill(health, &mut tables, context)?;
                if kill.beats(&best) {
                    (best, spell) = (kill, Some(other));
                }
            }
            casts.push(Cast { health, chance: best.fraction(), spell });
        }
        Ok(casts)
    }

    /// Rolls the spell of each of `casts`, or the case's first spell where none can kill.
    pub fn simulate(&self, casts: &[Cast], trials: Trials, context: &Context) -> Result<Vec<Estimate>> {
        let mut estimates = Vec::new();
        for (case, ((health, spells), cast)) in self.fights().zip(casts).enumerate() {
            let kills = match cast.spell.or(spells.first().copied()) {
                Some(spell) => spell.kills(health, trials.stream(case as u64), context)?,
                None => 0,
            };
            estimates.push(Estimate::of_chance(kills, trials.count()));
        }
        Ok(estimates)
    }

    fn fights(&self) -> impl Iterator<Item = (i64, &[Spell])> {
        self.fights
            .iter()
            .scan(0, |start, &(health, end)| Some((health, &self.spells[std::mem::replace(start, end)..end])))
    }
}

impl Spell {
    /// In how many of the trials it deals so much damage.
    fn kills(self, health: i64, trials: Trials, context: &Context) -> Result<u64> {
        let batch = (DICE_PER_BATCH / self.dice.max(1)).max(1);
        let kills = |rng: &mut Rng, count| {
            let mut kills = 0;
            for _ in 0..count {
                kills += u64::from(self.roll(rng, context)? >= health.into());
            }
            Ok(kills)
        };
        trials.fold(context, (batch, 0..trials.count().div_ceil(batch)), kills, 0, |all, some| *all += some)
    }

    fn roll(self, rng: &mut Rng, context: &Context) -> Result<i128> {
        let mut damage = i128::from(self.bonus);
        for die in 1..=self.dice {
            damage += i128::from(below(rng, self.sides) + 1);
            if die % DICE_PER_BATCH == 0 {
                context.check()?;
            }
        }
        Ok(damage)
    }
}
