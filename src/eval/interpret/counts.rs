//! Comprehensions that only count hidden dice, as `{count(suits, s) for s in 1..4}` does. The body is evaluated once for each
//! member and each count, and the dice stay hidden.

use super::{Comprehension, Interpreter};
use crate::dice::{Face, Hand, Image, Mapping, Members};
use crate::eval::core::{Gather, Node, Op, Primitive, TestForm};
use crate::eval::model::{Flow, Handful, Value, World};
use crate::exact::Ratio;
use crate::support::stack::deep;
use crate::syntax::tree::{Comparison, VariableId};

/// The one hidden hand that a body reads.
pub(super) struct Counted<'n> {
    name: VariableId,
    pub pool: Hand,
    /// What picks out the dice that count for a member. Without it they are those that show the member.
    tally: Option<Comprehension<'n>>,
}

impl Interpreter<'_> {
    /// The members must be known, or be the hand's own dice.
    pub(super) fn counted<'n>(&self, each: &Comprehension<'n>, members: &Hand, world: &World) -> Option<Counted<'n>> {
        let is_hidden = |name: &&VariableId| **name != each.variable && !self.get(**name).sources().is_empty();
        let [&name] = Vec::from_iter(each.body.free.iter().filter(is_hidden))[..] else { return None };
        let Value::Handful(dice) = self.get(name) else { return None };
        let (pool, are_known) = (&dice.finite, matches!(members, Hand::Known(_)));
        let is_plain = dice.is_finite() && dice.less.is_empty() && (!pool.has_map() || matches!(pool, Hand::Map(..)));
        if !is_plain || !(are_known || members == pool) {
            return None;
        }
        let tally = match only_counts(each.body, name, each.variable) {
            true => None,
            false => Some(only_tally(each.body, name).filter(|_| are_known)?),
        };
        (!world.faces(pool)?.iter().any(Face::is_symbolic)).then(|| Counted { name, pool: pool.clone(), tally })
    }

    pub(super) fn map_by_counts(
        &self,
        each: &Comprehension,
        members: &Hand,
        counted: &Counted,
        world: &World,
    ) -> Flow<Option<Hand>> {
        let mut images = Vec::new();
        for member in world.faces(members).unwrap_or_default() {
            let Some(class) = self.class_of(each, &member, counted, world)? else { return Ok(None) };
            let mut lists: Vec<Members> = Vec::new();
            for count in 0..=world.most_dice(&counted.pool) {
                let copies = match members {
                    Hand::Known(members) => members[members.partition_point(|it| it.0 < member)].1,
                    _ => count,
                };
                let showing = Handful::known(Vec::from_iter((count > 0).then(|| (class[0].clone(), count))));
                let image = || if copies == 0 { Ok(Some(vec![])) } else { self.image(each, &member, &World::EMPTY) };
                let Some(image) = self.with_values(&[counted.name], vec![showing.into()], image)? else {
                    return Ok(None);
                };
                lists.push(image.into_iter().map(|(face, own)| (face, own * copies)).collect());
            }
            while matches!(&lists[..], [.., before, last] if before == last) {
                lists.pop();
            }
            let image = Image::ByCount { class: member, lists };
            images.extend(class.into_iter().map(|face| (face, image.clone())));
        }
        images.sort_by(|a, b| a.0.cmp(&b.0));
        let overlap = images.windows(2).any(|pair| pair[0].0 == pair[1].0);
        Ok(if overlap { None } else { each.through(&counted.pool, Mapping::new(images)) })
    }

    /// The faces that count for a member, each once. `None` if there are none, or if some count for more or less.
    fn class_of(&self, each: &Comprehension, member: &Face, of: &Counted, world: &World) -> Flow<Option<Vec<Face>>> {
        let Some(tally) = &of.tally else { return Ok(Some(vec![member.clone()])) };
        let [no, yes] = [Ratio::ZERO, Ratio::ONE].map(|count| Some(vec![(Face::Number(count), 1)]));
        let mut class = Vec::new();
        for face in world.faces(&of.pool).unwrap_or_default() {
            let image = || self.image(tally, &face, &World::EMPTY);
            match self.with_values(&[each.variable], vec![Value::Plain(member.clone())], image)? {
                count if count == yes => class.push(face),
                count if count == no => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(class).filter(|class| !class.is_empty()))
    }
}

/// Whether the node reads the pool only as `count(pool, member)` or `member in pool`.
fn only_counts(node: &Node, pool: VariableId, member: VariableId) -> bool {
    let is_member = |node: &Node| node.totalled().is_some_and(|it| it.is_variable(member));
    match (&node.op, &node.parts[..]) {
        _ if !node.uses(pool) => true,
        (Op::Primitive(Primitive::Keep(tests, true)), [dice, face]) if dice.is_variable(pool) => {
            matches!(tests[..], [TestForm::Compare(Comparison::Equal)]) && is_member(face)
        }
        (Op::Primitive(Primitive::Compare(Comparison::In | Comparison::NotIn)), [face, dice])
            if dice.is_variable(pool) =>
        {
            is_member(face)
        }
        (Op::Variable(_), _) => false,
        // An inlined recipe may bind the member's name again.
        (Op::Let(name) | Op::Each(name, _), _) if *name == member => false,
        _ => node.inside().all(|part| deep(|| only_counts(part, pool, member))),
    }
}

/// The total over the pool's dice, if the node reads the pool only there, and binds no name on the way to it.
fn only_tally(node: &Node, pool: VariableId) -> Option<Comprehension<'_>> {
    let [user] = Vec::from_iter(node.inside().filter(|part| part.uses(pool)))[..] else { return None };
    match (&node.op, &node.parts[..]) {
        (&Op::Each(variable, gather @ Gather::Total), [dice, body]) if dice.is_variable(pool) && !body.recurs => {
            Some(Comprehension { variable, gather, body })
        }
        (Op::Let(_), [roll, _]) if roll == user => deep(|| only_tally(user, pool)),
        (Op::Primitive(_) | Op::Sum | Op::Member | Op::If, _) => deep(|| only_tally(user, pool)),
        _ => None,
    }
}
