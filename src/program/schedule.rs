//! Goes through a program's queries and their `for` sweeps, on as many threads as will help.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::Program;
use super::answer::{Answer, Take};
use crate::dice::Face;
use crate::eval::core::{Core, Lowering, Node, Op};
use crate::eval::infer::Row;
use crate::eval::interpret::{Held, Interpreter};
use crate::exact::Ratio;
use crate::solve::problem::{Point, Problem, Symbols, interpreter, move_to};
use crate::solve::solution::Outcome;
use crate::solve::solution::convert::face;
use crate::support::context::{Context, Crew, Job};
use crate::support::error::{Error, Result};
use crate::syntax::tree::{Entry, Expr, Query, VariableId, VariableKind, no_member};

/// The room that the least of answers takes.
const BYTES_AN_ANSWER: u128 = 1000;

/// A program in the core form, and the threads that share its answers.
struct Schedule<'a> {
    program: &'a Program,
    core: Core,
    queries: Vec<Lowered>,
    /// For the queries without letters, and for those with them.
    symbols: [Symbols; 2],
    wants_steps: bool,
    /// Each query is a batch, and each of its points a job.
    crew: Crew<Answer>,
}

/// A query in the core form.
struct Lowered {
    subject: Node,
    empty_searches: Vec<Node>,
    /// Each `for` variable, with the first and perhaps the last of each stretch of its values.
    sweeps: Vec<(VariableId, Vec<Vec<Node>>)>,
    /// Whether it depends on a symbol that has no value. Letters rule out bounds, games and compiled code, so the
    /// other queries are answered as if there were no such symbols.
    has_letters: bool,
}

/// One thread's interpreters, for the queries without letters and for those with them. Each keeps what it has found.
type Interpreters<'a> = [Option<Interpreter<'a>>; 2];

impl Program {
    /// Answers every query exactly, in order, once for each combination of its `for` variables.
    ///
    /// ```
    /// use oddsmith::{Context, Program};
    /// let answers = Program::parse("2d20kh1 + 5 >= 15; mean(d6!)")?.answer(&Context::new())?;
    /// assert_eq!(answers[0].solution().as_fraction().unwrap().to_string(), "319/400");
    /// assert_eq!(answers[1].solution().as_fraction().unwrap().to_string(), "21/5");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn answer(&self, context: &Context) -> Result<Vec<Answer>> {
        let mut answers = Ok(Vec::new());
        self.answer_in_turn(context, true, &mut |_, answer| {
            gather(&mut answers, answer);
            if answers.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        answers
    }

    /// As [`answer`](Program::answer), but query by query, so that one which is refused does not stop the others.
    ///
    /// ```
    /// use oddsmith::{Context, ErrorKind, Program};
    /// let results = Program::parse("mean(2 ^ d6!); mean(d6!)")?.answer_each(&Context::new());
    /// assert_eq!(results[0].as_ref().unwrap_err().kind(), ErrorKind::NotExact);
    /// assert_eq!(results[1].as_ref().unwrap()[0].solution().as_fraction().unwrap().to_string(), "21/5");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn answer_each(&self, context: &Context) -> Vec<Result<Vec<Answer>>> {
        let mut results = vec![Ok(Vec::new()); self.tree.queries.len()];
        self.answer_in_turn(context, true, &mut |query, answer| {
            results.resize(results.len().max(query + 1), Ok(Vec::new()));
            gather(&mut results[query], answer);
            ControlFlow::Continue(())
        });
        results
    }

    /// Hands over each answer in order, with its query's number. An error ends just that query.
    /// Unless the steps are wanted, they may depend on the number of threads.
    pub(crate) fn answer_in_turn(&self, context: &Context, wants_steps: bool, take: &mut Take) {
        if let Some(script) = &self.script {
            return script.answer_in_turn(&self.source, context, take);
        }
        let schedule = Schedule { wants_steps, ..Schedule::new(self, context) };
        let Schedule { core, queries, crew, .. } = &schedule;
        // What a recursive call finds depends on the calls that were finished before it.
        let shows_findings = wants_steps || queries.iter().any(|query| query.has_letters);
        let needs_order = shows_findings && core.recipes.iter().any(|recipe| recipe.recursive) || self.wishes.guesses;
        let is_one_job = queries.len() <= 1 && queries.iter().all(|query| query.sweeps.is_empty());
        if needs_order || is_one_job {
            schedule.lead(context, take);
        } else {
            crew.run(&mut || schedule.lead(context, take), &|| schedule.help());
        }
    }

    /// Whether some query may go on without bound, so that bounds on it may be quicker than its fraction.
    #[cfg(feature = "report")]
    pub fn has_loops(&self, context: &Context) -> bool {
        let Schedule { core, queries, .. } = Schedule::new(self, context);
        let loops = crate::solve::walk::Search::for_loops(&core, false);
        // A mean needs the exact chain either way, unless it is the value of a game.
        let is_chance_of_loop = |node: &Node| matches!(&node.op, Op::Statistic(crate::syntax::tree::Statistic::Chance, it) if loops.holds(it));
        let games = core.games();
        let is_game =
            |node: &Node| matches!(node.op, Op::Call(recipe, _) if games.contains(&core.recipes[recipe].cycle));
        let gains = |node: &Node| is_chance_of_loop(node) || is_game(node);
        queries.iter().any(|query| loops.holds(&query.subject) || core.reaches([&query.subject], gains))
    }

    /// The exact value of a statistic, for the simulator.
    pub(crate) fn statistic(
        &self,
        statistic: &Expr,
        known: &[(VariableId, Held<Outcome>)],
        context: &Context,
    ) -> Result<Outcome> {
        let mut lowering = Lowering::new(&self.tree, context.takes_shortcuts());
        let node = lowering.question(statistic, None);
        let core = lowering.finish([&node].into_iter(), &self.source);
        let value = interpreter(&core, &self.declared(true), context).statistic_with(&node, known, face)?;
        Ok(Outcome::of(&value, &Arc::default()))
    }

    /// The symbols that have values, and perhaps the others too.
    fn declared(&self, with_letters: bool) -> Symbols {
        let mut symbols = Symbols::new();
        for (symbol, variable) in self.tree.variables.iter().enumerate() {
            if variable.kind == VariableKind::Symbol {
                let setting = self.settings.iter().find(|setting| setting.0 == symbol);
                symbols.push((symbol, setting.map(|setting| Ratio::from(&setting.1))));
            }
        }
        symbols.retain(|(_, value)| with_letters || value.is_some());
        symbols
    }
}

impl<'a> Schedule<'a> {
    fn new(program: &'a Program, context: &Context) -> Schedule<'a> {
        let mut lowering = Lowering::new(&program.tree, context.takes_shortcuts());
        let mut queries = Vec::from_iter(program.tree.queries.iter().map(|query| Lowered::new(query, &mut lowering)));
        let core = lowering.finish(queries.iter().flat_map(Lowered::roots), &program.source);
        let symbols = [false, true].map(|with_letters| program.declared(with_letters));
        let letters = Vec::from_iter(symbols[1].iter().filter(|it| it.1.is_none()).map(|it| it.0));
        for query in &mut queries {
            query.has_letters = !letters.is_empty()
                && core.reaches(query.roots(), |node| matches!(node.op, Op::Symbol(it) if letters.contains(&it)));
        }
        Schedule { program, core, queries, symbols, wants_steps: false, crew: Crew::new(context) }
    }

    fn lead(&self, context: &Context, take: &mut Take) {
        let mut interpreters = Interpreters::default();
        for query in 0..self.queries.len() {
            let onward = self.sweep(query, self.interpreter(query, &mut interpreters, context), take);
            let onward = onward.unwrap_or_else(|error| {
                // What a refused query has left behind may fill the memory.
                interpreters = Interpreters::default();
                take(query, Err(error))
            });
            if onward.is_break() {
                return;
            }
        }
    }

    fn sweep(&self, query: usize, interpreter: &Interpreter, take: &mut Take) -> Result<ControlFlow<()>> {
        let (context, points) = (interpreter.context, self.points(query, interpreter)?);
        self.check_searches(query, context)?;
        for index in 0..points.len() {
            context.check()?;
            if points.len() > 1 {
                context.progress("sweeping", index as u64, Some(points.len() as u64));
            }
            let job = Job { batch: query, index };
            let answer = match self.crew.take(job, context)? {
                Some(answer) if !interpreter.has_new_letters() => answer,
                _ => self.answer(job, &points, interpreter)?,
            };
            if take(query, Ok(answer)).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Any other error of a search is left for the query itself to meet, since its condition may guard against it.
    fn check_searches(&self, query: usize, context: &Context) -> Result<()> {
        let lowered = &self.queries[query];
        for is_empty in lowered.empty_searches.iter().filter(|_| !lowered.has_letters) {
            if certain(is_empty, &interpreter(&self.core, &self.symbols[0], context)) == Ok(Face::Truth(true)) {
                return Err(no_member().at(is_empty.span));
            }
        }
        Ok(())
    }

    /// Answers ahead of the leader. Errors are left for the leader to find, as it would alone. So are answers with new
    /// letters, which are named and ordered by what was answered before.
    fn help(&self) {
        let (context, mut interpreters) = (&self.crew.context, Interpreters::default());
        for query in (0..self.queries.len()).rev().filter(|&query| self.crew.is_open(query)) {
            let Ok(points) = self.points(query, self.interpreter(query, &mut interpreters, context)) else { return };
            while let Some(mut claim) = self.crew.claim(query, points.len()) {
                let interpreter = self.interpreter(query, &mut interpreters, context);
                match context.check().and_then(|()| self.answer(claim.job, &points, interpreter)) {
                    _ if interpreter.has_new_letters() => return,
                    Ok(answer) => claim.result = Some(answer),
                    Err(error) if error.is_over_budget() => return,
                    Err(_) => interpreters = Interpreters::default(),
                }
            }
        }
    }

    fn answer(&self, job: Job, points: &[Point], interpreter: &Interpreter) -> Result<Answer> {
        let (query, lowered) = (&self.program.tree.queries[job.batch], &self.queries[job.batch]);
        let (symbols, point) = (&self.symbols[usize::from(lowered.has_letters)], &points[job.index]);
        let problem = Problem { wishes: self.program.wishes, subject: &lowered.subject, point, symbols, interpreter };
        let found = interpreter.with_repeating(points.len() > 1, || problem.solve())?;
        let named = |(variable, face): &(VariableId, Face)| {
            (self.core.names[*variable].clone(), Outcome::of(face, &found.alphabet))
        };
        Ok(Answer {
            query: job.batch,
            text: self.program.source[query.span.start..query.span.end].into(),
            label: query.label.clone(),
            sweep: point.iter().map(named).collect(),
            range: found.alphabet.range.clone(),
            solution: found.solution,
            steps: found.steps,
            guessed: found.guessed,
            notes: found.notes,
            is_last: job.index + 1 == points.len(),
        })
    }

    fn points(&self, query: usize, interpreter: &Interpreter) -> Result<Vec<Point>> {
        self.queries[query].points(interpreter).map_err(|error| error.at(self.program.tree.queries[query].span))
    }

    fn interpreter<'i, 'c>(
        &'c self,
        query: usize,
        interpreters: &'i mut Interpreters<'c>,
        context: &'c Context,
    ) -> &'i Interpreter<'c> {
        let kind = usize::from(self.queries[query].has_letters);
        interpreters[kind].get_or_insert_with(|| {
            let mut interpreter = interpreter(&self.core, &self.symbols[kind], context);
            interpreter.explains = self.wants_steps;
            interpreter
        })
    }
}

impl Lowered {
    fn new(query: &Query, lowering: &mut Lowering) -> Lowered {
        let subject = lowering.question(&query.subject, query.given.as_ref());
        let mut ends = |entry: &Entry| {
            [&entry.value].into_iter().chain(&entry.last).map(|end| lowering.question(end, None)).collect()
        };
        let sweeps = query.sweeps.iter().map(|it| (it.variable, it.values.iter().map(&mut ends).collect())).collect();
        let empty_searches = query.empty_searches.iter().map(|is_empty| lowering.question(is_empty, None)).collect();
        Lowered { subject, empty_searches, sweeps, has_letters: false }
    }

    fn roots(&self) -> impl Iterator<Item = &Node> {
        self.sweeps.iter().flat_map(|sweep| sweep.1.iter().flatten()).chain([&self.subject]).chain(&self.empty_searches)
    }

    /// The first variable changes slowest.
    fn points(&self, interpreter: &Interpreter) -> Result<Vec<Point>> {
        let mut points = vec![Point::new()];
        for (variable, stretches) in &self.sweeps {
            for point in std::mem::take(&mut points) {
                move_to(&point, interpreter);
                for ends in stretches {
                    let mut ends = ends.iter().map(|end| certain(end, interpreter)).collect::<Result<Vec<Face>>>()?;
                    let values = interpreter.range(ends.remove(0), ends.pop())?;
                    interpreter
                        .context
                        .reserve(BYTES_AN_ANSWER * (points.len() + values.len()) as u128, "this sweep")?;
                    points.extend(values.into_iter().map(|value| [&point[..], &[(*variable, value)]].concat()));
                }
            }
        }
        Ok(points)
    }
}

fn gather(answers: &mut Result<Vec<Answer>>, answer: Result<Answer>) {
    match (answers.as_mut(), answer) {
        (Ok(answers), Ok(answer)) => answers.push(answer),
        (_, answer) => *answers = answer.map(|answer| vec![answer]),
    }
}

fn certain(node: &Node, interpreter: &Interpreter) -> Result<Face> {
    match interpreter.rows(node)?.0.odds.only() {
        Some(Row::Face(face)) => Ok(face.clone()),
        _ => Err(Error::bad_input("a fixed value is needed here, not a roll")),
    }
}
