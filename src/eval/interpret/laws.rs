//! The laws of means. A mean passes through sums, branches, `let`s and products of independent parts, and so does a
//! variance where the parts are independent. No table is made of what they join.

use super::Interpreter;
use super::numbers::expected;
use crate::dice::terms::Terms;
use crate::dice::{Reading, Test, mean};
use crate::eval::core::{Node, Op, Primitive, Want};
use crate::eval::model::{Case, Cases, Flow, Halt, Value, World};
use crate::exact::{Mass, Odds, Ratio};
use crate::support::error::Span;
use crate::support::stack::deep;
use crate::syntax::tree::{Function, Operator};

/// The means of the powers 0, 1 and perhaps 2 of a total. Where `given` rules an outcome out, all three count as 0.
pub type Moments = Vec<Ratio>;

impl Interpreter<'_> {
    /// Whether a law would spare any work.
    pub(super) fn has_law(&self, node: &Node) -> bool {
        use Function::*;
        let is_random = || node.is_random || node.free.iter().any(|&free| self.core.wants[free] >= Want::Dice);
        match &node.op {
            _ if node.has_rows => false,
            Op::Let(_) | Op::If | Op::Choose => node.parts[node.branches()].iter().any(|it| deep(|| self.has_law(it))),
            Op::Primitive(Primitive::Total | Primitive::Negate) => deep(|| self.has_law(&node.parts[0])),
            Op::Sum | Op::Primitive(Primitive::Arithmetic(Operator::Multiply | Operator::Divide)) => is_random(),
            Op::Primitive(Primitive::Arithmetic(Operator::Power)) => is_square(node) && is_random(),
            Op::Call(recipe, _) => !self.core.recipes[*recipe].recursive,
            Op::Variable(_) => is_random(),
            Op::Roll | Op::Repeat | Op::Primitive(Primitive::Keep(..) | Primitive::Drop(_)) => true,
            Op::Primitive(Primitive::Function(function)) => {
                matches!(
                    function,
                    Poisson | Product | Size | Highest | Lowest | Draw | Pool | Read(Reading::Distinct | Reading::Sets)
                )
            }
            _ => false,
        }
    }

    /// Up to the power `order`, given the facts in `world`.
    pub(super) fn moments(&self, node: &Node, order: usize, world: &World) -> Flow<Moments> {
        let work = |world: &World| {
            if self.has_law(node) {
                deep(|| self.by_law(node, order, world))
            } else {
                self.by_cases(self.eval(node, world)?, order)
            }
        };
        if !self.is_closed(node) {
            return work(world);
        }
        if !(node.is_random && self.repeating.get()) {
            return work(&World::EMPTY);
        }
        let key = (node.id, order, node.free.iter().map(|&free| self.get(free)).collect());
        self.moments.get_or(key, &self.journal, &|_| work(&World::EMPTY))
    }

    fn by_law(&self, node: &Node, order: usize, world: &World) -> Flow<Moments> {
        let of = |part: &Node| self.moments(part, order, world);
        let here = |moments: Flow<Moments>| located(moments, node.span);
        match (&node.op, &node.parts[..]) {
            (Op::Let(variable), [roll, body]) => self.average(self.eval_for(*variable, roll, world)?, &|case| {
                self.with_values(&[*variable], vec![case.value], || self.moments(body, order, &case.world))
            }),
            (Op::If, [condition, branches @ ..]) => self.average(self.eval(condition, world)?, &|case| {
                self.moments(&branches[usize::from(!case.value.truth()?)], order, &case.world)
            }),
            (Op::Choose, parts) => {
                let (weights, branches) = parts.split_at(parts.len() / 2);
                let picks = self.with_operands(weights, world, &mut |weights, world| {
                    Ok(self.picks(weights, world)?.relabel(|pick| Value::from(Ratio::from(pick as u64)).within(world)))
                });
                self.average(located(picks, node.span)?, &|Case { value, world }| {
                    let pick = world.number(&value)?.as_i64().expect("a place is small");
                    self.moments(&branches[pick as usize], order, &world)
                })
            }
            (Op::Call(recipe, _), parts) => {
                let recipe = &self.core.recipes[*recipe];
                let argument =
                    |place: usize, world: &World| self.eval_for(recipe.parameters[place], &parts[place], world);
                self.average(self.operands(parts.len(), world, &argument)?, &|(arguments, world)| {
                    self.with_values(&recipe.parameters, arguments, || self.moments(&recipe.body, order, &world))
                })
            }
            (Op::Primitive(Primitive::Total), [part]) => of(part),
            (Op::Primitive(Primitive::Negate), [part]) => {
                Ok(product(here(of(part))?, &powers(&Ratio::whole(-1), order)))
            }
            (Op::Sum, parts) if order == 1 || self.are_independent(parts, world) => {
                here(parts.iter().try_fold(powers(&Ratio::ZERO, order), |sums, part| Ok(sum(&sums, &of(part)?))))
            }
            (Op::Primitive(Primitive::Arithmetic(Operator::Power)), [base, _]) if order == 1 => {
                Ok(vec![Ratio::ONE, here(self.moments(base, 2, world))?.swap_remove(2)])
            }
            (Op::Primitive(Primitive::Arithmetic(Operator::Multiply)), parts @ [a, b])
                if self.are_independent(parts, world) =>
            {
                Ok(product(here(of(a))?, &here(of(b))?))
            }
            (Op::Primitive(Primitive::Arithmetic(Operator::Divide)), parts @ [a, b])
                if self.are_independent(parts, world) =>
            {
                let mut invert =
                    |b: &Value, world: &World| self.arithmetic(Operator::Divide, &Ratio::ONE.into(), b, world);
                let (a, inverses) = (here(of(a))?, self.infer().read(self.eval(b, world)?, &mut invert));
                Ok(product(a, &self.by_cases(located(inverses, node.span)?, order)?))
            }
            (Op::Repeat, [count, each])
                if self.is_closed(node)
                    && let Some(counts) = self.count_moments(count)? =>
            {
                Ok(copies(counts, &of(each)?))
            }
            (Op::Roll, [count, die])
                if self.is_closed(node)
                    && is_poisson(count)
                    && self.eval(die, &World::EMPTY)?.only().is_some()
                    && let Some(counts) = self.count_moments(count)? =>
            {
                Ok(copies(counts, &self.by_cases(self.eval(&Node::one_of(die), world)?, order)?))
            }
            (
                Op::Primitive(Primitive::Function(Function::Product)),
                [dice @ Node { op: Op::Roll | Op::Repeat, .. }],
            ) if self.is_closed(node)
                && let Some(Terms::Copies(counts, each)) = self.copies(dice)?
                && !self.core.reaches([dice], |it| matches!(it.op, Op::Primitive(Primitive::Rework(_)))) =>
            {
                let [mean, variance] = each.moments();
                let each = [Ratio::ONE, mean.clone(), variance + mean.pow(2)];
                let raised = |moment: &Ratio, count: u64| {
                    self.arithmetic(Operator::Power, &moment.clone().into(), &Ratio::from(count).into(), world)
                };
                here(self.average(counts, &|count| {
                    each[..=order].iter().map(|it| world.number(&raised(it, count)?)).collect()
                }))
            }
            (Op::Primitive(Primitive::Function(Function::Poisson)), [mean]) if order <= 2 => {
                let means = self.infer().observe(self.eval(mean, world)?, &mut |mean, world| world.number(mean))?;
                here(self.average(means, &|mean| {
                    self.assume(expected(&mean)?, false);
                    Ok([Ratio::ONE, mean.clone(), &mean + mean.pow(2)][..=order].to_vec())
                }))
            }
            (Op::Roll, _)
                if self.is_closed(node)
                    && let Some(terms) = self.copies(node)? =>
            {
                let [mean, variance] = terms.moments();
                Ok([Ratio::ONE, mean.clone(), variance + mean.pow(2)][..=order].to_vec())
            }
            (
                Op::Primitive(primitive @ Primitive::Function(function @ (Function::Size | Function::Read(_)))),
                parts,
            ) if order == 1 => {
                let reading = if let Function::Read(reading) = function { *reading } else { Reading::Size };
                let means = self.with_operands(parts, world, &mut |operands, world| {
                    Ok(match self.mean_reading(reading, &operands[0], world)? {
                        Some(mean) => mean.certain(world),
                        None => self.apply(primitive, operands, world)?.certain(world),
                    })
                });
                self.by_cases(located(means, node.span)?, order)
            }
            _ => self.by_cases(self.eval(node, world)?, order),
        }
    }

    /// The mean and the variance of a closed node, if it always is a number of dice.
    fn count_moments(&self, count: &Node) -> Flow<Option<[Ratio; 2]>> {
        if is_poisson(count) {
            let moments = self.moments(count, 2, &World::EMPTY)?;
            return Ok(Some([moments[1].clone(), &moments[2] - moments[1].pow(2)]));
        }
        Ok(self.counts(count)?.map(|counts| Terms::Table(counts.relabel(Ratio::from)).moments()))
    }

    fn by_cases(&self, cases: Cases, order: usize) -> Flow<Moments> {
        if let Some(number) = cases.only().and_then(|case| case.value.as_number()) {
            return Ok(powers(number, order));
        }
        let (mut cases, allowed) = cases.only_where(|case| case.value != Value::Rejected);
        if cases.rows.is_empty() {
            return Ok(vec![Ratio::ZERO; order + 1]);
        }
        let mut moments = vec![allowed];
        if cases.outcomes().any(|case| matches!(case.value, Value::Handful(_))) {
            cases = self.infer().read(cases, &mut |value, world| {
                let mean = if order == 1 { self.mean_reading(Reading::Sum, value, world)? } else { None };
                mean.map_or_else(|| world.total(value), Ok)
            })?;
        }
        for power in 1..=order {
            moments.push(&moments[0] * self.infer().mean_power(&cases, power)?);
        }
        Ok(moments)
    }

    /// The mean of a reading of finitely many dice, where it needs no fold.
    fn mean_reading(&self, reading: Reading, value: &Value, world: &World) -> Flow<Option<Value>> {
        let Value::Handful(handful) = value else { return Ok(None) };
        if !handful.is_finite() || !handful.less.is_empty() {
            return Ok(None);
        }
        let pools = |sources: &[usize]| world.unseen_pools(sources);
        Ok(mean(reading, &handful.finite, &Test::all([]), &pools, self.context)?.map(Value::from))
    }

    fn average<T>(&self, odds: Odds<T>, moments: &dyn Fn(T) -> Flow<Moments>) -> Flow<Moments> {
        let (repeating, mut sums) = (self.repeating.get() || odds.rows.len() > 1, Vec::new());
        for (outcome, weight) in odds.rows {
            self.context.check()?;
            let moments = self.with_repeating(repeating, || moments(outcome))?;
            sums.resize(moments.len(), Mass::ZERO);
            for (sum, moment) in sums.iter_mut().zip(moments) {
                sum.add(Mass { numerator: moment.numerator() * &weight, denominator: moment.denominator().clone() });
            }
        }
        Ok(sums.into_iter().map(|sum| Ratio::new(&sum.numerator, &(sum.denominator * &odds.total))).collect())
    }

    /// Whether no two of them see the same hidden roll, or rolls that facts tie together.
    fn are_independent(&self, parts: &[Node], world: &World) -> bool {
        let mut seen = vec![false; world.len()];
        parts.iter().all(|part| {
            let tied = world.tied_to(part.free.iter().flat_map(|&free| self.get(free).sources()));
            seen.iter_mut().zip(tied).all(|(seen, tied)| !tied || !std::mem::replace(seen, true))
        })
    }
}

/// Whether it is a `Poisson`, or a sum of several.
fn is_poisson(count: &Node) -> bool {
    match count.op {
        Op::Sum | Op::Primitive(Primitive::Total) => count.parts.iter().all(|part| deep(|| is_poisson(part))),
        _ => count.function() == Some(Function::Poisson),
    }
}

fn is_square(power: &Node) -> bool {
    matches!(&power.parts[1].op, Op::Constant(face) if face.number().is_ok_and(|it| it == Ratio::whole(2)))
}

/// An error belongs to the operation that met it.
fn located<T>(result: Flow<T>, span: Span) -> Flow<T> {
    result.map_err(|halt: Halt| halt.at(span))
}

fn powers(number: &Ratio, order: usize) -> Moments {
    [Ratio::ONE].into_iter().chain((1..=order as i64).map(|power| number.pow(power))).collect()
}

fn product(a: Moments, b: &Moments) -> Moments {
    a.into_iter().zip(b).map(|(a, b)| a * b).collect()
}

fn sum(a: &Moments, b: &Moments) -> Moments {
    let mut sum = vec![Ratio::ONE, &a[1] + &b[1]];
    if a.len() > 2 {
        sum.push(&a[2] + Ratio::whole(2) * &a[1] * &b[1] + &b[2]);
    }
    sum
}

/// Of the sum of a random number of independent copies, by Wald's identities.
fn copies([count, spread]: [Ratio; 2], each: &Moments) -> Moments {
    let mut sum = vec![Ratio::ONE, &count * &each[1]];
    let pairs = spread + count.pow(2) - &count;
    if each.len() > 2 {
        sum.push(count * &each[2] + pairs * each[1].pow(2));
    }
    sum
}
