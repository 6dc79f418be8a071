//! Cards that are dealt one at a time. A state counts the cards that are gone of each kind, so kinds are kept few.

use super::features::{FaceClass, Variant};
use super::totals::Reward;
use crate::eval::model::{Flow, Question, Reply, RunReading};
use crate::exact::{Map, Ratio};

/// Whether the question is about the latest card alone.
pub fn is_of_latest(question: &Question) -> bool {
    match question {
        Question::RunReading(_, reading) => matches!(reading, RunReading::Latest(_)),
        _ => question.is_tracked(),
    }
}

/// Of cards that such questions of a rule alone tell apart, one stands for all on which it gives the same `verdict`.
pub fn by_verdict(classes: &mut [FaceClass], asked: usize, verdict: &dyn Fn(&[Reply]) -> Flow<Ratio>) -> Flow<()> {
    let mut examples: Map<Ratio, Vec<Reply>> = Map::default();
    for (variant, _) in classes.iter_mut().flat_map(|class| &mut class.variants) {
        let replies = &mut variant.features[..asked];
        replies.clone_from_slice(examples.entry(verdict(replies)?).or_insert_with(|| replies.to_vec()));
    }
    Ok(())
}

/// With a class for each kind of card that no tally counts. Where only the mean of their rewards is wanted, cards that
/// differ in no more than those are one kind: any of them is as likely as another to be the one that is dealt.
pub fn kinds_of_cards(classes: Vec<FaceClass>, averaged: bool) -> Vec<FaceClass> {
    let (uncounted, mut classes): (Vec<_>, Vec<_>) = classes.into_iter().partition(|class| class.example.is_none());
    let mut kinds: Map<Variant, (Ratio, [Ratio; 2])> = Map::default();
    for (mut variant, chance) in uncounted.into_iter().flat_map(|class| class.variants) {
        let mut gains = [Ratio::ZERO; 2];
        for (reward, gain) in variant.rewards.iter_mut().zip(&mut gains).filter(|_| averaged) {
            if let Reward::Fixed(own) = reward {
                *gain = std::mem::replace(&mut own[0], Ratio::ZERO) * &chance;
            }
        }
        let (all, sums) = kinds.entry(variant).or_insert((Ratio::ZERO, [Ratio::ZERO; 2]));
        (*all, *sums) = (&*all + chance, [0, 1].map(|end| &sums[end] + &gains[end]));
    }
    for (mut variant, (chance, sums)) in kinds {
        for (reward, sum) in variant.rewards.iter_mut().zip(sums).filter(|_| averaged) {
            *reward = Reward::Fixed([sum / &chance].into());
        }
        classes.push(FaceClass { example: None, faces: 1, variants: vec![(variant, chance)] });
    }
    classes
}
