//! Values that an interface gives by name. They go into the tree as they are, and never through the text.

use indexmap::IndexMap;

use super::lists::member;
use crate::exact::Fraction;
use crate::support::error::{Error, Result, Span};
use crate::support::stack::deep;
use crate::syntax::tree::{Entry, Expr, ExprKind, Faces, Listing};

/// A value for a name that a program uses and does not define, for a symbol, or for a macro's [`Blank`](super::Blank).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Given {
    /// As it was typed: a symbol's number, or what fills a blank. It is for nothing else.
    Text(String),
    /// A number.
    Number(Fraction),
    /// Yes or no.
    Truth(bool),
    /// A label. In a blank it is text.
    Label(String),
    /// A tuple.
    Tuple(Vec<Given>),
    /// Dice that have been rolled, or cards.
    Handful(Vec<Given>),
    /// A handful of the whole numbers from the first to the second.
    Range(i64, i64),
    /// Faces with their weights. Like a recipe, it is rolled afresh at each mention. Where a program draws from it, it
    /// is a deck, and the weights are numbers of copies. Where a program indexes it, it is a table.
    Die(Vec<(Given, Fraction)>),
    /// Keys with their values. A die among the values is a table too, so that this can be a matrix.
    Table(Vec<(Given, Given)>),
}

/// By name. Of two with one name, the last counts.
pub type Values<'a> = &'a [(String, Given)];

impl Given {
    /// What it puts in a blank.
    pub(super) fn text(&self) -> Option<String> {
        match self {
            Given::Text(text) | Given::Label(text) => Some(text.trim().into()),
            Given::Number(number) => Some(number.to_string()),
            Given::Truth(truth) => Some(u8::from(*truth).to_string()),
            _ => None,
        }
    }

    pub(crate) fn number(&self, symbol: &str) -> Result<Fraction> {
        match self {
            Given::Number(number) => Ok(number.clone()),
            Given::Text(text) | Given::Label(text) => text.parse(),
            _ => Err(Error::bad_input(format!("the symbol `{symbol}` takes only a number"))),
        }
    }

    /// As the language writes it, with no more than the start of a long one.
    pub(super) fn shown(&self) -> String {
        const MOST_PARTS: usize = 8;
        let listed = |count: usize, part: &dyn Fn(usize) -> String| {
            let more = (count > MOST_PARTS).then(|| format!("and {} more", count - MOST_PARTS));
            Vec::from_iter((0..count.min(MOST_PARTS)).map(|place| deep(|| part(place))).chain(more)).join(", ")
        };
        match self {
            Given::Number(number) => number.to_string(),
            Given::Truth(truth) => truth.to_string(),
            Given::Text(label) | Given::Label(label) => format!("\"{label}\""),
            Given::Tuple(parts) => format!("({})", listed(parts.len(), &|place| parts[place].shown())),
            Given::Handful(dice) => format!("{{{}}}", listed(dice.len(), &|place| dice[place].shown())),
            Given::Range(first, last) => format!("{{{first}..{last}}}"),
            Given::Table(rows) => {
                format!(
                    "[{}]",
                    listed(rows.len(), &|place| format!("{}: {}", rows[place].0.shown(), rows[place].1.shown()))
                )
            }
            Given::Die(faces) => {
                format!(
                    "{{{}}}",
                    listed(faces.len(), &|place| format!("{}: {}", faces[place].0.shown(), faces[place].1))
                )
            }
        }
    }

    /// As [`Given::expr`], but a die is the table of its weights.
    pub(super) fn table(&self, span: Span) -> Expr {
        let pair = |key: &Given, value: Expr| member(key.expr(span), Some(value));
        let pairs = match self {
            Given::Die(faces) => {
                faces.iter().map(|(face, weight)| pair(face, Expr::number(weight.clone(), span))).collect()
            }
            Given::Table(rows) => rows.iter().map(|(key, value)| pair(key, deep(|| value.table(span)))).collect(),
            _ => return self.expr(span),
        };
        Expr::listed(Listing::List, pairs, span).inside(Listing::Table)
    }

    /// For the name at `span`.
    pub(super) fn expr(&self, span: Span) -> Expr {
        let part = |part: &Given| deep(|| part.expr(span));
        let kind = match self {
            Given::Table(_) => return self.table(span),
            Given::Number(number) => ExprKind::Number(number.clone()),
            Given::Truth(truth) => ExprKind::Truth(*truth),
            Given::Text(label) | Given::Label(label) => ExprKind::Label(label.clone()),
            Given::Tuple(parts) => ExprKind::Tuple(parts.iter().map(part).collect()),
            Given::Handful(dice) => {
                let mut copies = IndexMap::<&Given, usize>::new();
                dice.iter().for_each(|die| *copies.entry(die).or_default() += 1);
                let member = |(die, copies)| Entry {
                    weight: (copies > 1).then(|| Expr::number(copies, span)),
                    ..Entry::single(part(die))
                };
                ExprKind::Members(copies.into_iter().map(member).collect(), Vec::new())
            }
            Given::Range(first, last) => {
                let range =
                    Entry { last: Some(Expr::number(*last, span)), ..Entry::single(Expr::number(*first, span)) };
                ExprKind::Members(vec![range], Vec::new())
            }
            Given::Die(faces) => {
                let face = |(face, weight): &(Given, Fraction)| Entry {
                    weight: Some(Expr::number(weight.clone(), span)),
                    ..Entry::single(part(face))
                };
                let faces = Faces::Listed(faces.iter().map(face).collect());
                ExprKind::Dice { count: Expr::number(1, span).into(), faces, modifiers: Vec::new() }
            }
        };
        Expr::new(kind, span)
    }
}
