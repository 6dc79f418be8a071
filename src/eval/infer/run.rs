//! Runs: any number of rolls, made by an exploding die or under a stopping rule, as machines.
//!
//! A rule is never analysed. It is evaluated, and whatever it asks about the rolls so far gets a tracker. The state
//! of the run is then just what its trackers remember.

use std::hash::Hash;
use std::sync::Arc;

use smallvec::smallvec;

use super::Inference;
use super::deck::{by_verdict, is_of_latest, kinds_of_cards};
use super::features::{Columns, FaceClass, trackers};
use super::stages::in_stages;
use super::state::{RunState, Trackers};
use crate::chain::{Machine, Moves, Next, Split, endless};
use crate::eval::model::{Flow, Halt, Question, Reply, Rule, Run, Shared, Source};
use crate::exact::{Map, Ratio};

/// A rule that has compared one total with this many numbers will go on to more, and gets one wide window instead.
const MOST_WINDOWS: usize = 6;

/// A run, what is asked about it, and the totals that it is to gain.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Following {
    pub run: Shared<Source>,
    pub questions: Vec<Question>,
    pub columns: Columns,
}

/// A run's machine, and the replies at each of its exits.
#[derive(Hash)]
pub struct Followed {
    pub machine: Arc<Machine>,
    pub exits: Vec<Vec<Reply>>,
}

impl Followed {
    pub fn last_reply(&self, exit: usize) -> Reply {
        self.exits[exit].last().expect("something was asked").clone()
    }
}

impl Inference<'_> {
    /// Follows a run with nothing asked but what its rule asks.
    pub fn follow_rule(&self, run: &Shared<Source>) -> Flow<()> {
        self.follow(&Following { run: run.clone(), questions: vec![], columns: Columns::default() }).map(drop)
    }

    /// Of a run that need not.
    pub fn chance_to_stop(&self, run: Run) -> Flow<Ratio> {
        let run = Source::Run(Run { may_go_on: true, ..run }).into();
        let machine =
            Machine::clone(&self.follow(&Following { run, questions: vec![], columns: Columns::default() })?.machine);
        let exits = vec![Some(0); machine.exits];
        Ok(machine.with_exits(&exits).map_or(Ok(Ratio::ZERO), |stopping| stopping.mass(self.context))?)
    }

    /// A run that nothing reads may still hold an error, or never stop.
    pub fn follow_later(&self, run: Shared<Source>) {
        self.caches.unread.borrow_mut().insert(run);
    }

    pub fn follow_unread(&self) -> Flow<()> {
        while let Some(run) = { self.caches.unread.borrow_mut().pop() } {
            if !self.caches.rule_questions.borrow().contains_key(&run) {
                self.follow_rule(&run)?;
            }
        }
        Ok(())
    }

    /// The machine has an exit for each combination of replies.
    pub(super) fn follow(&self, following: &Following) -> Flow<Arc<Followed>> {
        self.caches.runs.get_or(following.clone(), self.journal, &|Following { run: source, questions, columns }| {
            let Source::Run(run) = &**source else { unreachable!("only runs are followed") };
            let Some(rule) = &run.rule else { return self.explore(run, 0, questions, columns) };
            loop {
                let asked = self.caches.rule_questions.borrow_mut().entry(source.clone()).or_default().clone();
                match self.explore(run, asked.len(), &[&asked[..], questions].concat(), columns) {
                    Err(Halt::Ask(question)) if question.sources()[0] == rule.world.len() - 1 => {
                        let asked = widened(asked, question.renumbered(&|_| 0));
                        self.caches.rule_questions.borrow_mut().insert(source.clone(), asked);
                    }
                    Err(Halt::Fail(error)) => return Err(error.at(rule.condition.span).into()),
                    result => return result,
                }
            }
        })
    }

    /// The first `asked` of the questions are the rule's.
    fn explore(&self, run: &Run, asked: usize, questions: &[Question], columns: &Columns) -> Flow<Arc<Followed>> {
        let mut classes = self.face_classes(&run.die, questions, columns)?;
        if let (Some(_), Some(rule)) = (run.deck, &run.rule) {
            let shortcuts = self.context.takes_shortcuts();
            if shortcuts && questions[..asked].iter().all(is_of_latest) {
                by_verdict(&mut classes, asked, &|replies| self.verdict(rule, questions, replies))?;
            }
            classes = kinds_of_cards(classes, columns.averaged && shortcuts);
        }
        let trackers = trackers(questions, &classes)?;
        let is_staged = run.rule.is_some() && run.deck.is_none() && self.context.takes_shortcuts();
        let staged = match &mut classes[..] {
            [class @ FaceClass { example: None, .. }] if is_staged => in_stages(&mut class.variants, &trackers),
            _ => None,
        };
        let script = staged.as_ref().unwrap_or(&run.die.script);
        let trackers = Trackers::new(trackers, &classes, run.deck);
        let (mut verdicts, mut replies): (Map<Vec<Reply>, Ratio>, _) = (Map::default(), Vec::new());
        let mut chance_to_stop = |state: &RunState| {
            let Some(rule) = &run.rule else { return Ok(Ratio::ZERO) };
            trackers.replies(state, 0..asked, &mut replies);
            if let Some(stop) = verdicts.get(&replies) {
                return Flow::Ok(stop.clone());
            }
            let stop = self.verdict(rule, questions, &replies)?;
            verdicts.insert(replies.clone(), stop.clone());
            Ok(stop)
        };
        let mut last_replies = Vec::new();
        let mut exit = |state: &RunState, moves: &mut Moves<RunState, Vec<Reply>>| {
            trackers.replies(state, asked..questions.len(), &mut last_replies);
            moves.find(Next::Exit(&last_replies))
        };
        let growth = |state: &RunState| format!("the rolls have reached {}", trackers.describe(state));
        let moves_from = |state: &RunState, moves: &mut Moves<RunState, Vec<Reply>>| {
            for edge in &script.states[state.place] {
                let Some(roll) = edge.effect else {
                    let to = match edge.to {
                        Next::State(place) => moves.find(Next::State(&state.at(place))),
                        Next::Exit(_) => exit(state, moves),
                    };
                    moves.go_to(edge.chance.clone(), smallvec![Ratio::ZERO; columns.terms.len()], to);
                    continue;
                };
                let is_midway = staged.is_some() && edge.to != Next::State(0);
                trackers.after(state, roll, &mut |next, variant, chance| {
                    let stop = match edge.to {
                        Next::Exit(_) => Ratio::ONE,
                        _ if is_midway => Ratio::ZERO,
                        _ => chance_to_stop(next)?,
                    };
                    let (chance, [on, off]) = (chance * &edge.chance, &variant.rewards);
                    if !stop.is_zero() {
                        let to = exit(next, moves);
                        off.pay_to(moves, &chance * &stop, to);
                    }
                    if let (Next::State(place), true) = (edge.to, stop != Ratio::ONE) {
                        if !is_midway {
                            trackers.forget(next);
                        }
                        next.place = place;
                        let found = moves.found().len();
                        let to = moves.find(Next::State(next));
                        if moves.found().len() > found && trackers.runs_away(state, next) {
                            return Err(endless(&growth(state)).into());
                        }
                        on.pay_to(moves, chance * (Ratio::ONE - stop), to);
                    }
                    Ok(())
                })?;
            }
            Flow::Ok(())
        };
        let explored =
            Machine::explore(trackers.start(), columns.terms.len(), self.context, moves_from, |it| Some(growth(it)))?;
        if !run.may_go_on {
            self.insist_on_stopping(&explored.machine, "these rolls")?;
        }
        let name = |state: &RunState| format!("[{}]", trackers.describe(state));
        self.explain("The rolls make", &explored, &name, &|_| "[stop]".into());
        Ok(Followed { machine: explored.machine.into(), exits: explored.exits }.into())
    }

    /// The chance that the rule stops a run that gives these replies.
    fn verdict(&self, rule: &Rule, questions: &[Question], replies: &[Reply]) -> Flow<Ratio> {
        let questions = questions.iter().map(|question| question.renumbered(&|_| rule.world.len() - 1));
        let world = rule.world.with_facts(questions.zip(replies.iter().cloned()));
        let cases = self.conditions.test(rule, &world)?;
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
