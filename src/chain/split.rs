//! Questions about an unbounded total, each with finitely many answers: the machine runs beside a tracker, which
//! forgets the total as soon as the answer is settled.

use super::machine::{Gains, Machine, Next, Target};
use super::reach::Reach;
use crate::exact::Ratio;
use crate::support::context::Context;
use crate::support::error::{Error, Result};
use crate::support::hint::Remedy;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Split {
    /// The total itself from the first bound to the second, and only its side beyond them.
    Window(Reach),
    /// Its remainder by a positive number.
    Modulo(Ratio),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Class {
    Below,
    Exactly(Ratio),
    Above,
}

impl Split {
    pub const EXACT: Split = Split::Window([None, None]);

    pub fn classify(&self, total: Ratio) -> Class {
        self.settle(total, &[Some(Ratio::ZERO), Some(Ratio::ZERO)])
    }

    /// All that need be kept of a total that will still gain something within `reach`.
    pub fn settle(&self, total: Ratio, [least, most]: &Reach) -> Class {
        match self {
            Split::Modulo(modulus) => Class::Exactly(total.modulo(modulus).expect("tracked totals are numbers")),
            Split::Window([Some(low), _]) if most.as_ref().is_some_and(|most| &total + most < *low) => Class::Below,
            Split::Window([_, Some(high)]) if least.as_ref().is_some_and(|least| &total + least > *high) => {
                Class::Above
            }
            Split::Window(_) => Class::Exactly(total),
        }
    }
}

/// Joins independent machines, and sorts their paths by the total of the last column, which is used up. One of them
/// may have several exits. Returns the joint machine, and for each of its exits the class and that machine's exit.
///
/// The parts that rise and those that fall take turns, whichever brings the total back towards the window. That
/// keeps the tracker finite even for one explosion against another.
pub fn split(parts: &[&Machine], split: &Split, context: &Context) -> Result<(Machine, Vec<(Class, usize)>)> {
    let columns = parts[0].columns;
    let (mut rising, mut falling) = (Vec::new(), Vec::new());
    let (several, single): (Vec<&Machine>, _) = parts.iter().partition(|part| part.exits > 1);
    for part in single.into_iter().chain(several) {
        let falls = parts.len() > 1 && matches!((split, &part.reach(context)?[0]), (Split::Window(_), [None, Some(_)]));
        if falls { falling.push(part) } else { rising.push(part) }
    }
    let mut sides = [Machine::in_turn(rising, columns, context)?, Machine::in_turn(falling, columns, context)?];
    let mut reaches = [sides[0].reach(context)?, sides[1].reach(context)?];
    if reaches[0][0][0].is_none() && reaches[1][0][0].is_none() {
        // One side goes both ways, so taking turns bounds nothing.
        sides.sort_by_key(|side| side.exits);
        sides = [Machine::in_turn(&sides, columns, context)?, Machine::in_turn([], columns, context)?];
        reaches = [sides[0].reach(context)?, sides[1].reach(context)?];
    }
    if matches!(split, Split::Window(_)) && sides[0].wanders(&reaches[0]) {
        return Err(Error::not_exact(
            "this total goes up and down without bound, so its chances need not be fractions",
        )
        .with_help(Remedy::Simulate.advise("its mean and variance are exact, and {} estimates the rest")));
    }
    let middle = if let Split::Window([low, high]) = split { high.as_ref().or(low.as_ref()) } else { None };
    let finished = [Some(Ratio::ZERO), Some(Ratio::ZERO)];
    let remaining = |places: [Target; 2]| {
        let [a, b] = [0, 1].map(|side| places[side].state().map_or(&finished, |state| &reaches[side][state]));
        [0, 1].map(|end| Some(a[end].as_ref()? + b[end].as_ref()?))
    };
    let start = ([Next::State(0); 2], Class::Exactly(Ratio::ZERO));
    let explored = Machine::explore(
        start,
        columns - 1,
        context,
        |(places, class), moves| {
            let too_high = match (class, middle) {
                (Class::Exactly(total), Some(middle)) => {
                    total > middle || sides[1].states.len() == 1 && reaches[1][0][0].is_some()
                }
                _ => true,
            };
            let side = usize::from(places[1].state().is_some() && (too_high || places[0].state().is_none()));
            for edge in &sides[side].states[places[side].state().expect("one side is still running")] {
                let mut places = *places;
                places[side] = edge.to;
                let class = match class {
                    Class::Exactly(total) => split.settle(total + &edge.effect[columns - 1], &remaining(places)),
                    settled => settled.clone(),
                };
                let next = match places {
                    [Next::Exit(a), Next::Exit(b)] => Next::Exit((class, a.max(b))),
                    _ => Next::State((places, class)),
                };
                moves.go(edge.chance.clone(), Gains::from(&edge.effect[..columns - 1]), next);
            }
            Ok::<(), Error>(())
        },
        |_| None,
    )?;
    Ok((explored.machine, explored.exits))
}
