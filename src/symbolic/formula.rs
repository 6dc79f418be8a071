//! Exact values as users get them: fractions and formulas.

use std::fmt;
use std::sync::Arc;

use super::piecewise::Piece;
use super::{Alphabet, Style};
use crate::exact::{Fraction, Letter, Ratio};
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// An exact value in one or more symbols. It prints in ASCII that SymPy's `sympify` reads.
///
/// ```
/// use oddsmith::{Context, Exact, Fraction, Program, Solution};
/// let context = Context::new();
/// let answers = Program::parse("symbol p; chance(p) or chance(p)")?.answer(&context)?;
/// let Solution::Chance(Exact::Formula(formula)) = answers[0].solution() else { panic!() };
/// assert_eq!(formula.to_string(), "p*(2 - p)");
/// assert_eq!(formula.latex(), r"p \left(2 - p\right)");
/// assert_eq!((formula.symbols(), formula.is_rational()), (vec!["p".to_string()], true));
/// assert_eq!(formula.at(&[("p", Fraction::new(1, 2))], &context)?, Fraction::new(3, 4));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Formula {
    pub(crate) ratio: Ratio,
    pub(crate) alphabet: Arc<Alphabet>,
}

impl Formula {
    /// The formula in LaTeX's math mode.
    pub fn latex(&self) -> String {
        self.alphabet.print(&self.ratio, Style::Latex)
    }

    /// The symbols that its value depends on.
    pub fn symbols(&self) -> Vec<String> {
        self.letters().filter_map(|letter| self.alphabet.name(letter).cloned()).collect()
    }

    /// Whether it is a rational function of chances, and so a curve, rather than a sequence in some count.
    pub fn is_rational(&self) -> bool {
        self.letters().all(|letter| self.alphabet.is_continuous(letter))
    }

    /// Its pieces, each with its conditions, such as `n <= 10`. The first whose conditions all hold gives the value, and
    /// the last has none. Most formulas have just that one.
    pub fn pieces(&self) -> Vec<(Exact, Vec<String>)> {
        let mut all = Vec::new();
        for Piece { condition, value } in self.alphabet.pieces(&self.ratio) {
            let outer = condition.map(|condition| self.alphabet.print_condition(&condition, Style::Ascii));
            let inner = match Exact::new(value, &self.alphabet) {
                Exact::Formula(formula) if formula != *self => formula.pieces(),
                value => vec![(value, vec![])],
            };
            all.extend(inner.into_iter().map(|(value, inner)| (value, outer.iter().cloned().chain(inner).collect())));
        }
        all
    }

    /// What the range says of this symbol.
    #[cfg(feature = "report")]
    pub(crate) fn bounds(&self, symbol: &str) -> Option<&super::Bounds> {
        self.alphabet.range.iter().find(|bounds| bounds.subject() == symbol)
    }

    /// The whole values of this symbol at which one piece gives way to another.
    #[cfg(feature = "report")]
    pub(crate) fn turning_points(&self, symbol: &str) -> Vec<Fraction> {
        let conditions = self.alphabet.pieces(&self.ratio).into_iter().filter_map(|piece| piece.condition);
        let own = conditions.filter(|it| self.alphabet.print(&it.subject, Style::Ascii) == symbol);
        own.filter_map(|it| it.bound.floor()?.as_fraction()).collect()
    }

    /// Its value with these numbers for its symbols. A count must lie in the answer's [range](crate::Answer::range), but
    /// otherwise this is plain substitution: [`Program::at`](crate::Program::at) also checks every weight.
    pub fn at(&self, values: &[(&str, Fraction)], context: &Context) -> Result<Fraction> {
        let mut letters = Vec::new();
        for (letter, name) in self.letters().filter_map(|letter| Some((letter, self.alphabet.name(letter)?))) {
            let Some((_, value)) = values.iter().find(|value| value.0 == name) else {
                return Err(Error::bad_input(format!("`{name}` has no value")));
            };
            letters.push((letter, value.into()));
        }
        for bounds in self.alphabet.range.iter().filter(|bounds| bounds.is_whole()) {
            let value = self.alphabet.value_if_any(&bounds.ratio, &letters, context)?;
            if value.and_then(|it| it.as_fraction()).is_some_and(|value| !bounds.admits(&value)) {
                return Err(Error::bad_input(format!("the formula holds for {bounds}")));
            }
        }
        Ok(self.alphabet.evaluate(&self.ratio, &letters, context)?.as_fraction().expect("every symbol has a value"))
    }

    fn letters(&self) -> impl Iterator<Item = Letter> {
        (0..self.alphabet.meanings.len()).filter(|&letter| self.alphabet.depends_on(&self.ratio, letter))
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.alphabet.print(&self.ratio, Style::Ascii))
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A chance or a statistic: a fraction, or a formula if it depends on a symbol.
///
/// ```
/// use oddsmith::{Exact, Fraction};
/// let sixth = Exact::Fraction(Fraction::new(1, 6));
/// assert_eq!((sixth.to_string(), sixth.latex()), ("1/6".into(), r"\frac{1}{6}".into()));
/// assert_eq!(sixth.as_fraction(), Some(&Fraction::new(1, 6)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exact {
    /// A number.
    Fraction(Fraction),
    /// A formula.
    Formula(Formula),
}

impl Exact {
    pub(crate) fn new(ratio: Ratio, alphabet: &Arc<Alphabet>) -> Exact {
        match ratio.as_fraction() {
            Some(fraction) => Exact::Fraction(fraction),
            None => Exact::Formula(Formula { ratio, alphabet: alphabet.clone() }),
        }
    }

    /// The number, unless this is a formula.
    pub fn as_fraction(&self) -> Option<&Fraction> {
        if let Exact::Fraction(fraction) = self { Some(fraction) } else { None }
    }

    /// The value in LaTeX's math mode.
    pub fn latex(&self) -> String {
        match self {
            Exact::Fraction(fraction) => Alphabet::default().print(&fraction.into(), Style::Latex),
            Exact::Formula(formula) => formula.latex(),
        }
    }
}

impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Exact::Fraction(fraction) => fraction.fmt(f),
            Exact::Formula(formula) => formula.fmt(f),
        }
    }
}
