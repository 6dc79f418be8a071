//! Where each name's values come from, and what follows from that alone.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::Checker;
use crate::exact::Fraction;
use crate::support::stack::deep;
use crate::syntax::tree::{Binding, Expr, ExprKind, Operator, Tree, VariableId, VariableKind};

/// How many names in a row are looked through for a definition or a number.
const MOST_NAMES: usize = 20;

pub struct Origins<'a> {
    /// For each variable: its roll, each argument for it, or the values that it runs through.
    pub values: Vec<Vec<&'a Expr>>,
    /// Whether it takes those values one after another in a single roll, as in a comprehension or an `until`.
    runs_through: Vec<bool>,
    is_fixed: RefCell<Vec<Option<bool>>>,
}

impl<'a> Origins<'a> {
    pub fn of(tree: &'a Tree) -> Origins<'a> {
        let count = tree.variables.len();
        let (mut values, mut runs_through) = (vec![Vec::new(); count], vec![false; count]);
        for expr in tree.roots().flat_map(Expr::all) {
            match &expr.kind {
                ExprKind::Each { variable, source, .. } => {
                    values[*variable].push(&**source);
                    runs_through[*variable] = true;
                }
                ExprKind::Call(recipe, arguments) => {
                    for (&parameter, argument) in tree.recipes[*recipe].parameters.iter().zip(arguments) {
                        values[parameter].push(argument);
                    }
                }
                _ => {}
            }
        }
        for Binding { variable, roll, until } in tree.bindings() {
            values[*variable].push(roll);
            runs_through[*variable] = until.is_some();
        }
        for sweep in tree.queries.iter().flat_map(|query| &query.sweeps) {
            values[sweep.variable].extend(sweep.values.iter().map(|entry| &entry.value));
        }
        Origins { values, runs_through, is_fixed: vec![None; count].into() }
    }
}

impl<'a> Checker<'a> {
    /// The roll of a `let`, or the body of a recipe without arguments, if `name` is the name of one.
    pub(super) fn definition(&self, name: &Expr) -> Option<&'a Expr> {
        match &name.kind {
            ExprKind::Call(recipe, arguments) if arguments.is_empty() => Some(&self.tree.recipes[*recipe].body),
            ExprKind::Variable(variable) if !self.origins.runs_through[*variable] => {
                let is_let = matches!(self.tree.variables[*variable].kind, VariableKind::Global | VariableKind::Local);
                self.origins.values[*variable].first().copied().filter(|_| is_let)
            }
            _ => None,
        }
    }

    /// What `expr` comes to when names are replaced by their definitions.
    pub(super) fn resolved(&self, expr: &'a Expr) -> &'a Expr {
        std::iter::successors(Some(expr), |name| self.definition(name)).take(MOST_NAMES).last().unwrap_or(expr)
    }

    /// Its value, if it is a number that is written out, or a sum or a quotient of some.
    pub(super) fn constant(&self, expr: &'a Expr) -> Option<Fraction> {
        let literal = |expr: &'a Expr| self.resolved(expr).literal().cloned();
        let ExprKind::Arithmetic(first, rest) = &self.resolved(expr).kind else { return literal(expr) };
        rest.iter().try_fold(literal(first)?, |value, (operator, operand)| match (operator, literal(operand)?) {
            (Operator::Add, other) => Some(value + other),
            (Operator::Subtract, other) => Some(value - other),
            (Operator::Divide, other) if !other.is_zero() => Some(value / other),
            _ => None,
        })
    }

    /// The parameters and the names of blocks and comprehensions that `expr` takes from around it.
    pub(super) fn outer_names(&self, expr: &Expr) -> Vec<VariableId> {
        let (mut names, mut own) = (Vec::new(), FxHashSet::default());
        for part in expr.all() {
            match &part.kind {
                ExprKind::Variable(variable) => names.push(*variable),
                ExprKind::Each { variable, .. } => _ = own.insert(*variable),
                ExprKind::Block(bindings, _) => own.extend(bindings.iter().map(|binding| binding.variable)),
                _ => {}
            }
        }
        let is_inner =
            |name: usize| matches!(self.tree.variables[name].kind, VariableKind::Local | VariableKind::Parameter);
        names.retain(|&name| is_inner(name) && !own.contains(&name));
        names
    }

    /// Whether the text alone decides its value: nothing in it is rolled, or is the state of a loop or a recursion.
    pub(super) fn is_fixed(&self, expr: &Expr) -> bool {
        !self.uses.is_random(expr) && self.outer_names(expr).into_iter().all(|name| self.has_fixed_values(name))
    }

    fn has_fixed_values(&self, variable: VariableId) -> bool {
        let Origins { values, runs_through, is_fixed } = &self.origins;
        // A variable that leads back to itself finds this `false`.
        if let Some(known) = is_fixed.borrow()[variable] {
            return known;
        }
        is_fixed.borrow_mut()[variable] = Some(false);
        let values = &values[variable];
        let found = !runs_through[variable] && !values.is_empty() && deep(|| values.iter().all(|it| self.is_fixed(it)));
        is_fixed.borrow_mut()[variable] = Some(found);
        found
    }
}
