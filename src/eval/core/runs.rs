//! Other forms of a question, for the bounds on endless walks: an `until` as a recipe, and many dice as one at a time.

use super::accumulators::accumulators;
use super::lower::total;
use super::recipes::mark_tails;
use super::{Core, Node, Op, Place, Primitive, Recipe, TestForm, Want};
use crate::dice::Face;
use crate::exact::Ratio;
use crate::support::error::Span;
use crate::support::stack::deep;
use crate::syntax::tree::{Function, Operator, VariableId};

/// A number that follows from a run, and that each roll adds to or replaces.
#[derive(Clone, PartialEq)]
enum Tally {
    Sum,
    Size,
    Count(Vec<TestForm>, Vec<Face>),
    Last,
    /// Several that add up, each with its factor. A count against another then takes one counter, not two.
    Mixed(Vec<(Tally, Ratio)>),
}

/// The tally that the node is, and the node that it is of.
fn as_tally(node: &Node) -> Option<(Tally, &Node)> {
    let node = node.totalled().filter(|it| it.function() == Some(Function::Size)).unwrap_or(node);
    let (inner, constant) =
        (node.parts.first()?, |it: &Node| if let Op::Constant(face) = &it.op { Some(face.clone()) } else { None });
    Some(match (node.totalled().is_some(), node.function(), &inner.op) {
        (true, ..) if inner.function() == Some(Function::Last) && inner.parts.len() == 1 => {
            (Tally::Last, &inner.parts[0])
        }
        (true, ..) => (Tally::Sum, inner),
        (_, Some(Function::Size), Op::Primitive(Primitive::Keep(tests, true))) => (
            Tally::Count(tests.clone(), inner.parts[1..].iter().map(constant).collect::<Option<_>>()?),
            &inner.parts[0],
        ),
        (_, Some(Function::Size), _) => (Tally::Size, inner),
        _ => return None,
    })
}

/// With what `value` makes of each tally of the run. `None` if the run is read in any other way.
fn replaced(node: &Node, run: VariableId, value: &mut dyn FnMut(Tally) -> Node) -> Option<Node> {
    match as_tally(node) {
        _ if !node.uses(run) => Some(node.clone()),
        Some((tally, of)) if of.is_variable(run) => Some(value(tally)),
        _ if let Some(node) = mixed(node, run, value) => Some(node),
        _ if matches!(node.op, Op::Variable(_) | Op::Until(..) | Op::Statistic(..)) => None,
        _ => {
            let parts = node.parts.iter().map(|part| deep(|| replaced(part, run, value)));
            Some(Node::new(node.op.clone(), parts.collect::<Option<_>>()?, node.span))
        }
    }
}

/// As [`replaced`], for a sum or a comparison of several tallies and of terms that do not read the run.
fn mixed(node: &Node, run: VariableId, value: &mut dyn FnMut(Tally) -> Node) -> Option<Node> {
    let (span, minus) = (node.span, Ratio::whole(-1));
    let mut open = match node.ordering() {
        Some(_) => vec![(&node.parts[0], Ratio::ONE), (&node.parts[1], minus.clone())],
        None => vec![(node, Ratio::ONE)],
    };
    let (mut tallies, mut terms) = (Vec::new(), Vec::new());
    while let Some((node, factor)) = open.pop() {
        let number = |node: &Node| if let Op::Constant(Face::Number(it)) = &node.op { Some(it.clone()) } else { None };
        match (&node.op, &node.parts[..], as_tally(node)) {
            _ if !node.uses(run) => terms.push(times(&factor, node.clone())),
            (.., Some((tally, of))) if of.is_variable(run) && tally != Tally::Last => tallies.push((tally, factor)),
            (Op::Sum, parts, _) => open.extend(parts.iter().map(|part| (part, factor.clone()))),
            (Op::Primitive(Primitive::Negate), [part], _) => open.push((part, factor * &minus)),
            (Op::Primitive(Primitive::Arithmetic(Operator::Multiply)), [a, b], _) => {
                open.push(number(a).map(|by| (b, by * &factor)).or(number(b).map(|by| (a, by * &factor)))?);
            }
            _ => return None,
        }
    }
    terms.push(value(Tally::Mixed(Some(tallies).filter(|it| it.len() > 1)?)));
    let (sum, zero) = (Node::sum(terms, span), Node::constant(Face::Number(Ratio::ZERO), span));
    Some(if node.ordering().is_some() { Node::new(node.op.clone(), vec![sum, zero], span) } else { sum })
}

fn times(factor: &Ratio, node: Node) -> Node {
    let (span, multiply) = (node.span, Primitive::Arithmetic(Operator::Multiply));
    Node::primitive(multiply, vec![Node::constant(Face::Number(factor.clone()), span), node], span)
}

impl Tally {
    /// What the roll with this name adds to it.
    fn gain(&self, roll: VariableId, span: Span) -> Node {
        let (roll_node, constant) = (Node::new(Op::Variable(roll), vec![], span), |it| Node::constant(it, span));
        match self {
            Tally::Sum | Tally::Last => total(roll_node),
            Tally::Size => constant(Face::Number(Ratio::ONE)),
            Tally::Count(tests, faces) => {
                let parts = [roll_node].into_iter().chain(faces.iter().cloned().map(constant)).collect();
                Node::size_of(&Node::primitive(Primitive::Keep(tests.clone(), true), parts, span))
            }
            Tally::Mixed(all) => Node::sum(all.iter().map(|(it, by)| times(by, it.gain(roll, span))).collect(), span),
        }
    }
}

/// The different tallies that the node takes of the run.
fn tallies(node: &Node, run: VariableId) -> Option<Vec<Tally>> {
    let mut found = Vec::new();
    replaced(node, run, &mut |tally| {
        found.extend((!found.contains(&tally)).then_some(tally));
        Node::new(Op::Rejected, vec![], node.span)
    })?;
    Some(found)
}

impl Core {
    /// The node with a call of a new recipe for each `until` that is read only by its sums and counts.
    pub fn runs_as_recipes(&mut self, node: &Node) -> Node {
        let (span, is_until) = (node.span, |node: &Node| matches!(node.op, Op::Until(..)));
        let mut parts = Vec::from_iter(node.parts.iter().map(|part| deep(|| self.runs_as_recipes(part))));
        let new = match (&node.op, as_tally(node)) {
            (_, Some((tally, until))) if is_until(until) => self.call_for(until, &[tally]).map(total),
            (Op::Stops, _) if is_until(&parts[0]) => {
                self.call_for(&parts[0], &[Tally::Size]).map(|call| Node::new(Op::Stops, vec![call], span))
            }
            (&Op::Let(run), _) if is_until(&parts[0]) => tallies(&parts[1], run).and_then(|read| {
                let (call, name) = (self.call_for(&parts[0], &read)?, self.new_name());
                let value = || total(Node::new(Op::Variable(name), vec![], span));
                let part = |place| {
                    Node::primitive(
                        Primitive::Function(Function::Part { place, parts: read.len() }),
                        vec![value()],
                        span,
                    )
                };
                let body = replaced(&parts[1], run, &mut |tally| match read.iter().position(|it| *it == tally) {
                    Some(place) if read.len() > 1 => total(part(place)),
                    _ => value(),
                })?;
                Some(Node::new(Op::Let(name), vec![call, body], span))
            }),
            (Op::Statistic(statistic, subject), _) => {
                let subject = deep(|| self.runs_as_recipes(subject)).into();
                Some(Node::new(Op::Statistic(*statistic, subject), std::mem::take(&mut parts), span))
            }
            _ => None,
        };
        new.unwrap_or_else(|| Node::new(node.op.clone(), parts, span))
    }

    fn new_name(&mut self) -> VariableId {
        self.names.push(String::new());
        self.wants.push(Want::Total);
        self.names.len() - 1
    }

    /// A call that gives the tally that is `read`, or the tuple of several.
    fn call_for(&mut self, until: &Node, read: &[Tally]) -> Option<Node> {
        let (Op::Until(run, condition), [roll], span) = (&until.op, &until.parts[..], until.span) else { return None };
        let mut kept =
            tallies(condition, *run).filter(|_| roll.function() != Some(Function::Deal) && !read.is_empty())?;
        kept.extend(Vec::from_iter(read.iter().filter(|tally| !kept.contains(tally)).cloned()));
        kept.retain(|tally| *tally != Tally::Last);
        let (latest, recipe) = (self.new_name(), self.recipes.len());
        let [before, after] = [(); 2].map(|()| Vec::from_iter(kept.iter().map(|_| self.new_name())));
        let variable = |name: &VariableId| Node::new(Op::Variable(*name), vec![], span);
        let constant = |face: &Face| Node::constant(face.clone(), span);
        let mut value = |tally: Tally| {
            total(variable(kept.iter().position(|it| *it == tally).map_or(&latest, |place| &after[place])))
        };
        let results = Vec::from_iter(read.iter().cloned().map(&mut value));
        let result =
            if let [only] = &results[..] { only.clone() } else { Node::primitive(Primitive::Tuple, results, span) };
        let onward =
            Node::new(Op::Call(recipe, Place::Inner), after.iter().chain(&until.free).map(variable).collect(), span);
        let mut body = Node::new(Op::If, vec![replaced(condition, *run, &mut value)?, result, onward], span);
        for ((tally, before), after) in kept.iter().zip(&before).zip(&after) {
            let gain = tally.gain(latest, span);
            body = Node::new(Op::Let(*after), vec![Node::sum(vec![total(variable(before)), gain], span), body], span);
        }
        let mut body = Node::new(Op::Let(latest), vec![total(roll.clone()), body], span);
        mark_tails(&mut body, Place::Tail);
        self.has_tuples |= read.len() > 1;
        self.recipes.push(Recipe {
            name: self.quote(roll.span),
            parameters: [&before[..], &until.free].concat(),
            arity: before.len(),
            accumulators: accumulators(recipe, &before, &body),
            body,
            cycle: self.recipes.iter().map(|other| other.cycle + 1).max().unwrap_or(0),
            recursive: true,
            random: true,
        });
        let start = kept.iter().map(|_| constant(&Face::Number(Ratio::ZERO))).chain(until.free.iter().map(variable));
        Some(Node::new(Op::Call(recipe, Place::Apart), start.collect(), span))
    }
}

/// Whether it is the same die whatever is rolled, as `d(d6)` is not.
fn is_one_die(die: &Node) -> bool {
    match die.op {
        Op::DieOf => true,
        Op::Primitive(Primitive::Rework(_) | Primitive::Sides | Primitive::Faces(_)) | Op::Let(_) => {
            die.parts.iter().all(|part| deep(|| is_one_die(part)))
        }
        _ => !die.is_random,
    }
}

impl Node {
    /// The number of dice and the node with one die in their place, if it is a total or a count that each die adds to.
    pub fn by_single_dice(&self, want: Want) -> Option<(&Node, Node)> {
        let adds_up = self.totalled().is_some() || self.function() == Some(Function::Size);
        (adds_up || want == Want::Total).then(|| self.with_one_die(adds_up))?
    }

    fn with_one_die(&self, is_outermost: bool) -> Option<(&Node, Node)> {
        let place = match self.op {
            Op::Roll | Op::Repeat
                if !self.parts[0].is_random && (matches!(self.op, Op::Repeat) || is_one_die(&self.parts[1])) =>
            {
                let one = Node::constant(Face::Number(Ratio::ONE), self.span);
                return Some((&self.parts[0], Node::new(self.op.clone(), vec![one, self.parts[1].clone()], self.span)));
            }
            Op::Let(_) if !self.parts[0].is_random => 1,
            Op::Primitive(Primitive::Keep(..)) if !self.parts[1..].iter().any(|it| it.is_random) => 0,
            _ if is_outermost => 0,
            _ => return None,
        };
        let (count, one) = deep(|| self.parts[place].with_one_die(false))?;
        let mut parts = self.parts.clone();
        parts[place] = one;
        (!matches!(self.op, Op::Let(name) if count.uses(name)))
            .then(|| (count, Node::new(self.op.clone(), parts, self.span)))
    }
}
