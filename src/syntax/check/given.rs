//! `given` conditions all that is averaged before it, so it is copied into the statistics there.

use rustc_hash::FxHashSet;

use super::uses::Uses;
use crate::support::error::{Error, Result};
use crate::support::stack::deep;
use crate::syntax::quote;
use crate::syntax::tree::{Expr, ExprKind, Tree};

/// Copying can multiply a program's size, so it stops at this many parts.
const MOST_COPIED: usize = 2_000_000;

struct Mover<'a> {
    uses: &'a Uses,
    source: &'a str,
    copied: usize,
}

pub fn move_conditions(tree: &mut Tree, source: &str) -> Result<()> {
    let has_condition = |expr: &Expr| matches!(expr.kind, ExprKind::Statistic { given: Some(_), .. });
    if tree.queries.iter().all(|query| query.given.is_none()) && !tree.roots().flat_map(Expr::all).any(has_condition) {
        return Ok(());
    }
    let uses = &Uses::of(tree);
    let mut mover = Mover { uses, source, copied: 0 };
    for expr in tree.definitions_mut() {
        mover.statistics(expr)?;
    }
    for query in &mut tree.queries {
        mover.statistics(&mut query.subject)?;
        if let Some(given) = &mut query.given {
            mover.statistics(given)?;
            if mover.condition(&mut query.subject, given)? && !uses.is_random(&query.subject) {
                query.given = None;
            }
        }
    }
    Ok(())
}

impl Mover<'_> {
    /// Handles the conditions that statistics were written with, the inner ones first.
    fn statistics(&mut self, expr: &mut Expr) -> Result<()> {
        deep(|| expr.parts_mut().into_iter().try_for_each(|part| self.statistics(part)))?;
        if let ExprKind::Statistic { subject, given: Some(given), .. } = &mut expr.kind {
            self.condition(subject, given)?;
        }
        Ok(())
    }

    /// Copies `given` into the statistics of `subject` that it bears on, and tells whether there were any.
    fn condition(&mut self, subject: &mut Expr, given: &Expr) -> Result<bool> {
        if !self.uses.is_random(given) {
            return Ok(false);
        }
        let rolls = self.uses.rolls(given);
        let copied = self.copy(subject, given, &rolls)?;
        // Evidence that is independent is a fair question, where every roll has a name.
        let are_named = self.uses.has_only_names(subject) && self.uses.has_only_names(given);
        if copied || are_named || !self.uses.rolls(subject).is_disjoint(&rolls) {
            return Ok(copied);
        }
        let (condition, subject) = (quote(self.source, given.span), quote(self.source, subject.span));
        Err(Error::bad_input(format!("`{condition}` shares no roll with `{subject}`, so it would change nothing"))
            .with_help("dice and recipes are rolled afresh at each use: name one roll with `let`, and use that in both")
            .at(given.span))
    }

    fn copy(&mut self, expr: &mut Expr, condition: &Expr, rolls: &FxHashSet<usize>) -> Result<bool> {
        let mut copied = false;
        let ExprKind::Statistic { subject, given, .. } = &mut expr.kind else {
            for part in expr.parts_mut() {
                copied |= deep(|| self.copy(part, condition, rolls))?;
            }
            return Ok(copied);
        };
        copied = deep(|| self.copy(subject, condition, rolls))?;
        if [&*subject].into_iter().chain(&*given).all(|part| self.uses.rolls(part).is_disjoint(rolls)) {
            return Ok(copied);
        }
        self.copied += condition.all().count();
        if self.copied > MOST_COPIED {
            return Err(Error::limit("this condition is too long for so many statistics")
                .with_help("name it with `let`")
                .at(condition.span));
        }
        *given = Some(Box::new(match given.take() {
            Some(own) => Expr { span: own.span, kind: ExprKind::And(vec![condition.clone(), *own]) },
            None => condition.clone(),
        }));
        Ok(true)
    }
}
