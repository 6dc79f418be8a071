//! Recipes that need their own results, as systems of equations: games with cycles, recipes that scale or repeat their
//! results, and the chance of stopping.

mod bins;
mod game;
mod operations;
mod stops;
mod strategy;
mod sum;

pub use stops::chance_to_stop;

use self::bins::Bins;
use self::game::{Game, Unknown};
use crate::chain::{Decisions, Line, Unsolved, least_solution};
use crate::dice::Face;
use crate::eval::core::{Node, Want};
use crate::eval::interpret::Interpreter;
use crate::eval::model::refusals::may_never_stop;
use crate::eval::model::{Branching, Call, Case, Cases, Findings, Flow, Halt, Source, Value, World};
use crate::exact::{Interval, Odds, Ratio};
use crate::solve::walk::out_of_reach;
use crate::support::error::{Error, ErrorKind};

/// Calls, with their results.
pub type Results = Vec<(Call, Cases, Findings)>;

/// Solves for what the call needs of itself. The statistics go to the interpreter, and then the call is to be tried again.
/// `None` if that is not linear.
pub fn solve(interpreter: &Interpreter, call: &Call) -> Flow<Option<Results>> {
    let cycle = interpreter.core.recipes[call.recipe].cycle;
    let explore = |bins: Option<Bins>| {
        let game = Game::new(interpreter, Box::new(move |own| own == cycle), interpreter.explains);
        game.bins.replace(bins);
        let explored = game.enter(call).and_then(|_| game.explore());
        (game, explored)
    };
    let (mut game, mut explored) = explore(interpreter.context.takes_shortcuts().then(Bins::default));
    while game.bins.borrow().as_ref().is_some_and(Bins::has_dice) {
        interpreter.context.check()?;
        let mut finer = None;
        // Whatever goes wrong with bins, the faces themselves decide.
        if explored.is_ok()
            && !game.only_draws()
            && let Ok(solved) = Decisions::of(game.terms.borrow().clone(), interpreter.context)?
            && !solved.rests_on_iteration
        {
            let doubtful = game.doubtful_bins(&solved);
            if doubtful.is_empty() {
                return Ok(Some(results(&game, call, &solved)));
            }
            finer = game.bins.take().map(|bins| bins.divided(&doubtful));
        }
        (game, explored) = explore(finer);
    }
    if within_reach(explored)?.is_none() {
        return Ok(None);
    }
    let name = game.name_of(call);
    if game.only_draws() {
        return Ok(within_reach(branching(&game, name))?.map(|cases| vec![(call.clone(), cases, Findings::default())]));
    }
    let solved = Decisions::of(game.terms.take(), interpreter.context)?.map_err(|why| no_value(&name, why))?;
    Ok(Some(results(&game, call, &solved)))
}

fn results(game: &Game, call: &Call, solved: &Decisions) -> Results {
    let (mut results, findings) = (Results::new(), game.strategy(call, solved));
    for (unknown, term) in game.unknowns.take() {
        let value = solved.values[term].clone();
        match unknown {
            Unknown::Mean(subject, variables) => {
                let mut statistics = game.interpreter.solved.borrow_mut();
                statistics.entry(subject.id).or_default().insert(variables, (value, findings.clone()));
            }
            Unknown::Number(call) => results.push((call, Value::from(value).certain(&World::EMPTY), findings.clone())),
            Unknown::Draw(_) => {}
        }
    }
    results
}

/// Bounds on a closed node that rolls nothing outside its statistics, where the recipes of these cycles are a game.
pub fn approximate(interpreter: &Interpreter, node: &Node, cycles: &[usize], widest: &Ratio) -> Flow<Option<Interval>> {
    let game = Game::new(interpreter, Box::new(|own| cycles.contains(&own)), false);
    let term = game.walk(Want::Total).eval(node, &World::EMPTY).and_then(|cases| game.certain(&cases));
    let Some(term) = within_reach(term.and_then(|term| game.explore().map(|()| term)))? else { return Ok(None) };
    if game.hides_calls.get() {
        return Ok(None);
    }
    let mut terms = game.terms.take();
    drop(game);
    Ok(Decisions::between(&mut terms, term, widest, interpreter.context)?)
}

fn no_value(name: &str, why: Unsolved) -> Error {
    match why {
        Unsolved::NoLimit => {
            Error::no_answer(format!("`{name}` has no finite value: it is infinite, or never settles")).with_help(
                "a number that depends on itself is the value of best play, where play that never ends adds nothing",
            )
        }
        Unsolved::NoProof => {
            Error::no_answer(format!("the equations of `{name}` have a solution, but no proof that it is the value"))
                .with_help("write each choice with `max` or `min`, or leave out the moves that only wait")
        }
    }
}

fn within_reach<T>(result: Flow<T>) -> Flow<Option<T>> {
    match result {
        Err(Halt::Fail(error)) if matches!(error.kind(), ErrorKind::NotExact | ErrorKind::NeedsNumber) => Ok(None),
        result => result.map(Some),
    }
}

/// The total of the first call of a game in which nothing is decided.
fn branching(game: &Game, name: String) -> Flow<Cases> {
    let mut offspring = Vec::new();
    let mut endings = Vec::new();
    let unknowns = game.unknowns.borrow().clone();
    // With no other terms, the calls are numbered in order.
    if unknowns.is_empty() || unknowns.len() != game.terms.borrow().len() {
        return Err(out_of_reach());
    }
    for unknown in unknowns.into_keys() {
        let Unknown::Draw(call) = unknown else { unreachable!("there are only draws") };
        let cases = game.walk(Want::Total).listed(game.walk(Want::Total).body(&call)?)?;
        let mut own: Vec<(Line, Ratio)> = Vec::new();
        for (case, chance) in cases.chances() {
            if matches!(case.value, Value::Plain(Face::Truth(_))) {
                return Err(out_of_reach());
            }
            own.push((game.sum(&case.value, &case.world)?.line(), chance));
        }
        endings.push(own.iter().map(|(line, chance)| (chance.clone(), line.unknowns().collect())).collect());
        offspring.push(own);
    }
    let Interval { low, high } = least_solution(endings, 0, game.interpreter.context)?.swap_remove(0);
    if low != Ratio::ONE {
        let chance = (Ratio::ONE - &low).as_fraction().expect("it is a number");
        let chance = if low == high { chance.to_string() } else { format!("about {}", chance.significant(6)) };
        return Err(may_never_stop(&format!("`{name}`"), (!high.is_zero()).then_some(chance)).into());
    }
    Ok(Odds::certain(Case::ranked(Source::Branching(Branching { name, calls: offspring }), 0)))
}
