//! Runs: any number of rolls, made by an exploding die or under a stopping rule, as machines.
//!
//! A rule is never analysed. It is evaluated, and whatever it asks about the rolls so far gets a tracker. The state
//! of the run is then just what its trackers remember.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use indexmap::IndexSet;
use indexmap::map::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::smallvec;

use super::Evaluator;
use super::die::{Die, roll_of};
use super::features::{Columns, trackers};
use super::question::{Flow, Halt, Question, Reply};
use super::value::{Cases, Handful, Shared, Value, View};
use super::watcher::{State, Watcher};
use super::world::{Rolls, Source, World};
use crate::chain::{Machine, Moves, Next, Split};
use crate::exact::{Map, Ratio};
use crate::lang::core::Node;
use crate::lang::syntax::tree::VariableId;

/// A rule that has compared one total with this many numbers will go on to more, and gets one wide window instead.
const MOST_WINDOWS: usize = 6;

#[derive(PartialEq, Eq, Hash)]
pub struct Run {
    pub rolls: Rolls,
    pub die: Die,
    pub rule: Option<Rule>,
    /// Whether they are the rolls of an `until`.
    pub ordered: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Rule {
    condition: Condition,
    /// The names that the condition uses and their values. The run's own is the last source of `world`.
    names: Vec<VariableId>,
    values: Vec<Value>,
    world: World,
}

struct Condition(Arc<Node>);

impl PartialEq for Condition {
    fn eq(&self, other: &Condition) -> bool {
        self.0.id == other.0.id
    }
}

impl Eq for Condition {}

impl Hash for Condition {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.id.hash(state);
    }
}

/// The runs that have a stopping rule.
#[derive(Default)]
pub struct Rules {
    /// What each rule has been found to ask.
    questions: FxHashMap<Shared<Source>, Vec<Question>>,
    /// Those that had not been followed when they were made.
    unread: IndexSet<Shared<Source>, FxBuildHasher>,
}

/// A run's machine, and the replies at each of its exits.
pub type Followed = (Shared<Machine>, Vec<Vec<Reply>>);

impl Evaluator<'_> {
    pub(super) fn until(
        &mut self,
        variable: VariableId,
        node: &Node,
        condition: &Arc<Node>,
        world: &World,
    ) -> Flow<Cases> {
        let die = Die::endless(self.apart(&node.parts[0], world)?);
        let mut names: Vec<VariableId> = condition.free.iter().chain(&self.formulas.symbols).copied().collect();
        names.retain(|&name| name != variable);
        let mut values: Vec<Value> = names.iter().map(|&name| self.slots[name].clone()).collect();
        let looks_out = values.iter().any(|value| !value.sources().is_empty());
        let (outer, rolls) = (if looks_out { world } else { &World::EMPTY }, Rolls::of(&die));
        names.push(variable);
        values.push(Handful::from(View::all(outer.len())).into());
        let inner = outer.with_source(Source::Live(rolls)).with_frozen(outer.len() + 1);
        let rule = Some(Rule { condition: Condition(condition.clone()), names, values, world: inner });
        let source = Shared::from(Source::Run(Run { rolls, die, rule, ordered: true }));
        if looks_out {
            // What the rule asks about earlier rolls must be settled while they can still be split on.
            self.follow(&source, &[], &Columns::default())?;
        } else {
            self.rules.unread.insert(source.clone());
        }
        Ok(Value::from(Handful::from(View::all(world.len()))).certain(&world.with_source(source)))
    }

    /// A run that nothing has read may still hold an error, or never stop.
    pub(super) fn follow_unread(&mut self) -> Flow<()> {
        while let Some(source) = self.rules.unread.pop() {
            if !self.rules.questions.contains_key(&source) {
                self.follow(&source, &[], &Columns::default())?;
            }
        }
        Ok(())
    }

    /// The machine that gains `columns`, with an exit for each combination of replies to `watched`.
    pub(super) fn follow(
        &mut self,
        source: &Shared<Source>,
        watched: &[Question],
        columns: &Columns,
    ) -> Flow<Followed> {
        let Source::Run(run) = &**source else { unreachable!("only runs are followed") };
        let Some(rule) = &run.rule else { return self.explore(run, 0, watched, columns) };
        loop {
            let asked = self.rules.questions.entry(source.clone()).or_default().clone();
            match self.explore(run, asked.len(), &[&asked, watched].concat(), columns) {
                Err(Halt::Ask(question)) if question.sources()[0] == rule.world.len() - 1 => {
                    self.rules.questions.insert(source.clone(), widened(asked, question.renumbered(&|_| 0)));
                }
                Err(Halt::Fail(error)) => return Err(error.at(rule.condition.0.span).into()),
                result => return result,
            }
        }
    }

    /// The first `asked` of the questions are the rule's.
    fn explore(&mut self, run: &Run, asked: usize, questions: &[Question], columns: &Columns) -> Flow<Followed> {
        let sorts = self.sorts(&run.die, questions, columns)?;
        let (watcher, context) = (Watcher::new(trackers(questions, &sorts)?, &sorts), self.context);
        let mut verdicts: Map<Vec<Reply>, Ratio> = Map::default();
        let mut chance_to_stop = |state: &State| {
            let (Some(rule), replies) = (&run.rule, watcher.replies(state, 0..asked)) else { return Ok(Ratio::ZERO) };
            Flow::Ok(match verdicts.entry(replies) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => {
                    let stop = self.verdict(rule, questions, new.key())?;
                    new.insert(stop).clone()
                }
            })
        };
        let exit = |state: &State| Next::Exit(watcher.replies(state, asked..questions.len()));
        let moves_from = |state: &State, moves: &mut Moves<State, Vec<Reply>>| {
            for edge in &run.die.script.states[state.place] {
                let onward = |mut state: State| {
                    let Next::State(place) = edge.to else { return exit(&state) };
                    state.place = place;
                    Next::State(state)
                };
                let Some(roll) = roll_of(&edge.gains) else {
                    moves.go(edge.chance.clone(), smallvec![Ratio::ZERO; columns.terms.len()], onward(state.clone()));
                    continue;
                };
                for (next, variant, chance) in watcher.after(state, roll)? {
                    let stop = if let Next::Exit(_) = edge.to { Ratio::ONE } else { chance_to_stop(&next)? };
                    let (chance, [on, off]) = (chance * &edge.chance, &variant.tolls);
                    if !stop.is_zero() {
                        off.pay(moves, &chance * &stop, exit(&next));
                    }
                    if stop != Ratio::ONE {
                        on.pay(moves, chance * (Ratio::ONE - stop), onward(watcher.forget(next)));
                    }
                }
            }
            Flow::Ok(())
        };
        let growth = |state: &State| Some(format!("the rolls have reached {}", watcher.describe(state)));
        let explored = Machine::explore(watcher.start(), columns.terms.len(), context, moves_from, growth)?;
        self.insist_on_stopping(&explored.machine, "these rolls")?;
        let name = |state: &State| format!("[{}]", watcher.describe(state));
        self.explanation.chain("The rolls make", &explored, &self.formulas.alphabet, name, |_| "[stop]".into());
        Ok((explored.machine.into(), explored.exits))
    }

    /// The chance that the rule stops a run that gives these replies.
    fn verdict(&mut self, rule: &Rule, questions: &[Question], replies: &[Reply]) -> Flow<Ratio> {
        let questions = questions.iter().map(|question| question.renumbered(&|_| rule.world.len() - 1));
        let world = rule.world.with_facts(questions.zip(replies.iter().cloned()));
        let cases = self.with_values(&rule.names, rule.values.clone(), |this| {
            this.with_repeating(true, |this| this.eval(&rule.condition.0, &world))
        })?;
        cases.chances().map(|(case, chance)| Ok(if case.value.truth()? { chance } else { Ratio::ZERO })).sum()
    }
}

fn widened(mut asked: Vec<Question>, question: Question) -> Vec<Question> {
    let Question::Split(form, Split::Window(window)) = &question else { return [asked, vec![question]].concat() };
    let window_of = |other: &Question| match other {
        Question::Split(other, Split::Window(window)) if other == form => Some(window.clone()),
        _ => None,
    };
    let windows: Vec<_> = asked.iter().filter_map(window_of).chain([window.clone()]).collect();
    if windows.len() <= MOST_WINDOWS && windows.iter().all(|[low, high]| low == high && low.is_some()) {
        return [asked, vec![question.clone()]].concat();
    }
    let ends = |end: usize| windows.iter().map(|window| window[end].clone()).collect::<Option<Vec<Ratio>>>();
    let hull = match (ends(0).and_then(|it| it.into_iter().min()), ends(1).and_then(|it| it.into_iter().max())) {
        // Grow towards the new window, so that the next few fall inside.
        (Some(low), Some(high)) if window[0].as_ref() == Some(&low) => [Some(&low + &low - &high), Some(high)],
        (Some(low), Some(high)) => [Some(low.clone()), Some(&high + &high - low)],
        (low, high) => [low, high],
    };
    asked.retain(|other| window_of(other).is_none());
    [asked, vec![Question::Split(form.clone(), Split::Window(hull))]].concat()
}
