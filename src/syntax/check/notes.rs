//! What keeps its meaning, but reads like another question.

use super::Checker;
use super::chains::OWN_RUN;
use crate::exact::Fraction;
use crate::support::hint::{Advice, Replacement};
use crate::syntax::Note;
use crate::syntax::tree::{Comparison, Entry, Expr, ExprKind, Faces, Function, Listing, VariableId};

/// Weights from floating point may miss a total of 1 by one part in so many.
const NEAR_ENOUGH: u64 = 1_000_000_000_000;

/// A comparison that keeps `subject` on one side of a number.
struct Bound<'a> {
    subject: &'a Expr,
    is_lower: bool,
}

impl<'a> Checker<'a> {
    /// The note on this expression itself, whatever its parts have.
    pub(super) fn note(&self, expr: &'a Expr) -> Option<Note> {
        match &expr.kind {
            ExprKind::Dice { faces: Faces::Listed(entries), .. }
                if let Some(note) = self.weighted_faces(expr, entries) =>
            {
                Some(note)
            }
            ExprKind::Dice { .. } => self.keeps_one_exploding_die(expr),
            ExprKind::Choose(branches) => self.weights(
                expr,
                branches.iter().map(|(weight, _)| Some((self.constant(weight)?, 1.into()))).collect::<Option<_>>()?,
            ),
            ExprKind::And(operands) | ExprKind::Or(operands) => self.bounded_twice(expr, operands),
            ExprKind::Function(Function::Repeat, arguments) => self.draws_repeated(&arguments[0], &arguments[1]),
            ExprKind::Function(Function::Sum | Function::Size, arguments) => {
                self.counts_subsets(expr, arguments.first()?)
            }
            ExprKind::Each { variable, body, .. } => self.draws_for_each(body).or_else(|| self.afresh(*variable, body)),
            _ => None,
        }
    }

    /// A comprehension over the steps of one chain or the places of one shuffle, which is really made anew each time.
    fn afresh(&self, variable: VariableId, body: &'a Expr) -> Option<Note> {
        let varies = |expr: &Expr| expr.all().any(|it| matches!(it.kind, ExprKind::Variable(it) if it == variable));
        body.outside_statistics().find_map(|expr| match &expr.kind {
            _ if self.run(expr).is_some_and(|arguments| varies(&arguments[0])) => Some(Note::new(OWN_RUN, expr.span)),
            ExprKind::Function(Function::Listing(Listing::Index), parts)
                if self.rolled(&parts[0]).listing() == Some(Listing::Shuffle) && varies(&parts[1]) =>
            {
                let reading = "this is shuffled anew for each position; for one shuffle, name it first with `let`";
                Some(Note::new(reading, parts[0].span))
            }
            _ => None,
        })
    }

    /// Scoring, as in cribbage, counts each way to take some cards, though several ways give the same handful.
    fn counts_subsets(&self, expr: &Expr, members: &Expr) -> Option<Note> {
        // `any` and `all` come to a count too, but one that repeats do not change.
        let is_written = ["sum", "size", "count"].iter().any(|name| self.text(expr).starts_with(name));
        let source = members
            .all()
            .find_map(|it| if let ExprKind::Each { source, .. } = &it.kind { Some(source) } else { None })?;
        let reading = "`subsets` gives like handfuls only once; to count every way to take them, write `combinations`";
        (is_written && matches!(source.kind, ExprKind::Function(Function::Subsets { every_way: false }, _)))
            .then(|| Note::new(reading, source.span))
    }

    /// What is rolled here: the body of a recipe, or else the expression itself.
    fn rolled(&self, expr: &'a Expr) -> &'a Expr {
        if let ExprKind::Call(recipe, _) = expr.kind { &self.tree.recipes[recipe].body } else { expr }
    }

    fn weighted_faces(&self, die: &Expr, entries: &'a [Entry]) -> Option<Note> {
        if let [Entry { value, last: Some(last), weight: Some(step) }] = entries
            && step.literal().is_some()
        {
            let steps = format!("d{{x for x in {}..{}:{}}}", self.text(value), self.text(last), self.text(step));
            let reading = format!("`{}` is the weight of every face, and changes nothing", self.quote(step));
            return Some(Note::new(format!("{reading}; for faces in steps, write `{steps}`"), die.span));
        }
        let weight = |entry: &'a Entry| {
            let faces = match &entry.last {
                Some(last) => self.constant(last)? - self.constant(&entry.value)? + Fraction::from(1),
                None => 1.into(),
            };
            Some((self.constant(entry.weight.as_ref()?)?, faces))
        };
        self.weights(die, entries.iter().map(weight).collect::<Option<_>>()?)
    }

    /// Each weight comes with the number of faces that have it. They look like chances if none is more than 1.
    fn weights(&self, expr: &Expr, weights: Vec<(Fraction, Fraction)>) -> Option<Note> {
        let one = Fraction::from(1);
        let total: Fraction = weights.iter().map(|(weight, faces)| weight * faces).sum();
        let are_chances = weights.iter().all(|(weight, _)| !weight.is_negative() && *weight <= one)
            && weights.iter().any(|(weight, _)| !weight.is_integer());
        let miss = Fraction::new(1, NEAR_ENOUGH);
        if !are_chances || total.is_zero() || (&one - &miss..=&one + &miss).contains(&total) {
            return None;
        }
        let reading = format!("these weights add up to {}, so each is divided by that", total.significant(12));
        Some(Note::new(format!("{reading}; as chances they would add up to 1"), expr.span))
    }

    /// Its bound on what a recipe rolls, if `comparison` is one.
    fn bound(&self, comparison: &'a Expr) -> Option<Bound<'a>> {
        let [(left, sign, right)] = comparison.links()[..] else { return None };
        let is_lower = match sign {
            Comparison::Greater | Comparison::AtLeast => true,
            Comparison::Less | Comparison::AtMost => false,
            _ => return None,
        };
        let calls_roll = |side: &Expr| {
            let is_call = |part: &Expr| matches!(part.kind, ExprKind::Call(..));
            side.outside_statistics().any(is_call) && self.uses.rolls_afresh(self.tree, side)
        };
        match (calls_roll(left), calls_roll(right)) {
            (true, false) => Some(Bound { subject: left, is_lower }),
            (false, true) => Some(Bound { subject: right, is_lower: !is_lower }),
            _ => None,
        }
    }

    /// `lands >= 2 and lands <= 4`, where `lands` is a recipe.
    fn bounded_twice(&self, expr: &Expr, operands: &'a [Expr]) -> Option<Note> {
        const MOST_OPERANDS: usize = 100;
        let bounds = Vec::from_iter(operands.iter().take(MOST_OPERANDS).filter_map(|operand| self.bound(operand)));
        for (place, second) in bounds.iter().enumerate() {
            let is_pair = |it: &&Bound| it.is_lower != second.is_lower && self.are_alike(it.subject, second.subject);
            let Some(first) = bounds[..place].iter().find(is_pair) else { continue };
            let (subject, name) = (self.text(first.subject), self.free_name());
            let named = Replacement::new(first.subject.span, &name).and(second.subject.span, &name);
            let block = format!("(let {name} = {subject}; {})", self.edited(expr, &named));
            let once = Replacement::new(expr.span, block);
            let reading = format!("`{}` is rolled twice here, once for each bound", self.quote(first.subject));
            return Some(Note::new(
                Advice::offering(format!("{reading}; for one roll, write {once}"), [once]),
                expr.span,
            ));
        }
        None
    }
}
