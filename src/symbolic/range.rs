//! The values of its symbols for which a formula is claimed.

use std::cmp::Ordering;
use std::fmt;

use super::{Alphabet, Condition, Proviso, Root, Style};
use crate::exact::{Fraction, Letter, Ratio};

/// The values that a symbol, or a sum of symbols, may take in a formula. Beyond them the formula says nothing.
///
/// ```
/// use oddsmith::{Context, Exact, Fraction, Program, Solution};
/// let program = Program::parse("symbol n, p; def f(k) = k == 2 or (chance(p) and f(k - 1)); f(n)")?;
/// let answers = program.answer(&Context::new())?;
/// let [n, p] = answers[0].range() else { panic!() };
/// assert_eq!([n.to_string(), p.to_string()], ["whole n >= 2", "0 <= p <= 1"]);
/// assert_eq!((n.subject(), n.is_whole(), n.least(), n.most()), ("n", true, Some(&Fraction::from(2)), None));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub(super) ratio: Ratio,
    subject: String,
    whole: bool,
    least: Option<Fraction>,
    most: Option<Fraction>,
}

impl Bounds {
    /// What is bounded, such as `n` or `p + q`.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// Whether it must be a whole number.
    pub fn is_whole(&self) -> bool {
        self.whole
    }

    /// Its least value, if it has one.
    pub fn least(&self) -> Option<&Fraction> {
        self.least.as_ref()
    }

    /// Its greatest value, if it has one.
    pub fn most(&self) -> Option<&Fraction> {
        self.most.as_ref()
    }

    pub(crate) fn admits(&self, value: &Fraction) -> bool {
        (!self.whole || value.is_integer())
            && self.least().is_none_or(|least| least <= value)
            && self.most().is_none_or(|most| value <= most)
    }

    /// Whether it says more than anyone would take for granted: that a count starts at 0 or 1, or a weight at 0.
    #[cfg(feature = "report")]
    pub(crate) fn is_restrictive(&self) -> bool {
        let is_one_symbol = self.ratio.last_letter().is_some_and(|letter| self.ratio == Ratio::letter(letter));
        let starts_low = self.least().is_some_and(|least| *least <= 1.into());
        self.whole && !(is_one_symbol && starts_low && self.most.is_none())
    }

    pub(super) fn conditions(&self) -> impl Iterator<Item = Condition> {
        let ends = [(self.least(), Ordering::Greater), (self.most(), Ordering::Less)];
        ends.into_iter().filter_map(|(end, side)| Some(Condition::new(&(&self.ratio - Ratio::from(end?)), side)))
    }

    fn narrow(&mut self, condition: &Condition) {
        let inwards = |bound: &Ratio| if self.whole { bound.floor() } else { Some(bound.clone()) };
        if condition.side.is_lt() {
            let most = inwards(&condition.bound).and_then(|it| it.as_fraction());
            self.most = self.most.take().into_iter().chain(most).min();
        } else {
            let least = inwards(&-&condition.bound).and_then(|it| (-&it).as_fraction());
            self.least = self.least.take().max(least);
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (whole, subject) = (if self.whole { "whole " } else { "" }, &self.subject);
        f.pad(&match (&self.least, &self.most) {
            (Some(least), Some(most)) if self.whole => format!("whole {subject} from {least} to {most}"),
            (Some(least), Some(most)) => format!("{least} <= {subject} <= {most}"),
            (Some(least), None) => format!("{whole}{subject} >= {least}"),
            (None, Some(most)) => format!("{whole}{subject} <= {most}"),
            (None, None) => format!("{whole}{subject}"),
        })
    }
}

impl Alphabet {
    /// Sets the range to what these provisos say about counts, and about weights that are linear in the symbols.
    pub fn restrict<'a>(&mut self, provisos: impl Iterator<Item = &'a Proviso> + Clone) {
        self.range.clear();
        for count in provisos.clone().filter_map(Proviso::as_count) {
            let subject = Condition::new(count, Ordering::Greater).subject;
            self.bounds_of(subject).whole = true;
            if !count.denominator().is_one() {
                self.bounds_of(count.clone()).whole = true;
            }
        }
        for condition in Vec::from_iter(provisos.filter_map(|proviso| proviso.as_condition(self))) {
            self.bounds_of(condition.subject.clone()).narrow(&condition);
        }
        self.range.sort_by_key(|bounds| (bounds.ratio.last_letter(), bounds.subject.len()));
    }

    /// The bounds on counts that these provisos set, and that do not follow from the range where the roots hold.
    pub fn further_bounds<'a>(
        &self,
        provisos: impl Iterator<Item = &'a Proviso> + Clone,
        roots: &[Root],
    ) -> Vec<Condition> {
        let there = |condition: Condition| {
            let difference = &condition.subject - &condition.bound;
            let difference = roots.iter().try_fold(difference, |it, root| it.substitute(root.symbol, &root.value))?;
            Some(Condition::new(&difference, condition.side)).filter(|_| !difference.is_number())
        };
        let naturals = self.counts().map(|count| Condition::new(&Ratio::letter(count), Ordering::Greater));
        let known = Vec::from_iter(self.range.iter().flat_map(Bounds::conditions).chain(naturals).filter_map(there));
        let mut own = self.clone();
        own.restrict(provisos);
        let bounds = own.range.iter().filter(|bounds| bounds.whole).flat_map(Bounds::conditions).filter_map(there);
        bounds.filter(|bound| !known.iter().any(|it| it.implies(bound))).collect()
    }

    /// Whether the symbols may have these values, put in one after the other, as far as they decide it.
    pub fn admits(&self, values: &[(Letter, Ratio)]) -> bool {
        self.range.iter().all(|bounds| {
            let value = values.iter().try_fold(bounds.ratio.clone(), |it, (symbol, to)| it.substitute(*symbol, to));
            value.is_some_and(|value| value.as_fraction().is_none_or(|value| bounds.admits(&value)))
        })
    }

    fn bounds_of(&mut self, ratio: Ratio) -> &mut Bounds {
        let place = self.range.iter().position(|bounds| bounds.ratio == ratio).unwrap_or_else(|| {
            let subject = self.print(&ratio, Style::Ascii);
            self.range.push(Bounds { ratio, subject, whole: false, least: None, most: None });
            self.range.len() - 1
        });
        &mut self.range[place]
    }
}
