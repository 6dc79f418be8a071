//! A `for` that takes a name which is in use seems to change that definition, and does not.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::error::{Error, Result, Span};
use crate::lang::syntax::tree::{Expr, ExprKind, Query, Tree, VariableKind};

/// A `for` may hide a definition only if that is in one of the `earlier` lines of a prompt, and the query has no
/// other use for it.
pub fn check_names(tree: &Tree, earlier: &[Range<usize>]) -> Result<()> {
    let mut defined: FxHashMap<&str, (Span, &str)> = FxHashMap::default();
    for variable in &tree.variables {
        let kind = match variable.kind {
            VariableKind::Global => "a `let`",
            VariableKind::Symbol => "a symbol",
            _ => continue,
        };
        defined.entry(&variable.name).or_insert((variable.span, kind));
    }
    let recipes: FxHashMap<&str, Span> = tree.recipes.iter().map(|it| (it.name.as_str(), it.span)).collect();
    for query in &tree.queries {
        for sweep in &query.sweeps {
            let own = &tree.variables[sweep.variable];
            let name = own.name.as_str();
            let (place, kind) = match (recipes.get(name), defined.get(name)) {
                (Some(&place), _) => (place, "a recipe"),
                (None, Some(&(place, kind))) if place.start < own.span.start => (place, kind),
                _ => continue,
            };
            if !earlier.iter().any(|line| line.contains(&place.start)) || definitions_use(tree, query, name) {
                let message = format!("`{name}` is also the name of {kind}, which would not follow the sweep");
                let rename = "rename one, and pass the `for` variable to a recipe as an argument";
                return Err(Error::bad_input(message).with_help(rename).at(own.span));
            }
        }
    }
    Ok(())
}

/// Whether the query comes to a definition of this name, by way of others.
fn definitions_use(tree: &Tree, query: &Query, name: &str) -> bool {
    tree.reached(query, Expr::all).any(|expr| match expr.kind {
        ExprKind::Variable(variable) => {
            let variable = &tree.variables[variable];
            variable.name == name && matches!(variable.kind, VariableKind::Global | VariableKind::Symbol)
        }
        ExprKind::Call(recipe, _) => tree.recipes[recipe].name == name,
        _ => false,
    })
}
