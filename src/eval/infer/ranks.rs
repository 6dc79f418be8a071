//! Where the highest, second highest, ... of independent totals lies. That follows from where each of them lies, so no
//! machine need put them in order.

use super::Inference;
use crate::chain::{Class, Machine, Split};
use crate::dice::{Face, Pool, nth_where, places};
use crate::eval::model::{Flow, Form, Quantity, Question, Reply, Source, Unknown, World};
use crate::exact::{Odds, Ratio};

impl Inference<'_> {
    /// `None` unless the form is one rank of a group, and all that is asked and known of single ranks lies in a finite
    /// window.
    pub(super) fn read_rank(&self, form: &Form, how: &Split, world: &World) -> Flow<Option<Odds<Reply>>> {
        let ([(Unknown { quantity: Quantity::Nth(above), .. }, _)], [source], Split::Window(window)) =
            (&form[..], world.sources(), how)
        else {
            return Ok(None);
        };
        let Source::Totals(group) = &**source else { return Ok(None) };
        let count: u64 = group.iter().map(|kind| kind.1).sum();
        if count == 1 || !self.context.takes_shortcuts() {
            return Ok(None);
        }
        let ([mut low, mut high], mut facts) = (window.clone(), Vec::new());
        for fact in world.facts() {
            let (Question::Split(other, split @ Split::Window([from, to])), reply) = &**fact else { return Ok(None) };
            let [(Unknown { quantity: Quantity::Nth(rank), .. }, _)] = other[..] else { return Ok(None) };
            low = low.zip(from.clone()).map(|(low, from)| low.min(from));
            high = high.zip(to.clone()).map(|(high, to)| high.max(to));
            facts.push((rank, split, reply));
        }
        let [least, most] = self.reach(&group.iter().map(|kind| &*kind.0).collect::<Vec<_>>())?;
        if [[&low, &least], [&high, &most], [&least, &most]].contains(&[&None, &None]) {
            return Ok(None);
        }
        let mut pools = Vec::new();
        for (total, count) in group {
            pools.push(Pool { faces: self.clamped(total, [&low, &high])?, count: *count, cards: false });
        }
        let pools = Vec::from_iter(&pools);
        let total = |face: &Face| face.number().expect("totals are numbers");
        let fits = |face: &Face, place: u64| {
            let mut known = facts.iter().filter(|(rank, ..)| *rank as u64 == place);
            known.all(|(_, split, reply)| Reply::from(split.classify(total(face))) == **reply)
        };
        let ranked = if facts.iter().all(|(rank, ..)| rank == above) {
            places(&pools, count - 1 - *above as u64, 1, self.context)?.expect("totals are numbers")
        } else {
            nth_where(&pools, *above as u64, &fits, self.context)?
        };
        let possible = ranked.rows.into_iter().filter(|(face, _)| fits(face, *above as u64));
        Ok(Some(Odds::merged(possible.map(|(face, weight)| (how.classify(total(&face)).into(), weight))).simplified()))
    }

    /// The total as a die, where one face stands for all the totals beyond each end of the window.
    fn clamped(&self, total: &Machine, [low, high]: [&Option<Ratio>; 2]) -> Flow<Odds<Face>> {
        let (machine, exits) = self.split(&[total], &Split::Window([low.clone(), high.clone()]))?;
        let beyond = |end: &Option<Ratio>, step| end.as_ref().expect("only an end can be passed") + Ratio::whole(step);
        let faces = exits.into_iter().map(|(class, _)| match class {
            Class::Below => Face::Number(beyond(low, -1)),
            Class::Exactly(total) => Face::Number(total),
            Class::Above => Face::Number(beyond(high, 1)),
        });
        Ok(Odds::in_proportion(faces, &machine.masses(self.context)?).sorted())
    }
}
