//! Lays out a system along its counter. Its rules change only near a few *walls*, which are numbers or formulas. The places
//! there get an equation each, and one *stretch* between two walls gets a recurrence. A counter that moves only
//! one way may go on through further stretches.

use indexmap::IndexSet;

use super::law::Law;
use super::path::{Cell, Path};
use super::system::System;
use super::{Break, Traced, no_formula, stuck};
use crate::exact::{Letter, Map, Ratio, solve_rows};
use crate::support::error::Cause;
use crate::symbolic::Meaning;
use crate::symbolic::region::Fact;

const MOST_POINTS: usize = 400;
/// Changes that lie further apart are two walls, unless the counter passes one of them.
const NEAR: i64 = 6;

/// A function at one place.
pub type Point = (usize, Ratio);

/// With its distance from the counter, unless it is fixed.
type Move = (Point, Option<i64>);

#[derive(Default)]
pub struct Layout {
    /// The stretch's least place and its greatest, where it has them.
    pub ends: Option<[Option<Ratio>; 2]>,
    /// Whether it is left downwards, and upwards.
    pub moves: [bool; 2],
    /// In the counter, for the functions that are needed in the stretch.
    pub rules: Map<usize, Ratio>,
    /// For the points outside it.
    pub equations: Map<Point, Ratio>,
    /// The points at which the recurrence's solution gives the value: those inside, and those just outside.
    pub ties: IndexSet<Point>,
    /// The points in further stretches, which still need their equations.
    pub ahead: IndexSet<Point>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    /// Each change of the rules is a wall of its own.
    OneWay,
    /// Changes that lie close are one wall, and so many more places on each side of it get equations.
    Grouped { margin: i64 },
}

/// The rules change at places from `base + least` to `base + most`: each there differs from that one place lower.
#[derive(Clone)]
struct Wall {
    base: Ratio,
    least: i64,
    most: i64,
}

pub struct Surveyor<'s, 'a> {
    path: &'s mut Path<'a>,
    system: &'s System,
    walls: Vec<Wall>,
    spacing: Spacing,
    /// Whether the counter's remainder, or a multiple of it, decides a step anywhere.
    is_irregular: bool,
    layout: Layout,
    /// A place in the stretch.
    inner: Ratio,
}

impl Path<'_> {
    /// The unknowns in a formula, with their letters.
    pub fn points_in(&self, formula: &Ratio) -> Vec<(Letter, Point)> {
        let alphabet = self.scope.tracer.alphabet();
        let point = |letter: Letter| match &alphabet.meanings[letter] {
            Meaning::Function(function, place) => Some((letter, (*function, place.clone()))),
            _ => None,
        };
        formula.letters().into_iter().filter_map(point).collect()
    }

    pub fn moves_one_way(&self, system: &System) -> bool {
        let laws = system.states.iter().flat_map(|state| state.laws.iter()).flat_map(|cell| &cell.value);
        let points = laws.flat_map(|law| law.values()).flat_map(|term| self.points_in(term));
        let steps = points.map(|(_, (_, place))| (place - Ratio::letter(system.counter)).as_i64());
        let Some(steps) = steps.collect::<Option<Vec<i64>>>() else { return false };
        steps.iter().any(|&step| step < 0) != steps.iter().any(|&step| step > 0)
    }
}

impl<'s, 'a> Surveyor<'s, 'a> {
    /// All that the values at these points depend on.
    pub fn layout(path: &'s mut Path<'a>, system: &'s System, wanted: &[Point], spacing: Spacing) -> Traced<Layout> {
        let (k, mut changes) = (system.counter, Vec::new());
        let facts = system.states.iter().flat_map(|state| state.laws.iter()).flat_map(|cell| &cell.region.facts);
        let (irregular, regular): (Vec<_>, Vec<_>) = facts.partition(|fact| is_irregular(fact, k));
        let is_irregular = !irregular.is_empty();
        for fact in regular.into_iter().filter(|fact| fact.mentions(k)) {
            let (form, side) = (fact.form(), fact.form().factor(k));
            let first = Ratio::letter(k) - form.times(side).ratio() + Ratio::whole((side < 0).into());
            let offset = first
                .constant_term()
                .as_i64()
                .filter(|it| it.abs() < 1 << 60)
                .ok_or_else(|| stuck("this wall is too far"))?;
            changes.push((first - Ratio::whole(offset), offset));
        }
        changes.sort();
        let (walls, layout) = (Vec::new(), Layout::default());
        let mut surveyor = Surveyor { path, system, walls, spacing, is_irregular, layout, inner: Ratio::ZERO };
        for &near in if spacing == Spacing::OneWay { &[0][..] } else { &[NEAR, MOST_POINTS as i64] } {
            (surveyor.walls, surveyor.layout) = Default::default();
            for group in changes.chunk_by(|a, b| a.0 == b.0 && b.1 - a.1 <= near) {
                let wall = Wall { base: group[0].0.clone(), least: group[0].1, most: group[group.len() - 1].1 };
                if is_irregular || surveyor.changes_anything(&wall)? {
                    surveyor.walls.push(wall);
                }
            }
            if surveyor.survey(wanted)? {
                return Ok(surveyor.layout);
            }
        }
        Err(Break::Fail(no_formula("this counter moves freely on both sides of a wall")))
    }

    fn margin(&self) -> i64 {
        if let Spacing::Grouped { margin } = self.spacing { margin } else { 0 }
    }

    /// A comparison may leave the rules as they are, as that inside an `abs` does.
    fn changes_anything(&mut self, Wall { base, least, most }: &Wall) -> Traced<bool> {
        for function in 0..self.system.functions.len() {
            let mut rule = |offset: i64| match self.rule(function, &(base + Ratio::whole(offset))) {
                Err(Break::Fail(_)) => Ok(None),
                rule => rule.map(Some),
            };
            let below = rule(least - 1)?;
            for offset in *least..=*most {
                if rule(offset)? != below {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether one stretch will do.
    fn survey(&mut self, wanted: &[Point]) -> Traced<bool> {
        let mut waiting = wanted.to_vec();
        while let Some(point) = waiting.pop() {
            match self.visit(point.clone())? {
                Some(next) => waiting.extend(next),
                None if self.layout.ends.is_some() => return Ok(false),
                None => {
                    self.layout = Layout { ends: Some(self.stretch_around(&point.1)?), ..Layout::default() };
                    self.inner = point.1;
                    self.widen(point.0)?;
                    waiting = wanted.to_vec();
                }
            }
        }
        Ok(true)
    }

    /// Returns the points that this one leads to. `None` if it needs a stretch that it does not have.
    fn visit(&mut self, point: Point) -> Traced<Option<Vec<Point>>> {
        let (function, place) = &point;
        if self.layout.equations.contains_key(&point) {
            return Ok(Some(Vec::new()));
        } else if self.is_inside(place)? {
            self.layout.ties.insert(point.clone());
            return self.follow(*function).map(Some);
        } else if self.layout.equations.len() == MOST_POINTS {
            return Err(stuck("this counter is compared with numbers that lie too far apart"));
        }
        let mut rule = self.rule(*function, place)?;
        let moves = self.path.points_in(&rule).iter().any(|(_, (_, place))| place.mentions(self.system.counter));
        let is_near = |Wall { base, least, most }: &Wall| {
            (place - base)
                .as_i64()
                .is_some_and(|offset| (least - self.margin()..most + self.margin()).contains(&offset))
        };
        if moves && !self.walls.iter().any(is_near) && !self.has_few_places_ahead(*function, place)? {
            match self.beyond_all_walls(*function, place)? {
                Some(solution) => rule = solution,
                None if self.spacing == Spacing::OneWay && self.layout.ends.is_some() => {
                    self.layout.ahead.insert(point);
                    return Ok(Some(Vec::new()));
                }
                None => return Ok(None),
            }
        }
        let equation = self.path.scope.tracer.substitute(&rule, self.system.counter, place)?;
        let next = self.path.points_in(&equation).into_iter().map(|it| it.1).collect();
        self.layout.equations.insert(point, equation);
        Ok(Some(next))
    }

    /// Whether the counter soon leaves the stretch that it is in here, so that equations are simpler than a recurrence.
    fn has_few_places_ahead(&mut self, function: usize, place: &Ratio) -> Traced<bool> {
        if self.spacing != Spacing::OneWay {
            return Ok(false);
        }
        let (k, rule) = (Ratio::letter(self.system.counter), self.rule(function, place)?);
        let rises = self.path.points_in(&rule).iter().any(|(_, point)| (&point.1 - &k).as_i64() > Some(0));
        let end = self.stretch_around(place)?[usize::from(rises)].clone();
        Ok(end.and_then(|end| (end - place).as_i64()).is_some_and(|places| places.abs() <= 2 * NEAR))
    }

    /// Where the counter only moves away from the walls, with the same chances at each step, the function is a polynomial.
    fn beyond_all_walls(&mut self, function: usize, place: &Ratio) -> Traced<Option<Ratio>> {
        let (ends, (rules, moves)) = (self.stretch_around(place)?, self.rules_from(function, place)?);
        let (tracer, k) = (self.path.scope.tracer, self.system.counter);
        if moves == [true; 2] || (0..2).any(|side| moves[side] && ends[side].is_some()) {
            return Ok(None);
        }
        let terms = rules.values().map(|rule| rule.numerator().in_powers_of(k).len()).max().unwrap_or(1);
        let unknowns = Vec::from_iter((0..terms * rules.len()).map(|_| tracer.alphabet().fresh()));
        let coefficients = Vec::from_iter(unknowns.iter().map(|&letter| Ratio::letter(letter)));
        let guess = |function: usize, place: &Ratio| {
            Ratio::polynomial(
                &coefficients[terms * rules.get_index_of(&function).expect("it has been reached")..][..terms],
                place,
            )
        };
        let mut rows = Vec::new();
        for (&function, rule) in &rules {
            let moving = Vec::from_iter(self.path.points_in(rule).into_iter().filter(|(_, point)| point.1.mentions(k)));
            let factors = rule.linear_in(&Vec::from_iter(moving.iter().map(|it| it.0))).unwrap_or_default();
            let guessed =
                rule.with(&Vec::from_iter(moving.iter().map(|(letter, point)| (*letter, guess(point.0, &point.1)))));
            let zero = guessed.and_then(|it| tracer.in_powers_of(&(it - guess(function, &Ratio::letter(k))), k).ok());
            let is_constant = factors.split_last().is_some_and(|it| it.1.iter().all(|factor| !factor.mentions(k)));
            let Some(zeros) = zero.filter(|_| is_constant) else { return Ok(None) };
            rows.extend(zeros.iter().flat_map(|zero| zero.linear_in(&unknowns)));
        }
        for row in &mut rows {
            row[unknowns.len()] = -&row[unknowns.len()];
        }
        // With more than one solution it never stops.
        let open = tracer.alphabet().fresh();
        let values = solve_rows(rows, unknowns.len(), &Ratio::letter(open), &|| tracer.interpreter.context.check())?;
        let only = values.filter(|values| values.iter().all(|value| !value.mentions(open)));
        Ok(only.map(|values| Ratio::polynomial(&values[..terms], &Ratio::letter(k))))
    }

    /// In the counter.
    fn rule(&mut self, function: usize, place: &Ratio) -> Traced<Ratio> {
        let law = self.cell(function, place)?.value.as_ref().map_err(|error| Break::Fail(error.clone()))?;
        Ok(self.system.rule(function, law))
    }

    fn cell(&mut self, function: usize, place: &Ratio) -> Traced<&'s Cell<Law>> {
        let (place, 1) = self.path.form(place)? else { return Err(stuck("this counter is not whole")) };
        for cell in self.system.states[self.system.functions[function].state].laws.iter() {
            let facts = cell.region.facts.iter().map(|fact| fact.with(self.system.counter, &place));
            if self.path.hold(&facts.collect::<Option<Vec<_>>>().ok_or_else(|| stuck("this wall is too far"))?)? {
                return Ok(cell);
            }
        }
        Err(Break::Fail(no_formula("no roll leads to one of its states")))
    }

    fn is_inside(&mut self, place: &Ratio) -> Traced<bool> {
        let Some([least, most]) = self.layout.ends.clone() else { return Ok(false) };
        let rooms = [least.map(|least| place - least), most.map(|most| most - place)];
        rooms.iter().flatten().try_fold(true, |all, room| Ok(all && self.path.is_natural(room)?))
    }

    fn stretch_around(&mut self, place: &Ratio) -> Traced<[Option<Ratio>; 2]> {
        let mut ends: [Option<Ratio>; 2] = [None, None];
        for Wall { base, least, most } in self.walls.clone() {
            let above = &base + Ratio::whole(most + self.margin());
            let below = base + Ratio::whole(least - 1 - self.margin());
            let (side, end) = match self.path.is_natural(&(place - &above))? {
                true => (0, above),
                false if self.path.is_natural(&(&below - place))? => (1, below),
                false => return Err(Break::Fail(no_formula("this starts too near a wall"))),
            };
            let inwards = Ratio::whole(1 - 2 * side as i64);
            if ends[side].clone().map_or(Ok(true), |nearest| self.path.is_natural(&((&end - nearest) * inwards)))? {
                ends[side] = Some(end);
            }
        }
        Ok(ends)
    }

    /// The function's rule, and how far each of its unknowns lies from the counter, unless it is fixed.
    fn steps(&mut self, function: usize, place: &Ratio) -> Traced<(Ratio, Vec<Move>)> {
        let (rule, k, mut steps) = (self.rule(function, place)?, self.system.counter, Vec::new());
        if self.cell(function, place)?.region.facts.iter().any(|fact| is_irregular(fact, k)) {
            return Err(Break::Fail(no_formula("this counter's remainder, or a multiple of it, decides a step")));
        }
        for (_, point) in self.path.points_in(&rule) {
            let step = (&point.1 - Ratio::letter(k)).as_i64().filter(|step| step.abs() <= MOST_POINTS as i64);
            if step.is_none() && point.1.mentions(k) {
                return Err(stuck("this counter does not move by fixed steps"));
            }
            steps.push((point, step));
        }
        Ok((rule, steps))
    }

    /// The rules at this place of all the functions that steps lead to, and whether any moves down, and up.
    fn rules_from(&mut self, first: usize, place: &Ratio) -> Traced<(Map<usize, Ratio>, [bool; 2])> {
        let (mut rules, mut moves, mut waiting) = (Map::default(), [false; 2], vec![first]);
        while let Some(function) = waiting.pop() {
            if !rules.contains_key(&function) {
                let (rule, steps) = self.steps(function, place)?;
                for (other, step) in steps.into_iter().flat_map(|(point, step)| Some((point.0, step?))) {
                    moves = [moves[0] || step < 0, moves[1] || step > 0];
                    waiting.push(other);
                }
                rules.insert(function, rule);
            }
        }
        Ok((rules, moves))
    }

    /// The stretch takes in the places beside it that follow the same rules, which makes its formula shorter.
    fn widen(&mut self, function: usize) -> Traced<()> {
        let moves = self.rules_from(function, &self.inner.clone())?.1;
        let places = match self.spacing {
            _ if self.is_irregular => 0,
            Spacing::OneWay => 1,
            Spacing::Grouped { margin: 0 } => self.walls.iter().map(|wall| wall.most - wall.least).max().unwrap_or(0),
            Spacing::Grouped { .. } => 0,
        };
        self.layout.moves = moves;
        let spacing = self.spacing;
        for side in (0..2).filter(|&side| !moves[side] || spacing == Spacing::OneWay) {
            for _ in 0..places.min(NEAR) {
                let Some(end) = self.layout.ends.as_ref().and_then(|ends| ends[side].clone()) else { break };
                let place = end + Ratio::whole(2 * side as i64 - 1);
                if moves[side] && !self.moves_on(function, &place)? {
                    break;
                }
                if !(0..self.system.functions.len())
                    .try_fold(true, |all, it| Traced::Ok(all && self.is_alike(it, &place)?))?
                {
                    break;
                }
                if let Some(ends) = &mut self.layout.ends {
                    ends[side] = Some(place.clone());
                }
            }
        }
        Ok(())
    }

    /// Whether the counter can leave this place.
    fn moves_on(&mut self, function: usize, place: &Ratio) -> Traced<bool> {
        match self.rule(function, place) {
            Err(Break::Fail(_)) => Ok(false),
            rule => Ok(self.path.points_in(&rule?).iter().any(|it| it.1.1 != Ratio::letter(self.system.counter))),
        }
    }

    /// Whether the stretch's rule gives the function's equation at this place.
    fn is_alike(&mut self, function: usize, place: &Ratio) -> Traced<bool> {
        let (tracer, k) = (self.path.scope.tracer, self.system.counter);
        let inner = self.rule(function, &self.inner.clone()).and_then(|rule| tracer.substitute(&rule, k, place));
        match (inner, self.rule(function, place).and_then(|rule| tracer.substitute(&rule, k, place))) {
            (Err(Break::Fail(_)), _) | (_, Err(Break::Fail(_))) => Ok(false),
            (inner, own) => Ok(inner? == own?),
        }
    }

    /// Returns the points outside the stretch that the function's rule leads to.
    fn follow(&mut self, first: usize) -> Traced<Vec<Point>> {
        let (mut waiting, mut next) = (vec![first], Vec::new());
        while let Some(function) = waiting.pop() {
            if self.layout.rules.contains_key(&function) {
                continue;
            }
            let (rule, steps) = self.steps(function, &self.inner.clone())?;
            self.layout.rules.insert(function, rule);
            for (point, step) in steps {
                let Some(step) = step else {
                    next.push(point);
                    continue;
                };
                waiting.push(point.0);
                for beyond in 1..=step.abs() {
                    let end = self.layout.ends.as_ref().and_then(|ends| ends[usize::from(step > 0)].clone());
                    let endless =
                        || no_formula("this counter can move on for ever, with no wall").because(Cause::Endless);
                    let edge =
                        (point.0, end.ok_or_else(|| Break::Fail(endless()))? + Ratio::whole(beyond * step.signum()));
                    self.layout.moves[usize::from(step > 0)] = true;
                    self.layout.ties.insert(edge.clone());
                    next.push(edge);
                }
            }
        }
        Ok(next)
    }
}

/// Whether the fact is about the counter, and is no wall.
fn is_irregular(fact: &Fact, counter: Letter) -> bool {
    fact.mentions(counter) && !(matches!(fact, Fact::Natural(_)) && fact.form().factor(counter).abs() == 1)
}
