//! Holds a formula against the numeric solver.

use super::has_no_answer;
use super::path::Cell;
use super::query::{Query, Table};
use crate::dice::Face;
use crate::eval::infer::{Row, Rows};
use crate::exact::{Letter, Ratio};
use crate::support::context::Effort;
use crate::support::error::{Cause, ErrorKind, Result, no_formula};
use crate::symbolic::region::Region;
use crate::symbolic::{Alphabet, Step};

/// The numeric solver is asked with symbols up to this.
pub const MOST_CHECKED: i64 = 200;
/// A value that takes it longer is passed over.
const FOR_A_CHECK: Effort = Effort { steps: 50_000, bytes: 1 << 24 };
/// An explanation names so many of those values.
const MOST_NAMED: usize = 8;

impl Query<'_> {
    /// Holds each cell against the numeric solver at its corners. One where that finds no answer loses its value.
    pub(super) fn check(self, cells: &mut [Cell<Table>], wholes: &[Ratio]) -> Result<Option<Step>> {
        let (counts, mut agreed) = (self.counts(), Vec::new());
        for Cell { region, value } in cells {
            let table = match &*value {
                Ok(table) => table,
                Err(error) if error.cause() == Some(Cause::Endless) && self.has_answer_in(region) => {
                    return Err(no_formula("it has an answer where no recurrence reaches"));
                }
                Err(_) => continue,
            };
            let (mut refusal, before) = (None, agreed.len());
            for point in region
                .corners(&counts)
                .into_iter()
                .filter(|point| point.iter().all(|it| it.1 <= Ratio::whole(MOST_CHECKED)))
            {
                if !self.are_whole(wholes, &point)? {
                    continue;
                }
                let numeric = || self.with(&point, |query| query.interpreter.rows(query.subject));
                let Some(numeric) = FOR_A_CHECK.attempt(numeric) else { continue };
                match numeric {
                    Ok((rows, _)) if self.at(table, &point)?.is_some_and(|own| Some(own) == self.at_rows(&rows)) => {
                        agreed.push(point)
                    }
                    Ok(_) => return Err(no_formula("what was derived does not agree with the numeric solver")),
                    Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                    Err(error) if has_no_answer(&error) || error.cause() == Some(Cause::Endless) => {
                        refusal = Some(error)
                    }
                    Err(_) => {}
                }
            }
            if let Some(refusal) = refusal.filter(|_| agreed.len() == before) {
                *value = Err(refusal);
            }
        }
        agreed.sort();
        Ok(agreement(&agreed, &self.interpreter.symbols.alphabet()).filter(|_| !counts.is_empty()))
    }

    /// `None` if it has no value there.
    pub(super) fn at(self, table: &Table, point: &[(Letter, Ratio)]) -> Result<Option<Table>> {
        let (alphabet, mut there) = (self.interpreter.symbols.alphabet(), Table::default());
        let at = |number: &Ratio| alphabet.value_if_any(number, point, self.interpreter.context);
        for (face, chance) in table {
            let (Some(chance), Some(face)) = (at(chance)?, with_numbers(face, &mut |it| at(it).ok()?)) else {
                return Ok(None);
            };
            *there.entry(face.member()).or_default() += chance;
        }
        there.retain(|_, chance| !chance.is_zero());
        Ok(Some(there))
    }

    fn at_rows(self, rows: &Rows) -> Option<Table> {
        let row =
            |(row, chance): (&Row, Ratio)| if let Row::Face(face) = row { Some((face.clone(), chance)) } else { None };
        self.at(&rows.odds.chances().map(row).collect::<Option<_>>()?, &[]).ok()?
    }

    fn has_answer_in(self, region: &Region) -> bool {
        let is_near = |point: &Vec<(Letter, Ratio)>| point.iter().all(|it| it.1.abs() <= Ratio::whole(MOST_CHECKED));
        let Some(point) = region.corners(&self.counts()).into_iter().rfind(is_near) else { return false };
        let numeric = || self.with(&point, |query| query.interpreter.rows(query.subject));
        FOR_A_CHECK.attempt(numeric).is_some_and(|rows| rows.is_ok())
    }

    fn are_whole(self, numbers: &[Ratio], point: &[(Letter, Ratio)]) -> Result<bool> {
        for number in numbers {
            let value = self.interpreter.symbols.alphabet().value_if_any(number, point, self.interpreter.context)?;
            if !value.is_some_and(|value| value.is_whole()) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Says where a formula has been checked, if anywhere.
fn agreement(points: &[Vec<(Letter, Ratio)>], alphabet: &Alphabet) -> Option<Step> {
    let together =
        |parts: Vec<String>| if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) };
    let names = together(points.first()?.iter().filter_map(|(letter, _)| alphabet.name(*letter).cloned()).collect());
    let values =
        points.iter().take(MOST_NAMED).map(|point| together(point.iter().map(|it| it.1.to_string()).collect()));
    let more = if points.len() > MOST_NAMED { " and more" } else { "" };
    Some(Step::say(format!("The numeric solver agrees at {names} = {}{more}.", Vec::from_iter(values).join(", "))))
}

fn with_numbers(face: &Face, change: &mut dyn FnMut(&Ratio) -> Option<Ratio>) -> Option<Face> {
    Some(match face {
        Face::Number(number) => Face::Number(change(number)?),
        Face::Tuple(parts) => Face::Tuple(parts.iter().map(|part| with_numbers(part, change)).collect::<Option<_>>()?),
        _ => face.clone(),
    })
}
