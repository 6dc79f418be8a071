//! A program's queries rolled, with how the dice fell.

use super::Job;
use super::program::{ask, keys};
use crate::report::{Axis, Cell, Value, Wishes};
use crate::{Program, Result, Roll, Throw, Trials};

pub fn answer(program: &Program, trials: Trials, job: Job) -> Result<()> {
    let mut rolls = program.roll(trials, job.context)?;
    rolls.sort_by_key(|roll| roll.query);
    // No wish bears on a roll.
    let job = Job { wishes: &Wishes::default(), ..job };
    let numbered = trials.count() > 1;
    ask(program, job, numbered.then(|| Axis::implied("roll")).as_slice());
    for rolls in rolls.chunk_by(|a, b| a.query == b.query) {
        let cell = |(index, roll): (usize, &Roll)| {
            let number = numbered.then(|| (index / (rolls.len() / trials.count() as usize) + 1).into());
            let cell = Cell::new(number.into_iter().chain(keys(&roll.sweep)).collect(), Value::of(&roll.outcome));
            Cell { outcome: Some(roll.outcome.clone()), details: vec![("dice", dice(roll))], ..cell }
        };
        job.solved(rolls[0].query, Ok(rolls.iter().enumerate().map(cell).collect()))?;
    }
    Ok(())
}

/// Dice that were written alike and rolled one after another are named once.
fn dice(roll: &Roll) -> String {
    let faces =
        |throw: &Throw| format!("[{}]", throw.dice.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "));
    let run = |throws: &[Throw]| {
        let name = (throws[0].text != roll.text).then(|| throws[0].text.clone());
        name.into_iter().chain(throws.iter().map(faces)).collect::<Vec<_>>().join(" ")
    };
    roll.throws.chunk_by(|a, b| a.text == b.text).map(run).collect::<Vec<_>>().join("  ")
}
