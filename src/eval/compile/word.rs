//! Values in one machine word.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::dice::Face;
use crate::eval::model::Value;
use crate::exact::Ratio;

/// The low two bits say what the others hold. Yes and no are thus numbers too, at no cost.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Word(pub i64);

pub const NUMBER: i64 = 0;
pub const TRUTH: i64 = 1;
/// A place in the lexicon.
pub const OTHER: i64 = 2;
/// A place among the calls that have been put off.
pub const PUT_OFF: i64 = 3;

impl Word {
    pub const ZERO: Word = Word(0);
    pub const NO: Word = Word::truth(false);
    pub const YES: Word = Word::truth(true);

    pub const fn new(kind: i64, contents: i64) -> Word {
        Word(contents << 2 | kind)
    }

    pub const fn truth(truth: bool) -> Word {
        Word::new(TRUTH, truth as i64)
    }

    pub fn number(number: i64) -> Option<Word> {
        number.checked_mul(4).map(Word)
    }

    pub fn kind(self) -> i64 {
        self.0 & 3
    }

    pub fn contents(self) -> i64 {
        self.0 >> 2
    }

    /// Yes and no are 1 and 0.
    pub fn whole(self) -> Option<i64> {
        (self.kind() < OTHER).then_some(self.contents())
    }
}

/// Numbers the values that do not fit in a word: fractions, labels, tuples and known handfuls.
#[derive(Default)]
pub struct Lexicon(IndexSet<Value, FxBuildHasher>);

impl Lexicon {
    /// `None` if it is hidden, or holds a symbol.
    pub fn word(&mut self, value: &Value) -> Option<Word> {
        match value {
            Value::Plain(Face::Truth(truth)) => Some(Word::truth(*truth)),
            Value::Plain(Face::Number(number)) if let Some(word) = number.as_i64().and_then(Word::number) => Some(word),
            Value::Plain(face) if face.is_symbolic() => None,
            Value::Pending(_) | Value::Die(_) => None,
            _ if !value.sources().is_empty() => None,
            _ => Some(Word::new(OTHER, self.0.insert_full(value.clone()).0 as i64)),
        }
    }

    pub fn value(&self, word: Word) -> Value {
        match word.kind() {
            NUMBER => Ratio::whole(word.contents()).into(),
            TRUTH => (word == Word::YES).into(),
            _ => self.0[word.contents() as usize].clone(),
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn latest(&self) -> Option<&Value> {
        self.0.last()
    }
}
