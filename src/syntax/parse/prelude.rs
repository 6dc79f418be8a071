//! Built-in functions that are written in the language. A call is read as its own copy of the definition, all of which
//! stands at the call's place, so errors point at the user's text and nothing is read that is not used.

use super::Parser;
use super::cursor::{Cursor, Pasted, Piece};
use super::search::written_number;
use crate::support::error::{Error, Result, Span};
use crate::support::hint::{Advice, Replacement};
use crate::syntax::Dialect;
use crate::syntax::built_in::{BuiltIn, Takes};
use crate::syntax::tree::{Binding, Expr, ExprKind, VariableKind};

const PRELUDE: &str = include_str!("../prelude.odds");

impl Parser<'_> {
    /// The definition, with these arguments. They are as many as it takes.
    pub(super) fn by_prelude(&mut self, built_in: &BuiltIn, arguments: Vec<Expr>, span: Span) -> Result<ExprKind> {
        if let Some(error) = self.misplaced(built_in.name(), &arguments) {
            return Ok(self.defer(span, |_| error).into_kind());
        }
        let after_name = |line: &'static str| line.strip_prefix("def ")?.strip_prefix(built_in.name());
        let definition = PRELUDE.lines().filter_map(after_name).find(|rest| rest.starts_with('('));
        let pasted = Pasted { dialect: Dialect::Default, values: &[], swept: &[], is_prose: false };
        let piece = Piece::Filled(definition.expect("each row has its definition"), span);
        // The program's own names and dialect must not reach into it.
        let cursor = Cursor::over(self.cursor.source, &[piece], pasted)?;
        let cursor = std::mem::replace(&mut self.cursor, cursor);
        let dialect = std::mem::replace(&mut self.dialect, Dialect::Default);
        let names = std::mem::take(&mut self.names);
        let block = self.applied(built_in, arguments);
        (self.cursor, self.dialect, self.names) = (cursor, dialect, names);
        block
    }

    /// The error for written parameters that cannot be in the law's order.
    fn misplaced(&self, law: &str, arguments: &[Expr]) -> Option<Error> {
        let numbers = Vec::from_iter(arguments.iter().map(written_number));
        match (law, &numbers[..], arguments) {
            ("Binomial" | "NegativeBinomial", [Some(count), _], [first, second]) if !count.is_integer() => {
                let swapped =
                    Replacement::new(first.span, self.quote(second.span)).and(second.span, self.quote(first.span));
                let error = Error::bad_input(format!("`{law}` takes a whole number first, and then the chance"));
                Some(error.with_help(Advice::offering("swap the two", [swapped.shown_as("swap them")])))
            }
            ("Hypergeometric", [Some(all), parts @ ..], _) => {
                let part = parts.iter().flatten().find(|&part| part > all)?;
                let help =
                    "`Hypergeometric(N, K, n)` draws n from N things, of which K are marked; the greatest comes first";
                Some(
                    Error::bad_input(format!("there are only {all} things in all, so {part} of them are too many"))
                        .with_help(help),
                )
            }
            _ => None,
        }
    }

    fn applied(&mut self, built_in: &BuiltIn, arguments: Vec<Expr>) -> Result<ExprKind> {
        let takes = built_in.arguments(arguments.len()).expect("they have been counted");
        let mut bindings = Vec::new();
        for ((pattern, mut roll), takes) in self.list("(", ")", Parser::pattern)?.iter().zip(arguments).zip(takes) {
            if takes == Takes::Total {
                roll = roll.totalled();
            }
            bindings.push(Binding { variable: self.declare_pattern(pattern, VariableKind::Local), roll, until: None });
        }
        self.expect("=")?;
        Ok(ExprKind::Block(bindings, self.expression()?.into()))
    }
}
