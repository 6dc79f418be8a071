//! Members in braces stand for their total, which nobody wants of a range, of a die's faces or of a deck's parts.

use super::shape::Shape;
use super::{Checker, refuse};
use crate::support::error::{Result, Span};
use crate::support::hint::{Advice, Replacement};
use crate::syntax::built_in::Takes;
use crate::syntax::tree::{Comparison, Entry, Expr, ExprKind, Faces};

impl<'a> Checker<'a> {
    /// Whether it is members that were written out or worked out, rather than dice.
    fn is_list(&self, expr: &'a Expr) -> bool {
        let shape = self.shapes.shape(expr);
        let is_comprehension = matches!(self.resolved(expr).kind, ExprKind::Each { .. });
        shape.may_be(Shape::LIST | Shape::ROW) || (shape == Shape::DICE && (is_comprehension || self.is_fixed(expr)))
    }

    fn first_list(&self, entries: &'a [Entry]) -> Option<&'a Expr> {
        entries.iter().map(|entry| &entry.value).find(|value| self.is_list(value))
    }

    /// Checks the expressions directly inside `expr`.
    pub(super) fn lists(&self, expr: &'a Expr) -> Result<()> {
        let (counts, entries): (Vec<&Expr>, &[Entry]) = match &expr.kind {
            ExprKind::Dice { count, faces: Faces::Sides(sides), .. } => {
                if self.is_list(sides) {
                    return self.among_faces(sides, "the number of sides");
                }
                (vec![count], &[])
            }
            ExprKind::Dice { count, faces: Faces::Listed(entries), .. } => {
                if let Some(list) = self.first_list(entries) {
                    return self.among_faces(list, "one face");
                }
                (vec![count], entries)
            }
            ExprKind::Members(entries, modifiers) => {
                if let Some(list) = self.first_list(entries).filter(|_| modifiers.is_empty()) {
                    return self.among_members(list, expr, entries);
                }
                (Vec::new(), entries)
            }
            ExprKind::Function(function, arguments) => {
                let takes = arguments.iter().zip(function.takes(arguments.len()));
                (takes.filter(|(_, takes)| *takes == Takes::Count).map(|(count, _)| count).collect(), &[])
            }
            _ => return Ok(()),
        };
        let weights = entries.iter().filter_map(|entry| entry.weight.as_ref());
        match counts.into_iter().chain(weights).find(|count| self.is_list(count)) {
            Some(list) => self.one_number(list, None),
            None => Ok(()),
        }
    }

    /// `list` with braces around it, unless it is a name or has them.
    fn braced(&self, list: &Expr) -> String {
        let text = self.text(list);
        if list.range().is_some() && !text.starts_with('{') { format!("{{{text}}}") } else { text.into() }
    }

    /// The die whose faces are the members of `list`.
    fn as_faces(&self, list: &Expr) -> String {
        match self.braced(list) {
            braces if braces.starts_with('{') => braces,
            name => format!("{{x for x in {name}}}"),
        }
    }

    fn among_faces(&self, list: &Expr, role: &str) -> Result<()> {
        let replace = |text: String| self.in_place_of(list, text);
        let total = replace(format!("sum({})", self.braced(list)));
        let die = match role {
            "one face" => replace(format!("d{}", self.as_faces(list))),
            _ => Replacement::new(list.span, self.as_faces(list)),
        };
        let help = format!("write `d{}` for a die of its members, or {total} for their total", self.as_faces(list));
        let message = format!("`{}` would be added up here, to make {role}", self.quote(list));
        refuse(list, message, Advice::offering(help, [die, total]))
    }

    fn among_members(&self, list: &Expr, braces: &Expr, entries: &[Entry]) -> Result<()> {
        let message = format!("`{}` would be added up here, to make one member", self.quote(list));
        if self.is_given(braces) {
            return refuse(list, message, "a handful holds no handfuls: join them, or make each a tuple");
        }
        let total = Replacement::new(list.span, format!("sum({})", self.braced(list)));
        let member = |entry: &Entry| {
            let last = entry.parts().last().expect("it has a value");
            let text = &self.source[entry.value.span.to(last.span).start..last.span.end];
            match &entry.weight {
                None if entry.last.is_none() && self.shapes.shape(&entry.value).may_be(Shape::LIST) => text.into(),
                Some(copies) if self.shapes.shape(&entry.value).may_be(Shape::LIST) => {
                    format!("{{x: {} for x in {}}}", self.text(copies), self.text(&entry.value))
                }
                _ if std::ptr::eq(&entry.value, list) => text.into(),
                _ => format!("{{{text}}}"),
            }
        };
        // The braces of a comprehension hold its clauses too.
        let last = entries.iter().flat_map(Entry::parts).last().expect("one is the list");
        if self.source[last.span.end..braces.span.end].contains("for") {
            let help = format!("write {total} for its total; a second `for` would go through its members");
            return refuse(list, message, Advice::offering(help, [total]));
        }
        let joined = format!("pool({})", Vec::from_iter(entries.iter().map(member)).join(", "));
        let joined = Replacement::new(braces.span, joined);
        let help = format!("write {joined} to join the members, or {total} for the total");
        refuse(list, message, Advice::offering(help, [joined, total]))
    }

    /// A tuple that is written out, with braces in the place of its brackets.
    pub(super) fn as_handful(&self, tuple: &Expr) -> Option<Replacement> {
        let parts = self.text(tuple).strip_prefix('(')?.strip_suffix(')')?;
        matches!(tuple.kind, ExprKind::Tuple(_)).then(|| Replacement::new(tuple.span, format!("{{{parts}}}")))
    }

    /// Refuses a tuple where its parts seem to be wanted as members.
    pub(super) fn no_tuple(&self, expr: &'a Expr) -> Result<()> {
        let tuple = self.resolved(expr);
        if !matches!(tuple.kind, ExprKind::Tuple(_)) {
            return Ok(());
        }
        let help = match self.as_handful(tuple) {
            Some(members) => members.advise("a handful stands in braces:"),
            None => "give its parts as a list".into(),
        };
        refuse(expr, format!("`{}` is a tuple, which is one value and no handful", self.quote(expr)), help)
    }

    /// Refuses a range where one number is wanted.
    pub(super) fn no_range(&self, expr: &'a Expr) -> Result<()> {
        if self.resolved(expr).range().is_some() { self.one_number(expr, None) } else { Ok(()) }
    }

    /// The same for the right side of a comparison, where `in` may have been meant.
    pub(super) fn no_range_after(&self, left: &Expr, comparison: Comparison, right: &'a Expr) -> Result<()> {
        if self.resolved(right).range().is_none() || comparison.is_membership() {
            return Ok(());
        }
        let among = match comparison {
            Comparison::Equal => Some("in"),
            Comparison::NotEqual => Some("not in"),
            _ => None,
        };
        let sign = left.span.after().to(right.span);
        self.one_number(right, among.map(|among| Replacement::new(sign, format!(" {among} {}", self.text(right)))))
    }

    fn one_number(&self, list: &'a Expr, among: Option<Replacement>) -> Result<()> {
        let replace = |text: String| self.in_place_of(list, text);
        let mut ways = Vec::from_iter(among.map(|among| (format!("{among} for any of them"), among)));
        if let Some((name, values, queries)) = self.sweep_over(list) {
            let sweep = format!(" for {name} in {values}");
            let words = format!("`{name}` here and `{}` after the query to try each in turn", sweep.trim());
            ways.push((words, queries.into_iter().fold(replace(name), |all, end| all.and(end, &sweep))));
        }
        let (die, total) =
            (replace(format!("d{}", self.as_faces(list))), replace(format!("sum({})", self.braced(list))));
        ways.push((format!("{die} to pick one at random"), die));
        ways.push((format!("or {total} for their total"), total));
        let (words, replacements): (Vec<String>, Vec<Replacement>) = ways.into_iter().unzip();
        let message = format!("`{}` is several numbers, and one is wanted here", self.quote(list));
        refuse(list, message, Advice::offering(format!("write {}", words.join(", ")), replacements))
    }

    /// A name that is free, the values for it, and the end of each query that comes to `list`.
    fn sweep_over(&self, list: &'a Expr) -> Option<(String, &'a str, Vec<Span>)> {
        let members = self.resolved(list);
        let ExprKind::Members(entries, _) = &members.kind else { return None };
        let is_plain = entries.iter().all(|entry| entry.weight.is_none()) && self.outer_names(members).is_empty();
        if !is_plain || self.uses.is_random(members) {
            return None;
        }
        let comes_to_list =
            |roots: Vec<&'a Expr>| self.tree.reached(roots, Expr::all).any(|expr| expr.span == list.span);
        let queries = self.tree.queries.iter().filter(|query| comes_to_list(query.asked().collect()));
        let values = self.text(members);
        let values = if members.range().is_some() { values.trim_matches(['{', '}', ' ']) } else { values };
        Some((self.free_name(), values, queries.map(|query| query.statement.after()).collect()))
    }
}
