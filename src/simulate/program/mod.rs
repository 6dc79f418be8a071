//! Simulates programs straight from their syntax tree, with numbers and handfuls of its own.

#[cfg(test)]
pub(crate) mod census;
mod dice;
mod expressions;
mod functions;
mod lists;
mod measure;
mod modifiers;
mod number;
mod randomness;
mod reals;
mod roll;
mod sampler;
mod simulation;
mod table;
mod tally;
mod value;
mod words;

pub use roll::{Roll, Throw, Thrown};
pub use simulation::Simulation;

use self::lists::SETTLING;
use self::randomness::{ExactStatistics, Random};
use self::sampler::Sampler;
use self::table::{Known, PATIENCE, Play, Randomness, Table, TrialEnd};
use self::tally::Tally;
use self::value::Value;
use crate::program::Program;
use crate::simulate::Trials;
use crate::solve::solution::Outcome;
use crate::support::context::Context;
use crate::support::error::{Error, Result};
use crate::syntax::tree::{Expr, Function, Listing, Query};

/// A query at one point of its sweep.
struct Point<'a> {
    query: &'a Query,
    known: Known<'a>,
    heading: Heading,
}

#[derive(Clone, Debug)]
struct Heading {
    query: usize,
    text: String,
    label: Option<String>,
    sweep: Vec<(String, Outcome)>,
}

impl Program {
    /// Estimates every query by rolling dice, in the order of [`answer`](Program::answer)'s results.
    /// Symbols need their values from [`at`](Program::at).
    ///
    /// ```
    /// use oddsmith::{Context, Program, Trials};
    /// let program = Program::parse("2d20kh1 + 5 >= 15")?;
    /// let hit = program.simulate(Trials::new(10_000).seed(1), &Context::new())?[0].estimate().unwrap();
    /// assert!((hit.value - 319.0 / 400.0).abs() < 0.02);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn simulate(&self, trials: Trials, context: &Context) -> Result<Vec<Simulation>> {
        let exact = ExactStatistics::new(self, context);
        let mut simulations = Vec::new();
        for Point { query, known, heading } in self.points(&exact, context)? {
            let trials = trials.stream(simulations.len() as u64);
            let mut sampler = Sampler {
                program: self,
                context,
                exact: &exact,
                trials,
                notes: Vec::new(),
                lengths: Default::default(),
            };
            let (tally, measured) = if sampler::rolls(&self.tree, query) {
                (sampler.tally(&query.subject, query.given.as_ref(), &known, trials)?, None)
            } else {
                let (certain, measured) = sampler.measure(query, &known)?;
                let outcomes = Vec::from_iter(certain.map(|face| (face, trials.count())));
                (Tally { outcomes, cut_off: 0 }, measured)
            };
            let mut notes = sampler.notes;
            if self.tree.roots().flat_map(Expr::all).any(|expr| expr.function() == Some(Function::Stops)) {
                notes.push(format!(
                    "`stops` takes what has not ended after {PATIENCE} steps to go on for ever, so it errs low"
                ));
            }
            if self.tree.roots().flat_map(Expr::all).any(|expr| expr.listing() == Some(Listing::Stationary)) {
                notes.push(format!(
                    "`stationary` is estimated after {SETTLING} steps or more, which a slow chain may need more than"
                ));
            }
            if exact.were_used() {
                notes.push("the statistics that the rolls depend on were taken from the exact side".into());
            }
            simulations.push(Simulation::new(heading, &tally, measured, notes));
        }
        Ok(simulations)
    }

    fn points<'a>(&'a self, statistics: &ExactStatistics<'a>, context: &'a Context) -> Result<Vec<Point<'a>>> {
        self.check_can_roll()?;
        // The values of a sweep hold no rolls.
        let mut rng = Trials::new(0).rng();
        let mut table = Table::new(self, context, &Vec::new(), Random { rng: &mut rng, statistics });
        let mut points = Vec::new();
        for (index, query) in self.tree.queries.iter().enumerate() {
            let sweep = sweep(&mut table, query).map_err(|halt| match halt {
                TrialEnd::Error(error) => error,
                TrialEnd::CutOff => Error::limit("this `for` has too many values to simulate").at(query.span),
            })?;
            for known in sweep {
                context.check()?;
                let named = |(variable, value): &(usize, Value<'a>)| {
                    Ok((self.tree.variables[*variable].name.clone(), value.total()?.outcome()))
                };
                let text = self.source[query.span.start..query.span.end].to_string();
                let heading = Heading {
                    query: index,
                    text,
                    label: query.label.clone(),
                    sweep: known.iter().map(named).collect::<Result<_>>()?,
                };
                points.push(Point { query, known, heading });
            }
        }
        Ok(points)
    }
}

/// Every combination of the query's `for` variables, the first changing slowest.
fn sweep<'a>(table: &mut Table<'a, impl Randomness<'a>>, query: &'a Query) -> Play<Vec<Known<'a>>> {
    table.restart();
    let mut points = vec![Known::new()];
    for sweep in &query.sweeps {
        for known in std::mem::take(&mut points) {
            table.know(&known);
            for entry in &sweep.values {
                for value in table.stretch(entry)?.faces() {
                    table.spend(10 + known.len() as u64)?;
                    points.push([&known[..], &[(sweep.variable, Value::One(value))]].concat());
                }
            }
        }
    }
    Ok(points)
}
