//! An AnyDice program, parsed.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::support::error::Span;

/// A place in `Script::variables`.
pub type Variable = usize;
/// A place in `Script::shapes`.
pub type Shape = usize;

#[derive(Debug, Default)]
pub struct Script {
    pub statements: Vec<Statement>,
    pub functions: Vec<Function>,
    pub variables: IndexSet<String>,
    /// What calls and definitions are matched by: their words, and `?` for each value, as in `highest ? of ?`.
    pub shapes: IndexSet<String>,
    pub has_output: bool,
}

#[derive(Debug)]
pub enum Statement {
    Assign(Variable, Expr),
    /// Each condition with its block, and the block after `else`.
    If(Vec<(Expr, Vec<Statement>)>, Vec<Statement>),
    Loop(Variable, Expr, Vec<Statement>),
    Output(Expr, Option<String>),
    Set(Setting),
    /// A place in `Script::functions`.
    Define(usize),
    Result(Expr),
}

#[derive(Debug)]
pub enum Setting {
    FunctionDepth(Expr),
    ExplodeDepth(Expr),
    LowestFirst(bool),
}

#[derive(Debug)]
pub struct Function {
    pub shape: Shape,
    pub parameters: Vec<Variable>,
    pub kinds: Vec<Kind>,
    pub body: Vec<Statement>,
    pub uses: Uses,
}

/// What a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Any,
    Number,
    Sequence,
    Dice,
}

/// What a function's own text touches.
#[derive(Debug, Default)]
pub struct Uses {
    /// The variables that it may read before it has assigned them. Scope is dynamic, so those are its caller's.
    pub inherits: BTreeSet<Variable>,
    /// Its parameters too.
    pub assigns: BTreeSet<Variable>,
    pub calls: BTreeSet<Shape>,
}

#[derive(Debug)]
pub struct Expr {
    pub form: Form,
    pub span: Span,
}

#[derive(Debug)]
pub enum Form {
    Number(i64),
    Variable(Variable),
    Sequence(Vec<SequenceEntry>),
    Call(Shape, Vec<Expr>),
    Prefix(Prefix, Box<Expr>),
    /// Operators of one level, from the left. It is flat, so that a long sum is not a deep tree.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
}

/// `first..last:repeats`
#[derive(Debug)]
pub struct SequenceEntry {
    pub first: Expr,
    pub last: Option<Expr>,
    pub repeats: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prefix {
    Die,
    Minus,
    Plus,
    Not,
    Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Dice,
    At,
    Arithmetic(Arithmetic),
    Compare(Comparison),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Power,
    Times,
    Over,
    Plus,
    Minus,
    And,
    Or,
}

/// Whether it holds where the left is less, equal and greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comparison(pub [bool; 3]);

impl Comparison {
    pub const AT_MOST: Comparison = Comparison([true, true, false]);
    pub const GREATER: Comparison = Comparison([false, false, true]);

    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        self.0[(order as i8 + 1) as usize]
    }
}
