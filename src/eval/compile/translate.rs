//! From the core form to code: the parts that branch and bind. What cannot be translated is left to the interpreter,
//! as a roll. Every method gives `None` if the node is unsuited.

use std::ops::Range;

use smallvec::SmallVec;

use super::Interpret;
use super::code::{Code, Delegated, Formula, Operation, Roll, Slot};
use super::formulas::is_strict;
use super::readings::readings;
use super::word::Lexicon;
use crate::eval::core::{Node, Op, Primitive, Recipe, Want};
use crate::support::stack::deep;
use crate::syntax::tree::{Function, VariableId};

/// Formulas are worked out by plain recursion.
const MOST_DEPTH: usize = 100;

pub struct Translator<'a> {
    pub interpreter: &'a dyn Interpret,
    pub tables: Tables,
    /// The variables that the code itself binds, the innermost last. All others are constants.
    pub scope: Vec<Name>,
    /// How many slots may change between two runs of the present part.
    changing: usize,
    depth: usize,
}

/// What code refers to by number.
#[derive(Default)]
pub struct Tables {
    pub lexicon: Lexicon,
    pub operations: Vec<Operation>,
    pub slots: usize,
    pub rolls: usize,
}

pub struct Name {
    pub variable: VariableId,
    pub slots: Range<Slot>,
    /// The nodes whose values the slots hold, if they do not hold the variable's own.
    pub readings: Vec<usize>,
}

/// What must go into slots before a formula has its value.
#[derive(Default)]
pub struct Before(Vec<(Slot, Filler)>);

enum Filler {
    Roll(Box<Roll>),
    Code(Code),
}

impl Before {
    pub fn then(self, body: Code) -> Code {
        self.0.into_iter().rev().fold(body, |body, (slot, filler)| match filler {
            Filler::Roll(roll) => Code::Let(slot..slot + 1, roll, body.into()),
            Filler::Code(code) => Code::Bind(slot, [code, body].into()),
        })
    }
}

impl<'a> Translator<'a> {
    pub fn new(interpreter: &'a dyn Interpret) -> Translator<'a> {
        Translator { interpreter, tables: Tables::default(), scope: Vec::new(), changing: 0, depth: 0 }
    }

    /// Its body, and the slots of its parameters.
    pub fn recipe(&mut self, recipe: &Recipe) -> Option<(Code, Range<Slot>)> {
        let slots = self.new_slots(recipe.parameters.len());
        let name = |(&variable, slot)| Name { variable, slots: slot..slot + 1, readings: vec![] };
        (self.scope, self.changing) = (recipe.parameters.iter().zip(slots.clone()).map(name).collect(), slots.len());
        Some((self.branch(&recipe.body, Want::Dice)?, slots))
    }

    /// By its own operation, whatever it depends on.
    pub fn code(&mut self, node: &Node, want: Want) -> Option<Code> {
        self.nested(|this| {
            let mut before = Before::default();
            let code = match (&node.op, &node.parts[..]) {
                (Op::Let(variable), [roll, body]) => this.binding(*variable, roll, body, want)?,
                (Op::If, [condition, yes, no]) => {
                    let condition = this.operand(condition, Want::Total, usize::MAX, &mut before)?;
                    match [this.branch(yes, want)?, this.branch(no, want)?] {
                        [Code::Certain(yes), Code::Certain(no)] => {
                            Code::Certain(Formula::If([condition, yes, no].into()))
                        }
                        branches => Code::If(condition, branches.into()),
                    }
                }
                (Op::Choose, parts) => {
                    let (weights, branches) = parts.split_at(parts.len() / 2);
                    let weights = weights.iter().map(|it| this.operand(it, Want::Total, usize::MAX, &mut before));
                    let weights = weights.collect::<Option<_>>()?;
                    let branches = branches.iter().map(|branch| this.branch(branch, want)).collect::<Option<_>>()?;
                    Code::Choose(this.whole_weights(weights), branches)
                }
                (Op::Primitive(Primitive::Total), [part]) if branches(part) => this.code(part, Want::Total)?,
                (Op::Primitive(Primitive::Function(Function::Chance)), [chance]) => this.chance(chance, &mut before)?,
                _ => {
                    let formula = this.operation(node, usize::MAX, &mut before)?;
                    Code::Certain(this.wanted(formula, want, node.span))
                }
            };
            Some(before.then(code))
        })
    }

    /// As [`code`](Self::code), but a roll that does not depend on all that changes is remembered.
    fn branch(&mut self, node: &Node, want: Want) -> Option<Code> {
        if node.recurs || node.is_random && is_translated(node) && self.key(node).len() == self.changing.max(1) {
            return self.code(node, want);
        }
        let mut before = Before::default();
        let formula = self.operand(node, want, usize::MAX, &mut before)?;
        Some(before.then(Code::Certain(self.wanted(formula, want, node.span))))
    }

    fn binding(&mut self, variable: VariableId, roll: &Node, body: &Node, want: Want) -> Option<Code> {
        let taken = self.interpreter.core().wants[variable];
        let read = if taken >= Want::Dice && roll.is_random { readings(variable, body, &self.scope) } else { vec![] };
        if roll.recurs || read.first() == Some(body) {
            return None;
        }
        let slots = self.new_slots(read.len().max(1));
        let name = Name { variable, slots: slots.clone(), readings: read.iter().map(|reading| reading.id).collect() };
        let value = match if roll.is_random { None } else { self.formula(roll) } {
            Some(formula) => Ok(formula),
            None => Err(self.roll(roll, taken, usize::MAX, (!read.is_empty()).then_some((variable, read)))?),
        };
        self.scope.push(name);
        self.changing += slots.len();
        let body = self.branch(body, want);
        self.changing -= slots.len();
        self.scope.pop();
        Some(match (value, body?) {
            (Ok(value), Code::Certain(body)) => Code::Certain(Formula::Let(slots.start, [value, body].into())),
            (Ok(value), body) => Code::Bind(slots.start, [Code::Certain(value), body].into()),
            (Err(roll), body) => Code::Let(slots, roll.into(), body.into()),
        })
    }

    /// The node itself if it is a formula, and otherwise the slot that it is rolled into.
    pub fn operand(&mut self, node: &Node, want: Want, most_rows: usize, before: &mut Before) -> Option<Formula> {
        if !node.is_random
            && let Some(formula) = self.formula(node)
        {
            return Some(formula);
        }
        let filler = if node.recurs {
            Filler::Code(self.code(node, want)?)
        } else {
            Filler::Roll(self.roll(node, want, most_rows, None)?.into())
        };
        let slot = self.new_slots(1).start;
        before.0.push((slot, filler));
        Some(Formula::Slot(slot))
    }

    fn roll(
        &mut self,
        node: &Node,
        want: Want,
        most_rows: usize,
        readings: Option<(VariableId, Vec<Node>)>,
    ) -> Option<Roll> {
        let key = self.key(node);
        let outer = std::mem::replace(&mut self.changing, key.len());
        // What depends on nothing is worked out just once, and the interpreter may have a shortcut for it.
        let is_own = node.is_random && !key.is_empty() && readings.is_none() && is_translated(node);
        let code = if is_own { self.code(node, want) } else { None };
        self.changing = outer;

        let names = Vec::from_iter(node.free.iter().filter_map(|&free| self.name(free)));
        let part = names.iter().all(|name| name.readings.is_empty()).then(|| {
            let variables = names.iter().map(|name| name.variable).collect();
            (Delegated { node: node.clone(), variables, want, readings, most_rows }, key.to_vec())
        });
        self.tables.rolls += 1;
        let key = (key.len() < outer || key.is_empty()).then_some(key);
        (code.is_some() || part.is_some()).then_some(Roll { number: self.tables.rolls - 1, key, code, part })
    }

    /// The slots that the node depends on.
    pub fn key(&self, node: &Node) -> SmallVec<[Slot; 4]> {
        node.free.iter().filter_map(|&free| self.name(free)).flat_map(|name| name.slots.clone()).collect()
    }

    pub fn name(&self, variable: VariableId) -> Option<&Name> {
        self.scope.iter().rev().find(|name| name.variable == variable)
    }

    pub fn new_slots(&mut self, count: usize) -> Range<Slot> {
        self.tables.slots += count;
        self.tables.slots - count..self.tables.slots
    }

    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let result = if self.depth < MOST_DEPTH { deep(|| work(self)) } else { None };
        self.depth -= 1;
        result
    }
}

fn branches(node: &Node) -> bool {
    matches!(node.op, Op::Let(_) | Op::If | Op::Choose)
}

/// Whether there is code for the node's own operation.
fn is_translated(node: &Node) -> bool {
    match (&node.op, &node.parts[..]) {
        (Op::Primitive(Primitive::Total), [part]) => branches(part),
        (Op::Primitive(Primitive::Function(Function::Chance)), _) => true,
        _ => branches(node) || is_strict(node),
    }
}
