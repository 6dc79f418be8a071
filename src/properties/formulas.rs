//! Holds formulas in sizes against the numeric solver, at every small value of their symbols.

use super::judge::{Fault, LOOKS, Verdict, fault, refusal, rows, show};
use super::patience::within;
use crate::{Answer, Context, Exact, Fraction, Outcome, Program, Solution};

pub type Point = Vec<(&'static str, Fraction)>;

/// The symbols `n` and `m` count, and `p` is a chance.
pub fn in_sizes(source: &str) -> Result<Verdict, Fault> {
    let has = |name: &&str| source.split(|c: char| !c.is_alphanumeric()).any(|word| word == *name);
    let names = Vec::from_iter(["n", "m", "p"].into_iter().filter(has));
    let Ok(program) = Program::parse(&format!("symbol {}; {source}", names.join(", "))) else {
        return Ok(Verdict::Invalid);
    };
    let derived = match within(2 * LOOKS, |context| program.answer(&context)) {
        Some(Ok(mut answers)) => answers.remove(0),
        Some(Err(error)) => return Ok(if error.remedy().is_none() { Verdict::Invalid } else { refusal(&error) }),
        None => return Ok(Verdict::Slow),
    };
    let mut verdict = Verdict::Invalid;
    for point in points(&names) {
        let written: String = point.iter().map(|(name, value)| format!("def {name} = {value}; ")).collect();
        let numeric =
            Program::parse(&(written + source)).ok().and_then(|it| within(LOOKS, |context| it.answer(&context))?.ok());
        let Some(numeric) = numeric.filter(|answers| !super::bounds::is_enclosed(&answers[0])) else { continue };
        let (want, place) = (rows(&numeric[0]), format!("{point:?}"));
        match at(&derived, &point) {
            Ok(mut got) => {
                got.sort_by_key(|row| want.iter().position(|own| own.0 == row.0));
                if got != want {
                    return fault(
                        "untrue formula",
                        format!("at {place}: got {}, expected {}", show(&got), show(&want)),
                    );
                }
                verdict = Verdict::Exact;
            }
            // A start beyond a wall may have an answer by luck, and so may walls that fall together.
            Err(error) if error.message().contains("holds for") && (source.contains("def") || names.len() > 1) => {}
            // So may a size at which nothing is rolled, where a chance of 0 or 1 leaves all others without one.
            Err(error) if error.message().contains("by zero") && names.len() > 1 && is_extreme(&point) => {}
            Err(error) => return fault("the formula has no value", format!("at {place}: {error}")),
        }
    }
    Ok(verdict)
}

fn is_extreme(point: &Point) -> bool {
    point.iter().any(|(name, value)| *name == "p" && value.is_integer())
}

fn points(names: &[&'static str]) -> Vec<Point> {
    let mut points = vec![Point::new()];
    for &name in names {
        let values = match (name, names.len()) {
            ("p", _) => Vec::from([0, 2, 3, 6].map(|sixths| Fraction::new(sixths, 6))),
            (_, 1) => (0..=12).map(Fraction::from).collect(),
            _ => (0..=5).map(Fraction::from).collect(),
        };
        points = points
            .iter()
            .flat_map(|point| values.iter().map(|it| [&point[..], &[(name, it.clone())]].concat()))
            .collect();
    }
    points
}

pub fn at(answer: &Answer, point: &Point) -> crate::Result<super::judge::Rows> {
    let number = |exact: &Exact| match exact {
        Exact::Fraction(fraction) => Ok(fraction.clone()),
        Exact::Formula(formula) => formula.at(point, &Context::new()),
    };
    let outcome = |outcome: &Outcome| match outcome {
        Outcome::Formula(formula) => formula.at(point, &Context::new()).map(Outcome::Number),
        _ => Ok(outcome.plain()),
    };
    let listed = match answer.solution() {
        Solution::Chance(yes) => {
            vec![
                (Outcome::Number(0.into()), Fraction::from(1) - number(yes)?),
                (Outcome::Number(1.into()), number(yes)?),
            ]
        }
        Solution::Value(value) => vec![(outcome(value)?, 1.into())],
        Solution::Distribution(table) => {
            let rows = table.outcomes().iter().zip(table.chances());
            rows.map(|(own, chance)| Ok((outcome(own)?, number(&chance)?))).collect::<crate::Result<_>>()?
        }
        _ => panic!("a formula has no bounds"),
    };
    let mut merged = super::judge::Rows::new();
    for (outcome, chance) in listed {
        match merged.iter_mut().find(|row| row.0 == outcome) {
            Some(row) => row.1 = &row.1 + chance,
            None => merged.push((outcome, chance)),
        }
    }
    merged.retain(|row| !row.1.is_zero());
    Ok(merged)
}
