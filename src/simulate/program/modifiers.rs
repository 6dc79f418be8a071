//! Applies modifiers to the dice on the table, one die at a time.

use smallvec::SmallVec;

use super::dice::Shape;
use super::number::Number;
use super::roll::{Throw, Thrown};
use super::table::{Play, Randomness, Table};
use super::value::{Face, Handful, Value};
use crate::support::error::{Cause, Error, Result};
use crate::syntax::quote;
use crate::syntax::tree::{Comparison, End, Explosion, Expr, Modifier, ModifierKind, Test};

/// After this many rolls of one die, it is worth seeing whether any face would end them.
const LONG_RUN: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Counts,
    Dropped,
    Rerolled,
}

/// A die on the table.
pub struct Lying<'a> {
    face: Face<'a>,
    fate: Fate,
    exploded: bool,
}

impl<'a> Lying<'a> {
    pub fn new(face: Face<'a>) -> Lying<'a> {
        Lying { face, fate: Fate::Counts, exploded: false }
    }
}

pub type Spread<'a> = SmallVec<[Lying<'a>; 8]>;

fn counting<'s, 'a>(dice: &'s mut Spread<'a>) -> impl Iterator<Item = &'s mut Lying<'a>> {
    dice.iter_mut().filter(|die| die.fate == Fate::Counts)
}

/// A test whose right side has been rolled.
pub enum Match<'a> {
    Compare(Comparison, Value<'a>),
    Odd(bool),
}

impl<'a> Match<'a> {
    #[inline]
    pub fn by(&self, face: &Face<'a>) -> Result<bool> {
        match self {
            Match::Compare(comparison, value) => face.is(*comparison, value),
            Match::Odd(odd) => Ok(face.number()?.is_odd() == Some(*odd)),
        }
    }
}

type Matches<'a> = SmallVec<[Match<'a>; 2]>;

#[inline]
fn matches<'a>(tests: &[Match<'a>], face: &Face<'a>) -> Result<bool> {
    tests.iter().try_fold(false, |found, test| Ok(found || test.by(face)?))
}

impl<'a, L: Randomness<'a>> Table<'a, L> {
    /// A further die, for a reroll or an explosion.
    fn throw_again(&mut self, shape: Option<&Shape<'a>>) -> Play<Face<'a>> {
        self.spend(4)?;
        self.throw(shape.expect("only dice are rolled again"))
    }

    pub(super) fn finish(
        &mut self,
        expr: &'a Expr,
        dice: &mut Spread<'a>,
        shape: Option<&Shape<'a>>,
        modifiers: &'a [Modifier],
    ) -> Play<Value<'a>> {
        let mut count = None;
        for modifier in modifiers {
            self.spend(dice.len() as u64)?;
            count = self.modify(dice, shape, &modifier.kind)?;
        }
        if let Some(throws) = &mut self.throws {
            let thrown = |die: &Lying<'a>| Thrown {
                face: die.face.outcome(),
                dropped: die.fate == Fate::Dropped,
                rerolled: die.fate == Fate::Rerolled,
                exploded: die.exploded,
            };
            throws
                .push(Throw { text: quote(&self.program.source, expr.span), dice: dice.iter().map(thrown).collect() });
        }
        Ok(match count {
            Some(count) => Number::Whole(count).into(),
            None => Handful::new(counting(dice).map(|die| (die.face.clone(), 1)).collect()).into(),
        })
    }

    /// Gives the count, if the modifier is one.
    fn modify(
        &mut self,
        dice: &mut Spread<'a>,
        shape: Option<&Shape<'a>>,
        kind: &'a ModifierKind,
    ) -> Play<Option<i64>> {
        match kind {
            ModifierKind::Keep(end, count) | ModifierKind::Drop(end, count) => {
                let count = self.count(count, 0, "the number of dice to keep or drop")?;
                let mut ranked: SmallVec<[&mut Lying<'a>; 16]> = counting(dice).collect();
                ranked.sort_by(|a, b| a.face.cmp(&b.face));
                ranked.last().map(|die| die.face.number()).transpose()?;
                if *end == End::Highest {
                    ranked.reverse();
                }
                let count = count.min(ranked.len() as u64) as usize;
                let (named, others) = ranked.split_at_mut(count);
                let dropped = if matches!(kind, ModifierKind::Keep(..)) { others } else { named };
                for die in dropped.iter_mut() {
                    die.fate = Fate::Dropped;
                }
            }
            ModifierKind::KeepMatching(tests) | ModifierKind::DropMatching(tests) => {
                let tests = self.tests(tests)?;
                for die in counting(dice) {
                    if matches(&tests, &die.face)? == matches!(kind, ModifierKind::DropMatching(_)) {
                        die.fate = Fate::Dropped;
                    }
                }
            }
            ModifierKind::Explode(explosion, tests) => {
                let mut tests = self.tests(tests)?;
                if let (Some(shape), true) = (shape, tests.is_empty()) {
                    tests.push(Match::Compare(Comparison::Equal, shape.top()?.into()));
                }
                self.each_match(dice, shape, &tests, |table, dice| table.explode(dice, shape, *explosion, &tests))?;
            }
            ModifierKind::RerollOnce(tests) | ModifierKind::RerollAlways(tests) => {
                let tests = self.tests(tests)?;
                self.each_match(dice, shape, &tests, |table, dice| {
                    dice.last_mut().expect("the match is last").fate = Fate::Rerolled;
                    dice.push(Lying::new(table.throw_again(shape)?));
                    Ok(matches!(kind, ModifierKind::RerollAlways(_)) && matches(&tests, &dice[dice.len() - 1].face)?)
                })?;
            }
            ModifierKind::RaiseTo(bound) | ModifierKind::LowerTo(bound) => {
                let bound = self.number(bound)?;
                let clamp = if matches!(kind, ModifierKind::RaiseTo(_)) { Number::max } else { Number::min };
                for die in counting(dice) {
                    die.face = Face::Number(clamp(die.face.number()?, bound.clone()));
                }
            }
            ModifierKind::Count(hits, misses) => {
                let (hits, misses, mut count) = (self.tests(hits)?, self.tests(misses)?, 0);
                for die in counting(dice) {
                    count += i64::from(matches(&hits, &die.face)?) - i64::from(matches(&misses, &die.face)?);
                }
                return Ok(Some(count));
            }
        }
        Ok(None)
    }

    /// Lays the dice down again in order. After each that matches, `act` runs for as long as it says so.
    fn each_match(
        &mut self,
        dice: &mut Spread<'a>,
        shape: Option<&Shape<'a>>,
        tests: &[Match<'a>],
        mut act: impl FnMut(&mut Self, &mut Spread<'a>) -> Play<bool>,
    ) -> Play<()> {
        for die in std::mem::take(dice) {
            let mut again = die.fate == Fate::Counts && matches(tests, &die.face)?;
            dice.push(die);
            let mut times = 0;
            while again {
                again = act(self, dice)?;
                times += 1;
                if let (LONG_RUN, Some(shape)) = (times, shape) {
                    let mut matching = |face: &Face<'a>| self.spend(1).is_ok() && matches(tests, face) == Ok(true);
                    if shape.all(&mut matching) {
                        return Err(Error::no_answer("every face is rolled again, so this never stops")
                            .because(Cause::NeverStops)
                            .into());
                    }
                }
            }
        }
        Ok(())
    }

    /// Explodes the last die, and tells whether the new roll explodes too.
    fn explode(
        &mut self,
        dice: &mut Spread<'a>,
        shape: Option<&Shape<'a>>,
        explosion: Explosion,
        tests: &[Match<'a>],
    ) -> Play<bool> {
        let (face, last) = (self.throw_again(shape)?, dice.last_mut().expect("the match is last"));
        let again = explosion != Explosion::Once && matches(tests, &face)?;
        last.exploded = true;
        match explosion {
            Explosion::Add | Explosion::Once => dice.push(Lying::new(face)),
            Explosion::Penetrate => dice.push(Lying::new(Face::Number(face.number()?.minus(&Number::ONE)))),
            Explosion::Compound => last.face = Face::Number(last.face.number()?.plus(&face.number()?)),
        }
        Ok(again)
    }

    fn tests(&mut self, tests: &'a [Test]) -> Play<Matches<'a>> {
        let mut rolled = Matches::new();
        for test in tests {
            rolled.push(self.test(test)?);
        }
        Ok(rolled)
    }

    pub(super) fn test(&mut self, test: &'a Test) -> Play<Match<'a>> {
        Ok(match test {
            Test::Compare(comparison, value) => Match::Compare(*comparison, self.right_side(*comparison, value)?),
            Test::Odd => Match::Odd(true),
            Test::Even => Match::Odd(false),
        })
    }

    #[inline]
    pub(super) fn right_side(&mut self, comparison: Comparison, expr: &'a Expr) -> Play<Value<'a>> {
        match comparison {
            Comparison::In | Comparison::NotIn => self.value(expr),
            _ => self.total(expr).map(Value::One),
        }
    }
}
