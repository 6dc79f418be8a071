//! A table with dice in it is rolled once where `let` names it, though a loot table is meant to be rolled at each use.

use rustc_hash::FxHashSet;

use super::{Checker, refuse};
use crate::support::error::Result;
use crate::syntax::Note;
use crate::syntax::tree::{Expr, ExprKind, Function, Listing};

impl<'a> Checker<'a> {
    /// The name and the pairs of such a table, if `expr` looks a rolled key up in it.
    fn lookup(&self, expr: &'a Expr) -> Option<(&'a Expr, Vec<&'a Expr>)> {
        let ExprKind::Function(Function::Listing(Listing::Index), parts) = &expr.kind else { return None };
        let table = self.definition(&parts[0]).filter(|it| it.listing() == Some(Listing::Table))?;
        (parts[0].variable().is_some() && self.uses.is_random(&parts[1]) && self.uses.rolls_afresh(self.tree, table))
            .then(|| (&parts[0], table.parts()[0].parts()))
    }

    /// Refuses or remarks on a query that may look the same row up twice.
    pub(super) fn tables(&self) -> Result<Option<Note>> {
        if !self.tree.roots().flat_map(Expr::all).any(|expr| self.lookup(expr).is_some()) {
            return Ok(None);
        }
        let statistics = self.tree.roots().flat_map(Expr::all).filter(|it| it.is_statistic()).map(Expr::parts);
        let mut questions = self.tree.queries.iter().map(|query| query.asked().collect()).chain(statistics);
        let Some((name, pairs)) = questions.find_map(|question| self.looked_up_twice(question)) else {
            return Ok(None);
        };
        let text = self.text(name);
        let message =
            format!("the dice in `{text}` are rolled once, so a row that comes up twice gives the same number");
        let help = format!("for fresh dice each time, write `def {text} = [...]` in place of `let`");
        // A range of keys is written out, and all its rows have their value from the same place.
        let rolls =
            Vec::from_iter(pairs.iter().filter_map(|pair| pair.parts().pop()).filter(|it| self.uses.is_random(it)));
        if rolls.windows(2).any(|pair| pair[0].span == pair[1].span) {
            return refuse(name, message, help);
        }
        Ok(Some(Note::new(format!("{message}; {help}"), name.span)))
    }

    fn looked_up_twice(&self, question: Vec<&'a Expr>) -> Option<(&'a Expr, Vec<&'a Expr>)> {
        let (mut tables, mut recipes) = (FxHashSet::default(), FxHashSet::default());
        let inside =
            |body: &'a Expr| self.tree.reached([body], Expr::outside_statistics).find_map(|it| self.lookup(it));
        self.tree.reached(question, Expr::outside_statistics).find_map(|expr| match &expr.kind {
            ExprKind::Each { body, .. } => inside(body),
            ExprKind::Function(Function::Repeat, parts) => inside(&parts[1]),
            ExprKind::Call(recipe, _) if !recipes.insert(*recipe) => inside(&self.tree.recipes[*recipe].body),
            _ => self.lookup(expr).filter(|(name, _)| !tables.insert(name.variable())),
        })
    }
}
