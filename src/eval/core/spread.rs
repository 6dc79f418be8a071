//! Under a mean, each term of a sum may have a roll of its own: `let x = R; A + B` has the mean of
//! `(let x = R; A) + (let x = R; B)`. Each `let` then sinks further, and parts that it tied become independent.

use super::sink::bind_eagerly;
use super::{Node, Op, Primitive};
use crate::support::stack::deep;
use crate::syntax::tree::{Operator, VariableId};

/// Copies of rolls may take so many nodes in all. A chain of `let`s could double them at each step.
const MOST_COPIED: usize = 2000;

/// A node with the same mean, whatever its free variables hold.
pub fn spread(node: Node) -> Node {
    Spreading { room: MOST_COPIED }.within(node)
}

struct Spreading {
    room: usize,
}

impl Spreading {
    fn within(&mut self, mut node: Node) -> Node {
        let averaged = if node.branches().is_empty() { linear(&node) } else { node.branches() };
        if averaged.is_empty() {
            return node;
        }
        let parts = std::mem::take(&mut node.parts).into_iter().enumerate();
        let parts =
            parts.map(|(place, part)| if averaged.contains(&place) { deep(|| self.within(part)) } else { part });
        match (&node.op, <[Node; 2]>::try_from(Vec::from_iter(parts))) {
            (Op::Let(variable), Ok([roll, body])) if body.uses(*variable) => self.bind(*variable, roll, body),
            (op, parts) => Node::new(op.clone(), parts.map_or_else(|parts| parts, Vec::from), node.span),
        }
    }

    /// The body uses the variable.
    fn bind(&mut self, variable: VariableId, roll: Node, mut body: Node) -> Node {
        if matches!(body.op, Op::Variable(_)) {
            return if self.room > 0 { deep(|| self.within(roll)) } else { roll };
        }
        let users = body.users(variable);
        let passes = match users[..] {
            [only] => linear(&body).contains(&only),
            _ => matches!(body.op, Op::Sum) && self.take_room(&roll, users.len() - 1),
        };
        if !passes {
            return bind_eagerly(variable, roll, body);
        }
        let mut rolls = vec![roll; users.len()];
        let parts = std::mem::take(&mut body.parts).into_iter().map(|part| {
            if part.uses(variable) {
                deep(|| self.bind(variable, rolls.pop().expect("each user has a roll"), part))
            } else {
                part
            }
        });
        Node::new(body.op.clone(), parts.collect(), body.span)
    }

    fn take_room(&mut self, roll: &Node, copies: usize) -> bool {
        if self.room > 0 {
            self.room = self.room.saturating_sub(copies.saturating_mul(roll.size()));
        }
        self.room > 0
    }
}

/// The parts in each of which, by itself, the node is linear.
fn linear(node: &Node) -> std::ops::Range<usize> {
    match node.op {
        Op::Sum | Op::Primitive(Primitive::Total | Primitive::Negate) => 0..node.parts.len(),
        Op::Primitive(Primitive::Arithmetic(Operator::Multiply)) => 0..2,
        Op::Primitive(Primitive::Arithmetic(Operator::Divide)) => 0..1,
        _ => 0..0,
    }
}
