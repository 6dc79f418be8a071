//! One value where its members seem to be meant: a total in a list, a number or a word to go through, a whole hand.

use super::faces::Face;
use super::order::as_written;
use super::shape::Shape;
use super::{Checker, refuse};
use crate::support::error::Result;
use crate::support::hint::{Advice, Replacement};
use crate::syntax::Note;
use crate::syntax::built_in::Takes;
use crate::syntax::tree::{Comparison, Expr, ExprKind, Function, Listing, Reading, VariableKind};

impl<'a> Checker<'a> {
    /// Checks the expressions directly inside `expr`.
    pub(super) fn as_members(&self, expr: &'a Expr) -> Result<Option<Note>> {
        match &expr.kind {
            ExprKind::Each { source, .. } => self.to_go_through(source)?,
            ExprKind::Keep(dice, _) => self.still_apart(dice)?,
            ExprKind::Function(Function::Listing(Listing::Row { .. }), source) => self.to_go_through(&source[0])?,
            ExprKind::Function(Function::Part { parts, .. }, whole) => self.one_tuple(&whole[0], *parts)?,
            ExprKind::Function(Function::Sum | Function::Pool, _) => {}
            ExprKind::Function(function, arguments) => {
                for (argument, takes) in arguments.iter().zip(function.takes(arguments.len())) {
                    if takes == Takes::Handful {
                        self.still_apart(argument)?;
                    }
                }
                if *function == Function::Read(Reading::LongestStraight) {
                    self.in_a_row(&arguments[0])?;
                }
            }
            _ => {}
        }
        let mut note = None;
        for (left, comparison, right) in expr.links() {
            if comparison.is_membership() {
                self.still_apart(right)?;
            } else if matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
                note = note.or(self.latest_rolls(left, comparison, right)?);
            }
        }
        Ok(note)
    }

    fn to_go_through(&self, source: &'a Expr) -> Result<()> {
        let (source, text) = (as_written(source), self.quote(source));
        let (kind, meant) = match &self.resolved(source).kind {
            ExprKind::Number(_) => ("number", format!("1..{}", self.text(source))),
            ExprKind::Label(word) if word.chars().count() > 1 => ("label", format!("{{{}}}", letters(word))),
            _ => return self.still_apart(source),
        };
        let help = Replacement::new(source.span, meant).advise("to go through several, write");
        refuse(source, format!("`{text}` is one {kind}, so this `for` would run only once"), help)
    }

    /// Refuses a member of a list that was made by adding up dice.
    fn still_apart(&self, dice: &'a Expr) -> Result<()> {
        let member = self.resolved(as_written(dice));
        let list = match &member.kind {
            ExprKind::Function(Function::Listing(Listing::Index), parts) => &parts[0],
            &ExprKind::Variable(name)
                if self.tree.variables[name].kind == VariableKind::Local
                    && !self.shapes.shape(member).may_be(Shape::ROLLS)
                    && let [source] = self.origins.values[name][..] =>
            {
                source
            }
            _ => return Ok(()),
        };
        let mut list = self.resolved(as_written(list));
        if let Some(Listing::Row { .. }) = list.listing() {
            list = self.resolved(list.parts()[0]);
        }
        let is_several = |it: &&Expr| self.shapes.shape(it) == Shape::DICE;
        let Some(roll) = list.written_members().into_iter().find(is_several) else { return Ok(()) };
        let sorted = self.in_place_of(roll, format!("sort({})", self.text(roll)));
        let message = format!("`{}` is the total of `{}`, and no handful", self.quote(dice), self.quote(roll));
        refuse(dice, message, sorted.advise("a list holds totals; to keep the dice apart inside it, write"))
    }

    /// `let (a, b) = draw(2, deck)` reads as two cards.
    fn one_tuple(&self, whole: &'a Expr, parts: usize) -> Result<()> {
        let hand = self.resolved(whole);
        let ExprKind::Function(Function::Draw, arguments) = &hand.kind else { return Ok(()) };
        if self.constant(&arguments[0]) != Some((parts as i64).into()) {
            return Ok(());
        }
        let total = self.in_place_of(hand, format!("sum({})", self.text(hand)));
        let help = format!(
            "for the cards, write `let cards = shuffle({})` and read `cards[1]`; for the parts of their total, write {total}",
            self.quote(&arguments[1])
        );
        refuse(hand, "this pattern would take apart the total of these cards".into(), Advice::offering(help, [total]))
    }

    fn in_a_row(&self, cards: &'a Expr) -> Result<()> {
        let are_tuples = |it: Vec<Face>| !it.is_empty() && it.iter().all(|face| face.route.is_in_tuple);
        if !self.possible(cards).is_some_and(are_tuples) {
            return Ok(());
        }
        let help = format!("take their ranks first, as in `{{rank for (rank, _) in {}}}`", self.text(cards));
        refuse(cards, format!("`{}` has only tuples, and a straight is made of numbers", self.quote(cards)), help)
    }

    /// `last(r, 3)` is a handful, which is easily taken for a list or for one earlier roll.
    fn latest_rolls(&self, latest: &'a Expr, comparison: Comparison, wanted: &'a Expr) -> Result<Option<Note>> {
        let ExprKind::Function(Function::Last, arguments) = &latest.kind else { return Ok(None) };
        let [rolls, count] = &arguments[..] else { return Ok(None) };
        let (text, rolls) = (self.quote(latest), self.text(rolls));
        let pattern = match &wanted.kind {
            _ if count.is_one() => return Ok(None),
            ExprKind::Label(word) if word.chars().count() > 1 => self.text(wanted).into(),
            _ if wanted.listing() == Some(Listing::List) => {
                Vec::from_iter(wanted.parts().into_iter().map(|roll| self.text(roll))).join(", ")
            }
            _ => {
                let reading = format!("`{text}` is the total of the latest {} rolls here", self.quote(count));
                let others =
                    format!("`previous({rolls})` is the roll before the last, and `sum({text})` says the total");
                return Ok(Some(Note::new(format!("{reading}; {others}"), latest.span)));
            }
        };
        let not = if comparison == Comparison::NotEqual { "not " } else { "" };
        let ends = Replacement::new(latest.span.to(wanted.span), format!("{not}ends({rolls}, {pattern})"));
        refuse(
            latest,
            format!("`{text}` is a handful, which has no order"),
            ends.advise("for these rolls in a row, write"),
        )
    }
}

impl Expr {
    /// Of a list that is written out, or else what its comprehension makes.
    pub(super) fn written_members(&self) -> Vec<&Expr> {
        match self.listing() {
            Some(Listing::List) => self.parts(),
            Some(Listing::InOrder) => {
                let made = self.all().find(|it| it.span == self.span && matches!(it.kind, ExprKind::Tuple(_)));
                Vec::from_iter(made.and_then(|made| made.parts().pop()))
            }
            _ => Vec::new(),
        }
    }
}

fn letters(word: &str) -> String {
    Vec::from_iter(word.chars().map(|letter| format!("\"{letter}\""))).join(", ")
}
