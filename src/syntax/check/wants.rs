//! What each place in a program wants: a number, a yes or no, a handful, or the rolls of an `until`.

use rustc_hash::FxHashSet;

use super::shape::Shape;
use super::{Checker, refuse};
use crate::exact::Fraction;
use crate::support::error::Result;
use crate::support::hint::{Advice, Replacement};
use crate::syntax::built_in::{Form, Takes};
use crate::syntax::tree::{Binding, Comparison, Entry, Expr, ExprKind, Function, Listing, Operator, Test};

impl<'a> Checker<'a> {
    pub(super) fn statements(&self) -> Result<()> {
        for binding in &self.tree.lets {
            self.binding(binding)?;
        }
        for query in &self.tree.queries {
            self.total(&query.subject)?;
            if let Some(given) = &query.given {
                self.truth(given, "given")?;
            }
            for sweep in query.sweeps.iter().filter(|sweep| !self.is_pattern(sweep.variable)) {
                // One that stands in braces is meant as the one value.
                if let [only] = &sweep.values[..]
                    && !self.source[..only.value.span.start].trim_end().ends_with('{')
                {
                    self.no_tuple(&only.value)?;
                }
            }
            for value in query.sweeps.iter().flat_map(|sweep| &sweep.values).flat_map(Entry::parts) {
                let help = "list them, as in `1..8` or `{4, 6, 8}`";
                if self.uses.is_random(value) {
                    return refuse(value, "the values of a `for` cannot be rolled".into(), help);
                } else if self.shapes.shape(value).may_be(Shape::ROW | Shape::TABLE) {
                    let text = self.quote(value);
                    let help = format!("go through its positions or keys, as in `{text}[i] for i in 1..3`");
                    return refuse(value, format!("`{text}` would count as one value"), help);
                } else if self.shapes.shape(value).may_be(Shape::LIST | Shape::DICE) {
                    return refuse(value, format!("`{}` would count as one value, its total", self.quote(value)), help);
                }
            }
        }
        Ok(())
    }

    /// `deal` and `subsets` each have one place.
    pub(super) fn places(&self) -> Result<()> {
        let mut placed = FxHashSet::default();
        for expr in self.tree.roots().flat_map(Expr::all) {
            if let ExprKind::Each { source, .. } = &expr.kind
                && let Some(subsets @ Function::Subsets { .. }) = source.function()
            {
                placed.insert((std::ptr::from_ref(&**source), subsets));
            }
        }
        let runs = self.tree.bindings().filter(|binding| binding.until.is_some());
        placed.extend(runs.map(|binding| (std::ptr::from_ref(&binding.roll), Function::Deal)));
        for expr in self.tree.roots().flat_map(Expr::all) {
            let (message, help) = match expr.function() {
                Some(function) if placed.contains(&(std::ptr::from_ref(expr), function)) => continue,
                Some(Function::Deal) => (
                    "`deal` stands alone before an `until`",
                    "write `let r = deal(deck) until C`, or `draw(5, deck)` for a hand of five",
                ),
                Some(Function::Subsets { .. }) => (
                    "`subsets` and `combinations` stand only after the `in` of a comprehension",
                    "for example `max(sum(k) for k in subsets(h, 2))`",
                ),
                _ => continue,
            };
            return refuse(expr, message.into(), help);
        }
        Ok(())
    }

    fn is_pattern(&self, variable: usize) -> bool {
        self.tree.variables[variable].name.starts_with('(')
    }

    fn binding(&self, binding: &'a Binding) -> Result<()> {
        binding.until.iter().try_for_each(|until| self.total(&binding.roll).and(self.truth(until, "until")))
    }

    /// Checks the expressions directly inside `expr`.
    pub(super) fn parts(&self, expr: &'a Expr) -> Result<()> {
        match &expr.kind {
            ExprKind::Call(..) => Ok(()),
            ExprKind::Not(operand) => self.truth(operand, "not"),
            ExprKind::And(operands) => operands.iter().try_for_each(|operand| self.truth(operand, "and")),
            ExprKind::Or(operands) => operands.iter().try_for_each(|operand| self.truth(operand, "or")),
            ExprKind::If(branches, _) => branches.iter().try_for_each(|(condition, _)| self.truth(condition, "if")),
            ExprKind::Choose(branches) => branches.iter().try_for_each(|(weight, _)| self.total(weight)),
            ExprKind::Block(bindings, _) => bindings.iter().try_for_each(|binding| self.binding(binding)),
            ExprKind::Compare(..) => expr
                .links()
                .into_iter()
                .try_for_each(|(left, comparison, right)| self.comparison(left, comparison, right)),
            ExprKind::Keep(handful, test) => self.handful(handful).and(self.test(test)),
            ExprKind::Function(function, arguments) => self.arguments(Form::Function(*function), arguments),
            ExprKind::Each { source, .. } if matches!(source.kind, ExprKind::Arithmetic(..)) => {
                let text = self.quote(source);
                let help = format!("a range is written `1..{text}`, and a handful of one `{{{text}}}`");
                refuse(source, format!("`{text}` is one number, not a handful"), help)
            }
            ExprKind::Each { variable, source, .. } if !self.is_pattern(*variable) => self.no_tuple(source),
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

    fn arguments(&self, form: Form, arguments: &'a [Expr]) -> Result<()> {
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

    fn comparison(&self, left: &'a Expr, comparison: Comparison, right: &'a Expr) -> Result<()> {
        self.no_range_after(left, comparison, right)?;
        let is_list = |expr: &Expr| self.shapes.shape(expr).may_be(Shape::LIST);
        let ambiguous = |list: &Expr, members: &str| {
            let text = self.quote(list);
            let message = format!("`{text}` could mean its total or its members here");
            let total = self.wrapped("sum", list);
            refuse(list, message, Advice::offering(format!("write {total} for the total, or {members}"), [total]))
        };
        match comparison {
            Comparison::In | Comparison::NotIn if is_list(left) => {
                let (list, handful) = (self.quote(left), self.quote(right));
                ambiguous(left, &format!("`count({handful}, in {list})` for the dice that are among them"))
            }
            Comparison::In | Comparison::NotIn => self.total(left).and(self.members(right)),
            Comparison::Equal | Comparison::NotEqual if is_list(left) || is_list(right) => {
                let list = if is_list(right) { right } else { left };
                let members =
                    format!("`in {0}` for any one member, or `size(without({0}, h)) == 0` for all", self.quote(list));
                ambiguous(list, &members)
            }
            _ => self.total(left).and(self.total(right)),
        }
    }

    fn test(&self, test: &'a Test) -> Result<()> {
        let Test::Compare(comparison, value) = test else { return Ok(()) };
        let (shape, text) = (self.shapes.shape(value), || self.quote(value));
        match comparison {
            Comparison::In | Comparison::NotIn => self.members(value),
            Comparison::Equal | Comparison::NotEqual if shape.may_be(Shape::DICE | Shape::LIST) => {
                let not = if *comparison == Comparison::NotEqual { "not " } else { "" };
                let (total, members) = (self.wrapped("sum", value), format!("`{not}in {}`", text()));
                let help =
                    Advice::offering(format!("write {total} for its total, or {members} for its members"), [total]);
                refuse(value, format!("`{}` may hold several dice, so this test could mean two things", text()), help)
            }
            Comparison::Equal if matches!(value.kind, ExprKind::Compare(..) | ExprKind::And(_) | ExprKind::Or(_)) => {
                let help = "a face test has no left side: write it like `>= 5`, or list the faces like `{5, 6}`";
                refuse(value, format!("`{}` is one yes or no, not a test of each die", text()), help)
            }
            _ => self.total(value),
        }
    }

    fn wrapped(&self, function: &str, expr: &Expr) -> Replacement {
        self.in_place_of(expr, format!("{function}({})", self.text(expr)))
    }

    /// A single value is wanted.
    fn total(&self, expr: &'a Expr) -> Result<()> {
        if self.resolved(expr).listing() == Some(Listing::Cycles) {
            let [size, max, sort] = ["size", "max", "sort"].map(|it| self.wrapped(it, expr));
            let help = format!("write {size} for how many there are, {max} for the longest, or {sort} for all lengths");
            let message = "the lengths of the cycles would be added up here, which always gives the same".into();
            return refuse(expr, message, Advice::offering(help, [size, max, sort]));
        }
        if !self.shapes.shape(expr).may_be(Shape::ROLLS) {
            return self.no_range(expr);
        }
        let (text, [sum, last, size]) = (self.quote(expr), ["sum", "last", "size"].map(|it| self.wrapped(it, expr)));
        let help = format!("write {sum} for their total, {last} for the latest, or {size} for how many");
        let help = Advice::offering(help, [sum, last, size]);
        refuse(expr, format!("`{text}` is all the rolls of an `until`, not one number"), help)
    }

    fn truth(&self, expr: &'a Expr, keyword: &str) -> Result<()> {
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
            ("and", ExprKind::Label(_)) => format!("repeat the test for each, as in `{text} in hand and ...`"),
            (_, ExprKind::Number(number)) if !number.is_integer() && (Fraction::from(0)..1.into()).contains(number) => {
                let help = self.wrapped("chance", expr).advise("for a yes with that chance, write");
                return refuse(expr, format!("`{keyword}` takes a yes or no, and `{text}` is a number"), help);
            }
            _ if self.shapes.shape(expr) == Shape::LABEL || text == "coin" => {
                format!("compare it, as in `{text} == \"H\"`")
            }
            (_, ExprKind::Number(_)) => format!("compare something with it, as in `x == {text}`"),
            _ => format!("compare it, as in `{text} >= 4`"),
        };
        refuse(expr, format!("`{keyword}` takes a yes or no, and `{text}` is not one"), help)
    }

    /// Dice to be read one by one are wanted.
    fn handful(&self, expr: &'a Expr) -> Result<()> {
        if !self.shapes.shape(expr).may_be(Shape::SUM) {
            return self.no_tuple(expr);
        }
        let terms = match &expr.kind {
            ExprKind::Arithmetic(_, rest) if rest.iter().all(|(operator, _)| *operator == Operator::Add) => {
                expr.parts()
            }
            _ => Vec::new(),
        };
        let help = if (2..5).contains(&terms.len()) && terms.iter().all(|term| term.literal().is_none()) {
            let terms = Vec::from_iter(terms.iter().map(|term| self.text(term)));
            let pool = Replacement::new(expr.span, format!("pool({})", terms.join(", ")));
            Advice::offering(format!("{pool} puts their dice in one handful"), [pool])
        } else if let ExprKind::Arithmetic(whole, rest) = &expr.kind
            && let [(Operator::Subtract, part)] = &rest[..]
            && self.shapes.shape(whole).may_be(Shape::LIST)
            && part.literal().is_none()
        {
            let rest = Replacement::new(expr.span, format!("without({}, {})", self.text(whole), self.text(part)));
            rest.advise("to take cards or dice out, write")
        } else {
            "`pool(2d6, d8)` puts dice in one handful, and `repeat(3, d6 + 1)` adds to each die".into()
        };
        refuse(expr, format!("`{}` is one number, not a handful", self.quote(expr)), help)
    }

    /// As [`Checker::handful`], where a single computed number makes sense too.
    fn members(&self, expr: &'a Expr) -> Result<()> {
        let several = |term: &&Expr| self.shapes.shape(term).may_be(Shape::DICE | Shape::LIST);
        let adds_dice = matches!(expr.kind, ExprKind::Arithmetic(..)) && expr.parts().iter().any(several);
        if adds_dice { self.handful(expr) } else { Ok(()) }
    }

    fn rolls(&self, expr: &Expr) -> Result<()> {
        if !self.shapes.shape(expr).cannot_be(Shape::ROLLS) {
            return Ok(());
        }
        if self.shapes.shape(expr).may_be(Shape::ROW) {
            let (message, list) =
                (format!("this reads the rolls of an `until`, but `{}` is a list", self.quote(expr)), self.quote(expr));
            return refuse(
                expr,
                message,
                format!("a list is read by position: its last member is `{list}[size({list})]`"),
            );
        }
        let message = format!("`{}` is not the rolls of an `until`, so it has no order", self.quote(expr));
        refuse(expr, message, "for example `let r = d6 until ends(r, 6, 6); size(r)`")
    }
}
