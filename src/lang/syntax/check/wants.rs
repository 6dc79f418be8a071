//! What each place in a program wants: a number, a yes or no, a handful, or the rolls of an `until`.

use rustc_hash::FxHashSet;

use super::Checker;
use super::shape::Shape;
use crate::error::{Error, Result};
use crate::lang::syntax::built_in::{Form, Takes};
use crate::lang::syntax::tree::{Binding, Comparison, Entry, Expr, ExprKind, Function, Test};

fn refuse(expr: &Expr, message: String, help: impl Into<String>) -> Result<()> {
    Err(Error::bad_input(message).with_help(help.into()).at(expr.span))
}

impl Checker<'_> {
    pub(super) fn statements(&self) -> Result<()> {
        for binding in &self.tree.lets {
            self.binding(binding)?;
        }
        for query in &self.tree.queries {
            self.total(&query.subject)?;
            if let Some(given) = &query.given {
                self.truth(given, "given")?;
            }
            for value in query.sweeps.iter().flat_map(|sweep| &sweep.values).flat_map(Entry::parts) {
                let help = "list them, as in `1..8` or `{4, 6, 8}`";
                if self.uses.is_random(value) {
                    return refuse(value, "the values of a `for` cannot be rolled".into(), help);
                } else if self.shapes.shape(value).may_be(Shape::LIST | Shape::DICE) {
                    return refuse(value, format!("`{}` would count as one value, its total", self.quote(value)), help);
                }
            }
        }
        Ok(())
    }

    /// `deal` and `subsets` each have one place.
    pub(super) fn places(&self) -> Result<()> {
        let (mut bindings, mut placed) = (Vec::from_iter(&self.tree.lets), FxHashSet::default());
        for expr in self.tree.roots().flat_map(Expr::all) {
            match &expr.kind {
                ExprKind::Block(own, _) => bindings.extend(own),
                ExprKind::Each { source, .. } => _ = placed.insert((std::ptr::from_ref(&**source), Function::Subsets)),
                _ => {}
            }
        }
        let runs = bindings.into_iter().filter(|binding| binding.until.is_some());
        placed.extend(runs.map(|binding| (std::ptr::from_ref(&binding.roll), Function::Deal)));
        for expr in self.tree.roots().flat_map(Expr::all) {
            let (message, help) = match expr.function() {
                Some(function) if placed.contains(&(std::ptr::from_ref(expr), function)) => continue,
                Some(Function::Deal) => (
                    "`deal` stands alone before an `until`",
                    "write `let r = deal(deck) until C`, or `draw(5, deck)` for a hand of five",
                ),
                Some(Function::Subsets) => (
                    "`subsets` stands only after the `in` of a comprehension",
                    "for example `max(sum(k) for k in subsets(h, 2))`",
                ),
                _ => continue,
            };
            return refuse(expr, message.into(), help);
        }
        Ok(())
    }

    fn binding(&self, binding: &Binding) -> Result<()> {
        binding.until.iter().try_for_each(|until| self.total(&binding.roll).and(self.truth(until, "until")))
    }

    /// Checks the expressions directly inside `expr`.
    pub(super) fn parts(&self, expr: &Expr) -> Result<()> {
        match &expr.kind {
            ExprKind::Call(..) => Ok(()),
            ExprKind::Not(operand) => self.truth(operand, "not"),
            ExprKind::And(operands) => operands.iter().try_for_each(|operand| self.truth(operand, "and")),
            ExprKind::Or(operands) => operands.iter().try_for_each(|operand| self.truth(operand, "or")),
            ExprKind::If(branches, _) => branches.iter().try_for_each(|(condition, _)| self.truth(condition, "if")),
            ExprKind::Choose(branches) => branches.iter().try_for_each(|(weight, _)| self.total(weight)),
            ExprKind::Block(bindings, _) => bindings.iter().try_for_each(|binding| self.binding(binding)),
            ExprKind::Compare(first, rest) => {
                let lefts = [&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
                lefts.zip(rest).try_for_each(|(left, (comparison, right))| self.comparison(left, *comparison, right))
            }
            ExprKind::Keep(handful, test) => self.handful(handful).and(self.test(test)),
            ExprKind::Function(function, arguments) => self.arguments(Form::Function(*function), arguments),
            ExprKind::Each { source, .. } if matches!(source.kind, ExprKind::Arithmetic(..)) => {
                let text = self.quote(source);
                let help = format!("a range is written `1..{text}`, and a handful of one `{{{text}}}`");
                refuse(source, format!("`{text}` is one number, not a handful"), help)
            }
            ExprKind::Each { .. } => Ok(()),
            ExprKind::Statistic { level: Some(level), .. } if self.uses.is_random(level) => {
                refuse(level, "the level of a quantile cannot be rolled".into(), "it is a number from 0 to 1")
            }
            ExprKind::Statistic { statistic, subject, given, .. } => {
                if let Some(given) = given {
                    self.truth(given, "given")?;
                }
                self.arguments(Form::Statistic(*statistic), std::slice::from_ref(subject))
            }
            _ => expr.parts().into_iter().try_for_each(|part| self.total(part)),
        }
    }

    fn arguments(&self, form: Form, arguments: &[Expr]) -> Result<()> {
        let signature = form.signature(arguments.len());
        for (argument, takes) in arguments.iter().zip(signature.takes) {
            match takes {
                Takes::Total | Takes::Count => self.total(argument)?,
                Takes::Truth => self.truth(argument, signature.name)?,
                Takes::Handful => self.handful(argument)?,
                Takes::Members => self.members(argument)?,
                Takes::Rolls => self.rolls(argument)?,
                Takes::Anything | Takes::Test | Takes::More => {}
            }
        }
        Ok(())
    }

    fn comparison(&self, left: &Expr, comparison: Comparison, right: &Expr) -> Result<()> {
        self.total(left)?;
        let is_list = |expr: &Expr| self.shapes.shape(expr).may_be(Shape::LIST);
        let ambiguous = |list: &Expr, members: &str| {
            let text = self.quote(list);
            let message = format!("`{text}` could mean its total or its members here");
            refuse(list, message, format!("write `sum({text})` for the total, or {members}"))
        };
        match comparison {
            Comparison::In | Comparison::NotIn if is_list(left) => {
                let (list, handful) = (self.quote(left), self.quote(right));
                ambiguous(left, &format!("`count({handful}, in {list})` for the dice that are among them"))
            }
            Comparison::In | Comparison::NotIn => self.members(right),
            Comparison::Equal | Comparison::NotEqual if is_list(left) || is_list(right) => {
                let list = if is_list(right) { right } else { left };
                let members =
                    format!("`in {0}` for any one member, or `size(without({0}, h)) == 0` for all", self.quote(list));
                ambiguous(list, &members)
            }
            _ => self.total(right),
        }
    }

    fn test(&self, test: &Test) -> Result<()> {
        let Test::Compare(comparison, value) = test else { return Ok(()) };
        let (shape, text) = (self.shapes.shape(value), || self.quote(value));
        match comparison {
            Comparison::In | Comparison::NotIn => self.members(value),
            Comparison::Equal | Comparison::NotEqual if shape.may_be(Shape::DICE | Shape::LIST) => {
                let not = if *comparison == Comparison::NotEqual { "not " } else { "" };
                let help = format!("write `sum({0})` for its total, or `{not}in {0}` for its members", text());
                refuse(value, format!("`{}` may hold several dice, so this test could mean two things", text()), help)
            }
            Comparison::Equal if matches!(value.kind, ExprKind::Compare(..) | ExprKind::And(_) | ExprKind::Or(_)) => {
                let help = "a face test has no left side: write it like `>= 5`, or list the faces like `{5, 6}`";
                refuse(value, format!("`{}` is one yes or no, not a test of each die", text()), help)
            }
            _ => self.total(value),
        }
    }

    /// A single value is wanted.
    fn total(&self, expr: &Expr) -> Result<()> {
        if !self.shapes.shape(expr).may_be(Shape::ROLLS) {
            return Ok(());
        }
        let text = self.quote(expr);
        let help = format!(
            "write `sum({text})` for their total, `last({text})` for the latest, or `size({text})` for how many"
        );
        refuse(expr, format!("`{text}` is all the rolls of an `until`, not one number"), help)
    }

    fn truth(&self, expr: &Expr, keyword: &str) -> Result<()> {
        self.total(expr)?;
        if !self.shapes.shape(expr).cannot_be(Shape::TRUTH) {
            return Ok(());
        }
        let text = self.quote(expr);
        let help = match (keyword, &expr.kind) {
            ("or" | "until", ExprKind::Number(_) | ExprKind::Label(_)) => match keyword {
                "or" => {
                    format!("repeat the comparison, as in `x == {text}`, or list the values: `x in {{..., {text}}}`")
                }
                _ => format!("write `until last(r) == {text}`"),
            },
            _ if self.shapes.shape(expr) == Shape::LABEL || text == "coin" => {
                format!("compare it, as in `{text} == \"H\"`")
            }
            (_, ExprKind::Number(_)) => format!("compare something with it, as in `x == {text}`"),
            _ => format!("compare it, as in `{text} >= 4`"),
        };
        refuse(expr, format!("`{keyword}` takes a yes or no, and `{text}` is not one"), help)
    }

    /// Dice to be read one by one are wanted.
    fn handful(&self, expr: &Expr) -> Result<()> {
        if !self.shapes.shape(expr).may_be(Shape::SUM) {
            return Ok(());
        }
        let terms = if let ExprKind::Arithmetic(..) = expr.kind { expr.parts() } else { Vec::new() };
        let help = if (2..5).contains(&terms.len()) && terms.iter().all(|term| term.literal().is_none()) {
            let terms: Vec<String> = terms.iter().map(|term| self.quote(term)).collect();
            format!("`pool({})` puts their dice in one handful", terms.join(", "))
        } else {
            "`pool(2d6, d8)` puts dice in one handful, and `repeat(3, d6 + 1)` adds to each die".into()
        };
        refuse(expr, format!("`{}` is one number, not a handful", self.quote(expr)), help)
    }

    /// As [`Checker::handful`], where a single computed number makes sense too.
    fn members(&self, expr: &Expr) -> Result<()> {
        let several = |term: &&Expr| self.shapes.shape(term).may_be(Shape::DICE | Shape::LIST);
        let adds_dice = matches!(expr.kind, ExprKind::Arithmetic(..)) && expr.parts().iter().any(several);
        if adds_dice { self.handful(expr) } else { Ok(()) }
    }

    fn rolls(&self, expr: &Expr) -> Result<()> {
        if !self.shapes.shape(expr).cannot_be(Shape::ROLLS) {
            return Ok(());
        }
        let message = format!("`{}` is not the rolls of an `until`, so it has no order", self.quote(expr));
        refuse(expr, message, "for example `let r = d6 until ends(r, 6, 6); size(r)`")
    }
}
