//! Proven bounds on what need not be a fraction.
//!
//! Whatever can be is evaluated exactly. Whatever has no bound is cut to finitely many cases, and the chance of the rest is
//! lost. So each outcome has at least the chance that is found for it, and at most that with all that was lost: the
//! *residual mass* of Zaiser, Murawski and Ong (POPL 2025). A number that is no fraction stands in as an interval.

mod drift;
mod intervals;
mod narrow;
mod norms;
mod recursion;
mod sketch;
mod statistics;
mod table;
mod walks;

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use self::intervals::Intervals;
use crate::chain::{Precision, too_slow};
use crate::dice::{Face, Members};
use crate::eval::core::{Fault, Node, Op, Place, Primitive, Task, Want};
use crate::eval::infer::Row;
use crate::eval::interpret::{Interpreter, best};
use crate::eval::model::{Call, Cases, Flow, Halt, Value, World};
use crate::exact::{Odds, Ratio};
use crate::solve::recursion::Caller;
use crate::solve::solution::Solution;
use crate::solve::walk::{Method, Search, Walk, grafted, lost};
use crate::support::context::Effort;
use crate::support::error::{Error, Result};
use crate::syntax::Note;
use crate::syntax::tree::{self, Function, Statistic, VariableId};

/// The precision is doubled so often before the bounds are taken not to narrow.
const ATTEMPTS: u32 = 4;
/// The exact question whether an operation can fail is given up after this.
const FOR_A_FAULT: Effort = Effort { steps: 200_000, bytes: 1 << 28 };

/// What is asked of the bounds.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// They are at most one unit of this decimal place apart.
    pub places: u32,
    /// Whether loops are followed in rounded numbers even where they have an exact answer.
    pub outright: bool,
}

pub fn enclose(caller: Caller, node: &Node, wanted: Wanted) -> Result<(Solution, Vec<Note>)> {
    let mut bits = (u64::from(wanted.places) + 1) * 10 / 3 + 4;
    for _ in 0..ATTEMPTS {
        let intervals = Intervals::new(bits);
        let encloser = Encloser::new(caller, &intervals, bits, wanted.outright);
        let (solution, findings) = caller.interpreter.journal.apart(|| {
            let cases = encloser.walk(Want::Total).eval(node, &World::EMPTY)?;
            match caller.interpreter.infer().follow_unread() {
                Err(Halt::Fail(error)) if error.is_beyond_exact() => {}
                followed => followed?,
            }
            encloser.solution(cases, wanted.places)
        });
        if let Some(solution) = solution.map_err(|halt| halt.into_error().at(node.span))? {
            return refuse_faults(caller.interpreter, node).map(|()| (solution, findings.notes));
        }
        bits *= 2;
    }
    Err(too_slow().at(node.span))
}

/// An error in an outcome that is too rare to be explored is an error of the query all the same.
fn refuse_faults(interpreter: &Interpreter, node: &Node) -> Result<()> {
    let (core, loops) = (interpreter.core, Search::for_loops(interpreter.core, false));
    // A recipe that rolls nothing has no rare outcomes, however long it takes.
    let may_roll_on = |node: &Node| match node.op {
        Op::Call(recipe, _) => core.recipes[recipe].recursive && core.recipes[recipe].random,
        _ => matches!(node.op, Op::Until(..) | Op::Primitive(Primitive::Rework(_))),
    };
    let mut faults = node.faults(core);
    faults.retain(|fault| loops.holds(&fault.happens) && core.reaches([&fault.happens], may_roll_on));
    for Fault { happens, message, span } in &faults {
        let rows = FOR_A_FAULT.attempt(|| interpreter.rows(happens)).and_then(Result::ok);
        interpreter.context.check()?;
        if rows.is_some_and(|(rows, _)| rows.odds.outcomes().any(|row| *row == Row::Face(Face::Truth(true)))) {
            return Err(Error::bad_input(*message).at(*span));
        }
    }
    Ok(())
}

/// A node, how much of it is read, and the values of its variables.
type Closed = (usize, Want, Vec<Value>);

/// One attempt, at one precision.
struct Encloser<'a> {
    caller: Caller<'a>,
    intervals: &'a Intervals,
    /// Each cut loses less than 2 to the minus this.
    bits: u64,
    outright: bool,
    /// Whether only the moments of the result are wanted.
    averages: bool,
    loops: Search<'a>,
    /// The nodes that have no exact cases, or none that can be cut.
    inexact: RefCell<FxHashSet<usize>>,
    known: RefCell<FxHashMap<Closed, Cases>>,
    recursion: recursion::Results,
    /// How many statistics the work lies inside.
    nesting: Cell<u32>,
}

impl<'a> Encloser<'a> {
    fn new(caller: Caller<'a>, intervals: &'a Intervals, bits: u64, outright: bool) -> Encloser<'a> {
        let loops = Search::for_loops(caller.interpreter.core, true);
        Encloser {
            caller,
            intervals,
            bits,
            outright,
            averages: false,
            loops,
            inexact: Default::default(),
            known: Default::default(),
            recursion: Default::default(),
            nesting: Default::default(),
        }
    }

    fn walk(&self, want: Want) -> Walk<'_> {
        Walk { interpreter: self.caller.interpreter, method: self, want }
    }

    fn precision(&self) -> Precision {
        Precision { bits: self.bits, patience: if self.outright { 1 << 28 } else { 1 << 22 } }
    }

    /// The node's exact cases, cut to finitely many.
    fn exactly(&self, walk: Walk, node: &Node, world: &World) -> Flow<Option<Cases>> {
        let is_wanted = match &node.op {
            _ if !self.caller.interpreter.context.takes_exact_parts() => {
                !node.is_random
                    || matches!(node.op, Op::Primitive(Primitive::Rework(_) | Primitive::Sides | Primitive::Faces(_)))
            }
            // No bound on a tail is to be had without the exact moments.
            Op::Statistic(Statistic::Mean | Statistic::Variance, _) | Op::Roll | Op::Until(..) | Op::Stops => true,
            Op::Primitive(Primitive::Rework(_)) | Op::DieOf => true,
            _ => !(self.outright && self.loops.holds(node)),
        };
        if !is_wanted || node.recurs || walk.has_stand_ins(node) || self.inexact.borrow().contains(&node.id) {
            return Ok(None);
        }
        let cases = match walk.exactly(node, world).and_then(|cases| self.narrowed(cases, world.len())) {
            Err(Halt::Fail(error)) if error.is_beyond_exact() => None,
            cases => cases?,
        };
        if cases.is_none() {
            self.inexact.borrow_mut().insert(node.id);
        }
        Ok(cases)
    }

    fn work_out(&self, walk: Walk, node: &Node, world: &World) -> Flow<Cases> {
        if let Some(value) = self.game(walk, node)? {
            return Ok(value.certain(world));
        } else if let Some(cases) = self.exactly(walk, node, world)? {
            return Ok(cases);
        }
        if let Some(cases) = self.as_walk(walk, node)? {
            return Ok(grafted(cases, world));
        }
        match &node.op {
            Op::Until(variable, condition) if node.parts[0].function() != Some(Function::Deal) => {
                walk.apart(node, world, &|| self.until(*variable, &node.parts[0], condition))
            }
            Op::Roll if !matches!(node.parts[1].op, Op::DieOf) => {
                walk.wanting(Want::Dice)
                    .with_operands(&node.parts, world, &mut |it, world| self.dice(&it[0], it[1].die(), world))
            }
            Op::Statistic(statistic, subject) => {
                walk.wanting(Want::Total).with_operands(&node.parts, world, &mut |level, world| {
                    let level = level.first().map(|level| world.number(level)).transpose()?;
                    walk.apart(subject, world, &|| {
                        Ok(self.statistic(*statistic, subject, level.as_ref())?.certain(&World::EMPTY))
                    })
                })
            }
            Op::Stops => walk.apart(node, world, &|| self.stops(&node.parts[0])),
            Op::Over(variable, Task::Search(search)) => {
                walk.wanting(Want::Dice).with_operands(&node.parts[..1], world, &mut |source, world| {
                    let values = walk.interpreter.infer().members(&world.listed(&source[0])?.handful(), world)?;
                    walk.apart(node, world, &|| self.search(*search, *variable, &values, node))
                })
            }
            Op::Sum | Op::Primitive(Primitive::Compare(_))
                if let Some(cases) = self.by_tables(walk, node, world)? =>
            {
                Ok(cases)
            }
            _ => walk.by_parts(node, world),
        }
    }
}

impl Encloser<'_> {
    /// The cases of a closed node that is a call with endlessly many states, or compares one with numbers.
    fn as_walk(&self, walk: Walk, node: &Node) -> Flow<Option<Cases>> {
        let (interpreter, world) = (walk.interpreter, &World::EMPTY);
        if node.recurs || !interpreter.is_closed(node) || walk.has_stand_ins(node) {
            return Ok(None);
        }
        let (cases, rest): (_, &dyn Fn(Value) -> Flow<Cases>) = match (&node.op, &node.parts[..]) {
            (Op::Call(..), _) if self.averages && walk.want == Want::Total => return self.within_walls(node),
            (Op::Let(name), [call, body]) if let Some(bounds) = interpreter.bounds_on(*name, node) => {
                (self.up_to(call, bounds)?, &|result| {
                    interpreter.with_values(&[*name], vec![result], || walk.eval(body, world))
                })
            }
            (_, [call, bound]) if let (Some(how), Some(bound)) = (node.ordering(), interpreter.fixed(bound)) => {
                (self.up_to(call, vec![bound.clone()])?, &move |result| {
                    Ok(Value::from(how.holds(world.number(&result)?.cmp(&bound))).certain(world))
                })
            }
            _ => return Ok(None),
        };
        cases.map(|cases| walk.then(cases, &mut |result, _| rest(result))).transpose()
    }

    /// The node's variables are known.
    fn search(&self, search: tree::Search, variable: VariableId, values: &Members, node: &Node) -> Flow<Cases> {
        let (interpreter, world) = (self.caller.interpreter, &World::EMPTY);
        if search.is_between {
            let found = interpreter.between(search.goal, variable, values, node, world, 2 * self.bits)?;
            return Ok(self.intervals.value(found).certain(world));
        }
        let mut bodies = Vec::new();
        for (value, _) in values {
            let body = || self.walk(Want::Total).eval(&node.parts[1], world);
            match interpreter.with_values(&[variable], vec![Value::Plain(value.clone())], body)?.only() {
                Some(case) if case.value != Value::Lost => bodies.push(self.intervals.of(&case.value, world)?),
                _ => return Ok(Odds::certain(lost())),
            }
        }
        let ties = |places: &[usize]| {
            interpreter.ties(variable, &Vec::from_iter(places.iter().map(|&it| &values[it].0)), node)
        };
        let place =
            best(search.goal, &bodies, &ties, &|place| values[place].0.to_string(), &interpreter.journal, node.span)?;
        Ok(Odds::certain(place.map_or_else(lost, |place| Value::Plain(values[place].0.clone()).alone())))
    }
}

impl Method for Encloser<'_> {
    fn whole(&self, walk: Walk, node: &Node, world: &World) -> Flow<Option<Cases>> {
        if node.recurs || !node.is_random || !walk.interpreter.is_closed(node) {
            return self.work_out(walk, node, world).map(Some);
        }
        let key = (node.id, walk.want, walk.interpreter.known(node, world)?);
        let known = self.known.borrow().get(&key).cloned();
        let cases = known.map_or_else(|| self.work_out(walk, node, &World::EMPTY), Ok)?;
        self.known.borrow_mut().entry(key).or_insert_with(|| cases.clone());
        Ok(Some(grafted(cases, world)))
    }

    fn call(&self, walk: Walk, call: Call, place: Place) -> Flow<Cases> {
        self.result(call, place, walk.want)
    }

    fn apply(&self, _: &Node, primitive: &Primitive, operands: &[Value], world: &World) -> Flow<Cases> {
        self.intervals.apply(primitive, operands, world)
    }

    fn picks(&self, weights: &[Value], world: &World) -> Flow<Odds<Option<usize>>> {
        let weights = weights.iter().map(|weight| self.intervals.of(weight, world)).collect::<Flow<Vec<_>>>()?;
        let most: Ratio = weights.iter().map(|weight| weight.high.clone()).sum();
        if weights.iter().any(|weight| weight.low.is_negative()) || most.is_zero() {
            return Ok(Odds::certain(None));
        }
        Ok(intervals::at_least(weights.iter().map(|weight| &weight.low / &most).enumerate()))
    }
}
