//! What a fold does at each face: how each hand's count of it follows from the pools', and what each reading notes.

use std::sync::Arc;

use num_traits::ToPrimitive;
use smallvec::SmallVec;

use super::Face;
use super::hand::{Hand, Look, Pool, Reading, Seen};
use crate::error::{Error, Result};
use crate::exact::{Map, Ratio, Weight};
use crate::stack::deep;

/// The dice left in each pool, then each slice's and reading's own numbers, then any members listed so far.
pub type State = SmallVec<[i64; 6]>;

/// How a hand's count of the present face follows from the counts of earlier steps.
pub enum Step {
    Known,
    Hidden(usize),
    Union(Vec<usize>),
    Without(usize, usize),
    Among(usize, usize, bool),
    Filter(usize),
    Slice { of: usize, from: i64, to: i64, slot: usize },
}

/// All that is known about one face beforehand.
pub struct Column {
    face: Face,
    pub weights: Vec<Weight>,
    /// For each step: a known hand's count, or whether a filter passes. An error counts only if a die gets there.
    given: Vec<Result<i64>>,
    /// The face times the plan's `scale`, if that is a short number.
    pips: Option<i64>,
    /// Whether it is whole, and whether it is one more than the whole face before it.
    whole: Option<bool>,
}

pub struct Plan {
    pub steps: Vec<Step>,
    /// Each reading, the steps of its hands, and its first slot.
    readings: Vec<(Reading, Vec<usize>, usize)>,
    pub columns: Vec<Column>,
    pub width: usize,
    scale: Ratio,
}

impl Plan {
    pub fn new(pools: &[&Pool], looks: &[Look]) -> Result<Plan> {
        let mut plan = Plan { steps: vec![], readings: vec![], columns: vec![], width: pools.len(), scale: Ratio::ONE };
        let mut hands: Map<&Hand, usize> = Map::default();
        for look in looks {
            let steps = look.hands.iter().map(|hand| plan.add_step(hand, &mut hands)).collect();
            plan.readings.push((look.reading, steps, plan.width));
            plan.width += if matches!(look.reading, Reading::LongestStraight | Reading::Beats) { 2 } else { 1 };
        }
        let mut faces: Vec<&Face> = pools.iter().flat_map(|pool| pool.faces.outcomes()).collect();
        for hand in hands.keys() {
            if let Hand::Known(members) = hand {
                faces.extend(members.iter().map(|member| &member.0));
            }
        }
        faces.sort();
        faces.dedup();
        let ordered = plan.steps.iter().any(|step| matches!(step, Step::Slice { .. }))
            || looks.iter().any(|look| matches!(look.reading, Reading::LongestStraight | Reading::Beats));
        let compared = plan.steps.iter().any(|step| matches!(step, Step::Without(..) | Step::Among(..)))
            || looks.iter().any(|look| matches!(look.reading, Reading::Distinct | Reading::LargestSet));
        if ordered {
            faces.iter().try_for_each(|face| face.plain_number().map(drop))?;
        } else if compared {
            faces.iter().try_for_each(|face| face.check_comparable())?;
        }
        let numbers: Vec<Option<Ratio>> = faces.iter().map(|face| face.plain_number().ok()).collect();
        plan.scale = numbers.iter().flatten().fold(Weight::ONE, |scale, number| scale.lcm(number.bottom())).into();
        let mut last_whole = None;
        for (face, number) in faces.into_iter().zip(numbers) {
            let given = hands.keys().map(|hand| match hand {
                Hand::Known(members) => {
                    Ok(members.binary_search_by(|m| m.0.cmp(face)).map_or(0, |at| members[at].1 as i64))
                }
                Hand::Filter(_, test) => test.passes(face).map(i64::from),
                _ => Ok(0),
            });
            let weight = |pool: &&Pool| {
                pool.faces
                    .rows
                    .binary_search_by(|row| row.0.cmp(face))
                    .map_or(Weight::ZERO, |at| pool.faces.rows[at].1.clone())
            };
            plan.columns.push(Column {
                face: face.clone(),
                weights: pools.iter().map(weight).collect(),
                given: given.collect(),
                pips: number.as_ref().and_then(|number| (number * &plan.scale).as_i64()),
                whole: number
                    .filter(Ratio::is_whole)
                    .map(|number| last_whole.replace(number.clone()) == Some(number - Ratio::ONE)),
            });
        }
        // A sum of faces that are not short numbers is worked out at the end, from the members.
        if plan.columns.iter().any(|column| column.pips.is_none_or(|pips| pips.to_i32().is_none())) {
            plan.columns.iter_mut().for_each(|column| column.pips = None);
        }
        Ok(plan)
    }

    fn add_step<'a>(&mut self, hand: &'a Hand, known: &mut Map<&'a Hand, usize>) -> usize {
        if let Some(&step) = known.get(hand) {
            return step;
        }
        let parts: Vec<usize> = hand.parts().iter().map(|part| deep(|| self.add_step(part, known))).collect();
        self.steps.push(match *hand {
            Hand::Known(_) => Step::Known,
            Hand::Hidden(pool) => Step::Hidden(pool),
            Hand::Union(_) => Step::Union(parts),
            Hand::Without(_) => Step::Without(parts[0], parts[1]),
            Hand::Among(_, wanted) => Step::Among(parts[0], parts[1], wanted),
            Hand::Filter(..) => Step::Filter(parts[0]),
            Hand::Slice(_, skip, take) => {
                self.width += 1;
                Step::Slice { of: parts[0], from: skip as i64, to: (skip + take) as i64, slot: self.width - 1 }
            }
        });
        known.insert(hand, self.steps.len() - 1);
        self.steps.len() - 1
    }

    /// Where only counts of passing dice are read, faces that pass the same tests are as good as one.
    pub fn merge_alike_faces(&mut self) {
        if self.readings.iter().any(|reading| reading.0 != Reading::Size)
            || self.steps.iter().any(|step| !matches!(step, Step::Hidden(_) | Step::Union(_) | Step::Filter(_)))
        {
            return;
        }
        let mut merged: Map<Vec<Option<i64>>, Column> = Map::default();
        for column in self.columns.drain(..) {
            let passes = column.given.iter().map(|given| given.clone().ok()).collect();
            let add = |kept: &mut Column| {
                kept.weights.iter_mut().zip(&column.weights).for_each(|(sum, weight)| *sum += weight)
            };
            if merged.get_mut(&passes).map(add).is_none() {
                merged.insert(passes, column);
            }
        }
        self.columns = merged.into_values().collect();
    }

    pub fn step(&self, index: usize, placed: &[i64], mut state: State, counts: &mut [i64]) -> Result<State> {
        let column = &self.columns[index];
        state.iter_mut().zip(placed).for_each(|(left, placed)| *left -= placed);
        for (at, step) in self.steps.iter().enumerate() {
            counts[at] = match *step {
                Step::Known => column.given[at].clone()?,
                Step::Hidden(pool) => placed[pool],
                Step::Union(ref parts) => parts.iter().map(|&part| counts[part]).sum(),
                Step::Without(a, b) => (counts[a] - counts[b]).max(0),
                Step::Among(a, b, wanted) => counts[a] * i64::from((counts[b] > 0) == wanted),
                Step::Filter(of) if counts[of] == 0 => 0,
                Step::Filter(of) => counts[of] * column.given[at].clone()?,
                Step::Slice { of, from, to, slot } => {
                    let before = state[slot];
                    state[slot] = to.min(before + counts[of]);
                    state[slot].max(from) - before.max(from)
                }
            };
        }
        for (reading, hands, slot) in &self.readings {
            let (count, slot) = (counts[hands[0]], *slot);
            match (reading, column.pips) {
                (Reading::Sum, Some(pips)) => {
                    let sum = count.checked_mul(pips).and_then(|pips| pips.checked_add(state[slot]));
                    state[slot] = sum.ok_or_else(|| Error::limit("this handful's total is too large"))?;
                }
                (Reading::Sum | Reading::Members, _) if count > 0 => state.extend([slot as i64, index as i64, count]),
                (Reading::Sum | Reading::Members, _) => {}
                (Reading::Size, _) => state[slot] += count,
                (Reading::Distinct, _) => state[slot] += count.min(1),
                (Reading::LargestSet, _) => state[slot] = state[slot].max(count),
                (Reading::LongestStraight, _) => {
                    let Some(follows) = column.whole else { continue };
                    state[slot + 1] = count.min(1) * (1 + state[slot + 1] * i64::from(follows));
                    state[slot] = state[slot].max(state[slot + 1]);
                }
                (Reading::Beats, _) => {
                    // The second hand's lead is its lower dice that still wait for their partners.
                    state[slot] += count.min(state[slot + 1].max(0));
                    state[slot + 1] += counts[hands[1]] - count;
                }
            }
        }
        Ok(state)
    }

    pub fn finish(&self, state: &State) -> Result<Vec<Seen>> {
        let seen = |(reading, _, slot): &(Reading, Vec<usize>, usize)| {
            let listed = state[self.width..].chunks(3).filter(|entry| entry[0] == *slot as i64);
            let mut members = listed.map(|entry| (self.columns[entry[1] as usize].face.clone(), entry[2] as u64));
            Ok(match reading {
                Reading::Members => Seen::Members(Arc::new(members.collect())),
                Reading::Sum => {
                    let add =
                        |sum, (face, count): (Face, u64)| Ok::<_, Error>(sum + face.number()? * Ratio::from(count));
                    Seen::Number(members.try_fold(Ratio::whole(state[*slot]) / &self.scale, add)?)
                }
                _ => Seen::Number(Ratio::whole(state[*slot])),
            })
        };
        self.readings.iter().map(seen).collect()
    }
}
