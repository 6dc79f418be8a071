//! Trying many values: `solve`, `argmax` and `argmin`, and ranges with a step.

use super::Parser;
use super::call::for_example;
use super::comprehension::Clause;
use crate::exact::Fraction;
use crate::support::error::{Error, Result};
use crate::syntax::built_in::BuiltIn;
use crate::syntax::tree::{Comparison, Entry, Expr, ExprKind, Function, Goal, Listing, Operator, Search};

const MOST_STEPS: usize = 100_000;

/// Its value, if it is a number or a fraction that is written out.
pub fn written_number(expr: &Expr) -> Option<Fraction> {
    match &expr.kind {
        ExprKind::Arithmetic(top, rest) if let [(Operator::Divide, bottom)] = &rest[..] => {
            Some(top.literal()?.clone() / bottom.literal().filter(|it| !it.is_zero())?.clone())
        }
        _ => expr.literal().cloned(),
    }
}

impl Parser<'_> {
    /// What follows the name of a search.
    pub(super) fn search(&mut self, goal: Goal, built_in: &BuiltIn, start: usize) -> Result<ExprKind> {
        let (name, read) = (built_in.name(), self.entry_and_clauses()?);
        let span = self.cursor.since(start);
        let refuse = |message: String| Error::bad_input(message).with_help(for_example(built_in)).at(span);
        let misshapen = || refuse(format!("`{name}` takes one expression, and then one `for`"));
        let Some((Entry { value: mut body, last: None, weight: None }, mut clauses)) = read else {
            return Err(misshapen());
        };
        let (variable, source, is_between) = match (clauses.pop(), clauses.is_empty()) {
            (Some(Clause::For(variable, source)), true) => (variable, source, false),
            (Some(Clause::Between(variable, ends)), true) => (variable, ends, true),
            _ => return Err(misshapen()),
        };
        if !is_between
            && source.range().is_some_and(|ends| ends.map(written_number) == [Some(0.into()), Some(1.into())])
        {
            return Err(Error::bad_input("`0..1` holds just the whole numbers 0 and 1")
                .with_help("for all the numbers from 0 to 1, write `between 0 and 1` in place of `in 0..1`; for just the two, `in {0, 1}`")
                .at(source.span));
        }
        if goal == Goal::Zero {
            let [(left, Comparison::Equal, right)] = body.links()[..] else {
                let help = "for the least whole number that passes a test, write `min(n for n in 1..100 if ...)`";
                return Err(Error::bad_input("`solve` takes an equation, with `==`").with_help(help).at(body.span));
            };
            body.kind = ExprKind::Arithmetic(left.clone().into(), vec![(Operator::Subtract, right.clone())]);
        }
        let each = Expr::new(ExprKind::Each { variable, source: source.into(), body: body.into() }, span);
        Ok(ExprKind::Function(Function::Search(Search { goal, is_between }), vec![each]))
    }

    /// The values after the `in` of a `for`. With a step, as in `0..1:0.05`, they are a list.
    pub(super) fn stepped(&mut self) -> Result<Expr> {
        let values = self.sum_or_range()?;
        let Some(ends) = values.range().filter(|_| self.cursor.eat(":")) else { return Ok(values) };
        let step = self.sum()?;
        let span = values.span.to(step.span);
        let refuse = |message: &str| Error::bad_input(message).with_help("for example `0..1:0.05`").at(span);
        let [Some(first), Some(last), Some(step)] = [ends[0], ends[1], &step].map(written_number) else {
            return Err(refuse("a range with a step has numbers written for its ends and its step"));
        };
        if step <= 0.into() || last < first {
            return Err(refuse("a range rises, and its step is above 0"));
        }
        let numbers = std::iter::successors(Some(first), |number| Some(number.clone() + step.clone()));
        let numbers = Vec::from_iter(numbers.take_while(|number| *number <= last).take(MOST_STEPS + 1));
        if numbers.len() > MOST_STEPS {
            return Err(Error::limit(format!("this range has more than {MOST_STEPS} steps")).at(span));
        }
        Ok(Expr::listed(Listing::List, numbers.into_iter().map(|number| Expr::number(number, span)).collect(), span))
    }
}
