//! `symbol n in 1..6, p between 0 and 1, x`.

use super::Parser;
use crate::exact::Fraction;
use crate::support::error::{Error, Result};
use crate::syntax::tree::{Expr, ExprKind, Operator, SymbolRange, VariableId, VariableKind};

/// A number that is written out, such as `-5` or `1/2`.
fn constant(expr: &Expr) -> Option<Fraction> {
    match &expr.kind {
        ExprKind::Negate(number) => Some(Fraction::from(0) - number.literal()?),
        ExprKind::Arithmetic(numerator, rest) if let [(Operator::Divide, denominator)] = &rest[..] => {
            Some(constant(numerator)? / denominator.literal().filter(|it| !it.is_zero())?)
        }
        _ => expr.literal().cloned(),
    }
}

impl Parser<'_> {
    /// What follows `symbol`.
    pub(super) fn symbols(&mut self) -> Result<Vec<String>> {
        let (mut names, mut without_range) = (Vec::new(), None);
        while names.is_empty() || self.cursor.eat(",") {
            let (name, span) = self.new_name()?;
            let symbol = self.declare(&name, VariableKind::Symbol, span);
            match (self.range_of(symbol)?, without_range.take()) {
                (Some(_), Some(earlier)) => {
                    let error =
                        Error::bad_input(format!("this range could be for `{name}` alone, or for `{earlier}` too"));
                    let help = format!("write it after each, or give `{earlier}` a `symbol` of its own");
                    return Err(error.with_help(help).at(span));
                }
                (Some(range), None) => self.tree.ranges.push(range),
                (None, _) => without_range = Some(name.clone()),
            }
            names.push(name);
        }
        Ok(names)
    }

    fn range_of(&mut self, symbol: VariableId) -> Result<Option<SymbolRange>> {
        let is_whole = self.keyword("in");
        if !is_whole && !self.keyword("between") {
            return Ok(None);
        }
        let least = self.sum()?;
        if is_whole {
            self.expect("..")?;
        } else if !self.keyword("and") {
            return Err(self.expected("`and`"));
        }
        let most = self.sum()?;
        let number = |end: &Expr| {
            constant(end).ok_or_else(|| Error::bad_input("a symbol's range ends at plain numbers").at(end.span))
        };
        let span = least.span.to(most.span);
        let range = SymbolRange { symbol, is_whole, least: number(&least)?, most: number(&most)? };
        if range.least > range.most {
            return Err(Error::bad_input("a range starts with its least value").at(span));
        } else if !range.admits(&range.least) || !range.admits(&range.most) {
            let help = format!("for any number in it, write `between {} and {}`", range.least, range.most);
            return Err(Error::bad_input("a range with `..` holds whole numbers").with_help(help).at(span));
        }
        Ok(Some(range))
    }
}
