//! `min(a, b) >= 2` depends only on how each of `a` and `b` lies to 2. Asked that way, two counters that rise for ever
//! need not be compared with each other.

use super::lower::total;
use super::{Node, Op, Primitive};
use crate::dice::Face;
use crate::exact::Ratio;
use crate::lang::syntax::tree::Comparison;
use crate::stack::deep;

/// Two sides that compare as these do.
pub fn by_orders(sides: [Node; 2], comparison: Comparison) -> [Node; 2] {
    fn copy(node: &Node) -> Option<Node> {
        match &node.op {
            Op::Constant(face) => Some(Node::constant(face.clone(), node.span)),
            Op::Variable(variable) => Some(Node::new(Op::Variable(*variable), vec![], node.span)),
            Op::Primitive(Primitive::Total) => copy(&node.parts[0]).map(total),
            _ => None,
        }
    }
    fn orders(mut node: Node, bound: &Node) -> Node {
        let span = node.span;
        let Op::Primitive(extreme @ Primitive::Extreme(_)) = &node.op else {
            return Node::primitive(Primitive::Order, [node].into_iter().chain(copy(bound)).collect(), span);
        };
        let parts = std::mem::take(&mut node.parts).into_iter().map(|part| deep(|| orders(part, bound)));
        Node::primitive(extreme.clone(), parts.collect(), span)
    }
    let fits = |extreme: &Node, bound: &Node| {
        let is_number = !matches!(bound.op, Op::Constant(Face::Label(_)))
            && !matches!(comparison, Comparison::In | Comparison::NotIn);
        matches!(extreme.op, Op::Primitive(Primitive::Extreme(_)))
            && !extreme.costly
            && is_number
            && copy(bound).is_some()
    };
    let zero = |bound: &Node| Node::constant(Face::Number(Ratio::ZERO), bound.span);
    match sides {
        [extreme, bound] if fits(&extreme, &bound) => [orders(extreme, &bound), zero(&bound)],
        [bound, extreme] if fits(&extreme, &bound) => [zero(&bound), orders(extreme, &bound)],
        sides => sides,
    }
}
