//! Makes each term in its simplest form, so that deals which leave the same question have the same term.

use super::term::{Action, Atom, Dealer, Form, Id, Operand, Origin, Term};
use super::{known_dice, number};
use crate::dice::{Face, gather};
use crate::eval::core::{Gather, Primitive};
use crate::eval::model::{Flow, Value, World, add};
use crate::exact::Ratio;
use crate::support::error::Span;
use crate::support::stack::deep;
use crate::syntax::tree::{Comparison, Listing};

/// An operation is tried on all that its operands may be, if that makes no more combinations than this.
const MOST_TRIED: usize = 4096;

impl<'n> Dealer<'n> {
    /// What is left of the term when the atom turns out to be of this kind.
    pub fn put(&mut self, term: Id, atom: Atom, kind: u32) -> Flow<Id> {
        let [lowest, highest] = self.facts[term].atoms;
        match self.terms[term] {
            _ if !(lowest..=highest).contains(&atom) => return Ok(term),
            Term::Read { table, .. } => return Ok(self.tables[table][kind as usize]),
            _ if let Some(&rest) = self.rests.get(&(term, atom, kind)) => return Ok(rest),
            _ => {}
        }
        let rest = match self.terms[term].clone() {
            Term::Cycles { cards, .. } => {
                let parts = vec![self.known(Value::Plain(number(u64::from(kind)))), self.cycles(atom, cards - kind)?];
                self.make(Form::Pool, parts)?
            }
            Term::Of(form, operands) => deep(|| {
                let first = self.put(operands[0], atom, kind)?;
                if form == Form::Case
                    && let Some(place) = self.chosen(first)
                {
                    return self.put(operands[place], atom, kind);
                }
                let mut rest = vec![first];
                for &operand in &operands[1..] {
                    rest.push(self.put(operand, atom, kind)?);
                }
                if rest[..] == operands[..] { Ok(term) } else { self.make(form, rest) }
            })?,
            _ => term,
        };
        self.rests.insert((term, atom, kind), rest);
        Ok(rest)
    }

    /// The place of the operand of a case that this chooses, if it is known.
    pub fn chosen(&self, selector: Id) -> Option<usize> {
        let Value::Plain(face) = self.value(selector)? else { return None };
        Some(face.as_plain_number()?.as_i64()? as usize + 1)
    }

    pub fn apply(&mut self, action: Action, span: Span, operands: Vec<Id>) -> Flow<Id> {
        let action = self.actions.insert_full((action, span)).0;
        self.make(Form::Apply(action), operands)
    }

    pub fn make(&mut self, form: Form<'n>, operands: Vec<Id>) -> Flow<Id> {
        let needed = if matches!(form, Form::Case) { &operands[..1] } else { &operands[..] };
        if let Some(&failure) = needed.iter().find(|&&operand| self.fails(operand)) {
            return Ok(failure);
        }
        let values = || operands.iter().map(|&operand| self.value(operand).cloned()).collect::<Option<Vec<Value>>>();
        match form {
            Form::List if let Some(members) = values() => {
                let list = self.interpreter.listing(Listing::List, &members, &World::EMPTY)?;
                Ok(self.known(list))
            }
            Form::Pool => self.pool(operands),
            Form::Sum => self.sum(Ratio::ZERO, operands),
            Form::Plus(constant) => self.sum(constant, operands),
            Form::Case if let Some(place) = self.chosen(operands[0]) => Ok(operands[place]),
            Form::Case | Form::Apply(_) => self.operation(form, operands),
            Form::Each(node, serial) => self.each(node, serial, operands),
            Form::Roll(node, _, want) if let Some(values) = values() => self.rolled(node, &values, want),
            Form::Whole(node, _, want) if let Some(values) = values() => self.whole(node, values, want),
            _ => self.compound(form, operands, None),
        }
    }

    /// The dice that are known come first, as one handful.
    fn pool(&mut self, operands: Vec<Id>) -> Flow<Id> {
        let (mut dice, mut parts) = (Vec::new(), Vec::new());
        for operand in operands {
            for &part in self.operands(operand, &Form::Pool).as_deref().unwrap_or(&[operand]) {
                match self.value(part) {
                    Some(known) => dice.extend_from_slice(known.handful().as_known().expect("nothing is hidden")),
                    None => parts.push(part),
                }
            }
        }
        let dice = self.known(known_dice(gather(dice)));
        if parts.is_empty() {
            return Ok(dice);
        }
        parts.insert(0, dice);
        self.compound(Form::Pool, parts, None)
    }

    fn sum(&mut self, mut constant: Ratio, mut operands: Vec<Id>) -> Flow<Id> {
        if let [sum] = operands[..]
            && matches!(self.terms[sum], Term::Of(Form::Sum, _))
        {
            return if constant.is_zero() { Ok(sum) } else { self.compound(Form::Plus(constant), operands, None) };
        }
        let (mut parts, mut others) = (Vec::new(), Vec::new());
        while let Some(operand) = operands.pop() {
            match &self.terms[operand] {
                Term::Known(Value::Plain(face @ (Face::Number(_) | Face::Truth(_)))) => constant += face.number()?,
                Term::Known(other) => others.push(other.clone()),
                Term::Of(Form::Sum, inner) => operands.extend(inner.iter()),
                Term::Of(Form::Plus(more), inner) => {
                    constant += more;
                    operands.push(inner[0]);
                }
                _ => parts.push(operand),
            }
        }
        // Tuples, and a lone label, are added as in a comprehension.
        if !others.is_empty() {
            let with = |sum: Value, more: &Value| Gather::Total.with(&sum, more, &World::EMPTY);
            let sum = others.iter().try_fold(std::mem::take(&mut constant).into(), with);
            let sum = self.attempt(sum, Span::default())?;
            if parts.is_empty() || self.fails(sum) {
                return Ok(sum);
            }
            parts.push(sum);
        }
        if parts.is_empty() {
            return Ok(self.known(constant));
        }
        parts.reverse();
        let sum = self.compound(Form::Sum, parts, None)?;
        self.sum(constant, vec![sum])
    }

    fn operation(&mut self, form: Form<'n>, operands: Vec<Id>) -> Flow<Id> {
        if let Some(term) = self.by_table(&form, &operands)? {
            return Ok(term);
        }
        let values = match form {
            Form::Apply(action) => {
                if let Some(simpler) = self.by_form(action, &operands)? {
                    return Ok(simpler);
                }
                self.possible(action, &operands)?
            }
            _ => {
                let values = |&operand: &Id| Some(self.tables[self.facts[operand].values?].to_vec());
                let values: Option<Vec<Vec<Id>>> = operands.iter().map(values).collect();
                values.and_then(|values| self.summary_of(values[1..].concat()).0)
            }
        };
        self.compound(form, operands, values)
    }

    /// The term, if the operands are known, or read the same atom and no other.
    fn by_table(&mut self, form: &Form<'n>, operands: &[Id]) -> Flow<Option<Id>> {
        let (mut only, mut key) = (None, Vec::new());
        for &operand in operands {
            key.push(match self.terms[operand] {
                Term::Known(_) | Term::Fail(_) => Operand::Known(operand),
                Term::Read { atom, table } if only.replace((atom, table)).is_none_or(|it| it.0 == atom) => {
                    Operand::ByKind(table)
                }
                _ => return Ok(None),
            });
        }
        let key = (form.clone(), key);
        let result = match (self.results.get(&key), only, form) {
            (Some(&Some(result)), ..) => result,
            (_, None, Form::Apply(action)) => self.applied(*action, operands)?,
            _ => {
                let (atom, table) = only.expect("a case that is known has been chosen");
                let mut results = Vec::new();
                for kind in 0..self.tables[table].len() as u32 {
                    let known = operands.iter().map(|&operand| self.put(operand, atom, kind)).collect::<Flow<_>>()?;
                    results.push(self.make(form.clone(), known)?);
                }
                self.table(results)
            }
        };
        self.results.insert(key, Some(result));
        only.map_or(Ok(result), |(atom, _)| self.read(atom, result)).map(Some)
    }

    /// Of known operands.
    fn applied(&mut self, action: usize, operands: &[Id]) -> Flow<Id> {
        self.interpreter.context.check()?;
        let values = Vec::from_iter(operands.iter().filter_map(|&operand| self.value(operand).cloned()));
        let (action, span) = &self.actions[action];
        let value = match action {
            Action::Primitive(primitive) => self.interpreter.apply(primitive, &values, &World::EMPTY),
            Action::Member => Ok(Value::Handful(values[0].handful())),
            Action::Summand => add(&Value::ZERO, &values[0]).map_err(Into::into),
            Action::Best(end) => World::EMPTY.keep_end(&values[0].handful(), *end, 1).map(Value::from),
        };
        self.attempt(value, *span)
    }

    /// The table of all that an operation may come to, if that can be told.
    fn possible(&mut self, action: usize, operands: &[Id]) -> Flow<Option<usize>> {
        let range = |place: usize| self.facts[operands[place]].range.clone();
        if let Action::Primitive(Primitive::Compare(comparison)) = self.actions[action].0
            && !comparison.is_membership()
            && let (Some(a), Some(b)) = (range(0), range(1))
        {
            let orders = (a[0].cmp(&b[1]) as i8..=a[1].cmp(&b[0]) as i8).map(|order| order.cmp(&0));
            let truths = Vec::from_iter(orders.map(|order| self.known(comparison.holds(order))));
            return Ok(self.summary_of(truths).0);
        }
        let tables: Option<Vec<usize>> = operands.iter().map(|&operand| self.facts[operand].values).collect();
        let Some(tables) = tables else { return Ok(None) };
        if tables.iter().fold(1, |count: usize, &table| count.saturating_mul(self.tables[table].len())) > MOST_TRIED {
            return Ok(None);
        }
        let key = (Form::Apply(action), tables.iter().copied().map(Operand::AnyOf).collect());
        if let Some(&values) = self.results.get(&key) {
            return Ok(values);
        }
        let mut lists = vec![Vec::new()];
        for table in tables {
            let longer = |list: Vec<Id>| self.tables[table].iter().map(move |&value| [&list[..], &[value]].concat());
            lists = lists.into_iter().flat_map(longer).collect();
        }
        let results = lists.into_iter().map(|list| self.make(Form::Apply(action), list)).collect::<Flow<_>>()?;
        let values = self.summary_of(results).0;
        self.results.insert(key, values);
        Ok(values)
    }

    /// An operation on a list or a pool that is not known yet, in terms of its members.
    fn by_form(&mut self, action: usize, operands: &[Id]) -> Flow<Option<Id>> {
        let (own, span) = self.actions[action].clone();
        let is_single = |value: &Id| !matches!(self.value(*value), Some(Value::Handful(_)));
        let is_total = matches!(self.terms[operands[0]], Term::Of(Form::List | Form::Sum | Form::Plus(_), _))
            || self.facts[operands[0]].values.is_some_and(|values| self.tables[values].iter().all(is_single));
        let is_number = matches!(self.terms[operands[0]], Term::Of(Form::Sum | Form::Plus(_), _))
            && self.facts[operands[0]].range.is_some();
        match own {
            Action::Primitive(Primitive::Total) if is_total => Ok(Some(operands[0])),
            Action::Summand if is_number => Ok(Some(operands[0])),
            Action::Primitive(Primitive::Compare(among @ (Comparison::In | Comparison::NotIn)))
                if let Some(parts) = self.operands(operands[1], &Form::Pool) =>
            {
                let compare = |comparison| Action::Primitive(Primitive::Compare(comparison));
                let found =
                    parts.iter().map(|&part| self.apply(compare(Comparison::In), span, vec![operands[0], part]));
                let found = found.collect::<Flow<_>>()?;
                let sides = vec![self.make(Form::Sum, found)?, self.known(Ratio::ZERO)];
                let comparison = if among == Comparison::In { Comparison::Greater } else { Comparison::Equal };
                self.apply(compare(comparison), span, sides).map(Some)
            }
            _ if operands[1..].iter().any(|&operand| self.value(operand).is_none()) => Ok(None),
            Action::Primitive(Primitive::Compare(how)) => self.best_against(operands[0], how, operands[1], span),
            _ if let Some(term) = self.of_table(action, operands)? => Ok(Some(term)),
            _ if let Some(parts) = self.operands(operands[0], &Form::Pool) => self.of_pool(action, &parts, operands),
            _ if let (Some(listing), Some(members)) = (own.listing(), self.operands(operands[0], &Form::List)) => {
                self.of_list(listing, &members, operands, span)
            }
            _ => Ok(None),
        }
    }

    /// The atom for the cycles of a list, if that is a whole shuffle of 1 to n.
    pub fn cycles_of(&mut self, list: Id) -> Option<Atom> {
        let deck = *self.shuffles.get(&list).filter(|_| self.follows_cycles)?;
        if !self.decks[deck as usize].iter().zip(1u64..).all(|(kind, place)| *kind == (number(place), 1)) {
            return None;
        }
        let earlier = self.atoms.iter().position(|atom| matches!(atom, Origin::Cycles(own) if *own == deck));
        Some(earlier.map_or_else(|| self.atom(Origin::Cycles(deck)), |atom| atom as Atom))
    }

    /// How many cards are in the cycles that the atom has still to deal.
    pub fn cards_in_cycles(&self, mut term: Id, atom: Atom) -> u32 {
        loop {
            match &self.terms[term] {
                Term::Cycles { cards, .. } => return *cards,
                Term::Of(_, operands) => {
                    term = *operands.iter().find(|&&it| self.facts[it].next == atom).expect("it is next")
                }
                _ => unreachable!("the atom is that of cycles"),
            }
        }
    }

    pub fn reads_cycled_deck(&mut self, term: Id) -> bool {
        let decks = Vec::from_iter(
            self.atoms.iter().filter_map(|it| if let Origin::Cycles(deck) = it { Some(*deck) } else { None }),
        );
        decks.into_iter().any(|deck| self.alike(term, deck).is_some())
    }
}
