//! Lowers dice and their modifiers. Those that act on each die by itself change the die before it is rolled, for as
//! long as no keep has come between; the rest are operations on the handful.

use super::lower::{Lowering, total};
use super::{EntryForm, Node, Op, Primitive, Rework, TestForm};
use crate::dice::Face;
use crate::exact::Ratio;
use crate::support::error::Span;
use crate::syntax::tree::{End, Entry, Expr, Faces, Function, Modifier, ModifierKind, Operator, Test};

impl Lowering<'_> {
    pub(super) fn dice(&mut self, count: &Expr, faces: &Faces, modifiers: &[Modifier], span: Span) -> Node {
        let plain = match faces {
            Faces::Sides(sides) => Node::primitive(Primitive::Sides, vec![self.number(sides)], span),
            Faces::Listed(entries) if self.tree.rolls_in(entries.iter().flat_map(Entry::parts)) => {
                Node::new(Op::DieOf, vec![self.rolled_face(entries, span)], span)
            }
            Faces::Listed(entries) => self.listed(entries, span),
        };
        let (early, late) = modifiers.split_at(modifiers.iter().take_while(|it| acts_on_each_die(it)).count());
        self.share(plain, |this, plain| {
            let die = early.iter().fold(plain(), |die, modifier| this.rework(die, Some(plain()), modifier));
            let handful = Node::new(Op::Roll, vec![this.number(count), die], span);
            match early.last() {
                Some(Modifier { kind: ModifierKind::Count(..), .. }) => total(handful),
                _ => late.iter().fold(handful, |handful, modifier| this.modify(handful, Some(plain()), modifier)),
            }
        })
    }

    fn listed(&mut self, entries: &[Entry], span: Span) -> Node {
        let mut parts = Vec::new();
        let forms = entries.iter().map(|entry| self.entry(entry, &mut parts)).collect();
        Node::primitive(Primitive::Faces(forms), parts, span)
    }

    /// One throw of a die that has rolls among its faces. They are made afresh for each throw.
    fn rolled_face(&mut self, entries: &[Entry], span: Span) -> Node {
        let one = || Node::constant(Face::Number(Ratio::ONE), span);
        let throw = |die: Node| total(Node::new(Op::Roll, vec![one(), die], span));
        // Only the face that comes up need be rolled, unless it decides the weights.
        if entries.iter().any(|entry| entry.last.is_some() && self.tree.rolls_in(entry.parts())) {
            return throw(self.listed(entries, span));
        }
        let (mut weights, mut faces) = (Vec::new(), Vec::new());
        for entry in entries {
            let weight = entry.weight.as_ref().map_or_else(one, |it| self.number(it));
            let first = self.number(&entry.value);
            let Some(last) = entry.last.as_ref().map(|last| self.number(last)) else {
                weights.push(weight);
                faces.push(first);
                continue;
            };
            let less_first = Node::primitive(Primitive::Negate, vec![first.clone()], span);
            let length = Node::new(Op::Sum, vec![last.clone(), less_first, one()], span);
            // A range that falls must come up, so that it is refused.
            let length = Node::primitive(Primitive::Extreme(End::Highest), vec![length, one()], span);
            weights.push(Node::primitive(Primitive::Arithmetic(Operator::Multiply), vec![weight, length], span));
            let range = Primitive::Faces(vec![EntryForm { range: true, weighted: false }]);
            faces.push(throw(Node::primitive(range, vec![first, last], entry.value.span)));
        }
        weights.append(&mut faces);
        Node::new(Op::Choose, weights, span)
    }

    pub(super) fn members(&mut self, entries: &[Entry], modifiers: &[Modifier], span: Span) -> Node {
        let member = |entry: &Entry| {
            let mut parts = Vec::new();
            match self.entry(entry, &mut parts) {
                EntryForm { range: false, weighted: false } => Node::new(Op::Member, parts, entry.value.span),
                form => Node::primitive(Primitive::Copies(form), parts, entry.value.span),
            }
        };
        let handful = Node::primitive(Primitive::Function(Function::Pool), entries.iter().map(member).collect(), span);
        modifiers.iter().fold(handful, |handful, modifier| self.modify(handful, None, modifier))
    }

    pub(super) fn keep(&mut self, handful: Node, tests: &[Test], wanted: bool, span: Span) -> Node {
        let mut parts = vec![handful];
        Node::primitive(Primitive::Keep(self.tests(tests, &mut parts), wanted), parts, span)
    }

    fn modify(&mut self, handful: Node, plain: Option<Node>, modifier: &Modifier) -> Node {
        let span = handful.span.to(modifier.span);
        match &modifier.kind {
            ModifierKind::Keep(end, count) => {
                let function = if *end == End::Highest { Function::Highest } else { Function::Lowest };
                Node::primitive(Primitive::Function(function), vec![handful, self.number(count)], span)
            }
            ModifierKind::Drop(end, count) => {
                Node::primitive(Primitive::Drop(*end), vec![handful, self.number(count)], span)
            }
            ModifierKind::KeepMatching(tests) => self.keep(handful, tests, true, span),
            ModifierKind::DropMatching(tests) => self.keep(handful, tests, false, span),
            ModifierKind::Count(hits, misses) => self.share(handful, |this, handful| {
                let mut count = |tests| {
                    let kept = this.keep(handful(), tests, true, span);
                    Node::primitive(Primitive::Function(Function::Size), vec![kept], span)
                };
                let mut terms = vec![count(hits)];
                if !misses.is_empty() {
                    terms.push(Node::primitive(Primitive::Negate, vec![count(misses)], span));
                }
                Node::new(Op::Sum, terms, span)
            }),
            _ => self.rework(handful, plain, modifier),
        }
    }

    fn rework(&mut self, dice: Node, plain: Option<Node>, modifier: &Modifier) -> Node {
        let span = dice.span.to(modifier.span);
        let mut parts = vec![dice];
        let rework = match &modifier.kind {
            ModifierKind::Explode(explosion, tests) => Rework::Explode(*explosion, self.tests(tests, &mut parts)),
            ModifierKind::RerollOnce(tests) => Rework::RerollOnce(self.tests(tests, &mut parts)),
            ModifierKind::RerollAlways(tests) => Rework::RerollAlways(self.tests(tests, &mut parts)),
            ModifierKind::Count(hits, misses) => {
                Rework::Score(self.tests(hits, &mut parts), self.tests(misses, &mut parts))
            }
            ModifierKind::RaiseTo(bound) | ModifierKind::LowerTo(bound) => {
                parts.push(self.number(bound));
                Rework::Clamp(if matches!(modifier.kind, ModifierKind::RaiseTo(_)) {
                    End::Highest
                } else {
                    End::Lowest
                })
            }
            _ => unreachable!("keeps and drops act on the whole handful"),
        };
        if rework.rolls_again() {
            parts.insert(1, plain.expect("the checker lets only dice be rolled again"));
        }
        Node::primitive(Primitive::Rework(rework), parts, span)
    }

    fn tests(&mut self, tests: &[Test], operands: &mut Vec<Node>) -> Vec<TestForm> {
        let form = |test: &Test| match test {
            Test::Odd => TestForm::Parity(1),
            Test::Even => TestForm::Parity(0),
            Test::Compare(comparison, operand) => {
                let among = comparison.is_membership();
                operands.push(if among { self.value(operand) } else { self.number(operand) });
                TestForm::Compare(*comparison)
            }
        };
        tests.iter().map(form).collect()
    }

    fn entry(&mut self, entry: &Entry, operands: &mut Vec<Node>) -> EntryForm {
        operands.extend([&entry.value].into_iter().chain(&entry.last).chain(&entry.weight).map(|it| self.number(it)));
        EntryForm { range: entry.last.is_some(), weighted: entry.weight.is_some() }
    }
}

fn acts_on_each_die(modifier: &Modifier) -> bool {
    use ModifierKind::*;
    !matches!(modifier.kind, Keep(..) | Drop(..) | KeepMatching(_) | DropMatching(_))
}
