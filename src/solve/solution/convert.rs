//! Between the evaluator's values and those that users get.

use std::sync::Arc;

use super::{Distribution, Outcome, Solution};
use crate::dice::Face;
use crate::eval::infer::{Row, Rows};
use crate::exact::{Ratio, Weight};
use crate::symbolic::{Alphabet, Exact};

pub fn solution(Rows { odds, moments, unlisted }: Rows, alphabet: Arc<Alphabet>) -> Solution {
    if odds.outcomes().all(|row| matches!(row, Row::Face(Face::Truth(_)))) {
        let yes =
            odds.rows.iter().find(|row| row.0 == Row::Face(Face::Truth(true))).map_or(&Weight::ZERO, |row| &row.1);
        return Solution::Chance(Exact::new(Ratio::new(yes, &odds.total), &alphabet));
    }
    let bound = |bound: Ratio| bound.as_fraction().expect("tails start at numbers");
    let heading = |row: Row| match row {
        Row::AtMost(most) => Outcome::AtMost(bound(most)),
        Row::Face(face) => Outcome::of(&face, &alphabet),
        Row::AtLeast(least) => Outcome::AtLeast(bound(least)),
        Row::Stretch(start, end) => Outcome::Stretch(bound(start), bound(end)),
    };
    if let Some(tail) = unlisted {
        let outcomes = Row::of_tail(&tail).map(heading).collect();
        return Solution::Distribution(Distribution::unlisted(outcomes, tail, moments, alphabet));
    }
    match odds.only().filter(|row| !matches!(row, Row::Stretch(..))) {
        Some(only) => Solution::Value(heading(only.clone())),
        None => Solution::Distribution(Distribution::new(odds.relabel(heading).rows, moments, alphabet.clone())),
    }
}

pub fn face(outcome: &Outcome) -> Face {
    match outcome {
        Outcome::Number(number) | Outcome::AtLeast(number) | Outcome::AtMost(number) => Face::Number(number.into()),
        Outcome::Formula(formula) => Face::Number(formula.ratio.clone()),
        Outcome::Between(_) | Outcome::Stretch(..) => unreachable!("a roll has one value"),
        Outcome::Truth(truth) => Face::Truth(*truth),
        Outcome::Label(label) => Face::Label(label.as_str().into()),
        Outcome::Tuple(parts) => Face::Tuple(parts.iter().map(face).collect()),
    }
}
