//! Terms, each stored once, and what is known of one before its cards are dealt.

use std::cell::Cell;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::super::Interpreter;
use super::super::lists::too_many_orders;
use crate::dice::Members;
use crate::eval::core::{Node, Primitive, Want};
use crate::eval::model::{Flow, Halt, Value};
use crate::exact::{Odds, Ratio};
use crate::support::context::Lease;
use crate::support::error::{Error, Span};
use crate::syntax::tree::{End, Function, Listing, VariableId};

/// A question is refused once it has made so many terms.
const MOST_TERMS: usize = 2_000_000;
/// With its facts, and its places in the tables that remember work.
const BYTES_A_TERM: u64 = 400;

pub type Id = usize;
/// One card or one roll. They are numbered in the order of the row.
pub type Atom = u32;
type Set<T> = IndexSet<T, FxBuildHasher>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term<'n> {
    /// Nothing in it is hidden.
    Known(Value),
    /// The error with this number, which counts only if some deal comes to it.
    Fail(usize),
    /// It depends on one atom alone. The table has the term for each kind that the atom can be.
    Read {
        atom: Atom,
        table: usize,
    },
    /// The lengths of the cycles of a shuffle of so many cards.
    Cycles {
        atom: Atom,
        cards: u32,
    },
    Of(Form<'n>, Rc<[Id]>),
}

/// The numbers beside a node tell its rolls from those that it makes elsewhere.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Form<'n> {
    List,
    /// The dice of all the operands.
    Pool,
    Sum,
    /// It stands apart from the sum, which the deals with other totals so far then share.
    Plus(Ratio),
    /// The first operand chooses one of the others: by its place from 0, or with no before yes.
    Case,
    /// The action with this number.
    Apply(usize),
    /// A comprehension. The operands are its source, and then the values of its variables.
    Each(&'n Node, usize),
    /// A roll or a call, of the values of its parts.
    Roll(&'n Node, usize, Want),
    /// Any other node, of the values of its variables.
    Whole(&'n Node, usize, Want),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Action {
    Primitive(Primitive),
    /// The handful of just this.
    Member,
    /// Insists on what can be added.
    Summand,
    /// The handful of the highest or lowest die.
    Best(End),
}

impl Action {
    pub fn function(&self) -> Option<Function> {
        if let Action::Primitive(Primitive::Function(function)) = self { Some(*function) } else { None }
    }

    pub fn listing(&self) -> Option<Listing> {
        if let Some(Function::Listing(listing)) = self.function() { Some(listing) } else { None }
    }
}

#[derive(Clone)]
pub enum Origin {
    /// The weight of each kind.
    Die(Rc<Odds<u32>>),
    /// One position in a shuffle of this deck.
    Card(u32),
    /// The next cycle of a shuffle of this deck. Its kind is its length.
    Cycles(u32),
}

#[derive(Clone)]
pub struct Facts {
    /// How many cards it has still to read, each as often as it is read.
    pub size: u64,
    /// The atom to deal next.
    pub next: Atom,
    /// The lowest and the highest of its atoms.
    pub atoms: [Atom; 2],
    /// The table of all the values that it may come to, if they are few and it cannot fail.
    pub values: Option<usize>,
    /// The least and the most that it may come to, if it is sure to be a number.
    pub range: Option<Rc<[Ratio; 2]>>,
    pub readings: Option<usize>,
}

pub struct Dealer<'n> {
    pub interpreter: &'n Interpreter<'n>,
    pub terms: Set<Term<'n>>,
    pub facts: Vec<Facts>,
    pub tables: Set<Rc<[Id]>>,
    pub actions: Set<(Action, Span)>,
    pub errors: Vec<Error>,
    pub atoms: Vec<Origin>,
    pub decks: Vec<Members>,
    /// The deck of each list that is a whole shuffle.
    pub shuffles: FxHashMap<Id, u32>,
    /// Whether the cycles of a shuffle are dealt one by one. That is sound only if its cards are not read as well.
    pub follows_cycles: bool,
    /// The names in scope, the innermost last.
    pub names: Vec<(VariableId, Id)>,
    pub serial: Cell<usize>,
    /// What a form comes to, by its operands, where they are known or are tables; or by their possible values.
    pub results: FxHashMap<(Form<'n>, Vec<Operand>), Option<usize>>,
    /// What is left of a term when an atom turns out to be of a kind.
    pub rests: FxHashMap<(Id, Atom, u32), Id>,
    pub reading_sets: Set<Rc<[(u32, usize)]>>,
    pub partitions: FxHashMap<(usize, u32), Option<Rc<[u32]>>>,
    /// Of each table that has been asked about: its different values, and their range.
    summaries: FxHashMap<usize, Summary>,
    lease: Lease<'n>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operand {
    Known(Id),
    /// By the kind of the one atom that all the operands read.
    ByKind(usize),
    /// Any value in this table.
    AnyOf(usize),
}

type Summary = (Option<usize>, Option<Rc<[Ratio; 2]>>);

impl<'n> Dealer<'n> {
    pub fn new(interpreter: &'n Interpreter<'n>, follows_cycles: bool) -> Dealer<'n> {
        Dealer {
            interpreter,
            terms: Set::default(),
            facts: Vec::new(),
            tables: Set::default(),
            actions: Set::default(),
            errors: Vec::new(),
            atoms: Vec::new(),
            decks: Vec::new(),
            shuffles: FxHashMap::default(),
            follows_cycles,
            names: Vec::new(),
            serial: Cell::new(0),
            results: FxHashMap::default(),
            rests: FxHashMap::default(),
            reading_sets: Set::default(),
            partitions: FxHashMap::default(),
            summaries: FxHashMap::default(),
            lease: interpreter.context.lease(),
        }
    }

    pub fn value(&self, term: Id) -> Option<&Value> {
        if let Term::Known(value) = &self.terms[term] { Some(value) } else { None }
    }

    pub fn fails(&self, term: Id) -> bool {
        matches!(self.terms[term], Term::Fail(_))
    }

    /// Its operands, if it has this form.
    pub fn operands(&self, term: Id, form: &Form) -> Option<Rc<[Id]>> {
        match &self.terms[term] {
            Term::Of(own, operands) if own == form => Some(operands.clone()),
            _ => None,
        }
    }

    pub fn known(&mut self, value: impl Into<Value>) -> Id {
        let (term, is_new) = self.terms.insert_full(Term::Known(value.into()));
        if is_new {
            self.facts.push(Facts::NONE);
            let (values, range) = self.summary_of(vec![term]);
            self.facts[term] = Facts { values, range, ..Facts::NONE };
        }
        term
    }

    /// A user's error is kept for the deals that come to it.
    pub fn attempt(&mut self, value: Flow<Value>, span: Span) -> Flow<Id> {
        match value {
            Ok(value) => Ok(self.known(value)),
            Err(Halt::Fail(error)) if !error.is_over_budget() && !error.is_beyond_exact() => {
                self.errors.push(error.at(span));
                self.stored(Term::Fail(self.errors.len() - 1), Facts::NONE)
            }
            Err(halt) => Err(halt.at(span)),
        }
    }

    pub fn atom(&mut self, origin: Origin) -> Atom {
        self.atoms.push(origin);
        self.atoms.len() as Atom - 1
    }

    pub fn table(&mut self, terms: Vec<Id>) -> usize {
        self.lease.add((terms.len() * size_of::<Id>()) as u64);
        self.tables.insert_full(terms.into()).0
    }

    pub fn read(&mut self, atom: Atom, table: usize) -> Flow<Id> {
        let (values, range) = self.summary(table);
        if let Some(&[only]) = values.map(|values| &self.tables[values][..]) {
            return Ok(only);
        }
        self.stored(
            Term::Read { atom, table },
            Facts { size: 1, next: atom, atoms: [atom; 2], values, range, readings: None },
        )
    }

    pub fn cycles(&mut self, atom: Atom, cards: u32) -> Flow<Id> {
        if cards == 0 {
            return Ok(self.known(super::known_dice(Vec::new())));
        }
        self.stored(
            Term::Cycles { atom, cards },
            Facts { size: cards.into(), next: atom, atoms: [atom; 2], ..Facts::NONE },
        )
    }

    /// The term as it stands, which may come to these values.
    pub fn compound(&mut self, form: Form<'n>, operands: Vec<Id>, values: Option<usize>) -> Flow<Id> {
        let term = Term::Of(form.clone(), operands[..].into());
        if let Some(known) = self.terms.get_index_of(&term) {
            return Ok(known);
        }
        let range = match values {
            Some(values) if let [only] = self.tables[values][..] => return Ok(only),
            Some(values) => self.summary(values).1,
            None => self.range_of(&form, &operands).map(Rc::new),
        };
        let facts = || operands.iter().map(|&operand| &self.facts[operand]);
        let first = match &form {
            Form::Case | Form::Each(..) => facts().next(),
            Form::Apply(action)
                if matches!(self.actions[*action].0.listing(), Some(Listing::Index | Listing::Slice)) =>
            {
                facts().skip(1).find(|position| position.size > 0)
            }
            _ => None,
        };
        let next = first.map_or_else(|| facts().map(|it| it.next).min().unwrap_or(Atom::MAX), |first| first.next);
        let atoms = facts().fold(Facts::NONE.atoms, |[low, high], it| [low.min(it.atoms[0]), high.max(it.atoms[1])]);
        let size = facts().fold(0, |size: u64, it| size.saturating_add(it.size));
        self.lease.add((operands.len() * size_of::<Id>()) as u64);
        self.stored(term, Facts { size, next, atoms, values, range, readings: None })
    }

    fn range_of(&self, form: &Form, operands: &[Id]) -> Option<[Ratio; 2]> {
        let mut ranges = operands.iter().map(|&operand| self.facts[operand].range.as_deref());
        let add =
            |[low, high]: [Ratio; 2], more: Option<&[Ratio; 2]>| more.map(|more| [low + &more[0], high + &more[1]]);
        match form {
            Form::Sum => ranges.try_fold([Ratio::ZERO; 2], add),
            Form::Plus(constant) => ranges.try_fold([constant.clone(), constant.clone()], add),
            _ => None,
        }
    }

    fn stored(&mut self, term: Term<'n>, facts: Facts) -> Flow<Id> {
        let (term, is_new) = self.terms.insert_full(term);
        if is_new {
            self.facts.push(facts);
            self.lease.add(BYTES_A_TERM);
            self.interpreter.context.reserve(0, "dealing these cards")?;
        }
        if term > MOST_TERMS { Err(too_many_orders().into()) } else { Ok(term) }
    }

    pub fn summary(&mut self, table: usize) -> Summary {
        if let Some(summary) = self.summaries.get(&table) {
            return summary.clone();
        }
        let summary = self.summary_of(self.tables[table].to_vec());
        self.summaries.insert(table, summary.clone());
        summary
    }

    pub fn summary_of(&mut self, mut values: Vec<Id>) -> Summary {
        values.sort_unstable();
        values.dedup();
        if values.iter().any(|&value| self.fails(value)) {
            return (None, None);
        }
        let number =
            |&value: &Id| if let Some(Value::Plain(face)) = self.value(value) { face.as_plain_number() } else { None };
        let numbers: Option<Vec<Ratio>> = values.iter().map(number).collect();
        let range = numbers.and_then(|it| Some(Rc::new([it.iter().min()?.clone(), it.iter().max()?.clone()])));
        (Some(self.table(values)), range)
    }
}

impl Facts {
    const NONE: Facts =
        Facts { size: 0, next: Atom::MAX, atoms: [Atom::MAX, 0], values: None, range: None, readings: None };
}
