//! What the state of an `until` holds of each reading. At first a total is only a letter; what the steps turn out to ask about
//! that letter decides its role.

use num_integer::Integer;

use super::law::Laws;
use super::path::{Path, Scope};
use super::tracer::Tracer;
use super::until::Filter;
use super::{Break, Traced, stuck};
use crate::eval::model::Value;
use crate::exact::{Letter, Ratio};
use crate::symbolic::region::{Fact, Form, Region};

/// A total that is compared with more than this is the counter.
const MOST_CAP: i128 = 12;

#[derive(Clone, PartialEq)]
pub enum Reading {
    Count(Vec<Filter>),
    Sum(Vec<Filter>),
    /// How many different faces of this class have come up.
    Seen(usize),
    /// One more than the class of the latest roll.
    Previous,
    Streak,
    /// How many rolls have shown a face again.
    Repeats,
    /// A bit for each length of the pattern's start that the latest rolls match.
    Ends(Vec<Value>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The state holds its value.
    Listed,
    /// The state holds its value up to the cap, and after that only its remainder.
    Total {
        cap: Option<i128>,
        modulus: i128,
    },
    Counter,
}

impl Role {
    pub const TOTAL: Role = Role::Total { cap: None, modulus: 1 };
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Memory {
    Exactly(Ratio),
    /// With this remainder.
    Large(i128),
    Counted,
}

struct TrackedReading {
    reading: Reading,
    role: Role,
    letter: Letter,
    /// What is tracked is the reading plus these multiples of others.
    with: Vec<(usize, Ratio)>,
}

pub struct Trackers {
    all: Vec<TrackedReading>,
    pub counter: Letter,
    depth: usize,
    /// The classes whose size depends on a symbol.
    pub large_classes: Vec<usize>,
}

impl Trackers {
    pub fn new(scope: &Scope) -> Trackers {
        Trackers {
            all: Vec::new(),
            counter: scope.tracer.letter("k", scope.depth),
            depth: scope.depth,
            large_classes: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        (self.all, self.large_classes) = Default::default();
    }

    pub fn readings(&self) -> Vec<Reading> {
        self.all.iter().map(|tracker| tracker.reading.clone()).collect()
    }

    /// A letter for each tracker, whether it is in use or not.
    pub fn totals(&self) -> Vec<Letter> {
        self.all.iter().map(|tracker| tracker.letter).collect()
    }

    pub fn find(&self, reading: &Reading) -> Option<usize> {
        self.all.iter().position(|tracker| tracker.reading == *reading)
    }

    /// A new one starts in this role.
    pub fn place_of(&mut self, tracer: &Tracer, reading: Reading, role: Role) -> Traced<usize> {
        self.find(&reading).ok_or_else(|| {
            let letter = tracer.letter("t", self.depth << 16 | self.all.len());
            self.all.push(TrackedReading { reading, role, letter, with: Vec::new() });
            Break::Retrack
        })
    }

    /// The state before any roll, and its totals.
    pub fn start(&self) -> (Vec<Memory>, Vec<Option<Ratio>>) {
        let start = |tracker: &TrackedReading| match tracker.role {
            Role::Counter => (Memory::Counted, None),
            Role::Total { cap: None | Some(..0), .. } => (Memory::Large(0), Some(Ratio::ZERO)),
            _ => (Memory::Exactly(Ratio::ZERO), None),
        };
        self.all.iter().map(start).unzip()
    }

    /// What the state says of its letters.
    pub fn assumed(&self, state: &[Memory]) -> Vec<Fact> {
        let mut facts = Vec::new();
        for (tracker, memory) in self.all.iter().zip(state) {
            if let (Role::Total { cap, modulus }, Memory::Large(remainder)) = (tracker.role, memory) {
                let less = |constant: i128| Form { terms: vec![(tracker.letter, 1)], constant: -constant };
                facts.extend(
                    cap.map(|cap| Fact::natural(less(cap + 1)))
                        .into_iter()
                        .chain([Fact::multiple(less(*remainder), modulus)]),
                );
            }
        }
        facts
    }

    /// Of the readings.
    pub fn values(&self, state: &[Memory]) -> Vec<Ratio> {
        let tracked = |place: usize| match &state[place] {
            Memory::Exactly(value) => value.clone(),
            Memory::Large(_) => Ratio::letter(self.all[place].letter),
            Memory::Counted => Ratio::letter(self.counter),
        };
        let value = |(place, it): (usize, &TrackedReading)| {
            it.with.iter().fold(tracked(place), |sum, (other, by)| sum - tracked(*other) * by)
        };
        self.all.iter().enumerate().map(value).collect()
    }

    /// The state, the counter and the totals where the readings have these values.
    pub fn after(&mut self, path: &mut Path, values: Vec<Ratio>) -> Traced<(Vec<Memory>, Ratio, Vec<Option<Ratio>>)> {
        let (mut state, mut counter, mut totals) = (Vec::new(), Ratio::ZERO, Vec::new());
        for place in 0..self.all.len() {
            let TrackedReading { reading, role, with, .. } = &self.all[place];
            let value = with.iter().fold(values[place].clone(), |sum, (other, by)| sum + &values[*other] * by);
            let grows =
                matches!(reading, Reading::Seen(class) if self.large_classes.contains(class)) && !value.is_zero();
            let is_over = |path: &mut Path, cap: i128| {
                path.is_natural(&(&value - Form { terms: vec![], constant: cap + 1 }.ratio()))
            };
            state.push(match *role {
                Role::Counter if path.letters.iter().any(|letter| value.mentions(letter.0)) => {
                    return Err(stuck("this counter may move by any amount"));
                }
                Role::Counter => {
                    counter = value.clone();
                    Memory::Counted
                }
                Role::Listed if grows && !self.has_counter() => return Err(self.recast(place, Role::Counter)),
                Role::Total { cap, modulus } if cap.map_or(Ok(true), |cap| is_over(path, cap))? => {
                    let modulus = Ratio::from(modulus as u64);
                    let remainder = if modulus == Ratio::ONE {
                        Ratio::ZERO
                    } else {
                        path.fraction(&(&value / &modulus))? * modulus
                    };
                    Memory::Large(remainder.as_i64().ok_or_else(|| stuck("this total is not whole"))?.into())
                }
                _ => Memory::Exactly(path.exactly(&value)?),
            });
            totals.push(matches!(state[place], Memory::Large(_)).then_some(value));
        }
        Ok((state, counter, totals))
    }

    fn has_counter(&self) -> bool {
        self.all.iter().any(|tracker| tracker.role == Role::Counter)
    }

    fn recast(&mut self, place: usize, role: Role) -> Break {
        if role == Role::Counter && self.has_counter() {
            return stuck("this `until` has more than one counter");
        }
        self.all[place].role = role;
        Break::Retrack
    }

    /// Changes a role if these laws depend on more about a total than its state says, which is `assumed`.
    pub fn adapt(&mut self, laws: &Laws, assumed: &Region) -> Traced<()> {
        for fact in laws.iter().flat_map(|cell| &cell.region.facts).filter(|fact| !assumed.implies(fact)) {
            let factor = |it: &TrackedReading| {
                fact.form().factor(if it.role == Role::Counter { self.counter } else { it.letter })
            };
            let asked = Vec::from_iter(self.all.iter().map(factor).enumerate().filter(|it| it.1 != 0));
            let is_total = |it: &&(usize, i128)| matches!(self.all[it.0].role, Role::Total { .. });
            let Some(&(place, own)) = asked.iter().filter(is_total).min_by_key(|it| it.1.abs()) else { continue };
            let Role::Total { cap, modulus } = self.all[place].role else { unreachable!("it is a total") };
            let Form { terms, constant } = fact.form();
            return Err(match fact {
                _ if asked.len() > 1 => {
                    if own.abs() != 1 || self.all.iter().any(|tracker| !tracker.with.is_empty()) {
                        return Err(stuck("this `until` has more than one counter"));
                    }
                    let others = asked.iter().filter(|it| it.0 != place);
                    self.all[place].with =
                        others.map(|&(other, by)| (other, Ratio::whole((by * own) as i64))).collect();
                    self.recast(place, Role::TOTAL)
                }
                Fact::Multiple(_, of) if terms.len() == 1 => {
                    self.recast(place, Role::Total { cap, modulus: modulus.lcm(of) })
                }
                Fact::Natural(_)
                    if let (1, last @ ..=MOST_CAP) = (terms.len(), if own > 0 { -constant - 1 } else { *constant }) =>
                {
                    self.recast(place, Role::Total { cap: cap.max(Some(last)), modulus })
                }
                _ => self.recast(place, Role::Counter),
            });
        }
        Ok(())
    }

    /// The letters of the trackers that add up faces.
    pub fn sums(&self) -> Vec<Letter> {
        self.all
            .iter()
            .filter(|tracker| matches!(tracker.reading, Reading::Sum(_)))
            .map(|tracker| tracker.letter)
            .collect()
    }

    pub fn meaning(&self) -> String {
        self.all.iter().find(|tracker| tracker.role == Role::Counter).map_or(String::new(), TrackedReading::name)
    }

    pub fn written(&self, state: &[Memory]) -> String {
        let part = |(tracker, memory): (&TrackedReading, &Memory)| match (memory, tracker.role) {
            (Memory::Exactly(value), _) => Some(format!("{} is {value}", tracker.name())),
            (Memory::Large(remainder), Role::Total { modulus: modulus @ 2.., .. }) => {
                Some(format!("{} is {remainder} modulo {modulus}", tracker.name()))
            }
            _ => None,
        };
        let parts = Vec::from_iter(self.all.iter().zip(state).filter_map(part));
        if parts.is_empty() { String::new() } else { format!(", from where {}", parts.join(" and ")) }
    }
}

impl TrackedReading {
    fn name(&self) -> String {
        let name = match &self.reading {
            _ if !self.with.is_empty() => "a difference of counts",
            Reading::Count(filters) if filters.is_empty() => "the number of rolls",
            Reading::Count(_) => "the count",
            Reading::Sum(_) => "the sum",
            Reading::Seen(_) => "the number of different faces of one class",
            Reading::Previous => "the latest class",
            Reading::Streak => "the streak",
            Reading::Repeats => "the number of repeats",
            Reading::Ends(_) => "the match",
        };
        name.into()
    }
}
