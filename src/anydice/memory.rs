//! Remembers the results of calls, and of operations on dice.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::built_in::BuiltIn;
use super::tree::{Operator, Prefix};
use super::value::Value;
use crate::exact::Map;
use crate::support::context::{Context, Lease};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Work {
    Sum,
    Prefix(Prefix),
    Operator(Operator),
    BuiltIn(BuiltIn),
    /// A function, by its number. Its inputs are its arguments, and then the variables that it inherits.
    Call(usize),
}

pub type Inputs = SmallVec<[Value; 3]>;

#[derive(Clone)]
pub struct Entry {
    pub result: Value,
    /// It holds where so many more calls may be nested: one number if a call was cut off, and otherwise all from the
    /// number that it took.
    pub room: RangeInclusive<u64>,
}

pub struct Memory<'a> {
    entries: Map<(Work, Inputs), SmallVec<[Entry; 1]>>,
    lease: Lease<'a>,
}

impl<'a> Memory<'a> {
    pub fn new(context: &'a Context) -> Memory<'a> {
        Memory { entries: Map::default(), lease: context.lease() }
    }

    pub fn recall(&self, key: &(Work, Inputs), room: u64) -> Option<&Entry> {
        self.entries.get(key)?.iter().find(|entry| entry.room.contains(&room))
    }

    pub fn keep(&mut self, key: (Work, Inputs), entry: Entry) {
        if self.lease.is_full() {
            self.clear();
        }
        self.lease.add(300 + entry.result.bytes() + key.1.iter().map(Value::bytes).sum::<u64>());
        self.entries.entry(key).or_default().push(entry);
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.lease.set(0);
    }
}
