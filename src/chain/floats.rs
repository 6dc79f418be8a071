//! Iterates the terms of a game in floating point: as a guide to the exact choices, or between bounds that are rounded
//! outwards.

use std::cmp::Ordering;
use std::ops::Range;

use num_rational::BigRational;

use super::components::Components;
use super::decisions::{Decisions, Rule, Term, components, keep_to, within};
use super::linear::Line;
use super::proof::{Open, has_one_limit};
use super::simplify::simplify;
use crate::exact::{Fraction, Interval, Ratio};
use crate::support::context::Context;
use crate::support::error::Result;

/// An iteration takes up to so many sweeps, and so many terms in all.
const MOST_SWEEPS: usize = 20_000;
const MOST_WORK: usize = 200_000_000;
/// Relative differences that are taken for rounding.
const NOISE: f64 = 1e-13;
/// A rate is steady if it changes by no more than this share.
const STEADY: f64 = 0.05;
/// A guide in a hurry stops once a sweep changes its values by this share.
const NEAR: f64 = 1e-9;
const LONGEST_STRIDE: usize = 32;

type Bounds = [f64; 2];

struct Floats<T> {
    constant: T,
    terms: Vec<(usize, T)>,
}

fn float(number: &Ratio) -> f64 {
    match (number.numerator().as_i64(), number.denominator().as_i64()) {
        (Some(numerator), Some(denominator)) if numerator.abs_diff(0).max(denominator as u64) < 1 << 53 => {
            numerator as f64 / denominator as f64
        }
        _ => number.as_fraction().expect("a game is made of numbers").to_f64(),
    }
}

fn floats<T>(line: &Line, convert: fn(&Ratio) -> T) -> Floats<T> {
    Floats { constant: convert(&line.constant), terms: line.terms.iter().map(|it| (it.0, convert(&it.1))).collect() }
}

fn sweeps(terms: usize) -> Range<usize> {
    0..MOST_SWEEPS.min(MOST_WORK / terms)
}

/// A constant, and a stretch of a guide's factors.
struct Sum {
    constant: f64,
    factors: Range<usize>,
}

pub struct Guide {
    terms: Vec<Term<Sum>>,
    /// Each with the term that it multiplies.
    factors: Vec<(usize, f64)>,
    values: Vec<f64>,
    /// In the latest sweep.
    changes: Vec<f64>,
    pub choices: Vec<usize>,
}

impl Guide {
    pub fn new(terms: &[Term]) -> Guide {
        let mut factors = Vec::new();
        let mut sum = |line: &Line| {
            let start = factors.len();
            factors.extend(line.terms.iter().map(|(term, factor)| (*term, float(factor))));
            Sum { constant: float(&line.constant), factors: start..factors.len() }
        };
        let terms = Vec::from_iter(terms.iter().map(|term| term.map(&mut sum)));
        let (values, choices) = (vec![0.0; terms.len()], vec![0; terms.len()]);
        Guide { terms, factors, changes: values.clone(), values, choices }
    }

    fn at(&self, sum: &Sum) -> f64 {
        self.factors[sum.factors.clone()]
            .iter()
            .fold(sum.constant, |sum, &(term, factor)| sum + factor * self.values[term])
    }

    /// Whether any value moves by more than rounding.
    fn sweep(&mut self) -> bool {
        let mut moves = false;
        for term in (0..self.terms.len()).rev() {
            let (choice, value) = self.choice(term);
            self.choices[term] = choice;
            self.changes[term] = value - std::mem::replace(&mut self.values[term], value);
            moves |= self.changes[term].abs() > NOISE * value.abs();
        }
        moves && self.values.iter().all(|value| value.abs() <= 1e100)
    }

    pub fn iterate(&mut self, context: &Context) -> Result<()> {
        for _ in sweeps(self.terms.len()) {
            context.check()?;
            if !self.sweep() {
                break;
            }
        }
        Ok(())
    }

    /// Skips to where the changes lead once they shrink at a steady rate (Aitken's extrapolation), and stops when it is near.
    /// A skip also magnifies the changes that swing to and fro, so after a bad one it measures over twice as many sweeps.
    pub fn hurry(&mut self, context: &Context) -> Result<()> {
        let (mut stride, mut left) = (1, sweeps(self.terms.len()).len());
        let (mut before, mut shrinking, mut at_skip) = (f64::NAN, f64::NAN, f64::INFINITY);
        while left >= stride {
            context.check()?;
            left -= stride;
            let old = self.values.clone();
            if !(0..stride).all(|_| self.sweep()) {
                break;
            }
            let change: f64 = self.values.iter().zip(&old).map(|(new, old)| (new - old).abs()).sum();
            if change <= NEAR * stride as f64 * self.values.iter().map(|value| value.abs()).sum::<f64>() {
                break;
            }
            if change > std::mem::replace(&mut at_skip, f64::INFINITY) || change > before {
                (stride, before) = ((2 * stride).min(LONGEST_STRIDE), f64::NAN);
                continue;
            }
            let earlier = std::mem::replace(&mut shrinking, 1.0 - change / std::mem::replace(&mut before, change));
            if shrinking > 0.0 && (shrinking - earlier).abs() < STEADY * shrinking {
                for (value, old) in self.values.iter_mut().zip(&old) {
                    *value += (*value - old) * (1.0 - shrinking) / shrinking;
                }
                (before, at_skip) = (f64::NAN, change);
            }
        }
        Ok(())
    }

    /// Goes on in the direction of the latest sweep, in ever longer steps, until some choice would change.
    pub fn leap(&mut self) -> bool {
        for doublings in 0..200 {
            for (it, change) in self.values.iter_mut().zip(&self.changes) {
                *it += change * 2f64.powi(doublings);
            }
            if (0..self.terms.len()).any(|term| self.choice(term).0 != self.choices[term]) {
                return true;
            }
        }
        false
    }

    /// With the value that it brings.
    #[inline]
    fn choice(&self, term: usize) -> (usize, f64) {
        let order = |a: f64, b: f64| if (a - b).abs() <= NOISE * a.abs() { Ordering::Equal } else { a.total_cmp(&b) };
        let (rule, options) = match &self.terms[term] {
            Term::Line(line) => return (0, self.at(line)),
            Term::Choice(rule, options) => (rule, options.each_ref().map(|option| self.at(option))),
        };
        let choice = rule.choice(self.choices[term], &|test| order(self.at(test), 0.0), order(options[0], options[1]));
        (choice, options[choice])
    }
}

/// Weights that each line may make smaller, whatever its signs. They are only a proposal.
pub fn shrinking_weights(terms: &[Term], context: &Context) -> Result<Option<Vec<Ratio>>> {
    let sizes = Vec::from_iter(terms.iter().map(|term| term.map(&mut |line| floats(line, |it| float(it).abs()))));
    let mut weights = vec![1.0; terms.len()];
    for _ in sweeps(terms.len()) {
        context.check()?;
        let mut growth = 0.0;
        for (place, term) in sizes.iter().enumerate().rev() {
            let weighed = |line: &Floats<f64>| line.terms.iter().map(|&(it, size)| size * weights[it]).sum();
            let weight = 1.0 + term.lines().map(weighed).fold(0.0, f64::max);
            growth += (weight - std::mem::replace(&mut weights[place], weight)) / weight;
        }
        match weights.iter().copied().fold(0.0, f64::max) {
            1e12.. => break,
            most if growth * most < 0.5 => return Ok(Some(weights.into_iter().map(exact).collect())),
            _ => {}
        }
    }
    Ok(None)
}

fn around(number: &Ratio) -> Bounds {
    let nearest = float(number);
    if number.is_whole() && nearest.abs() < 1e15 { [nearest; 2] } else { [nearest.next_down(), nearest.next_up()] }
}

fn hull(a: Bounds, b: Bounds) -> Bounds {
    [a[0].min(b[0]), a[1].max(b[1])]
}

impl Floats<Bounds> {
    fn at(&self, values: &[Bounds]) -> Bounds {
        let [mut low, mut high] = self.constant;
        for &(term, [least, most]) in &self.terms {
            let [a, b] = values[term];
            let products = hull(hull([least * a; 2], [least * b; 2]), hull([most * a; 2], [most * b; 2]));
            (low, high) = ((low + products[0].next_down()).next_down(), (high + products[1].next_up()).next_up());
        }
        [low, high]
    }
}

impl Term<Floats<Bounds>> {
    fn at(&self, values: &[Bounds]) -> Bounds {
        let (rule, [a, b]) = match self {
            Term::Line(line) => return line.at(values),
            Term::Choice(rule, options) => (rule, options.each_ref().map(|line| line.at(values))),
        };
        match rule {
            Rule::Best(Ordering::Greater) => [a[0].max(b[0]), a[1].max(b[1])],
            Rule::Best(_) => [a[0].min(b[0]), a[1].min(b[1])],
            Rule::If(..) => match self.open(values) {
                [true, true] => hull(a, b),
                [true, false] => a,
                [false, true] => b,
                [false, false] => [f64::NAN; 2],
            },
        }
    }

    /// The options that may be taken within these bounds.
    fn open(&self, values: &[Bounds]) -> [bool; 2] {
        let Term::Choice(rule, options) = self else { return [true, false] };
        match rule {
            Rule::Best(side) => {
                let [a, b] = options.each_ref().map(|line| line.at(values));
                let may_be_higher = [a[1] >= b[0], b[1] >= a[0]];
                if side.is_gt() { may_be_higher } else { [may_be_higher[1], may_be_higher[0]] }
            }
            Rule::If(test, signs) => {
                let [low, high] = test.at(values);
                let possible = [low < 0.0, low <= 0.0 && high >= 0.0, high > 0.0];
                [true, false].map(|holds| (0..3).any(|sign| possible[sign] && signs[sign] == holds))
            }
        }
    }
}

/// The options of these terms that may be taken within the bounds. `None` if an `if` is undecided there.
fn open_within(terms: &[Term], group: &[usize], values: &[Bounds]) -> Option<Open> {
    let open = |&place: &usize| {
        let open = terms[place].map(&mut |line| floats(line, around)).open(values);
        (open != [true; 2] || !matches!(terms[place], Term::Choice(Rule::If(..), _))).then_some(open)
    };
    group.iter().map(open).collect()
}

/// The options that iterating from 0 may still take in the long run. `None` unless each `if` comes to keep to one.
pub fn lasting_choices(terms: &[Term], context: &Context) -> Result<Option<Open>> {
    let all = Vec::from_iter(0..terms.len());
    Ok(settled(terms, &components(terms), context)?.and_then(|values| open_within(terms, &all, &values)))
}

/// Whether the one limit of this component lies within the bounds, which its terms keep to.
fn holds_its_value(terms: &[Term], group: &[usize], values: &[Bounds], context: &Context) -> Result<bool> {
    if matches!(group, &[only] if terms[only].lines().flat_map(Line::unknowns).all(|other| other != only)) {
        return Ok(true);
    }
    let Some(open) = open_within(terms, group, values) else { return Ok(false) };
    let mut own = within(terms, group, |_| Ratio::ZERO);
    keep_to(&mut own, &open);
    has_one_limit(&own, open, context)
}

impl Decisions {
    /// Bounds on the value of one term, as near to `widest` apart as they will go. `None` unless it is proved to be the
    /// one limit of the iteration.
    pub fn between(terms: &mut [Term], wanted: usize, widest: &Ratio, context: &Context) -> Result<Option<Interval>> {
        simplify(terms);
        let components = components(terms);
        let Some(mut values) = settled(terms, &components, context)? else { return Ok(None) };
        for group in components.iter() {
            if !holds_its_value(terms, group, &values, context)? {
                return Ok(None);
            }
        }
        let (mut origins, mut before) = (vec![Ratio::ZERO; terms.len()], None);
        loop {
            let [low, high] = values[wanted].map(|end| exact(end) + &origins[wanted]);
            let width = &high - &low;
            if width <= *widest || before.is_some_and(|before| &width + &width > before) {
                return Ok(Some(Interval { low, high }));
            }
            // Floats are finer near 0, so each value is measured anew from its lower bound.
            for (origin, [low, high]) in origins.iter_mut().zip(&mut values) {
                (*origin, *low, *high) = (&*origin + exact(*low), 0.0, (*high - *low).next_up());
            }
            for group in components.iter() {
                narrow(terms, group, &origins, &mut values, context)?;
            }
            before = Some(width);
        }
    }
}

/// The bounds hold each round of the true iteration. At the end they only grow, until the terms keep within them: then they
/// hold all later rounds too.
fn settled(terms: &[Term], components: &Components, context: &Context) -> Result<Option<Vec<Bounds>>> {
    let (mut values, mut done) = (vec![[0.0; 2]; terms.len()], 0);
    for group in components.iter() {
        let own = Vec::from_iter(group.iter().map(|&term| terms[term].map(&mut |line| floats(line, around))));
        let (mut sweeps, mut grows) = (sweeps(group.len()), false);
        loop {
            context.check()?;
            let mut moves = false;
            for (&place, term) in group.iter().zip(&own).rev() {
                let (old, new) = (values[place], term.at(&values));
                if !new.iter().all(|end| end.abs() < 1e100) {
                    return Ok(None);
                }
                values[place] = if grows { hull(old, new) } else { new };
                moves |= if grows { values[place] != old } else { differ(old, new) };
            }
            if grows && !moves {
                break;
            } else if sweeps.next().is_none() {
                return Ok(None);
            }
            grows |= !moves;
        }
        if (done + group.len()) / 4096 > done / 4096 {
            context.progress("solving the game", done as u64, Some(terms.len() as u64));
        }
        done += group.len();
    }
    Ok(Some(values))
}

/// The true values solve the equations, so each also lies within what its term makes of the bounds.
fn narrow(terms: &[Term], group: &[usize], origins: &[Ratio], values: &mut [Bounds], context: &Context) -> Result<()> {
    let measured = |&place: &usize| {
        let mut term = terms[place].map(&mut |line| Line { constant: line.at(origins), terms: line.terms.clone() });
        for option in term.options() {
            option.constant = &option.constant - &origins[place];
        }
        term.map(&mut |line| floats(line, around))
    };
    let own = Vec::from_iter(group.iter().map(measured));
    for _ in sweeps(group.len()) {
        context.check()?;
        let mut moves = false;
        for (&place, term) in group.iter().zip(&own).rev() {
            let (old, new) = (values[place], term.at(values));
            values[place] = [old[0].max(new[0]), old[1].min(new[1])];
            moves |= differ(old, values[place]);
        }
        if !moves {
            break;
        }
    }
    Ok(())
}

/// By more than rounding.
fn differ(old: Bounds, new: Bounds) -> bool {
    let noise = 4.0 * f64::EPSILON * new[1].abs().max(new[0].abs()) + 1e-200;
    (0..2).any(|end| (new[end] - old[end]).abs() > noise)
}

fn exact(float: f64) -> Ratio {
    let (numerator, denominator) = BigRational::from_float(float).expect("it is finite").into_raw();
    Ratio::from(&Fraction::reduced(numerator, denominator))
}
