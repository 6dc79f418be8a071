//! Where every value is known, and most are small whole numbers, the core form is compiled to code over machine words.
//! The interpreter still makes each roll's table, and does whatever else a word cannot hold, but only once for each
//! list of operands. Code that meets something hidden gives up, and the interpreter takes over.

mod chain;
mod code;
mod formulas;
mod lanes;
mod layers;
mod readings;
mod rounded;
mod run;
mod states;
mod steps;
mod table;
mod translate;
mod word;
mod words;

pub use chain::{Chain, Paths, Watcher, follow};
pub use code::Delegated;
pub use rounded::rounded;

use self::run::Runner;
use self::translate::Translator;
use crate::eval::core::{Core, Node, Primitive, Want};
use crate::eval::model::{Cases, Flow, Value};
use crate::exact::Odds;
use crate::support::context::Context;

/// All that compiled code needs of the interpreter.
pub trait Interpret {
    fn core(&self) -> &Core;
    fn context(&self) -> &Context;
    /// The part's table, with these values for its variables. `None` if it is hidden or too long.
    fn table(&self, part: &Delegated, values: Vec<Value>) -> Flow<Option<Odds<Vec<Value>>>>;
    /// The value of a node that rolls nothing.
    fn constant(&self, node: &Node) -> Option<Value>;
    fn apply(&self, primitive: &Primitive, operands: &[Value]) -> Flow<Value>;
}

/// The cases of a closed node that does not recur. `None` if it is unsuited.
pub fn cases(interpreter: &dyn Interpret, node: &Node) -> Flow<Option<Cases>> {
    let mut translator = Translator::new(interpreter);
    let Some(code) = translator.code(node, Want::Dice) else { return Ok(None) };
    let mut runner = Runner::new(interpreter, translator.tables);
    let Ok(total) = runner.run(&code) else { return runner.stopped() };
    runner.rows.merge(0);
    let rows = runner.rows.0.drain(..).map(|(word, weight)| (runner.lexicon.value(word).alone(), weight));
    Ok(Some(Odds { rows: rows.collect(), total }.simplified()))
}
