//! Plays a program once, as people at a table would. The table keeps the names' values, and counts the steps.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::dice::Die;
use super::number::Number;
use super::roll::Throw;
use super::value::{Face, Rolls, Value};
use crate::program::Program;
use crate::support::context::Context;
use crate::support::error::{Cause, Error, Result};
use crate::support::hint::Remedy;
use crate::support::stack::deep;
use crate::syntax::tree::{Binding, Expr, ExprKind, Function, VariableId, VariableKind};

/// A trial is cut off after this many steps. A step is a die rolled or read, or an operation.
pub const MOST_STEPS: u64 = 10_000_000;
/// `stops` takes what has not ended after this many steps to go on for ever.
pub const PATIENCE: u64 = 10_000;
/// It is also cut off once this many operations wait for one another.
const DEEPEST: u32 = 500_000;
/// About what one waiting operation takes of the stack, which no memory meter sees.
const BYTES_A_LEVEL: u128 = 600;
const STEPS_BETWEEN_CHECKS: u64 = 1 << 14;

/// Why a trial has no result.
#[derive(Debug)]
pub enum TrialEnd {
    Error(Error),
    CutOff,
}

impl From<Error> for TrialEnd {
    fn from(error: Error) -> TrialEnd {
        TrialEnd::Error(error)
    }
}

pub type Play<T> = Result<T, TrialEnd>;

/// Values for the names that an expression takes from around it.
pub type Known<'a> = Vec<(VariableId, Value<'a>)>;

/// What decides everything that the program's text does not.
pub trait Randomness<'a> {
    /// A number under `bound`, each equally likely.
    fn below(&mut self, bound: u64) -> Play<u64>;
    /// The place of one of these weights. None is negative, and some are positive.
    fn pick(&mut self, weights: &[Number]) -> Play<usize>;
    /// The value of a statistic.
    fn statistic(&mut self, statistic: &'a Expr, known: Known<'a>) -> Play<Face<'a>>;
}

pub struct Table<'a, L> {
    pub randomness: L,
    pub program: &'a Program,
    context: &'a Context,
    /// A top-level `let` is rolled when it is first needed.
    pub(super) values: Vec<Option<Value<'a>>>,
    rolled: Vec<VariableId>,
    /// The names of the running recipes and blocks, each with the value that it hides.
    hidden: Vec<(VariableId, Option<Value<'a>>)>,
    steps: u64,
    most_steps: u64,
    next_check: u64,
    depth: u32,
    /// The listed dice and handfuls met so far, by address: `None` for those that may differ from use to use.
    pub(super) fixed_dice: FxHashMap<*const Expr, Option<Rc<Die<'a>>>>,
    pub(super) fixed_handfuls: FxHashMap<*const Expr, Option<Value<'a>>>,
    /// Whether each listed die has a roll among its faces.
    pub(super) rolled_dice: FxHashMap<*const Expr, bool>,
    outer_names: FxHashMap<*const Expr, Vec<VariableId>>,
    /// The dice as they fall, if someone is watching.
    pub throws: Option<Vec<Throw>>,
}

impl<'a, L: Randomness<'a>> Table<'a, L> {
    pub fn new(program: &'a Program, context: &'a Context, known: &Known<'a>, randomness: L) -> Self {
        let mut values = vec![None; program.tree.variables.len()];
        let symbols = program.settings.iter().map(|(symbol, value)| (*symbol, Number::from(value).into()));
        for (variable, value) in symbols.chain(known.iter().cloned()) {
            values[variable] = Some(value);
        }
        Table {
            randomness,
            program,
            context,
            values,
            rolled: Vec::new(),
            hidden: Vec::new(),
            steps: 0,
            most_steps: MOST_STEPS,
            next_check: STEPS_BETWEEN_CHECKS,
            depth: 0,
            fixed_dice: FxHashMap::default(),
            fixed_handfuls: FxHashMap::default(),
            rolled_dice: FxHashMap::default(),
            outer_names: FxHashMap::default(),
            throws: None,
        }
    }

    /// Plays from the start. There is no result where the condition fails.
    pub fn trial(&mut self, subject: &'a Expr, given: Option<&'a Expr>) -> Play<Option<Face<'a>>> {
        self.restart();
        self.attempt(subject, given)
    }

    /// As [`Table::trial`], but the top-level `let`s and the steps taken stand.
    pub fn attempt(&mut self, subject: &'a Expr, given: Option<&'a Expr>) -> Play<Option<Face<'a>>> {
        if given.map_or(Ok(true), |given| self.truth(given))? { self.total(subject).map(Some) } else { Ok(None) }
    }

    pub fn restart(&mut self) {
        self.pick_up();
        self.next_check = self.next_check.saturating_sub(std::mem::take(&mut self.steps));
    }

    /// Forgets the top-level `let`s.
    pub fn pick_up(&mut self) {
        self.leave(0);
        for variable in self.rolled.drain(..) {
            self.values[variable] = None;
        }
    }

    /// Gives `for` variables other values. Only the top-level `let`s that depend on them are rolled again.
    pub fn know(&mut self, known: &Known<'a>) {
        let tree = &self.program.tree;
        let follows = |rolled: &mut VariableId| {
            let parts = tree.top_level(*rolled).into_iter().flat_map(|binding| binding.parts());
            let mut used = tree.reached(parts, Expr::all).filter_map(Expr::variable);
            !known.is_empty() && used.any(|variable| known.iter().any(|(swept, _)| *swept == variable))
        };
        for stale in self.rolled.extract_if(.., follows) {
            self.values[stale] = None;
        }
        for (variable, value) in known {
            self.values[*variable] = Some(value.clone());
        }
        self.fixed_dice.clear();
        self.fixed_handfuls.clear();
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: u64) -> Play<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps < self.next_check { Ok(()) } else { self.check() }
    }

    #[cold]
    fn check(&mut self) -> Play<()> {
        self.context.reserve(u128::from(self.depth) * BYTES_A_LEVEL, "the simulation")?;
        if self.steps >= self.most_steps {
            return Err(TrialEnd::CutOff);
        }
        self.next_check = (self.steps + STEPS_BETWEEN_CHECKS).min(self.most_steps);
        Ok(())
    }

    /// Asks for room for this many dice, and counts a step for each.
    #[inline]
    pub(super) fn make_room(&mut self, dice: u64) -> Play<()> {
        self.spend(dice)?;
        if dice > STEPS_BETWEEN_CHECKS {
            self.context.reserve(u128::from(dice) * 64, "the simulation")?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn descend(
        &mut self,
        expr: &'a Expr,
        work: impl FnOnce(&mut Self, &'a Expr) -> Play<Value<'a>>,
    ) -> Play<Value<'a>> {
        self.spend(1)?;
        self.depth += 1;
        let result = match self.depth {
            DEEPEST => Err(TrialEnd::CutOff),
            depth if depth % 16 == 0 => deep(|| work(self, expr)),
            _ => work(self, expr),
        };
        self.depth -= 1;
        result.map_err(|halt| if let TrialEnd::Error(error) = halt { error.at(expr.span).into() } else { halt })
    }

    /// Goes through branches, blocks and calls in a loop, so that a recipe that ends by calling takes no stack.
    #[inline(never)]
    pub(super) fn follow(&mut self, mut expr: &'a Expr) -> Play<Value<'a>> {
        let scope = self.hidden.len();
        let value = 'next: loop {
            self.spend(1)?;
            expr = match &expr.kind {
                ExprKind::If(branches, otherwise) => {
                    for (condition, branch) in branches {
                        if self.truth(condition)? {
                            expr = branch;
                            continue 'next;
                        }
                    }
                    otherwise
                }
                ExprKind::Choose(branches) => {
                    let weights = self.weights(branches.iter().map(|(weight, _)| weight), expr)?;
                    &branches[self.randomness.pick(&weights)?].1
                }
                ExprKind::Block(bindings, value) => {
                    for binding in bindings {
                        self.hidden.push((binding.variable, self.values[binding.variable].take()));
                        self.bind(binding)?;
                    }
                    value
                }
                ExprKind::Call(recipe, arguments) => {
                    let mut values = SmallVec::<[Value<'a>; 4]>::new();
                    for argument in arguments {
                        values.push(self.value(argument)?);
                    }
                    let recipe = &self.program.tree.recipes[*recipe];
                    self.leave(scope);
                    for (&parameter, value) in recipe.parameters.iter().zip(values) {
                        self.hidden.push((parameter, self.values[parameter].replace(value)));
                    }
                    &recipe.body
                }
                _ => break self.value(expr)?,
            };
        };
        self.leave(scope);
        Ok(value)
    }

    /// The value of `body`, while the variable has this one.
    pub(super) fn with(&mut self, variable: VariableId, value: Value<'a>, body: &'a Expr) -> Play<Value<'a>> {
        let scope = self.hidden.len();
        self.hidden.push((variable, self.values[variable].replace(value)));
        let value = self.value(body)?;
        self.leave(scope);
        Ok(value)
    }

    /// Whether `expr` ends within `PATIENCE` steps.
    #[inline(never)]
    pub(super) fn stops(&mut self, expr: &'a Expr) -> Play<bool> {
        let (scope, outer) = (self.hidden.len(), self.most_steps);
        self.most_steps = outer.min(self.steps + PATIENCE);
        self.next_check = self.next_check.min(self.most_steps);
        let result = self.value(expr);
        let is_own_limit = std::mem::replace(&mut self.most_steps, outer) < outer && self.steps >= self.next_check;
        self.leave(scope);
        match result {
            Err(TrialEnd::CutOff) if is_own_limit => Ok(false),
            Err(TrialEnd::Error(error)) if error.cause() == Some(Cause::NeverStops) => Ok(false),
            result => result.map(|_| true),
        }
    }

    fn leave(&mut self, scope: usize) {
        for (variable, value) in self.hidden.drain(scope..).rev() {
            self.values[variable] = value;
        }
    }

    fn bind(&mut self, Binding { variable, roll, until }: &'a Binding) -> Play<()> {
        let Some(until) = until else {
            self.values[*variable] = Some(self.value(roll)?);
            return Ok(());
        };
        let mut deck = match &roll.kind {
            ExprKind::Function(Function::Deal, deck) => Some(self.value(&deck[0])?.handful().into_owned()),
            _ => None,
        };
        self.values[*variable] = Some(Value::Rolls(Arc::new(Rolls::default())));
        loop {
            let latest = if let Some(deck) = &mut deck { self.deal(roll, deck)? } else { self.value(roll)? };
            let Some(Value::Rolls(rolls)) = &mut self.values[*variable] else { unreachable!("it was just set") };
            Arc::make_mut(rolls).push(latest).map_err(|error| error.at(roll.span))?;
            self.spend(1)?;
            if self.truth(until)? {
                return Ok(());
            }
        }
    }

    #[inline(never)]
    pub(super) fn roll_top_level(&mut self, variable: VariableId) -> Play<Value<'a>> {
        let tree = &self.program.tree;
        let Ok(place) = tree.lets.binary_search_by_key(&variable, |binding| binding.variable) else {
            let name = &tree.variables[variable].name;
            let error = Error::bad_input(format!("the symbol `{name}` needs a value before dice can be rolled"));
            return Err(error.with_help(Remedy::ValueFor(name.clone()).advise("give it one, as in {}")).into());
        };
        self.rolled.push(variable);
        self.bind(&tree.lets[place])?;
        Ok(self.values[variable].clone().expect("it was just bound"))
    }

    #[inline(never)]
    pub(super) fn statistic(&mut self, statistic: &'a Expr) -> Play<Face<'a>> {
        let program = self.program;
        let names = self.outer_names.entry(statistic).or_insert_with(|| outer_names(program, statistic));
        let known: Known<'a> = names.iter().filter_map(|&name| Some((name, self.values[name].clone()?))).collect();
        self.make_room(known.iter().fold(0, |dice, (_, value)| value.handful().size().saturating_add(dice)))?;
        self.randomness.statistic(statistic, known)
    }

    /// Whether `expr` comes to the same in every trial, as far as a glance tells.
    pub(super) fn is_fixed(&self, expr: &Expr) -> bool {
        expr.all().all(|part| match part.kind {
            ExprKind::Variable(variable) => {
                matches!(self.program.tree.variables[variable].kind, VariableKind::Sweep | VariableKind::Symbol)
            }
            ExprKind::Call(..) | ExprKind::Statistic { .. } => false,
            _ => !part.is_roll(),
        })
    }
}

/// The parameters, `for` variables and names of blocks that `expr` takes from around it.
fn outer_names(program: &Program, expr: &Expr) -> Vec<VariableId> {
    let is_swept = |&variable: &VariableId| program.tree.variables[variable].kind == VariableKind::Sweep;
    let mut names = Vec::from_iter(program.tree.reached([expr], Expr::all).filter_map(Expr::variable).filter(is_swept));
    let mut own = Vec::new();
    for part in expr.all() {
        match &part.kind {
            ExprKind::Variable(variable) => names.push(*variable),
            ExprKind::Each { variable, .. } => own.push(*variable),
            ExprKind::Block(bindings, _) => own.extend(bindings.iter().map(|binding| binding.variable)),
            _ => {}
        }
    }
    names.sort_unstable();
    names.dedup();
    let top_level =
        |name: usize| matches!(program.tree.variables[name].kind, VariableKind::Global | VariableKind::Symbol);
    names.retain(|&name| !own.contains(&name) && !top_level(name));
    names
}
