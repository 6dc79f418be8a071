//! Runs code.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Interpret;
use super::code::{Code, Formula, Operation, Roll, Slot};
use super::table::{Mixture, Rows, Table};
use super::translate::Tables;
use super::word::{Lexicon, Word};
use crate::eval::model::{After, Flow, Halt};
use crate::exact::{Ratio, Weight};
use crate::support::context::{Context, Lease};
use crate::support::stack::deep;
use crate::syntax::tree::RecipeId;

/// With fewer rows, it does not pay to work on them all at once.
const FEW_ROWS: usize = 12;

/// The code has given up, or else the runner holds the reason why it has halted.
pub struct Stop;

pub type Step<T> = Result<T, Stop>;
pub type Words = SmallVec<[Word; 4]>;

pub struct Runner<'a> {
    pub interpreter: &'a dyn Interpret,
    pub context: &'a Context,
    pub lexicon: Lexicon,
    pub slots: Vec<Word>,
    pub rows: Rows,
    pub put_off: Vec<PutOff>,
    /// Those of the calls that have been put off.
    pub arguments: Vec<Word>,
    /// With the results that the interpreter has given for each.
    pub operations: Vec<(Operation, FxHashMap<Words, Word>)>,
    rolls: Vec<Remembered>,
    /// For all that is remembered.
    pub cache: Lease<'a>,
    /// For the rows and the lexicon.
    leases: [Lease<'a>; 2],
    pub halt: Option<Halt>,
    /// Spare room for columns.
    pub buffers: Vec<Vec<i32>>,
}

#[derive(Clone)]
pub struct PutOff {
    pub recipe: RecipeId,
    pub arguments: Range<usize>,
    pub after: After,
    pub reward: Word,
}

#[derive(Default)]
struct Remembered {
    tables: FxHashMap<Words, Rc<Table>>,
    has_given_up: bool,
}

impl<'a> Runner<'a> {
    pub fn new(interpreter: &'a dyn Interpret, Tables { lexicon, operations, slots, rolls }: Tables) -> Runner<'a> {
        let context = interpreter.context();
        Runner {
            interpreter,
            context,
            lexicon,
            slots: vec![Word::ZERO; slots],
            rows: Rows::default(),
            put_off: Vec::new(),
            arguments: Vec::new(),
            operations: operations.into_iter().map(|operation| (operation, FxHashMap::default())).collect(),
            rolls: Vec::from_iter((0..rolls).map(|_| Remembered::default())),
            cache: context.lease(),
            leases: [context.lease(), context.lease()],
            halt: None,
            buffers: Vec::new(),
        }
    }

    /// What to make of a [`Stop`].
    pub fn stopped<T>(&mut self) -> Flow<Option<T>> {
        self.halt.take().map_or(Ok(None), Err)
    }

    pub fn unless_halted<T>(&mut self, result: Result<T, impl Into<Halt>>) -> Step<T> {
        result.map_err(|halt| {
            self.halt = Some(halt.into());
            Stop
        })
    }

    /// Puts the code's rows on the stack, and returns their total. Equal words may not have been merged.
    #[inline]
    pub fn run(&mut self, mut code: &Code) -> Step<Weight> {
        loop {
            match code {
                Code::If(condition, branches) => code = &branches[self.branch(condition)?],
                Code::Certain(formula) => {
                    let word = self.word(formula)?;
                    self.rows.0.push((word, Weight::ONE));
                    return Ok(Weight::ONE);
                }
                Code::Let(slots, roll, body) => return self.each_row(slots, roll, body),
                Code::Bind(slot, parts) => return self.each_word(*slot, &parts[0], &parts[1]),
                Code::Choose(weights, branches) => return self.choose(weights, branches),
            }
        }
    }

    fn each_row(&mut self, slots: &Range<Slot>, roll: &Roll, body: &Code) -> Step<Weight> {
        let table = self.table(roll)?;
        if table.weights.len() >= FEW_ROWS {
            self.check()?;
            if let Code::Certain(formula) = body
                && self.all_rows(slots, &table, formula).is_some()
            {
                return Ok(table.total.clone());
            }
        }
        let mut mixture = Mixture::new(&self.rows);
        for (words, weight) in table.words.chunks_exact(slots.len()).zip(&table.weights) {
            self.slots[slots.clone()].iter_mut().zip(words).for_each(|(slot, word)| *slot = *word);
            self.mix(&mut mixture, body, weight)?;
        }
        Ok(&table.total * mixture.denominator)
    }

    fn each_word(&mut self, slot: Slot, first: &Code, body: &Code) -> Step<Weight> {
        let start = self.rows.0.len();
        let total = self.run(first)?;
        let (end, mut mixture) = (self.rows.0.len(), Mixture::new(&self.rows));
        for row in start..end {
            let (word, weight) = self.rows.0[row].clone();
            self.slots[slot] = word;
            self.mix(&mut mixture, body, &weight)?;
        }
        self.rows.0.drain(start..end);
        Ok(total * mixture.denominator)
    }

    fn choose(&mut self, formulas: &[Formula], branches: &[Code]) -> Step<Weight> {
        let (mut words, mut weights) = (Words::new(), SmallVec::<[Weight; 4]>::new());
        for formula in formulas {
            let word = self.word(formula)?;
            words.push(word);
            weights.push(Weight::Small(word.contents()));
        }
        if words.iter().any(|word| word.whole().is_none()) {
            let number = |word: &Word| self.lexicon.value(*word).as_number().cloned().ok_or(Stop);
            weights = Ratio::share_denominator(words.iter().map(number).collect::<Step<Vec<_>>>()?.iter()).0.into();
        }
        let (mut mixture, mut total) = (Mixture::new(&self.rows), Weight::ZERO);
        for weight in &weights {
            total += weight;
        }
        // The interpreter says what is wrong with these.
        if total.is_zero() || weights.iter().any(Weight::is_negative) {
            return Err(Stop);
        }
        for (branch, weight) in branches.iter().zip(&weights).filter(|(_, weight)| !weight.is_zero()) {
            self.mix(&mut mixture, branch, weight)?;
        }
        Ok(total * mixture.denominator)
    }

    #[inline]
    fn mix(&mut self, mixture: &mut Mixture, body: &Code, weight: &Weight) -> Step<()> {
        let first = self.rows.0.len();
        if !matches!(body, Code::Certain(_)) {
            self.check()?;
        }
        let total = self.run(body)?;
        mixture.add(&mut self.rows, first, total, weight);
        Ok(())
    }

    pub fn check(&mut self) -> Step<()> {
        let room = self.leases[0].cover(3 * self.rows.0.len() + self.arguments.len(), &self.rows.0.last());
        let room = room.and_then(|()| self.leases[1].cover(3 * self.lexicon.len(), &self.lexicon.latest()));
        self.unless_halted(room)
    }

    /// Counts so many more bytes as remembered. All is forgotten when that has taken its share of the budget.
    pub fn make_room(&mut self, bytes: u64) {
        if self.cache.is_full() {
            self.rolls.iter_mut().for_each(|roll| roll.tables = FxHashMap::default());
            self.operations.iter_mut().for_each(|(_, known)| *known = FxHashMap::default());
            self.cache.set(0);
        }
        self.cache.add(bytes);
    }

    fn table(&mut self, roll: &Roll) -> Step<Rc<Table>> {
        let Some(slots) = &roll.key else { return deep(|| self.new_table(roll)).map(Rc::new) };
        let mut key = Words::new();
        slots.iter().for_each(|&slot| key.push(self.slots[slot]));
        if let Some(table) = self.rolls[roll.number].tables.get(&key) {
            return Ok(table.clone());
        }
        let table = Rc::new(deep(|| self.new_table(roll))?);
        self.make_room(table.bytes());
        self.rolls[roll.number].tables.insert(key, table.clone());
        Ok(table)
    }

    fn new_table(&mut self, roll: &Roll) -> Step<Table> {
        let start = self.rows.0.len();
        if let Some(code) = roll.code.as_ref().filter(|_| !self.rolls[roll.number].has_given_up) {
            match self.run(code) {
                Ok(total) => {
                    self.rows.merge(start);
                    let (words, weights): (Vec<_>, _) = self.rows.0.drain(start..).unzip();
                    let is_short = roll.part.as_ref().is_none_or(|(part, _)| words.len() <= part.most_rows);
                    return is_short.then(|| Table::new(words, weights, total)).ok_or(Stop);
                }
                Err(Stop) if self.halt.is_some() => return Err(Stop),
                Err(Stop) => self.rolls[roll.number].has_given_up = true,
            }
            self.rows.0.truncate(start);
        }
        let (part, slots) = roll.part.as_ref().ok_or(Stop)?;
        let odds =
            self.interpreter.table(part, slots.iter().map(|&slot| self.lexicon.value(self.slots[slot])).collect());
        let odds = self.unless_halted(odds)?.ok_or(Stop)?;
        let words = odds.outcomes().flatten().map(|value| self.lexicon.word(value).ok_or(Stop)).collect::<Step<_>>()?;
        Ok(Table::new(words, odds.rows.into_iter().map(|row| row.1).collect(), odds.total))
    }
}
