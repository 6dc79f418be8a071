//! A recursive recipe as a system. One of its arguments is the counter, and the others are its state.

use indexmap::IndexSet;

use super::law::{Law, Laws, Measure};
use super::path::{Cell, Path, Scope};
use super::pieces::piecewise;
use super::system::{State, System, Unknowns};
use super::tracer::numbers;
use super::{Break, Traced, stuck};
use crate::eval::core::Want;
use crate::eval::model::{Call, Value, World, add};
use crate::exact::{Letter, Ratio};
use crate::symbolic::region::{Fact, Form, hull};
use crate::symbolic::{Meaning, Proviso};
use crate::syntax::tree::{RecipeId, VariableId};

/// Of more numbers than this, only the mean and the variance are derived, unless the recipe needs to tell them apart.
const FEW_OUTCOMES: usize = 6;
const MOST_OUTCOMES: usize = 24;

pub struct Recursion<'a> {
    cycle: usize,
    /// The place of the counter among each recipe's arguments.
    place: Option<usize>,
    counter: Letter,
    /// A state is a call with 0 for its counter.
    unknowns: &'a Unknowns<Call>,
}

impl Path<'_> {
    pub fn call(&mut self, recipe: RecipeId, mut arguments: Vec<Value>) -> Traced<Value> {
        let (tracer, definition) = (self.scope.tracer, &self.scope.tracer.interpreter.core.recipes[recipe]);
        tracer.has_sizes.set(true);
        for argument in &mut arguments {
            *argument = self.listed(argument.clone())?;
        }
        let is_unknown = |letter: Letter| matches!(tracer.alphabet().meanings[letter], Meaning::Function(..));
        if arguments.iter().flat_map(numbers).flat_map(|number| number.letters()).any(is_unknown) {
            return Err(stuck("this recipe takes its own result for an argument"));
        }
        let carries = |place: &&usize| arguments[**place].as_number().is_some_and(|total| !total.is_zero());
        if let Some(&place) = definition.accumulators.iter().find(carries) {
            let total = std::mem::replace(&mut arguments[place], Ratio::ZERO.into());
            return Ok(add(&self.call(recipe, arguments)?, &total)?);
        }
        let call = Call { recipe, arguments, world: World::EMPTY };
        let law = match self.scope.recursion.filter(|recursion| recursion.cycle == definition.cycle) {
            Some(recursion) => recursion.law(self, call)?,
            None => {
                let scope = Scope { lists_dice: true, ..self.inner() };
                let laws = tracer
                    .remembered(&scope, ("call", recipe), call.arguments.clone(), &mut || scope.by_calls(&call))?;
                self.enter(&laws)?.clone()
            }
        };
        match law.get(&Measure::Power(1)) {
            Some(certain) if !definition.random && law.get(&Measure::Power(0)) == Some(&Ratio::ONE) => {
                Ok(certain.clone().into())
            }
            _ => self.draw(&law),
        }
    }
}

impl Recursion<'_> {
    fn law(&self, path: &mut Path, mut call: Call) -> Traced<Law> {
        let tracer = path.scope.tracer;
        let counter = self.place.and_then(|place| call.arguments.get_mut(place)).filter(|it| it.as_number().is_some());
        let place = counter.map_or(Ratio::ZERO.into(), |counter| std::mem::replace(counter, Ratio::ZERO.into()));
        let letters = || path.letters.iter().map(|letter| letter.0);
        let is_traced =
            |argument: &Value| letters().chain([self.counter]).any(|letter| tracer.depends_on(argument, letter));
        if call.arguments.iter().any(is_traced) {
            return Err(stuck("this has more than one counter"));
        } else if letters().any(|letter| tracer.depends_on(&place, letter)) {
            return Err(stuck("this counter may move by any amount"));
        }
        self.unknowns.law(tracer, call, &place.amount()?.constant, &[])
    }
}

impl Scope<'_> {
    fn by_calls(&self, call: &Call) -> Traced<Laws> {
        let mut places =
            Vec::from_iter((0..call.arguments.len()).filter(|&place| call.arguments[place].as_number().is_some()));
        places.sort_by_key(|&place| call.arguments[place].as_number().is_some_and(Ratio::is_number));
        let mut first = None;
        let places = Vec::from_iter(places.into_iter().map(Some).chain([None]));
        for (most, place) in
            [FEW_OUTCOMES, MOST_OUTCOMES].into_iter().flat_map(|most| places.iter().map(move |&it| (most, it)))
        {
            let is_plain = |start: &Ratio| {
                let are_symbols = start.letters().into_iter().all(|it| self.tracer.alphabet().name(it).is_some());
                are_symbols && Form::of(start).is_some_and(|form| form.1 == 1)
            };
            let laws = match place.and_then(|place| Some((place, call.arguments[place].as_number()?))) {
                Some((place, start)) if !start.is_number() && !is_plain(start) && !self.tracer.is_rolled(start) => {
                    self.with_letter_for_start(call, place, start, most)
                }
                _ => self.with_counter(call, place, most),
            };
            match laws {
                Err(Break::Stuck(error)) => first = first.or(Some(error)),
                laws => return laws,
            }
        }
        Err(Break::Stuck(first.expect("there was an attempt")))
    }

    /// For a start such as n^2, which regions cannot follow. Their laws become the pieces of one.
    fn with_letter_for_start(&self, call: &Call, place: usize, start: &Ratio, most_numbers: usize) -> Traced<Laws> {
        let (tracer, letter) = (self.tracer, self.tracer.letter("t", self.depth));
        let mut call = call.clone();
        call.arguments[place] = Ratio::letter(letter).into();
        let only_rises = start.numerator().terms().iter().all(|term| term.0 > 0.into());
        let natural = only_rises.then(|| Fact::natural(Form::letter(letter)));
        let scope = Scope { region: self.region.with(&natural).expect("the letter is new"), ..self.clone() };
        let laws = scope.with_counter(&call, Some(place), most_numbers)?;

        let answered = Vec::from_iter(laws.iter().flat_map(|cell| Some((&cell.region, cell.value.as_ref().ok()?))));
        let range = Vec::from_iter(hull(&answered, &[letter]).into_iter().map(Fact::natural));
        if answered.is_empty() || laws.iter().any(|cell| cell.value.is_err() && cell.region.and(&range).is_some()) {
            return Err(stuck("this counter's start is not linear in the symbols"));
        }
        tracer.alphabet().mark_whole(start);
        if !tracer.alphabet().is_count(start) {
            tracer.starts.borrow_mut().push(start.clone());
            tracer.interpreter.journal.assume(Proviso::whole(start.clone()));
        }
        for bound in range.iter().filter(|bound| bound.mentions(letter) && !scope.region.implies(bound)) {
            tracer.interpreter.journal.assume(Proviso::count(tracer.substitute(
                &bound.form().ratio(),
                letter,
                start,
            )?));
        }
        let mut law = Law::default();
        for measure in IndexSet::<&Measure>::from_iter(answered.iter().flat_map(|cell| cell.1.keys())) {
            let terms = answered.iter().map(|(region, law)| (*region, law.get(measure).cloned().unwrap_or_default()));
            let term = piecewise(&mut tracer.alphabet(), &Vec::from_iter(terms));
            law.insert(measure.clone(), tracer.substitute(&term, letter, start)?);
        }
        Ok([Cell { region: self.region.clone(), value: Ok(law) }].into())
    }

    fn with_counter(&self, call: &Call, place: Option<usize>, most_numbers: usize) -> Traced<Laws> {
        let (tracer, core, unknowns) = (self.tracer, self.tracer.interpreter.core, Unknowns::new());
        let counter = tracer.letter("k", self.depth);
        let recursion = Recursion { cycle: core.recipes[call.recipe].cycle, place, counter, unknowns: &unknowns };
        let scope = Scope { depth: self.depth + 1, recursion: Some(&recursion), ..self.clone() };
        let with_letter = |state: &Call| {
            let mut call = state.clone();
            if let Some(own) =
                place.and_then(|place| call.arguments.get_mut(place)).filter(|it| it.as_number().is_some())
            {
                *own = Ratio::letter(counter).into();
            }
            call
        };
        let mut lists_numbers = true;
        loop {
            let start = scope.cells(&mut |path| recursion.law(path, call.clone()))?.remove(0).value?;
            let steps = unknowns.steps(tracer, &[], &mut |state| {
                let (Call { recipe, arguments, .. }, recipes) = (with_letter(state), &core.recipes);
                let parameters: &[VariableId] = &recipes[recipe].parameters;
                scope.add_up(&mut |path| {
                    let value =
                        path.with(parameters, arguments.clone(), |it| it.eval(&recipes[recipe].body, Want::Total))?;
                    match value.as_number() {
                        Some(number) if !lists_numbers => Ok(path.powers(number)),
                        _ => path.measured(value, &[counter]),
                    }
                })
            })?;
            if let Some(steps) = steps {
                let state = |(laws, call): (Laws, &Call)| State {
                    laws,
                    subject: with_letter(call).written(core, &tracer.alphabet()),
                    condition: String::new(),
                };
                let states = steps.into_iter().zip(unknowns.states.borrow().iter()).map(state).collect();
                let functions = unknowns.functions.take();
                return self
                    .solve(&System { counter, meaning: String::new(), totals: vec![], functions, states }, &start);
            }
            let mut measures = unknowns.measures.borrow_mut();
            let is_number =
                |measure: &Measure| matches!(measure, Measure::Chance(value) if value.as_number().is_some());
            if lists_numbers
                && (measures.contains_key(&Measure::Power(0))
                    || measures.keys().filter(|it| is_number(it)).count() > most_numbers)
            {
                lists_numbers = false;
                measures.clear();
            } else if measures.len() > MOST_OUTCOMES {
                return Err(stuck("this recipe has too many results"));
            }
            unknowns.functions.take();
        }
    }
}
