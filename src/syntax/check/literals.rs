//! Numbers that are written out, and cannot be what was meant.

use rustc_hash::FxHashSet;

use super::{Checker, refuse};
use crate::exact::Fraction;
use crate::support::error::{Error, Result, Span};
use crate::support::hint::{Advice, Replacement};
use crate::syntax::quote;
use crate::syntax::tree::{
    Comparison, Expr, ExprKind, Faces, Function, Modifier, ModifierKind, Operator, Statistic, Test, VariableKind,
};

/// Runs of faces, each as its lowest and its highest.
type Runs = Vec<(Fraction, Fraction)>;

fn runs(faces: &Faces) -> Option<Runs> {
    let runs: Option<Runs> = match faces {
        Faces::Sides(sides) => Some(vec![(1.into(), sides.literal()?.clone())]),
        Faces::Listed(entries) => entries
            .iter()
            .map(|it| Some((it.value.literal()?.clone(), it.last.as_ref().unwrap_or(&it.value).literal()?.clone())))
            .collect(),
    };
    // A die without faces has an error of its own.
    runs.filter(|runs| runs.iter().all(|(low, high)| low <= high))
}

fn may_be_met(test: &Test, runs: &Runs) -> bool {
    let Test::Compare(comparison, Expr { kind: ExprKind::Number(number), .. }) = test else { return true };
    runs.iter().any(|(low, high)| match comparison {
        Comparison::Equal => (low..=high).contains(&number) && (number - low).is_integer(),
        Comparison::Less => low < number,
        Comparison::AtMost => low <= number,
        Comparison::Greater => high > number,
        Comparison::AtLeast => high >= number,
        _ => true,
    })
}

impl<'a> Checker<'a> {
    pub(super) fn chance(&self, expr: &Expr) -> Result<()> {
        let ExprKind::Function(Function::Chance, arguments) = &expr.kind else { return Ok(()) };
        let Some(chance) = arguments[0].literal().filter(|chance| chance.is_negative() || **chance > 1.into()) else {
            return Ok(());
        };
        let text = self.quote(&arguments[0]);
        let error = Error::bad_input(format!("a chance lies in 0..1, and this is {text}")).at(expr.span);
        let percent = Replacement::new(expr.span, format!("chance({} / 100)", self.text(&arguments[0])));
        let percent = percent.advise(&format!("for {text} percent, write"));
        Err(if chance.is_negative() || *chance > 100.into() { error } else { error.with_help(percent) })
    }

    /// Refuses a percentage that is held against a whole number which is rolled, as in `d100 <= 65%`.
    pub(super) fn percentages(&self, expr: &'a Expr) -> Result<()> {
        let mut pairs =
            Vec::from_iter(expr.links().into_iter().flat_map(|(left, _, right)| [(left, right), (right, left)]));
        if let ExprKind::Keep(handful, test) = &expr.kind
            && let Test::Compare(_, target) = &**test
        {
            pairs.push((handful, target));
        }
        for (roll, target) in pairs {
            let is_d100 = || match &self.resolved(roll).kind {
                ExprKind::Dice { faces: Faces::Sides(sides), .. } => sides.literal() == Some(&100.into()),
                _ => false,
            };
            let is_share = |term: &&Expr| {
                term.literal().is_some_and(|number| {
                    let is_decimal = *number > 0.into() && *number < 1.into();
                    self.text(term).ends_with('%')
                        || (is_decimal && std::ptr::eq(*term, self.resolved(target)) && is_d100())
                })
            };
            let Some(share) = self.terms(target).into_iter().find(is_share) else { continue };
            if !self.is_fixed(roll) && self.is_whole(roll) {
                let number = share.literal().expect("it is written out");
                let points = Replacement::new(share.span, (number * Fraction::from(100)).significant(30));
                let help = format!(
                    "write {points} to compare the roll with that number, or `chance({})` for a yes with that chance",
                    self.text(share)
                );
                let (written, value) = (self.quote(share), number.significant(30));
                let size = if written == value { "less than 1".into() } else { format!("the number {value}") };
                let message = format!("`{written}` is {size}, and `{}` is a whole number", self.quote(roll));
                return refuse(share, message, Advice::offering(help, (!self.is_given(share)).then_some(points)));
            }
        }
        Ok(())
    }

    /// Refuses `P(...) >= 90`.
    pub(super) fn chance_against_percentage(&self, expr: &'a Expr) -> Result<()> {
        for (chance, bound) in expr.links().into_iter().flat_map(|(left, _, right)| [(left, right), (right, left)]) {
            if matches!(chance.kind, ExprKind::Statistic { statistic: Statistic::Chance, .. })
                && bound.literal().is_some_and(|number| *number > 1.into() && *number <= 100.into())
                && !self.is_given(bound)
                && !self.text(bound).ends_with('%')
            {
                let percent = Replacement::new(bound.span, format!("{}%", self.text(bound)));
                let message = format!("a chance lies in 0..1, and this holds one against {}", self.quote(bound));
                return refuse(bound, message, percent.advise("for a percentage, write"));
            }
        }
        Ok(())
    }

    /// Refuses `8d6 - 50%`.
    pub(super) fn added_percentage(&self, expr: &'a Expr) -> Result<()> {
        let ExprKind::Arithmetic(first, rest) = &expr.kind else { return Ok(()) };
        let Some(((operator @ (Operator::Add | Operator::Subtract), share), others)) = rest.split_last() else {
            return Ok(());
        };
        let Some(number) = share.literal().filter(|_| self.text(share).ends_with('%')) else { return Ok(()) };
        if self.is_fixed(first) || !self.is_whole(first) {
            return Ok(());
        }
        let roll = first.span.to(others.last().map_or(first.span, |term| term.1.span));
        let sign = if *operator == Operator::Add { '+' } else { '-' };
        let scaled = format!("({}) * (1 {sign} {})", &self.source[roll.start..roll.end], self.text(share));
        let (scaled, plain) =
            (Replacement::new(roll.to(share.span), scaled), Replacement::new(share.span, number.significant(30)));
        let message = format!("`{}` is the number {plain}, and no share of `{}`", self.quote(share), self.quote(first));
        let help = format!("write {scaled} for a share of the roll, or {plain} for that number");
        refuse(share, message, Advice::offering(help, [scaled, plain]))
    }

    /// What may be added up to make `expr`, also through names and branches.
    fn terms(&self, expr: &'a Expr) -> Vec<&'a Expr> {
        let (mut terms, mut seen, mut waiting) = (Vec::new(), FxHashSet::default(), vec![expr]);
        while let Some(expr) = waiting.pop().filter(|_| self.take_step()) {
            match &expr.kind {
                ExprKind::Variable(variable) if self.tree.variables[*variable].kind != VariableKind::Symbol => {
                    waiting.extend(
                        self.origins.values[*variable].iter().filter(|it| seen.insert(std::ptr::from_ref(**it))),
                    );
                }
                ExprKind::Call(recipe, _) => {
                    waiting.extend(
                        Some(&self.tree.recipes[*recipe].body).filter(|it| seen.insert(std::ptr::from_ref(*it))),
                    );
                }
                ExprKind::Arithmetic(_, rest) if matches!(rest[..], [(Operator::Add | Operator::Subtract, _), ..]) => {
                    waiting.extend(expr.parts().into_iter().rev());
                }
                ExprKind::If(branches, otherwise) => {
                    waiting.extend(branches.iter().map(|it| &it.1).chain([&**otherwise]))
                }
                ExprKind::Block(_, value) => waiting.push(value),
                _ => terms.push(expr),
            }
        }
        terms
    }

    /// Whether it plainly is dice or a count of some, give or take whole numbers.
    fn is_whole(&self, expr: &'a Expr) -> bool {
        let is_count = |term: &Expr| match &term.kind {
            ExprKind::Dice { faces: Faces::Sides(_), .. } => true,
            ExprKind::Dice { faces, .. } => runs(faces).is_some_and(|runs| runs.iter().all(|run| run.0.is_integer())),
            ExprKind::Function(Function::Size | Function::Read(_), _) => true,
            _ => term.literal().is_some_and(Fraction::is_integer),
        };
        let terms = self.terms(expr);
        let are_counts = |term: &&'a Expr| match term.function() {
            Some(
                Function::Max | Function::Min | Function::Sum | Function::Last | Function::Highest | Function::Lowest,
            ) => term.parts().into_iter().flat_map(|part| self.terms(part)).all(is_count),
            _ => is_count(term),
        };
        terms.iter().any(|term| term.literal().is_none()) && terms.iter().all(are_counts)
    }

    /// The first modifier with a test that no face meets, for as long as the dice show their own faces.
    pub(super) fn tests(&self, dice: &Expr) -> Option<(Error, Span)> {
        let ExprKind::Dice { faces, modifiers, .. } = &dice.kind else { return None };
        let runs = modifiers.first().and_then(|_| runs(faces))?;
        for Modifier { kind, span } in modifiers {
            let effect = kind.effect();
            if !effect.tests.into_iter().flatten().all(|test| may_be_met(test, &runs)) {
                let help = if matches!(kind, ModifierKind::Explode(..)) {
                    "to compare the total, put spaces around the sign, as in `d6! >= 8`"
                } else {
                    "a modifier tests each die; to test the total, compare it, as in `2d6 >= 8`"
                };
                let (modifier, dice) = (quote(self.source, *span), self.quote(dice));
                return Some((
                    Error::bad_input(format!("no face meets `{modifier}` in `{dice}`")).with_help(help),
                    *span,
                ));
            }
            if effect.changes_faces {
                break;
            }
        }
        None
    }
}
