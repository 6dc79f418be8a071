//! Works a formula out for all the rows of the last roll at once, in loops that the processor takes several lanes at
//! a time. Both branches of a condition are taken. Whatever might overflow or fail gives `None`, and the rows are then
//! taken one by one.

use std::ops::Range;

use num_integer::Integer;

use super::code::{Binary, Formula, Slot, Unary};
use super::run::Runner;
use super::table::Table;
use super::word::{NUMBER, PUT_OFF, TRUTH, Word};
use crate::exact::Weight;
use crate::syntax::tree::{Comparison, End, Operator};

/// Twice this, with its two bits of kind, still fits in a lane.
const MOST_SIZE: i64 = 1 << 27;

/// A word for each row.
#[derive(Clone)]
pub struct Column {
    words: Vec<i32>,
    /// No word's contents are larger.
    size: i64,
    /// A bit for each kind of word that it may hold.
    kinds: u8,
}

enum Lane {
    Same(Word),
    Each(Column),
}

/// The columns that slots hold, the innermost last.
type Bound = Vec<(Slot, Column)>;

impl Column {
    pub fn of(words: impl Iterator<Item = Word>) -> Option<Column> {
        let mut column = Column { words: Vec::new(), size: 0, kinds: 0 };
        for word in words {
            column.words.push(word.0 as i32);
            column.size = column.size.max(word.contents().abs());
            column.kinds |= 1 << word.kind();
        }
        (column.size < MOST_SIZE).then_some(column)
    }

    fn is_only(&self, kinds: u8) -> bool {
        self.kinds & !kinds == 0
    }
}

const TRUTHS: u8 = 1 << TRUTH;
const WHOLES: u8 = 1 << NUMBER | TRUTHS;

impl Runner<'_> {
    /// Puts the rows on the stack.
    pub fn all_rows(&mut self, slots: &Range<Slot>, table: &Table, formula: &Formula) -> Option<()> {
        let lanes = table.lanes().filter(|_| !makes_call(formula))?;
        let mut work = Work { runner: self, first: slots.start, columns: &lanes.columns, bound: Bound::new() };
        let result = work.lane(formula);
        let (result, rows) = match result? {
            Lane::Same(word) => {
                self.rows.0.push((word, table.total.clone()));
                return Some(());
            }
            Lane::Each(column) => (column, &mut self.rows.0),
        };
        if let Some(weights) = lanes.small.as_ref().filter(|_| result.is_only(TRUTHS)) {
            let yes: i64 = result.words.iter().zip(weights).map(|(word, weight)| -i64::from(word >> 2) & weight).sum();
            let both = [(Word::NO, table.total.as_i64()? - yes), (Word::YES, yes)];
            rows.extend(both.into_iter().filter(|row| row.1 > 0).map(|(word, weight)| (word, Weight::Small(weight))));
        } else {
            let mut start = 0;
            for run in result.words.chunk_by(|a, b| a == b) {
                rows.push((Word(run[0].into()), &lanes.before[start + run.len()] - &lanes.before[start]));
                start += run.len();
            }
        }
        self.buffers.push(result.words);
        Some(())
    }
}

/// Whether its value may be a call, which no lane holds.
fn makes_call(formula: &Formula) -> bool {
    match formula {
        Formula::Call(..) => true,
        Formula::Let(_, parts) => makes_call(&parts[1]),
        Formula::If(parts) => parts[1..].iter().any(makes_call),
        _ => false,
    }
}

struct Work<'w, 'a> {
    runner: &'w mut Runner<'a>,
    /// The table's columns are the slots from this one on.
    first: Slot,
    columns: &'w [Column],
    bound: Bound,
}

impl Work<'_, '_> {
    fn lane(&mut self, formula: &Formula) -> Option<Lane> {
        Some(match formula {
            Formula::Word(word) => Lane::Same(*word),
            Formula::Slot(slot) => {
                let bound = self.bound.iter().rev().find(|bound| bound.0 == *slot).map(|bound| &bound.1);
                let Some(column) = bound.or(self.columns.get(slot.wrapping_sub(self.first))) else {
                    return Some(Lane::Same(self.runner.slots[*slot]));
                };
                let mut words = self.runner.buffers.pop().unwrap_or_default();
                words.clone_from(&column.words);
                Lane::Each(Column { words, ..*column })
            }
            Formula::Let(slot, parts) => match self.lane(&parts[0])? {
                Lane::Same(word) => {
                    self.runner.slots[*slot] = word;
                    self.lane(&parts[1])?
                }
                Lane::Each(column) => {
                    self.bound.push((*slot, column));
                    let body = self.lane(&parts[1])?;
                    self.runner.buffers.push(self.bound.pop()?.1.words);
                    body
                }
            },
            Formula::If(parts) => match self.lane(&parts[0])? {
                Lane::Same(Word::YES) => self.lane(&parts[1])?,
                Lane::Same(Word::NO) => self.lane(&parts[2])?,
                Lane::Each(condition) if condition.is_only(TRUTHS) => self.select(condition, &parts[1], &parts[2])?,
                _ => return None,
            },
            Formula::Unary(unary, operand, _) => match self.lane(operand)? {
                Lane::Same(word) => Lane::Same(unary.of(word)?),
                Lane::Each(column) => Lane::Each(unary.of_each(column)?),
            },
            Formula::Binary(binary, operands, _) => match (self.lane(&operands[0])?, self.lane(&operands[1])?) {
                (Lane::Same(a), Lane::Same(b)) => Lane::Same(binary.of(a, b)?),
                (a, b) => {
                    let (a, b) = (self.column(a)?, self.column(b)?);
                    let result = binary.of_each(a, &b)?;
                    self.runner.buffers.push(b.words);
                    Lane::Each(result)
                }
            },
            Formula::Apply(..) | Formula::Call(..) => return None,
        })
    }

    fn select(&mut self, condition: Column, yes: &Formula, no: &Formula) -> Option<Lane> {
        let (yes, no) = (self.lane(yes)?, self.lane(no)?);
        let (mut yes, no) = (self.column(yes)?, self.column(no)?);
        for ((yes, no), condition) in yes.words.iter_mut().zip(&no.words).zip(&condition.words) {
            let mask = -(condition >> 2);
            *yes = *yes & mask | no & !mask;
        }
        (yes.size, yes.kinds) = (yes.size.max(no.size), yes.kinds | no.kinds);
        self.runner.buffers.extend([condition.words, no.words]);
        Some(Lane::Each(yes))
    }

    fn column(&mut self, lane: Lane) -> Option<Column> {
        match lane {
            Lane::Each(column) => Some(column),
            Lane::Same(word) => {
                let (mut words, size) = (self.runner.buffers.pop().unwrap_or_default(), word.contents().abs());
                words.clear();
                words.resize(self.columns[0].words.len(), word.0 as i32);
                (size < MOST_SIZE && word.kind() != PUT_OFF).then_some(Column { words, size, kinds: 1 << word.kind() })
            }
        }
    }
}

impl Unary {
    fn of_each(self, mut column: Column) -> Option<Column> {
        if !column.is_only(if matches!(self, Unary::Truth | Unary::Not) { TRUTHS } else { WHOLES }) {
            return None;
        }
        let words = column.words.iter_mut();
        match self {
            Unary::Total | Unary::Truth => return Some(column),
            Unary::Not => words.for_each(|word| *word ^= 4),
            Unary::Negate => words.for_each(|word| *word = -(*word & !3)),
            Unary::Abs => words.for_each(|word| *word = (*word & !3).abs()),
        }
        Some(Column { kinds: if self == Unary::Not { TRUTHS } else { 1 << NUMBER }, ..column })
    }
}

impl Binary {
    fn of_each(self, mut a: Column, b: &Column) -> Option<Column> {
        let (size, kind) = match self {
            Binary::Compare(_) => (1, TRUTH),
            Binary::Order => (1, NUMBER),
            Binary::Arithmetic(Operator::Add | Operator::Subtract) => (a.size + b.size, NUMBER),
            Binary::Arithmetic(Operator::Multiply) => (a.size * b.size, NUMBER),
            Binary::Arithmetic(Operator::Power) => (a.size.max(1).checked_pow(b.size as u32)?, NUMBER),
            Binary::Arithmetic(_) | Binary::Extreme(_) => (a.size.max(b.size), NUMBER),
        };
        if size >= MOST_SIZE || !a.is_only(WHOLES) || !b.is_only(WHOLES) {
            return None;
        }
        fn each(a: &mut Column, b: &Column, kind: i64, operation: impl Fn(i32, i32) -> i32) {
            a.words.iter_mut().zip(&b.words).for_each(|(a, b)| *a = operation(*a >> 2, b >> 2) << 2 | kind as i32);
        }
        let all = |holds: fn(i32) -> bool| b.words.iter().all(|word| holds(word >> 2));
        let first = &mut a;
        match self {
            Binary::Compare(Comparison::Less) => each(first, b, kind, |a, b| (a < b).into()),
            Binary::Compare(Comparison::AtMost) => each(first, b, kind, |a, b| (a <= b).into()),
            Binary::Compare(Comparison::Greater) => each(first, b, kind, |a, b| (a > b).into()),
            Binary::Compare(Comparison::AtLeast) => each(first, b, kind, |a, b| (a >= b).into()),
            Binary::Compare(Comparison::Equal) => each(first, b, kind, |a, b| (a == b).into()),
            Binary::Compare(Comparison::NotEqual) => each(first, b, kind, |a, b| (a != b).into()),
            Binary::Order => each(first, b, kind, |a, b| (a - b).signum()),
            Binary::Extreme(End::Highest) => each(first, b, kind, i32::max),
            Binary::Extreme(End::Lowest) => each(first, b, kind, i32::min),
            Binary::Arithmetic(Operator::Add) => each(first, b, kind, |a, b| a + b),
            Binary::Arithmetic(Operator::Subtract) => each(first, b, kind, |a, b| a - b),
            Binary::Arithmetic(Operator::Multiply) => each(first, b, kind, |a, b| a * b),
            Binary::Arithmetic(Operator::FloorDivide) if all(|b| b != 0) => {
                each(first, b, kind, |a, b| Integer::div_floor(&a, &b))
            }
            Binary::Arithmetic(Operator::Modulo) if all(|b| b != 0) => each(first, b, kind, |a, b| a.mod_floor(&b)),
            Binary::Arithmetic(Operator::Power) if all(|b| b >= 0) => each(first, b, kind, |a, b| a.pow(b as u32)),
            Binary::Arithmetic(_) | Binary::Compare(_) => return None,
        }
        Some(Column { size, kinds: 1 << kind, ..a })
    }
}
