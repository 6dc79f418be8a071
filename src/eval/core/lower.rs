//! From the checked tree to the core form.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::accumulators::accumulators;
use super::hands::SPARE;
use super::recipes::{CallGraph, mark_tails};
use super::rewrite::rewrite;
use super::sink::{bind, bind_all, bind_eagerly};
use super::spread::spread;
use super::wants::wants;
use super::{Core, Gather, Node, Op, Place, Primitive, Recipe, Task, Want};
use crate::dice::Face;
use crate::exact::Ratio;
use crate::support::error::Span;
use crate::support::stack::deep;
use crate::syntax::built_in::Takes;
use crate::syntax::tree::{
    Binding, Comparison, End, Expr, ExprKind, Function, Listing, Operator, RecipeId, Statistic, Tree, VariableId,
    VariableKind,
};

/// A recipe of up to so many nodes is inlined.
const SMALL: usize = 100;
/// So is a longer list or table of rolls, since only the rows that are read of it are then rolled.
const SMALL_TABLE: usize = 20_000;

pub struct Lowering<'a> {
    pub(super) tree: &'a Tree,
    calls: CallGraph,
    /// Each top-level `let`'s place among them.
    globals: FxHashMap<VariableId, usize>,
    names: Vec<String>,
    /// The cycle of the recipe that is being lowered, unless a statistic has been entered since.
    cycle: Option<usize>,
    /// A statistic in a top-level `let` is lowered once, however many others depend on that.
    statistics: FxHashMap<*const Expr, Arc<Node>>,
    /// Those of the recipes that have been lowered, before any rewrite.
    bodies: FxHashMap<RecipeId, Node>,
    rewrites: bool,
    has_tuples: bool,
    has_shuffles: bool,
    has_reals: bool,
    named: FxHashMap<Span, VariableId>,
}

impl<'a> Lowering<'a> {
    pub fn new(tree: &'a Tree, rewrites: bool) -> Lowering<'a> {
        Lowering {
            tree,
            calls: CallGraph::new(tree),
            globals: tree.lets.iter().map(|binding| binding.variable).zip(0..).collect(),
            names: tree.variables.iter().map(|variable| variable.name.clone()).collect(),
            cycle: None,
            statistics: FxHashMap::default(),
            bodies: FxHashMap::default(),
            rewrites,
            has_tuples: false,
            has_shuffles: false,
            has_reals: false,
            named: FxHashMap::default(),
        }
    }

    /// The total of `subject` where `given` holds, under fresh rolls of the top-level `let`s that they depend on.
    pub fn question(&mut self, subject: &Expr, given: Option<&Expr>) -> Node {
        let question = self.rolled(subject, given);
        self.rewritten(question)
    }

    fn rolled(&mut self, subject: &Expr, given: Option<&Expr>) -> Node {
        let outer = self.cycle.take();
        let mut body = self.number(subject);
        if let Some(given) = given {
            let rejected = Node::new(Op::Rejected, vec![], given.span);
            body = Node::new(Op::If, vec![self.truth(given), body, rejected], subject.span);
        }
        let (mut rolls, mut open) = (BTreeMap::new(), body.free.clone());
        while let Some(variable) = open.pop() {
            if let Some(&place) = self.globals.get(&variable).filter(|place| !rolls.contains_key(*place)) {
                let roll = self.binding(&self.tree.lets[place]);
                open.extend(&roll.1.free);
                rolls.insert(place, roll);
            }
        }
        self.cycle = outer;
        bind_all(rolls.into_values().collect(), body)
    }

    fn rewritten(&self, mut node: Node) -> Node {
        if self.rewrites {
            rewrite(&mut node);
        }
        node
    }

    fn body(&mut self, recipe: RecipeId) -> &Node {
        if !self.bodies.contains_key(&recipe) {
            let outer = self.cycle.replace(self.calls.cycle[recipe]);
            let body = self.value(&self.tree.recipes[recipe].body);
            self.cycle = outer;
            self.bodies.insert(recipe, body);
        }
        &self.bodies[&recipe]
    }

    fn call(&mut self, recipe: RecipeId, arguments: &[Expr], span: Span) -> Node {
        let mut parts: Vec<Node> = arguments.iter().map(|argument| self.value(argument)).collect();
        let is_small =
            |body: &Node| body.size() <= if body.has_rows && body.listing().is_some() { SMALL_TABLE } else { SMALL };
        if self.rewrites && !self.calls.recursive[recipe] && is_small(self.body(recipe)) {
            // No name is captured: only a recipe that leads back to itself can mention its parameters in an argument.
            let bindings = self.tree.recipes[recipe].parameters.iter().zip(parts).rev();
            return bindings.fold(self.bodies[&recipe].clone(), |body, (&name, roll)| bind_eagerly(name, roll, body));
        }
        parts.extend(self.calls.globals[recipe].iter().map(|&global| Node::new(Op::Variable(global), vec![], span)));
        let place = if self.cycle == Some(self.calls.cycle[recipe]) { Place::Inner } else { Place::Apart };
        Node::new(Op::Call(recipe, place), parts, span)
    }

    /// Lowers the recipes. `roots` are all the questions.
    pub fn finish<'n>(mut self, roots: impl Iterator<Item = &'n Node>, source: &str) -> Core {
        (0..self.tree.recipes.len()).for_each(|recipe| _ = self.body(recipe));
        let mut recipes = Vec::new();
        for (index, recipe) in self.tree.recipes.iter().enumerate() {
            let body = self.bodies.remove(&index).expect("all have been lowered");
            let mut body = self.rewritten(body);
            mark_tails(&mut body, Place::Tail);
            let parameters = [&recipe.parameters[..], &self.calls.globals[index]].concat();
            recipes.push(Recipe {
                name: recipe.name.clone(),
                arity: recipe.parameters.len(),
                accumulators: accumulators(index, &recipe.parameters, &body),
                cycle: self.calls.cycle[index],
                parameters,
                body,
                recursive: self.calls.recursive[index],
                random: self.calls.random[index],
            });
        }
        let roots: Vec<&Node> = roots.collect();
        let roots = roots.into_iter().chain(self.statistics.values().map(|body| &**body));
        let mut wants = wants(self.names.len(), &recipes, roots);
        let spare = wants.len()..wants.len() + if self.has_shuffles { SPARE } else { 0 };
        wants.resize(spare.end, Want::Dice);
        self.names.resize(spare.end, String::new());
        Core {
            wants,
            spare,
            recipes,
            names: self.names,
            source: source.into(),
            has_tuples: self.has_tuples,
            has_reals: self.has_reals,
            ranges: self.tree.ranges.clone(),
            named: self.named,
        }
    }

    /// Rolls `roll` once, for a body that may mention it many times.
    pub(super) fn share(&mut self, roll: Node, body: impl FnOnce(&mut Self, &dyn Fn() -> Node) -> Node) -> Node {
        let (variable, span) = (self.names.len(), roll.span);
        self.names.push(String::new());
        bind(variable, roll, body(self, &|| Node::new(Op::Variable(variable), vec![], span)))
    }

    pub(super) fn number(&mut self, expr: &Expr) -> Node {
        total(self.value(expr))
    }

    fn truth(&mut self, expr: &Expr) -> Node {
        match self.value(expr) {
            node if matches!(node.op, Op::Primitive(Primitive::Compare(_) | Primitive::Not)) => node,
            node => Node::primitive(Primitive::Truth, vec![node], expr.span),
        }
    }

    fn binding(&mut self, binding: &Binding) -> (VariableId, Node) {
        let roll = self.value(&binding.roll);
        self.named.insert(roll.span, binding.variable);
        let Some(until) = &binding.until else { return (binding.variable, roll) };
        let (condition, span) = (self.truth(until), binding.roll.span.to(until.span));
        (binding.variable, Node::new(Op::Until(binding.variable, self.rewritten(condition).into()), vec![roll], span))
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Node {
        deep(|| self.lower(expr))
    }

    fn lower(&mut self, expr: &Expr) -> Node {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Number(number) => Node::constant(Face::Number(number.into()), span),
            ExprKind::Truth(truth) => Node::constant(Face::Truth(*truth), span),
            ExprKind::Label(label) => Node::constant(Face::Label(label.as_str().into()), span),
            ExprKind::Tuple(parts) => {
                self.has_tuples = true;
                Node::primitive(Primitive::Tuple, parts.iter().map(|part| self.number(part)).collect(), span)
            }
            ExprKind::Variable(symbol) if self.tree.variables[*symbol].kind == VariableKind::Symbol => {
                Node::new(Op::Symbol(*symbol), vec![], span)
            }
            ExprKind::Variable(name) => Node::new(Op::Variable(*name), vec![], span),
            ExprKind::Call(recipe, arguments) => self.call(*recipe, arguments, span),
            ExprKind::Negate(operand) => Node::primitive(Primitive::Negate, vec![self.number(operand)], span),
            ExprKind::Not(operand) => Node::primitive(Primitive::Not, vec![self.truth(operand)], span),
            ExprKind::Arithmetic(first, rest) => self.arithmetic(first, rest),
            ExprKind::Compare(first, rest) => {
                let first = self.value(first);
                self.comparison(first, rest, span)
            }
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                let all = matches!(expr.kind, ExprKind::And(_));
                balanced(parts.iter().map(|part| self.truth(part)).collect(), &|a, b| either(a, b, all, span))
            }
            ExprKind::If(branches, otherwise) => {
                branches.iter().rev().fold(self.value(otherwise), |otherwise, (condition, branch)| {
                    Node::new(Op::If, vec![self.truth(condition), self.value(branch), otherwise], span)
                })
            }
            ExprKind::Block(bindings, body) => {
                let bindings: Vec<_> = bindings.iter().map(|binding| self.binding(binding)).collect();
                let body = self.value(body);
                let used: FxHashSet<_> = bindings.iter().flat_map(|it| &it.1.free).chain(&body.free).copied().collect();
                // A name that nothing uses is still rolled, so that an error in it shows.
                let (used, unused): (Vec<_>, Vec<_>) = bindings.into_iter().partition(|it| used.contains(&it.0));
                bind_all(
                    used,
                    unused
                        .into_iter()
                        .fold(body, |body, (name, roll)| Node::new(Op::Let(name), vec![roll, body], span)),
                )
            }
            ExprKind::Dice { count, faces, modifiers } => self.dice(count, faces, modifiers, span),
            ExprKind::Members(entries, modifiers) => self.members(entries, modifiers, span),
            ExprKind::Choose(branches) => {
                let mut parts: Vec<Node> = branches.iter().map(|(weight, _)| self.number(weight)).collect();
                parts.extend(branches.iter().map(|(_, branch)| self.value(branch)));
                Node::new(Op::Choose, parts, span)
            }
            ExprKind::Function(function, arguments) => self.function(*function, arguments, span),
            ExprKind::Keep(handful, test) => {
                let handful = self.value(handful);
                self.keep(handful, std::slice::from_ref(test), true, span)
            }
            ExprKind::Each { variable, source, body } => {
                Node::new(Op::Each(*variable, Gather::Dice), vec![self.value(source), self.value(body)], span)
            }
            ExprKind::Statistic { statistic, subject, given, level } => {
                let level = level.iter().map(|level| self.rolled(level, None)).collect();
                Node::new(Op::Statistic(*statistic, self.subject(expr, *statistic, subject, given)), level, span)
            }
        }
    }

    fn subject(&mut self, expr: &Expr, statistic: Statistic, subject: &Expr, given: &Option<Box<Expr>>) -> Arc<Node> {
        let known = self.statistics.get(&(expr as *const Expr)).cloned();
        let body = known.unwrap_or_else(|| {
            let body = self.rolled(subject, given.as_deref());
            self.rewritten(if self.rewrites && statistic == Statistic::Mean { spread(body) } else { body }).into()
        });
        self.statistics.insert(expr, body.clone());
        body
    }

    fn arithmetic(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Node {
        let sum = |mut terms: Vec<Node>| match &terms[..] {
            [first, .., last] => {
                let span = first.span.to(last.span);
                Node::new(Op::Sum, terms, span)
            }
            _ => terms.remove(0),
        };
        let mut terms = vec![self.number(first)];
        for (operator, operand) in rest {
            let (right, span) = (self.number(operand), first.span.to(operand.span));
            match operator {
                Operator::Add => terms.push(right),
                Operator::Subtract => terms.push(Node::primitive(Primitive::Negate, vec![right], operand.span)),
                _ => terms = vec![Node::primitive(Primitive::Arithmetic(*operator), vec![sum(terms), right], span)],
            }
        }
        sum(terms)
    }

    fn comparison(&mut self, left: Node, links: &[(Comparison, Expr)], span: Span) -> Node {
        let (comparison, right) = (links[0].0, self.value(&links[0].1));
        let link = |right: Node| {
            let right = if comparison.is_membership() { right } else { total(right) };
            Node::primitive(Primitive::Compare(comparison), vec![total(left), right], span)
        };
        if links.len() == 1 {
            return link(right);
        }
        self.share(right, |this, right| {
            either(link(right()), deep(|| this.comparison(right(), &links[1..], span)), true, span)
        })
    }

    fn function(&mut self, function: Function, arguments: &[Expr], span: Span) -> Node {
        use Function::*;
        match function {
            Min | Max if arguments.len() > 1 => {
                let end = if function == Max { End::Highest } else { End::Lowest };
                let parts = arguments.iter().map(|argument| self.number(argument)).collect();
                return balanced(parts, &|a, b| Node::primitive(Primitive::Extreme(end), vec![a, b], span));
            }
            Min | Max => {
                let parts = vec![self.value(&arguments[0]), Node::constant(Face::Number(Ratio::ONE), span)];
                let end = if function == Max { Highest } else { Lowest };
                return total(Node::primitive(Primitive::Function(end), parts, span));
            }
            Sum => return Node::new(Op::Sum, vec![self.number(&arguments[0])], span),
            Listing(self::Listing::Stationary)
                if let ExprKind::Each { variable, source, body } = &arguments[0].kind =>
            {
                return Node::new(
                    Op::Over(*variable, Task::Stationary),
                    vec![self.value(source), self.value(body)],
                    span,
                );
            }
            Search(search) if let ExprKind::Each { variable, source, body } = &arguments[0].kind => {
                return Node::new(
                    Op::Over(*variable, Task::Search(search)),
                    vec![self.value(source), self.number(body)],
                    span,
                );
            }
            Uniform => self.has_reals = true,
            Listing(self::Listing::Shuffle) => self.has_shuffles = true,
            Stops => return Node::new(Op::Stops, vec![self.value(&arguments[0])], span),
            Repeat => return Node::new(Op::Repeat, arguments.iter().map(|it| self.number(it)).collect(), span),
            _ => {}
        }
        let parts = arguments.iter().zip(function.takes(arguments.len())).map(|(argument, takes)| match takes {
            Takes::Total | Takes::Count => self.number(argument),
            _ => self.value(argument),
        });
        Node::primitive(Primitive::Function(function), parts.collect(), span)
    }
}

pub(super) fn total(node: Node) -> Node {
    let span = node.span;
    if is_total(&node) { node } else { Node::primitive(Primitive::Total, vec![node], span) }
}

/// Whether it is never a handful.
pub(super) fn is_total(node: &Node) -> bool {
    use Primitive::*;
    matches!(node.op, Op::Constant(_) | Op::Symbol(_) | Op::Sum | Op::Statistic(..) | Op::Each(_, Gather::Total))
        || matches!(node.op, Op::Primitive(Total | Not | Negate | Arithmetic(_) | Compare(_) | Extreme(_)))
}

/// `a and b` if `all`, or else `a or b`.
fn either(a: Node, b: Node, all: bool, span: Span) -> Node {
    let settled = Node::constant(Face::Truth(!all), span);
    Node::new(Op::If, if all { vec![a, b, settled] } else { vec![a, settled, b] }, span)
}

/// Joins the parts of an associative operation in halves, so that a long list does not make a deep tree.
fn balanced(mut parts: Vec<Node>, join: &impl Fn(Node, Node) -> Node) -> Node {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let later = parts.split_off(parts.len() / 2);
    join(balanced(parts, join), balanced(later, join))
}
