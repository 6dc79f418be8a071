//! Writes down the equations of a process that has one counter and finitely many states beside it. Each measure of its result
//! is a polynomial in the totals so far, whose coefficients are unknown functions of the counter.

use std::cell::RefCell;
use std::hash::Hash;

use indexmap::IndexSet;

use super::law::{Law, Laws, Measure};
use super::tracer::Tracer;
use super::{Traced, stuck};
use crate::exact::{Letter, Map, Ratio};
use crate::symbolic::Meaning;

const MOST_STATES: usize = 40;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Function {
    pub state: usize,
    pub measure: Measure,
    /// Of each total.
    pub powers: Vec<usize>,
}

pub struct System {
    pub counter: Letter,
    /// What the counter is, in words.
    pub meaning: String,
    pub totals: Vec<Letter>,
    pub functions: IndexSet<Function>,
    pub states: Vec<State>,
}

pub struct State {
    /// After one step.
    pub laws: Laws,
    /// What the result is called, and a clause that says when.
    pub subject: String,
    pub condition: String,
}

/// What is known of a system while its steps are traced.
pub struct Unknowns<S> {
    pub states: RefCell<IndexSet<S>>,
    /// Those that have come up, each with its degree in the totals.
    pub measures: RefCell<Map<Measure, usize>>,
    pub functions: RefCell<IndexSet<Function>>,
}

impl<S: Clone + Eq + Hash> Unknowns<S> {
    pub fn new() -> Unknowns<S> {
        Unknowns { states: RefCell::default(), measures: RefCell::default(), functions: RefCell::default() }
    }

    /// The law of the result from this state on. A total is `None` where the state holds it.
    pub fn law(&self, tracer: &Tracer, state: S, place: &Ratio, totals: &[Option<Ratio>]) -> Traced<Law> {
        let state = self.states.borrow_mut().insert_full(state).0;
        if state == MOST_STATES {
            return Err(stuck("this has more than one counter, or too many states beside it"));
        }
        let (measures, mut law) = (self.measures.borrow(), Law::default());
        // The process is taken to stop, so the last chance is what the others leave. A lone one stays an unknown, since
        // only its equations can show that the process does stop.
        let is_chance = |measure: &&Measure| !matches!(measure, Measure::Power(1..));
        let last = measures
            .keys()
            .filter(is_chance)
            .min_by_key(|it| (**it != Measure::Power(0), **it == Measure::Chance(true.into())))
            .filter(|_| measures.len() > 1);
        for (measure, &degree) in measures.iter().filter(|it| Some(it.0) != last) {
            let mut sum = Ratio::ZERO;
            for powers in powers_up_to(degree, totals) {
                let product: Ratio =
                    totals.iter().zip(&powers).flat_map(|(it, &power)| Some(it.as_ref()?.pow(power as i64))).product();
                let function =
                    self.functions.borrow_mut().insert_full(Function { state, measure: measure.clone(), powers }).0;
                sum += tracer.alphabet().atom(Meaning::Function(function, place.clone())) * product;
            }
            law.insert(measure.clone(), sum);
        }
        let others: Ratio = law.iter().filter(|it| is_chance(&it.0)).map(|it| it.1.clone()).sum();
        law.extend(last.map(|last| (last.clone(), Ratio::ONE - others)));
        Ok(law)
    }

    /// Traces a step from each state that can be reached. `None` if new measures have come up, so that it must be done again.
    pub fn steps(
        &self,
        tracer: &Tracer,
        totals: &[Letter],
        step: &mut dyn FnMut(&S) -> Traced<Laws>,
    ) -> Traced<Option<Vec<Laws>>> {
        let (mut steps, mut measures) = (Vec::new(), self.measures.borrow().clone());
        while let Some(state) = { self.states.borrow().get_index(steps.len()).cloned() } {
            let laws = step(&state)?;
            for (measure, term) in laws.iter().flat_map(|cell| cell.value.iter().flatten()) {
                for &total in totals {
                    tracer.in_powers_of(term, total)?;
                }
                let degree =
                    term.numerator().by_powers_of(totals).keys().map(|powers| powers.iter().sum()).max().unwrap_or(0);
                let most = measures.entry(measure.clone()).or_insert(0);
                *most = degree.max(*most);
            }
            steps.push(laws);
        }
        Ok((self.measures.replace(measures.clone()) == measures).then_some(steps))
    }
}

impl System {
    /// What the law after a step makes of this function.
    pub fn rule(&self, function: usize, law: &Law) -> Ratio {
        let Function { measure, powers, .. } = &self.functions[function];
        let Some(term) = law.get(measure) else { return Ratio::ZERO };
        term.numerator()
            .by_powers_of(&self.totals)
            .get(powers)
            .map_or(Ratio::ZERO, |top| Ratio::new(top, term.denominator()))
    }
}

fn powers_up_to(degree: usize, totals: &[Option<Ratio>]) -> Vec<Vec<usize>> {
    let mut all = vec![Vec::new()];
    for total in totals {
        let longer = |powers: Vec<usize>| {
            let most = if total.is_some() { degree - powers.iter().sum::<usize>() } else { 0 };
            (0..=most).map(move |power| [&powers[..], &[power]].concat())
        };
        all = all.into_iter().flat_map(longer).collect();
    }
    all
}
