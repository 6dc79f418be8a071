//! What kinds of value an expression may have, as far as the text tells.

use std::ops::BitOr;

use crate::syntax::built_in::{Form, Gives, Takes};
use crate::syntax::effect::Leaves;
use crate::syntax::tree::{Expr, ExprKind, Modifier, Tree, VariableKind};

/// A set of kinds of value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Shape(u16);

impl Shape {
    pub const TRUTH: Shape = Shape(1);
    pub const NUMBER: Shape = Shape(2);
    /// A number that arithmetic made, which may look like more dice.
    pub const SUM: Shape = Shape(4);
    /// A label or a tuple.
    pub const LABEL: Shape = Shape(8);
    pub const ONE_DIE: Shape = Shape(16);
    /// A handful that may hold several dice.
    pub const DICE: Shape = Shape(32);
    /// Several members written out in braces.
    pub const LIST: Shape = Shape(64);
    /// The rolls of an `until`.
    pub const ROLLS: Shape = Shape(128);
    /// A value that the text says nothing about.
    pub const UNKNOWN: Shape = Shape(256);
    /// A list in square brackets, or what a function makes like one.
    pub const ROW: Shape = Shape(512);
    pub const TABLE: Shape = Shape(1024);

    pub const fn or(self, other: Shape) -> Shape {
        Shape(self.0 | other.0)
    }

    pub fn may_be(self, other: Shape) -> bool {
        self.0 & other.0 != 0
    }

    /// False also where no value ever arrives, as for the parameter of an unused recipe.
    pub fn cannot_be(self, other: Shape) -> bool {
        self != Shape::default() && !self.may_be(other | Shape::UNKNOWN)
    }
}

impl BitOr for Shape {
    type Output = Shape;
    fn bitor(self, other: Shape) -> Shape {
        self.or(other)
    }
}

/// The shapes of all variables, and after them of all recipes.
pub struct Shapes {
    shapes: Vec<Shape>,
    first_recipe: usize,
    /// That of one roll of an `until`.
    roll: Shape,
}

impl Shapes {
    /// Shapes flow from rolls to their names, from arguments to parameters, and from bodies to calls.
    pub fn of(tree: &Tree) -> Shapes {
        let first_recipe = tree.variables.len();
        let mut shapes = vec![Shape::default(); first_recipe + tree.recipes.len()];
        let mut flows: Vec<(&Expr, usize)> = Vec::new();
        for expr in tree.roots().flat_map(Expr::all) {
            match &expr.kind {
                ExprKind::Each { variable, .. } => shapes[*variable] = Shape::UNKNOWN,
                ExprKind::Call(recipe, arguments) => {
                    flows.extend(arguments.iter().zip(tree.recipes[*recipe].parameters.iter().copied()));
                }
                _ => {}
            }
        }
        // One roll of an `until` is compared as its total, though its dice are still apart. It may be a yes or no.
        let mut roll = Shape::ONE_DIE;
        for binding in tree.bindings() {
            match binding.until {
                Some(_) => {
                    shapes[binding.variable] = Shape::ROLLS;
                    let mut is_named = false;
                    if sources(&binding.roll, first_recipe, roll, |_| is_named = true).may_be(Shape::TRUTH | Shape::ROW)
                        || is_named
                    {
                        roll = roll | Shape::UNKNOWN;
                    }
                }
                None => flows.push((&binding.roll, binding.variable)),
            }
        }
        for (shape, variable) in shapes.iter_mut().zip(&tree.variables) {
            match variable.kind {
                VariableKind::Symbol => *shape = Shape::NUMBER,
                VariableKind::Sweep => *shape = Shape::UNKNOWN,
                _ => {}
            }
        }
        flows.extend(tree.recipes.iter().map(|recipe| &recipe.body).zip(first_recipe..));

        let mut targets = vec![Vec::new(); shapes.len()];
        for (expr, target) in flows {
            shapes[target] = shapes[target] | sources(expr, first_recipe, roll, |name| targets[name].push(target));
        }
        let mut changed: Vec<usize> = (0..shapes.len()).collect();
        while let Some(name) = changed.pop() {
            for &target in &targets[name] {
                let wider = shapes[target] | shapes[name];
                if std::mem::replace(&mut shapes[target], wider) != wider {
                    changed.push(target);
                }
            }
        }
        Shapes { shapes, first_recipe, roll }
    }

    pub fn shape(&self, expr: &Expr) -> Shape {
        let mut named = Shape::default();
        sources(expr, self.first_recipe, self.roll, |name| named = named | self.shapes[name]) | named
    }
}

/// The shapes that `expr` makes itself. `name` is told each variable or recipe whose value it may hand on.
fn sources(expr: &Expr, first_recipe: usize, roll: Shape, mut name: impl FnMut(usize)) -> Shape {
    let (mut shape, mut waiting) = (Shape::default(), vec![expr]);
    while let Some(expr) = waiting.pop() {
        match &expr.kind {
            ExprKind::Variable(variable) => name(*variable),
            ExprKind::Call(recipe, _) => name(first_recipe + recipe),
            ExprKind::If(branches, otherwise) => {
                waiting.extend(branches.iter().map(|(_, branch)| branch).chain([&**otherwise]));
            }
            ExprKind::Choose(branches) => waiting.extend(branches.iter().map(|(_, branch)| branch)),
            ExprKind::Block(_, value) => waiting.push(value),
            made => shape = shape | made_by(made, roll),
        }
    }
    shape
}

fn made_by(kind: &ExprKind, roll: Shape) -> Shape {
    let dice = |count: &Expr| if count.is_one() { Shape::ONE_DIE } else { Shape::DICE };
    match kind {
        ExprKind::Truth(_) | ExprKind::Not(_) | ExprKind::Compare(..) | ExprKind::And(_) | ExprKind::Or(_) => {
            Shape::TRUTH
        }
        ExprKind::Label(_) | ExprKind::Tuple(_) => Shape::LABEL,
        ExprKind::Arithmetic(..) | ExprKind::Negate(_) => Shape::SUM,
        ExprKind::Dice { count, modifiers, .. } => modified(dice(count), modifiers),
        ExprKind::Members(entries, modifiers) => match &entries[..] {
            [only] if only.parts().count() == 1 => modified(Shape::ONE_DIE, modifiers),
            _ => modified(if modifiers.is_empty() { Shape::LIST } else { Shape::DICE }, modifiers),
        },
        ExprKind::Keep(..) | ExprKind::Each { .. } => Shape::DICE,
        ExprKind::Function(function, arguments) => {
            let signature = Form::Function(*function).signature(arguments.len());
            let count = signature.takes.iter().position(|&takes| takes == Takes::Count);
            match (signature.gives, count) {
                (Gives::Number, _) => Shape::NUMBER,
                (Gives::YesOrNo, _) => Shape::TRUTH,
                (Gives::Dice | Gives::Roll, Some(place)) => dice(&arguments[place]),
                (Gives::Dice, None) => Shape::DICE,
                (Gives::Roll, None) => roll,
                (Gives::Row, _) => Shape::ROW,
                (Gives::Table, _) => Shape::TABLE,
                (Gives::Face, _) => Shape::UNKNOWN,
                (Gives::Nothing, _) => Shape::default(),
            }
        }
        _ => Shape::NUMBER,
    }
}

fn modified(shape: Shape, modifiers: &[Modifier]) -> Shape {
    modifiers.iter().fold(shape, |shape, modifier| match modifier.kind.effect().leaves {
        Leaves::NoMoreDice => shape,
        Leaves::OneDie => Shape::ONE_DIE,
        Leaves::MoreDice => Shape::DICE,
        Leaves::Number => Shape::NUMBER,
    })
}
