//! The number of positions that get one of their own cards, as when hats are handed back. Dealing would have to remember
//! which cards are gone. Counting the ways to place k matches, as rooks on a board, does not.

use rustc_hash::FxHashSet;

use super::term::{Dealer, Form, Id, Origin, Term};
use crate::dice::count;
use crate::eval::model::Flow;
use crate::exact::{Map, Odds, Ratio, Weight};
use crate::support::stack::deep;

/// With fewer terms in the sum, dealing is as quick.
const FEWEST: usize = 4;

impl Dealer<'_> {
    /// With one roll in the place of each such sum, where nothing else reads its deck.
    pub fn with_matches_counted(&mut self, mut term: Id) -> Flow<Id> {
        for sum in self.inside(term, None) {
            if let Some((deck, values, board)) = self.board(sum)
                && !self.inside(term, Some(sum)).into_iter().any(|other| self.deck_of(other) == Some(deck))
            {
                let ways = self.ways(count(&self.decks[deck as usize]), &board)?;
                let positions = Ratio::from(board.iter().map(|block| block[0]).sum::<u64>());
                let total = |matches: Ratio| &values[1] * &matches + &values[0] * (&positions - &matches);
                let totals = (0..ways.len() as u64).map(|matches| self.known(total(matches.into()))).collect();
                let (table, atom) =
                    (self.table(totals), self.atom(Origin::Die(Odds::distinct((0..).zip(ways)).into())));
                let roll = self.read(atom, table)?;
                term = self.replaced(term, &mut Map::from_iter([(sum, roll)]))?;
            }
        }
        Ok(term)
    }

    /// The term and all inside it, each once, but for `apart` and what is only inside that.
    fn inside(&self, term: Id, apart: Option<Id>) -> Vec<Id> {
        let (mut all, mut open, mut seen) = (Vec::new(), vec![term], FxHashSet::from_iter(apart));
        while let Some(term) = open.pop() {
            if seen.insert(term) && self.facts[term].size > 0 {
                all.push(term);
                if let Term::Of(_, operands) = &self.terms[term] {
                    open.extend(operands.iter());
                }
            }
        }
        all
    }

    fn deck_of(&self, term: Id) -> Option<u32> {
        let Term::Read { atom, .. } = self.terms[term] else { return None };
        if let Origin::Card(deck) = self.atoms[atom as usize] { Some(deck) } else { None }
    }

    /// If each term of a sum reads another position of one deck, and is one number for a miss and another for a match:
    /// the deck, those numbers, and the board. That is made of blocks of so many positions that so many cards match.
    fn board(&self, sum: Id) -> Option<(u32, [Ratio; 2], Vec<[u64; 2]>)> {
        let parts = self.operands(sum, &Form::Sum).filter(|parts| parts.len() >= FEWEST)?;
        let (deck, values) = (self.deck_of(parts[0])?, self.facts[parts[0]].values?);
        let (mut blocks, mut atoms) = (Map::<usize, u64>::default(), FxHashSet::default());
        for &part in parts.iter() {
            let Term::Read { atom, table } = self.terms[part] else { return None };
            if self.deck_of(part) != Some(deck) || self.facts[part].values != Some(values) || !atoms.insert(atom) {
                return None;
            }
            *blocks.entry(table).or_default() += 1;
        }
        let [a, b] = self.tables[values][..] else { return None };
        let number = |value: Id| self.facts[value].range.as_ref().map(|range| range[0].clone());
        [[a, b], [b, a]].into_iter().find_map(|[miss, hit]| {
            let (mut board, mut taken) = (Vec::new(), FxHashSet::default());
            for (&table, &positions) in &blocks {
                let kinds = (0..self.tables[table].len()).filter(|&kind| self.tables[table][kind] == hit);
                let cards = kinds.map(|kind| taken.insert(kind).then(|| self.decks[deck as usize][kind].1));
                board.push([positions, cards.sum::<Option<u64>>()?]);
            }
            Some((deck, [number(miss)?, number(hit)?], board))
        })
    }

    /// For each number of matches, a weight in proportion to the orders of so many cards that have it.
    fn ways(&self, cards: u64, board: &[[u64; 2]]) -> Flow<Vec<Weight>> {
        let mut rooks = vec![Weight::ONE];
        for &[positions, own] in board {
            let (mut more, mut placings) = (vec![Weight::ZERO; rooks.len() + positions.min(own) as usize], Weight::ONE);
            for k in 0..=positions.min(own) {
                self.interpreter.context.check()?;
                rooks.iter().zip(&mut more[k as usize..]).for_each(|(before, now)| now.add_product(before, &placings));
                placings = (placings * Weight::from(positions - k) * Weight::from(own - k)).over(&(k + 1).into());
            }
            rooks = more;
        }
        // With k matches placed, the other cards go anywhere. Inclusion and exclusion is then a shift of x to x - 1.
        let (mut ways, mut orders) = (rooks, Weight::ONE);
        for k in (0..ways.len()).rev() {
            ways[k] = &ways[k] * &orders;
            orders = orders * Weight::from(cards + 1 - k as u64);
        }
        for done in 0..ways.len() {
            self.interpreter.context.check()?;
            for k in (done..ways.len() - 1).rev() {
                ways[k] = &ways[k] - &ways[k + 1];
            }
        }
        Ok(ways)
    }

    /// `done` has what has taken the place of some terms.
    fn replaced(&mut self, term: Id, done: &mut Map<Id, Id>) -> Flow<Id> {
        let (None, Term::Of(form, operands)) = (done.get(&term), self.terms[term].clone()) else {
            return Ok(done.get(&term).copied().unwrap_or(term));
        };
        let new = operands.iter().map(|&operand| deep(|| self.replaced(operand, done))).collect::<Flow<Vec<Id>>>()?;
        let new = if new[..] == operands[..] { term } else { self.make(form, new)? };
        done.insert(term, new);
        Ok(new)
    }
}
