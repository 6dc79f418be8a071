//! From the cases that have been found to an answer.

use std::sync::Arc;

use super::Encloser;
use super::statistics::Found;
use crate::dice::Face;
use crate::eval::core::Want;
use crate::eval::infer::{PARTS, Row, in_order, with_truths_as_numbers};
use crate::eval::model::{Cases, Flow, Value, World};
use crate::exact::{Interval, Odds, Ratio};
use crate::solve::solution::convert::solution;
use crate::solve::solution::{EnclosedDistribution, Enclosure, Outcome, Solution};
use crate::solve::walk::{is_stand_in, out_of_reach};

impl Encloser<'_> {
    /// `None` if its bounds are too far apart.
    pub fn solution(&self, cases: Cases, places: u32) -> Flow<Option<Solution>> {
        let found = Found::of(cases)?;
        let (share, widest) = (found.share(), Ratio::whole(10).pow(-1 - i64::from(places)));
        if Ratio::ONE - &share > widest {
            return Ok(None);
        }
        let cases = with_truths_as_numbers(self.walk(Want::Total).listed(found.cases.clone())?);
        let has_stand_ins = cases.outcomes().any(|case| is_stand_in(&case.value));
        if !(self.outright || has_stand_ins) && share == Ratio::ONE {
            return Ok(Some(solution(self.caller.interpreter.infer().tabulate(cases)?, Arc::default())));
        }
        if cases.outcomes().all(|case| matches!(case.value, Value::Plain(Face::Truth(_)))) {
            return Ok(Some(Solution::EnclosedChance(Enclosure::of(&found.chance_of_yes()?, places))));
        }
        let mut rows = Vec::new();
        if has_stand_ins {
            let mut sorted = Vec::from_iter(cases.chances());
            if sorted.len() > 1 {
                let mut keyed = sorted
                    .into_iter()
                    .map(|row| Ok((self.intervals.of(&row.0.value, &World::EMPTY)?, row)))
                    .collect::<Flow<Vec<_>>>()?;
                keyed.sort_by(|a, b| a.0.low.cmp(&b.0.low));
                // Two rows that cannot be told apart may be one.
                if keyed.windows(2).any(|pair| pair[0].0.high >= pair[1].0.low) {
                    return Ok(None);
                }
                sorted = keyed.into_iter().map(|(_, row)| row).collect();
            }
            for (case, chance) in sorted {
                let Some(outcome) = self.outcome(&case.value, &widest, places)? else { return Ok(None) };
                rows.push((outcome, chance * &share));
            }
        } else {
            let faces =
                cases.rows.into_iter().map(|(case, weight)| Ok((Row::Face(World::EMPTY.face(&case.value)?), weight)));
            for (row, chance) in in_order(Odds::distinct(faces.collect::<Flow<Vec<_>>>()?)).chances() {
                let Row::Face(face) = row else { unreachable!("there are no tails yet") };
                rows.push((
                    self.outcome(&Value::Plain(face.clone()), &widest, places)?.ok_or_else(out_of_reach)?,
                    chance * &share,
                ));
            }
        }
        if let ([(only, _)], true) = (&rows[..], share == Ratio::ONE) {
            return Ok(Some(Solution::Value(match only {
                Outcome::Number(number) if self.outright && !number.is_integer() => {
                    Outcome::Between(Enclosure::of(&Ratio::from(number).into(), places))
                }
                _ => only.clone(),
            })));
        }
        if share != Ratio::ONE {
            fold_tails(&mut rows);
        }
        Ok(Some(Solution::EnclosedDistribution(EnclosedDistribution::new(rows, places))))
    }

    fn outcome(&self, value: &Value, widest: &Ratio, places: u32) -> Flow<Option<Outcome>> {
        Ok(match value {
            Value::Plain(face) if face.is_symbolic() => return Err(out_of_reach()),
            Value::Plain(face) => Some(Outcome::of(face, &Arc::default())),
            Value::Tuple(parts) => parts
                .iter()
                .map(|part| self.outcome(part, widest, places))
                .collect::<Flow<Option<_>>>()?
                .map(Outcome::Tuple),
            _ => {
                let interval: Interval = self.intervals.of(value, &World::EMPTY)?;
                (interval.width() <= *widest).then(|| Outcome::Between(Enclosure::of(&interval, places)))
            }
        })
    }
}

/// The outermost numbers that have been found are not the last that there are, so thin ends become one row each.
fn fold_tails(rows: &mut Vec<(Outcome, Ratio)>) {
    let others = rows.split_off(rows.partition_point(|row| matches!(row.0, Outcome::Number(_))));
    let thin = Ratio::whole(2 * PARTS).inverse();
    for tail in [Outcome::AtMost, Outcome::AtLeast] {
        rows.reverse();
        let (mut mass, mut innermost) = (Ratio::ZERO, None);
        while let Some((Outcome::Number(number), chance)) =
            rows.pop_if(|row| matches!(row.0, Outcome::Number(_)) && &mass + &row.1 < thin)
        {
            (mass, innermost) = (mass + chance, Some(number));
        }
        rows.extend(innermost.map(|number| (tail(number), mass)));
    }
    rows.extend(others);
}
