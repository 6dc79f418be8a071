//! From a query's cases to the rows of its answer. An unbounded total gets exact rows, and one for all the rest.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Inference;
use crate::chain::{Split, Tail};
use crate::dice::Face;
use crate::eval::model::{Case, Cases, Flow, Halt, Reply, Value};
use crate::exact::{Odds, Ratio, Weight};
use crate::support::error::ErrorKind;

/// Rows go on until less than one part in this many is left.
pub const PARTS: i64 = 1_000_000_000;
/// Where chances are formulas there is no telling how much is left, so a tail starts after this many rows.
const FORMULA_ROWS: usize = 10;

/// A table that would take more room is worked out row by row, as it is read.
const LISTED_BYTES: u128 = 8 << 20;

/// Numbers come first, between their tails.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Row {
    AtMost(Ratio),
    Face(Face),
    AtLeast(Ratio),
    /// The real numbers from the first up to the second.
    Stretch(Ratio, Ratio),
}

pub struct Rows {
    pub odds: Odds<Row>,
    /// The mean and the variance, where there are tails.
    pub moments: Option<[Ratio; 2]>,
    /// The finer rows of a table that is too long to list. `odds` then has one row for them all.
    pub unlisted: Option<Arc<Tail>>,
}

impl Rows {
    pub fn of(odds: Odds<Row>, moments: Option<[Ratio; 2]>) -> Rows {
        Rows { odds, moments, unlisted: None }
    }

    fn with_tail(tail: Tail, moments: Option<[Ratio; 2]>) -> Rows {
        if tail.listed_bytes() > LISTED_BYTES {
            let odds = Odds::certain(Row::AtLeast(tail.totals[0].clone()));
            return Rows { odds, moments, unlisted: Some(tail.into()) };
        }
        let weights = tail.listed().into_iter().map(|mass| mass.numerator);
        Rows::of(Odds::distinct(Row::of_tail(&tail).zip(weights)), moments)
    }
}

impl Row {
    pub fn number(&self) -> Option<&Ratio> {
        if let Row::Face(Face::Number(number)) = self { Some(number) } else { None }
    }

    pub fn is_symbolic(&self) -> bool {
        matches!(self, Row::Face(face) if face.is_symbolic())
    }

    pub fn of_tail(tail: &Tail) -> impl Iterator<Item = Row> {
        let (last, others) = tail.totals.split_last().expect("a tail has rows");
        others.iter().map(|total| Row::Face(Face::Number(total.clone()))).chain([Row::AtLeast(last.clone())])
    }
}

impl Inference<'_> {
    pub fn tabulate(&self, mut cases: Cases) -> Flow<Rows> {
        if cases.outcomes().any(|case| matches!(case.value, Value::Tuple(_))) {
            cases = self.read(cases, &mut |value, world| world.listed(value))?.map(|it| it.world.tidy(it.value, 0));
        }
        cases = with_one_zero(with_truths_as_numbers(cases));
        if !cases.are_listed() {
            cases = self.read(cases, &mut |value, world| match value {
                Value::Open(amount) => Ok(world.linear(amount)?.into()),
                _ => Ok(value.clone()),
            })?;
            cases = self.finite_where_bounded(cases)?;
        }
        let mut tails = [false; 2];
        for case in cases.outcomes().filter(|case| matches!(case.value, Value::Open(_))) {
            let bounds = self.bounds(&case.value.amount()?, &case.world)?;
            tails = [0, 1].map(|end| tails[end] || bounds[end].is_none());
        }
        if tails == [false; 2] {
            let face = |value| {
                if let Value::Plain(face) = value { Row::Face(face) } else { unreachable!("queries are totalled") }
            };
            return Ok(Rows::of(in_order(cases.relabel(|case| face(case.value))), None));
        }
        let numeric = Odds::distinct(cases.rows.iter().filter(|row| row.0.value.is_numeric()).cloned());
        let branches = |case: &Case| case.value.sources().iter().any(|&source| case.world.branching(source).is_some());
        let is_branching = numeric.outcomes().any(branches);
        let (mut middle, mut reach, mut moments) = (Ratio::ZERO, Ratio::whole(16), None);
        match self.mean_power(&numeric, 1).and_then(|mean| Ok([mean, self.variance(&numeric)?])) {
            // They are infinite, but the rows are not.
            Err(Halt::Fail(error)) if is_branching && error.kind() == ErrorKind::NoAnswer => {}
            found => {
                let [mean, variance] = found?;
                moments = (numeric.rows.len() == cases.rows.len()).then_some([mean.clone(), variance.clone()]);
                if let Some(floor) = mean.floor().filter(|_| variance.is_number()) {
                    (middle, reach) = (floor, Ratio::whole(8) * spread(&variance));
                    if tails == [false, true]
                        && moments.is_some()
                        && !is_branching
                        && let goal = &mean + Ratio::whole(2) * spread(&variance)
                        && let Some(tail) = Tail::new(&self.mixture(numeric)?, PARTS, &goal, self.context)?
                    {
                        return Ok(Rows::with_tail(tail, moments));
                    }
                }
            }
        }
        loop {
            let window = [tails[0].then(|| &middle - &reach), tails[1].then(|| &middle + &reach)];
            let rows = self.observe(cases.clone(), &mut |value, world| {
                if !value.is_numeric() {
                    return Ok(Row::Face(world.face(value)?));
                }
                Ok(match world.place(&value.amount()?, &Split::Window(window.clone()))? {
                    Reply::Below => Row::AtMost(Ratio::ZERO),
                    Reply::Above => Row::AtLeast(Ratio::ZERO),
                    within => Row::Face(Face::Number(within.number())),
                })
            })?;
            if let Some(odds) = with_tails(in_order(rows), tails) {
                return Ok(Rows::of(odds, moments));
            }
            reach = &reach + &reach;
        }
    }
}

/// Where a value, or a part of a tuple, is sometimes a number, its yes and no are the numbers 1 and 0.
pub fn with_truths_as_numbers(cases: Cases) -> Cases {
    /// Calls `change` on each innermost part, with its path through the tuples.
    fn changed(face: &Face, path: &mut Vec<usize>, change: &mut impl FnMut(&Face, &[usize]) -> Face) -> Face {
        let Face::Tuple(parts) = face else { return change(face, path) };
        let part = |(place, part)| {
            path.push(place);
            let part = changed(part, path, change);
            path.pop();
            part
        };
        Face::Tuple(parts.iter().enumerate().map(part).collect())
    }
    if cases.outcomes().all(|case| case.value.is_numeric()) {
        return cases;
    }
    let mut numeric: FxHashSet<Vec<usize>> = FxHashSet::default();
    for case in cases.outcomes() {
        let face = if let Value::Plain(face) = &case.value { face } else { &Face::Number(Ratio::ZERO) };
        changed(face, &mut Vec::new(), &mut |part, path| {
            if matches!(part, Face::Number(_)) && !numeric.contains(path) {
                numeric.insert(path.to_vec());
            }
            part.clone()
        });
    }
    cases.map(|case| {
        let Value::Plain(face) = &case.value else { return case };
        let mut change =
            |part: &Face, path: &[usize]| if numeric.contains(path) { part.member() } else { part.clone() };
        Value::Plain(changed(face, &mut Vec::new(), &mut change)).within(&case.world)
    })
}

/// Beside a tuple of zeros, the number 0 is that tuple.
fn with_one_zero(cases: Cases) -> Cases {
    let is_zeros = |case: &&Case| matches!(&case.value, Value::Plain(face @ Face::Tuple(_)) if face.is_zero());
    let Some(zeros) = cases.outcomes().find(is_zeros).cloned() else { return cases };
    cases.map(|case| if case.value.is_zero() { zeros.clone() } else { case })
}

/// The least power of two whose square is the variance or more.
fn spread(variance: &Ratio) -> Ratio {
    let bits = variance.numerator().bits() as i64 - variance.denominator().bits() as i64;
    let mut powers = (bits / 2 - 2..).map(|exponent| Ratio::whole(2).pow(exponent));
    powers.find(|power| power.pow(2) >= *variance).expect("powers of two have no bound")
}

pub fn in_order(mut odds: Odds<Row>) -> Odds<Row> {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Key {
        Least,
        Number(Ratio),
        Most,
        Truth(bool),
        Label(String, String),
        Tuple(Vec<Key>),
    }
    fn key(face: &Face) -> Key {
        match face {
            Face::Number(number) => Key::Number(number.clone()),
            Face::Truth(truth) => Key::Truth(*truth),
            Face::Label(label) => Key::Label(label.to_lowercase(), label.to_string()),
            Face::Tuple(parts) => Key::Tuple(parts.iter().map(key).collect()),
            Face::List(members) | Face::Table(members) => Key::Tuple(members.iter().map(key).collect()),
        }
    }
    odds.rows.sort_by_cached_key(|row| match &row.0 {
        Row::AtMost(_) => Key::Least,
        Row::Face(face) => key(face),
        Row::AtLeast(_) => Key::Most,
        Row::Stretch(start, _) => Key::Number(start.clone()),
    });
    odds
}

/// Folds as many rows into each tail as leaves it small enough, and names it after the last of them.
/// `None` if not even one can be, so that the window was too narrow.
fn with_tails(mut odds: Odds<Row>, tails: [bool; 2]) -> Option<Odds<Row>> {
    let is_number =
        |row: &(Row, Weight)| matches!(row.0, Row::AtMost(_) | Row::Face(Face::Number(_)) | Row::AtLeast(_));
    let others: Vec<_> = odds.rows.drain(odds.rows.partition_point(is_number)..).collect();
    let is_symbolic = odds.rows.iter().any(|row| row.1.last_letter().is_some());
    let parts = Weight::Small(PARTS * tails.iter().filter(|&&tail| tail).count() as i64);
    for end in [0, 1] {
        odds.rows.reverse();
        if !tails[end] {
            continue;
        }
        let (mut tail, mut first) = (odds.rows.pop()?.1, None);
        let kept = FORMULA_ROWS + usize::from(end == 0 && tails[1]) * FORMULA_ROWS;
        while let Some((Row::Face(Face::Number(number)), weight)) = odds.rows.last() {
            let more = &tail + weight;
            let is_full =
                if is_symbolic { odds.rows.len() <= kept } else { !(&more * &parts - &odds.total).is_negative() };
            if is_full {
                break;
            }
            (tail, first) = (more, Some(number.clone()));
            odds.rows.pop();
        }
        odds.rows.push((if end == 0 { Row::AtMost(first?) } else { Row::AtLeast(first?) }, tail));
    }
    odds.rows.extend(others);
    Some(odds)
}
