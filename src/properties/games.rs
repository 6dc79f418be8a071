//! Holds the values of random games against every pair of positional strategies.

use super::judge::{Fault, LOOKS, Verdict, answer, fault, refusal};
use super::patience::within;
use super::writer::Rules;
use crate::{Fraction, Outcome, Program, Solution};

const STATES: usize = 4;

/// Only a move that may end the game pays, so that play which never ends has a total.
#[rustfmt::skip]
pub const GAMES: Rules = &[
    ('P', &["def s0 = $t; def s1 = $t; def s2 = $t; def s3 = $t; s0"]),
    ('t', &["max($o, $o)", "min($o, $o)"]),
    ('o', &["$c", "s$i", "s$i", "1/2 * s$i + 1/2 * s$i", "$c + 1/2 * s$i", "$c + 1/3 * s$i + 1/3 * s$i", "$c + 0.99 * s$i"]),
    ('c', &["1", "-1", "0", "2", "-3", "5", "-2"]),
    ('i', &["0", "1", "2", "3"]),
];

/// The chance of going on to each state, and then the payoff.
type Move = [Fraction; STATES + 1];

fn read_move(text: &str) -> Move {
    let mut row: Move = std::array::from_fn(|_| 0.into());
    for term in text.split(" + ") {
        let (factor, place) = term.split_once('s').map_or((term, STATES), |(it, state)| (it, state.parse().unwrap()));
        let factor = if factor.is_empty() { "1" } else { factor.trim_end_matches(" * ") };
        row[place] = &row[place] + factor.parse::<Fraction>().unwrap();
    }
    row
}

/// That of the first state, with the later ones taken out one by one.
fn payoff(mut moves: Vec<Move>) -> Fraction {
    for state in (0..STATES).rev() {
        let leaves = Fraction::from(1) - std::mem::replace(&mut moves[state][state], 0.into());
        let own = moves[state].clone().map(|it| if leaves.is_zero() { 0.into() } else { it / &leaves });
        for (place, row) in moves.iter_mut().enumerate() {
            let chance = std::mem::replace(&mut row[state], 0.into());
            *row = if place == state { own.clone() } else { std::array::from_fn(|it| &row[it] + &chance * &own[it]) };
        }
    }
    moves[0][STATES].clone()
}

fn by_all_strategies(source: &str) -> Fraction {
    let (mut options, mut maximiser) = (Vec::new(), 0);
    for (state, definition) in source.split("; ").take(STATES).enumerate() {
        let (front, moves) = definition.trim_end_matches(')').split_once('(').unwrap();
        maximiser |= usize::from(front.ends_with("max")) << state;
        options.push(Vec::from_iter(moves.split(", ").map(read_move)));
    }
    let strategies = |own: usize| (0..1 << STATES).filter(move |choices| choices & !own == 0);
    let play = |choices: usize| payoff((0..STATES).map(|state| options[state][choices >> state & 1].clone()).collect());
    let secured = |high: usize| strategies(!maximiser).map(|low| play(high | low)).min().unwrap();
    strategies(maximiser).map(secured).max().unwrap()
}

pub fn game(source: &str) -> Result<Verdict, Fault> {
    let (program, value) = (Program::parse(source).unwrap(), by_all_strategies(source));
    let approximate = program.clone().approximate(true);
    for answers in within(10 * LOOKS, |context| approximate.answer(&context)).into_iter().flatten() {
        let holds = match answers[0].solution() {
            Solution::Value(Outcome::Between(bounds)) => (bounds.low()..=bounds.high()).contains(&&value),
            solution => solution.as_fraction() == Some(&value),
        };
        if !holds {
            return fault("the bounds miss", format!("got {:?}, expected {value}", answers[0].solution()));
        }
    }
    match answer(&program) {
        Some(Ok(answers)) if answers[0].solution().as_fraction() == Some(&value) => Ok(Verdict::Exact),
        Some(Ok(answers)) => fault("wrong value", format!("got {:?}, expected {value}", answers[0].solution())),
        Some(Err(error)) => Ok(refusal(&error)),
        None => Ok(Verdict::Slow),
    }
}
