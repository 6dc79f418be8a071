//! Compiled code. All chance is in rolls and choices; whatever lies between them is plain arithmetic on words.

use std::ops::Range;

use num_integer::Integer;
use smallvec::SmallVec;

use super::word::Word;
use crate::eval::core::{Node, Primitive, Want};
use crate::support::error::Span;
use crate::syntax::tree::{Comparison, End, Operator, RecipeId, VariableId};

/// Where a variable's present word is kept.
pub type Slot = usize;

/// Its value is a list of words with their weights.
pub enum Code {
    Certain(Formula),
    /// Each row of a roll's table goes into these slots in turn.
    Let(Range<Slot>, Box<Roll>, Box<Code>),
    /// Each word of the first goes into the slot in turn. It is not remembered, and so may be a call.
    Bind(Slot, Box<[Code; 2]>),
    If(Formula, Box<[Code; 2]>),
    /// The weights, and the branches.
    Choose(Vec<Formula>, Vec<Code>),
}

/// Its value is one word.
#[derive(Clone)]
pub enum Formula {
    Word(Word),
    Slot(Slot),
    Let(Slot, Box<[Formula; 2]>),
    If(Box<[Formula; 3]>),
    Unary(Unary, Box<Formula>, Site),
    /// Of its operands' totals.
    Binary(Binary, Box<[Formula; 2]>, Site),
    /// The interpreter works it out, once for each list of operands.
    Apply(Vec<Formula>, Site),
    /// A tail call, which is put off.
    Call(RecipeId, Vec<Formula>),
}

/// The number of an [`Operation`].
pub type Site = usize;

/// What the interpreter is to do where the operands are no small whole numbers.
pub struct Operation {
    pub primitive: Primitive,
    pub span: Span,
}

/// A part whose table of outcomes is made before the rest goes on.
pub struct Roll {
    pub number: usize,
    /// The slots that it depends on. Its tables are remembered, unless those are all that change.
    pub key: Option<SmallVec<[Slot; 4]>>,
    /// Without it, or once it has given up, the interpreter makes the table.
    pub code: Option<Code>,
    /// With the slot of each variable. `None` where a variable is known only by its readings.
    pub part: Option<(Delegated, Vec<Slot>)>,
}

/// What the interpreter is asked for.
pub struct Delegated {
    pub node: Node,
    pub variables: Vec<VariableId>,
    pub want: Want,
    /// A name for the roll, and readings of it. The table has a column for each, and the roll itself stays hidden.
    pub readings: Option<(VariableId, Vec<Node>)>,
    /// With more rows, the interpreter has a better way to what is wanted of it.
    pub most_rows: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unary {
    Total,
    Truth,
    Not,
    Negate,
    Abs,
}

#[derive(Clone, Copy)]
pub enum Binary {
    Arithmetic(Operator),
    Compare(Comparison),
    Order,
    Extreme(End),
}

impl Unary {
    /// `None` if it takes the interpreter.
    #[inline]
    pub fn of(self, word: Word) -> Option<Word> {
        let (number, is_truth) = (word.whole()?, word == Word::NO || word == Word::YES);
        match self {
            Unary::Total => Some(word),
            Unary::Truth => is_truth.then_some(word),
            Unary::Not => is_truth.then_some(Word::truth(word == Word::NO)),
            Unary::Negate => Word::number(-number),
            Unary::Abs => Word::number(number.abs()),
        }
    }
}

impl Binary {
    /// `None` if it takes the interpreter.
    #[inline]
    pub fn of(self, a: Word, b: Word) -> Option<Word> {
        let (a, b) = (a.whole()?, b.whole()?);
        Word::number(match self {
            Binary::Compare(comparison) => return Some(Word::truth(comparison.holds(a.cmp(&b)))),
            Binary::Order => a.cmp(&b) as i64,
            Binary::Extreme(End::Highest) => a.max(b),
            Binary::Extreme(End::Lowest) => a.min(b),
            Binary::Arithmetic(Operator::Add) => a + b,
            Binary::Arithmetic(Operator::Subtract) => a - b,
            Binary::Arithmetic(Operator::Multiply) => a.checked_mul(b)?,
            Binary::Arithmetic(Operator::Divide) => (a.checked_rem(b)? == 0).then(|| a / b)?,
            Binary::Arithmetic(Operator::FloorDivide) => (b != 0).then(|| Integer::div_floor(&a, &b))?,
            Binary::Arithmetic(Operator::Modulo) => (b != 0).then(|| a.mod_floor(&b))?,
            Binary::Arithmetic(Operator::Power) => a.checked_pow(b.try_into().ok()?)?,
        })
    }

    pub fn primitive(self) -> Primitive {
        match self {
            Binary::Arithmetic(operator) => Primitive::Arithmetic(operator),
            Binary::Compare(comparison) => Primitive::Compare(comparison),
            Binary::Order => Primitive::Order,
            Binary::Extreme(end) => Primitive::Extreme(end),
        }
    }
}
