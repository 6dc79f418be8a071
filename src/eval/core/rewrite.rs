//! Rewrites of the core form that keep its meaning and save work. They run after `let`s are sunk and small recipes
//! are inlined, so it does not matter what has been given a name. Tests run with them on and off.

use super::comprehensions::gathered;
use super::hands::{drawn, ranked, unbounded};
use super::lower::{is_total, total};
use super::{Node, Op, Primitive, Rework, TestForm};
use crate::dice::Face;
use crate::exact::Ratio;
use crate::support::stack::deep;
use crate::syntax::tree::{Comparison, End, Explosion, Function, VariableId};

/// Each gives what is to stand for a node, if it applies there.
const REWRITES: [fn(&Node) -> Option<Node>; 9] =
    [gathered, score, capped, repeats, previous_total, by_orders, drawn, ranked, unbounded];

/// From the leaves up. Rules and statistics were rewritten when they were made. Returns whether anything has changed.
pub fn rewrite(node: &mut Node) -> bool {
    let mut changed = false;
    for part in &mut node.parts {
        changed |= deep(|| rewrite(part));
    }
    if changed {
        *node = Node::new(node.op.clone(), std::mem::take(&mut node.parts), node.span);
    }
    // A name is totalled, which hides what has been put in its place from the other rewrites. That is moved, not copied,
    // since a chain of names nests as deep as it is long.
    if node.totalled().is_some_and(is_total) {
        *node = node.parts.swap_remove(0);
        return true;
    }
    if let Some(better) = REWRITES.iter().find_map(|rewrite| rewrite(node)) {
        *node = better;
        return true;
    }
    changed
}

/// The tests and the parts of a `count`.
fn counted(node: &Node) -> Option<(&[TestForm], &[Node])> {
    let kept = node.parts.first().filter(|_| node.function() == Some(Function::Size))?;
    if let Op::Primitive(Primitive::Keep(tests, true)) = &kept.op { Some((tests, &kept.parts)) } else { None }
}

fn compounds(die: &Node) -> bool {
    match &die.op {
        Op::Primitive(Primitive::Rework(Rework::Explode(Explosion::Compound, _))) => true,
        Op::Primitive(Primitive::Rework(_)) => deep(|| compounds(&die.parts[0])),
        Op::Let(_) => deep(|| compounds(&die.parts[1])),
        _ => false,
    }
}

/// `count(3d6!!, T)` is `3d6!!csT`, whose dice need never be sorted.
fn score(node: &Node) -> Option<Node> {
    let (tests, [dice @ Node { op: Op::Roll, .. }, operands @ ..]) = counted(node)? else { return None };
    let [count, die] = &dice.parts[..] else { return None };
    compounds(die).then(|| {
        let score = Primitive::Rework(Rework::Score(tests.to_vec(), vec![]));
        let die = Node::primitive(score, [die].into_iter().chain(operands).cloned().collect(), node.span);
        total(Node::new(Op::Roll, vec![count.clone(), die], dice.span))
    })
}

/// Where the dice of `let p = 9d6!!` are only counted against numbers, all faces above those are as good as one, and
/// the pool is a finite one.
fn capped(node: &Node) -> Option<Node> {
    /// A die is listed up to its cap.
    const MOST_CAP: i64 = 1000;
    /// A face above all that the dice are compared with, if the node does nothing else with them.
    fn cap(node: &Node, dice: VariableId) -> Option<i64> {
        if let Some((tests, [Node { op: Op::Variable(counted), .. }, bounds @ ..])) = counted(node)
            && *counted == dice
        {
            let above = |bound: &Node| match &bound.op {
                Op::Constant(Face::Number(bound)) => bound.floor()?.as_i64()?.checked_add(1),
                _ => None,
            };
            let caps = bounds.iter().map(above).collect::<Option<Vec<i64>>>()?;
            return caps.into_iter().max().filter(|_| tests.len() == bounds.len());
        }
        let users = node.parts.iter().filter(|part| part.uses(dice));
        let caps = users.map(|part| deep(|| cap(part, dice))).collect::<Option<Vec<i64>>>()?;
        caps.into_iter().max().filter(|_| !matches!(node.op, Op::Until(..) | Op::Stops | Op::Over(..)))
    }
    let (Op::Let(variable), [dice @ Node { op: Op::Roll, .. }, body]) = (&node.op, &node.parts[..]) else {
        return None;
    };
    let [count, die] = &dice.parts[..] else { return None };
    let cap = compounds(die).then(|| cap(body, *variable))?.filter(|&cap| cap <= MOST_CAP)?;
    let parts = vec![die.clone(), Node::constant(Face::Number(Ratio::whole(cap)), die.span)];
    let die = Node::primitive(Primitive::Rework(Rework::Clamp(End::Lowest)), parts, die.span);
    let dice = Node::new(Op::Roll, vec![count.clone(), die], dice.span);
    Some(Node::new(node.op.clone(), vec![dice, body.clone()], node.span))
}

fn repeats(node: &Node) -> Option<Node> {
    let ([TestForm::Compare(Comparison::Equal)], [rolls, face]) = counted(node)? else { return None };
    let last = face.totalled().filter(|face| face.function() == Some(Function::Last))?;
    matches!((&rolls.op, &last.parts[..]), (Op::Variable(a), [Node { op: Op::Variable(b), .. }]) if a == b)
        .then(|| Node::primitive(Primitive::Repeats, vec![rolls.clone()], node.span))
}

fn previous_total(node: &Node) -> Option<Node> {
    let previous = node.totalled().filter(|part| part.function() == Some(Function::Previous))?;
    Some(Node::primitive(Primitive::PreviousTotal, previous.parts.clone(), node.span))
}

/// `min(a, b) >= 2` depends only on how each of `a` and `b` lies to 2. Asked that way, two counters that rise for ever
/// need not be compared with each other.
fn by_orders(node: &Node) -> Option<Node> {
    fn is_fixed(bound: &Node) -> bool {
        match &bound.op {
            Op::Constant(face) => !matches!(face, Face::Label(_)),
            Op::Variable(_) => true,
            Op::Sum | Op::Primitive(Primitive::Total | Primitive::Negate | Primitive::Arithmetic(_)) => {
                bound.parts.iter().all(|part| deep(|| is_fixed(part)))
            }
            _ => false,
        }
    }
    /// Under any `let`s that do not hide a name of the bound's.
    fn is_extreme(node: &Node, bound: &Node) -> bool {
        match node.op {
            Op::Let(variable) => !bound.uses(variable) && deep(|| is_extreme(&node.parts[1], bound)),
            _ => matches!(node.op, Op::Primitive(Primitive::Extreme(_))),
        }
    }
    fn orders(node: &Node, bound: &Node) -> Node {
        if !is_extreme(node, bound) {
            return Node::primitive(Primitive::Order, vec![node.clone(), bound.clone()], node.span);
        }
        let rolls = usize::from(matches!(node.op, Op::Let(_)));
        let ordered = node.parts[rolls..].iter().map(|part| deep(|| orders(part, bound)));
        Node::new(node.op.clone(), node.parts[..rolls].iter().cloned().chain(ordered).collect(), node.span)
    }
    let comparison = node.ordering()?;
    // A bound that is tested for equality may be a label, which has no order.
    let may_roll = !matches!(comparison, Comparison::Equal | Comparison::NotEqual) && !node.recurs;
    let applies =
        |side: &Node, bound: &Node| (may_roll || !side.is_random) && is_fixed(bound) && is_extreme(side, bound);
    let side = (0..2).find(|&side| applies(&node.parts[side], &node.parts[1 - side]))?;
    let (extreme, bound) = (&node.parts[side], &node.parts[1 - side]);
    let mut sides = vec![Node::constant(Face::Number(Ratio::ZERO), bound.span)];
    sides.insert(side, orders(extreme, bound));
    Some(Node::new(node.op.clone(), sides, node.span))
}
