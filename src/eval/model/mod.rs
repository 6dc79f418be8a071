//! Values, worlds, questions and replies: the data that the other parts of the evaluator pass between them.

mod amount;
mod arithmetic;
mod ask;
mod call;
mod die;
mod far;
mod findings;
mod handful;
mod memo;
mod pools;
mod question;
pub mod refusals;
mod shared;
mod sources;
mod symbols;
mod tuples;
mod value;
mod world;

pub use amount::{Amount, Form, Quantity, Unknown};
pub use arithmetic::{MOST_FACTORS, add, natural, negate};
pub use call::{After, Call, Pending};
pub use die::Die;
pub use far::{Brood, Far, Level};
pub use findings::{Findings, Journal, Passage};
pub use memo::Memo;
pub use question::{Flow, Halt, Measure, Question, Reply, RunReading, Tally};
pub use shared::Shared;
pub use sources::{Branching, Rule, Run};
pub use symbols::{Counter, Symbols, rooms};
pub use tuples::by_parts;
pub use value::{Case, Cases, Handful, Value, View};
pub use world::{Rolls, Source, World};
