//! A handful is reduced to what is read of it, before it is joined with other rolls.

use super::formulas::is_strict;
use super::translate::Name;
use crate::eval::core::{Node, Op, Primitive};
use crate::support::stack::deep;
use crate::syntax::tree::{Function, VariableId};

/// The largest parts of `body` that read a number from this handful and depend on no other roll. There are none if the
/// handful is used in any other way too.
pub fn readings(handful: VariableId, body: &Node, scope: &[Name]) -> Vec<Node> {
    let mut search = Search { handful, changing: scope.iter().map(|name| name.variable).collect(), found: Vec::new() };
    if search.covers(body) { search.found } else { Vec::new() }
}

struct Search {
    handful: VariableId,
    changing: Vec<VariableId>,
    found: Vec<Node>,
}

impl Search {
    fn covers(&mut self, node: &Node) -> bool {
        if !node.uses(self.handful) {
            return true;
        }
        let is_alone = node.free.iter().all(|free| *free == self.handful || !self.changing.contains(free));
        if is_alone && !node.is_random && !node.recurs && is_single(node) {
            self.found.push(node.clone());
            return true;
        }
        match node.op {
            Op::Variable(_) | Op::Until(..) | Op::Statistic(..) | Op::Repeat | Op::DieOf | Op::Each(..) | Op::Stops => {
                return false;
            }
            Op::Over(..) => return false,
            Op::Let(variable) => self.changing.push(variable),
            _ => {}
        }
        node.parts.iter().all(|part| deep(|| self.covers(part)))
    }
}

/// Whether its value is no handful.
fn is_single(node: &Node) -> bool {
    use Function::{Beats, Nth, Read, Size};
    match node.op {
        Op::Constant(_) | Op::Primitive(Primitive::Total | Primitive::Function(Size | Read(_) | Nth | Beats)) => true,
        Op::Let(_) | Op::If => node.parts[1..].iter().all(|branch| deep(|| is_single(branch))),
        _ => is_strict(node),
    }
}
