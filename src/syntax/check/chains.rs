//! Markov chains: states that a matrix lacks, and two runs where one is meant.

use super::shape::Shape;
use super::{Checker, refuse};
use crate::exact::Fraction;
use crate::support::error::Result;
use crate::support::hint::Replacement;
use crate::syntax::Note;
use crate::syntax::tree::{Comparison, Expr, ExprKind, Listing, Query, Recipe};

pub const OWN_RUN: &str = "each `after` is a run of its own; to follow one run, name a state and go on from it, \
                           as in `let a = after(1, step, start); after(1, step, a)`";

impl<'a> Checker<'a> {
    /// The arguments of the built-in `after`, if this is a call of it: the steps, the start, and any matrix.
    pub(super) fn run(&self, expr: &'a Expr) -> Option<&'a [Expr]> {
        let ExprKind::Call(recipe, arguments) = &expr.kind else { return None };
        let recipe = &self.tree.recipes[*recipe];
        let is_own_step = arguments.first()?.listing().is_none();
        (recipe.name == "after" && recipe.span.start == expr.span.start && !is_own_step).then_some(arguments)
    }

    /// The matrix as it is written, if `state` is an `after` or a `stationary` of one.
    fn matrix_of(&self, state: &'a Expr) -> Option<&'a Expr> {
        let state = self.resolved(state);
        let matrix = match &state.kind {
            ExprKind::Block(matrix, shares) if shares.listing() == Some(Listing::Stationary) => &matrix.first()?.roll,
            _ => self.run(state)?.get(2)?,
        };
        Some(self.resolved(matrix.parts()[0]))
    }

    /// Checks the expressions directly inside `expr`.
    pub(super) fn chains(&self, expr: &'a Expr) -> Result<Option<Note>> {
        if let (Some([_, start, _]), Some(matrix)) = (self.run(expr), self.matrix_of(expr)) {
            self.start(start, matrix)?;
        }
        let links = expr.links().into_iter().filter(|link| matches!(link.1, Comparison::Equal | Comparison::NotEqual));
        for (state, wanted) in links.flat_map(|(left, _, right)| [(left, right), (right, left)]) {
            self.matrix_of(state).map_or(Ok(()), |matrix| self.state(wanted, matrix))?;
        }
        match &expr.kind {
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Compare(..) | ExprKind::Statistic { .. } => {
                self.two_runs(expr.parts())
            }
            ExprKind::Function(_, parts) if expr.listing() == Some(Listing::Index) && self.is_shares(&parts[0]) => {
                let (shares, state) = (self.text(&parts[0]), self.text(&parts[1]));
                let chance = Replacement::new(expr.span, format!("P({shares} == {state})"));
                let message = format!("`{}` is a roll of one state, and no list of chances", self.quote(&parts[0]));
                refuse(expr, message, chance.advise("for the chance of a state, write"))
            }
            _ => Ok(None),
        }
    }

    /// Whether it is a state of a matrix that is a list, and so a plain number.
    fn is_shares(&self, state: &'a Expr) -> bool {
        self.matrix_of(state).is_some_and(|matrix| matches!(matrix.listing(), Some(Listing::List | Listing::InOrder)))
    }

    fn start(&self, start: &'a Expr, matrix: &'a Expr) -> Result<()> {
        if !self.shapes.shape(start).may_be(Shape::ROW | Shape::TABLE) {
            return self.state(start, matrix);
        }
        let picked = Replacement::new(start.span, format!("pick({})", self.text(start)));
        let message = format!("a chain starts from one state, and `{}` is several values", self.quote(start));
        refuse(start, message, picked.advise("for a start with these chances, write"))
    }

    /// Refuses a written number that is no state of the matrix.
    fn state(&self, state: &'a Expr, matrix: &'a Expr) -> Result<()> {
        let Some(number) = state.literal() else { return Ok(()) };
        let is_place = number.is_integer() && *number >= Fraction::from(1);
        let help = match (matrix.listing(), &matrix.parts()[..]) {
            (Some(Listing::List), rows) if !is_place || *number > Fraction::from(rows.len() as i64) => {
                format!("its states are the numbers of its rows, from 1 to {}", rows.len())
            }
            (Some(Listing::InOrder), _) if !is_place => "its states are the numbers of its rows, from 1".into(),
            _ => return Ok(()),
        };
        refuse(state, format!("this matrix has no state {number}"), help)
    }

    pub(super) fn runs_in_queries(&self) -> Result<Vec<Note>> {
        let runs = |query: &'a Query| self.two_runs(query.asked().collect()).transpose();
        self.tree.queries.iter().filter_map(runs).collect()
    }

    /// The text of a run's chain and start, and its steps. It may be a recipe that takes just the steps.
    fn run_with_steps(&self, expr: &'a Expr) -> Option<(String, &'a Expr)> {
        let ExprKind::Call(recipe, arguments) = &expr.kind else { return None };
        let Recipe { body, parameters, .. } = &self.tree.recipes[*recipe];
        let takes_steps = |run: &[Expr]| parameters.len() == 1 && self.outer_names(&run[0]) == *parameters;
        let run = if self.run(body).is_some_and(takes_steps) { body } else { expr };
        let chain = self.source[self.run(run)?[0].span.end..run.span.end].replace([' ', ')'], "");
        Some((chain, &arguments[0]))
    }

    /// `after(1, m, s) == 2 and after(2, m, s) == 2` reads as one run at two times. Runs that have names may be meant
    /// to be two.
    fn two_runs(&self, operands: Vec<&'a Expr>) -> Result<Option<Note>> {
        if self.tree.recipes.iter().all(|recipe| recipe.name != "after") {
            return Ok(None);
        }
        let first_run = |operand: &'a Expr| {
            operand.outside_statistics().find_map(|it| Some((it, self.run_with_steps(self.resolved(it))?)))
        };
        let runs = Vec::from_iter(operands.into_iter().filter_map(first_run));
        for pair in runs.windows(2) {
            let [(_, (first, early)), (written, (second, late))] = [&pair[0], &pair[1]];
            if self.are_alike(early, late) || first != second {
                continue;
            } else if pair.iter().any(|run| run.0.variable().is_some()) {
                return Ok(Some(Note::new(OWN_RUN, written.span)));
            }
            let help = "for one run, name a state and go on from it, as in `let a = after(1, step, start); \
                        after(1, step, a)`; for two runs, give each a name with `let`";
            return refuse(written, "this `after` starts a new run, and does not go on with the other".into(), help);
        }
        Ok(None)
    }
}
