//! Refuses or remarks on what reads naturally but would give a confident wrong answer.

mod chains;
mod decks;
mod extremes;
mod faces;
mod given;
mod labels;
mod lists;
mod literals;
mod loops;
mod members;
mod notes;
mod order;
mod origins;
mod reals;
mod rewrite;
mod rolled_once;
mod shape;
mod statistics;
mod tables;
mod uses;
mod wants;

use std::cell::Cell;

use rustc_hash::FxHashSet;

use self::origins::Origins;
use self::shape::Shapes;
use self::uses::Uses;
use super::tree::{Expr, ExprKind, Tree};
use super::{Dialect, Note, quote, text};
use crate::support::error::{Error, Result};
use crate::support::hint::{Advice, Replacement};

/// Values are followed back through a program for so many steps in all, so that checking a huge one stays quick.
const MOST_STEPS: usize = 5_000_000;

struct Checker<'a> {
    tree: &'a Tree,
    source: &'a str,
    dialect: Dialect,
    shapes: Shapes,
    uses: Uses,
    origins: Origins<'a>,
    /// The names that have values from outside the text.
    given: FxHashSet<&'a str>,
    used_as_fresh: Vec<bool>,
    steps: Cell<usize>,
}

/// Checks a parsed tree, and completes it as [`Tree`] promises.
pub fn check(tree: &mut Tree, source: &str, dialect: Dialect) -> Result<Vec<Note>> {
    for expr in tree.roots().flat_map(Expr::all) {
        if let ExprKind::Call(recipe, arguments) = &expr.kind {
            check_arity(tree, *recipe, arguments.len()).map_err(|error| error.at(expr.span))?;
        }
    }
    rewrite::spell_out_patterns(tree);
    rewrite::deal_from_given(tree, source);
    order::keep_truths(tree);
    order::take_members(tree);
    let checker = Checker::new(tree, source, dialect);
    let (notes, searches) = (checker.notes()?, checker.searches());
    searches.guard(tree);
    if dialect == Dialect::Avrae {
        rewrite::truncate_totals(tree, &Shapes::of(tree));
    }
    given::move_conditions(tree, source)?;
    Ok(notes)
}

fn refuse<T>(expr: &Expr, message: String, help: impl Into<Advice>) -> Result<T> {
    Err(Error::bad_input(message).with_help(help).at(expr.span))
}

fn check_arity(tree: &Tree, recipe: usize, given: usize) -> Result<()> {
    let recipe = &tree.recipes[recipe];
    let names: Vec<&str> = recipe.parameters.iter().map(|&variable| tree.variables[variable].name.as_str()).collect();
    let takes = match names.len() {
        wanted if wanted == given => return Ok(()),
        0 => "no arguments".to_string(),
        1 => format!("one argument (`{}`)", names[0]),
        wanted => format!("{wanted} arguments (`{}`)", names.join("`, `")),
    };
    Err(Error::bad_input(format!("`{}` takes {takes}, but is given {given}", recipe.name)))
}

impl<'a> Checker<'a> {
    fn new(tree: &'a Tree, source: &'a str, dialect: Dialect) -> Checker<'a> {
        let (shapes, uses, origins) = (Shapes::of(tree), Uses::of(tree), Origins::of(tree));
        let given = tree.settings.iter().map(|setting| setting.name.as_str()).collect();
        let checker = Checker {
            tree,
            source,
            dialect,
            shapes,
            uses,
            origins,
            given,
            used_as_fresh: Vec::new(),
            steps: Cell::new(0),
        };
        Checker { used_as_fresh: checker.used_as_fresh(), ..checker }
    }

    /// The notes on a program that passes every check.
    fn notes(&self) -> Result<Vec<Note>> {
        self.uses.check_order(self.tree)?;
        self.statements()?;
        self.places()?;
        let (mut notes, has_shares) = (Vec::new(), self.source.contains(['%', '.']));
        for binding in self.tree.bindings() {
            notes.extend(self.draws_until(binding)?);
        }
        for expr in self.tree.roots().flat_map(Expr::all) {
            // In a chat, braces are a group of rolls, and each group stands for its total.
            if !self.dialect.is_chat() || !matches!(expr.kind, ExprKind::Members(..)) {
                self.lists(expr)?;
            }
            notes.extend(self.chains(expr)?);
            self.order(expr)?;
            notes.extend(self.as_members(expr)?);
            self.reals(expr)?;
            self.parts(expr)?;
            notes.extend(self.statistic(expr)?);
            self.rolled_once(expr)?;
            self.hidden_name(expr)?;
            self.chance(expr)?;
            self.chance_against_percentage(expr)?;
            if has_shares {
                self.percentages(expr)?;
                self.added_percentage(expr)?;
            }
            match self.tests(expr) {
                // The other tools let it pass.
                Some((unmet, span)) if self.dialect.is_chat() => notes.push(Note::new(unmet.message(), span)),
                Some((unmet, span)) => return Err(unmet.at(span)),
                None => {}
            }
            notes.extend(self.note(expr));
        }
        self.highest_exploding_dice()?;
        self.labels()?;
        notes.extend(self.shared_decks()?);
        notes.extend(self.runs_in_queries()?);
        notes.extend(self.tables()?);
        notes.extend(self.unused_sweeps());
        Ok(notes)
    }

    fn take_step(&self) -> bool {
        self.steps.replace(self.steps.get() + 1) < MOST_STEPS
    }

    fn quote(&self, expr: &Expr) -> String {
        quote(self.source, expr.span)
    }

    fn text(&self, expr: &Expr) -> &'a str {
        text(self.source, expr.span)
    }

    /// Whether it stands for a value from outside the text, which no replacement can change.
    fn is_given(&self, expr: &Expr) -> bool {
        self.given.contains(self.text(expr))
    }

    /// Whether the two are written alike.
    fn are_alike(&self, a: &Expr, b: &Expr) -> bool {
        let signs = |expr: &Expr| self.text(expr).chars().filter(|c| !c.is_whitespace());
        signs(a).eq(signs(b))
    }

    /// Brackets around `expr` stay, since dice need those around their count and their sides.
    fn in_place_of(&self, expr: &Expr, text: String) -> Replacement {
        let is_bracketed = self.text(expr).len() < expr.span.end - expr.span.start;
        Replacement::new(expr.span, if is_bracketed { format!("({text})") } else { text })
    }

    /// The text of `expr` after a replacement inside it.
    fn edited(&self, expr: &Expr, replacement: &Replacement) -> String {
        replacement.apply(&self.source[..expr.span.end]).split_off(expr.span.start)
    }

    /// A name that the program does not use.
    fn free_name(&self) -> String {
        let words = FxHashSet::from_iter(self.source.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let mut names = ["n", "k", "m"].map(String::from).into_iter().chain((1..).map(|number| format!("n{number}")));
        names.find(|name| !words.contains(name.as_str())).expect("there are endlessly many")
    }
}
