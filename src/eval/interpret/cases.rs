//! Ways to go through cases.

use std::hash::Hash;

use super::{Arguments, Interpreter};
use crate::eval::core::Node;
use crate::eval::model::{Cases, Flow, Value, World};
use crate::exact::Odds;

impl Interpreter<'_> {
    /// Every combination of so many operands' values, which are evaluated in order.
    pub(super) fn operands(
        &self,
        count: usize,
        world: &World,
        operand: &dyn Fn(usize, &World) -> Flow<Cases>,
    ) -> Flow<Arguments> {
        (0..count).try_fold(Odds::certain((Vec::with_capacity(count), world.clone())), |lists, place| {
            self.each(lists, |(mut list, world)| {
                let cases = operand(place, &world)?;
                let mut left = cases.rows.len();
                Ok(cases.relabel(|case| {
                    left -= 1;
                    let mut list = if left == 0 { std::mem::take(&mut list) } else { list.clone() };
                    list.push(case.value);
                    (list, case.world)
                }))
            })
        })
    }

    pub(super) fn with_operands(
        &self,
        parts: &[Node],
        world: &World,
        step: &mut dyn FnMut(&[Value], &World) -> Flow<Cases>,
    ) -> Flow<Cases> {
        let Some((last, others)) = parts.split_last() else { return self.settle(world, &mut |it| step(&[], it)) };
        // The last operand's combinations are never listed, since their results mostly merge.
        let lists = self.operands(others.len(), world, &|place, world| self.eval(&others[place], world))?;
        self.each(lists, |(mut list, world)| {
            let cases = self.eval(last, &world)?;
            self.each(cases, |case| {
                list.truncate(others.len());
                list.push(case.value);
                self.settle(&case.world, &mut |world| step(&list, world))
            })
        })
    }

    /// Follows each outcome by a further step.
    pub fn each<T: Hash + Eq, U: Hash + Eq>(
        &self,
        odds: Odds<T>,
        mut step: impl FnMut(T) -> Flow<Odds<U>>,
    ) -> Flow<Odds<U>> {
        self.with_repeating(self.repeating.get() || odds.rows.len() > 1, || odds.then(self.context, &mut step))
    }

    /// Runs `step`, splitting the world on each question that it asks.
    pub fn settle(&self, world: &World, step: &mut dyn FnMut(&World) -> Flow<Cases>) -> Flow<Cases> {
        let mut again = self.repeating.get();
        self.infer()
            .settle(world, &mut |world| self.with_repeating(std::mem::replace(&mut again, true), || step(world)))
    }

    /// The cases of `node` as they stand on their own, with all that is hidden in `world` taken as known.
    pub(super) fn apart(&self, node: &Node, world: &World) -> Flow<Cases> {
        if self.is_closed(node) {
            return self.eval(node, &World::EMPTY);
        }
        let cases = self.eval(node, &world.with_frozen(world.len()))?;
        self.infer().set_apart(cases, world.len())
    }
}
