//! A checked program: names are resolved, arities are right, and dialects are gone.
//! Both the exact evaluator and the simulator start from here, so these comments say what each part means.
//!
//! Throughout: a handful stands for its total where a number is wanted, a handful of one label or tuple stands for
//! that member, and any other value stands for a handful of one where a handful is wanted. Yes and no count as 1
//! and 0, and become those numbers as members of a handful. Labels are equal or unequal, but have no order.
//! Tuples are ordered by their first parts, then their second, and so on. They are added and scaled part by part, and
//! there the number 0 stands for a tuple of zeros. A list or a table is one value, as a tuple is.

pub use super::listing::{Listing, Standing};
pub use crate::dice::Reading;
use std::cmp::Ordering;

use crate::exact::Fraction;
use crate::support::error::{Error, Span};

/// An index into [`Tree::variables`]. Every binding site in the text has its own, so nothing is shadowed.
pub type VariableId = usize;
/// An index into [`Tree::recipes`].
pub type RecipeId = usize;

#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub variables: Vec<Variable>,
    /// The top-level `let`s in order. Each depends only on earlier ones, also through the recipes that it calls.
    /// A query rolls just those that it depends on.
    pub lets: Vec<Binding>,
    pub recipes: Vec<Recipe>,
    pub queries: Vec<Query>,
    pub settings: Vec<Setting>,
    pub ranges: Vec<SymbolRange>,
}

/// `symbol n in 1..6`, which is whole, or `symbol p between 0 and 1`.
#[derive(Clone, Debug)]
pub struct SymbolRange {
    pub symbol: VariableId,
    pub is_whole: bool,
    pub least: Fraction,
    pub most: Fraction,
}

impl SymbolRange {
    pub fn admits(&self, value: &Fraction) -> bool {
        (&self.least..=&self.most).contains(&value) && (value.is_integer() || !self.is_whole)
    }
}

/// A place in the text that took its value from outside: a blank, or a name that an interface gave a value for.
#[derive(Clone, Debug)]
pub struct Setting {
    pub name: String,
    /// As a table shows it.
    pub value: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub kind: VariableKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    /// A top-level `let`.
    Global,
    /// A `let` in a block.
    Local,
    Parameter,
    /// A `for` variable; or a name that definitions leave to one, which no query comes to.
    Sweep,
    Symbol,
}

/// `let variable = roll [until condition]`.
#[derive(Clone, Debug)]
pub struct Binding {
    pub variable: VariableId,
    pub roll: Expr,
    /// Evaluated afresh after each roll, with the variable bound to the rolls so far.
    pub until: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Recipe {
    pub name: String,
    pub parameters: Vec<VariableId>,
    pub body: Expr,
    /// The `for` variables that it depends on, also through others and inside statistics. Only one query calls such a
    /// recipe.
    pub swept: Vec<VariableId>,
    /// The name where it is defined.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub subject: Expr,
    /// Tested before the subject. Where the subject holds statistics, the checker has moved the condition into them.
    pub given: Option<Expr>,
    pub label: Option<String>,
    pub sweeps: Vec<Sweep>,
    /// For each rolled comprehension of which it takes the highest or lowest member, whether that is empty. It is an
    /// error if one always is.
    pub empty_searches: Vec<Expr>,
    /// The subject and condition, without `as` and `for`.
    pub span: Span,
    /// Up to where another `for` could stand.
    pub statement: Span,
}

/// `for variable in values`. The values hold no rolls and no weights, and may use earlier sweep variables.
#[derive(Clone, Debug)]
pub struct Sweep {
    pub variable: VariableId,
    pub values: Vec<Entry>,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// Chains are lists rather than nested pairs, so that only brackets make a tree deep.
#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(Fraction),
    Truth(bool),
    Label(String),
    /// Its parts are totalled.
    Tuple(Vec<Expr>),
    Variable(VariableId),
    Call(RecipeId, Vec<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// Applied from the left. `a ^ b ^ c` is `a ^ (b ^ c)`, a chain inside a chain.
    Arithmetic(Box<Expr>, Vec<(Operator, Expr)>),
    /// Each operand is rolled at most once, and the chain stops at the first link that fails.
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// Conditions with their branches, then the last `else`.
    If(Vec<(Expr, Expr)>, Box<Expr>),
    Block(Vec<Binding>, Box<Expr>),
    /// The count and the faces are rolled once, then each modifier's numbers once.
    Dice {
        count: Box<Expr>,
        faces: Faces,
        modifiers: Vec<Modifier>,
    },
    /// `{...}`: each entry is rolled once and totalled, and its weight says how many copies there are.
    /// The modifiers are keeps, drops, clamps and counts.
    Members(Vec<Entry>, Vec<Modifier>),
    /// Weights with their branches. All weights are evaluated, then one branch.
    Choose(Vec<(Expr, Expr)>),
    Function(Function, Vec<Expr>),
    /// `keep(h, T)`. `count(h, T)` and `distinct(h, T)` are the `size` and `distinct` of this.
    Keep(Box<Expr>, Box<Test>),
    /// The dice of the body, which is evaluated afresh for each member of the source. The source is rolled once.
    Each {
        variable: VariableId,
        source: Box<Expr>,
        body: Box<Expr>,
    },
    /// Averages over the rolls inside it, and over fresh rolls of the top-level `let`s that it depends on.
    Statistic {
        statistic: Statistic,
        subject: Box<Expr>,
        given: Option<Box<Expr>>,
        /// Of a quantile. It rolls nothing.
        level: Option<Box<Expr>>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    /// The exponent is whole, and `0 ^ 0` is 1.
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    /// The right side is a handful, and some member equals the left side.
    In,
    NotIn,
}

impl Comparison {
    pub fn is_membership(self) -> bool {
        matches!(self, Comparison::In | Comparison::NotIn)
    }

    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Comparison::Equal | Comparison::In => order.is_eq(),
            Comparison::NotEqual | Comparison::NotIn => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::AtLeast => order.is_ge(),
        }
    }
}

/// A comparison that lacks its left side. The right side is rolled once for all the dice.
#[derive(Clone, Debug)]
pub enum Test {
    Compare(Comparison, Expr),
    Odd,
    Even,
}

/// `value`, `value..last`, `value: weight` or `value..last: weight`. A range is whole numbers, and does not run down.
#[derive(Clone, Debug)]
pub struct Entry {
    pub value: Expr,
    pub last: Option<Expr>,
    pub weight: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Faces {
    /// 1 to this number.
    Sides(Box<Expr>),
    /// Also `dF` and `coin`.
    Listed(Vec<Entry>),
}

/// Acts on the handful as the modifiers before it left it. Every die that it rolls is a plain fresh one, which
/// earlier modifiers do not touch.
#[derive(Clone, Debug)]
pub struct Modifier {
    pub kind: ModifierKind,
    pub span: Span,
}

/// A die matches a list of tests if it passes any of them.
#[derive(Clone, Debug)]
pub enum ModifierKind {
    Keep(End, Expr),
    Drop(End, Expr),
    KeepMatching(Vec<Test>),
    DropMatching(Vec<Test>),
    /// With no tests, the highest face that can come up matches.
    Explode(Explosion, Vec<Test>),
    RerollOnce(Vec<Test>),
    RerollAlways(Vec<Test>),
    RaiseTo(Expr),
    LowerTo(Expr),
    /// The dice that match the first list, less those that match the second. It comes last, and gives a number.
    Count(Vec<Test>, Vec<Test>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Highest,
    Lowest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Explosion {
    /// Each match adds a new die, which may explode too.
    Add,
    /// The extra rolls add to the die that matched.
    Compound,
    /// As `Add`, each extra die counting one less than its natural face, which is what is tested.
    Penetrate,
    /// Each match adds a new die, which does not explode.
    Once,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Statistic {
    Chance,
    Mean,
    Variance,
    /// The least outcome with at least the level's share of the chance at or below it.
    Quantile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// Of one argument, its lowest die (0 if there is none). Of several, the lowest total.
    Min,
    Max,
    Abs,
    Floor,
    Ceil,
    Round,
    /// Towards zero. Only dialects write it.
    Truncate,
    /// A number that is not whole is neither odd nor even.
    Odd,
    Even,
    Sqrt,
    Factorial,
    Harmonic,
    /// The first argument may be any number, and the second is whole.
    Binomial,
    Numeric(Numeric),
    Listing(Listing),
    Exp,
    /// The natural logarithm.
    Log,
    Poisson,
    /// Any real number between its two arguments, the lesser first.
    Uniform,
    /// Its argument has the form of a comprehension, whose body is a plain number.
    Search(Search),
    /// Of a tuple with so many parts, the one at this place from 0. Only patterns write it.
    Part {
        place: usize,
        parts: usize,
    },
    /// The error for a value that no arm of a `match` takes.
    NoArm,
    /// The error for the highest or lowest member of a comprehension that is always empty.
    NoMember,
    /// Whether its argument comes to an end.
    Stops,
    Chance,
    Pool,
    /// The count once, then that many fresh totals of the second argument.
    Repeat,
    /// Drawing more cards than there are is an error.
    Draw,
    /// Only as the roll of an `until`: the next card, with none put back.
    Deal,
    /// Only as the source of a comprehension, whose members are then handfuls. One that can be taken in several ways
    /// comes once, or once for every way.
    Subsets {
        every_way: bool,
    },
    Sum,
    Product,
    Size,
    /// Of one handful, by the reading's own definition.
    Read(Reading),
    /// Always with both arguments.
    Highest,
    Lowest,
    /// Counted from 1; a place under 1 is an error.
    Nth,
    Without,
    Beats,
    /// With one argument the latest roll as it was, with two a handful of totals. This and the functions below take
    /// the rolls of an `until` first, and compare rolls by their totals.
    Last,
    Previous,
    Streak,
    /// The pattern is always spelled out, one argument a roll.
    Ends,
}

/// Looks for a value of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Search {
    pub goal: Goal,
    /// Whether it takes every real number between the two members of its source, and not just the members.
    pub is_between: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    /// The only value that makes the body 0.
    Zero,
    /// The lowest value that makes the body highest, or lowest.
    End(End),
}

/// What the parts of the solver need to know of a function or a primitive, beside its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Nature {
    /// Its value follows from its operands.
    Pure,
    /// The same, but it also reads the order of an `until`'s rolls.
    Ordered,
    /// It is a source of chance.
    Random,
}

impl Function {
    pub fn nature(self) -> Nature {
        use Function::*;
        match self {
            Listing(listing) => listing.nature(),
            Chance | Draw | Deal | Poisson | Uniform => Nature::Random,
            Last | Previous | Streak | Ends => Nature::Ordered,
            Min
            | Max
            | Abs
            | Floor
            | Ceil
            | Round
            | Truncate
            | Odd
            | Even
            | Sqrt
            | Factorial
            | Harmonic
            | Binomial
            | Numeric(_)
            | Exp
            | Log
            | Search(_)
            | Part { .. }
            | NoArm
            | NoMember
            | Stops
            | Pool
            | Repeat
            | Subsets { .. }
            | Sum
            | Product
            | Size
            | Read(_)
            | Highest
            | Lowest
            | Nth
            | Without
            | Beats => Nature::Pure,
        }
    }
}

/// A function of plain numbers. Each has a row in the table of built-ins, an arm in the interpreter and a twin in the
/// simulator. One argument stands for its dice, if its row takes a handful.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numeric {
    /// Of no numbers, 0.
    Gcd,
    /// Of no numbers, 1.
    Lcm,
    /// A number that is not whole is not prime.
    IsPrime,
}

/// The error of [`Function::NoMember`].
pub fn no_member() -> Error {
    Error::bad_input("nothing passes this condition, so there is no least or greatest member")
        .with_help("widen the range, or ask first whether there is one: `if any(...) then min(...) else 0`")
}
