//! Writes down the equations of a game. Each statistic is an unknown, and so is the mean of each call that rolls.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bins::{Bin, Bins};
use super::strategy::{Decision, Label};
use super::sum::Sum;
use crate::chain::{Line, Rule, Term};
use crate::dice::{Face, symbol_has_no_size};
use crate::eval::core::{Node, Op, Place, Primitive, Want};
use crate::eval::infer::accepted;
use crate::eval::interpret::Interpreter;
use crate::eval::model::{Call, Cases, Flow, Value, World};
use crate::exact::{Map, Odds, Ratio};
use crate::solve::walk::{Method, Search, Walk, is_stand_in, out_of_reach};
use crate::support::context::Lease;
use crate::syntax::tree::{Statistic, VariableId};

/// The room that an unknown takes, with its equation and its call.
const BYTES_AN_UNKNOWN: u64 = 1200;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Unknown {
    /// That of a statistic's subject, with these values for its variables.
    Mean(Arc<Node>, Vec<Value>),
    /// The mean of a call that rolls.
    Draw(Call),
    /// The value of a call that rolls nothing, and leads back to itself through no statistic.
    Number(Call),
}

#[derive(Clone)]
pub enum StandIn {
    /// Perhaps with what it is called as an option.
    Sum(Sum, Option<Label>),
    /// Yes, if the flag is set for the sum's sign.
    Test(Sum, [bool; 3]),
}

pub struct Game<'a> {
    pub interpreter: &'a Interpreter<'a>,
    /// Whether a cycle of recipes belongs to it.
    owns: Rc<dyn Fn(usize) -> bool + 'a>,
    own_calls: Search<'a>,
    pub terms: RefCell<Vec<Term>>,
    /// With their terms.
    pub unknowns: RefCell<Map<Unknown, usize>>,
    /// Of the calls that roll nothing. `None` while it is being worked out.
    results: RefCell<FxHashMap<Call, Option<Held>>>,
    pub stand_ins: RefCell<Vec<StandIn>>,
    draws: Cell<u64>,
    /// Whether a call that rolls counts for less in some mean than the chance that it is made. The means may then
    /// settle although the process never stops.
    pub hides_calls: Cell<bool>,
    /// `None` if they are not to be told.
    pub decisions: RefCell<Option<Vec<Decision>>>,
    /// The call whose body is being walked.
    pub state: RefCell<Option<Call>>,
    /// That in which each unknown was met.
    states: RefCell<Vec<Option<Call>>>,
    /// `None` if large dice are played face by face.
    pub bins: RefCell<Option<Bins>>,
    /// The number of the unknown in hand.
    equation: Cell<usize>,
    lease: Lease<'a>,
}

/// A result that outlives the stand-ins of the equation in hand.
#[derive(Clone)]
enum Held {
    Known(Value),
    StandIn(StandIn),
}

impl<'a> Game<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>, owns: Box<dyn Fn(usize) -> bool + 'a>, explains: bool) -> Game<'a> {
        let (core, owns) = (interpreter.core, Rc::<dyn Fn(usize) -> bool>::from(owns));
        let is_own = owns.clone();
        let own_calls = Search::new(core, move |node| match node.op {
            Op::Call(recipe, _) if is_own(core.recipes[recipe].cycle) => Some(true),
            _ => None,
        });
        Game {
            interpreter,
            owns,
            own_calls,
            terms: RefCell::default(),
            unknowns: RefCell::default(),
            results: RefCell::default(),
            stand_ins: RefCell::default(),
            draws: Cell::new(0),
            hides_calls: Cell::new(false),
            decisions: RefCell::new(explains.then(Vec::new)),
            state: RefCell::default(),
            states: RefCell::default(),
            bins: RefCell::default(),
            equation: Cell::new(0),
            lease: interpreter.context.lease(),
        }
    }

    pub fn walk(&self, want: Want) -> Walk<'_> {
        Walk { interpreter: self.interpreter, method: self, want }
    }

    pub fn name_of(&self, call: &Call) -> String {
        call.written(self.interpreter.core, &self.interpreter.symbols.alphabet())
    }

    pub fn only_draws(&self) -> bool {
        self.unknowns.borrow().keys().all(|unknown| matches!(unknown, Unknown::Draw(_)))
    }

    /// Gives each unknown its equation, and finds those that it mentions.
    pub fn explore(&self) -> Flow<()> {
        let (walk, context) = (self.walk(Want::Total), self.interpreter.context);
        for index in 0.. {
            let Some((unknown, term)) = self.unknowns.borrow().get_index(index).map(|(it, term)| (it.clone(), *term))
            else {
                break;
            };
            context.check()?;
            if index % 4096 == 4095 {
                context.progress("finding states", index as u64, None);
            }
            self.stand_ins.borrow_mut().clear();
            self.equation.set(index + 1);
            let cases = match &unknown {
                Unknown::Mean(subject, variables) => {
                    self.state.replace(self.states.borrow_mut().get_mut(index).and_then(Option::take));
                    let eval = || self.interpreter.with_repeating(true, || walk.eval(subject, &World::EMPTY));
                    accepted(
                        self.interpreter.with_values(&subject.free, variables.clone(), eval)?,
                        &self.interpreter.journal,
                    )?
                }
                Unknown::Draw(call) => self.body(call, Want::Total)?,
                Unknown::Number(_) => continue,
            };
            let mean = self.mean(cases)?;
            self.terms.borrow_mut()[term] = Term::Line(mean);
        }
        Ok(())
    }

    /// What a call gives.
    pub fn enter(&self, call: &Call) -> Flow<Value> {
        if self.interpreter.core.recipes[call.recipe].random {
            return Ok(self.stand_in(Sum::of(self.unknown(Unknown::Draw(call.clone())), self.new_draw())));
        }
        let known = self.results.borrow().get(call).cloned();
        let held = match known {
            Some(Some(held)) => held,
            Some(None) => return Ok(self.stand_in(Sum::of(self.unknown(Unknown::Number(call.clone())), 0))),
            None => self.work_out(call)?,
        };
        Ok(match held {
            Held::Known(value) => value,
            Held::StandIn(stand_in) => self.keep(stand_in),
        })
    }

    fn work_out(&self, call: &Call) -> Flow<Held> {
        self.interpreter.context.check()?;
        self.lease.add(BYTES_AN_UNKNOWN / 2);
        self.results.borrow_mut().insert(call.clone(), None);
        let cases = self.body(call, Want::Dice)?;
        let value = &cases.only().ok_or_else(out_of_reach)?.value;
        let own = self.unknowns.borrow().get(&Unknown::Number(call.clone())).copied();
        let held = match (own, value) {
            (Some(term), _) => {
                self.terms.borrow_mut()[term] =
                    Term::Line(self.sum(&World::EMPTY.total(value)?, &World::EMPTY)?.line());
                Held::StandIn(StandIn::Sum(Sum::of(term, 0), None))
            }
            (None, Value::StandIn(index)) => Held::StandIn(match self.stand_ins.borrow()[*index].clone() {
                // Sums of sums would grow with each call.
                StandIn::Sum(sum, _) if sum.shares.len() > 1 => {
                    StandIn::Sum(Sum::of(self.add(Term::Line(sum.line())), 0), None)
                }
                StandIn::Sum(sum, _) => StandIn::Sum(sum, None),
                test => test,
            }),
            _ if is_stand_in(value) => return Err(out_of_reach()),
            _ => Held::Known(value.clone()),
        };
        self.results.borrow_mut().insert(call.clone(), Some(held.clone()));
        Ok(held)
    }

    fn body(&self, call: &Call, want: Want) -> Flow<Cases> {
        let outer = self.state.replace(self.decisions.borrow().is_some().then(|| call.clone()));
        let cases = self.walk(want).body(call);
        self.state.replace(outer);
        cases
    }

    fn unknown(&self, unknown: Unknown) -> usize {
        *self.unknowns.borrow_mut().entry(unknown).or_insert_with(|| {
            self.lease.add(BYTES_AN_UNKNOWN);
            if self.decisions.borrow().is_some() {
                self.states.borrow_mut().push(self.state.borrow().clone());
            }
            self.add(Term::Line(Ratio::ZERO.into()))
        })
    }

    pub fn add(&self, term: Term) -> usize {
        let mut terms = self.terms.borrow_mut();
        terms.push(term);
        terms.len() - 1
    }

    fn new_draw(&self) -> u64 {
        self.draws.update(|draws| draws + 1);
        self.draws.get()
    }

    pub fn keep(&self, stand_in: StandIn) -> Value {
        let mut stand_ins = self.stand_ins.borrow_mut();
        stand_ins.push(stand_in);
        Value::StandIn(stand_ins.len() - 1)
    }

    pub fn stand_in(&self, sum: Sum) -> Value {
        self.keep(StandIn::Sum(sum, None))
    }

    /// A value as a number.
    pub fn sum(&self, value: &Value, world: &World) -> Flow<Sum> {
        let Value::StandIn(index) = value else {
            let is_number = matches!(value, Value::Plain(_) | Value::Open(_)) && value.length().is_none();
            return if is_number { Ok(world.face(value)?.plain_number()?.into()) } else { Err(out_of_reach()) };
        };
        let stand_in = self.stand_ins.borrow()[*index].clone();
        Ok(match stand_in {
            StandIn::Sum(sum, _) => sum,
            StandIn::Test(test, signs) => {
                let truths = [Ratio::ONE, Ratio::ZERO].map(Line::from);
                Sum::of(self.add(Term::Choice(Rule::If(test.line().into(), signs), truths.into())), 0)
            }
        })
    }

    /// The term for cases that are one number.
    pub fn certain(&self, cases: &Cases) -> Flow<usize> {
        let is_sum = |index: usize| matches!(self.stand_ins.borrow()[index], StandIn::Sum(..));
        let case = cases.only().filter(|case| matches!(case.value, Value::StandIn(index) if is_sum(index)));
        let sum = self.sum(&case.ok_or_else(out_of_reach)?.value, &World::EMPTY)?;
        if sum.is_certain() { Ok(self.add(Term::Line(sum.line()))) } else { Err(out_of_reach()) }
    }

    /// Of totals that stand on their own.
    fn mean(&self, cases: Cases) -> Flow<Line> {
        let (mut constant, mut terms, mut calls) = (Ratio::ZERO, Vec::new(), Vec::new());
        for (case, chance) in cases.chances() {
            let sum = match case.value {
                _ if !chance.is_number() => return Err(symbol_has_no_size().into()),
                Value::Open(_) => Face::Number(self.interpreter.infer().mean_power(&Odds::certain(case.clone()), 1)?)
                    .plain_number()?
                    .into(),
                _ => self.sum(&case.value, &case.world)?,
            };
            constant += sum.constant * &chance;
            for share in sum.shares {
                terms.push((share.term, share.factor * &chance));
                calls.extend((share.draw != 0).then(|| (share.term, chance.clone())));
            }
        }
        let mean = Line::gathered(constant, terms);
        let is_hidden = |(term, chance): &(usize, Ratio)| {
            !mean.terms.binary_search_by_key(term, |it| it.0).is_ok_and(|place| mean.terms[place].1.abs() >= *chance)
        };
        self.hides_calls.update(|hides| hides || Line::gathered(Ratio::ZERO, calls).terms.iter().any(is_hidden));
        Ok(mean)
    }

    /// The cases of a node that has no part in the game, with a stand-in for each bin if it is a large die.
    fn outside(&self, walk: Walk, node: &Node, world: &World) -> Flow<Cases> {
        let mut bins = self.bins.borrow_mut();
        let is_total = node.is_random && world.is_empty() && (walk.want == Want::Total || node.is_total());
        let Some(bins) = bins.as_mut().filter(|_| is_total) else { return walk.exactly(node, world) };
        let roll = || (node.id, Vec::from_iter(node.free.iter().map(|&free| self.interpreter.get(free))));
        let die = match bins.has_dice().then(|| bins.die_of(&roll())).flatten() {
            Some(die) => die,
            None => match walk.exactly(node, world)? {
                cases if Bins::suit(&cases) => bins.add_die(roll(), cases),
                cases => return Ok(cases),
            },
        };
        Ok(bins.of(self.equation.get(), die).relabel(|bin: Bin| {
            let term = self.add(Term::Line(bin.mean.clone().into()));
            bins.play(term, bin);
            self.stand_in(Sum::of(term, 0)).alone()
        }))
    }

    fn statistic(&self, subject: &Arc<Node>) -> Flow<Value> {
        let variables = self.interpreter.known(subject, &World::EMPTY)?;
        if variables.iter().any(is_stand_in) {
            let cases = accepted(self.walk(Want::Total).eval(subject, &World::EMPTY)?, &self.interpreter.journal)?;
            return Ok(self.stand_in(Sum::of(self.add(Term::Line(self.mean(cases)?)), 0)));
        }
        Ok(match self.interpreter.solved_value(subject, &World::EMPTY)? {
            Some(value) => value.into(),
            None => self.stand_in(Sum::of(self.unknown(Unknown::Mean(subject.clone(), variables)), 0)),
        })
    }
}

impl Method for Game<'_> {
    fn whole(&self, walk: Walk, node: &Node, world: &World) -> Flow<Option<Cases>> {
        match &node.op {
            _ if !self.own_calls.holds(node) && !walk.has_stand_ins(node) => self.outside(walk, node, world).map(Some),
            Op::Statistic(Statistic::Mean | Statistic::Chance, subject) => {
                walk.apart(subject, world, &|| Ok(self.statistic(subject)?.certain(&World::EMPTY))).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn call(&self, _: Walk, call: Call, _: Place) -> Flow<Cases> {
        if !(self.owns)(self.interpreter.core.recipes[call.recipe].cycle) || call.arguments.iter().any(is_stand_in) {
            return Err(out_of_reach());
        }
        Ok(self.enter(&call)?.certain(&World::EMPTY))
    }

    fn apply(&self, node: &Node, primitive: &Primitive, operands: &[Value], world: &World) -> Flow<Cases> {
        Ok(self.operate(node, primitive, operands, world)?.certain(world))
    }

    fn branch(&self, walk: Walk, node: &Node, condition: usize, world: &World) -> Flow<Cases> {
        let StandIn::Test(test, signs) = self.stand_ins.borrow()[condition].clone() else { return Err(out_of_reach()) };
        walk.apart(node, world, &|| {
            let [yes, no] = [1, 2].map(|branch| walk.wanting(Want::Total).eval(&node.parts[branch], &World::EMPTY));
            let (yes, no) = (yes?, no?);
            if yes.outcomes().chain(no.outcomes()).any(|case| case.value == Value::Rejected) {
                return Err(out_of_reach());
            }
            let is_certain = |cases: &Cases| match cases.only().map(|case| &case.value) {
                Some(&Value::StandIn(index)) => {
                    !matches!(&self.stand_ins.borrow()[index], StandIn::Sum(it, _) if !it.is_certain())
                }
                value => matches!(value, Some(Value::Plain(_))),
            };
            let draw = if is_certain(&yes) && is_certain(&no) { 0 } else { self.new_draw() };
            let options = [self.mean(yes)?, self.mean(no)?];
            let term = self.add(Term::Choice(Rule::If(test.clone().line().into(), signs), options.into()));
            self.note(node, term, [1, 2].map(|branch| Label::Text(node.parts[branch].span)), None);
            Ok(self.stand_in(Sum::of(term, draw)).certain(&World::EMPTY))
        })
    }

    fn option(&self, variable: VariableId, made: Value, world: &World) -> Flow<Value> {
        let sum = self.sum(&world.total(&made)?, world)?;
        Ok(self.keep(StandIn::Sum(sum, Some(Label::Member(variable, self.interpreter.get(variable))))))
    }
}
