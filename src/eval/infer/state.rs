//! The state of a run, and how a roll changes it.

use std::hash::Hash;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::features::{FaceClass, Variant};
use super::tally::Alike;
use super::tracker::{Memory, Tracker};
use crate::eval::model::{Flow, Question, Reply, RunReading, Tally};
use crate::exact::Ratio;
use crate::support::error::{Error, Result};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RunState {
    /// In the die's script.
    pub place: usize,
    memories: Vec<Memory>,
    /// Sorted. The faces of which no tally remembers anything are left out.
    groups: Vec<Group>,
}

/// So many faces of one class that have had the same history. It does not matter which of them they are.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Group {
    class: usize,
    /// One for each tally; and last, for cards, how many of each of these faces have been dealt.
    histories: SmallVec<[u64; 2]>,
    faces: u64,
}

impl RunState {
    pub fn at(&self, place: usize) -> RunState {
        RunState { place, ..self.clone() }
    }
}

impl Group {
    fn is_like(&self, other: &Group) -> bool {
        self.class == other.class && self.histories == other.histories
    }
}

type Visitor<'v> = &'v mut dyn FnMut(&mut RunState, &Variant, Ratio) -> Flow<()>;

/// All of a run's trackers together.
pub struct Trackers<'a> {
    trackers: Vec<Tracker<'a>>,
    /// The trackers that are tallies, with their places among the others.
    tallies: Vec<(usize, &'a Tally)>,
    classes: &'a [FaceClass],
    deck: Option<u64>,
}

impl<'a> Trackers<'a> {
    pub fn new(trackers: Vec<Tracker<'a>>, classes: &'a [FaceClass], deck: Option<u64>) -> Trackers<'a> {
        let tally = |(place, tracker): (usize, &Tracker<'a>)| match tracker.question {
            Question::RunReading(_, RunReading::Tally(tally)) => Some((place, tally)),
            _ => None,
        };
        Trackers { tallies: trackers.iter().enumerate().filter_map(tally).collect(), trackers, classes, deck }
    }

    pub fn start(&self) -> RunState {
        RunState { place: 0, memories: self.trackers.iter().map(Tracker::start).collect(), groups: vec![] }
    }

    /// Visits each way for one of the die's rolls to come up, with the state that it leads to and its chance.
    pub fn after(&self, state: &RunState, roll: usize, visit: Visitor) -> Flow<()> {
        let (mut next, tallies) = (state.clone(), self.tallies.len());
        let dealt = || state.groups.iter().map(|group| group.histories[tallies] * group.faces).sum::<u64>();
        let cards = self.deck.map(|deck| (deck, deck - dealt()));
        if let Some((deck, 0)) = cards {
            let error = Error::bad_input(format!("the deck can run out before this holds: it has {deck} cards"));
            return Err(error.with_help(format!("stop at the last card too, as in `... or size(r) == {deck}`")).into());
        }
        for (class, FaceClass { faces, variants, .. }) in self.classes.iter().enumerate() {
            let groups = state.groups.iter().filter(|group| group.class == class);
            let faces = faces - groups.clone().map(|group| group.faces).sum::<u64>();
            let unseen = Group { class, histories: smallvec![0; tallies + usize::from(cards.is_some())], faces };
            for group in groups.chain([&unseen]).filter(|group| group.faces > 0) {
                for (variant, chance) in variants.iter().filter(|(variant, _)| variant.roll == roll) {
                    let chance = match cards {
                        Some((deck, left)) => {
                            (chance * Ratio::from(deck) - Ratio::from(group.histories[tallies])) / Ratio::from(left)
                        }
                        None => chance.clone(),
                    };
                    if chance.is_zero() {
                        continue;
                    }
                    next.place = state.place;
                    next.memories.clone_from(&state.memories);
                    next.groups.clone_from(&state.groups);
                    self.advance(&mut next, group, &variant.features)?;
                    visit(&mut next, variant, chance * Ratio::from(group.faces))?;
                }
            }
        }
        Ok(())
    }

    /// By a roll of one of the faces in `rolled`.
    fn advance(&self, state: &mut RunState, rolled: &Group, features: &[Reply]) -> Result<()> {
        for ((tracker, memory), feature) in self.trackers.iter().zip(&mut state.memories).zip(features) {
            tracker.advance(memory, feature);
        }
        if rolled.histories.is_empty() {
            return Ok(());
        }
        for group in &mut state.groups {
            group.faces -= u64::from(group.is_like(rolled));
        }
        state.groups.insert(0, Group { faces: 1, ..rolled.clone() });
        for dealt in &mut state.groups[0].histories[self.tallies.len()..] {
            *dealt += 1;
        }
        for (number, group) in state.groups.iter_mut().enumerate() {
            for (&(place, tally), history) in self.tallies.iter().zip(&mut group.histories) {
                *history = tally.advance(*history, number == 0 && !features[place].members().is_empty())?;
            }
        }
        state.groups.retain(|group| group.faces > 0);
        Ok(())
    }

    /// Puts them in `replies`, in place of what was there.
    pub fn replies(&self, state: &RunState, places: Range<usize>, replies: &mut Vec<Reply>) {
        let reply = |place: usize| {
            let Some(tally) = self.tallies.iter().position(|tally| tally.0 == place) else {
                return self.trackers[place].reply(&state.memories[place]);
            };
            let alike = |group: &Group| {
                let face = self.classes[group.class].example.as_ref()?;
                Some(Alike { history: group.histories[tally], face, faces: group.faces })
            };
            self.tallies[tally].1.reply(&SmallVec::<[Alike; 4]>::from_iter(state.groups.iter().filter_map(alike)))
        };
        replies.clear();
        replies.extend(places.map(reply));
    }

    pub fn forget(&self, state: &mut RunState) {
        for (tracker, memory) in self.trackers.iter().zip(&mut state.memories) {
            tracker.forget(memory);
        }
        for group in &mut state.groups {
            for ((_, tally), history) in self.tallies.iter().zip(&mut group.histories) {
                *history = tally.forget(*history);
            }
        }
        state.groups.retain(|group| group.histories.iter().any(|&history| history > 0));
        state.groups.sort_unstable();
        state.groups.dedup_by(|next, kept| {
            kept.faces += if next.is_like(kept) { next.faces } else { 0 };
            next.is_like(kept)
        });
    }

    /// Whether the only change is that totals which were past their windows have gone further. No reply can tell the
    /// two states apart, so the same roll can then be made for ever.
    pub fn runs_away(&self, state: &RunState, next: &RunState) -> bool {
        let mut memories = self.trackers.iter().zip(state.memories.iter().zip(&next.memories));
        memories.all(|(tracker, (before, after))| before == after || tracker.recedes(before, after))
            && (state.place, &state.groups) == (next.place, &next.groups)
            && state != next
    }

    pub fn describe(&self, state: &RunState) -> String {
        let mut words: Vec<String> = Vec::from_iter((state.place > 0).then(|| format!("step {}", state.place)));
        let memories = self.trackers.iter().zip(&state.memories);
        words.extend(memories.filter_map(|(tracker, memory)| tracker.describe(memory)));
        let several = self.classes.iter().filter(|class| class.example.is_some()).count() > 1;
        for Group { class, histories, faces } in &state.groups {
            let like = self.classes[*class].example.iter().filter(|_| several).map(|face| format!(" like {face}"));
            let times = histories.iter().max().filter(|&&times| times > 1).map(|times| format!(" x{times}"));
            words.push(match &self.classes[*class].example {
                None => format!("{} of kind {}", histories[self.tallies.len()], class + 1),
                Some(_) => format!("{faces} seen{}", like.chain(times).collect::<String>()),
            });
        }
        words.dedup();
        if words.is_empty() { "start".into() } else { words.join(", ") }
    }
}
