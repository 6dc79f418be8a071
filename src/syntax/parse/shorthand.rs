//! Functions that are short for others, and `match`.

use super::Parser;
use crate::exact::Fraction;
use crate::support::error::{Error, Result, Span};
use crate::syntax::built_in::Shorthand;
use crate::syntax::tree::{Comparison, Expr, ExprKind, Function, Operator, Statistic, Test};

/// A shorthand copies its arguments, and inside others those copies multiply.
const MOST_COPIED: usize = 100_000;

impl Shorthand {
    pub fn is_statistic(self) -> bool {
        !matches!(self, Shorthand::Any | Shorthand::All)
    }

    /// It has the right number of arguments.
    pub fn spelled_out(self, arguments: &[Expr], given: Option<Expr>, span: Span) -> Result<Expr> {
        if self == Shorthand::Covariance || self == Shorthand::Correlation {
            let parts = arguments.iter().chain(&given).flat_map(Expr::all);
            if parts.count() > MOST_COPIED {
                return Err(Error::limit("these arguments are too long").with_help("name them with `let`").at(span));
            }
        }
        let at = |kind| Expr::new(kind, span);
        let call = |function, arguments| at(ExprKind::Function(function, arguments));
        let apply = |a: Expr, operator, b| at(ExprKind::Arithmetic(a.into(), vec![(operator, b)]));
        let number = |number: u32| Expr::number(number, span);
        let [first, last] = [0, arguments.len() - 1].map(|place| move || arguments[place].clone());
        let statistic = |statistic, subject: Expr, level: Option<Expr>| {
            let (given, level) = (given.clone().map(Box::new), level.map(Box::new));
            at(ExprKind::Statistic { statistic, subject: subject.into(), given, level })
        };
        let variance = |subject| statistic(Statistic::Variance, subject, None);
        let covariance = || {
            let [sum, difference] = [Operator::Add, Operator::Subtract].map(|it| variance(apply(first(), it, last())));
            apply(apply(sum, Operator::Subtract, difference), Operator::Divide, number(4))
        };
        let counted = |test, comparison| {
            let passing = at(ExprKind::Keep(first().into(), Test::Compare(test, number(0)).into()));
            Expr::compare(call(Function::Size, vec![passing]), comparison, number(0), span)
        };
        Ok(match self {
            Shorthand::Any => counted(Comparison::NotEqual, Comparison::Greater),
            Shorthand::All => counted(Comparison::Equal, Comparison::Equal),
            Shorthand::Median => statistic(Statistic::Quantile, first(), Some(Expr::number(Fraction::new(1, 2), span))),
            Shorthand::Deviation => call(Function::Sqrt, vec![variance(first())]),
            Shorthand::Covariance => covariance(),
            Shorthand::Correlation => {
                // A condition need share a roll with just one of the two.
                let beside = |own, other| match given {
                    Some(_) => apply(own, Operator::Add, apply(number(0), Operator::Multiply, other)),
                    None => own,
                };
                let both =
                    apply(variance(beside(first(), last())), Operator::Multiply, variance(beside(last(), first())));
                apply(covariance(), Operator::Divide, call(Function::Sqrt, vec![both]))
            }
        })
    }
}

impl Parser<'_> {
    /// What follows `match`, which starts at `start`: a block that names the subject, around an `if`.
    pub(super) fn arms(&mut self, start: usize) -> Result<ExprKind> {
        let (binding, subject, arms, otherwise) = self.enclosed("(", ")", |parser| {
            let mut subject = parser.expression()?;
            let binding = parser.named_roll(&mut subject);
            let mut arms = Vec::new();
            let mut otherwise = None;
            while parser.cursor.eat(",") && !parser.comes_next(")") {
                if otherwise.is_some() {
                    return Err(Error::bad_input("no value is left for an arm after `else`").at(parser.cursor.here()));
                }
                let test = parser.arm_test(&subject)?;
                parser.expect("->").map_err(|error| error.with_help(EXAMPLE))?;
                match (test, parser.expression()?) {
                    (Some(test), arm) => arms.push((test, arm)),
                    (None, arm) => otherwise = Some(arm),
                }
            }
            Ok((binding, subject, arms, otherwise))
        })?;
        let span = self.cursor.since(start);
        if arms.is_empty() {
            return Err(Error::bad_input("`match` takes a value, and then arms with tests")
                .with_help(EXAMPLE)
                .at(span));
        }
        let otherwise = otherwise.unwrap_or_else(|| Expr::call(Function::NoArm, vec![subject], span));
        Ok(ExprKind::Block(vec![binding], Expr::new(ExprKind::If(arms, otherwise.into()), span).into()))
    }

    /// The condition that the subject passes the test here. `None` is `else`.
    fn arm_test(&mut self, subject: &Expr) -> Result<Option<Expr>> {
        self.cursor.skip_lines();
        let start = self.cursor.at;
        if self.keyword("else") || self.keyword("_") {
            return Ok(None);
        }
        match self.argument()?.into_test() {
            Test::Compare(Comparison::Equal, value) if matches!(value.kind, ExprKind::Compare(..)) => {
                let message = format!("`{}` is one yes or no, not a test of the value", self.quote(value.span));
                Err(Error::bad_input(message).with_help(EXAMPLE).at(value.span))
            }
            test => Ok(Some(test.of(subject.clone(), self.cursor.since(start)))),
        }
    }

    fn comes_next(&mut self, sign: &str) -> bool {
        self.cursor.skip_lines();
        self.cursor.rest().starts_with(sign)
    }
}

const EXAMPLE: &str = "for example `match(d6, 1 -> 0, {2, 3} -> 1, >= 5 -> 3, else -> 2)`";
