//! From the core form to cases. A node's value is a finite list of cases; whatever is large or unbounded stays hidden in a case's
//! world until a question is asked about it.
//!
//! A node whose variables mention nothing hidden is *closed*: it is worked out once, on its own, and remembered under
//! the values of just those variables. That is how dead names drop out and equal states merge.

mod bounds;
mod cases;
mod compiled;
mod comprehension;
mod counts;
mod deal;
mod die;
mod events;
mod handful;
mod laws;
mod lists;
mod maps;
mod numbers;
mod primitive;
mod reals;
mod rolls;
mod scores;
mod search;
mod shortcuts;
mod stationary;
mod statistic;
mod urns;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dice::{Hand, symbol_has_no_size};
use crate::eval::core::{Core, Node, Op, Place, Task, Want};
use crate::eval::infer::{Caches, Conditions, Inference, Rows, accepted};
use crate::eval::model::{Case, Cases, Die, Findings, Flow, Handful, Journal, Memo, Rule, Symbols, Value, World, add};
use crate::exact::{Odds, Ratio};
use crate::support::context::Context;
use crate::support::error::{Error, Result};
use crate::support::stack::deep;
use crate::symbolic::Meaning;
use crate::syntax::tree::{RecipeId, VariableId};
pub use comprehension::Comprehension;
pub use search::best;
pub use statistic::{Held, Solved};

/// Lists of arguments, each with what is known where it comes up.
pub type Arguments = Odds<(Vec<Value>, World)>;

/// All that the interpreter needs for calls of recursive recipes.
pub trait Recursion {
    fn call(&self, from: &Interpreter, recipe: RecipeId, lists: Arguments, place: Place, world: &World) -> Flow<Cases>;

    /// Whether the node comes to an end.
    fn stops(&self, from: &Interpreter, node: &Node, world: &World) -> Flow<Cases>;
}

pub struct Interpreter<'a> {
    pub core: &'a Core,
    pub context: &'a Context,
    pub symbols: Symbols,
    pub journal: Journal,
    /// Whether the best choices of games are to be told.
    pub explains: bool,
    /// Each variable's present value.
    pub slots: RefCell<Vec<Value>>,
    /// The statistics that depend on themselves and have been solved for: by their subject, and then by its variables.
    pub solved: RefCell<FxHashMap<usize, Solved>>,
    memo: Memo<'a, (usize, Vec<Value>, World), Cases>,
    /// Of closed nodes, up to some power.
    moments: Memo<'a, (usize, usize, Vec<Value>), laws::Moments>,
    /// What comprehensions have made of hidden hands: by their body, its variables, and the hand with its pools.
    maps: Memo<'a, maps::Mapped, Option<Hand>>,
    /// Whether the present node may be reached again. If not, remembering it would only take room.
    repeating: Cell<bool>,
    /// The nodes that compiled code has given up on.
    unsuited: RefCell<FxHashSet<usize>>,
    /// The `let`s that make no network of small events.
    without_events: RefCell<FxHashSet<usize>>,
    caches: Caches<'a>,
    recursion: Rc<dyn Recursion + 'a>,
}

impl Conditions for Interpreter<'_> {
    fn test(&self, rule: &Rule, world: &World) -> Flow<Cases> {
        let test = || self.with_repeating(true, || self.eval(&rule.condition, world));
        self.with_values(&rule.names, rule.values.clone(), test)
    }
}

impl<'a> Interpreter<'a> {
    /// A symbol without a value stays a letter.
    pub fn new(
        core: &'a Core,
        symbols: &[(VariableId, Option<Ratio>)],
        context: &'a Context,
        recursion: Rc<dyn Recursion + 'a>,
    ) -> Interpreter<'a> {
        let mut interpreter = Interpreter {
            core,
            context,
            symbols: Symbols::default(),
            journal: Journal::default(),
            explains: true,
            slots: vec![Value::Rejected; core.names.len()].into(),
            solved: RefCell::default(),
            memo: Memo::new(context),
            moments: Memo::new(context),
            maps: Memo::new(context),
            repeating: Cell::new(false),
            unsuited: RefCell::default(),
            without_events: RefCell::default(),
            caches: Caches::new(context),
            recursion,
        };
        for (symbol, value) in symbols {
            let range = core.ranges.iter().find(|range| range.symbol == *symbol);
            let letter =
                Meaning::Symbol { name: core.names[*symbol].clone(), whole: range.is_some_and(|it| it.is_whole) };
            interpreter.symbols.ranges.extend(value.is_none().then(|| range.cloned()));
            interpreter
                .set(*symbol, value.clone().unwrap_or_else(|| interpreter.symbols.alphabet().atom(letter)).into());
            interpreter.symbols.variables.push(*symbol);
            interpreter.symbols.letters += usize::from(value.is_none());
        }
        interpreter
    }

    /// With the same variables and letters, but nothing remembered.
    pub fn afresh(&self, recursion: Rc<dyn Recursion + 'a>) -> Interpreter<'a> {
        let fresh = Interpreter::new(self.core, &[], self.context, recursion);
        Interpreter { slots: self.slots.clone(), symbols: self.symbols.clone(), ..fresh }
    }

    /// As [`Interpreter::afresh`], for work in letters of its own. The node's variables are made known.
    fn with_unknowns(&self, node: &Node, world: &World) -> Flow<Interpreter<'a>> {
        let mut own = self.afresh(self.recursion.clone());
        own.symbols.has_unknowns = true;
        let mut has_letters = self.has_symbols() || self.symbols.far.is_some();
        for (&variable, value) in node.free.iter().zip(self.known(node, world)?) {
            has_letters |= reals::is_real(&value);
            own.set(variable, value);
        }
        if has_letters { Err(symbol_has_no_size().into()) } else { Ok(own) }
    }

    fn unknown(&self, name: String) -> Ratio {
        self.symbols.alphabet().atom(Meaning::Symbol { name, whole: false })
    }

    pub fn infer(&self) -> Inference<'_> {
        let Interpreter { context, caches, symbols, journal, .. } = self;
        Inference { context, caches, symbols, journal, conditions: self }
    }

    pub fn get(&self, variable: VariableId) -> Value {
        self.slots.borrow()[variable].clone()
    }

    pub fn set(&self, variable: VariableId, value: Value) {
        self.slots.borrow_mut()[variable] = value;
    }

    pub fn has_letters(&self) -> bool {
        self.symbols.has_unknowns || self.has_symbols()
    }

    /// Whether some symbol's present value is no number.
    fn has_symbols(&self) -> bool {
        self.symbols.variables.iter().any(|&symbol| !self.holds_number(symbol))
    }

    /// Whether the work so far has added to the symbols' letters, or has found any of them to be whole.
    pub fn has_new_letters(&self) -> bool {
        let alphabet = self.symbols.alphabet();
        let is_fresh = |it: &Meaning| matches!(it, Meaning::Symbol { whole: false, .. });
        alphabet.meanings.len() > self.symbols.letters || !alphabet.meanings.iter().all(is_fresh)
    }

    fn holds_number(&self, variable: VariableId) -> bool {
        self.get(variable).as_number().is_some_and(Ratio::is_number)
    }

    /// The answer to a query.
    pub fn rows(&self, node: &Node) -> Result<(Rows, Findings)> {
        let (rows, findings) = self.journal.apart(|| {
            let cases = match self.over_reals(node, &World::EMPTY)? {
                Some(law) if law.is_continuous() => return self.in_stretches(node, &law),
                Some(law) => law.cases(self.context)?,
                None => self.eval(node, &World::EMPTY)?,
            };
            let rows = self.infer().tabulate(accepted(cases, &self.journal)?)?;
            self.infer().follow_unread().map(|()| rows)
        });
        Ok((rows.map_err(|halt| halt.into_error().at(node.span))?, findings))
    }

    /// The cases of a recipe's body.
    pub fn enter(&self, recipe: RecipeId, arguments: Vec<Value>, world: &World) -> Flow<Cases> {
        let recipe = &self.core.recipes[recipe];
        self.with_values(&recipe.parameters, arguments, || self.eval(&recipe.body, world))
    }

    pub fn eval(&self, node: &Node, world: &World) -> Flow<Cases> {
        match &node.op {
            Op::Constant(face) => return Ok(Value::Plain(face.clone()).certain(world)),
            Op::Variable(variable) | Op::Symbol(variable) => return Ok(self.get(*variable).certain(world)),
            _ => {}
        }
        if !world.is_empty() && self.is_closed(node) {
            return Ok(self.eval(node, &World::EMPTY)?.relabel(|case| world.graft(case)));
        }
        let repeating = self.repeating.get();
        // Each brood needs a letter of its own.
        if !node.is_random || self.memo.is_empty() && !repeating || self.symbols.far.is_some() {
            return self.work(node, world);
        }
        let key = (node.id, node.free.iter().map(|&free| self.get(free)).collect(), world.clone());
        if let Some(cases) = self.memo.get(&key, &self.journal) {
            return Ok(cases);
        }
        let work = || self.with_repeating(repeating && !node.free.is_empty(), || self.work(node, world));
        let (cases, findings) = self.journal.apart(work);
        self.journal.enter(&findings);
        if let (Ok(cases), true) = (&cases, repeating) {
            self.memo.insert(key, cases.clone(), findings, cases.rows[0].0.shared_bytes());
        }
        cases
    }

    /// The values of the node's variables, with nothing hidden in them.
    pub fn known(&self, node: &Node, world: &World) -> Flow<Vec<Value>> {
        node.free.iter().map(|&free| self.made_known(&self.get(free), self.core.wants[free], world)).collect()
    }

    /// With nothing hidden in it. So much of it is read.
    pub fn made_known(&self, value: &Value, want: Want, world: &World) -> Flow<Value> {
        Ok(match value {
            _ if value.sources().is_empty() => value.clone(),
            Value::Handful(rolls) if want == Want::Order && world.ordered(rolls).is_some() => {
                return Err(Error::not_exact("this needs every roll of an `until`, in order").into());
            }
            Value::Handful(dice) => Handful::known(self.infer().members(dice, world)?).into(),
            Value::Pending(pending) => pending.with_reward(self.made_known(&pending.reward, want, world)?),
            _ => Value::Plain(world.face(value)?),
        })
    }

    pub fn is_closed(&self, node: &Node) -> bool {
        let slots = self.slots.borrow();
        node.free.iter().all(|&free| slots[free].sources().is_empty())
    }

    fn work(&self, node: &Node, world: &World) -> Flow<Cases> {
        let cases = deep(|| self.compute(node, world)).and_then(|cases| self.tidy(cases, world.len()));
        cases.map_err(|halt| halt.at(node.span))
    }

    /// Forgets the rolls from `base` on that nothing can read any more, and merges what then looks the same.
    fn tidy(&self, cases: Cases, base: usize) -> Flow<Cases> {
        if cases.outcomes().all(|case| case.world.len() == base) {
            return Ok(cases);
        }
        let cases = cases.map(|case| case.world.tidy(case.value, base));
        if base == 0 { self.infer().packed(cases) } else { Ok(cases) }
    }

    fn compute(&self, node: &Node, world: &World) -> Flow<Cases> {
        if let Some(total) = self.brood(node, Want::Dice)? {
            return Ok(Value::from(total).certain(world));
        }
        if world.is_empty()
            && let Some(cases) = self.dealt(node)?
        {
            return Ok(cases);
        }
        if world.is_empty()
            && let Some(cases) = self.among_symbols(node)?
        {
            return Ok(cases);
        }
        if self.context.takes_shortcuts()
            && let Some(cases) = self.shortcut(node, world)?
        {
            return Ok(cases);
        }
        if world.is_empty()
            && let Some(cases) = self.compiled(node)?
        {
            return Ok(cases);
        }
        self.by_parts(node, world)
    }

    fn by_parts(&self, node: &Node, world: &World) -> Flow<Cases> {
        let parts = &node.parts[..];
        match &node.op {
            Op::Constant(_) | Op::Variable(_) | Op::Symbol(_) => self.eval(node, world),
            Op::Rejected => Ok(Value::Rejected.certain(world)),
            Op::Let(variable) => {
                let rolls = self.eval_for(*variable, &parts[0], world)?;
                self.each(rolls, |Case { value, world }| {
                    self.with_values(&[*variable], vec![value], || self.eval(&parts[1], &world))
                })
            }
            Op::If => {
                let conditions = self.eval(&parts[0], world)?;
                self.each(conditions, |case| self.eval(&parts[2 - usize::from(case.value.truth()?)], &case.world))
            }
            Op::Choose => {
                let (weights, branches) = parts.split_at(parts.len() / 2);
                self.with_operands(weights, world, &mut |weights, world| {
                    self.each(self.picks(weights, world)?, |pick| self.eval(&branches[pick], world))
                })
            }
            Op::Sum => parts.iter().try_fold(Value::ZERO.certain(world), |sums, part| {
                self.each(sums, |sum| {
                    let terms = self.eval(part, &sum.world)?;
                    self.each(terms, |term| Ok(add(&sum.value, &term.value)?.certain(&term.world)))
                })
            }),
            Op::Primitive(primitive) => self.with_operands(parts, world, &mut |operands, now| {
                self.primitive(primitive, operands, now, world.len())
            }),
            Op::Roll => self.with_operands(parts, world, &mut |operands, now| {
                self.roll(&operands[0], operands[1].die(), now, world.len())
            }),
            Op::Repeat => {
                let counts = self.eval(&parts[0], world)?;
                self.each(counts, |count| {
                    // What is repeated no times is not evaluated at all, so that it may recur.
                    if count.value.as_number().is_some_and(Ratio::is_zero) {
                        return Ok(Value::from(Handful::empty()).certain(&count.world));
                    }
                    self.settle(&count.world, &mut |now| {
                        self.roll(&count.value, &Die::of(self.apart(&parts[1], now)?), now, world.len())
                    })
                })
            }
            Op::DieOf => self.settle(world, &mut |world| {
                let faces = self.infer().finite_where_bounded(self.apart(&parts[0], world)?)?;
                Ok(Value::from(Die::of(faces)).certain(world))
            }),
            Op::Member => match self.eval(&parts[0], world)? {
                totals if world.is_empty() && totals.rows.len() > 1 => {
                    self.roll(&Ratio::ONE.into(), &Die::of(totals), world, 0)
                }
                totals => {
                    self.infer().read(totals, &mut |total, world| Ok(Value::Handful(world.listed(total)?.handful())))
                }
            },
            Op::Until(variable, condition) => self.until(*variable, &parts[0], condition, world),
            Op::Each(variable, gather) => self.comprehension(
                &Comprehension { variable: *variable, gather: *gather, body: &parts[1] },
                &parts[0],
                world,
            ),
            Op::Over(variable, Task::Search(search)) => self.with_operands(&parts[..1], world, &mut |source, world| {
                let values = self.infer().members(&source[0].handful(), world)?;
                Ok(Value::Plain(self.search(*search, *variable, &values, node, world)?).certain(world))
            }),
            Op::Over(state, Task::Stationary) => self.with_operands(&parts[..1], world, &mut |starts, world| {
                self.stationary(*state, &starts[0], &parts[1], world)
            }),
            Op::Stops => self.recursion.stops(self, &parts[0], world),
            Op::Call(recipe, place) => {
                let parameters = &self.core.recipes[*recipe].parameters;
                let arguments = self.operands(parts.len(), world, &|place, world| {
                    self.eval_for(parameters[place], &parts[place], world)
                })?;
                if self.core.recipes[*recipe].recursive {
                    return self.recursion.call(self, *recipe, arguments, *place, world);
                }
                self.each(arguments, |(arguments, world)| self.enter(*recipe, arguments, &world))
            }
            Op::Statistic(statistic, body) => self.with_operands(parts, world, &mut |level, world| {
                Ok(self.statistic(*statistic, body, level, world)?.certain(world))
            }),
        }
    }

    /// The places of the branches of a `choose`.
    pub fn picks(&self, weights: &[Value], world: &World) -> Flow<Odds<usize>> {
        let weights = weights.iter().map(|weight| world.number(weight)).collect::<Flow<Vec<Ratio>>>()?;
        Ok(self.weighted(weights.into_iter().enumerate().collect())?)
    }

    /// As much of the value as `variable` is read for.
    fn eval_for(&self, variable: VariableId, node: &Node, world: &World) -> Flow<Cases> {
        self.eval_wanted(self.core.wants[variable], node, world)
    }

    pub fn eval_wanted(&self, want: Want, node: &Node, world: &World) -> Flow<Cases> {
        if let Some(total) = self.brood(node, want)? {
            return Ok(Value::from(total).certain(world));
        }
        let cases = self.eval(node, world)?;
        let has_dice = cases.outcomes().any(|case| matches!(case.value, Value::Handful(_)));
        let cases = match want {
            Want::Nothing => cases.map(|case| Value::ZERO.within(&case.world)),
            Want::Total if has_dice => self.infer().totals(cases)?,
            _ => return Ok(cases),
        };
        self.tidy(cases, world.len())
    }

    pub fn with_values<T>(&self, names: &[VariableId], mut values: Vec<Value>, body: impl FnOnce() -> T) -> T {
        self.swap(names, &mut values);
        let result = body();
        self.swap(names, &mut values);
        result
    }

    fn swap(&self, names: &[VariableId], values: &mut [Value]) {
        let mut slots = self.slots.borrow_mut();
        for (&name, value) in names.iter().zip(values) {
            std::mem::swap(&mut slots[name], value);
        }
    }

    pub fn with_repeating<T>(&self, repeating: bool, body: impl FnOnce() -> T) -> T {
        let outer = self.repeating.replace(repeating);
        let result = body();
        self.repeating.set(outer);
        result
    }
}
