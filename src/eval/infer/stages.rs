//! A large die that moves a running total is rolled in stages, like the digits of a number. Neighbouring totals then
//! share the later stages, and a state has a few steps in place of one for each face.

use super::features::Variant;
use super::totals::Reward;
use super::tracker::Tracker;
use crate::chain::{Edge, Gains, Machine, Next};
use crate::eval::model::Reply;
use crate::exact::Ratio;

const FEWEST_VARIANTS: usize = 40;
/// A stage chooses among so many.
const BASE: usize = 4;

/// Splits the variants of an `until`'s one roll into those of several, and returns the script that makes them. A roll is
/// finished when the script is back at its start.
pub fn in_stages(variants: &mut Vec<(Variant, Ratio)>, trackers: &[Tracker]) -> Option<Machine<Option<usize>>> {
    let step = |roll: usize, to: usize| Edge { to: Next::State(to), chance: Ratio::ONE, effect: Some(roll) };
    let mut script = Machine { states: vec![vec![step(0, 0)]], exits: 1, columns: 0 };
    let mut coarse = if variants.len() >= FEWEST_VARIANTS { std::mem::take(variants) } else { return None };
    // Roll 2k leads from the start to stage k, and roll 2k - 1 from there to the stage before.
    while let Some(offsets) = coarse.windows(BASE).find_map(|block| offsets(block, trackers)) {
        let (stage, mut rest, mut firsts) = (script.states.len(), &coarse[..], Vec::new());
        while let [(first, chance), ..] = rest {
            if rest.get(..BASE).and_then(|block| self::offsets(block, trackers)).as_ref() == Some(&offsets) {
                firsts.push((Variant { roll: 2 * stage, ..first.clone() }, chance.clone()));
                rest = &rest[BASE..];
            } else {
                variants.push((first.clone(), chance.clone()));
                rest = &rest[1..];
            }
        }
        variants.extend(offsets.into_iter().map(|offset| (Variant { roll: 2 * stage - 1, ..offset }, Ratio::ONE)));
        script.states[0].push(step(2 * stage, stage));
        script.states.push(vec![step(2 * stage - 1, stage - 1)]);
        coarse = firsts;
    }
    variants.append(&mut coarse);
    (script.states.len() > 1).then_some(script)
}

/// What each variant adds to the first. They must be equally likely, and move a total that only rises.
fn offsets(block: &[(Variant, Ratio)], trackers: &[Tracker]) -> Option<Vec<Variant>> {
    let (first, chance) = &block[0];
    let mut offsets = Vec::new();
    for (variant, _) in block.iter().filter(|(_, other)| other == chance) {
        let mut features = Vec::new();
        for ((base, feature), tracker) in first.features.iter().zip(&variant.features).zip(trackers) {
            let rises = !tracker.question.is_tracked() && tracker.reach[0].is_some();
            features.push(match (base, feature) {
                _ if base == feature => Reply::Nothing,
                (Reply::Number(base), Reply::Number(gain)) if rises && gain > base => Reply::Number(gain - base),
                _ => return None,
            });
        }
        let (Reward::Fixed(base), [Reward::Fixed(gains), last]) = (&first.rewards[0], &variant.rewards) else {
            return None;
        };
        let reward = Reward::Fixed(gains.iter().zip(base).map(|(gain, base)| gain - base).collect::<Gains>());
        offsets.push((*last == variant.rewards[0]).then(|| Variant {
            roll: 0,
            features,
            rewards: [reward.clone(), reward],
        })?);
    }
    let moves = offsets.iter().flat_map(|offset| &offset.features).any(|feature| *feature != Reply::Nothing);
    (moves && offsets.len() == BASE).then_some(offsets)
}
