//! Holds enclosures against exact answers, and against a count of the likeliest rolls.

use super::judge::{Fault, LOOKS, Verdict, answer, fault, gist, refusal, rows, show};
use super::patience::within;
use crate::simulate::Census;
use crate::{Answer, ErrorKind, Fraction, Outcome, Program, Solution};

fn is_between(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Between(_)) || matches!(outcome, Outcome::Tuple(parts) if parts.iter().any(is_between))
}

pub fn is_enclosed(answer: &Answer) -> bool {
    match answer.solution() {
        Solution::Value(outcome) => is_between(outcome),
        solution => matches!(solution, Solution::EnclosedChance(_) | Solution::EnclosedDistribution(_)),
    }
}

/// Each row with the least and the most chance that it is said to have.
fn bounds(answer: &Answer) -> Vec<(Outcome, [Fraction; 2])> {
    match answer.solution() {
        Solution::EnclosedChance(yes) => vec![
            (Outcome::Number(0.into()), [yes.high(), yes.low()].map(|end| Fraction::from(1) - end)),
            (Outcome::Number(1.into()), [yes.low().clone(), yes.high().clone()]),
        ],
        Solution::EnclosedDistribution(table) => {
            let ends = |row: usize| table.chance_between(row..row + 1);
            let row = |(row, outcome): (usize, &Outcome)| {
                (outcome.plain(), [ends(row).low().clone(), ends(row).high().clone()])
            };
            table.outcomes().iter().enumerate().map(row).collect()
        }
        _ => rows(answer).into_iter().map(|(outcome, chance)| (outcome, [chance.clone(), chance])).collect(),
    }
}

fn holds(row: &Outcome, outcome: &Outcome) -> bool {
    match (row, outcome) {
        (Outcome::Between(bounds), Outcome::Number(number)) => (bounds.low()..=bounds.high()).contains(&number),
        (Outcome::Tuple(a), Outcome::Tuple(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| holds(a, b)),
        _ => row.holds(outcome),
    }
}

/// `chances` are the least that these outcomes have, and `rest` may belong to any.
fn against(answer: &Answer, chances: &[(Outcome, Fraction)], rest: &Fraction) -> Result<(), Fault> {
    for (row, [low, high]) in bounds(answer) {
        let least: Fraction = chances.iter().filter(|it| holds(&row, &it.0)).map(|it| it.1.clone()).sum();
        if high < least || low > &least + rest {
            return fault("the bounds miss", format!("{row}: {low} to {high}, against {}", show(&chances.to_vec())));
        } else if high - low > Fraction::new(1, 1_000_000_000_000u64) {
            return fault("the bounds are too wide", row.to_string());
        }
    }
    Ok(())
}

pub fn bounds_against_census(answer: &Answer, Census { chances, rest }: &Census) -> Result<(), Fault> {
    let all = chances.iter().map(|it| it.1.clone()).sum::<Fraction>() + rest;
    against(
        answer,
        &Vec::from_iter(chances.iter().map(|(outcome, chance)| (outcome.plain(), chance / &all))),
        &(rest / &all),
    )
}

pub fn bounds_against_exact(enclosed: &Answer, exact: &Answer) -> Result<(), Fault> {
    let is_tail = |row: &(Outcome, Fraction)| matches!(row.0, Outcome::AtLeast(_) | Outcome::AtMost(_));
    let (tails, rows): (Vec<_>, Vec<_>) = rows(exact).into_iter().partition(is_tail);
    against(enclosed, &rows, &tails.into_iter().map(|tail| tail.1).sum())
}

/// Encloses a program with exact evaluation switched off for all but its single dice, and holds that against its answer.
pub fn enclosed(source: &str) -> Result<Verdict, Fault> {
    let Ok(program) = Program::parse(source) else { return Ok(Verdict::Invalid) };
    let exact = match answer(&program) {
        Some(Ok(exact)) if !exact.iter().any(is_enclosed) => exact,
        Some(Err(_)) => return Ok(Verdict::Invalid),
        _ => return Ok(Verdict::Slow),
    };
    match within(20 * LOOKS, |context| program.answer(&context.without_exact_parts())) {
        Some(Ok(enclosed)) => {
            for (enclosed, exact) in enclosed.iter().zip(&exact) {
                bounds_against_exact(enclosed, exact)?;
            }
            Ok(Verdict::Bounded)
        }
        Some(Err(error)) if matches!(error.kind(), ErrorKind::BadInput | ErrorKind::NoAnswer) => {
            fault(&format!("not enclosed: {}", gist(error.message())), String::new())
        }
        Some(Err(error)) => Ok(refusal(&error)),
        None => Ok(Verdict::Slow),
    }
}
