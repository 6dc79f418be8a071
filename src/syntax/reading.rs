//! Says in words how dice were read. It is written from the tree, so it tells what is really computed.

use super::tree::{
    Binding, Comparison, End, Explosion, Expr, ExprKind, Faces, Function, Modifier, ModifierKind, Query, Test, Tree,
};
use super::{Dialect, quote};

/// A line has room for this many kinds of dice.
const MOST_DICE: usize = 4;
/// The search for them gives up after this many expressions.
const MOST_VISITED: usize = 2000;

/// The dice that a query rolls, itself or through its `let`s and recipes.
pub fn reading(tree: &Tree, source: &str, dialect: Dialect, query: &Query) -> Option<String> {
    let words = Words(source);
    let (mut readings, mut truncated) = (Vec::new(), false);
    for expr in tree.reached(query.asked(), Expr::all).take(MOST_VISITED) {
        if expr.function() == Some(Function::Truncate) {
            truncated = dialect == Dialect::Avrae;
        } else if readings.len() <= MOST_DICE {
            readings.extend(words.handful(expr).filter(|reading| !readings.contains(reading)));
        }
    }
    if readings.len() > MOST_DICE {
        readings[MOST_DICE] = "and more".into();
    }
    if truncated {
        readings.push("the total is cut toward zero".into());
    }
    let home = if dialect == Dialect::Default { String::new() } else { format!("as in {}, ", dialect.home()) };
    (!readings.is_empty()).then(|| home + &readings.join("; "))
}

struct Words<'a>(&'a str);

impl Words<'_> {
    fn handful(&self, expr: &Expr) -> Option<String> {
        let (start, modifiers) = match &expr.kind {
            ExprKind::Dice { count, faces, modifiers } => (self.dice(count, faces), modifiers),
            ExprKind::Members(_, modifiers) if !modifiers.is_empty() => ("total each member".into(), modifiers),
            ExprKind::Block(bindings, _) => return self.law(expr, bindings),
            _ => return None,
        };
        let steps: Vec<String> = [start].into_iter().chain(modifiers.iter().map(|it| self.modifier(it))).collect();
        Some(format!("{}: {}", quote(self.0, expr.span), steps.join(", ")))
    }

    /// Books differ in where these two start. All of a law's definition stands at the place of its call.
    fn law(&self, call: &Expr, arguments: &[Binding]) -> Option<String> {
        let (text, first) = (quote(self.0, call.span), &arguments.first().filter(|it| it.roll.span != call.span)?.roll);
        let least = match text.split('(').next()?.trim().to_lowercase().as_str() {
            "geometric" => "1".into(),
            "negativebinomial" => quote(self.0, first.span),
            _ => return None,
        };
        Some(format!("{text}: the number of trials, counted from {least}"))
    }

    fn dice(&self, count: &Expr, faces: &Faces) -> String {
        let dice = if count.is_one() { "1 die".into() } else { format!("{} dice", self.value(count)) };
        match faces {
            Faces::Sides(sides) => format!("roll {dice} of {} sides", self.value(sides)),
            Faces::Listed(entries) if entries.len() > 10 || entries.iter().any(|entry| entry.weight.is_some()) => {
                let weighted = entries.iter().any(|entry| entry.weight.is_some());
                format!("roll {dice} with these {}faces", if weighted { "weighted " } else { "" })
            }
            Faces::Listed(entries) => {
                let faces = entries.iter().map(|entry| entry.parts().map(|it| self.value(it)).collect::<Vec<_>>());
                format!("roll {dice} showing {}", either(faces.map(|ends| ends.join(" to ")).collect()))
            }
        }
    }

    fn modifier(&self, modifier: &Modifier) -> String {
        let end = |end: &End, count: &Expr| {
            let end = if *end == End::Highest { "highest" } else { "lowest" };
            if count.is_one() { format!("the {end}") } else { format!("the {end} {}", self.value(count)) }
        };
        match &modifier.kind {
            ModifierKind::Keep(which, count) => format!("keep {}", end(which, count)),
            ModifierKind::Drop(which, count) => format!("drop {}", end(which, count)),
            ModifierKind::KeepMatching(tests) => format!("keep those showing {}", self.tests(tests)),
            ModifierKind::DropMatching(tests) => format!("drop those showing {}", self.tests(tests)),
            ModifierKind::Explode(explosion, tests) => {
                let effect = match explosion {
                    Explosion::Add => "add a new die without limit",
                    Explosion::Compound => "roll again and add to the same die without limit",
                    Explosion::Penetrate => "add a new die less 1 without limit",
                    Explosion::Once => "add a new die once",
                };
                format!("on {} {effect}", if tests.is_empty() { "the top face".into() } else { self.tests(tests) })
            }
            ModifierKind::RerollOnce(tests) => format!("reroll {} once", self.tests(tests)),
            ModifierKind::RerollAlways(tests) => format!("reroll {} as often as it comes", self.tests(tests)),
            ModifierKind::RaiseTo(least) => format!("raise each to at least {}", self.value(least)),
            ModifierKind::LowerTo(most) => format!("lower each to at most {}", self.value(most)),
            ModifierKind::Count(hits, misses) if misses.is_empty() => {
                format!("count those showing {}", self.tests(hits))
            }
            ModifierKind::Count(hits, misses) => {
                format!("count those showing {}, minus those showing {}", self.tests(hits), self.tests(misses))
            }
        }
    }

    fn tests(&self, tests: &[Test]) -> String {
        let test = |test: &Test| match test {
            Test::Odd => "an odd face".into(),
            Test::Even => "an even face".into(),
            Test::Compare(comparison, value) => match (comparison, self.value(value)) {
                (Comparison::Equal | Comparison::In, value) => value,
                (Comparison::NotEqual | Comparison::NotIn, value) => format!("anything but {value}"),
                (Comparison::Less, value) => format!("less than {value}"),
                (Comparison::AtMost, value) => format!("{value} or less"),
                (Comparison::Greater, value) => format!("more than {value}"),
                (Comparison::AtLeast, value) => format!("{value} or more"),
            },
        };
        either(tests.iter().map(test).collect())
    }

    fn value(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Number(number) if number.numerator().bits() < 128 => number.to_string(),
            ExprKind::Label(label) => label.clone(),
            ExprKind::Variable(_) => quote(self.0, expr.span).trim_matches(['(', ')', ' ']).into(),
            _ => quote(self.0, expr.span),
        }
    }
}

/// `a, b or c`.
fn either(mut choices: Vec<String>) -> String {
    let last = choices.pop().unwrap_or_default();
    if choices.is_empty() { last } else { format!("{} or {last}", choices.join(", ")) }
}
