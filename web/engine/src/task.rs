//! What the page can ask, and how each is put to the library.

use std::collections::BTreeMap;

use oddsmith::report::{self, Format, Grid, Measure, Options, Request, View};
use oddsmith::{
    BuiltIn, Context, Evens, Fraction, Given, NetworkReader, Occupancy, Office, Program, Result, Start, Trials,
};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::wording;

/// The escape curve has its points at each tenth.
const CURVE_POINTS: u32 = 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Task {
    /// The symbols and notes of a program.
    Read(Text),
    Blanks(Text),
    Screen(Question),
    Export(Question, Export),
    Walk(Floor, String, u32),
    BuiltIns,
    /// Of a file that starts with these bytes.
    Encoding(Vec<u8>),
}

#[derive(Deserialize)]
pub struct Text {
    text: String,
    dialect: String,
    values: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Links {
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
}

#[derive(Deserialize)]
pub struct Floor {
    plan: String,
    independent: bool,
    anywhere: bool,
    diagonals: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Subject {
    Program(Text),
    /// With a seed.
    Roll(Text, u32),
    Escape(Floor),
    /// At this p.
    Importance(Floor, String),
    Network(Links),
    Zombie(String),
    Evens(Vec<u32>),
    EvensFormula,
}

#[derive(Deserialize)]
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
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Export {
    Markdown,
    Plain,
    Csv,
    Json,
    Svg,
}

pub fn reply(task: &Task, context: &Context) -> Json {
    match run(task, context) {
        Ok(value) => json!({ "value": value }),
        Err(error) => json!({ "error": wording::error(&error, task.source()) }),
    }
}

fn run(task: &Task, context: &Context) -> Result<Json> {
    Ok(match task {
        Task::Read(text) => {
            let program = text.program()?;
            let notes = program.notes().iter().map(|note| wording::note(note, &text.text));
            json!({ "symbols": program.symbols(), "notes": Json::from_iter(notes) })
        }
        Task::Blanks(text) => Json::from_iter(Program::blanks(&text.text, text.dialect.parse()?, &text.values()).iter().map(|blank| {
            json!({ "name": blank.name(), "default": blank.default(), "choices": blank.choices() })
        })),
        Task::Screen(question) => {
            let mut request = question.request()?;
            request.wishes.steps_if_any = true;
            let report = request.answer(context)?;
            let mut screen = report.screen(&question.options(), context)?;
            let notes = report.notes.iter().map(|note| note.worded(&wording::control));
            screen["notes"] = Json::from_iter(notes);
            screen["unfinished"] = Json::from_iter(report.unfinished.iter().map(|it| wording::error(it, task.source())));
            screen
        }
        Task::Export(question, export) => {
            let (report, mut bytes) = (question.request()?.answer(context)?, Vec::new());
            let format = match export {
                Export::Svg => return Ok(report.plot(&question.options(), context)?.into()),
                Export::Markdown => Format::Markdown,
                Export::Plain => Format::Plain,
                Export::Csv => Format::Csv,
                Export::Json => Format::Json,
            };
            report.write(format, &question.options(), &mut bytes).expect("memory takes every write");
            String::from_utf8_lossy(&bytes).into()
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

impl Task {
    /// The text that an error's span points into.
    fn source(&self) -> &str {
        match self {
            Task::Read(text) => &text.text,
            Task::Screen(question) | Task::Export(question, _) => match &question.subject {
                Subject::Program(text) | Subject::Roll(text, _) => &text.text,
                Subject::Zombie(text) | Subject::Network(Links { text, .. }) => text,
                _ => "",
            },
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
    fn subject(&self) -> Result<report::Subject> {
        let chosen = |text: &str| Some(text.trim().to_string()).filter(|text| !text.is_empty());
        let mut reader = NetworkReader::default();
        // A lone heading is still being typed.
        reader.ends = self.ends.clone().try_into().ok();
        (reader.works, reader.fails) = (chosen(&self.works), chosen(&self.fails));
        reader.node_works = chosen(&self.node_works);
        reader.repeats = chosen(&self.repeats).map(|repeats| repeats.parse()).transpose()?;
        reader.has_p = chosen(&self.p).is_some() || self.measure == "polynomial";
        let mut network = reader.read(&self.text)?.between(&Vec::from_iter(self.between.iter().map(String::as_str)))?;
        for (name, chance) in self.nodes.iter().map(|node| node.rsplit_once('=').unwrap_or((node, "1"))) {
            network = network.node_chance(name, chance.parse()?)?;
        }
        let p = chosen(&self.p).map(|p| p.parse()).transpose()?;
        let usual = || if self.measure == "importance" { vec![Fraction::new(9, 10)] } else { tenths() };
        Ok(report::Subject::Network(network, Measure::named(&self.measure, p.map_or_else(usual, |p| vec![p]))?))
    }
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
            Subject::Importance(floor, p) => grid(floor, Measure::Importance(vec![p.parse()?]))?,
            Subject::Network(links) => links.subject()?,
            Subject::Zombie(text) => report::Subject::ZombiesAndSpells(text.parse()?),
            Subject::Evens(dice) => {
                report::Subject::Evens(dice.iter().map(|&sides| Evens::new(sides.into())).collect::<Result<_>>()?)
            }
            Subject::EvensFormula => report::Subject::EvensFormula,
        });
        request.wishes.view = match &self.view[..] {
            "at-least" => View::AtLeast,
            "at-most" => View::AtMost,
            _ => View::Exactly,
        };
        request.wishes.trials = self.trials.map(|trials| Trials::new(trials.into()));
        request.wishes.approximate = self.approximate;
        request.wishes.guess = self.guess;
        request.wishes.curves = true;
        Ok(request)
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        (options.all, options.exact, options.control) = (self.all, self.exact, wording::control);
        options
    }
}
