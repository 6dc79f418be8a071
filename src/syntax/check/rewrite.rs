//! Spellings whose meaning depends on the whole program.

use std::collections::{HashMap, HashSet};

use super::origins::Origins;
use super::shape::{Shape, Shapes};
use crate::exact::Fraction;
use crate::syntax::text;
use crate::syntax::tree::{Expr, ExprKind, Faces, Function, Listing, Operator, Statistic, Tree};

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

fn deck_of(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Function(Function::Draw | Function::Deal, arguments) => arguments.last(),
        ExprKind::Function(Function::Without | Function::Listing(Listing::Shuffle), arguments) => arguments.first(),
        // The size of one die is nobody's question.
        ExprKind::Function(Function::Size, arguments) => {
            arguments.first().filter(|it| matches!(it.kind, ExprKind::Dice { .. }))
        }
        _ => None,
    }
}

/// A die that was given by name becomes a deck, at every mention, if the program draws from it or takes cards out.
pub fn deal_from_given(tree: &mut Tree, source: &str) {
    if tree.settings.is_empty() {
        return;
    }
    let mut waiting = Vec::from_iter(tree.roots().flat_map(Expr::all).filter_map(deck_of));
    if waiting.is_empty() {
        return;
    }
    let (origins, mut seen, mut decks) = (Origins::of(tree), HashSet::new(), HashSet::new());
    while let Some(expr) = waiting.pop() {
        match &expr.kind {
            _ if !seen.insert(std::ptr::from_ref(expr)) => {}
            ExprKind::Dice { faces: Faces::Listed(faces), .. } => {
                let are_copies = faces
                    .iter()
                    .all(|face| face.weight.as_ref().and_then(Expr::literal).is_some_and(Fraction::is_integer));
                let name = text(source, expr.span);
                decks.extend((are_copies && tree.settings.iter().any(|it| it.name == name)).then_some(name));
            }
            ExprKind::Variable(variable) => waiting.extend(&origins.values[*variable]),
            ExprKind::Call(recipe, _) => waiting.push(&tree.recipes[*recipe].body),
            ExprKind::Function(Function::Pool, handfuls) => waiting.extend(handfuls),
            ExprKind::If(branches, otherwise) => waiting.extend(branches.iter().map(|it| &it.1).chain([&**otherwise])),
            ExprKind::Keep(handful, _) | ExprKind::Each { source: handful, .. } | ExprKind::Block(_, handful) => {
                waiting.push(handful)
            }
            _ => {}
        }
    }
    tree.rewrite(&mut |expr| {
        if let ExprKind::Dice { faces: Faces::Listed(cards), .. } = &mut expr.kind
            && decks.contains(text(source, expr.span))
        {
            expr.kind = ExprKind::Members(std::mem::take(cards), Vec::new());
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
