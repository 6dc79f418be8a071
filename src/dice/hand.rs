//! Handfuls of finite size, described rather than listed, and what can be read from them.

use std::sync::Arc;

use super::{Face, Mapping, Reading, Test, read_known};
use crate::exact::counting::binomial;
use crate::exact::{Odds, Ratio, Weight};
use crate::support::error::Result;
use crate::support::stack::deep;

/// Faces in rising order, each with how many dice show it.
pub type Members = Vec<(Face, u64)>;

/// Sorts faces and counts equal ones together.
pub fn gather(faces: impl IntoIterator<Item = (Face, u64)>) -> Members {
    let mut members: Members = faces.into_iter().filter(|member| member.1 > 0).collect();
    members.sort();
    members.dedup_by(|next, kept| {
        kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
        next.0 == kept.0
    });
    members
}

pub fn count(members: &Members) -> u64 {
    members.iter().map(|member| member.1).sum()
}

/// Dice that are rolled together, or cards that are drawn together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pool {
    /// In rising order. For cards, a face's weight is its number of copies.
    pub faces: Odds<Face>,
    pub count: u64,
    pub cards: bool,
}

impl Pool {
    pub fn drawn(count: u64, deck: Members) -> Pool {
        Pool { faces: Odds::distinct(deck.into_iter().map(|(face, copies)| (face, copies.into()))), count, cards: true }
    }

    pub fn weight_of(&self, face: &Face) -> Weight {
        let rows = &self.faces.rows;
        rows.binary_search_by(|row| row.0.cmp(face)).map_or(Weight::ZERO, |at| rows[at].1.clone())
    }

    /// The faces of all these pools, in rising order.
    pub fn faces_of<'a>(pools: &[&'a Pool]) -> Vec<&'a Face> {
        let mut faces = Vec::from_iter(pools.iter().flat_map(|pool| pool.faces.outcomes()));
        faces.sort();
        faces.dedup();
        faces
    }

    /// The weight of all the rolls of independent pools. That of cards is their number of hands.
    pub fn ways_of(pools: &[&Pool]) -> Result<Weight> {
        let mut ways = Weight::ONE;
        for Pool { faces, count, cards } in pools {
            ways = ways
                * match faces.total {
                    Weight::Small(deck) if *cards => binomial(deck as u128, (*count).into())?.into(),
                    _ => faces.total.pow(*count),
                };
        }
        Ok(ways)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Hand {
    Known(Arc<Members>),
    /// The pool with this number.
    Hidden(usize),
    Union(Vec<Hand>),
    /// The first, less one equal die for each of the second.
    Without(Arc<[Hand; 2]>),
    /// The dice of the first whose faces are (or are not) in the second.
    Among(Arc<[Hand; 2]>, bool),
    Filter(Arc<Hand>, Test),
    /// Passes over so many of the lowest dice, and takes so many of the next.
    Slice(Arc<Hand>, u64, u64),
    /// With other dice in place of those of each face. There is no map inside it.
    Map(Arc<Hand>, Arc<Mapping>),
}

impl Hand {
    pub fn parts(&self) -> &[Hand] {
        match self {
            Hand::Known(_) | Hand::Hidden(_) => &[],
            Hand::Union(parts) => parts,
            Hand::Without(parts) | Hand::Among(parts, _) => &parts[..],
            Hand::Filter(hand, _) | Hand::Slice(hand, ..) | Hand::Map(hand, _) => std::slice::from_ref(hand),
        }
    }

    pub fn visit(&self, each: &mut impl FnMut(&Hand)) {
        each(self);
        for part in self.parts() {
            deep(|| part.visit(each));
        }
    }

    pub fn pools(&self) -> Vec<usize> {
        let mut pools = Vec::new();
        self.visit(&mut |hand| pools.extend(if let Hand::Hidden(pool) = hand { Some(*pool) } else { None }));
        pools
    }

    /// Its pools, if it is just those together.
    pub fn whole_pools(&self) -> Option<Vec<usize>> {
        let mut whole = true;
        self.visit(&mut |hand| whole &= matches!(hand, Hand::Hidden(_) | Hand::Union(_)));
        whole.then(|| self.pools())
    }

    /// Whether it is known to hold nothing.
    pub fn is_empty(&self) -> bool {
        matches!(self, Hand::Known(members) if members.is_empty())
    }

    pub fn joined(self, other: Hand) -> Hand {
        match (self, other) {
            (empty, hand) | (hand, empty) if empty.is_empty() => hand,
            (Hand::Known(a), Hand::Known(b)) => Hand::Known(gather(a.iter().chain(b.iter()).cloned()).into()),
            (Hand::Union(mut parts), other) => {
                parts.push(other);
                Hand::Union(parts)
            }
            (a, b) => Hand::Union(vec![a, b]),
        }
    }

    pub fn with(self, members: Members) -> Hand {
        self.joined(Hand::Known(members.into()))
    }

    pub fn less(self, members: &Members) -> Hand {
        if members.is_empty() {
            return self;
        }
        let less = Hand::Without([self, Hand::Known(members.clone().into())].into());
        less.clone().settled().unwrap_or(less)
    }

    /// Of a hand of `size` dice.
    pub fn slice(self, size: u64, skip: u64, take: u64) -> Result<Hand> {
        match self {
            _ if take == size => Ok(self),
            _ if take == 0 => Ok(Hand::Known(Arc::default())),
            Hand::Slice(hand, earlier, _) => Ok(Hand::Slice(hand, earlier + skip, take)),
            _ => Hand::Slice(self.into(), skip, take).settled(),
        }
    }

    /// Its members, if it holds no pool.
    pub fn settled(self) -> Result<Hand> {
        if !self.pools().is_empty() {
            return Ok(self);
        }
        match (&self, self.parts()) {
            (Hand::Filter(_, test), [Hand::Known(members)]) => return Ok(Hand::Known(test.passing(members)?.into())),
            (Hand::Without(_), [Hand::Known(all), Hand::Known(gone)]) => {
                all.iter().chain(gone.iter()).try_for_each(|member| member.0.check_comparable())?;
                let taken = |face: &Face| gone.binary_search_by(|it| it.0.cmp(face)).map_or(0, |place| gone[place].1);
                let left = all.iter().map(|(face, copies)| (face.clone(), copies.saturating_sub(taken(face))));
                return Ok(Hand::Known(gather(left).into()));
            }
            _ => {}
        }
        let Observed::Members(members) = read_known(&Observation::of(Reading::Members, vec![self]))? else {
            unreachable!("members were asked for")
        };
        Ok(Hand::Known(members))
    }

    /// With another hand in place of each pool.
    pub fn substitute(&self, pool: &impl Fn(usize) -> Hand) -> Hand {
        self.replaced(&mut |hand| if let Hand::Hidden(number) = hand { Some(pool(*number)) } else { None })
    }

    /// `None` if that would put one map inside another.
    pub fn mapped(&self, mapping: Mapping) -> Option<Hand> {
        match self {
            Hand::Map(hand, first) => Some(Hand::Map(hand.clone(), first.then(&mapping)?.into())),
            _ => (!self.has_map()).then(|| Hand::Map(self.clone().into(), mapping.into())),
        }
    }

    pub fn has_map(&self) -> bool {
        matches!(self, Hand::Map(..)) || self.parts().iter().any(|part| deep(|| part.has_map()))
    }

    /// With another hand in place of each outermost part that `change` has one for.
    pub fn replaced(&self, change: &mut dyn FnMut(&Hand) -> Option<Hand>) -> Hand {
        if let Some(changed) = change(self) {
            return changed;
        }
        let mut each = |hand: &Hand| deep(|| hand.replaced(change));
        match self {
            Hand::Known(_) | Hand::Hidden(_) => self.clone(),
            Hand::Union(parts) => Hand::Union(parts.iter().map(each).collect()),
            Hand::Without(parts) => Hand::Without(parts.each_ref().map(each).into()),
            Hand::Among(parts, wanted) => Hand::Among(parts.each_ref().map(each).into(), *wanted),
            Hand::Filter(hand, test) => Hand::Filter(each(hand).into(), test.clone()),
            Hand::Slice(hand, skip, take) => Hand::Slice(each(hand).into(), *skip, *take),
            Hand::Map(hand, mapping) => Hand::Map(each(hand).into(), mapping.clone()),
        }
    }
}

/// One reading of one hand, or of two for `Beats`, or a *score* of several.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Observation {
    pub reading: Reading,
    pub hands: Vec<Hand>,
    /// A score is a `Sum` in which each hand counts at a rate of its own. Other readings have none.
    pub rates: Vec<Rate>,
    /// For a reading that only rises: each end of this window stands for all the values beyond it too.
    pub window: Option<[i64; 2]>,
}

/// What a hand adds to a score for each die, and for each pip. Where pips count, faces are small whole numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rate {
    pub die: i64,
    pub pip: i64,
}

impl Observation {
    pub fn of(reading: Reading, hands: Vec<Hand>) -> Observation {
        Observation { reading, hands, rates: vec![], window: None }
    }

    pub fn substitute(&self, pool: &impl Fn(usize) -> Hand) -> Observation {
        self.replaced(&mut |hand| if let Hand::Hidden(number) = hand { Some(pool(*number)) } else { None })
    }

    pub fn replaced(&self, change: &mut dyn FnMut(&Hand) -> Option<Hand>) -> Observation {
        let hands = self.hands.iter().map(|hand| hand.replaced(change)).collect();
        Observation { reading: self.reading, hands, rates: self.rates.clone(), window: self.window }
    }

    pub fn has_map(&self) -> bool {
        self.hands.iter().any(Hand::has_map)
    }

    pub fn members(pool: usize) -> Observation {
        Observation::of(Reading::Members, vec![Hand::Hidden(pool)])
    }

    pub fn pools(&self) -> Vec<usize> {
        self.hands.iter().flat_map(Hand::pools).collect()
    }
}

/// What an observation finds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Observed {
    Number(Ratio),
    Members(Arc<Members>),
}
