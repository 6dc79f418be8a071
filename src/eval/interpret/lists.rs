//! The functions of lists and tables, on values that are whole. `deal` gets by on less.

use super::Interpreter;
use crate::dice::{Face, Members, count, gather, offset, offsets};
use crate::eval::model::{Cases, Flow, Handful, Reply, RunReading, Value, World, natural};
use crate::exact::{Odds, Ratio, Weight};
use crate::support::error::{Error, Result};
use crate::support::hint::Remedy;
use crate::syntax::tree::{End, Listing, Standing};

/// Orders are gone through one by one up to this number.
pub const MOST_ORDERS: u128 = 1_000_000;

pub fn too_many_orders() -> Error {
    let help = "read less of the list, make it shorter, or estimate the answer with {}";
    Error::limit("this question tells too many orders apart").with_help(Remedy::Simulate.advise(help))
}

pub fn no_position() -> Error {
    Error::bad_input("there may be no member that passes this test, and then there is no position")
        .with_help("ask first whether there is one: `if 6 in x then position(x, 6) else 0`")
}

fn handful_of(faces: impl IntoIterator<Item = Face>) -> Value {
    Handful::known(gather(faces.into_iter().map(|face| (face.member(), 1)))).into()
}

pub fn places(length: usize) -> Value {
    handful_of((1..=length as u64).map(|place| Face::Number(place.into())))
}

impl Interpreter<'_> {
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(super) fn listing(&self, listing: Listing, operands: &[Value], world: &World) -> Flow<Value> {
        use Listing::*;
        let face = |place: usize| whole(&operands[place], world);
        let keys = |table: &Face| Ok::<_, Error>(Vec::from_iter(table.entries()?.into_iter().map(|entry| entry.0)));
        Ok(Value::Plain(match listing {
            List => Face::list(operands.iter().map(|member| world.face(member)).collect::<Flow<Vec<_>>>()?)?,
            InOrder => {
                let made = self.rising(&operands[0].handful(), world)?;
                Face::list(Vec::from_iter(made.iter().filter_map(|it| it.in_order().ok()?.last().cloned())))?
            }
            Table => Face::table(face(0)?.in_order()?)?,
            Members(standing) => {
                return Ok(match (&operands[0], standing) {
                    (Value::Plain(Face::List(members)), _) => handful_of(members.iter().cloned()),
                    (Value::Plain(table @ Face::Table(_)), Standing::Keys) => handful_of(keys(table)?),
                    (Value::Plain(Face::Table(_)), _) => return Err(keys_or_values().into()),
                    (one, Standing::Nothing) => return Err(added_up(one).into()),
                    (other, _) => other.clone(),
                });
            }
            #[expect(clippy::wildcard_enum_match_arm, reason = "any other value has its face")]
            Row { .. } => match &operands[0] {
                Value::Plain(table @ Face::Table(_)) => Face::list(keys(table)?)?,
                Value::Handful(rolls) if let Some(run) = world.ordered(rolls) => {
                    let length = natural(&world.exactly(&world.size_of(rolls)?)?, "the number of rolls")?;
                    Face::list((0..length as usize).map(|place| roll_at(run, place, world)).collect::<Flow<Vec<_>>>()?)?
                }
                Value::Handful(dice) => Face::list(self.rising(dice, world)?)?,
                Value::Plain(list @ Face::List(_)) => list.clone(),
                other => Face::list(world.face(other).map(|it| it.in_order().map_or(vec![it.clone()], Vec::from))?)?,
            },
            Places => return Ok(places(face(0)?.in_order()?.len())),
            #[expect(clippy::wildcard_enum_match_arm, reason = "any other value has its face")]
            Index => match &operands[0] {
                Value::Tuple(parts) => return Ok(parts[offset(&face(1)?, parts.len())?].clone()),
                Value::Handful(rolls) if let Some(run) = world.ordered(rolls) => {
                    roll_at(run, offset(&face(1)?, usize::MAX)?, world)?
                }
                _ => face(0)?.at(&face(1)?)?.clone(),
            },
            #[expect(clippy::wildcard_enum_match_arm, reason = "any other value has its face")]
            Slice => match &operands[0] {
                Value::Handful(rolls) if let Some(run) = world.ordered(rolls) => {
                    let places = offsets(&face(1)?, &face(2)?, usize::MAX)?;
                    Face::list(places.map(|place| roll_at(run, place, world)).collect::<Flow<Vec<_>>>()?)?
                }
                _ => {
                    let list = face(0)?;
                    Face::list(&list.in_order()?[offsets(&face(1)?, &face(2)?, list.in_order()?.len())?])?
                }
            },
            Sort => {
                let members = self.rising(&world.listed(&operands[0])?.handful(), world)?;
                members.iter().try_for_each(Face::check_ordered)?;
                Face::list(members)?
            }
            Ranked => {
                let dice = world.listed(&operands[0])?.handful();
                let size = natural(&world.exactly(&world.size_of(&dice)?)?, "the number of dice")?;
                let lowest = world.keep_end(&dice, End::Lowest, offset(&face(1)?, size as usize)? as u64 + 1)?;
                return world.total(&world.keep_end(&lowest, End::Highest, 1)?.into());
            }
            Cycles => return Ok(Handful::known(face(0)?.cycles()?).into()),
            Position => {
                let first = face(0)?.in_order()?.iter().position(|passes| *passes == Face::Truth(true));
                Face::Number((first.ok_or_else(no_position)? as u64 + 1).into())
            }
            Matrix => face(0).and_then(|matrix| Ok(matrix.check_matrix().map(|()| matrix)?))?,
            Steps => match world.number(&operands[0])? {
                steps if steps.is_number() => Face::Number(natural(&steps, "the number of steps")?.into()),
                steps => {
                    self.symbols.alphabet().mark_whole(&steps);
                    Face::Number(steps)
                }
            },
            Starts { of_matrix: true } => Face::list(keys(&face(0)?)?)?,
            Starts { .. } if matches!(operands[0], Value::Handful(_)) => return Ok(operands[0].clone()),
            Starts { of_matrix: false } => Face::list([face(0)?])?,
            Shuffle | Pick | Weighted | Hand | Stationary => unreachable!("these have several cases"),
        }))
    }

    pub(super) fn random_listing(&self, listing: Listing, operands: &[Value], world: &World) -> Flow<Cases> {
        let members = || self.infer().members(&operands[0].handful(), world);
        let faces = match listing {
            Listing::Shuffle => self.orders(members()?)?,
            Listing::Hand => {
                let (deck, [first, last]) = (members()?, [1, 2].map(|place| world.face(&operands[place])));
                let cards = offsets(&first?, &last?, count(&deck) as usize)?.len() as u64;
                return self.draw(&Ratio::from(cards).into(), &Handful::known(deck), world);
            }
            Listing::Weighted => {
                let weight = |(pair, copies): (Face, u64)| {
                    let pair = pair.in_order()?;
                    Ok((pair[0].clone(), pair[1].number()? * Ratio::from(copies)))
                };
                self.weighted(members()?.into_iter().map(weight).collect::<Result<_>>()?)?
            }
            _ => {
                let table = whole(&operands[0], world)?;
                let weights = table.entries()?.into_iter().map(|(key, weight)| Ok((key, weight.number()?)));
                let weights = weights.collect::<Result<_>>().map_err(|error| error.with_help(BY_WEIGHT))?;
                self.weighted(weights)?
            }
        };
        Ok(faces.map(|face| Value::Plain(face).within(world)))
    }

    /// Each member, the lowest first.
    fn rising(&self, dice: &Handful, world: &World) -> Flow<Vec<Face>> {
        let members = self.infer().members(dice, world)?;
        self.context.reserve(u128::from(count(&members)) * size_of::<Face>() as u128, "this list")?;
        Ok(members.into_iter().flat_map(|(face, copies)| std::iter::repeat_n(face, copies as usize)).collect())
    }

    /// Every different order of the cards. They are equally likely.
    fn orders(&self, deck: Members) -> Flow<Odds<Face>> {
        let (cards, mut orders, mut placed) = (u128::from(count(&deck)), 1, 0);
        for copy in deck.iter().flat_map(|kind| 1..=u128::from(kind.1)) {
            placed += 1;
            orders = orders * placed / copy;
            if orders > MOST_ORDERS || placed > MOST_ORDERS {
                return Err(too_many_orders().into());
            }
        }
        self.context.reserve(orders * cards * size_of::<Face>() as u128, "going through these orders")?;
        let mut order = self.rising(&Handful::known(deck), &World::EMPTY)?;
        let mut all = vec![(Face::list(&order[..])?, Weight::ONE)];
        // The next order, as a dictionary has it.
        while let Some(rise) = order.windows(2).rposition(|pair| pair[0] < pair[1]) {
            self.context.check()?;
            let above = order.iter().rposition(|card| *card > order[rise]).expect("its neighbour is");
            order.swap(rise, above);
            order[rise + 1..].reverse();
            all.push((Face::list(&order[..])?, Weight::ONE));
        }
        Ok(Odds::distinct(all))
    }
}

const BY_WEIGHT: &str = "`pick` takes weights; for one of the members themselves, write `draw(1, x)`";

/// Of a value that is to have an order.
fn whole(value: &Value, world: &World) -> Flow<Face> {
    if matches!(value, Value::Handful(_)) {
        let help = "`sort(h)` and `shuffle(h)` make a list of it, and `nth(h, 1)` is its highest die";
        return Err(Error::bad_input("this is a handful, which has no order").with_help(help).into());
    }
    world.face(value)
}

fn roll_at(run: usize, earlier: usize, world: &World) -> Flow<Face> {
    match world.read_run(run, RunReading::At(earlier))? {
        Reply::Members(roll) => Ok(roll[0].0.member()),
        _ => Err(Error::bad_input(format!("there may be no roll {}, as the rolls may stop sooner", earlier + 1))
            .with_help(format!("guard it, as in `size(r) > {earlier} and r[{}] == 6`", earlier + 1))
            .into()),
    }
}

fn keys_or_values() -> Error {
    Error::bad_input("a table could stand for its keys or its values here")
        .with_help("write `{k for k in t}` for its keys, or `{t[k] for k in t}` for its values")
}

fn added_up(member: &Value) -> Error {
    Error::bad_input(format!("this member is the one value {member}, and no list or handful"))
        .with_help("a list holds totals; to keep dice apart inside it, make them a list too, as with `sort(3d6)`")
}
