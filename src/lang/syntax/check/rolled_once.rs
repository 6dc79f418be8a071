//! An argument is rolled once, but some recipes make sense only if each use of a parameter were a roll of its own.

use rustc_hash::FxHashSet;

use super::Checker;
use super::uses::spread;
use crate::lang::syntax::Note;
use crate::lang::syntax::tree::{Expr, ExprKind, Function, Operator, RecipeId, VariableId};

fn variable(expr: &Expr) -> Option<VariableId> {
    if let ExprKind::Variable(variable) = expr.kind { Some(variable) } else { None }
}

fn is_call(expr: &Expr, recipe: RecipeId) -> bool {
    matches!(expr.kind, ExprKind::Call(called, _) if called == recipe)
}

/// The terms of a sum or a difference.
fn terms(expr: &Expr) -> Option<Vec<&Expr>> {
    let ExprKind::Arithmetic(_, rest) = &expr.kind else { return None };
    matches!(rest[0].0, Operator::Add | Operator::Subtract).then(|| expr.parts())
}

/// The `x` of `x + bonus`.
fn without_bonus(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Arithmetic(first, rest) if rest.iter().all(|(operator, _)| *operator == Operator::Add) => first,
        _ => expr,
    }
}

impl Checker<'_> {
    /// For each variable, whether it is used as if it were rolled afresh, or is handed to a parameter that is.
    pub(super) fn used_as_fresh(&self) -> Vec<bool> {
        let mut handed_by = vec![Vec::new(); self.tree.variables.len()];
        let mut used = Vec::new();
        for (id, recipe) in self.tree.recipes.iter().enumerate() {
            used.extend(self.added_at_each_step(id));
            for expr in recipe.body.all() {
                for part in self.repeated(expr) {
                    // Two like steps of a recursion are a recurrence, whose argument is a counter.
                    if !is_call(expr, id) && !part.all().any(|inner| is_call(inner, id)) {
                        used.extend(part.all().filter_map(variable));
                    }
                }
                if let ExprKind::Call(called, arguments) = &expr.kind {
                    for (&parameter, argument) in self.tree.recipes[*called].parameters.iter().zip(arguments) {
                        handed_by[parameter].extend(variable(argument));
                    }
                }
            }
        }
        let mut marks = vec![None; handed_by.len()];
        for variable in used {
            spread(&mut marks, &handed_by, variable, ());
        }
        marks.iter().map(Option::is_some).collect()
    }

    /// The parts of `expr` that it takes more than once to no purpose, since they roll nothing and so come out the
    /// same: `max(x, x)`, `x + x`, `x + 2 > x`, `repeat(3, x)`. A square or a pair of coordinates has a purpose.
    fn repeated<'a>(&self, expr: &'a Expr) -> Vec<&'a Expr> {
        let mut parts = match &expr.kind {
            ExprKind::Compare(..) | ExprKind::Function(Function::Max | Function::Min, _) => {
                expr.parts().into_iter().filter(|part| !self.uses.is_random(part)).map(without_bonus).collect()
            }
            ExprKind::Function(Function::Repeat, arguments) => vec![&arguments[1]; 2],
            ExprKind::Block(bindings, _) => {
                bindings.iter().filter(|it| it.until.is_some()).flat_map(|it| [&it.roll; 2]).collect()
            }
            ExprKind::If(branches, otherwise) if branches.len() == 1 => vec![&branches[0].1, otherwise],
            ExprKind::Members(entries, _) => entries.iter().map(|entry| &entry.value).collect(),
            ExprKind::Function(Function::Pool | Function::Beats | Function::Without, parts)
            | ExprKind::And(parts)
            | ExprKind::Or(parts) => parts.iter().collect(),
            ExprKind::Call(..) if !self.uses.is_random(expr) => expr.parts(),
            _ => terms(expr).unwrap_or_default(),
        };
        let text = |part: &Expr| self.source[part.span.start..part.span.end].replace(char::is_whitespace, "");
        let mut seen = FxHashSet::default();
        parts.retain(|part| !seen.insert(text(part)) && !self.uses.is_random(part));
        parts
    }

    /// The parameters that a recursion hands on unchanged and adds at each step, which is `x + x + ...` again.
    fn added_at_each_step(&self, id: RecipeId) -> Vec<VariableId> {
        let recipe = &self.tree.recipes[id];
        let (mut steps, mut added) = (Vec::new(), FxHashSet::default());
        for expr in recipe.body.all() {
            match &expr.kind {
                ExprKind::Call(called, arguments) if *called == id => {
                    steps.push(arguments);
                    added.extend(arguments.iter().filter_map(terms).flatten().filter_map(variable));
                }
                ExprKind::Arithmetic(..) if expr.parts().iter().any(|part| is_call(part, id)) => {
                    added.extend(terms(expr).into_iter().flatten().filter_map(variable));
                }
                _ => {}
            }
        }
        let mut carried = Vec::new();
        for (place, &parameter) in recipe.parameters.iter().enumerate() {
            if added.contains(&parameter) && steps.iter().all(|step| variable(&step[place]) == Some(parameter)) {
                carried.push(parameter);
            }
        }
        carried
    }

    pub(super) fn rolled_once(&self, recipe: RecipeId, arguments: &[Expr]) -> Option<Note> {
        let recipe = &self.tree.recipes[recipe];
        let mut passed = recipe.parameters.iter().zip(arguments);
        let (&parameter, dice) = passed.find(|&(&to, dice)| self.used_as_fresh[to] && self.is_fresh_dice(dice))?;
        let (name, text) = (&self.tree.variables[parameter].name, self.quote(dice));
        let reading = format!("`{text}` is rolled once, and every `{name}` in `{}` is that one roll", recipe.name);
        Some(Note::new(format!("{reading}; for separate rolls, name the dice with `def` and use that"), dice.span))
    }

    /// Dice or a random recipe, perhaps with a bonus: not a step such as `hp - d6`, which is meant to be rolled once.
    fn is_fresh_dice(&self, argument: &Expr) -> bool {
        let is_dice = |expr: &Expr| match &expr.kind {
            ExprKind::Dice { .. } => true,
            ExprKind::Call(_, arguments) => arguments.is_empty() && self.uses.is_random(expr),
            _ => false,
        };
        let terms = if let ExprKind::Arithmetic(..) = argument.kind { argument.parts() } else { vec![argument] };
        terms.iter().any(|term| is_dice(term)) && terms.iter().all(|term| is_dice(term) || term.literal().is_some())
    }
}
