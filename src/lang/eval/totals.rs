//! Unknown numbers as machines: their bounds, their mixtures, and their place on another machine's steps.

use std::hash::Hash;
use std::sync::Arc;

use smallvec::smallvec;

use super::Evaluator;
use super::amount::{Amount, Form};
use super::numbers::add;
use super::question::{Flow, Halt, renumber_form};
use super::value::{Case, Cases, Value};
use super::world::{Source, World};
use crate::chain::{Gains, Machine, Moves, Next};

use crate::exact::{Odds, Ratio};

/// What one step gains.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Toll {
    Fixed(Gains),
    Random(Arc<Machine>),
}

impl Toll {
    pub fn pay<S: Hash + Eq, X: Hash + Eq>(&self, moves: &mut Moves<S, X>, chance: Ratio, next: Next<S, X>) {
        match self {
            Toll::Fixed(gains) => moves.go(chance, gains.clone(), next),
            Toll::Random(detour) => moves.go_through(chance, detour, next),
        }
    }
}

impl World {
    /// Just what bears on these amounts, which are linear, and their forms there.
    pub fn forms(&self, amounts: &[Amount]) -> (World, Vec<Form>) {
        let (world, numbers) = self.select(&self.tied_to(amounts.iter().flat_map(Amount::sources)), 0);
        (world, amounts.iter().map(|amount| renumber_form(&amount.form(), &|source| numbers[source])).collect())
    }

    /// Whether it reads a run whose rule is being tested.
    pub fn is_live(&self, amount: &Amount) -> bool {
        amount.sources().any(|source| matches!(*self.sources()[source], Source::Live(_)))
    }

    /// Whether a machine can stand for it without anything being asked first.
    fn is_plain_sum(&self, amount: &Amount) -> bool {
        let is_machine = |source: usize| matches!(*self.sources()[source], Source::Run(_) | Source::Totals(_));
        amount.is_linear() && amount.constant.is_number() && amount.sources().all(is_machine)
    }
}

impl Evaluator<'_> {
    /// The least and the most that a linear amount can be.
    pub(super) fn bounds(&mut self, amount: &Amount, world: &World) -> Flow<[Option<Ratio>; 2]> {
        let ((world, forms), context) = (world.forms(std::slice::from_ref(amount)), self.context);
        let reach = context.memo((world.clone(), forms.clone()), || {
            let machines = self.machines(&world, &forms, false)?;
            self.reach(&machines.iter().collect::<Vec<_>>())
        })?;
        Ok(reach.each_ref().map(|bound| Some(bound.as_ref()? + &amount.constant)))
    }

    /// Whether it has a least and a greatest value, or `None` where that takes more than a look.
    pub(super) fn ends(&mut self, amount: &Amount, world: &World) -> Flow<Option<[bool; 2]>> {
        if !world.is_plain_sum(amount) {
            return Ok(None);
        }
        match self.bounds(amount, world) {
            Err(Halt::Fail(error)) if error.is_unanswerable() => Ok(None),
            bounds => Ok(Some(bounds?.map(|bound| bound.is_some()))),
        }
    }

    pub(super) fn has_least(&mut self, amount: &Amount, world: &World) -> Flow<bool> {
        Ok(matches!(self.ends(amount, world)?, Some([true, _])))
    }

    pub(super) fn toll(&mut self, amounts: &[Amount], world: &World) -> Flow<Toll> {
        let amounts = amounts.iter().map(|amount| world.linear(amount)).collect::<Flow<Vec<Amount>>>()?;
        let constants: Gains = amounts.iter().map(|amount| amount.constant.clone()).collect();
        if amounts.iter().all(|amount| amount.terms.is_empty()) {
            return Ok(Toll::Fixed(constants));
        }
        let (world, forms) = world.forms(&amounts);
        let mut machines = self.machines(&world, &forms, false)?;
        let mut scale = Ratio::ONE;
        for machine in machines.iter().filter(|_| !world.facts().is_empty()) {
            scale = scale / machine.mass(self.context)?;
        }
        if scale != Ratio::ONE || constants.iter().any(|constant| !constant.is_zero()) {
            machines.insert(0, Machine::step(scale, constants));
        }
        Ok(Toll::Random(Machine::in_turn(&machines, amounts.len(), self.context)?.into()))
    }

    /// The machine that gains this amount. Its paths weigh 1 in all.
    pub(super) fn machine_of(&mut self, amount: &Amount, world: &World) -> Flow<Machine> {
        Ok(match self.toll(std::slice::from_ref(amount), world)? {
            Toll::Fixed(gains) => Machine::step(Ratio::ONE, gains),
            Toll::Random(machine) => Arc::unwrap_or_clone(machine),
        })
    }

    /// One machine for numeric cases that stand on their own. Those that differ only by a constant share a path.
    pub(super) fn mixture(&mut self, cases: Cases) -> Flow<Machine> {
        let cases = self.read(cases, |_, value, world| Ok(world.linear(&value.amount()?)?.into()))?;
        if let Some(case) = cases.only() {
            return self.machine_of(&case.value.amount()?, &case.world);
        }
        let explored = Machine::explore(
            None,
            1,
            self.context,
            |rest: &Option<Case>, moves| {
                let Some(rest) = rest else {
                    for (case, chance) in cases.chances() {
                        let mut amount = case.value.amount()?;
                        let constant = std::mem::replace(&mut amount.constant, Ratio::ZERO);
                        let rest = (!amount.terms.is_empty()).then(|| case.world.extract(&amount.into()));
                        moves.go(
                            chance,
                            smallvec![constant],
                            rest.map_or(Next::Exit(()), |rest| Next::State(Some(rest))),
                        );
                    }
                    return Flow::Ok(());
                };
                self.toll(&[rest.value.amount()?], &rest.world)?.pay(moves, Ratio::ONE, Next::Exit(()));
                Ok(())
            },
            |_| None,
        )?;
        Ok(explored.machine)
    }

    /// Several numeric cases as one, so that sums of them do not multiply. Totals that rise and totals that fall are
    /// left apart, since together they could no longer be compared.
    pub(super) fn packed(&mut self, cases: Cases) -> Flow<Cases> {
        let is_open = |case: &Case| matches!(case.value, Value::Open(_));
        if cases.rows.len() == 1
            || !cases.outcomes().all(|case| case.value.is_numeric())
            || !cases.outcomes().any(is_open)
        {
            return Ok(cases);
        }
        let mut shared = [true, true];
        for (case, _) in cases.rows.clone() {
            let Some(ends) = self.ends(&case.value.amount()?, &case.world)? else { return Ok(cases) };
            shared = [shared[0] && ends[0], shared[1] && ends[1]];
        }
        Ok(if shared.contains(&true) { Odds::certain(Case::total_of(self.mixture(cases)?)) } else { cases })
    }

    /// With their values listed in place of the totals that have finitely many. The cases stand on their own.
    pub(super) fn finite_where_bounded(&mut self, cases: Cases) -> Flow<Cases> {
        if cases.outcomes().all(|case| case.world.is_empty()) {
            return Ok(cases);
        }
        self.observe(cases, |this, value, world| Ok(world.extract(&this.known_if_bounded(value, world)?)))
    }

    pub(super) fn known_if_bounded(&mut self, value: &Value, world: &World) -> Flow<Value> {
        let Value::Open(amount) = value else { return Ok(value.clone()) };
        let amount = world.without_gauges(amount)?;
        let is_known = self.is_bounded(&amount, world)? || world.is_live(&amount);
        Ok(if is_known { world.exactly(&amount)?.into() } else { amount.into() })
    }

    /// Of an amount without gauges.
    fn is_bounded(&mut self, amount: &Amount, world: &World) -> Flow<bool> {
        if amount.is_linear() {
            return Ok(self.ends(amount, world)? == Some([true; 2]));
        }
        amount.unknowns().try_fold(true, |all, it| {
            Ok(all && self.ends(&Amount::of(it.source, it.quantity.clone()), world)? == Some([true; 2]))
        })
    }

    /// The sums of two lists of cases that each stand on their own.
    pub(super) fn add_apart(&mut self, sums: Cases, terms: &Cases) -> Flow<Cases> {
        self.each(sums, |this, sum| {
            this.each(terms.clone(), |_, term| {
                let term = sum.world.graft(term);
                Ok(add(&sum.value, &term.value)?.certain(&term.world))
            })
        })
    }
}
