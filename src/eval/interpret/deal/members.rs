//! Operations on a pool, a list or a table that is not known yet, in terms of its members. The further operands are known.

use super::super::lists::{no_position, places};
use super::number;
use super::term::{Action, Dealer, Form, Id, Term};
use crate::dice::{Face, offset, offsets};
use crate::eval::core::{Primitive, TestForm};
use crate::eval::model::{Flow, Value, World};
use crate::exact::Ratio;
use crate::support::error::Span;
use crate::syntax::tree::{Comparison, End, Function, Listing, Standing};

impl Dealer<'_> {
    pub fn of_pool(&mut self, action: usize, parts: &[Id], operands: &[Id]) -> Flow<Option<Id>> {
        let own = self.actions[action].0.clone();
        let each = |dealer: &mut Self, parts: &[Id]| {
            let of = |&part: &Id| dealer.make(Form::Apply(action), [&[part], &operands[1..]].concat());
            parts.iter().map(of).collect::<Flow<Vec<Id>>>()
        };
        let (form, parts) = match (&own, own.function()) {
            (_, Some(Function::Listing(Listing::Members(_)))) => return Ok(Some(operands[0])),
            (Action::Primitive(Primitive::Keep(..)), _) => (Form::Pool, each(self, parts)?),
            (_, Some(Function::Size)) => (Form::Sum, each(self, parts)?),
            (Action::Primitive(Primitive::Total), _) => match each(self, parts)? {
                totals if totals.iter().all(|&total| self.facts[total].range.is_some()) => (Form::Sum, totals),
                _ => return Ok(None),
            },
            // Of the dice so far, only those count that would be kept of them alone.
            (Action::Best(_), _) | (_, Some(Function::Highest | Function::Lowest)) => match each(self, &parts[..1])?[0]
            {
                kept if kept == parts[0] => return Ok(None),
                kept => {
                    let pool = self.make(Form::Pool, [&[kept], &parts[1..]].concat())?;
                    (Form::Apply(action), [&[pool], &operands[1..]].concat())
                }
            },
            _ => return Ok(None),
        };
        self.make(form, parts).map(Some)
    }

    pub fn of_list(&mut self, listing: Listing, members: &[Id], operands: &[Id], span: Span) -> Flow<Option<Id>> {
        let face = |place: usize| World::EMPTY.face(self.value(operands[place]).expect("it is known"));
        Ok(Some(match listing {
            Listing::Row { .. } => operands[0],
            Listing::Places => self.known(places(members.len())),
            Listing::Index => match offset(&face(1)?, members.len()) {
                Ok(place) => members[place],
                Err(error) => self.attempt(Err(error.into()), span)?,
            },
            Listing::Slice => match offsets(&face(1)?, &face(2)?, members.len()) {
                Ok(places) => self.make(Form::List, members[places].to_vec())?,
                Err(error) => self.attempt(Err(error.into()), span)?,
            },
            Listing::Members(_) => {
                let dice = members.iter().map(|&member| self.apply(Action::Member, span, vec![member]));
                let dice = dice.collect::<Flow<_>>()?;
                self.make(Form::Pool, dice)?
            }
            Listing::Position => {
                let mut later = self.attempt(Err(no_position().into()), span)?;
                for (place, &passes) in members.iter().enumerate().rev() {
                    let here = self.known(Ratio::from(place as u64 + 1));
                    later = self.make(Form::Case, vec![passes, later, here])?;
                }
                later
            }
            Listing::Cycles if let Some(atom) = self.cycles_of(operands[0]) => {
                self.cycles(atom, members.len() as u32)?
            }
            _ => return Ok(None),
        }))
    }

    /// What the term applies its action to, if that passes the test.
    fn under(&self, term: Id, test: impl Fn(&Action) -> bool) -> Option<&[Id]> {
        match &self.terms[term] {
            Term::Of(Form::Apply(action), operands) if test(&self.actions[*action].0) => Some(operands),
            _ => None,
        }
    }

    /// The end and the dice, if the term is the highest or the lowest of some dice.
    fn as_best(&self, term: Id) -> Option<(End, Id)> {
        let kept = self.under(term, |action| *action == Action::Primitive(Primitive::Total))?[0];
        [(End::Highest, Function::Highest), (End::Lowest, Function::Lowest)].into_iter().find_map(|(end, function)| {
            let &[dice, count] = self.under(kept, |action| action.function() == Some(function))? else { return None };
            (*self.value(count)? == Ratio::ONE.into()).then_some((end, dice))
        })
    }

    /// `max(h) > 50` as `count(h, > 50) > 0`, so that deals need not remember their best so far.
    pub fn best_against(&mut self, best: Id, how: Comparison, bound: Id, span: Span) -> Flow<Option<Id>> {
        use Comparison::*;
        let Some((end, dice)) = self.as_best(best) else { return Ok(None) };
        let (beyond, outcome) = match (end, how) {
            (End::Highest, Greater | AtLeast) | (End::Lowest, Less | AtMost) => (how, Greater),
            (End::Highest, AtMost) => (Greater, Equal),
            (End::Highest, Less) => (AtLeast, Equal),
            (End::Lowest, AtLeast) => (Less, Equal),
            (End::Lowest, Greater) => (AtMost, Equal),
            _ => return Ok(None),
        };
        // Cycles are numbers, and there is at least one. The best of no dice would be 0.
        let is_cycles = |part: &Id| matches!(self.terms[*part], Term::Cycles { .. });
        let has_cycles = |parts: &[Id]| parts.len() == 2 && is_cycles(&parts[1]);
        if !self.operands(dice, &Form::Pool).is_some_and(|parts| has_cycles(&parts))
            || self.facts[bound].range.is_none()
        {
            return Ok(None);
        }
        let keep = Primitive::Keep(vec![TestForm::Compare(beyond)], true);
        let kept = self.apply(Action::Primitive(keep), span, vec![dice, bound])?;
        let count = self.apply(Action::Primitive(Primitive::Function(Function::Size)), span, vec![kept])?;
        let sides = vec![count, self.known(Ratio::ZERO)];
        self.apply(Action::Primitive(Primitive::Compare(outcome)), span, sides).map(Some)
    }

    /// A table's keys are known before its values are, so only the row that is looked up is rolled.
    pub fn of_table(&mut self, action: usize, operands: &[Id]) -> Flow<Option<Id>> {
        let (own, span) = self.actions[action].clone();
        let list = self.under(operands[0], |action| action.listing() == Some(Listing::Table)).map(|list| list[0]);
        let Some(pairs) = list.and_then(|list| self.operands(list, &Form::List)) else { return Ok(None) };
        let with_place = |(&pair, place): (&Id, u64)| Some(Face::Tuple([self.key(pair)?, number(place)].into()));
        let Some(places) = pairs.iter().zip(0..).map(with_place).collect::<Option<Vec<Face>>>() else {
            return Ok(None);
        };
        let places = self.attempt(Face::table(&places).map(Value::Plain).map_err(Into::into), span)?;
        let mut of_places = || self.make(Form::Apply(action), [&[places], &operands[1..]].concat());
        match own.listing() {
            Some(Listing::Members(Standing::Keys) | Listing::Row { .. }) => of_places().map(Some),
            Some(Listing::Index) => {
                let found = of_places()?;
                let Some(place) = self.chosen(found) else { return Ok(Some(found)) };
                let value = Primitive::Function(Function::Part { place: 1, parts: 2 });
                match self.under(pairs[place - 1], |action| *action == Action::Primitive(Primitive::Tuple)) {
                    Some(pair) => Ok(Some(pair[1])),
                    None => self.apply(Action::Primitive(value), span, vec![pairs[place - 1]]).map(Some),
                }
            }
            _ => Ok(None),
        }
    }

    /// The first part of a pair, if it is certain.
    fn key(&self, pair: Id) -> Option<Face> {
        if let Some(parts) = self.under(pair, |action| *action == Action::Primitive(Primitive::Tuple)) {
            return World::EMPTY.face(self.value(parts[0])?).ok();
        }
        let first = |&pair: &Id| World::EMPTY.face(&self.value(pair)?.part(0, 2).ok()?).ok();
        let mut keys = self.tables[self.facts[pair].values?].iter().map(first);
        keys.next()?.filter(|key| keys.all(|other| other.as_ref() == Some(key)))
    }
}
