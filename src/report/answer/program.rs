//! A program's queries, each a question and a part of its own.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Job, sympy};
use crate::Advice;
use crate::report::draft::Sample;
use crate::report::{Axis, Cell, Key, Question, Spread, Step, Value};
use crate::syntax::tree::{ExprKind, Statistic};
use crate::{Answer, Error, Note, Outcome, Polynomial, Program, Remedy, Result, Simulation, Solution, Trials};

pub fn answer(program: &Program, job: Job) -> Result<()> {
    ask(program, job, &[]);
    let may_help = !job.wishes.approximate && program.symbols().is_empty() && program.has_loops(job.context);
    job.draft.edit(|findings| findings.bounds_may_help = may_help);
    let mut bounded = program
        .clone()
        .guess(job.wishes.guess)
        .approximate(job.wishes.approximate)
        .digits(job.wishes.digits.map_or(0, |places| places + 2));
    bounded.wishes.digits_suffice = job.wishes.digits_suffice && !job.wishes.explain;
    job.both_ways(&|| solve(&bounded, job), &|trials| simulate(program, trials, job))?;
    if job.wishes.trials.is_some() {
        add_variances(program, job);
    }
    Ok(())
}

/// Trials may miss the rare outcome that a mean rests on, and then seem far surer than they are. Only the exact
/// variance shows that, so it is worked out for the means that their estimates miss.
fn add_variances(program: &Program, job: Job) {
    for (index, query) in program.tree.queries.iter().enumerate() {
        let mut is_missed = false;
        job.draft.edit(|findings| is_missed = findings.parts[index].has_miss());
        if !is_missed {
            continue;
        }
        let mut query = query.clone();
        let ExprKind::Statistic { statistic: statistic @ Statistic::Mean, .. } = &mut query.subject.kind else {
            continue;
        };
        *statistic = Statistic::Variance;
        let mut spread = program.clone();
        spread.tree.queries = vec![query];
        let variances = spread.answer(job.context).unwrap_or_default();
        job.draft.edit(|findings| {
            for (cell, variance) in findings.parts[index].cells.iter_mut().zip(&variances) {
                cell.variance = variance.solution().as_fraction().cloned();
            }
        });
    }
}

/// Lays out a question for each query, with `first` before its own axes.
pub fn ask(program: &Program, job: Job, first: &[Axis]) {
    job.draft.edit(|findings| findings.report.reading_notes = program.notes().to_vec());
    let labels: Arc<[String]> = program.tree.labels().into_iter().cloned().collect();
    // A blank's default is among the values.
    let is_not_default = |note: &&Note| !matches!(note.advice().remedy(), Some(Remedy::Fill(_)));
    for (index, query) in program.tree.queries.iter().enumerate() {
        let text = one_line(&program.source[query.span.start..query.span.end]);
        let swept = query.sweeps.iter().map(|sweep| Axis::new(&program.tree.variables[sweep.variable].name));
        let question = Question {
            label: query.label.clone(),
            reading: program.reading(index),
            values: program.values(index),
            notes: program.notes_on(index).filter(is_not_default).map(|note| note.reading().into()).collect(),
            percent: true,
            labels: labels.clone(),
            ..Question::new(text, first.iter().cloned().chain(swept).collect())
        };
        let name = question.name().into();
        job.ask(question, vec![name]);
    }
}

pub fn one_line(text: &str) -> String {
    Vec::from_iter(text.lines().map(str::trim)).join(" ")
}

fn solve(program: &Program, job: Job) -> Result<()> {
    let (mut result, mut misread) = (Ok(()), sympy::misread(program));
    program.answer_in_turn(job.context, job.wishes.wants_steps(), &mut |query, answer| {
        result = match answer {
            Ok(answer) => enter(answer, &mut misread, job),
            Err(error) => job.solved(query, Err(error)),
        };
        if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    result
}

fn enter(mut answer: Answer, misread: &mut Vec<&str>, job: Job) -> Result<()> {
    let (query, is_last) = (answer.query(), answer.is_last);
    let (mut notes, told) = (sympy::notes(&answer, misread), std::mem::take(&mut answer.steps));
    let caveat = answer.guessed().zip(answer.range().first()).map(|(agrees, range)| {
        format!(
            "not proved: a guess that agrees with the exact values at {} = {} to {}",
            range.subject(),
            agrees.start(),
            agrees.end()
        )
    });
    notes.extend(caveat.as_ref().map(|caveat| format!("the formula for `{}` is {caveat}", answer.text()).into()));
    notes.extend(answer.notes().iter().map(|note| note.advice().clone()));
    let text = one_line(answer.text());
    let cell = Cell { caveat, ..cell(answer, job.wishes.polynomial)? };
    let limits = cell.restriction().map(|range| format!("the answer to `{text}` holds only for {range}").into());
    job.draft.edit(|findings| {
        findings.report.notes.extend(notes);
        let is_new = |limits: &Advice| !findings.report.notes.contains(limits);
        findings.report.notes.extend(limits.filter(is_new));
        let (question, part) = (&mut findings.report.questions[query], &mut findings.parts[query]);
        if job.wishes.wants_steps() {
            let place = question.place(&cell);
            question.steps.extend(steps(&told, &place));
        }
        part.cells.push(cell);
        part.solved = is_last.then_some(Ok(()));
    });
    Ok(())
}

fn simulate(program: &Program, trials: Trials, job: Job) -> Result<()> {
    let mut queries = 0..program.tree.queries.len();
    let mut simulations = match program.simulate(trials, job.context) {
        Ok(simulations) => simulations.into_iter().peekable(),
        Err(error) => return queries.try_for_each(|query| job.simulated(query, Err(error.clone()))),
    };
    let sample = |simulation: Simulation| Sample::Simulation(keys(simulation.sweep()), simulation.into());
    queries.try_for_each(|query| {
        let own = std::iter::from_fn(|| simulations.next_if(|simulation| simulation.query() == query));
        job.simulated(query, Ok(own.map(sample).collect()))
    })
}

pub fn keys(sweep: &[(String, Outcome)]) -> Vec<Key> {
    sweep.iter().map(|(_, value)| Key::of(value)).collect()
}

pub fn cell(answer: Answer, as_polynomial: bool) -> Result<Cell> {
    let Answer { text, sweep, solution, range, .. } = answer;
    let outcome = if let Solution::Value(outcome) = &solution { Some(outcome.clone()) } else { None };
    Ok(Cell { range, outcome, ..Cell::new(keys(&sweep), value(solution, &text, as_polynomial)?) })
}

fn value(solution: Solution, query: &str, as_polynomial: bool) -> Result<Value> {
    let lacks = |need: &str| {
        Error::bad_input(format!("a polynomial needs {need}, which `{query}` does not have"))
            .with_help(Remedy::Polynomial.advise("leave out {}"))
    };
    let not_whole = || lacks("finitely many whole outcomes with numbers for chances");
    Ok(match solution {
        Solution::Distribution(distribution) if as_polynomial => {
            Value::Polynomial(distribution.polynomial().ok_or_else(not_whole)?)
        }
        Solution::Value(Outcome::Number(certain)) if as_polynomial => {
            let power =
                i64::try_from(certain.numerator()).ok().filter(|_| certain.is_integer()).ok_or_else(not_whole)?;
            Value::Polynomial(Polynomial::new("x", [(1.into(), power)]))
        }
        // A formula in a symbol is as near to a polynomial as such an answer comes.
        solution if as_polynomial && solution.as_fraction().is_some() => {
            return Err(lacks("a distribution"));
        }
        Solution::EnclosedDistribution(_) | Solution::EnclosedChance(_) | Solution::Value(Outcome::Between(_))
            if as_polynomial =>
        {
            return Err(not_whole());
        }
        Solution::EnclosedChance(chance) => Value::EnclosedChance(chance),
        Solution::EnclosedDistribution(table) => Value::Distribution(Spread::between_bounds(table).into()),
        Solution::Distribution(distribution) => Value::Distribution(Box::new(Spread::new(distribution))),
        Solution::Chance(chance) => Value::exact(chance, Value::Chance),
        Solution::Value(outcome) => Value::of(&outcome),
    })
}

/// A step without words carries on the one before it, with another equation.
pub fn steps<'a>(told: &'a [crate::Step], place: &'a str) -> impl Iterator<Item = Step> + 'a {
    told.chunk_by(|_, next| next.text().is_empty()).enumerate().map(move |(index, parts)| {
        let (text, equations) = (parts[0].text(), parts.iter().filter(|part| part.equation().is_some()));
        Step {
            text: if index == 0 && !place.is_empty() { format!("With {place}: {text}") } else { text.into() },
            equation: equations
                .clone()
                .filter_map(|part| part.equation().map(String::from))
                .reduce(|a, b| a + "\n" + &b),
            latex: equations.filter_map(|part| part.latex().map(String::from)).collect(),
        }
    })
}
