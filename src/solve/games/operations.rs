//! What may be done with a number that depends on itself.

use std::cmp::Ordering;

use super::game::{Game, StandIn};
use super::strategy::Label;
use super::sum::Sum;
use crate::chain::{Rule, Term};
use crate::eval::core::{Node, Op, Primitive};
use crate::eval::model::{Flow, Value, World};
use crate::exact::Ratio;
use crate::solve::walk::out_of_reach;
use crate::syntax::tree::{End, Function, Operator};

impl Game<'_> {
    pub fn operate(&self, node: &Node, primitive: &Primitive, operands: &[Value], world: &World) -> Flow<Value> {
        if let [Value::StandIn(index)] = operands {
            let operand = self.stand_ins.borrow()[*index].clone();
            match (primitive, operand) {
                (Primitive::Truth, _) => return Ok(operands[0].clone()),
                (Primitive::Not, StandIn::Test(test, signs)) => {
                    return Ok(self.keep(StandIn::Test(test, signs.map(|it| !it))));
                }
                _ => {}
            }
        }
        let sums = operands.iter().map(|operand| self.sum(operand, world)).collect::<Flow<Vec<Sum>>>()?;
        let zero = Sum::from(Ratio::ZERO);
        let minus = Ratio::whole(-1);
        let are_certain = sums.iter().all(Sum::is_certain);
        let best = |side, a: &Sum, b: &Sum| {
            self.add(Term::Choice(Rule::Best(side), [a, b].map(|it| it.clone().line()).into()))
        };
        Ok(self.stand_in(match (primitive, &sums[..]) {
            (Primitive::Not, [a]) if !are_certain => Sum::from(Ratio::ONE).plus(a, &minus),
            (Primitive::Negate, [a]) => zero.plus(a, &minus),
            (Primitive::Arithmetic(Operator::Add), [a, b]) => a.clone().plus(b, &Ratio::ONE),
            (Primitive::Arithmetic(Operator::Multiply), [a, by] | [by, a]) if by.shares.is_empty() => {
                zero.plus(a, &by.constant)
            }
            (Primitive::Arithmetic(Operator::Divide), [a, by]) if by.shares.is_empty() && !by.constant.is_zero() => {
                zero.plus(a, &by.constant.inverse())
            }
            _ if !are_certain => return Err(out_of_reach()),
            (Primitive::Function(Function::Abs), [a]) => Sum::of(best(Ordering::Greater, a, &zero.plus(a, &minus)), 0),
            (Primitive::Extreme(end), [a, b]) => {
                let term = best(if *end == End::Highest { Ordering::Greater } else { Ordering::Less }, a, b);
                let label = self.note_best(node, term, operands);
                return Ok(self.keep(StandIn::Sum(Sum::of(term, 0), label)));
            }
            (Primitive::Order, [a, b]) => {
                let lies = |signs| self.sum(&self.keep(StandIn::Test(a.clone().plus(b, &minus), signs)), world);
                lies([false, false, true])?.plus(&lies([true, false, false])?, &minus)
            }
            (Primitive::Compare(comparison), [a, b]) if !comparison.is_membership() => {
                let signs = [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|sign| comparison.holds(sign));
                return Ok(self.keep(StandIn::Test(a.clone().plus(b, &minus), signs)));
            }
            _ => return Err(out_of_reach()),
        }))
    }

    /// Notes a choice between these operands, and returns what it is called as an option in a longer list.
    fn note_best(&self, node: &Node, term: usize, operands: &[Value]) -> Option<Label> {
        self.state.borrow().as_ref()?;
        let label = |place: usize| {
            let own = match operands[place] {
                Value::StandIn(index) if let StandIn::Sum(_, label) = &self.stand_ins.borrow()[index] => label.clone(),
                _ => None,
            };
            let is_listed = matches!(node.op, Op::Each(..)) || node.parts[place].span == node.span;
            own.filter(|_| is_listed).unwrap_or(Label::Text(node.parts[place].span))
        };
        // A roll that is weighed against the other option is part of the state.
        let rolled = |place: usize| {
            let is_roll = !matches!(node.op, Op::Each(..)) && node.parts[place].is_random;
            let ends = is_roll.then(|| self.ends(&operands[place]))?.filter(|ends| ends[0].as_number().is_some())?;
            Some((node.parts[place].span, ends))
        };
        let rolled = (0..2).find_map(rolled);
        self.note(node, term, [0, 1].map(label), rolled)
    }
}
