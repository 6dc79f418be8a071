//! What a fold does at each face: how each hand's count of it follows from the pools', and what each reading notes.

mod savings;

use std::sync::Arc;

use num_traits::ToPrimitive;
use smallvec::SmallVec;

use super::Face;
use super::patterns::{Group, Pattern};
use super::reading::{Definition, Needs, Showing};
use super::{Hand, Observation, Observed, Pool, Rate, Reading};
use crate::exact::{Map, Ratio, Weight};
use crate::support::error::{Error, Result};
use crate::support::stack::deep;

/// In a state: each slice's and reading's own numbers, then any members listed so far.
pub type Counters = SmallVec<[i64; 6]>;

/// How a hand's count of the present face follows from the counts of earlier steps.
pub enum Count {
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
    pub face: Face,
    pub weights: Vec<Weight>,
    /// For each step: a known hand's count, or whether a filter passes. An error counts only if a die gets there.
    given: Vec<Result<i64>>,
    /// The face times the plan's `scale`, if that is a short number.
    pips: Option<i64>,
    /// Whether it is whole, and whether it is one more than the whole face before it.
    whole: Option<bool>,
    /// The face, if it is a short whole number, and otherwise 0.
    value: i64,
    /// The faces that it stands for, if a reading tells them apart from each other.
    pub group: Option<Group>,
}

/// A reading at work.
struct Reader {
    reading: Reading,
    definition: Definition,
    /// The steps of its hands.
    hands: Vec<usize>,
    rates: Vec<Rate>,
    window: Option<[i64; 2]>,
    /// From this column on, its values under the window need not be told apart.
    closes: usize,
    /// Where its numbers start among the counters.
    slot: usize,
    /// Whether it lists its dice, to be read at the end.
    lists: bool,
}

pub struct Plan {
    pub steps: Vec<Count>,
    readers: Vec<Reader>,
    pub columns: Vec<Column>,
    pub width: usize,
    scale: Ratio,
}

impl Plan {
    pub fn new(pools: &[&Pool], observations: &[Observation]) -> Result<Plan> {
        let mut plan = Plan { steps: vec![], readers: vec![], columns: vec![], width: 0, scale: Ratio::ONE };
        let mut hands: Map<&Hand, usize> = Map::default();
        for observation in observations {
            let hands = observation.hands.iter().map(|hand| plan.add_step(hand, &mut hands)).collect();
            let (reading, rates, slot) = (observation.reading, observation.rates.clone(), plan.width);
            let mut definition = reading.definition();
            if !rates.is_empty() && rates.iter().all(|rate| rate.pip == 0) {
                definition.needs = Needs::Nothing;
            }
            plan.width += definition.width;
            let (window, lists) = (observation.window, reading == Reading::Members);
            let closes = if matches!(reading, Reading::LargestSet | Reading::LongestStraight) { 0 } else { usize::MAX };
            plan.readers.push(Reader { reading, definition, hands, rates, window, closes, slot, lists });
        }
        let mut faces: Vec<&Face> = pools.iter().flat_map(|pool| pool.faces.outcomes()).collect();
        let mut known_dice = 0u64;
        for hand in hands.keys() {
            if let Hand::Known(members) = hand {
                faces.extend(members.iter().map(|member| &member.0));
                known_dice = members.iter().fold(known_dice, |dice, member| dice.saturating_add(member.1));
            }
        }
        faces.sort();
        faces.dedup();

        let numbers: Vec<Option<Ratio>> = faces.iter().map(|face| face.plain_number().ok()).collect();
        plan.scale = numbers.iter().flatten().fold(Weight::ONE, |scale, number| scale.lcm(number.denominator())).into();
        let mut last_whole = None;
        for (face, number) in faces.into_iter().zip(numbers) {
            let given = hands.keys().map(|hand| match hand {
                Hand::Known(members) => {
                    Ok(members.binary_search_by(|m| m.0.cmp(face)).map_or(0, |at| members[at].1 as i64))
                }
                Hand::Filter(_, test) => test.passes(face).map(i64::from),
                _ => Ok(0),
            });
            plan.columns.push(Column {
                face: face.clone(),
                weights: pools.iter().map(|pool| pool.weight_of(face)).collect(),
                group: None,
                value: number.as_ref().and_then(Ratio::as_i64).unwrap_or(0),
                given: given.collect(),
                pips: number.as_ref().and_then(|number| (number * &plan.scale).as_i64()),
                whole: number
                    .filter(Ratio::is_whole)
                    .map(|number| last_whole.replace(number.clone()) == Some(number - Ratio::ONE)),
            });
        }
        plan.check_faces()?;
        // A sum of faces that are not short numbers is worked out at the end, from the members.
        let dice = pools.iter().map(|pool| pool.count).fold(known_dice, u64::saturating_add);
        let is_short = |pips: i64| pips.to_i32().is_some() && pips.unsigned_abs().saturating_mul(dice) < 1 << 50;
        if !plan.columns.iter().all(|column| column.pips.is_some_and(is_short)) {
            for reader in &mut plan.readers {
                reader.lists = reader.definition.needs == Needs::Values && reader.rates.is_empty();
            }
        }
        Ok(plan)
    }

    /// Refuses a face that may come to be ordered or compared, and cannot be. Other hands may hold any.
    fn check_faces(&self) -> Result<()> {
        for column in self.columns.iter().filter(|column| column.pips.is_none()) {
            let shows = self.may_show(column);
            let is_needed = |needs: Needs| {
                self.readers.iter().any(|it| it.definition.needs == needs && it.hands.iter().any(|&hand| shows[hand]))
            };
            if is_needed(Needs::Order)
                || self.steps.iter().any(|it| matches!(it, Count::Slice { of, .. } if shows[*of]))
            {
                column.face.check_ordered()?;
            }
            if is_needed(Needs::Equality)
                || self.steps.iter().any(|it| matches!(it, Count::Without(..) | Count::Among(..)))
            {
                column.face.check_comparable()?;
            }
        }
        Ok(())
    }

    /// For each step, whether its hand may hold a die of this face.
    fn may_show(&self, column: &Column) -> Vec<bool> {
        let mut shows: Vec<bool> = Vec::new();
        for (step, given) in self.steps.iter().zip(&column.given) {
            shows.push(match *step {
                Count::Known => *given != Ok(0),
                Count::Hidden(pool) => !column.weights[pool].is_zero(),
                Count::Union(ref parts) => parts.iter().any(|&part| shows[part]),
                Count::Filter(of) => shows[of] && *given != Ok(0),
                Count::Without(of, _) | Count::Among(of, ..) | Count::Slice { of, .. } => shows[of],
            });
        }
        shows
    }

    fn add_step<'a>(&mut self, hand: &'a Hand, known: &mut Map<&'a Hand, usize>) -> usize {
        if let Some(&step) = known.get(hand) {
            return step;
        }
        let parts: Vec<usize> = hand.parts().iter().map(|part| deep(|| self.add_step(part, known))).collect();
        self.steps.push(match *hand {
            Hand::Known(_) => Count::Known,
            Hand::Hidden(pool) => Count::Hidden(pool),
            Hand::Union(_) => Count::Union(parts),
            Hand::Without(_) => Count::Without(parts[0], parts[1]),
            Hand::Among(_, wanted) => Count::Among(parts[0], parts[1], wanted),
            Hand::Filter(..) => Count::Filter(parts[0]),
            Hand::Map(..) => unreachable!("a map has a plan on each side of it"),
            Hand::Slice(_, skip, take) => {
                self.width += 1;
                Count::Slice { of: parts[0], from: skip as i64, to: (skip + take) as i64, slot: self.width - 1 }
            }
        });
        known.insert(hand, self.steps.len() - 1);
        self.steps.len() - 1
    }

    pub fn step(
        &self,
        index: usize,
        placed: &[i64],
        pattern: Option<Pattern>,
        state: &mut Counters,
        counts: &mut [i64],
    ) -> Result<()> {
        let column = &self.columns[index];
        for (at, step) in self.steps.iter().enumerate() {
            counts[at] = match *step {
                Count::Known => column.given[at].clone()?,
                Count::Hidden(pool) => placed[pool],
                Count::Union(ref parts) => parts.iter().map(|&part| counts[part]).sum(),
                Count::Without(a, b) => (counts[a] - counts[b]).max(0),
                Count::Among(a, b, wanted) => counts[a] * i64::from((counts[b] > 0) == wanted),
                Count::Filter(of) if counts[of] == 0 => 0,
                Count::Filter(of) => counts[of] * column.given[at].clone()?,
                Count::Slice { of, from, to, slot } => {
                    let before = state[slot];
                    state[slot] = to.min(before + counts[of]);
                    state[slot].max(from) - before.max(from)
                }
            };
        }
        for Reader { reading, definition, hands, rates, window, closes, slot, lists } in &self.readers {
            let (dice, rivals) = (counts[hands[0]], counts[hands[hands.len() - 1]]);
            if !rates.is_empty() {
                let gain =
                    |(&hand, rate): (&usize, &Rate)| counts[hand] * rate.die + counts[hand] * rate.pip * column.value;
                state[*slot] += hands.iter().zip(rates).map(gain).sum::<i64>();
            } else if !lists {
                let showing = match pattern {
                    Some(pattern) if dice > 0 => pattern.showing(*reading, dice as u64),
                    _ => Showing { dice, faces: 1, rivals, pips: column.pips.unwrap_or(0), follows: column.whole },
                };
                (definition.step)(&mut state[*slot..slot + definition.width], &showing);
                if let Some([low, high]) = *window {
                    state[*slot] = state[*slot].clamp(if index >= *closes { low } else { i64::MIN }, high);
                }
            } else if dice > 0 {
                state.extend_from_slice(&[*slot as i64, index as i64, dice]);
            }
        }
        Ok(())
    }

    /// It has such a face, and no faces have been merged.
    pub fn column_of(&self, face: &Face) -> usize {
        self.columns.partition_point(|column| column.face < *face)
    }

    pub fn lists(&self) -> bool {
        self.readers.iter().any(|reader| reader.lists)
    }

    /// A value of the first reading, as far as it is told apart.
    pub fn capped(&self, value: i64) -> i64 {
        self.readers[0].window.map_or(value, |[_, high]| value.min(high))
    }

    /// Moves each reading's value out of the state.
    pub fn take_values(&self, state: &mut Counters, values: &mut [i64]) {
        for (reader, value) in self.readers.iter().zip(values) {
            *value = std::mem::take(&mut state[reader.slot]);
        }
    }

    pub fn finish(&self, state: &Counters) -> Result<Vec<Observed>> {
        let seen = |Reader { reading, rates, window, slot, .. }: &Reader| {
            let listed = state[self.width..].chunks(3).filter(|entry| entry[0] == *slot as i64);
            let mut members = listed.map(|entry| (self.columns[entry[1] as usize].face.clone(), entry[2] as u64));
            Ok(match reading {
                Reading::Members => Observed::Members(Arc::new(members.collect())),
                Reading::Sum if rates.is_empty() => {
                    let add =
                        |sum, (face, count): (Face, u64)| Ok::<_, Error>(sum + face.number()? * Ratio::from(count));
                    Observed::Number(members.try_fold(Ratio::whole(state[*slot]) / &self.scale, add)?)
                }
                _ => Observed::Number(Ratio::whole(
                    window.map_or(state[*slot], |[low, high]| state[*slot].clamp(low, high)),
                )),
            })
        };
        self.readers.iter().map(seen).collect()
    }
}
