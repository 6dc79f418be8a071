//! Solves a system. The recurrence of its stretch has a general solution with free constants, and the equations at the walls
//! fix those. If they leave a value open, there are states that the process never leaves.

use indexmap::IndexSet;

use super::law::{Law, Laws};
use super::path::{Path, Scope};
use super::system::{Function, State, System};
use super::walls::{Layout, Point, Spacing, Surveyor};
use super::{Break, Traced, stuck};
use crate::chain::Components;
use crate::exact::{Letter, Map, Ratio, solve_rows};
use crate::support::error::{Cause, Error};
use crate::support::stack::deep;
use crate::symbolic::{Meaning, Recurrence, Step, Style};

/// Where several functions feed each other, the solution's form may hold only so far from a wall.
const MARGINS: [i64; 5] = [0, 1, 2, 5, 12];
/// An explanation shows so many equations at the walls.
const MOST_SHOWN: usize = 6;

/// A function in the stretch.
enum General {
    /// In the index.
    Closed(Ratio),
    FirstOrder(Recurrence),
}

struct Solver<'s, 'a> {
    path: &'s mut Path<'a>,
    system: &'s System,
    layout: Layout,
    /// It counts from the wall that the counter moves to: counter = origin + side × index.
    index: Letter,
    origin: Ratio,
    side: Ratio,
    general: Map<usize, General>,
    /// Of the points and the constants that have been solved for.
    values: Vec<(Letter, Ratio)>,
    steps: Vec<Step>,
}

impl Scope<'_> {
    /// The law at the start, which is given in the system's unknowns.
    pub fn solve(&self, system: &System, start: &Law) -> Traced<Laws> {
        let cells = self.cells(&mut |path| {
            let wanted =
                IndexSet::<Point>::from_iter(start.values().flat_map(|term| path.points_in(term)).map(|it| it.1));
            let values = path.values_at(system, &Vec::from_iter(wanted))?;
            let value = |term: &Ratio| term.with(&values).expect("it is linear in them");
            Ok(start.iter().map(|(measure, term)| (measure.clone(), value(term))).collect())
        });
        Ok(cells?.into())
    }
}

impl Path<'_> {
    /// The values of these points' letters, among others.
    fn values_at(&mut self, system: &System, wanted: &[Point]) -> Traced<Vec<(Letter, Ratio)>> {
        if self.moves_one_way(system) {
            match self.by_stretches(system, wanted) {
                Ok(Some(values)) => return Ok(values),
                Ok(None) | Err(Break::Stuck(_)) => {}
                Err(Break::Fail(error)) if error.cause() == Some(Cause::Endless) => {}
                Err(other) => return Err(other),
            }
        }
        for margin in MARGINS {
            let layout = Surveyor::layout(self, system, wanted, Spacing::Grouped { margin })?;
            if let Some(values) = Solver::new(self, system, layout).values(wanted)? {
                return Ok(values);
            }
        }
        Err(stuck("its equations have no solution"))
    }

    /// A counter that never turns back has the stretches ahead of it solved first.
    fn by_stretches(&mut self, system: &System, wanted: &[Point]) -> Traced<Option<Vec<(Letter, Ratio)>>> {
        let mut layout = Surveyor::layout(self, system, wanted, Spacing::OneWay)?;
        let ahead = Vec::from_iter(layout.ahead.drain(..));
        if !ahead.is_empty() {
            let values = deep(|| self.values_at(system, &ahead))?;
            for (function, place) in ahead {
                let unknown = self.scope.tracer.alphabet().atom(Meaning::Function(function, place.clone()));
                layout.equations.insert((function, place), unknown.with(&values).expect("it is a letter"));
            }
        }
        Solver::new(self, system, layout).values(wanted)
    }
}

impl<'s, 'a> Solver<'s, 'a> {
    fn new(path: &'s mut Path<'a>, system: &'s System, layout: Layout) -> Solver<'s, 'a> {
        let rises = layout.moves == [false, true];
        let end = layout.ends.as_ref().and_then(|ends| ends[usize::from(rises)].clone()).unwrap_or(Ratio::ZERO);
        let (origin, side) = (&end - end.constant_term(), Ratio::whole(if rises { -1 } else { 1 }));
        let is_counter = origin.is_zero() && !rises;
        let index = if is_counter { system.counter } else { path.scope.tracer.letter("j", path.scope.depth) };
        Solver {
            path,
            system,
            layout,
            index,
            origin,
            side,
            general: Map::default(),
            values: Vec::new(),
            steps: Vec::new(),
        }
    }

    /// `None` if the equations contradict each other.
    fn values(mut self, wanted: &[Point]) -> Traced<Option<Vec<(Letter, Ratio)>>> {
        let (tracer, mut needs) = (self.path.scope.tracer, vec![Vec::new(); self.system.functions.len()]);
        let equations = self.layout.equations.iter().map(|(point, equation)| (&point.0, equation));
        for (function, formula) in self.layout.rules.iter().chain(equations) {
            needs[*function].extend(self.path.points_in(formula).into_iter().map(|(_, point)| point.0));
        }
        for group in Components::new(needs.len(), |function| needs[function].iter().copied()).iter() {
            if !self.solve_group(group, wanted)? {
                return Ok(None);
            }
        }
        tracer.has_recurred.update(|has| has || !self.layout.rules.is_empty());
        tracer.tell(&self.path.scope, self.steps);
        Ok(Some(self.values))
    }

    fn letter(&self, (function, place): &Point) -> Letter {
        self.path.scope.tracer.alphabet().letter(Meaning::Function(*function, place.clone()))
    }

    fn known(&self, formula: &Ratio) -> Traced<Ratio> {
        formula.with(&self.values).ok_or_else(|| stuck("its equations divide by zero"))
    }

    fn index_of(&self, place: &Ratio) -> Ratio {
        (place - &self.origin) * &self.side
    }

    fn at(&self, function: usize, index: &Ratio, steps: &mut Vec<Step>) -> Traced<Ratio> {
        let tracer = self.path.scope.tracer;
        match &self.general[&function] {
            General::Closed(formula) => tracer.substitute(&self.known(formula)?, self.index, index),
            General::FirstOrder(Recurrence { base, initial, .. }) if index == base => self.known(initial),
            General::FirstOrder(Recurrence { factor, addend, base, initial, .. }) => {
                let counter =
                    if index.mentions(self.index) { tracer.letter("i", self.path.scope.depth) } else { self.index };
                let renamed = |part: &Ratio| tracer.substitute(&self.known(part)?, self.index, &Ratio::letter(counter));
                let factor = renamed(factor)?;
                let addend = renamed(addend)?;
                let initial = self.known(initial)?;
                let known = Recurrence { counter, factor, addend, base: base.clone(), initial };
                Ok(tracer.alphabet().solve(&known, index, &|it| self.path.scope.region.is_natural(it), steps))
            }
        }
    }

    /// The function's rule in the index, with the solutions of earlier functions put in.
    fn rule(&self, function: usize) -> Traced<Ratio> {
        let (tracer, k) = (self.path.scope.tracer, self.system.counter);
        let (rule, mut values) = (self.known(&self.layout.rules[&function])?, Vec::new());
        values.push((k, &self.origin + &self.side * Ratio::letter(self.index)));
        let mut moved = Vec::new();
        for (letter, (other, place)) in self.path.points_in(&rule).into_iter().filter(|it| it.1.1.mentions(k)) {
            let index = self.index_of(&place.with(&values).expect("it is linear"));
            let stand_in = Ratio::letter(tracer.alphabet().fresh());
            moved.push((
                letter,
                stand_in.clone(),
                if self.general.contains_key(&other) {
                    self.at(other, &index, &mut Vec::new())?
                } else {
                    Ratio::letter(self.letter(&(other, index)))
                },
            ));
        }
        // The unknowns wait aside while the counter is replaced, since they are in the index already.
        let aside =
            rule.with(&Vec::from_iter(moved.iter().map(|it| (it.0, it.1.clone())))).expect("letters make nothing zero");
        let back = Vec::from_iter(moved.into_iter().flat_map(|it| Some((it.1.last_letter()?, it.2))));
        tracer.substitute(&aside, k, &values[0].1)?.with(&back).ok_or_else(|| stuck("its equations divide by zero"))
    }

    /// Whether its equations have a solution.
    fn solve_group(&mut self, group: &[usize], wanted: &[Point]) -> Traced<bool> {
        let (tracer, context) = (self.path.scope.tracer, self.path.scope.tracer.interpreter.context);
        let inner = group.iter().filter(|function| self.layout.rules.contains_key(*function));
        let rules =
            inner.map(|&function| Ok((function, self.rule(function)?))).collect::<Traced<Map<usize, Ratio>>>()?;
        let (mut unknowns, characteristic) = self.solve_rules(&rules)?;
        let constants = unknowns.len();

        let mut zeros = Vec::new();
        for (point, equation) in self.layout.equations.iter().filter(|it| group.contains(&it.0.0)) {
            unknowns.push(self.letter(point));
            zeros.push(Ratio::letter(self.letter(point)) - self.known(equation)?);
        }
        for point in self.layout.ties.iter().filter(|point| group.contains(&point.0)) {
            if !self.layout.equations.contains_key(point) {
                unknowns.push(self.letter(point));
            }
            zeros
                .push(Ratio::letter(self.letter(point)) - self.at(point.0, &self.index_of(&point.1), &mut Vec::new())?);
        }
        let row = |zero: &Ratio| {
            let is_hidden = unknowns.iter().any(|&unknown| tracer.alphabet().has_atoms_in(zero, unknown));
            let mut row = zero.linear_in(&unknowns).filter(|_| !is_hidden).ok_or_else(not_linear)?;
            row[unknowns.len()] = -&row[unknowns.len()];
            Ok(row)
        };
        let rows = zeros.iter().map(row).collect::<Traced<_>>()?;
        let open = tracer.alphabet().fresh();
        let Some(values) = solve_rows(rows, unknowns.len(), &Ratio::letter(open), &|| context.check())? else {
            return Ok(false);
        };
        if values[constants..].iter().any(|value| value.mentions(open)) {
            return Err(Break::Fail(Error::no_answer("this may never stop")));
        }
        for (unknown, value) in unknowns.into_iter().zip(values) {
            self.values.push((unknown, value.substitute(open, &Ratio::ZERO).expect("it is linear in that")));
        }
        if tracer.is_told(&self.path.scope) {
            self.explain(group, &rules, characteristic, wanted)?;
        }
        Ok(true)
    }

    /// Finds the general solutions. Returns their constants, and the polynomial whose roots they are made of.
    fn solve_rules(&mut self, rules: &Map<usize, Ratio>) -> Traced<(Vec<Letter>, Option<Ratio>)> {
        let (j, mut equations) = (Ratio::letter(self.index), Vec::new());
        for rule in rules.values() {
            let own = Vec::from_iter(self.path.points_in(rule).into_iter().filter(|it| it.1.1.mentions(self.index)));
            let mut row = rule.linear_in(&Vec::from_iter(own.iter().map(|it| it.0))).ok_or_else(not_linear)?;
            let rest = row.pop().expect("a row ends in its rest");
            let step = |(_, (function, place)): &(Letter, Point), factor| Term {
                function: rules.get_index_of(function).expect("it is of this group"),
                step: (place - &j).as_i64().expect("steps are fixed"),
                factor,
            };
            equations.push((Vec::from_iter(own.iter().zip(row).map(|(point, factor)| step(point, factor))), rest));
        }
        if let Some(solved) = self.by_roots(rules, &equations)? {
            return Ok(solved);
        }
        let (Some((&function, _)), [(terms, rest)]) = (rules.first(), &equations[..]) else { return Err(varying()) };
        let factor =
            |step: i64| terms.iter().find(|term| term.step == step).map_or(Ratio::ZERO, |term| term.factor.clone());
        let leaves = Ratio::ONE - factor(0);
        if terms.iter().any(|term| !(-1..=0).contains(&term.step)) || leaves.is_zero() {
            return Err(varying());
        } else if factor(-1).is_zero() {
            self.general.insert(function, General::Closed(rest / leaves));
            return Ok((Vec::new(), None));
        }
        let end = self.layout.ends.as_ref().and_then(|ends| ends[usize::from(self.side.is_negative())].as_ref());
        let edge = end.expect("the counter moves to a wall") - &self.side;
        let (counter, factor, addend) = (self.index, factor(-1) / &leaves, rest / leaves);
        let (base, initial) = (self.index_of(&edge), Ratio::letter(self.letter(&(function, edge))));
        self.general.insert(function, General::FirstOrder(Recurrence { counter, factor, addend, base, initial }));
        Ok((Vec::new(), None))
    }

    /// By generating functions, with a free constant for each value that they start from. `None` unless the factors are
    /// constant, and the rest is a sum of polynomials times powers.
    fn by_roots(
        &mut self,
        rules: &Map<usize, Ratio>,
        equations: &[(Vec<Term>, Ratio)],
    ) -> Traced<Option<(Vec<Letter>, Option<Ratio>)>> {
        let (tracer, context) = (self.path.scope.tracer, self.path.scope.tracer.interpreter.context);
        let letter = tracer.letter("z", 0);
        let z = Ratio::letter(letter);
        let mut alphabet = tracer.alphabet();
        let mut constants = Vec::new();
        let mut rows = Vec::new();
        for (place, (terms, rest)) in equations.iter().enumerate() {
            let is_constant = terms.iter().all(|term| !alphabet.depends_on(&term.factor, self.index));
            let Some(mut known) = alphabet.generating_function(rest, self.index, letter).filter(|_| is_constant) else {
                return Ok(None);
            };
            let mut row = vec![Ratio::ZERO; equations.len()];
            row[place] = Ratio::ONE;
            for term in terms {
                row[term.function] = &row[term.function] - &term.factor * z.pow(-term.step);
            }
            let powers = || terms.iter().map(|term| -term.step).chain([0]);
            for power in powers().min().unwrap_or(0)..powers().max().unwrap_or(0) {
                constants.push(alphabet.fresh());
                known += Ratio::letter(constants[constants.len() - 1]) * z.pow(power);
            }
            rows.push([row, vec![known]].concat());
        }
        let characteristic = rows
            .first()
            .filter(|_| rows.len() == 1)
            .and_then(|row| row[0].substitute(letter, &z.inverse()).filter(|it| !it.is_zero()));
        let functions = solve_rows(rows, equations.len(), &Ratio::ZERO, &|| context.check())?;
        for (&function, generating) in rules.keys().zip(functions.ok_or_else(|| stuck("this may never stop"))?) {
            let series = alphabet.series(&generating, letter, self.index, context)?;
            self.general
                .insert(function, General::Closed(series.ok_or_else(|| stuck("its steps are too long"))?.formula));
        }
        Ok(Some((
            constants,
            characteristic.map(|it| it.numerator().over(&it.numerator().content().with_sign_of(it.numerator())).into()),
        )))
    }

    fn explain(
        &mut self,
        group: &[usize],
        rules: &Map<usize, Ratio>,
        characteristic: Option<Ratio>,
        wanted: &[Point],
    ) -> Traced<()> {
        let (tracer, mut steps) = (self.path.scope.tracer, Vec::new());
        let wanted = Vec::from_iter(wanted.iter().filter(|point| group.contains(&point.0)));
        let at_index = |(function, place): &Point| (*function, self.index_of(place));
        let show = |text: &str, point: &Point, value: &Ratio| {
            let unknown = Ratio::letter(self.letter(point));
            let alphabet = tracer.alphabet();
            Step::show(text, |style| {
                format!("{} = {}", alphabet.print(&unknown, style), alphabet.print_linear(value, style))
            })
        };
        // Whatever comes to a plain number on the way is not worth telling.
        if wanted.is_empty() || self.system.functions[wanted[0].0].powers.iter().any(|&power| power > 0) {
            return Ok(());
        }
        let (j, k) = (Ratio::letter(self.index), Ratio::letter(self.system.counter));
        let text = |formula: &Ratio| tracer.alphabet().print(formula, Style::Ascii);
        let has_counter = !rules.is_empty() || self.layout.equations.keys().any(|it| !it.1.is_zero());
        let zero = Ratio::ZERO;
        for &function in group.iter().take(MOST_SHOWN) {
            let Function { state, measure, .. } = &self.system.functions[function];
            let place = if has_counter { &j } else { &zero };
            let unknown = text(&Ratio::letter(self.letter(&(function, place.clone()))));
            let State { subject, condition, .. } = &self.system.states[*state];
            steps.push(Step::say(format!("Let {unknown} be {}{condition}.", measure.of(subject))));
        }
        let mut names = Vec::from_iter(
            (!self.system.meaning.is_empty()).then(|| format!("{} is {}", text(&k), self.system.meaning)),
        );
        if j != k {
            names.push(format!("{} = {}", text(&j), text(&self.index_of(&k))));
        }
        steps.push(Step::say(if names.is_empty() {
            "One step gives:".into()
        } else {
            format!("Here {}. One step gives:", names.join(", and "))
        }));
        for (function, rule) in rules.iter().take(MOST_SHOWN) {
            let fixed = self.path.points_in(rule).into_iter().filter(|it| !it.1.1.mentions(self.index));
            let fixed =
                Vec::from_iter(fixed.map(|(letter, point)| (letter, Ratio::letter(self.letter(&at_index(&point))))));
            steps.push(show("", &(*function, j.clone()), &rule.with(&fixed).expect("letters make nothing zero")));
        }
        for (point, equation) in self.layout.equations.iter().filter(|it| group.contains(&it.0.0)).take(MOST_SHOWN) {
            let value = |(letter, other): (Letter, Point)| {
                if group.contains(&other.0) {
                    Ok((letter, Ratio::letter(self.letter(&at_index(&other)))))
                } else {
                    Ok((letter, self.known(&Ratio::letter(letter))?))
                }
            };
            let values = self.path.points_in(equation).into_iter().map(value).collect::<Traced<Vec<_>>>()?;
            steps.push(show("", &at_index(point), &equation.with(&values).unwrap_or(Ratio::ZERO)));
        }
        let has_several_roots = |it: &Ratio| it.numerator().in_powers_of(tracer.letter("z", 0)).len() > 2;
        if let Some(polynomial) = characteristic.filter(has_several_roots) {
            let text = "Its solutions are made of powers of the roots of its characteristic polynomial:";
            steps.push(Step::show(text, |style| tracer.alphabet().print(&polynomial, style)));
        }
        for point in wanted {
            match self.general.get(&point.0) {
                Some(General::FirstOrder(Recurrence { counter, factor, addend, .. }))
                    if self.layout.ties.contains(point) =>
                {
                    let i = Ratio::letter(*counter);
                    let before = Ratio::letter(self.letter(&(point.0, &i - Ratio::ONE)));
                    steps.push(show("Remove the self-loop:", &(point.0, i), &(factor * before + self.known(addend)?)));
                    self.at(point.0, &self.index_of(&point.1), &mut steps)?;
                }
                _ => steps.push(show(
                    "The equations together give:",
                    &at_index(point),
                    &self.known(&Ratio::letter(self.letter(point)))?,
                )),
            }
        }
        self.steps.extend(steps);
        Ok(())
    }
}

/// A multiple of a function of the group, so many steps on.
struct Term {
    function: usize,
    step: i64,
    factor: Ratio,
}

fn not_linear() -> Break {
    stuck("this does not depend linearly on itself")
}

fn varying() -> Break {
    stuck("this counter's chances change as it moves, and it does not just move by one towards a wall")
}
