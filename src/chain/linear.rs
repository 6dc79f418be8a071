//! Numbers that depend linearly on each other, with factors of any sign and size.

use std::collections::BTreeMap;

use super::components::Components;
use super::eliminate::Equation;
use super::flow::Cycle;
use crate::exact::{Mass, Ratio};
use crate::support::context::Context;
use crate::support::error::{ErrorKind, Result};

/// A constant, and multiples of the unknowns with these numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    pub constant: Ratio,
    pub terms: Vec<(usize, Ratio)>,
}

impl From<Ratio> for Line {
    fn from(constant: Ratio) -> Line {
        Line { constant, terms: Vec::new() }
    }
}

impl Line {
    pub fn unknowns(&self) -> impl Iterator<Item = usize> + Clone {
        self.terms.iter().map(|term| term.0)
    }

    pub fn at(&self, values: &[Ratio]) -> Ratio {
        self.terms.iter().fold(self.constant.clone(), |sum, (unknown, factor)| sum + factor * &values[*unknown])
    }
}

/// The values that equal their own lines. `None` if elimination meets a zero, as it does where there is no one solution.
pub fn fixed_point(lines: &[Line], context: &Context) -> Result<Option<Vec<Ratio>>> {
    let mut rows = Vec::new();
    for (unknown, line) in lines.iter().enumerate() {
        let mut factors: BTreeMap<usize, Ratio> = BTreeMap::new();
        for (other, factor) in &line.terms {
            *factors.entry(*other).or_default() += factor;
        }
        let own = Ratio::ONE - factors.remove(&unknown).unwrap_or(Ratio::ZERO);
        rows.push(Equation { own, others: Vec::from_iter(factors) });
    }
    let is_numeric = lines.iter().flat_map(|line| &line.terms).all(|term| term.1.is_number());
    let cycle = match Cycle::new(rows, is_numeric, context) {
        Err(error) if error.kind() == ErrorKind::NoAnswer => return Ok(None),
        cycle => cycle?,
    };
    let constants = lines.iter().map(|line| line.constant.clone().into());
    Ok(Some(cycle.solve(constants.collect(), context)?.iter().map(Mass::reduced).collect()))
}

/// What the values come to when the lines are applied again and again, from 0. `None` unless that converges whatever the
/// signs of the terms, and so in any order.
pub fn limit(mut lines: Vec<Line>, context: &Context) -> Result<Option<Vec<Ratio>>> {
    // An unknown that leads to no constant stays 0, however it depends on itself.
    let mut moves = vec![false; lines.len()];
    for group in Components::new(lines.len(), |unknown| lines[unknown].unknowns()).iter() {
        let is_fed = |&it: &usize| !lines[it].constant.is_zero() || lines[it].unknowns().any(|other| moves[other]);
        let is_fed = group.iter().any(is_fed);
        for &unknown in group {
            moves[unknown] = is_fed;
        }
    }
    for line in &mut lines {
        line.terms.retain(|term| moves[term.0]);
    }
    let size = |line: &Line| Line {
        constant: Ratio::ONE,
        terms: line.terms.iter().map(|(unknown, factor)| (*unknown, factor.abs())).collect(),
    };
    // Positive sizes that the lines make smaller prove that they contract.
    match fixed_point(&Vec::from_iter(lines.iter().map(size)), context)? {
        Some(sizes) if sizes.iter().all(|size| *size > Ratio::ZERO) => fixed_point(&lines, context),
        _ => Ok(None),
    }
}
