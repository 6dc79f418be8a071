//! Bounds on how large a value is on average, and so on what its tail can add to a mean.
//!
//! The p-norm of X is the p-th root of the mean of |X|^p. That of a sum is at most the sum of the terms' (Minkowski), and that
//! of a product at most the product of the factors' 2p-norms (Hölder), however they depend on each other.

use super::Encloser;
use crate::dice::Face;
use crate::eval::core::{Node, Op, Primitive, Want};
use crate::eval::model::{Cases, Flow, Halt, Value, World};
use crate::exact::{Interval, Ratio, Weight};
use crate::solve::walk::out_of_reach;
use crate::support::error::{Error, ErrorKind};
use crate::support::stack::deep;
use crate::syntax::tree::{self, Function, Operator, VariableId};

/// The mean of a power of an unbounded total takes three times as long with each further factor.
const MOST_POWER: usize = 8;

/// The `let`s around a node.
pub type Lets = Vec<(VariableId, Node)>;

impl Encloser<'_> {
    /// No less than the p-norm of the node's total. `power`, which is p, is a power of two from 2 up.
    pub fn norm(&self, node: &Node, power: usize, lets: &mut Lets) -> Flow<Ratio> {
        self.caller.interpreter.context.check()?;
        match deep(|| self.by_parts(node, power, lets)).map_err(unasked) {
            Err(Halt::Fail(error)) if error.is_beyond_exact() => {
                match self.exact_norm(node, power, lets).map_err(unasked) {
                    Err(Halt::Fail(error)) if error.is_beyond_exact() && matches!(node.op, Op::Call(..)) => {
                        self.norm_of_call(node, power, lets).map_err(unasked)
                    }
                    norm => norm,
                }
            }
            norm => norm,
        }
    }

    fn by_parts(&self, node: &Node, power: usize, lets: &mut Lets) -> Flow<Ratio> {
        use {Function::*, Operator::*};
        let mut sum = |parts: &[Node]| parts.iter().map(|part| self.norm(part, power, lets)).sum::<Flow<Ratio>>();
        let parts = &node.parts[..];
        Ok(match &node.op {
            Op::Rejected => Ratio::ZERO,
            Op::Stops | Op::Primitive(Primitive::Compare(_) | Primitive::Order | Primitive::Truth | Primitive::Not) => {
                Ratio::ONE
            }
            Op::Primitive(Primitive::Function(Chance | Odd | Even | Ends)) => Ratio::ONE,
            // The mean of the k-th power is at most (m + k)^k.
            Op::Primitive(Primitive::Function(Poisson)) => sum(parts)? + Ratio::from(power as u64),
            Op::Primitive(Primitive::Tuple | Primitive::Function(Part { .. })) => sum(parts)?,
            Op::Primitive(Primitive::Function(Numeric(function))) => match (function, parts) {
                (tree::Numeric::IsPrime, _) => Ratio::ONE,
                (tree::Numeric::Gcd, [_, _, ..]) => sum(parts)?,
                (tree::Numeric::Lcm, [a, b]) => self.of_product(a, b, power, lets)?,
                _ => return Err(out_of_reach()),
            },
            Op::If | Op::Choose => sum(&parts[node.branches()])?,
            Op::Sum
            | Op::Primitive(Primitive::Total | Primitive::Negate | Primitive::Extreme(_) | Primitive::Function(Abs)) => {
                sum(parts)?
            }
            Op::Primitive(Primitive::Function(Floor | Ceil | Round | Truncate | Sqrt)) => sum(parts)? + Ratio::ONE,
            Op::Primitive(Primitive::Arithmetic(Modulo)) => sum(&parts[1..])?,
            Op::Primitive(Primitive::Arithmetic(Divide | FloorDivide)) => {
                sum(&parts[..1])? * self.most_inverse(&parts[1], lets)? + Ratio::ONE
            }
            Op::Primitive(Primitive::Arithmetic(Multiply)) => self.of_product(&parts[0], &parts[1], power, lets)?,
            Op::Primitive(Primitive::Arithmetic(Power)) => self.of_power(&parts[0], &parts[1], power, lets)?,
            Op::Primitive(Primitive::Function(Read(_) | Beats | Streak) | Primitive::Repeats) => {
                sum(&[Node::size_of(&parts[0])])?
            }
            Op::Roll if let Op::Primitive(Primitive::Sides) = parts[1].op => {
                self.of_product(&parts[0], &parts[1].parts[0], power, lets)?
            }
            Op::Repeat => self
                .of_product(&parts[0], &parts[1], power, lets)
                .ok()
                .filter(|_| self.fixed(&parts[0], lets).is_some())
                .ok_or_else(out_of_reach)?,
            Op::Let(variable) => {
                lets.push((*variable, parts[0].clone()));
                let norm = self.norm(&parts[1], power, lets);
                lets.pop();
                norm?
            }
            Op::Variable(variable) if let Some(place) = lets.iter().rposition(|binding| binding.0 == *variable) => {
                self.norm(&lets[place].1.clone(), power, &mut lets[..place].to_vec())?
            }
            _ => self.fixed(node, lets).ok_or_else(out_of_reach)?.size(),
        })
    }

    /// Its value, if it rolls nothing.
    fn fixed(&self, node: &Node, lets: &Lets) -> Option<Interval> {
        let rolls = node.is_random && !matches!(node.op, Op::Statistic(..));
        let is_fixed = !rolls && !node.recurs && !lets.iter().any(|binding| node.uses(binding.0));
        let cases = is_fixed.then(|| self.walk(Want::Total).eval(node, &World::EMPTY).ok())??;
        self.intervals.of(&cases.only()?.value, &World::EMPTY).ok()
    }

    fn of_product(&self, a: &Node, b: &Node, power: usize, lets: &mut Lets) -> Flow<Ratio> {
        let power = if self.fixed(a, lets).or_else(|| self.fixed(b, lets)).is_some() { power } else { 2 * power };
        Ok(self.norm(a, power, lets)? * self.norm(b, power, lets)?)
    }

    fn of_power(&self, base: &Node, exponent: &Node, power: usize, lets: &mut Lets) -> Flow<Ratio> {
        match self.fixed(exponent, lets).and_then(|exponent| exponent.as_point()?.as_i64()) {
            Some(times @ 0..=64) => Ok(self.norm(base, power * (times as usize).next_power_of_two(), lets)?.pow(times)),
            Some(times @ -64..0) => Ok(self.most_inverse(base, lets)?.pow(-times)),
            _ => {
                // A power of a fixed base is greatest at one end of the exponent's reach.
                let base = self.fixed(base, lets).ok_or_else(out_of_reach)?.abs();
                let end = usize::from(base.high > Ratio::ONE);
                let (mut most, infer) = (Ratio::ONE, self.caller.interpreter.infer());
                for case in self.exact_cases(exponent, lets)?.outcomes() {
                    let amount = case.value.amount()?;
                    let ends = if case.world.is_plain_sum(&amount) {
                        infer.bounds(&amount, &case.world)?
                    } else {
                        [None, None]
                    };
                    let times = ends[end]
                        .as_ref()
                        .and_then(Ratio::as_i64)
                        .filter(|times| times.abs() < 1000)
                        .ok_or_else(out_of_reach)?;
                    let power =
                        if times < 0 { base.inverse().ok_or_else(out_of_reach)?.pow(-times) } else { base.pow(times) };
                    most = most.max(power.high);
                }
                if end == 1 && base.low < Ratio::ONE { Err(out_of_reach()) } else { Ok(most) }
            }
        }
    }

    /// No less than 1 over the node's size, wherever that is not 0: it is a multiple of 1 over this.
    pub fn most_inverse(&self, node: &Node, lets: &Lets) -> Flow<Ratio> {
        if let Some(inverse) = self.fixed(node, lets).and_then(|fixed| fixed.inverse()) {
            return Ok(inverse.size());
        } else if node.totalled().unwrap_or(node).function() == Some(Function::Sqrt) {
            return Ok(self.most_inverse(&node.parts[0], lets)? + Ratio::ONE);
        } else if is_whole(node) {
            return Ok(Ratio::ONE);
        }
        let mut most = Weight::ONE;
        for case in self.exact_cases(node, lets)?.outcomes() {
            let amount = case.value.amount()?;
            let mut denominator = amount.constant.denominator().clone();
            for (unknowns, factor) in &amount.terms {
                let mut own = factor.denominator().clone();
                for unknown in unknowns {
                    let alone = unknown.amount();
                    let machine = self.caller.interpreter.infer().machine_of(&alone, &case.world)?;
                    own = own * Ratio::share_denominator(machine.states.iter().flatten().map(|edge| &edge.effect[0])).1;
                }
                denominator = denominator.lcm(&own);
            }
            most = most.lcm(&denominator);
        }
        Ok(Face::Number(most.into()).plain_number()?)
    }

    /// A branch may be in error where it is not taken, so any fault here only means that there is no bound.
    fn exact_cases(&self, node: &Node, lets: &Lets) -> Flow<Cases> {
        let (node, walk) = (node.under(lets), self.walk(Want::Total));
        if walk.has_stand_ins(&node) {
            return Err(out_of_reach());
        }
        let cases = walk.exactly(&node, &World::EMPTY).map_err(without_bound)?;
        let cases =
            cases.map(|case| if case.value == Value::Rejected { Value::ZERO.within(&case.world) } else { case });
        if cases.outcomes().all(|case| case.value.amount().is_ok()) { Ok(cases) } else { Err(out_of_reach()) }
    }

    fn exact_norm(&self, node: &Node, power: usize, lets: &Lets) -> Flow<Ratio> {
        let cases = self.exact_cases(node, lets)?;
        if power > MOST_POWER && !cases.are_listed() || power > 64 * MOST_POWER {
            return Err(out_of_reach());
        }
        let mean = self.caller.interpreter.infer().mean_power(&cases, power).map_err(without_bound)?;
        Ok((0..power.ilog2()).fold(Face::Number(mean).plain_number()?, |it, _| Interval::from(it).square_root(8).high))
    }
}

/// Whether it plainly is a sum of counts and whole numbers.
fn is_whole(node: &Node) -> bool {
    match &node.op {
        Op::Constant(face) => face.number().is_ok_and(|number| number.is_whole()),
        Op::Sum | Op::Primitive(Primitive::Total | Primitive::Negate | Primitive::Arithmetic(Operator::Multiply)) => {
            node.parts.iter().all(|part| deep(|| is_whole(part)))
        }
        _ => matches!(node.function(), Some(Function::Read(_) | Function::Size | Function::Streak | Function::Beats)),
    }
}

/// A question is about rolls that were made for the norm alone, so no caller could reply to it.
fn unasked(halt: Halt) -> Halt {
    if matches!(halt, Halt::Ask(_)) { out_of_reach() } else { halt }
}

fn without_bound(halt: Halt) -> Halt {
    let is_fault = |error: &Error| error.is_unanswerable() || error.kind() == ErrorKind::BadInput;
    if matches!(&halt, Halt::Fail(error) if is_fault(error)) { out_of_reach() } else { halt }
}
