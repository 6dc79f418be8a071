//! Follows tail calls with compiled bodies. A state is a few words, and the chain is one flat table.

use super::Interpret;
use super::layers::by_layers;
use super::run::{Runner, Step, Stop};
use super::states::States;
use super::steps::{Bodies, Stepper};
use super::translate::Translator;
use super::word::Lexicon;
use crate::chain::{Flat, Gains, outgrown};
use crate::eval::core::Recipe;
use crate::eval::model::{After, Call, Cases, Flow, Value};
use crate::exact::Mass;
use crate::support::error::Result;

/// The room that finding and solving take.
const BYTES_A_STATE: u64 = 120;
pub const BYTES_A_STEP: u64 = 32;

/// It is told how many steps have been taken and how many calls it can look at, the latest last. It may refuse to go on.
pub type Watcher<'w> = &'w mut dyn FnMut(usize, usize, &dyn Fn(usize) -> Call) -> Result<()>;

pub struct Chain {
    pub exits: Vec<Value>,
    pub calls: usize,
    pub paths: Paths,
}

pub enum Paths {
    /// Just the weight of those to each exit.
    Weighed(Vec<Mass>),
    Kept(Box<Kept>),
}

pub struct Kept {
    /// Its first states are the calls.
    pub flat: Flat,
    states: States,
    lexicon: Lexicon,
}

impl Kept {
    pub fn call(&self, state: usize) -> (Call, After) {
        self.states.call(state, &self.lexicon)
    }
}

/// The chain from `start`, whose cases are `first`. It is kept if it has up to `few` calls. `None` if it is unsuited.
pub fn follow(
    interpreter: &dyn Interpret,
    start: &Call,
    first: &Cases,
    few: usize,
    watch: Watcher,
) -> Flow<Option<Chain>> {
    let (mut stepper, bodies) = translated(interpreter, start);
    match by_layers(&mut stepper, &bodies, first, watch) {
        Ok((masses, calls)) if calls > few => {
            return Ok(Some(Chain { exits: Vec::from_iter(stepper.exits), calls, paths: Paths::Weighed(masses) }));
        }
        Err(Stop) if stepper.runner.halt.is_some() => return stepper.runner.stopped(),
        _ => {}
    }
    let mut states = States::default();
    let Ok(flat) = explore(&mut stepper, &bodies, &mut states, (start, first), watch) else {
        return stepper.runner.stopped();
    };
    let (calls, kept) = (states.len(), Kept { flat: flat.in_blocks(), states, lexicon: stepper.runner.lexicon });
    Ok(Some(Chain { exits: Vec::from_iter(stepper.exits), calls, paths: Paths::Kept(kept.into()) }))
}

/// The code of the recipes that a call may lead back to, and what runs it.
pub fn translated<'a>(interpreter: &'a dyn Interpret, start: &Call) -> (Stepper<'a>, Box<Bodies>) {
    let (recipes, mut translator) = (&interpreter.core().recipes, Translator::new(interpreter));
    let is_near = |recipe: &Recipe| recipe.cycle == recipes[start.recipe].cycle;
    let bodies = recipes.iter().map(|it| if is_near(it) { translator.recipe(it) } else { None }).collect();
    (Stepper::new(Runner::new(interpreter, translator.tables)), bodies)
}

fn explore(
    stepper: &mut Stepper,
    bodies: &Bodies,
    states: &mut States,
    (start, first): (&Call, &Cases),
    watch: Watcher,
) -> Step<Flat> {
    let (context, core) = (stepper.runner.context, stepper.runner.interpreter.core());
    let (mut flat, lease) = (Flat::new(1), context.lease());
    stepper.number(start, states)?;
    stepper.step_to(first, states)?;
    loop {
        flat.add_state(&stepper.steps, stepper.total).ok_or(Stop)?;
        let (state, found) = (flat.states(), states.len());
        if state == found {
            break;
        }
        let call_at = |state: usize| states.call(state, &stepper.runner.lexicon).0;
        let mut going = watch(flat.size(), found, &call_at);
        if state % 64 == 0 {
            lease.set(BYTES_A_STATE * found as u64 + BYTES_A_STEP * flat.size() as u64);
        }
        // Twice the room, so that this check and its telling message come before any other.
        if let Err(error) = context.reserve(lease.bytes().into(), "the chain") {
            going = Err(outgrown(error, Some(call_at(state).growth(start, core)), context));
        }
        stepper.runner.unless_halted(going)?;
        if state % 65_536 == 65_535 {
            context.progress("finding states", state as u64, None);
        }
        let (after, total) = stepper.run(bodies, states, state)?;
        stepper.take_rows(after, &total, states)?;
    }
    for &reward in &stepper.rewards {
        flat.gain(Gains::from([stepper.runner.lexicon.value(reward).as_number().ok_or(Stop)?.clone()]));
    }
    flat.exits = stepper.exits.len();
    Ok(flat)
}
