//! Follows tail calls with compiled bodies, and rounds each chance down to a word. Fractions of any length then cost the same.

use super::Interpret;
use super::chain::{BYTES_A_STEP, Watcher, translated};
use super::run::{Step, Stop};
use super::states::States;
use super::steps::{Bodies, Stepper};
use super::word::{PUT_OFF, Word};
use crate::chain::{Next, Precision, Rounding, Target, spread_rounded};
use crate::eval::model::{Call, Flow, Value};
use crate::exact::Odds;

/// The chance of each result of a call, and under `None` what rounding has lost. It is `None` if the call is unsuited.
pub fn rounded(
    interpreter: &dyn Interpret,
    start: &Call,
    precision: Precision,
    watch: Watcher,
) -> Flow<Option<Odds<Option<Value>>>> {
    if !Rounding::reaches(precision) {
        return Ok(None);
    }
    let (mut stepper, bodies) = translated(interpreter, start);
    let Ok(states) = explore(&mut stepper, &bodies, start, watch) else { return stepper.runner.stopped() };
    let ends = spread_rounded(states, precision, interpreter.context())?;
    Ok(Some(ends.relabel(|exit| exit.map(|exit| stepper.exits[exit].clone()))))
}

fn explore(stepper: &mut Stepper, bodies: &Bodies, start: &Call, watch: Watcher) -> Step<Vec<Vec<(Target, u128)>>> {
    let (context, mut states, mut all) = (stepper.runner.context, States::default(), Vec::new());
    let (lease, mut steps) = (context.lease(), 0);
    stepper.number(start, &mut states)?;
    while all.len() < states.len() {
        let going = watch(steps, states.len(), &|state| states.call(state, &stepper.runner.lexicon).0);
        stepper.runner.unless_halted(going.and_then(|()| context.check()))?;
        let (after, mut total) = stepper.run(bodies, &states, all.len())?;
        let mut moves = Vec::with_capacity(stepper.runner.rows.0.len());
        while let Some((word, weight)) = stepper.runner.rows.0.pop() {
            let to = if word.kind() == PUT_OFF {
                let call = &stepper.runner.put_off[word.contents() as usize];
                let onward = after.around(call.after).ok().filter(|_| call.reward == Word::ZERO).ok_or(Stop)?;
                Next::State(states.number(call.recipe, onward, &stepper.runner.arguments[call.arguments.clone()]))
            } else {
                Next::Exit(stepper.exit(after, word)?)
            };
            // A step that stays only delays the others, and leaving it out spares many sweeps.
            if to == Next::State(all.len()) && weight != total {
                total = total - &weight;
            } else {
                moves.push((to, weight));
            }
        }
        stepper.runner.put_off.clear();
        stepper.runner.arguments.clear();
        steps += moves.len();
        lease.set(BYTES_A_STEP * (steps + 4 * states.len()) as u64);
        let rounding = Rounding::of(&total);
        all.push(moves.into_iter().map(|(to, weight)| (to, rounding.share(&weight))).collect());
    }
    Ok(all)
}
