//! Random programs, answered exactly and by playing out their rolls. The two share the parser and nothing else.
//!
//! The `long_*` tests try `ODDSMITH_CASES` programs each, from the seed `ODDSMITH_SEED` on.

mod bounds;
mod counters;
mod formulas;
mod games;
mod grammar;
mod judge;
mod patience;
mod shortcuts;
mod spellings;
mod trial;
mod writer;

use std::ops::Range;

use self::bounds::{enclosed, is_enclosed};
use self::counters::{COUNTERS, counter};
use self::formulas::in_sizes;
use self::games::{GAMES, game};
use self::grammar::*;
use self::judge::{Fault, Verdict, answer, fault, judge, rows, show};
use self::trial::hold;
use crate::{Context, Exact, Fraction, Outcome, Program, Solution};

fn numeric(source: &str) -> Result<Verdict, Fault> {
    Program::parse(source).map_or(Ok(Verdict::Invalid), |program| judge(&program))
}

/// As [`numeric`], where every valid program must have an answer.
fn promised(source: &str) -> Result<Verdict, Fault> {
    match numeric(source)? {
        Verdict::Refused(reason) if !reason.contains("never holds") => {
            fault(&format!("refused: {reason}"), String::new())
        }
        verdict => Ok(verdict),
    }
}

/// Holds the formula in `p` against the same program with each of these numbers for `p`.
fn formula(source: &str, values: &[Fraction]) -> Result<Verdict, Fault> {
    let Ok(symbolic) = Program::parse(&format!("symbol p; {source}")) else { return Ok(Verdict::Invalid) };

    let mut verdict = Verdict::Slow;
    for value in values {
        let with_number = |source: &str| Program::parse(&format!("def p = {value}; {source}")).unwrap();
        let judged = judge(&with_number(source))?;
        let (Verdict::Exact | Verdict::Bounded, Some(Ok(expected))) = (&judged, answer(&with_number(source))) else {
            // A question may have no answer at one value, such as 0, and have one at the others.
            verdict = verdict.min(judged);
            continue;
        };
        verdict = judged;
        if is_enclosed(&expected[0]) {
            continue;
        }
        let (derived, got) = match (answer(&symbolic), answer(&symbolic.clone().at("p", value.clone()).unwrap())) {
            (Some(Ok(derived)), Some(Ok(got))) => (derived, got),
            (Some(Err(error)), _) | (_, Some(Err(error))) => return Ok(judge::refusal(&error)),
            _ => return Ok(Verdict::Slow),
        };
        // Tails may start at other rows.
        let (got, want) = (rows(&got[0]), rows(&expected[0]));
        let is_tail = |row: &Outcome| matches!(row, Outcome::AtLeast(_) | Outcome::AtMost(_));
        let tails = Vec::from_iter(got.iter().chain(&want).map(|row| row.0.clone()).filter(is_tail));
        let is_listed = |(row, _): &(Outcome, Fraction)| !is_tail(row) && !tails.iter().any(|tail| tail.holds(row));
        let [got, want] = [got, want].map(|rows| Vec::from_iter(rows.into_iter().filter(is_listed)));
        if got != want {
            return fault("wrong formula", format!("at {value}: got {}, expected {}", show(&got), show(&want)));
        }
        let (Solution::Chance(Exact::Formula(formula)) | Solution::Value(Outcome::Formula(formula))) =
            derived[0].solution()
        else {
            continue;
        };
        let Some(exact) = expected[0].solution().as_fraction() else { continue };
        if formula.at(&[("p", value.clone())], &Context::new()).ok().as_ref() != Some(exact) {
            return fault("untrue formula", format!("{formula} is not {exact} at {value}"));
        }
        // The language reads most pieces as they are printed.
        let case = |(piece, conditions): (Exact, Vec<String>)| match conditions.join(" and ").replace(" = ", " == ") {
            always if always.is_empty() => piece.to_string(),
            condition => format!("if {condition} then {piece} else "),
        };
        let cases: String = formula.pieces().into_iter().map(case).collect();
        if let Ok(printed) = Program::parse(&format!("let p = {value}; {cases}"))
            && let Some(printed) = answer(&printed)
            && !printed.is_ok_and(|printed| printed[0].solution().as_fraction() == Some(exact))
        {
            return fault("misprinted formula", format!("{formula} is not {exact} at {value}"));
        }
    }
    Ok(verdict)
}

fn in_weights(source: &str) -> Result<Verdict, Fault> {
    formula(source, &[Fraction::new(2, 7)])
}

fn in_counter(source: &str) -> Result<Verdict, Fault> {
    formula(source, &[0, 1, 2, 3, 4, 5, 7].map(Fraction::from))
}

fn long_seeds() -> Range<u64> {
    let setting = |name: &str, usual: u64| std::env::var(name).map_or(usual, |value| value.parse().expect(name));
    let first = setting("ODDSMITH_SEED", 1000);
    first..first + setting("ODDSMITH_CASES", 10_000)
}

/// Each family has a quick test of so many programs, and a long one. The last number is the percentage that must be
/// answered: a few points under what is, so that new refusals show. Other seeds get a little more room.
macro_rules! families {
    ($($quick:ident, $long:ident: $grammar:expr, $check:expr, $cases:expr, $least:expr;)*) => {$(
        #[test]
        fn $quick() {
            hold(&$grammar, $check, 0..$cases, $least);
        }

        #[test]
        #[ignore = "long"]
        fn $long() {
            hold(&$grammar, $check, long_seeds(), $least - 7);
        }
    )*};
}

families! {
    bounded, long_bounded: [WORDS, BOUNDED], numeric, 400, 80;
    pools, long_pools: [WORDS, POOLS], numeric, 150, 80;
    ranks, long_ranks: [WORDS, RANKS], numeric, 40, 85;
    exploding, long_exploding: [WORDS, EXPLODING], promised, 100, 98;
    exploding_anywhere, long_exploding_anywhere: [WORDS, BOUNDED, WILD], numeric, 150, 62;
    everything, long_everything: [WORDS, BOUNDED, WILD, LOOPS], numeric, 150, 68;
    stopping, long_stopping: [WORDS, STOPPING], numeric, 150, 70;
    cycles, long_cycles: [WORDS, CYCLES, RIVALS], numeric, 100, 90;
    whole_numbers, long_whole_numbers: [WORDS, WHOLE], numeric, 200, 50;
    structures, long_structures: [WORDS, BOUNDED, STRUCTURES], numeric, 300, 70;
    maps, long_maps: [WORDS, POOLS, MAPS], numeric, 60, 78;
    decks, long_decks: [WORDS, DECKS], numeric, 100, 76;
    tuples, long_tuples: [WORDS, TUPLES], numeric, 100, 73;
    orders, long_orders: [WORDS, ORDERS], numeric, 300, 80;
    events, long_events: [WORDS, EVENTS], numeric, 150, 60;
    suits, long_suits: [WORDS, SUITS], numeric, 100, 75;
    endless, long_endless: [WORDS, ENDLESS], numeric, 16, 30;
    circular, long_circular: [WORDS, CIRCULAR, REROLLS], numeric, 60, 80;
    enclosed_exploding, long_enclosed_exploding: [WORDS, EXPLODING], enclosed, 40, 88;
    enclosed_stopping, long_enclosed_stopping: [WORDS, STOPPING], enclosed, 40, 75;
    enclosed_cycles, long_enclosed_cycles: [WORDS, CYCLES], enclosed, 40, 90;
    enclosed_circular, long_enclosed_circular: [WORDS, CIRCULAR], enclosed, 30, 45;
    enclosed_structures, long_enclosed_structures: [WORDS, BOUNDED, STRUCTURES], enclosed, 100, 76;
    symbolic_dice, long_symbolic_dice: [WORDS, BOUNDED, SYMBOLIC], in_weights, 100, 81;
    symbolic_stopping, long_symbolic_stopping: [WORDS, STOPPING, SYMBOLIC], in_weights, 50, 74;
    symbolic_cycles, long_symbolic_cycles: [WORDS, CYCLES, SYMBOLIC], in_weights, 50, 94;
    recurrences, long_recurrences: [WORDS, RECURRENCES], in_counter, 50, 90;
    divisors, long_divisors: [WORDS, DIVISORS], numeric, 60, 80;
    counters, long_counters: [COUNTERS], counter, 24, 85;
    games, long_games: [GAMES], game, 200, 99;
    symbolic_sides, long_symbolic_sides: [WORDS, SIDES], in_sizes, 30, 60;
    symbolic_counts, long_symbolic_counts: [WORDS, COUNTS], in_sizes, 30, 50;
    symbolic_rules, long_symbolic_rules: [WORDS, RULES], in_sizes, 12, 40;
    symbolic_walls, long_symbolic_walls: [WORDS, WALLS], in_sizes, 16, 50;
}
