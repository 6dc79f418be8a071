//! Going through a tree, however deep it is.

use indexmap::IndexSet;

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::tree::{
    Binding, Comparison, Entry, Expr, ExprKind, Faces, Function, Listing, Modifier, ModifierKind, Nature, Query, Sweep,
    Test, Tree, VariableId,
};
use crate::exact::Fraction;
use crate::support::error::Span;
use crate::support::stack::deep;

impl Clone for Expr {
    fn clone(&self) -> Expr {
        deep(|| Expr { kind: self.kind.clone(), span: self.span })
    }
}

impl Drop for Expr {
    fn drop(&mut self) {
        deep(|| self.kind = ExprKind::Truth(false));
    }
}

/// Writes the list of an expression's parts once, for shared and for mutable references.
macro_rules! parts {
    ($name:ident $(, $mut:tt)?) => {
        /// The expressions directly inside this one.
        pub fn $name(&$($mut)? self) -> Vec<&$($mut)? Expr> {
            fn of_entries(entries: &$($mut)? [Entry]) -> impl Iterator<Item = &$($mut)? Expr> {
                entries.into_iter().flat_map(|Entry { value, last, weight }| [value].into_iter().chain(last).chain(weight))
            }
            fn of_test(test: &$($mut)? Test) -> Option<&$($mut)? Expr> {
                if let Test::Compare(_, value) = test { Some(value) } else { None }
            }
            fn of_modifier(Modifier { kind, .. }: &$($mut)? Modifier) -> Vec<&$($mut)? Expr> {
                use ModifierKind::*;
                match kind {
                    Keep(_, number) | Drop(_, number) | RaiseTo(number) | LowerTo(number) => vec![number],
                    KeepMatching(tests) | DropMatching(tests) | Explode(_, tests) | RerollOnce(tests)
                    | RerollAlways(tests) => tests.into_iter().filter_map(of_test).collect(),
                    Count(hits, misses) => hits.into_iter().chain(misses).filter_map(of_test).collect(),
                }
            }
            let mut parts: Vec<&$($mut)? Expr> = Vec::new();
            match &$($mut)? self.kind {
                ExprKind::Number(_) | ExprKind::Truth(_) | ExprKind::Label(_) | ExprKind::Variable(_) => {}
                ExprKind::Tuple(list) | ExprKind::Call(_, list) | ExprKind::And(list) | ExprKind::Or(list)
                | ExprKind::Function(_, list) => parts.extend(list),
                ExprKind::Negate(operand) | ExprKind::Not(operand) => parts.push(operand),
                ExprKind::Arithmetic(first, rest) => {
                    parts.push(first);
                    parts.extend(rest.into_iter().map(|(_, operand)| operand));
                }
                ExprKind::Compare(first, rest) => {
                    parts.push(first);
                    parts.extend(rest.into_iter().map(|(_, operand)| operand));
                }
                ExprKind::If(branches, otherwise) => {
                    parts.extend(branches.into_iter().flat_map(|(condition, branch)| [condition, branch]));
                    parts.push(otherwise);
                }
                ExprKind::Block(bindings, value) => {
                    for Binding { roll, until, .. } in bindings {
                        parts.push(roll);
                        parts.extend(until);
                    }
                    parts.push(value);
                }
                ExprKind::Dice { count, faces, modifiers } => {
                    parts.push(count);
                    match faces {
                        Faces::Sides(sides) => parts.push(sides),
                        Faces::Listed(entries) => parts.extend(of_entries(entries)),
                    }
                    parts.extend(modifiers.into_iter().flat_map(of_modifier));
                }
                ExprKind::Members(entries, modifiers) => {
                    parts.extend(of_entries(entries));
                    parts.extend(modifiers.into_iter().flat_map(of_modifier));
                }
                ExprKind::Choose(branches) => {
                    parts.extend(branches.into_iter().flat_map(|(weight, branch)| [weight, branch]));
                }
                ExprKind::Keep(handful, test) => {
                    parts.push(handful);
                    parts.extend(of_test(test));
                }
                ExprKind::Each { source, body, .. } => {
                    parts.push(source);
                    parts.push(body);
                }
                ExprKind::Statistic { subject, given, level, .. } => {
                    parts.push(subject);
                    for part in given.into_iter().chain(level) {
                        parts.push(part);
                    }
                }
            }
            parts
        }
    };
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        Expr { kind, span }
    }

    pub fn number(number: impl Into<Fraction>, span: Span) -> Expr {
        Expr::new(ExprKind::Number(number.into()), span)
    }

    pub fn call(function: Function, arguments: Vec<Expr>, span: Span) -> Expr {
        Expr::new(ExprKind::Function(function, arguments), span)
    }

    pub fn listed(listing: Listing, arguments: Vec<Expr>, span: Span) -> Expr {
        Expr::call(Function::Listing(listing), arguments, span)
    }

    /// As the only argument of a call, which stands at the same place.
    pub fn inside(self, listing: Listing) -> Expr {
        let span = self.span;
        Expr::listed(listing, vec![self], span)
    }

    pub fn compare(left: Expr, comparison: Comparison, right: Expr, span: Span) -> Expr {
        Expr::new(ExprKind::Compare(left.into(), vec![(comparison, right)]), span)
    }

    pub fn members(entries: Vec<Entry>, modifiers: Vec<Modifier>, span: Span) -> Expr {
        Expr::new(ExprKind::Members(entries, modifiers), span)
    }

    /// A sum of just this, which the checker and the evaluators then take for one number.
    pub fn totalled(self) -> Expr {
        let span = self.span;
        Expr::new(ExprKind::Arithmetic(self.into(), Vec::new()), span)
    }

    parts!(parts);
    parts!(parts_mut, mut);

    /// This expression and all inside it, in the order written.
    pub fn all(&self) -> impl Iterator<Item = &Expr> {
        self.all_by(Expr::parts)
    }

    /// As [`Expr::all`], but a statistic is one known number: its inside is left out.
    pub fn outside_statistics(&self) -> impl Iterator<Item = &Expr> {
        self.all_by(|expr| if expr.is_statistic() { Vec::new() } else { expr.parts() })
    }

    /// As [`Expr::all`], without the parts that may go unevaluated.
    pub fn unconditional(&self) -> impl Iterator<Item = &Expr> {
        self.all_by(|expr| match expr.kind {
            ExprKind::If(..) | ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Choose(_) | ExprKind::Each { .. } => {
                expr.parts()[..1].to_vec()
            }
            _ => expr.parts(),
        })
    }

    fn all_by(&self, parts: fn(&Expr) -> Vec<&Expr>) -> impl Iterator<Item = &Expr> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let expr = waiting.pop()?;
            waiting.extend(parts(expr).into_iter().rev());
            Some(expr)
        })
    }

    pub fn is_statistic(&self) -> bool {
        matches!(self.kind, ExprKind::Statistic { .. })
    }

    /// Whether this expression itself is a source of chance, whatever its parts are.
    pub fn is_roll(&self) -> bool {
        matches!(self.kind, ExprKind::Dice { .. } | ExprKind::Choose(_))
            || self.function().map(Function::nature) == Some(Nature::Random)
    }

    pub fn function(&self) -> Option<Function> {
        if let ExprKind::Function(function, _) = self.kind { Some(function) } else { None }
    }

    pub fn listing(&self) -> Option<Listing> {
        if let Some(Function::Listing(listing)) = self.function() { Some(listing) } else { None }
    }

    pub fn variable(&self) -> Option<VariableId> {
        if let ExprKind::Variable(variable) = self.kind { Some(variable) } else { None }
    }

    /// The number, if it is written out.
    pub fn literal(&self) -> Option<&Fraction> {
        if let ExprKind::Number(number) = &self.kind { Some(number) } else { None }
    }

    /// Its two ends, if it is a range and nothing else, with or without braces.
    pub fn range(&self) -> Option<[&Expr; 2]> {
        let ExprKind::Members(entries, modifiers) = &self.kind else { return None };
        let ([Entry { value, last: Some(last), weight: None }], []) = (&entries[..], &modifiers[..]) else {
            return None;
        };
        Some([value, last])
    }

    /// Each of its comparisons with the operands on either side. Other expressions have none.
    pub fn links(&self) -> Vec<(&Expr, Comparison, &Expr)> {
        let ExprKind::Compare(first, rest) = &self.kind else { return Vec::new() };
        let lefts = [&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
        lefts.zip(rest).map(|(left, (comparison, right))| (left, *comparison, right)).collect()
    }

    pub fn is_one(&self) -> bool {
        self.literal() == Some(&Fraction::from(1))
    }

    pub fn into_kind(mut self) -> ExprKind {
        std::mem::replace(&mut self.kind, ExprKind::Truth(false))
    }

    /// Moves the expression out, and leaves a placeholder.
    pub fn take(&mut self) -> Expr {
        std::mem::replace(self, Expr::number(0, self.span))
    }
}

impl Test {
    /// The condition that this value passes.
    pub fn of(self, value: Expr, span: Span) -> Expr {
        match self {
            Test::Compare(comparison, operand) => Expr::compare(value, comparison, operand, span),
            Test::Odd => Expr::call(Function::Odd, vec![value], span),
            Test::Even => Expr::call(Function::Even, vec![value], span),
        }
    }
}

impl Binding {
    /// The roll, and the condition if there is one.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        [&self.roll].into_iter().chain(&self.until)
    }
}

impl Entry {
    pub fn single(value: Expr) -> Entry {
        Entry { value, last: None, weight: None }
    }

    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        [&self.value].into_iter().chain(&self.last).chain(&self.weight)
    }
}

impl Sweep {
    /// Each single value, and both ends of each range.
    pub fn ends_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.values.iter_mut().flat_map(|Entry { value, last, .. }| [value].into_iter().chain(last))
    }
}

impl Query {
    pub fn new(subject: Expr, span: Span) -> Query {
        Query {
            subject,
            given: None,
            label: None,
            sweeps: Vec::new(),
            empty_searches: Vec::new(),
            span,
            statement: span,
        }
    }

    /// The subject and the condition.
    pub fn asked(&self) -> impl Iterator<Item = &Expr> {
        [&self.subject].into_iter().chain(&self.given)
    }

    /// Those, and the values of its sweeps.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        let values = self.sweeps.iter().flat_map(|sweep| &sweep.values).flat_map(Entry::parts);
        self.asked().chain(values)
    }
}

impl Tree {
    /// The top-level `let` of this variable.
    pub fn top_level(&self, variable: VariableId) -> Option<&Binding> {
        let place = self.lets.binary_search_by_key(&variable, |binding| binding.variable).ok()?;
        Some(&self.lets[place])
    }

    /// Every `let`, at the top level or in a block.
    pub fn bindings(&self) -> impl Iterator<Item = &Binding> {
        let in_blocks = self.roots().flat_map(Expr::all).flat_map(|expr| match &expr.kind {
            ExprKind::Block(bindings, _) => &bindings[..],
            _ => &[],
        });
        self.lets.iter().chain(in_blocks)
    }

    /// Every expression that is not inside another.
    pub fn roots(&self) -> impl Iterator<Item = &Expr> {
        let queries = self.queries.iter().flat_map(Query::parts);
        self.lets.iter().flat_map(Binding::parts).chain(self.recipes.iter().map(|recipe| &recipe.body)).chain(queries)
    }

    /// What these roots are made of, also through their `let`s and recipes, nearest first. `inside` lists the parts
    /// of a root or a definition.
    pub fn reached<'a, I: Iterator<Item = &'a Expr>>(
        &'a self,
        roots: impl IntoIterator<Item = &'a Expr>,
        inside: fn(&'a Expr) -> I,
    ) -> impl Iterator<Item = &'a Expr> {
        let mut waiting = VecDeque::from_iter(roots);
        let mut parts: Option<I> = None;
        let mut lets = FxHashSet::default();
        let mut recipes = FxHashSet::default();
        std::iter::from_fn(move || {
            loop {
                let Some(expr) = parts.as_mut().and_then(Iterator::next) else {
                    parts = Some(inside(waiting.pop_front()?));
                    continue;
                };
                match expr.kind {
                    ExprKind::Variable(variable) if lets.insert(variable) => {
                        waiting.extend(self.top_level(variable).into_iter().flat_map(Binding::parts));
                    }
                    ExprKind::Call(recipe, _) if recipes.insert(recipe) => {
                        waiting.push_back(&self.recipes[recipe].body)
                    }
                    _ => {}
                }
                return Some(expr);
            }
        })
    }

    /// Where in the text a query stands, and each definition that it uses.
    pub fn places(&self, query: &Query) -> Vec<Span> {
        let (mut places, mut seen) = (vec![query.statement], FxHashSet::default());
        for expr in self.reached(query.parts(), Expr::all) {
            match expr.kind {
                ExprKind::Variable(variable) => {
                    places.extend(self.top_level(variable).into_iter().flat_map(Binding::parts).map(|part| part.span));
                }
                ExprKind::Call(recipe, _) => places.push(self.recipes[recipe].body.span),
                _ => {}
            }
        }
        places.retain(|&place| seen.insert(place));
        places
    }

    /// The expressions of the `let`s and recipes.
    pub fn definitions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let lets = self.lets.iter_mut().flat_map(|binding| [&mut binding.roll].into_iter().chain(&mut binding.until));
        lets.chain(self.recipes.iter_mut().map(|recipe| &mut recipe.body))
    }

    /// Changes every expression of the definitions and queries, the inner ones first.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Expr)) {
        fn rewrite(expr: &mut Expr, change: &mut impl FnMut(&mut Expr)) {
            deep(|| expr.parts_mut().into_iter().for_each(|part| rewrite(part, change)));
            change(expr);
        }
        for expr in self.definitions_mut() {
            rewrite(expr, change);
        }
        for query in &mut self.queries {
            let ends = query.sweeps.iter_mut().flat_map(Sweep::ends_mut);
            for expr in [&mut query.subject].into_iter().chain(&mut query.given).chain(ends) {
                rewrite(expr, change);
            }
        }
    }

    /// Each label, in the order in which the text first has it.
    pub fn labels(&self) -> Vec<&String> {
        let mut written = Vec::new();
        for expr in self.roots().flat_map(Expr::all) {
            if let ExprKind::Label(label) = &expr.kind {
                written.push((expr.span.start, label));
            }
        }
        written.sort_by_key(|&(place, _)| place);
        IndexSet::<&String>::from_iter(written.into_iter().map(|(_, label)| label)).into_iter().collect()
    }

    /// Whether any of these rolls something each time that it is read, itself or in a recipe.
    pub fn rolls_in<'a>(&'a self, parts: impl IntoIterator<Item = &'a Expr>) -> bool {
        let mut waiting = Vec::from_iter(parts);
        let mut entered = vec![false; self.recipes.len()];
        while let Some(expr) = waiting.pop() {
            for part in expr.outside_statistics() {
                match part.kind {
                    _ if part.is_roll() => return true,
                    ExprKind::Call(recipe, _) if !entered[recipe] => {
                        entered[recipe] = true;
                        waiting.push(&self.recipes[recipe].body);
                    }
                    _ => {}
                }
            }
        }
        false
    }
}
