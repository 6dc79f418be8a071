//! AnyDice's language, with its own meaning: depth cut-offs, empty dice and faults included, but in exact fractions.
//!
//! It runs statements in order, and a call is one run for each way that its dice can fall. That has little in common
//! with oddsmith's own evaluator, so only sums and folds are shared.

mod built_in;
mod call;
mod die;
mod machine;
mod memory;
mod mixture;
mod operators;
mod parse;
mod pool;
mod remark;
mod token;
mod tree;
mod value;

use std::ops::ControlFlow;

pub(crate) use parse::{is_unfinished, parse};
pub(crate) use tree::Script;

use crate::exact::{Ratio, Weight};
use crate::support::context::Context;
use crate::support::error::{Result, Span};
use die::Die;
use machine::Machine;
use remark::Remark;

pub(crate) struct Output<'a> {
    pub name: String,
    /// Of its expression.
    pub span: Span,
    die: &'a Die,
    /// Those that have come up since the last output, each with its place.
    pub remarks: Vec<(Remark, Span)>,
}

impl Output<'_> {
    /// Rising. The weights may fall short of their total, and the empty die has none.
    pub fn rows(&self) -> &[(i64, Weight)] {
        &self.die.rows
    }

    pub fn total(&self) -> &Weight {
        &self.die.total
    }

    /// How far any chance may be from the truth: 0, unless the fractions grew too long to keep.
    pub fn slack(&self) -> Ratio {
        Ratio::new(&self.die.slack, &die::whole())
    }
}

type Take<'a> = dyn FnMut(Output) -> ControlFlow<()> + 'a;

/// Hands over each output that is written at or after the byte `start`.
pub(crate) fn run<'a>(script: &'a Script, start: usize, context: &'a Context, take: &'a mut Take<'a>) -> Result<()> {
    Machine::new(script, start, context, take).run(&script.statements).map(drop)
}
