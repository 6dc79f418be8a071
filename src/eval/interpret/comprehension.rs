//! Comprehensions, member by member.

use super::Interpreter;
use crate::dice::{Members, count, gather};
use crate::eval::core::{Gather, Node};
use crate::eval::model::{Case, Cases, Flow, Handful, Value, World, add, natural};
use crate::exact::Ratio;
use crate::exact::counting::binomial;
use crate::syntax::tree::{Function, VariableId};

/// The room that one subset takes.
const BYTES_A_SUBSET: u128 = 400;

pub struct Comprehension<'n> {
    pub variable: VariableId,
    pub gather: Gather,
    pub body: &'n Node,
}

impl Gather {
    /// What is gathered of no members.
    pub fn nothing(self) -> Value {
        if self == Gather::Total { Ratio::ZERO.into() } else { Handful::empty().into() }
    }

    /// What is kept of these dice.
    pub(super) fn of(self, dice: Handful, world: &World) -> Flow<Value> {
        match self {
            Gather::Dice | Gather::Faces => Ok(dice.into()),
            Gather::Total => world.total(&dice.into()),
            Gather::End(end) => Ok(world.keep_end(&dice, end, 1)?.into()),
        }
    }

    /// What has been gathered, with what the body has made of one more member.
    pub fn with(self, so_far: &Value, more: &Value, world: &World) -> Flow<Value> {
        Ok(match (self, more) {
            (Gather::Dice | Gather::Faces | Gather::End(_), _) => {
                self.of((*so_far.handful()).clone().joined(&more.handful()), world)?
            }
            // A lone label is its own total, and a member that was left out has given 0.
            (_, Value::Plain(face)) if so_far.is_zero() => Value::Plain(face.member()),
            _ if more.is_zero() => so_far.clone(),
            _ => add(so_far, more)?,
        })
    }
}

impl Interpreter<'_> {
    pub(super) fn comprehension(&self, each: &Comprehension, source: &Node, world: &World) -> Flow<Cases> {
        let operands = if source.is_subsets() { &source.parts[..] } else { std::slice::from_ref(source) };
        self.with_operands(operands, world, &mut |operands, now| {
            if !source.is_subsets()
                && let Some(cases) = self.all_at_once(each, &now.listed(&operands[0])?.handful(), now, world.len())?
            {
                return Ok(cases);
            }
            let mut cases = each.gather.nothing().certain(now);
            // Dice that are certain join the others all at once, since each joining sorts them.
            let mut certain = Members::new();
            for member in self.each_member(source, operands, now)? {
                self.context.check()?;
                let is_alone = each.gather == Gather::Dice && cases.only().is_some();
                cases = self.each(cases, |so_far| {
                    let body = || self.with_repeating(true, || self.eval(each.body, &so_far.world));
                    let made = self.with_values(&[each.variable], vec![member.clone()], body)?;
                    if let (true, Some(Case { value: Value::Handful(dice), world })) = (is_alone, made.only())
                        && let Some(dice) = dice.as_known()
                    {
                        certain.extend_from_slice(dice);
                        return Ok(so_far.value.certain(world));
                    }
                    self.infer().read(made, &mut |more, world| each.gather.with(&so_far.value, more, world))
                })?;
                cases = self.tidy(cases, now.len())?;
            }
            if certain.is_empty() {
                return Ok(cases);
            }
            let certain = Handful::known(gather(certain)).into();
            self.infer().read(cases, &mut |so_far, world| each.gather.with(so_far, &certain, world))
        })
    }

    /// The values that a comprehension's variable takes. `operands` are the source's value, or those of `subsets`.
    pub fn each_member(&self, source: &Node, operands: &[Value], world: &World) -> Flow<Vec<Value>> {
        let mut handful = (*world.listed(&operands[0])?.handful()).clone();
        if let Some(Function::Subsets { every_way }) = source.function() {
            let size = operands.get(1).map(|size| Flow::Ok(natural(&world.number(size)?, "the size of a subset")?));
            return self.subsets(&self.infer().members(&handful, world)?, size.transpose()?, every_way);
        }
        let open = std::mem::take(&mut handful.open);
        let mut members = Vec::from_iter(open.into_iter().flatten().map(Value::from));
        for (face, copies) in self.infer().members(&handful, world)? {
            self.context.reserve(size_of::<Value>() as u128 * u128::from(copies), "this comprehension")?;
            members.extend((0..copies).map(|_| Value::Plain(face.clone())));
        }
        Ok(members)
    }

    fn subsets(&self, members: &Members, size: Option<u64>, every_way: bool) -> Flow<Vec<Value>> {
        let (mut subsets, mut later) = (vec![(Members::new(), 0)], count(members));
        for (face, copies) in members {
            face.check_comparable()?;
            later -= copies;
            for (subset, taken) in std::mem::take(&mut subsets) {
                let fewest = size.map_or(0, |size| size.saturating_sub(taken + later));
                for more in fewest..=size.map_or(*copies, |size| (size - taken).min(*copies)) {
                    let ways = if every_way { binomial((*copies).into(), more.into())? } else { 1_u8.into() };
                    let all = usize::try_from(ways).map_or(usize::MAX, |ways| subsets.len().saturating_add(ways));
                    self.context.reserve(BYTES_A_SUBSET * all as u128, "listing these subsets")?;
                    let members = subset.iter().cloned().chain((more > 0).then(|| (face.clone(), more)));
                    subsets.resize(all, (members.collect(), taken + more));
                }
            }
        }
        subsets.retain(|(_, taken)| size.is_none_or(|size| size == *taken));
        Ok(subsets.into_iter().map(|(members, _)| Handful::known(members).into()).collect())
    }
}
