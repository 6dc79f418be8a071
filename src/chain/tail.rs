//! The table of a total that has no greatest value. Exact chances grow longer with each row, so a long table is not
//! kept. It keeps marks along its series, and works a row out again from the mark before it.

use std::ops::Range;

use super::flat::Series;
use super::machine::Machine;
use crate::exact::{Mass, Ratio, Scaled};
use crate::support::context::Context;
use crate::support::error::Result;

/// The rows between two marks, at first. It doubles whenever the marks outgrow their room.
const STRIDE: usize = 16;
const MARKS_BYTES: u64 = 16 << 20;

/// Its rows are the least totals, and last all the others together.
#[derive(Debug)]
pub struct Tail {
    /// The total of each row, or where it starts.
    pub totals: Vec<Ratio>,
    marks: Vec<Mark>,
    stride: usize,
}

#[derive(Clone, Debug)]
struct Mark {
    /// It gives this row next.
    series: Series,
    /// The chance of this row or a later one.
    rest: Scaled,
}

impl Mark {
    fn advance(&mut self, context: &Context) -> Result<Ratio> {
        let (total, weight) = self.series.next(None, context)?.expect("the total has no bound");
        self.series.factors().add(&mut self.rest, &weight, -1);
        Ok(total)
    }

    /// Whether less than one part in so many is left. `one` is kept over the same denominator, to spare raising it.
    fn is_under(&self, parts: i64, one: &mut Scaled) -> bool {
        let factors = self.series.factors();
        factors.add(one, &self.rest, -parts);
        let is_under = one.is_positive();
        factors.add(one, &self.rest, parts);
        is_under
    }
}

impl Tail {
    /// The machine has one column, whose total has a least value but no greatest, and its paths weigh 1 in all. Rows go
    /// on until less than one part in so many is left, which is hardly before `goal`. `None` if it takes the general method.
    pub fn new(machine: &Machine, parts: i64, goal: &Ratio, context: &Context) -> Result<Option<Tail>> {
        let Some(series) = Series::new(machine, context)? else { return Ok(None) };
        let mut now = Mark { series, rest: Scaled::one() };
        let mut one = Scaled::one();
        let lease = context.lease();
        let mut tail = Tail { totals: Vec::new(), marks: Vec::new(), stride: STRIDE };
        let mut marks_bytes = 0;
        while !now.is_under(parts, &mut one) {
            if marks_bytes > MARKS_BYTES && tail.marks.len().is_multiple_of(2) {
                tail.marks = tail.marks.into_iter().step_by(2).collect();
                (tail.stride, marks_bytes) = (2 * tail.stride, marks_bytes / 2);
            }
            marks_bytes += now.series.bytes() + now.rest.bytes();
            lease.set(marks_bytes + 200 * tail.totals.len() as u64);
            tail.marks.push(now.clone());
            for _ in 0..tail.stride {
                tail.totals.push(now.advance(context)?);
            }
            now.series.foresee(&one, &tail.totals[tail.totals.len() - 1], goal)?;
            context.progress("listing totals", tail.totals.len() as u64, None);
        }
        // The last row starts somewhere after the last mark.
        now = tail.marks[tail.marks.len() - 1].clone();
        tail.totals.truncate(tail.totals.len() - tail.stride);
        while !now.is_under(parts, &mut one) {
            tail.totals.push(now.advance(context)?);
        }
        tail.totals.push(now.advance(context)?);
        Ok(Some(tail))
    }

    /// The room that all its rows would take over one denominator.
    pub fn listed_bytes(&self) -> u128 {
        self.totals.len() as u128 * u128::from(self.marks[self.marks.len() - 1].rest.bytes())
    }

    /// The weights of all the rows.
    pub fn listed(&self) -> Vec<Mass> {
        let mut weights = Vec::new();
        self.each(0..self.totals.len(), &mut |_, rest, later| weights.push(self.difference(rest, later)));
        self.marks[0].series.factors().masses(weights)
    }

    /// The chance of these rows together.
    pub fn chance(&self, rows: Range<usize>) -> Ratio {
        self.reduced(&self.rest(rows.start), &self.rest(rows.end))
    }

    /// For each of these rows, the chance of the rows that `wanted` has for it. Those start at the first row or at
    /// that one, and end with that one or with the last.
    pub fn chances(&self, rows: Range<usize>, wanted: &dyn Fn(usize) -> Range<usize>) -> Vec<Ratio> {
        let (mut chances, one, none) = (Vec::new(), Scaled::one(), Scaled::default());
        self.each(rows, &mut |row, rest, later| {
            let Range { start, end } = wanted(row);
            chances
                .push(self.reduced(if start == row { rest } else { &one }, if end == row + 1 { later } else { &none }));
        });
        chances
    }

    /// The first row that has half of the chance at or before it.
    pub fn median(&self) -> usize {
        let is_over_half = |rest: &Scaled| {
            let mut excess = self.difference(rest, &Scaled::one());
            self.marks[0].series.factors().add(&mut excess, rest, 1);
            excess.is_positive()
        };
        let first = (self.marks.partition_point(|mark| is_over_half(&mark.rest)) - 1) * self.stride;
        let mut median = first;
        let rows = first..self.totals.len().min(first + self.stride);
        self.each(rows, &mut |_, _, later| median += usize::from(is_over_half(later)));
        median
    }

    fn rest(&self, row: usize) -> Scaled {
        if row < self.totals.len() { self.mark_at(row).rest } else { Scaled::default() }
    }

    /// Visits each row with the chance of it or a later one, and that of just the later ones.
    fn each(&self, rows: Range<usize>, visit: &mut dyn FnMut(usize, &Scaled, &Scaled)) {
        let (mut mark, context) = (self.mark_at(rows.start), replaying());
        for row in rows {
            let rest = mark.rest.clone();
            mark.advance(&context).expect("nothing stops a replay");
            visit(row, &rest, &if row + 1 < self.totals.len() { mark.rest.clone() } else { Scaled::default() });
        }
    }

    fn mark_at(&self, row: usize) -> Mark {
        let (place, context) = ((row / self.stride).min(self.marks.len() - 1), replaying());
        let mut mark = self.marks[place].clone();
        (place * self.stride..row).for_each(|_| _ = mark.advance(&context));
        mark
    }

    fn difference(&self, more: &Scaled, less: &Scaled) -> Scaled {
        let mut difference = more.clone();
        self.marks[0].series.factors().add(&mut difference, less, -1);
        difference
    }

    fn reduced(&self, more: &Scaled, less: &Scaled) -> Ratio {
        self.marks[0].series.factors().reduced(self.difference(more, less))
    }
}

/// A replay repeats a little of what has been done within the budget, so it needs none.
fn replaying() -> Context {
    Context::new()
}
