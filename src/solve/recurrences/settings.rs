//! Finds numbers for the symbols that make a counter start in a given stretch.

use super::Deriver;
use super::stretches::{Stretch, Task};
use crate::exact::{Letter, Ratio};
use crate::support::error::Result;

/// So many values of a symbol are tried, from the stretch's edge on, where the start is linear in it.
const FROM_THE_EDGE: i64 = 64;
/// Otherwise so many, from 0 on.
const FROM_ZERO: i64 = 1024;
/// More than a narrow stretch holds, or a check needs.
const ENOUGH: i64 = 16;
/// Further symbols are held at the first two of these that serve. Small values are the likeliest to be exceptions.
const OTHERS: [i64; 4] = [7, 12, 1, 0];

/// Natural numbers for symbols, and the counter's first value that they make.
pub struct Setting {
    pub values: Vec<(Letter, Ratio)>,
    pub start: Ratio,
}

impl Deriver<'_> {
    /// The symbols that the counter's start depends on.
    pub(super) fn counted(&self, task: &Task) -> Vec<Letter> {
        let alphabet = self.alphabet();
        alphabet.counts().filter(|&letter| alphabet.depends_on(task.target, letter)).collect()
    }

    /// By rising start. They also set the counts without which the `formulas` cannot be evaluated.
    pub(super) fn settings(&self, task: &Task, stretch: &Stretch, formulas: &[Ratio]) -> Result<Vec<Setting>> {
        let (counted, alphabet) = (self.counted(task), self.alphabet());
        let rises = |&&letter: &&Letter| task.target.line_in(letter).is_some_and(|line| !line.slope.is_negative());
        let Some(&varied) = counted.iter().find(rises).or(counted.first()) else { return Ok(vec![]) };
        let is_needed = |it: &Letter| counted.contains(it) || formulas.iter().any(|of| alphabet.has_atoms_in(of, *it));
        let letters: Vec<Letter> = alphabet.counts().filter(is_needed).collect();
        let (mut settings, mut wanted) = (Vec::new(), letters.len().min(2));
        for other in OTHERS {
            let at = |value: Ratio| {
                let of = |letter| if letter == varied { value.clone() } else { Ratio::whole(other) };
                let values = Vec::from_iter(letters.iter().map(|&letter| (letter, of(letter))));
                let start = alphabet.value_if_any(task.target, &values, self.caller.interpreter.context);
                start.map(|start| start.map(|start| Setting { values, start }))
            };
            let line = at(Ratio::letter(varied))?.and_then(|it| it.start.line_in(varied));
            let edge = line.as_ref().and_then(|line| {
                let reach = Ratio::whole(FROM_THE_EDGE / 2) * line.slope.abs();
                let low = stretch.base.clone().or_else(|| Some(stretch.ceiling.as_ref()? - &reach))?;
                let high = stretch.ceiling.iter().cloned().fold(&low + reach, Ratio::min);
                line.reaches(if line.slope.is_negative() { &high } else { &low }).floor()
            });
            let (first, known) = (edge.unwrap_or(Ratio::ZERO).max(Ratio::ZERO), settings.len());
            for step in 0..if line.is_some() { FROM_THE_EDGE } else { FROM_ZERO } {
                settings.extend(at(&first + Ratio::whole(step))?.filter(|it| stretch.holds(&it.start)));
                // A line meets no value twice.
                let most = stretch.width().filter(|_| line.is_some()).map_or(ENOUGH, |width| width.min(ENOUGH));
                if (settings.len() - known) as i64 >= most {
                    break;
                }
            }
            wanted -= usize::from(settings.len() > known);
            if wanted == 0 || letters.len() == 1 {
                break;
            }
        }
        settings.sort_by(|a, b| a.start.cmp(&b.start));
        Ok(settings)
    }
}
