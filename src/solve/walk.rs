//! Takes a node apart where the interpreter cannot evaluate it whole. A *method* says what becomes of recursion and of the
//! numbers that it keeps stand-ins for. Chance may be *lost* on the way: it has not been followed, or never comes to an end.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::eval::core::{Core, Gather, Node, Op, Place, Primitive, Rework, Want};
use crate::eval::interpret::Interpreter;
use crate::eval::model::{Call, Case, Cases, Die, Flow, Halt, Handful, Value, World, natural};
use crate::exact::{Odds, Ratio};
use crate::support::error::Error;
use crate::support::stack::deep;
use crate::syntax::tree::{Function, Operator, VariableId};

pub trait Method {
    /// The cases of a node that is not to be taken apart.
    fn whole(&self, walk: Walk, node: &Node, world: &World) -> Flow<Option<Cases>>;

    /// Of a recursive recipe.
    fn call(&self, walk: Walk, call: Call, place: Place) -> Flow<Cases>;

    /// The node's operation, where an operand is a stand-in or the result is no fraction.
    fn apply(&self, _: &Node, _: &Primitive, _: &[Value], _: &World) -> Flow<Cases> {
        Err(out_of_reach())
    }

    /// The cases of an `if` whose condition is this stand-in.
    fn branch(&self, _: Walk, _: &Node, _condition: usize, _: &World) -> Flow<Cases> {
        Err(out_of_reach())
    }

    /// The places of the branches of a `choose` that has a stand-in among its weights.
    fn picks(&self, _weights: &[Value], _: &World) -> Flow<Odds<Option<usize>>> {
        Err(out_of_reach())
    }

    /// What a comprehension that looks for the best has made of the variable's present value.
    fn option(&self, _: VariableId, made: Value, _: &World) -> Flow<Value> {
        Ok(made)
    }
}

/// The refusal that stands is the one which the method was to get past.
pub fn out_of_reach() -> Halt {
    Error::not_exact("this has no exact value, and no bounds can be put on it").into()
}

pub fn lost() -> Case {
    Value::Lost.alone()
}

/// The cases that are not lost, and the chance of those.
pub fn kept(cases: Cases) -> (Cases, Ratio) {
    cases.only_where(|case| case.value != Value::Lost)
}

/// The cases, which come up only with this chance.
pub fn thinned(cases: Cases, chance: &Ratio) -> Cases {
    let rest = (lost(), &cases.total * (chance.denominator() - chance.numerator()));
    Odds::merged(cases.rows.into_iter().map(|(case, weight)| (case, weight * chance.numerator())).chain([rest]))
}

/// Brings in cases that were worked out on their own.
pub fn grafted(cases: Cases, world: &World) -> Cases {
    cases.relabel(|case| if case.value == Value::Lost { case } else { world.graft(case) })
}

pub fn is_stand_in(value: &Value) -> bool {
    match value {
        Value::Tuple(parts) => parts.iter().any(is_stand_in),
        _ => matches!(value, Value::StandIn(_)),
    }
}

/// Remembers which nodes hold something that is looked for, themselves or in the recipes that they call.
pub struct Search<'a> {
    core: &'a Core,
    finds: Finds<'a>,
    found: RefCell<FxHashMap<usize, bool>>,
}

/// `None` looks inside.
type Finds<'a> = Box<dyn Fn(&Node) -> Option<bool> + 'a>;

impl<'a> Search<'a> {
    pub fn new(core: &'a Core, finds: impl Fn(&Node) -> Option<bool> + 'a) -> Search<'a> {
        Search { core, finds: Box::new(finds), found: RefCell::default() }
    }

    /// For whatever may go on without bound. A statistic does not, unless it is `entered`.
    pub fn for_loops(core: &'a Core, entered: bool) -> Search<'a> {
        Search::new(core, move |node| match &node.op {
            Op::Call(recipe, _) if core.recipes[*recipe].recursive => Some(true),
            Op::Until(..) if node.parts[0].function() != Some(Function::Deal) => Some(true),
            Op::Primitive(Primitive::Rework(Rework::Explode(..) | Rework::RerollAlways(_))) => Some(true),
            Op::Primitive(Primitive::Function(Function::Poisson)) => Some(true),
            Op::Statistic(..) | Op::Stops if !entered => Some(false),
            _ => None,
        })
    }

    pub fn holds(&self, node: &Node) -> bool {
        if let Some(&found) = self.found.borrow().get(&node.id) {
            return found;
        }
        let called = match node.op {
            Op::Call(recipe, _) => Some(&self.core.recipes[recipe]).filter(|it| !it.recursive).map(|it| &it.body),
            _ => None,
        };
        let found = (self.finds)(node).unwrap_or_else(|| node.inside().chain(called).any(|it| deep(|| self.holds(it))));
        self.found.borrow_mut().insert(node.id, found);
        found
    }
}

#[derive(Clone, Copy)]
pub struct Walk<'a> {
    pub interpreter: &'a Interpreter<'a>,
    pub method: &'a dyn Method,
    /// How much of the value is read.
    pub want: Want,
}

type Step<'s, T> = &'s mut dyn FnMut(T, &World) -> Flow<Cases>;

impl Walk<'_> {
    pub fn wanting(self, want: Want) -> Self {
        Walk { want, ..self }
    }

    pub fn has_stand_ins(self, node: &Node) -> bool {
        let slots = self.interpreter.slots.borrow();
        node.free.iter().any(|&free| is_stand_in(&slots[free]))
    }

    pub fn exactly(self, node: &Node, world: &World) -> Flow<Cases> {
        self.interpreter.eval_wanted(self.want, node, world)
    }

    pub fn eval(self, node: &Node, world: &World) -> Flow<Cases> {
        if matches!(node.op, Op::Constant(_) | Op::Variable(_) | Op::Symbol(_) | Op::Rejected) {
            return self.exactly(node, world);
        }
        let cases = deep(|| self.method.whole(self, node, world)?.map_or_else(|| self.by_parts(node, world), Ok));
        let mut cases = cases.map_err(|halt| halt.at(node.span))?;
        if self.want == Want::Nothing {
            cases = self.then(cases, &mut |_, world| Ok(Value::ZERO.certain(world)))?;
        } else if self.want == Want::Total && cases.outcomes().any(|case| matches!(case.value, Value::Handful(_))) {
            cases = self.interpreter.infer().read(cases, &mut |value, world| match value {
                Value::Handful(_) => world.total(value),
                _ => Ok(value.clone()),
            })?;
        }
        if cases.outcomes().all(|case| case.world.len() <= world.len()) {
            return Ok(cases);
        }
        Ok(cases.map(|case| if case.value == Value::Lost { case } else { case.world.tidy(case.value, world.len()) }))
    }

    /// The cases of a call's body, with nothing hidden in them.
    pub fn body(self, call: &Call) -> Flow<Cases> {
        let recipe = &self.interpreter.core.recipes[call.recipe];
        let body = || self.interpreter.with_repeating(true, || self.eval(&recipe.body, &World::EMPTY));
        self.interpreter.with_values(&recipe.parameters, call.arguments.clone(), body)
    }

    /// With nothing hidden in them. They stand on their own.
    pub fn listed(self, cases: Cases) -> Flow<Cases> {
        if cases.are_listed() {
            return Ok(cases);
        }
        let known = |value: &Value, world: &World| self.interpreter.made_known(value, self.want, world);
        self.interpreter.infer().observe(cases, &mut |value, world| Ok(known(value, world)?.alone()))
    }

    /// What `work` gives on its own, once the node's variables are known.
    pub fn apart(self, node: &Node, world: &World, work: &dyn Fn() -> Flow<Cases>) -> Flow<Cases> {
        self.interpreter.settle(world, &mut |world| {
            let cases = self.interpreter.with_values(&node.free, self.interpreter.known(node, world)?, work)?;
            Ok(grafted(cases, world))
        })
    }

    /// Follows each case that is not lost by a further step.
    pub fn then(self, cases: Cases, step: Step<Value>) -> Flow<Cases> {
        self.interpreter.each(cases, |case| match case.value {
            Value::Lost => Ok(Odds::certain(case)),
            value => step(value, &case.world),
        })
    }

    pub fn with_operands(
        self,
        parts: &[Node],
        world: &World,
        step: &mut dyn FnMut(&[Value], &World) -> Flow<Cases>,
    ) -> Flow<Cases> {
        self.operands(parts, &|_| self.want, &mut Vec::new(), world, step)
    }

    fn operands(
        self,
        parts: &[Node],
        want: &dyn Fn(usize) -> Want,
        values: &mut Vec<Value>,
        world: &World,
        step: &mut dyn FnMut(&[Value], &World) -> Flow<Cases>,
    ) -> Flow<Cases> {
        let Some(part) = parts.get(values.len()) else {
            return self.interpreter.settle(world, &mut |it| step(values, it));
        };
        self.then(self.wanting(want(values.len())).eval(part, world)?, &mut |value, world| {
            values.push(value);
            let cases = deep(|| self.operands(parts, want, values, world, step));
            values.pop();
            cases
        })
    }

    pub fn by_parts(self, node: &Node, world: &World) -> Flow<Cases> {
        let interpreter = self.interpreter;
        let parts = &node.parts[..];
        let reading = self.wanting(Want::Order);
        let zero = || Value::ZERO.certain(world);
        match &node.op {
            Op::Let(variable) => {
                let want = if parts[1].uses(*variable) { interpreter.core.wants[*variable] } else { Want::Nothing };
                self.then(self.wanting(want).eval(&parts[0], world)?, &mut |value, world| {
                    interpreter.with_values(&[*variable], vec![value], || self.eval(&parts[1], world))
                })
            }
            Op::If => self.then(reading.eval(&parts[0], world)?, &mut |condition, world| match condition {
                Value::StandIn(condition) => self.method.branch(self, node, condition, world),
                _ => self.eval(&parts[2 - usize::from(condition.truth()?)], world),
            }),
            Op::Choose => {
                let (weights, branches) = parts.split_at(parts.len() / 2);
                reading.with_operands(weights, world, &mut |weights, world| {
                    let picks = if weights.iter().any(is_stand_in) {
                        self.method.picks(weights, world)?
                    } else {
                        interpreter.picks(weights, world)?.relabel(Some)
                    };
                    interpreter.each(picks, |pick| {
                        pick.map_or(Ok(Odds::certain(lost())), |it| self.eval(&branches[it], world))
                    })
                })
            }
            Op::Sum | Op::Primitive(_) | Op::Member if self.want == Want::Nothing => {
                parts.iter().try_fold(zero(), |cases, part| self.then(cases, &mut |_, world| self.eval(part, world)))
            }
            Op::Sum => parts.iter().try_fold(zero(), |sums, part| {
                self.then(sums, &mut |sum, world| {
                    self.then(self.eval(part, world)?, &mut |term, world| self.add(node, &sum, term, world))
                })
            }),
            Op::Primitive(Primitive::Total) => self
                .then(self.wanting(Want::Total).eval(&parts[0], world)?, &mut |total, world| {
                    Ok(world.total(&total)?.certain(world))
                }),
            Op::Primitive(primitive) => {
                reading.with_operands(parts, world, &mut |operands, now| self.apply(node, primitive, operands, now))
            }
            Op::Member => self.then(self.eval(&parts[0], world)?, &mut |total, world| {
                // A stand-in passes for a handful of itself.
                let member = |world: &World| Ok(Value::Handful(world.listed(&total)?.handful()).certain(world));
                if is_stand_in(&total) { Ok(total.certain(world)) } else { interpreter.settle(world, &mut { member }) }
            }),
            Op::Repeat => self.repeat(node, &parts[1], world),
            Op::Roll if let Op::DieOf = parts[1].op => self.repeat(node, &parts[1].parts[0], world),
            Op::Each(variable, gather) => self.comprehension(node, *variable, *gather, world),
            Op::Call(recipe, place) => {
                let definition = &interpreter.core.recipes[*recipe];
                let want = |place: usize| interpreter.core.wants[definition.parameters[place]];
                self.operands(parts, &want, &mut Vec::new(), world, &mut |arguments, world| {
                    if !definition.recursive {
                        return interpreter.with_values(&definition.parameters, arguments.to_vec(), || {
                            self.eval(&definition.body, world)
                        });
                    }
                    let known =
                        arguments.iter().enumerate().map(|(place, it)| interpreter.made_known(it, want(place), world));
                    let call = Call { recipe: *recipe, arguments: known.collect::<Flow<_>>()?, world: World::EMPTY };
                    let cases = self.method.call(self, call, *place)?;
                    Ok(grafted(cases, world))
                })
            }
            _ => Err(out_of_reach()),
        }
    }

    fn apply(self, node: &Node, primitive: &Primitive, operands: &[Value], world: &World) -> Flow<Cases> {
        if !operands.iter().any(is_stand_in) {
            return match self.interpreter.primitive(primitive, operands, world, world.len()) {
                Err(Halt::Fail(error)) if error.is_beyond_exact() => {
                    self.method.apply(node, primitive, operands, world)
                }
                cases => cases,
            };
        }
        match (primitive, operands) {
            (Primitive::Function(Function::Pool), [only]) => Ok(only.clone().certain(world)),
            (Primitive::Function(Function::Highest | Function::Lowest), [only, count])
                if *count == Ratio::ONE.into() =>
            {
                Ok(only.clone().certain(world))
            }
            (Primitive::Tuple, _) => Ok(Value::Tuple(operands.into()).certain(world)),
            (Primitive::Function(Function::Part { place, parts }), [tuple @ Value::Tuple(_)]) => {
                Ok(tuple.part(*place, *parts)?.certain(world))
            }
            _ => self.method.apply(node, primitive, operands, world),
        }
    }

    fn add(self, node: &Node, sum: &Value, term: Value, world: &World) -> Flow<Cases> {
        let operands = [sum.clone(), term];
        self.interpreter
            .settle(world, &mut |world| self.apply(node, &Primitive::Arithmetic(Operator::Add), &operands, world))
    }

    /// What has been gathered, with one more total or handful.
    fn gather(self, node: &Node, gather: Gather, so_far: &Value, more: Value, world: &World) -> Flow<Cases> {
        let is_empty = |value: &Value| *value == gather.nothing();
        self.interpreter.settle(world, &mut |world| match gather {
            _ if !is_stand_in(so_far) && !is_stand_in(&more) => Ok(gather.with(so_far, &more, world)?.certain(world)),
            _ if is_empty(so_far) => Ok(more.clone().certain(world)),
            _ if is_empty(&more) => Ok(so_far.clone().certain(world)),
            Gather::End(end) => {
                self.apply(node, &Primitive::Extreme(end), &[world.total(so_far)?, world.total(&more)?], world)
            }
            _ if gather == Gather::Total || self.want == Want::Total => {
                self.add(node, &world.total(so_far)?, world.total(&more)?, world)
            }
            _ => Err(out_of_reach()),
        })
    }

    /// The node's first part is the count.
    fn repeat(self, node: &Node, each: &Node, world: &World) -> Flow<Cases> {
        let (inner, gather) = match self.want {
            Want::Nothing | Want::Total => (self, Gather::Total),
            _ => (self.wanting(Want::Total), Gather::Dice),
        };
        self.wanting(Want::Total).with_operands(&node.parts[..1], world, &mut |count, world| {
            let count = natural(&world.number(&count[0])?, "the number of dice")?;
            if count > 0 && self.interpreter.is_closed(each) && self.want != Want::Nothing {
                let (roll, chance) = kept(inner.eval(each, &World::EMPTY)?);
                if !chance.is_zero()
                    && chance.is_number()
                    && roll.rows.iter().all(|row| !is_stand_in(&row.0.value) && row.1.last_letter().is_none())
                {
                    let dice = self.interpreter.roll_so_many(count, &Die::of(inner.listed(roll)?), world)?;
                    return Ok(thinned(Odds::certain(dice), &chance.pow(count as i64)));
                }
            }
            (0..count).try_fold(gather.nothing().certain(world), |cases, _| {
                self.interpreter.context.check()?;
                self.then(cases, &mut |so_far, world| {
                    self.then(inner.eval(each, world)?, &mut |more, world| {
                        self.gather(node, gather, &so_far, more, world)
                    })
                })
            })
        })
    }

    fn comprehension(self, node: &Node, variable: VariableId, gather: Gather, world: &World) -> Flow<Cases> {
        let (source, interpreter) = (&node.parts[0], self.interpreter);
        let operands = if source.is_subsets() { &source.parts[..] } else { &node.parts[..1] };
        let (inner, gather) =
            if self.want == Want::Nothing { (self, Gather::Total) } else { (self.wanting(Want::Dice), gather) };
        self.wanting(Want::Dice).with_operands(operands, world, &mut |operands, world| {
            if operands.iter().any(is_stand_in) {
                return Err(out_of_reach());
            }
            let mut cases = gather.nothing().certain(world);
            for member in interpreter.each_member(source, operands, world)? {
                cases = interpreter.with_values(&[variable], vec![member], || {
                    self.then(cases, &mut |so_far, world| {
                        self.then(inner.eval(&node.parts[1], world)?, &mut |more, world| {
                            interpreter.settle(world, &mut |world| {
                                let is_option = matches!(gather, Gather::End(_)) && more != Handful::empty().into();
                                let more = if is_option {
                                    self.method.option(variable, more.clone(), world)?
                                } else {
                                    more.clone()
                                };
                                self.gather(node, gather, &so_far, more, world)
                            })
                        })
                    })
                })?;
            }
            Ok(cases)
        })
    }
}
