//! Faces that nothing in an `until` tells apart are one class. Only their number matters for whether a roll is new, or the
//! same as the one before.

use indexmap::IndexSet;

use super::law::{Law, Measure};
use super::path::{Path, Scope, Spread};
use super::trackers::{Reading, Role, Trackers};
use super::until::{Filter, Running};
use super::{Break, Traced, stuck};
use crate::dice::Face;
use crate::exact::{Letter, Map, Ratio};
use crate::support::error::Error;
use crate::symbolic::region::{Fact, Region};

/// A face, or else the replies to the questions; and which counts take it in, since that may turn on a symbol.
type FaceClass = (Result<Face, Vec<bool>>, Vec<bool>);

#[derive(Default)]
pub struct Classes {
    /// All that is asked about the face, where that is a letter.
    questions: IndexSet<Fact>,
    known: IndexSet<FaceClass>,
    /// For each count of different faces, the classes that it counts.
    counted: Map<Vec<Filter>, IndexSet<usize>>,
    /// That of the face on the present path, if classes matter.
    letter: Option<Letter>,
}

#[derive(Default)]
pub struct Novelty {
    pub class: usize,
    pub is_new: bool,
    pub is_previous: bool,
}

impl Classes {
    pub fn passing(&mut self, filters: Vec<Filter>) -> Traced<Vec<usize>> {
        if let Some(classes) = self.counted.get(&filters) {
            return Ok(classes.iter().copied().collect());
        }
        self.counted.insert(filters, IndexSet::new());
        Err(Break::Retrack)
    }

    /// Takes note of what a path has asked about its face.
    pub fn watch(&mut self, path: &Path, trackers: &mut Trackers, law: &Law) -> Traced<()> {
        let Some(face) = self.letter.take() else { return Ok(()) };
        let others =
            Vec::from_iter(path.letters[1..].iter().map(|it| it.0).chain(trackers.totals()).chain([trackers.counter]));
        let known = self.questions.len();
        let bounds = path.scope.region.facts.iter().filter(|fact| matches!(fact, Fact::Natural(_)));
        for fact in bounds.chain(&path.classes).filter(|fact| fact.mentions(face)) {
            if others.iter().any(|&other| fact.mentions(other)) {
                return Err(stuck("this reading of an `until` does not treat the faces of a class alike"));
            }
            let sides = if let Fact::Natural(_) = fact { fact.alternatives() } else { vec![fact.clone()] };
            self.questions.extend(sides.into_iter().min());
        }
        // A face that comes again adds the same again. That changes no mean, but it does change all else.
        let sums = [trackers.sums(), vec![face]].concat();
        let is_linear =
            |term: &Ratio| term.numerator().by_powers_of(&sums).keys().all(|powers| powers.iter().sum::<usize>() <= 1);
        if sums.len() > 1 && !law.values().all(is_linear) {
            return Err(stuck("only the mean of this sum can be put in a formula"));
        }
        if self.questions.len() == known {
            return Ok(());
        }
        (self.known, self.counted) = Default::default();
        trackers.clear();
        Err(Break::Retrack)
    }
}

impl Path<'_> {
    /// How a roll stands to the earlier ones, of which the trackers say this.
    pub fn novelty(&mut self, running: &Running, face: &Face, before: &[Ratio]) -> Traced<Novelty> {
        let previous = running.trackers.borrow().find(&Reading::Previous);
        let mut classes = running.classes.borrow_mut();
        classes.letter = None;
        if previous.is_none() && classes.counted.is_empty() {
            return Ok(Novelty::default());
        }
        let (key, size) = match &self.letters[..] {
            [] => (face.check_comparable().map(|()| Ok(face.clone()))?, Ratio::ONE),
            &[(letter, Spread::Even)] if face.number()?.line_in(letter).is_some() && !self.weight.mentions(letter) => {
                classes.letter = Some(letter);
                let faces = self.scope.region.clone();
                let replies = self.replies(&classes.questions)?;
                let size = self.size_of_class(letter, &faces, &classes.questions, &replies)?;
                (Err(replies), size)
            }
            _ => return Err(stuck("only the faces of a single fair die fall into classes")),
        };
        let kept = classes.counted.keys().map(|filters| self.is_kept(face, filters)).collect::<Traced<Vec<bool>>>()?;
        let class = classes.known.insert_full((key, kept.clone())).0;
        for (counted, is_kept) in classes.counted.values_mut().zip(kept) {
            if is_kept && counted.insert(class) {
                let mut trackers = running.trackers.borrow_mut();
                if !size.is_number() {
                    trackers.large_classes.push(class);
                }
                trackers.place_of(self.scope.tracer, Reading::Seen(class), Role::Listed)?;
                return Err(Break::Retrack);
            }
        }
        let same = Ratio::whole(previous.is_some_and(|place| before[place] == Ratio::from(class as u64 + 1)).into());
        let seen =
            running.trackers.borrow().find(&Reading::Seen(class)).map_or(same.clone(), |place| before[place].clone());
        if !self.is_natural(&(&size - &seen))? {
            return Err(Error::bad_input("more faces have come up than there are").into());
        }
        let kind = self.pick(&[&size - &seen, &seen - &same, same])?;
        Ok(Novelty { class, is_new: kind == 0, is_previous: kind == 2 })
    }

    fn replies(&mut self, questions: &IndexSet<Fact>) -> Traced<Vec<bool>> {
        questions.iter().map(|question| self.holds(question)).collect()
    }

    /// How many of the letter's values in `faces` give these replies.
    fn size_of_class(
        &mut self,
        letter: Letter,
        faces: &Region,
        questions: &IndexSet<Fact>,
        replies: &[bool],
    ) -> Traced<Ratio> {
        let laws = Scope { region: self.scope.region.without(letter), ..self.scope.clone() }.add_up(&mut |path| {
            path.letters.push((letter, Spread::Even));
            path.assume(&faces.facts)?;
            Ok(Law::from_iter((path.replies(questions)? == replies).then_some((Measure::Power(0), Ratio::ONE))))
        })?;
        self.enter(&laws)?.get(&Measure::Power(0)).cloned().ok_or(Break::Impossible)
    }
}
