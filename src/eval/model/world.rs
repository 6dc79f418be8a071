//! Rolls that have been made but not looked at, and the facts that have been learnt about them.
//!
//! A pool or a run is never listed outcome by outcome. It stays hidden, and a case splits only on the questions that
//! the program really asks. Sources are independent but for the facts that tie them together.

use std::hash::Hash;
use std::sync::Arc;

use super::question::{Question, Reply};
use super::shared::Shared;
use super::sources::{Branching, Run};
use super::value::{Case, Value};
use crate::chain::Machine;
use crate::dice::Pool;

#[derive(PartialEq, Eq, Hash)]
pub enum Source {
    Pool(Pool),
    Run(Run),
    /// Independent totals: machines with one column whose paths weigh 1 in all, and how many there are of each.
    Totals(Vec<(Arc<Machine>, u64)>),
    Branching(Branching),
    /// The run whose stopping rule is being tested. Only its facts can be known.
    Live(Run),
}

/// What a run's rolls are like.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rolls {
    Numbers,
    /// Handfuls with labels or tuples among their faces.
    Labelled,
    /// Some are yes, no, a label or a tuple, and no handful.
    Bare,
}

pub type Fact = Arc<(Question, Reply)>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct World(Option<Arc<Contents>>);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Contents {
    sources: Vec<Shared<Source>>,
    facts: Vec<Fact>,
    frozen: usize,
}

impl World {
    pub const EMPTY: World = World(None);

    pub fn sources(&self) -> &[Shared<Source>] {
        self.0.as_ref().map_or(&[], |contents| &contents.sources)
    }

    pub fn facts(&self) -> &[Fact] {
        self.0.as_ref().map_or(&[], |contents| &contents.facts)
    }

    pub fn len(&self) -> usize {
        self.sources().len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// How many sources belong to an outer computation, which alone may split on them. That is how the inside of a
    /// `repeat`, an `until` or a statistic sees them as known.
    pub fn frozen(&self) -> usize {
        self.0.as_ref().map_or(0, |contents| contents.frozen)
    }

    pub fn with_frozen(&self, frozen: usize) -> World {
        self.edited(|contents| contents.frozen = frozen)
    }

    /// Just the frozen sources, and their facts.
    pub fn frozen_sources(&self) -> World {
        self.select(&Vec::from_iter((0..self.len()).map(|source| source < self.frozen())), self.frozen()).0
    }

    /// The new source's number is this world's length.
    pub fn with_source(&self, source: impl Into<Shared<Source>>) -> World {
        self.edited(|contents| contents.sources.push(source.into()))
    }

    pub fn with_facts(&self, facts: impl IntoIterator<Item = (Question, Reply)>) -> World {
        self.edited(|contents| contents.facts.extend(facts.into_iter().map(Arc::new)))
    }

    fn edited(&self, edit: impl FnOnce(&mut Contents)) -> World {
        let mut contents = self.0.as_deref().cloned().unwrap_or_default();
        edit(&mut contents);
        World((!contents.sources.is_empty()).then(|| contents.into()))
    }

    pub fn reply(&self, question: &Question) -> Option<Reply> {
        self.facts().iter().rev().find_map(|fact| fact.0.implies(&fact.1, question))
    }

    /// Brings in a case that was worked out on its own.
    pub fn graft(&self, case: Case) -> Case {
        if case.world.is_empty() {
            return case.value.within(self);
        }
        let number = |source| self.len() + source;
        let world = self.edited(|contents| {
            contents.sources.extend_from_slice(case.world.sources());
            let facts = case.world.facts().iter().map(|fact| (fact.0.renumbered(&number), fact.1.clone()));
            contents.facts.extend(facts.map(Arc::new));
        });
        Case { value: case.value.renumbered(&number), world }
    }

    /// Which sources are among `roots`, or tied to them by facts.
    pub fn tied_to(&self, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut tied = vec![false; self.len()];
        for root in roots {
            tied[root] = true;
        }
        let mut ties: Vec<Vec<usize>> = self.facts().iter().map(|fact| fact.0.sources()).collect();
        while let Some(place) = ties.iter().position(|tie| tie.iter().any(|&source| tied[source])) {
            for source in ties.swap_remove(place) {
                tied[source] = true;
            }
        }
        tied
    }

    /// Just the sources that are `kept`, which no fact ties to the others, and each one's new number.
    pub fn select(&self, kept: &[bool], frozen: usize) -> (World, Vec<usize>) {
        let numbers: Vec<usize> =
            kept.iter().scan(0, |next, &kept| Some(std::mem::replace(next, *next + usize::from(kept)))).collect();
        let moved = |fact: &Fact| match &fact.0.sources()[..] {
            [first, ..] if !kept[*first] => None,
            sources if sources.iter().all(|&source| numbers[source] == source) => Some(fact.clone()),
            _ => Some(Arc::new((fact.0.renumbered(&|source| numbers[source]), fact.1.clone()))),
        };
        let sources = self.sources().iter().zip(kept).filter(|pair| *pair.1).map(|pair| pair.0.clone()).collect();
        let contents = Contents { sources, facts: self.facts().iter().filter_map(moved).collect(), frozen };
        (World::EMPTY.edited(|empty| *empty = contents), numbers)
    }

    /// The case of `value` without the sources from `base` on that it has no use for.
    pub fn tidy(&self, value: Value, base: usize) -> Case {
        let roots = value.sources();
        if base == 0 && roots.is_empty() {
            return value.alone();
        }
        let kept = self.tied_to((0..base).chain(roots));
        if kept.iter().all(|&kept| kept) {
            return value.within(self);
        }
        let (world, numbers) = self.select(&kept, self.frozen());
        Case { value: value.renumbered(&|source| numbers[source]), world }
    }

    /// The case of `value` with only what bears on it.
    pub fn extract(&self, value: &Value) -> Case {
        let (world, numbers) = self.select(&self.tied_to(value.sources()), 0);
        Case { value: value.renumbered(&|source| numbers[source]), world }
    }
}
