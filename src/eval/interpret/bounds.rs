//! Totals and readings that are only compared with numbers, and so need be known only by the side that they lie on.

use super::Interpreter;
use crate::dice::terms::{Terms, signs};
use crate::dice::{Observation, Rate, Reading};
use crate::eval::core::{EntryForm, Node, Op, Primitive};
use crate::eval::model::{Cases, Flow, Value, World};
use crate::exact::{Odds, Ratio, Weight};
use crate::support::stack::deep;
use crate::syntax::tree::{Function, VariableId};

/// A total with fewer values than this for each bound is as quickly listed.
const VALUES_A_BOUND: u128 = 100;

impl Interpreter<'_> {
    /// The cases of a comparison of a count or a pattern with a whole number.
    pub(super) fn compared_reading(&self, node: &Node, world: &World) -> Flow<Option<Cases>> {
        let Some(comparison) = node.ordering() else { return Ok(None) };
        let read = |side: usize| {
            let reader = node.parts[side].totalled()?;
            let reading = match reader.function()? {
                Function::Size => Reading::Size,
                Function::Read(
                    reading @ (Reading::Distinct | Reading::Sets | Reading::LargestSet | Reading::LongestStraight),
                ) => reading,
                _ => return None,
            };
            Some((side, reading, reader))
        };
        let Some((side, reading, reader)) = read(0).or_else(|| read(1)) else { return Ok(None) };
        let is_pool = |source| world.pool(source).is_some();
        let is_hidden = (0..world.len()).any(is_pool) && !self.is_closed(reader);
        if node.recurs || !(is_hidden || reading == Reading::LargestSet) {
            return Ok(None);
        }
        let Some(bound) = self.fixed(&node.parts[1 - side]).and_then(|bound| i32::try_from(bound.as_i64()?).ok())
        else {
            return Ok(None);
        };
        let holds = |value: &Value, world: &World| {
            let mut sides = [value, &Ratio::whole(bound.into()).into()];
            sides.rotate_left(side);
            self.compare(comparison, sides[0], sides[1], world)
        };
        // The numbers beside the bound stand for all beyond them, unless the bound itself can.
        let verdict = |number: i64| holds(&Ratio::whole(number).into(), world);
        let (mut window, on_the_bound) = ([i64::from(bound); 2], verdict(bound.into())?);
        for (end, step) in window.iter_mut().zip([-1, 1]) {
            *end += if verdict(*end + step)? == on_the_bound { 0 } else { step };
        }
        let cases = self.with_operands(&reader.parts, world, &mut |operands, world| {
            let value = match (&operands[0], &reader.op) {
                (handful, _) if world.can_score(handful, Rate { die: 1, pip: 0 }) => {
                    let whole = Observation::of(reading, vec![handful.handful().finite.clone()]);
                    world.observe_within(whole, window).map(|reply| reply.number().into())
                }
                (_, Op::Primitive(primitive)) => self.apply(primitive, operands, world),
                _ => unreachable!("a reading is a primitive"),
            };
            Ok(Value::from(holds(&value.map_err(|halt| halt.at(reader.span))?, world)?).certain(world))
        });
        cases.map(Some)
    }

    /// The cases of a closed `let` whose total has many values, but is only compared with a few numbers. One value
    /// stands for each stretch between those.
    pub(super) fn compared_total(&self, variable: VariableId, node: &Node) -> Flow<Option<Cases>> {
        let (roll, body) = (&node.parts[0], &node.parts[1]);
        let Some(bounds) = self.bounds_on(variable, node).filter(|_| !roll.recurs) else { return Ok(None) };
        let terms = match roll.op {
            Op::Roll => self.copies(roll)?,
            Op::Sum | Op::Primitive(Primitive::Total) => self.terms(roll)?,
            _ => None,
        };
        let Some(terms) = terms.filter(|terms| terms.pips_of_dice() > VALUES_A_BOUND * bounds.len() as u128) else {
            return Ok(None);
        };
        let body = |total: Ratio| self.with_values(&[variable], vec![total.into()], || self.eval(body, &World::EMPTY));
        self.each(self.stretches(&terms, bounds)?, body).map(Some)
    }

    /// `abs(x - y) <= 5`, where the difference has many values.
    pub(super) fn compared_distance(&self, node: &Node) -> Flow<Option<Cases>> {
        let distance =
            |side: usize| Some(node.parts[side].totalled()?).filter(|it| it.function() == Some(Function::Abs));
        let Some((side, distance)) = (0..2).find_map(|side| Some((side, distance(side)?))) else { return Ok(None) };
        let (Some(comparison), Some(bound)) = (node.ordering(), self.fixed(&node.parts[1 - side])) else {
            return Ok(None);
        };
        let Some(terms) = self.terms(&distance.parts[0])?.filter(|it| it.pips_of_dice() > 2 * VALUES_A_BOUND) else {
            return Ok(None);
        };
        let holds =
            |total: Ratio| comparison.holds(if side == 0 { total.abs().cmp(&bound) } else { bound.cmp(&total.abs()) });
        Ok(Some(self.stretches(&terms, vec![-&bound, bound.clone()])?.map(|total| Value::from(holds(total)).alone())))
    }

    /// The total as each of these bounds, and as one value for each stretch that they leave.
    fn stretches(&self, terms: &Terms, mut bounds: Vec<Ratio>) -> Flow<Odds<Ratio>> {
        bounds.sort();
        bounds.dedup();
        let (mut stretches, mut so_far, mut all) = (Vec::new(), Weight::ZERO, Weight::ONE);
        for (place, bound) in bounds.iter().enumerate() {
            let [below, at, total] = self.ways_around(terms, bound)?;
            let before = place.checked_sub(1).map_or(bound - Ratio::whole(2), |earlier| bounds[earlier].clone());
            stretches.extend([((before + bound) / Ratio::whole(2), &below - so_far), (bound.clone(), at.clone())]);
            (so_far, all) = (below + at, total);
        }
        stretches.push((&bounds[bounds.len() - 1] + Ratio::ONE, all - so_far));
        Ok(Odds::distinct(stretches))
    }

    /// The numbers that the body of a `let` compares its variable with, if it does nothing else with it.
    pub fn bounds_on(&self, variable: VariableId, node: &Node) -> Option<Vec<Ratio>> {
        let mut bounds = Vec::new();
        self.find_bounds(variable, &node.parts[1], node, &mut bounds).map(|()| bounds)
    }

    /// `total in 2..5`, from how a total with many values lies to the two ends.
    pub(super) fn within_range(&self, node: &Node, is_wanted: bool) -> Flow<Option<Cases>> {
        let range = &node.parts[1];
        let range =
            if let (Some(Function::Pool), [only]) = (range.function(), &range.parts[..]) { only } else { range };
        let (Op::Primitive(Primitive::Copies(EntryForm { range: true, weighted: false })), [low, high]) =
            (&range.op, &range.parts[..])
        else {
            return Ok(None);
        };
        let end = |end: &Node| self.fixed(end).filter(Ratio::is_whole);
        let Some((low, high)) = end(low).zip(end(high)).filter(|(low, high)| low <= high) else { return Ok(None) };
        let is_quicker = |terms: &Terms| terms.is_whole() && terms.pips_of_dice() > 2 * VALUES_A_BOUND;
        let Some(terms) = self.terms(&node.parts[0])?.filter(is_quicker) else { return Ok(None) };
        let [before, _, all] = self.ways_around(&terms, &low)?;
        let inside = self.ways_around(&terms, &(high + Ratio::ONE))?[0].clone() - before;
        let truths = Odds::distinct([(is_wanted, inside.clone()), (!is_wanted, all - inside)]);
        Ok(Some(truths.relabel(|truth| Value::from(truth).alone())))
    }

    /// The ways for a total to lie below a number, to equal it, and to come out at all. The last is the same for every number.
    fn ways_around(&self, terms: &Terms, bound: &Ratio) -> Flow<[Weight; 3]> {
        let sides = signs(terms.clone(), Terms::Table(Odds::certain(bound.clone())), self.context)?;
        let ways =
            |sign| sides.rows.iter().find(|row| row.0 == Ratio::whole(sign)).map_or(Weight::ZERO, |row| row.1.clone());
        Ok([ways(-1), ways(0), sides.total.clone()])
    }

    /// Notes what the variable is compared with, if `node` does nothing else with it. It lies within `outer`.
    fn find_bounds(&self, variable: VariableId, node: &Node, outer: &Node, bounds: &mut Vec<Ratio>) -> Option<()> {
        let is_it = |side: &Node| side.totalled().is_some_and(|it| it.is_variable(variable));
        if node.ordering().is_some()
            && let Some(side) = node.parts.iter().position(is_it)
        {
            let bound = Some(&node.parts[1 - side]).filter(|bound| bound.free.iter().all(|&free| outer.uses(free)))?;
            bounds.push(self.plain(bound)?);
            return Some(());
        }
        let mut users = node.parts.iter().filter(|part| part.uses(variable)).peekable();
        match node.op {
            // An inlined recipe may bind a name that the bounds use.
            Op::Let(inner) | Op::Each(inner, _) if outer.uses(inner) => None,
            Op::Until(..) | Op::Statistic(..) | Op::Over(..) => None,
            _ if users.peek().is_none() => None,
            _ => users.try_for_each(|part| deep(|| self.find_bounds(variable, part, outer, bounds))),
        }
    }

    /// The value of a node that rolls nothing, if it is a number. An error is left for when its turn comes.
    pub fn fixed(&self, node: &Node) -> Option<Ratio> {
        if self.has_letters() { None } else { self.plain(node) }
    }

    /// The same, also among symbols.
    fn plain(&self, node: &Node) -> Option<Ratio> {
        if node.is_random || node.recurs || !node.free.iter().all(|&free| self.holds_number(free)) {
            return None;
        }
        self.eval(node, &World::EMPTY).ok()?.only()?.value.as_number().filter(|it| it.is_number()).cloned()
    }
}
