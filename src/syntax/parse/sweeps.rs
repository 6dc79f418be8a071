//! A `for` reaches the `let`s and recipes that its query uses. The query gets its own copy of each that depends on
//! the `for`, so that other queries keep the definitions as they were written.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Named;
use super::{Given, Parser};
use crate::support::error::{Error, Result, Span};
use crate::support::stack::deep;
use crate::syntax::tree::{Binding, Expr, ExprKind, RecipeId, Tree, Variable, VariableId, VariableKind};

/// Copying can multiply a program's size, so it stops at this many parts.
const MOST_COPIED: usize = 2_000_000;

#[derive(Default)]
pub struct Sweeps {
    /// For each query and each of its `for`s, the names that it brings in.
    names: Vec<Vec<Vec<(String, Named)>>>,
    /// All that each name has stood for at the top level.
    defined: FxHashMap<String, Vec<Named>>,
    /// The names that definitions use and leave to a `for`.
    pub open: FxHashMap<String, VariableId>,
    copied: usize,
}

impl Sweeps {
    pub fn define(&mut self, name: &str, named: Named) {
        self.defined.entry(name.into()).or_default().push(named);
    }

    pub fn add_query(&mut self, names: Vec<Vec<(String, Named)>>) {
        self.names.push(names);
    }

    pub fn swept_names(&self) -> impl Iterator<Item = &String> {
        self.names.iter().flatten().flatten().map(|(name, _)| name)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Definition {
    Let(VariableId),
    Recipe(RecipeId),
}

/// What stands in for a definition.
enum StandIn<'a> {
    Swept(&'a Named),
    Given(&'a Given),
}

#[derive(Default)]
struct Overrides<'a> {
    variables: Vec<(&'a Named, StandIn<'a>)>,
    recipes: Vec<(RecipeId, StandIn<'a>)>,
    copies: FxHashMap<Definition, usize>,
}

impl Parser<'_> {
    /// What a name means in a definition, if only a `for` will give it a value.
    pub(super) fn open_name(&mut self, name: &str, span: Span) -> Option<Expr> {
        if self.is_in_query || !self.cursor.pasted.swept.iter().any(|swept| swept == name) {
            return None;
        }
        if !self.sweeps.open.contains_key(name) {
            let variable = self.tree.variables.len();
            self.tree.variables.push(Variable { name: name.into(), kind: VariableKind::Sweep, span });
            self.sweeps.open.insert(name.into(), variable);
            self.sweeps.define(name, Named { variable, parts: Vec::new() });
        }
        Some(Expr::new(ExprKind::Variable(self.sweeps.open[name]), span))
    }

    pub(super) fn follow_sweeps(&mut self) -> Result<()> {
        let mut queries = std::mem::take(&mut self.tree.queries);
        for (query, clauses) in queries.iter_mut().zip(self.sweeps.names.clone()) {
            // The values of a `for` see only the `for`s before it.
            for (place, sweep) in query.sweeps.iter_mut().enumerate() {
                self.follow(sweep.ends_mut().collect(), &clauses[..place].concat())?;
            }
            self.follow([&mut query.subject].into_iter().chain(&mut query.given).collect(), &clauses.concat())?;
        }
        self.tree.queries = queries;
        Ok(())
    }

    fn follow(&mut self, mut roots: Vec<&mut Expr>, swept: &[(String, Named)]) -> Result<()> {
        let mut overrides = Overrides::default();
        for (name, variable) in swept {
            let defined = self.sweeps.defined.get(name).into_iter().flatten();
            overrides.variables.extend(defined.map(|named| (named, StandIn::Swept(variable))));
            let recipe = self.names.recipe(name).filter(|&recipe| self.tree.recipes[recipe].parameters.is_empty());
            overrides.recipes.extend(recipe.map(|recipe| (recipe, StandIn::Swept(variable))));
        }
        for name in self.sweeps.open.keys() {
            let given = self.cursor.pasted.value(name);
            overrides.variables.extend(given.map(|value| (&self.sweeps.defined[name][0], StandIn::Given(value))));
        }
        if !overrides.variables.is_empty() || !overrides.recipes.is_empty() {
            let dependents = overrides.dependents(&self.tree, &roots);
            let swept = Vec::from_iter(swept.iter().map(|(_, named)| named.variable));
            self.sweeps.copied += overrides.copy(&mut self.tree, &dependents, &swept);
            roots.iter_mut().for_each(|root| overrides.apply(root));
            if self.sweeps.copied > MOST_COPIED {
                return Err(Error::limit("too many definitions follow too many `for`s").at(roots[0].span));
            }
        }
        self.check_closed(&roots)
    }

    fn check_closed(&self, roots: &[&mut Expr]) -> Result<()> {
        if self.sweeps.open.is_empty() {
            return Ok(());
        }
        for expr in self.tree.reached(roots.iter().map(|root| &**root), Expr::all) {
            let Some(variable) = expr.variable() else { continue };
            let name = &self.tree.variables[variable].name;
            if self.sweeps.open.get(name) == Some(&variable) {
                let help = format!("give this query a `for {name} in ...` too, or start with `let {name} = ...`");
                let message = format!("`{}` needs `{name}`, which has no value here", self.quote(roots[0].span));
                return Err(Error::bad_input(message).with_help(help).at(roots[0].span));
            }
        }
        Ok(())
    }
}

impl Overrides<'_> {
    /// What stands in for `expr`, if it is a name that is overridden.
    fn stand_in(&self, expr: &Expr) -> Option<Expr> {
        let stand_in = match expr.kind {
            ExprKind::Call(called, _) => &self.recipes.iter().find(|(recipe, _)| *recipe == called)?.1,
            _ => {
                let named = Named::of(expr)?;
                &self.variables.iter().find(|(variable, _)| **variable == named)?.1
            }
        };
        Some(match stand_in {
            StandIn::Swept(variable) => variable.expr(expr.span),
            StandIn::Given(value) => value.expr(expr.span),
        })
    }

    /// The definitions that the roots use and that come to an overridden name, the `let`s first and in their order.
    fn dependents(&self, tree: &Tree, roots: &[&mut Expr]) -> Vec<Definition> {
        let mut users: FxHashMap<Definition, Vec<Definition>> = FxHashMap::default();
        let mut changed = Vec::new();
        let mut waiting = Vec::from_iter(roots.iter().map(|root| (None, &**root)));
        while let Some((user, expr)) = waiting.pop() {
            if self.stand_in(expr).is_some() {
                changed.extend(user);
                continue;
            }
            waiting.extend(expr.parts().into_iter().map(|part| (user, part)));
            let (used, bodies) = match expr.kind {
                ExprKind::Call(recipe, _) => (Definition::Recipe(recipe), vec![&tree.recipes[recipe].body]),
                ExprKind::Variable(variable) if let Some(binding) = tree.top_level(variable) => {
                    (Definition::Let(variable), binding.parts().collect())
                }
                _ => continue,
            };
            if !users.contains_key(&used) {
                waiting.extend(bodies.into_iter().map(|body| (Some(used), body)));
            }
            users.entry(used).or_default().extend(user);
        }
        let mut dependents = FxHashSet::default();
        while let Some(definition) = changed.pop() {
            if dependents.insert(definition) {
                changed.extend(&users[&definition]);
            }
        }
        let mut dependents = Vec::from_iter(dependents);
        dependents.sort_unstable();
        dependents
    }

    /// Adds a copy of each definition to the tree, and returns how many parts they have.
    fn copy(&mut self, tree: &mut Tree, definitions: &[Definition], swept: &[VariableId]) -> usize {
        let (first_let, first_recipe) = (tree.lets.len(), tree.recipes.len());
        for &definition in definitions {
            match definition {
                Definition::Let(original) => {
                    let binding = tree.top_level(original).expect("it was reached").clone();
                    self.copies.insert(definition, tree.variables.len());
                    tree.lets.push(Binding { variable: tree.variables.len(), ..binding });
                    tree.variables.push(tree.variables[original].clone());
                }
                Definition::Recipe(original) => {
                    let mut recipe = tree.recipes[original].clone();
                    recipe.swept = swept.to_vec();
                    self.copies.insert(definition, tree.recipes.len());
                    tree.recipes.push(recipe);
                }
            }
        }
        let rolls = tree.lets[first_let..].iter_mut().flat_map(|it| [&mut it.roll].into_iter().chain(&mut it.until));
        let mut parts = 0;
        for body in rolls.chain(tree.recipes[first_recipe..].iter_mut().map(|recipe| &mut recipe.body)) {
            self.apply(body);
            parts += body.all().count();
        }
        parts
    }

    fn apply(&self, expr: &mut Expr) {
        if let Some(stand_in) = self.stand_in(expr) {
            return *expr = stand_in;
        }
        match &mut expr.kind {
            ExprKind::Variable(variable) if let Some(&copy) = self.copies.get(&Definition::Let(*variable)) => {
                *variable = copy;
            }
            ExprKind::Call(recipe, _) if let Some(&copy) = self.copies.get(&Definition::Recipe(*recipe)) => {
                *recipe = copy;
            }
            _ => {}
        }
        deep(|| expr.parts_mut().into_iter().for_each(|part| self.apply(part)));
    }
}
