//! What the page can ask, and how each is put to the library.

use std::cell::RefCell;
use std::collections::BTreeMap;

use oddsmith::report::{self, Grid, Measure, Options, Request, View};
use oddsmith::{
    BuiltIn, Context, Evens, Fraction, Given, NetworkReader, Occupancy, Office, Program, Result, Start, Trials,
};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::window::Tables;
use crate::wording::{self, Control};

/// The escape curve has its points at each tenth.
const CURVE_POINTS: u32 = 10;
const MOST_NOTES: usize = 5;

thread_local! {
    /// The latest question that was shown, whose tables may be read further.
    static SHOWN: RefCell<Option<(Question, Tables)>> = RefCell::default();
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Task {
    /// The symbols and notes of a program.
    Read(Text),
    Blanks(Text),
    Screen(Question),
    /// A panel's columns, from a row on.
    Rows(Question, usize, usize),
    /// In the format of this name, or as `svg`.
    Export(Question, String),
    /// The columns and nodes in a network's file.
    Names(Links),
    Walk(Floor, String, u32),
    BuiltIns,
    /// Of a file that starts with these bytes.
    Encoding(Vec<u8>),
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Text {
    text: String,
    dialect: String,
    values: BTreeMap<String, String>,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Links {
    text: String,
    between: Vec<String>,
    /// Each as `NAME=CHANCE`.
    nodes: Vec<String>,
    /// Empty for a sweep.
    p: String,
    measure: String,
    /// The headings of two columns, or none. The others are empty where nothing is chosen.
    ends: Vec<String>,
    works: String,
    fails: String,
    #[serde(rename = "nodeWorks")]
    node_works: String,
    repeats: String,
    undirected: bool,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Floor {
    plan: String,
    independent: bool,
    anywhere: bool,
    diagonals: bool,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Subject {
    Program(Text),
    /// With a seed.
    Roll(Text, u32),
    Escape(Floor),
    /// At this p.
    Chance(Floor, String),
    Importance(Floor, String),
    Network(Links),
    Zombie(String),
    Evens(Vec<u32>),
    EvensFormula,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Question {
    subject: Subject,
    #[serde(default)]
    view: String,
    #[serde(default)]
    all: bool,
    #[serde(default)]
    exact: bool,
    #[serde(default)]
    approximate: bool,
    #[serde(default)]
    guess: bool,
    trials: Option<u32>,
    #[serde(default)]
    seed: u32,
    #[serde(default, rename = "estimatesOnly")]
    estimates_only: bool,
}

pub fn reply(task: &Task, context: &Context) -> Json {
    match run(task, context) {
        Ok(value) => json!({ "value": value }),
        Err(error) => json!({ "error": wording::error(&error, task.source(), task.control()) }),
    }
}

fn run(task: &Task, context: &Context) -> Result<Json> {
    Ok(match task {
        Task::Read(text) => {
            let program = text.program()?;
            let notes = program.notes().iter().take(MOST_NOTES).map(|note| wording::note(note, &text.text));
            let bounds = |symbol: &str| {
                let (range, whole) = program.declared_range(symbol)?;
                Some(json!({ "subject": symbol, "whole": whole, "least": range.start().to_f64(), "most": range.end().to_f64() }))
            };
            json!({
                "symbols": program.symbols(),
                "bounds": Json::from_iter(program.symbols().into_iter().filter_map(bounds)),
                "hasLoops": program.has_loops(context),
                "notes": Json::from_iter(notes),
            })
        }
        Task::Blanks(text) => Json::from_iter(Program::blanks(&text.text, text.dialect.parse()?, &text.values()).iter().map(|blank| {
            json!({ "name": blank.name(), "default": blank.default(), "choices": blank.choices() })
        })),
        Task::Screen(question) => screen(question, task, context)?,
        Task::Rows(question, panel, first) => {
            if SHOWN.with_borrow(|shown| shown.as_ref().is_none_or(|shown| shown.0 != *question)) {
                screen(question, task, context)?;
            }
            SHOWN.with_borrow(|shown| shown.as_ref().map(|shown| shown.1.window(*panel, *first))).into()
        }
        Task::Export(question, format) => {
            let (mut report, mut bytes) = (question.request()?.answer(context)?, Vec::new());
            if report.has_running_totals() || ["markdown", "svg"].contains(&format.as_str()) {
                report.view = question.view();
            }
            let options = question.options(wording::nothing);
            if format == "svg" {
                return Ok(report.plot(&options, context)?.into());
            }
            report.write(format.parse()?, &options, &mut bytes).expect("memory takes every write");
            String::from_utf8_lossy(&bytes).into()
        }
        Task::Names(links) => {
            let (reader, text) = (links.reader()?, &links.text);
            let [columns, attributes] = reader.headings(text);
            let nodes = reader.read(text).map(|network| Json::from_iter(network.names()));
            json!({ "columns": columns, "attributes": attributes, "nodes": nodes.unwrap_or(json!([])) })
        }
        Task::Walk(floor, p, seed) => {
            let walk = floor.office()?.walk(&p.parse()?, (*seed).into(), context)?;
            json!({ "occupied": walk.occupied, "start": walk.start, "reached": walk.reached, "wayOut": walk.way_out })
        }
        Task::BuiltIns => Json::from_iter(BuiltIn::all().iter().map(|it| {
            json!({ "name": it.name(), "signature": it.signature(), "description": it.description(), "example": it.example() })
        })),
        Task::Encoding(bytes) => report::encoding_of(bytes).into(),
    })
}

fn screen(question: &Question, task: &Task, context: &Context) -> Result<Json> {
    SHOWN.take();
    let (mut request, control) = (question.request()?, task.control());
    request.wishes.steps_if_any = true;
    let mut report = request.answer(context)?;
    // Labels and tuples have no running totals, and are shown as they are.
    report.view = question.view();
    let mut screen = report.screen(&question.options(control), context)?;
    screen["notes"] = Json::from_iter(report.notes.iter().take(MOST_NOTES).map(|note| note.worded(&control)));
    let unfinished = report.unfinished.iter().take(MOST_NOTES);
    screen["unfinished"] = Json::from_iter(unfinished.map(|it| wording::error(it, task.source(), control)));
    SHOWN.set(Some((question.clone(), Tables::taken_from(&mut screen))));
    Ok(screen)
}

impl Task {
    fn subject(&self) -> Option<&Subject> {
        match self {
            Task::Screen(question) | Task::Rows(question, ..) | Task::Export(question, _) => Some(&question.subject),
            _ => None,
        }
    }

    fn control(&self) -> Control {
        match self.subject() {
            Some(Subject::Program(_) | Subject::Roll(..)) | None => wording::calculator,
            Some(Subject::Network(_)) => wording::network,
            Some(Subject::Escape(_) | Subject::Chance(..) | Subject::Importance(..)) => wording::office,
            Some(Subject::Zombie(_) | Subject::Evens(_) | Subject::EvensFormula) => wording::puzzle,
        }
    }

    /// The text that an error's span points into.
    fn source(&self) -> &str {
        match (self, self.subject()) {
            (Task::Read(text), _) | (_, Some(Subject::Program(text) | Subject::Roll(text, _))) => &text.text,
            (_, Some(Subject::Zombie(text) | Subject::Network(Links { text, .. }))) => text,
            _ => "",
        }
    }
}

impl Text {
    fn program(&self) -> Result<Program> {
        Program::parse_with(&self.text, self.dialect.parse()?, &self.values())
    }

    fn values(&self) -> Vec<(String, Given)> {
        self.values.iter().map(|(name, value)| (name.clone(), Given::Text(value.clone()))).collect()
    }
}

impl Links {
    fn reader(&self) -> Result<NetworkReader> {
        let mut reader = NetworkReader::default();
        // A lone heading waits for the other.
        reader.ends = Vec::from_iter(self.ends.iter().filter_map(|end| chosen(end))).try_into().ok();
        (reader.works, reader.fails) = (chosen(&self.works), chosen(&self.fails));
        reader.node_works = chosen(&self.node_works);
        reader.repeats = chosen(&self.repeats).map(|repeats| repeats.parse()).transpose()?;
        reader.directed = self.undirected.then_some(false);
        reader.has_p = chosen(&self.p).is_some() || self.measure == "polynomial";
        Ok(reader)
    }

    fn subject(&self) -> Result<report::Subject> {
        let mut network =
            self.reader()?.read(&self.text)?.between(&Vec::from_iter(self.between.iter().map(String::as_str)))?;
        for (name, chance) in self.nodes.iter().map(|node| node.rsplit_once('=').unwrap_or((node, "1"))) {
            network = network.node_chance(name, chance.parse()?)?;
        }
        let p = chosen(&self.p).map(|p| p.parse()).transpose()?;
        let usual = || {
            if ["importance", "cuts"].contains(&self.measure.as_str()) { vec![Fraction::new(9, 10)] } else { tenths() }
        };
        Ok(report::Subject::Network(network, Measure::named(&self.measure, p.map_or_else(usual, |p| vec![p]))?))
    }
}

fn chosen(text: &str) -> Option<String> {
    Some(text.trim().to_string()).filter(|text| !text.is_empty())
}

fn tenths() -> Vec<Fraction> {
    (0..=CURVE_POINTS).map(|it| Fraction::new(it, CURVE_POINTS)).collect()
}

impl Floor {
    fn office(&self) -> Result<Office> {
        let occupancy = if self.independent { Occupancy::Independent } else { Occupancy::Count };
        let start = if self.anywhere { Start::Any } else { Start::Random };
        Ok(Office::from_plan(self.plan.parse()?).occupancy(occupancy).start(start).diagonals(self.diagonals))
    }
}

impl Question {
    fn request(&self) -> Result<Request> {
        let grid =
            |floor: &Floor, measure| floor.office().map(|it| report::Subject::Grid(Grid::Office(vec![it]), measure));
        let mut request = Request::new(match &self.subject {
            Subject::Program(text) => report::Subject::Program(text.program()?),
            Subject::Roll(text, seed) => report::Subject::Rolls(text.program()?, Trials::new(1).seed((*seed).into())),
            Subject::Escape(floor) => grid(floor, Measure::Chances(tenths()))?,
            Subject::Chance(floor, p) => grid(floor, Measure::Chances(vec![p.parse()?]))?,
            Subject::Importance(floor, p) => grid(floor, Measure::Importance(vec![p.parse()?]))?,
            Subject::Network(links) => links.subject()?,
            Subject::Zombie(text) => report::Subject::ZombiesAndSpells(text.parse()?),
            Subject::Evens(dice) => {
                report::Subject::Evens(dice.iter().map(|&sides| Evens::new(sides.into())).collect::<Result<_>>()?)
            }
            Subject::EvensFormula => report::Subject::EvensFormula,
        });
        request.wishes.trials = self.trials.map(|trials| Trials::new(trials.into()).seed(self.seed.into()));
        request.wishes.estimates_only = self.estimates_only;
        request.wishes.approximate = self.approximate;
        request.wishes.guess = self.guess;
        request.wishes.curves = !matches!(self.subject, Subject::Chance(..));
        Ok(request)
    }

    fn view(&self) -> View {
        match &self.view[..] {
            "at-least" => View::AtLeast,
            "at-most" => View::AtMost,
            _ => View::Exactly,
        }
    }

    fn options(&self, control: Control) -> Options {
        let mut options = Options::default();
        (options.all, options.exact, options.control) = (self.all, self.exact, control);
        options
    }
}
