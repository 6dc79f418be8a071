//! From the core form to code: the operations, whose operands are all worked out first.

use super::code::{Binary, Code, Formula, Operation, Site, Unary};
use super::translate::{Before, Name, Translator};
use super::word::Word;
use crate::eval::core::{Node, Op, Place, Primitive, Want};
use crate::eval::model::Value;
use crate::exact::Ratio;
use crate::support::error::Span;
use crate::syntax::tree::{Comparison, Function, Nature, Operator};

/// The interpreter adds and compares totals without going through their rows. That pays from so many rows on, for one
/// roll and for two.
const MOST_ROWS_ALONE: usize = 2000;
const MOST_ROWS_PAIRED: usize = 200;
/// A longer sum is split in halves, so that its formula is not deep.
const MOST_TERMS: usize = 8;

/// Whether it is an operation on numbers, yes or no, or labels, and rolls nothing itself.
pub fn is_strict(node: &Node) -> bool {
    use Function::*;
    match &node.op {
        Op::Sum | Op::Primitive(Primitive::Truth | Primitive::Not | Primitive::Negate | Primitive::Tuple) => true,
        Op::Primitive(Primitive::Arithmetic(_) | Primitive::Order | Primitive::Extreme(_)) => true,
        Op::Primitive(Primitive::Function(Abs | Floor | Ceil | Round | Truncate | Odd | Even)) => true,
        Op::Primitive(Primitive::Compare(Comparison::In | Comparison::NotIn)) => !node.parts[1].is_random,
        Op::Primitive(Primitive::Compare(_)) => true,
        _ => false,
    }
}

impl Translator<'_> {
    /// Of a node that rolls nothing.
    pub fn formula(&mut self, node: &Node) -> Option<Formula> {
        let mut names = node.free.iter().filter_map(|&free| self.name(free)).peekable();
        if names.peek().is_none() && !node.recurs {
            // One that is an error stays as it is, since it may never be reached.
            if let Some(value) = self.interpreter.constant(node) {
                return self.tables.lexicon.word(&value).map(Formula::Word);
            }
        } else if let Some(slot) = names.find_map(|name| name.slot_of(node)) {
            return Some(Formula::Slot(slot));
        }
        match self.code(node, Want::Dice)? {
            Code::Certain(formula) => Some(formula),
            _ => None,
        }
    }

    pub fn operation(&mut self, node: &Node, most_rows: usize, before: &mut Before) -> Option<Formula> {
        let span = node.span;
        let primitive = match &node.op {
            Op::Sum => return self.sum(node, most_rows, before),
            Op::Call(recipe, Place::Tail) => {
                let core = self.interpreter.core();
                let mut arguments = Vec::new();
                for (argument, &parameter) in node.parts.iter().zip(&core.recipes[*recipe].parameters) {
                    let want = core.wants[parameter];
                    // A sum with one roll in it has as many values as that, so a table of its own would merge nothing.
                    let rolls = argument.parts.iter().filter(|part| part.is_random).count();
                    let formula = match argument.op {
                        _ if argument.recurs => return None,
                        Op::Sum if rolls == 1 => self.nested(|this| this.sum(argument, usize::MAX, before))?,
                        _ => self.operand(argument, want, usize::MAX, before)?,
                    };
                    arguments.push(self.wanted(formula, want, argument.span));
                }
                return Some(Formula::Call(*recipe, arguments));
            }
            Op::Primitive(primitive) if primitive.nature() == Nature::Random => return None,
            Op::Primitive(Primitive::Rework(_) | Primitive::Function(Function::Pool)) => return None,
            Op::Primitive(primitive) => primitive,
            _ => return None,
        };
        let binary = match primitive {
            Primitive::Compare(Comparison::In | Comparison::NotIn) => None,
            Primitive::Compare(comparison) => Some(Binary::Compare(*comparison)),
            Primitive::Arithmetic(operator) => Some(Binary::Arithmetic(*operator)),
            Primitive::Extreme(end) => Some(Binary::Extreme(*end)),
            Primitive::Order => Some(Binary::Order),
            _ => None,
        };
        let is_paired = node.parts.iter().filter(|part| part.is_random).count() > 1;
        let most_rows = match primitive {
            Primitive::Compare(_) if node.parts.iter().any(|it| matches!(it.op, Op::Each(..))) => MOST_ROWS_PAIRED,
            Primitive::Compare(_) | Primitive::Extreme(_) if is_paired => MOST_ROWS_PAIRED,
            Primitive::Compare(_) | Primitive::Arithmetic(Operator::Modulo) => MOST_ROWS_ALONE,
            Primitive::Function(Function::Odd | Function::Even) => MOST_ROWS_ALONE,
            Primitive::Negate => most_rows,
            _ => usize::MAX,
        };
        let want = match primitive {
            Primitive::Compare(Comparison::In | Comparison::NotIn) => Want::Dice,
            _ if is_strict(node) || *primitive == Primitive::Total => Want::Total,
            _ => Want::Dice,
        };
        let mut operands = self.operands(node, want, most_rows, before)?;
        let unary = match primitive {
            _ if let Some(binary) = binary => {
                return Some(self.binary(binary, operands.remove(0), operands.pop()?, span));
            }
            Primitive::Total => Unary::Total,
            Primitive::Truth => Unary::Truth,
            Primitive::Not => Unary::Not,
            Primitive::Negate => Unary::Negate,
            Primitive::Function(Function::Abs) => Unary::Abs,
            Primitive::Function(Function::Floor)
                if let Formula::Binary(Binary::Arithmetic(Operator::Divide), parts, _) = &operands[0] =>
            {
                let [numerator, denominator] = (**parts).clone();
                return Some(self.binary(
                    Binary::Arithmetic(Operator::FloorDivide),
                    numerator,
                    denominator,
                    node.parts[0].span,
                ));
            }
            Primitive::Function(parity @ (Function::Odd | Function::Even)) => {
                let [two, wanted] =
                    [2, i64::from(*parity == Function::Odd)].map(|it| Word::number(it).map(Formula::Word));
                let rest = self.binary(Binary::Arithmetic(Operator::Modulo), operands.pop()?, two?, span);
                return Some(self.binary(Binary::Compare(Comparison::Equal), rest, wanted?, span));
            }
            _ => return Some(Formula::Apply(operands, self.site(primitive.clone(), span))),
        };
        Some(Formula::Unary(unary, operands.pop()?.into(), self.site(primitive.clone(), span)))
    }

    /// The last roll is lifted out of the arithmetic around it, so that all of that is one formula for its rows.
    fn operands(&mut self, node: &Node, want: Want, most_rows: usize, before: &mut Before) -> Option<Vec<Formula>> {
        let last_roll = node.parts.iter().rposition(|part| part.is_random).filter(|_| !node.recurs);
        let mut operands = Vec::new();
        for (place, part) in node.parts.iter().enumerate() {
            let is_lifted = Some(place) == last_roll
                && is_strict(part)
                && part.parts.iter().filter(|inner| inner.is_random).count() == 1
                && self.key(part).len() == self.key(node).len().max(1);
            operands.push(if is_lifted {
                self.nested(|this| this.operation(part, most_rows, before))?
            } else {
                self.operand(part, want, most_rows, before)?
            });
        }
        Some(operands)
    }

    fn sum(&mut self, node: &Node, most_rows: usize, before: &mut Before) -> Option<Formula> {
        let is_fixed_roll = |term: &Node| term.is_random && !term.recurs && self.key(term).is_empty();
        let count = |is_so: &dyn Fn(&Node) -> bool| node.parts.iter().filter(|term| is_so(term)).count();
        let (fixed, rolls) = (count(&is_fixed_roll), count(&|term| term.is_random));
        // Equal sums merge within each part, so rows are only ever paired.
        let (first, second): (Vec<Node>, Vec<Node>) = if (2..node.parts.len()).contains(&fixed) {
            node.parts.iter().cloned().partition(|term| !is_fixed_roll(term))
        } else if rolls > 2 || node.parts.len() > MOST_TERMS {
            let (first, second) = node.parts.split_at(node.parts.len() / 2);
            (first.to_vec(), second.to_vec())
        } else {
            let most_rows = if rolls > 1 && !node.recurs { MOST_ROWS_PAIRED } else { most_rows };
            let mut terms = self.operands(node, Want::Total, most_rows, before)?.into_iter();
            let first = if node.parts.len() > 1 { terms.next()? } else { Formula::Word(Word::ZERO) };
            return Some(terms.fold(first, |sum, term| match term {
                Formula::Unary(Unary::Negate, term, _) if !node.recurs => {
                    self.binary(Binary::Arithmetic(Operator::Subtract), sum, *term, node.span)
                }
                _ => self.binary(Binary::Arithmetic(Operator::Add), sum, term, node.span),
            }));
        };
        let part = |mut terms: Vec<Node>| if terms.len() == 1 { terms.remove(0) } else { Node::sum(terms, node.span) };
        let (mut first, second) = (if fixed > 1 && rolls == fixed { first } else { vec![part(first)] }, part(second));
        first.push(second);
        self.nested(|this| this.sum(&Node::sum(first, node.span), most_rows, before))
    }

    /// `chance(a / b)` is a choice between the weights `b - a` and `a`, with no fraction.
    pub fn chance(&mut self, chance: &Node, before: &mut Before) -> Option<Code> {
        let [part, whole] = match self.operand(chance, Want::Total, usize::MAX, before)? {
            Formula::Binary(Binary::Arithmetic(Operator::Divide), parts, _) => *parts,
            chance => [chance, Formula::Word(Word::number(1)?)],
        };
        let rest = self.binary(Binary::Arithmetic(Operator::Subtract), whole, part.clone(), chance.span);
        Some(Code::Choose(vec![rest, part], [Word::NO, Word::YES].map(|it| Code::Certain(Formula::Word(it))).into()))
    }

    /// Constant fractions are brought to whole numbers once and for all.
    pub fn whole_weights(&self, weights: Vec<Formula>) -> Vec<Formula> {
        let whole = || {
            let constant = |weight: &Formula| match weight {
                Formula::Word(word) => self.tables.lexicon.value(*word).as_number().cloned(),
                _ => None,
            };
            let (wholes, _) =
                Ratio::share_denominator(weights.iter().map(constant).collect::<Option<Vec<_>>>()?.iter());
            wholes.iter().map(|whole| Word::number(whole.as_i64()?).map(Formula::Word)).collect::<Option<_>>()
        };
        whole().unwrap_or(weights)
    }

    /// As much of the value as is wanted.
    pub fn wanted(&mut self, formula: Formula, want: Want, span: Span) -> Formula {
        match (want, &formula) {
            (Want::Nothing, _) => Formula::Let(self.new_slots(1).start, [formula, Formula::Word(Word::ZERO)].into()),
            (Want::Total, Formula::Word(word)) if !matches!(self.tables.lexicon.value(*word), Value::Handful(_)) => {
                formula
            }
            (Want::Total, Formula::Binary(..) | Formula::Unary(..)) | (Want::Dice | Want::Order, _) => formula,
            (Want::Total, _) => Formula::Unary(Unary::Total, formula.into(), self.site(Primitive::Total, span)),
        }
    }

    fn binary(&mut self, binary: Binary, a: Formula, b: Formula, span: Span) -> Formula {
        let untotalled = |operand| if let Formula::Unary(Unary::Total, inner, _) = operand { *inner } else { operand };
        Formula::Binary(binary, [a, b].map(untotalled).into(), self.site(binary.primitive(), span))
    }

    fn site(&mut self, primitive: Primitive, span: Span) -> Site {
        self.tables.operations.push(Operation { primitive, span });
        self.tables.operations.len() - 1
    }
}

impl Name {
    /// Where the node's value is, if it is this variable or one of its readings.
    fn slot_of(&self, node: &Node) -> Option<usize> {
        let place = match node.op {
            Op::Variable(_) if self.readings.is_empty() => 0,
            _ => self.readings.iter().position(|&id| id == node.id)?,
        };
        Some(self.slots.start + place)
    }
}
