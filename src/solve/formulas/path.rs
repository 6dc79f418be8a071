//! Goes through all the ways that a piece of work can turn out, by running it again for each. A *path* is one such way: its
//! dice are letters, and its region holds what it has taken for true of those and of the symbols.

use std::cmp::Ordering;

use super::dice::Held;
use super::recipe::Recursion;
use super::tracer::Tracer;
use super::until::Running;
use super::{Break, Traced, stuck};
use crate::eval::model::refusals::{by_zero, no_weight};
use crate::exact::{Letter, Ratio};
use crate::support::error::{Error, Result};
use crate::symbolic::all_factors;
use crate::symbolic::region::{Fact, Form, Region};

const MOST_PATHS: usize = 50_000;
/// A number is told apart into so many values or remainders.
const MOST_VALUES: i128 = 120;
const FEW_VALUES: i128 = 8;

/// How the values of a letter are weighed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Spread {
    /// Each counts once.
    Even,
    /// By the chance of so many hits in `tries`.
    Binomial { tries: Ratio, chance: Ratio },
    /// Only the weighted sums of its first few powers are known, from the power 0 up.
    Moments(Vec<Ratio>),
}

/// What holds on all the paths of one piece of work.
#[derive(Clone)]
pub struct Scope<'a> {
    pub tracer: &'a Tracer<'a>,
    pub region: Region,
    /// How many letters the work around it uses.
    pub depth: usize,
    /// Whether dice with numbers for sides are gone through face by face.
    pub lists_dice: bool,
    pub recursion: Option<&'a Recursion<'a>>,
    pub running: Option<&'a Running<'a>>,
}

pub struct Path<'a> {
    /// Its region narrows as the path goes on.
    pub scope: Scope<'a>,
    pub weight: Ratio,
    pub letters: Vec<(Letter, Spread)>,
    /// What its stand-ins stand for.
    pub held: Vec<Held>,
    /// Each class of remainders that it has asked for, whatever the reply.
    pub classes: Vec<Fact>,
    /// For each choice, the options that are still to be taken, the present one last.
    script: Vec<Vec<usize>>,
    choices: usize,
}

/// A region, and what holds in it or why nothing does.
#[derive(Clone)]
pub struct Cell<T> {
    pub region: Region,
    pub value: Result<T>,
}

impl<'a> Scope<'a> {
    /// Runs `work` on each path, and gives its result to `end`.
    pub fn each_path<T>(
        &self,
        work: &mut dyn FnMut(&mut Path<'a>) -> Traced<T>,
        end: &mut dyn FnMut(&Path<'a>, Result<T>) -> Traced<()>,
    ) -> Traced<()> {
        let mut script = Vec::new();
        for _ in 0..MOST_PATHS {
            self.tracer.interpreter.context.check()?;
            let mut path = Path {
                scope: self.clone(),
                weight: Ratio::ONE,
                letters: Vec::new(),
                held: Vec::new(),
                classes: Vec::new(),
                script,
                choices: 0,
            };
            match work(&mut path) {
                Ok(value) => end(&path, Ok(value))?,
                Err(Break::Fail(error)) => end(&path, Err(error))?,
                Err(Break::Impossible) => {}
                Err(other) => return Err(other),
            }
            script = path.script;
            while script.pop_if(|options| options.len() <= 1).is_some() {}
            let Some(options) = script.last_mut() else { return Ok(()) };
            options.pop();
        }
        Err(stuck("this has too many cases"))
    }

    /// For work that rolls nothing.
    pub fn cells<T>(&self, work: &mut dyn FnMut(&mut Path<'a>) -> Traced<T>) -> Traced<Vec<Cell<T>>> {
        let mut cells = Vec::new();
        self.each_path(work, &mut |path, value| {
            cells.push(Cell { region: path.scope.region.clone(), value });
            Ok(())
        })?;
        Ok(cells)
    }
}

impl<'a> Path<'a> {
    /// For work within this path's.
    pub fn inner(&self) -> Scope<'a> {
        Scope { depth: self.scope.depth + self.letters.len(), running: None, ..self.scope.clone() }
    }

    /// The same, for work that is too slight to be explained.
    pub fn aside(&self) -> Scope<'a> {
        Scope { depth: self.inner().depth + 1, ..self.inner() }
    }

    /// One of the options. They are looked for only by the first path that gets here.
    pub fn choose(&mut self, options: impl FnOnce(&Region) -> Vec<usize>) -> Traced<usize> {
        if self.choices == self.script.len() {
            self.script.push(options(&self.scope.region).into_iter().rev().collect());
        }
        self.choices += 1;
        self.script[self.choices - 1].last().copied().ok_or(Break::Impossible)
    }

    /// The place of one of these facts, of which exactly one holds.
    fn one_of(&mut self, facts: &[Fact]) -> Traced<usize> {
        // An option beyond the facts says that there was no choice.
        let taken = self.choose(|region| {
            let possible = Vec::from_iter((0..facts.len()).filter(|&place| region.and([&facts[place]]).is_some()));
            if let [only] = possible[..] { vec![facts.len() + only] } else { possible }
        })?;
        if let Some(fact) = facts.get(taken) {
            for (_, spread) in self.letters.iter().filter(|letter| fact.mentions(letter.0)) {
                match (spread, fact) {
                    (Spread::Even, _) | (Spread::Binomial { .. }, Fact::Natural(_)) => {}
                    _ => return Err(stuck("only the mean and the variance of this can be put in a formula")),
                }
            }
            self.assume([fact])?;
        }
        Ok(taken % facts.len())
    }

    pub fn assume<'f>(&mut self, facts: impl IntoIterator<Item = &'f Fact>) -> Traced<()> {
        self.scope.region = self.scope.region.with(facts).ok_or(Break::Impossible)?;
        Ok(())
    }

    pub fn holds(&mut self, fact: &Fact) -> Traced<bool> {
        Ok(self.one_of(&fact.alternatives())? == 0)
    }

    pub fn hold<'f>(&mut self, facts: impl IntoIterator<Item = &'f Fact>) -> Traced<bool> {
        facts.into_iter().try_fold(true, |all, fact| Ok(all && self.holds(fact)?))
    }

    /// What holds in one of the cells, whose region the path then keeps to.
    pub fn enter<'c, T>(&mut self, cells: &'c [Cell<T>]) -> Traced<&'c T> {
        let meets = |region: &Region, place: &usize| region.and(&cells[*place].region.facts).is_some();
        let cell = &cells[self.choose(|region| (0..cells.len()).filter(|place| meets(region, place)).collect())?];
        let is_split =
            |letter: Letter| cell.region.facts.iter().any(|it| it.mentions(letter) && !self.scope.region.implies(it));
        if self.letters.iter().any(|(letter, spread)| *spread != Spread::Even && is_split(*letter)) {
            return Err(stuck("only the mean and the variance of this can be put in a formula"));
        }
        self.assume(&cell.region.facts)?;
        cell.value.as_ref().map_err(|error| Break::Fail(error.clone()))
    }

    /// A number that is linear in whole letters, times its denominator; and that.
    pub fn form(&self, number: &Ratio) -> Traced<(Form, i128)> {
        let mut alphabet = self.scope.tracer.alphabet();
        let form = Form::of(number).filter(|(form, _)| form.terms.iter().all(|term| alphabet.name(term.0).is_some()));
        form.inspect(|_| alphabet.mark_whole(number))
            .ok_or_else(|| stuck("this compares or rounds what is not linear in the dice and the symbols"))
    }

    pub fn is_natural(&mut self, number: &Ratio) -> Traced<bool> {
        if number.is_number() {
            return Ok(!number.is_negative());
        } else if Form::of(number).is_none() {
            return Ok(self.sign(number)?.is_ge());
        }
        let (form, _) = self.form(number)?;
        self.holds(&Fact::natural(form))
    }

    /// That of a product of linear factors.
    pub fn sign(&mut self, number: &Ratio) -> Traced<Ordering> {
        let mut sign = 1;
        for part in [number.numerator(), number.denominator()] {
            let (whole, factors) = all_factors(part);
            sign *= whole.cmp(&0.into()) as i32;
            for (factor, times) in factors {
                let (form, _) = self.form(&factor.into())?;
                let own = i32::from(self.holds(&Fact::natural(form.shifted(-1)))?)
                    + i32::from(self.holds(&Fact::natural(form))?);
                sign *= (own - 1).pow(times);
            }
        }
        Ok(sign.cmp(&0))
    }

    /// Whether one of its factors that are linear in whole letters is 0.
    pub fn vanishes(&mut self, number: &Ratio) -> Traced<bool> {
        for (factor, _) in all_factors(number.numerator()).1 {
            let factor = Ratio::from(factor);
            if self.scope.tracer.is_whole_line(&factor) && self.sign(&factor)?.is_eq() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A divisor may cancel, and leave no trace of where it is 0. Against a weight, that would change the value.
    pub fn divide_by(&mut self, divisor: &Ratio) -> Traced<()> {
        let tracer = self.scope.tracer;
        if !tracer.is_rolled(divisor) {
            return Ok(());
        } else if self.vanishes(divisor)? {
            return Err(by_zero().into());
        }
        let shared = Ratio::from(divisor.numerator().gcd(self.weight.numerator()));
        if tracer.is_rolled(&shared) && tracer.alphabet().may_hide_a_root(shared.numerator()) {
            return Err(stuck("this divides by a weight, whose zeros cannot be found"));
        }
        Ok(())
    }

    /// What is over when it is rounded down.
    pub fn fraction(&mut self, number: &Ratio) -> Traced<Ratio> {
        if let Some(floor) = number.floor() {
            return Ok(number - floor);
        }
        let classes = self.remainders(number)?;
        self.classes.extend(classes.iter().cloned());
        Ok(Ratio::from(self.one_of(&classes)? as u64) / Ratio::from(classes.len() as u64))
    }

    pub fn is_whole(&mut self, number: &Ratio) -> Traced<bool> {
        if number.is_number() {
            return Ok(number.is_whole());
        }
        let classes = self.remainders(number)?;
        self.classes.push(classes[0].clone());
        Ok(self.one_of(&classes)? == 0)
    }

    /// That it is whole, that it is whole but for one part, and so on.
    fn remainders(&self, number: &Ratio) -> Traced<Vec<Fact>> {
        let (form, denominator) = self.form(number)?;
        if denominator > MOST_VALUES {
            return Err(stuck("this has too many remainders"));
        }
        Ok((0..denominator).map(|remainder| Fact::multiple(form.shifted(-remainder), denominator)).collect())
    }

    pub fn has_few_values(&self, number: &Ratio) -> bool {
        let ends = Form::of(number).map(|(form, _)| self.scope.region.ends(&form));
        matches!(ends, Some([Some(least), Some(most)]) if most - least < FEW_VALUES)
            && self.letters.iter().all(|it| it.1 == Spread::Even)
    }

    /// Its very value, of which it must have few.
    pub fn exactly(&mut self, number: &Ratio) -> Traced<Ratio> {
        if number.is_number() {
            return Ok(number.clone());
        }
        let (form, denominator) = self.form(number)?;
        if let [Some(least), Some(most)] = self.scope.region.ends(&form)
            && most - least < MOST_VALUES
        {
            for constant in least..=most {
                if self.holds(&Fact::natural(form.times(-1).shifted(constant)))? {
                    return Ok(Form { terms: vec![], constant }.ratio() / Ratio::from(denominator as u64));
                }
            }
            return Err(Break::Impossible);
        }
        Err(stuck("this has more values as a symbol grows, so ask for its mean, its variance or one comparison"))
    }

    /// A new letter, which lies between the ends that are given.
    pub fn letter(&mut self, spread: Spread, [least, most]: [Option<&Ratio>; 2]) -> Traced<Ratio> {
        let letter = self.scope.tracer.letter("x", self.scope.depth + self.letters.len());
        let x = Ratio::letter(letter);
        self.letters.push((letter, spread));
        for room in [least.map(|least| &x - least), most.map(|most| most - &x)].iter().flatten() {
            self.assume([&Fact::natural(self.form(room)?.0)])?;
        }
        self.choose(|region| Vec::from_iter(region.is_possible().then_some(0)))?;
        Ok(x)
    }

    /// The place of one of these weights, with the chance that it has.
    pub fn pick(&mut self, weights: &[Ratio]) -> Traced<usize> {
        let (tracer, mut possible) = (self.scope.tracer, Vec::new());
        for (place, weight) in weights.iter().enumerate() {
            let can_tell = |part| all_factors(part).1.into_iter().all(|it| tracer.is_whole_line(&it.0.into()));
            let sign = if weight.is_number() || can_tell(weight.numerator()) && can_tell(weight.denominator()) {
                self.sign(weight)?
            } else if self.vanishes(weight)? {
                Ordering::Equal
            } else {
                tracer.assume_weight(weight)
            };
            if sign.is_lt() {
                return Err(Error::bad_input("a weight cannot be negative, but this one can be").into());
            }
            if sign.is_gt() {
                possible.push(place);
            }
        }
        let total: Ratio = weights.iter().cloned().sum();
        if possible.is_empty() || total.is_zero() {
            return Err(no_weight().into());
        }
        let place = self.choose(|_| possible)?;
        self.weight = &self.weight * &weights[place] / total;
        Ok(place)
    }
}
