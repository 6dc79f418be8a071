//! Sums over letters between linear bounds, one letter after another (Pugh, "Counting solutions to Presburger formulas",
//! 1994). Each sum splits its region by which bounds are the nearest, and by their remainders where they are not whole.

use num_integer::Integer;

use super::law::{Law, Laws, of_copies};
use super::path::{Path, Scope, Spread};
use super::{Break, Traced, stuck};
use crate::exact::{Letter, Map, Ratio};
use crate::support::error::Result;
use crate::symbolic::region::{Fact, Form, Region};
use crate::symbolic::{FEW_TERMS, Meaning, Step, Style, Terms};

/// An explanation shows so many regions.
const MOST_SHOWN: usize = 6;

type Letters = Vec<(Letter, Spread)>;

/// What is to be added up over each region, by the letters that are still to be summed over.
#[derive(Default)]
pub struct Pieces(Map<(Letters, Region, bool), Result<Law>>);

impl Pieces {
    pub fn add(&mut self, letters: Letters, region: Region, more: Result<Law>) {
        let sum = self.0.entry((letters, region, more.is_ok())).or_insert_with(|| more.clone().map(|_| Law::default()));
        if let (Ok(sum), Ok(more)) = (sum, more) {
            for (measure, term) in more {
                *sum.entry(measure).or_default() += term;
            }
        }
    }

    pub fn summed(mut self, scope: &Scope) -> Traced<Laws> {
        let told = self.explanation(scope);
        for length in (1..=self.0.keys().map(|key| key.0.len()).max().unwrap_or(0)).rev() {
            let longest;
            (longest, self.0) =
                std::mem::take(&mut self.0).into_iter().partition::<Map<_, _>, _>(|it| it.0.0.len() == length);
            for ((mut letters, region, _), law) in longest {
                let (letter, spread) = letters.pop().expect("it has that length");
                let rest = Scope { region: region.without(letter), ..scope.clone() };
                let sum = &mut |path: &mut Path| {
                    let sum = path.sum(letter, &spread, &region, law.as_ref().unwrap_or(&Law::default()))?;
                    law.as_ref().map(|_| sum).map_err(|error| Break::Fail(error.clone()))
                };
                rest.each_path(sum, &mut |path, sum| {
                    self.add(letters.clone(), path.scope.region.clone().simplified(), sum);
                    Ok(())
                })?;
            }
        }
        scope.tracer.tell(scope, told);
        let overlaid = scope.cells(&mut |path| {
            let mut sum = Law::default();
            for ((_, region, _), law) in &self.0 {
                if path.meets(region)? {
                    let law = law.as_ref().map_err(|error| Break::Fail(error.clone()))?;
                    for (measure, term) in law {
                        *sum.entry(measure.clone()).or_default() += term.clone();
                    }
                }
            }
            Ok(sum)
        });
        Ok(overlaid?.into())
    }

    fn explanation(&self, scope: &Scope) -> Vec<Step> {
        let is_summed = |letters: &Letters| letters.iter().any(|letter| !matches!(letter.1, Spread::Moments(_)));
        let shown = Vec::from_iter(self.0.iter().filter(|(key, law)| is_summed(&key.0) && law.is_ok()));
        if shown.is_empty() || !scope.tracer.is_told(scope) {
            return Vec::new();
        }
        let (alphabet, mut steps) = (scope.tracer.alphabet(), Vec::new());
        let spreads: Map<_, ()> = shown.iter().flat_map(|it| &it.0.0).map(|letter| (letter, ())).collect();
        let name = |letter: &Letter| alphabet.print(&Ratio::letter(*letter), Style::Ascii);
        let dice = Vec::from_iter(spreads.keys().filter(|it| it.1 == Spread::Even).map(|it| name(&it.0)));
        if !dice.is_empty() {
            steps.push(Step::say(format!("Let {} run through the faces that are looked at.", dice.join(", "))));
        }
        for (letter, spread) in spreads.keys() {
            if let Spread::Binomial { tries, chance } = spread {
                let [tries, chance] = [tries, chance].map(|it| alphabet.print(it, Style::Ascii));
                steps.push(Step::say(format!(
                    "{} is binomial: the hits in {tries} tries, each with chance {chance}.",
                    name(letter)
                )));
            }
        }
        let regions = if shown.len() == 1 { "one region".into() } else { format!("{} regions", shown.len()) };
        steps.push(Step::say(format!(
            "The question is a sum over {regions} between linear bounds, taken a letter at a time:"
        )));
        for ((_, region, _), law) in shown.iter().take(MOST_SHOWN) {
            let Some((measure, term)) = law.iter().flatten().last() else { continue };
            steps.push(Step::show("", |style| {
                let facts = Vec::from_iter(region.facts.iter().map(|fact| fact.written(&alphabet, style)));
                let (what, term) = (style.name(&format!(" towards {measure}, where ")), alphabet.print(term, style));
                format!("{term}{what}{}", facts.join(", "))
            }));
        }
        steps
    }
}

impl Path<'_> {
    /// Whether the path lies in the region. It is not split on one that it has left already.
    fn meets(&mut self, region: &Region) -> Traced<bool> {
        Ok(self.choose(|own| vec![usize::from(own.and(&region.facts).is_some())])? == 1 && self.hold(&region.facts)?)
    }

    /// The law's terms, summed over the values that the region leaves to the letter.
    fn sum(&mut self, letter: Letter, spread: &Spread, region: &Region, law: &Law) -> Traced<Law> {
        let mut facts = Vec::from_iter(region.facts.iter().filter(|fact| fact.mentions(letter)).cloned());
        let (x, tracer) = (Ratio::letter(letter), self.scope.tracer);
        let each =
            |sum: &dyn Fn(&Ratio) -> Traced<Ratio>| law.iter().map(|(it, term)| Ok((it.clone(), sum(term)?))).collect();
        if let Spread::Moments(moments) = spread {
            return each(&|term| {
                let powers = tracer.in_powers_of(term, letter)?;
                tracer.insist_on_order(powers.len() - 1, moments.len() - 1)?;
                Ok(powers.iter().zip(moments).map(|(coefficient, moment)| coefficient * moment).sum())
            });
        }
        // Each class of remainders is gone through by a letter that takes every whole value.
        let period =
            |fact: &Fact| if let Fact::Multiple(form, of) = fact { of / form.factor(letter).gcd(of) } else { 1 };
        let period = facts.iter().fold(1, |all, fact| all.lcm(&period(fact)));
        let stride =
            Form { terms: vec![(letter, period)], constant: self.choose(|_| (0..period as usize).collect())? as i128 };
        for fact in &mut facts {
            *fact = fact.with(letter, &stride).ok_or_else(|| stuck("this has too many remainders"))?;
        }
        let (bounds, others): (Vec<Fact>, Vec<Fact>) = facts.into_iter().partition(|fact| fact.mentions(letter));
        if !self.hold(&others)? {
            return Err(Break::Impossible);
        }
        let [first, last] = [self.nearest(&bounds, letter, 1)?, self.nearest(&bounds, letter, -1)?];
        if !self.is_natural(&(&last - &first))? {
            return Err(Break::Impossible);
        }
        each(&|term| {
            let term = tracer.substitute(term, letter, &stride.ratio())?;
            if let Spread::Binomial { tries, chance } = spread {
                return self.binomial_sum(
                    Terms { term, index: letter, first: first.clone(), last: last.clone() },
                    tries,
                    chance,
                );
            }
            let Ok(coefficients) = tracer.in_powers_of(&term, letter) else {
                let index = tracer.letter("j", letter);
                let term = tracer.substitute(&term, letter, &Ratio::letter(index))?;
                return Ok(tracer
                    .alphabet()
                    .sum(&Terms { term, index, first: first.clone(), last: last.clone() }, &|it| {
                        self.scope.region.is_natural(it)
                    }));
            };
            let upto = upto(&coefficients, &x);
            let at = |end: &Ratio| upto.substitute(letter, end).expect("it is a polynomial");
            Ok(at(&(&last + Ratio::ONE)) - at(&first))
        })
    }

    /// The letter's least value if `side` is 1, and its greatest if that is -1.
    fn nearest(&mut self, bounds: &[Fact], letter: Letter, side: i64) -> Traced<Ratio> {
        let mut nearest: Option<Ratio> = None;
        for form in bounds.iter().map(Fact::form).filter(|form| form.factor(letter).signum() == side.into()) {
            // The letter times `side`, and this, add up to 0 or more.
            let room = form.ratio() / Ratio::from(form.factor(letter).unsigned_abs() as u64)
                - Ratio::whole(side) * Ratio::letter(letter);
            let room = &room - self.fraction(&room)?;
            nearest = Some(match nearest {
                Some(nearest) if self.is_natural(&(&room - &nearest))? => nearest,
                _ => room,
            });
        }
        // A bound has been dropped only if the region turned out to be empty.
        Ok(nearest.ok_or(Break::Impossible)? * Ratio::whole(-side))
    }

    /// A few terms are added up, or taken away from the sum of all.
    fn binomial_sum(&self, terms: Terms, tries: &Ratio, chance: &Ratio) -> Traced<Ratio> {
        let tracer = self.scope.tracer;
        let index = tracer.letter("j", terms.index);
        let (hits, term) = (Ratio::letter(index), tracer.substitute(&terms.term, terms.index, &Ratio::letter(index))?);
        let between = |first: &Ratio, last: &Ratio| {
            let mut alphabet = tracer.alphabet();
            let ways = alphabet.atom(Meaning::Binomial(tries.clone(), hits.clone()));
            let term =
                &term * ways * alphabet.power(chance, &hits) * alphabet.power(&(Ratio::ONE - chance), &(tries - &hits));
            let sum = alphabet.simplest(Meaning::Sum(Terms { term, index, first: first.clone(), last: last.clone() }));
            sum.ok_or_else(|| stuck("this divides by zero for some count"))
        };
        let is_few = |count: &Ratio| count.as_i64().is_some_and(|count| count <= FEW_TERMS);
        if is_few(&(&terms.last - &terms.first)) || !is_few(&terms.first) || !is_few(&(tries - &terms.last)) {
            return between(&terms.first, &terms.last);
        }
        let powers = tracer.in_powers_of(&term, index)?;
        let of_one = Vec::from_iter([Ratio::ONE].into_iter().chain(powers[1..].iter().map(|_| chance.clone())));
        let all: Ratio =
            powers.iter().zip(of_copies(&of_one, tries)).map(|(coefficient, moment)| coefficient * moment).sum();
        Ok(all - between(&Ratio::ZERO, &(&terms.first - Ratio::ONE))? - between(&(&terms.last + Ratio::ONE), tries)?)
    }
}

/// The sum of a polynomial's values below `x`, from 0 on.
fn upto(coefficients: &[Ratio], x: &Ratio) -> Ratio {
    let mut sums: Vec<Ratio> = Vec::new();
    for power in 0..coefficients.len() {
        let lower: Ratio = sums.iter().enumerate().map(|(own, sum)| Ratio::binomial(power + 1, own) * sum).sum();
        sums.push((x.pow(power as i64 + 1) - lower) / Ratio::from(power as u64 + 1));
    }
    coefficients.iter().zip(sums).map(|(coefficient, sum)| coefficient * sum).sum()
}
