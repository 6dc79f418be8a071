//! What each kind of expression comes to in one trial.

use std::sync::Arc;

use super::number::Number;
use super::table::{Play, Randomness, Table};
use super::value::{Face, Value};
use crate::support::error::Error;
use crate::syntax::tree::{Expr, ExprKind, Operator};

impl<'a, L: Randomness<'a>> Table<'a, L> {
    #[inline]
    pub(super) fn value(&mut self, expr: &'a Expr) -> Play<Value<'a>> {
        match &expr.kind {
            ExprKind::Number(number) => Ok(Number::from(number).into()),
            ExprKind::Variable(variable) if let Some(value) = &self.values[*variable] => Ok(value.clone()),
            _ => self.descend(expr, Table::compound),
        }
    }

    #[inline]
    pub fn total(&mut self, expr: &'a Expr) -> Play<Face<'a>> {
        let value = match &expr.kind {
            ExprKind::Dice { modifiers, .. } if modifiers.is_empty() && self.throws.is_none() => {
                self.descend(expr, Table::plain_total)?
            }
            _ => self.value(expr)?,
        };
        if let Value::One(face) = value {
            return Ok(face);
        }
        self.spend(value.breadth())?;
        Ok(value.total().map_err(|error| error.at(expr.span))?)
    }

    #[inline]
    pub(super) fn number(&mut self, expr: &'a Expr) -> Play<Number> {
        match self.total(expr)? {
            Face::Number(number) => Ok(number),
            other => Ok(other.number().map_err(|error| error.at(expr.span))?),
        }
    }

    /// A number or a tuple.
    #[inline]
    fn term(&mut self, expr: &'a Expr) -> Play<Face<'a>> {
        match self.total(expr)? {
            label @ Face::Label(_) => Err(label.is_not("a number").at(expr.span).into()),
            term => Ok(term),
        }
    }

    pub(super) fn truth(&mut self, expr: &'a Expr) -> Play<bool> {
        match self.total(expr)? {
            Face::Truth(truth) => Ok(truth),
            other => Err(other.is_not("a yes or no").at(expr.span).into()),
        }
    }

    /// A whole number that is at least `least`. Those past 64 bits count as the largest that fits.
    pub(super) fn count(&mut self, expr: &'a Expr, least: i64, what: &str) -> Play<u64> {
        match self.number(expr)? {
            Number::Whole(count) if count >= least => Ok(count as u64),
            huge if huge.is_whole() && huge > Number::ZERO => Ok(u64::MAX),
            other => {
                let message = format!("{what} must be a whole number, {least} or more, and is {other}");
                Err(Error::bad_input(message).at(expr.span).into())
            }
        }
    }

    fn compound(&mut self, expr: &'a Expr) -> Play<Value<'a>> {
        Ok(match &expr.kind {
            ExprKind::Number(number) => Number::from(number).into(),
            ExprKind::Truth(truth) => (*truth).into(),
            ExprKind::Label(label) => Value::One(Face::Label(label)),
            ExprKind::Tuple(parts) => self.tuple(parts)?,
            ExprKind::Variable(variable) => self.roll_top_level(*variable)?,
            ExprKind::Negate(operand) => Value::One(Face::ZERO.apply(Operator::Subtract, &self.term(operand)?)?),
            ExprKind::Not(operand) => (!self.truth(operand)?).into(),
            ExprKind::Arithmetic(first, rest) => {
                let mut result = self.term(first)?;
                for (operator, operand) in rest {
                    let operand = self.term(operand)?;
                    result = result.apply(*operator, &operand)?;
                    let bits = |face: &Face| if let Face::Number(number) = face { number.bits() } else { 0 };
                    self.spend(1 + (bits(&result).max(bits(&operand)) / 256).pow(2))?;
                }
                Value::One(result)
            }
            ExprKind::Compare(first, rest) => {
                let mut left = Value::One(self.total(first)?);
                for (comparison, operand) in rest {
                    let right = self.right_side(*comparison, operand)?;
                    if !left.total()?.plain().is(*comparison, &right)? {
                        return Ok(false.into());
                    }
                    left = right;
                }
                true.into()
            }
            ExprKind::And(operands) => (!self.any_is(false, operands)?).into(),
            ExprKind::Or(operands) => self.any_is(true, operands)?.into(),
            ExprKind::If(..) | ExprKind::Block(..) | ExprKind::Call(..) | ExprKind::Choose(_) => self.follow(expr)?,
            ExprKind::Dice { count, faces, modifiers } => self.dice(expr, count, faces, modifiers)?,
            ExprKind::Members(entries, modifiers) => self.members(expr, entries, modifiers)?,
            ExprKind::Function(function, arguments) => self.function(expr, *function, arguments)?,
            ExprKind::Keep(handful, test) => self.keep(handful, test)?.into(),
            ExprKind::Statistic { .. } => Value::One(self.statistic(expr)?),
            ExprKind::Each { variable, source, body } => self.comprehension(*variable, source, body)?,
        })
    }

    #[inline(never)]
    fn tuple(&mut self, parts: &'a [Expr]) -> Play<Value<'a>> {
        let parts = parts.iter().map(|part| self.total(part)).collect::<Play<Vec<_>>>()?;
        let tuple = Face::Tuple(Arc::new(parts));
        let mut room = MOST_PARTS;
        if fits(&tuple, &mut room) {
            Ok(Value::One(tuple))
        } else {
            Err(Error::limit(format!("a simulated tuple has more than {MOST_PARTS} parts")).into())
        }
    }

    fn any_is(&mut self, wanted: bool, operands: &'a [Expr]) -> Play<bool> {
        for operand in operands {
            if self.truth(operand)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The most values in a tuple, with those in the tuples inside it. Recursion could nest them without end.
const MOST_PARTS: usize = 500;

fn fits(face: &Face<'_>, room: &mut usize) -> bool {
    let Face::Tuple(parts) = face else { return true };
    let Some(left) = room.checked_sub(parts.len()) else { return false };
    *room = left;
    parts.iter().all(|part| fits(part, room))
}
