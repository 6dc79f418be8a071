//! Recursions with endlessly many states. The chain is cut off at a far wall and solved exactly, and a proof about its sketch
//! bounds what lies beyond.

use std::cell::Cell;

use super::Encloser;
use super::norms::Lets;
use super::sketch::{Counter, Sketch, Start, put_off};
use crate::chain::{Explored, Gains, Machine, Moves, Next, too_slow};
use crate::eval::core::{Core, Node, Op, Place, Primitive, Want};
use crate::eval::interpret::Interpreter;
use crate::eval::model::{After, Call, Case, Cases, Flow, Pending, Value, World, add};
use crate::exact::{Interval, Odds, Ratio};
use crate::solve::walk::{is_stand_in, kept, lost, out_of_reach};
use crate::syntax::tree::{Function, RecipeId};

/// How far from 0 the arguments of a sketch are kept as they are. It must be past all that they are compared with.
const REACHES: [i64; 5] = [8, 32, 128, 512, 2048];
/// A chain with more states is spread over, not solved.
const MOST_STATES: usize = 4000;
const FURTHEST_WALL: u64 = 1 << 32;

/// The recipe and the arguments, if the node is a recursive call or the total of one, and reads no argument as dice.
fn as_call<'n>(node: &'n Node, core: &Core) -> Option<(RecipeId, &'n [Node])> {
    match node.op {
        Op::Primitive(Primitive::Total) => as_call(&node.parts[0], core),
        Op::Call(recipe, Place::Apart) => {
            let takes_totals = core.recipes[recipe].parameters.iter().all(|&it| core.wants[it] <= Want::Total);
            (core.recipes[recipe].recursive && takes_totals && !node.recurs).then_some((recipe, &node.parts))
        }
        _ => None,
    }
}

impl Encloser<'_> {
    /// What `prove` makes of the first sketch of a call that it can use.
    fn proved<T>(
        &self,
        call: &Node,
        lets: &Lets,
        prove: &dyn Fn(&Sketch) -> Flow<Option<T>>,
    ) -> Flow<Option<(Sketch, T)>> {
        let interpreter = self.caller.interpreter;
        let Some((recipe, arguments)) = as_call(call, interpreter.core) else { return Ok(None) };
        let attempt = |reach: i64, counters: Vec<Counter>| {
            let starts = arguments.iter().map(|argument| self.start(argument, lets)).collect::<Flow<Vec<_>>>()?;
            let sketch = Sketch::new(interpreter, recipe, &starts, counters, reach)?;
            Flow::Ok(prove(&sketch)?.map(|proof| (sketch, proof)))
        };
        let [plain, with_differences] = [false, true].map(|it| Counter::all(interpreter.core, recipe, it));
        for reach in REACHES {
            for counters in
                [Some(&plain), Some(&with_differences).filter(|it| it.len() > plain.len())].into_iter().flatten()
            {
                // A sketch holds calls that may never be made, so an error in it is no error of the question.
                match attempt(reach, counters.clone()) {
                    Ok(Some(found)) => return Ok(Some(found)),
                    _ => interpreter.context.check()?,
                }
            }
        }
        Ok(None)
    }

    fn start(&self, argument: &Node, lets: &Lets) -> Flow<Start> {
        if argument.totalled().unwrap_or(argument).function() == Some(Function::Poisson) {
            return Ok(Start::Between([Some(0), None]));
        }
        let (walk, node) = (self.walk(Want::Total), argument.under(lets));
        if walk.has_stand_ins(&node) {
            return Err(out_of_reach());
        }
        let cases = walk.interpreter.infer().finite_where_bounded(walk.exactly(&node, &World::EMPTY)?)?;
        if cases.are_listed() {
            return Ok(Start::OneOf(cases.outcomes().map(|case| case.value.clone()).collect()));
        } else if self.most_inverse(argument, lets)? != Ratio::ONE {
            return Err(out_of_reach());
        }
        let mut ends = [Some(i64::MAX), Some(i64::MIN)];
        for Case { value, world } in cases.outcomes() {
            let [low, high] = walk.interpreter.infer().bounds(&value.amount()?, world)?.map(|end| end?.as_i64());
            ends = [ends[0].zip(low).map(|it| it.0.min(it.1)), ends[1].zip(high).map(|it| it.0.max(it.1))];
        }
        Ok(Start::Between(ends))
    }

    /// No less than the p-norm of the result of a recursive call, or of any part of it.
    pub fn norm_of_call(&self, call: &Node, power: usize, lets: &mut Lets) -> Flow<Ratio> {
        let Interpreter { core, context, .. } = self.caller.interpreter;
        let (sketch, proof) =
            self.proved(call, lets, &|sketch| sketch.contraction(context))?.ok_or_else(out_of_reach)?;
        let (recipe, arguments) = as_call(call, core).expect("it has been sketched");
        let counters = Counter::all(core, recipe, false);
        sketch.norm(&proof, power, &mut |power| {
            let counted = counters.iter().filter_map(|counter| arguments.get(counter.place()));
            counted.map(|argument| self.norm_if_number(argument, power, lets)).sum()
        })
    }

    fn norm_if_number(&self, argument: &Node, power: usize, lets: &mut Lets) -> Flow<Ratio> {
        match self.start(argument, lets)? {
            Start::OneOf(values) => {
                Ok(values.iter().filter_map(Value::as_number).map(Ratio::abs).max().unwrap_or_default())
            }
            Start::Between(_) => self.norm(argument, power, lets),
        }
    }

    /// The calls that a closed node starts with, each put off.
    fn first_calls(&self, node: &Node) -> Flow<Option<Cases>> {
        let (walk, core) = (self.walk(Want::Total), self.caller.interpreter.core);
        let Some((recipe, arguments)) = as_call(node, core) else { return Ok(None) };
        let call = &mut |arguments: &[Value], world: &World| {
            let known =
                arguments.iter().map(|it| walk.interpreter.made_known(it, Want::Total, world)).collect::<Flow<_>>()?;
            Ok(Odds::certain(put_off(Call { recipe, arguments: known, world: World::EMPTY }, core)?.alone()))
        };
        walk.with_operands(arguments, &World::EMPTY, call).map(Some)
    }

    /// The chain from these cases, in which the calls beyond a wall are lost. `None` if it has too many states.
    fn walled(&self, first: &Cases, is_beyond: &dyn Fn(&Call) -> bool) -> Flow<Option<Cases>> {
        self.chain_with(first, &|next| {
            Ok(if is_beyond(&next.call) { Value::Lost } else { Value::Pending(next.clone().into()) })
        })
    }

    /// Cases with the same mean as a call's, from a finite chain, if its sketch has a [slope](Sketch::slope).
    pub fn with_same_mean(&self, node: &Node) -> Flow<Option<Cases>> {
        let Interpreter { core, context, .. } = self.caller.interpreter;
        let Some((recipe, _)) = as_call(node, core) else { return Ok(None) };
        let mut counters = Vec::from_iter(Counter::all(core, recipe, false).into_iter().enumerate());
        counters.retain(|(_, counter)| !core.recipes[recipe].accumulators.contains(&counter.place()));
        let [(number, counter)] = counters[..] else { return Ok(None) };
        let Some((sketch, _)) = self.proved(node, &Lets::new(), &|sketch| sketch.contraction(context))? else {
            return Ok(None);
        };
        let (Some(slope), Some(first)) = (sketch.slope(number), self.first_calls(node)?) else { return Ok(None) };
        let reach = Ratio::whole(sketch.reach);
        let cases = self.chain_with(&first, &|next| {
            let (mut next, place) = (next.clone(), counter.of(&next.call));
            if place.abs() <= reach {
                return Ok(Value::Pending(next.into()));
            }
            next.call.arguments[counter.place()] = if place.is_negative() { -&reach } else { reach.clone() }.into();
            Ok(add(&Value::Pending(next.into()), &(&slope * (place.abs() - &reach)).into())?)
        })?;
        Ok(cases.filter(|cases| cases.outcomes().all(|case| case.value != Value::Lost)))
    }

    /// The chain from these cases, with something `instead` of each call. `None` if it has too many states.
    fn chain_with(&self, first: &Cases, instead: &dyn Fn(&Pending) -> Flow<Value>) -> Flow<Option<Cases>> {
        type Continuation = Option<(Call, After)>;
        let (walk, is_large) = (self.walk(Want::Total), Cell::new(false));
        let moves_from = |state: &Continuation, moves: &mut Moves<Continuation, Case>| {
            is_large.set(moves.found().len() > MOST_STATES);
            let (cases, after) = match state {
                _ if is_large.get() => return Err(out_of_reach()),
                Some((call, after)) => (walk.listed(walk.body(call)?)?, *after),
                None => (first.clone(), After::default()),
            };
            for (Case { value, .. }, chance) in cases.chances() {
                let value = &if let Value::Pending(next) = value { instead(next)? } else { value.clone() };
                let (reward, next) = match value {
                    Value::Pending(it) => {
                        (after.signed(&it.reward)?, Next::State(Some((it.call.clone(), after.around(it.after)?))))
                    }
                    Value::Lost => (Value::ZERO, Next::Exit(lost())),
                    _ if is_stand_in(value) => return Err(out_of_reach()),
                    _ => (Value::ZERO, Next::Exit(World::EMPTY.finish(after, value, &Value::ZERO)?.alone())),
                };
                moves.go(chance, Gains::from([reward.as_number().ok_or_else(out_of_reach)?.clone()]), next);
            }
            Flow::Ok(())
        };
        match Machine::explore(None, 1, walk.interpreter.context, moves_from, |_| None) {
            Err(_) if is_large.get() => Ok(None),
            Ok(Explored { machine, .. }) if !machine.always_stops() => Err(too_slow().into()),
            chain => chain.and_then(|it| self.caller.outcomes(it.machine, it.exits)).map(Some),
        }
    }

    /// The cases of a call whose moments are wanted. Its result may stay hidden, since it has no bound.
    pub fn within_walls(&self, node: &Node) -> Flow<Option<Cases>> {
        let Some(first) = self.first_calls(node)? else { return Ok(None) };
        let (recipe, _) = as_call(node, self.caller.interpreter.core).expect("it starts with calls");
        let counters = Counter::all(self.caller.interpreter.core, recipe, false);
        let size = |call: &Call| counters.iter().map(|it| it.of(call).abs()).max().unwrap_or_default();
        let starts = first
            .outcomes()
            .filter_map(|it| if let Value::Pending(it) = &it.value { Some(size(&it.call)) } else { None });
        let (start, mut room) = (starts.max().unwrap_or_default(), 16);
        let enough = Ratio::ONE - kept(first.clone()).1 + Ratio::power_of_two(self.bits).inverse();
        let mut before = None;
        while room < FURTHEST_WALL {
            let is_cut = Cell::new(false);
            let is_beyond = |call: &Call| {
                let is_beyond = size(call) > &start + Ratio::from(room);
                is_cut.set(is_cut.get() || is_beyond);
                is_beyond
            };
            let Some(cases) = self.walled(&first, &is_beyond)? else { break };
            let rest = Ratio::ONE - kept(cases.clone()).1;
            // What is lost within the steps themselves does not shrink as the wall moves out.
            let has_stalled =
                !is_cut.get() || before.replace(rest.clone()).is_some_and(|before| rest > before / Ratio::whole(2));
            if rest < enough || has_stalled && rest.pow(2) < enough {
                return Ok(Some(cases));
            } else if !is_cut.get() {
                break;
            }
            // The rest shrinks by about as many bits with each unit of room.
            let bits = rest.denominator().bits().saturating_sub(rest.numerator().bits()).max(1);
            room = (room * (self.bits + 4) / bits).clamp(room + room / 4, 4 * room);
        }
        Ok(None)
    }

    /// The chance that a call stops, if its sketch tells.
    pub fn chance_to_end(&self, node: &Node) -> Flow<Option<Interval>> {
        let context = self.caller.interpreter.context;
        let prove = |sketch: &Sketch| match sketch.keeps_returning() || sketch.contraction(context)?.is_some() {
            true => Ok(Some(None)),
            false => Ok(sketch.escape(context)?.map(Some)),
        };
        let Some((_, escape)) = self.proved(node, &Lets::new(), &prove)? else { return Ok(None) };
        let Some(escape) = escape else { return Ok(Some(Ratio::ONE.into())) };
        let (enough, scale) = (Ratio::power_of_two(self.bits).inverse(), Ratio::power_of_two(2 * self.bits));
        let (mut beyond, mut wall) = (Interval::from(escape.weight), 0);
        while beyond.high > enough {
            (beyond, wall) = ((beyond * Interval::from(escape.rate.inverse())).rounded(&scale), wall + 1);
        }
        let Some(first) = self.first_calls(node)? else { return Ok(None) };
        let is_beyond = |call: &Call| escape.counter.of(call).abs() >= Ratio::whole(wall);
        let Some(cases) = self.walled(&first, &is_beyond)? else { return Ok(None) };
        let low = kept(cases).1;
        Ok(Some(Interval { high: (&low + enough + Ratio::ONE - kept(first).1).min(Ratio::ONE), low }))
    }

    /// The cases of a call that is only compared with these numbers, if its result only rises on the way. Once that is past
    /// them all, the rest of the walk is of no account, however long it takes.
    pub fn up_to(&self, node: &Node, bounds: Vec<Ratio>) -> Flow<Option<Cases>> {
        let context = self.caller.interpreter.context;
        let prove = |it: &Sketch| {
            Ok((it.only_rises && (it.keeps_returning() || it.contraction(context)?.is_some())).then_some(()))
        };
        if self.outright || self.proved(node, &Lets::new(), &prove)?.is_none() {
            return Ok(None);
        }
        let Some(first) = self.first_calls(node)? else { return Ok(None) };
        let follow = &mut |first: Value, _: &World| self.follow(first, Want::Total, bounds.iter().max());
        self.walk(Want::Total).then(first, follow).map(Some)
    }
}
