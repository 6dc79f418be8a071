//! Brings a game's equations to the form in which most can be proved of them.

use std::cmp::Ordering;

use super::components::Components;
use super::decisions::{Rule, Term};
use super::linear::Line;
use crate::exact::Ratio;

/// Puts in each term that only rescales another, and makes a `max` or a `min` of each `if` that is one.
pub fn simplify(terms: &mut [Term]) {
    let alias = |term: &Term| match term {
        Term::Line(line) if line.terms.len() == 1 => Some(line.terms[0].0),
        _ => None,
    };
    let mut aliases: Vec<Option<Box<Line>>> = vec![None; terms.len()];
    for group in Components::new(terms.len(), |term| alias(&terms[term]).into_iter()).iter() {
        if let &[term] = group
            && alias(&terms[term]).is_some_and(|other| other != term)
        {
            let line = substituted(terms[term].option(0), |other| aliases[other].as_deref());
            aliases[term] = Some(line.into());
        }
    }
    let is_plain = |(term, factor): &(usize, Ratio)| !factor.is_zero() && aliases[*term].is_none();
    for term in terms.iter_mut().filter(|term| !term.lines().flat_map(|line| &line.terms).all(is_plain)) {
        *term = term.map(&mut |line| substituted(line, |other| aliases[other].as_deref()));
    }
    for term in 0..terms.len() {
        if let (Some(side), Term::Choice(rule, _)) = (best_side(terms, term), &mut terms[term]) {
            *rule = Rule::Best(side);
        }
    }
}

fn substituted<'a>(line: &Line, meaning: impl Fn(usize) -> Option<&'a Line>) -> Line {
    let (mut constant, mut terms) = (line.constant.clone(), Vec::with_capacity(line.terms.len()));
    for (term, factor) in &line.terms {
        let Some(inner) = meaning(*term) else {
            terms.push((*term, factor.clone()));
            continue;
        };
        constant += factor * &inner.constant;
        terms.extend(inner.terms.iter().map(|(term, own)| (*term, factor * own)));
    }
    Line::gathered(constant, terms)
}

/// Which of its options an `if` takes, where its test is a multiple of their difference.
fn best_side(terms: &[Term], term: usize) -> Option<Ordering> {
    let Term::Choice(Rule::If(test, [if_negative, _, if_positive]), options) = &terms[term] else { return None };
    let both = Line { constant: Ratio::ZERO, terms: vec![(0, Ratio::ONE), (1, Ratio::whole(-1))] };
    let difference = substituted(&both, |option| Some(&options[option]));
    // A statistic is a term of its own, which the other line may spell out.
    let spellings = |line: &Line, other: &Line| {
        let meaning = |term: usize| match &terms[term] {
            Term::Line(inner) if other.unknowns().all(|it| it != term) => Some(inner),
            _ => None,
        };
        [substituted(line, |_| None), substituted(line, meaning)]
    };
    let differences = spellings(&difference, test);
    let mut scales =
        spellings(test, &difference).into_iter().map(|test| differences.iter().find_map(|it| scale(&test, it)));
    let is_positive = !scales.find_map(|scale| scale)?.is_negative();
    (if_negative != if_positive).then_some(if is_positive == *if_positive { Ordering::Greater } else { Ordering::Less })
}

/// The number by which `line` is a multiple of `unit`.
fn scale(line: &Line, unit: &Line) -> Option<Ratio> {
    let scale = &line.terms.first()?.1 / &unit.terms.first()?.1;
    let terms = unit.terms.iter().map(|(term, factor)| (*term, factor * &scale)).collect();
    (*line == Line { constant: &unit.constant * &scale, terms }).then_some(scale)
}
