//! Operators, from loosest to tightest. Chains are read in loops, so that their length costs no stack.

use super::Parser;
use super::modifier::starts_amount;
use crate::support::error::{Error, Result};
use crate::syntax::Dialect;
use crate::syntax::tree::{Binding, Comparison, Entry, Expr, ExprKind, Faces, Function, Operator};

pub const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];
const SUMS: [(&str, Operator); 2] = [("+", Operator::Add), ("-", Operator::Subtract)];
const PRODUCTS: [(&str, Operator); 4] =
    [("*", Operator::Multiply), ("//", Operator::FloorDivide), ("/", Operator::Divide), ("%", Operator::Modulo)];

fn chain<T>(first: Expr, rest: Vec<(T, Expr)>, kind: fn(Box<Expr>, Vec<(T, Expr)>) -> ExprKind) -> Expr {
    match rest.last().map(|(_, last)| first.span.to(last.span)) {
        Some(span) => Expr::new(kind(Box::new(first), rest), span),
        None => first,
    }
}

/// `operand` under a prefix operator that was written `times` times. Twice is kept, since it checks the operand.
fn prefixed(mut operand: Expr, times: usize, start: usize, kind: fn(Box<Expr>) -> ExprKind) -> Expr {
    for _ in 0..times.min(2 - times % 2) {
        let span = crate::support::error::Span::new(start, operand.span.end);
        operand = Expr::new(kind(Box::new(operand)), span);
    }
    operand
}

pub fn negate(operand: Box<Expr>) -> ExprKind {
    match operand.literal() {
        Some(number) => ExprKind::Number(-number.clone()),
        None => ExprKind::Negate(operand),
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        let start = self.cursor.at;
        if self.keyword("let") {
            self.cursor.at = start;
            return self.bare_block();
        }
        self.joined("or", ExprKind::Or, |parser| parser.joined("and", ExprKind::And, Parser::negation))
    }

    fn joined(
        &mut self,
        keyword: &str,
        kind: fn(Vec<Expr>) -> ExprKind,
        operand: fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let first = operand(self)?;
        if !self.keyword(keyword) {
            return Ok(first);
        }
        let mut operands = vec![first, operand(self)?];
        while self.keyword(keyword) {
            operands.push(operand(self)?);
        }
        let span = operands[0].span.to(operands[operands.len() - 1].span);
        Ok(Expr::new(kind(operands), span))
    }

    fn negation(&mut self) -> Result<Expr> {
        let start = self.next_place();
        let mut times = 0;
        while self.keyword("not") {
            times += 1;
        }
        Ok(prefixed(self.comparison(true)?, times, start, ExprKind::Not))
    }

    /// In a chat's roll, `in` is the first word of a remark.
    pub(super) fn comparison(&mut self, takes_in: bool) -> Result<Expr> {
        let (start, mut first, mut rest) = (self.cursor.at, self.sum()?, Vec::new());
        for depth in 1.. {
            let Some(link) = (if takes_in { self.link()? } else { self.signed_link()? }) else { break };
            rest.push(link);
            // Avrae compares the answer of one comparison with the next operand.
            if self.dialect == Dialect::Avrae {
                self.check_depth(depth, start)?;
                first = chain(first, std::mem::take(&mut rest), ExprKind::Compare);
            }
        }
        Ok(chain(first, rest, ExprKind::Compare))
    }

    /// A comparison and its right side, if one comes next.
    pub(super) fn link(&mut self) -> Result<Option<(Comparison, Expr)>> {
        let before = self.cursor.at;
        if let Some(link) = self.signed_link()? {
            return Ok(Some(link));
        }
        let comparison = if self.keyword("not") { Comparison::NotIn } else { Comparison::In };
        if self.keyword("in") {
            return Ok(Some((comparison, self.sum_or_range()?)));
        }
        self.cursor.at = before;
        Ok(None)
    }

    fn signed_link(&mut self) -> Result<Option<(Comparison, Expr)>> {
        let before = self.cursor.at;
        let after_number = self.cursor.previous().is_some_and(|previous| previous.is_ascii_digit() || previous == ']');
        let Some(comparison) = self.operator(&COMPARISONS) else { return Ok(None) };
        let strict = matches!(comparison, Comparison::Less | Comparison::Greater);
        let touches = self.cursor.at == before + 1 && (after_number || self.brackets_end == before);
        if self.dialect == Dialect::Roll20 && strict && touches && starts_amount(self.cursor.rest()) {
            return Err(Error::bad_input(
                "Roll20's target number belongs right after the dice, or after a group in braces",
            )
            .with_help("to compare the total, write `>=`, `<=`, or this sign between spaces")
            .at(self.cursor.since(before)));
        }
        if self.dialect == Dialect::Roll20 && strict && !self.cursor.digits().is_empty() && self.cursor.at > before + 1
        {
            let message = "after a space this compares the total, and leaves out the number itself; a target in Roll20 includes it";
            self.note(message, self.cursor.since(self.cursor.at - 1));
        }
        Ok(Some((comparison, self.sum_or_range()?)))
    }

    /// A range needs no braces where it stands alone. The checker refuses one where a number is wanted.
    pub(super) fn value_or_range(&mut self) -> Result<Expr> {
        let value = self.expression()?;
        self.range_from(value)
    }

    /// The same, after a comparison.
    pub(super) fn sum_or_range(&mut self) -> Result<Expr> {
        let value = self.sum()?;
        self.range_from(value)
    }

    fn range_from(&mut self, value: Expr) -> Result<Expr> {
        if !self.cursor.eat("..") {
            return Ok(value);
        }
        let last = self.sum()?;
        let span = value.span.to(last.span);
        Ok(Expr::members(vec![Entry { value, last: Some(last), weight: None }], Vec::new(), span))
    }

    pub(super) fn sum(&mut self) -> Result<Expr> {
        let (first, mut rest) = (self.product()?, Vec::new());
        while let Some(operator) = self.operator(&SUMS) {
            rest.push((operator, self.product()?));
        }
        Ok(chain(first, rest, ExprKind::Arithmetic))
    }

    fn product(&mut self) -> Result<Expr> {
        let (mut first, mut rest) = (self.power()?, Vec::new());
        while let Some(operator) = self.operator(&PRODUCTS) {
            let operand = self.power()?;
            let signed_like_dividend = matches!(self.dialect, Dialect::Roll20 | Dialect::Foundry);
            let plain = rest.is_empty() && never_negative(&first) && never_negative(&operand);
            if operator == Operator::Modulo && signed_like_dividend && !plain {
                first = self.remainder(chain(first, std::mem::take(&mut rest), ExprKind::Arithmetic), operand);
            } else {
                rest.push((operator, operand));
            }
        }
        Ok(chain(first, rest, ExprKind::Arithmetic))
    }

    /// JavaScript's `%`: `(let a = dividend; let b = divisor; a - b * truncate(a / b))`.
    fn remainder(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        let span = dividend.span.to(divisor.span);
        let [a, b] = [dividend.span, divisor.span].map(|span| self.unnamed(span));
        let name = |variable| Expr::new(ExprKind::Variable(variable), span);
        let apply = |left, operator, right| chain(left, vec![(operator, right)], ExprKind::Arithmetic);
        let quotient = ExprKind::Function(Function::Truncate, vec![apply(name(a), Operator::Divide, name(b))]);
        let value = apply(name(a), Operator::Subtract, apply(name(b), Operator::Multiply, Expr::new(quotient, span)));
        let bindings = [(a, dividend), (b, divisor)].map(|(variable, roll)| Binding { variable, roll, until: None });
        Expr::new(ExprKind::Block(bindings.into(), Box::new(value)), span)
    }

    /// Signs and powers, which group to the right: `-a ^ -b ^ c` is `-(a ^ -(b ^ c))`.
    fn power(&mut self) -> Result<Expr> {
        let mut bases = Vec::new();
        loop {
            let (start, mut minuses) = (self.next_place(), 0);
            while let Some(sign) = self.operator(&SUMS) {
                minuses += usize::from(sign == Operator::Subtract);
            }
            let mut value = self.operand()?;
            if self.cursor.eat("^") || self.cursor.eat("**") {
                bases.push((start, minuses, value));
                continue;
            }
            value = prefixed(value, minuses, start, negate);
            for (start, minuses, base) in bases.into_iter().rev() {
                let power = chain(base, vec![(Operator::Power, value)], ExprKind::Arithmetic);
                value = prefixed(power, minuses, start, negate);
            }
            return Ok(value);
        }
    }

    /// Passes one of these operators if it comes next, even on a later line.
    fn operator<T: Copy>(&mut self, operators: &[(&str, T)]) -> Option<T> {
        let before = self.cursor.at;
        let new_statement = self.cursor.skip_lines() && self.chat_command().is_some();
        if !new_statement && !["->", "<>"].iter().any(|sign| self.cursor.rest().starts_with(sign)) {
            let found = operators.iter().find(|(sign, _)| self.cursor.touch(sign));
            if let Some(&(_, operator)) = found {
                return Some(operator);
            }
        }
        self.cursor.at = before;
        None
    }

    /// Where in the source the next thing starts.
    fn next_place(&mut self) -> usize {
        let before = self.cursor.at;
        self.cursor.skip_lines();
        let place = self.cursor.ahead(0).start;
        self.cursor.at = before;
        place
    }
}

/// Whether both ways of taking a remainder plainly agree on this operand.
fn never_negative(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Number(number) => !number.is_negative(),
        ExprKind::Dice { faces: Faces::Sides(_), modifiers, .. } => {
            !modifiers.iter().any(|modifier| modifier.kind.effect().subtracts)
        }
        _ => false,
    }
}
