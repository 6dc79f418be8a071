//! The chance that an evaluation comes to an end. The chance of each result of each call is a letter, so that a body gives
//! a polynomial in those.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use crate::chain::{Monomial, least_solution};
use crate::dice::symbol_has_no_size;
use crate::eval::core::{Node, Op, Place, Want};
use crate::eval::interpret::Interpreter;
use crate::eval::model::{Call, Cases, Flow, Halt, Value, World};
use crate::exact::{Interval, Letter, Map, Odds, Ratio, Weight};
use crate::solve::walk::{Method, Search, Walk, kept, lost, thinned};
use crate::support::error::{Cause, Error, Result};
use crate::support::hint::Remedy;
use crate::syntax::tree::Function;

/// A call whose result is read may have so many.
const MOST_RESULTS: usize = 50;
const BYTES_A_CALL: u64 = 1500;

/// It is shown the calls that have been found, the latest first, and may refuse to go on.
pub type Watcher<'w> = &'w mut dyn FnMut(usize, &mut dyn Iterator<Item = &Call>) -> Result<()>;

struct Endings<'a> {
    loops: Search<'a>,
    /// Each with how much of its result is read.
    calls: RefCell<Map<(Call, Want), Progress>>,
    /// For each letter, and first for the whole.
    system: RefCell<Vec<Vec<Monomial>>>,
    /// The call whose body is being walked, or `None` for the whole.
    present: Cell<Option<usize>>,
    waiting: RefCell<VecDeque<Option<usize>>>,
}

#[derive(Default)]
struct Progress {
    results: Map<Value, Letter>,
    users: Vec<Option<usize>>,
}

/// Of a node whose variables are known. If it is no fraction, it is known to about so many binary places.
pub fn chance_to_stop(interpreter: &Interpreter, node: &Node, bits: u64, watch: Watcher) -> Flow<Interval> {
    if interpreter.has_letters() {
        return Err(symbol_has_no_size().into());
    }
    let (calls, present, lease) = (RefCell::default(), Cell::new(None), interpreter.context.lease());
    let (system, waiting) = (vec![vec![]].into(), VecDeque::from([None]).into());
    let endings = Endings { loops: Search::for_loops(interpreter.core, false), calls, system, present, waiting };
    let walk = Walk { interpreter, method: &endings, want: Want::Nothing };
    while let Some(present) = { endings.waiting.borrow_mut().pop_front() } {
        interpreter.context.check()?;
        endings.present.set(present);
        let Some(index) = present else {
            let chance = kept(walk.eval(node, &World::EMPTY)?).1;
            endings.system.borrow_mut()[0] = monomials(&chance);
            continue;
        };
        let (call, want) = endings.calls.borrow().get_index(index).expect("it has been found").0.clone();
        endings.record(index, &walk.wanting(want).listed(walk.wanting(want).body(&call)?)?)?;
        let calls = endings.calls.borrow();
        lease.set(BYTES_A_CALL * calls.len() as u64);
        watch(calls.len(), &mut calls.keys().rev().map(|key| &key.0))?;
    }
    Ok(least_solution(endings.system.take(), bits, interpreter.context)?.swap_remove(0))
}

fn monomials(chance: &Ratio) -> Vec<Monomial> {
    let monomial = |(coefficient, letters): (num_bigint::BigInt, Vec<(Letter, usize)>)| {
        let factors = letters.into_iter().flat_map(|(letter, power)| std::iter::repeat_n(letter, power));
        (Ratio::new(&coefficient.into(), chance.denominator()), factors.collect())
    };
    chance.numerator().terms().into_iter().map(monomial).collect()
}

impl Endings<'_> {
    /// Writes down the equations of a call. Those who have used it look again if it has a new result.
    fn record(&self, index: usize, cases: &Cases) -> Result<()> {
        let (mut calls, mut system) = (self.calls.borrow_mut(), self.system.borrow_mut());
        let Progress { results, users } = &mut calls[index];
        for (case, chance) in cases.chances().filter(|(case, _)| case.value != Value::Lost) {
            let letter = *results.entry(case.value.clone()).or_insert_with(|| {
                self.waiting.borrow_mut().extend(users.drain(..));
                system.push(Vec::new());
                system.len() - 1
            });
            system[letter] = monomials(&chance);
        }
        if results.len() > MOST_RESULTS {
            let error =
                Error::not_exact(format!("whether this stops depends on a result with over {MOST_RESULTS} values"));
            return Err(error.with_help(Remedy::Simulate.advise("cap it with min(), or estimate it with {}")));
        }
        Ok(())
    }
}

impl Method for Endings<'_> {
    fn whole(&self, walk: Walk, node: &Node, world: &World) -> Flow<Option<Cases>> {
        let interpreter = walk.interpreter;
        match &node.op {
            _ if !self.loops.holds(node) => walk.exactly(node, world).map(Some),
            Op::Until(variable, condition)
                if walk.want == Want::Nothing && node.parts[0].function() != Some(Function::Deal) =>
            {
                let stops = || {
                    let roll = interpreter.eval(&node.parts[0], &World::EMPTY)?;
                    let chance = interpreter.infer().chance_to_stop(interpreter.run(
                        *variable,
                        roll,
                        None,
                        condition,
                        &World::EMPTY,
                    ))?;
                    Ok(thinned(Value::ZERO.certain(&World::EMPTY), &chance))
                };
                walk.apart(node, world, &stops).map(Some)
            }
            Op::Until(..) => walk.exactly(node, world).map(Some),
            Op::Roll if !matches!(node.parts[1].op, Op::DieOf) => {
                let reading = walk.wanting(Want::Total);
                let roll = &mut |count: &[Value], world: &World| {
                    walk.then(interpreter.eval(&node.parts[1], world)?, &mut |die, world| {
                        match interpreter
                            .settle(world, &mut |now| interpreter.roll(&count[0], die.die(), now, now.len()))
                        {
                            // Every face is rolled again.
                            Err(Halt::Fail(error))
                                if error.cause() == Some(Cause::NeverStops)
                                    && !self.loops.holds(&node.parts[1].parts[0]) =>
                            {
                                Ok(Odds::certain(lost()))
                            }
                            dice => dice,
                        }
                    })
                };
                reading.with_operands(&node.parts[..1], world, roll).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn call(&self, walk: Walk, mut call: Call, _: Place) -> Flow<Cases> {
        if walk.want == Want::Nothing {
            for &it in &walk.interpreter.core.recipes[call.recipe].accumulators {
                call.arguments[it] = Ratio::ZERO.into();
            }
        }
        let mut calls = self.calls.borrow_mut();
        let entry = calls.entry((call, walk.want));
        let index = entry.index();
        let Progress { results, users } = entry.or_insert_with(|| {
            let (mut progress, mut system) = (Progress::default(), self.system.borrow_mut());
            // A result that is not read is always the same, so it need not be waited for.
            if walk.want == Want::Nothing {
                progress.results.insert(Ratio::ZERO.into(), system.len());
                system.push(Vec::new());
            }
            self.waiting.borrow_mut().push_back(Some(index));
            progress
        });
        if !users.contains(&self.present.get()) && walk.want != Want::Nothing {
            users.push(self.present.get());
        }
        let rest = results.values().fold(Weight::ONE, |rest, &letter| rest - Weight::letter(letter));
        let results = results.iter().map(|(result, &letter)| (result.clone().alone(), Weight::letter(letter)));
        Ok(Odds::distinct(results.chain([(lost(), rest)])))
    }
}
