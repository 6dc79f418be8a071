//! The core form: a small tree that the evaluator runs. Only lowering sees syntax.

mod accumulators;
mod comprehensions;
mod dice;
mod faults;
mod hands;
mod lower;
mod node;
mod recipes;
mod rewrite;
mod runs;
mod sink;
mod spread;
mod wants;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

pub use faults::Fault;
pub use lower::Lowering;
pub use node::{EntryForm, Gather, Node, Op, Place, Primitive, Rework, Task, TestForm};
pub use wants::Want;

use self::node::new_id;
use crate::dice::Face;
use crate::support::error::Span;
use crate::support::stack::deep;
use crate::syntax::quote;
use crate::syntax::tree::{Statistic, SymbolRange, VariableId};

/// What the queries of a program share.
#[derive(Clone)]
pub struct Core {
    pub recipes: Vec<Recipe>,
    pub names: Vec<String>,
    /// How much of each variable is ever read.
    pub wants: Vec<Want>,
    /// For explanations to quote.
    pub source: String,
    pub has_tuples: bool,
    /// Whether `Uniform` stands anywhere.
    pub has_reals: bool,
    pub ranges: Vec<SymbolRange>,
    /// Variables that the program does not use, for the hands that are dealt from a shuffle.
    spare: Range<VariableId>,
    /// The `let`s, by the places of their rolls, which may have been moved to where they are used.
    named: FxHashMap<Span, VariableId>,
}

impl Core {
    /// Whether some node passes the test, among these and in the recipes that they call.
    pub fn reaches<'n>(&'n self, roots: impl IntoIterator<Item = &'n Node>, test: impl Fn(&Node) -> bool) -> bool {
        let (mut open, mut seen) = (Vec::from_iter(roots), FxHashSet::default());
        while let Some(node) = open.pop() {
            match node.op {
                _ if !seen.insert(node.id) => continue,
                _ if test(node) => return true,
                Op::Call(recipe, _) => open.push(&self.recipes[recipe].body),
                _ => {}
            }
            open.extend(node.inside());
        }
        false
    }

    /// The cycles of the recipes that take statistics of their own results.
    pub fn games(&self) -> Vec<usize> {
        let is_game = |recipe: &&Recipe| {
            let calls_back = |node: &Node| matches!(node.op, Op::Call(other, Place::Apart) if self.recipes[other].cycle == recipe.cycle);
            let mut open = vec![&recipe.body];
            while let Some(node) = open.pop() {
                if calls_back(node) {
                    return true;
                }
                open.extend(node.inside());
            }
            false
        };
        self.recipes.iter().filter(|it| it.recursive).filter(is_game).map(|it| it.cycle).collect()
    }

    /// Whether the node is a `P`, or has a yes or no among its outcomes.
    pub fn is_chance(&self, node: &Node) -> bool {
        let (mut open, mut seen) = (vec![node], FxHashSet::default());
        while let Some(node) = open.pop() {
            match node.op {
                _ if !seen.insert(node.id) => {}
                Op::Constant(Face::Truth(_)) | Op::Statistic(Statistic::Chance, _) => return true,
                Op::Primitive(Primitive::Compare(_) | Primitive::Truth | Primitive::Not) => return true,
                Op::Primitive(Primitive::Total) => open.push(&node.parts[0]),
                Op::Call(recipe, _) => open.push(&self.recipes[recipe].body),
                _ => open.extend(&node.parts[node.branches()]),
            }
        }
        false
    }

    /// The name of the `let` whose roll stands here, or else the text.
    pub fn quote(&self, span: Span) -> String {
        self.named.get(&span).map_or_else(|| quote(&self.source, span), |&name| self.names[name].clone())
    }
}

#[derive(Clone)]
pub struct Recipe {
    pub name: String,
    /// Its own, then the top-level `let`s that it depends on.
    pub parameters: Vec<VariableId>,
    /// How many are its own.
    pub arity: usize,
    /// The places of those that only carry a running total.
    pub accumulators: Vec<usize>,
    pub body: Node,
    /// Recipes that lead to each other have the same number here.
    pub cycle: usize,
    pub recursive: bool,
    /// Whether it rolls anything outside statistics.
    pub random: bool,
}

impl Recipe {
    /// Whether it may give a handful.
    pub fn gives_dice(&self) -> bool {
        fn may(node: &Node) -> bool {
            match node.op {
                Op::Let(_) | Op::If | Op::Choose => node.parts[node.branches()].iter().any(|part| deep(|| may(part))),
                Op::Call(_, place) => place == Place::Apart,
                _ => !node.is_total() && !matches!(node.op, Op::Primitive(Primitive::Truth)),
            }
        }
        may(&self.body)
    }
}
