//! Shuffles and lists of rolls, dealt one card at a time.
//!
//! A question becomes a *term* over the cards that it reads. Dealing a card puts its value into the term and simplifies
//! that. Deals merge when they leave the same term, and the same numbers of the cards which that can tell apart. So the
//! work follows what must be remembered along the row, and not the number of orders.

mod build;
mod matches;
mod members;
mod simplify;
mod term;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::term::{Action, Dealer, Form, Id, Origin, Term};
use super::Interpreter;
use super::lists::{MOST_ORDERS, too_many_orders};
use crate::dice::{Face, Members};
use crate::eval::core::{Node, Primitive, Want};
use crate::eval::model::{Cases, Flow, Halt, Handful, Value};
use crate::exact::{Map, Mass, Odds, Ratio, Weight};
use crate::support::stack::deep;
use crate::syntax::tree::{Listing, Operator};

/// A question is refused once so many deals wait to be followed.
const MOST_STATES: usize = 1_000_000;

/// The cards of one deck that are left, of those kinds which play the same part as this one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Pile {
    deck: u32,
    kind: u32,
    cards: u64,
}

/// What is left of the question, and of each deck that it reads and that has been dealt from.
type State = (Id, Rc<[Pile]>);

impl Interpreter<'_> {
    /// The cases of a closed node, if it makes rows.
    pub(super) fn dealt(&self, node: &Node) -> Flow<Option<Cases>> {
        self.with_dealer(node, &|dealer, term| Ok(Some(dealer.outcomes(term)?.relabel(Value::alone))))
    }

    /// Its mean, if it is a sum. That is the sum of the terms' means, however they depend on each other.
    pub(super) fn dealt_mean(&self, node: &Node) -> Flow<Option<Ratio>> {
        self.with_dealer(node, &|dealer, term| if dealer.is_sum(term) { dealer.mean(term) } else { Ok(None) })
    }

    fn with_dealer<T>(&self, node: &Node, work: &dyn Fn(&mut Dealer, Id) -> Flow<Option<T>>) -> Flow<Option<T>> {
        if !node.has_rows || node.recurs || !self.context.takes_shortcuts() || self.symbols.counter.borrow().is_some() {
            return Ok(None);
        }
        let attempt = || {
            let mut dealer = Dealer::new(self, true);
            let mut term = dealer.rows(node, Want::Order)?;
            if dealer.reads_cycled_deck(term) {
                dealer = Dealer::new(self, false);
                term = dealer.rows(node, Want::Order)?;
            }
            dealer.follows_cycles = false;
            work(&mut dealer, term)
        };
        match attempt() {
            // Something in it has no bound, which the general method may yet cope with.
            Err(Halt::Fail(error)) if error.is_beyond_exact() => Ok(None),
            result => result,
        }
    }
}

impl Dealer<'_> {
    fn is_sum(&self, term: Id) -> bool {
        self.as_multiple(term).is_some_and(|(part, _)| self.is_sum(part))
            || matches!(self.terms[term], Term::Of(Form::Sum | Form::Plus(_), _))
    }

    /// What it is a multiple of, and the factor.
    fn as_multiple(&self, term: Id) -> Option<(Id, Ratio)> {
        let Term::Of(Form::Apply(action), operands) = &self.terms[term] else { return None };
        let number = |term: Id| self.value(term)?.as_number().cloned();
        match (&self.actions[*action].0, &operands[..]) {
            (Action::Primitive(Primitive::Negate), &[part]) => Some((part, -&Ratio::ONE)),
            (Action::Summand, &[part]) => Some((part, Ratio::ONE)),
            (Action::Primitive(Primitive::Arithmetic(Operator::Multiply)), &[a, b]) => {
                number(a).map(|factor| (b, factor)).or(number(b).map(|factor| (a, factor)))
            }
            (Action::Primitive(Primitive::Arithmetic(Operator::Divide)), &[part, by]) => {
                number(by).filter(|by| by.is_number() && !by.is_zero()).map(|by| (part, by.inverse()))
            }
            _ => None,
        }
    }

    /// `None` if it may be something else than a number.
    fn mean(&mut self, term: Id) -> Flow<Option<Ratio>> {
        let (constant, parts, factor) = match self.terms[term].clone() {
            Term::Of(Form::Sum, parts) => (Ratio::ZERO, parts, Ratio::ONE),
            Term::Of(Form::Plus(constant), parts) => (constant, parts, Ratio::ONE),
            _ if let Some((part, factor)) = self.as_multiple(term) => (Ratio::ZERO, [part].into(), factor),
            _ => {
                let outcomes = self.outcomes(term)?;
                let number = |value: &Value| if let Value::Plain(face) = value { face.number().ok() } else { None };
                return Ok(outcomes.chances().map(|(value, chance)| Some(number(value)? * chance)).sum());
            }
        };
        let means = parts.iter().map(|&part| deep(|| self.mean(part))).collect::<Flow<Option<Vec<Ratio>>>>()?;
        Ok(means.map(|means| constant + means.into_iter().sum::<Ratio>() * factor))
    }

    /// Deals until the term is known. The longest terms go first, so that all the ways to a shorter one have met.
    fn outcomes(&mut self, term: Id) -> Flow<Odds<Value>> {
        let term = self.with_matches_counted(term)?;
        let mut waiting: BTreeMap<u64, Map<State, Mass>> = BTreeMap::new();
        waiting.entry(self.facts[term].size).or_default().insert((term, [].into()), Mass::ONE);
        let lease = self.interpreter.context.lease();
        loop {
            let (size, states) = waiting.pop_last().expect("every deal comes to an end");
            if size == 0 {
                let value = |((term, _), _): &(State, Mass)| match &self.terms[*term] {
                    Term::Fail(error) => Err(self.errors[*error].clone()),
                    _ => Ok(self.value(*term).expect("it reads nothing").clone()),
                };
                let states = Vec::from_iter(states);
                let values = states.iter().map(value).collect::<Result<Vec<Value>, _>>()?;
                return Ok(Odds::in_proportion(values, &Vec::from_iter(states.into_iter().map(|state| state.1))));
            }
            let (first, mut count) = (states.keys().next().cloned(), waiting.values().map(Map::len).sum::<usize>());
            if first.is_some_and(|(term, piles)| self.orders_ahead(term, &piles) > MOST_ORDERS) {
                return Err(too_many_orders().into());
            }
            for (state, mass) in states {
                for (next, share) in self.deals(&state, &mass)? {
                    let masses = waiting.entry(self.facts[next.0].size).or_default();
                    let before = masses.len();
                    masses.entry(next).or_insert(Mass::ZERO).add(share);
                    count += masses.len() - before;
                }
                lease.cover(count, &(&state, &mass))?;
                if count > MOST_STATES {
                    return Err(too_many_orders().into());
                }
            }
        }
    }

    /// The states after the next card, with their masses.
    fn deals(&mut self, (term, piles): &State, mass: &Mass) -> Flow<Vec<(State, Mass)>> {
        let (atom, mut deals) = (self.facts[*term].next, Vec::new());
        let share = |ways: &Weight, of: &Weight| Mass {
            numerator: &mass.numerator * ways,
            denominator: &mass.denominator * of,
        };
        match self.atoms[atom as usize].clone() {
            Origin::Die(weights) => {
                for (&kind, weight) in weights.rows.iter().map(|row| (&row.0, &row.1)) {
                    let next = self.put(*term, atom, kind)?;
                    deals.push(((next, self.merged(next, piles.to_vec())), share(weight, &weights.total)));
                }
            }
            Origin::Card(deck) => {
                let piles = self.with_deck(*term, piles, deck);
                let left =
                    Weight::from(piles.iter().filter(|pile| pile.deck == deck).map(|pile| pile.cards).sum::<u64>());
                for (place, pile) in piles.iter().enumerate().filter(|(_, pile)| pile.deck == deck) {
                    let (next, mut rest) = (self.put(*term, atom, pile.kind)?, piles.to_vec());
                    rest[place].cards -= 1;
                    deals.push(((next, self.merged(next, rest)), share(&pile.cards.into(), &left)));
                }
            }
            // The cycle through any one card is as likely to have one length as another. Counting in the orders of its
            // other cards gives all the states with as many cards left the same denominator.
            Origin::Cycles(_) => {
                let (left, mut orders) = (self.cards_in_cycles(*term, atom), Weight::ONE);
                for length in 1..=left {
                    let next = self.put(*term, atom, length)?;
                    let share = share(&orders, &(&orders * &Weight::from(u64::from(left))));
                    deals.push(((next, self.merged(next, piles.to_vec())), share));
                    orders = orders * Weight::from(u64::from(left - length));
                }
            }
        }
        Ok(deals)
    }

    /// With the whole of this deck, if none of it has been dealt.
    fn with_deck(&mut self, term: Id, piles: &Rc<[Pile]>, deck: u32) -> Rc<[Pile]> {
        if piles.iter().any(|pile| pile.deck == deck) {
            return piles.clone();
        }
        let whole =
            self.decks[deck as usize].iter().zip(0..).map(|(kind, number)| Pile { deck, kind: number, cards: kind.1 });
        self.merged(term, piles.iter().copied().chain(whole).collect())
    }

    /// With the piles together that the term cannot tell apart, and without the decks that it does not read.
    fn merged(&mut self, term: Id, mut piles: Vec<Pile>) -> Rc<[Pile]> {
        for piles in piles.chunk_by_mut(|a, b| a.deck == b.deck) {
            match self.alike(term, piles[0].deck) {
                Some(alike) => piles.iter_mut().for_each(|pile| pile.kind = alike[pile.kind as usize]),
                None => piles.iter_mut().for_each(|pile| pile.cards = 0),
            }
        }
        piles.retain(|pile| pile.cards > 0);
        piles.sort_unstable();
        piles.dedup_by(|next, kept| {
            let is_same = (next.deck, next.kind) == (kept.deck, kept.kind);
            kept.cards += if is_same { next.cards } else { 0 };
            is_same
        });
        piles.into()
    }

    /// For each kind of card in a deck, the first that every reading in the term takes for the same. `None` if there
    /// is no such reading.
    fn alike(&mut self, term: Id, deck: u32) -> Option<Rc<[u32]>> {
        let readings = self.readings(term);
        if let Some(alike) = self.partitions.get(&(readings, deck)) {
            return alike.clone();
        }
        let mut alike: Option<Rc<[u32]>> = None;
        for (_, table) in self.reading_sets[readings].iter().filter(|reading| reading.0 == deck) {
            let mut first = FxHashMap::default();
            let before = |kind: u32| alike.as_ref().map_or(0, |alike| alike[kind as usize]);
            let kinds = self.tables[*table].iter().zip(0..);
            alike = Some(kinds.map(|(value, kind)| *first.entry((before(kind), *value)).or_insert(kind)).collect());
        }
        self.partitions.insert((readings, deck), alike.clone());
        alike
    }

    /// The number of the set of the tables by which the term reads cards, each with its deck.
    fn readings(&mut self, term: Id) -> usize {
        if let Some(set) = self.facts[term].readings {
            return set;
        }
        let mut readings = Vec::new();
        match self.terms[term].clone() {
            Term::Read { atom, table } if let Origin::Card(deck) = self.atoms[atom as usize] => {
                readings.push((deck, table))
            }
            Term::Of(_, operands) => {
                let mut sets = Vec::from_iter(operands.iter().map(|&operand| deep(|| self.readings(operand))));
                sets.dedup();
                readings.extend(sets.into_iter().flat_map(|set| self.reading_sets[set].iter()));
            }
            _ => {}
        }
        readings.sort_unstable();
        readings.dedup();
        *self.facts[term].readings.insert(self.reading_sets.insert_full(readings.into()).0)
    }

    /// A number of deals that will not merge, because the next card belongs to a list that is needed whole.
    fn orders_ahead(&mut self, term: Id, piles: &Rc<[Pile]>) -> u128 {
        let (atom, mut inner) = (self.facts[term].next, term);
        let members = loop {
            let Term::Of(form, operands) = &self.terms[inner] else { return 1 };
            match form {
                Form::List => break operands.clone(),
                Form::Apply(it) if matches!(self.actions[*it].0.listing(), Some(Listing::Index | Listing::Slice)) => {
                    return 1;
                }
                _ => inner = *operands.iter().find(|&&it| self.facts[it].next == atom).expect("it comes from one"),
            }
        };
        let (mut orders, mut piles) = (1u128, piles.to_vec());
        let mut seen = rustc_hash::FxHashSet::default();
        for &member in members.iter() {
            let Term::Read { atom, table } = self.terms[member] else { continue };
            let mut ways = self.tables[table].iter().collect::<rustc_hash::FxHashSet<_>>().len();
            if !seen.insert(atom) {
                continue;
            }
            if let Origin::Card(deck) = self.atoms[atom as usize] {
                piles = self.with_deck(term, &piles.into(), deck).to_vec();
                let left = || piles.iter().enumerate().filter(|(_, pile)| pile.deck == deck && pile.cards > 0);
                ways = ways.min(left().count());
                let smallest = left().min_by_key(|(_, pile)| pile.cards).map(|it| it.0);
                smallest.into_iter().for_each(|place| piles[place].cards -= 1);
            }
            orders = orders.saturating_mul(ways.max(1) as u128);
        }
        orders
    }
}

fn known_dice(members: Members) -> Value {
    Handful::known(members).into()
}

fn number(number: impl Into<Ratio>) -> Face {
    Face::Number(number.into())
}
