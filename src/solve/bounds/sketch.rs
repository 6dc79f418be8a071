//! A finite sketch of a chain of tail calls that may have endlessly many states. Whole arguments near 0 are kept as they are.
//! Each one beyond is a letter, so that one state of the sketch stands for endlessly many calls.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::dice::Face;
use crate::eval::core::{Core, Node, Op, Place, Want};
use crate::eval::interpret::{Arguments, Interpreter, Recursion};
use crate::eval::model::{Call, Cases, Far, Flow, Level, Pending, Value, World, add};
use crate::exact::{Letter, Odds, Ratio};
use crate::solve::recursion::Calls;
use crate::solve::walk::out_of_reach;
use crate::syntax::tree::RecipeId;

const MOST_STATES: usize = 5000;
const MOST_MOVES: usize = 60_000;

/// What an argument of the first call may be.
#[derive(Clone)]
pub enum Start {
    OneOf(Vec<Value>),
    /// Any whole number between these ends.
    Between([Option<i64>; 2]),
}

/// The argument at one place, perhaps less that at another.
#[derive(Clone, Copy)]
pub struct Counter(usize, Option<usize>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct State {
    call: Call,
    /// Of each counter.
    pub levels: Vec<Level>,
}

pub struct Move {
    pub chance: Ratio,
    /// The states that it may come to, by where its letters lie. There is none if it ends the chain.
    pub targets: Vec<usize>,
    /// For each counter.
    pub growth: Vec<Growth>,
    /// What it adds to the result of the next call, if that is a fixed number and all that it does.
    pub gain: Option<Ratio>,
}

/// How much further from 0 a move takes a counter.
#[derive(Clone)]
pub enum Growth {
    By(i64),
    /// From far to a fixed number, so by this or less.
    AtMost(i64),
    /// It becomes `base` and the total of `more` rolls than it was.
    Branching {
        base: i64,
        more: i64,
        each: Odds<i64>,
    },
}

/// A number is no larger than the first part, and the second part times the sizes of all the counters.
pub type Size = [Ratio; 2];

pub struct Sketch {
    pub reach: i64,
    pub counters: Vec<Counter>,
    pub states: IndexSet<State, FxBuildHasher>,
    pub moves: Vec<Vec<Move>>,
    /// Of what one step adds to the result, and of what the last one does.
    pub sizes: [Size; 2],
    /// Whether each of those is a number, and none is negative or negated.
    pub only_rises: bool,
}

/// Puts off the tail calls within one cycle of recipes.
struct PuttingOff<'a> {
    cycle: usize,
    others: Rc<Calls<'a>>,
}

impl Recursion for PuttingOff<'_> {
    fn call(&self, from: &Interpreter, recipe: RecipeId, lists: Arguments, place: Place, world: &World) -> Flow<Cases> {
        if from.core.recipes[recipe].cycle != self.cycle {
            return self.others.call(from, recipe, lists, place, world);
        } else if place != Place::Tail {
            return Err(out_of_reach());
        }
        from.each(lists, |(arguments, world)| {
            from.settle(&world, &mut |world| {
                let known = arguments.iter().map(|it| from.made_known(it, Want::Order, world)).collect::<Flow<_>>()?;
                Ok(put_off(Call { recipe, arguments: known, world: World::EMPTY }, from.core)?.certain(world))
            })
        })
    }

    fn stops(&self, from: &Interpreter, node: &Node, world: &World) -> Flow<Cases> {
        self.others.stops(from, node, world)
    }
}

/// A running total among its arguments becomes a reward.
pub fn put_off(mut call: Call, core: &Core) -> Flow<Value> {
    let mut totals = Vec::new();
    for &place in &core.recipes[call.recipe].accumulators {
        if call.arguments[place].is_numeric() {
            totals.push(std::mem::replace(&mut call.arguments[place], Value::ZERO));
        }
    }
    Ok(totals.iter().try_fold(Pending::of(call), |pending, total| add(&pending, total))?)
}

/// Whether every call in the recipe's cycle hands the argument at this place on as it is.
fn is_carried(core: &Core, recipe: RecipeId, place: usize) -> bool {
    let cycle = core.recipes[recipe].cycle;
    core.recipes.iter().filter(|other| other.cycle == cycle).all(|caller| {
        let is_same = |argument: &Node| caller.parameters.get(place).is_some_and(|&own| argument.is_variable(own));
        !core.reaches([&caller.body], |node| match node.op {
            Op::Call(called, _) if std::ptr::eq(&core.recipes[called], caller) => {
                !node.parts.get(place).is_some_and(is_same)
            }
            Op::Call(called, _) => core.recipes[called].cycle == cycle,
            _ => false,
        })
    })
}

impl Counter {
    /// Those of the calls in this recipe's cycle, and perhaps their differences.
    pub fn all(core: &Core, recipe: RecipeId, with_differences: bool) -> Vec<Counter> {
        let near = core.recipes.iter().filter(|other| other.cycle == core.recipes[recipe].cycle);
        let mut places = Vec::from_iter(0..near.map(|it| it.arity).max().unwrap_or(0));
        places.retain(|&place| !is_carried(core, recipe, place));
        let pairs =
            places.iter().flat_map(|&a| places.iter().filter(move |&&b| b > a).map(move |&b| Counter(a, Some(b))));
        places.iter().map(|&place| Counter(place, None)).chain(pairs.filter(|_| with_differences)).collect()
    }

    pub fn place(self) -> usize {
        self.0
    }

    /// An argument that is no whole number or formula counts as 0.
    pub fn of(self, call: &Call) -> Ratio {
        let argument = |place: usize| {
            let number = call.arguments.get(place).and_then(Value::as_number);
            number.filter(|it| it.is_whole() || !it.is_number()).cloned().unwrap_or(Ratio::ZERO)
        };
        argument(self.0) - self.1.map_or(Ratio::ZERO, argument)
    }
}

/// Every list with one member of each of these.
fn combinations<T: Clone>(choices: &[Vec<T>]) -> Flow<Vec<Vec<T>>> {
    if choices.iter().fold(1, |count: usize, own| count.saturating_mul(own.len())) > MOST_STATES {
        return Err(out_of_reach());
    }
    Ok(choices.iter().fold(vec![Vec::new()], |lists, own| {
        lists.iter().flat_map(|list| own.iter().map(|it| [&list[..], std::slice::from_ref(it)].concat())).collect()
    }))
}

struct Sketcher<'a> {
    sketch: Sketch,
    interpreter: Interpreter<'a>,
    recursion: Rc<PuttingOff<'a>>,
    /// For each place among the arguments.
    letters: Vec<Letter>,
}

impl Sketch {
    pub fn new(
        from: &Interpreter,
        recipe: RecipeId,
        starts: &[Start],
        counters: Vec<Counter>,
        reach: i64,
    ) -> Flow<Sketch> {
        let recursion =
            Rc::new(PuttingOff { cycle: from.core.recipes[recipe].cycle, others: Calls::new(from.context) });
        let (interpreter, places) =
            (from.afresh(recursion.clone()), counters.iter().map(|it| it.0 + 1).max().unwrap_or(0));
        let letters = (0..places).map(|_| interpreter.symbols.alphabet().fresh()).collect();
        let sizes = Default::default();
        let sketch =
            Sketch { reach, counters, states: IndexSet::default(), moves: Vec::new(), sizes, only_rises: true };
        let mut sketcher = Sketcher { sketch, interpreter, recursion, letters };
        sketcher.begin(recipe, starts)?;
        let mut count = 0;
        while let Some(state) = sketcher.sketch.states.get_index(sketcher.sketch.moves.len()).cloned() {
            let moves = sketcher.moves_from(&state)?;
            count += moves.iter().map(|it| it.targets.len().div_ceil(8).max(1)).sum::<usize>();
            if count > MOST_MOVES || sketcher.sketch.states.len() > MOST_STATES {
                return Err(out_of_reach());
            }
            sketcher.sketch.moves.push(moves);
        }
        Ok(sketcher.sketch)
    }

    /// What each unit of the one counter that moves adds to the mean, beyond the reach. That is known if all steps are alike out
    /// there, and none comes more than one nearer: the walk then returns through each number in turn, and Wald's identity holds.
    pub fn slope(&self, counter: usize) -> Option<Ratio> {
        let is_far = |state: &State| state.levels.iter().any(|level| matches!(level, Level::Far(_)));
        let mut far = self.states.iter().zip(&self.moves).filter(|(state, _)| is_far(state));
        let (Some((_, moves)), None, true) = (far.next(), far.next(), self.only_rises) else { return None };
        let (mut gain, mut drift) = (Ratio::ZERO, Ratio::ZERO);
        for step in moves {
            let Some(&Growth::By(by @ -1..)) = step.growth.get(counter) else { return None };
            gain += &step.chance * step.gain.as_ref()?;
            drift += &step.chance * Ratio::whole(by);
        }
        drift.is_negative().then(|| gain / drift.abs())
    }

    fn level(&self, number: i64) -> Level {
        if number.abs() > self.reach { Level::Far(number.signum()) } else { Level::Near(number) }
    }

    /// Those of the whole numbers between two ends.
    fn levels(&self, [least, most]: [Option<i64>; 2]) -> Vec<Level> {
        let [first, last] = [(least, -1), (most, 1)]
            .map(|(end, side)| end.unwrap_or(side * i64::MAX).clamp(-self.reach - 1, self.reach + 1));
        (first..=last).map(|number| self.level(number)).collect()
    }
}

impl Sketcher<'_> {
    fn begin(&mut self, recipe: RecipeId, starts: &[Start]) -> Flow<()> {
        let each = |start: &Start| match start {
            Start::OneOf(values) => values.iter().map(|value| Start::OneOf(vec![value.clone()])).collect(),
            Start::Between(_) => vec![start.clone()],
        };
        for list in combinations(&Vec::from_iter(starts.iter().map(each)))? {
            let mut call = Call { recipe, arguments: Vec::new(), world: World::EMPTY };
            for (place, start) in list.iter().enumerate() {
                call.arguments.push(match start {
                    _ if self.interpreter.core.recipes[recipe].accumulators.contains(&place) => Value::ZERO,
                    Start::OneOf(only) => only[0].clone(),
                    _ if self.sketch.counters.iter().any(|it| it.0 == place) => {
                        Ratio::letter(self.letters[place]).into()
                    }
                    Start::Between(_) => return Err(out_of_reach()),
                });
            }
            let levels = |counter: &Counter| match (counter.of(&call), counter, list.get(counter.0)) {
                (number, ..) if number.is_number() => Ok(vec![self.sketch.level(whole(&number)?)]),
                (_, Counter(_, None), Some(Start::Between(ends))) => Ok(self.sketch.levels(*ends)),
                _ => Ok(self.sketch.levels([None; 2])),
            };
            let levels = self.sketch.counters.iter().map(levels).collect::<Flow<Vec<_>>>()?;
            self.states(&call, &levels)?;
        }
        Ok(())
    }

    /// Those that a call may be, if each of its counters has one of these levels.
    fn states(&mut self, call: &Call, levels: &[Vec<Level>]) -> Flow<Vec<usize>> {
        let mut numbers = Vec::new();
        for mut levels in combinations(levels)? {
            let mut call = call.clone();
            for (&counter, level) in self.sketch.counters.iter().zip(&mut levels) {
                match (counter, *level, counter.of(&call)) {
                    (.., number) if number.is_number() && counter.1.is_some() => {
                        *level = self.sketch.level(whole(&number)?)
                    }
                    (Counter(place, None), Level::Far(_), _) => {
                        call.arguments[place] = Ratio::letter(self.letters[place]).into()
                    }
                    (Counter(place, None), Level::Near(number), formula) if !formula.is_number() => {
                        call.arguments[place] = Ratio::whole(number).into();
                    }
                    _ => {}
                }
            }
            numbers.push(self.sketch.states.insert_full(State { call, levels }).0);
        }
        Ok(numbers)
    }

    fn moves_from(&mut self, state: &State) -> Flow<Vec<Move>> {
        let forms = self.sketch.counters.iter().map(|it| it.of(&state.call)).zip(state.levels.iter().copied());
        let forms = Vec::from_iter(forms.filter(|form| !form.0.is_number()));
        let far = Rc::new(Far { reach: self.sketch.reach, forms, broods: Default::default() });
        let mut own = self.interpreter.afresh(self.recursion.clone());
        if !far.forms.is_empty() {
            (own.symbols.far, own.symbols.has_unknowns) = (Some(far.clone()), true);
        }
        let (cases, _) = own.journal.apart(|| {
            let cases = own.enter(state.call.recipe, state.call.arguments.clone(), &World::EMPTY)?;
            own.infer().observe(cases, &mut |value, world| own.made_known(&world.total(value)?, Want::Total, world))
        });
        let mut moves = Vec::new();
        for (value, chance) in cases?.chances() {
            own.context.check()?;
            let (mut growth, mut levels, mut targets) = (Vec::new(), Vec::new(), Vec::new());
            if let Value::Pending(pending) = value {
                for (counter, &level) in self.sketch.counters.iter().zip(&state.levels) {
                    let (own, next) = self.change(&counter.of(&state.call), level, &counter.of(&pending.call), &far)?;
                    growth.push(own);
                    levels.push(next);
                }
                // Two counters that branch need not be independent, and no other argument may hold a letter.
                let is_loose = |(place, it): (usize, &Value)| {
                    let is_counted = it.as_number().is_some() && self.sketch.counters.iter().any(|it| it.0 == place);
                    !is_counted && matches!(it, Value::Plain(face) if face.is_symbolic())
                };
                if growth.iter().filter(|it| matches!(it, Growth::Branching { .. })).count() > 1
                    || pending.call.arguments.iter().enumerate().any(is_loose)
                {
                    return Err(out_of_reach());
                }
                targets = self.states(&pending.call, &levels)?;
                self.sketch.only_rises &= !pending.after.negates();
            }
            let gain = match value {
                Value::Pending(it) if it.after.prefix().is_empty() => {
                    it.reward.as_number().filter(|it| it.is_number()).cloned()
                }
                _ => None,
            };
            let (added, is_last) = if let Value::Pending(it) = value { (&it.reward, false) } else { (value, true) };
            self.measure(&World::EMPTY.face(added)?, is_last, &far)?;
            moves.push(Move {
                chance: chance.is_number().then_some(chance).ok_or_else(out_of_reach)?,
                targets,
                growth,
                gain,
            });
        }
        Ok(moves)
    }

    /// Of a counter at this level, from one formula to another: its growth, and the levels that it may come to.
    fn change(&self, before: &Ratio, level: Level, after: &Ratio, far: &Far) -> Flow<(Growth, Vec<Level>)> {
        let (sketch, step) = (&self.sketch, after - before);
        let to = |number: i64| match level {
            Level::Near(own) => (Growth::By(number.abs() - own.abs()), vec![sketch.level(number)]),
            Level::Far(_) => (Growth::AtMost(number.abs() - sketch.reach - 1), vec![sketch.level(number)]),
        };
        Ok(match level {
            _ if after.is_number() => to(whole(after)?),
            Level::Near(own) => to(own + whole(&step)?),
            Level::Far(side) if step.is_number() && whole(&step)?.abs() <= sketch.reach => {
                let nearest = Some(side * (sketch.reach + 1) + whole(&step)?);
                (
                    Growth::By(side * whole(&step)?),
                    sketch.levels(if side > 0 { [nearest, None] } else { [None, nearest] }),
                )
            }
            Level::Far(1) if let Some(letter) = before.last_letter().filter(|&it| *before == Ratio::letter(it)) => {
                let (mut rest, mut each, mut more) = (after.clone(), Odds::certain(0), None);
                for brood in far.broods.borrow().iter().filter(|brood| after.mentions(brood.letter)) {
                    let factor = rest.line_in(brood.letter).ok_or_else(out_of_reach)?.slope;
                    rest = rest - &factor * Ratio::letter(brood.letter);
                    let own = whole(&(&brood.count - before))?;
                    if *more.get_or_insert(own) != own {
                        return Err(out_of_reach());
                    }
                    each = each.then(self.interpreter.context, &mut |sum| {
                        let rows = brood
                            .each
                            .rows
                            .iter()
                            .map(|(roll, ways)| Ok((sum + whole(&(roll * &factor))?, ways.clone())));
                        Flow::Ok(Odds::merged(rows.collect::<Flow<Vec<_>>>()?))
                    })?;
                }
                let (stays, more) =
                    (whole(&rest.line_in(letter).map_or(Ratio::ZERO, |line| line.slope))?, more.unwrap_or(0));
                let base = whole(&(rest - Ratio::whole(stays) * (before + Ratio::whole(more))))?;
                let each = each.relabel(|born| born + stays);
                let (fewest, count) = (each.outcomes().copied().min().unwrap_or(0), sketch.reach + 1 + more);
                if fewest < 0 || count < 0 || base + fewest * count < 0 {
                    return Err(out_of_reach());
                }
                (Growth::Branching { base, more, each }, sketch.levels([Some(base + fewest * count), None]))
            }
            Level::Far(_) => return Err(out_of_reach()),
        })
    }

    /// Notes how large a reward or a result is.
    fn measure(&mut self, added: &Face, is_last: bool, far: &Far) -> Flow<()> {
        let mut rest = match added {
            Face::Number(number) => number.clone(),
            Face::Truth(truth) => Ratio::whole((*truth).into()),
            Face::Tuple(parts) if is_last => {
                self.sketch.only_rises = false;
                return parts.iter().try_for_each(|part| self.measure(part, true, far));
            }
            Face::Label(_) if is_last => {
                self.sketch.only_rises = false;
                return Ok(());
            }
            _ => return Err(out_of_reach()),
        };
        self.sketch.only_rises &=
            if rest.is_number() { !rest.is_negative() } else { far.sign(&rest).is_ok_and(|it| it.is_ge()) };
        let [constant, slope] = &mut self.sketch.sizes[usize::from(is_last)];
        for &letter in &self.letters {
            if let Some(line) = rest.line_in(letter).filter(|line| line.slope.is_number()) {
                (*slope, rest) = (line.slope.abs().max(slope.clone()), line.constant);
            }
        }
        *constant = rest.is_number().then(|| rest.abs().max(constant.clone())).ok_or_else(out_of_reach)?;
        Ok(())
    }
}

/// Small enough that no sum or product of a few overflows.
fn whole(number: &Ratio) -> Flow<i64> {
    number.as_i64().filter(|it| it.abs() < 1 << 24).ok_or_else(out_of_reach)
}
