//! Numbers that depend linearly on each other, with factors of any sign and size.

use std::collections::BTreeMap;

use super::components::Components;
use super::eliminate::Equation;
use super::flow::Cycle;
use crate::exact::{Map, Mass, Ratio};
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
    /// With its unknowns in order, each once, and none that has cancelled.
    pub fn gathered(constant: Ratio, mut terms: Vec<(usize, Ratio)>) -> Line {
        terms.sort_by_key(|term| term.0);
        terms.dedup_by(|next, kept| {
            if next.0 == kept.0 {
                kept.1 += &next.1;
            }
            next.0 == kept.0
        });
        terms.retain(|term| !term.1.is_zero());
        Line { constant, terms }
    }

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
pub fn limit(lines: Vec<Line>, context: &Context) -> Result<Option<Vec<Ratio>>> {
    let (mut values, mut moves) = (vec![Ratio::ZERO; lines.len()], vec![false; lines.len()]);
    let components = Components::new(lines.len(), |unknown| lines[unknown].unknowns());
    for group in components.iter() {
        // An unknown that leads to no constant stays 0, however it depends on itself.
        let is_fed = |&it: &usize| !lines[it].constant.is_zero() || lines[it].unknowns().any(|other| moves[other]);
        if !group.iter().any(is_fed) {
            continue;
        }
        group.iter().for_each(|&unknown| moves[unknown] = true);
        if let &[only] = group
            && lines[only].unknowns().all(|other| other != only)
        {
            values[only] = lines[only].at(&values);
            continue;
        }
        let places: Map<usize, usize> = group.iter().copied().zip(0..).collect();
        let inside = |line: &Line| Line {
            constant: line.at(&values),
            terms: line
                .terms
                .iter()
                .filter_map(|(other, factor)| Some((*places.get(other)?, factor.clone())))
                .collect(),
        };
        let Some(own) = limit_of_cycle(group.iter().map(|&it| inside(&lines[it])).collect(), context)? else {
            return Ok(None);
        };
        group.iter().zip(own).for_each(|(&unknown, value)| values[unknown] = value);
    }
    Ok(Some(values))
}

/// Of unknowns that all depend on each other. Those that only rescale another are put in first.
fn limit_of_cycle(mut lines: Vec<Line>, context: &Context) -> Result<Option<Vec<Ratio>>> {
    let alias = |line: &Line| if let [(other, _)] = line.terms[..] { Some(other) } else { None };
    let (mut is_alias, mut kept) = (vec![false; lines.len()], Map::default());
    let put_in = |line: &Line, lines: &[Line], is_alias: &[bool]| {
        let mut own = Line::from(line.constant.clone());
        for (other, factor) in &line.terms {
            if is_alias[*other] {
                own.constant += factor * &lines[*other].constant;
                own.terms.extend(lines[*other].terms.iter().map(|(inner, by)| (*inner, factor * by)));
            } else {
                own.terms.push((*other, factor.clone()));
            }
        }
        own
    };
    for group in Components::new(lines.len(), |unknown| alias(&lines[unknown]).into_iter()).iter() {
        match *group {
            [only] if alias(&lines[only]).is_some_and(|other| other != only) => {
                (lines[only], is_alias[only]) = (put_in(&lines[only], &lines, &is_alias), true);
            }
            _ => group.iter().for_each(|&unknown| _ = kept.insert(unknown, ())),
        }
    }
    let renumbered = |&unknown: &usize| {
        let mut line = put_in(&lines[unknown], &lines, &is_alias);
        line.terms.iter_mut().for_each(|term| term.0 = kept.get_index_of(&term.0).expect("it is no alias"));
        line
    };
    let fewer = Vec::from_iter(kept.keys().map(renumbered));
    let size = |line: &Line| Line {
        constant: Ratio::ONE,
        terms: line.terms.iter().map(|(unknown, factor)| (*unknown, factor.abs())).collect(),
    };
    // Positive sizes that the lines make smaller prove that they contract.
    let sizes = fixed_point(&Vec::from_iter(fewer.iter().map(size)), context)?;
    if !sizes.is_some_and(|sizes| sizes.iter().all(|size| *size > Ratio::ZERO)) {
        return Ok(None);
    }
    let (Some(found), mut values) = (fixed_point(&fewer, context)?, vec![Ratio::ZERO; lines.len()]) else {
        return Ok(None);
    };
    kept.keys().zip(found).for_each(|(&unknown, value)| values[unknown] = value);
    for unknown in (0..lines.len()).filter(|&unknown| is_alias[unknown]) {
        values[unknown] = lines[unknown].at(&values);
    }
    Ok(Some(values))
}
