//! What has an order and what has none, and where a list stands for its members.

use super::shape::{Shape, Shapes};
use super::{Checker, refuse};
use crate::support::error::Result;
use crate::support::hint::{Advice, Replacement};
use crate::syntax::built_in::Takes;
use crate::syntax::tree::{Expr, ExprKind, Faces, Function, Listing, Standing, Test, Tree};

const HANDFULS: Shape = Shape::DICE.or(Shape::LIST).or(Shape::ONE_DIE);

/// Puts [`Listing::Members`] around whatever may be a list, wherever a handful is wanted.
pub fn take_members(tree: &mut Tree) {
    if tree.roots().flat_map(Expr::all).all(|expr| expr.listing().is_none()) {
        return;
    }
    let shapes = Shapes::of(tree);
    let take = |expr: &mut Expr, standing: Standing| {
        let is_start = matches!(expr.listing(), Some(Listing::Starts { .. }));
        let standing = if standing == Standing::Nothing && expr.listing() != Some(Listing::Index) {
            Standing::Handful
        } else {
            standing
        };
        if !is_start && shapes.shape(expr).may_be(Shape::ROW | Shape::TABLE | Shape::UNKNOWN) {
            *expr = expr.take().inside(Listing::Members(standing));
        }
    };
    tree.rewrite(&mut |expr| match &mut expr.kind {
        ExprKind::Function(Function::Size, arguments) => take(&mut arguments[0], Standing::Keys),
        ExprKind::Function(Function::Sum | Function::Pool, arguments) => {
            arguments.iter_mut().for_each(|argument| take(argument, Standing::Handful));
        }
        ExprKind::Function(function, arguments) => {
            for (takes, argument) in function.takes(arguments.len()).into_iter().zip(arguments) {
                match takes {
                    Takes::Handful => take(argument, Standing::Nothing),
                    Takes::Members => take(argument, Standing::Handful),
                    _ => {}
                }
            }
        }
        ExprKind::Keep(handful, test) => {
            take(handful, Standing::Nothing);
            if let Test::Compare(comparison, among) = &mut **test
                && comparison.is_membership()
            {
                take(among, Standing::Keys);
            }
        }
        ExprKind::Compare(_, links) => {
            links.iter_mut().filter(|link| link.0.is_membership()).for_each(|link| take(&mut link.1, Standing::Keys));
        }
        ExprKind::Each { source, .. } => take(source, Standing::Keys),
        _ => {}
    });
}

/// One die whose faces are yes and no is a choice, since a handful would make numbers of them.
pub fn keep_truths(tree: &mut Tree) {
    let is_truth = |face: &Expr| matches!(face.kind, ExprKind::Truth(_));
    tree.rewrite(&mut |expr| {
        if let ExprKind::Dice { count, faces: Faces::Listed(faces), modifiers } = &mut expr.kind
            && count.is_one()
            && modifiers.is_empty()
            && faces.iter().all(|face| is_truth(&face.value) && face.last.is_none())
        {
            let one = || Expr::number(1, expr.span);
            let branches = std::mem::take(faces).into_iter().map(|face| (face.weight.unwrap_or_else(one), face.value));
            expr.kind = ExprKind::Choose(branches.collect());
        }
    });
}

/// What the text has where the checker has put [`Listing::Members`].
pub fn as_written(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Function(Function::Listing(Listing::Members(_)), list) => &list[0],
        _ => expr,
    }
}

impl<'a> Checker<'a> {
    /// Checks the expressions directly inside `expr`.
    pub(super) fn order(&self, expr: &'a Expr) -> Result<()> {
        use Listing::*;
        match &expr.kind {
            ExprKind::Function(Function::Nth, arguments) => {
                self.by_rank(expr, as_written(&arguments[0]), &arguments[1])
            }
            ExprKind::Function(Function::Listing(Index | Slice), arguments) => self.has_order(expr, arguments),
            ExprKind::Function(Function::Listing(Row { needs_order: true }), source) if !self.is_range(&source[0]) => {
                self.has_order(expr, source)
            }
            ExprKind::Function(Function::Listing(Shuffle), cards)
                if let cards = as_written(&cards[0])
                    && self.resolved(cards).literal().is_some() =>
            {
                let range = Replacement::new(cards.span, format!("1..{}", self.text(cards)));
                refuse(
                    cards,
                    format!("`{}` is one number, and no deck", self.quote(cards)),
                    range.advise("for so many cards, write"),
                )
            }
            ExprKind::Function(Function::Listing(Cycles | Pick), list) => self.has_order(expr, list),
            ExprKind::Function(Function::Listing(List | InOrder), _) => {
                expr.written_members().into_iter().try_for_each(|it| self.member(it))
            }
            ExprKind::Dice { faces: Faces::Sides(sides), .. } if self.shapes.shape(sides).may_be(Shape::TABLE) => {
                let picked = Replacement::new(expr.span, format!("pick({})", self.text(sides)));
                let message = format!("`{}` is a table, and no number of sides", self.quote(sides));
                refuse(sides, message, picked.advise("for one of its keys, with its value as the weight, write"))
            }
            ExprKind::Keep(_, test) => match &**test {
                Test::Compare(how, list) if !how.is_membership() && self.shapes.shape(list).may_be(Shape::ROW) => {
                    let text = self.quote(list);
                    refuse(
                        list,
                        format!("`{text}` is a list, and no face"),
                        format!("for its members, write `in {text}`"),
                    )
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn is_range(&self, source: &'a Expr) -> bool {
        match &self.resolved(source).kind {
            ExprKind::Block(_, range) => self.is_range(range),
            ExprKind::If(branches, _) => self.is_range(&branches[0].1),
            _ => self.resolved(source).range().is_some(),
        }
    }

    /// A handful in a list would be added up.
    fn member(&self, member: &'a Expr) -> Result<()> {
        if let ExprKind::Tuple(pair) = &member.kind {
            return pair.iter().try_for_each(|part| self.member(part));
        }
        if !self.shapes.shape(member).may_be(Shape::LIST) {
            return Ok(());
        }
        let text = self.quote(member);
        let help = match self.is_given(member) {
            true => FROM_OUTSIDE.into(),
            false => format!("a list inside a list has square brackets too; or write `sum({text})`, or `sort({text})`"),
        };
        refuse(member, format!("`{text}` would be added up here, to make one member"), help)
    }

    /// Of the first argument.
    fn has_order(&self, call: &Expr, arguments: &'a [Expr]) -> Result<()> {
        let (whole, text) = (&arguments[0], self.quote(&arguments[0]));
        let shape = self.shapes.shape(whole);
        if self.is_given(self.resolved(whole)) && shape.may_be(Shape::LIST) {
            return refuse(whole, format!("`{text}` is a handful here, so it has no positions"), FROM_OUTSIDE);
        }
        if !shape.may_be(HANDFULS) || !shape.cannot_be(Shape::ROW | Shape::TABLE | Shape::ROLLS | Shape::LABEL) {
            return Ok(());
        }
        let name = self.text(whole);
        let sorted = Replacement::new(whole.span, format!("sort({name})"));
        let help = match (call.listing(), arguments) {
            (Some(Listing::Pick), _) => {
                let one = Replacement::new(call.span, format!("draw(1, {name})"));
                let message = format!("`pick` takes a table or a list of weights, and `{text}` is a handful");
                return refuse(whole, message, one.advise("for one of its members, write"));
            }
            _ if shape.may_be(Shape::LIST) => {
                let shuffled = Replacement::new(whole.span, format!("shuffle({name})"));
                let help =
                    format!("a list stands in square brackets, as `[7, 15, 22]`; or write {shuffled} or {sorted}");
                Advice::offering(help, [shuffled, sorted])
            }
            (Some(Listing::Index), [_, place]) => {
                let ranked = Replacement::new(call.span, format!("nth({name}, {})", self.text(place)));
                let help =
                    format!("{ranked} counts from the highest die, and `[d6 for i in 1..3]` rolls dice in order");
                Advice::offering(help, [ranked])
            }
            _ => Advice::offering(format!("write {sorted}, or roll in order, as in `[d6 for i in 1..3]`"), [sorted]),
        };
        refuse(whole, format!("`{text}` is a handful, which has no order"), help)
    }

    fn by_rank(&self, call: &Expr, dice: &'a Expr, place: &Expr) -> Result<()> {
        if !self.shapes.shape(dice).may_be(Shape::ROW | Shape::ROLLS) {
            return Ok(());
        }
        let (name, place) = (self.text(dice), self.text(place));
        let [by_position, by_rank] = [format!("{name}[{place}]"), format!("nth(pool({name}), {place})")]
            .map(|it| Replacement::new(call.span, it));
        let help = format!("write {by_position} for the one at that position, or {by_rank} to count from the highest");
        let message = format!("`nth` goes by rank, but `{}` has an order of its own", self.quote(dice));
        refuse(call, message, Advice::offering(help, [by_position, by_rank]))
    }
}

/// Lists from Python count from 0, and ours from 1.
const FROM_OUTSIDE: &str = "give it keys of its own, as `dict(enumerate(values, start=1))` does in Python";
