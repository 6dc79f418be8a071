//! Reads hidden rolls: from the facts where they settle it, and otherwise by halting with the question.

use std::cmp::Ordering;

use super::amount::{Amount, Form, Quantity, Unknown};
use super::question::{Flow, Halt, Question, Reply, RunReading, Tally, renumber_form};
use super::sources::{Branching, Run};
use super::value::{Handful, Value, View};
use super::world::{Rolls, Source, World};
use crate::chain::Split;
use crate::dice::{Cap, Face, Hand, Observation, Reading, read_known, symbol_has_no_size};
use crate::exact::Ratio;
use crate::support::stack::deep;

impl World {
    pub fn ask(&self, question: Question) -> Flow<Reply> {
        self.reply(&question).ok_or_else(|| Halt::Ask(question.into()))
    }

    pub fn read_run(&self, source: usize, reading: RunReading) -> Flow<Reply> {
        self.ask(Question::RunReading(source, reading))
    }

    /// In a hand, a run's number stands for the dice of its latest roll.
    pub fn observation(&self, reading: Reading, hands: Vec<Hand>) -> Flow<Reply> {
        self.observe(Observation::of(reading, hands))
    }

    pub fn observe(&self, mut observation: Observation) -> Flow<Reply> {
        loop {
            let pools = observation.pools();
            let is_run = |pool: usize| self.rolls(pool).is_some();
            let Some(&first) = pools.first() else { return Ok(read_known(&observation)?.into()) };
            let alone = pools.iter().all(|&pool| pool == first);
            let outright = |&pool: &usize| {
                !alone && is_run(pool) || self.reply(&self.about(pool, Observation::members(pool))).is_some()
            };
            let Some(pool) = pools.iter().copied().find(outright) else {
                return self.ask(self.about(first, observation));
            };
            let members = self.ask(self.about(pool, Observation::members(pool)))?.members().clone();
            observation = observation
                .substitute(&|other| if other == pool { Hand::Known(members.clone()) } else { Hand::Hidden(other) });
        }
    }

    /// A question that mixes frozen sources with others waits until one of those is known outright. This asks for it.
    pub fn frozen_part(&self, question: &Question) -> Option<Question> {
        let source = question.sources().into_iter().min().filter(|&source| source < self.frozen())?;
        Some(match question {
            Question::Split(form, _) => Question::Split(vec![(form[0].0.clone(), Ratio::ONE)], Split::EXACT),
            _ => self.about(source, Observation::members(source)),
        })
    }

    fn about(&self, source: usize, observation: Observation) -> Question {
        match self.rolls(source) {
            Some(_) => {
                Question::RunReading(source, RunReading::Latest(Some(observation.substitute(&|_| Hand::Hidden(0)))))
            }
            None => Question::Observation(observation),
        }
    }

    /// What the rolls of this source are like, if it is a run.
    pub fn rolls(&self, source: usize) -> Option<Rolls> {
        self.run(source).map(|run| run.rolls)
    }

    pub fn run(&self, source: usize) -> Option<&Run> {
        if let Source::Run(run) | Source::Live(run) = &*self.sources()[source] { Some(run) } else { None }
    }

    pub fn branching(&self, source: usize) -> Option<&Branching> {
        if let Source::Branching(branching) = &*self.sources()[source] { Some(branching) } else { None }
    }

    /// The run of an `until`, if these are all its rolls.
    pub fn ordered(&self, handful: &Handful) -> Option<usize> {
        let source = handful.as_view().filter(|view| **view == View::all(view.source))?.source;
        self.run(source)?.ordered.then_some(source)
    }

    /// Whether every die that the hand may hold is a number.
    pub fn is_numeric(&self, hand: &Hand) -> bool {
        // Numbers sort first, so the last face tells.
        let is_number = |face: Option<&Face>| matches!(face, None | Some(Face::Number(_)));
        match hand {
            Hand::Known(members) => is_number(members.last().map(|member| &member.0)),
            Hand::Hidden(source) => match self.pool(*source) {
                Some(pool) => is_number(pool.faces.rows.last().map(|row| &row.0)),
                None => self.rolls(*source) == Some(Rolls::Numbers),
            },
            Hand::Map(_, mapping) => is_number(mapping.faces().last()),
            _ => hand.parts().iter().all(|part| deep(|| self.is_numeric(part))),
        }
    }

    /// The face of a value that has been totalled.
    pub fn face(&self, value: &Value) -> Flow<Face> {
        match value {
            Value::Plain(face) => Ok(face.clone()),
            Value::Tuple(parts) => Ok(Face::Tuple(parts.iter().map(|part| self.face(part)).collect::<Flow<_>>()?)),
            _ => Ok(Face::Number(self.exactly(&value.amount()?)?)),
        }
    }

    pub fn number(&self, value: &Value) -> Flow<Ratio> {
        Ok(self.face(value)?.number()?)
    }

    /// Its value, which it must have finitely many of.
    pub fn exactly(&self, amount: &Amount) -> Flow<Ratio> {
        let amount = self.linear(amount)?;
        if amount.terms.is_empty() { Ok(amount.constant) } else { Ok(self.place(&amount, &Split::EXACT)?.number()) }
    }

    pub fn sign(&self, amount: &Amount) -> Flow<Ordering> {
        Ok(match self.place(amount, &Split::Window([Some(Ratio::ZERO), Some(Ratio::ZERO)]))? {
            Reply::Below => Ordering::Less,
            Reply::Above => Ordering::Greater,
            _ => Ordering::Equal,
        })
    }

    /// Where `amount` lies.
    pub fn place(&self, amount: &Amount, split: &Split) -> Flow<Reply> {
        if !amount.terms.values().chain([&amount.constant]).all(Ratio::is_number) {
            return Err(symbol_has_no_size().into());
        }
        let mut amount = self.resolved(amount, |_| false)?;
        if !(amount.degree() == 1 && amount.terms.len() == 1) {
            amount = self.linear(&amount)?;
            // A tracker follows one sum over its own run's rolls.
            let is_live = |unknown: &Unknown| matches!(*self.sources()[unknown.source], Source::Live(_));
            let (with_live, several) = (amount.unknowns().any(is_live), amount.terms.len() > 1);
            amount = self.resolved(&amount, |unknown| {
                if is_live(unknown) {
                    several && unknown.quantity == Quantity::Last
                } else {
                    with_live && unknown.source < self.frozen()
                }
            })?;
        }
        let Some(slope) = amount.terms.values().next() else { return Ok(split.classify(amount.constant).into()) };
        // The same question about the sum with its first coefficient made 1, and no constant.
        let form = amount.scaled(&slope.inverse()).form();
        let moved = |bound: &Option<Ratio>| bound.as_ref().map(|bound| (bound - &amount.constant) / slope);
        let inner = match split {
            Split::Modulo(modulus) => Split::Modulo((modulus / slope).abs()),
            Split::Window([low, high]) if slope.is_negative() => Split::Window([moved(high), moved(low)]),
            Split::Window([low, high]) => Split::Window([moved(low), moved(high)]),
        };
        let reply = match &form[..] {
            [(Unknown { source, quantity: Quantity::Tally(tally) }, _)] => self.place_tally(*source, tally, &inner)?,
            _ => self.ask(Question::Split(form, inner))?,
        };
        Ok(match reply {
            Reply::Number(inner) => split.classify(inner * slope + &amount.constant).into(),
            side if (side == Reply::Above) == slope.is_negative() => Reply::Below,
            _ => Reply::Above,
        })
    }

    /// A tally that is only compared need not be counted past its bound.
    fn place_tally(&self, source: usize, tally: &Tally, split: &Split) -> Flow<Reply> {
        let mut tally = tally.clone();
        if let (Cap::AtBound, Split::Window([_, Some(high)])) = (tally.measure.cap(), split) {
            tally.cap = high.floor().and_then(|high| high.as_i64()).map(|high| high.max(0) as u64 + 1);
        }
        Ok(split.classify(self.read_run(source, RunReading::Tally(tally))?.number()).into())
    }

    /// The same amount as a sum over rolls: with numbers for its tallies, and for enough factors of its products.
    pub fn linear(&self, amount: &Amount) -> Flow<Amount> {
        let mut amount = self.without_tallies(amount)?;
        while let Some(product) = amount.terms.keys().find(|unknowns| unknowns.len() > 1) {
            let factor = product.iter().min_by_key(|unknown| &unknown.quantity).cloned();
            amount = self.resolved(&amount, |unknown| Some(unknown) == factor.as_ref())?;
        }
        Ok(amount)
    }

    pub fn without_tallies(&self, amount: &Amount) -> Flow<Amount> {
        self.resolved(amount, |unknown| matches!(unknown.quantity, Quantity::Tally(_)))
    }

    /// With numbers for the unknowns that are known by now, and for those that are `needed`.
    pub fn resolved(&self, amount: &Amount, needed: impl Fn(&Unknown) -> bool) -> Flow<Amount> {
        // A rule's sums stay whole. With one counter put in, the other would be compared with ever new numbers.
        let is_live = amount.sources().all(|source| matches!(*self.sources()[source], Source::Live(_)));
        let value = |unknown: &Unknown| {
            if is_live && !needed(unknown) && !matches!(unknown.quantity, Quantity::Last | Quantity::Tally(_)) {
                return Ok(None);
            }
            let question = match &unknown.quantity {
                Quantity::Tally(tally) => Question::RunReading(unknown.source, RunReading::Tally(tally.clone())),
                _ => Question::Split(vec![(unknown.clone(), Ratio::ONE)], Split::EXACT),
            };
            let reply = if needed(unknown) { Some(self.ask(question)?) } else { self.reply(&question) };
            Ok(reply.as_ref().map(Reply::number))
        };
        amount.rewrite(value, |source| source)
    }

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
    pub fn is_plain_sum(&self, amount: &Amount) -> bool {
        let is_machine = |source: usize| matches!(*self.sources()[source], Source::Run(_) | Source::Totals(_));
        amount.is_linear() && amount.constant.is_number() && amount.sources().all(is_machine)
    }
}
