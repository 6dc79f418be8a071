//! What there is to say about a chain: its size, its equations, and whether it stops.

use std::hash::Hash;

use super::Inference;
use crate::chain::{Edge, Explored, Machine, Next};
use crate::eval::model::Passage;
use crate::eval::model::refusals::may_never_stop;
use crate::exact::{Map, Ratio};
use crate::support::error::Result;
use crate::symbolic::{Alphabet, Step, Style};

/// Equations are written out for up to so many states, and steps between them.
const FEW_STATES: usize = 12;
const FEW_EDGES: usize = 100;
/// States may share an equation, so up to this many are looked at.
pub const MOST_EXPLAINED: usize = 2 * FEW_STATES;

impl Inference<'_> {
    /// `subject` leads to "a chain of 3 states".
    pub fn explain<S: Hash + Eq, X>(
        &self,
        subject: &str,
        chain: &Explored<S, X>,
        state_name: &dyn Fn(&S) -> String,
        exit_name: &dyn Fn(&X) -> String,
    ) {
        let states = &chain.machine.states;
        let (mut count, mut equations) = (states.len(), Vec::new());
        if count <= MOST_EXPLAINED && states.iter().flatten().count() <= FEW_EDGES {
            let mut names: Vec<String> = (0..count).map(|state| format!("[step {state}]")).collect();
            for (state, &number) in &chain.states {
                names[number] = state_name(state);
            }
            let exits: Vec<String> = chain.exits.iter().map(exit_name).collect();
            for (edges, name) in states.iter().zip(&names) {
                let alphabet = self.symbols.alphabet();
                let equation = Step::show("", |style| equation(edges, name, [&names, &exits], &alphabet, style));
                // Two states may differ only in what no equation shows, such as whether a number is insisted on.
                if !equations.contains(&equation) {
                    equations.push(equation);
                }
            }
            count = equations.len();
        }
        equations.retain(|_| count <= FEW_STATES);
        self.explain_size(subject, count, equations);
    }

    pub fn explain_size(&self, subject: &str, count: usize, mut equations: Vec<Step>) {
        let ending = if equations.is_empty() { "." } else { ", with these chances and gains:" };
        let heading = format!("{subject} a chain of {count} state{}{ending}", if count == 1 { "" } else { "s" });
        equations.insert(0, Step::say(heading));
        self.journal.tell(Passage::Chain(equations));
    }

    pub fn insist_on_stopping(&self, machine: &Machine, subject: &str) -> Result<()> {
        if machine.always_stops() {
            return Ok(());
        }
        let Some(stopping) = machine.clone().with_exits(&vec![Some(0); machine.exits]) else {
            return Err(may_never_stop(subject, None));
        };
        let never = Ratio::ONE - stopping.mass(self.context)?;
        let chance = match never.as_fraction() {
            Some(chance) if never.denominator().bits() > 100 => format!("about {}", chance.significant(6)),
            _ => self.symbols.alphabet().print(&never, Style::Ascii),
        };
        Err(may_never_stop(subject, Some(chance)))
    }
}

fn equation(edges: &[Edge], own: &str, [states, exits]: [&[String]; 2], alphabet: &Alphabet, style: Style) -> String {
    let mut terms: Map<String, Ratio> = Map::default();
    for edge in edges {
        let mut name = style.name(match edge.to {
            Next::State(state) => &states[state],
            Next::Exit(exit) => &exits[exit],
        });
        if let Some(gain) = edge.effect.first().filter(|gain| !gain.is_zero()) {
            name = format!("({} + {name})", alphabet.print(gain, style));
        }
        *terms.entry(name).or_default() += &edge.chance;
    }
    let terms: Vec<(Ratio, String)> = terms.into_iter().map(|(name, chance)| (chance, name)).collect();
    format!("{} = {}", style.name(own), alphabet.print_combination(&terms, style))
}
