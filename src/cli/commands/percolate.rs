//! `oddsmith percolate`

use crate::report::{Grid, Measure, Subject};
use crate::{Lattice, Percolation};
use clap::{ArgAction, ArgGroup};

use super::Asked;
use super::grid::{Shares, Size};
use crate::cli::options::{Options, one_of};

/// The chance that open sites join the top of a grid to its bottom
#[derive(clap::Args)]
#[command(group = ArgGroup::new("answer").args(["p", "counts", "total", "polynomial", "threshold"]))]
#[command(after_help = "Examples:
  oddsmith percolate --size 8 -p 0.5..0.7:0.05
  oddsmith percolate --size 4 --counts
  oddsmith percolate --size 9x8 --bond -p 1/2
  oddsmith percolate --size 6 --lattice triangular --wrap --threshold --digits 20
  oddsmith percolate --size 4,8,12 --lattice honeycomb --approx --plot sizes.svg
  oddsmith percolate --size 100 -p 0.5927 --simulate 1000")]
pub struct Args {
    /// Rows and columns, or one number for a square. Several go with commas between them
    #[arg(long, value_name = "ROWSxCOLS", default_value = "10x10", value_delimiter = ',', action = ArgAction::Set)]
    size: Vec<Size>,
    /// The chance that a site is open: 0.4, 2/5, 40% or a range 0..1:0.05. Repeatable [default: 0..1:0.1]
    #[arg(short, value_name = "P")]
    p: Vec<Shares>,
    /// Open every site, and open each edge with chance p
    #[arg(long)]
    bond: bool,
    /// Which sites are neighbours
    #[arg(long, default_value = "square", ignore_case = true)]
    #[arg(value_parser = one_of(Lattice::ALL.iter().map(|&it| (it, it.name(), it.description())).collect()))]
    lattice: Lattice,
    /// Join the left and right sides into a cylinder
    #[arg(long)]
    wrap: bool,
    /// Go from the top-left to the bottom-right corner instead
    #[arg(long)]
    corners: bool,
    /// For each number of open sites or edges, how many arrangements have a path
    #[arg(long)]
    counts: bool,
    /// The sum of those ways
    #[arg(long)]
    total: bool,
    /// The chance as a polynomial in p
    #[arg(long)]
    polynomial: bool,
    /// The p at which the chance is 1/2, with every digit proven
    #[arg(long)]
    threshold: bool,
    /// Use floating point, which is quicker, and print only the digits that are proven
    #[arg(long, conflicts_with_all = ["counts", "total", "polynomial"])]
    approx: bool,
}

pub fn ask(args: &Args, options: &Options) -> Asked {
    let grid = |size: &Size| {
        let grid = Percolation::new(size.rows, size.columns);
        grid.lattice(args.lattice).bond(args.bond).wrap(args.wrap).corners(args.corners)
    };
    let measure = match args {
        Args { counts: true, .. } => Measure::Counts,
        Args { total: true, .. } => Measure::Total,
        Args { polynomial: true, .. } => Measure::Polynomial,
        Args { threshold: true, .. } => Measure::Threshold,
        _ => Measure::Chances(Shares::or(&args.p, "0..1:0.1")),
    };
    let grids = Grid::Percolation(args.size.iter().map(grid).collect());
    let mut asked = Asked::new(Subject::Grid(grids, measure), options);
    asked.request.wishes.approximate = args.approx;
    asked
}
