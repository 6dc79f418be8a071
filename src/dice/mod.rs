//! Dice and cards: totals as polynomials, and handfuls as folds over their faces.

mod choices;
mod ends;
mod face;
mod fold;
mod hand;
mod list;
mod mapped;
mod mapping;
mod means;
mod patterns;
mod plan;
mod ranks;
mod reading;
mod regroup;
mod row;
mod series;
mod shortcuts;
mod suits;
pub(crate) mod sum;
pub(crate) mod tail;
pub(crate) mod terms;
mod totals;
mod tuples;
mod watcher;
mod wide;

pub(crate) use face::{Face, Test, symbol_has_no_size, tuple_is_no_number};
pub(crate) use fold::{fold, read_known};
pub(crate) use hand::{Hand, Members, Observation, Observed, Pool, Rate, count, gather};
pub(crate) use list::{offset, offsets};
pub(crate) use mapping::{Image, Mapping};
pub(crate) use means::{mean, places};
pub(crate) use ranks::nth_where;
pub use reading::Reading;
pub(crate) use reading::{Cap, Needs, Showing};
pub(crate) use totals::Totals;
pub(crate) use tuples::Packing;

#[cfg(test)]
mod tests;
