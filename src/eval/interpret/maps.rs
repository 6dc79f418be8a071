//! Comprehensions that leave hidden dice hidden. The body is evaluated once for each face, not for each die.

use super::{Comprehension, Interpreter};
use crate::dice::{Face, Hand, Image, Mapping, Members, Test};
use crate::eval::core::{Gather, Node, Op};
use crate::eval::model::{Amount, Cases, Die, Flow, Halt, Handful, Quantity, Shared, Source, Value, View, World, add};
use crate::exact::{Map, Odds, Ratio};
use crate::support::error::ErrorKind;
use crate::syntax::tree::Function;

pub type Mapped = (usize, Vec<Value>, Hand, Vec<Shared<Source>>);

impl Interpreter<'_> {
    /// `None` if the members are to be gone through one by one. The sources from `base` on belong to them alone.
    pub(super) fn all_at_once(
        &self,
        each: &Comprehension,
        dice: &Handful,
        world: &World,
        base: usize,
    ) -> Flow<Option<Cases>> {
        if each.body.recurs || !dice.less.is_empty() || !dice.open.is_empty() {
            return Ok(None);
        }
        let mapped = || {
            if !dice.runs.is_empty()
                && let Some(total) = self.over_rolls(each, dice, world)?
            {
                return Ok(Some(total.certain(world)));
            }
            if dice.is_finite()
                && self.context.takes_shortcuts()
                && let Some(hand) = self.mapped(each, &dice.finite, world)?
            {
                return Ok(Some(each.gather.of(hand.into(), world)?.certain(world)));
            }
            self.rolled_anew(each, dice, world, base)
        };
        match mapped() {
            // The face that is in error may never come up.
            Err(Halt::Fail(error)) if error.kind() == ErrorKind::BadInput => Ok(None),
            cases => cases,
        }
    }

    /// What the body makes of a member, with all that is hidden taken as known.
    fn made_of(&self, each: &Comprehension, body: &Node, member: Value, world: &World) -> Flow<Cases> {
        self.context.check()?;
        self.with_values(&[each.variable], vec![member], || self.with_repeating(true, || self.apart(body, world)))
    }

    /// The dice that the body makes of this face, if they are certain.
    pub(super) fn image(&self, each: &Comprehension, face: &Face, world: &World) -> Flow<Option<Members>> {
        let made = self.made_of(each, each.body, Value::Plain(face.clone()), world)?;
        Ok(made.only().filter(|case| case.world.is_empty()).and_then(|case| case.value.handful().as_known().cloned()))
    }

    /// A body that at most counts hidden dice makes the same of a hand whatever has been learnt about that.
    fn mapped(&self, each: &Comprehension, hand: &Hand, world: &World) -> Flow<Option<Hand>> {
        let values = Vec::from_iter(each.body.free.iter().filter(|&&it| it != each.variable).map(|&it| self.get(it)));
        let counted = self.counted(each, hand, world);
        let map = || match &counted {
            Some(counted) => self.map_by_counts(each, hand, counted, world),
            None => self.map(each, hand, world),
        };
        let mut pools = hand.pools();
        pools.extend(counted.iter().flat_map(|it| it.pool.pools()));
        let reads_hidden = counted.is_none() && values.iter().any(|it| !it.sources().is_empty());
        if reads_hidden && self.asks_at_each_face(each, hand, world) {
            return Ok(None);
        } else if !self.repeating.get() || pools.is_empty() || reads_hidden {
            return map();
        }
        let pools = pools.into_iter().map(|pool| world.sources()[pool].clone()).collect();
        self.maps.get_or((each.body.id, values, hand.clone(), pools), &self.journal, &|_| map())
    }

    /// Whether the body looks into the same dice anew for each face, and there are more faces than dice.
    fn asks_at_each_face(&self, each: &Comprehension, hand: &Hand, world: &World) -> bool {
        let pools = hand.pools();
        let is_same = |part: &Node| matches!(part.op, Op::Variable(name) if self.get(name).sources().iter().any(|it| pools.contains(it)));
        let mut open = Vec::from_iter(each.body.uses(each.variable).then_some(each.body));
        while let Some(node) = open.pop() {
            if node.parts.iter().any(|part| !part.uses(each.variable) && is_same(part)) {
                return world.faces(hand).is_some_and(|faces| faces.len() as u64 > world.most_dice(hand));
            }
            open.extend(node.parts.iter().filter(|part| part.uses(each.variable)));
        }
        false
    }

    fn map(&self, each: &Comprehension, hand: &Hand, world: &World) -> Flow<Option<Hand>> {
        let is_suited = !hand.pools().is_empty() && (!hand.has_map() || matches!(hand, Hand::Map(..)));
        let Some(faces) = world.faces(hand).filter(|_| is_suited) else { return Ok(None) };
        let mut images = Vec::new();
        for face in faces {
            let Some(image) = self.image(each, &face, world)? else { return Ok(None) };
            images.push((face, Image::Each(image)));
        }
        Ok(each.through(hand, Mapping::new(images)))
    }

    /// Over any number of rolls, a total is a sum of counts, and a face is there if its count is not 0.
    fn over_rolls(&self, each: &Comprehension, dice: &Handful, world: &World) -> Flow<Option<Value>> {
        let (Gather::Total | Gather::Faces | Gather::End(_), Some(View { source, test, recent: None })) =
            (each.gather, dice.as_view())
        else {
            return Ok(None);
        };
        let mut faces = Vec::new();
        for roll in &world.run(*source).expect("a view is of a run").die.rolls {
            for case in self.infer().finite_where_bounded(self.infer().totals(roll.clone())?)?.outcomes() {
                let Value::Plain(face) = &case.value else { return Ok(None) };
                if test.passes(face)? {
                    faces.push(face.member());
                }
            }
        }
        faces.sort();
        faces.dedup();
        let mut alike: Map<Face, Vec<Face>> = Map::default();
        for face in faces {
            let Some(image) = self.image(each, &face, world)? else { return Ok(None) };
            for (made, _) in image {
                alike.entry(made).or_default().push(face.clone());
            }
        }
        let (mut total, mut shown) = (Value::ZERO, Members::new());
        for (made, faces) in alike {
            let count = Amount::of(*source, Quantity::Count(Test::among(faces)?));
            if each.gather == Gather::Total {
                total = add(&total, &world.times(&Value::Plain(made), &count)?)?;
            } else if world.sign(&count)?.is_gt() {
                shown.push((made, 1));
            }
        }
        shown.sort();
        Ok(Some(if each.gather == Gather::Total { total } else { each.gather.of(Handful::known(shown), world)? }))
    }

    /// Dice that nothing else sees are rolled anew, each as what the body makes of it.
    fn rolled_anew(&self, each: &Comprehension, dice: &Handful, world: &World, base: usize) -> Flow<Option<Cases>> {
        let body = match (each.gather, each.body.function(), &each.body.parts[..]) {
            (Gather::Total, ..) => each.body,
            (_, Some(Function::Pool), [member @ Node { op: Op::Member, .. }]) => &member.parts[0],
            _ => return Ok(None),
        };
        let [source] = dice.sources()[..] else { return Ok(None) };
        if source < base || world.facts().iter().any(|fact| fact.0.sources().contains(&source)) {
            return Ok(None);
        }
        let (count, mut die) = match &*world.sources()[source] {
            Source::Pool(pool)
                if !pool.cards && *dice == Hand::Hidden(source).into() && self.context.takes_shortcuts() =>
            {
                (pool.count, Die::of(pool.faces.clone().relabel(|face| Value::Plain(face).alone())))
            }
            Source::Run(run) if run.rule.is_none() && *dice == View::all(source).into() => (1, run.die.clone()),
            _ => return Ok(None),
        };
        for roll in &mut die.rolls {
            let totals = self.infer().finite_where_bounded(self.infer().totals(roll.clone())?)?;
            if !totals.are_listed() {
                return Ok(None);
            }
            *roll = self.each(totals, |case| self.made_of(each, body, case.value, world))?;
        }
        if each.gather == Gather::Total
            && die.rolls.iter().flat_map(Odds::outcomes).any(|it| matches!(it.value, Value::Plain(Face::Label(_))))
        {
            return Ok(None);
        }
        let rolled = Odds::certain(self.roll_so_many(count, &die, world)?);
        self.infer().read(rolled, &mut |dice, world| each.gather.of((*dice.handful()).clone(), world)).map(Some)
    }
}

impl Comprehension<'_> {
    pub(super) fn through(&self, hand: &Hand, mut mapping: Mapping) -> Option<Hand> {
        if self.gather == Gather::Total && mapping.faces().last().is_some_and(|face| face.number().is_err()) {
            // A member that was left out has given 0, which must not stand beside a lone label.
            let is_kept = |die: &&(Face, u64)| die.0 != Face::Number(Ratio::ZERO);
            mapping = mapping.changed(|dice| Some(dice.iter().filter(is_kept).cloned().collect()))?;
        }
        hand.mapped(mapping)
    }
}
