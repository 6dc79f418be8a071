//! Moves each `let` down to the smallest part that uses it. Its outcomes then merge as soon as that part is done,
//! and the parts around it stay independent, so that many `let`s do not multiply.

use rustc_hash::FxHashMap;

use super::{Node, Op, new_id};
use crate::support::stack::deep;
use crate::syntax::tree::VariableId;

/// `body` under these bindings, each of which may use the earlier ones. Those that nothing uses are left out.
pub fn bind_all(bindings: Vec<(VariableId, Node)>, body: Node) -> Node {
    // The one roll that uses each variable, where there is just one. `None` stands for the body, or for several.
    let mut users: FxHashMap<VariableId, Option<usize>> = body.free.iter().map(|&free| (free, None)).collect();
    for (place, (_, roll)) in bindings.iter().enumerate() {
        for &free in &roll.free {
            users.entry(free).and_modify(|user| *user = None).or_insert(Some(place));
        }
    }
    // Going forwards first keeps a long chain of `let`s linear: each goes into the next while that is still small.
    let mut bindings: Vec<Option<(VariableId, Node)>> = bindings.into_iter().map(Some).collect();
    for place in 0..bindings.len() {
        if let Some(&Some(user)) = bindings[place].as_ref().and_then(|(variable, _)| users.get(variable))
            && let (Some((variable, roll)), Some((later, inner))) = (bindings[place].take(), bindings[user].take())
        {
            // What the roll used is now used from there; a variable with one user has been moved already.
            bindings[user] = Some((later, bind(variable, roll, inner)));
        }
    }
    bindings.into_iter().flatten().rev().fold(body, |body, (variable, roll)| bind(variable, roll, body))
}

pub fn bind(variable: VariableId, roll: Node, body: Node) -> Node {
    if body.uses(variable) { sink(variable, roll, body, true) } else { body }
}

/// The roll is made whichever way the body goes, as an argument's is, so that an error in it shows.
pub fn bind_eagerly(variable: VariableId, roll: Node, body: Node) -> Node {
    sink(variable, roll, body, false)
}

fn sink(variable: VariableId, roll: Node, mut body: Node, into_branches: bool) -> Node {
    let users = body.users(variable);
    let user = match (&body.op, &users[..]) {
        (Op::Variable(own), _) if *own == variable => return roll,
        // These run their parts any number of times.
        (Op::DieOf | Op::Until(..) | Op::Statistic(..), _)
        | (Op::Repeat | Op::Each(..) | Op::Over(..), [1])
        | (_, []) => None,
        (Op::If | Op::Choose, [only]) if !into_branches && body.branches().contains(only) => None,
        (_, &[only]) => Some(body.parts.remove(only)),
        (Op::Sum, _) if users.len() < body.parts.len() => {
            Some(Node::new(Op::Sum, body.parts.extract_if(.., |part| part.uses(variable)).collect(), body.span))
        }
        _ => None,
    };
    let Some(user) = user else {
        let span = body.span;
        return Node::new(Op::Let(variable), vec![roll, body], span);
    };
    body.free.retain(|&free| free != variable);
    for &free in &roll.free {
        if let Err(place) = body.free.binary_search(&free) {
            body.free.insert(place, free);
        }
    }
    body.id = new_id();
    body.is_random |= roll.is_random;
    body.recurs |= roll.recurs;
    body.parts.insert(users[0], deep(|| sink(variable, roll, user, into_branches)));
    body.has_rows |= body.parts[users[0]].has_rows || super::hands::is_row(&body.op, &body.parts);
    body
}
