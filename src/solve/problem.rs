//! One query at one point of its sweep, and how each method is set to work on it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::bounds::{Wanted, enclose};
use super::formulas::{Exceptions, Guess, Query, guess};
use super::plan::Wishes;
use super::recursion::{Caller, Calls};
use super::solution::convert::solution;
use super::solution::{Outcome, Solution};
use crate::dice::Face;
use crate::eval::core::{Core, Node, Op};
use crate::eval::infer::{Row, Rows};
use crate::eval::interpret::Interpreter;
use crate::eval::model::{Findings, Value, rooms};
use crate::exact::{Letter, Odds, Ratio};
use crate::support::context::{Context, Effort};
use crate::support::error::{Error, Result};
use crate::symbolic::{Alphabet, Proviso, Root, Step};
use crate::syntax::Note;
use crate::syntax::tree::{Statistic, VariableId};

/// For a symbol with a greater value, any formula is likely to be quicker than the numeric solver.
const LARGE: u64 = 200;

/// Bounds that stand for a fraction are narrower by so many places than what is shown of them.
const SPARE_PLACES: u32 = 8;

/// A value for each `for` variable.
pub type Point = Vec<(VariableId, Face)>;

/// Those without a value are letters.
pub type Symbols = Vec<(VariableId, Option<Ratio>)>;

pub struct Problem<'a> {
    pub wishes: Wishes,
    pub subject: &'a Node,
    pub point: &'a Point,
    pub symbols: &'a Symbols,
    /// It has those symbols.
    pub interpreter: &'a Interpreter<'a>,
}

pub struct Found {
    pub solution: Solution,
    pub steps: Vec<Step>,
    pub notes: Vec<Note>,
    pub alphabet: Arc<Alphabet>,
    /// If it is a guess: the values of its symbol at which it is known to be right.
    pub guessed: Option<RangeInclusive<i64>>,
    /// Whether it has no closed form, and the user lets one be guessed.
    pub wants_guess: bool,
}

/// A query's rows, how they were found, and what their letters stand for.
struct Solved {
    rows: Rows,
    findings: Findings,
    alphabet: Alphabet,
}

pub fn interpreter<'a>(core: &'a Core, symbols: &Symbols, context: &'a Context) -> Interpreter<'a> {
    Interpreter::new(core, symbols, context, Calls::new(context))
}

pub fn move_to(point: &Point, interpreter: &Interpreter) {
    for (variable, face) in point {
        interpreter.set(*variable, Value::Plain(face.clone()));
    }
}

impl Problem<'_> {
    /// In fractions, or in formulas where there are letters.
    pub(super) fn exactly(&self) -> Result<Found> {
        if !self.interpreter.context.takes_exact_parts() {
            return Err(Error::not_exact("it is switched off"));
        }
        Ok(self.found(self.solved(self.interpreter)?, None))
    }

    /// `None` if there are no bounds.
    pub(super) fn between_bounds(&self, outright: bool) -> Result<Option<Found>> {
        self.enclosed(self.interpreter.core, self.subject, Wanted { outright, places: self.wishes.places })
    }

    pub(super) fn with_recipes(&self) -> Result<Option<Found>> {
        let mut core = self.interpreter.core.clone();
        let subject = core.runs_as_recipes(self.subject);
        let wanted = Wanted { outright: false, places: self.wishes.places };
        if core.recipes.len() > self.interpreter.core.recipes.len() {
            self.enclosed(&core, &subject, wanted)
        } else {
            Ok(None)
        }
    }

    /// Whether it is a chance that comes of recursion. A mean needs the exact chain either way.
    pub(super) fn may_gain_by_rounding(&self) -> bool {
        let core = self.interpreter.core;
        let is_recursive = |node: &Node| matches!(node.op, Op::Call(recipe, _) if core.recipes[recipe].recursive);
        let is_moment = |node: &Node| matches!(node.op, Op::Statistic(Statistic::Mean | Statistic::Variance, _));
        core.reaches([self.subject], is_recursive)
            && core.is_chance(self.subject)
            && !core.reaches([self.subject], is_moment)
    }

    /// Bounds so close that any table shows them as it would the fraction. `None` if that may be a short one.
    pub(super) fn by_digits(&self) -> Result<Option<Found>> {
        let wanted = Wanted { outright: true, places: self.wishes.places + SPARE_PLACES };
        let mut found = match self.enclosed(self.interpreter.core, self.subject, wanted) {
            Ok(found) => found,
            // The fractions say what is wrong.
            Err(_) => return self.interpreter.context.check().map(|()| None),
        };
        let is_shown = match found.as_mut().map(|found| &mut found.solution) {
            Some(Solution::EnclosedChance(it) | Solution::Value(Outcome::Between(it))) => {
                it.stand_for_fraction(self.wishes.places)
            }
            _ => false,
        };
        Ok(found.filter(|_| is_shown))
    }

    fn enclosed(&self, core: &Core, subject: &Node, wanted: Wanted) -> Result<Option<Found>> {
        let context = self.interpreter.context;
        let calls = Calls::new(context);
        let interpreter = &Interpreter::new(core, self.symbols, context, calls.clone());
        move_to(self.point, interpreter);
        match enclose(Caller { calls: &calls, interpreter }, subject, wanted) {
            Ok((solution, notes)) => Ok(Some(Found {
                solution,
                steps: Vec::new(),
                notes,
                alphabet: Arc::default(),
                guessed: None,
                wants_guess: false,
            })),
            Err(error) if error.is_beyond_exact() => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(super) fn guessed(&self) -> Result<Found> {
        let interpreter = &interpreter(self.interpreter.core, self.symbols, self.interpreter.context);
        move_to(self.point, interpreter);
        let guessed = guess(Query { interpreter, subject: self.subject });
        let Guess { rows, agrees } = guessed.map_err(|error| error.at(self.subject.span))?;
        let alphabet = interpreter.symbols.alphabet().clone();
        Ok(self.found(Solved { rows, findings: Findings::default(), alphabet }, Some(agrees)))
    }

    fn solved(&self, interpreter: &Interpreter) -> Result<Solved> {
        move_to(self.point, interpreter);
        let (symbols, query) = (interpreter.symbols.letters, Query { interpreter, subject: self.subject });
        let rows_of = |query: Query| if symbols > 0 { query.rows() } else { query.interpreter.rows(query.subject) };
        let (mut rows, mut findings) = rows_of(query)?;
        findings.provisos.extend(self.declared(interpreter));
        let mut alphabet = interpreter.symbols.alphabet().clone();
        if symbols > 0 {
            let solver = |roots: &[Root], alphabet: &mut Alphabet| {
                let values = Vec::from_iter(roots.iter().map(|root| (root.symbol, root.value.clone())));
                std::mem::swap(alphabet, &mut interpreter.symbols.alphabet());
                let there = query.with(&values, rows_of);
                std::mem::swap(alphabet, &mut interpreter.symbols.alphabet());
                there
            };
            let exceptions = Exceptions { symbols, solver: &solver, context: interpreter.context };
            rows = exceptions.added_to(rows, &findings, &mut alphabet)?;
        }
        Ok(Solved { rows, findings, alphabet })
    }

    /// What the declared ranges say of the letters that the query uses.
    fn declared(&self, interpreter: &Interpreter) -> Vec<Proviso> {
        let mut provisos = Vec::new();
        for (letter, range) in interpreter.symbols.ranges.iter().enumerate() {
            let Some(range) = range else { continue };
            if interpreter.core.reaches([self.subject], |node| matches!(node.op, Op::Symbol(it) if it == range.symbol))
            {
                let proviso = |room| if range.is_whole { Proviso::count(room) } else { Proviso::weight(room, false) };
                provisos.extend(rooms(letter, range).map(proviso));
            }
        }
        provisos
    }

    pub(super) fn may_gain_by_formula(&self) -> bool {
        let mut counts = self.symbols.iter().filter_map(|(_, value)| value.as_ref()).filter(|value| value.is_whole());
        let has_recursion = self.interpreter.core.recipes.iter().any(|recipe| recipe.recursive);
        counts.any(|count| has_recursion || *count > LARGE.into())
    }

    /// The answer from a formula in the symbols that have whole values, where there is one and it holds at those.
    pub(super) fn by_formula(&self, effort: Effort) -> Result<Option<Found>> {
        let Interpreter { core, context, .. } = self.interpreter;
        let (mut symbols, mut counts) = (self.symbols.clone(), Vec::new());
        for (symbol, value) in &mut symbols {
            if let Some(count) = value.take_if(|value| value.is_whole()) {
                counts.push((*symbol, count));
            }
        }
        let interpreter = interpreter(core, &symbols, context);
        let letter = |(symbol, count)| Some((interpreter.get(symbol).as_number()?.last_letter()?, count));
        let values = Vec::from_iter(counts.into_iter().filter_map(letter));
        // Only finding the formula is a gamble. A long sum in it may take any number of steps.
        let Some(solved) = effort.attempt(|| self.solved(&interpreter)) else { return Ok(None) };
        Ok(solved?.at(&values, context)?.map(|solved| self.found(solved, None)))
    }

    fn found(&self, solved: Solved, guessed: Option<RangeInclusive<i64>>) -> Found {
        let wants_guess = self.wishes.guesses && solved.is_explicit();
        let alphabet = Arc::new(solved.alphabet);
        Found {
            solution: solution(solved.rows, alphabet.clone()),
            steps: solved.findings.steps(),
            notes: solved.findings.notes,
            alphabet,
            guessed,
            wants_guess,
        }
    }
}

impl Solved {
    fn is_explicit(&self) -> bool {
        !self.alphabet.meanings.is_empty()
            && self.rows.odds.chances().any(|(row, chance)| {
                self.alphabet.is_explicit(&chance)
                    || row.number().is_some_and(|number| self.alphabet.is_explicit(number))
            })
    }

    /// With numbers for its letters. `None` if it does not hold there, if some letters would stay, or if rows might merge.
    fn at(self, values: &[(Letter, Ratio)], context: &Context) -> Result<Option<Solved>> {
        let Solved { rows, findings, alphabet } = self;
        if !findings.has_derivation() || findings.has_gaps || rows.moments.is_some() {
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
