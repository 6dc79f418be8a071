//! What can be asked about. Each function here takes arguments that can be pickled.

use oddsmith::report::{self, Grid, Measure};
use oddsmith::{
    Attributes, Evens, Given, Lattice, NetworkReader, Occupancy, Office, Percolation, Program, Start, Trials,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::Raising;
use crate::values::{by_name, number, optional_number};

#[pyclass(frozen, module = "oddsmith._core")]
pub struct Subject {
    pub subject: report::Subject,
    /// The text that its errors point into.
    pub source: String,
}

impl From<report::Subject> for Subject {
    fn from(subject: report::Subject) -> Subject {
        Subject { subject, source: String::new() }
    }
}

/// With `rolls`, which is how many and their seed, it is rolled rather than answered.
fn of_program(program: Program, source: &str, rolls: Option<(u64, u64)>) -> Subject {
    let subject = match rolls {
        Some((times, seed)) => report::Subject::Rolls(program, Trials::new(times).seed(seed)),
        None => report::Subject::Program(program),
    };
    Subject { subject, source: source.into() }
}

#[pyfunction]
pub fn program(
    py: Python,
    text: &str,
    dialect: &str,
    values: &Bound<PyDict>,
    rolls: Option<(u64, u64)>,
) -> PyResult<Subject> {
    let (dialect, values) = (dialect.parse().within(py, "")?, by_name(values)?);
    Ok(of_program(py.detach(|| Program::parse_with(text, dialect, &values)).within(py, text)?, text, rolls))
}

#[pyclass(module = "oddsmith._core")]
pub struct Session(oddsmith::Session);

#[pymethods]
impl Session {
    #[new]
    fn new(py: Python, dialect: &str) -> PyResult<Session> {
        Ok(Session(oddsmith::Session::new(dialect.parse().within(py, "")?)))
    }

    /// The subject, and a whole program that asks the same.
    fn enter(
        &mut self,
        py: Python,
        text: &str,
        values: &Bound<PyDict>,
        rolls: Option<(u64, u64)>,
    ) -> PyResult<(Subject, String)> {
        let values: Vec<(String, Given)> = by_name(values)?;
        self.0.give(values.clone());
        let entered = self.0.enter(text).and_then(|program| program.with_symbols(&values));
        let source = self.0.source();
        Ok((of_program(entered.within(py, source)?, source, rolls), source.into()))
    }
}

/// Its name, and the values of p.
type Measuring<'py> = (String, Vec<Bound<'py, PyAny>>);

fn measure((name, ps): Measuring) -> PyResult<Measure> {
    let ps = ps.iter().map(number).collect::<PyResult<_>>()?;
    Measure::named(&name, ps).map_err(|error| PyValueError::new_err(error.to_string()))
}

#[derive(FromPyObject)]
pub enum Floor {
    Size(usize, usize),
    Plan(String),
}

#[derive(FromPyObject)]
pub enum Starting {
    At(usize),
    Rule(String),
}

#[pyfunction]
pub fn office(
    py: Python,
    floor: Floor,
    independent: bool,
    start: Starting,
    diagonals: bool,
    measuring: Measuring,
) -> PyResult<Subject> {
    let office = match floor {
        Floor::Size(rows, columns) => Office::new(rows, columns),
        Floor::Plan(plan) => Office::from_plan(plan.parse().within(py, &plan)?),
    };
    let start = match start {
        Starting::At(number) => Start::At(number),
        Starting::Rule(rule) if rule == "random" => Start::Random,
        Starting::Rule(rule) if rule == "any" => Start::Any,
        Starting::Rule(_) => {
            return Err(PyValueError::new_err("start is \"random\", \"any\", or a start's number from 1"));
        }
    };
    let occupancy = if independent { Occupancy::Independent } else { Occupancy::Count };
    let office = office.occupancy(occupancy).start(start).diagonals(diagonals);
    Ok(report::Subject::Grid(Grid::Office(vec![office]), measure(measuring)?).into())
}

#[pyfunction]
pub fn percolation(
    size: (usize, usize),
    lattice: &str,
    bond: bool,
    wrap: bool,
    corners: bool,
    measuring: Measuring,
) -> PyResult<Subject> {
    let Some(&lattice) = Lattice::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(lattice)) else {
        let names = Vec::from_iter(Lattice::ALL.iter().map(|it| it.name())).join(", ");
        return Err(PyValueError::new_err(format!("there is no lattice {lattice:?}; the lattices are {names}")));
    };
    let grid = Percolation::new(size.0, size.1).lattice(lattice).bond(bond).wrap(wrap).corners(corners);
    Ok(report::Subject::Grid(Grid::Percolation(vec![grid]), measure(measuring)?).into())
}

/// The text of a file, or else the nodes and the links.
#[derive(FromPyObject)]
pub enum Links<'py> {
    Text(String),
    Listed(Vec<Bound<'py, PyAny>>, Vec<(String, String, Bound<'py, PyAny>)>),
}

/// Of a dict of them, a chance, or `None`.
fn attributes(own: &Bound<PyAny>) -> PyResult<Attributes> {
    match own.cast::<PyDict>() {
        Ok(attributes) => attributes.items().extract(),
        Err(_) => Ok(Vec::from_iter(optional_number(own)?.map(|chance| ("chance".into(), chance.to_string())))),
    }
}

/// A name, perhaps with attributes.
fn node(node: &Bound<PyAny>) -> PyResult<(String, Attributes)> {
    match node.extract::<(String, Bound<PyAny>)>() {
        Ok((name, own)) => Ok((name, attributes(&own)?)),
        Err(_) => Ok((node.extract()?, Vec::new())),
    }
}

fn reader(py: Python, options: Option<&Bound<PyDict>>) -> PyResult<NetworkReader> {
    let mut reader = NetworkReader::default();
    for (name, value) in options.into_iter().flatten().filter(|(_, value)| !value.is_none()) {
        match name.extract::<String>()?.as_str() {
            "ends" => reader.ends = value.extract()?,
            "works" => reader.works = value.extract()?,
            "fails" => reader.fails = value.extract()?,
            "node_works" => reader.node_works = value.extract()?,
            "repeats" => reader.repeats = Some(value.extract::<String>()?.parse().within(py, "")?),
            "directed" => reader.directed = value.extract()?,
            "has_p" => reader.has_p = value.extract()?,
            _ => {}
        }
    }
    Ok(reader)
}

#[pyfunction]
#[pyo3(signature = (links, between, failing, measuring, options = None))]
pub fn network(
    py: Python,
    links: Links,
    between: Vec<String>,
    failing: &Bound<PyDict>,
    measuring: Measuring,
    options: Option<&Bound<PyDict>>,
) -> PyResult<Subject> {
    let reader = reader(py, options)?;
    let mut network = match links {
        Links::Text(text) => reader.read(&text).within(py, &text)?,
        Links::Listed(nodes, links) => {
            let links =
                links.into_iter().map(|(a, b, own)| Ok(([a, b], attributes(&own)?))).collect::<PyResult<_>>()?;
            reader.graph(nodes.iter().map(node).collect::<PyResult<_>>()?, links).within(py, "")?
        }
    };
    for (name, chance) in failing {
        network = network.node_chance(&name.extract::<String>()?, number(&chance)?).within(py, "")?;
    }
    let option = |name: &str| options.map_or(Ok(None), |options| options.get_item(name));
    if let Some(chance) = option("nodes")? {
        network = network.every_node_chance(number(&chance)?).within(py, "")?;
    }
    let network = network.between(&Vec::from_iter(between.iter().map(String::as_str))).within(py, "")?;
    if network.follows_p() && ["importance", "cuts"].contains(&measuring.0.as_str()) && measuring.1.is_empty() {
        return Err(PyValueError::new_err("some links have no chance, and their ranks depend on it: give p"));
    }
    let measure = match (measure(measuring)?, option("cuts")?) {
        (report::Measure::Cuts(ps, _), Some(most)) => report::Measure::Cuts(ps, most.extract()?),
        (measure, _) => measure,
    };
    Ok(report::Subject::Network(network, measure).into())
}

#[pyfunction]
pub fn zombie(py: Python, text: &str) -> PyResult<Subject> {
    Ok(report::Subject::ZombiesAndSpells(text.parse().within(py, text)?).into())
}

#[pyfunction]
pub fn evens(py: Python, sides: Option<Vec<u64>>) -> PyResult<Subject> {
    let Some(sides) = sides else { return Ok(report::Subject::EvensFormula.into()) };
    Ok(report::Subject::Evens(sides.into_iter().map(Evens::new).collect::<Result<_, _>>().within(py, "")?).into())
}

/// A file's text, however it was saved.
#[pyfunction]
pub fn decode(bytes: Vec<u8>) -> String {
    oddsmith::cli::decoded(bytes)
}
