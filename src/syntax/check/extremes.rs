//! The highest or lowest of a handful that cannot be what was meant: of exploding dice, or of no members.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, refuse};
use crate::support::error::{Result, Span};
use crate::support::hint::{Advice, Replacement};
use crate::syntax::Note;
use crate::syntax::tree::{
    Binding, Comparison, End, Explosion, Expr, ExprKind, Function, Modifier, ModifierKind, Tree, Variable, VariableKind,
};

/// A guard copies its comprehension, and inside others those copies multiply.
const MOST_COPIED: usize = 10_000;

/// The handful of which `expr` takes one member by its rank, and whether that is the highest.
fn ranked(expr: &Expr) -> Option<(&Expr, bool)> {
    let ExprKind::Function(function, arguments) = &expr.kind else { return None };
    match (function, &arguments[..]) {
        (Function::Max | Function::Min, [handful]) => Some((handful, *function == Function::Max)),
        (Function::Highest | Function::Lowest, [handful, count]) if count.is_one() => {
            Some((handful, *function == Function::Highest))
        }
        _ => None,
    }
}

/// The modifier by which these dice bring in new ones, unless a later one leaves a number.
fn explosion(dice: &Expr) -> Option<&Modifier> {
    let ExprKind::Dice { modifiers, .. } = &dice.kind else { return None };
    let is_counted = modifiers.iter().any(|it| matches!(it.kind, ModifierKind::Count(..)));
    let adds = |it: &&Modifier| matches!(it.kind, ModifierKind::Explode(Explosion::Add | Explosion::Penetrate, _));
    modifiers.iter().find(adds).filter(|_| !is_counted)
}

/// Whether it is a comprehension or a `keep` that may leave out every member.
fn may_be_empty(handful: &Expr) -> bool {
    match &handful.kind {
        ExprKind::Keep(..) | ExprKind::If(..) => true,
        ExprKind::Each { source, body, .. } => may_be_empty(body) || matches!(source.kind, ExprKind::Block(..)),
        ExprKind::Block(_, members) => may_be_empty(members),
        _ => false,
    }
}

fn is_empty(handful: Expr) -> Expr {
    let span = handful.span;
    Expr::compare(Expr::call(Function::Size, vec![handful], span), Comparison::Equal, Expr::number(0, span), span)
}

/// The places that have to find a member, by whether the text alone decides that.
#[derive(Default)]
pub struct Searches {
    fixed: FxHashSet<*const Expr>,
    /// For each query.
    rolled: Vec<Vec<Expr>>,
}

impl<'a> Checker<'a> {
    /// A name for exploding dice is refused only if nothing else is read of it.
    pub(super) fn highest_exploding_dice(&self) -> Result<()> {
        let highest = |expr: &'a Expr| Some((expr, ranked(expr).filter(|(_, is_highest)| *is_highest)?.0));
        let all = || self.tree.roots().flat_map(Expr::all);
        let mut other_uses: FxHashMap<*const Expr, usize> = FxHashMap::default();
        let read_as_highest = FxHashSet::from_iter(all().filter_map(highest).map(|(_, dice)| std::ptr::from_ref(dice)));
        for name in all().filter(|name| !read_as_highest.contains(&std::ptr::from_ref(*name))) {
            if let Some(definition) = self.definition(name) {
                *other_uses.entry(definition).or_default() += 1;
            }
        }
        for (expr, handful) in all().filter_map(highest) {
            let definition = self.definition(handful).filter(|&it| !other_uses.contains_key(&std::ptr::from_ref(it)));
            let dice = definition.unwrap_or(handful);
            let pooled = if dice.function() == Some(Function::Pool) { dice.parts() } else { vec![dice] };
            let mut explosions = pooled.into_iter().filter_map(|dice| self.compounded(explosion(dice)?));
            let Some((first, spelling)) = explosions.next() else { continue };
            let compound = explosions.fold(Replacement::new(first, spelling), |all, (span, it)| all.and(span, it));
            let single = Replacement::new(expr.span, format!("nth({}, 1)", self.text(handful)));
            let help =
                format!("write {compound} to add each explosion to its own die, or {single} for the highest face");
            let message = format!("`{}` is at most the top face, since each explosion is a new die", self.quote(expr));
            return refuse(expr, message, Advice::offering(help, [compound, single]));
        }
        Ok(())
    }

    /// The place of an explosion, and its text as one that compounds.
    fn compounded(&self, explosion: &Modifier) -> Option<(Span, String)> {
        let test = self.source[explosion.span.start..explosion.span.end]
            .trim_start_matches(|c: char| c == '!' || c.is_alphabetic());
        self.dialect.modifier("!!").filter(|(spelling, _)| *spelling == "!!")?;
        Some((explosion.span, format!("!!{test}")))
    }

    /// `2d6!kh1`, which other tools read just so.
    pub(super) fn keeps_one_exploding_die(&self, dice: &Expr) -> Option<Note> {
        let ExprKind::Dice { modifiers, .. } = &dice.kind else { return None };
        let (explosion, last) = (explosion(dice)?, modifiers.last()?);
        matches!(&last.kind, ModifierKind::Keep(End::Highest, count) if count.is_one()).then_some(())?;
        let compound = self.compounded(explosion).map(|(span, text)| Replacement::new(span, text))?;
        let reading = format!("`{}` is at most the top face, since each explosion is a new die", self.quote(dice));
        Some(Note::new(Advice::offering(format!("{reading}; {compound} adds to the same die"), [compound]), dice.span))
    }

    pub(super) fn searches(&self) -> Searches {
        let search =
            |expr: &'a Expr| ranked(expr).map(|(handful, _)| handful).filter(|it| may_be_empty(self.resolved(it)));
        let reaches = |expr: &'a Expr, kind: VariableKind| {
            let mut names = self.tree.reached([expr], Expr::all).filter_map(Expr::variable);
            names.any(|name| self.tree.variables[name].kind == kind)
        };
        let mut searches = Searches::default();
        if self.tree.roots().flat_map(Expr::all).find_map(search).is_none() {
            return searches;
        }
        for expr in self.tree.roots().flat_map(Expr::all) {
            let Some(handful) = search(expr).filter(|handful| self.is_fixed(handful)) else { continue };
            // A game's value needs itself, and its choices are no search.
            if self.tree.reached([handful], Expr::all).any(|part| std::ptr::eq(part, expr)) {
                continue;
            }
            // A formula has a piece for the values of its symbol that leave a range empty.
            if !reaches(handful, VariableKind::Symbol)
                || self.tree.reached([handful], Expr::all).any(Expr::is_statistic)
            {
                searches.fixed.insert(expr);
            }
        }
        for query in &self.tree.queries {
            let handfuls = self.tree.reached([&query.subject], Expr::unconditional).filter_map(search);
            let is_closed = |it: &&'a Expr| self.outer_names(it).is_empty() && !reaches(it, VariableKind::Sweep);
            let rolled = handfuls.filter(|handful| self.uses.is_random(handful)).filter(is_closed);
            searches.rolled.push(rolled.cloned().map(is_empty).collect());
        }
        searches
    }
}

impl Searches {
    /// `min(h)` becomes `(let m = min(h); if m == 0 and size(h) == 0 then ERROR else m)`.
    pub fn guard(self, tree: &mut Tree) {
        for (query, rolled) in tree.queries.iter_mut().zip(self.rolled) {
            query.empty_searches = rolled;
        }
        if self.fixed.is_empty() {
            return;
        }
        let mut variables = std::mem::take(&mut tree.variables);
        tree.rewrite(&mut |expr| {
            if !self.fixed.contains(&std::ptr::from_ref(expr)) || expr.all().nth(MOST_COPIED).is_some() {
                return;
            }
            let (variable, roll, span) = (variables.len(), expr.take(), expr.span);
            variables.push(Variable { name: String::new(), kind: VariableKind::Local, span });
            let found = Expr::new(ExprKind::Variable(variable), span);
            let is_zero = Expr::compare(found.clone(), Comparison::Equal, Expr::number(0, span), span);
            let is_none = Expr::new(ExprKind::And(vec![is_zero, is_empty(roll.parts()[0].clone())]), span);
            let failure = Expr::call(Function::NoMember, vec![found.clone()], span);
            let guarded = Expr::new(ExprKind::If(vec![(is_none, failure)], found.into()), span);
            expr.kind = ExprKind::Block(vec![Binding { variable, roll, until: None }], guarded.into());
        });
        tree.variables = variables;
    }
}
