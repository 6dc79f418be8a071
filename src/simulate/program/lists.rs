//! Lists and tables, real shuffles, and chains that really take their steps.

use std::sync::Arc;

use super::number::Number;
use super::table::{Play, Randomness, Table};
use super::value::{Face, Handful, Value};
use crate::support::error::{Error, Result};
use crate::syntax::tree::{Expr, ExprKind, Listing, Operator, Standing};

/// A chain takes so many steps to forget its start.
pub const SETTLING: u64 = 240;
/// It is looked at after up to so many more. Most short periods divide this.
const WINDOW: u64 = 360;
/// Recursion could nest lists without end.
const DEEPEST: usize = 50;

fn list<'a>(members: impl IntoIterator<Item = Face<'a>>) -> Value<'a> {
    Value::One(Face::List(Arc::new(members.into_iter().collect())))
}

fn handful<'a>(members: impl IntoIterator<Item = Face<'a>>) -> Value<'a> {
    Value::Handful(Handful::new(members.into_iter().map(|face| (face.plain(), 1)).collect()).into())
}

fn nests_within(face: &Face, room: usize) -> bool {
    match face {
        Face::List(inner) | Face::Tuple(inner) => room > 0 && inner.iter().all(|it| nests_within(it, room - 1)),
        Face::Table(pairs) => room > 0 && pairs.iter().flatten().all(|it| nests_within(it, room - 1)),
        _ => true,
    }
}

fn in_order<'v, 'a>(value: &'v Value<'a>) -> Result<&'v [Face<'a>]> {
    match value {
        Value::One(Face::List(members) | Face::Tuple(members)) => Ok(members),
        Value::Rolls(rolls) => Ok(&rolls.totals),
        Value::One(other) => Err(other.is_not("a list")),
        Value::Handful(_) => Err(Error::bad_input("this is a handful, which has no order")),
    }
}

/// The keys of a table or the positions of a list, with their values.
fn entries<'a>(value: &Value<'a>) -> Result<Vec<[Face<'a>; 2]>> {
    if let Value::One(Face::Table(pairs)) = value {
        return Ok(pairs.to_vec());
    }
    Ok(in_order(value)?
        .iter()
        .zip(1u64..)
        .map(|(member, place)| [Face::Number(place.into()), member.clone()])
        .collect())
}

fn keys<'a>(value: &Value<'a>) -> Result<Vec<Face<'a>>> {
    Ok(entries(value)?.into_iter().map(|[key, _]| key).collect())
}

fn offset(position: &Face, length: usize) -> Result<usize> {
    match position.number()? {
        Number::Whole(place @ 1..) if place as u64 <= length as u64 => Ok(place as usize - 1),
        _ => Err(position.is_not(&format!("a position from 1 to {length}"))),
    }
}

fn cycles<'a>(images: &[Face<'a>]) -> Result<Value<'a>> {
    let mut images = images.iter().map(|it| offset(it, images.len()).map(Some)).collect::<Result<Vec<_>>>()?;
    let mut lengths = Vec::new();
    for start in 0..images.len() {
        let (mut place, mut length) = (start, 0u64);
        while let Some(next) = images[place].take() {
            (place, length) = (next, length + 1);
        }
        if place != start {
            return Err(Error::bad_input("this list is no permutation, so it has no cycles"));
        }
        lengths.extend((length > 0).then(|| Face::Number(length.into())));
    }
    Ok(handful(lengths))
}

fn check_matrix(matrix: &Value) -> Result<()> {
    let states = keys(matrix)?;
    for [state, row] in entries(matrix)? {
        let is_list = matches!(row, Face::List(_));
        let (row, mut sum) = (entries(&Value::One(row))?, Number::ZERO);
        for [_, chance] in &row {
            sum = sum.apply(Operator::Add, &chance.number()?)?;
        }
        let fits = if is_list { row.len() == states.len() } else { row.iter().all(|it| states.contains(&it[0])) };
        if !fits || sum != Number::ONE {
            return Err(Error::bad_input(format!(
                "row {} of this matrix is not the chances of its states",
                state.outcome()
            )));
        }
    }
    Ok(())
}

impl<'a, L: Randomness<'a>> Table<'a, L> {
    #[inline(never)]
    pub(super) fn listing(&mut self, listing: Listing, arguments: &'a [Expr]) -> Play<Value<'a>> {
        use Listing::*;
        let first = match (listing, arguments) {
            (List, _) => list(arguments.iter().map(|member| self.total(member)).collect::<Play<Vec<_>>>()?),
            (Stationary, [Expr { kind: ExprKind::Each { variable, source, body }, .. }]) => {
                let mut state = self.value(source)?;
                for _ in 0..SETTLING + self.randomness.below(WINDOW)? {
                    state = self.with(*variable, state, body)?;
                }
                return Ok(state);
            }
            (Starts { of_matrix: false }, [start]) => return self.value(start),
            // Any first state of a matrix will do.
            (Starts { .. }, [matrix]) => return Ok(Value::One(keys(&self.read(matrix)?)?.swap_remove(0))),
            (Steps, [count]) => return self.count(count, 0, "the number of steps").map(Value::from),
            _ => self.read(&arguments[0])?,
        };
        let dice = || first.handful().dice().cloned().collect::<Vec<_>>();
        if matches!(listing, InOrder | Row { .. } | Sort | Shuffle | Weighted) {
            self.make_room(first.handful().size())?;
        }
        let made = match (listing, &first) {
            (List, _) => first,
            (InOrder, _) => {
                list(dice().iter().filter_map(|made| in_order(&Value::One(made.clone())).ok()?.last().cloned()))
            }
            (Table, _) => {
                let pair = |pair: &Face<'a>| Ok([pair.part(0, 2)?, pair.part(1, 2)?]);
                let pairs = in_order(&first)?.iter().map(pair).collect::<Result<Vec<_>>>()?;
                if handful(pairs.iter().map(|pair| pair[0].clone())).breadth() < pairs.len() as u64 {
                    return Err(Error::bad_input("a key stands twice in this table").into());
                }
                Value::One(Face::Table(pairs.into()))
            }
            (Members(_), Value::One(Face::List(members))) => handful(members.iter().cloned()),
            (Members(Standing::Keys), Value::One(Face::Table(_))) => handful(keys(&first)?),
            (Members(Standing::Nothing), _) | (Members(_), Value::One(Face::Table(_))) => {
                return Err(first.total()?.is_not("a list or a handful").into());
            }
            (Members(_), _) => return Ok(first),
            (Row { .. }, Value::One(Face::Table(_))) => list(keys(&first)?),
            (Row { .. }, _) => list(in_order(&first).map_or_else(|_| dice(), Vec::from)),
            (Places, _) => handful(keys(&first)?),
            (Index, Value::One(Face::Table(pairs))) => {
                let key = self.total(&arguments[1])?;
                let pair = pairs.iter().find(|pair| pair[0].equals(&key));
                return Ok(Value::One(pair.ok_or_else(|| key.is_not("a key of this table"))?[1].clone()));
            }
            (Index, _) => {
                let members = in_order(&first)?;
                return Ok(Value::One(members[offset(&self.total(&arguments[1])?, members.len())?].clone()));
            }
            (Slice, _) => {
                let (members, from, to) = (in_order(&first)?, self.total(&arguments[1])?, self.total(&arguments[2])?);
                match to.rank(&from)?.is_lt() {
                    true => list([]),
                    false => list(members[offset(&from, members.len())?..=offset(&to, members.len())?].to_vec()),
                }
            }
            (Sort, _) => first.handful().ranked().map(|_| list(dice()))?,
            (Shuffle, _) => {
                let mut cards = dice();
                for left in (1..cards.len()).rev() {
                    cards.swap(left, self.randomness.below(left as u64 + 1)? as usize);
                }
                list(cards)
            }
            (Cycles, _) => cycles(in_order(&first)?)?,
            (Position, _) => {
                let place = in_order(&first)?.iter().position(|passes| *passes == Face::Truth(true));
                (place.ok_or_else(|| Error::bad_input("no member passes this test"))? as u64 + 1).into()
            }
            (Pick, _) => self.by_weight(entries(&first)?)?,
            (Weighted, _) => {
                let pairs =
                    dice().iter().map(|pair| Ok([pair.part(0, 2)?, pair.part(1, 2)?])).collect::<Result<_>>()?;
                self.by_weight(pairs)?
            }
            (Matrix, _) => check_matrix(&first).map(|()| first)?,
            (Steps | Starts { .. } | Stationary | Ranked | Hand, _) => {
                unreachable!("these are dealt with above, or are not in a tree")
            }
        };
        match &made {
            Value::One(face) if !nests_within(face, DEEPEST) => {
                Err(Error::limit(format!("lists nest more than {DEEPEST} deep here")).into())
            }
            _ => Ok(made),
        }
    }

    /// Of faces with their weights.
    fn by_weight(&mut self, pairs: Vec<[Face<'a>; 2]>) -> Play<Value<'a>> {
        self.spend(pairs.len() as u64)?;
        let weights = pairs.iter().map(|pair| pair[1].number()).collect::<Result<Vec<_>>>()?;
        if weights.iter().any(|weight| *weight < Number::ZERO) || weights.iter().all(|weight| *weight == Number::ZERO) {
            return Err(Error::bad_input("weights cannot be negative, nor all 0").into());
        }
        Ok(Value::One(pairs[self.randomness.pick(&weights)?][0].clone()))
    }
}
