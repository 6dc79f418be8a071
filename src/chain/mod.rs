//! Weighted state machines, cycles and all, and their exact solution.
//!
//! Recursion, stopping rules and explosions all end up here. An unbounded total is a machine whose edges carry
//! gains; a question about the total is that machine run beside a tracker; and the answer is the flow through it.

mod components;
mod decisions;
mod eliminate;
mod explore;
mod extinction;
mod flat;
mod floats;
mod flow;
mod ladder;
mod lift;
mod linear;
mod machine;
mod proof;
mod reach;
mod share;
mod simplify;
mod split;
mod spread;
mod stairs;
mod tail;
mod window;

pub use components::Components;
pub use decisions::{Decisions, Rule, Term, Unsolved};
pub use explore::{Explored, Moves, endless, outgrown};
pub use extinction::{Monomial, least_solution};
pub use flat::{CANCEL_EVERY, Flat, Step};
pub use ladder::ladder;
pub use linear::{Line, fixed_point, limit};
pub use machine::{Edge, Gains, Machine, Next, Target};
pub use split::{Class, Split, split};
pub use spread::{Onward, Precision, Rounding, spread, spread_rounded, too_slow};
pub use tail::Tail;

#[cfg(test)]
mod tests;
