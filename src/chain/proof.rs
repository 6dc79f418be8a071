//! Proves that a solution of a game's equations is the game's value, where play that never ends adds nothing more.
//!
//! The equations may have many solutions, as `v = max(v, 3)` has. What tells them apart is an *end component*: terms
//! among which play can stay for ever (de Alfaro, 1997). Only options that are as good as the best need be looked at,
//! since whoever keeps taking a worse one loses without bound.

use std::cmp::Ordering;

use super::components::Components;
use super::decisions::{Rule, Term};
use super::floats::shrinking_weights;
use super::linear::Line;
use crate::exact::Ratio;
use crate::support::context::Context;
use crate::support::error::Result;

/// For each term, whether each of its options may be taken.
pub type Open = Vec<[bool; 2]>;

pub enum Verdict {
    Proved,
    /// They are proved to be what iterating from 0 comes to.
    Limit,
    /// With these choices a player does better, by never ending the game.
    Improved(Vec<usize>),
    Unproved,
}

/// How much of a change in its terms a line can pass on.
fn reach(line: &Line) -> Ratio {
    line.terms.iter().map(|(_, factor)| factor.abs()).sum()
}

fn magnifies(terms: &[Term]) -> bool {
    terms.iter().flat_map(Term::lines).any(|line| reach(line) > Ratio::ONE)
}

/// Whether iterating these terms comes to one solution from any start. The `open` options include those that are best there.
pub fn has_one_limit(terms: &[Term], mut open: Open, context: &Context) -> Result<bool> {
    if !magnifies(terms) {
        return Ok(end_components(terms, &mut open, context)?.is_empty());
    }
    let Some(weights) = shrinking_weights(terms, context)? else { return Ok(false) };
    let weighed = |line: &Line| line.terms.iter().map(|(term, factor)| factor.abs() * &weights[*term]).sum::<Ratio>();
    Ok(terms.iter().zip(&weights).all(|(term, weight)| term.lines().all(|line| weighed(line) < *weight)))
}

/// The terms lead to each other, and have no `if`. The `values` are what the `choices` bring, and no choice is worse
/// than its other option.
pub fn judge(terms: &[Term], values: &[Ratio], choices: &[usize], context: &Context) -> Result<Verdict> {
    let is_tied =
        |term: &Term| matches!(term, Term::Choice(_, options) if options[0].at(values) == options[1].at(values));
    let ties = Vec::from_iter(terms.iter().map(is_tied));
    let open = |may_switch: &dyn Fn(usize) -> bool| {
        Open::from_iter(
            (0..terms.len()).map(|term| [0, 1].map(|it| it == choices[term] || ties[term] && may_switch(term))),
        )
    };
    if terms.iter().all(|term| matches!(term, Term::Line(_))) || has_one_limit(terms, open(&|_| true), context)? {
        return Ok(Verdict::Proved);
    }
    let Some(turned) = turned(terms) else { return Ok(Verdict::Unproved) };
    let upright = |term: usize, side: Ordering| if turned[term] { side.reverse() } else { side };
    // Each player's choices must secure the values, whatever the other does.
    for player in [Ordering::Greater, Ordering::Less] {
        let is_opponent =
            |term: usize| matches!(terms[term], Term::Choice(Rule::Best(side), _) if upright(term, side) != player);
        let is_at_stake = |term: usize| upright(term, values[term].cmp(&Ratio::ZERO)) == player;
        if !(0..terms.len()).any(is_opponent) || !(0..terms.len()).any(is_at_stake) {
            continue;
        } else if magnifies(terms) {
            return Ok(Verdict::Unproved);
        }
        let (mut open, mut improved) = (open(&is_opponent), choices.to_vec());
        let mut stalls = end_components(terms, &mut open, context)?;
        stalls.retain(|component| component.iter().any(|&term| is_at_stake(term)));
        for &term in stalls.iter().flatten() {
            improved[term] = if open[term][choices[term]] { choices[term] } else { 1 - choices[term] };
        }
        if !stalls.is_empty() {
            return Ok(if improved == choices { Verdict::Unproved } else { Verdict::Improved(improved) });
        }
    }
    Ok(Verdict::Proved)
}

/// The terms to negate so that no factor is negative. `None` if the equations cannot be made monotone.
fn turned(terms: &[Term]) -> Option<Vec<bool>> {
    let (mut turned, mut waiting) = (vec![None; terms.len()], vec![0]);
    turned[0] = Some(false);
    while let Some(term) = waiting.pop() {
        for (other, factor) in terms[term].lines().flat_map(|line| &line.terms) {
            let wanted = turned[term]? != factor.is_negative();
            match turned[*other].replace(wanted) {
                None => waiting.push(*other),
                Some(known) if known != wanted => return None,
                Some(_) => {}
            }
        }
    }
    turned.into_iter().collect()
}

/// The largest end components. Only the options that keep to them are left open.
fn end_components(terms: &[Term], open: &mut Open, context: &Context) -> Result<Vec<Vec<usize>>> {
    let mut users = vec![Vec::new(); terms.len()];
    for (term, own) in open.iter_mut().enumerate() {
        for (option, is_open) in own.iter_mut().enumerate().filter(|it| *it.1) {
            let line = terms[term].option(option);
            *is_open = reach(line) == Ratio::ONE;
            for other in line.unknowns() {
                users[other].push((term, option));
            }
        }
    }
    let successors = |term: usize, open: [bool; 2]| {
        (0..2).filter(move |&option| open[option]).flat_map(move |option| terms[term].option(option).unknowns())
    };
    loop {
        context.check()?;
        let mut closed = Vec::from_iter((0..terms.len()).filter(|&term| open[term] == [false; 2]));
        while let Some(term) = closed.pop() {
            for (user, option) in std::mem::take(&mut users[term]) {
                if std::mem::take(&mut open[user][option]) && open[user] == [false; 2] {
                    closed.push(user);
                }
            }
        }
        let (components, before) = (Components::new(terms.len(), |term| successors(term, open[term])), open.clone());
        for (term, own) in open.iter_mut().enumerate() {
            for (option, is_open) in own.iter_mut().enumerate() {
                *is_open &= terms[term].option(option).unknowns().all(|it| components.of[it] == components.of[term]);
            }
        }
        if *open == before {
            return Ok(components.iter().filter(|group| open[group[0]] != [false; 2]).map(<[usize]>::to_vec).collect());
        }
    }
}
