//! The nodes of the core form, and their operations.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{hands, lower, sink};
use crate::dice::Face;
use crate::exact::Ratio;
use crate::support::error::Span;
use crate::support::stack::deep;
use crate::syntax::tree::{
    Comparison, End, Explosion, Function, Listing, Nature, Operator, RecipeId, Search, Statistic, VariableId,
};

pub struct Node {
    pub op: Op,
    pub parts: Vec<Node>,
    pub span: Span,
    /// Only its copies have the same, so they share what is remembered of it.
    pub id: usize,
    /// The variables that its value depends on, sorted.
    pub free: Vec<VariableId>,
    /// Whether it rolls anything, also inside a statistic, and so is worth remembering.
    pub is_random: bool,
    /// Whether it holds a call that may lead back to the recipe that it is in.
    pub recurs: bool,
    /// Whether it makes a shuffle or a list of rolls, which is too large to go through.
    pub has_rows: bool,
}

#[derive(Clone)]
pub enum Op {
    Constant(Face),
    Variable(VariableId),
    Symbol(VariableId),
    /// An outcome that `given` rules out.
    Rejected,
    /// The roll, then the body.
    Let(VariableId),
    If,
    /// All the weights, then all the branches.
    Choose,
    Sum,
    /// Its parts are evaluated once each, in order.
    Primitive(Primitive),
    /// A count and a die: the handful.
    Roll,
    /// A count, and what is evaluated afresh that many times: the handful of its totals.
    Repeat,
    /// The die whose every roll is a fresh total of the part.
    DieOf,
    /// The handful of just the part's total.
    Member,
    /// The rolls of the part, until the condition holds.
    Until(VariableId, Arc<Node>),
    /// A handful, and what is evaluated afresh for each of its members.
    Each(VariableId, Gather),
    /// Where the variable starts from or what it may be, and what is evaluated for each value that it takes.
    Over(VariableId, Task),
    Call(RecipeId, Place),
    /// A quantile has its level for a part.
    Statistic(Statistic, Arc<Node>),
    /// Whether the part comes to an end.
    Stops,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    /// From a list of first states and the next state: a state by its share of the long run.
    Stationary,
    Search(Search),
}

/// What is kept of the dice that a comprehension makes.
#[derive(Clone, Copy, PartialEq)]
pub enum Gather {
    Dice,
    /// A handful in which only the faces matter, and not how many show each.
    Faces,
    Total,
    /// A handful of the highest or lowest one.
    End(End),
}

/// How a call stands to the recipe that makes it.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// It cannot lead back, or it is inside a statistic.
    Apart,
    /// It may lead back, and its value is needed.
    Inner,
    /// One of several in a sum. It is put off like a tail call if it is being worked out already.
    Term,
    /// All that is left to do after it is to add something or to turn it round.
    Tail,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Primitive {
    /// A handful's total. Any other value stays as it is.
    Total,
    /// Insists on yes or no.
    Truth,
    Not,
    Negate,
    Arithmetic(Operator),
    Compare(Comparison),
    /// How one number lies to another: -1, 0 or 1.
    Order,
    /// The higher or lower of two numbers.
    Extreme(End),
    Tuple,
    /// The total of the roll before the last, which takes fewer states than its dice do.
    PreviousTotal,
    /// `count(r, last(r))`, for which it need not be known which faces have come up.
    Repeats,
    Function(Function),
    /// The dice that pass any of the tests, or those that pass none.
    Keep(Vec<TestForm>, bool),
    Drop(End),
    /// A handful of known members.
    Copies(EntryForm),
    /// A fair die with this many sides.
    Sides,
    Faces(Vec<EntryForm>),
    /// A die or a handful, the plain die if the modifier rolls again, and the modifier's own operands.
    Rework(Rework),
}

/// A test without its operand, which is one of the node's parts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TestForm {
    Compare(Comparison),
    Parity(i64),
}

/// Which operands follow an entry's value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EntryForm {
    pub range: bool,
    pub weighted: bool,
}

/// A modifier that acts on each die by itself.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Rework {
    Explode(Explosion, Vec<TestForm>),
    RerollOnce(Vec<TestForm>),
    RerollAlways(Vec<TestForm>),
    /// The higher or lower of the die and a number.
    Clamp(End),
    /// One for passing any of the first tests, less one for any of the second.
    Score(Vec<TestForm>, Vec<TestForm>),
}

impl Primitive {
    pub fn nature(&self) -> Nature {
        use Primitive::*;
        match self {
            Function(function) => function.nature(),
            Sides | Faces(_) => Nature::Random,
            PreviousTotal | Repeats => Nature::Ordered,
            Total | Truth | Not | Negate | Arithmetic(_) | Compare(_) | Order | Extreme(_) | Tuple | Keep(..)
            | Drop(_) | Copies(_) | Rework(_) => Nature::Pure,
        }
    }
}

impl Rework {
    pub fn rolls_again(&self) -> bool {
        matches!(self, Rework::Explode(..) | Rework::RerollOnce(_) | Rework::RerollAlways(_))
    }
}

pub(super) fn new_id() -> usize {
    static NODES: AtomicUsize = AtomicUsize::new(0);
    NODES.fetch_add(1, Relaxed)
}

impl Node {
    pub(super) fn new(op: Op, parts: Vec<Node>, span: Span) -> Node {
        let mut free: Vec<VariableId> = parts.iter().flat_map(|part| &part.free).copied().collect();
        match &op {
            Op::Variable(variable) => free.push(*variable),
            Op::Until(_, inner) | Op::Statistic(_, inner) => free.extend(&inner.free),
            _ => {}
        }
        if let Op::Let(bound) | Op::Until(bound, _) | Op::Each(bound, _) | Op::Over(bound, _) = &op {
            free.retain(|variable| variable != bound);
        }
        free.sort_unstable();
        free.dedup();
        let rolls = match &op {
            Op::Choose | Op::Roll | Op::Repeat | Op::Until(..) | Op::Statistic(..) | Op::Each(..) | Op::Stops => true,
            Op::Over(..) => true,
            Op::Call(_, place) => *place == Place::Apart,
            Op::Primitive(primitive) => primitive.nature() == Nature::Random,
            Op::Constant(_) | Op::Variable(_) | Op::Symbol(_) | Op::Rejected => false,
            Op::Let(_) | Op::If | Op::Sum | Op::DieOf | Op::Member => false,
        };
        Node {
            is_random: rolls || parts.iter().any(|part| part.is_random),
            recurs: matches!(op, Op::Call(_, Place::Inner)) || parts.iter().any(|part| part.recurs),
            has_rows: hands::is_row(&op, &parts) || parts.iter().any(|part| part.has_rows),
            id: new_id(),
            op,
            parts,
            span,
            free,
        }
    }

    pub fn sum(terms: Vec<Node>, span: Span) -> Node {
        Node::new(Op::Sum, terms, span)
    }

    /// The condition of an `until` that also ends after more than so many rolls.
    pub fn or_longer(condition: &Node, rolls: VariableId, most: u64) -> Node {
        let span = condition.span;
        let rolls = Node::new(Op::Variable(rolls), vec![], span);
        let size = Node::size_of(&rolls);
        let most = Node::constant(Face::Number(most.into()), span);
        let is_longer = Node::primitive(Primitive::Compare(Comparison::Greater), vec![size, most], span);
        Node::new(Op::If, vec![is_longer, Node::constant(Face::Truth(true), span), condition.clone()], span)
    }

    /// One roll of a die.
    pub fn one_of(die: &Node) -> Node {
        Node::new(Op::Roll, vec![Node::constant(Face::Number(Ratio::ONE), die.span), die.clone()], die.span)
    }

    /// The number of dice in a handful.
    pub fn size_of(dice: &Node) -> Node {
        Node::primitive(Primitive::Function(Function::Size), vec![dice.clone()], dice.span)
    }

    /// With some of its parts replaced by rolls that are n with chance (1 - z) z^n. `ratio` gives each of those its z.
    pub fn with_geometric_counts(&self, ratio: &dyn Fn(usize) -> Option<Face>) -> Node {
        let span = self.span;
        let Some(z) = ratio(self.id).map(|z| Node::constant(z, span)) else {
            let mut parts = self.parts.clone();
            for part in &mut parts[self.once()] {
                *part = deep(|| part.with_geometric_counts(ratio));
            }
            return Node::new(self.op.clone(), parts, span);
        };
        let [zero, one] = [0u64, 1].map(|number| Node::constant(Face::Number(number.into()), span));
        let rest = Node::sum(vec![one.clone(), Node::primitive(Primitive::Negate, vec![z.clone()], span)], span);
        let entries = Primitive::Faces(vec![EntryForm { range: false, weighted: true }; 2]);
        let coin = Node::primitive(entries, vec![zero, rest, one.clone(), z], span);
        let explode = Primitive::Rework(Rework::Explode(Explosion::Compound, Vec::new()));
        let die = Node::primitive(explode, vec![coin.clone(), coin], span);
        lower::total(Node::new(Op::Roll, vec![one, die], span))
    }

    /// With those of these bindings around it that it needs.
    pub fn under(&self, bindings: &[(VariableId, Node)]) -> Node {
        sink::bind_all(bindings.to_vec(), self.clone())
    }

    pub(super) fn constant(face: Face, span: Span) -> Node {
        Node::new(Op::Constant(face), vec![], span)
    }

    pub(super) fn primitive(primitive: Primitive, parts: Vec<Node>, span: Span) -> Node {
        Node::new(Op::Primitive(primitive), parts, span)
    }

    pub fn function(&self) -> Option<Function> {
        if let Op::Primitive(Primitive::Function(function)) = self.op { Some(function) } else { None }
    }

    pub fn is_subsets(&self) -> bool {
        matches!(self.function(), Some(Function::Subsets { .. }))
    }

    pub fn listing(&self) -> Option<Listing> {
        if let Some(Function::Listing(listing)) = self.function() { Some(listing) } else { None }
    }

    /// Whether it rolls anything itself, whatever its parts do. A comprehension or a statistic does not.
    pub fn is_roll(&self) -> bool {
        match &self.op {
            Op::Choose | Op::Roll | Op::Repeat | Op::Until(..) | Op::Stops | Op::Over(_, Task::Stationary) => true,
            Op::Primitive(primitive) => primitive.nature() == Nature::Random,
            _ => false,
        }
    }

    /// The comparison that it makes between two totals.
    pub fn ordering(&self) -> Option<Comparison> {
        match self.op {
            Op::Primitive(Primitive::Compare(comparison)) if !comparison.is_membership() => Some(comparison),
            _ => None,
        }
    }

    /// What it is the total of.
    pub fn totalled(&self) -> Option<&Node> {
        self.parts.first().filter(|_| matches!(self.op, Op::Primitive(Primitive::Total)))
    }

    pub fn is_variable(&self, variable: VariableId) -> bool {
        matches!(self.op, Op::Variable(own) if own == variable)
    }

    /// The places of the parts that use the variable.
    pub(super) fn users(&self, variable: VariableId) -> Vec<usize> {
        (0..self.parts.len()).filter(|&part| self.parts[part].uses(variable)).collect()
    }

    pub(super) fn size(&self) -> usize {
        1 + self.parts.iter().map(|part| deep(|| part.size())).sum::<usize>()
    }

    pub fn uses(&self, variable: VariableId) -> bool {
        self.free.binary_search(&variable).is_ok()
    }

    /// Its parts, and its rule or the subject of its statistic.
    pub fn inside(&self) -> impl Iterator<Item = &Node> {
        let inner = if let Op::Until(_, inner) | Op::Statistic(_, inner) = &self.op { Some(&**inner) } else { None };
        self.parts.iter().chain(inner)
    }

    /// The parts that are evaluated at most once.
    pub fn once(&self) -> Range<usize> {
        match self.op {
            Op::Repeat | Op::Each(..) | Op::Over(..) => 0..1,
            Op::DieOf | Op::Until(..) | Op::Stops => 0..0,
            _ => 0..self.parts.len(),
        }
    }

    /// Whether it is never a handful.
    pub fn is_total(&self) -> bool {
        use Function::{Ends, Nth, Read, Size, Streak};
        lower::is_total(self) || matches!(self.function(), Some(Size | Read(_) | Nth | Streak | Ends))
    }

    /// The parts that its value is simply one of.
    pub fn branches(&self) -> Range<usize> {
        match self.op {
            Op::Let(_) | Op::If => 1..self.parts.len(),
            Op::Choose => self.parts.len() / 2..self.parts.len(),
            _ => 0..0,
        }
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        self.id == other.id
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Clone for Node {
    fn clone(&self) -> Node {
        deep(|| Node { op: self.op.clone(), parts: self.parts.clone(), free: self.free.clone(), ..*self })
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        deep(|| (self.op, self.parts) = (Op::Rejected, Vec::new()));
    }
}
