//! An argument is rolled once, but some recipes make sense only if each use of a parameter were a roll of its own.

use rustc_hash::FxHashSet;

use super::uses::spread;
use super::{Checker, refuse};
use crate::support::error::Result;
use crate::support::hint::{Advice, Replacement};
use crate::syntax::tree::{Expr, ExprKind, Faces, Function, Operator, Recipe, RecipeId, VariableId};

fn is_call(expr: &Expr, recipe: RecipeId) -> bool {
    matches!(expr.kind, ExprKind::Call(called, _) if called == recipe)
}

/// The terms of a sum or a difference.
fn terms(expr: &Expr) -> Option<Vec<&Expr>> {
    let ExprKind::Arithmetic(_, rest) = &expr.kind else { return None };
    matches!(rest.first()?.0, Operator::Add | Operator::Subtract).then(|| expr.parts())
}

/// The `x` of `x + bonus`.
fn without_bonus(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Arithmetic(first, rest) if rest.iter().all(|(operator, _)| *operator == Operator::Add) => first,
        _ => expr,
    }
}

impl Checker<'_> {
    /// For each variable, whether it is used as if it were rolled afresh, or is handed to a parameter that is.
    pub(super) fn used_as_fresh(&self) -> Vec<bool> {
        let mut handed_by = vec![Vec::new(); self.tree.variables.len()];
        let mut used = Vec::new();
        for (id, recipe) in self.tree.recipes.iter().enumerate() {
            used.extend(self.added_at_each_step(id));
            for expr in recipe.body.all() {
                for part in self.repeated(expr) {
                    // Two like steps of a recursion are a recurrence, whose argument is a counter.
                    if !is_call(expr, id) && !part.all().any(|inner| is_call(inner, id)) {
                        used.extend(part.all().filter_map(Expr::variable));
                    }
                }
                if let ExprKind::Call(called, arguments) = &expr.kind {
                    for (&parameter, argument) in self.tree.recipes[*called].parameters.iter().zip(arguments) {
                        handed_by[parameter].extend(argument.variable());
                    }
                }
            }
        }
        let mut marks = vec![None; handed_by.len()];
        for variable in used {
            spread(&mut marks, &handed_by, variable, ());
        }
        marks.iter().map(Option::is_some).collect()
    }

    /// The parts of `expr` that it takes more than once to no purpose, since they roll nothing and so come out the
    /// same: `max(x, x)`, `x + x`, `x + 2 > x`, `repeat(3, x)`. A square or a pair of coordinates has a purpose.
    fn repeated<'a>(&self, expr: &'a Expr) -> Vec<&'a Expr> {
        let mut parts = match &expr.kind {
            ExprKind::Compare(..) | ExprKind::Function(Function::Max | Function::Min, _) => {
                expr.parts().into_iter().filter(|part| !self.uses.is_random(part)).map(without_bonus).collect()
            }
            ExprKind::Function(Function::Repeat, arguments) => vec![&arguments[1]; 2],
            ExprKind::Block(bindings, _) => {
                bindings.iter().filter(|it| it.until.is_some()).flat_map(|it| [&it.roll; 2]).collect()
            }
            ExprKind::If(branches, otherwise) if branches.len() == 1 => vec![&branches[0].1, otherwise],
            ExprKind::Members(entries, _) => entries.iter().map(|entry| &entry.value).collect(),
            ExprKind::Function(Function::Pool | Function::Beats | Function::Without, parts)
            | ExprKind::And(parts)
            | ExprKind::Or(parts) => parts.iter().collect(),
            ExprKind::Call(..) if !self.uses.is_random(expr) => expr.parts(),
            _ => terms(expr).unwrap_or_default(),
        };
        let text = |part: &Expr| self.source[part.span.start..part.span.end].replace(char::is_whitespace, "");
        let mut seen = FxHashSet::default();
        parts.retain(|part| !seen.insert(text(part)) && !self.uses.is_random(part));
        parts
    }

    /// The parameters that a recursion hands on unchanged and adds at each step, which is `x + x + ...` again.
    fn added_at_each_step(&self, id: RecipeId) -> Vec<VariableId> {
        let recipe = &self.tree.recipes[id];
        let (mut steps, mut added) = (Vec::new(), FxHashSet::default());
        for expr in recipe.body.all() {
            match &expr.kind {
                ExprKind::Call(called, arguments) if *called == id => {
                    steps.push(arguments);
                    added.extend(arguments.iter().filter_map(terms).flatten().filter_map(Expr::variable));
                }
                ExprKind::Arithmetic(..) if expr.parts().iter().any(|part| is_call(part, id)) => {
                    added.extend(terms(expr).into_iter().flatten().filter_map(Expr::variable));
                }
                _ => {}
            }
        }
        let mut carried = Vec::new();
        for (place, &parameter) in recipe.parameters.iter().enumerate() {
            if added.contains(&parameter) && steps.iter().all(|step| step[place].variable() == Some(parameter)) {
                carried.push(parameter);
            }
        }
        carried
    }

    /// Refuses a call that passes dice to such a parameter, and the highest or lowest of one `let` and itself.
    pub(super) fn rolled_once(&self, call: &Expr) -> Result<()> {
        let (recipe, arguments) = match &call.kind {
            ExprKind::Call(recipe, arguments) => (&self.tree.recipes[*recipe], arguments),
            ExprKind::Function(Function::Max | Function::Min, arguments) => return self.same_let(call, arguments),
            _ => return Ok(()),
        };
        let mut passed = recipe.parameters.iter().zip(arguments);
        let Some((&parameter, dice)) = passed.find(|&(&to, dice)| self.used_as_fresh[to] && self.is_fresh_dice(dice))
        else {
            return Ok(());
        };
        let (name, own) = (&self.tree.variables[parameter].name, self.free_name());
        let named = self.edited(call, &Replacement::new(dice.span, &own));
        let once = Replacement::new(call.span, format!("(let {own} = {}; {named})", self.text(dice)));
        let afresh = self
            .kept(&recipe.body, dice)
            .filter(|_| arguments.len() == 1)
            .or_else(|| self.inlined(recipe, arguments, dice));
        let afresh = afresh.map(|text| Replacement::new(call.span, text));
        let separate = afresh.as_ref().map_or(format!("the dice inside `{}`", recipe.name), Replacement::to_string);
        let help = format!("write {separate} for separate rolls, or {once} for one roll");
        let message =
            format!("`{}` is rolled once, and every `{name}` in `{}` is that one roll", self.quote(dice), recipe.name);
        refuse(dice, message, Advice::offering(help, afresh.into_iter().chain([once])))
    }

    fn same_let(&self, call: &Expr, arguments: &[Expr]) -> Result<()> {
        let [first, _, ..] = arguments else { return Ok(()) };
        let is_same = first.variable().is_some() && arguments.iter().all(|other| other.variable() == first.variable());
        let Some(dice) = self.definition(first).filter(|dice| is_same && self.is_fresh_dice(dice)) else {
            return Ok(());
        };
        let rolls = arguments
            .iter()
            .skip(1)
            .fold(Replacement::new(first.span, self.text(dice)), |all, other| all.and(other.span, self.text(dice)));
        let afresh = Replacement::new(call.span, self.kept(call, dice).unwrap_or_else(|| self.edited(call, &rolls)));
        let once = Replacement::new(call.span, self.text(first));
        let help = format!("write {afresh} for separate rolls, or {once} for one roll");
        refuse(
            call,
            format!("every `{}` here is the same roll", self.quote(first)),
            Advice::offering(help, [afresh, once]),
        )
    }

    /// `2d20kh1`, where `body` is `max(x, x)` and `die` is `d20`.
    fn kept(&self, body: &Expr, die: &Expr) -> Option<String> {
        let ExprKind::Function(function @ (Function::Max | Function::Min), parts) = &body.kind else { return None };
        let ExprKind::Dice { count, faces: Faces::Sides(sides), modifiers } = &die.kind else { return None };
        let is_one_name = parts.iter().all(|part| part.variable().is_some() && part.variable() == parts[0].variable());
        let end = if *function == Function::Max { "kh1" } else { "kl1" };
        let sides = sides.literal().filter(|_| is_one_name && count.is_one() && modifiers.is_empty())?;
        Some(format!("{}d{sides}{end}", parts.len()))
    }

    /// The recipe's body with the arguments written into it, if then only `dice` are rolled more often.
    fn inlined(&self, recipe: &Recipe, arguments: &[Expr], dice: &Expr) -> Option<String> {
        let others_are_fixed = arguments.iter().all(|it| std::ptr::eq(it, dice) || !self.uses.is_random(it));
        let hands_on =
            recipe.body.all().any(|part| matches!(&part.kind, ExprKind::Call(_, passed) if !passed.is_empty()));
        if !others_are_fixed || hands_on {
            return None;
        }
        let (mut edits, mut places) = (None::<Replacement>, FxHashSet::default());
        for name in recipe.body.all() {
            let Some(place) = recipe.parameters.iter().position(|&it| name.variable() == Some(it)) else { continue };
            let (argument, is_bracketed) =
                (self.text(&arguments[place]), self.source[name.span.start..].starts_with('('));
            if self.text(name) != self.tree.variables[recipe.parameters[place]].name {
                return None;
            }
            let is_word = argument.chars().all(char::is_alphanumeric) && !is_bracketed;
            let text = if is_word { argument.into() } else { format!("({argument})") };
            if places.insert(name.span) {
                edits = Some(match edits {
                    Some(edits) => edits.and(name.span, text),
                    None => Replacement::new(name.span, text),
                });
            }
        }
        let body = self.edited(&recipe.body, &edits?);
        Some(if recipe.body.function().is_some() { body } else { format!("({body})") })
    }

    /// Dice or a random recipe, perhaps with a bonus: not a step such as `hp - d6`, which is meant to be rolled once.
    fn is_fresh_dice(&self, argument: &Expr) -> bool {
        let is_dice = |expr: &Expr| match &expr.kind {
            ExprKind::Call(_, arguments) => {
                arguments.iter().all(|it| self.is_fixed(it)) && self.uses.rolls_afresh(self.tree, expr)
            }
            _ => expr.is_roll(),
        };
        let terms = if let ExprKind::Arithmetic(..) = argument.kind { argument.parts() } else { vec![argument] };
        terms.iter().any(|term| is_dice(term)) && terms.iter().all(|term| is_dice(term) || self.is_fixed(term))
    }
}
