//! Trackers: for one question about a run, the least that must be remembered from roll to roll.

use std::hash::Hash;

use crate::chain::{Class, Split};
use crate::dice::{Face, gather};
use crate::eval::model::{Quantity, Question, Reply, RunReading};
use crate::exact::Ratio;
use crate::syntax::tree::End;

pub struct Tracker<'a> {
    pub question: &'a Question,
    /// For a running total, the bounds on what it can still gain.
    pub reach: [Option<Ratio>; 2],
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Memory {
    Nothing,
    Latest(Reply),
    /// The roll before the latest, and the latest.
    Pair([Reply; 2]),
    Total(Class),
    /// The latest rolls in order, or the best so far from the best on. `None` is a roll that does not count.
    Faces(Vec<Option<Face>>),
    /// How much of the pattern the latest rolls spell.
    Matched(usize),
    /// How many rolls are still to come before the one that is asked about.
    Awaiting(usize),
    Found(Reply),
}

impl Tracker<'_> {
    pub fn start(&self) -> Memory {
        match self.question {
            Question::Split(..) if !self.question.is_tracked() => Memory::Total(Class::Exactly(Ratio::ZERO)),
            Question::RunReading(_, RunReading::Previous { .. }) => Memory::Pair([Reply::Nothing, Reply::Nothing]),
            Question::RunReading(_, RunReading::Recent { .. } | RunReading::Extreme(..)) => Memory::Faces(vec![]),
            Question::RunReading(_, RunReading::Ends(_)) => Memory::Matched(0),
            Question::RunReading(_, RunReading::At(earlier)) => Memory::Awaiting(*earlier),
            _ => Memory::Nothing,
        }
    }

    /// `feature` is what the roll means to this tracker. A later stage of a roll may mean nothing.
    pub fn advance(&self, memory: &mut Memory, feature: &Reply) {
        if matches!(feature, Reply::Nothing) {
            return;
        }
        let face = || feature.members().first().map(|member| member.0.clone());
        match (self.question, &mut *memory) {
            (Question::Split(_, split), Memory::Total(class)) => match (&*class, feature) {
                (Class::Exactly(total), Reply::Number(gain)) => *class = split.settle(total + gain, &self.reach),
                (Class::Exactly(_), Reply::Above) => *class = Class::Above,
                (Class::Exactly(_), _) => *class = Class::Below,
                _ => {}
            },
            (Question::RunReading(_, RunReading::Extreme(end, kept, _)), Memory::Faces(best)) => {
                if let face @ Some(_) = face() {
                    let place = best.partition_point(|other| (*other >= face) == (*end == End::Highest));
                    best.insert(place, face);
                    best.truncate(usize::try_from(*kept).unwrap_or(usize::MAX));
                }
            }
            (_, Memory::Faces(latest)) => latest.push(face()),
            (_, Memory::Pair(pair)) => *pair = [pair[1].clone(), feature.clone()],
            (Question::RunReading(_, RunReading::Ends(pattern)), Memory::Matched(matched)) => {
                let (face, before) = (face(), &pattern[..*matched]);
                let fits = |&length: &usize| {
                    Some(&pattern[length - 1]) == face.as_ref() && before.ends_with(&pattern[..length - 1])
                };
                *matched = (1..=pattern.len().min(*matched + 1)).rev().find(fits).unwrap_or(0);
            }
            (_, Memory::Awaiting(0)) => *memory = Memory::Found(feature.clone()),
            (_, Memory::Awaiting(earlier)) => *earlier -= 1,
            (Question::RunReading(_, RunReading::Tally(_)), _) | (_, Memory::Found(_)) => {}
            _ => *memory = Memory::Latest(feature.clone()),
        }
    }

    /// The reply of any tracker but a tally.
    pub fn reply(&self, memory: &Memory) -> Reply {
        match (self.question, memory) {
            (_, Memory::Latest(reply) | Memory::Pair([reply, _]) | Memory::Found(reply)) => reply.clone(),
            (_, Memory::Awaiting(_)) => Reply::Nothing,
            (Question::Split(_, split), Memory::Total(Class::Exactly(total))) => split.classify(total.clone()).into(),
            (_, Memory::Total(side)) => side.clone().into(),
            (Question::RunReading(_, RunReading::Recent { faces: false, .. }), Memory::Faces(latest)) => {
                Reply::count(latest.iter().flatten().count())
            }
            (_, Memory::Faces(faces)) => {
                Reply::Members(gather(faces.iter().flatten().map(|face| (face.clone(), 1))).into())
            }
            (Question::RunReading(_, RunReading::Ends(pattern)), Memory::Matched(matched)) => {
                Reply::count(*matched == pattern.len())
            }
            _ => unreachable!("the latest roll is only asked about after a roll"),
        }
    }

    /// Drops what the next roll would push out anyway.
    pub fn forget(&self, memory: &mut Memory) {
        match (self.question, &mut *memory) {
            (_, Memory::Latest(_)) => *memory = Memory::Nothing,
            (_, Memory::Pair([earlier, _])) => *earlier = Reply::Nothing,
            (Question::RunReading(_, RunReading::Recent { rolls, .. }), Memory::Faces(latest)) => {
                let pushed_out = (latest.len() + 1).saturating_sub(*rolls);
                let blanks = latest[pushed_out..].iter().take_while(|face| face.is_none()).count();
                latest.drain(..pushed_out + blanks);
            }
            _ => {}
        }
    }

    /// Whether a total that was past its window has gone further.
    pub fn recedes(&self, before: &Memory, after: &Memory) -> bool {
        let (Question::Split(_, split), Memory::Total(Class::Exactly(before)), Memory::Total(Class::Exactly(after))) =
            (self.question, before, after)
        else {
            return false;
        };
        split.classify(before.clone()) == if after > before { Class::Above } else { Class::Below }
    }

    /// In words, for explanations.
    pub fn describe(&self, memory: &Memory) -> Option<String> {
        Some(match (self.question, memory) {
            (Question::Split(_, Split::Modulo(_)), Memory::Total(Class::Exactly(rest))) => format!("remainder {rest}"),
            (Question::Split(form, _), Memory::Total(class)) => {
                let is_sum = form.iter().any(|term| !matches!(term.0.quantity, Quantity::Count(_)));
                let name = if is_sum { "sum" } else { "count" };
                match class {
                    Class::Exactly(total) => format!("{name} {total}"),
                    Class::Above => format!("{name} too high"),
                    Class::Below => format!("{name} too low"),
                }
            }
            (_, Memory::Pair([_, Reply::Members(dice)])) => {
                let faces = dice.iter().flat_map(|(face, count)| (0..*count).map(|_| face.to_string()));
                format!("after {}", faces.collect::<Vec<_>>().join(" "))
            }
            (_, Memory::Matched(matched)) => format!("{matched} matched"),
            (_, Memory::Awaiting(earlier)) => format!("{} to go", earlier + 1),
            (_, Memory::Found(roll)) => format!("saw {}", roll.members().first()?.0),
            (question, Memory::Faces(faces)) if !faces.is_empty() => {
                let name =
                    if matches!(question, Question::RunReading(_, RunReading::Extreme(..))) { "kept" } else { "after" };
                let faces = faces.iter().map(|face| face.as_ref().map_or("other".into(), Face::to_string));
                format!("{name} {}", faces.collect::<Vec<_>>().join(" "))
            }
            _ => return None,
        })
    }
}
