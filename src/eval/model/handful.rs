//! Readings of handfuls that the facts settle. Each part of a handful is asked for no more than the reading needs.

use std::sync::Arc;

use super::amount::{Amount, Quantity};
use super::question::{Flow, RunReading};
use super::value::{Handful, Value, View};
use super::world::{Rolls, Source, World};
use crate::dice::{Face, Hand, Members, Reading, Test, count, gather};
use crate::exact::Ratio;
use crate::syntax::tree::End;

impl World {
    pub fn total(&self, value: &Value) -> Flow<Value> {
        let handful = match value {
            Value::Handful(handful) => self.without_recent(handful)?,
            Value::Pending(pending) => return Ok(pending.totalled()),
            _ => return Ok(value.clone()),
        };
        let mut total = match (&handful.finite, handful.is_finite()) {
            (&Hand::Hidden(run), _) if self.rolls(run) == Some(Rolls::Numbers) => Amount::of(run, Quantity::Last),
            (&Hand::Hidden(run), true) if self.rolls(run).is_some() => return self.latest(run),
            (hand, true) if !self.is_numeric(hand) && self.size(hand)? == 1 => {
                return Ok(Value::Plain(self.members(hand)?[0].0.clone()));
            }
            _ if let Some(length) = self.length_among(&handful) => return self.total_of_tuples(&handful, length),
            (hand, _) => self.observation(Reading::Sum, vec![hand.clone()])?.number().into(),
        };
        let runs = handful.runs.iter().map(|view| Amount::of(view.source, Quantity::Sum(view.test.clone())));
        for part in runs.chain(handful.open.iter().flatten().cloned()) {
            total = total.plus(&part, &Ratio::ONE);
        }
        for (face, count) in &handful.less {
            total.constant = total.constant - face.number()? * Ratio::from(*count);
        }
        Ok(total.into())
    }

    pub fn size_of(&self, handful: &Handful) -> Flow<Amount> {
        let known = self.size(&handful.finite)? + handful.open.iter().flatten().count() as u64;
        let mut size = Amount::from(Ratio::from(known) - Ratio::from(count(&handful.less)));
        for View { source, test, recent } in handful.runs.iter().cloned() {
            let part = match recent {
                Some(rolls) => self.read_run(source, RunReading::Recent { rolls, test, faces: false })?.number().into(),
                None => Amount::of(source, Quantity::Count(test)),
            };
            size = size.plus(&part, &Ratio::ONE);
        }
        Ok(size)
    }

    pub fn size(&self, hand: &Hand) -> Flow<u64> {
        match hand {
            Hand::Known(members) => Ok(count(members)),
            Hand::Hidden(source) if let Source::Pool(pool) = &*self.sources()[*source] => Ok(pool.count),
            Hand::Union(parts) => parts.iter().map(|part| self.size(part)).sum(),
            Hand::Slice(_, _, taken) => Ok(*taken),
            Hand::Map(_, mapping) if let Some(size) = mapping.fixed_size() => Ok(size),
            Hand::Map(hand, mapping) if mapping.is_one_for_one() => self.size(hand),
            _ => Ok(self.observation(Reading::Size, vec![hand.clone()])?.number().as_i64().unwrap_or(0) as u64),
        }
    }

    pub fn members(&self, hand: &Hand) -> Flow<Arc<Members>> {
        Ok(self.observation(Reading::Members, vec![hand.clone()])?.members().clone())
    }

    /// The total of a run's latest roll, which may be a label.
    pub fn latest(&self, run: usize) -> Flow<Value> {
        Ok(Value::Plain(self.read_run(run, RunReading::Latest(None))?.members()[0].0.clone()))
    }

    /// With the faces of the latest few rolls in place of the views of them.
    pub fn without_recent(&self, handful: &Handful) -> Flow<Handful> {
        let mut handful = handful.clone();
        for View { source, test, recent } in std::mem::take(&mut handful.runs) {
            match recent {
                Some(rolls) => {
                    let recent = self.read_run(source, RunReading::Recent { rolls, test, faces: true })?;
                    handful.finite = handful.finite.with(recent.members().to_vec());
                }
                None => handful.runs.push(View { source, test, recent }),
            }
        }
        if handful.runs.is_empty() {
            handful.finite = handful.finite.less(&std::mem::take(&mut handful.less));
        }
        Ok(handful)
    }

    pub fn keep_end(&self, handful: &Handful, end: End, kept: u64) -> Flow<Handful> {
        let mut handful = self.without_recent(handful)?;
        for View { source, test, .. } in std::mem::take(&mut handful.runs) {
            let best = self.read_run(source, RunReading::Extreme(end, kept + count(&handful.less), test))?;
            handful.finite = handful.finite.with(best.members().to_vec());
        }
        let finite = handful.finite.less(&std::mem::take(&mut handful.less));
        let size = self.size(&finite)?;
        let taken = kept.min(size);
        handful.finite = finite.slice(size, if end == End::Highest { size - taken } else { 0 }, taken)?;
        if handful.open.is_empty() || size + handful.open.iter().flatten().count() as u64 <= kept {
            return Ok(handful);
        }
        let mut dice = self.sorted(&handful, end, kept)?;
        if end == End::Lowest {
            dice.reverse();
        }
        let known = dice.extract_if(.., |die| die.terms.is_empty()).map(|die| (Face::Number(die.constant), 1));
        let known = Handful::known(gather(known));
        Ok(Handful { open: Vec::from_iter((!dice.is_empty()).then_some(dice)), ..known })
    }

    pub fn filter(&self, handful: &Handful, test: &Test) -> Flow<Handful> {
        let both = |view: &View| View { test: view.test.and(test), ..view.clone() };
        let passing = |hand: &Hand| Hand::Filter(hand.clone().into(), test.clone()).settled();
        let finite = match &handful.finite {
            // What is then asked of the hidden dice is the same, whichever known ones stand beside them.
            Hand::Union(parts) if parts.iter().filter(|part| !matches!(part, Hand::Known(_))).count() == 1 => {
                parts.iter().try_fold(Handful::empty().finite, |all, part| passing(part).map(|it| all.joined(it)))?
            }
            hand => passing(hand)?,
        };
        let mut kept = Handful {
            finite,
            runs: handful.runs.iter().map(both).collect(),
            open: Vec::new(),
            less: test.passing(&handful.less)?,
        };
        for list in &handful.open {
            let mut passing = Vec::new();
            for die in list {
                if self.passes(test, &die.clone().into())? {
                    passing.push(die.clone());
                }
            }
            if !passing.is_empty() {
                kept.open.push(passing);
            }
        }
        Ok(kept)
    }

    /// So many dice of a handful without runs, from one end inwards.
    pub fn sorted(&self, handful: &Handful, end: End, count: u64) -> Flow<Vec<Amount>> {
        let mut finite = Vec::new();
        for (face, copies) in self.members(&handful.finite)?.iter().rev() {
            finite.extend(std::iter::repeat_n(
                Amount::from(face.plain_number()?),
                usize::try_from(count.min(*copies)).unwrap_or(usize::MAX),
            ));
        }
        let mut lists = [&handful.open[..], &[finite]].concat();
        if end == End::Highest {
            for list in &mut lists {
                list.reverse();
            }
        }
        let mut sorted = Vec::new();
        while (sorted.len() as u64) < count {
            let mut best: Option<(usize, &Amount)> = None;
            for (place, die) in lists.iter().enumerate().filter_map(|(place, list)| Some((place, list.last()?))) {
                let lead = best.map(|best| self.sign(&die.clone().minus(best.1))).transpose()?;
                if lead.is_none_or(|lead| if end == End::Highest { lead.is_gt() } else { lead.is_lt() }) {
                    best = Some((place, die));
                }
            }
            let Some((place, _)) = best else { break };
            sorted.extend(lists[place].pop());
        }
        Ok(sorted)
    }

    /// The least and greatest number that a die of the handful can show, where its pools tell.
    pub fn face_range(&self, handful: &Handful) -> Option<[Ratio; 2]> {
        let faces = self.faces(&handful.finite).filter(|_| handful.is_finite())?;
        let numbers =
            || faces.iter().filter_map(|face| face.plain_number().ok()).chain(faces.is_empty().then_some(Ratio::ZERO));
        Some([numbers().min()?, numbers().max()?])
    }
}
