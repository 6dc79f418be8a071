//! Where Roll20 and Foundry give notation a meaning that the tree has no one node for.

use super::Parser;
use super::dice::{counts, rolls_again};
use crate::exact::Fraction;
use crate::support::error::{Error, Result, Span};
use crate::syntax::tree::{
    Comparison, End, Entry, Expr, ExprKind, Faces, Function, Modifier, ModifierKind, Operator, Test,
};

/// A capped reroll names each die, and so costs as much as all of their rolls.
const MOST_NAMED_DICE: i64 = 4;

fn arithmetic(first: Expr, rest: Vec<(Operator, Expr)>, span: Span) -> Expr {
    Expr::new(ExprKind::Arithmetic(first.into(), rest), span)
}

fn whole(expr: &Expr) -> Option<i64> {
    expr.literal()?.to_string().parse().ok()
}

/// The least and the greatest whole number that pass, where the test plainly says so.
fn passing(test: &Test) -> (i64, i64) {
    let Test::Compare(comparison, face) = test else { return (i64::MIN, i64::MAX) };
    match (comparison, whole(face)) {
        (Comparison::Equal, Some(face)) => (face, face),
        (Comparison::Less, Some(face)) => (i64::MIN, face.saturating_sub(1)),
        (Comparison::AtMost, Some(face)) => (i64::MIN, face),
        (Comparison::Greater, Some(face)) => (face.saturating_add(1), i64::MAX),
        (Comparison::AtLeast, Some(face)) => (face, i64::MAX),
        _ => (i64::MIN, i64::MAX),
    }
}

fn may_overlap(a: &Test, b: &Test) -> bool {
    passing(a).0.max(passing(b).0) <= passing(a).1.min(passing(b).1)
}

impl Parser<'_> {
    /// Roll20's `{3d20+5}>21` and `{4d6+3d8}k4`, whose modifiers reach inside to the dice.
    pub(super) fn group_of_one(&mut self, member: Expr, mut outer: Vec<Modifier>, span: Span) -> Result<Expr> {
        let is_rolled = |expr: &Expr| expr.all().any(Expr::is_roll);
        let single = |expr: &Expr| matches!(&expr.kind, ExprKind::Dice { count, .. } if count.is_one());
        let terms = match member.clone().into_kind() {
            ExprKind::Arithmetic(first, rest) => [(Operator::Add, *first)].into_iter().chain(rest).collect(),
            _ => vec![(Operator::Add, member.clone())],
        };
        let adds = terms.iter().all(|(operator, _)| matches!(operator, Operator::Add | Operator::Subtract));
        let (mut dice, bonus): (Vec<_>, Vec<_>) = terms.into_iter().partition(|(_, term)| is_rolled(term));
        let are_dice = dice.iter().all(|(operator, term)| {
            *operator == Operator::Add
                && matches!(&term.kind, ExprKind::Dice { modifiers, .. } if !modifiers.iter().any(counts))
        });
        match (&mut dice[..], &mut outer[..]) {
            ([(_, only)], all) if adds && are_dice && (bonus.is_empty() || all.iter().all(counts)) => {
                // A bonus to each die is as much off the target.
                for modifier in all.iter_mut().filter(|_| !bonus.is_empty()) {
                    let ModifierKind::Count(hits, misses) = &mut modifier.kind else { continue };
                    for test in hits.iter_mut().chain(misses) {
                        let Test::Compare(_, target) = test else { continue };
                        let bonus = arithmetic(Expr::number(0, span), bonus.clone(), span);
                        *target = match (target.literal(), constant(&bonus)) {
                            (Some(face), Some(bonus)) => Expr::number(face.clone() - Fraction::from(bonus), span),
                            _ => arithmetic(target.take(), vec![(Operator::Subtract, bonus)], span),
                        };
                    }
                }
                if let ExprKind::Dice { modifiers, .. } = &mut only.kind {
                    modifiers.append(&mut outer);
                }
                Ok(Expr::new(only.take().into_kind(), span))
            }
            ([], _) => Ok(Expr::members(vec![Entry::single(member)], outer, span)),
            ([(_, only)], [modifier]) if single(only) && counts(modifier) => {
                Ok(Expr::members(vec![Entry::single(member)], outer, span))
            }
            (_, [Modifier { kind: ModifierKind::Keep(end, amount), .. }]) if are_dice && bonus.is_empty() => {
                let pool = ExprKind::Function(Function::Pool, dice.into_iter().map(|(_, dice)| dice).collect());
                let function = if *end == End::Highest { Function::Highest } else { Function::Lowest };
                Ok(Expr::call(function, vec![Expr::new(pool, span), amount.take()], span))
            }
            _ => Err(Error::bad_input(
                "Roll20 applies this modifier to each die of the group, and does not say how here",
            )
            .with_help("write it with functions, such as `highest(pool(4d6, 3d8), 4)` or `count(3d20, >= 16)`")
            .at(span)),
        }
    }

    /// Dice as Foundry rolls them. `cap` is how many of them its first modifier, a reroll, may act on.
    pub(super) fn foundry_dice(&mut self, mut dice: Expr, cap: Option<i64>) -> Result<Expr> {
        let span = dice.span;
        let ExprKind::Dice { count, faces, modifiers } = &mut dice.kind else { return Ok(dice) };
        self.unclamp(modifiers)?;
        let tally = modifiers.pop_if(|last| self.is_overruled(last));
        if let Some(cap) = cap {
            dice = self.reroll_some(count, faces, std::mem::take(modifiers), cap, span)?;
        }
        let Some(Modifier { kind: ModifierKind::Count(mut hits, mut misses), span: place }) = tally else {
            return Ok(dice);
        };
        if self.counts_failures(place) {
            // Whatever `cf` flagged, `df` takes off too.
            hits.append(&mut misses);
            if let ExprKind::Dice { modifiers, .. } | ExprKind::Members(_, modifiers) = &mut dice.kind {
                modifiers.push(Modifier { kind: ModifierKind::Count(hits, misses), span: place });
            } else {
                return Err(self.unreadable(span, "leave out the cap"));
            }
            return Ok(Expr::new(ExprKind::Negate(dice.into()), span));
        }
        let ([hit], [miss]) = (&mut hits[..], &mut misses[..]) else {
            return Err(self.unreadable(span, "write one `df` whose test takes in all the failures"));
        };
        // A failure is -1 even if it has also succeeded.
        let mut named = vec![self.named_roll(&mut dice)];
        for test in [&mut *hit, &mut *miss] {
            if let Test::Compare(_, face) = test {
                named.push(self.named_roll(face));
            }
        }
        let keep = |dice: &Expr, test: &Test| Expr::new(ExprKind::Keep(dice.clone().into(), test.clone().into()), span);
        let [hits, both, misses] = [keep(&dice, hit), keep(&keep(&dice, hit), miss), keep(&dice, miss)]
            .map(|kept| Expr::call(Function::Size, vec![kept], span));
        let score = arithmetic(hits, vec![(Operator::Subtract, both), (Operator::Subtract, misses)], span);
        Ok(Expr::new(ExprKind::Block(named, score.into()), span))
    }

    fn counts_failures(&self, count: Span) -> bool {
        self.cursor.source.get(count.start..count.start + 2).is_some_and(|name| name.eq_ignore_ascii_case("cf"))
    }

    /// Whether this is a count whose `df` does more than take its own matches off.
    fn is_overruled(&self, modifier: &Modifier) -> bool {
        let ModifierKind::Count(hits, misses) = &modifier.kind else { return false };
        let overlaps = |miss| self.counts_failures(modifier.span) || hits.iter().any(|hit| may_overlap(hit, miss));
        misses.iter().any(overlaps)
    }

    /// Foundry's `min` and `max` change what a die adds, while later modifiers still see the face that was rolled.
    fn unclamp(&mut self, modifiers: &mut Vec<Modifier>) -> Result<()> {
        use ModifierKind::{LowerTo, RaiseTo};
        let is_clamp = |modifier: &Modifier| matches!(modifier.kind, RaiseTo(_) | LowerTo(_));
        for (place, clamp) in modifiers.iter().enumerate().filter(|(_, modifier)| is_clamp(modifier)) {
            let clashes = |later: &&Modifier| match (&clamp.kind, &later.kind) {
                (RaiseTo(low), LowerTo(high)) | (LowerTo(high), RaiseTo(low)) => {
                    low.literal().zip(high.literal()).is_some_and(|(low, high)| low > high)
                }
                (RaiseTo(first), RaiseTo(second)) | (LowerTo(second), LowerTo(first)) => {
                    first.literal().zip(second.literal()).is_some_and(|(first, second)| first > second)
                }
                _ => rolls_again(later),
            };
            if let Some(later) = modifiers[place + 1..].iter().find(clashes) {
                let help = "in Foundry a later modifier sees the face as it was rolled; put the clamp last";
                return Err(self.unreadable(clamp.span.to(later.span), help));
            }
        }
        if modifiers.last().is_some_and(counts) {
            for clamp in modifiers.extract_if(.., |modifier| is_clamp(modifier)) {
                self.note("this changes nothing: Foundry counts the faces as they were rolled", clamp.span);
            }
        }
        Ok(())
    }

    /// `2d20r1=1`: the first so many dice that match are rerolled.
    fn reroll_some(
        &mut self,
        count: &Expr,
        faces: &Faces,
        mut rest: Vec<Modifier>,
        cap: i64,
        span: Span,
    ) -> Result<Expr> {
        let (reroll, count) = (rest.remove(0), whole(count).filter(|count| *count <= MOST_NAMED_DICE));
        let (ModifierKind::RerollOnce(tests), Some(count), false) = (reroll.kind, count, rest.iter().any(rolls_again))
        else {
            let help = format!("a cap is read on a lone `r`, for up to {MOST_NAMED_DICE} dice");
            return Err(self.unreadable(span, &help));
        };
        let Some(Test::Compare(comparison, mut face)) = tests.into_iter().next() else {
            unreachable!("a cap has a test")
        };
        let one = Expr::number(1, span).into();
        let die = Expr::new(ExprKind::Dice { count: one, faces: faces.clone(), modifiers: Vec::new() }, span);
        let mut named = vec![self.named_roll(&mut face)];
        let (mut entries, mut earlier) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let mut first = die.clone();
            named.push(self.named_roll(&mut first));
            let matches = Expr::compare(first.clone(), comparison, face.clone(), span);
            earlier.push((Operator::Add, matches.clone()));
            let used = arithmetic(Expr::number(0, span), earlier.clone(), span);
            let is_left = Expr::compare(used, Comparison::AtMost, Expr::number(cap, span), span);
            let again = Expr::new(ExprKind::And(vec![matches, is_left]), span);
            entries.push(Entry::single(Expr::new(ExprKind::If(vec![(again, die.clone())], first.into()), span)));
        }
        Ok(Expr::new(ExprKind::Block(named, Expr::members(entries, rest, span).into()), span))
    }

    pub(super) fn unreadable(&self, span: Span, help: &str) -> Error {
        Error::bad_input(format!("`{}` cannot be read here as it is at home", self.quote(span)))
            .with_help(help)
            .at(span)
    }
}

/// The value of a sum of whole numbers.
fn constant(sum: &Expr) -> Option<i64> {
    let ExprKind::Arithmetic(first, rest) = &sum.kind else { return whole(sum) };
    rest.iter().try_fold(whole(first)?, |sum, (operator, term)| match operator {
        Operator::Add => sum.checked_add(whole(term)?),
        _ => sum.checked_sub(whole(term)?),
    })
}
