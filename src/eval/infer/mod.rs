//! The chance of each reply to a question about hidden rolls, and the means and bounds of unknown totals.

mod branching;
mod cases;
mod decide;
mod deck;
mod explain;
mod features;
mod handful;
mod means;
mod quantile;
mod ranks;
mod rows;
mod run;
mod stages;
mod state;
mod tally;
mod totals;
mod tracker;

use std::cell::RefCell;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::eval::model::{Cases, Flow, Form, Journal, Memo, Question, Reply, Rule, Shared, Source, Symbols, World};
use crate::exact::{Mass, Odds, Ratio};
use crate::support::context::Context;
pub use explain::MOST_EXPLAINED;
pub use means::accepted;
pub use quantile::check_level;
pub use rows::{PARTS, Row, Rows, in_order, with_truths_as_numbers};
use run::{Followed, Following};
pub use totals::Reward;

/// All that inference needs of the interpreter.
pub trait Conditions {
    /// The cases of the rule's condition, given the facts in `world`.
    fn test(&self, rule: &Rule, world: &World) -> Flow<Cases>;
}

#[derive(Clone, Copy)]
pub struct Inference<'a> {
    pub context: &'a Context,
    pub caches: &'a Caches<'a>,
    pub symbols: &'a Symbols,
    pub journal: &'a Journal,
    pub conditions: &'a dyn Conditions,
}

/// What may depend on a program's rules and letters. All else goes in the context's cache.
pub struct Caches<'a> {
    replies: Memo<'a, (Question, World), Odds<Reply>>,
    bounds: Memo<'a, (World, Vec<Form>), [Option<Ratio>; 2]>,
    means: Memo<'a, (World, Vec<Form>), Vec<Ratio>>,
    runs: Memo<'a, Following, Arc<Followed>>,
    masses: Memo<'a, Following, Arc<Vec<Mass>>>,
    /// What each run's rule has been found to ask.
    rule_questions: RefCell<FxHashMap<Shared<Source>, Vec<Question>>>,
    /// The runs that had not been followed when they were made.
    unread: RefCell<IndexSet<Shared<Source>, FxBuildHasher>>,
}

impl<'a> Caches<'a> {
    pub fn new(context: &'a Context) -> Caches<'a> {
        Caches {
            replies: Memo::new(context),
            bounds: Memo::new(context),
            means: Memo::new(context),
            runs: Memo::new(context),
            masses: Memo::new(context),
            rule_questions: RefCell::default(),
            unread: RefCell::default(),
        }
    }
}
