//! Works a request out. Each subject lays out its questions and parts in a draft, and then fills them in.

mod evens;
mod grid;
mod measure;
mod network;
mod program;
mod puzzle;
mod roll;
mod script;
mod sympy;
mod zombie;

use super::draft::{Draft, Sample, Section, append};
use super::model::{Cell, Question, Report};
use super::request::{Request, Subject, Wishes};
use crate::{Context, Error, ErrorKind, Result, Trials};

impl Request {
    /// The report. A limit or a cancellation leaves it [unfinished](Report::unfinished), and is the error only if
    /// there is nothing to show. Any other refusal is the error at once.
    pub fn answer(&self, context: &Context) -> Result<Report> {
        self.answer_in(&Draft::new(), context)
    }

    /// The same, with what is finished kept in a new `draft` meanwhile.
    pub fn answer_in(&self, draft: &Draft, context: &Context) -> Result<Report> {
        let job = Job { wishes: &self.wishes, draft, context };
        match &self.subject {
            Subject::Program(program) if program.script.is_some() => script::answer(program, job),
            Subject::Program(program) => program::answer(program, job),
            Subject::Rolls(program, trials) => roll::answer(program, *trials, job),
            Subject::Zombies(contest) => zombie::answer(contest, false, job),
            Subject::ZombiesAndSpells(contest) => zombie::answer(contest, true, job),
            Subject::Evens(dice) => evens::answer(dice, job),
            Subject::EvensFormula => evens::formula(job),
            Subject::Grid(grid, measure) => grid::answer(grid, measure, job),
            Subject::Network(network, measure) => network::answer(network, measure, job),
        }?;
        draft.finish()
    }
}

#[derive(Clone, Copy)]
struct Job<'a> {
    wishes: &'a Wishes,
    draft: &'a Draft,
    context: &'a Context,
}

impl Job<'_> {
    /// Adds a question, whose cells are to come from parts with these names.
    fn ask(self, question: Question, names: Vec<String>) {
        self.draft.edit(|findings| {
            let index = findings.report.questions.len();
            findings.parts.extend(names.into_iter().map(|name| Section {
                question: index,
                name,
                ..Section::default()
            }));
            findings.report.questions.push(question);
            findings.wishes.clone_from(self.wishes);
        });
    }

    /// Under a time limit the estimates come first: they are what is left if the exact side takes it all.
    fn both_ways(self, solve: &dyn Fn() -> Result<()>, simulate: &dyn Fn(Trials) -> Result<()>) -> Result<()> {
        match (self.wishes.trials, self.wishes.time_limit) {
            (None, _) => solve(),
            (Some(trials), _) if self.wishes.estimates_only => {
                self.draft.edit(|findings| {
                    for part in &mut findings.parts {
                        part.solved = Some(Ok(()));
                    }
                });
                simulate(trials)
            }
            (Some(trials), None) => solve().and_then(|()| simulate(trials)),
            (Some(trials), Some(_)) => simulate(trials).and_then(|()| solve()),
        }
    }

    /// Ends a part's exact work, with the last of its cells.
    fn solved(self, part: usize, cells: Result<Vec<Cell>>) -> Result<()> {
        let has_stand_in = |error: &Error| error.kind() == ErrorKind::NotExact && self.wishes.trials.is_some();
        let (cells, end) = match cells {
            Ok(cells) => (cells, Ok(())),
            Err(error) if error.is_over_budget() || has_stand_in(&error) => (Vec::new(), Err(error)),
            Err(error) => return Err(error),
        };
        self.draft.edit(|findings| {
            let part = &mut findings.parts[part];
            append(&mut part.cells, cells);
            part.solved = Some(end);
        });
        Ok(())
    }

    /// Ends a part's simulation.
    fn simulated(self, part: usize, samples: Result<Vec<Sample>>) -> Result<()> {
        match samples {
            Err(error) if !error.is_over_budget() => return Err(error),
            samples => self.draft.edit(|findings| findings.parts[part].samples = Some(samples)),
        }
        Ok(())
    }
}
