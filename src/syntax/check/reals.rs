//! Real numbers: those that are rolled, and those that are searched for.

use super::{Checker, refuse};
use crate::support::error::Result;
use crate::syntax::tree::{Comparison, Expr, ExprKind, Function, Goal, Operator, Test};

impl<'a> Checker<'a> {
    pub(super) fn reals(&self, expr: &'a Expr) -> Result<()> {
        if let ExprKind::Function(Function::Search(search), each) = &expr.kind
            && let ExprKind::Each { source, body, .. } = &each[0].kind
            && let Some(rolled) = [body, source].into_iter().find(|it| self.uses.is_random(it))
        {
            let what = if search.goal == Goal::Zero { "the equation" } else { "what is made greatest or least" };
            let message = format!("a search is about plain numbers, and `{}` is rolled", self.quote(rolled));
            return refuse(rolled, message, format!("put `P(...)` or `mean(...)` around the rolls in {what}"));
        }
        let is_exact = |comparison| {
            !matches!(comparison, Comparison::Less | Comparison::AtMost | Comparison::Greater | Comparison::AtLeast)
        };
        let mut pairs = expr.links();
        if let ExprKind::Keep(dice, test) = &expr.kind
            && let Test::Compare(comparison, value) = &**test
            && let ExprKind::Function(Function::Repeat, each) = &self.resolved(dice).kind
        {
            pairs.push((&each[1], *comparison, value));
        }
        for (left, _, right) in pairs.into_iter().filter(|link| is_exact(link.1)) {
            for (real, other) in [(left, right), (right, left)] {
                if self.is_real(real)
                    && (self.is_fixed(other) || matches!(self.resolved(other).kind, ExprKind::Dice { .. }))
                {
                    let message =
                        format!("`{}` may be any real number, so it never equals a given one", self.quote(real));
                    let help = "for whole numbers, roll a die such as `d6` or `d{0..9}`; or ask for a stretch, as in `2 <= x < 3`";
                    return refuse(real, message, help);
                }
            }
        }
        Ok(())
    }

    fn is_real(&self, expr: &'a Expr) -> bool {
        let expr = self.resolved(expr);
        let is_uniform = |part: &'a Expr| self.resolved(part).function() == Some(Function::Uniform);
        match &expr.kind {
            ExprKind::Arithmetic(_, rest)
                if rest.iter().all(|it| matches!(it.0, Operator::Add | Operator::Subtract)) =>
            {
                expr.parts().into_iter().any(is_uniform)
            }
            _ => is_uniform(expr),
        }
    }
}
