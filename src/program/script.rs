//! An AnyDice program behind [`Program`](crate::program::Program): each output becomes an answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::answer::{Answer, Take};
use crate::anydice::{self, Output};
use crate::exact::{Fraction, Ratio};
use crate::solve::solution::{Distribution, EnclosedDistribution, Outcome, Solution};
use crate::support::context::Context;
use crate::support::error::Result;
use crate::syntax::Note;

/// The decimal places to which the ends of an enclosed chance are kept.
const PLACES: u32 = 300;

#[derive(Clone)]
pub struct Script {
    parsed: Arc<anydice::Script>,
    /// Outputs written before this byte have been shown already.
    start: usize,
    failed: Arc<AtomicBool>,
}

impl Script {
    pub fn parse(source: &str) -> Result<Script> {
        Ok(Script { parsed: Arc::new(anydice::parse(source)?), start: 0, failed: Arc::default() })
    }

    pub fn after(self, start: usize) -> Script {
        Script { start, ..self }
    }

    pub fn has_output(&self) -> bool {
        self.parsed.has_output
    }

    /// The number of outputs is not known before the run, and an error ends all of the rest.
    pub fn answer_in_turn(&self, source: &str, context: &Context, take: &mut Take) {
        let mut query = 0;
        let end = anydice::run(&self.parsed, self.start, context, &mut |output| {
            query += 1;
            take(query - 1, Ok(answer(query - 1, &output, source)))
        });
        if let Err(error) = end {
            self.failed.store(true, Ordering::Relaxed);
            _ = take(query, Err(error));
        }
    }

    /// Whether a run has ended in an error. Most of AnyDice's errors show only then.
    pub fn has_failed(&self) -> bool {
        self.failed.load(Ordering::Relaxed)
    }
}

fn answer(query: usize, output: &Output, source: &str) -> Answer {
    Answer {
        query,
        text: source[output.span.start..output.span.end].into(),
        label: Some(output.name.clone()),
        sweep: Vec::new(),
        solution: solution(output),
        range: Vec::new(),
        steps: Vec::new(),
        guessed: None,
        notes: output.remarks.iter().map(|(remark, span)| Note::new(remark.to_string(), *span)).collect(),
        is_last: true,
    }
}

fn solution(output: &Output) -> Solution {
    let (number, slack) = (|face: i64| Outcome::Number(Fraction::from(face)), output.slack());
    match output.rows() {
        rows if !slack.is_zero() => {
            let least = |weight| (Ratio::new(weight, output.total()) - &slack).max(Ratio::from(0));
            let rows = rows.iter().map(|(face, weight)| (number(*face), least(weight)));
            Solution::EnclosedDistribution(EnclosedDistribution::new(rows.collect(), PLACES))
        }
        [(face, weight)] if weight == output.total() => Solution::Value(number(*face)),
        rows => {
            let rows = rows.iter().map(|(face, weight)| (number(*face), weight.clone()));
            Solution::Distribution(Distribution::out_of(rows, output.total()))
        }
    }
}
