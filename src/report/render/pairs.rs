//! A distribution of pairs as a grid: a row for each first part, a column for each second, and the totals of both.

use std::collections::HashMap;

use super::layout::{Entry, Medium, Panel, Series, Stub, distinct};
use super::spread::{Column, order};
use crate::report::{Options, Value};
use crate::{Fraction, Outcome};

/// A table has up to so many columns, and a heat map so many each way.
const MOST_ACROSS: usize = 40;
const MOST_DRAWN: usize = 200;
/// A grid is at least this much filled: one part in so many.
const SPARSEST: usize = 8;

/// `None` unless the pairs are better read so. A list has room for fractions and estimates, as a grid has not.
pub fn panel<'a>(column: &Column<'a>, options: &Options, medium: Medium) -> Option<Panel<'a>> {
    let zero = Outcome::Number(0.into());
    let pairs = column.outcomes.iter().map(|outcome| parts(outcome, &zero)).collect::<Option<Vec<_>>>()?;
    let [down, across] = [0, 1].map(|side| {
        let mut parts = distinct(pairs.iter().map(|pair| pair[side]));
        parts.sort_by(|a, b| order(a, b, &column.question.labels));
        parts
    });
    let is_table = medium == Medium::Table;
    let fits = if is_table { across.len() <= MOST_ACROSS } else { down.len().max(across.len()) <= MOST_DRAWN };
    if !fits
        || down.len().min(across.len()) < 2
        || down.len() * across.len() > SPARSEST * pairs.len()
        || is_table && options.exact
    {
        return None;
    }
    let entries = Vec::from_iter((0..pairs.len()).map(|row| column.chance(row..row + 1)));
    if entries.iter().any(|entry| entry.value.to_f64().is_none() || is_table && entry.estimate.is_some()) {
        return None;
    }
    let cells: HashMap<[&Outcome; 2], &Entry> = pairs.iter().copied().zip(&entries).collect();
    let total = |cells: &mut dyn Iterator<Item = &&Entry>| sum(cells.map(|entry| &entry.value)).map(Entry::from);
    let (mut series, mut labels) = (Vec::new(), Vec::from_iter(down.iter().map(ToString::to_string)));
    for &second in &across {
        let own = || down.iter().map(|&first| cells.get(&[first, second]));
        let margin = is_table.then(|| total(&mut own().flatten()));
        series
            .push(Series::new(second.to_string(), own().map(|entry| entry.map(|&entry| entry.clone())).chain(margin)));
    }
    if is_table {
        let margin = |&first: &&Outcome| total(&mut across.iter().filter_map(|&second| cells.get(&[first, second])));
        series.push(Series::new("total", down.iter().map(margin).chain([None])));
        labels.push("total".into());
    }
    Some(Panel {
        questions: vec![column.question],
        stubs: vec![Stub::words("first \\ second", labels)],
        series,
        subject: Some("chance"),
        percent: true,
        is_grid_of_pairs: true,
        ..Panel::default()
    })
}

fn parts<'o>(outcome: &'o Outcome, zero: &'o Outcome) -> Option<[&'o Outcome; 2]> {
    match outcome {
        Outcome::Tuple(parts) if parts.len() == 2 => Some([&parts[0], &parts[1]]),
        _ => (outcome == zero).then_some([zero; 2]),
    }
}

fn sum<'v>(chances: impl Iterator<Item = &'v Value>) -> Option<Value> {
    chances.cloned().reduce(|sum, chance| match (sum, chance) {
        (Value::EnclosedChance(a), Value::EnclosedChance(b)) => Value::EnclosedChance(a.plus(&b)),
        (a, b) => Value::Chance([a, b].iter().flat_map(Value::fraction).cloned().sum::<Fraction>()),
    })
}
