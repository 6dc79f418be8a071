//! What a world knows about its pools: which are unseen, and which are hands from one deck.

use super::question::{Flow, Question, Reply};
use super::value::{Case, Value};
use super::world::{Source, World};
use crate::dice::{Face, Hand, Observation, Pool, Rate, Reading, count};
use crate::support::stack::deep;

/// So many dice, and faces of this size, leave room in a word for any score.
const MOST_SCORED: u64 = 1 << 20;

impl World {
    pub fn pool(&self, source: usize) -> Option<&Pool> {
        if let Source::Pool(pool) = &*self.sources()[source] { Some(pool) } else { None }
    }

    /// In rising order, all the faces that the hand may show, and perhaps others. `None` if it holds a run's roll.
    pub fn faces(&self, hand: &Hand) -> Option<Vec<Face>> {
        let mut faces = Vec::new();
        match hand {
            Hand::Known(members) => faces.extend(members.iter().map(|member| member.0.clone())),
            Hand::Hidden(source) => faces.extend(self.pool(*source)?.faces.outcomes().cloned()),
            Hand::Map(_, mapping) => faces = mapping.faces().to_vec(),
            Hand::Filter(hand, test) => {
                faces = deep(|| self.faces(hand))?;
                faces.retain(|face| test.passes(face) != Ok(false));
            }
            _ => {
                for part in hand.parts() {
                    faces.extend(deep(|| self.faces(part))?);
                }
                faces.sort();
                faces.dedup();
            }
        }
        Some(faces)
    }

    /// No fewer than the hand has, which holds no run's roll.
    pub fn most_dice(&self, hand: &Hand) -> u64 {
        let parts = || hand.parts().iter().fold(0u64, |dice, part| dice.saturating_add(deep(|| self.most_dice(part))));
        match hand {
            Hand::Known(members) => count(members),
            Hand::Hidden(source) => self.pool(*source).map_or(0, |pool| pool.count),
            Hand::Slice(_, _, taken) => *taken,
            Hand::Map(_, mapping) => mapping.most_dice(parts()),
            _ => parts(),
        }
    }

    /// For each source, the first hand that was dealt from its deck, or else itself.
    pub fn deals(&self) -> Vec<usize> {
        let mut deals = Vec::from_iter(0..self.len());
        for fact in self.facts() {
            if let Question::Dealt([first, later]) = fact.0 {
                deals[later] = first;
            }
        }
        deals
    }

    /// These pools, if they are independent and nothing has been read that bears on them.
    pub fn unseen_pools(&self, sources: &[usize]) -> Option<Vec<&Pool>> {
        let (tied, deals) = (self.tied_to(sources.iter().copied()), self.deals());
        let is_seen = |question: &Question| !matches!(question, Question::Dealt(_)) && tied[question.sources()[0]];
        let is_apart = |place: usize| sources[..place].iter().all(|&other| deals[other] != deals[sources[place]]);
        if self.facts().iter().any(|fact| is_seen(&fact.0)) || !(0..sources.len()).all(is_apart) {
            return None;
        }
        sources.iter().map(|&source| self.pool(source)).collect()
    }

    /// One more hand, if `rest` is a deck without all the hands that have been dealt from it, and has cards enough.
    pub fn dealt(&self, drawn: u64, rest: &Hand) -> Option<Case> {
        let (mut deck, mut hands) = (rest, Vec::new());
        while let Hand::Without(parts) = deck {
            hands.extend(parts[1].whole_pools()?);
            deck = &parts[0];
        }
        hands.sort_unstable();
        let (Hand::Known(deck), &first, deals) = (deck, hands.first()?, self.deals()) else { return None };
        let pool = Pool::drawn(drawn, deck.to_vec());
        let is_whole_deal = hands.iter().copied().eq((0..self.len()).filter(|&source| deals[source] == first));
        let mut cards = drawn;
        for &hand in &hands {
            cards += self.pool(hand).filter(|hand| hand.cards && hand.faces == pool.faces)?.count;
        }
        // Hands that are as good as listed leave a known deck, and then only the cases that come up are worked out.
        let is_listed = |&hand: &usize| {
            self.pool(hand).is_some_and(|hand| hand.count == 1)
                || self.reply(&Question::Observation(Observation::members(hand))).is_some()
        };
        if hands.iter().all(is_listed) {
            return None;
        }
        // What is frozen counts as known, and so must be listed.
        let fits = is_whole_deal && first >= self.frozen() && (1..=count(deck)).contains(&cards) && drawn > 0;
        fits.then(|| {
            let Case { value, world } = self.with_pool(pool);
            value.within(&world.with_facts([(Question::Dealt([first, self.len()]), Reply::Nothing)]))
        })
    }

    /// A reading, of which only the part in `window` is needed. The rest is left out where that spares much: beside
    /// other readings, whose values it would multiply, and for the largest set, whose every value takes work. A reading
    /// that is wanted a second time is taken whole.
    pub fn observe_within(&self, whole: Observation, window: [i64; 2]) -> Flow<Reply> {
        let tied = self.tied_to(whole.pools());
        let within = Observation { window: Some(window), ..whole.clone() };
        let mut spares = whole.reading == Reading::LargestSet;
        for fact in self.facts() {
            match &fact.0 {
                Question::Observation(seen) if *seen == within => return Ok(fact.1.clone()),
                Question::Observation(seen) if (seen.reading, &seen.hands) == (whole.reading, &whole.hands) => {
                    return self.observe(whole);
                }
                Question::Observation(seen) => spares |= tied[seen.pools()[0]],
                _ => {}
            }
        }
        self.observe(if spares { within } else { whole })
    }

    /// Whether the value is a handful of pools and known dice, whose score at this rate is a small whole number.
    pub fn can_score(&self, value: &Value, rate: Rate) -> bool {
        let Value::Handful(handful) = value else { return false };
        handful.is_finite() && handful.less.is_empty() && self.is_small(&handful.finite, rate.pip != 0)
    }

    fn is_small(&self, hand: &Hand, pips: bool) -> bool {
        let is_small = |face: &Face| {
            !pips || matches!(face, Face::Number(it) if it.as_i64().is_some_and(|it| it.unsigned_abs() < MOST_SCORED))
        };
        match hand {
            Hand::Known(members) => count(members) < MOST_SCORED && members.iter().all(|it| is_small(&it.0)),
            Hand::Hidden(source) => {
                self.pool(*source).is_some_and(|pool| pool.count < MOST_SCORED && pool.faces.outcomes().all(is_small))
            }
            Hand::Map(_, mapping) => self.most_dice(hand) < MOST_SCORED && mapping.faces().iter().all(is_small),
            _ => hand.parts().iter().all(|part| deep(|| self.is_small(part, pips))),
        }
    }
}
