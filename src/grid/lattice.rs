//! The lattices. Each is a name and a list of edges, from which the engine and the simulator learn all the rest.

use std::fmt;
use std::str::FromStr;

use crate::support::error::{Error, Result};

/// Which places of a grid are neighbours.
///
/// ```
/// use oddsmith::{Context, Fraction, Lattice, Percolation};
///
/// // A game of Hex has no draws, so a fair coin for each cell favours neither player.
/// let hex = Percolation::new(7, 7).lattice(Lattice::Triangular);
/// let half: Fraction = "1/2".parse()?;
/// assert_eq!(hex.chances(&[half.clone()], &Context::new())?, [half]);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Lattice {
    /// Left, right, up and down.
    #[default]
    Square,
    /// The square lattice and its down-right diagonals.
    Triangular,
    /// The square lattice and both diagonals: the moves of a chess king.
    King,
    /// A brick wall: left and right, and down from the places where row + column is even.
    Honeycomb,
}

/// An edge that leaves a place to its right or downwards.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub down: usize,
    pub right: isize,
    /// It leaves the places where row + column is a multiple of this.
    pub every: usize,
}

const RIGHT: Edge = Edge { down: 0, right: 1, every: 1 };
const DOWN: Edge = Edge { down: 1, right: 0, every: 1 };
const DOWN_RIGHT: Edge = Edge { right: 1, ..DOWN };
const DOWN_LEFT: Edge = Edge { right: -1, ..DOWN };

struct Definition {
    name: &'static str,
    description: &'static str,
    edges: &'static [Edge],
}

impl Lattice {
    /// Every lattice.
    ///
    /// ```
    /// for &lattice in oddsmith::Lattice::ALL {
    ///     assert_eq!(lattice.name().parse(), Ok(lattice));
    /// }
    /// ```
    pub const ALL: &[Lattice] = &[Self::Square, Self::Triangular, Self::King, Self::Honeycomb];

    fn definition(self) -> Definition {
        let define = |name, description, edges| Definition { name, description, edges };
        match self {
            Self::Square => define("square", "Left, right, up and down", &[RIGHT, DOWN]),
            Self::Triangular => define("triangular", "Also the down-right diagonal", &[RIGHT, DOWN, DOWN_RIGHT]),
            Self::King => define("king", "Also both diagonals", &[RIGHT, DOWN, DOWN_RIGHT, DOWN_LEFT]),
            Self::Honeycomb => {
                define("honeycomb", "Down only where row + column is even", &[RIGHT, Edge { every: 2, ..DOWN }])
            }
        }
    }

    /// The name that [`FromStr`] reads and [`Display`](fmt::Display) writes.
    ///
    /// ```
    /// assert_eq!(oddsmith::Lattice::Honeycomb.name(), "honeycomb");
    /// ```
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    /// A few words for a list of choices that starts with the square lattice.
    ///
    /// ```
    /// assert_eq!(oddsmith::Lattice::King.description(), "Also both diagonals");
    /// ```
    pub fn description(self) -> &'static str {
        self.definition().description
    }

    pub(super) fn edges(self) -> &'static [Edge] {
        self.definition().edges
    }

    /// After how many rows, or columns, the pattern repeats.
    pub(super) fn period(self) -> usize {
        self.edges().iter().fold(1, |period, edge| num_integer::lcm(period, edge.every))
    }
}

impl FromStr for Lattice {
    type Err = Error;

    fn from_str(name: &str) -> Result<Lattice> {
        Self::ALL.iter().copied().find(|lattice| lattice.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|lattice| lattice.name()).collect();
            Error::bad_input(format!("`{name}` is not a lattice"))
                .with_help(format!("choose from {}", names.join(", ")))
        })
    }
}

impl fmt::Display for Lattice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
