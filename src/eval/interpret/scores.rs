//! Sums and comparisons of several counts and totals of the same dice, as one reading. Of `sum(a) > sum(b)`, the fold
//! then carries only the difference.

use super::Interpreter;
use crate::dice::{Face, Observation, Rate, Reading};
use crate::eval::core::{Node, Op, Primitive};
use crate::eval::model::{Cases, Flow, Source, Value, World, add};
use crate::exact::{Map, Ratio};
use crate::support::stack::deep;
use crate::syntax::tree::{Comparison, Function, Operator};

/// Factors up to this size leave room in a word for any score.
const MOST_FACTOR: i64 = 1 << 12;

/// A sum, taken apart.
#[derive(Default)]
struct Terms<'a> {
    handfuls: Vec<(&'a Node, Rate)>,
    others: Vec<(&'a Node, i64)>,
}

impl Interpreter<'_> {
    /// The cases of a sum or a comparison, if it reads hidden pools more than once.
    pub(super) fn scored(&self, node: &Node, world: &World) -> Flow<Option<Cases>> {
        if node.recurs || !world.sources().iter().any(|source| matches!(**source, Source::Pool(_))) {
            return Ok(None);
        }
        let mut terms = Terms::default();
        let comparison = match (&node.op, &node.parts[..]) {
            (Op::Sum, parts) => {
                for part in parts {
                    self.take_apart(part, 1, &mut terms);
                }
                None
            }
            (Op::Primitive(Primitive::Compare(Comparison::In | Comparison::NotIn)), _) => return Ok(None),
            (Op::Primitive(primitive @ (Primitive::Compare(_) | Primitive::Order)), [left, right]) => {
                self.take_apart(left, 1, &mut terms);
                let on_the_left = terms.handfuls.len();
                self.take_apart(right, -1, &mut terms);
                // A side without a handful is left whole, since it may be a label.
                if on_the_left == 0 || on_the_left == terms.handfuls.len() {
                    return Ok(None);
                }
                Some(primitive)
            }
            _ => return Ok(None),
        };
        let Terms { handfuls, others } = terms;
        if handfuls.len() < 2 {
            return Ok(None);
        }
        let lists = self.operands(handfuls.len(), world, &|place, world| self.eval(handfuls[place].0, world))?;
        let rates: Vec<Rate> = handfuls.iter().map(|handful| handful.1).collect();
        let fits =
            |(values, world): &(Vec<Value>, World)| values.iter().zip(&rates).all(|it| world.can_score(it.0, *it.1));
        if !lists.outcomes().all(fits) {
            return Ok(None);
        }
        let mut sums = self.each(lists, |(values, world)| {
            self.settle(&world, &mut |world| Ok(Value::from(score(&values, &rates, world)?).certain(world)))
        })?;
        for (part, factor) in others {
            sums = self.each(sums, |sum| {
                self.each(self.eval(part, &sum.world)?, |term| {
                    let scaled = term.value.amount()?.scaled(&Ratio::whole(factor));
                    Ok(add(&sum.value, &scaled.into())?.certain(&term.world))
                })
            })?;
        }
        let Some(comparison) = comparison else { return Ok(Some(sums)) };
        let mut compare =
            |lead: &Value, world: &World| self.apply(comparison, &[lead.clone(), Ratio::ZERO.into()], world);
        self.infer().read(sums, &mut compare).map(Some)
    }

    fn take_apart<'n>(&self, node: &'n Node, factor: i64, terms: &mut Terms<'n>) {
        let scaled = |by: &Node| match &by.op {
            Op::Constant(Face::Number(by)) => {
                by.as_i64()?.checked_mul(factor).filter(|it| it.abs_diff(0) <= MOST_FACTOR as u64)
            }
            _ => None,
        };
        deep(|| match (&node.op, &node.parts[..]) {
            (Op::Sum, parts) => parts.iter().for_each(|part| self.take_apart(part, factor, terms)),
            (Op::Primitive(Primitive::Negate), [part]) => self.take_apart(part, -factor, terms),
            (Op::Primitive(Primitive::Arithmetic(Operator::Multiply)), [by, part] | [part, by])
                if let Some(factor) = scaled(by) =>
            {
                self.take_apart(part, factor, terms);
            }
            (Op::Primitive(Primitive::Total), [size]) if size.function() == Some(Function::Size) => {
                self.take_apart(size, factor, terms);
            }
            (Op::Primitive(Primitive::Total), [handful]) if self.is_hidden_handful(handful) => {
                terms.handfuls.push((handful, Rate { die: 0, pip: factor }));
            }
            (Op::Primitive(Primitive::Function(Function::Size)), [handful]) if self.is_hidden_handful(handful) => {
                terms.handfuls.push((handful, Rate { die: factor, pip: 0 }));
            }
            _ => terms.others.push((node, factor)),
        });
    }

    fn is_hidden_handful(&self, node: &Node) -> bool {
        use Function::*;
        let is_handful = match &node.op {
            Op::Variable(variable) => matches!(self.slots.borrow()[*variable], Value::Handful(_)),
            Op::Primitive(Primitive::Function(Draw)) => true,
            Op::Primitive(Primitive::Keep(..) | Primitive::Drop(_)) => !node.is_random,
            Op::Primitive(Primitive::Function(Highest | Lowest | Without | Pool)) => !node.is_random,
            _ => false,
        };
        is_handful && !self.is_closed(node)
    }
}

/// One reading for each set of pools that are tied together.
fn score(handfuls: &[Value], rates: &[Rate], world: &World) -> Flow<Ratio> {
    let mut readings: Map<Vec<bool>, Observation> = Map::default();
    for (handful, rate) in handfuls.iter().zip(rates) {
        let hand = handful.handful().finite.clone();
        let reading = readings.entry(world.tied_to(hand.pools())).or_insert(Observation::of(Reading::Sum, vec![]));
        reading.hands.push(hand);
        reading.rates.push(*rate);
    }

    let read = |reading: Observation| match reading.rates[..] {
        // By itself it may be known already, or have a quicker way.
        [Rate { die, pip: 0 }] => Ok(Ratio::from(world.size(&reading.hands[0])?) * Ratio::whole(die)),
        [Rate { pip, .. }] => Ok(world.observation(Reading::Sum, reading.hands)?.number() * Ratio::whole(pip)),
        _ => Ok(world.observe(reading)?.number()),
    };
    readings.into_values().map(read).sum()
}
