//! Finds the parameters that only carry a running total: `def f(t) = if d6 == 1 then t else f(t + d6)`.
//!
//! For those, `f(t)` is `t + f(0)`. That turns endlessly many states into one state with a reward.

use super::{Node, Op, Primitive};
use crate::support::stack::deep;
use crate::syntax::tree::{RecipeId, VariableId};

/// The places of those among the recipe's parameters.
pub fn accumulators(recipe: RecipeId, parameters: &[VariableId], body: &Node) -> Vec<usize> {
    (0..parameters.len()).filter(|&place| body.recurs && adds(body, parameters[place], (recipe, place))).collect()
}

/// Whether the node is always `total` plus something that does not depend on it, if that holds for the recipe's own
/// calls with the argument at this place.
fn adds(node: &Node, total: VariableId, own: (RecipeId, usize)) -> bool {
    let users = node.users(total);
    let part_adds = |part: usize, total| deep(|| adds(&node.parts[part], total, own));
    match (&node.op, &users[..]) {
        (Op::Variable(variable), _) => *variable == total,
        (Op::Sum | Op::Primitive(Primitive::Total), &[only]) => part_adds(only, total),
        (Op::Call(recipe, _), &[only]) => (*recipe, only) == own && part_adds(only, total),
        (Op::Let(next), [0]) => part_adds(0, total) && part_adds(1, *next),
        (Op::Let(_) | Op::If | Op::Choose, _) => {
            users.iter().copied().eq(node.branches()) && users.iter().all(|&branch| part_adds(branch, total))
        }
        _ => false,
    }
}
