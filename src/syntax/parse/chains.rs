//! Markov chains: `after` and `stationary`.

use super::Parser;
use super::given::Given;
use crate::support::error::{Error, Result, Span};
use crate::syntax::tree::{Comparison, Expr, ExprKind, Listing, Operator, Recipe, RecipeId, Variable, VariableKind};

/// What leads from one state to the next.
enum Step {
    Recipe(RecipeId, Span),
    Matrix(Expr),
}

impl Step {
    fn from(&self, state: Expr) -> Expr {
        match self {
            Step::Recipe(recipe, span) => Expr::new(ExprKind::Call(*recipe, vec![state]), *span),
            Step::Matrix(matrix) => {
                let row = Expr::listed(Listing::Index, vec![matrix.clone(), state], matrix.span);
                Expr::listed(Listing::Pick, vec![row], matrix.span)
            }
        }
    }
}

impl Parser<'_> {
    /// What follows `after`, if the arguments fit: a call of `def after(n, s) = if n == 0 then s else after(n - 1, step(s))`.
    pub(super) fn after_steps(&mut self, start: usize) -> Result<Option<ExprKind>> {
        let Ok([count, step, first]) = <[Expr; 3]>::try_from(self.list("(", ")", Parser::value_or_table)?) else {
            return Ok(None);
        };
        if self.skimming {
            return Ok(Some(first.into_kind()));
        }
        let (span, recipe, mut step) = (self.cursor.since(start), self.tree.recipes.len(), self.step(step));
        let mut arguments = vec![count.inside(Listing::Steps), first];
        let mut parameters = Vec::new();
        let mut parameter = |name: &str, span| {
            parameters.push(self.tree.variables.len());
            self.tree.variables.push(Variable { name: name.into(), kind: VariableKind::Parameter, span });
            Expr::new(ExprKind::Variable(self.tree.variables.len() - 1), span)
        };
        let (left, state) = (parameter("steps", span), parameter("state", arguments[1].span));
        let fewer = ExprKind::Arithmetic(left.clone().into(), vec![(Operator::Subtract, Expr::number(1, span))]);
        let mut onward = vec![Expr::new(fewer, span)];
        if let Step::Matrix(matrix) = &mut step {
            arguments.push(std::mem::replace(matrix, parameter("matrix", matrix.span)));
            onward.push(matrix.clone());
        }
        onward.insert(1, step.from(state.clone()));
        let is_done = Expr::compare(left, Comparison::Equal, Expr::number(0, span), span);
        let body = ExprKind::If(vec![(is_done, state)], Expr::new(ExprKind::Call(recipe, onward), span).into());
        let body = Expr::new(body, span);
        self.tree.recipes.push(Recipe { name: "after".into(), parameters, body, swept: Vec::new(), span });
        Ok(Some(ExprKind::Call(recipe, arguments)))
    }

    /// What follows `stationary`, if the arguments fit.
    pub(super) fn stationary(&mut self, start: usize) -> Result<Option<ExprKind>> {
        let mut arguments = self.list("(", ")", Parser::value_or_table)?.into_iter();
        let (Some(step), first, None) = (arguments.next(), arguments.next(), arguments.next()) else { return Ok(None) };
        let (span, mut step) = (self.cursor.since(start), self.step(step));
        let matrix = if let Step::Matrix(matrix) = &mut step { Some(self.named_roll(matrix)) } else { None };
        let starts = match (first, &step) {
            (Some(first), _) => Expr::listed(Listing::Starts { of_matrix: false }, vec![first], span),
            (None, Step::Matrix(matrix)) => {
                Expr::listed(Listing::Starts { of_matrix: true }, vec![matrix.clone()], span)
            }
            (None, Step::Recipe(_, name)) => self.defer(span, |parser| {
                Error::bad_input("the chain of a recipe needs a state to start from")
                    .with_help(format!("for example `stationary({}, 0)`", parser.quote(*name)))
            }),
        };
        let variable = self.unnamed(span);
        let body = step.from(Expr::new(ExprKind::Variable(variable), span)).into();
        let steps = Expr::new(ExprKind::Each { variable, source: starts.into(), body }, span);
        Ok(Some(ExprKind::Block(Vec::from_iter(matrix), Expr::listed(Listing::Stationary, vec![steps], span).into())))
    }

    /// A recipe that is defined without arguments may be the name of a matrix.
    fn step(&self, step: Expr) -> Step {
        let is_plain = |recipe: &Recipe| recipe.span != Span::default() && recipe.parameters.is_empty();
        match &step.kind {
            ExprKind::Call(recipe, arguments) if arguments.is_empty() && !is_plain(&self.tree.recipes[*recipe]) => {
                Step::Recipe(*recipe, step.span)
            }
            _ => Step::Matrix(step.inside(Listing::Matrix)),
        }
    }

    /// As any value, but faces with weights that were given by name are a table.
    pub(super) fn value_or_table(&mut self) -> Result<Expr> {
        let value = self.value_or_range()?;
        Ok(match self.cursor.pasted.value(&self.quote(value.span)) {
            Some(die @ Given::Die(_)) if matches!(value.kind, ExprKind::Dice { .. }) => die.table(value.span),
            _ => value,
        })
    }
}
