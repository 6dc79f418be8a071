//! Tells a bonus, which may well be negative, from a size, which is not.

use crate::eval::core::{Core, Node, Op, Primitive};
use crate::syntax::tree::VariableId;

/// Whether the symbol is a term of some sum, and is never a count, a number of sides or a part of a loop.
pub fn is_bonus(symbol: VariableId, subject: &Node, core: &Core) -> bool {
    let is_it = |node: &Node| matches!(node.op, Op::Symbol(it) if it == symbol);
    let is_term =
        |node: &Node| is_it(node) || matches!(node.op, Op::Primitive(Primitive::Negate)) && is_it(&node.parts[0]);
    let is_size = |node: &Node| match &node.op {
        Op::Until(..) => true,
        Op::Call(recipe, _) => core.recipes[*recipe].recursive,
        Op::Roll | Op::Repeat => core.reaches(&node.parts[..1], |it| is_it(it) || matches!(it.op, Op::Variable(_))),
        Op::Primitive(Primitive::Sides | Primitive::Faces(_) | Primitive::Copies(_)) => {
            core.reaches(&node.parts, |it| is_it(it) || matches!(it.op, Op::Variable(_)))
        }
        _ => false,
    };
    core.reaches([subject], |node| matches!(node.op, Op::Sum) && node.parts.iter().any(is_term))
        && !core.reaches([subject], is_size)
}
