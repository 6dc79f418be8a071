//! What comes to light on the way to a result. It is remembered with the result, so a cache hit tells the same story.

use std::cell::RefCell;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::exact::Ratio;
use crate::symbolic::{Proviso, Step};
use crate::syntax::Note;

/// A query may solve thousands of chains. The first few tell the story.
const MOST_CHAINS: usize = 3;
const MOST_NOTES: usize = 3;

#[derive(Clone, Default)]
pub struct Findings {
    passages: Vec<Arc<Passage>>,
    pub provisos: IndexSet<Proviso, FxBuildHasher>,
    /// Whether something was taken for granted that the provisos cannot say, so that they do not find every error.
    pub has_gaps: bool,
    pub notes: Vec<Note>,
}

/// Steps that belong together.
#[derive(PartialEq)]
pub enum Passage {
    /// A heading, and perhaps equations.
    Chain(Vec<Step>),
    Derivation(Vec<Step>),
}

impl Findings {
    pub fn steps(&self) -> Vec<Step> {
        self.passages.iter().flat_map(|passage| passage.steps()).cloned().collect()
    }

    pub fn has_derivation(&self) -> bool {
        self.chains() < self.passages.len()
    }

    fn chains(&self) -> usize {
        self.passages.iter().filter(|passage| matches!(***passage, Passage::Chain(_))).count()
    }

    fn tell(&mut self, passage: &Arc<Passage>) {
        let is_told = match &**passage {
            Passage::Chain(steps) => {
                self.chains() == MOST_CHAINS || self.passages.iter().any(|told| told.steps().first() == steps.first())
            }
            Passage::Derivation(_) => self.passages.contains(passage),
        };
        if !is_told {
            self.passages.push(passage.clone());
        }
    }
}

impl Passage {
    fn steps(&self) -> &[Step] {
        let (Passage::Chain(steps) | Passage::Derivation(steps)) = self;
        steps
    }
}

/// Collects the findings of the work in hand.
#[derive(Default)]
pub struct Journal(RefCell<Findings>);

impl Journal {
    pub fn tell(&self, passage: Passage) {
        self.0.borrow_mut().tell(&passage.into());
    }

    pub fn note(&self, note: Note) {
        let notes = &mut self.0.borrow_mut().notes;
        if !notes.contains(&note) && notes.len() < MOST_NOTES {
            notes.push(note);
        }
    }

    pub fn assume(&self, proviso: Proviso) {
        self.0.borrow_mut().provisos.insert(proviso);
    }

    /// Notes a division, which may cancel and leave no trace in the result.
    pub fn assume_nonzero(&self, divisor: &Ratio) {
        if !divisor.is_number() {
            self.assume(Proviso::divisor(divisor.clone()));
        }
    }

    /// What `work` finds is returned, and not entered.
    pub fn apart<T>(&self, work: impl FnOnce() -> T) -> (T, Findings) {
        let earlier = self.0.take();
        let result = work();
        (result, self.0.replace(earlier))
    }

    pub fn enter(&self, findings: &Findings) {
        findings.notes.iter().for_each(|note| self.note(note.clone()));
        let mut own = self.0.borrow_mut();
        for passage in &findings.passages {
            own.tell(passage);
        }
        own.provisos.extend(findings.provisos.iter().cloned());
    }
}
