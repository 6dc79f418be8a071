//! Numbers that depend on each other through sums and choices: the values of a game with cycles.
//!
//! Floats iterate from 0, but only to propose a choice for each term. With the choices fixed the system is linear, and is
//! solved exactly. Any choice that is not then the right one is changed, until all are (Howard's policy iteration). The
//! result is given only with a proof that it is the game's value.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::components::Components;
use super::floats::{Guide, lasting_choices};
use super::linear::{Line, limit};
use super::proof::{Open, Verdict, has_one_limit, judge};
use super::simplify::simplify;
use crate::exact::{Map, Ratio};
use crate::support::context::Context;
use crate::support::error::Result;

/// Choices that have changed so often are taken to go round in a circle.
const MOST_ROUNDS: usize = 100;
/// With more terms in a cycle, a hasty guide is tried first.
const FEW_TERMS: usize = 500;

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
    /// Whether the proof follows the iteration from 0, rather than looking at the solution alone.
    pub rests_on_iteration: bool,
}

/// Why a game has no value to give.
pub enum Unsolved {
    NoLimit,
    NoProof,
}

impl<L> Term<L> {
    pub fn lines(&self) -> impl Iterator<Item = &L> {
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

    pub fn option(&self, choice: usize) -> &L {
        match self {
            Term::Line(line) => line,
            Term::Choice(_, options) => &options[choice],
        }
    }
}

impl<L> Rule<L> {
    /// The choice to make, where the first option lies in this `order` to the second. A tie leaves the `present` one, since
    /// an option that only waits is as good as the best in the end, but never gets there.
    #[inline]
    pub(super) fn choice(&self, present: usize, sign: &impl Fn(&L) -> Ordering, order: Ordering) -> usize {
        match self {
            Rule::If(test, signs) => usize::from(!signs[(sign(test) as isize + 1) as usize]),
            Rule::Best(_) if order.is_eq() => present,
            Rule::Best(side) => usize::from(order != *side),
        }
    }
}

pub(super) fn components(terms: &[Term]) -> Components {
    Components::new(terms.len(), |term| terms[term].lines().flat_map(Line::unknowns))
}

/// The terms of one component, numbered afresh, with these values for all others.
pub(super) fn within(terms: &[Term], group: &[usize], value: impl Fn(usize) -> Ratio) -> Vec<Term> {
    let places: Map<usize, usize> = group.iter().copied().zip(0..).collect();
    let mut inside = |line: &Line| {
        let mut own = Line::from(line.constant.clone());
        for (term, factor) in &line.terms {
            match places.get(term) {
                Some(&place) => own.terms.push((place, factor.clone())),
                None => own.constant += factor * value(*term),
            }
        }
        own
    };
    group.iter().map(|&term| terms[term].map(&mut inside)).collect()
}

/// Makes a plain line of each term that has just one open option.
pub(super) fn keep_to(terms: &mut [Term], open: &Open) {
    for (term, open) in terms.iter_mut().zip(open).filter(|(_, open)| open[0] != open[1]) {
        *term = Term::Line(term.option(usize::from(open[1])).clone());
    }
}

/// An `if` that depends on itself is no player's choice, and the value is then the limit of iterating from 0. So is that
/// of a game in which nothing is negative. That limit is proved by bounds on the iteration.
fn verdict(terms: &[Term], values: &[Ratio], choices: &[usize], context: &Context) -> Result<Verdict> {
    let mut terms = Cow::from(terms);
    for (term, &choice) in choices.iter().enumerate() {
        if matches!(&terms[term], Term::Choice(Rule::If(test, _), _) if test.terms.is_empty()) {
            terms.to_mut()[term] = Term::Line(terms[term].option(choice).clone());
        }
    }
    if !terms.iter().any(|term| matches!(term, Term::Choice(Rule::If(..), _))) {
        let has_minus = |line: &Line| line.constant.is_negative() || line.terms.iter().any(|it| it.1.is_negative());
        match judge(&terms, values, choices, context)? {
            Verdict::Unproved if !terms.iter().flat_map(Term::lines).any(has_minus) => {}
            verdict => return Ok(verdict),
        }
    }
    let Some(lasting) = lasting_choices(&terms, context)? else { return Ok(Verdict::Unproved) };
    let kept = |(open, &choice): (&[bool; 2], &usize)| if open[choice] { choice } else { 1 - choice };
    let improved = Vec::from_iter(lasting.iter().zip(choices).map(kept));
    if improved != choices {
        return Ok(Verdict::Improved(improved));
    }
    let best = terms.iter().zip(values).map(|(term, value)| [0, 1].map(|it| term.option(it).at(values) == *value));
    let best = Open::from_iter(best);
    keep_to(terms.to_mut(), &lasting);
    Ok(if has_one_limit(&terms, best, context)? { Verdict::Limit } else { Verdict::Unproved })
}

impl Decisions {
    pub fn of(mut terms: Vec<Term>, context: &Context) -> Result<Result<Decisions, Unsolved>> {
        simplify(&mut terms);
        let (values, choices) = (vec![Ratio::ZERO; terms.len()], vec![0; terms.len()]);
        let mut all = Decisions { values, choices, rests_on_iteration: false };
        let (mut done, lease) = (0, context.lease());
        for group in components(&terms).iter() {
            context.check()?;
            if (done + group.len()) / 1024 > done / 1024 {
                context.progress("solving the game", done as u64, Some(terms.len() as u64));
            }
            let own = within(&terms, group, |term| all.values[term].clone());
            let mut solved = Decisions::of_cycle(&own, own.len() > FEW_TERMS, context)?;
            if solved.is_err() && own.len() > FEW_TERMS {
                solved = Decisions::of_cycle(&own, false, context)?;
            }
            let Decisions { values, choices, rests_on_iteration } = match solved {
                Ok(decisions) => decisions,
                unsolved => return Ok(unsolved),
            };
            for ((&term, value), choice) in group.iter().zip(values).zip(choices) {
                lease.add((value.numerator().bits() + value.denominator().bits()) / 8);
                (all.values[term], all.choices[term]) = (value, choice);
            }
            all.rests_on_iteration |= rests_on_iteration;
            done += group.len();
        }
        Ok(Ok(all))
    }

    fn of_cycle(terms: &[Term], is_hasty: bool, context: &Context) -> Result<Result<Decisions, Unsolved>> {
        let best = |term: &Term, present: usize, values: &[Ratio]| match term {
            Term::Line(_) => 0,
            Term::Choice(rule, options) => {
                let order = options[0].at(values).cmp(&options[1].at(values));
                rule.choice(present, &|test| test.at(values).cmp(&Ratio::ZERO), order)
            }
        };
        if let [term] = terms
            && term.lines().all(|line| line.terms.is_empty())
        {
            let choice = best(term, 0, &[]);
            let values = vec![term.option(choice).at(&[])];
            return Ok(Ok(Decisions { values, choices: vec![choice], rests_on_iteration: false }));
        }
        let (mut guide, mut failure) = (Guide::new(terms), Unsolved::NoLimit);
        let iterate = if is_hasty { Guide::hurry } else { Guide::iterate };
        iterate(&mut guide, context)?;
        for _ in 0..MOST_ROUNDS {
            let lines = terms.iter().zip(&guide.choices).map(|(term, &choice)| term.option(choice).clone());
            let Some(values) = limit(lines.collect(), context)? else {
                if !guide.leap() {
                    break;
                }
                iterate(&mut guide, context)?;
                continue;
            };
            let choices = Vec::from_iter(terms.iter().zip(&guide.choices).map(|(term, &it)| best(term, it, &values)));
            if choices != guide.choices {
                guide.choices = choices;
                continue;
            }
            failure = Unsolved::NoProof;
            match verdict(terms, &values, &choices, context)? {
                Verdict::Proved => return Ok(Ok(Decisions { values, choices, rests_on_iteration: false })),
                Verdict::Limit => return Ok(Ok(Decisions { values, choices, rests_on_iteration: true })),
                Verdict::Improved(choices) => guide.choices = choices,
                Verdict::Unproved => break,
            }
        }
        Ok(Err(failure))
    }
}
