//! Finds how much of each variable's value is ever read.

use super::{Node, Op, Primitive, Recipe, Task};
use crate::support::stack::deep;
use crate::syntax::tree::Nature;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Want {
    Nothing,
    Total,
    Dice,
    /// The order of an `until`'s rolls too.
    Order,
}

/// Who takes a value: an operation that reads it, or a variable or a recipe's callers, who may hand it on.
#[derive(Clone, Copy)]
enum Taker {
    Reader(Want),
    Name(usize),
}

/// Variables, and after them recipes, are names.
struct Flows<'a> {
    recipes: &'a [Recipe],
    variables: usize,
    /// For each name, those whose values flow into it.
    sources: Vec<Vec<usize>>,
    read: Vec<(usize, Want)>,
}

pub fn wants<'a>(variables: usize, recipes: &'a [Recipe], roots: impl Iterator<Item = &'a Node>) -> Vec<Want> {
    let names = variables + recipes.len();
    let mut flows = Flows { recipes, variables, sources: vec![Vec::new(); names], read: Vec::new() };
    for root in roots {
        flows.visit(root, Taker::Reader(Want::Total));
    }
    for (recipe, callers) in recipes.iter().zip(variables..) {
        flows.visit(&recipe.body, Taker::Name(callers));
    }
    let mut wants = vec![Want::Nothing; names];
    while let Some((name, want)) = flows.read.pop() {
        if wants[name] < want {
            wants[name] = want;
            flows.read.extend(flows.sources[name].iter().map(|&source| (source, want)));
        }
    }
    wants.truncate(variables);
    wants
}

impl Flows<'_> {
    fn visit(&mut self, node: &Node, taker: Taker) {
        match &node.op {
            Op::Variable(variable) => self.take(*variable, taker),
            Op::Call(recipe, _) => self.take(self.variables + recipe, taker),
            Op::Until(_, condition) => self.visit(condition, Taker::Reader(Want::Total)),
            _ => {}
        }
        for (place, part) in node.parts.iter().enumerate() {
            let taker = match node.op {
                _ if node.branches().contains(&place) => taker,
                Op::Over(state, Task::Stationary) if place == 1 => {
                    deep(|| self.visit(part, taker));
                    Taker::Name(state)
                }
                Op::Let(variable) => Taker::Name(variable),
                Op::Call(recipe, _) => Taker::Name(self.recipes[recipe].parameters[place]),
                Op::Primitive(Primitive::Total | Primitive::Truth) => Taker::Reader(Want::Total),
                Op::Primitive(ref primitive) if primitive.nature() == Nature::Ordered => Taker::Reader(Want::Order),
                _ => Taker::Reader(Want::Dice),
            };
            deep(|| self.visit(part, taker));
        }
    }

    fn take(&mut self, name: usize, taker: Taker) {
        match taker {
            Taker::Reader(want) => self.read.push((name, want)),
            Taker::Name(other) => self.sources[other].push(name),
        }
    }
}
