//! Dice and cards: totals as polynomials, and handfuls as folds over their faces.

mod face;
mod fold;
mod hand;
mod plan;
mod series;
mod shortcuts;
pub(crate) mod sum;
pub(crate) mod tail;
pub(crate) mod terms;
mod totals;

pub(crate) use face::{Face, Test, symbol_has_no_size};
pub(crate) use fold::{fold, read_known};
pub(crate) use hand::{Hand, Look, Members, Pool, Reading, Seen, gather};
pub(crate) use totals::Totals;

#[cfg(test)]
mod tests;
