//! What there is to say about a chain: its size, its equations, and whether it stops.

use std::hash::Hash;

use super::Evaluator;
use crate::chain::{Edge, Explored, Machine, Next};
use crate::error::{Error, Result};
use crate::exact::{Map, Ratio};
use crate::symbolic::{Alphabet, Step, Style};

/// Equations are written out for up to so many states, and steps between them.
const FEW_STATES: usize = 12;
const FEW_EDGES: usize = 100;
/// A query may solve thousands of chains. The first few tell the story.
const MOST_CHAINS: usize = 3;

/// The steps to one answer.
#[derive(Default)]
pub struct Explanation {
    pub steps: Vec<Step>,
    /// The steps to a variance, which are told only if it is used.
    pub(super) variance_steps: Vec<Step>,
    chains: usize,
}

impl Explanation {
    /// One that nobody will read.
    pub(super) fn unread() -> Explanation {
        Explanation { chains: MOST_CHAINS, ..Explanation::default() }
    }

    /// Starts on another answer, which may use a variance from an earlier one.
    pub(super) fn restart(&mut self) {
        (self.steps, self.chains) = (Vec::new(), 0);
    }

    /// `subject` leads to "a chain of 3 states".
    pub(super) fn chain<S: Hash + Eq, X>(
        &mut self,
        subject: &str,
        chain: &Explored<S, X>,
        alphabet: &Alphabet,
        state_name: impl Fn(&S) -> String,
        exit_name: impl Fn(&X) -> String,
    ) {
        if self.chains >= MOST_CHAINS {
            return;
        }
        let (mut count, mut equations) = (chain.machine.states.len(), Vec::new());
        if count <= 2 * FEW_STATES && chain.machine.states.iter().flatten().count() <= FEW_EDGES {
            let mut names: Vec<String> = (0..count).map(|state| format!("[step {state}]")).collect();
            chain.states.iter().for_each(|(state, &number)| names[number] = state_name(state));
            let exits: Vec<String> = chain.exits.iter().map(exit_name).collect();
            for state in 0..count {
                // Two states may differ only in what no equation shows, such as whether a number is insisted on.
                let equation = Step::show("", |style| {
                    equation(&chain.machine.states[state], &names[state], [&names, &exits], alphabet, style)
                });
                equations.extend((!equations.contains(&equation)).then_some(equation));
            }
            count = equations.len();
        }
        equations.retain(|_| count <= FEW_STATES);
        let ending = if equations.is_empty() { "." } else { ", with these chances and gains:" };
        let heading = format!("{subject} a chain of {count} state{}{ending}", if count == 1 { "" } else { "s" });
        if self.steps.iter().all(|step| step.text() != heading) {
            self.chains += 1;
            self.steps.extend([Step::say(heading)].into_iter().chain(equations));
        }
    }
}

fn equation(edges: &[Edge], own: &str, [states, exits]: [&[String]; 2], alphabet: &Alphabet, style: Style) -> String {
    let mut terms: Map<String, Ratio> = Map::default();
    for edge in edges {
        let mut name = style.name(match edge.to {
            Next::State(state) => &states[state],
            Next::Exit(exit) => &exits[exit],
        });
        if let Some(gain) = edge.gains.first().filter(|gain| !gain.is_zero()) {
            name = format!("({} + {name})", alphabet.print(gain, style));
        }
        let chance = terms.entry(name).or_insert(Ratio::ZERO);
        *chance = &*chance + &edge.chance;
    }
    let terms: Vec<(Ratio, String)> = terms.into_iter().map(|(name, chance)| (chance, name)).collect();
    format!("{} = {}", style.name(own), alphabet.print_combination(&terms, style))
}

impl Evaluator<'_> {
    pub(super) fn insist_on_stopping(&self, machine: &Machine, subject: &str) -> Result<()> {
        if machine.always_stops() {
            return Ok(());
        }
        let Some(stopping) = machine.ending_in(|_| true) else {
            return Err(Error::no_answer(format!("{subject} would never stop")));
        };
        let never = Ratio::ONE - stopping.mass(self.context)?;
        let chance = match never.as_fraction() {
            Some(chance) if never.bottom().bits() > 100 => format!("about {}", chance.significant(6)),
            _ => self.formulas.alphabet.print(&never, Style::Ascii),
        };
        Err(Error::no_answer(format!("{subject} may never stop: the chance of going on for ever is {chance}")))
    }
}
