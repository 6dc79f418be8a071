//! Spellings whose meaning depends on the whole program.

use std::collections::HashMap;

use super::shape::{Shape, Shapes};
use crate::lang::syntax::tree::{Expr, ExprKind, Function, Operator, Statistic, Tree};

/// The label of `ends(r, "HHT")`.
fn pattern(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Function(Function::Ends, arguments) => match &arguments[..] {
            [_, Expr { kind: ExprKind::Label(label), .. }] if !label.is_empty() => Some(label),
            _ => None,
        },
        _ => None,
    }
}

/// `ends(r, "HHT")` becomes `ends(r, "H", "H", "T")`, unless the program has that word as a label but not its letters.
pub fn spell_out_patterns(tree: &mut Tree) {
    let mut outside_patterns: HashMap<String, isize> = HashMap::new();
    for expr in tree.roots().flat_map(Expr::all) {
        if let ExprKind::Label(label) = &expr.kind {
            *outside_patterns.entry(label.clone()).or_default() += 1;
        } else if let Some(label) = pattern(expr) {
            *outside_patterns.entry(label.into()).or_default() -= 1;
        }
    }
    let is_label = |text: &str| outside_patterns.get(text).is_some_and(|&count| count > 0);
    tree.rewrite(&mut |expr| {
        let Some(word) = pattern(expr) else { return };
        let letters: Vec<String> = word.chars().map(String::from).collect();
        if (!is_label(word) || letters.iter().all(|letter| is_label(letter)))
            && let ExprKind::Function(_, arguments) = &mut expr.kind
        {
            let span = arguments[1].span;
            arguments.splice(1.., letters.into_iter().map(|letter| Expr::new(ExprKind::Label(letter), span)));
        }
    });
}

/// Avrae cuts the total of a roll toward zero. A roll is a query, or what a mean or a variance averages.
pub fn truncate_totals(tree: &mut Tree, shapes: &Shapes) {
    let makes_fractions = |expr: &Expr| match &expr.kind {
        ExprKind::Number(number) => !number.is_integer(),
        ExprKind::Arithmetic(_, rest) => rest.iter().any(|(it, _)| matches!(it, Operator::Divide | Operator::Power)),
        _ => false,
    };
    let anywhere = tree.roots().flat_map(Expr::all).any(makes_fractions);
    let truncate = |roll: &mut Expr| {
        let named = |expr: &Expr| matches!(expr.kind, ExprKind::Variable(_) | ExprKind::Call(..));
        if !shapes.shape(roll).may_be(Shape::TRUTH | Shape::LABEL)
            && !roll.outside_statistics().any(Expr::is_statistic)
            && roll.all().any(|expr| makes_fractions(expr) || (anywhere && named(expr)))
        {
            roll.kind = ExprKind::Function(Function::Truncate, vec![roll.take()]);
        }
    };
    tree.rewrite(&mut |expr| {
        if let ExprKind::Statistic { statistic: Statistic::Mean | Statistic::Variance, subject, .. } = &mut expr.kind {
            truncate(subject);
        }
    });
    for query in &mut tree.queries {
        truncate(&mut query.subject);
    }
}
