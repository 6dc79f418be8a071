//! `solve`, `argmax` and `argmin`. Between two ends, the body is worked out as a formula.

use super::Interpreter;
use crate::dice::{Face, Members};
use crate::eval::core::Node;
use crate::eval::model::{Flow, Halt, Journal, Value, World};
use crate::exact::{Interval, Ratio, Weight};
use crate::support::error::{Error, Result, Span};
use crate::symbolic::Curves;
use crate::syntax::Note;
use crate::syntax::tree::{End, Goal, Search, VariableId};

/// Candidates are told apart to at least so many binary places.
const BITS: u64 = 100;
const MOST_NAMED: usize = 5;

/// The place of the value that is sought, by what the body is at each. `None` if those bounds do not tell, and the bodies
/// that they leave are not known to be equal.
pub fn best(
    goal: Goal,
    bodies: &[Interval],
    are_equal: &dyn Fn(&[usize]) -> bool,
    name: &dyn Fn(usize) -> String,
    journal: &Journal,
    span: Span,
) -> Result<Option<usize>> {
    let could_be = |place: &usize| match goal {
        Goal::Zero => bodies[*place].inverse().is_none(),
        Goal::End(End::Highest) => bodies.iter().all(|other| other.low <= bodies[*place].high),
        Goal::End(End::Lowest) => bodies.iter().all(|other| other.high >= bodies[*place].low),
    };
    let found = Vec::from_iter((0..bodies.len()).filter(could_be));
    let names = || {
        let more = (found.len() > MOST_NAMED).then(|| "and more".into());
        Vec::from_iter(found.iter().take(MOST_NAMED).map(|&place| name(place)).chain(more)).join(", ")
    };
    match (goal, &found[..]) {
        (Goal::End(_), []) => Err(Error::bad_input("there are no values to choose from")),
        (Goal::End(_), [only]) => Ok(Some(*only)),
        _ if found.iter().any(|&place| bodies[place].as_point().is_none())
            && (goal == Goal::Zero || !are_equal(&found)) =>
        {
            Ok(None)
        }
        (Goal::Zero, []) => Err(Error::bad_input("this equation has no solution in that range")
            .with_help("widen the range, or find the nearest value with `argmin(abs(A - B) for ...)`")),
        (Goal::Zero, [only]) => Ok(Some(*only)),
        (Goal::Zero, _) => Err(Error::bad_input(format!("this equation has several solutions: {}", names()))
            .with_help("narrow the range to one of them")),
        (Goal::End(_), [first, ..]) => {
            journal.note(Note::new(format!("these values tie, and the first is taken: {}", names()), span));
            Ok(Some(*first))
        }
    }
}

impl Interpreter<'_> {
    /// The value that is sought among `values`, or between the two of them.
    pub(super) fn search(
        &self,
        search: Search,
        variable: VariableId,
        values: &Members,
        node: &Node,
        world: &World,
    ) -> Flow<Face> {
        if search.is_between {
            let found = self.between(search.goal, variable, values, node, world, BITS)?;
            let found = found.as_point().ok_or_else(|| Error::not_exact("the value that is sought is no fraction"))?;
            return Ok(Face::Number(found.clone()));
        }
        let mut bodies = Vec::new();
        for (value, _) in values {
            self.context.check()?;
            let body = self.body_at(variable, Value::Plain(value.clone()), &node.parts[1], world)?;
            bodies.push(Face::Number(body).plain_number()?.into());
        }
        let place =
            best(search.goal, &bodies, &|_| false, &|place| values[place].0.to_string(), &self.journal, node.span)?;
        Ok(values[place.expect("fractions can be told apart")].0.clone())
    }

    /// Whether the body of a search is the same formula in powers of e at all these values.
    pub fn ties(&self, variable: VariableId, values: &[&Face], node: &Node) -> bool {
        let Ok(own) = self.with_unknowns(node, &World::EMPTY) else { return false };
        let at =
            |&value: &&Face| own.body_at(variable, Value::Plain(value.clone()), &node.parts[1], &World::EMPTY).ok();
        let mut bodies = values.iter().map(at);
        bodies.next().flatten().is_some_and(|first| bodies.all(|other| other.as_ref() == Some(&first)))
    }

    fn body_at(&self, variable: VariableId, value: Value, body: &Node, world: &World) -> Flow<Ratio> {
        let cases =
            self.with_values(&[variable], vec![value], || self.with_repeating(true, || self.apart(body, world)))?;
        World::EMPTY.number(&cases.rows[0].0.value)
    }

    /// The real number that is sought between two `ends`, to so many binary places.
    pub fn between(
        &self,
        goal: Goal,
        variable: VariableId,
        ends: &Members,
        node: &Node,
        world: &World,
        bits: u64,
    ) -> Flow<Interval> {
        let [(low, _), (high, _)] = &ends[..] else {
            return Err(Error::bad_input("the ends of this range are the same").into());
        };
        let (range, bits) = (Interval { low: low.plain_number()?, high: high.plain_number()? }, bits.max(BITS));
        let (own, name) = (self.with_unknowns(node, world)?, &self.core.names[variable]);
        let unknown = own.unknown(name.clone());
        let letter = unknown.last_letter().expect("it is a letter");
        let (body, findings) =
            own.journal.apart(|| own.body_at(variable, unknown.into(), &node.parts[1], &World::EMPTY));
        let alphabet = &own.symbols.alphabet().clone();
        let mut curves = Curves { alphabet, letter, range: range.clone(), bits, context: self.context };
        let body = match body {
            Ok(body) if curves.has(&body) && findings.provisos.iter().all(|it| curves.has(&it.value)) => body,
            Err(Halt::Fail(error)) if !error.wants_numbers() && !error.is_beyond_exact() => return Err(error.into()),
            _ => {
                let message = format!(
                    "this is no formula of arithmetic and `exp` in `{name}`, so it cannot be searched between two ends"
                );
                let help = format!("go through steps, as in `argmin(abs(A - B) for {name} in {low}..{high}:0.01)`");
                return Err(Error::bad_input(message).with_help(help).into());
            }
        };
        // Large coefficients cancel, and take as many bits with them.
        curves.bits += if goal == Goal::Zero { 0 } else { body.bits() };
        let zeros = |polynomial: &Weight| curves.zeros(polynomial);
        let at = |ratio: &Ratio, place: &Interval| curves.value(ratio, place);
        for weight in findings.provisos.iter().filter(|it| !it.is_divisor() && !it.value.is_zero()).map(|it| &it.value)
        {
            let turns = zeros(&(weight.numerator() * weight.denominator()))?;
            let marks = Vec::from_iter(
                [range.low.clone()].into_iter().chain(turns.iter().map(Interval::middle)).chain([range.high.clone()]),
            );
            let is_negative = |pair: &[Ratio]| {
                at(weight, &((&pair[0] + &pair[1]) / Ratio::whole(2)).into()).is_some_and(|it| it.high.is_negative())
            };
            if marks.windows(2).any(is_negative) {
                let message =
                    format!("for some `{name}` in this range, a chance or a weight is negative or a chance is over 1");
                return Err(Error::bad_input(message).with_help("narrow the range").into());
            }
        }
        let (top, bottom) = (body.numerator(), body.denominator());
        let slope = curves.slope(&body);
        let mut places = match goal {
            Goal::Zero if top.is_zero() => {
                return Err(Error::bad_input(format!("every `{name}` solves this equation")).into());
            }
            Goal::Zero => zeros(top)?,
            _ if !zeros(bottom)?.is_empty() => {
                return Err(Error::bad_input("this divides by zero somewhere in the range").into());
            }
            _ => {
                let turns = if slope.is_zero() { Vec::new() } else { zeros(slope.numerator())? };
                [vec![range.low.clone().into()], turns, vec![range.high.clone().into()]].concat()
            }
        };
        places.dedup();
        // A factor may have cancelled where the question itself has no answer.
        let has_answer = |place: &Interval| {
            let mut divisors = findings.provisos.iter().filter(|it| it.is_divisor());
            place.as_point().is_none()
                || divisors.all(|it| at(&it.value, place).is_some_and(|value| !value.low.is_zero()))
        };
        let cannot_tell = || {
            Error::bad_input("two values are too nearly equal to tell which is the best").with_help("narrow the range")
        };
        let bodies = match goal {
            Goal::Zero => {
                places.retain(has_answer);
                vec![Ratio::ZERO.into(); places.len()]
            }
            _ => places.iter().map(|place| at(&body, place)).collect::<Option<_>>().ok_or_else(cannot_tell)?,
        };
        let shown = |place: usize| match (places[place].as_point(), places[place].low.as_fraction()) {
            (None, Some(near)) => format!("about {}", near.significant(6)),
            _ => places[place].low.to_string(),
        };
        let found =
            &places[best(goal, &bodies, &|_| false, &shown, &self.journal, node.span)?.ok_or_else(cannot_tell)?];
        if !has_answer(found) {
            return Err(Error::bad_input(format!(
                "this improves towards {name} = {}, where it has no answer",
                found.low
            ))
            .into());
        }
        Ok(found.clone())
    }
}
