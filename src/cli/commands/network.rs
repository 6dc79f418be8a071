//! `oddsmith network`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::report::{Measure, Subject};
use crate::{Fraction, NetworkReader, Repeats};
use clap::{ArgGroup, ValueHint};

use super::Asked;
use super::grid::Shares;
use crate::cli::failure::{Failure, note};
use crate::cli::options::{Options, one_of};
use crate::cli::source::Source;

/// The chance that a network stays joined, where its links and nodes may fail
#[derive(clap::Args)]
#[command(group = ArgGroup::new("answer").args(["counts", "polynomial", "importance", "cuts"]))]
#[command(after_help = "Examples:
  oddsmith network examples/campus.edges --between Library Lab
  oddsmith network examples/campus.edges --node Hub=99.9% --importance
  printf 'a b\\nb c\\nc a\\n' | oddsmith network --polynomial

The file has a line for each link: two names, and perhaps the chance that it works. `a -> b` is a one-way link. A spreadsheet's CSV, NetworkX's \
edge lists, GraphML and GML are read too.")]
pub struct Args {
    /// The list of links [default: standard input]
    #[arg(value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
    /// Two or more nodes that have to be joined; with one-way links, a source and those that it has to reach [default: all]
    #[arg(long, value_name = "NODE", num_args = 1..)]
    between: Vec<String>,
    /// The chance for links without their own: 0.9, 9/10, 90% or a range 0..1:0.05. Repeatable [default: 0..1:0.1]
    #[arg(short, value_name = "P", conflicts_with_all = ["counts", "polynomial"])]
    p: Vec<Shares>,
    /// Let a node fail: it works with this chance. Repeatable
    #[arg(long, value_name = "NAME=CHANCE", value_parser = node_chance, conflicts_with = "counts")]
    node: Vec<(String, Fraction)>,
    /// Let every other node fail too: it works with this chance
    #[arg(long, value_name = "CHANCE", conflicts_with = "counts")]
    nodes: Option<Fraction>,
    /// The likeliest minimal sets of links and nodes whose failure splits the network; 20 of them, unless you give a number
    #[arg(long, value_name = "N", num_args = 0..=1)]
    cuts: Option<Option<String>>,
    /// For each number of working links, the ways that join the nodes
    #[arg(long)]
    counts: bool,
    /// The chance as a polynomial in p
    #[arg(long)]
    polynomial: bool,
    /// Rank the links and failing nodes by the chance with each working, less the chance with it failed
    #[arg(long)]
    importance: bool,
    /// Use floating point, which is quicker, and print only the digits that are proven
    #[arg(long, conflicts_with = "answer")]
    approx: bool,
    /// The columns of a link's two ends, by their headings or their numbers from 1
    #[arg(long, value_names = ["A", "B"], num_args = 1..=2, help_heading = COLUMNS)]
    ends: Option<Vec<String>>,
    /// The column or attribute with the chance that a link works, or `none` to take no chances from the file
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    works: Option<String>,
    /// The column or attribute with the chance that a link fails
    #[arg(long, value_name = "COLUMN", conflicts_with = "works", help_heading = COLUMNS)]
    fails: Option<String>,
    /// The attribute with the chance that a node works, or `none`
    #[arg(long, value_name = "ATTRIBUTE", help_heading = COLUMNS)]
    node_works: Option<String>,
    /// How to read a name that is spelt in two ways, or a link that is listed in both directions
    #[arg(long, value_name = "WAY", ignore_case = true, value_parser = one_of(REPEATS.into()), help_heading = COLUMNS)]
    repeats: Option<Repeats>,
    /// Take every link to lead only from its first end to its second
    #[arg(long, help_heading = COLUMNS)]
    directed: bool,
    /// Take every link to work both ways, whatever arrows the file has
    #[arg(long, conflicts_with = "directed", help_heading = COLUMNS)]
    undirected: bool,
}

const COLUMNS: &str = "Reading the file";
const REPEATS: [(Repeats, &str, &str); 2] =
    [(Repeats::Merge, "merge", "one node, or one link"), (Repeats::Keep, "keep", "two nodes, or two links")];

impl Args {
    fn reader(&self) -> NetworkReader {
        NetworkReader {
            ends: self.ends.clone().and_then(|ends| ends.try_into().ok()),
            works: self.works.clone(),
            fails: self.fails.clone(),
            node_works: self.node_works.clone(),
            repeats: self.repeats,
            directed: (self.directed || self.undirected).then_some(self.directed),
            has_p: !self.p.is_empty() || self.polynomial || self.counts,
        }
    }
}

fn node_chance(text: &str) -> Result<(String, Fraction), String> {
    let (name, chance) = text.rsplit_once('=').ok_or("give a node and the chance that it works, as in Hub=0.99")?;
    Ok((name.into(), chance.parse().map_err(|error: crate::Error| error.to_string())?))
}

pub fn ask(args: &Args, options: &Options) -> Result<Asked, Failure> {
    let mut between = Vec::from_iter(args.between.iter().map(String::as_str));
    // The file may stand right after the nodes.
    let mut file = args.file.as_deref();
    if file.is_none() && between.len() > 2 {
        file = between.pop_if(|last| *last == "-" || Path::new(last).is_file()).map(Path::new);
    }
    let cuts = match args.cuts.as_ref().map(|most| most.as_deref()) {
        Some(Some(name))
            if file.is_none() && (name == "-" || name.parse::<usize>().is_err() && Path::new(name).is_file()) =>
        {
            file = Some(Path::new(name));
            Some(Measure::CUTS)
        }
        Some(Some(most)) => match most.parse() {
            Ok(most @ 1..) => Some(most),
            _ => return Err(Failure::bad_input(format!("--cuts takes a whole number from 1, and `{most}` is none"))),
        },
        cuts => cuts.map(|_| Measure::CUTS),
    };
    if between.len() == 1 {
        return Err(Failure::bad_input("--between needs two nodes or more")
            .with_help("write them with spaces, as in --between A B"));
    } else if args.ends.as_ref().is_some_and(|ends| ends.len() != 2) {
        return Err(
            Failure::bad_input("--ends needs two columns").with_help("write them with a space, as in --ends From To")
        );
    } else if file.is_none() && io::stdin().is_terminal() {
        note("no file was named: type the links, then press Ctrl-D", None);
    }
    let source = Source::read(file.unwrap_or(Path::new("-")))?;
    let mut network = args.reader().read(&source.text).map_err(|error| Failure::within(&source, error))?;
    network = network.between(&between)?;
    for (name, chance) in &args.node {
        network = network.node_chance(name, chance.clone())?;
    }
    if let Some(chance) = &args.nodes {
        network = network.every_node_chance(chance.clone())?;
    }
    network.check_source().map_err(|error| {
        error.with_help("name the source first, as in --between S T; or ignore the arrows with --undirected")
    })?;
    if !args.p.is_empty() && !network.follows_p() {
        note("-p changes nothing, since every link has its own chance", None);
    } else if (args.importance || cuts.is_some()) && args.p.is_empty() && network.follows_p() {
        return Err(Failure::bad_input("some links have no chance, and their ranks depend on it")
            .with_help("give one, as in -p 0.9"));
    }
    let measure = match args {
        _ if let Some(most) = cuts => Measure::Cuts(Shares::or(&args.p, "1"), most),
        Args { counts: true, .. } => Measure::Counts,
        Args { polynomial: true, .. } => Measure::Polynomial,
        Args { importance: true, .. } => Measure::Importance(Shares::or(&args.p, "1")),
        _ => Measure::Chances(Shares::or(&args.p, "0..1:0.1")),
    };
    let mut asked = Asked::new(Subject::Network(network, measure), options);
    asked.request.wishes.approximate = args.approx;
    Ok(asked)
}
