//! For each operation that can be in error, a yes or no that says whether it is. Bounds leave rare outcomes unexplored,
//! but such a question may still have an exact answer.

use super::{Core, Node, Op, Primitive};
use crate::dice::Face;
use crate::exact::Ratio;
use crate::support::error::Span;
use crate::support::stack::deep;
use crate::syntax::tree::{Comparison, Function, Operator};

pub struct Fault {
    pub happens: Node,
    pub message: &'static str,
    pub span: Span,
}

fn compared(operand: &Node, comparison: Comparison, number: i64) -> Node {
    let number = Node::constant(Face::Number(Ratio::whole(number)), operand.span);
    Node::primitive(Primitive::Compare(comparison), vec![operand.clone(), number], operand.span)
}

fn truth(holds: bool, span: Span) -> Node {
    Node::constant(Face::Truth(holds), span)
}

impl Node {
    /// The ways in which its own operation can fail, by operands that are no constants.
    fn own_faults(&self) -> Vec<(Node, &'static str)> {
        use {Comparison::*, Function::*, Operator::*};
        const NEGATIVE: &str = "this needs a count of 0 or more, but that can be negative";
        let test = |place: usize, comparison, number, message| {
            let operand = Some(&self.parts[place]).filter(|it| !matches!(it.op, Op::Constant(_)));
            Vec::from_iter(operand.map(|operand| (compared(operand, comparison, number), message)))
        };
        match &self.op {
            Op::Primitive(Primitive::Arithmetic(Divide | FloorDivide | Modulo)) => {
                test(1, Equal, 0, "this can divide by zero")
            }
            Op::Primitive(Primitive::Arithmetic(Power))
                if self.parts[..2].iter().all(|it| !matches!(it.op, Op::Constant(_))) =>
            {
                let parts = vec![
                    compared(&self.parts[1], Less, 0),
                    compared(&self.parts[0], Equal, 0),
                    truth(false, self.span),
                ];
                vec![(Node::new(Op::If, parts, self.span), "this can divide by zero")]
            }
            Op::Primitive(Primitive::Function(Sqrt)) => {
                test(0, Less, 0, "this can take the square root of a negative number")
            }
            Op::Primitive(Primitive::Function(Chance)) => {
                let message = "a chance lies from 0 to 1, but this can lie outside";
                [test(0, Less, 0, message), test(0, Greater, 1, message)].concat()
            }
            Op::Primitive(Primitive::Function(Factorial | Harmonic | Draw)) | Op::Roll | Op::Repeat => {
                test(0, Less, 0, NEGATIVE)
            }
            Op::Primitive(Primitive::Sides) => {
                test(0, Less, 1, "a die needs at least one side, but this can have fewer")
            }
            Op::Primitive(Primitive::Function(NoArm)) => {
                vec![(truth(true, self.span), "some value passes no arm of this `match`")]
            }
            Op::Choose => {
                let message = "a weight cannot be negative, but this one can be";
                (0..self.parts.len() / 2).flat_map(|place| test(place, Less, 0, message)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn can_fail(&self) -> bool {
        !self.own_faults().is_empty()
    }

    /// Those that lie outside recursion, stopping rules and comprehensions, each under the `let`s and conditions that
    /// lead to it.
    pub fn faults(&self, core: &Core) -> Vec<Fault> {
        let inside = |node: &Node| deep(|| node.faults(core));
        let own = self.own_faults().into_iter().map(|(happens, message)| Fault { happens, message, span: self.span });
        let (mut faults, no) = (Vec::from_iter(own), || truth(false, self.span));
        let mut add = |node: &Node, around: &dyn Fn(Node) -> Node| {
            faults.extend(inside(node).into_iter().map(|fault| Fault { happens: around(fault.happens), ..fault }));
        };
        for (place, part) in self.parts.iter().enumerate() {
            match &self.op {
                Op::Let(variable) if place == 1 => add(part, &|it| it.under(&[(*variable, self.parts[0].clone())])),
                Op::If | Op::Choose if self.branches().contains(&place) => add(part, &|happens| {
                    let mut parts = self.parts[..self.branches().start].to_vec();
                    parts.extend(self.branches().map(|it| if it == place { happens.clone() } else { no() }));
                    Node::new(self.op.clone(), parts, self.span)
                }),
                Op::Repeat if place == 1 => add(part, &|happens| {
                    Node::new(Op::If, vec![compared(&self.parts[0], Comparison::Greater, 0), happens, no()], self.span)
                }),
                _ if self.once().contains(&place) => add(part, &|it| it),
                _ => {}
            }
        }
        match &self.op {
            Op::Statistic(_, subject) => add(subject, &|it| it),
            Op::Call(recipe, _) if !core.recipes[*recipe].recursive => {
                let recipe = &core.recipes[*recipe];
                let arguments = recipe.parameters.iter().copied().zip(self.parts.iter().cloned()).take(recipe.arity);
                let arguments = Vec::from_iter(arguments);
                add(&recipe.body, &|it| it.under(&arguments));
            }
            _ => {}
        }
        faults
    }
}
