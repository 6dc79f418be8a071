//! Guesses a formula in one whole symbol from exact values.

use std::ops::RangeInclusive;

use super::query::Query;
use crate::dice::Face;
use crate::eval::infer::{Row, Rows};
use crate::exact::{Letter, Odds, Ratio};
use crate::support::context::steps_taken;
use crate::support::error::{Error, ErrorKind, Result};
use crate::support::hint::Remedy;
use crate::symbolic::{Proviso, Values};

/// A fit is tried with each of these numbers of values.
const TRIES: [usize; 8] = [10, 14, 20, 26, 34, 44, 56, 72];
/// The first value is looked for up to here.
const LATEST_START: i64 = 12;
/// A fit is tested further, up to this value, for as long as that takes few steps of work.
const FURTHEST: i64 = 128;
const FEW_STEPS: u64 = 30_000;
/// After so many, no more values are worked out at all.
const MOST_STEPS: u64 = 3_000_000;

pub struct Guess {
    pub rows: Rows,
    /// The values of the symbol at which the formula gives the exact answer.
    pub agrees: RangeInclusive<i64>,
}

struct Sequence<'a> {
    query: Query<'a>,
    start: i64,
    values: Vec<Ratio>,
    is_chance: bool,
    steps: u64,
}

pub fn guess(query: Query) -> Result<Guess> {
    let (symbol, interpreter): (Letter, _) = (0, query.interpreter);
    if interpreter.symbols.letters != 1 {
        let error = Error::no_answer("a formula can be guessed in one symbol only");
        return Err(error.with_help(Remedy::Values.advise("give the others values with {}")));
    }
    let mut sequence = Sequence { query, start: 0, values: Vec::new(), is_chance: false, steps: 0 };
    while let Err(error) = sequence.extend() {
        if sequence.start == LATEST_START
            || !matches!(error.kind(), ErrorKind::BadInput | ErrorKind::NoAnswer)
            || error.remedy().is_some()
        {
            return Err(error);
        }
        sequence.start += 1;
    }
    interpreter.symbols.alphabet().mark_whole(&Ratio::letter(symbol));
    for count in TRIES {
        // A fit that failed its further tests has brought more values, all of which the last try uses.
        if count < sequence.values.len() && count != TRIES[TRIES.len() - 1] {
            continue;
        }
        while sequence.values.len() < count && sequence.steps < MOST_STEPS && sequence.goes_on()? {}
        let known = Values { start: sequence.start, values: &sequence.values };
        let fitted = interpreter.symbols.alphabet().fit(known, symbol, interpreter.context)?;
        if let Some(formula) = fitted
            && sequence.bears_out(&formula)?
        {
            let start = Proviso::count(Ratio::letter(symbol) - Ratio::whole(sequence.start));
            interpreter.symbols.alphabet().restrict([&start].into_iter());
            let odds = if sequence.is_chance {
                Odds::with_rest([true, false].map(|truth| Row::Face(Face::Truth(truth))), vec![formula])
            } else {
                Odds::certain(Row::Face(Face::Number(formula)))
            };
            return Ok(Guess { rows: Rows::of(odds, None), agrees: sequence.start..=sequence.next() - 1 });
        } else if sequence.values.len() < count {
            break;
        }
    }
    let name = interpreter.symbols.alphabet().name(symbol).cloned().unwrap_or_default();
    let message = format!("no formula fits the exact values at {name} = {} to {}", sequence.start, sequence.next() - 1);
    Err(Error::no_answer(message).with_help("for the values themselves, sweep with `for`"))
}

impl Sequence<'_> {
    fn next(&self) -> i64 {
        self.start + self.values.len() as i64
    }

    fn extend(&mut self) -> Result<()> {
        let before = steps_taken();
        let rows = self.query.with(&[(0, Ratio::whole(self.next()))], |query| query.interpreter.rows(query.subject));
        self.steps += steps_taken() - before;
        let odds = rows?.0.odds;
        self.is_chance = odds.outcomes().all(|row| matches!(row, Row::Face(Face::Truth(_))));
        self.values.push(match odds.only() {
            _ if self.is_chance => {
                odds.chances().filter(|row| *row.0 == Row::Face(Face::Truth(true))).map(|row| row.1).sum()
            }
            Some(Row::Face(Face::Number(number))) => number.clone(),
            _ => {
                let error = Error::no_answer("only a chance or a number can be guessed, and this is a table");
                return Err(
                    error.with_help(Remedy::Guess.advise("for {}, ask for its mean, its variance or one comparison"))
                );
            }
        });
        Ok(())
    }

    /// Whether there is a next value.
    fn goes_on(&mut self) -> Result<bool> {
        match self.extend() {
            Err(error) if error.kind() == ErrorKind::Cancelled || error.remedy() == Some(&Remedy::Guess) => Err(error),
            extended => Ok(extended.is_ok()),
        }
    }

    fn bears_out(&mut self, formula: &Ratio) -> Result<bool> {
        let interpreter = self.query.interpreter;
        while self.steps < FEW_STEPS && self.next() <= FURTHEST && self.goes_on()? {
            let at = [(0, Ratio::whole(self.next() - 1))];
            if interpreter.symbols.alphabet().value_if_any(formula, &at, interpreter.context)?.as_ref()
                != self.values.last()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
