//! Unknown numbers as machines: their bounds, their mixtures, and their place on another machine's steps.

use std::cmp::Ordering;
use std::hash::Hash;
use std::sync::Arc;

use smallvec::smallvec;

use super::Inference;
use crate::chain::{Gains, Machine, Moves, Next, Split, Target};
use crate::eval::model::{Amount, Case, Cases, Flow, Halt, Unknown, Value, World, add, by_parts};
use crate::exact::{Map, Odds, Ratio};

/// What one step gains.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Reward {
    Fixed(Gains),
    Random(Arc<Machine>),
}

impl Reward {
    pub fn pay<S: Hash + Eq, X: Hash + Eq>(&self, moves: &mut Moves<S, X>, chance: Ratio, next: Next<S, X>) {
        let to = moves.number(next);
        self.pay_to(moves, chance, to);
    }

    pub fn pay_to<S: Hash + Eq, X: Hash + Eq>(&self, moves: &mut Moves<S, X>, chance: Ratio, to: Target) {
        match self {
            Reward::Fixed(gains) => moves.go_to(chance, gains.clone(), to),
            Reward::Random(detour) => moves.go_through(chance, detour, to),
        }
    }
}

impl Inference<'_> {
    /// The least and the most that a linear amount can be.
    pub fn bounds(&self, amount: &Amount, world: &World) -> Flow<[Option<Ratio>; 2]> {
        if let [(Unknown { source, .. }, factor)] = &amount.form()[..]
            && world.branching(*source).is_some_and(|it| it.only_grows())
        {
            // Only the end that is open matters here.
            let mut ends = [Some(amount.constant.clone()), None];
            ends.rotate_left(factor.is_negative().into());
            return Ok(ends);
        }
        let reach =
            self.caches.bounds.get_or(world.forms(std::slice::from_ref(amount)), self.journal, &|(world, forms)| {
                let machines = self.machines(world, forms, false)?;
                self.reach(&machines.iter().collect::<Vec<_>>())
            })?;
        Ok(reach.each_ref().map(|bound| Some(bound.as_ref()? + &amount.constant)))
    }

    /// Whether it has a least and a greatest value, or `None` where that takes more than a glance.
    pub fn ends(&self, amount: &Amount, world: &World) -> Flow<Option<[bool; 2]>> {
        if !world.is_plain_sum(amount) {
            return Ok(None);
        }
        match self.bounds(amount, world) {
            Err(Halt::Fail(error)) if error.is_unanswerable() => Ok(None),
            bounds => Ok(Some(bounds?.map(|bound| bound.is_some()))),
        }
    }

    pub fn has_least(&self, amount: &Amount, world: &World) -> Flow<bool> {
        Ok(matches!(self.ends(amount, world)?, Some([true, _])))
    }

    pub fn reward(&self, amounts: &[Amount], world: &World) -> Flow<Reward> {
        let amounts = amounts.iter().map(|amount| world.linear(amount)).collect::<Flow<Vec<Amount>>>()?;
        let constants: Gains = amounts.iter().map(|amount| amount.constant.clone()).collect();
        if amounts.iter().all(|amount| amount.terms.is_empty()) {
            return Ok(Reward::Fixed(constants));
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
        Ok(Reward::Random(Machine::joined(machines, amounts.len(), self.context)?.into()))
    }

    /// The machine that gains this amount. Its paths weigh 1 in all.
    pub fn machine_of(&self, amount: &Amount, world: &World) -> Flow<Machine> {
        Ok(match self.reward(std::slice::from_ref(amount), world)? {
            Reward::Fixed(gains) => Machine::step(Ratio::ONE, gains),
            Reward::Random(machine) => Arc::unwrap_or_clone(machine),
        })
    }

    /// One machine for numeric cases that stand on their own. Those that differ only by a constant share a path.
    pub fn mixture(&self, cases: Cases) -> Flow<Machine> {
        let cases = self.read(cases, &mut |value, world| Ok(world.linear(&value.amount()?)?.into()))?;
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
                self.reward(&[rest.value.amount()?], &rest.world)?.pay(moves, Ratio::ONE, Next::Exit(()));
                Ok(())
            },
            |_| None,
        )?;
        Ok(explored.machine)
    }

    /// Several numeric cases as one, so that sums of them do not multiply. Totals that rise and totals that fall are
    /// left apart, since together they could no longer be compared.
    pub fn packed(&self, cases: Cases) -> Flow<Cases> {
        let is_open = |case: &Case| matches!(case.value, Value::Open(_));
        if cases.rows.len() == 1
            || !cases.outcomes().all(|case| case.value.is_numeric())
            || !cases.outcomes().any(is_open)
        {
            return Ok(cases);
        }
        let mut shared = [true, true];
        for case in cases.outcomes() {
            let ends = self.ends(&case.value.amount()?, &case.world)?.unwrap_or([false; 2]);
            shared = [shared[0] && ends[0], shared[1] && ends[1]];
            if !shared.contains(&true) {
                break;
            }
        }
        Ok(if shared.contains(&true) { Odds::certain(Case::total_of(self.mixture(cases)?)) } else { cases })
    }

    /// With their values listed in place of the totals that have finitely many. The cases stand on their own.
    pub fn finite_where_bounded(&self, cases: Cases) -> Flow<Cases> {
        if cases.are_listed() {
            return Ok(cases);
        }
        self.observe(cases, &mut |value, world| Ok(world.extract(&self.known_if_bounded(value, world)?)))
    }

    pub fn known_if_bounded(&self, value: &Value, world: &World) -> Flow<Value> {
        let amount = match value {
            Value::Open(amount) => amount,
            Value::Tuple(parts) => return by_parts(parts.len(), |place| self.known_if_bounded(&parts[place], world)),
            _ => return Ok(value.clone()),
        };
        let amount = world.without_tallies(amount)?;
        let is_known = self.is_bounded(&amount, world)? || world.is_live(&amount);
        Ok(if is_known { world.exactly(&amount)?.into() } else { amount.into() })
    }

    /// Of an amount without tallies.
    fn is_bounded(&self, amount: &Amount, world: &World) -> Flow<bool> {
        if amount.is_linear() {
            return Ok(self.ends(amount, world)? == Some([true; 2]));
        }
        amount.unknowns().try_fold(true, |all, it| Ok(all && self.ends(&it.amount(), world)? == Some([true; 2])))
    }

    /// The sums of two lists of cases that each stand on their own.
    pub fn add_apart(&self, sums: Cases, terms: &Cases) -> Flow<Cases> {
        sums.then(self.context, &mut |sum| {
            terms.clone().then(self.context, &mut |term| {
                let term = sum.world.graft(term);
                Ok(add(&sum.value, &term.value)?.certain(&term.world))
            })
        })
    }

    /// Products of totals that are never negative rise with each of them, so beyond some value of one the sign is
    /// settled. That is all that need be asked about it, even if it has no bound.
    pub fn sign(&self, amount: &Amount, world: &World) -> Flow<Ordering> {
        let amount = world.resolved(amount, |_| false)?;
        let falls = amount.terms.values().all(Ratio::is_negative);
        let (rising, mut least) = (amount.scaled(&Ratio::whole(if falls { -1 } else { 1 })), Map::default());
        let is_rising = |it: &Ratio| it.is_number() && !it.is_negative();
        if amount.degree() < 2 || !rising.terms.values().all(is_rising) || !amount.constant.is_number() {
            return world.sign(&amount);
        }
        for unknown in amount.unknowns() {
            let alone = unknown.amount();
            let bounds = if self.has_least(&alone, world)? { self.bounds(&alone, world)? } else { [None, None] };
            match bounds {
                [Some(bound), _] if !bound.is_negative() => least.insert(unknown, bound),
                _ => return world.sign(&amount),
            };
        }
        let at = |moved: Option<(&Unknown, &Ratio)>| {
            let value = |it: &Unknown| {
                Flow::Ok(Some(moved.filter(|moved| moved.0 == it).map_or(&least[it], |moved| moved.1).clone()))
            };
            Flow::Ok(rising.rewrite(value, |source| source)?.constant)
        };
        if at(None)? > Ratio::ZERO {
            return Ok(if falls { Ordering::Less } else { Ordering::Greater });
        }
        for (&unknown, bound) in &least {
            let mut step = Ratio::ONE;
            if at(Some((unknown, &(bound + &step))))? > at(None)? {
                while at(Some((unknown, &(bound + &step))))? <= Ratio::ZERO {
                    step = &step + &step;
                }
                let alone = unknown.amount();
                world.place(&alone, &Split::Window([None, Some(bound + step)]))?;
            }
        }
        world.sign(&amount)
    }
}
