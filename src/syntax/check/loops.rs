//! A `for` whose variable does not reach what it seems to.

use rustc_hash::FxHashSet;

use super::{Checker, refuse};
use crate::support::error::Result;
use crate::syntax::Note;
use crate::syntax::tree::{Expr, ExprKind, VariableKind};

impl<'a> Checker<'a> {
    /// A query's `for` overrides a `let` of its name, so people expect a comprehension's to do so too.
    pub(super) fn hidden_name(&self, expr: &'a Expr) -> Result<()> {
        let ExprKind::Each { variable, source, body } = &expr.kind else { return Ok(()) };
        let name = self.tree.variables[*variable].name.as_str();
        if !self.is_fixed(source) {
            return Ok(());
        }
        let is_namesake = |part: &Expr| match &part.kind {
            ExprKind::Variable(other) => {
                let other = &self.tree.variables[*other];
                other.name == name
                    && !self.uses.is_random(part)
                    && !matches!(other.kind, VariableKind::Local | VariableKind::Parameter)
            }
            ExprKind::Call(recipe, arguments) => arguments.is_empty() && self.tree.recipes[*recipe].name == name,
            _ => self.is_given(part) && self.text(part) == name,
        };
        let is_outer = |part: &&Expr| matches!(part.kind, ExprKind::Variable(_) | ExprKind::Call(..));
        for user in body.all().filter(is_outer).filter(|user| self.text(user) != name) {
            if self.tree.reached([user], Expr::all).take_while(|_| self.take_step()).any(is_namesake) {
                let user_name = self.text(user).split('(').next().unwrap_or_default();
                let message = format!("`{user_name}` uses the earlier `{name}`, and not that of this `for`");
                let help = format!(
                    "to follow the `for`, make `{user_name}` a recipe that takes `{name}`, as in `def {user_name}({name}) = ...`; \
                     otherwise give the `for` another name"
                );
                return refuse(user, message, help);
            }
        }
        Ok(())
    }

    /// Such a `for` is of use only to `roll`.
    pub(super) fn unused_sweeps(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        for query in self.tree.queries.iter().filter(|query| !query.sweeps.is_empty()) {
            let used = FxHashSet::from_iter(self.tree.reached(query.parts(), Expr::all).filter_map(Expr::variable));
            for sweep in query.sweeps.iter().filter(|sweep| !used.contains(&sweep.variable)) {
                let variable = &self.tree.variables[sweep.variable];
                let note = format!("nothing in this query uses `{}`, so each value asks the same", variable.name);
                notes.extend((variable.name != "_").then(|| Note::new(note, variable.span)));
            }
        }
        notes
    }
}
