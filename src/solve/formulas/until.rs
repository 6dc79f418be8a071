//! An `until` as a system. A step makes one roll, and then either the rule holds and the rest of the question is evaluated, or
//! the rolls go on from another state. Each reading that is asked for gets a tracker, and the steps are traced again.

use std::cell::RefCell;

use super::classes::{Classes, Novelty};
use super::dice::Held;
use super::law::Laws;
use super::path::{Path, Scope};
use super::system::{State, System, Unknowns};
use super::trackers::{Memory, Reading, Role, Trackers};
use super::{Break, Traced, stuck};
use crate::dice::{Face, Reading as Pattern};
use crate::eval::core::{Node, Op, Primitive, TestForm, Want};
use crate::eval::model::{Halt, Value, World};
use crate::exact::Ratio;
use crate::symbolic::region::Fact;
use crate::syntax::tree::{Comparison, Function, VariableId};

/// So often the steps are traced again.
const MOST_ATTEMPTS: usize = 200;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Filter {
    tests: Vec<TestForm>,
    wanted: bool,
    operands: Vec<Value>,
}

/// One step of the `until` that is being followed.
pub struct Running<'a> {
    pub site: usize,
    pub trackers: &'a RefCell<Trackers>,
    pub classes: &'a RefCell<Classes>,
    unknowns: &'a Unknowns<Vec<Memory>>,
    state: &'a [Memory],
    /// The path's roll, and each tracker's value after it.
    rolled: RefCell<Option<(Value, Vec<Ratio>)>>,
}

impl Scope<'_> {
    /// The laws of a node that has this `until` in it.
    pub fn by_rolls(&self, node: &Node, until: &Node) -> Traced<Laws> {
        let tracer = self.tracer;
        let trackers = RefCell::new(Trackers::new(self));
        let classes = RefCell::default();
        let mut unknowns = Unknowns::new();
        for _ in 0..MOST_ATTEMPTS {
            let (totals, counter) = (trackers.borrow().totals(), trackers.borrow().counter);
            let (state, at_start) = trackers.borrow().start();
            unknowns.functions.take();
            let start = unknowns.law(tracer, state, &Ratio::ZERO, &at_start)?;
            let steps = unknowns.steps(tracer, &totals, &mut |state| {
                let running = Running {
                    site: until.id,
                    trackers: &trackers,
                    classes: &classes,
                    unknowns: &unknowns,
                    state,
                    rolled: None.into(),
                };
                let region = self.region.with(&trackers.borrow().assumed(state)).expect("totals are new letters");
                let scope =
                    Scope { region, depth: self.depth + 1, lists_dice: true, running: Some(&running), ..self.clone() };
                let laws = scope.add_up(&mut |path| path.step(node, &running))?;
                trackers.borrow_mut().adapt(&laws, &scope.region)?;
                let without_totals = |mut cell: super::path::Cell<_>| {
                    cell.region = totals.iter().fold(cell.region, |region, &total| region.without(total));
                    cell
                };
                Ok(laws.iter().cloned().map(without_totals).collect())
            });
            match steps {
                Ok(Some(steps)) => {
                    let (trackers, functions) = (trackers.borrow(), unknowns.functions.take());
                    let state = |(laws, memory): (Laws, &Vec<Memory>)| State {
                        laws,
                        subject: "the result".into(),
                        condition: trackers.written(memory),
                    };
                    let states = steps.into_iter().zip(unknowns.states.borrow().iter()).map(state).collect();
                    let system = System { counter, meaning: trackers.meaning(), totals, functions, states };
                    return self.solve(&system, &start);
                }
                Ok(None) => {}
                Err(Break::Retrack) => unknowns = Unknowns::new(),
                Err(other) => return Err(other),
            }
        }
        Err(stuck("this `until` keeps track of too much"))
    }
}

impl Path<'_> {
    pub fn is_running(&self, node: &Node) -> bool {
        self.scope
            .running
            .is_some_and(|running| self.scope.tracer.sites_in(node).iter().any(|site| site.id == running.site))
    }

    fn step(&mut self, node: &Node, running: &Running) -> Traced<super::law::Law> {
        running.rolled.take();
        let law = match self.eval(node, Want::Total) {
            Err(Break::Onward) => {
                let (_, values) = running.rolled.take().expect("a roll has been made");
                let (state, place, totals) = running.trackers.borrow_mut().after(self, values)?;
                running.unknowns.law(self.scope.tracer, state, &place, &totals)?
            }
            value => {
                let (trackers, mut value) = (running.trackers.borrow(), value?);
                let others = [&trackers.totals()[..], &[trackers.counter]].concat();
                if let Some(number) = value
                    .as_number()
                    .filter(|it| self.has_few_values(it) && !others.iter().any(|&own| it.mentions(own)))
                {
                    value = self.exactly(number)?.into();
                }
                self.measured(value, &others)?
            }
        };
        running.classes.borrow_mut().watch(self, &mut running.trackers.borrow_mut(), &law)?;
        Ok(law)
    }

    /// The rolls, if the next one ends them.
    pub fn next_roll(&mut self, node: &Node, variable: VariableId, condition: &Node) -> Traced<Value> {
        let tracer = self.scope.tracer;
        tracer.has_sizes.set(true);
        let Some(running) = self.scope.running.filter(|running| running.site == node.id) else {
            if node.parts[0].function() != Some(Function::Deal) {
                tracer.sites.borrow_mut().insert(node.id);
            }
            return Err(stuck("these rolls cannot be followed with a symbol in them"));
        };
        if self.weight != Ratio::ONE || !self.letters.is_empty() || running.rolled.borrow().is_some() {
            return Err(stuck("other dice are rolled before this `until`, and read with it"));
        }
        let roll = self.eval(&node.parts[0], Want::Dice)?;
        let total = self.total(roll.clone())?;
        let face = World::EMPTY.face(&total).map_err(Halt::into_error)?.member();
        let before = running.trackers.borrow().values(running.state);
        let novelty = self.novelty(running, &face, &before)?;
        let readings = running.trackers.borrow().readings();
        let after = readings.iter().zip(before).map(|(reading, before)| self.updated(reading, before, &face, &novelty));
        running.rolled.replace(Some((roll, after.collect::<Traced<_>>()?)));
        self.held.push(Held::Rolls(Vec::new()));
        let rolls = Value::StandIn(self.held.len() - 1);
        let stops = self.with(&[variable], vec![rolls.clone()], |path| path.eval(condition, Want::Total))?.truth()?;
        if stops { Ok(rolls) } else { Err(Break::Onward) }
    }

    fn updated(&mut self, reading: &Reading, before: Ratio, face: &Face, novelty: &Novelty) -> Traced<Ratio> {
        let one_if = |holds: bool| Ratio::whole(holds.into());
        Ok(match reading {
            Reading::Count(filters) => before + one_if(self.is_kept(face, filters)?),
            Reading::Sum(filters) if self.is_kept(face, filters)? => before + face.number()?,
            Reading::Sum(_) => before,
            Reading::Seen(class) => before + one_if(novelty.class == *class && novelty.is_new),
            Reading::Previous => Ratio::from(novelty.class as u64 + 1),
            Reading::Streak => Ratio::ONE + before * one_if(novelty.is_previous),
            Reading::Repeats if novelty.is_new || before.is_zero() => before + one_if(!novelty.is_new),
            Reading::Repeats => return Err(stuck("faces are followed only up to the first that comes again")),
            Reading::Ends(pattern) => {
                let (matched, mut now) = (before.as_i64().expect("it is listed") << 1 | 1, 0);
                for (place, wanted) in pattern.iter().enumerate().filter(|(place, _)| matched >> place & 1 == 1) {
                    now |= i64::from(self.compare(Comparison::Equal, &Value::Plain(face.clone()), wanted)?) << place;
                }
                Ratio::whole(now)
            }
        })
    }

    pub fn is_kept(&mut self, face: &Face, filters: &[Filter]) -> Traced<bool> {
        filters
            .iter()
            .try_fold(true, |all, it| Ok(all && self.passes(face, &it.tests, &mut it.operands.iter())? == it.wanted))
    }

    fn tracked(&self, running: &Running, reading: Reading, role: Role) -> Traced<Ratio> {
        let place = running.trackers.borrow_mut().place_of(self.scope.tracer, reading, role)?;
        Ok(running.rolled.borrow().as_ref().expect("a roll has been made").1[place].clone())
    }

    /// `None` unless the first operand is the rolls of the `until` in hand.
    pub fn read_rolls(&mut self, primitive: &Primitive, operands: &[Value]) -> Traced<Option<Value>> {
        use Function::*;
        let (Some(running), [Value::StandIn(index), operands @ ..]) = (self.scope.running, operands) else {
            return Ok(None);
        };
        let Held::Rolls(mut filters) = self.held[*index].clone() else { return Ok(None) };
        let mut letters = running.trackers.borrow().totals();
        letters.extend(self.letters.iter().map(|letter| letter.0).chain([running.trackers.borrow().counter]));
        let varies = |operand: &Value| letters.iter().any(|&letter| self.scope.tracer.depends_on(operand, letter));
        if operands.iter().any(|operand| matches!(operand, Value::StandIn(_)) || varies(operand)) {
            return Err(stuck("this compares the rolls of an `until` with other rolls"));
        }
        let number = match primitive {
            Primitive::Keep(tests, wanted) => {
                filters.push(Filter { tests: tests.clone(), wanted: *wanted, operands: operands.to_vec() });
                self.held.push(Held::Rolls(filters));
                return Ok(Some(Value::StandIn(self.held.len() - 1)));
            }
            Primitive::Function(Last) if operands.is_empty() => {
                return Ok(running.rolled.borrow().as_ref().map(|it| it.0.clone()));
            }
            Primitive::Function(Ends) if operands.len() < 60 => {
                let matched = self.tracked(running, Reading::Ends(operands.to_vec()), Role::Listed)?;
                return Ok(Some((matched.as_i64().is_some_and(|matched| matched >> (operands.len() - 1) == 1)).into()));
            }
            Primitive::Total => self.tracked(running, Reading::Sum(filters), Role::TOTAL)?,
            Primitive::Function(Size) => self.tracked(running, Reading::Count(filters), Role::TOTAL)?,
            Primitive::Function(Streak) => self.streak(running)?,
            Primitive::Function(Read(Pattern::Distinct)) => {
                let classes = running.classes.borrow_mut().passing(filters)?;
                classes
                    .into_iter()
                    .map(|class| self.tracked(running, Reading::Seen(class), Role::Listed))
                    .sum::<Traced<_>>()?
            }
            Primitive::Function(Read(Pattern::LargestSet | Pattern::Sets)) | Primitive::Repeats
                if filters.is_empty() =>
            {
                running.classes.borrow_mut().passing(filters)?;
                let place =
                    running.trackers.borrow_mut().place_of(self.scope.tracer, Reading::Repeats, Role::Listed)?;
                if matches!(primitive, Primitive::Repeats) && running.state[place] != Memory::Exactly(Ratio::ZERO) {
                    return Err(stuck("faces are followed only up to the first that comes again"));
                }
                let is_sets = matches!(primitive, Primitive::Function(Read(Pattern::Sets)));
                self.tracked(running, Reading::Repeats, Role::Listed)? + Ratio::whole((!is_sets).into())
            }
            _ => return Err(stuck("this reading of an `until` does not treat the faces of a class alike")),
        };
        Ok(Some(number.into()))
    }

    fn streak(&self, running: &Running) -> Traced<Ratio> {
        self.tracked(running, Reading::Previous, Role::Listed)?;
        self.tracked(running, Reading::Streak, Role::TOTAL)
    }

    /// `last(r) == previous(r)` asks whether there is a streak. `None` for any other node.
    pub fn repeats_previous(&mut self, node: &Node) -> Traced<Option<bool>> {
        let (Op::Primitive(Primitive::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual))), Some(running)) =
            (&node.op, self.scope.running)
        else {
            return Ok(None);
        };
        let is_pair = |last: &Node, previous: &Node| {
            let is_last =
                |it: &Node| it.function() == Some(Function::Last) && it.parts.len() == 1 && it.free == previous.free;
            matches!(previous.op, Op::Primitive(Primitive::PreviousTotal)) && last.totalled().is_some_and(is_last)
        };
        if !is_pair(&node.parts[0], &node.parts[1]) && !is_pair(&node.parts[1], &node.parts[0]) {
            return Ok(None);
        }
        let (form, _) = self.form(&(self.streak(running)? - Ratio::whole(2)))?;
        Ok(Some(self.holds(&Fact::natural(form))? == (*comparison == Comparison::Equal)))
    }
}
