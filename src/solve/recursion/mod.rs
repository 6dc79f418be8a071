//! Recursion. A tail call is put off, and becomes a step of a chain whose states are calls; so cycles are solved, and
//! depth takes no stack. Any other call is worked out there and then, and remembered.

mod arguments;
mod chain;
mod circular;
mod endless;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::endless::Trials;
use crate::eval::core::{Node, Place};
use crate::eval::infer::Inference;
use crate::eval::interpret::{Arguments, Interpreter, Recursion};
use crate::eval::model::refusals::needs_itself;
use crate::eval::model::{Call, Cases, Findings, Flow, Halt, Question, World};
use crate::support::context::{Context, Footprint, Lease};
use crate::support::error::{Cause, Error};
use crate::syntax::tree::RecipeId;

/// So many calls may wait on the stack. Beyond that they wait in a list, and start again when their turn comes.
/// A browser's stack is small, and cannot grow.
const MOST_WAITING: usize = if cfg!(target_family = "wasm") { 8 } else { 32 };
/// So many `stops` may stand inside each other.
const MOST_STOPPING: usize = 32;

/// The calls of recursive recipes.
pub struct Calls<'a> {
    progress: RefCell<FxHashMap<Call, Progress>>,
    /// For the results, which are never dropped: without them, the work could double with each step.
    lease: Lease<'a>,
    /// How many wait for another.
    waiting: Cell<usize>,
    /// Those that have been entered with unbounded arguments, the innermost last.
    peeks: RefCell<Vec<Call>>,
    /// Whether the innermost one is a state of a chain, although it has hidden arguments.
    following: Cell<bool>,
    /// Whether a chain with a random start is being followed.
    joined: Cell<bool>,
    /// How many `stops` the work lies inside.
    stopping: Cell<usize>,
    /// The latest that has been found to need itself.
    circular: RefCell<Option<Call>>,
}

enum Progress {
    Working,
    /// It needs this reply about its hidden arguments.
    Asks(Box<Question>),
    Done(Cases, Findings),
}

/// The calls, and the interpreter that makes them.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub calls: &'a Calls<'a>,
    pub interpreter: &'a Interpreter<'a>,
}

impl<'a> Calls<'a> {
    pub fn new(context: &'a Context) -> Rc<Calls<'a>> {
        Rc::new(Calls {
            progress: RefCell::default(),
            lease: context.lease(),
            waiting: Cell::new(0),
            peeks: RefCell::default(),
            following: Cell::new(false),
            joined: Cell::new(false),
            stopping: Cell::new(0),
            circular: RefCell::default(),
        })
    }

    /// Whether no call is in hand.
    fn is_idle(&self) -> bool {
        !self.joined.get() && self.waiting.get() == 0
    }

    fn is_done(&self, call: &Call) -> bool {
        matches!(self.progress.borrow().get(call), Some(Progress::Done(..)))
    }

    fn is_working_on(&self, call: &Call) -> bool {
        matches!(self.progress.borrow().get(call), Some(Progress::Working))
    }
}

impl Recursion for Calls<'_> {
    fn call(&self, from: &Interpreter, recipe: RecipeId, lists: Arguments, place: Place, world: &World) -> Flow<Cases> {
        let caller = Caller { calls: self, interpreter: from };
        if !self.is_idle() || !self.peeks.borrow().is_empty() {
            return caller.call_each(recipe, lists, place, world);
        }
        match caller.call_each(recipe, lists.clone(), place, world) {
            Err(Halt::Fail(error)) if error.cause() == Some(Cause::Circular) => {
                caller.by_equations(recipe, lists, &error)
            }
            cases => cases,
        }
    }

    fn stops(&self, from: &Interpreter, node: &Node, world: &World) -> Flow<Cases> {
        // A `stops` within its own process would have itself for an equation.
        if self.stopping.get() > MOST_STOPPING {
            return Err(Error::not_exact("this `stops` depends on itself").into());
        }
        self.stopping.update(|depth| depth + 1);
        let cases = Caller { calls: self, interpreter: from }.stops(node, world);
        self.stopping.update(|depth| depth - 1);
        cases
    }
}

impl Caller<'_> {
    fn infer(&self) -> Inference<'_> {
        self.interpreter.infer()
    }

    fn finished(&self, call: &Call) -> Option<Cases> {
        let progress = self.calls.progress.borrow();
        let Progress::Done(cases, findings) = progress.get(call)? else { return None };
        self.interpreter.journal.enter(findings);
        Some(cases.clone())
    }

    /// A result that further calls build on is `listed` where it can be, or its machine would grow with each.
    pub fn result(&self, call: &Call, listed: bool) -> Flow<Cases> {
        if let Some(cases) = self.finished(call) {
            return if listed { self.infer().finite_where_bounded(cases) } else { Ok(cases) };
        }
        match self.calls.progress.borrow().get(call) {
            Some(Progress::Asks(question)) => return Err(Halt::Ask(question.clone())),
            Some(Progress::Working) => {
                self.calls.circular.replace(Some(call.clone()));
                return Err(needs_itself(&format!("`{}`", self.name_of(call))).into());
            }
            _ => {}
        }
        match self.calls.waiting.get() {
            0 => {}
            MOST_WAITING => return Err(Halt::Deep(vec![(call.clone(), listed)])),
            _ => return self.work_out(call, listed),
        }
        let mut waiting = vec![(call.clone(), listed)];
        let (mut trials, lease) = (Trials::default(), self.interpreter.context.lease());
        loop {
            let (call, listed) = waiting.pop().expect("the first call is the last to finish");
            let mut ready = Ok(());
            if trials.is_due(waiting.len()) {
                let mut calls = [&call].into_iter().chain(waiting.iter().rev().map(|it| &it.0)).cloned();
                ready = self.refuse_if_endless(waiting.len(), &mut calls);
            }
            lease.set(waiting.len() as u64 * 4 * size_of::<(Call, Progress)>() as u64);
            match ready.map_err(Halt::Fail).and_then(|()| self.work_out(&call, listed)) {
                Err(Halt::Deep(calls)) => waiting.extend(calls.into_iter().rev()),
                Ok(_) | Err(Halt::Ask(_)) if !waiting.is_empty() => {}
                result => {
                    for (call, _) in &waiting {
                        self.calls.progress.borrow_mut().remove(call);
                    }
                    return result;
                }
            }
        }
    }

    fn work_out(&self, call: &Call, listed: bool) -> Flow<Cases> {
        let (Calls { progress, waiting, lease, .. }, interpreter) = (self.calls, self.interpreter);
        interpreter.context.check()?;
        progress.borrow_mut().insert(call.clone(), Progress::Working);
        waiting.update(|calls| calls + 1);
        let (mut cases, findings) = interpreter.journal.apart(|| {
            let cases = interpreter.with_repeating(true, || self.chain(call, self.body(call)?));
            if listed { self.infer().finite_where_bounded(cases?) } else { cases }
        });
        interpreter.journal.enter(&findings);
        waiting.update(|calls| calls - 1);
        let mut progress = progress.borrow_mut();
        match &mut cases {
            Ok(cases) => {
                lease.add(2 * size_of::<(Call, Progress)>() as u64 + call.footprint() + cases.footprint());
                progress.insert(call.clone(), Progress::Done(cases.clone(), findings));
            }
            Err(Halt::Ask(question)) => _ = progress.insert(call.clone(), Progress::Asks(question.clone())),
            Err(Halt::Deep(calls)) => calls.push((call.clone(), listed)),
            Err(Halt::Fail(_)) => _ = progress.remove(call),
        }
        cases
    }
}
