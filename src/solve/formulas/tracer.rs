//! What all the paths through one query share, and what is learnt on the way about how to go through it.

use std::cell::{Cell, RefCell, RefMut};

use rustc_hash::{FxHashMap, FxHashSet};

use super::law::{Law, Laws};
use super::path::Scope;
use super::{Break, Traced, stuck};
use crate::dice::Face;
use crate::eval::core::{Node, Op, Want};
use crate::eval::interpret::Interpreter;
use crate::eval::model::Value;
use crate::eval::model::refusals::by_zero;
use crate::exact::{Letter, Ratio};
use crate::symbolic::region::{Form, Region};
use crate::symbolic::{Alphabet, Meaning, Proviso, Step};

/// The means of powers up to this are followed.
const MOST_ORDER: usize = 4;
const MOST_PASSAGES: usize = 4;
const FEW_VALUES: usize = 5;

/// A node's id, what is wanted of it, and the values of its variables.
type NodeAt = (usize, Want, Vec<Value>);

pub struct Tracer<'a> {
    pub interpreter: &'a Interpreter<'a>,
    /// The highest power whose mean is followed.
    pub order: Cell<usize>,
    /// The `until`s, the rolls of a symbol's number of dice, and the comparisons with a symbol that have been in the way.
    pub sites: RefCell<FxHashSet<usize>>,
    /// Whether each node is taken whole, by one of its sites. `false` says that this has failed.
    pub wholes: RefCell<FxHashMap<usize, bool>>,
    /// What the interpreter has made of a node with these values, if anything.
    pub interpreted: RefCell<FxHashMap<NodeAt, Option<Law>>>,
    known: RefCell<FxHashMap<Key, Laws>>,
    letters: RefCell<FxHashMap<(&'static str, usize), Letter>>,
    pub passages: RefCell<Vec<Vec<Step>>>,
    /// Whether a symbol has been a size, or a loop has been followed.
    pub has_sizes: Cell<bool>,
    /// Whether a recurrence has been solved between its walls.
    pub has_recurred: Cell<bool>,
    /// The starts of counters that are taken to be whole, although they need not be.
    pub starts: RefCell<Vec<Ratio>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// What is done, and to which node.
    work: (&'static str, usize),
    values: Vec<Value>,
    region: Region,
    depth: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>) -> Tracer<'a> {
        Tracer {
            interpreter,
            order: 1.into(),
            sites: RefCell::default(),
            wholes: RefCell::default(),
            interpreted: RefCell::default(),
            known: RefCell::default(),
            letters: RefCell::default(),
            passages: RefCell::default(),
            has_sizes: Cell::new(false),
            has_recurred: Cell::new(false),
            starts: RefCell::default(),
        }
    }

    pub fn alphabet(&self) -> RefMut<'_, Alphabet> {
        self.interpreter.symbols.alphabet()
    }

    /// Before a fresh start.
    pub fn forget(&self) {
        self.interpreted.borrow_mut().retain(|_, law| law.is_none());
        self.known.take();
        self.passages.take();
    }

    /// The same letter each time. Its name is like neither a symbol's nor another one's.
    pub fn letter(&self, kind: &'static str, number: usize) -> Letter {
        if let Some(&letter) = self.letters.borrow().get(&(kind, number)) {
            return letter;
        }
        let (mut alphabet, mut letters) = (self.alphabet(), self.letters.borrow_mut());
        let plain = if kind == "x" { vec![] } else { vec![kind, "i", "l"] };
        let mut names = plain.into_iter().map(String::from).chain((1..).map(|number| format!("{kind}{number}")));
        let taken = |name: &String| {
            (0..self.interpreter.symbols.letters)
                .chain(letters.values().copied())
                .any(|it| alphabet.name(it) == Some(name))
        };
        let name = names.find(|name| !taken(name)).expect("there are endlessly many names");
        *letters.entry((kind, number)).or_insert(alphabet.letter(Meaning::Symbol { name, whole: true }))
    }

    /// Whether it depends on more than the program's symbols.
    pub fn is_rolled(&self, number: &Ratio) -> bool {
        let alphabet = self.alphabet();
        !number.is_number() && self.letters.borrow().values().any(|&letter| alphabet.depends_on(number, letter))
    }

    pub fn is_whole_line(&self, number: &Ratio) -> bool {
        Form::in_counts(number, &self.alphabet()).is_some()
    }

    /// Takes a weight for positive.
    pub fn assume_weight(&self, weight: &Ratio) -> std::cmp::Ordering {
        self.interpreter.journal.assume(Proviso::weight(weight.clone(), false));
        std::cmp::Ordering::Greater
    }

    pub fn depends_on(&self, value: &Value, letter: Letter) -> bool {
        numbers(value).iter().any(|number| self.alphabet().depends_on(number, letter))
    }

    pub fn substitute(&self, number: &Ratio, letter: Letter, value: &Ratio) -> Traced<Ratio> {
        let substituted = self.alphabet().substitute(number, letter, value);
        Ok(substituted.ok_or_else(by_zero)?)
    }

    pub fn in_powers_of(&self, number: &Ratio, letter: Letter) -> Traced<Vec<Ratio>> {
        let powers = number.in_powers_of(letter).filter(|_| !self.alphabet().has_atoms_in(number, letter));
        powers.ok_or_else(|| stuck("this is no polynomial in the totals that it is made of"))
    }

    /// The mean of the power `needed` must be among those that are `known`.
    pub fn insist_on_order(&self, needed: usize, known: usize) -> Traced<()> {
        if needed <= known {
            return Ok(());
        } else if needed <= self.order.get() || needed > MOST_ORDER {
            return Err(stuck("this needs the mean of too high a power"));
        }
        self.order.set(needed);
        Err(Break::Again)
    }

    /// The laws of a piece of work that depends on these values.
    pub fn remembered(
        &self,
        scope: &Scope,
        work: (&'static str, usize),
        values: Vec<Value>,
        laws: &mut dyn FnMut() -> Traced<Laws>,
    ) -> Traced<Laws> {
        // Within a recurrence they may hold its unknowns, which change as it is written down.
        if scope.recursion.is_some() {
            return laws();
        }
        let key = Key { work, values, region: scope.region.clone(), depth: scope.depth };
        let known = self.known.borrow().get(&key).cloned();
        let laws = known.map_or_else(laws, Ok)?;
        self.known.borrow_mut().insert(key, laws.clone());
        Ok(laws)
    }

    /// The sites among the parts of a node that are evaluated at most once.
    pub fn sites_in<'n>(&self, node: &'n Node) -> Vec<&'n Node> {
        let (mut sites, mut open) = (Vec::new(), vec![node]);
        while let Some(node) = open.pop() {
            if self.sites.borrow().contains(&node.id) {
                sites.push(node);
            }
            open.extend(&node.parts[node.once()]);
        }
        sites
    }

    /// Whether the node is to be taken whole from now on, in the place of any of its parts.
    pub fn takes_whole(&self, node: &Node, scope: &Scope) -> bool {
        let sites = self.sites_in(node);
        let is_running = sites.iter().any(|site| scope.running.is_some_and(|running| running.site == site.id));
        let mut wholes = self.wholes.borrow_mut();
        if sites.is_empty() || is_running || matches!(node.op, Op::Until(..)) || wholes.insert(node.id, false).is_some()
        {
            return false;
        }
        let mut open = Vec::from_iter(&node.parts);
        while let Some(part) = open.pop() {
            wholes.retain(|id, is_whole| *id != part.id || !*is_whole);
            open.extend(&part.parts);
        }
        wholes.insert(node.id, true);
        true
    }

    /// Neither the steps of a recurrence are explained, nor the few values near a boundary.
    pub fn is_told(&self, scope: &Scope) -> bool {
        let is_step = scope.recursion.is_some() || scope.running.is_some();
        !is_step
            && scope.depth == 0
            && self.passages.borrow().len() < MOST_PASSAGES
            && scope.region.strips().is_none_or(|it| it.1.len() > FEW_VALUES)
    }

    pub fn tell(&self, scope: &Scope, steps: Vec<Step>) {
        if !steps.is_empty() && self.is_told(scope) && !self.passages.borrow().contains(&steps) {
            self.passages.borrow_mut().push(steps);
        }
    }
}

/// Those in a value that has nothing hidden in it.
pub fn numbers(value: &Value) -> Vec<Ratio> {
    fn within(face: &Face) -> Vec<Ratio> {
        if let Face::Tuple(parts) = face {
            parts.iter().flat_map(within).collect()
        } else {
            face.number().into_iter().collect()
        }
    }
    match value {
        Value::Plain(face) => within(face),
        Value::Handful(dice) => dice.as_known().into_iter().flatten().flat_map(|member| within(&member.0)).collect(),
        Value::Die(die) => {
            let rows = die.rolls.iter().flat_map(|roll| &roll.rows);
            rows.flat_map(|(case, weight)| [numbers(&case.value), vec![weight.clone().into()]].concat()).collect()
        }
        _ => Vec::new(),
    }
}
