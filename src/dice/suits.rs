//! How many cards of each suit a hand holds, followed beside a fold over the ranks. Suits that have the same cards play the
//! same part, so their counts are kept sorted, and are dealt out to the suits only at the end.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::regroup::numbered;
use super::{Face, Hand, Observation, Observed, Pool, gather, read_known};
use crate::exact::counting::binomial;
use crate::exact::{Map, Weight};
use crate::support::error::Result;

/// With more ways to divide a hand among the suits, it is better to go through the cards.
const MOST_SHAPES: u64 = 20_000;
const MOST_SUITS: usize = 8;

/// How many cards of each suit.
type Shape = SmallVec<[u64; MOST_SUITS]>;

/// From one shape to another in so many ways. Each is numbered among those with as many cards.
pub struct Move {
    pub from: usize,
    pub to: usize,
    pub ways: Weight,
}

pub struct Suits {
    /// The number of each suit, and its copies of each rank. Like suits are neighbours.
    suits: Vec<(Face, Vec<u64>)>,
    /// The sorted shapes, by their number of cards.
    shapes: Vec<IndexSet<Shape, FxBuildHasher>>,
    /// By a rank's copies in each suit, the cards that are held, and those that are taken of it.
    moves: FxHashMap<(Shape, usize, usize), Rc<[Move]>>,
    /// Each with its place among all the observations.
    observations: Vec<(usize, Observation)>,
}

/// All the ways to take so many cards, with no more of each suit than these.
fn shapes(cards: u64, most: &[u64]) -> Vec<Shape> {
    let (mut shapes, mut later) = (vec![(Shape::new(), cards)], most.iter().sum::<u64>());
    for &most in most {
        later -= most;
        for (shape, left) in std::mem::take(&mut shapes) {
            for own in left.saturating_sub(later)..=left.min(most) {
                let mut longer = Shape::from_slice(&shape);
                longer.push(own);
                shapes.push((longer, left - own));
            }
        }
    }
    shapes.into_iter().map(|(shape, _)| shape).collect()
}

impl Suits {
    /// The cards of the deck come in groups, by rank and by suit. The observations know the suits by their numbers.
    pub fn new(
        deck: &Pool,
        ranks: &[Vec<&Face>],
        suits: &[Vec<&Face>],
        observations: Vec<(usize, Observation)>,
    ) -> Option<Suits> {
        let ways = (suits.len() <= MOST_SUITS)
            .then(|| binomial(u128::from(deck.count) + suits.len() as u128, suits.len() as u128));
        ways?.ok().filter(|ways| *ways <= MOST_SHAPES.into())?;
        let copies = |suit: &[&Face], rank: &[&Face]| {
            let cards = rank.iter().filter(|card| suit.binary_search(card).is_ok());
            cards.map(|card| Some(deck.weight_of(card).as_i64()? as u64)).sum::<Option<u64>>()
        };
        let column = |(number, suit): (Face, &[&Face])| {
            Some((number, ranks.iter().map(|rank| copies(suit, rank)).collect::<Option<Vec<u64>>>()?))
        };
        let mut suits = numbered(suits).map(column).collect::<Option<Vec<_>>>()?;
        suits.sort_by(|a, b| a.1.cmp(&b.1));
        let mut own = Suits { suits, shapes: Vec::new(), moves: FxHashMap::default(), observations };
        let sorted = |cards| shapes(cards, &own.lengths()).into_iter().map(|shape| own.sorted(shape)).collect();
        own.shapes = (0..=deck.count).map(sorted).collect();
        Some(own)
    }

    fn lengths(&self) -> Shape {
        self.suits.iter().map(|suit| suit.1.iter().sum()).collect()
    }

    fn sorted(&self, mut shape: Shape) -> Shape {
        let mut start = 0;
        for alike in self.suits.chunk_by(|a, b| a.1 == b.1) {
            shape[start..start + alike.len()].sort_unstable();
            start += alike.len();
        }
        shape
    }

    /// How many sorted shapes have so many cards.
    pub fn count(&self, cards: usize) -> usize {
        self.shapes[cards].len()
    }

    pub fn moves(&mut self, rank: usize, held: usize, taken: usize) -> Result<Rc<[Move]>> {
        let key = (Shape::from_iter(self.suits.iter().map(|suit| suit.1[rank])), held, taken);
        if let Some(moves) = self.moves.get(&key) {
            return Ok(moves.clone());
        }
        let mut moves: Map<(usize, usize), Weight> = Map::default();
        let choices = |&copies: &u64| {
            (0..=copies.min(taken as u64)).map(|own| Ok(binomial(copies.into(), own.into())?.into())).collect()
        };
        let choices: Vec<Vec<Weight>> = key.0.iter().map(choices).collect::<Result<_>>()?;
        for more in shapes(taken as u64, &key.0) {
            let ways =
                choices.iter().zip(&more).fold(Weight::ONE, |ways, (choices, &own)| ways * &choices[own as usize]);
            for (from, shape) in self.shapes[held].iter().enumerate() {
                let next = self.sorted(shape.iter().zip(&more).map(|(held, more)| held + more).collect());
                // A shape that could not take these cards has no weight at this rank.
                if let Some(to) = self.shapes[held + taken].get_index_of(&next) {
                    *moves.entry((from, to)).or_insert(Weight::ZERO) += &ways;
                }
            }
        }
        let moves = moves.into_iter().map(|((from, to), ways)| Move { from, to, ways }).collect();
        Ok(self.moves.entry(key).or_insert(moves).clone())
    }

    /// For each sorted shape of the whole hand, what is observed of it, in how many of its equally likely orders.
    pub fn readings(&self) -> Result<Vec<Map<Vec<Observed>, u64>>> {
        let (cards, mut readings) = (self.shapes.len() - 1, Vec::new());
        readings.resize_with(self.count(cards), Map::default);
        let mut known = FxHashMap::default();
        for shape in shapes(cards as u64, &self.lengths()) {
            let hand = gather(self.suits.iter().zip(&shape).map(|(suit, &cards)| (suit.0.clone(), cards)));
            let mut seen = Vec::new();
            for (_, observation) in &self.observations {
                let observation = observation.replaced(&mut |view| match view {
                    Hand::Map(_, mapping) => Some(Hand::Known(mapping.applied(&hand).into())),
                    _ => None,
                });
                seen.push(known.entry(observation).or_insert_with_key(read_known).clone()?);
            }
            let sorted = self.shapes[cards].get_index_of(&self.sorted(shape)).expect("all are listed");
            *readings[sorted].entry(seen).or_default() += 1;
        }
        Ok(readings)
    }
}
