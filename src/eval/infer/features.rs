//! What one roll means to a run's trackers and columns, and which faces mean the same.

use std::hash::Hash;

use super::Inference;
use super::totals::Reward;
use super::tracker::Tracker;
use crate::chain::Split;
use crate::dice::{Face, Test};
use crate::eval::model::{Amount, Die, Flow, Measure, Quantity, Question, Reply, RunReading, Value, World};
use crate::exact::{Map, Ratio};
use crate::support::error::Error;

/// The totals that a run's machine is to gain.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Columns {
    pub terms: Vec<Share>,
    /// Whether there is just one, and only its mean is wanted.
    pub averaged: bool,
}

/// One source's share of a form.
pub type Share = Vec<(Quantity, Ratio)>;

/// One way for a roll to come up.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Which of the die's rolls it is of.
    pub roll: usize,
    /// One for each tracker.
    pub features: Vec<Reply>,
    /// What it gains if the run goes on, and if the run ends with it.
    pub rewards: [Reward; 2],
}

/// Faces that come up in the same ways with the same chances. Those that no tally counts pass for a single face.
pub struct FaceClass {
    pub example: Option<Face>,
    pub faces: u64,
    pub variants: Variants,
}

type Variants = Vec<(Variant, Ratio)>;
type ByFace = Map<Option<Face>, Variants>;

impl Inference<'_> {
    pub(super) fn face_classes(&self, die: &Die, questions: &[Question], columns: &Columns) -> Flow<Vec<FaceClass>> {
        let mut by_face = ByFace::default();
        for (roll, cases) in die.rolls.iter().enumerate() {
            let variants = self.observe(cases.clone(), &mut |value, world| {
                let features = questions.iter().map(|question| self.feature(question, value, world));
                let features = features.collect::<Flow<Vec<Reply>>>()?;
                let counting = |(question, feature): (&Question, &Reply)| match question {
                    Question::RunReading(_, RunReading::Tally(tally)) if !feature.members().is_empty() => {
                        Some(tally.measure)
                    }
                    _ => None,
                };
                let measures: Vec<Measure> = questions.iter().zip(&features).filter_map(counting).collect();
                let face = if measures.is_empty() { None } else { Some(world.face(&world.total(value)?)?.member()) };
                if measures.iter().any(|&measure| measure != Measure::Members) {
                    face.iter().try_for_each(Face::check_comparable)?;
                }
                let mut gains = [Vec::new(), Vec::new()];
                for (is_last, gains) in [false, true].into_iter().zip(&mut gains) {
                    for terms in &columns.terms {
                        let gain = self.gain(terms.iter().map(|it| (&it.0, &it.1)), is_last, value, world)?;
                        gains.push(world.linear(&gain)?);
                    }
                }
                let on = self.reward(&gains[0], world)?;
                let off = if gains[0] == gains[1] { on.clone() } else { self.reward(&gains[1], world)? };
                Ok((face, Variant { roll, features, rewards: [on, off] }))
            })?;
            for ((face, variant), chance) in variants.chances() {
                by_face.entry(face.clone()).or_default().push((variant.clone(), chance));
            }
        }
        if columns.averaged && self.context.takes_shortcuts() {
            by_face = averaged(&by_face).unwrap_or(by_face);
        }
        let mut classes: Map<Variants, (Option<Face>, u64)> = Map::default();
        for (face, variants) in by_face {
            classes.entry(variants).or_insert((face, 0)).1 += 1;
        }
        Ok(classes.into_iter().map(|(variants, (example, faces))| FaceClass { example, faces, variants }).collect())
    }

    fn feature(&self, question: &Question, roll: &Value, world: &World) -> Flow<Reply> {
        let reading = match question {
            Question::RunReading(_, reading) => reading,
            Question::Split(form, split) => {
                let gain = self.gain(form.iter().map(|it| (&it.0.quantity, &it.1)), true, roll, world)?;
                let (zero, gain) = (Some(Ratio::ZERO), world.linear(&gain)?);
                // One roll that takes a running total past its window need not be told from a greater one.
                let split = match split {
                    Split::Window([low, high]) if !question.is_tracked() => match self.ends(&gain, world)? {
                        Some([true, false]) if high.is_some() => Split::Window([None, high.clone().max(zero)]),
                        Some([false, true]) if low.is_some() => Split::Window([low.clone().min(zero), None]),
                        _ => Split::EXACT,
                    },
                    _ => split.clone(),
                };
                return world.place(&gain, &split);
            }
            Question::Observation(_) | Question::Dealt(_) => unreachable!("these are about pools"),
        };
        let (test, tells_face) = match reading {
            RunReading::Latest(Some(observation)) => {
                let hand = self.hand(&world.listed(roll)?.handful(), None, world)?;
                return world.observation(observation.reading, observation.substitute(&|_| hand.clone()).hands);
            }
            RunReading::Previous { dice: true } => {
                return Ok(Reply::Members(self.members(&world.listed(roll)?.handful(), world)?.into()));
            }
            RunReading::Latest(None) | RunReading::Previous { .. } | RunReading::At(_) => {
                return Ok(Reply::face(Some(world.face(&world.total(roll)?)?)));
            }
            RunReading::Recent { test, faces, .. } => (test.clone(), *faces),
            RunReading::Extreme(_, _, test) => (test.clone(), true),
            RunReading::Ends(pattern) => (Test::among(pattern.iter().cloned())?, true),
            RunReading::Tally(tally) => (tally.test.clone(), tally.measure == Measure::Members),
        };
        let face = match (self.counts(&test, roll, world)?, tells_face) {
            (true, true) => Some(world.face(&world.total(roll)?)?.member()),
            (counts, _) => counts.then_some(Face::Truth(true)),
        };
        if let (RunReading::Extreme(..), Some(face)) = (reading, &face) {
            face.check_ordered()?;
        }
        Ok(Reply::face(face))
    }

    fn counts(&self, test: &Test, roll: &Value, world: &World) -> Flow<bool> {
        Ok(*test == Test::all([]) || world.passes(test, &world.total(roll)?)?)
    }

    fn gain<'t>(
        &self,
        terms: impl Iterator<Item = (&'t Quantity, &'t Ratio)>,
        is_last: bool,
        roll: &Value,
        world: &World,
    ) -> Flow<Amount> {
        let mut gain = Amount::from(Ratio::ZERO);
        for (quantity, factor) in terms {
            let part = match quantity {
                Quantity::Count(test) if self.counts(test, roll, world)? => Ratio::ONE.into(),
                Quantity::Sum(test) if self.counts(test, roll, world)? => world.total(roll)?.amount()?,
                Quantity::Part { test, place, length } if self.counts(test, roll, world)? => {
                    world.total(roll)?.part(*place, *length)?.amount()?
                }
                Quantity::Last if is_last => world.total(roll)?.amount()?,
                _ => continue,
            };
            gain = gain.plus(&part, factor);
        }
        Ok(gain)
    }
}

/// Gives faces that differ only in their rewards the mean of those rewards, which makes them one class. Any of them is as
/// likely as another to be the one that comes up, so the mean total stays the same.
fn averaged(by_face: &ByFace) -> Option<ByFace> {
    let mut classes: Map<Vec<_>, (Vec<_>, Vec<_>)> = Map::default();
    for (face, variants) in by_face {
        let ways = variants.iter().map(|(variant, chance)| (variant.roll, &variant.features, chance));
        let (faces, sums) = classes.entry(ways.collect()).or_insert((vec![], vec![[Ratio::ZERO; 2]; variants.len()]));
        faces.push(face);
        for (sum, reward) in sums.iter_mut().flatten().zip(variants.iter().flat_map(|variant| &variant.0.rewards)) {
            let Reward::Fixed(gains) = reward else { return None };
            *sum += &gains[0];
        }
    }
    let mut averaged = ByFace::default();
    for (ways, (faces, sums)) in classes {
        let mean = |sum: Ratio| Reward::Fixed([sum / Ratio::from(faces.len() as u64)].into());
        let variants = ways.into_iter().zip(sums).map(|((roll, features, chance), sums)| {
            (Variant { roll, features: features.clone(), rewards: sums.map(mean) }, chance.clone())
        });
        let variants: Vec<_> = variants.collect();
        averaged.extend(faces.iter().map(|&face| (face.clone(), variants.clone())));
    }
    Some(averaged)
}

/// A running total whose steps all have one sign can be forgotten once it has passed its window.
pub fn trackers<'q>(questions: &'q [Question], classes: &[FaceClass]) -> Flow<Vec<Tracker<'q>>> {
    let tracker = |(place, question): (usize, &'q Question)| {
        let mut steps = classes.iter().flat_map(|class| &class.variants).map(|variant| &variant.0.features[place]);
        let nothing = Reply::Number(Ratio::ZERO);
        let reach = [steps.clone().all(|step| *step >= nothing), steps.clone().all(|step| *step <= nothing)];
        if !question.is_tracked() && !reach.contains(&true) && steps.any(|step| !matches!(step, Reply::Number(_))) {
            return Err(Error::not_exact("this rule tests a total that goes up and down by steps of any size").into());
        }
        Ok(Tracker { question, reach: reach.map(|is_bound| is_bound.then_some(Ratio::ZERO)) })
    };
    questions.iter().enumerate().map(tracker).collect()
}
