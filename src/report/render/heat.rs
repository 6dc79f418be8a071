//! A floor plan shaded by the value at each desk.

use std::io::{self, Write};

use anstyle::{Ansi256Color, Style};

use super::Options;
use super::layout::labels;
use crate::report::text::harmless;
use crate::report::{Cell, Key, Question};

/// From nothing to the greatest value. The characters carry it alone where there is no colour.
const SHADES: [(&str, u8); 5] = [("··", 244), ("░░", 61), ("▒▒", 37), ("▓▓", 113), ("██", 220)];

/// One floor's values: a question has one for each point of its earlier axes.
pub struct Map {
    /// That point, as in `p=0.4`.
    pub place: String,
    pub values: Vec<Vec<Option<f64>>>,
    pub greatest: f64,
}

pub fn maps(question: &Question) -> Vec<Map> {
    let Some(earlier) = question.axes.len().checked_sub(2).filter(|_| !question.floor.is_empty()) else {
        return Vec::new();
    };
    let index = |key: &Key| usize::try_from(key.number()?.numerator()).ok()?.checked_sub(1);
    let map = |cells: &[Cell]| {
        let mut values: Vec<Vec<Option<f64>>> =
            question.floor.iter().map(|row| vec![None; row.chars().count()]).collect();
        for cell in cells {
            let place = index(&cell.at[earlier]).zip(index(&cell.at[earlier + 1]));
            if let Some(value) = place.and_then(|(row, column)| values.get_mut(row)?.get_mut(column)) {
                *value = cell.value.to_f64().or(cell.estimate.map(|estimate| estimate.value));
            }
        }
        let keys = question.axes.iter().zip(&cells[0].at[..earlier]);
        let mut place: Vec<_> = keys.map(|(axis, key)| format!("{}={}", axis.name, labels(&[key])[0])).collect();
        if cells[0].value.is_unknown() {
            place.push("estimated".into());
        }
        let greatest = values.iter().flatten().flatten().copied().fold(0.0, f64::max);
        Map { place: place.join(", "), values, greatest }
    };
    question.cells.chunk_by(|a, b| a.at[..earlier] == b.at[..earlier]).map(map).collect()
}

pub fn write(question: &Question, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let shade = |level: usize| {
        options.paint(Style::new().fg_color(Some(Ansi256Color(SHADES[level].1).into())), SHADES[level].0)
    };
    for Map { place, values, greatest } in maps(question) {
        writeln!(out, "\n{place}")?;
        for (row, values) in question.floor.iter().zip(values) {
            let draw = |(place, value): (char, Option<f64>)| match value {
                Some(value) if value > 0.0 => shade((4.0 * value / greatest).ceil().clamp(1.0, 4.0) as usize),
                Some(_) => shade(0),
                None => harmless(&String::from_iter([place; 2])).into(),
            };
            writeln!(out, "  {}", row.chars().zip(values).map(draw).collect::<String>())?;
        }
        let key = (1..=4)
            .filter(|_| greatest > 0.0)
            .map(|level| format!("  {} to {}", shade(level), short(greatest * level as f64 / 4.0)));
        writeln!(out, "  {} 0{}", shade(0), key.collect::<String>())?;
    }
    Ok(())
}

/// A value of a key, to three significant digits.
pub fn short(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        1e-4..1e3 => format!("{value:.*}", (2.0 - value.abs().log10().floor()) as usize),
        _ => format!("{value:.2e}"),
    }
}
