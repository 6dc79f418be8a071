//! What a grid says: its places, which of them are neighbours, and what must be joined to what.
//!
//! This is all that the exact engine and the simulator have in common.

use super::lattice::{Edge, Lattice};
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// Whether a path may pass through a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Site {
    Wall,
    Open,
    /// Open or shut, as luck has it.
    Chance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub site: Site,
    pub start: bool,
    pub exit: bool,
}

/// The question whether an open path joins a start to an exit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub columns: usize,
    /// In reading order.
    pub places: Vec<Place>,
    pub lattice: Lattice,
    /// The last column is next to the first.
    pub wrap: bool,
    /// The edges are left to chance, and every site is `Open`.
    pub bond: bool,
    /// One start is drawn evenly and never blocks; the others are ordinary places. Otherwise any open start will do.
    pub drawn: bool,
}

/// Far more than any simulation has time for.
const MAX_PLACES: usize = 100_000_000;

impl Layout {
    /// A rectangle of equal sites on the square lattice, to be crossed from the top row to the bottom row.
    pub fn rectangle(rows: usize, columns: usize, site: Site, context: &Context) -> Result<Self> {
        if rows == 0 || columns == 0 {
            return Err(Error::bad_input(format!("a {rows}x{columns} grid is empty: it needs a row and a column")));
        }
        let Some(count) = rows.checked_mul(columns).filter(|&count| count <= MAX_PLACES) else {
            return Err(Error::limit(format!("a {rows}x{columns} grid is past the limit of {MAX_PLACES} places")));
        };
        context.reserve((count * size_of::<Place>()) as u128, "this grid")?;
        let places = (0..count).map(|place| Place { site, start: place < columns, exit: place >= count - columns });
        Ok(Self::new(columns, places.collect()))
    }

    pub fn new(columns: usize, places: Vec<Place>) -> Self {
        Self { columns, places, lattice: Lattice::Square, wrap: false, bond: false, drawn: false }
    }

    /// Whether all sites are of one kind.
    pub fn is_uniform(&self) -> bool {
        self.places.iter().all(|place| place.site == self.places[0].site)
    }

    pub fn rows(&self) -> usize {
        self.places.len() / self.columns
    }

    /// Every pair of neighbouring places, once.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let leaving = self.lattice.edges();
        let edges = (0..self.places.len())
            .flat_map(move |from| leaving.iter().filter_map(move |&edge| Some((from, self.neighbour(from, edge)?))));
        edges.filter(|&(from, to)| self.places[from].site != Site::Wall && self.places[to].site != Site::Wall)
    }

    fn neighbour(&self, from: usize, Edge { down, right, every }: Edge) -> Option<usize> {
        let (row, column) = (from / self.columns, from % self.columns);
        if every > 1 && !(row + column).is_multiple_of(every) {
            return None;
        }
        let column = (column + self.columns).wrapping_add_signed(right);
        let to = (row + down) * self.columns + column % self.columns;
        (to < self.places.len() && (self.wrap || column / self.columns == 1)).then_some(to)
    }

    /// The places that are left to chance, in reading order.
    pub fn chance_sites(&self) -> impl Iterator<Item = usize> {
        (0..self.places.len()).filter(|&place| self.places[place].site == Site::Chance)
    }

    /// How many sites or edges are left to chance.
    pub fn unknowns(&self) -> usize {
        if self.bond { self.edges().count() } else { self.chance_sites().count() }
    }

    pub fn starts(&self) -> impl Iterator<Item = usize> {
        (0..self.places.len()).filter(|&place| self.places[place].start)
    }

    /// How many equally likely outcomes the draw of a start has.
    pub fn draws(&self) -> usize {
        if self.drawn { self.starts().count() } else { 1 }
    }
}
