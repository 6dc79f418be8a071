//! Names in expressions: variables, recipes and the built-in functions.

use super::search::written_number;
use super::{Given, Parser};
use crate::exact::Fraction;
use crate::support::error::{Error, Result, Span};
use crate::support::hint::{Advice, Replacement};
use crate::syntax::Dialect;
use crate::syntax::built_in::{BuiltIn, Form, Takes};
use crate::syntax::tree::{Comparison, Entry, Expr, ExprKind, Faces, Function, Listing, Setting, Test};

/// An argument of a function that takes a face test.
pub enum Argument {
    Value(Expr),
    Test(Test),
}

impl Argument {
    pub fn into_test(self) -> Test {
        match self {
            Argument::Test(test) => test,
            Argument::Value(value) => match &value.kind {
                ExprKind::Members(_, modifiers) if modifiers.is_empty() => Test::Compare(Comparison::In, value),
                _ if value.listing() == Some(Listing::List) => Test::Compare(Comparison::In, value),
                _ => Test::Compare(Comparison::Equal, value),
            },
        }
    }
}

impl Parser<'_> {
    pub(super) fn named(&mut self) -> Result<Expr> {
        let (start, name) = (self.cursor.at, self.cursor.word().to_string());
        self.cursor.at += name.len();
        let span = self.cursor.since(start);
        let called = self.cursor.rest().trim_start_matches(' ').starts_with('(');
        let variable = self.names.variable(&name).map(|named| named.expr(span));
        // A variable cannot be called, so `let sum = sum(r)` leaves `sum(...)` as it was.
        if let (Some(variable), false) = (&variable, called) {
            return Ok(variable.clone());
        }
        if called {
            self.cursor.skip_spaces();
        }
        if let Some(recipe) = self.names.recipe(&name) {
            let arguments = if called { self.values()? } else { Vec::new() };
            return Ok(Expr::new(ExprKind::Call(recipe, arguments), self.cursor.since(start)));
        }
        if !called && let Some(open) = self.open_name(&name, span) {
            return Ok(open);
        }
        if !called && let Some(value) = self.cursor.pasted.value(&name) {
            let is_table = matches!(value, Given::Die(_)) && self.cursor.is_indexed(&name);
            self.tree.settings.push(Setting { name, value: value.shown(), span });
            return Ok(match is_table {
                // A long value is built only once.
                _ if self.skimming => Expr::number(0, span),
                true => value.table(span),
                false => value.expr(span),
            });
        }
        match BuiltIn::function(&name).filter(|_| variable.is_none() || name != "p") {
            Some(built_in) if called => self.call(built_in, start),
            Some(built_in) if built_in.form == Form::Coin => Ok(Expr::new(coin(span), span)),
            Some(built_in) if name == built_in.name() && name != "P" => Ok(self.defer(span, |_| {
                Error::bad_input(format!("`{name}` needs arguments")).with_help(for_example(built_in))
            })),
            _ => {
                self.defer(span, |parser| match variable {
                    Some(_) => Error::bad_input(format!("`{name}` is not a recipe, and takes no arguments"))
                        .with_help(format!("to multiply, write `{name} * (...)`")),
                    None => parser.unknown(&name, span),
                });
                if called && self.members_for()?.is_none() {
                    self.list("(", ")", |parser| parser.argument().and_then(|_| parser.after("given")))?;
                }
                Ok(Expr::number(0, self.cursor.since(start)))
            }
        }
    }

    fn call(&mut self, built_in: &BuiltIn, start: usize) -> Result<Expr> {
        if built_in.name() == "count" && self.cursor.for_ahead().is_some() {
            let name = self.cursor.since(start);
            self.members_for()?;
            let [sum, size] = ["sum", "size"].map(|other| Replacement::new(name, other));
            let help = format!("{sum} counts how often a test holds, and {size} how many members there are");
            let error = Error::bad_input("`count` takes a handful and a face test, not a comprehension alone");
            return Ok(self.defer(self.cursor.since(start), |_| error.with_help(Advice::offering(help, [sum, size]))));
        }
        let kind = match built_in.form {
            Form::Function(pick @ Function::Listing(Listing::Pick)) if self.cursor.for_ahead().is_none() => {
                let weights = self.list("(", ")", Parser::value_or_table)?;
                (weights.len() == 1).then_some(ExprKind::Function(pick, weights))
            }
            Form::Function(Function::Binomial) => match self.arguments(built_in, start)? {
                // Nobody chooses a third of a thing.
                Some(law)
                    if let Some(chance) = written_number(&law[1])
                        && (Fraction::from(0)..=1.into()).contains(&chance)
                        && (!chance.is_integer() || self.quote(law[1].span).contains(['.', '%'])) =>
                {
                    let built_in = BuiltIn::function("Binomial").expect("it is built in");
                    Some(self.by_prelude(built_in, law, self.cursor.since(start))?)
                }
                arguments => arguments.map(|arguments| ExprKind::Function(Function::Binomial, arguments)),
            },
            Form::Search(goal) => Some(self.search(goal, built_in, start)?),
            Form::Function(function) => self.arguments(built_in, start)?.map(|mut arguments| {
                if matches!(function, Function::Highest | Function::Lowest) && arguments.len() == 1 {
                    arguments.push(Expr::number(1, self.cursor.ahead(0)));
                }
                // Foundry works out a function's arguments first, so `max(2d6)` sees only their total.
                let is_rolled_here = |it: &Expr| matches!(it.kind, ExprKind::Dice { .. } | ExprKind::Members(..) | ExprKind::Arithmetic(..));
                match (self.dialect, function, &arguments[..]) {
                    (Dialect::Foundry, Function::Max | Function::Min, [only]) if is_rolled_here(only) => {
                        self.note(format!("Foundry's `{}` sees the total of one roll; `kh` and `kl` keep its highest or lowest die", built_in.name()), only.span);
                        ExprKind::Function(Function::Sum, arguments)
                    }
                    _ => ExprKind::Function(function, arguments),
                }
            }),
            Form::Keep => self.arguments(built_in, start)?.map(|mut kept| kept.remove(0).into_kind()),
            Form::Coin => self.arguments(built_in, start)?.map(|_| coin(self.cursor.since(start))),
            Form::Statistic(statistic) => self.conditioned(built_in)?.map(|(mut arguments, given)| {
                let (subject, level) = (arguments.remove(0).into(), arguments.pop().map(Box::new));
                ExprKind::Statistic { statistic, subject, given: given.map(Box::new), level }
            }),
            Form::Short(shorthand) => {
                let written = if shorthand.is_statistic() {
                    self.conditioned(built_in)?
                } else {
                    self.arguments(built_in, start)?.map(|arguments| (arguments, None))
                };
                let span = self.cursor.since(start);
                let spelled = written.map(|(arguments, given)| shorthand.spelled_out(&arguments, given, span));
                spelled.transpose()?.map(Expr::into_kind)
            }
            Form::Prelude => match self.arguments(built_in, start)? {
                Some(arguments) => Some(self.by_prelude(built_in, arguments, self.cursor.since(start))?),
                None => None,
            },
            Form::Position => self.position(start)?,
            Form::After => self.after_steps(start)?,
            Form::Stationary => self.stationary(start)?,
            Form::Match => Some(self.arms(start)?),
            Form::Choose => {
                let branches = self.list("(", ")", |parser| {
                    let weight = parser.expression()?;
                    parser.expect("->").map_err(|error| error.with_help(for_example(built_in)))?;
                    Ok((weight, parser.expression()?))
                })?;
                (!branches.is_empty()).then_some(ExprKind::Choose(branches))
            }
            Form::Notation(_) => unreachable!("only functions are called"),
        };
        let span = self.cursor.since(start);
        Ok(match kind {
            Some(kind) => Expr::new(kind, span),
            None => self.defer(span, |_| {
                Error::bad_input(format!("`{}` takes {}", built_in.name(), wanted(built_in)))
                    .with_help(for_example(built_in))
            }),
        })
    }

    /// The arguments of a call, if they fit. A face test and the handful before it become one argument, a `keep`.
    fn arguments(&mut self, built_in: &BuiltIn, start: usize) -> Result<Option<Vec<Expr>>> {
        let written = if takes_test(built_in) && self.cursor.for_ahead().is_none() {
            self.list("(", ")", Parser::argument)?
        } else {
            self.values()?.into_iter().map(Argument::Value).collect()
        };
        let Some(takes) = built_in.arguments(written.len()) else { return Ok(None) };
        let mut arguments = Vec::new();
        for (argument, takes) in written.into_iter().zip(takes) {
            let test = match (argument, takes == Takes::Test) {
                (Argument::Value(value), false) => {
                    arguments.push(value);
                    continue;
                }
                (Argument::Test(_), false) => return Ok(None),
                (argument, true) => argument.into_test(),
            };
            let handful = arguments.pop().expect("a test follows a handful");
            arguments.push(Expr::new(ExprKind::Keep(Box::new(handful), Box::new(test)), self.cursor.since(start)));
        }
        Ok(Some(arguments))
    }

    /// The values in the brackets here. A lone comprehension needs no others.
    fn values(&mut self) -> Result<Vec<Expr>> {
        self.members_for()?.map_or_else(|| self.list("(", ")", Parser::value_or_range), |members| Ok(vec![members]))
    }

    /// The arguments of a statistic, if they fit, and the condition after one of them.
    fn conditioned(&mut self, built_in: &BuiltIn) -> Result<Option<(Vec<Expr>, Option<Expr>)>> {
        let written = match self.members_for()? {
            Some(members) => vec![(members, None)],
            None => self.list("(", ")", |parser| {
                let subject = parser.value_or_range()?;
                let has_bar = !parser.cursor.rest().trim_start().starts_with("||") && parser.cursor.eat("|");
                Ok((subject, if has_bar { Some(parser.expression()?) } else { parser.after("given")? }))
            })?,
        };
        let (arguments, conditions): (Vec<Expr>, Vec<Option<Expr>>) = written.into_iter().unzip();
        let both = |a: Expr, b: Expr| Expr { span: a.span.to(b.span), kind: ExprKind::And(vec![a, b]) };
        Ok(built_in.arguments(arguments.len()).map(|_| (arguments, conditions.into_iter().flatten().reduce(both))))
    }

    pub(super) fn argument(&mut self) -> Result<Argument> {
        let start = self.cursor.at;
        if let Some((comparison, value)) = self.link()? {
            let end = self.cursor.at;
            if self.keyword("and") || self.keyword("or") || self.link()?.is_some() {
                self.cursor.at = end;
                return Err(Error::bad_input("a face test is a single comparison")
                    .with_help("list the faces, as in `{2..4}`, or test twice: `count(keep(h, >= 2), <= 4)`")
                    .at(self.cursor.since(start)));
            }
            return Ok(Argument::Test(Test::Compare(comparison, value)));
        }
        for (name, test) in [("odd", Test::Odd), ("even", Test::Even)] {
            if self.keyword(name) && !self.cursor.eat("(") {
                return Ok(Argument::Test(test));
            }
            self.cursor.at = start;
        }
        self.value_or_range().map(Argument::Value)
    }
}

fn coin(span: Span) -> ExprKind {
    let sides = ["H", "T"].map(|side| Entry::single(Expr::new(ExprKind::Label(side.into()), span)));
    ExprKind::Dice { count: Box::new(Expr::number(1, span)), faces: Faces::Listed(sides.into()), modifiers: Vec::new() }
}

pub(super) fn for_example(built_in: &BuiltIn) -> String {
    format!("for example `{}`", built_in.example())
}

fn takes_test(built_in: &BuiltIn) -> bool {
    built_in.takes.iter().any(|list| list.contains(&Takes::Test))
}

/// The arguments that a built-in takes, in words.
fn wanted(built_in: &BuiltIn) -> String {
    const NUMBERS: [&str; 6] = ["no", "one", "two", "three", "four", "five"];
    let counts: Vec<usize> = (0..NUMBERS.len()).filter(|&count| built_in.arguments(count).is_some()).collect();
    let (fewest, most) = (counts[0], counts[counts.len() - 1]);
    let arguments = |count: usize| format!("{} argument{}", NUMBERS[count], if count == 1 { "" } else { "s" });
    match built_in.form {
        Form::Choose => "one branch or more".into(),
        Form::Position => "a list and a face test".into(),
        _ if takes_test(built_in) => "a handful and a face test".into(),
        _ if most == NUMBERS.len() - 1 => format!("{} or more", arguments(fewest)),
        _ if most > fewest => format!("{} or {}", NUMBERS[fewest], arguments(most)),
        _ => arguments(most),
    }
}
