//! Lists and tables, their members and slices, and `position`.

use super::Parser;
use super::call::Argument;
use super::comprehension::Clause;
use crate::exact::Fraction;
use crate::support::error::{Error, Result, Span};
use crate::syntax::tree::{Binding, Entry, Expr, ExprKind, Listing, Test, VariableId};

/// A range among other members is written out, up to this length.
const LONGEST_RANGE: i64 = 10_000;

impl Parser<'_> {
    pub(super) fn list_or_table(&mut self) -> Result<Expr> {
        let start = self.cursor.at;
        if let Some((entry, clauses)) = self.entry_and_clauses()? {
            let span = self.cursor.since(start);
            if let Some(last) = &entry.last {
                return Err(Error::bad_input("a comprehension makes one member at a time")
                    .with_help("for a list of lists, put the range in brackets of its own")
                    .at(entry.value.span.to(last.span)));
            }
            let is_table = entry.weight.is_some();
            let list = self.in_order(member(entry.value, entry.weight), clauses, !is_table, span);
            return Ok(if is_table { Expr::listed(Listing::Table, vec![list], span) } else { list });
        }
        let entries = self.list("[", "]", Parser::entry);
        let mut entries = entries.map_err(|error| match self.help_for_call(start) {
            Some(help) => error.with_help(help),
            None => error,
        })?;
        let span = self.cursor.since(start);
        let is_table = entries.first().is_some_and(|entry| entry.weight.is_some());
        if let Some(other) = entries.iter().find(|entry| entry.weight.is_some() != is_table) {
            return Err(Error::bad_input("either every member has a key, or none has")
                .with_help("a list is written `[7, 15]`, and a table `[\"rat\": 7, \"ogre\": 15]`")
                .at(other.value.span));
        }
        if let [Entry { value, last: Some(last), weight: Some(step) }] = &entries[..]
            && step.literal().is_some()
        {
            let (range, step) = (self.quote(value.span.to(last.span)), self.quote(step.span));
            let help =
                format!("write `[x for x in {range}:{step}]` for steps, or `[x: {step} for x in {range}]` for a table");
            return Err(Error::bad_input("this could be a range with a step, or a table with one value")
                .with_help(help)
                .at(span));
        }
        if let [Entry { last: Some(_), weight: None, .. }] = entries[..] {
            let range = Expr::members(std::mem::take(&mut entries), Vec::new(), span);
            return Ok(Expr::listed(Listing::Row { needs_order: true }, vec![range], span));
        }
        let mut members = Vec::new();
        for Entry { value, last, weight } in entries {
            members.extend(written_out(value, last)?.into_iter().map(|value| member(value, weight.clone())));
        }
        let list = Expr::listed(Listing::List, members, span);
        Ok(if is_table { Expr::listed(Listing::Table, vec![list], span) } else { list })
    }

    /// What is in the brackets here, of `whole`, which starts at `start`.
    pub(super) fn indexed(&mut self, whole: Expr, start: usize) -> Result<Expr> {
        self.cursor.skip_spaces();
        let mut entries = self.list("[", "]", Parser::entry)?;
        let (span, name) = (self.cursor.since(start), self.quote(whole.span));
        self.check_depth(whole.all().take_while(|it| it.listing() == Some(Listing::Index)).count(), start)?;
        let refuse = |message: &str, help: String| Err(Error::bad_input(message).with_help(help).at(span));
        match (entries.pop(), entries.is_empty()) {
            (Some(Entry { value, last: None, weight: None }), true) => {
                Ok(Expr::listed(Listing::Index, vec![whole, value], span))
            }
            (Some(Entry { value, last: Some(last), weight: None }), true) => match (value.literal(), last.literal()) {
                (Some(first), Some(end)) if first > end => {
                    refuse("a slice runs upwards", format!("positions count from 1, up to `size({name})`"))
                }
                _ => Ok(Expr::listed(Listing::Slice, vec![whole, value, last], span)),
            },
            (Some(Entry { value, last: Some(last), weight: Some(step) }), true) => {
                let steps = format!("{}:{}", self.quote(value.span.to(last.span)), self.quote(step.span));
                refuse("a slice takes no step", format!("write `[{name}[i] for i in {steps}]`"))
            }
            (Some(Entry { weight: Some(_), .. }), true) => {
                refuse("a slice is written with `..`", format!("`{name}[1..3]` is the first three members"))
            }
            _ if name.trim_start_matches(|c: char| c.is_ascii_digit()) == "d" && whole.variable().is_none() => {
                refuse("the faces of a die stand in braces", "write it like `d{1, 2, 3}`".into())
            }
            _ => refuse("one position or key stands in these brackets", format!("a matrix is read as `{name}[i][j]`")),
        }
    }

    /// The list of what the clauses make of `value`: a handful of it after its positions, which is then put in order.
    fn in_order(&mut self, value: Expr, clauses: Vec<Clause>, needs_order: bool, span: Span) -> Expr {
        let (mut parts, mut placed) = (Vec::new(), Vec::new());
        for clause in clauses {
            placed.push(match clause {
                Clause::For(variable, source) => {
                    let place = self.unnamed(source.span);
                    parts.push(Expr::new(ExprKind::Variable(place), span));
                    Clause::Along { variable, place, source, needs_order }
                }
                condition => condition,
            });
        }
        parts.push(value);
        let members = self.gathered(Entry::single(Expr::new(ExprKind::Tuple(parts), span)), placed, span);
        Expr::listed(Listing::InOrder, vec![members], span)
    }

    /// The dice of `body` for each position of a row, with the member there as `variable`.
    pub(super) fn along(&mut self, [variable, place]: [VariableId; 2], mut row: Expr, body: Expr) -> ExprKind {
        let (binding, span) = (self.named_roll(&mut row), row.span);
        let roll = Expr::listed(Listing::Index, vec![row.clone(), Expr::new(ExprKind::Variable(place), span)], span);
        let whole = body.span;
        let body = Expr::new(ExprKind::Block(vec![Binding { variable, roll, until: None }], body.into()), whole);
        let source = Expr::listed(Listing::Places, vec![row], span).into();
        ExprKind::Block(
            vec![binding],
            Expr::new(ExprKind::Each { variable: place, source, body: body.into() }, whole).into(),
        )
    }

    /// The members of a list or the keys of a table, also by its name, if they are written out and roll nothing.
    pub(super) fn written_list(&self, list: &Expr) -> Option<Expr> {
        let list = list.variable().and_then(|name| self.tree.top_level(name)).map_or(list, |binding| &binding.roll);
        let members = match (list.listing()?, list.parts().first().copied()) {
            (Listing::Row { .. }, range) => return range.cloned(),
            (Listing::List, _) => list.parts(),
            (Listing::Table, Some(pairs)) if pairs.listing() == Some(Listing::List) => {
                pairs.parts().into_iter().map(|pair| pair.parts()[0]).collect()
            }
            _ => return None,
        };
        let entries = members.iter().map(|&member| Entry::single(member.clone())).collect();
        (!self.tree.rolls_in(members)).then(|| Expr::members(entries, Vec::new(), list.span))
    }

    /// What follows `position`, if it is a list and a face test.
    pub(super) fn position(&mut self, start: usize) -> Result<Option<ExprKind>> {
        let Ok([Argument::Value(list), test]) = <[Argument; 2]>::try_from(self.list("(", ")", Parser::argument)?)
        else {
            return Ok(None);
        };
        let (span, variable, mut test) = (self.cursor.since(start), self.unnamed(list.span), test.into_test());
        let operand = match &mut test {
            Test::Compare(_, operand) if self.tree.rolls_in([&*operand]) => Some(self.named_roll(operand)),
            _ => None,
        };
        let passes = test.of(Expr::new(ExprKind::Variable(variable), list.span), span);
        let passing = self.in_order(passes, vec![Clause::For(variable, list)], true, span);
        Ok(Some(ExprKind::Block(Vec::from_iter(operand), Expr::listed(Listing::Position, vec![passing], span).into())))
    }
}

/// Of a list; or of a table, with its value.
pub fn member(key: Expr, value: Option<Expr>) -> Expr {
    match value {
        Some(value) => Expr { span: key.span.to(value.span), kind: ExprKind::Tuple(vec![key, value]) },
        None => key,
    }
}

fn written_out(first: Expr, last: Option<Expr>) -> Result<Vec<Expr>> {
    let Some(last) = last else { return Ok(vec![first]) };
    let span = first.span.to(last.span);
    let whole = |end: &Expr| end.literal().map(Fraction::to_string)?.parse::<i64>().ok();
    match (whole(&first), whole(&last)) {
        (Some(first), Some(last)) if (first..first.saturating_add(LONGEST_RANGE)).contains(&last) => {
            Ok((first..=last).map(|number| Expr::number(number, span)).collect())
        }
        _ => Err(Error::bad_input("here a range is short, and rises from one written whole number to another")
            .with_help("any other takes a comprehension, as in `[i for i in 1..n]`")
            .at(span)),
    }
}
