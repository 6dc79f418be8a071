//! Where the interpreter hands over to compiled code, and what it does for that code.

use super::Interpreter;
use crate::chain::Precision;
use crate::dice::Pool;
use crate::eval::compile::{self, Chain, Delegated, Interpret, Watcher};
use crate::eval::core::{Core, Node, Op, Primitive, Want};
use crate::eval::infer::MOST_EXPLAINED;
use crate::eval::model::{Call, Case, Cases, Flow, Halt, Source, Value, World};
use crate::exact::Odds;
use crate::exact::counting::binomial;
use crate::support::context::Context;

/// The readings of a handful are all taken together, which can be far more work than taking those that are needed.
/// So that is done only where the number of hands has up to so many bits.
const MOST_HANDS_BITS: u64 = 27;

impl Interpreter<'_> {
    /// The cases of a closed node that goes through the rows of several rolls, or of one with a name.
    pub(super) fn compiled(&self, node: &Node) -> Flow<Option<Cases>> {
        let is_worth_it = match node.op {
            Op::Let(_) => node.parts[0].is_random,
            Op::Primitive(Primitive::Arithmetic(_)) => node.parts.iter().all(|part| part.is_random),
            _ => false,
        };
        if is_worth_it && !node.recurs { self.if_suited(node, &mut || compile::cases(self, node)) } else { Ok(None) }
    }

    /// The chain from a call whose cases are `first`.
    pub fn compiled_chain(&self, call: &Call, first: &Cases, watch: Watcher) -> Flow<Option<Chain>> {
        self.if_suited(&self.core.recipes[call.recipe].body, &mut || {
            compile::follow(self, call, first, MOST_EXPLAINED, watch)
        })
    }

    /// The results of a call, with their chances rounded down.
    pub fn compiled_spread(
        &self,
        call: &Call,
        precision: Precision,
        watch: Watcher,
    ) -> Flow<Option<Odds<Option<Value>>>> {
        if self.context.takes_shortcuts() { compile::rounded(self, call, precision, watch) } else { Ok(None) }
    }

    /// Code that has given up on a node is not tried on it again.
    fn if_suited<T>(&self, node: &Node, work: &mut dyn FnMut() -> Flow<Option<T>>) -> Flow<Option<T>> {
        let has_letters = self.has_letters() || self.symbols.counter.borrow().is_some();
        if has_letters || !self.context.takes_shortcuts() || self.unsuited.borrow().contains(&node.id) {
            return Ok(None);
        }
        let result = work()?;
        if result.is_none() {
            self.unsuited.borrow_mut().insert(node.id);
        }
        Ok(result)
    }

    fn table_of(&self, part: &Delegated) -> Flow<Option<Odds<Vec<Value>>>> {
        if part.most_rows < usize::MAX && self.terms(&part.node)?.is_some_and(|terms| terms.rows() > part.most_rows) {
            return Ok(None);
        }
        let cases = self.eval_wanted(part.want, &part.node, &World::EMPTY)?;
        let Some((name, readings)) = &part.readings else {
            if let Some(case) = cases.only()
                && matches!(case.world.sources(), [source] if matches!(&**source, Source::Pool(Pool { count: 1, cards: true, .. })))
            {
                // A recipe that deals card by card needs each card anyway.
                let known = &mut |card: &Value, world: &World| Ok(vec![self.made_known(card, Want::Dice, world)?]);
                return self.infer().observe(cases, known).map(Some);
            }
            let is_known = cases.are_listed();
            return Ok(is_known.then(|| cases.relabel(|case| vec![case.value])));
        };
        if !cases.outcomes().all(has_few_hands) {
            return Ok(None);
        }
        let table = self.each(cases, |Case { value, world }| {
            let read = || self.operands(readings.len(), &world, &|place, world| self.eval(&readings[place], world));
            Ok(self.with_values(&[*name], vec![value], read)?.map(|(values, _)| values))
        });
        match table {
            // The program may never take the reading that fails.
            Err(Halt::Fail(_)) if self.context.check().is_ok() => Ok(None),
            table => table.map(Some),
        }
    }
}

impl Interpret for Interpreter<'_> {
    fn core(&self) -> &Core {
        self.core
    }

    fn context(&self) -> &Context {
        self.context
    }

    fn table(&self, part: &Delegated, values: Vec<Value>) -> Flow<Option<Odds<Vec<Value>>>> {
        self.with_values(&part.variables, values, || self.with_repeating(true, || self.table_of(part)))
    }

    fn constant(&self, node: &Node) -> Option<Value> {
        Some(self.eval(node, &World::EMPTY).ok()?.only()?.value.clone())
    }

    fn apply(&self, primitive: &Primitive, operands: &[Value]) -> Flow<Value> {
        Interpreter::apply(self, primitive, operands, &World::EMPTY)
    }
}

fn has_few_hands(case: &Case) -> bool {
    let mut bits = 0;
    for source in case.world.sources() {
        let Source::Pool(pool) = &**source else { return false };
        let (faces, dice) = (pool.faces.rows.len() as u128, u128::from(pool.count));
        let Some(hands) = (faces.min(dice) < 100).then(|| binomial(faces + dice - 1, dice).ok()).flatten() else {
            return false;
        };
        bits += hands.bits();
    }
    bits <= MOST_HANDS_BITS
}
