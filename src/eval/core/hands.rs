//! Where the order inside a slice is never read, the slices of a shuffle are hands that are drawn from one deck. Likewise
//! the positions of a sorted handful are ranks. Both then stay hidden, as any pool does.

use std::ops::Range;

use super::lower::total;
use super::sink::bind_all;
use super::{Core, Node, Op, Primitive, Rework};
use crate::dice::{Face, offsets};
use crate::support::stack::deep;
use crate::syntax::tree::{Function, Listing, VariableId};

/// With more hands than this, it is quicker to deal card by card.
const MOST_HANDS: usize = 6;
pub const SPARE: usize = 3 * (MOST_HANDS + 1);
/// A list of fewer rolls is no larger than a tuple.
const FEWEST_ROLLS: usize = 3;

/// Whether this makes a shuffle or a list of rolls.
pub fn is_row(op: &Op, parts: &[Node]) -> bool {
    fn may_roll(node: &Node) -> bool {
        node.is_roll() || matches!(node.op, Op::Call(..)) || node.parts.iter().any(|part| deep(|| may_roll(part)))
    }
    match op {
        Op::Primitive(Primitive::Function(Function::Listing(listing))) => match listing {
            Listing::Shuffle => true,
            Listing::InOrder => may_roll(&parts[0]),
            Listing::List => parts.iter().filter(|part| part.is_random && may_roll(part)).count() >= FEWEST_ROLLS,
            _ => false,
        },
        _ => false,
    }
}

fn listed(listing: Listing, parts: Vec<Node>, like: &Node) -> Node {
    Node::primitive(Primitive::Function(Function::Listing(listing)), parts, like.span)
}

fn is_members(node: &Node) -> bool {
    matches!(node.listing(), Some(Listing::Members(_)))
}

/// Whether the node takes the list in this variable only as a handful. With `core`, it follows calls.
fn ignores_order(node: &Node, list: VariableId, core: Option<&Core>) -> bool {
    let ignores = |place: usize, part: &Node| match node.op {
        _ if !part.is_variable(list) => deep(|| ignores_order(part, list, core)),
        Op::Let(name) if place == 0 => deep(|| ignores_order(&node.parts[1], name, core)),
        Op::Call(recipe, _) if let Some(recipe) = core.map(|core| &core.recipes[recipe]) => {
            !recipe.recursive && deep(|| ignores_order(&recipe.body, recipe.parameters[place], core))
        }
        _ => is_members(node),
    };
    !node.uses(list) || !node.is_variable(list) && node.inside().enumerate().all(|(place, part)| ignores(place, part))
}

/// Whether the order of the list that this part makes is never read.
fn takes_as_hand(node: &Node, place: usize, core: Option<&Core>) -> bool {
    match node.op {
        Op::Let(name) => place == 0 && ignores_order(&node.parts[1], name, core),
        Op::Call(recipe, _) if let Some(recipe) = core.map(|core| &core.recipes[recipe]) => {
            !recipe.recursive && ignores_order(&recipe.body, recipe.parameters[place], core)
        }
        _ => is_members(node),
    }
}

/// The only slice or member that is taken of a shuffle.
pub fn drawn(node: &Node) -> Option<Node> {
    let hand = |cut: &Node, ends: [&Node; 2]| {
        let deck = cut.parts.first().filter(|it| it.listing() == Some(Listing::Shuffle))?;
        Some(listed(Listing::Hand, vec![deck.parts[0].clone(), ends[0].clone(), ends[1].clone()], cut))
    };
    match &node.parts[..] {
        [_, place] if node.listing() == Some(Listing::Index) && !place.is_random && !place.recurs => {
            hand(node, [place, place]).map(total)
        }
        [slice, rest @ ..] if slice.listing() == Some(Listing::Slice) && takes_as_hand(node, 0, None) => {
            let hand = hand(slice, [&slice.parts[1], &slice.parts[2]])?;
            Some(Node::new(node.op.clone(), [&[hand], rest].concat(), node.span))
        }
        _ => None,
    }
}

/// With `at` for each index into the list and `whole` for its members. `None` if it is used in any other way.
fn read_as(node: &Node, list: VariableId, at: Listing, whole: &dyn Fn(&Node) -> Node) -> Option<Node> {
    let inner =
        |parts: &[Node]| parts.iter().map(|it| deep(|| read_as(it, list, at, whole))).collect::<Option<Vec<_>>>();
    match (&node.op, &node.parts[..]) {
        _ if !node.uses(list) => Some(node.clone()),
        (Op::Variable(_) | Op::Until(..) | Op::Statistic(..), _) => None,
        (_, [name]) if is_members(node) && name.is_variable(list) => Some(whole(name)),
        (_, [name, place @ ..]) if node.listing() == Some(Listing::Index) && name.is_variable(list) => {
            Some(listed(at, [vec![name.clone()], inner(place)?].concat(), node))
        }
        (op, parts) => Some(Node::new(op.clone(), inner(parts)?, node.span)),
    }
}

/// `sort(h)[i]`, also by way of a name.
pub fn ranked(node: &Node) -> Option<Node> {
    let [sorted, other] = &node.parts[..] else { return None };
    let dice = sorted.parts.first().filter(|_| sorted.listing() == Some(Listing::Sort))?.clone();
    match node.op {
        Op::Let(list) => {
            Some(Node::new(Op::Let(list), vec![dice, read_as(other, list, Listing::Ranked, &Node::clone)?], node.span))
        }
        _ => (node.listing() == Some(Listing::Index)).then(|| listed(Listing::Ranked, vec![dice, other.clone()], node)),
    }
}

/// A list of exploding dice is read as a tuple, whose parts need not be known.
pub fn unbounded(node: &Node) -> Option<Node> {
    fn may_go_on(node: &Node) -> bool {
        matches!(node.op, Op::Until(..) | Op::Primitive(Primitive::Rework(Rework::Explode(..))))
            || node.parts.iter().any(|part| deep(|| may_go_on(part)))
    }
    let list = node.parts.first().filter(|it| it.listing() == Some(Listing::List) && may_go_on(it))?;
    let call = |function, parts| Node::primitive(Primitive::Function(function), parts, list.span);
    let pool = |totals: Vec<Node>| {
        call(Function::Pool, totals.into_iter().map(|total| Node::new(Op::Member, vec![total], list.span)).collect())
    };
    let (tuple, parts) = (Node::primitive(Primitive::Tuple, list.parts.clone(), list.span), list.parts.len());
    let members =
        |name: &Node| pool((0..parts).map(|place| call(Function::Part { place, parts }, vec![name.clone()])).collect());
    let rest = match node.op {
        _ if is_members(node) => return Some(pool(list.parts.clone())),
        Op::Let(name) => read_as(&node.parts[1], name, Listing::Index, &members)?,
        _ => node.parts.get(1).filter(|_| node.listing() == Some(Listing::Index))?.clone(),
    };
    Some(Node::new(node.op.clone(), vec![tuple, rest], node.span))
}

/// Goes through the uses of one shuffle.
struct Slices<'a> {
    core: &'a Core,
    shuffle: VariableId,
    cards: usize,
    value: &'a dyn Fn(&Node) -> Option<Face>,
    /// The variables that are bound between the shuffle and the present node.
    inner: Vec<VariableId>,
}

impl Slices<'_> {
    /// With what `hand` makes of each stretch of the shuffle that is read. `None` if it is read in any other way.
    fn replaced(&mut self, node: &Node, is_hand: bool, hand: &mut dyn FnMut(Range<usize>) -> Node) -> Option<Node> {
        let is_cut = node.parts.first().is_some_and(|list| list.is_variable(self.shuffle));
        let end = |place: &Node| {
            let is_fixed = !place.is_random && !self.inner.iter().any(|&name| place.uses(name));
            is_fixed.then(|| (self.value)(place))?
        };
        let stretch = |first: &Node, last: &Node| offsets(&end(first)?, &end(last)?, self.cards).ok();
        match (&node.op, node.listing(), &node.parts[..]) {
            _ if !node.uses(self.shuffle) => Some(node.clone()),
            (_, Some(Listing::Index), [_, place]) if is_cut => Some(total(hand(stretch(place, place)?))),
            (_, Some(Listing::Slice), [_, first, last]) if is_cut && is_hand => Some(hand(stretch(first, last)?)),
            (Op::Variable(_) | Op::Until(..) | Op::Statistic(..), ..) => None,
            (op, _, parts) => {
                if let Op::Let(name) | Op::Each(name, _) | Op::Over(name, _) = op {
                    self.inner.push(*name);
                }
                let mut new = Vec::new();
                for (place, part) in parts.iter().enumerate() {
                    let is_hand = part.listing() == Some(Listing::Slice) && takes_as_hand(node, place, Some(self.core));
                    new.push(deep(|| self.replaced(part, is_hand, hand))?);
                }
                Some(Node::new(op.clone(), new, node.span))
            }
        }
    }
}

impl Core {
    /// A `let` of a shuffle of so many cards as a few draws, if it comes to that. `value` gives that of a position.
    pub fn as_hands(&self, node: &Node, cards: usize, value: &dyn Fn(&Node) -> Option<Face>) -> Option<Node> {
        let (&Op::Let(shuffle), [roll, body], span) = (&node.op, &node.parts[..], node.span) else { return None };
        let slices = || Slices { core: self, shuffle, cards, value, inner: vec![shuffle] };
        let mut read = Vec::new();
        slices().replaced(body, false, &mut |stretch| {
            read.push(stretch);
            roll.clone()
        })?;
        let mut cuts = Vec::from_iter(read.iter().flat_map(|stretch| [stretch.start, stretch.end]));
        cuts.sort_unstable();
        cuts.dedup();
        let mut hands = Vec::from_iter(cuts.windows(2).map(|cut| cut[0]..cut[1]));
        hands.retain(|hand| read.iter().any(|stretch| stretch.contains(&hand.start)));
        let names = Vec::from_iter(self.spare.clone().filter(|&name| !node.uses(name)));
        if hands.len() > MOST_HANDS.min(names.len()) {
            return None;
        }
        let name = |hand: usize| Node::new(Op::Variable(names[hand]), vec![], span);
        let call = |function, parts| Node::primitive(Primitive::Function(function), parts, span);
        let (mut deck, mut draws) = (roll.parts[0].clone(), Vec::new());
        for (place, hand) in hands.iter().enumerate() {
            let size = Node::constant(Face::Number((hand.len() as u64).into()), span);
            draws.push((names[place], call(Function::Draw, vec![size, deck.clone()])));
            deck = call(Function::Without, vec![deck, name(place)]);
        }
        let body = slices().replaced(body, false, &mut |stretch| {
            let mut parts = Vec::from_iter((0..hands.len()).filter(|&it| stretch.contains(&hands[it].start)).map(name));
            if parts.len() == 1 { parts.remove(0) } else { call(Function::Pool, parts) }
        })?;
        Some(bind_all(draws, body))
    }
}
