//! Recursion. A tail call is put off, and becomes a step of a chain whose states are calls; so cycles are solved, and
//! depth takes no stack. Any other call is worked out there and then, and remembered.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::Evaluator;
use super::call::Call;
use super::numbers::add;
use super::pending::{After, needs_itself};
use super::question::{Flow, Halt, Question};
use super::totals::Toll;
use super::value::{Case, Cases, Value};
use super::world::World;
use crate::chain::{Explored, Machine, Moves, Next};
use crate::error::{Error, ErrorKind};
use crate::exact::{Odds, Ratio};

/// So many calls may wait on the stack. Beyond that they wait in a list, and start again when their turn comes.
const MOST_WAITING: usize = 32;

/// The calls of recursive recipes.
#[derive(Default)]
pub struct Calls {
    progress: FxHashMap<Call, Progress>,
    /// How many wait for another.
    pub waiting: usize,
    /// Those that have been entered with unbounded arguments, the innermost last.
    pub peeks: Vec<Call>,
    /// Whether the innermost one is a state of a chain, although it has hidden arguments.
    pub following: bool,
    /// Whether a chain with a random start is being followed.
    pub joined: bool,
}

enum Progress {
    Working,
    /// It needs this reply about its hidden arguments.
    Asks(Box<Question>),
    Done(Cases),
}

impl Calls {
    pub fn is_working_on(&self, call: &Call) -> bool {
        matches!(self.progress.get(call), Some(Progress::Working))
    }
}

/// A call on its way to a result.
type State = (Call, After);

impl Evaluator<'_> {
    /// A result that further calls build on is `listed` where it can be, or its machine would grow with each.
    pub(super) fn result(&mut self, call: &Call, listed: bool) -> Flow<Cases> {
        match self.calls.progress.get(call) {
            Some(Progress::Done(cases)) if listed => return self.finite_where_bounded(cases.clone()),
            Some(Progress::Done(cases)) => return Ok(cases.clone()),
            Some(Progress::Asks(question)) => return Err(Halt::Ask(question.clone())),
            Some(Progress::Working) if !listed => {
                let message = format!("a statistic in `{}` needs itself", self.name_of(call));
                return Err(Error::no_answer(message)
                    .with_help("let it look at other arguments, as in `mean(f(n - 1))`")
                    .into());
            }
            Some(Progress::Working) => return Err(needs_itself(&format!("`{}`", self.name_of(call))).into()),
            None if self.calls.waiting == MOST_WAITING => return Err(Halt::Deep(vec![(call.clone(), listed)])),
            None if self.calls.waiting > 0 => return self.work_out(call, listed),
            None => {}
        }
        let mut waiting = vec![(call.clone(), listed)];
        loop {
            let (call, listed) = waiting.pop().expect("the first call is the last to finish");
            match self.context.check().map_err(Halt::Fail).and_then(|()| self.work_out(&call, listed)) {
                Err(Halt::Deep(calls)) => waiting.extend(calls.into_iter().rev()),
                Ok(_) | Err(Halt::Ask(_)) if !waiting.is_empty() => {}
                result => {
                    waiting.iter().for_each(|(call, _)| _ = self.calls.progress.remove(call));
                    return result;
                }
            }
        }
    }

    fn work_out(&mut self, call: &Call, listed: bool) -> Flow<Cases> {
        self.calls.progress.insert(call.clone(), Progress::Working);
        let generic = self.formulas.generic.take();
        self.calls.waiting += 1;
        let mut cases = self.with_repeating(true, |this| this.body(call).and_then(|first| this.chain(call, first)));
        if matches!(&cases, Err(Halt::Fail(error)) if error.kind() == ErrorKind::NeedsNumber) {
            cases = self.derive(call).unwrap_or(cases);
        }
        cases = cases.and_then(|cases| if listed { self.finite_where_bounded(cases) } else { Ok(cases) });
        (self.formulas.generic, self.calls.waiting) = (generic, self.calls.waiting - 1);
        match &mut cases {
            Ok(cases) => _ = self.calls.progress.insert(call.clone(), Progress::Done(cases.clone())),
            Err(Halt::Ask(question)) => _ = self.calls.progress.insert(call.clone(), Progress::Asks(question.clone())),
            Err(Halt::Deep(calls)) => calls.push((call.clone(), listed)),
            Err(Halt::Fail(_)) => _ = self.calls.progress.remove(call),
        }
        cases
    }

    /// Follows the calls that `first` puts off.
    pub(super) fn chain(&mut self, call: &Call, first: Cases) -> Flow<Cases> {
        if !first.outcomes().any(|case| matches!(case.value, Value::Pending(_))) {
            return Ok(first);
        }
        let (core, context, mut first) = (self.core, self.context, Some(first));
        let moves_from = |(call, after): &State, moves: &mut Moves<State, Case>| {
            let is_plain = |cases: &Cases| cases.outcomes().all(|case| case.world.is_empty());
            let cases = match (first.take(), self.calls.progress.get(call)) {
                (Some(first), _) => first,
                (_, Some(Progress::Done(cases))) if is_plain(cases) => cases.clone(),
                _ => self.body(call)?,
            };
            let steps = self.observe(cases, |this, value, world| this.step(*after, value, world))?;
            for ((toll, next), weight) in steps.rows {
                toll.pay(moves, Ratio::new(&weight, &steps.total), next);
            }
            Flow::Ok(())
        };
        let growth = |(latest, _): &State| Some(latest.growth(call, core));
        let chain = Machine::explore((call.clone(), After::default()), 1, context, moves_from, growth)?;
        let subject = format!("`{}`", self.name_of(call));
        self.insist_on_stopping(&chain.machine, &subject)?;
        let alphabet = &self.formulas.alphabet;
        let state_name = |(call, after): &State| format!("{}{}", after.prefix(), call.written(core, alphabet));
        self.explanation
            .chain(&format!("{subject} makes"), &chain, alphabet, state_name, |case| case.value.to_string());
        self.outcomes(chain)
    }

    /// What a call that comes to `value` gains, and where it leads.
    fn step(&mut self, after: After, value: &Value, world: &World) -> Flow<(Toll, Next<State, Case>)> {
        let Value::Pending(pending) = value else {
            let result = self.finish(after, value, &Ratio::ZERO.into(), world)?;
            return Ok((Toll::Fixed(smallvec![Ratio::ZERO]), Next::Exit(world.extract(&result))));
        };
        let toll = self.toll(&[after.signed(&pending.reward)?.amount()?], world)?;
        Ok((toll, Next::State((pending.call.clone(), after.around(pending.after)?))))
    }

    /// Where there are rewards, all numeric results together are one unknown total.
    fn outcomes(&mut self, Explored { machine, exits, .. }: Explored<State, Case>) -> Flow<Cases> {
        let edges = || machine.states.iter().flatten();
        if edges().all(|edge| edge.gains[0].is_zero()) {
            return Ok(Odds::in_proportion(exits, &machine.masses(self.context)?));
        }
        if edges().count() == machine.states.len() {
            let reward: Ratio = edges().map(|edge| edge.gains[0].clone()).sum();
            return Ok(add(&exits[0].value, &reward.into())?.certain(&exits[0].world));
        }
        let mut ending = |exit: &Case| exit.value.is_numeric().then(|| self.mixture(Odds::certain(exit.clone())));
        let endings = exits.iter().map(|exit| ending(exit).transpose()).collect::<Flow<Vec<Option<Machine>>>>()?;
        let total = machine.clone().followed_by(&endings).expect("a reward is added to a number");
        if endings.iter().all(Option::is_some) {
            return Ok(Odds::certain(Case::total_of(total)));
        }
        let scale = Machine::step(total.mass(self.context)?.inverse(), total.no_gains());
        let total = Case::total_of(Machine::in_turn([&scale, &total], 1, self.context)?);
        let odds = Odds::in_proportion(exits, &machine.masses(self.context)?);
        Ok(odds.map(|exit| if exit.value.is_numeric() { total.clone() } else { exit }))
    }
}
