//! Formulas for recipes with a symbol as their counter.
//!
//! The body is evaluated once with a letter k for the counter, taken to be large, and with more letters for what the
//! calls at k and k - 1 give. That is an equation, which `symbolic` solves; the numeric solver then checks the result.
//! Below the greatest number that k is compared with, the same is done again.

mod confirm;
mod equations;
mod exceptions;
mod settings;
mod stretches;

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

pub use self::confirm::agreement;
pub use self::exceptions::Exceptions;
use self::stretches::Task;
use crate::eval::infer::Inference;
use crate::eval::model::{Call, Cases, Counter, Flow, Halt};
use crate::exact::{Letter, Ratio};
use crate::solve::recursion::{Caller, Calls, Recurrences};
use crate::support::context::Context;
use crate::support::error::{Cause, ErrorKind, no_formula};
use crate::symbolic::Alphabet;

/// Recurrences inside recurrences, and helpers entered on the way round one.
const MOST_NESTED: usize = 4;

/// Where an interpreter's work stands among recurrences.
#[derive(Default)]
struct Derivation {
    /// The recurrence that is being written down.
    generic: Option<Generic>,
    depth: usize,
}

#[derive(Clone)]
struct Generic {
    /// The call at k.
    call: Call,
    place: usize,
    counter: Letter,
    /// What the calls at k and at k - 1 give.
    results: Vec<Cases>,
}

#[derive(Clone, Copy)]
struct Deriver<'a> {
    derivation: &'a Derivation,
    caller: Caller<'a>,
}

/// The calls of an interpreter that lies in no recurrence.
pub fn fresh_calls(context: &Context) -> Rc<Calls<'_>> {
    Rc::new(Calls::new(context, Rc::new(Derivation::default())))
}

impl Generic {
    fn at(&self, k: Ratio) -> Call {
        let mut call = self.call.clone();
        call.arguments[self.place] = k.into();
        call
    }
}

impl Recurrences for Derivation {
    fn derive(&self, caller: Caller, call: &Call) -> Option<Flow<Cases>> {
        let (deriver, mut failure) = (Deriver { derivation: self, caller }, None);
        for (place, argument) in call.arguments.iter().enumerate() {
            let Some(target) = argument.as_number().filter(|it| !it.is_number() && self.depth < MOST_NESTED) else {
                continue;
            };
            let before = deriver.alphabet().meanings.clone();
            match deriver.derive_in(call, place, target) {
                Err(Halt::Fail(error)) if error.is_unanswerable() => {
                    let is_vague = error.kind() == ErrorKind::NeedsNumber;
                    let vague = || no_formula("a symbol is used as a size, or compared with more than a number");
                    failure = if is_vague { failure.or(Some(vague())) } else { Some(error) };
                    // Letters stay, since remembered results may hold them.
                    deriver.alphabet().meanings[..before.len()].clone_from_slice(&before);
                }
                result => return Some(result),
            }
        }
        failure.map(|error| Err(error.into()))
    }

    fn assumed(&self, caller: Caller, call: &Call) -> Flow<Option<Cases>> {
        let cycle = |call: &Call| caller.interpreter.core.recipes[call.recipe].cycle;
        let counter = &caller.interpreter.symbols.counter;
        let Some(generic) =
            self.generic.as_ref().filter(|it| counter.borrow().is_some() && cycle(&it.call) == cycle(call))
        else {
            return Ok(None);
        };
        let k = Ratio::letter(generic.counter);
        if let Some(back) = [k.clone(), k - Ratio::ONE].into_iter().position(|k| generic.at(k) == *call) {
            return Ok(Some(
                generic
                    .results
                    .get(back)
                    .ok_or_else(|| no_formula("it has no base case").because(Cause::StepsDown))?
                    .clone(),
            ));
        }
        if call.recipe == generic.call.recipe || self.depth > MOST_NESTED {
            return Err(
                no_formula(&format!("`{}` calls `{}`", caller.name_of(&generic.call), caller.name_of(call))).into()
            );
        }
        let deriver = Deriver { derivation: self, caller };
        deriver.fork(Some(generic.clone()), counter, &|inner| inner.caller.body(call)).map(Some)
    }

    fn depth(&self) -> usize {
        self.depth
    }
}

impl Deriver<'_> {
    fn infer(&self) -> Inference<'_> {
        self.caller.interpreter.infer()
    }

    fn alphabet(&self) -> RefMut<'_, Alphabet> {
        self.caller.interpreter.symbols.alphabet()
    }

    fn derive_in(&self, call: &Call, place: usize, target: &Ratio) -> Flow<Cases> {
        let core = self.caller.interpreter.core;
        self.alphabet().mark_whole(target);
        let letter = self.alphabet().counter(&core.names[core.recipes[call.recipe].parameters[place]]);
        let mut generic = Generic { call: call.clone(), place, counter: letter, results: vec![] };
        generic.call = generic.at(Ratio::letter(letter));
        self.piecewise(&Task { call, target, generic })
    }

    /// The body at k, where the calls give `results`.
    fn step_of(&self, generic: &Generic, counter: &RefCell<Option<Counter>>, results: Vec<Cases>) -> Flow<Cases> {
        let body = |inner: Deriver| inner.infer().totals(inner.caller.body(&generic.call)?);
        self.fork(Some(Generic { results, ..generic.clone() }), counter, &body)
    }

    /// The totals that a call without a symbolic counter gives.
    fn totals_of(&self, call: &Call) -> Flow<Cases> {
        self.infer().totals(self.caller.result(call, true)?)
    }

    /// Works with nothing remembered, since that would hold for other letters or values.
    fn fork<T>(&self, generic: Option<Generic>, counter: &RefCell<Option<Counter>>, work: &dyn Fn(Deriver) -> T) -> T {
        let outer = self.caller.interpreter;
        let derivation = Rc::new(Derivation { generic, depth: self.derivation.depth + 1 });
        let calls = Rc::new(Calls::new(outer.context, derivation.clone()));
        let mut inner = outer.afresh(calls.clone());
        inner.symbols.counter = counter.clone();
        let caller = Caller { calls: &calls, interpreter: &inner };
        let (result, findings) = inner.journal.apart(|| work(Deriver { derivation: &derivation, caller }));
        counter.swap(&inner.symbols.counter);
        std::mem::swap(&mut *self.alphabet(), &mut *inner.symbols.alphabet());
        for proviso in findings.provisos {
            outer.journal.assume(proviso);
        }
        result
    }
}
