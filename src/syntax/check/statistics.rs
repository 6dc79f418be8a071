//! Statistics that have nothing to average.

use super::shape::Shape;
use super::{Checker, refuse};
use crate::support::error::Result;
use crate::support::hint::{Advice, Replacement};
use crate::syntax::Note;
use crate::syntax::tree::{Comparison, Expr, ExprKind, Statistic, VariableKind};

fn condition(statistic: &Expr) -> Option<&Expr> {
    if let ExprKind::Statistic { given, .. } = &statistic.kind { given.as_deref() } else { None }
}

impl<'a> Checker<'a> {
    /// Refuses or remarks on `expr`, if it is such a statistic.
    pub(super) fn statistic(&self, expr: &'a Expr) -> Result<Option<Note>> {
        let ExprKind::Statistic { statistic, subject, .. } = &expr.kind else { return Ok(None) };
        self.known_subject(expr, subject)?;
        if self.uses.is_random(subject) {
            let mut inner = subject.outside_statistics().filter(|part| part.is_statistic());
            return inner.find(|inner| self.has_empty_condition(inner)).map_or(Ok(None), |it| self.rolled_afresh(it));
        }
        if self.shapes.shape(subject).may_be(Shape::ROW) && *statistic == Statistic::Mean {
            let list = self.text(subject);
            let average = Replacement::new(expr.span, format!("sum({list}) / size({list})"));
            let message = format!("`mean` averages over rolls, and `{}` is a list", self.quote(subject));
            return refuse(expr, message, average.advise("for the average of its members, write"));
        }
        let is_rolled = |inner: &&Expr| inner.is_statistic() && self.uses.is_random(inner.parts()[0]);
        // The mean of a recipe's value is that value, so it is only needless.
        let hides_spread = |inner: &&Expr| {
            !self.uses.rolls(inner.parts()[0]).is_empty()
                && (*statistic != Statistic::Mean || condition(inner).is_some())
        };
        let written = subject.outside_statistics().find(is_rolled);
        let named = || self.tree.reached([&**subject], Expr::outside_statistics).filter(is_rolled).find(hides_spread);
        if let Some(inner) = written.or_else(named) {
            return self.rolled_afresh(inner);
        }
        let reading = format!("`{}` is already a plain number, with nothing left to average", self.quote(subject));
        Ok(Some(Note::new(format!("{reading}; a statistic needs dice inside it, or a name for dice"), expr.span)))
    }

    /// A statistic of nothing but values that are already known where it stands.
    fn known_subject(&self, expr: &Expr, subject: &Expr) -> Result<()> {
        let mut known = None;
        for part in subject.outside_statistics() {
            match part.kind {
                ExprKind::Variable(variable) => match &self.tree.variables[variable] {
                    own if matches!(own.kind, VariableKind::Parameter | VariableKind::Local) => {
                        known = known.or((own.span.start < expr.span.start).then_some(&own.name));
                    }
                    _ if self.uses.is_random(part) => return Ok(()),
                    _ => {}
                },
                ExprKind::Call(..) | ExprKind::Statistic { .. } => return Ok(()),
                _ if part.is_roll() => return Ok(()),
                _ => {}
            }
        }
        let Some(name) = known else { return Ok(()) };
        let message = format!("`{name}` is already known here, so `{}` averages nothing", self.quote(expr));
        refuse(expr, message, "write the dice inside the statistic, or name them with `def` or a top-level `let`")
    }

    /// The sides of each `==` in a statistic's condition.
    fn equalities(&self, statistic: &'a Expr) -> impl Iterator<Item = (&'a Expr, &'a Expr)> {
        let links = condition(statistic).into_iter().flat_map(Expr::outside_statistics).flat_map(Expr::links);
        links.filter(|link| link.1 == Comparison::Equal).flat_map(|(left, _, right)| [(left, right), (right, left)])
    }

    /// Whether its condition only says what a `let` is, as in `x + y == s` after `let s = x + y`.
    fn has_empty_condition(&self, statistic: &'a Expr) -> bool {
        self.equalities(statistic).any(|(side, name)| {
            let definition = name.variable().and_then(|name| self.tree.top_level(name));
            definition.is_some_and(|it| self.are_alike(&it.roll, side) && !side.all().any(Expr::is_roll))
        })
    }

    fn rolled_afresh(&self, inner: &'a Expr) -> Result<Option<Note>> {
        let is_let = |name: &Expr| name.variable().is_some_and(|it| self.tree.top_level(it).is_some());
        let sides = self.equalities(inner).filter(|(side, name)| is_let(name) && !self.are_alike(side, name));
        let held = sides.map(|(_, name)| name).find(|name| self.uses.is_random(name));
        let message = format!(
            "`{}` rolls its dice afresh and is one number, so a statistic of it says nothing",
            self.quote(inner)
        );
        let help = match held.map(|name| self.text(name)) {
            Some(name) => {
                let block = Replacement::new(inner.span, format!("(let {name} = {name}; {})", self.text(inner)));
                let help = format!(
                    "to hold `{name}` at each of its values, write {block}; for the one number, leave out the outer statistic"
                );
                Advice::offering(help, [block])
            }
            None => {
                "the average of one roll's dice is `sum(h) / size(h)`; to hold a `let` at each of its values, write \
                  `(let t = s; mean(x given s == t))`; for the one number, leave out the outer statistic"
                    .into()
            }
        };
        refuse(inner, message, help)
    }
}
