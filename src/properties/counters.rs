//! Holds recurrences that count up and down against the numeric solver, as formulas and with values for their symbols.

use super::formulas::{Point, at};
use super::judge::{Fault, LOOKS, Rows, Verdict, answer, fault, refusal, rows, show};
use super::patience::within;
use super::writer::Rules;
use crate::solve::plan::Method;
use crate::support::context::{Effort, steps_taken};
use crate::{Context, Program};

#[rustfmt::skip]
pub const COUNTERS: Rules = &[
    ('P', &["def f(k) = if k <= $e then $x else $y + f(k - $g); $q[F f($z)]", "def f(k) = if k == $e then $x else $y + f(k - 1); $q[F f($z)]",
        "def f(k) = if k >= $b then $x else $y + f(k + $g); $q[F f($z)]", "def f(k) = if k > n then $x else $y + f(k + 1); $q[F f($a)]",
        "def f(k) = if k >= $e then k == $e else f(k + $g); f($z)", "def f(k) = if k >= n + 300 then 0 else 1 + f(k + 1); f(m)"]),
    ('q', &["mean($F)"]),
    ('y', &["1", "1", "k", "d2", "(k == 3)", "(k * k - 49) / (k - 7)",
        "(let q = (k - $r)^2 / ((k - $r)^2 + 1); if chance(q) then 1 / q else 0)"]),
    ('r', &["2", "9", "25"]),
    ('g', &["1", "1", "2", "d2"]),
    ('x', &["0", "1", "k"]),
    ('e', &["0", "2", "3"]),
    ('b', &["3", "20", "m"]),
    ('a', &["1", "0", "m"]),
    ('z', &["n", "n", "n + 1", "2 * n"]),
];

fn points(has_two: bool) -> Vec<Point> {
    let point = |(n, m): (u32, u32)| vec![("n", n.into()), ("m", m.into())];
    if has_two {
        (0..7).flat_map(|n| (0..7).map(move |m| (n, m))).chain([(0, 201), (203, 1), (202, 205)]).map(point).collect()
    } else {
        (0..=30).chain([201, 216]).map(|n| point((n, 0))).collect()
    }
}

/// The rows, or else the error's message. `None` if it is slow.
fn outcome(program: &Program) -> Option<Result<Rows, String>> {
    Some(answer(program)?.map(|answers| rows(&answers[0])).map_err(|error| error.message().into()))
}

pub fn counter(source: &str) -> Result<Verdict, Fault> {
    let symbolic = Program::parse(&format!("symbol n, m; {source}")).unwrap();
    let derived = within(2 * LOOKS, |context| symbolic.answer(&context));
    for point in points(source.contains(" m") || source.contains("(m")) {
        let written: String = point.iter().map(|(name, value)| format!("def {name} = {value}; ")).collect();
        let Some(wanted) = outcome(&Program::parse(&(written + source)).unwrap()) else { continue };
        let mut valued = point.iter().fold(symbolic.clone(), |it, (name, value)| it.at(name, value.clone()).unwrap());
        if outcome(&valued).is_some_and(|got| got != wanted && (got.is_ok() || wanted.is_ok())) {
            return fault("a value is not the number written in", format!("at {point:?}"));
        }
        if point.iter().any(|(_, value)| *value > 200.into()) {
            valued.wishes.only = Some(Method::FormulaAtValues);
            if outcome(&valued).is_some_and(|got| got.is_ok() && got != wanted) {
                return fault("two methods disagree", format!("at {point:?}"));
            }
        }
        if let (Some(Ok(derived)), Ok(wanted)) = (&derived, &wanted) {
            match at(&derived[0], &point) {
                Ok(got) if got == *wanted => {}
                Ok(got) => {
                    return fault("untrue formula", format!("at {point:?}: {}, not {}", show(&got), show(wanted)));
                }
                Err(error) => return fault("the formula has no value", format!("at {point:?}: {error}")),
            }
        }
    }
    Ok(derived.map_or(Verdict::Slow, |derived| derived.map_or_else(|error| refusal(&error), |_| Verdict::Exact)))
}

#[test]
fn a_formula_may_be_stopped_at_any_step() {
    for source in [
        "symbol n; mean(max(2d(n)))",
        "symbol b; 2d4 + b >= 6",
        "symbol n; def f(k) = if k == 0 then 0 else min(k, 3) + f(k - 1); f(n)",
        "symbol k, n; def f(i) = if i == 0 or i == n then 0 else 1 + f(i + d{-1, 1}); mean(f(k))",
    ] {
        let (program, start) = (Program::parse(source).unwrap(), steps_taken());
        program.answer(&Context::new()).unwrap();
        let all = steps_taken() - start;
        for steps in (0..all).step_by(1 + all as usize / 40) {
            let effort = Effort { steps, bytes: u128::MAX };
            assert!(effort.attempt(|| program.answer(&Context::new())).is_none(), "{source}");
        }
    }
}

#[test]
fn a_large_value_is_answered_by_a_formula_and_a_small_one_is_not() {
    let program = Program::parse("symbol n; def f(k) = if k == 0 then 0 else k + f(k - 1); f(n)").unwrap();
    for (n, sum, method) in [(10_u64, 55_u64, "fractions"), (1_000_000, 500_000_500_000, "a formula at these values")] {
        let context = Context::new();
        let answers = program.clone().at("n", n.into()).unwrap().answer(&context).unwrap();
        assert_eq!((answers[0].solution().as_fraction(), context.take_methods()), (Some(&sum.into()), vec![method]));
    }
}
