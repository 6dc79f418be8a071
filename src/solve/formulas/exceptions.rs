//! The single values of a symbol at which a query's formula fails although the query has an answer: a pole, as a
//! geometric sum has at ratio 1, or a weight that vanishes and has cancelled. Each becomes a piece of the formula.

use std::cmp::Ordering;

use indexmap::IndexSet;

use super::check::MOST_CHECKED;
use crate::dice::Face;
use crate::eval::infer::{Row, Rows, in_order};
use crate::eval::model::Findings;
use crate::exact::{Letter, Odds, Ratio, Weight};
use crate::support::context::{Context, Effort};
use crate::support::error::{Error, Result, no_formula};
use crate::symbolic::{Alphabet, Condition, Root};

/// The numeric solver may take far longer at a count than the formula has. The formula is then refused.
const FOR_A_ROOT: Effort = Effort { steps: 1_000_000, bytes: 1 << 28 };
/// Two formulas in a count are compared at so many values of it, from each place where one may change course.
const SAMPLES: i64 = 4;
const MOST_POINTS: usize = 1000;

/// Answers the query with values for some symbols, and adds the letters that it needs to the alphabet.
pub type Solver<'a> = &'a dyn Fn(&[Root], &mut Alphabet) -> Result<(Rows, Findings)>;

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
        let mut suspects = Vec::new();
        for proviso in vanishing {
            // The end of a range is no weight, so it is looked at only where that is cheap.
            let is_suspect = |root: &Root| proviso.as_count().is_none() || root.value.as_i64() <= Some(MOST_CHECKED);
            suspects.extend(alphabet.roots(proviso.value.numerator()).into_iter().filter(is_suspect));
        }
        self.with_pieces(rows, suspects, &[], alphabet)
    }

    fn with_pieces(
        &self,
        mut rows: Rows,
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
        let mut general = quantities(&rows, &rows).unwrap_or_default();
        let poles = rows.odds.only().map_or_else(|| alphabet.roots(&rows.odds.total), |_| vec![]);
        suspects.extend(poles.into_iter().chain(general.iter().flat_map(|it| alphabet.poles(it, &rows.odds.total))));
        for divisor in general.iter().flat_map(|it| alphabet.hidden_divisors(it)) {
            for count in [3, 4].map(Ratio::whole) {
                let counts = Vec::from_iter(alphabet.counts().map(|letter| (letter, count.clone())));
                suspects.extend(
                    alphabet
                        .value_if_any(&divisor, &counts, self.context)?
                        .iter()
                        .flat_map(|it| alphabet.roots(it.numerator())),
                );
            }
        }
        suspects.retain(|root| !general.is_empty() && self.is_possible(root, fixed, alphabet));
        suspects.sort();
        suspects.dedup();
        let mut pieced = general.clone();
        for root in suspects.into_iter().rev() {
            let fixed = [fixed, std::slice::from_ref(&root)].concat();
            let there = FOR_A_ROOT.attempt(|| (self.solver)(&fixed, alphabet));
            let (there, findings) = match there.ok_or_else(unchecked)? {
                Err(error) if error.wants_numbers() => {
                    self.hold_against_numbers(&rows, &general, &fixed, alphabet)?;
                    continue;
                }
                Err(error) if !error.is_over_budget() => continue,
                there => there?,
            };
            let there = self.with_pieces(there, vec![], &fixed, alphabet)?;
            // An outcome may come up at this root alone.
            let is_table = rows.odds.only().and_then(Row::number).is_none();
            for row in there.odds.outcomes().filter(|it| is_table && matches!(it, Row::Face(_)) && !it.is_symbolic()) {
                if !rows.odds.outcomes().any(|heading| holds(heading, row)) {
                    rows.odds.rows.insert(0, (row.clone(), Weight::ZERO));
                    [&mut general, &mut pieced].into_iter().for_each(|it| it.insert(0, Ratio::ZERO));
                }
            }
            let further = alphabet.further_bounds(findings.provisos.iter(), &fixed);
            let condition = Condition::new(&(Ratio::letter(root.symbol) - &root.value), Ordering::Equal);
            for (place, wanted) in quantities(&rows, &there).into_iter().flatten().enumerate() {
                if !self.agrees(&general[place], &wanted, &root, &further, alphabet)? {
                    // The piece has a range of its own, beyond which it says nothing.
                    let within =
                        |wanted, bound: &Condition| alphabet.choice(bound.clone(), wanted, pieced[place].clone());
                    let wanted = further.iter().fold(wanted, within);
                    pieced[place] = alphabet.choice(condition.clone(), wanted, pieced[place].clone());
                }
            }
        }
        if pieced != general {
            return Ok(with_quantities(rows, pieced));
        }
        rows.odds.rows.retain(|row| !row.1.is_zero());
        Ok(rows)
    }

    /// Where no piece can be derived for these values, the formula must not be seen to need one.
    fn hold_against_numbers(
        &self,
        rows: &Rows,
        general: &[Ratio],
        fixed: &[Root],
        alphabet: &mut Alphabet,
    ) -> Result<()> {
        let is_open = |&letter: &Letter| letter < self.symbols && fixed.iter().all(|root| root.symbol != letter);
        let counts = Vec::from_iter(alphabet.counts().filter(is_open));
        for count in (0..SAMPLES).filter(|_| !counts.is_empty()) {
            let samples = counts.iter().map(|&symbol| Root { symbol, value: Ratio::whole(count) });
            let roots = Vec::from_iter(fixed.iter().cloned().chain(samples));
            let values = Vec::from_iter(roots.iter().map(|root| (root.symbol, root.value.clone())));
            if !alphabet.admits(&values) || !fixed.iter().all(|root| root.value.is_number()) {
                continue;
            }
            let there = match (self.solver)(&roots, alphabet) {
                Err(error) if !error.is_over_budget() => continue,
                there => there?.0,
            };
            for (formula, wanted) in general.iter().zip(quantities(rows, &there).into_iter().flatten()) {
                if wanted.is_number()
                    && alphabet.value_if_any(formula, &values, self.context)?.is_some_and(|it| it != wanted)
                {
                    return Err(unchecked());
                }
            }
        }
        Ok(())
    }

    fn is_possible(&self, root: &Root, fixed: &[Root], alphabet: &Alphabet) -> bool {
        let is_count = root.value.is_whole() && !root.value.is_negative();
        root.symbol < self.symbols
            && fixed.iter().all(|it| it.symbol != root.symbol)
            && alphabet.admits(&Vec::from_iter(fixed.iter().chain([root]).map(|it| (it.symbol, it.value.clone()))))
            && (is_count || !root.value.is_number() || alphabet.is_continuous(root.symbol))
    }

    /// Whether `formula` comes to `wanted` at the root. Powers of a count have no one form, so counts are sampled.
    fn agrees(
        &self,
        formula: &Ratio,
        wanted: &Ratio,
        root: &Root,
        within: &[Condition],
        alphabet: &Alphabet,
    ) -> Result<bool> {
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
            let mut is_claimed = alphabet.admits(&values);
            for bound in within {
                is_claimed &= at(&bound.subject, &values)?.is_none_or(|it| !it.is_number() || bound.admits(&it));
            }
            if is_claimed && at(formula, &values)? != Some(wanted) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn unchecked() -> Error {
    no_formula("it needs a piece of its own where a factor is 0, and that is out of reach")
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

fn holds(heading: &Row, row: &Row) -> bool {
    match (heading, row) {
        (Row::AtLeast(least), Row::AtLeast(it) | Row::Face(Face::Number(it))) => it >= least,
        (Row::AtMost(most), Row::AtMost(it) | Row::Face(Face::Number(it))) => it <= most,
        (Row::Face(heading), Row::Face(face)) => heading.member() == face.member(),
        _ => false,
    }
}

fn with_quantities(Rows { odds, moments, .. }: Rows, mut quantities: Vec<Ratio>) -> Rows {
    if odds.only().and_then(Row::number).is_some() {
        return Rows::of(Odds::certain(Row::Face(Face::Number(quantities.remove(0)))), moments);
    }
    let moments = quantities.split_off(odds.rows.len()).try_into().ok();
    quantities.pop();
    Rows::of(in_order(Odds::with_rest(odds.outcomes().cloned(), quantities)), moments)
}
