//! Holds the exact answer to one program against everything else that has a say on it.

use super::bounds::{bounds_against_census, bounds_against_exact, is_enclosed};
use super::patience::within;
use crate::exact::Map;
use crate::simulate::Census;
use crate::support::error::Cause;
use crate::syntax::tree::{Binding, Expr, ExprKind, Function, Query, no_member};
use crate::{Answer, Error, ErrorKind, Exact, Fraction, Outcome, Program, Solution, Trials};

const PLAYS: usize = 1000;
/// One batch, which stays on this thread.
const TRIALS: u64 = 1000;
/// Rules with endlessly many states run until they are stopped, after so many looks at the budget.
pub const LOOKS: u64 = 10_000;
/// A program with few plays is given so many times as long, and must then have ended.
const PATIENCE: u64 = 100;
/// Playing looks at the budget far less often.
const LOOKS_IN_PLAY: u64 = 50;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Equal to the count of every roll.
    Exact,
    /// Between the bounds from the likeliest rolls, and close to the simulator's estimates.
    Bounded,
    /// The checker refuses it, or a roll that is an error was found.
    Invalid,
    Refused(String),
    Slow,
}

pub struct Fault {
    /// The same for all the programs that fail in this way.
    pub kind: String,
    pub details: String,
}

pub fn fault<T>(kind: &str, details: String) -> Result<T, Fault> {
    Err(Fault { kind: kind.into(), details })
}

/// An answer as a distribution, with yes and no as 1 and 0.
pub type Rows = Vec<(Outcome, Fraction)>;

pub fn rows(answer: &Answer) -> Rows {
    let number = |exact: &Exact| exact.as_fraction().expect("symbols have their values").clone();
    let mut rows: Rows = match answer.solution() {
        Solution::EnclosedChance(_) | Solution::EnclosedDistribution(_) => panic!("it is not exact"),
        Solution::Chance(yes) => {
            vec![(Outcome::Number(0.into()), Fraction::from(1) - number(yes)), (Outcome::Number(1.into()), number(yes))]
        }
        Solution::Value(certain) => vec![(certain.plain(), 1.into())],
        Solution::Distribution(table) => {
            // Lists of zeros all have the same plain form, whatever their lengths.
            let mut rows = Map::<Outcome, Fraction>::default();
            for (outcome, chance) in table.outcomes().iter().zip(table.chances().iter()) {
                let sum = rows.entry(outcome.plain()).or_insert(0.into());
                *sum = &*sum + number(chance);
            }
            rows.into_iter().collect()
        }
    };
    rows.retain(|(_, chance)| !chance.is_zero());
    rows
}

pub fn show(rows: &Rows) -> String {
    let shown = rows.iter().take(8).map(|(outcome, chance)| format!("{outcome}: {chance}"));
    shown.chain((rows.len() > 8).then(|| "...".into())).collect::<Vec<_>>().join(", ")
}

/// The message without its numbers and quotations.
pub fn gist(message: &str) -> String {
    let words: String = message.split('`').step_by(2).collect();
    words.chars().filter(|c| c.is_alphabetic() || *c == ' ').take(70).collect()
}

pub fn refusal(error: &Error) -> Verdict {
    Verdict::Refused(gist(error.message()))
}

/// `None` if it is slow.
pub fn answer(program: &Program) -> Option<Result<Vec<Answer>, Error>> {
    within(LOOKS, |context| program.answer(&context))
}

pub fn judge(program: &Program) -> Result<Verdict, Fault> {
    let Some(censuses) = within(LOOKS_IN_PLAY, |context| program.census(PLAYS, &context)) else {
        return Ok(Verdict::Slow);
    };
    let is_small = censuses.as_ref().is_ok_and(|all| all.iter().all(|census| census.rest.is_zero()));
    let looks = if is_small { PATIENCE * LOOKS } else { LOOKS };
    let Some(answers) = within(looks, |context| program.answer(&context)) else {
        return if is_small && lets_are_sound(program) {
            fault("no end to a small program", String::new())
        } else {
            Ok(Verdict::Slow)
        };
    };
    let (answers, censuses) = match (answers, censuses) {
        (Err(_), Err(_)) => return Ok(Verdict::Invalid),
        (Err(error), Ok(_)) if error.message() == no_member().message() && is_always_empty(program) => {
            return Ok(Verdict::Invalid);
        }
        (Ok(_), Err(error)) if error.kind() == ErrorKind::Limit => return Ok(Verdict::Slow),
        (Ok(answers), Err(error)) => {
            let kind = format!("answered, though {}", gist(error.message()));
            return fault(&kind, format!("got {}", show(&rows(&answers[0]))));
        }
        (Err(error), Ok(censuses)) if censuses.iter().all(|census| disproves(census, &error, program)) => {
            let details = format!("got \"{error}\", expected {}", show(&censuses[0].chances));
            return fault(&format!("refused: {}", gist(error.message())), details);
        }
        (Err(error), Ok(_)) => return Ok(refusal(&error)),
        (Ok(answers), Ok(censuses)) => (answers, censuses),
    };
    if answers.len() != censuses.len() {
        return fault("the sweep has the wrong length", format!("got {}, expected {}", answers.len(), censuses.len()));
    }
    if answers.iter().any(is_enclosed) {
        for (answer, census) in answers.iter().zip(&censuses) {
            bounds_against_census(answer, census)?;
        }
        return Ok(Verdict::Bounded);
    }
    for (answer, census) in answers.iter().zip(&censuses) {
        against_census(&rows(answer), census)?;
    }
    against_general_method(program, &answers)?;
    if is_small {
        return Ok(Verdict::Exact);
    }
    answers.iter().try_for_each(moments_against_rows)?;
    // A moment that rests on a rare roll can be far from a small sample's.
    against_simulator(program, &answers, 1)
        .or_else(|_| against_simulator(program, &answers, 100))
        .map(|()| Verdict::Bounded)
}

/// Whether the rolls show that there is an answer, or that what the error says never happens does happen.
fn disproves(census: &Census, error: &Error, program: &Program) -> bool {
    // A rule that depends on another roll may be unable to stop for just some of its values.
    let lone_rule = program.tree.lets.len() == 1 && program.tree.recipes.is_empty();
    let stops = |lets: Vec<Census>| {
        program.source.matches("until").count() == 1
            && program.tree.lets[0].until.is_some()
            && !lets[0].chances.is_empty()
    };
    error.message().contains("never holds") && !census.chances.is_empty()
        || error.message().contains("would never stop") && lone_rule && census_of_lets(program).is_some_and(stops)
        || census.rest.is_zero() && lets_are_sound(program)
}

/// A play rolls a top-level `let` only if it gets as far as a use of it, so an error in one may not have shown.
fn lets_are_sound(program: &Program) -> bool {
    census_of_lets(program).is_some_and(|all| all.iter().all(|census| census.rest.is_zero()))
}

fn census_of_lets(program: &Program) -> Option<Vec<Census>> {
    let query = |binding: &Binding| {
        let (span, name) = (binding.roll.span, Expr::new(ExprKind::Variable(binding.variable), binding.roll.span));
        let subject = Expr::call(Function::Size, vec![name], span);
        Query::new(subject, span)
    };
    let mut lets = program.clone();
    lets.tree.queries = program.tree.lets.iter().map(query).collect();
    within(LOOKS_IN_PLAY, |context| lets.census(PLAYS, &context))?.ok()
}

/// The plays that were not tried may all fall in a row, or all outside it.
fn against_census(rows: &Rows, Census { chances, rest }: &Census) -> Result<(), Fault> {
    let chances: Rows = chances.iter().map(|(outcome, chance)| (outcome.plain(), chance.clone())).collect();
    let sum = |rows: &Rows, row: Option<&Outcome>| -> Fraction {
        rows.iter().filter(|(outcome, _)| row.is_none_or(|row| row.holds(outcome))).map(|it| it.1.clone()).sum()
    };
    let (seen, all) = (sum(&chances, None), sum(&chances, None) + rest);
    let within = |(row, chance): &(Outcome, Fraction)| {
        let least = sum(&chances, Some(row));
        (&least / &all..=(&least + rest) / &all).contains(chance)
    };
    let has_row = |(outcome, _): &(Outcome, Fraction)| rows.iter().any(|(row, _)| row.holds(outcome));
    if sum(rows, None) == 1.into() && rows.iter().all(within) && chances.iter().all(has_row) {
        return Ok(());
    }
    let expected = chances.iter().map(|(outcome, chance)| (outcome.clone(), chance / &seen)).collect();
    let reach =
        if rest.is_zero() { String::new() } else { format!(" (each to within {:.1e})", (rest / &all).to_f64()) };
    fault("wrong answer", format!("got {}, expected {}{reach}", show(rows), show(&expected)))
}

fn against_general_method(program: &Program, answers: &[Answer]) -> Result<(), Fault> {
    let quick: Vec<Rows> = answers.iter().map(rows).collect();
    let Some(general) = within(LOOKS, |context| program.answer(&context.without_shortcuts())) else { return Ok(()) };
    if general.iter().flatten().any(is_enclosed) {
        return general
            .iter()
            .flatten()
            .zip(answers)
            .try_for_each(|(bounds, exact)| bounds_against_exact(bounds, exact));
    }
    match general.map(|all| all.iter().map(rows).collect::<Vec<_>>()) {
        Ok(general) if general != quick => {
            fault("shortcuts change the answer", format!("with: {}; without: {}", show(&quick[0]), show(&general[0])))
        }
        Err(error) if error.kind() == ErrorKind::BadInput => fault("shortcuts hide an error", error.to_string()),
        // It lists what a shortcut need not, and so may meet a limit.
        Err(error) if error.kind() == ErrorKind::Limit => Ok(()),
        // A game's best option among a comprehension's is found only after a rewrite.
        Err(error) if error.cause() == Some(Cause::Circular) && program.source.contains(" for ") => Ok(()),
        Err(error) => fault("the general method fails", error.to_string()),
        Ok(_) => Ok(()),
    }
}

/// The moments of an unbounded value are not worked out from its rows, but its tails are too thin to move them far.
fn moments_against_rows(answer: &Answer) -> Result<(), Fault> {
    let Solution::Distribution(table) = answer.solution() else { return Ok(()) };
    let (Some(Exact::Fraction(mean)), Some(Exact::Fraction(variance))) = (table.mean(), table.variance()) else {
        return Ok(());
    };
    let (mean, variance) = (mean.to_f64(), variance.to_f64());
    let point = |(outcome, chance): (Outcome, Fraction)| match outcome {
        Outcome::Number(x) | Outcome::AtLeast(x) | Outcome::AtMost(x) => (x.to_f64() - mean, chance.to_f64()),
        other => panic!("{other} has no mean"),
    };
    let (shift, spread) =
        rows(answer).into_iter().map(point).fold((0.0, 0.0), |(a, b), (x, p)| (a + x * p, b + x * x * p));
    if shift.abs() + (spread - variance).abs() < 1e-4 * (1.0 + variance) {
        return Ok(());
    }
    fault(
        "moments do not fit the rows",
        format!("got {mean} and {variance}; the rows give {} and {spread}", mean + shift),
    )
}

/// Only a miss by many standard errors counts, since millions of rows are compared.
fn against_simulator(program: &Program, answers: &[Answer], batches: u64) -> Result<(), Fault> {
    let trials = Trials::new(batches * TRIALS);
    let simulations = match within(batches * LOOKS_IN_PLAY, |context| program.simulate(trials, &context)) {
        Some(Ok(simulations)) => simulations,
        Some(Err(error)) if error.kind() != ErrorKind::Limit => {
            return fault(&format!("answered, though {}", gist(error.message())), String::new());
        }
        _ => return Ok(()),
    };
    for (answer, simulation) in answers.iter().zip(simulations) {
        if let ([], Some(estimate), Some(exact)) =
            (simulation.outcomes(), simulation.estimate(), answer.solution().as_fraction())
        {
            // An interval of no width says only that the trials saw no variation.
            let width = estimate.high - estimate.low;
            if estimate.trials > 500 && width > 0.0 && (estimate.value - exact.to_f64()).abs() > 3.0 * width {
                return fault("far from the simulator", format!("got {exact}, estimated {estimate:?}"));
            }
        }
        for (row, chance) in rows(answer) {
            let (hits, trials) = (simulation.hits(&row) as f64, simulation.chance(0).trials as f64);
            let expected = trials * chance.to_f64();
            if (hits - expected).abs() > 10.0 + 7.0 * (expected * (1.0 - chance.to_f64())).sqrt() {
                return fault("far from the simulator", format!("{row} came up {hits} times, against {expected}"));
            }
        }
    }
    Ok(())
}

/// Whether no roll that was played out has a member in some comprehension whose highest or lowest is asked for.
fn is_always_empty(program: &Program) -> bool {
    let mut searches = program.clone();
    let all = program.tree.queries.iter().flat_map(|query| &query.empty_searches);
    searches.tree.queries = all.map(|is_empty| Query::new(is_empty.clone(), is_empty.span)).collect();
    let is_certain = |census: &Census| census.chances.iter().all(|(outcome, _)| *outcome == Outcome::Truth(true));
    let censuses = within(LOOKS_IN_PLAY, |context| searches.census(PLAYS, &context));
    censuses.is_some_and(|all| all.is_ok_and(|all| all.iter().any(is_certain)))
}
