//! The value of a node on one path. Whatever the interpreter can evaluate is left to it.

use super::law::{self, Laws, Measure};
use super::path::Path;
use super::tracer::numbers;
use super::{Break, Traced, stuck};
use crate::dice::{Face, gather};
use crate::eval::core::{Gather, Node, Op, Primitive, Want};
use crate::eval::model::{Halt, Handful, Value, World, add};
use crate::exact::Ratio;
use crate::support::error::Cause;
use crate::support::stack::deep;
use crate::syntax::tree::{Statistic, VariableId};

impl Path<'_> {
    pub fn eval(&mut self, node: &Node, want: Want) -> Traced<Value> {
        let (tracer, want) = (self.scope.tracer, if node.is_total() { Want::Total } else { want.max(Want::Total) });
        let value = deep(|| {
            if let Some(value) = self.interpreted(node, want)? {
                return Ok(value);
            } else if tracer.wholes.borrow().get(&node.id) == Some(&true) && !self.is_running(node) {
                let laws = self.apart(node, "whole", &mut |path| path.whole(node))?;
                return self.draw_from(&laws);
            }
            let value = self.by_parts(node, want)?;
            if want == Want::Total { self.total(value) } else { Ok(value) }
        });
        match value {
            Err(Break::Stuck(_)) if want == Want::Total && tracer.takes_whole(node, &self.scope) => Err(Break::Again),
            value => value.map_err(|stop| stop.at(node.span)),
        }
    }

    pub fn number(&mut self, node: &Node) -> Traced<Ratio> {
        Ok(self.eval(node, Want::Total)?.amount()?.constant)
    }

    pub fn operands(&mut self, parts: &[Node], want: Want) -> Traced<Vec<Value>> {
        parts.iter().map(|part| self.eval(part, want)).collect()
    }

    pub fn with<T>(&mut self, names: &[VariableId], values: Vec<Value>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scope.tracer.interpreter.with_values(names, values, || work(self))
    }

    /// The laws that `work` finds for the node on its own, with its variables held at their values.
    pub fn apart(
        &mut self,
        node: &Node,
        kind: &'static str,
        work: &mut dyn FnMut(&mut Self) -> Traced<Laws>,
    ) -> Traced<Laws> {
        let (tracer, mut values) = (self.scope.tracer, Vec::new());
        for &free in &node.free {
            values.push(self.listed(tracer.interpreter.get(free))?);
        }
        self.with(&node.free, values.clone(), |path| {
            tracer.remembered(&path.inner(), (kind, node.id), values, &mut || work(path))
        })
    }

    /// Of the node's total, with the means of its powers up to `order`.
    pub fn laws_of(&self, node: &Node, order: usize, last: &dyn Fn(&mut Path, Value) -> Traced<Value>) -> Traced<Laws> {
        let scope = self.inner();
        let laws = scope.add_up(&mut |path| {
            let value = path.eval(node, Want::Total).and_then(|value| last(path, value))?;
            let mut law = path.measured(value, &[])?;
            law.retain(|measure, _| !matches!(measure, Measure::Power(power) if *power > order));
            Ok(law)
        });
        match laws {
            Err(Break::Stuck(_)) if scope.tracer.takes_whole(node, &scope) => Err(Break::Again),
            laws => laws.map_err(|stop| stop.at(node.span)),
        }
    }

    fn whole(&mut self, node: &Node) -> Traced<Laws> {
        let sites = self.scope.tracer.sites_in(node);
        let (untils, counts): (Vec<&Node>, Vec<&Node>) =
            sites.into_iter().partition(|site| matches!(site.op, Op::Until(..)));
        let laws = if counts.is_empty() { Err(Break::Impossible) } else { self.by_generating_function(node, &counts) };
        match (laws, untils.first()) {
            (Err(Break::Stuck(_) | Break::Impossible), Some(until)) => self.inner().by_rolls(node, until),
            (laws, _) => laws,
        }
    }

    fn interpreted(&mut self, node: &Node, want: Want) -> Traced<Option<Value>> {
        let (tracer, interpreter) = (self.scope.tracer, self.scope.tracer.interpreter);
        let values = Vec::from_iter(node.free.iter().map(|&free| interpreter.get(free)));
        let is_traced =
            |value: &Value| matches!(value, Value::StandIn(_)) || numbers(value).iter().any(|it| tracer.is_rolled(it));
        let stays_letters = !self.scope.lists_dice && want == Want::Total && is_sum_of_dice(node);
        if !node.is_random || node.recurs || stays_letters || is_die(node) || values.iter().any(is_traced) {
            return Ok(None);
        }
        let key = (node.id, want, values);
        let known = tracer.interpreted.borrow().get(&key).cloned();
        let law = known.map_or_else(
            || {
                let (law, findings) = interpreter.journal.apart(|| {
                    law::of_cases(
                        interpreter,
                        interpreter.eval_wanted(want, node, &World::EMPTY)?,
                        want,
                        tracer.order.get(),
                    )
                });
                match law.map_err(Halt::into_error) {
                    Err(error) if error.is_unanswerable() && error.cause() != Some(Cause::NeverStops) => Ok(None),
                    law => law.inspect(|_| interpreter.journal.enter(&findings)).map(Some),
                }
            },
            Ok,
        )?;
        let value = law.as_ref().map(|law| self.draw(law));
        tracer.interpreted.borrow_mut().insert(key, law);
        value.transpose()
    }

    fn by_parts(&mut self, node: &Node, want: Want) -> Traced<Value> {
        let (interpreter, parts) = (self.scope.tracer.interpreter, &node.parts[..]);
        if let Some(total) = self.of_copies(node, want)? {
            return Ok(total);
        }
        match &node.op {
            Op::Constant(face) => Ok(Value::Plain(face.clone())),
            Op::Variable(variable) | Op::Symbol(variable) => Ok(interpreter.get(*variable)),
            Op::Rejected => Ok(Value::Rejected),
            Op::Let(variable) => {
                let value = self.eval(&parts[0], interpreter.core.wants[*variable])?;
                self.with(&[*variable], vec![value], |path| path.eval(&parts[1], want))
            }
            Op::If => {
                let holds = self.eval(&parts[0], Want::Total)?.truth()?;
                self.eval(&parts[2 - usize::from(holds)], want)
            }
            Op::Choose => {
                let (weights, branches) = parts.split_at(parts.len() / 2);
                let weights = weights.iter().map(|weight| self.number(weight)).collect::<Traced<Vec<_>>>()?;
                let place = self.pick(&weights)?;
                self.eval(&branches[place], want)
            }
            Op::Sum => {
                parts.iter().try_fold(Ratio::ZERO.into(), |sum, part| Ok(add(&sum, &self.eval(part, Want::Total)?)?))
            }
            Op::Primitive(Primitive::Total) => self.eval(&parts[0], Want::Total),
            Op::Primitive(_) if let Some(truth) = self.repeats_previous(node)? => Ok(truth.into()),
            Op::Primitive(_) if let Some(truth) = self.has_remainder(node)? => Ok(truth.into()),
            Op::Primitive(primitive) => {
                let value = self.operands(parts, Want::Order).and_then(|operands| self.apply(primitive, operands));
                if let (Err(Break::Stuck(_)), Some(_)) = (&value, self.bound_of(node)) {
                    self.scope.tracer.sites.borrow_mut().insert(node.id);
                }
                value
            }
            Op::Roll | Op::Repeat => self.roll(node),
            Op::Member => Ok(Value::Handful(self.eval(&parts[0], Want::Total)?.handful())),
            Op::Each(variable, gather) => self.comprehension(node, *variable, *gather),
            Op::Until(variable, condition) => self.next_roll(node, *variable, condition),
            Op::Call(recipe, _) => {
                let (definition, mut arguments) = (&interpreter.core.recipes[*recipe], Vec::new());
                for (part, parameter) in parts.iter().zip(&definition.parameters) {
                    arguments.push(self.eval(part, interpreter.core.wants[*parameter])?);
                }
                match definition.recursive {
                    true if want > Want::Total && definition.gives_dice() => {
                        Err(stuck("this recipe gives several dice"))
                    }
                    true => self.call(*recipe, arguments),
                    false => self.with(&definition.parameters, arguments, |path| path.eval(&definition.body, want)),
                }
            }
            Op::Statistic(Statistic::Quantile, _) => Err(stuck("a quantile is no sum")),
            Op::Statistic(statistic, subject) => self.statistic(*statistic, subject),
            Op::DieOf | Op::Stops | Op::Over(..) => Err(stuck("this needs a number where a symbol stands")),
        }
    }

    fn statistic(&mut self, statistic: Statistic, subject: &Node) -> Traced<Value> {
        let (tracer, order) = (self.scope.tracer, 1 + usize::from(statistic == Statistic::Variance));
        tracer.insist_on_order(order, tracer.order.get())?;
        if statistic == Statistic::Mean
            && matches!(subject.op, Op::Sum)
            && subject.parts.iter().filter(|it| it.is_random).count() > 1
        {
            return subject
                .parts
                .iter()
                .try_fold(Ratio::ZERO.into(), |sum, it| Ok(add(&sum, &self.statistic(statistic, it)?)?));
        }
        let checked = |_: &mut Path, value: Value| match statistic {
            Statistic::Chance if value != Value::Rejected => Ok(value.truth()?.into()),
            _ if value.length().is_some() => Err(stuck("take the mean of each part of a tuple")),
            _ => Ok(value),
        };
        let laws = self.apart(subject, "statistic", &mut |path| path.laws_of(subject, order, &checked))?;
        let law = self.enter(&laws)?;
        let allowed = law::allowed(law)?;
        let moment =
            |power| Traced::Ok(law::moment(law, power)?.ok_or_else(|| stuck("its variance is not known"))? / &allowed);
        Ok(if order == 1 { moment(1)? } else { moment(2)? - moment(1)?.pow(2) }.into())
    }

    fn comprehension(&mut self, node: &Node, variable: VariableId, kind: Gather) -> Traced<Value> {
        if node.parts[0].is_subsets() {
            return Err(stuck("subsets need dice with numbers for faces"));
        }
        let (source, mut made) = (self.eval(&node.parts[0], Want::Dice)?, Vec::new());
        for member in self.faces(source)? {
            let more =
                self.with(&[variable], vec![Value::Plain(member)], |path| path.eval(&node.parts[1], Want::Dice))?;
            made.extend(self.faces(more)?);
        }
        match kind {
            Gather::Total => self.total(handful(made)),
            Gather::End(end) => self.kept(handful(made), end, 1),
            Gather::Dice | Gather::Faces => Ok(handful(made)),
        }
    }
}

pub fn handful(faces: impl IntoIterator<Item = Face>) -> Value {
    Handful::known(gather(faces.into_iter().map(|face| (face.member(), 1)))).into()
}

fn is_die(node: &Node) -> bool {
    matches!(node.op, Op::Primitive(Primitive::Sides | Primitive::Faces(_)))
}

/// Whether all that it rolls is added up.
fn is_sum_of_dice(node: &Node) -> bool {
    match node.op {
        Op::Roll => matches!(node.parts[1].op, Op::Primitive(Primitive::Sides)),
        Op::Sum | Op::Primitive(Primitive::Total | Primitive::Negate) => {
            node.parts.iter().all(|it| deep(|| is_sum_of_dice(it)))
        }
        _ => !node.is_random,
    }
}
