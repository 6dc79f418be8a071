//! Comprehensions. Their names come after their uses, so the clauses are read first.

use super::Parser;
use super::cursor::LIST;
use super::dice::starts_dice;
use super::lists::member;
use crate::exact::Fraction;
use crate::support::error::{Error, Result, Span};
use crate::syntax::tree::{Binding, Comparison, Entry, Expr, ExprKind, Function, Listing, VariableId, VariableKind};

pub enum Clause {
    For(VariableId, Expr),
    /// As `For`, in order. `place` counts the members.
    Along {
        variable: VariableId,
        place: VariableId,
        source: Expr,
        needs_order: bool,
    },
    /// With the list of its two ends. Only a search takes it.
    Between(VariableId, Expr),
    If(Expr),
}

impl Parser<'_> {
    /// The comprehension in the brackets or braces that open here, if there is one.
    pub(super) fn comprehension(&mut self) -> Result<Option<Expr>> {
        let members = self.members_for()?;
        let (rest, span) = (self.cursor.rest(), self.cursor.here());
        if members.is_some() && !starts_dice(rest) && self.dialect.modifier(rest).is_some() && !rest.starts_with("!=") {
            return Err(Error::bad_input("a comprehension takes no modifiers")
                .with_help("read it with a function, as in `highest({x + 1 for x in 4d6}, 3)`")
                .at(span));
        }
        Ok(members)
    }

    pub(super) fn members_for(&mut self) -> Result<Option<Expr>> {
        let start = self.cursor.at;
        Ok(self.entry_and_clauses()?.map(|(entry, clauses)| self.gathered(entry, clauses, self.cursor.since(start))))
    }

    /// The face that comes up, of a die whose faces are a comprehension.
    pub(super) fn face_for(&mut self) -> Result<Option<Expr>> {
        let start = self.cursor.at;
        let Some((entry, clauses)) = self.entry_and_clauses()? else { return Ok(None) };
        let span = self.cursor.since(start);
        let are_copies = |weight: &Expr| weight.literal().is_some_and(Fraction::is_integer);
        if entry.last.is_some() || entry.weight.as_ref().is_none_or(are_copies) {
            let cards = self.gathered(entry, clauses, span);
            return Ok(Some(Expr::call(Function::Draw, vec![Expr::number(1, span), cards], span)));
        }
        Ok(Some(
            self.gathered(Entry::single(member(entry.value, entry.weight)), clauses, span).inside(Listing::Weighted),
        ))
    }

    pub(super) fn entry_and_clauses(&mut self) -> Result<Option<(Entry, Vec<Clause>)>> {
        let (Some(clauses_at), scope) = (self.cursor.for_ahead(), self.names.scope()) else { return Ok(None) };
        let (open, close) = match self.cursor.peek() {
            Some('(') => ("(", ")"),
            Some('{') => ("{", "}"),
            _ if self.cursor.rest().starts_with(LIST) => ("[", "]"),
            _ => return Ok(None),
        };
        let (entry, clauses) = self.enclosed(open, close, |parser| {
            let entry_at = std::mem::replace(&mut parser.cursor.at, clauses_at);
            let clauses = parser.clauses()?;
            let end = std::mem::replace(&mut parser.cursor.at, entry_at);
            let entry = parser.entry()?;
            if !parser.keyword("for") {
                let error = parser.expected("`for`");
                let apart = "beside anything else, a comprehension needs braces: `highest({x + 1 for x in 4d6}, 3)`";
                return Err(if parser.cursor.peek() == Some(',') { error.with_help(apart) } else { error });
            }
            parser.cursor.at = end;
            Ok((entry, clauses))
        })?;
        self.names.leave(scope);
        Ok(Some((entry, clauses)))
    }

    /// The handful of what the clauses make of the entry.
    pub(super) fn gathered(&mut self, entry: Entry, clauses: Vec<Clause>, span: Span) -> Expr {
        let members = |entries| Expr::members(entries, Vec::new(), span);
        let own = Vec::from_iter(clauses.iter().filter_map(Clause::variable));
        let (mut body, mut rolled_first) = (members(vec![entry]), Vec::new());
        for clause in clauses.into_iter().rev() {
            let kind = match clause {
                Clause::If(condition) => ExprKind::If(vec![(condition, body)], members(Vec::new()).into()),
                Clause::Between(_, ends) => {
                    let error =
                        Error::bad_input("only `solve`, `argmax` and `argmin` go through all the numbers between two");
                    self.defer(ends.span, |_| error.with_help("take steps, as in `for p in 0..1:0.05`")).into_kind()
                }
                Clause::For(variable, mut source) => {
                    rolled_first.extend(self.rolled_once(variable, &mut source, &own));
                    ExprKind::Each { variable, source: source.into(), body: body.into() }
                }
                Clause::Along { variable, place, mut source, needs_order } => {
                    rolled_first.extend(self.rolled_once(variable, &mut source, &own));
                    self.along([variable, place], source.inside(Listing::Row { needs_order }), body)
                }
            };
            body = Expr::new(kind, span);
        }
        rolled_first.reverse();
        if rolled_first.is_empty() { body } else { Expr::new(ExprKind::Block(rolled_first, body.into()), span) }
    }

    fn clauses(&mut self) -> Result<Vec<Clause>> {
        let mut clauses = Vec::new();
        loop {
            if self.keyword("if") {
                clauses.push(Clause::If(self.expression()?));
            } else if self.keyword("for") || self.cursor.eat(",") {
                let pattern = self.pattern().map_err(|error| error.with_help(APART))?;
                if self.keyword("between") {
                    let first = self.sum()?;
                    let last = if self.keyword("and") { self.sum()? } else { return Err(self.expected("`and`")) };
                    let span = first.span.to(last.span);
                    let ends = Expr::listed(Listing::List, vec![first, last], span);
                    clauses.push(Clause::Between(self.declare_pattern(&pattern, VariableKind::Local), ends));
                    continue;
                } else if !self.keyword("in") {
                    return Err(self.expected("`in`").with_help(APART));
                }
                let source = self.source()?;
                clauses.push(Clause::For(self.declare_pattern(&pattern, VariableKind::Local), source));
            } else {
                return Ok(clauses);
            }
            self.check_depth(clauses.len(), self.cursor.at)?;
        }
    }

    /// Here a range that would fall has no members, so that `1..n` is right for n = 0.
    fn source(&mut self) -> Result<Expr> {
        let mut source = self.stepped()?;
        let span = source.span;
        let ExprKind::Members(entries, modifiers) = &mut source.kind else { return Ok(source) };
        let ([Entry { value, last: Some(last), weight: None }], []) = (&mut entries[..], &modifiers[..]) else {
            return Ok(source);
        };
        if value.literal().is_some() && last.literal().is_some() {
            return Ok(source);
        }
        let ends = vec![self.named_roll(value), self.named_roll(last)];
        let rises = Expr::compare(value.clone(), Comparison::AtMost, last.clone(), span);
        let none = Expr::members(Vec::new(), Vec::new(), span);
        let range = Expr::new(ExprKind::If(vec![(rises, source)], none.into()), span);
        Ok(Expr::new(ExprKind::Block(ends, range.into()), span))
    }

    /// A later source is rolled once for all the earlier members, unless it depends on them.
    fn rolled_once(&mut self, variable: VariableId, source: &mut Expr, own: &[VariableId]) -> Option<Binding> {
        let is_own = |part: &Expr| part.variable().is_some_and(|variable| own.contains(&variable));
        let may_roll = |part: &Expr| part.is_roll() || matches!(part.kind, ExprKind::Call(..));
        if variable == own[0] || source.all().any(is_own) || !source.all().any(may_roll) {
            return None;
        }
        Some(match &mut source.kind {
            ExprKind::Function(Function::Subsets { .. }, arguments) => self.named_roll(&mut arguments[0]),
            _ => self.named_roll(source),
        })
    }

    /// Puts a new variable in the roll's place.
    pub(super) fn named_roll(&mut self, roll: &mut Expr) -> Binding {
        let variable = self.unnamed(roll.span);
        let name = Expr::new(ExprKind::Variable(variable), roll.span);
        Binding { variable, roll: std::mem::replace(roll, name), until: None }
    }
}

const APART: &str = "a comprehension has brackets to itself, as in `highest({x + 1 for x in 4d6}, 3)`";

impl Clause {
    fn variable(&self) -> Option<VariableId> {
        if let Clause::For(variable, _) | Clause::Along { variable, .. } = self { Some(*variable) } else { None }
    }
}
