//! A measure of a network.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Job;
use super::measure::{agreed, check_trials, curve_points, explained, p_axis, patiently, proven};
use crate::report::draft::Sample;
use crate::report::plot::graph::{Drawing, DrawnPart};
use crate::report::{Axis, Cell, Key, Measure, Question, Value};
use crate::{Component, Error, ErrorKind, Estimate, Fraction, Network, Remedy, Result, Trials};

/// The significant digits of the chance of failure, where none are asked for.
const FAILURE_DIGITS: u32 = 6;
/// The nodes that a picture has room for.
const MOST_DRAWN: usize = 200;
/// In seconds. A picture whose colours would take longer has none.
const WORK_FOR_COLOURS: f64 = 0.5;

struct Task<'a> {
    network: &'a Network,
    measure: &'a Measure,
    /// Where no link follows p, any one value.
    ps: Vec<Fraction>,
    job: Job<'a>,
    /// The keys of the exact cells, in their order.
    ranked: RefCell<Vec<Vec<Key>>>,
}

pub fn answer(network: &Network, measure: &Measure, job: Job) -> Result<()> {
    check_trials(measure, job)?;
    network.check_source()?;
    let ps = match measure {
        Measure::Chances(ps) | Measure::Importance(ps) | Measure::Cuts(ps, _) if network.follows_p() => ps.clone(),
        _ => vec![0.into()],
    };
    let task = Task { network, measure, ps, job, ranked: RefCell::default() };
    let notes = Vec::from_iter(in_pieces(network));
    job.draft.edit(|findings| findings.report.notes.extend(notes.iter().map(|note| note.as_str().into())));
    job.ask(Question { notes, ..task.question()? }, vec!["the network".into()]);
    let solve = || job.solved(0, task.solve().map_err(|error| explained(error, "networks")));
    let simulate = |trials| job.simulated(0, task.simulate(trials));
    match (measure, job.wishes.trials) {
        // The estimates have to follow the exact ranking.
        (Measure::Importance(_), Some(trials)) if !job.wishes.estimates_only => solve().and_then(|()| simulate(trials)),
        _ => job.both_ways(&solve, &simulate),
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn in_pieces(network: &Network) -> Option<String> {
    const MOST_NAMED: usize = 6;
    let pieces = network.pieces();
    let [smallest, _, ..] = &pieces[..] else {
        let unreached = network.unreached();
        return Some(format!("even with everything working, no way along the arrows leads to {}", unreached.first()?));
    };
    let mut names = smallest[..smallest.len().min(MOST_NAMED)].join(", ");
    if smallest.len() > MOST_NAMED {
        names += &format!(" and {} more", smallest.len() - MOST_NAMED);
    }
    Some(format!(
        "even with everything working, the nodes lie in {} pieces, of which the smallest is: {names}",
        pieces.len()
    ))
}

impl Task<'_> {
    fn question(&self) -> Result<Question> {
        let Network { nodes, links, terminals, .. } = self.network;
        let names = Vec::from_iter(terminals.iter().filter_map(|&node| Some(nodes.get_index(node)?.0.as_str())));
        let listed = |names: &[&str]| match names {
            [] => "all nodes".into(),
            [only] => only.to_string(),
            [others @ .., last] if others.len() < 6 => format!("{} and {last}", others.join(", ")),
            _ => count(names.len(), "node"),
        };
        let (verb, goal) = match self.network.is_directed() {
            true => ("reach", format!("{} from {}", listed(&names[1..]), names[0])),
            false => ("join", listed(&names)),
        };
        let mut reading = format!("{}, {}", count(nodes.len(), "node"), count(links.len(), "link"));
        if self.network.is_directed() {
            reading += &format!(", {} of them one-way", self.network.one_way.len());
        }
        if !matches!(self.measure, Measure::Counts | Measure::Total) {
            reading += &match links.iter().filter(|link| link.1.is_none()).count() {
                0 => "; each link works with its own chance".into(),
                all if all == links.len() => "; each link works with chance p".into(),
                some => format!("; p is the chance for {} without one", count(some, "link")),
            };
            if let failing @ 1.. = nodes.values().flatten().count() {
                reading += &format!("; {} may fail", count(failing, "node"));
            }
        }
        if !self.network.columns.is_empty() {
            reading += &format!("; read with {}", self.network.columns.join(", and "));
        }
        let mut axes = Vec::from_iter(self.network.follows_p().then(|| p_axis(&self.ps)));
        let text = match self.measure {
            Measure::Chances(_) => format!("chance to {verb} {goal}"),
            Measure::Importance(_) => {
                axes.push(Axis::new("component"));
                reading += "; importance is the chance with a part working, less the chance with it failed";
                format!("importance to {verb}ing {goal}")
            }
            Measure::Cuts(..) => {
                axes.push(Axis::new("cut"));
                format!("likeliest ways to fail to {verb} {goal}")
            }
            Measure::Threshold => return Err(Error::bad_input("only a lattice has a threshold")),
            measure => {
                axes = Vec::from_iter(matches!(measure, Measure::Counts).then(|| Axis::new("working links")));
                format!("{} to {verb} {goal}", if matches!(measure, Measure::Polynomial) { "chance" } else { "ways" })
            }
        };
        let heading = match self.measure {
            Measure::Importance(_) => Some("importance"),
            Measure::Cuts(..) => Some("all fail"),
            _ => None,
        };
        Ok(Question { reading: Some(reading), heading, ..Question::new(text, axes) })
    }

    fn keys(&self, p: &Fraction, component: Option<&Component>) -> Vec<Key> {
        let p = self.network.follows_p().then(|| p.clone().into());
        p.into_iter().chain(component.map(|component| Key::Text(component.to_string()))).collect()
    }

    fn solve(&self) -> Result<Vec<Cell>> {
        let Job { wishes, draft, context } = self.job;
        let cells = patiently(self.job, Remedy::Approximate, &|work| self.cells(&self.network.clone().max_work(work)))?;
        if wishes.curves && matches!(self.measure, Measure::Chances(_)) && self.network.follows_p() {
            let ps = curve_points(&self.ps);
            let bounds = self.network.bounds(&ps, context)?;
            let curve = ps.iter().zip(bounds).map(|(p, chance)| (p.to_f64(), chance.start().to_f64())).collect();
            draft.edit(|findings| _ = findings.report.questions[0].curves.insert(Vec::new(), curve));
        }
        if wishes.curves || matches!(self.measure, Measure::Importance(_) | Measure::Cuts(..)) {
            let drawing = self.drawing()?;
            draft.edit(|findings| findings.report.questions[0].drawing = drawing);
        }
        self.ranked.replace(cells.iter().map(|cell| cell.at.clone()).collect());
        Ok(cells)
    }

    /// With the importance of its links, if that is quick to find. `None` if it has too many nodes to be read.
    fn drawing(&self) -> Result<Option<Arc<Drawing>>> {
        let Network { nodes, links, terminals, .. } = self.network;
        if nodes.len() > MOST_DRAWN || links.len() > 4 * MOST_DRAWN {
            return Ok(None);
        }
        let p = if let [only] = &self.ps[..] { only.clone() } else { Fraction::new(9, 10) };
        let ranked = match self.network.clone().max_work(WORK_FOR_COLOURS).importance(&p, self.job.context) {
            Err(error) if error.kind() == ErrorKind::Limit => Vec::new(),
            ranked => ranked?,
        };
        let part = |component: Component| DrawnPart {
            name: component.to_string(),
            importance: ranked.iter().find(|row| row.0 == component).map(|row| row.1.to_f64()),
            is_one_way: component.is_one_way,
        };
        let ends = links.iter().map(|link| link.0);
        Ok(Some(Arc::new(Drawing {
            nodes: nodes.keys().cloned().collect(),
            terminals: terminals.clone(),
            links: ends.zip(self.network.components().into_iter().map(part)).collect(),
            p: self.network.follows_p().then(|| p.significant(6)),
        })))
    }

    fn cells(&self, network: &Network) -> Result<Vec<Cell>> {
        let (Job { wishes, context, .. }, mut cells) = (self.job, Vec::new());
        let mut add = |at, value, details| cells.push(Cell { details, ..Cell::new(at, value) });
        match self.measure {
            Measure::Chances(_) if wishes.approximate => {
                for (p, bounds) in self.ps.iter().zip(network.bounds(&self.ps, context)?) {
                    add(self.keys(p, None), Value::Approximate(proven(&bounds, wishes.digits)), self.failure(&bounds));
                }
            }
            Measure::Chances(_) => {
                for (p, chance) in self.ps.iter().zip(network.chances(&self.ps, context)?) {
                    let failure = self.failure(&(chance.clone()..=chance.clone()));
                    add(self.keys(p, None), Value::Chance(chance), failure);
                }
            }
            Measure::Importance(_) => {
                for p in &self.ps {
                    for (component, importance) in network.importance(p, context)? {
                        let own = vec![("works", component.chance.as_ref().unwrap_or(p).significant(17))];
                        add(self.keys(p, Some(&component)), Value::Chance(importance), own);
                    }
                }
            }
            Measure::Cuts(_, most) => {
                for p in &self.ps {
                    for (cut, chance) in network.cuts(p, *most, context)? {
                        let parts = Key::Text(Vec::from_iter(cut.iter().map(Component::to_string)).join(", "));
                        add([self.keys(p, None), vec![parts]].concat(), Value::Chance(chance), Vec::new());
                    }
                }
            }
            Measure::Counts => {
                for (working, ways) in network.counts(context)?.into_iter().enumerate() {
                    add(vec![working.into()], Value::Number(ways.into()), Vec::new());
                }
            }
            Measure::Total => {
                let total: num_bigint::BigUint = network.counts(context)?.into_iter().sum();
                add(Vec::new(), Value::Number(total.into()), Vec::new());
            }
            _ => add(Vec::new(), Value::Polynomial(network.polynomial(context)?), Vec::new()),
        }
        Ok(cells)
    }

    /// In significant digits, since those of the chance itself are all nines. Only proven ones are given.
    fn failure(&self, chance: &RangeInclusive<Fraction>) -> Vec<(&'static str, String)> {
        let failure = Fraction::from(1) - chance.end()..=Fraction::from(1) - chance.start();
        let wanted = self.job.wishes.digits.unwrap_or(FAILURE_DIGITS).clamp(1, 100);
        let bound = || format!("<{}", (failure.end() * Fraction::from(2)).significant(1));
        vec![("failure", agreed(&failure, 1..=wanted, Fraction::significant).unwrap_or_else(bound))]
    }

    fn simulate(&self, trials: Trials) -> Result<Vec<Sample>> {
        let (network, context) = (self.network, self.job.context);
        if matches!(self.measure, Measure::Chances(_)) {
            let estimates = self.ps.iter().zip(network.estimates(&self.ps, trials, context)?);
            return Ok(estimates.map(|(p, estimate)| Sample::Estimate(self.keys(p, None), estimate)).collect());
        }
        let mut rows: Vec<(Vec<Key>, Estimate)> = Vec::new();
        for p in &self.ps {
            let keys = network.components().into_iter().map(|component| self.keys(p, Some(&component)));
            let mut ranked = Vec::from_iter(keys.zip(network.importance_estimates(p, trials, context)?));
            ranked.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
            rows.append(&mut ranked);
        }
        let exact = self.ranked.borrow();
        if !exact.is_empty() {
            let estimates: std::collections::HashMap<_, _> = rows.into_iter().collect();
            rows = exact.iter().map(|at| (at.clone(), estimates[at])).collect();
        }
        Ok(rows.into_iter().map(|(at, estimate)| Sample::Estimate(at, estimate)).collect())
    }
}
