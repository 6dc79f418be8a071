//! Built-in functions that are written in the language. A call is read as its own copy of the definition, all of which
//! stands at the call's place, so errors point at the user's text and nothing is read that is not used.

use super::Parser;
use super::cursor::{Cursor, Pasted, Piece};
use crate::support::error::{Result, Span};
use crate::syntax::Dialect;
use crate::syntax::built_in::{BuiltIn, Takes};
use crate::syntax::tree::{Binding, Expr, ExprKind, VariableKind};

const PRELUDE: &str = include_str!("../prelude.odds");

impl Parser<'_> {
    /// The definition, with these arguments. They are as many as it takes.
    pub(super) fn by_prelude(&mut self, built_in: &BuiltIn, arguments: Vec<Expr>, span: Span) -> Result<ExprKind> {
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
