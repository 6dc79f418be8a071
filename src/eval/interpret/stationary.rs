//! The shares of time that a Markov chain spends in its states in the long run.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Interpreter;
use crate::chain::{Components, Line, fixed_point};
use crate::eval::core::{Node, Want};
use crate::eval::model::{Cases, Flow, Value, World};
use crate::exact::{Odds, Ratio};
use crate::support::error::{Error, Result};
use crate::symbolic::Step;
use crate::syntax::tree::VariableId;

const MOST_STATES: usize = 50_000;
/// Equations are written out for up to so many states.
const FEW_STATES: usize = 12;

struct Chain {
    states: IndexSet<Value, FxBuildHasher>,
    /// For each state, those that may follow it, with their chances.
    moves: Vec<Vec<(usize, Ratio)>>,
    /// Whether some handful has been added up to make a state.
    has_totals: bool,
}

impl Interpreter<'_> {
    /// From one handful, or from a list of states. With several, it must not matter which is taken.
    pub(super) fn stationary(&self, state: VariableId, starts: &Value, step: &Node, world: &World) -> Flow<Cases> {
        let starts = match starts {
            Value::Handful(_) => vec![self.as_state(starts, state, world)?],
            list => world.face(list)?.in_order()?.iter().cloned().map(Value::Plain).collect(),
        };
        let chain = self.explored(state, &starts, step, world)?;
        let shares = self.shares(&chain, starts.len())?;
        // One more step keeps the shares, and brings back the dice that the states have only the totals of.
        let cases = match chain.has_totals {
            true => self.each(shares, |from| self.stepped(state, from, step, world))?,
            false => shares.relabel(Value::alone),
        };
        Ok(cases.relabel(|case| world.graft(case)))
    }

    /// With as much of it as the next step reads.
    fn as_state(&self, value: &Value, state: VariableId, world: &World) -> Flow<Value> {
        let want = self.core.wants[state].min(Want::Dice);
        self.made_known(&if want == Want::Dice { value.clone() } else { world.total(value)? }, want, world)
    }

    fn stepped(&self, state: VariableId, from: Value, step: &Node, world: &World) -> Flow<Cases> {
        self.with_values(&[state], vec![from], || self.with_repeating(true, || self.apart(step, world)))
    }

    fn shares(&self, chain: &Chain, starts: usize) -> Flow<Odds<Value>> {
        let Chain { states, moves, .. } = chain;
        let classes = Components::new(states.len(), |from| moves[from].iter().map(|to| to.0));
        let stays = |&from: &usize| moves[from].iter().all(|to| classes.of[to.0] == classes.of[from]);
        let (closed, passing): (Vec<&[usize]>, Vec<_>) = classes.iter().partition(|class| class.iter().all(stays));
        let mut arriving = vec![Ratio::ZERO; states.len()];
        match closed[..] {
            [only] => arriving[only[0]] = Ratio::ONE,
            [first, second, ..] if starts > 1 => {
                let [first, second] = [first, second].map(|class| &states[class[0]]);
                let message =
                    format!("this chain may settle in {first} or in {second}, which never lead to each other");
                return Err(Error::bad_input(message)
                    .with_help("say where it starts, as in `stationary(M, 1)`")
                    .into());
            }
            _ => {
                let passing = passing.concat();
                for (from, visits) in passing.iter().zip(self.visits(chain, &passing, 0, true)?) {
                    moves[*from].iter().for_each(|(to, chance)| arriving[*to] += chance * &visits);
                }
            }
        }
        let mut shares = Vec::new();
        for class in &closed {
            let visits = self.visits(chain, class, class[0], false)?;
            let (arrives, time): (Ratio, Ratio) =
                (class.iter().map(|&state| arriving[state].clone()).sum(), visits.iter().cloned().sum());
            if time.is_zero() {
                return Err(no_chances().into());
            }
            shares.push((class.iter().copied().zip(visits), arrives / time));
        }
        self.explain_shares(chain);
        let shares =
            shares.into_iter().flat_map(|(visits, scale)| visits.map(move |(state, own)| (state, own * &scale)));
        let (order, shares): (Vec<usize>, Vec<Ratio>) = shares.unzip();
        Ok(Odds::by_chances(order.into_iter().map(|state| states[state].clone()), &shares))
    }

    fn explored(&self, variable: VariableId, starts: &[Value], step: &Node, world: &World) -> Flow<Chain> {
        let mut chain = Chain { states: starts.iter().cloned().collect(), moves: Vec::new(), has_totals: false };
        while let Some(state) = chain.states.get_index(chain.moves.len()).cloned() {
            self.context.check()?;
            if chain.states.len() > MOST_STATES {
                return Err(Error::limit(format!("this chain has more than {MOST_STATES} states"))
                    .with_help("put a bound on its state, as with `min(s + 1, 100)`")
                    .into());
            }
            if let Value::Plain(face) = &state {
                face.check_comparable()?;
            }
            let next = self.stepped(variable, state, step, world)?;
            let has_dice = next.outcomes().any(|case| matches!(case.value, Value::Handful(_)));
            chain.has_totals |= has_dice && self.core.wants[variable] < Want::Dice;
            let next = self.infer().observe(next, &mut |state, world| self.as_state(state, variable, world))?;
            let moves =
                Vec::from_iter(next.chances().map(|(to, chance)| (chain.states.insert_full(to.clone()).0, chance)));
            // Without one of its moves, the chain may settle elsewhere.
            moves.iter().filter(|to| to.0 != chain.moves.len()).for_each(|to| self.journal.assume_nonzero(&to.1));
            chain.moves.push(moves);
        }
        Ok(chain)
    }

    /// How often each of these states is visited on average from `start` on, until the chain leaves them. Unless it
    /// `may_return`, coming back to the start ends the count too.
    fn visits(&self, chain: &Chain, states: &[usize], start: usize, may_return: bool) -> Result<Vec<Ratio>> {
        let places = FxHashMap::from_iter(states.iter().copied().zip(0..));
        let mut lines = Vec::from_iter(states.iter().map(|&state| Line::from(Ratio::whole((state == start).into()))));
        for (from, &state) in states.iter().enumerate() {
            for (to, chance) in chain.moves[state].iter().filter(|to| may_return || to.0 != start) {
                places.get(to).into_iter().for_each(|&to: &usize| lines[to].terms.push((from, chance.clone())));
            }
        }
        fixed_point(&lines, self.context)?.ok_or_else(no_chances)
    }

    fn explain_shares(&self, Chain { states, moves, .. }: &Chain) {
        let name = |state: usize| format!("share({})", states[state].to_string().replace('"', ""));
        let equation = |state: usize| {
            Step::show("", |style| {
                let into = |from: usize| {
                    Some((moves[from].iter().find(|to| to.0 == state)?.1.clone(), style.name(&name(from))))
                };
                let terms = Vec::from_iter((0..states.len()).filter_map(into));
                format!("{} = {}", style.name(&name(state)), self.symbols.alphabet().print_combination(&terms, style))
            })
        };
        let shown = if states.len() <= FEW_STATES { states.len() } else { 0 };
        let subject = "The shares add up to 1, and each stays the same under a step of";
        self.infer().explain_size(subject, states.len(), (0..shown).map(equation).collect());
    }
}

/// Formulas can cancel, as true chances cannot.
fn no_chances() -> Error {
    Error::no_answer("with these weights the chain has no long run")
}
