//! Writes what a letter stands for: a symbol, a factorial, a sum and the like.

use super::{Grip, Piece, Printer};
use crate::exact::{Letter, Ratio};
use crate::symbolic::alphabet::{Meaning, RootSum, Sequence, Terms};

impl Printer<'_> {
    pub(super) fn letter(&self, letter: Letter) -> Piece {
        let text = |ratio: &Ratio| self.ratio(ratio).0;
        let atom = |ascii: String, latex: String| (self.pick(ascii, latex), Grip::Atom);
        match &self.alphabet.meanings[letter] {
            Meaning::Symbol { name, .. } => (self.style.name(name), Grip::Atom),
            Meaning::Unknown(_) => ("g".into(), Grip::Atom),
            Meaning::Power(base, exponent) => self.raised(self.ratio(base), self.ratio(exponent)),
            Meaning::Exp(exponent) => {
                (self.pick(format!("exp({})", text(exponent)), format!("{{e^{{{}}}}}", text(exponent))), Grip::Atom)
            }
            Meaning::Factorial(n) => {
                atom(format!("factorial({})", text(n)), format!("{}!", self.held(self.ratio(n), Grip::Atom)))
            }
            Meaning::Binomial(n, k) => {
                atom(format!("binomial({}, {})", text(n), text(k)), format!("\\binom{{{}}}{{{}}}", text(n), text(k)))
            }
            Meaning::Harmonic(n, 1) => atom(format!("harmonic({})", text(n)), format!("H_{{{}}}", text(n))),
            Meaning::Harmonic(n, order) => {
                atom(format!("harmonic({}, {order})", text(n)), format!("H_{{{},{order}}}", text(n)))
            }
            Meaning::Sum(terms) => self.terms(self.pick("Sum", "\\sum"), terms),
            Meaning::Product(terms) => self.terms(self.pick("Product", "\\prod"), terms),
            Meaning::Choice(_) => self.ratio(&Ratio::letter(letter)),
            Meaning::Remainder(number, divisor) => atom(
                format!("Mod({}, {})", text(number), text(divisor)),
                format!("{} \\bmod {}", self.held(self.ratio(number), Grip::Atom), text(divisor)),
            ),
            Meaning::SquareRoot(square) => {
                atom(format!("sqrt({})", text(square)), format!("\\sqrt{{{}}}", text(square)))
            }
            Meaning::Function(number, place) => {
                let name =
                    if *number == 0 { "g".into() } else { self.pick(format!("g{number}"), format!("g_{{{number}}}")) };
                (format!("{name}({})", text(place)), Grip::Atom)
            }
            Meaning::RootSum(sum) => self.root_sum(sum),
            Meaning::Sequence(sequence) => self.sequence(sequence),
        }
    }

    fn root_sum(&self, RootSum { polynomial, factor, exponent }: &RootSum) -> Piece {
        let mut alphabet = self.alphabet.clone();
        let x = Ratio::letter(alphabet.counter("x"));
        let power = alphabet.atom(Meaning::Power(x.clone(), exponent.clone()));
        let printer = Printer { alphabet: &alphabet, style: self.style };
        let polynomial = Ratio::polynomial(&[&polynomial[..], &[Ratio::ONE]].concat(), &x);
        let (name, polynomial) = (printer.quotient(&x).0, printer.polynomial(polynomial.numerator()).0);
        let term = printer.quotient(&(Ratio::polynomial(factor, &x) * power)).0;
        let ascii = format!("RootSum({polynomial}, Lambda({name}, {term}), {name})");
        (self.pick(ascii, format!("\\left(\\sum_{{{name} : {polynomial} = 0}} {term}\\right)")), Grip::Atom)
    }

    fn sequence(&self, Sequence { index, rule, start, first }: &Sequence) -> Piece {
        let at = |place: Ratio| format!("a({})", self.ratio(&place).0);
        let earlier = rule.iter().zip(0..).skip(1).map(|(by, back)| (by.clone(), at(index - Ratio::whole(back))));
        let terms = Vec::from_iter(earlier.chain([(rule[0].clone(), String::new())]));
        let mut parts =
            vec![format!("{} = {}", at(index.clone()), self.alphabet.print_combination(&terms, self.style))];
        for (value, place) in first.iter().zip(*start..) {
            parts.push(format!("{} = {}", at(Ratio::whole(place)), self.ratio(value).0));
        }
        let (lead, between) = self.pick((", where ", ", "), (", \\text{ where } ", ", \\ "));
        (format!("{}{lead}{}", at(index.clone()), parts.join(between)), Grip::Sum)
    }

    fn terms(&self, sign: &str, terms: &Terms) -> Piece {
        // An index that got a number in its name takes any plain name that is free here.
        let names = &self.alphabet.meanings;
        let is_free = |name: &&str| {
            let mut alike =
                (0..names.len()).filter(|&letter| self.alphabet.name(letter).is_some_and(|own| own == name));
            alike.all(|letter| {
                [&terms.term, &terms.first, &terms.last].iter().all(|part| !self.alphabet.depends_on(part, letter))
            })
        };
        if self.alphabet.name(terms.index).is_some_and(|name| name.ends_with(char::is_numeric))
            && let Some(name) = ["j", "i"].into_iter().find(is_free)
        {
            let mut alphabet = self.alphabet.clone();
            alphabet.meanings[terms.index] = Meaning::Symbol { name: name.into(), whole: true };
            return Printer { alphabet: &alphabet, ..*self }.terms(sign, terms);
        }
        let (index, term) = (self.letter(terms.index).0, self.ratio(&terms.term));
        let [first, last] = [&terms.first, &terms.last].map(|end| self.ratio(end).0);
        let ascii = format!("{sign}({}, ({index}, {first}, {last}))", term.0);
        let latex = format!("\\left({sign}_{{{index}={first}}}^{{{last}}} {}\\right)", self.held(term, Grip::Product));
        (self.pick(ascii, latex), Grip::Atom)
    }
}
