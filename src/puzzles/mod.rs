//! The three founding problems and their kin, each little more than its statement.

mod evens;
mod network;
pub(crate) mod office;
mod percolation;
pub(crate) mod reliability;
mod zombie;

pub use evens::Evens;
#[cfg(feature = "report")]
pub use network::{Attributes, NetworkReader, Repeats};
pub use network::{Component, Network};
pub use office::{Occupancy, Office, Start};
pub use percolation::Percolation;
pub use zombie::{Cast, Contest};
