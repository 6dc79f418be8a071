//! A choice over a large die. Its faces go into a few bins, and each bin plays as its mean. That is exact if no choice would
//! change from one face of a bin to another. Wherever one might, the bin is divided and the game is solved again.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::game::Game;
use crate::chain::{Decisions, Line, Rule, Term};
use crate::eval::model::{Cases, Value};
use crate::exact::{Map, Odds, Ratio, Weight};

/// A die with more faces is put in bins.
const FEW_FACES: usize = 500;
/// A bin is divided into so many.
const PARTS: usize = 4;

/// A node, and the values of its variables.
pub type Roll = (usize, Vec<Value>);

#[derive(Default)]
pub struct Bins {
    dice: Map<Roll, Die>,
    /// Where the bins end, by the number of an equation and of a die.
    ends: FxHashMap<[usize; 2], Vec<usize>>,
    /// Those of the present game, by their terms.
    in_play: Map<usize, Bin>,
}

/// In rising order, each face with the sums of the weights, and of the weighted faces, up to it.
struct Die(Vec<(Ratio, Weight, Ratio)>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bin {
    place: [usize; 2],
    faces: Range<usize>,
    pub mean: Ratio,
    pub ends: [Ratio; 2],
}

/// How far a term may lie from its value, for each bin that it depends on.
type Blur = Vec<(usize, Ratio)>;

impl Bins {
    pub fn die_of(&self, roll: &Roll) -> Option<usize> {
        self.dice.get_index_of(roll)
    }

    pub fn has_dice(&self) -> bool {
        !self.dice.is_empty()
    }

    pub fn suit(cases: &Cases) -> bool {
        let is_number = |value: &Value| value.as_number().is_some_and(Ratio::is_number);
        cases.rows.len() > FEW_FACES
            && cases
                .rows
                .iter()
                .all(|(case, weight)| is_number(&case.value) && case.world.is_empty() && weight.last_letter().is_none())
    }

    /// The cases suit.
    pub fn add_die(&mut self, roll: Roll, cases: Cases) -> usize {
        let (mut weights, mut sum, mut faces) = (Weight::ZERO, Ratio::ZERO, Vec::new());
        for (face, weight) in cases.relabel(|case| case.value.as_number().cloned().unwrap_or_default()).sorted().rows {
            weights += &weight;
            sum += &face * Ratio::from(weight);
            faces.push((face, weights.clone(), sum.clone()));
        }
        self.dice.insert_full(roll, Die(faces)).0
    }

    pub fn of(&mut self, equation: usize, die: usize) -> Odds<Bin> {
        let (place, Die(faces)) = ([equation, die], &self.dice[die]);
        let (mut first, mut before, mut bins) = (0, (Weight::ZERO, Ratio::ZERO), Vec::new());
        for &end in self.ends.entry(place).or_insert_with(|| parts(&(0..faces.len())).collect()).iter() {
            let (last, weights, sum) = faces[end - 1].clone();
            let weight = &weights - &before.0;
            let mean = (&sum - before.1) / Ratio::from(weight.clone());
            bins.push((Bin { place, faces: first..end, mean, ends: [faces[first].0.clone(), last] }, weight));
            (first, before) = (end, (weights, sum));
        }
        Odds::distinct(bins)
    }

    pub fn play(&mut self, term: usize, bin: Bin) {
        self.in_play.insert(term, bin);
    }

    pub fn of_term(&self, term: usize) -> Option<&Bin> {
        self.in_play.get(&term)
    }

    /// For another game, with the bins of these terms in parts.
    pub fn divided(mut self, terms: &[usize]) -> Bins {
        for Bin { place, faces, .. } in terms.iter().map(|term| &self.in_play[term]) {
            self.ends.entry(*place).or_default().extend(parts(faces));
        }
        for ends in self.ends.values_mut() {
            ends.sort_unstable();
            ends.dedup();
        }
        Bins { in_play: Map::default(), ..self }
    }
}

impl Game<'_> {
    /// The terms of the bins within which a choice may change. An unknown is a mean over whole dice, and any other term
    /// follows from earlier ones.
    pub fn doubtful_bins(&self, solved: &Decisions) -> Vec<usize> {
        let (terms, Some(bins)) = (self.terms.borrow(), &*self.bins.borrow()) else { return Vec::new() };
        let (mut blurs, mut is_unknown) = (vec![Blur::new(); terms.len()], vec![false; terms.len()]);
        self.unknowns.borrow().values().for_each(|&term| is_unknown[term] = true);
        let mut doubtful = Vec::new();
        for (index, term) in terms.iter().enumerate().filter(|it| !is_unknown[it.0]) {
            if let Some(Bin { mean, ends: [low, high], .. }) = bins.of_term(index) {
                blurs[index].extend((low != high).then(|| (index, (mean - low).max(high - mean))));
                continue;
            }
            if let Term::Choice(rule, options) = term {
                let (margin, blur) = match rule {
                    Rule::If(test, _) => (test.at(&solved.values), blur_of([&**test], &blurs)),
                    Rule::Best(_) => {
                        (options[0].at(&solved.values) - options[1].at(&solved.values), blur_of(&**options, &blurs))
                    }
                };
                if margin.abs() <= blur.iter().map(|it| it.1.clone()).sum() {
                    doubtful.extend(blur.into_iter().map(|it| it.0));
                }
            }
            blurs[index] = blur_of([term.option(solved.choices[index])], &blurs);
        }
        doubtful
    }
}

/// Where the parts end.
fn parts(faces: &Range<usize>) -> impl Iterator<Item = usize> {
    (1..=PARTS).map(|part| faces.start + (part * faces.len()).div_ceil(PARTS))
}

fn blur_of<'a>(lines: impl IntoIterator<Item = &'a Line>, blurs: &[Blur]) -> Blur {
    let terms = lines.into_iter().flat_map(|line| &line.terms);
    let blur = terms.flat_map(|(term, factor)| blurs[*term].iter().map(|(bin, most)| (*bin, most * factor.abs())));
    Line::gathered(Ratio::ZERO, blur.collect()).terms
}
