//! What spares a fold columns and states, where its readings do not tell all faces or values apart.

use super::{Column, Count, Plan, Reader};
use crate::dice::patterns::Group;
use crate::dice::{Needs, Pool, Rate, Reading};
use crate::exact::{Map, Weight};

impl Plan {
    /// Where only counts of passing dice are read, faces that pass the same tests are as good as one.
    pub fn merge_alike_faces(&mut self, pools: &[&Pool], deals: &[usize]) {
        let adds_up = |(at, step): (usize, &Count)| match step {
            Count::Known | Count::Hidden(_) | Count::Union(_) | Count::Filter(_) => true,
            _ => self.is_rest_of_deck(at, pools, deals),
        };
        if self.readers.iter().any(|reader| reader.definition.needs != Needs::Nothing)
            || !self.steps.iter().enumerate().all(adds_up)
        {
            return;
        }
        let mut merged: Map<Vec<Option<i64>>, Column> = Map::default();
        for column in self.columns.drain(..) {
            let tests = column.given.iter().zip(&self.steps).filter(|(_, step)| matches!(step, Count::Filter(_)));
            let passes = tests.map(|(given, _)| given.clone().ok()).collect();
            let Some(kept) = merged.get_mut(&passes) else {
                merged.insert(passes, column);
                continue;
            };
            for (sum, weight) in kept.weights.iter_mut().zip(&column.weights) {
                *sum += weight;
            }
            for ((sum, more), step) in kept.given.iter_mut().zip(&column.given).zip(&self.steps) {
                if let (Count::Known, Ok(sum), Ok(more)) = (step, sum, more) {
                    *sum += more;
                }
            }
        }
        self.columns = merged.into_values().collect();
    }

    /// Whether this step is a deck without different hands of one deal from it, all of whose cards it must then hold.
    fn is_rest_of_deck(&self, mut step: usize, pools: &[&Pool], deals: &[usize]) -> bool {
        let (mut taken, mut hands) = (Vec::new(), Vec::new());
        while let Count::Without(deck, hand) = self.steps[step] {
            taken.push(hand);
            step = deck;
        }
        while let Some(part) = taken.pop() {
            match &self.steps[part] {
                Count::Union(parts) => taken.extend(parts),
                Count::Hidden(pool) if pools[*pool].cards && !hands.contains(pool) => hands.push(*pool),
                _ => return false,
            }
        }
        let holds =
            |column: &Column| column.given[step].clone().map(Weight::Small).as_ref() == Ok(&column.weights[hands[0]]);
        matches!(self.steps[step], Count::Known)
            && !hands.is_empty()
            && hands.iter().all(|&hand| deals[hand] == deals[hands[0]])
            && self.columns.iter().all(holds)
    }

    /// A count can be raised to its window once no face is left that adds to it.
    pub fn close_windows(&mut self) {
        for place in 0..self.readers.len() {
            let Reader { closes, ref hands, .. } = self.readers[place];
            let last = self.columns.iter().rposition(|column| self.may_show(column)[hands[0]]);
            self.readers[place].closes = closes.min(last.unwrap_or(0));
        }
    }

    /// Where the readings of one pool of dice ask only which faces are equal, those that pass the same tests and have
    /// the same weight are taken together.
    pub fn group_alike_faces(&mut self, pools: &[&Pool]) {
        let [Pool { count: dice, cards: false, .. }] = pools else { return };
        if self.readers.iter().any(|reader| reader.definition.needs > Needs::Equality)
            || self.readers.iter().all(|reader| reader.definition.needs == Needs::Nothing)
            || self.steps.iter().any(|step| !matches!(step, Count::Hidden(_) | Count::Filter(_)))
        {
            return;
        }
        let mut groups: Map<(Vec<Option<i64>>, Weight), Vec<Column>> = Map::default();
        for column in std::mem::take(&mut self.columns) {
            let passes = column.given.iter().map(|given| given.clone().ok()).collect();
            groups.entry((passes, column.weights[0].clone())).or_default().push(column);
        }
        // The first group meets one state and the last has no choice of dice, so the two largest go there.
        let mut groups = Vec::from_iter(groups.into_values());
        groups.sort_by_key(Vec::len);
        let last = groups.len() - 1;
        groups[..last].reverse();
        for (place, mut group) in groups.into_iter().enumerate() {
            let faces = group.len() as u64;
            if faces > 1 && (place == 0 || place == last || faces >= *dice) {
                group.truncate(1);
                let shows = &self.may_show(&group[0]);
                let readers =
                    |reading| self.readers.iter().filter(move |it| it.reading == reading && shows[it.hands[0]]);
                let [distinct, sets] = [Reading::Distinct, Reading::Sets].map(|it| readers(it).next().is_some());
                let windows = readers(Reading::LargestSet).map(|reader| reader.window.unwrap_or([0, i64::MAX]));
                let largest = windows.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
                group[0].group = Some(Group { faces, distinct, sets, largest });
            }
            self.columns.append(&mut group);
        }
    }

    /// The slot of the reading with the most values, among those that only add up and leave few gaps.
    pub fn widest_total(&self) -> Option<usize> {
        // There one die can let in any number of others.
        if self.steps.iter().any(|step| matches!(step, Count::Among(..))) {
            return None;
        }
        let span = |number: &dyn Fn(&Column) -> i64| {
            let numbers = || self.columns.iter().map(number).chain([0]);
            numbers().max().unwrap_or(0).abs_diff(numbers().min().unwrap_or(0))
        };
        let width = |reader: &Reader| match reader.reading {
            _ if reader.window.is_some() => None,
            Reading::Size | Reading::Distinct | Reading::Sets => Some(1),
            Reading::Sum if reader.lists => None,
            Reading::Sum if reader.rates.is_empty() => Some(span(&|column| column.pips.unwrap_or(0))),
            Reading::Sum => {
                let pips = span(&|column| column.value);
                let each = |rate: &Rate| rate.pip.unsigned_abs().saturating_mul(pips).max(rate.die.unsigned_abs());
                reader.rates.iter().map(each).max()
            }
            _ => None,
        };
        let widths = self.readers.iter().filter_map(|reader| Some((width(reader)?, reader.slot)));
        widths.filter(|(width, _)| *width <= 8 * self.columns.len() as u64 + 64).max().map(|(_, slot)| slot)
    }
}
