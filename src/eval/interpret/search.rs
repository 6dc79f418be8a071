//! `solve`, `argmax` and `argmin`. Between two ends, the body is worked out as a formula.

use super::Interpreter;
use crate::dice::{Face, Members};
use crate::eval::core::Node;
use crate::eval::model::{Flow, Halt, Journal, Value, World};
use crate::exact::{Interval, Map, Ratio, Weight};
use crate::support::error::{Error, Result, Span};
use crate::symbolic::Curves;
use crate::syntax::Note;
use crate::syntax::tree::{End, Goal, Search, VariableId};

/// Candidates are told apart to at least so many binary places.
const BITS: u64 = 100;
const MOST_NAMED: usize = 5;

struct Candidate {
    place: Interval,
    value: Interval,
    is_reached: bool,
}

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
                return Err(Error::bad_input(format!("every `{name}` between the ends solves this equation")).into());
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
        let cannot_tell = || {
            Error::bad_input("two values are too nearly equal to tell which is the best").with_help("narrow the range")
        };
        // Where a factor has cancelled, the question may have another answer than the formula, or none.
        let mut exceptions = Map::<Ratio, Option<Ratio>>::default();
        for divisor in findings.provisos.iter().filter(|it| it.is_divisor()) {
            for point in zeros(divisor.value.numerator())?.iter().filter_map(Interval::as_point) {
                let there = || own.body_at(variable, point.clone().into(), &node.parts[1], &World::EMPTY);
                exceptions.insert(point.clone(), own.journal.apart(there).0.ok());
                self.context.check()?;
            }
        }
        let mut candidates = Vec::new();
        for place in places {
            let there = place.as_point().and_then(|point| exceptions.get(point));
            let value = if goal == Goal::Zero { Some(Ratio::ZERO.into()) } else { at(&body, &place) };
            let value: Interval = value.ok_or_else(cannot_tell)?;
            // The formula's value may be a limit that is never reached.
            match there.map(|there| there.as_ref().and_then(|it| at(it, &place))) {
                Some(_) if goal == Goal::Zero => {}
                Some(Some(there)) if there.low == value.low => {}
                there => candidates.push(Candidate { is_reached: there.is_none(), place, value }),
            }
        }
        for (point, there) in exceptions {
            let place = Interval::from(point);
            let value = there.and_then(|there| at(&there, &place));
            candidates.extend(value.map(|value| Candidate { is_reached: true, place, value }));
        }
        candidates.sort_by(|a, b| a.place.low.cmp(&b.place.low));
        let (places, bodies): (Vec<_>, Vec<_>) = candidates.iter().map(|it| (&it.place, it.value.clone())).unzip();
        let shown = |place: usize| match (places[place].as_point(), places[place].low.as_fraction()) {
            (None, Some(near)) => format!("about {}", near.significant(6)),
            _ => places[place].low.to_string(),
        };
        let best = best(goal, &bodies, &|_| false, &shown, &self.journal, node.span)?.ok_or_else(cannot_tell)?;
        let Candidate { place: found, is_reached, .. } = &candidates[best];
        if !is_reached {
            return Err(Error::bad_input(format!(
                "this improves towards {name} = {}, where it has no answer or a worse one",
                found.low
            ))
            .into());
        }
        Ok(found.clone())
    }
}
