//! Holds a formula against the numeric solver.

use std::cell::RefCell;

use super::Deriver;
use super::equations::{chance_of, is_fixed};
use super::settings::Setting;
use super::stretches::{Stretch, Task};
use crate::eval::model::{Call, Cases, Flow, Halt, Source, Summary, Value};
use crate::exact::{Letter, Ratio};
use crate::support::context::Effort;
use crate::support::error::{Cause, ErrorKind, Result, no_formula};
use crate::symbolic::{Alphabet, Step};

/// A formula is checked at so many values above its base.
const CHECKS: usize = 4;
/// A suspect may lie far out, where the numeric solver has too many outcomes to list.
const FOR_A_SUSPECT: Effort = Effort { steps: 50_000, bytes: 1 << 24 };

pub enum Verdict {
    /// The step says where, if there was a value to try.
    Agrees(Option<Step>),
    /// At this value of the counter.
    Differs(Ratio),
}

impl Deriver<'_> {
    /// Tries the formula at both ends of its stretch, and at the `suspects`.
    pub(super) fn confirm(&self, task: &Task, stretch: &Stretch, suspects: &[Ratio], formula: &Cases) -> Flow<Verdict> {
        let (mut checked, mut failure) = (Vec::<Setting>::new(), None);
        let further = stretch.ceiling.iter().chain(suspects).map(Stretch::only);
        for part in [stretch.clone()].into_iter().chain(further) {
            let enough = checked.len() + CHECKS;
            for setting in self.settings(task, &part, &parts(formula))?.into_iter().take(3 * CHECKS) {
                if checked.len() == enough || checked.iter().any(|it| it.values == setting.values) {
                    continue;
                }
                let effort = if suspects.contains(&setting.start) { FOR_A_SUSPECT } else { Effort::ANY };
                let Some(numeric) = effort.attempt(|| self.numeric(task, &setting)) else {
                    return Err(no_formula("a weight is 0 where the numeric solver cannot check it").into());
                };
                match numeric {
                    Ok(numeric) if self.agrees(formula, &numeric, &setting)? => checked.push(setting),
                    Ok(_) => return Ok(Verdict::Differs(setting.start)),
                    Err(Halt::Fail(error)) if has_no_answer(error.kind()) => failure = Some(error),
                    Err(halt) => return Err(halt),
                }
            }
        }
        if checked.is_empty() && stretch.ceiling.is_none() {
            return Err(failure.unwrap_or_else(|| no_formula("there is no value to check it at")).into());
        }
        let points = Vec::from_iter(checked.into_iter().map(|setting| setting.values));
        Ok(Verdict::Agrees(agreement(&points, usize::MAX, &self.alphabet())))
    }

    /// Whether the formula is right wherever the question has an answer in this stretch, which is narrow.
    pub(super) fn covers(&self, task: &Task, stretch: &Stretch, formula: &Cases) -> Flow<bool> {
        let settings = self.settings(task, stretch, &parts(formula))?;
        // The search for one symbol's value misses nothing, but that for several may.
        if settings.is_empty() && self.counted(task).len() > 1 {
            return Ok(false);
        }
        for setting in settings {
            match self.numeric(task, &setting) {
                Ok(numeric) if !self.agrees(formula, &numeric, &setting)? => return Ok(false),
                // There may well be an answer here, so the formula above must not be claimed for it.
                Err(Halt::Fail(error))
                    if error.kind() == ErrorKind::NotExact && error.cause() != Some(Cause::Endless) =>
                {
                    return Err(no_formula(error.message()).into());
                }

                Err(Halt::Fail(error)) if has_no_answer(error.kind()) => {}
                other => drop(other?),
            }
        }
        Ok(true)
    }

    /// What the call gives at this setting, by the numeric solver.
    pub(super) fn numeric(&self, task: &Task, setting: &Setting) -> Flow<Cases> {
        let work = |inner: Deriver| {
            let fixed = |values: &[Value]| values.iter().map(|it| inner.fixed(it, setting)).collect::<Result<Vec<_>>>();
            let slots = &inner.caller.interpreter.slots;
            slots.replace(fixed(&slots.take())?);
            let call = Call { arguments: fixed(&task.call.arguments)?, ..task.call.clone() };
            inner.infer().finite_where_bounded(inner.totals_of(&call)?)
        };
        self.caller.interpreter.journal.apart(|| self.fork(None, &RefCell::default(), &work)).0
    }

    /// A value that has none at this setting stays as it is, since it may never be read.
    fn fixed(&self, value: &Value, setting: &Setting) -> Result<Value> {
        let Some(number) = value.as_number() else { return Ok(value.clone()) };
        Ok(self.at(number, setting)?.map_or_else(|| value.clone(), Value::from))
    }

    fn at(&self, ratio: &Ratio, setting: &Setting) -> Result<Option<Ratio>> {
        self.alphabet().value_if_any(ratio, &setting.values, self.caller.interpreter.context)
    }

    fn agrees(&self, formula: &Cases, numeric: &Cases, setting: &Setting) -> Flow<bool> {
        let is = |ratio: &Ratio, wanted: Ratio| Flow::Ok(self.at(ratio, setting)? == Some(wanted));
        if let Some(Summary { mean, variance, .. }) = summary_of(formula) {
            let of_variance = |variance| is(variance, self.infer().variance(numeric)?);
            return Ok(numeric
                .outcomes()
                .all(|case| matches!(case.value, Value::Open(_)) || case.value.amount().is_ok())
                && is(mean, self.infer().mean_power(numeric, 1)?)?
                && variance.as_ref().map_or(Ok(true), of_variance)?);
        }
        for (case, chance) in formula.chances() {
            if !is(&chance, chance_of(numeric, &self.fixed(&case.value, setting)?.alone()))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Says where a formula has been checked, if anywhere.
pub fn agreement(points: &[Vec<(Letter, Ratio)>], most_named: usize, alphabet: &Alphabet) -> Option<Step> {
    let together =
        |parts: Vec<String>| if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) };
    let names = together(points.first()?.iter().filter_map(|(letter, _)| alphabet.name(*letter).cloned()).collect());
    let values =
        points.iter().take(most_named).map(|point| together(point.iter().map(|it| it.1.to_string()).collect()));
    let more = if points.len() > most_named { " and more" } else { "" };
    Some(Step::say(format!("The numeric solver agrees at {names} = {}{more}.", Vec::from_iter(values).join(", "))))
}

/// Whether a refusal is the question's own, and not the budget's.
pub fn has_no_answer(kind: ErrorKind) -> bool {
    !matches!(kind, ErrorKind::Limit | ErrorKind::Cancelled)
}

pub fn summary_of(formula: &Cases) -> Option<&Summary> {
    if let Source::Summary(summary) = &**formula.only()?.world.sources().first()? { Some(summary) } else { None }
}

/// The expressions that a formula is made of.
fn parts(formula: &Cases) -> Vec<Ratio> {
    match (summary_of(formula), formula.only().filter(|case| !is_fixed(case))) {
        (Some(summary), _) => summary.variance.iter().chain([&summary.mean]).cloned().collect(),
        (None, Some(case)) => case.value.as_number().into_iter().cloned().collect(),
        (None, None) => formula.chances().map(|row| row.1).collect(),
    }
}
