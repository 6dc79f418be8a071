//! Numbers that depend on each other through sums and choices: the values of a game with cycles.
//!
//! They are the limit of iterating from 0. Floats make that iteration, but only to propose a choice for each term. With
//! the choices fixed the system is linear, and is solved exactly. Any choice that is not then the right one is changed,
//! until all are (Howard's policy iteration).

use std::cmp::Ordering;

use super::components::Components;
use super::floats::Guide;
use super::linear::{Line, limit};
use crate::context::Context;
use crate::error::Result;
use crate::exact::{Map, Ratio};

/// Choices that have changed so often are taken to go round in a circle.
const MOST_ROUNDS: usize = 100;

#[derive(Clone)]
pub enum Term<L = Line> {
    Line(L),
    Choice(Rule<L>, Box<[L; 2]>),
}

/// How one of two options is chosen.
#[derive(Clone)]
pub enum Rule<L = Line> {
    /// The one that lies so to the other.
    Best(Ordering),
    /// The first, if the flag is set for the line's sign: negative, zero or positive.
    If(Box<L>, [bool; 3]),
}

/// The terms are numbered, and their lines mention each other.
pub struct Decisions {
    pub values: Vec<Ratio>,
    /// The option that each term takes.
    pub choices: Vec<usize>,
}

impl<L> Term<L> {
    pub(super) fn lines(&self) -> impl Iterator<Item = &L> {
        let (options, test) = match self {
            Term::Line(line) => (std::slice::from_ref(line), None),
            Term::Choice(Rule::Best(_), options) => (&options[..], None),
            Term::Choice(Rule::If(test, _), options) => (&options[..], Some(&**test)),
        };
        options.iter().chain(test)
    }

    pub(super) fn map<M>(&self, change: &mut dyn FnMut(&L) -> M) -> Term<M> {
        match self {
            Term::Line(line) => Term::Line(change(line)),
            Term::Choice(rule, options) => {
                let rule = match rule {
                    Rule::Best(side) => Rule::Best(*side),
                    Rule::If(test, signs) => Rule::If(change(test).into(), *signs),
                };
                Term::Choice(rule, options.each_ref().map(change).into())
            }
        }
    }

    pub(super) fn options(&mut self) -> &mut [L] {
        match self {
            Term::Line(line) => std::slice::from_mut(line),
            Term::Choice(_, options) => &mut options[..],
        }
    }

    pub(super) fn option(&self, choice: usize) -> &L {
        match self {
            Term::Line(line) => line,
            Term::Choice(_, options) => &options[choice],
        }
    }

    /// The choice to make. `order` compares two lines, or one with 0. A tie leaves the `present` one, since an option that
    /// only waits is as good as the best in the end, but never gets there.
    pub(super) fn choice(&self, present: usize, order: impl Fn(&L, Option<&L>) -> Ordering) -> usize {
        match self {
            Term::Line(_) => 0,
            Term::Choice(Rule::If(test, signs), _) => usize::from(!signs[(order(test, None) as isize + 1) as usize]),
            Term::Choice(Rule::Best(side), options) => {
                present ^ usize::from(order(&options[1 - present], Some(&options[present])) == *side)
            }
        }
    }
}

pub(super) fn components(terms: &[Term]) -> Components {
    Components::new(terms.len(), |term| terms[term].lines().flat_map(Line::unknowns))
}

impl Decisions {
    /// `None` if there is no limit.
    pub fn of(terms: &[Term], context: &Context) -> Result<Option<Decisions>> {
        let mut all = Decisions { values: vec![Ratio::ZERO; terms.len()], choices: vec![0; terms.len()] };
        let (mut done, lease) = (0, context.lease());
        for group in components(terms).iter() {
            context.check()?;
            if (done + group.len()) / 1024 > done / 1024 {
                context.progress("solving the game", done as u64, Some(terms.len() as u64));
            }
            let places: Map<usize, usize> = group.iter().copied().zip(0..).collect();
            let mut within = |line: &Line| {
                let mut own = Line::from(line.constant.clone());
                for (term, factor) in &line.terms {
                    match places.get(term) {
                        Some(&place) => own.terms.push((place, factor.clone())),
                        None => own.constant += factor * &all.values[*term],
                    }
                }
                own
            };
            let own = Vec::from_iter(group.iter().map(|&term| terms[term].map(&mut within)));
            let Some(Decisions { values, choices }) = Decisions::of_cycle(&own, context)? else { return Ok(None) };
            for ((&term, value), choice) in group.iter().zip(values).zip(choices) {
                lease.add((value.top().bits() + value.bottom().bits()) / 8);
                (all.values[term], all.choices[term]) = (value, choice);
            }
            done += group.len();
        }
        Ok(Some(all))
    }

    fn of_cycle(terms: &[Term], context: &Context) -> Result<Option<Decisions>> {
        let best = |term: &Term, present: usize, values: &[Ratio]| {
            term.choice(present, |a, b| a.at(values).cmp(&b.map_or(Ratio::ZERO, |b| b.at(values))))
        };
        if let [term] = terms
            && term.lines().all(|line| line.terms.is_empty())
        {
            let choice = best(term, 0, &[]);
            return Ok(Some(Decisions { values: vec![term.option(choice).at(&[])], choices: vec![choice] }));
        }
        let mut guide = Guide::new(terms);
        guide.iterate(context)?;
        for _ in 0..MOST_ROUNDS {
            let lines = terms.iter().zip(&guide.choices).map(|(term, &choice)| term.option(choice).clone());
            let Some(values) = limit(lines.collect(), context)? else {
                if !guide.leap() {
                    break;
                }
                guide.iterate(context)?;
                continue;
            };
            let choices = Vec::from_iter(terms.iter().zip(&guide.choices).map(|(term, &it)| best(term, it, &values)));
            if choices == guide.choices {
                return Ok(Some(Decisions { values, choices }));
            }
            guide.choices = choices;
        }
        Ok(None)
    }
}
