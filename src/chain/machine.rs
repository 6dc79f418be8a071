//! Machines, and the ways to join them.

use smallvec::{SmallVec, smallvec};

use crate::exact::Ratio;
use crate::support::context::Context;
use crate::support::error::Result;

/// What one step adds to each of a machine's running totals, its columns.
pub type Gains = SmallVec<[Ratio; 1]>;

/// What a step does: it gains something, or, in a die's script, it may make the roll with some number.
pub trait Effect: Clone {
    fn none(columns: usize) -> Self;
}

impl Effect for Gains {
    fn none(columns: usize) -> Gains {
        smallvec![Ratio::ZERO; columns]
    }
}

impl Effect for Option<usize> {
    fn none(_: usize) -> Option<usize> {
        None
    }
}

/// The room that solving takes for each state and each edge, before numbers grow long.
pub(super) const BYTES_EACH: u128 = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Next<S, X> {
    State(S),
    Exit(X),
}

pub type Target = Next<usize, usize>;

impl Target {
    pub fn state(self) -> Option<usize> {
        if let Next::State(state) = self { Some(state) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge<E = Gains> {
    pub to: Target,
    pub chance: Ratio,
    pub effect: E,
}

/// It starts in state 0. A path weighs the product of its chances. The weights of all paths need not add up to 1:
/// a machine that has been conditioned is only right in proportion.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Machine<E = Gains> {
    pub states: Vec<Vec<Edge<E>>>,
    pub exits: usize,
    pub columns: usize,
}

impl Machine {
    /// One step, which weighs `chance`.
    pub fn step(chance: Ratio, gains: Gains) -> Machine {
        Machine {
            columns: gains.len(),
            states: vec![vec![Edge { to: Next::Exit(0), chance, effect: gains }]],
            exits: 1,
        }
    }

    /// Goes on from each exit through its ending. The paths to an exit without one are left out.
    pub fn followed_by(mut self, endings: &[Option<Machine>]) -> Option<Machine> {
        let (own, mut starts) = (self.states.len(), Vec::new());
        for ending in endings {
            starts.push(ending.as_ref().map_or(Next::Exit(1), |it| Next::State(self.append(it, Some(Next::Exit(0))))));
        }
        for edge in self.states[..own].iter_mut().flatten() {
            edge.to = if let Next::Exit(exit) = edge.to { starts[exit] } else { edge.to };
        }
        self.with_exits(&[Some(0), None])
    }

    /// Just the paths to the exits that have a new number. `None` if there is no such path.
    pub fn with_exits(mut self, exits: &[Option<usize>]) -> Option<Machine> {
        let useful = self.leads_to(&|exit| exits[exit].is_some());
        let numbers: Vec<usize> =
            useful.iter().scan(0, |n, &useful| Some(std::mem::replace(n, *n + usize::from(useful)))).collect();
        let renumber = |edge: &mut Edge| {
            let to = match edge.to {
                Next::State(state) => useful[state].then_some(Next::State(numbers[state])),
                Next::Exit(exit) => exits[exit].map(Next::Exit),
            };
            edge.to = to.unwrap_or(edge.to);
            to.is_some()
        };
        let mut is_useful = useful.iter();
        self.states.retain(|_| is_useful.next() == Some(&true));
        for edges in &mut self.states {
            edges.retain_mut(renumber);
        }
        self.exits = exits.iter().flatten().max()? + 1;
        useful[0].then_some(self)
    }

    /// As [`in_turn`](Machine::in_turn), with no copy of a lone part.
    pub fn joined(mut parts: Vec<Machine>, columns: usize, context: &Context) -> Result<Machine> {
        if parts.len() == 1 { Ok(parts.remove(0)) } else { Machine::in_turn(&parts, columns, context) }
    }

    pub fn no_gains(&self) -> Gains {
        Gains::none(self.columns)
    }
}

impl<E: Effect> Machine<E> {
    /// Each of these in turn. They have `columns` columns, and the exits are those of the last.
    pub fn in_turn<'a>(parts: impl IntoIterator<Item = &'a Self>, columns: usize, context: &Context) -> Result<Self>
    where
        E: 'a,
    {
        let (mut whole, mut size) = (Machine { states: vec![], exits: 1, columns }, 0);
        let mut parts = parts.into_iter().peekable();
        while let Some(part) = parts.next() {
            size += part.size() as u128;
            context.reserve(BYTES_EACH * size, "the chain")?;
            let after = Next::State(whole.states.len() + part.states.len());
            whole.append(part, parts.peek().and(Some(after)));
            whole.exits = part.exits;
        }
        if size == 0 {
            whole.states.push(vec![Edge { to: Next::Exit(0), chance: Ratio::ONE, effect: E::none(columns) }]);
        }
        Ok(whole)
    }

    /// The same steps, each with another effect that is worked out from its old one.
    pub fn with_effects<F>(&self, columns: usize, effect: &dyn Fn(&E) -> F) -> Machine<F> {
        let edge = |edge: &Edge<E>| Edge { to: edge.to, chance: edge.chance.clone(), effect: effect(&edge.effect) };
        let states = self.states.iter().map(|edges| edges.iter().map(edge).collect()).collect();
        Machine { states, exits: self.exits, columns }
    }

    /// With the machine that `detour` has for each step's effect, if any, in place of that effect.
    pub fn spliced<F: Effect>(
        &self,
        context: &Context,
        detour: &dyn Fn(&E) -> Result<Option<Machine<F>>>,
    ) -> Result<Machine<F>> {
        let (mut whole, mut size) = (self.with_effects(self.columns, &|_| F::none(self.columns)), 0);
        for (state, edges) in self.states.iter().enumerate() {
            for (place, edge) in edges.iter().enumerate() {
                let Some(detour) = detour(&edge.effect)? else { continue };
                size += detour.size() as u128;
                context.reserve(BYTES_EACH * size, "the chain")?;
                whole.states[state][place].to = Next::State(whole.append(&detour, Some(edge.to)));
            }
        }
        Ok(whole)
    }

    pub fn always_stops(&self) -> bool {
        !self.leads_to(&|_| true).contains(&false)
    }

    /// Whether each state has a path to an exit that `wanted` accepts.
    fn leads_to(&self, wanted: &dyn Fn(usize) -> bool) -> Vec<bool> {
        let mut leads = vec![false; self.states.len()];
        let leads_on = |state: usize, leads: &[bool]| {
            self.states[state].iter().any(|edge| match edge.to {
                Next::State(state) => leads[state],
                Next::Exit(exit) => wanted(exit),
            })
        };
        // Most states lead to later ones, so one pass backwards often settles them all.
        for state in (0..leads.len()).rev() {
            leads[state] = leads_on(state, &leads);
        }
        if !leads.contains(&false) {
            return leads;
        }
        for component in self.components().iter() {
            let found = component.iter().any(|&state| leads_on(state, &leads));
            for &state in component {
                leads[state] = found;
            }
        }
        leads
    }

    pub(super) fn size(&self) -> usize {
        self.states.iter().map(|edges| edges.len() + 1).sum()
    }

    /// Adds a copy of `other`, whose exits lead to `then` if that is given, and returns the number of its start.
    pub(super) fn append(&mut self, other: &Self, then: Option<Target>) -> usize {
        let first = self.states.len();
        let edge = |edge: &Edge<E>| Edge {
            to: if let Next::State(state) = edge.to { Next::State(first + state) } else { then.unwrap_or(edge.to) },
            ..edge.clone()
        };
        self.states.extend(other.states.iter().map(|edges| edges.iter().map(edge).collect()));
        first
    }
}
