//! A measure of a grid, at each of its sizes.

use super::Job;
use super::measure::{check_trials, curve_points, explained, p_axis, patiently, proven};
use super::puzzle::Puzzle;
use crate::puzzles::reliability::{Law, Reliability};
use crate::report::draft::Sample;
use crate::report::{Axis, Cell, Grid, Key, Measure, Question, Value};
use crate::{Error, Fraction, Remedy, Result, Trials};

/// The default, and the most that an approximate threshold has: floating point proves this many.
const THRESHOLD_PLACES: u32 = 10;

/// One part of the work: a size, or for importance a value of p.
struct Task<'a> {
    puzzle: Puzzle,
    measure: Measure,
    /// The size, where there are several.
    at: Vec<Key>,
    job: Job<'a>,
}

pub fn answer(grid: &Grid, measure: &Measure, job: Job) -> Result<()> {
    let puzzles = Puzzle::all(grid, measure, job.wishes)?;
    let mut question = question(&puzzles, measure, job)?;
    let (mut tasks, mut names) = (Vec::new(), Vec::new());
    if let Measure::Importance(ps) = measure {
        question.floor = puzzles[0].picture(job.context)?;
        for p in ps {
            let measure = Measure::Importance(vec![p.clone()]);
            tasks.push(Task { puzzle: puzzles[0].clone(), measure, at: Vec::new(), job });
            names.push(format!("p={p}"));
        }
    } else {
        for (puzzle, size) in puzzles.iter().zip(Puzzle::keys(&puzzles)) {
            names.push(format!("size={size}"));
            let at = if puzzles.len() > 1 { vec![size] } else { Vec::new() };
            tasks.push(Task { puzzle: puzzle.clone(), measure: measure.clone(), at, job });
        }
    }
    job.ask(question, names);
    let parts = || tasks.iter().enumerate();
    job.both_ways(
        &|| {
            parts()
                .try_for_each(|(part, task)| job.solved(part, task.solve().map_err(|error| explained(error, "grids"))))
        },
        &|trials| parts().try_for_each(|(part, task)| job.simulated(part, task.simulate(trials))),
    )
}

fn question(puzzles: &[Puzzle], measure: &Measure, job: Job) -> Result<Question> {
    let (goal, part) = (puzzles[0].goal(), puzzles[0].part());
    let (setting, law) = (Puzzle::setting(puzzles), puzzles[0].law());
    let (text, mut axes, reading) = match measure {
        Measure::Chances(ps) => (format!("chance to {goal}"), vec![p_axis(ps)], setting + &law),
        Measure::Polynomial => (format!("chance to {goal}"), vec![], setting + &law),
        Measure::Threshold => ("p at which the chance is 1/2".into(), vec![], setting + &law),
        Measure::Importance(ps) => {
            ("importance".into(), vec![p_axis(ps), Axis::new("row"), Axis::new("column")], setting + &law)
        }
        Measure::Counts => (format!("ways to {goal}"), vec![Axis::new(format!("open {part}s"))], setting),
        Measure::Total => (format!("ways to {goal}"), vec![], format!("{setting}, over all sets of open {part}s")),
        Measure::Cuts(..) => return Err(no_cuts()),
    };
    if puzzles.len() > 1 {
        axes.insert(0, Axis { is_compared: true, ..Axis::new("size") });
    }
    check_trials(measure, job)?;
    Ok(Question { reading: Some(reading), ..Question::new(text, axes) })
}

fn no_cuts() -> Error {
    Error::bad_input("cuts are found for networks, and not for grids")
}

impl Task<'_> {
    /// The cells, unless they are forecast to take longer than the wishes allow.
    fn solve(&self) -> Result<Vec<Cell>> {
        let Job { wishes, draft, context } = self.job;
        let network = self.puzzle.reliability(context)?;
        let quicker = if network.law == Law::ShareShut { Remedy::Independent } else { Remedy::Approximate };
        let cells = patiently(self.job, quicker, &|max_work| self.cells(&Reliability { max_work, ..network.clone() }))?;
        if let (true, Measure::Chances(ps)) = (wishes.curves, &self.measure) {
            let curve = self.curve(&network, ps)?;
            draft.edit(|findings| _ = findings.report.questions[0].curves.insert(self.at.clone(), curve));
        }
        Ok(cells)
    }

    fn cells(&self, network: &Reliability) -> Result<Vec<Cell>> {
        let Job { wishes, context, .. } = self.job;
        let mut cells = Vec::new();
        let mut add = |keys: &[Key], value| cells.push(Cell::new([&self.at, keys].concat(), value));
        match &self.measure {
            Measure::Chances(ps) if wishes.approximate => {
                for (p, bounds) in ps.iter().zip(network.bounds(ps, context)?) {
                    add(&[p.clone().into()], Value::Approximate(proven(&bounds, wishes.digits)));
                }
            }
            Measure::Chances(ps) => {
                for (p, chance) in ps.iter().zip(network.chances(ps, context)?) {
                    add(&[p.clone().into()], Value::Chance(chance));
                }
            }
            Measure::Importance(ps) => {
                for (at, chance) in desks(&ps[0], network.importance(&ps[0], context)?) {
                    add(&at, Value::Chance(chance));
                }
            }
            Measure::Counts => {
                for (open, ways) in network.counts(context)?.into_iter().enumerate() {
                    add(&[open.into()], Value::Number(ways.into()));
                }
            }
            Measure::Total => add(&[], Value::Number(network.total(context)?.into())),
            Measure::Cuts(..) => return Err(no_cuts()),
            Measure::Polynomial => add(&[], Value::Polynomial(network.polynomial(context)?)),
            Measure::Threshold => {
                let asked = wishes.digits.filter(|&places| !wishes.approximate || places < THRESHOLD_PLACES);
                let places = asked.unwrap_or(THRESHOLD_PLACES);
                add(&[], Value::Approximate(network.threshold(places, context)?.decimal(places)));
            }
        }
        Ok(cells)
    }

    fn simulate(&self, trials: Trials) -> Result<Vec<Sample>> {
        let context = self.job.context;
        let (network, mut samples) = (self.puzzle.reliability(context)?, Vec::new());
        if let Measure::Chances(ps) = &self.measure {
            for (p, estimate) in ps.iter().zip(network.estimates(ps, trials, context)?) {
                samples.push(Sample::Estimate([&self.at[..], &[p.clone().into()]].concat(), estimate));
            }
        } else if let Measure::Importance(ps) = &self.measure {
            for (at, estimate) in desks(&ps[0], network.importance_estimates(&ps[0], trials, context)?) {
                samples.push(Sample::Estimate(at, estimate));
            }
        }
        Ok(samples)
    }

    fn curve(&self, network: &Reliability, ps: &[Fraction]) -> Result<Vec<(f64, f64)>> {
        let ps = curve_points(ps);
        let chances = match network.law {
            Law::ShareShut => network.chances(&ps, self.job.context)?,
            _ => network.bounds(&ps, self.job.context)?.into_iter().map(|bounds| bounds.into_inner().0).collect(),
        };
        Ok(ps.iter().zip(chances).map(|(p, chance)| (p.to_f64(), chance.to_f64())).collect())
    }
}

/// Each desk's value, at this p and its row and column, counted from 1.
fn desks<T>(p: &Fraction, floor: Vec<Vec<Option<T>>>) -> Vec<(Vec<Key>, T)> {
    let mut desks = Vec::new();
    for (places, row) in floor.into_iter().zip(1_usize..) {
        for (value, column) in places.into_iter().zip(1_usize..) {
            desks.extend(value.map(|value| (vec![p.clone().into(), row.into(), column.into()], value)));
        }
    }
    desks
}
