//! Builds a machine from a start and a rule for the moves out of each state.

use std::hash::Hash;

use indexmap::map::Entry;

use super::machine::{BYTES_EACH, Edge, Gains, Machine, Next, Target};
use crate::exact::{Map, Mass, Ratio};
use crate::support::context::Context;
use crate::support::error::{Cause, Error, ErrorKind};
use crate::support::hint::Remedy;

/// A machine, with what its exits and (apart from spliced ones) its states stand for.
pub struct Explored<S, X> {
    pub machine: Machine,
    pub states: Map<S, usize>,
    pub exits: Vec<X>,
}

/// Takes the moves out of one state.
pub struct Moves<S, X> {
    machine: Machine,
    states: Map<S, usize>,
    exits: Map<X, usize>,
    /// Moves with the same target and gains are one edge: the first one's chance, and that of the others.
    edges: Map<(Target, Gains), (Ratio, Mass)>,
    size: usize,
}

impl<S: Hash + Eq, X: Hash + Eq> Moves<S, X> {
    pub fn go(&mut self, chance: Ratio, gains: Gains, next: Next<S, X>) {
        let to = self.number(next);
        self.go_to(chance, gains, to);
    }

    pub fn go_to(&mut self, chance: Ratio, gains: Gains, to: Target) {
        match self.edges.entry((to, gains)) {
            Entry::Occupied(sum) => sum.into_mut().1.add(chance.into()),
            Entry::Vacant(sum) => _ = sum.insert((chance, Mass::ZERO)),
        }
    }

    /// Runs all of `detour` on the way.
    pub fn go_through(&mut self, chance: Ratio, detour: &Machine, to: Target) {
        let first = self.machine.append(detour, Some(to));
        self.size += detour.size();
        self.go_to(chance, self.machine.no_gains(), Next::State(first));
    }

    /// As [`number`](Self::number), with a copy made only if it is new.
    pub fn find(&mut self, next: Next<&S, &X>) -> Target
    where
        S: Clone,
        X: Clone,
    {
        match next {
            Next::State(state) if let Some(&number) = self.states.get(state) => Next::State(number),
            Next::Exit(exit) if let Some(&number) = self.exits.get(exit) => Next::Exit(number),
            Next::State(state) => self.number(Next::State(state.clone())),
            Next::Exit(exit) => self.number(Next::Exit(exit.clone())),
        }
    }

    /// The states that have been found so far.
    pub fn found(&self) -> indexmap::map::Keys<'_, S, usize> {
        self.states.keys()
    }

    pub fn number(&mut self, next: Next<S, X>) -> Target {
        match next {
            Next::State(state) => Next::State(*self.states.entry(state).or_insert_with(|| {
                self.machine.states.push(vec![]);
                self.machine.states.len() - 1
            })),
            Next::Exit(exit) => {
                self.machine.exits = self.exits.len() + usize::from(!self.exits.contains_key(&exit));
                Next::Exit(*self.exits.entry(exit).or_insert(self.machine.exits - 1))
            }
        }
    }
}

impl Machine {
    /// Finds every state that `start` leads to. If they outgrow the budget, `growth` says why from the latest one.
    pub fn explore<S: Clone + Hash + Eq, X: Hash + Eq, E: From<Error>>(
        start: S,
        columns: usize,
        context: &Context,
        mut moves_from: impl FnMut(&S, &mut Moves<S, X>) -> Result<(), E>,
        growth: impl Fn(&S) -> Option<String>,
    ) -> Result<Explored<S, X>, E> {
        let machine = Machine { states: vec![], exits: 0, columns };
        let mut moves =
            Moves { machine, states: Map::default(), exits: Map::default(), edges: Map::default(), size: 0 };
        moves.number(Next::State(start));
        let (mut done, lease) = (0, context.lease());
        while let Some((state, &number)) = moves.states.get_index(done) {
            let state = state.clone();
            // Twice the room, so that this check and its telling message come before any other.
            let room = lease.cover(moves.states.len(), &state).and_then(|()| {
                context.reserve(2 * BYTES_EACH * moves.size as u128 + u128::from(lease.bytes()), "the chain")
            });
            room.map_err(|error| outgrown(error, growth(&state), context))?;
            if done % 4096 == 4095 {
                context.progress("finding states", done as u64, None);
            }
            moves_from(&state, &mut moves)?;
            moves.size += moves.edges.len() + 1;
            let edges = moves.edges.drain(..).map(|((to, effect), (first, others))| {
                let chance = if others.numerator.is_zero() { first } else { first + others.reduced() };
                Edge { to, chance, effect }
            });
            moves.machine.states[number] = edges.collect();
            moves.machine.states[number].retain(|edge| !edge.chance.is_zero());
            done += 1;
        }
        Ok(Explored { machine: moves.machine, states: moves.states, exits: moves.exits.into_keys().collect() })
    }
}

/// Adds what has been reached, if `error` says that there is no room for more states.
pub fn outgrown(error: Error, growth: Option<String>, context: &Context) -> Error {
    match growth {
        Some(growth) if error.kind() == ErrorKind::Limit && context.check().is_ok() => {
            Error::limit(format!("the states have outgrown the memory limit: {growth}"))
                .with_help(Remedy::MaxMemory.advise("if it has no bound there are endlessly many; otherwise raise {}"))
        }
        _ => error,
    }
}

/// `growth` says what has been reached.
pub fn endless(growth: &str) -> Error {
    Error::limit(format!("there are endlessly many states: {growth}, and can go past every bound"))
        .with_help(Remedy::Simulate.advise(
            "it may never end, or have no finite mean; ask `stops(...)`, give it a second wall, or estimate it with {}",
        ))
        .because(Cause::Endless)
}
