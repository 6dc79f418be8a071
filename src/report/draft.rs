//! A report in the making, so that what is finished outlives whatever is not.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::model::{Cell, Key, Question, Report, Value};
use super::request::Wishes;
use crate::{Advice, Error, ErrorKind, Estimate, Outcome, Remedy, Result, Simulation};

/// Holds what is finished of one request, where another thread can take it even if the work is slow to stop.
///
/// ```
/// use oddsmith::report::{Draft, Request, Stop, Subject};
/// use oddsmith::{Context, Program};
/// use std::sync::{Arc, mpsc};
/// let request = Request::new(Subject::Program(Program::parse("d6 > 4; d6 > k for k in 1..9")?));
/// let (draft, (send, stopped)) = (Arc::new(Draft::new()), mpsc::channel());
/// // An interface would do this from its timer. Here it happens as the second query starts.
/// let timer = Arc::clone(&draft);
/// let context = Context::new().on_progress(move |_| _ = send.send(timer.stop(Stop::Interrupted)));
/// assert!(request.answer_in(&draft, &context).is_err());
///
/// let report = stopped.recv().unwrap()?;
/// assert_eq!(report.questions[0].cells[0].value.to_string(), "1/3");
/// assert_eq!(report.unfinished[0].message(), "no answer for `d6 > k`: interrupted");
/// # Ok::<(), oddsmith::Error>(())
/// ```
pub struct Draft {
    /// `None` once the report has been taken.
    findings: Mutex<Option<Findings>>,
    pub(super) announce: Box<dyn Fn(&Advice) + Send + Sync>,
}

/// Why an interface ends the work early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// This much time has passed.
    TimeLimit(Duration),
    /// The user asked.
    Interrupted,
}

#[derive(Default)]
pub(super) struct Findings {
    /// Its questions are still without their cells.
    pub report: Report,
    pub parts: Vec<Section>,
    pub wishes: Wishes,
    /// Whether bounds may get past a limit on time or memory.
    pub bounds_may_help: bool,
}

/// What is finished or refused on its own: a query, a die, or one size of a grid.
#[derive(Default)]
pub(super) struct Section {
    /// The index of the question that its cells go to.
    pub question: usize,
    pub name: String,
    /// The exact answers so far.
    pub cells: Vec<Cell>,
    /// How the exact work ended, once it has.
    pub solved: Option<Result<()>>,
    /// One for each cell, once the simulation has ended.
    pub samples: Option<Result<Vec<Sample>>>,
}

/// What the trials say at one point.
pub(super) enum Sample {
    Estimate(Vec<Key>, Estimate),
    Simulation(Vec<Key>, Box<Simulation>),
}

impl Draft {
    /// A draft with nothing in it.
    pub fn new() -> Draft {
        Draft { findings: Mutex::new(Some(Findings::default())), announce: Box::new(|_| {}) }
    }

    /// Tells `listener` before work starts that is forecast to take minutes.
    #[must_use]
    pub fn on_forecast(self, listener: impl Fn(&Advice) + Send + Sync + 'static) -> Draft {
        Draft { announce: Box::new(listener), ..self }
    }

    /// The report of what is finished, or the reason if nothing is. [Cancel](crate::Context::cancel) the work next.
    pub fn stop(&self, stop: Stop) -> Result<Report> {
        let findings = self.lock().take().filter(|findings| !findings.parts.is_empty());
        findings.ok_or_else(|| stop.error())?.into_report(Err(stop.error()))
    }

    pub(super) fn finish(&self) -> Result<Report> {
        let findings = self.lock().take();
        findings.ok_or_else(|| Stop::Interrupted.error())?.into_report(Ok(()))
    }

    pub(super) fn edit(&self, change: impl FnOnce(&mut Findings)) {
        if let Some(findings) = &mut *self.lock() {
            change(findings);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Findings>> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for Draft {
    fn default() -> Draft {
        Draft::new()
    }
}

impl Stop {
    fn error(self) -> Error {
        match self {
            Stop::TimeLimit(limit) => Error::limit(format!("the time limit of {} s has passed", limit.as_secs_f64()))
                .with_help(Remedy::TimeLimit.advise("raise the limit with {}, or ask a smaller question")),
            Stop::Interrupted => Error::new(ErrorKind::Cancelled, "interrupted"),
        }
    }
}

/// What a run of parts lacks, for one cause.
struct Gap {
    lack: Lack,
    cause: Error,
    /// The first part, if it has to be told from others.
    subject: Option<String>,
    /// The indices of the parts.
    first: usize,
    last: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Lack {
    ExactValues,
    Estimates,
    Both,
}

impl Findings {
    /// `rest` is the end of whatever has not ended by itself.
    fn into_report(self, rest: Result<()>) -> Result<Report> {
        let Findings { mut report, parts, wishes, bounds_may_help } = self;
        let (count, mut gaps, mut remarks) = (parts.len(), Vec::<Gap>::new(), Vec::new());
        for (index, mut part) in parts.into_iter().enumerate() {
            let question = &mut report.questions[part.question];
            let solved = part.solved.take().unwrap_or(rest.clone());
            let solved = if bounds_may_help { solved.map_err(suggesting_bounds) } else { solved };
            let subject = match part.cells.last() {
                Some(last) if solved.is_err() => Some(format!("`{}` after {}", part.name, question.place(last))),
                _ => (count > 1).then(|| format!("`{}`", part.name)),
            };
            let samples = wishes.trials.map(|_| part.samples.take().unwrap_or(rest.clone().map(|()| Vec::new())));
            let estimated = samples.map(|samples| part.attach(samples?, count > 1, &mut remarks, question));
            append(&mut question.cells, part.cells);

            let (lack, cause) = match (solved, estimated) {
                (Ok(()), None | Some(Ok(()))) => continue,
                (Ok(()), Some(Err(cause))) => (Lack::Estimates, cause),
                (Err(cause), Some(Ok(()))) => (Lack::ExactValues, cause),
                (Err(exact), Some(Err(cause))) if exact.message() != cause.message() => {
                    (Lack::Both, cause.prefixed(&format!("{}; in the simulation, ", exact.message())))
                }
                (Err(cause), _) => (Lack::Both, cause),
            };
            match gaps.last_mut() {
                Some(gap) if gap.last + 1 == index && gap.lack == lack && gap.cause == cause => gap.last = index,
                _ => gaps.push(Gap { lack, cause, subject, first: index, last: index }),
            }
        }
        for gap in gaps {
            gap.tell(&wishes, &mut report);
        }
        if let Some(first) = report.unfinished.first() {
            report.questions.retain(|question| !question.cells.is_empty());
            if report.questions.is_empty() {
                return Err(first.clone());
            }
        }
        for question in report.questions.iter().filter(|question| wishes.explain && question.steps.is_empty()) {
            report.notes.push(format!("`{}` has no chain or recurrence to explain", question.name()).into());
        }
        remarks.dedup();
        report.notes.extend(remarks.into_iter().map(Advice::from));
        for question in &report.questions {
            question.check(wishes.view)?;
        }
        Ok(Report { view: wishes.view, trials: wishes.trials, ..report })
    }
}

impl Gap {
    /// Estimates can stand in for exact values, with a note. Any other lack leaves the report unfinished.
    fn tell(self, wishes: &Wishes, report: &mut Report) {
        let Gap { lack, cause, subject, first, last } = self;
        let subject = match (subject, last - first) {
            (None, _) => String::new(),
            (Some(subject), 0) => format!(" for {subject}"),
            (Some(subject), 1) => format!(" for {subject} and the next"),
            (Some(subject), more) => format!(" for {subject} and the next {more}"),
        };
        match lack {
            Lack::ExactValues => {
                let note = format!("only estimates are shown{subject}: {}", cause.message());
                let can_wait = cause.work().is_some() && !wishes.wait && wishes.time_limit.is_none();
                report.notes.push(if can_wait {
                    Remedy::Wait.advise(&(note + " ({} waits for it)"))
                } else {
                    note.into()
                });
            }
            Lack::Estimates => report.unfinished.push(cause.prefixed(&format!("incomplete simulation{subject}: "))),
            Lack::Both if subject.is_empty() => report.unfinished.push(cause),
            Lack::Both => report.unfinished.push(cause.prefixed(&format!("no answer{subject}: "))),
        }
    }
}

impl Section {
    /// Whether some number lies outside the interval of its estimate.
    pub fn has_miss(&self) -> bool {
        let samples = self.samples.iter().flatten().flatten();
        self.cells.iter().zip(samples).any(|(cell, sample)| match sample {
            Sample::Estimate(_, estimate) => cell.value.agrees_with(estimate) == Some(false),
            Sample::Simulation(_, trials) => {
                trials.estimate().and_then(|it| cell.value.agrees_with(&it)) == Some(false)
            }
        })
    }

    /// Sets each sample beside its exact value, or in the place of one. Fails if any of them has no estimate.
    fn attach(
        &mut self,
        samples: Vec<Sample>,
        has_company: bool,
        remarks: &mut Vec<String>,
        question: &mut Question,
    ) -> Result<()> {
        let subject = if has_company || samples.len() > 1 { format!("`{}`: ", self.name) } else { String::new() };
        let (exact_count, mut result) = (self.cells.len(), Ok(()));
        for (index, sample) in samples.into_iter().enumerate() {
            let mut alone = None;
            let exact = self.cells[..exact_count].get_mut(index);
            match sample {
                Sample::Estimate(at, estimate) => {
                    exact.unwrap_or_else(|| alone.insert(Cell::new(at, Value::Unknown))).estimate = Some(estimate);
                }
                Sample::Simulation(_, trials) if trials.outcomes().is_empty() && trials.estimate().is_none() => {
                    result = result.and(Err(Error::limit(trials.notes().join("; "))));
                }
                Sample::Simulation(at, trials) => {
                    for note in trials.notes() {
                        remarks.push(format!("{subject}{note}"));
                        question.notes.extend(Some(note).filter(|note| !question.notes.contains(note)).cloned());
                    }
                    let cell = exact.unwrap_or_else(|| alone.insert(Cell::new(at, unknown(&trials))));
                    if let strays @ 1.. = cell.attach(*trials) {
                        remarks.push(format!("{subject}{strays} trials had outcomes that the exact answer rules out"));
                    }
                }
            }
            self.cells.extend(alone);
        }
        result
    }
}

fn suggesting_bounds(error: Error) -> Error {
    let Some(limit @ (Remedy::MaxMemory | Remedy::TimeLimit)) = error.remedy().cloned() else { return error };
    error.with_help(Advice::naming(
        "raise the limit with {}, or take proven bounds with {}",
        &[limit, Remedy::Approximate],
    ))
}

/// Copies nothing where it can help it, since a contest may have millions of cells.
pub(super) fn append(cells: &mut Vec<Cell>, more: Vec<Cell>) {
    if cells.is_empty() { *cells = more } else { cells.extend(more) }
}

/// A value in the shape that its trials took, with nothing exact in it.
fn unknown(trials: &Simulation) -> Value {
    match trials.outcomes() {
        [] => Value::UnknownNumber,
        outcomes if outcomes.iter().all(|outcome| matches!(outcome, Outcome::Truth(_))) => Value::Unknown,
        _ => Value::Distribution(Box::default()),
    }
}
