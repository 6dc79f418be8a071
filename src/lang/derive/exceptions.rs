//! The single values of a symbol at which a query's formula fails although the query has an answer: a pole, as a
//! geometric sum has at ratio 1, or a weight that vanishes and has cancelled. Each becomes a piece of the formula.

use std::cmp::Ordering;

use indexmap::IndexSet;

use super::confirm::has_no_answer;
use crate::context::Context;
use crate::dice::Face;
use crate::error::Result;
use crate::exact::{Letter, Odds, Ratio, Weight};
use crate::lang::infer::{Row, Rows};
use crate::lang::model::Findings;
use crate::order::Order;
use crate::symbolic::{Alphabet, Condition, Root};

/// A count is not tried beyond this, where the numeric solver could take longer than the formula has.
const MOST_COUNT: i64 = 400;
/// Two formulas in a count are compared at so many values of it, from each place where one may change course.
const SAMPLES: i64 = 4;
const MOST_POINTS: usize = 1000;

/// Answers the query with values for some symbols, and adds the letters that it needs to the alphabet.
pub type Solver<'a> = &'a dyn Fn(&[Root], &mut Alphabet) -> Result<Rows>;

pub struct Exceptions<'a> {
    /// The program's symbols are the letters below this.
    pub symbols: Letter,
    pub solver: Solver<'a>,
    pub context: &'a Context,
}

impl Exceptions<'_> {
    /// The rows with their exceptions. The alphabet gets their range.
    pub fn added_to(&self, rows: Rows, findings: &Findings, alphabet: &mut Alphabet) -> Result<Rows> {
        alphabet.restrict(findings.provisos.iter());
        // Only a chain or a recurrence divides by weights without saying so.
        let divides = !findings.steps().is_empty();
        let vanishing = findings.provisos.iter().filter(|it| divides || it.is_divisor());
        let suspects = vanishing.flat_map(|it| alphabet.roots(it.value.top())).collect();
        self.with_pieces(rows, suspects, &[], alphabet)
    }

    fn with_pieces(
        &self,
        rows: Rows,
        mut suspects: Vec<Root>,
        fixed: &[Root],
        alphabet: &mut Alphabet,
    ) -> Result<Rows> {
        let has_letters = |(row, weight): &(Row, Weight)| {
            weight.last_letter().is_some() || row.number().is_some_and(|number| !number.is_number())
        };
        if suspects.is_empty() && !rows.odds.rows.iter().any(has_letters) {
            return Ok(rows);
        }
        let general = quantities(&rows, &rows).unwrap_or_default();
        let poles = rows.odds.only().map_or_else(|| alphabet.roots(&rows.odds.total), |_| vec![]);
        suspects.extend(poles.into_iter().chain(general.iter().flat_map(|it| alphabet.poles(it, &rows.odds.total))));
        for divisor in general.iter().flat_map(|it| alphabet.hidden_divisors(it)) {
            for count in [3, 4].map(Ratio::whole) {
                let counts = Vec::from_iter(alphabet.counts().map(|letter| (letter, count.clone())));
                suspects.extend(
                    alphabet
                        .value_if_any(&divisor, &counts, self.context)?
                        .iter()
                        .flat_map(|it| alphabet.roots(it.top())),
                );
            }
        }
        suspects.retain(|root| !general.is_empty() && self.is_possible(root, fixed, alphabet));
        suspects.order();
        suspects.dedup();
        let mut pieced = general.clone();
        for root in suspects.into_iter().rev() {
            let fixed = [fixed, std::slice::from_ref(&root)].concat();
            let there = match (self.solver)(&fixed, alphabet) {
                Err(error) if has_no_answer(error.kind()) => continue,
                there => self.with_pieces(there?, vec![], &fixed, alphabet)?,
            };
            let condition = Condition::new(&(Ratio::letter(root.symbol) - &root.value), Ordering::Equal);
            for (place, wanted) in quantities(&rows, &there).into_iter().flatten().enumerate() {
                if !self.agrees(&general[place], &wanted, &root, alphabet)? {
                    pieced[place] = alphabet.choice(condition.clone(), wanted, pieced[place].clone());
                }
            }
        }
        Ok(if pieced == general { rows } else { with_quantities(rows, pieced) })
    }

    fn is_possible(&self, root: &Root, fixed: &[Root], alphabet: &Alphabet) -> bool {
        let is_small = root.value.as_i64().is_some_and(|count| (0..=MOST_COUNT).contains(&count));
        root.symbol < self.symbols
            && fixed.iter().all(|it| it.symbol != root.symbol)
            && alphabet.admits(&Vec::from_iter(fixed.iter().chain([root]).map(|it| (it.symbol, it.value.clone()))))
            && (is_small || !root.value.is_number() || alphabet.is_continuous(root.symbol))
    }

    /// Whether `formula` comes to `wanted` at the root. Powers of a count have no one form, so counts are sampled.
    fn agrees(&self, formula: &Ratio, wanted: &Ratio, root: &Root, alphabet: &Alphabet) -> Result<bool> {
        let counts = alphabet.counts().filter(|&it| it < self.symbols && it != root.symbol);
        let mut starts = if counts.clone().next().is_some() { alphabet.turning_points() } else { vec![] };
        starts.push(Ratio::ZERO);
        let samples = IndexSet::<Ratio>::from_iter(
            starts.iter().flat_map(|start| (0..SAMPLES).map(move |step| start + Ratio::whole(step))),
        );
        let mut points = vec![Vec::new()];
        for letter in counts {
            let longer = |point: &Vec<(Letter, Ratio)>| {
                Vec::from_iter(samples.iter().map(|it| [&point[..], &[(letter, it.clone())]].concat()))
            };
            points = points.iter().flat_map(longer).take(MOST_POINTS).collect();
        }
        for mut values in points {
            let at = |ratio, values: &[(Letter, Ratio)]| alphabet.value_if_any(ratio, values, self.context);
            let (Some(wanted), Some(value)) = (at(wanted, &values)?, at(&root.value, &values)?) else { continue };
            values.push((root.symbol, value));
            if alphabet.admits(&values) && at(formula, &values)? != Some(wanted) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// What `rows` say, laid out like `pattern`: the one value, or each row's chance and then the moments that it has.
/// `None` if they do not fit, as rows that are headed by formulas do not.
fn quantities(pattern: &Rows, rows: &Rows) -> Option<Vec<Ratio>> {
    let mean = |power| rows.odds.chances().map(|it| Some(it.0.number()?.pow(power) * it.1)).sum::<Option<Ratio>>();
    // A certain value may be told as several, of which one has the chance 1.
    if pattern.odds.only().and_then(Row::number).is_some() {
        return Some(vec![mean(1)?]);
    }
    if pattern.odds.outcomes().any(Row::is_symbolic) {
        return None;
    }
    let holds = |heading: &Row, row: &Row| match (heading, row) {
        (Row::AtLeast(least), Row::AtLeast(it) | Row::Face(Face::Number(it))) => it >= least,
        (Row::AtMost(most), Row::AtMost(it) | Row::Face(Face::Number(it))) => it <= most,
        (Row::Face(heading), Row::Face(face)) => heading.member() == face.member(),
        _ => false,
    };
    let headings: IndexSet<&Row> = pattern.odds.outcomes().collect();
    let mut quantities = vec![Ratio::ZERO; headings.len()];
    for (row, chance) in rows.odds.chances() {
        let place = headings.get_index_of(row).or_else(|| headings.iter().position(|heading| holds(heading, row)))?;
        quantities[place] = &quantities[place] + chance;
    }
    if pattern.moments.is_some() {
        quantities.extend(rows.moments.clone().or_else(|| Some([mean(1)?, mean(2)? - mean(1)?.pow(2)]))?);
    }
    Some(quantities)
}

fn with_quantities(Rows { odds, moments, .. }: Rows, mut quantities: Vec<Ratio>) -> Rows {
    if odds.only().and_then(Row::number).is_some() {
        return Rows::of(Odds::certain(Row::Face(Face::Number(quantities.remove(0)))), moments);
    }
    let moments = quantities.split_off(odds.rows.len()).try_into().ok();
    quantities.pop();
    Rows::of(Odds::with_rest(odds.outcomes().cloned(), quantities), moments)
}
