//! Answers one query at one point of its sweep: exactly if it can, and else by a guess or with bounds.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::answer::Solution;
use super::calls::Caller;
use super::convert::solution;
use super::core::{Core, Node};
use super::derive::{Exceptions, fresh_calls};
use super::enclose::{Wanted, enclose};
use super::formulas::{Guess, Query, guess};
use super::infer::{Row, Rows};
use super::interpret::Interpreter;
use super::model::{Findings, Value};
use super::program::Program;
use super::syntax::tree::VariableId;
use crate::context::Context;
use crate::dice::Face;
use crate::error::{Error, ErrorKind, Result};
use crate::exact::{Letter, Odds, Ratio};
use crate::symbolic::{Alphabet, Root, Step};

/// For a symbol with a greater value, any formula is likely to be quicker than the numeric solver.
const LARGE: u64 = 200;

/// A value for each `for` variable.
pub type Point = Vec<(VariableId, Face)>;

/// Those without a value are letters.
pub type Symbols = Vec<(VariableId, Option<Ratio>)>;

pub struct Problem<'a> {
    pub program: &'a Program,
    pub subject: &'a Node,
    pub point: &'a Point,
    pub symbols: &'a Symbols,
    /// It has those symbols.
    pub interpreter: &'a Interpreter<'a>,
}

pub struct Found {
    pub solution: Solution,
    pub steps: Vec<Step>,
    pub alphabet: Arc<Alphabet>,
    /// If it is a guess: the values of its symbol at which it is known to be right.
    pub guessed: Option<RangeInclusive<i64>>,
}

/// A query's rows, how they were found, and what their letters stand for.
struct Solved {
    rows: Rows,
    findings: Findings,
    alphabet: Alphabet,
}

pub fn interpreter<'a>(core: &'a Core, symbols: &Symbols, context: &'a Context) -> Interpreter<'a> {
    Interpreter::new(core, symbols, context, fresh_calls(context))
}

pub fn move_to(point: &Point, interpreter: &Interpreter) {
    for (variable, face) in point {
        interpreter.set(*variable, Value::Plain(face.clone()));
    }
}

impl Problem<'_> {
    pub fn solve(&self) -> Result<Found> {
        if self.program.bounds.outright
            && let Some(found) = self.enclosed(true)?
        {
            return Ok(found);
        }
        match self.exactly() {
            Err(error) if error.is_beyond_exact() => self.enclosed(false)?.ok_or(error),
            found => found,
        }
    }

    fn exactly(&self) -> Result<Found> {
        if !self.interpreter.context.takes_exact_parts() {
            return Err(Error::not_exact("it is switched off"));
        }
        let solved = self.by_formula()?.map_or_else(|| self.solved(self.interpreter, true), Ok);
        match solved {
            Ok(solved) if self.program.guesses && solved.is_explicit() => match self.guess() {
                Ok((guess, agrees)) if !guess.is_explicit() => Ok(guess.found(Some(agrees))),
                Err(error) if !error.is_unanswerable() => Err(error),
                _ => Ok(solved.found(None)),
            },
            Err(error) if self.program.guesses && error.wants_numbers() => {
                self.guess().map(|(guess, agrees)| guess.found(Some(agrees)))
            }
            solved => Ok(solved?.found(None)),
        }
    }

    /// `None` if there are no bounds. They are numbers, so they need every symbol to have one.
    fn enclosed(&self, outright: bool) -> Result<Option<Found>> {
        let Interpreter { core, context, .. } = self.interpreter;
        if self.interpreter.symbols.letters > 0 {
            return Ok(None);
        }
        let calls = fresh_calls(context);
        let interpreter = &Interpreter::new(core, self.symbols, context, calls.clone());
        move_to(self.point, interpreter);
        match enclose(Caller { calls: &calls, interpreter }, self.subject, Wanted { outright, ..self.program.bounds }) {
            Ok(solution) => Ok(Some(Found { solution, steps: Vec::new(), alphabet: Arc::default(), guessed: None })),
            Err(error) if error.is_beyond_exact() => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn guess(&self) -> Result<(Solved, RangeInclusive<i64>)> {
        let interpreter = &interpreter(self.interpreter.core, self.symbols, self.interpreter.context);
        move_to(self.point, interpreter);
        let guessed = guess(Query { interpreter, subject: self.subject });
        let Guess { rows, agrees } = guessed.map_err(|error| error.at(self.subject.span))?;
        let alphabet = interpreter.symbols.alphabet().clone();
        Ok((Solved { rows, findings: Findings::default(), alphabet }, agrees))
    }

    /// Unless it `traces`, only the quickest formulas are derived.
    fn solved(&self, interpreter: &Interpreter, traces: bool) -> Result<Solved> {
        move_to(self.point, interpreter);
        let (symbols, query) = (interpreter.symbols.letters, Query { interpreter, subject: self.subject });
        let rows_of =
            |query: Query| if symbols > 0 && traces { query.rows() } else { query.interpreter.rows(query.subject) };
        let (mut rows, findings) = rows_of(query)?;
        let mut alphabet = interpreter.symbols.alphabet().clone();
        if symbols > 0 {
            let solver = |roots: &[Root], alphabet: &mut Alphabet| {
                let values = Vec::from_iter(roots.iter().map(|root| (root.symbol, root.value.clone())));
                std::mem::swap(alphabet, &mut interpreter.symbols.alphabet());
                let there = query.with(&values, rows_of);
                std::mem::swap(alphabet, &mut interpreter.symbols.alphabet());
                Ok(there?.0)
            };
            let exceptions = Exceptions { symbols, solver: &solver, context: interpreter.context };
            rows = exceptions.added_to(rows, &findings, &mut alphabet)?;
        }
        Ok(Solved { rows, findings, alphabet })
    }

    /// The answer from a formula in the symbols that have whole values, where there is one and it holds at those.
    /// Otherwise the values go into the program, which then also says what is wrong with them.
    fn by_formula(&self) -> Result<Option<Solved>> {
        let Interpreter { core, context, .. } = self.interpreter;
        let (mut symbols, mut counts) = (self.symbols.clone(), Vec::new());
        for (symbol, value) in &mut symbols {
            if let Some(count) = value.take_if(|value| value.is_whole()) {
                counts.push((*symbol, count));
            }
        }
        let is_large = counts.iter().any(|(_, count)| *count > LARGE.into());
        if counts.is_empty() || !is_large && !core.recipes.iter().any(|recipe| recipe.recursive) {
            return Ok(None);
        }
        let interpreter = interpreter(core, &symbols, context);
        let letter = |(symbol, count)| Some((interpreter.get(symbol).as_number()?.last_letter()?, count));
        let values = Vec::from_iter(counts.into_iter().filter_map(letter));
        match self.solved(&interpreter, is_large).and_then(|solved| solved.at(&values, context)) {
            Err(error) if error.kind() == ErrorKind::BadInput || error.is_unanswerable() => Ok(None),
            solved => solved,
        }
    }
}

impl Solved {
    fn found(self, guessed: Option<RangeInclusive<i64>>) -> Found {
        let alphabet = Arc::new(self.alphabet);
        Found { solution: solution(self.rows, alphabet.clone()), steps: self.findings.steps(), alphabet, guessed }
    }

    /// Whether it has no closed form.
    fn is_explicit(&self) -> bool {
        self.rows.odds.chances().any(|(row, chance)| {
            self.alphabet.is_explicit(&chance) || row.number().is_some_and(|number| self.alphabet.is_explicit(number))
        })
    }

    /// With numbers for its letters. `None` if it does not hold there, if some letters would stay, or if rows might merge.
    fn at(self, values: &[(Letter, Ratio)], context: &Context) -> Result<Option<Solved>> {
        let Solved { rows, findings, alphabet } = self;
        if !findings.has_derivation() || rows.moments.is_some() {
            return Ok(None);
        }
        for proviso in &findings.provisos {
            if !proviso.holds(&alphabet, values, context)? {
                return Ok(None);
            }
        }
        let (mut outcomes, mut chances) = (Vec::new(), Vec::new());
        for (row, chance) in rows.odds.chances() {
            let row = match row.number().filter(|_| rows.odds.rows.len() == 1) {
                Some(number) => Row::Face(Face::Number(alphabet.evaluate(number, values, context)?)),
                None => row.clone(),
            };
            if row.is_symbolic() {
                return Ok(None);
            }
            outcomes.push(row);
            chances.push(alphabet.evaluate(&chance, values, context)?);
        }
        let rows = Rows::of(Odds::by_chances(outcomes, &chances), None);
        let alphabet = Alphabet { range: vec![], ..alphabet };
        Ok(chances.iter().all(Ratio::is_number).then_some(Solved { rows, findings, alphabet }))
    }
}
