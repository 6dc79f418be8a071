//! How recipes depend on each other and on the top-level `let`s, and which of their calls are tail calls.

use super::{Node, Op, Place, Primitive};
use crate::chain::Components;
use crate::support::stack::deep;
use crate::syntax::tree::{Expr, ExprKind, RecipeId, Tree, VariableId, VariableKind};

pub struct CallGraph {
    /// Recipes that lead to each other have the same number here.
    pub cycle: Vec<usize>,
    pub recursive: Vec<bool>,
    /// Whether each rolls anything outside statistics.
    pub random: Vec<bool>,
    /// The top-level `let`s whose rolls each recipe sees, and the `for` variables. A statistic rolls its own `let`s.
    pub globals: Vec<Vec<VariableId>>,
}

#[derive(Default)]
struct Mentions {
    all_calls: Vec<RecipeId>,
    calls: Vec<RecipeId>,
    globals: Vec<VariableId>,
    rolls: bool,
}

impl CallGraph {
    pub fn new(tree: &Tree) -> CallGraph {
        let mentions: Vec<Mentions> = tree.recipes.iter().map(|recipe| Mentions::of(&recipe.body, tree)).collect();
        let cycle = Components::new(mentions.len(), |recipe| mentions[recipe].all_calls.iter().copied()).of;
        let leads_back = |recipe: usize| mentions[recipe].all_calls.iter().any(|&other| cycle[other] == cycle[recipe]);
        let (mut globals, mut random) = (vec![Vec::new(); mentions.len()], vec![false; mentions.len()]);
        for group in Components::new(mentions.len(), |recipe| mentions[recipe].calls.iter().copied()).iter() {
            let mut seen = Vec::new();
            for &recipe in group {
                seen.extend(mentions[recipe].globals.iter().chain(&tree.recipes[recipe].swept));
                for &other in &mentions[recipe].calls {
                    seen.extend(&globals[other]);
                }
            }
            seen.sort_unstable();
            seen.dedup();
            let rolls = group.iter().any(|&it| mentions[it].rolls || mentions[it].calls.iter().any(|&it| random[it]));
            for &recipe in group {
                (globals[recipe], random[recipe]) = (seen.clone(), rolls);
            }
        }
        CallGraph { recursive: (0..mentions.len()).map(leads_back).collect(), random, cycle, globals }
    }
}

impl Mentions {
    fn of(body: &Expr, tree: &Tree) -> Mentions {
        let (mut found, mut open) = (Mentions::default(), vec![(body, false)]);
        while let Some((expr, averaged)) = open.pop() {
            match expr.kind {
                ExprKind::Call(recipe, _) => {
                    found.all_calls.push(recipe);
                    if !averaged {
                        found.calls.push(recipe);
                    }
                }
                ExprKind::Variable(variable) if !averaged && tree.variables[variable].kind == VariableKind::Global => {
                    found.globals.push(variable);
                }
                _ => found.rolls |= !averaged && expr.is_roll(),
            }
            let averaged = averaged || matches!(expr.kind, ExprKind::Statistic { .. });
            open.extend(expr.parts().into_iter().map(|part| (part, averaged)));
        }
        found
    }
}

/// Gives `place` to the calls whose value becomes the value of `node`, give or take a sign and a reward.
pub fn mark_tails(node: &mut Node, mut place: Place) {
    let parts = match &mut node.op {
        _ if !node.recurs => return,
        Op::Call(_, own @ Place::Inner) => return *own = place,
        Op::Primitive(Primitive::Total | Primitive::Truth | Primitive::Not | Primitive::Negate) => 0..1,
        Op::Sum => {
            if node.parts.iter().filter(|part| part.recurs).count() > 1 {
                place = Place::Term;
            }
            0..node.parts.len()
        }
        _ => node.branches(),
    };
    for part in &mut node.parts[parts] {
        deep(|| mark_tails(part, place));
    }
}
