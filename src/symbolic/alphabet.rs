//! What letters stand for. A factorial or a sum is just one more letter, so formulas are rational functions, and
//! their arithmetic and cancelling come for free.

use super::Bounds;
use super::piecewise::Choice;
use crate::exact::{Letter, Ratio};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// `whole` says that it counts something, as `n` does and `p` does not.
    Symbol {
        name: String,
        whole: bool,
    },
    /// What a recurrence is to be solved for. It never shows in a result.
    Unknown(usize),
    Power(Ratio, Ratio),
    /// e to this power, which is not 0.
    Exp(Ratio),
    Factorial(Ratio),
    Binomial(Ratio, Ratio),
    /// The sum of `1/j^order` up to this limit.
    Harmonic(Ratio, u32),
    Sum(Terms),
    Product(Terms),
    Choice(Choice),
    /// Of a number by another.
    Remainder(Ratio, Ratio),
    RootSum(RootSum),
    /// Only printing makes these.
    SquareRoot(Ratio),
    /// The function with this number, which is still to be solved for, at a place. It never shows in a result.
    Function(usize, Ratio),
    Sequence(Sequence),
}

/// The sum of factor(x) x^exponent over the roots x of a polynomial. Coefficients rise, and its leading 1 is left out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RootSum {
    pub polynomial: Vec<Ratio>,
    pub factor: Vec<Ratio>,
    pub exponent: Ratio,
}

/// a(n) = `rule[0]` + `rule[1]` a(n - 1) + `rule[2]` a(n - 2) + ..., after its `first` values, which run from `start` on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sequence {
    /// The symbol n, which the rule may mention.
    pub index: Ratio,
    pub rule: Vec<Ratio>,
    pub start: i64,
    pub first: Vec<Ratio>,
}

/// `term`, for each value of `index` from `first` to `last`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Terms {
    pub term: Ratio,
    pub index: Letter,
    pub first: Ratio,
    pub last: Ratio,
}

/// A meaning mentions only earlier letters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Alphabet {
    pub meanings: Vec<Meaning>,
    /// That of the answer which this alphabet belongs to.
    pub range: Vec<Bounds>,
}

impl Meaning {
    pub(super) fn parts(&self) -> Vec<&Ratio> {
        match self {
            Meaning::Symbol { .. } | Meaning::Unknown(_) => vec![],
            Meaning::Exp(n)
            | Meaning::Factorial(n)
            | Meaning::Harmonic(n, _)
            | Meaning::SquareRoot(n)
            | Meaning::Function(_, n) => {
                vec![n]
            }
            Meaning::Power(a, b) | Meaning::Binomial(a, b) | Meaning::Remainder(a, b) => vec![a, b],
            Meaning::Sum(terms) | Meaning::Product(terms) => vec![&terms.term, &terms.first, &terms.last],
            Meaning::RootSum(sum) => sum.polynomial.iter().chain(&sum.factor).chain([&sum.exponent]).collect(),
            Meaning::Sequence(sequence) => vec![&sequence.index],
            Meaning::Choice(choice) => vec![&choice.condition.subject, &choice.then, &choice.otherwise],
        }
    }

    pub(super) fn parts_mut(&mut self) -> Vec<&mut Ratio> {
        match self {
            Meaning::Symbol { .. } | Meaning::Unknown(_) => vec![],
            Meaning::Exp(n)
            | Meaning::Factorial(n)
            | Meaning::Harmonic(n, _)
            | Meaning::SquareRoot(n)
            | Meaning::Function(_, n) => {
                vec![n]
            }
            Meaning::Power(a, b) | Meaning::Binomial(a, b) | Meaning::Remainder(a, b) => vec![a, b],
            Meaning::Sum(Terms { term, first, last, .. }) | Meaning::Product(Terms { term, first, last, .. }) => {
                vec![term, first, last]
            }
            Meaning::RootSum(sum) => {
                sum.polynomial.iter_mut().chain(&mut sum.factor).chain([&mut sum.exponent]).collect()
            }
            Meaning::Sequence(sequence) => vec![&mut sequence.index],
            Meaning::Choice(Choice { condition, then, otherwise }) => vec![&mut condition.subject, then, otherwise],
        }
    }
}

impl Alphabet {
    pub fn letter(&mut self, meaning: Meaning) -> Letter {
        self.meanings.iter().position(|known| *known == meaning).unwrap_or_else(|| {
            self.meanings.push(meaning);
            self.meanings.len() - 1
        })
    }

    pub fn atom(&mut self, meaning: Meaning) -> Ratio {
        Ratio::letter(self.letter(meaning))
    }

    pub fn exp(&mut self, exponent: &Ratio) -> Ratio {
        if exponent.is_zero() { Ratio::ONE } else { self.atom(Meaning::Exp(exponent.clone())) }
    }

    /// A letter that is like no other, and comes after all.
    pub fn fresh(&mut self) -> Letter {
        self.meanings.push(Meaning::Unknown(self.meanings.len()));
        self.meanings.len() - 1
    }

    /// A new counter, called `name` unless that is taken.
    pub fn counter(&mut self, name: &str) -> Letter {
        let taken = |name: &String| (0..self.meanings.len()).any(|letter| self.name(letter) == Some(name));
        let mut names = [name, "k", "j", "i"].map(String::from).into_iter().chain((2..).map(|n| format!("{name}{n}")));
        let name = names.find(|name| !taken(name)).expect("there are endlessly many names");
        self.letter(Meaning::Symbol { name, whole: true })
    }

    pub fn name(&self, letter: Letter) -> Option<&String> {
        if let Meaning::Symbol { name, .. } = &self.meanings[letter] { Some(name) } else { None }
    }

    /// The symbol that `ratio` is, if it is no more than that.
    pub fn as_symbol(&self, ratio: &Ratio) -> Option<Letter> {
        ratio.last_letter().filter(|&letter| self.name(letter).is_some() && *ratio == Ratio::letter(letter))
    }

    /// Records that the symbols in `count` stand for whole numbers.
    pub fn mark_whole(&mut self, count: &Ratio) {
        for (letter, meaning) in self.meanings.iter_mut().enumerate() {
            if let Meaning::Symbol { whole, .. } = meaning {
                *whole |= count.mentions(letter);
            }
        }
    }

    /// The symbols that stand for whole numbers.
    pub fn counts(&self) -> impl Iterator<Item = Letter> + Clone {
        (0..self.meanings.len()).filter(|&letter| matches!(self.meanings[letter], Meaning::Symbol { whole: true, .. }))
    }

    /// Whether `letter` is a symbol that can take any value.
    pub fn is_continuous(&self, letter: Letter) -> bool {
        matches!(self.meanings[letter], Meaning::Symbol { whole: false, .. })
    }

    /// Whether the value of `ratio` changes with `symbol`.
    pub fn depends_on(&self, ratio: &Ratio, symbol: Letter) -> bool {
        let within = |meaning: &Meaning| match meaning {
            Meaning::Sum(terms) | Meaning::Product(terms) if terms.index == symbol => false,
            _ => meaning.parts().into_iter().any(|part| self.depends_on(part, symbol)),
        };
        ratio.letters().into_iter().any(|letter| letter == symbol || letter > symbol && within(&self.meanings[letter]))
    }

    /// The powers, factorials and the like that `symbol` occurs inside.
    pub fn atoms_in(&self, ratio: &Ratio, symbol: Letter) -> Vec<Letter> {
        let mut letters = ratio.letters();
        letters.retain(|&atom| atom > symbol && self.depends_on(&Ratio::letter(atom), symbol));
        letters
    }

    pub fn has_atoms_in(&self, ratio: &Ratio, symbol: Letter) -> bool {
        !self.atoms_in(ratio, symbol).is_empty()
    }

    /// Whether it holds a sum, a product or a recurrence that is written as one.
    pub fn is_explicit(&self, ratio: &Ratio) -> bool {
        self.holds_any(ratio, &|it| matches!(it, Meaning::Sum(_) | Meaning::Product(_) | Meaning::Sequence(_)))
    }

    /// Whether any of its letters passes the test, or any letter inside those.
    pub fn holds_any(&self, ratio: &Ratio, test: &dyn Fn(&Meaning) -> bool) -> bool {
        let within = |meaning: &Meaning| test(meaning) || meaning.parts().iter().any(|it| self.holds_any(it, test));
        ratio.letters().into_iter().any(|letter| within(&self.meanings[letter]))
    }
}
