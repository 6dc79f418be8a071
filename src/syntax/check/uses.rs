//! Which top-level `let`s and recipes use which, and which of them are random.

use rustc_hash::FxHashSet;

use crate::support::error::{Error, Result};
use crate::syntax::tree::{Expr, ExprKind, Tree, VariableKind};

/// Variables, and after them recipes, are the nodes of a graph.
pub struct Uses {
    first_recipe: usize,
    /// What each node uses outside statistics: inside one, everything is rolled afresh.
    rolled: Vec<Vec<usize>>,
    random: Vec<bool>,
}

/// Each top-level `let` and recipe as a node, with each of its expressions.
fn definitions(tree: &Tree) -> impl Iterator<Item = (usize, &Expr)> {
    let lets = tree.lets.iter().flat_map(|binding| binding.parts().map(|part| (binding.variable, part)));
    lets.chain((tree.variables.len()..).zip(tree.recipes.iter().map(|recipe| &recipe.body)))
}

/// Marks all that `users` leads to from `node`, and is not marked yet.
pub fn spread<T: Copy>(marks: &mut [Option<T>], users: &[Vec<usize>], node: usize, mark: T) {
    let mut waiting = vec![node];
    while let Some(node) = waiting.pop() {
        if marks[node].is_none() {
            marks[node] = Some(mark);
            waiting.extend(&users[node]);
        }
    }
}

impl Uses {
    pub fn of(tree: &Tree) -> Uses {
        let nodes = tree.variables.len() + tree.recipes.len();
        let mut uses = Uses { first_recipe: tree.variables.len(), rolled: vec![Vec::new(); nodes], random: Vec::new() };
        let (mut users, mut rolling) = (vec![Vec::new(); nodes], Vec::new());
        for (node, definition) in definitions(tree) {
            for expr in definition.outside_statistics() {
                if let Some(used) = uses.node(expr) {
                    uses.rolled[node].push(used);
                    users[used].push(node);
                } else if expr.is_roll() {
                    rolling.push(node);
                }
            }
        }
        let mut random = vec![None; nodes];
        for node in rolling {
            spread(&mut random, &users, node, ());
        }
        Uses { random: random.iter().map(Option::is_some).collect(), ..uses }
    }

    fn node(&self, expr: &Expr) -> Option<usize> {
        match expr.kind {
            ExprKind::Variable(variable) => Some(variable),
            ExprKind::Call(recipe, _) => Some(self.first_recipe + recipe),
            _ => None,
        }
    }

    /// Whether `expr` rolls anything, with parameters and the names of blocks around it taken as known.
    pub fn is_random(&self, expr: &Expr) -> bool {
        expr.outside_statistics().any(|part| part.is_roll() || self.node(part).is_some_and(|node| self.random[node]))
    }

    /// Whether `expr` rolls anything of its own, itself or in a recipe, rather than use what `let`s have rolled.
    pub fn rolls_afresh(&self, tree: &Tree, expr: &Expr) -> bool {
        self.is_random(expr) && tree.rolls_in([expr])
    }

    /// Whether `expr` is random by the `let`s that it names, and by nothing else.
    pub fn has_only_names(&self, expr: &Expr) -> bool {
        let is_fresh = |part: &Expr| part.is_roll() || matches!(part.kind, ExprKind::Call(..)) && self.is_random(part);
        self.is_random(expr) && !expr.outside_statistics().any(is_fresh)
    }

    /// The random top-level `let`s that `expr` depends on.
    pub fn rolls(&self, expr: &Expr) -> FxHashSet<usize> {
        let mut waiting: Vec<usize> = expr.outside_statistics().filter_map(|part| self.node(part)).collect();
        let mut seen = FxHashSet::default();
        while let Some(node) = waiting.pop() {
            if self.random[node] && seen.insert(node) {
                waiting.extend(&self.rolled[node]);
            }
        }
        seen.retain(|&node| node < self.first_recipe);
        seen
    }

    /// A `let` may call a later recipe, but not reach itself or a later `let` that way.
    pub fn check_order(&self, tree: &Tree) -> Result<()> {
        let is_let = |node: usize| tree.variables.get(node).is_some_and(|it| it.kind == VariableKind::Global);
        let mut recipe_users = vec![Vec::new(); self.rolled.len()];
        for (node, definition) in definitions(tree).filter(|&(node, _)| !is_let(node)) {
            for used in definition.all().filter_map(|expr| self.node(expr)) {
                recipe_users[used].push(node);
            }
        }
        let mut latest = vec![None; self.rolled.len()];
        for binding in tree.lets.iter().rev() {
            spread(&mut latest, &recipe_users, binding.variable, binding.variable);
        }
        for binding in &tree.lets {
            for call in binding.parts().flat_map(Expr::all) {
                let ExprKind::Call(recipe, _) = call.kind else { continue };
                let Some(needed) = latest[self.first_recipe + recipe].filter(|&it| it >= binding.variable) else {
                    continue;
                };
                let [own, needed] = [binding.variable, needed].map(|variable| &tree.variables[variable].name);
                let recipe = &tree.recipes[recipe].name;
                return Err(Error::bad_input(format!(
                    "`{own}` uses `{recipe}`, which needs `{needed}` before it is rolled"
                ))
                .with_help(format!("pass `{needed}` to the recipe as an argument, or reorder the `let`s"))
                .at(call.span));
            }
        }
        Ok(())
    }
}
