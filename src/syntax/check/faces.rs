//! The labels and numbers that an expression can come to, found by following it back to where they are written.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Checker;
use crate::syntax::tree::{Expr, ExprKind, Faces, Function, Listing, Modifier, ModifierKind, VariableKind};

/// Tuples are followed so deep.
const DEEPEST_TUPLE: usize = 4;
/// The place of the member, after its positions, in what a list comprehension makes.
const LAST: usize = usize::MAX;
/// A table is followed through so many names and rows.
const DEEPEST_TABLE: usize = 8;

/// How a value gets from where it is written to where it is tested.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Route {
    /// By way of a die, a draw or a branch.
    pub is_rolled: bool,
    /// By way of a name.
    pub is_named: bool,
    /// Among others in braces.
    pub is_listed: bool,
    /// As a part of a tuple that is tested whole.
    pub is_in_tuple: bool,
    /// It is all that a `let`, an argument or a `for` gives a name, so another run may well give another.
    pub is_setting: bool,
    /// How many indices are yet to meet their list or tuple.
    indices: usize,
}

pub struct Face<'a> {
    /// A label, or anything that makes a number.
    pub written: &'a Expr,
    pub route: Route,
}

impl<'a> Face<'a> {
    pub fn label(&self) -> Option<&'a str> {
        if let ExprKind::Label(label) = &self.written.kind { Some(label) } else { None }
    }
}

fn is_counted(modifiers: &[Modifier]) -> bool {
    modifiers.iter().any(|modifier| matches!(modifier.kind, ModifierKind::Count(..)))
}

impl<'a> Checker<'a> {
    /// The keys and values of all the tables that `table` can be, if they are all written out.
    fn pairs(&self, table: &'a Expr, depth: usize) -> Option<Vec<&'a [Expr; 2]>> {
        let sources: Vec<&Expr> = match &table.kind {
            _ if depth > DEEPEST_TABLE || !self.take_step() => return None,
            ExprKind::Variable(variable) => {
                let is_itself = |value: &&Expr| matches!(value.kind, ExprKind::Variable(it) if it == *variable);
                self.origins.values[*variable].iter().copied().filter(|value| !is_itself(value)).collect()
            }
            ExprKind::Call(recipe, _) => vec![&self.tree.recipes[*recipe].body],
            ExprKind::Function(Function::Listing(listing), parts) => match (listing, &parts.first()?.kind) {
                (Listing::Matrix, _) => vec![&parts[0]],
                (Listing::Index, _) => self.pairs(&parts[0], depth + 1)?.iter().map(|[_, value]| value).collect(),
                (Listing::Table, ExprKind::Function(Function::Listing(Listing::List), pairs)) => {
                    let pair = |pair: &'a Expr| match &pair.kind {
                        ExprKind::Tuple(parts) => parts[..].try_into().ok(),
                        _ => None,
                    };
                    return pairs.iter().map(pair).collect();
                }
                _ => return None,
            },
            _ => return None,
        };
        let pairs = sources.into_iter().map(|source| self.pairs(source, depth + 1)).collect::<Option<Vec<_>>>()?;
        Some(pairs.concat()).filter(|pairs| !pairs.is_empty())
    }

    /// A tuple counts as all of its parts. `None` if the text does not tell.
    pub(super) fn possible(&self, expr: &'a Expr) -> Option<Vec<Face<'a>>> {
        use {self::Listing::*, Function::*};
        let (mut possible, mut seen) = (Vec::new(), FxHashSet::default());
        // Each with the places to take from it as a tuple, the outermost last.
        let mut waiting = vec![(expr, Route::default(), SmallVec::<[usize; DEEPEST_TUPLE]>::new())];
        while let Some((expr, from, mut places)) = waiting.pop() {
            if !self.take_step() || places.len() > DEEPEST_TUPLE {
                return None;
            }
            let onward = Route { is_setting: false, ..from };
            let named = Route { is_named: true, is_setting: true, ..from };
            let rolled = Route { is_rolled: true, ..onward };
            let member = |route: Route| Route { indices: route.indices.saturating_sub(1), ..route };
            let (sources, route): (Vec<&Expr>, Route) = match &expr.kind {
                ExprKind::Variable(variable) if self.tree.variables[*variable].kind != VariableKind::Symbol => {
                    let values = Some(&self.origins.values[*variable]).filter(|values| !values.is_empty())?;
                    (
                        if seen.insert((false, *variable, named, places.clone())) { values.clone() } else { vec![] },
                        named,
                    )
                }
                ExprKind::Call(recipe, _) => {
                    let is_new = seen.insert((true, *recipe, named, places.clone()));
                    (Vec::from_iter(is_new.then_some(&self.tree.recipes[*recipe].body)), named)
                }
                ExprKind::Tuple(parts) => match places.pop() {
                    Some(LAST) => (Vec::from_iter(parts.last()), from),
                    Some(place) => (Vec::from_iter(parts.get(place)), from),
                    None if from.indices > 0 => (parts.iter().collect(), member(from)),
                    None => (parts.iter().collect(), Route { is_in_tuple: true, ..from }),
                },
                ExprKind::If(branches, otherwise) => {
                    (branches.iter().map(|it| &it.1).chain([&**otherwise]).collect(), rolled)
                }
                ExprKind::Choose(branches) => (branches.iter().map(|(_, branch)| branch).collect(), rolled),
                ExprKind::Block(_, value) => (vec![value], from),
                ExprKind::Dice { faces: Faces::Listed(entries), modifiers, .. } if !is_counted(modifiers) => {
                    (entries.iter().map(|entry| &entry.value).collect(), rolled)
                }
                ExprKind::Members(entries, modifiers) if !is_counted(modifiers) => {
                    (entries.iter().map(|entry| &entry.value).collect(), Route { is_listed: true, ..onward })
                }
                ExprKind::Keep(members, _) | ExprKind::Each { body: members, .. } => (vec![members], onward),
                ExprKind::Function(Part { place, .. }, tuple) => {
                    places.push(*place);
                    (vec![&tuple[0]], from)
                }
                ExprKind::Function(Function::Listing(listing), arguments) => match listing {
                    List => (arguments.iter().collect(), Route { is_listed: true, ..member(onward) }),
                    InOrder => {
                        places.push(LAST);
                        (vec![&arguments[0]], member(onward))
                    }
                    Row { .. } | Sort => (vec![&arguments[0]], member(onward)),
                    Members(_) | Slice => (vec![&arguments[0]], onward),
                    Shuffle => (vec![&arguments[0]], member(rolled)),
                    Stationary => (vec![&arguments[0]], rolled),
                    Pick => (self.pairs(&arguments[0], 0)?.iter().map(|[key, _]| key).collect(), rolled),
                    Index if let Some(pairs) = self.pairs(&arguments[0], 0) => {
                        (pairs.iter().map(|[_, value]| value).collect(), rolled)
                    }
                    // The parts of a tuple and the members of a list are found alike, so patterns cannot be followed.
                    Index if places.is_empty() && from.indices < DEEPEST_TUPLE => {
                        (vec![&arguments[0]], Route { indices: from.indices + 1, ..rolled })
                    }
                    _ => return None,
                },
                ExprKind::Function(NoArm, _) => continue,
                ExprKind::Function(Pool, handfuls) => (handfuls.iter().collect(), onward),
                ExprKind::Function(Min | Max, arguments) => (arguments.iter().collect(), rolled),
                ExprKind::Function(Nth, arguments) => (vec![&arguments[0]], rolled),
                ExprKind::Function(Search(_), _) => return None,
                ExprKind::Function(Repeat, arguments) => (vec![&arguments[1]], onward),
                ExprKind::Function(Draw | Deal, arguments) => (Vec::from_iter(arguments.last()), rolled),
                ExprKind::Function(Without | Subsets { .. } | Sum | Highest | Lowest | Last | Previous, arguments) => {
                    (vec![&arguments[0]], onward)
                }
                ExprKind::Label(_) | ExprKind::Number(_) | ExprKind::Truth(_) => {
                    possible.push(Face { written: expr, route: from });
                    continue;
                }
                _ => {
                    possible.push(Face { written: expr, route: rolled });
                    continue;
                }
            };
            waiting.extend(sources.into_iter().rev().map(|source| (source, route, places.clone())));
        }
        Some(possible)
    }
}
