//! `oddsmith office`

use std::path::PathBuf;

use crate::report::{Format, Grid, Measure, Subject};
use crate::{FloorPlan, Office, Start};
use clap::{ArgAction, ArgGroup, ValueEnum, ValueHint};

use super::Asked;
use super::grid::{Shares, Size};
use crate::cli::failure::Failure;
use crate::cli::options::Options;
use crate::cli::source::Source;

/// The chance of leaving an office from its back row, past free desks only
#[derive(clap::Args)]
#[command(group = ArgGroup::new("answer").args(["polynomial", "importance", "approx"]))]
#[command(after_help = "Examples:
  oddsmith office
  oddsmith office --format challenge --simulate 10000
  oddsmith office --size 6x8 -p 40% --moves 8 --start 1
  oddsmith office --size 3 --start any --polynomial
  oddsmith office --size 6 -p 0.4 --importance

A floor plan has one character a place: . a desk, S a desk that you may start from, # a wall, _ always free, E an exit.
Without any S the starts are the top row, and without any E the exits are the bottom row.")]
pub struct Args {
    /// Rows and columns of desks, or one number for a square. Several go with commas between them
    #[arg(long, value_name = "ROWSxCOLS", default_value = "10x10", value_delimiter = ',', action = ArgAction::Set)]
    size: Vec<Size>,
    /// Read a floor plan instead, or standard input for -
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "size")]
    plan: Option<PathBuf>,
    /// The share of desks occupied: 0.4, 2/5, 40% or a range 0..1:0.05. Repeatable [default: 1..0:0.1]
    #[arg(short, value_name = "P", conflicts_with = "polynomial")]
    p: Vec<Shares>,
    /// How the desks are filled [default: count]
    #[arg(long, ignore_case = true)]
    occupancy: Option<Occupancy>,
    /// Your desk: a random start, the K-th from the left, or any that is free
    #[arg(long, value_name = "random|K|any", default_value = "random", value_parser = start)]
    start: Start,
    /// 8 allows diagonal steps
    #[arg(long, default_value = "4")]
    moves: Moves,
    /// The chance as a polynomial in p; implies independent occupancy
    #[arg(long)]
    polynomial: bool,
    /// For each desk, the chance with it free minus with it occupied, at p = 0.5 by default; implies independent occupancy
    #[arg(long)]
    importance: bool,
    /// Use floating point, which is quicker, and print only the digits that are proven; implies independent occupancy
    #[arg(long)]
    approx: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Occupancy {
    /// Exactly p × desks are occupied, with halves rounded up
    Count,
    /// Each desk is occupied with chance p
    Independent,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Moves {
    #[value(name = "4")]
    Four,
    #[value(name = "8")]
    Eight,
}

fn start(text: &str) -> Result<Start, String> {
    match text.to_lowercase().as_str() {
        "random" => Ok(Start::Random),
        "any" => Ok(Start::Any),
        number => number.parse().map(Start::At).map_err(|_| "give random, any, or a start's number from 1".into()),
    }
}

pub fn ask(args: &Args, format: Format, options: &Options) -> Result<Asked, Failure> {
    let implying = [(args.polynomial, "--polynomial"), (args.importance, "--importance"), (args.approx, "--approx")];
    let occupancy = match (args.occupancy, implying.into_iter().find(|flag| flag.0)) {
        (Some(Occupancy::Count), Some((_, flag))) => {
            return Err(Failure::bad_input(format!("{flag} needs independent occupancy, not count")));
        }
        (Some(Occupancy::Independent), _) => crate::Occupancy::Independent,
        _ => crate::Occupancy::Count,
    };
    if format == Format::Challenge && (args.polynomial || args.importance || args.size.len() > 1) {
        return Err(Failure::bad_input("--format challenge lists a chance for each p, and nothing else"));
    }
    let floors = match &args.plan {
        Some(path) => {
            let source = Source::read(path)?;
            vec![Office::from_plan(source.text.parse::<FloorPlan>().map_err(|error| Failure::within(&source, error))?)]
        }
        None => args.size.iter().map(|size| Office::new(size.rows, size.columns)).collect(),
    };
    let ruled = |office: Office| office.start(args.start).diagonals(args.moves == Moves::Eight).occupancy(occupancy);
    let measure = if args.polynomial {
        Measure::Polynomial
    } else if args.importance {
        Measure::Importance(Shares::or(&args.p, "1/2"))
    } else {
        Measure::Chances(Shares::or(&args.p, "1..0:0.1"))
    };
    let mut asked = Asked::new(Subject::Grid(Grid::Office(floors.into_iter().map(ruled).collect()), measure), options);
    asked.request.wishes.approximate = args.approx;
    Ok(asked)
}
