//! Of a comprehension that is only totalled, counted or searched for its best, no more than that is gathered.

use super::lower::total;
use super::{Gather, Node, Op, Primitive};
use crate::dice::{Face, Reading};
use crate::exact::Ratio;
use crate::support::stack::deep;
use crate::syntax::tree::{End, Function};

pub fn gathered(node: &Node) -> Option<Node> {
    let first = node.parts.first()?;
    let is_each = |node: &Node| matches!(node.op, Op::Each(_, Gather::Dice));
    let around = |outer: &Node, inner: Node| {
        Node::new(outer.op.clone(), [inner].into_iter().chain(outer.parts[1..].iter().cloned()).collect(), outer.span)
    };
    match (&node.op, node.function()) {
        (Op::Primitive(Primitive::Total), _) if is_each(first) => Some(inside(first, Gather::Total, &total_of)),
        (_, Some(Function::Size)) if is_each(first) => Some(inside(first, Gather::Total, &|dice| around(node, dice))),
        (_, Some(Function::Size)) if let Op::Primitive(Primitive::Keep(..)) = first.op => {
            let is_fixed =
                |operand: &Node| !operand.is_random && !operand.recurs && !binds_any(&first.parts[0], operand);
            (is_each(&first.parts[0]) && first.parts[1..].iter().all(is_fixed))
                .then(|| inside(&first.parts[0], Gather::Total, &|dice| around(node, around(first, dice))))
        }
        (_, Some(function @ (Function::Highest | Function::Lowest)))
            if is_each(first) && matches!(&node.parts[1].op, Op::Constant(it) if *it == Face::Number(Ratio::ONE)) =>
        {
            let end = if function == Function::Highest { End::Highest } else { End::Lowest };
            Some(inside(first, Gather::End(end), &|dice| dice))
        }
        (_, Some(Function::Read(Reading::Distinct))) if is_each(first) => {
            Some(around(node, inside(first, Gather::Faces, &|dice| dice)))
        }
        _ => None,
    }
}

/// The clauses of a comprehension gather so, and `read` is applied to what the innermost one makes.
fn inside(node: &Node, gather: Gather, read: &dyn Fn(Node) -> Node) -> Node {
    let inner = |part: &Node| deep(|| inside(part, gather, read));
    match (&node.op, &node.parts[..]) {
        (Op::Each(variable, Gather::Dice), [source, body]) => {
            Node::new(Op::Each(*variable, gather), vec![source.clone(), inner(body)], node.span)
        }
        (Op::If, [condition, yes, no]) => Node::new(Op::If, vec![condition.clone(), inner(yes), inner(no)], node.span),
        _ => read(node.clone()),
    }
}

/// A lone member need not become a handful first.
fn total_of(dice: Node) -> Node {
    match (dice.function(), &dice.parts[..]) {
        (Some(Function::Pool), []) => Node::constant(Face::Number(Ratio::ZERO), dice.span),
        (Some(Function::Pool), [member @ Node { op: Op::Member, .. }]) => member.parts[0].clone(),
        _ => total(dice),
    }
}

/// An inlined recipe may bind a name that the operand uses.
fn binds_any(each: &Node, operand: &Node) -> bool {
    match each.op {
        Op::Each(variable, _) => operand.uses(variable) || deep(|| binds_any(&each.parts[1], operand)),
        Op::If => each.parts[1..].iter().any(|branch| deep(|| binds_any(branch, operand))),
        _ => false,
    }
}
