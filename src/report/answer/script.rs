//! An AnyDice program's outputs, each of which becomes a question as it comes.

use std::ops::ControlFlow;

use super::Job;
use super::program::{cell, one_line};
use crate::report::Question;
use crate::{Answer, Program, Result};

/// Stands for the outputs still to come, so that a run which is cut short is reported as unfinished.
const REST: &str = "the rest of the program";

pub fn answer(program: &Program, job: Job) -> Result<()> {
    if job.wishes.trials.is_some() {
        program.check_can_roll()?;
    }
    job.ask(Question::new(REST, Vec::new()), vec![REST.into()]);
    let mut result = Ok(());
    program.answer_in_turn(job.context, false, &mut |query, answer| {
        result = match answer {
            Ok(answer) => enter(answer, &program.source, job),
            Err(error) => job.solved(query, Err(error)),
        };
        if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    job.draft.edit(|findings| {
        if findings.parts.pop_if(|rest| rest.solved.is_none()).is_some() {
            findings.report.questions.pop();
        }
    });
    result
}

fn enter(mut answer: Answer, source: &str, job: Job) -> Result<()> {
    let (query, notes) = (answer.query(), std::mem::take(&mut answer.notes));

    let notes_on_it = notes.iter().map(|note| note.reading().into()).collect();
    let question = Question {
        label: answer.label.clone(),
        notes: notes_on_it,
        percent: true,
        ..Question::new(one_line(answer.text()), Vec::new())
    };
    let cell = cell(answer, job.wishes.polynomial)?;
    job.ask(Question::new(REST, Vec::new()), vec![REST.into()]);
    job.draft.edit(|findings| {
        for note in notes {
            let line = source[..note.span().start].matches('\n').count() + 1;
            findings.report.notes.push(format!("line {line}: {note}").into());
        }
        findings.parts[query].name = question.name().into();
        findings.report.questions[query] = question;
    });
    job.solved(query, Ok(vec![cell]))
}
