//! The program's own names.

use std::collections::HashMap;

use super::Parser;
use super::cursor::is_word;
use super::dice::starts_dice;
use crate::support::error::{Error, Result, Span};
use crate::syntax::tree::{Expr, ExprKind, Function, Recipe, RecipeId, Variable, VariableId, VariableKind};

pub const RESERVED: [&str; 16] = [
    "let", "def", "symbol", "until", "given", "as", "for", "in", "if", "then", "else", "and", "or", "not", "true",
    "false",
];

/// What a name stands for: a variable, or a part of a part of one.
#[derive(Clone, PartialEq)]
pub struct Named {
    pub variable: VariableId,
    pub parts: Vec<Function>,
}

impl Named {
    /// What `expr` names, if it is a name.
    pub fn of(mut expr: &Expr) -> Option<Named> {
        let mut parts = Vec::new();
        while let ExprKind::Function(part @ Function::Part { .. }, tuple) = &expr.kind {
            parts.insert(0, *part);
            expr = &tuple[0];
        }
        Some(Named { variable: expr.variable()?, parts })
    }

    pub fn expr(&self, span: Span) -> Expr {
        let whole = Expr::new(ExprKind::Variable(self.variable), span);
        self.parts.iter().fold(whole, |tuple, &part| Expr::call(part, vec![tuple], span))
    }
}

/// A name, or names in brackets that take a tuple apart.
pub struct Pattern {
    pub span: Span,
    /// Each with its place in the text and in the tuple.
    pub names: Vec<(String, Span, Vec<Function>)>,
    pub is_tuple: bool,
}

#[derive(Default)]
pub struct Names {
    variables: HashMap<String, Named>,
    /// The names in scope in order, each with what it hides.
    declared: Vec<(String, Option<Named>)>,
    recipes: HashMap<String, RecipeId>,
}

impl Names {
    pub fn variable(&self, name: &str) -> Option<&Named> {
        self.variables.get(name)
    }

    pub fn recipe(&self, name: &str) -> Option<RecipeId> {
        self.recipes.get(name).copied()
    }

    pub fn knows(&self, name: &str) -> bool {
        self.variables.contains_key(name) || self.recipes.contains_key(name)
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.variables.keys().chain(self.recipes.keys()).map(String::as_str)
    }

    /// A mark to [`leave`](Names::leave) by.
    pub fn scope(&self) -> usize {
        self.declared.len()
    }

    pub fn leave(&mut self, scope: usize) {
        for (name, hidden) in self.declared.drain(scope..).rev() {
            match hidden {
                Some(variable) => self.variables.insert(name, variable),
                None => self.variables.remove(&name),
            };
        }
    }
}

/// The names that follow `keyword` at the start of a statement.
pub fn names_after<'a>(keyword: &'a str, text: &'a str) -> impl Iterator<Item = &'a str> {
    text.split([';', '\n']).filter_map(move |line| {
        let (first, rest) = line.trim_start().split_once(' ')?;
        let rest = rest.trim_start();
        let name = &rest[..rest.find(|c| !is_word(c)).unwrap_or(rest.len())];
        (first.eq_ignore_ascii_case(keyword) && !name.is_empty() && !RESERVED.contains(&name)).then_some(name)
    })
}

impl Parser<'_> {
    /// Recipes may be used before they are defined, so their names are gathered first.
    pub(super) fn announce_recipes(&mut self) {
        let names: Vec<String> = names_after("def", self.cursor.rest()).map(String::from).collect();
        for name in names {
            self.announce(name);
        }
    }

    fn announce(&mut self, name: String) -> RecipeId {
        let recipes = &mut self.tree.recipes;
        *self.names.recipes.entry(name.clone()).or_insert_with(|| {
            let span = Span::default();
            recipes.push(Recipe { name, parameters: Vec::new(), body: Expr::number(0, span), swept: Vec::new(), span });
            recipes.len() - 1
        })
    }

    pub(super) fn define(&mut self, name: &str, span: Span) -> RecipeId {
        let recipe = self.announce(name.into());
        if std::mem::replace(&mut self.tree.recipes[recipe].span, span) != Span::default() {
            self.defer(span, |_| Error::bad_input(format!("`{name}` is defined twice")));
        }
        recipe
    }

    /// Reads the name that a statement brings in.
    pub(super) fn new_name(&mut self) -> Result<(String, Span)> {
        self.cursor.skip_lines();
        let (name, span) = (self.cursor.word().to_string(), self.cursor.here());
        if name.is_empty() || name.starts_with(char::is_numeric) {
            return Err(self.expected("a name"));
        }
        if RESERVED.contains(&name.as_str()) {
            return Err(Error::bad_input(format!("`{name}` is a reserved word, and cannot be a name")).at(span));
        }
        if starts_dice(self.cursor.rest()) {
            return Err(Error::bad_input(format!("`{name}` reads as dice, and cannot be a name"))
                .with_help(format!("call it something like `die{}`", &name[1..]))
                .at(span));
        }
        self.cursor.at += name.len();
        Ok((name, span))
    }

    pub(super) fn pattern(&mut self) -> Result<Pattern> {
        self.cursor.skip_lines();
        let start = self.cursor.at;
        if self.cursor.peek() != Some('(') {
            let (name, span) = self.new_name()?;
            return Ok(Pattern { span, names: vec![(name, span, Vec::new())], is_tuple: false });
        }
        let mut inner = self.list("(", ")", Parser::pattern)?;
        let (span, parts) = (self.cursor.since(start), inner.len());
        let mut names: Vec<(String, Span, Vec<Function>)> = Vec::new();
        match parts {
            0 => return Err(Error::bad_input("a pattern needs names, as in `(a, b)`").at(span)),
            1 => return Ok(inner.remove(0)),
            _ => {}
        }
        for (place, pattern) in inner.into_iter().enumerate() {
            for (name, span, mut path) in pattern.names.into_iter().filter(|(name, ..)| name != "_") {
                if names.iter().any(|(other, ..)| *other == name) {
                    return Err(Error::bad_input(format!("`{name}` stands twice in this pattern")).at(span));
                }
                path.insert(0, Function::Part { place, parts });
                names.push((name, span, path));
            }
        }
        Ok(Pattern { span, names, is_tuple: true })
    }

    /// One variable holds the whole value, and each name stands for its part of that.
    pub(super) fn declare_pattern(&mut self, pattern: &Pattern, kind: VariableKind) -> VariableId {
        let name = if pattern.is_tuple { self.quote(pattern.span) } else { pattern.names[0].0.clone() };
        let variable = self.tree.variables.len();
        self.tree.variables.push(Variable { name, kind, span: pattern.span });
        for (name, span, parts) in &pattern.names {
            self.bring_in(name, Named { variable, parts: parts.clone() }, *span);
        }
        variable
    }

    /// A variable that the text has no name for.
    pub(super) fn unnamed(&mut self, span: Span) -> VariableId {
        self.tree.variables.push(Variable { name: self.quote(span), kind: VariableKind::Local, span });
        self.tree.variables.len() - 1
    }

    pub(super) fn declare(&mut self, name: &str, kind: VariableKind, span: Span) -> VariableId {
        self.declare_pattern(&Pattern { span, names: vec![(name.into(), span, Vec::new())], is_tuple: false }, kind)
    }

    fn bring_in(&mut self, name: &str, named: Named, span: Span) {
        use VariableKind::*;
        let kind = self.tree.variables[named.variable].kind;
        if matches!(kind, Global | Symbol) {
            self.sweeps.define(name, named.clone());
        }
        let hidden = self.names.variables.insert(name.into(), named);
        self.names.declared.push((name.into(), hidden.clone()));

        let taken = |by: &str| Error::bad_input(format!("`{name}` is also the name of {by}"));
        let fault = match (kind, hidden.map(|hidden| self.tree.variables[hidden.variable].kind)) {
            (Global | Symbol, _) if self.names.recipe(name).is_some() => taken("a recipe"),
            (Sweep, Some(Sweep)) => taken("another `for` variable"),
            (Parameter, Some(Parameter)) => taken("another parameter"),
            (Symbol | Global, Some(Symbol)) => taken("a symbol"),
            (Symbol, Some(Global)) => taken("a `let`"),
            _ => return,
        };
        self.defer(span, |_| fault);
    }
}
