//! The interpreter's shortcuts, and those for sums of independent finite totals among them. Tests run with them on and off.

use std::cmp::Ordering;
use std::sync::Arc;

use super::Interpreter;
use crate::chain::Machine;
use crate::dice::terms::{Terms, at_an_end, extreme, signs};
use crate::dice::{Face, Packing, Reading, Totals, count};
use crate::eval::core::{Gather, Node, Op, Primitive};
use crate::eval::model::{Case, Cases, Flow, Halt, Source, Value, World};
use crate::exact::{Map, Odds, Ratio};
use crate::support::stack::deep;
use crate::syntax::tree::{Comparison, End, Function, Operator, VariableId};

/// Beyond this modulus, remainders are no fewer than totals.
const MOST_MODULUS: i64 = 1 << 20;

fn cases(totals: Odds<Ratio>) -> Cases {
    totals.relabel(|total| Value::from(total).alone())
}

impl Interpreter<'_> {
    /// The cases of a node, if there is a quick way to them.
    pub(super) fn shortcut(&self, node: &Node, world: &World) -> Flow<Option<Cases>> {
        if world.is_empty() && !node.is_random {
            return Ok(None);
        }
        match self.compared_reading(node, world)? {
            None if world.is_empty() => self.by_terms(node),
            None => self.scored(node, world),
            cases => Ok(cases),
        }
    }

    fn by_terms(&self, node: &Node) -> Flow<Option<Cases>> {
        let whole = Totals::whole(self.context);
        // What is left of the first operand, and any second one, which go through the primitive itself.
        let (first, second) = match (&node.op, &node.parts[..]) {
            (Op::Let(_), _) if let Some(cases) = self.by_events(node)? => return Ok(Some(cases)),
            (Op::Let(variable), _) => return self.compared_total(*variable, node),
            (Op::Sum, parts) => return self.sum(parts).map(Some),
            (Op::Primitive(Primitive::Total), [Node { op: Op::Roll | Op::Repeat, .. }]) => {
                return Ok(self.terms(node)?.map(|terms| terms.table(whole)).transpose()?.map(cases));
            }
            (Op::Primitive(Primitive::Function(Function::Odd | Function::Even)), [total])
                if let Some(terms) = self.terms(total)? =>
            {
                (terms.remainders(2, self.context)?, None)
            }
            (Op::Primitive(Primitive::Arithmetic(Operator::Modulo)), [total, by])
                if let Op::Constant(Face::Number(by)) = &by.op
                    && let Some(modulus @ 1..MOST_MODULUS) = by.as_i64()
                    && let Some(terms) = self.terms(total)? =>
            {
                (terms.remainders(modulus as u32, self.context)?, Some(by.clone()))
            }
            (Op::Primitive(Primitive::Compare(comparison)), _) if comparison.is_membership() => {
                return self.within_range(node, *comparison == Comparison::In);
            }
            (Op::Primitive(Primitive::Compare(_)), _) if let Some(cases) = self.compared_distance(node)? => {
                return Ok(Some(cases));
            }
            (Op::Primitive(Primitive::Compare(_) | Primitive::Order), [a, b])
                if let Some([a, b]) = self.sides(a, b)? =>
            {
                (at_an_end(&a, &b).map_or_else(|| signs(a, b, self.context), Ok)?, Some(Ratio::ZERO))
            }
            (Op::Primitive(Primitive::Extreme(end)), _) if let Some(cases) = self.ranked(*end, node)? => {
                return Ok(Some(cases));
            }
            (Op::Primitive(Primitive::Extreme(end)), [a, b]) if let Some([a, b]) = self.both(a, b)? => {
                let end = if *end == End::Highest { Ordering::Greater } else { Ordering::Less };
                return Ok(Some(cases(extreme(end, a.table(whole)?, b.table(whole)?))));
            }
            _ => return Ok(None),
        };
        let Op::Primitive(primitive) = &node.op else { return Ok(None) };
        let cases = self.infer().read(cases(first), &mut |first, world| {
            let operands: Vec<Value> = [first.clone()].into_iter().chain(second.clone().map(Value::from)).collect();
            self.apply(primitive, &operands, world)
        });
        cases.map(Some)
    }

    /// The highest or lowest of totals of which several rise without bound. Those make one group, whose order is then
    /// known without comparing them in pairs.
    fn ranked(&self, end: End, node: &Node) -> Flow<Option<Cases>> {
        if node.recurs {
            return Ok(None);
        }
        let (mut open, mut rising, mut finite) = (vec![node], Vec::new(), Vec::new());
        while let Some(part) = open.pop() {
            if matches!(part.op, Op::Primitive(Primitive::Extreme(own)) if own == end) {
                open.extend(part.parts.iter().rev());
            } else if let Some(terms) = self.terms(part)? {
                finite.push(terms);
            } else {
                let cases = self.remembered(part)?;
                let Some(case) = cases.only().filter(|case| matches!(case.value, Value::Open(_))) else {
                    return Ok(None);
                };
                if self.infer().ends(&case.value.amount()?, &case.world)? != Some([true, false]) {
                    return Ok(None);
                }
                rising.push(cases);
            }
        }
        if rising.len() < 2 {
            return Ok(None);
        }
        for terms in finite {
            rising.push(cases(terms.table(Totals::whole(self.context))?));
        }
        let above = if end == End::Highest { 0 } else { rising.len() - 1 };
        let mut group: Map<Arc<Machine>, u64> = Map::default();
        for total in rising {
            *group.entry(self.infer().mixture(total)?.into()).or_default() += 1;
        }
        Ok(Some(Odds::certain(Case::ranked(Source::Totals(group.into_iter().collect()), above))))
    }

    /// Two totals that lie to each other as these do. A positive factor goes over to a side that is just a number.
    fn sides(&self, a: &Node, b: &Node) -> Flow<Option<[Terms; 2]>> {
        for (place, [scaled, bound]) in [[a, b], [b, a]].into_iter().enumerate() {
            let positive = |node: &Node| self.fixed(node).filter(|number| *number > Ratio::ZERO);
            let (total, factor) = match (&scaled.op, &scaled.parts[..]) {
                (Op::Primitive(Primitive::Arithmetic(Operator::Multiply)), [total, by] | [by, total])
                    if let Some(by) = positive(by) =>
                {
                    (total, by)
                }
                (Op::Primitive(Primitive::Arithmetic(Operator::Divide)), [total, by])
                    if let Some(by) = positive(by) =>
                {
                    (total, by.inverse())
                }
                _ => continue,
            };
            if let Some(bound) = self.fixed(bound)
                && let Some(total) = self.terms(total)?
            {
                let mut sides = [total, Terms::Table(Odds::certain(bound / factor))];
                sides.rotate_left(place);
                return Ok(Some(sides));
            }
        }
        self.both(a, b)
    }

    fn both(&self, a: &Node, b: &Node) -> Flow<Option<[Terms; 2]>> {
        let Some(a) = self.terms(a)? else { return Ok(None) };
        Ok(self.terms(b)?.map(|b| [a, b]))
    }

    fn sum(&self, parts: &[Node]) -> Flow<Cases> {
        let (mut finite, mut others) = (Vec::new(), Vec::new());
        for part in parts {
            match self.terms(part)? {
                Some(terms) => finite.push(terms),
                None => others.push(self.eval(part, &World::EMPTY)?),
            }
        }
        let mut finite = cases(Terms::Sum(finite).table(Totals::whole(self.context))?);
        if let Some(tuples) = self.sum_of_tuples(&finite, &others)? {
            return Ok(tuples);
        }
        if !others.is_empty() && others.iter().all(|cases| cases.only().is_some_and(|case| case.value.is_numeric())) {
            // As one unknown, a long table is not copied for every further term.
            let first = others.remove(0);
            finite = self.infer().add_apart(finite, &first).and_then(|sums| self.infer().packed(sums))?;
        }
        others.iter().try_fold(finite, |sums, terms| self.infer().add_apart(sums, terms))
    }

    /// Tables of tuples are packed into numbers, and summed as those are.
    fn sum_of_tuples(&self, first: &Cases, others: &[Cases]) -> Flow<Option<Cases>> {
        if others.len() < 2 || !others.iter().flat_map(Odds::outcomes).all(|case| matches!(case.value, Value::Plain(_)))
        {
            return Ok(None);
        }
        let face = |case: Case| if let Value::Plain(face) = case.value { face } else { unreachable!("all are plain") };
        let tables = Vec::from_iter(others.iter().chain([first]).map(|cases| cases.clone().relabel(face)));
        let faces = Vec::from_iter(tables.iter().map(|table| (table.outcomes().cloned().collect(), 1)));
        let Some(packing) = Packing::new(&faces) else { return Ok(None) };
        let terms = tables.into_iter().map(|table| Terms::Table(table.map(|face| packing.pack(&face))));
        let sums = Terms::Sum(terms.collect()).table(Totals::whole(self.context))?;
        Ok(Some(sums.relabel(|sum| Value::Plain(packing.unpack(&sum)).alone())))
    }

    /// A closed node as terms, if it is finitely many numbers.
    pub(super) fn terms(&self, node: &Node) -> Flow<Option<Terms>> {
        if !self.context.takes_shortcuts() || node.recurs {
            return Ok(None);
        }
        Ok(match (&node.op, &node.parts[..]) {
            (Op::Sum, parts) => {
                let terms = parts.iter().map(|part| deep(|| self.terms(part)));
                terms.collect::<Flow<Option<Vec<Terms>>>>()?.map(Terms::Sum)
            }
            (Op::Primitive(Primitive::Negate), [part]) => {
                deep(|| self.terms(part))?.map(|it| Terms::Negated(it.into()))
            }
            // As a named law with a worked-out chance is, once its recipe has been put in its place.
            (Op::Primitive(Primitive::Total), [Node { op: Op::Let(name), parts, .. }])
                if let [setting, dice @ Node { op: Op::Roll | Op::Repeat, .. }] = &parts[..]
                    && !setting.is_random
                    && let Some(case) = self.eval(setting, &World::EMPTY)?.only() =>
            {
                self.with_values(&[*name], vec![case.value.clone()], || deep(|| self.copies(dice)))?
            }
            (Op::Each(variable, Gather::Total), [source, body])
                if body.is_random && !node.has_rows && !source.is_random && !source.is_subsets() =>
            {
                match deep(|| self.for_each(*variable, source, body))? {
                    None => table(&self.remembered(node)?).map(Terms::Table),
                    terms => terms,
                }
            }
            (Op::Primitive(Primitive::Total), [sum @ Node { op: Op::Sum | Op::Each(_, Gather::Total), .. }]) => {
                deep(|| self.terms(sum))?
            }
            (Op::Primitive(Primitive::Total), [dice @ Node { op: Op::Roll | Op::Repeat, .. }]) => {
                deep(|| self.copies(dice))?
            }
            (Op::Primitive(Primitive::Total), [hand])
                if let Some(totals) = self.totals_of_hand(hand).map_err(|halt| halt.at(node.span))? =>
            {
                Some(Terms::Table(totals))
            }
            _ => table(&self.remembered(node)?).map(Terms::Table),
        })
    }

    /// The terms of a comprehension over known members.
    fn for_each(&self, variable: VariableId, source: &Node, body: &Node) -> Flow<Option<Terms>> {
        let source = self.eval(source, &World::EMPTY)?;
        let Some(members) = source.only().and_then(|case| case.value.handful().as_known().cloned()) else {
            return Ok(None);
        };
        let members = match members.first() {
            Some((first, _)) if !body.uses(variable) => vec![(first.clone(), count(&members))],
            _ => members,
        };
        let mut terms = Vec::new();
        for (member, copies) in members {
            self.context.check()?;
            let Some(term) = self.with_values(&[variable], vec![Value::Plain(member)], || self.terms(body))? else {
                return Ok(None);
            };
            terms.push(Terms::Copies(Odds::certain(copies), term.into()));
        }
        Ok(Some(Terms::Sum(terms)))
    }

    /// Of some dice of one pool, such as those that are kept: straight from its fold, with no world for each total.
    fn totals_of_hand(&self, hand: &Node) -> Flow<Option<Odds<Ratio>>> {
        let cases = self.remembered(hand)?;
        let Some(Case { value: Value::Handful(dice), world }) = cases.only() else { return Ok(None) };
        let is_lone_pool =
            matches!(world.sources(), [source] if matches!(**source, Source::Pool(_))) && world.facts().is_empty();
        if !is_lone_pool || !dice.is_finite() || !dice.less.is_empty() || !world.is_numeric(&dice.finite) {
            return Ok(None);
        }
        let Err(Halt::Ask(question)) = world.observation(Reading::Sum, vec![dice.finite.clone()]) else {
            return Ok(None);
        };
        let totals = self.infer().decide(&question, world)?.relabel(|total| total.number());
        Ok(Some(totals).filter(|totals| totals.outcomes().all(Ratio::is_number)))
    }

    pub(super) fn copies(&self, dice: &Node) -> Flow<Option<Terms>> {
        let (count, die) = (&dice.parts[0], &dice.parts[1]);
        let Some(counts) = self.counts(count)? else { return Ok(None) };
        let each = match (&dice.op, &die.op) {
            (Op::Repeat, _) => self.terms(die)?,
            (_, Op::Primitive(Primitive::Sides))
                if let Some(sides) = self.counts(&die.parts[0])?
                    && let Some(&sides) = sides.only() =>
            {
                Some(Terms::Die(sides))
            }
            _ => self.remembered(die)?.only().and_then(|case| table(case.value.die().single()?)).map(Terms::Table),
        };
        Ok(each.map(|each| Terms::Copies(counts, each.into())))
    }

    /// A closed node as a number of dice or of sides, if it always is one, and not always 0.
    pub(super) fn counts(&self, count: &Node) -> Flow<Option<Odds<u64>>> {
        let Some(counts) = self.terms(count)? else { return Ok(None) };
        let counts = counts.table(Totals::whole(self.context))?;
        let is_count = |count: &Ratio| count.as_i64().is_some_and(|count| (0..1 << 44).contains(&count));
        let are_counts = counts.outcomes().all(is_count) && !counts.only().is_some_and(Ratio::is_zero);
        Ok(are_counts.then(|| counts.relabel(|count| count.as_i64().unwrap_or(0) as u64)))
    }

    /// If the shortcut fails, the long way must not work it out again.
    fn remembered(&self, node: &Node) -> Flow<Cases> {
        self.with_repeating(true, || self.eval(node, &World::EMPTY))
    }
}

fn table(cases: &Cases) -> Option<Odds<Ratio>> {
    let number = |value: &Value| if let Value::Plain(face) = value { face.plain_number().ok() } else { None };
    let rows = cases.rows.iter().map(|(case, weight)| Some((number(&case.value)?, weight.clone())));
    Some(Odds::merged(rows.collect::<Option<Vec<_>>>()?))
}
