//! Writes formulas out, factored, in ASCII that SymPy reads or in LaTeX.

mod letters;
mod short;

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{One, Signed};

use super::alphabet::{Alphabet, Meaning};
use super::factor::factors;
use super::piecewise::Condition;
use crate::exact::{Letter, Ratio, Weight};

/// A formula of more characters is worth a second look.
const LONG: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Ascii,
    Latex,
}

/// How tightly a piece of text holds together, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Grip {
    Sum,
    Product,
    Power,
    Atom,
}

type Piece = (String, Grip);

struct Printer<'a> {
    alphabet: &'a Alphabet,
    style: Style,
}

impl Alphabet {
    pub fn print(&self, ratio: &Ratio, style: Style) -> String {
        Printer { alphabet: self, style }.ratio(ratio).0
    }

    /// As a person would read it, with `=` for an equation.
    pub fn print_condition(&self, condition: &Condition, style: Style) -> String {
        let sign = match condition.side {
            Ordering::Less => ["<=", "\\le"],
            Ordering::Equal => ["=", "="],
            Ordering::Greater => [">=", "\\ge"],
        };
        let [subject, bound] = condition.sides().map(|side| self.print(&side, style));
        format!("{subject} {} {bound}", sign[usize::from(style == Style::Latex)])
    }

    /// Term by term, if it is linear in functions that are still to be solved for.
    pub fn print_linear(&self, ratio: &Ratio, style: Style) -> String {
        let mut unknowns = ratio.letters();
        unknowns.retain(|&letter| matches!(self.meanings[letter], Meaning::Function(..)));
        let Some(row) = ratio.linear_in(&unknowns) else { return self.print(ratio, style) };
        let names = unknowns.iter().map(|&letter| self.print(&Ratio::letter(letter), style)).chain([String::new()]);
        self.print_combination(&Vec::from_iter(row.into_iter().zip(names)), style)
    }

    /// The sum of these things, each times its coefficient. An empty name stands for 1.
    pub fn print_combination(&self, terms: &[(Ratio, String)], style: Style) -> String {
        let printer = Printer { alphabet: self, style };
        let term = |(coefficient, name): &(Ratio, String)| match name.as_str() {
            "" => printer.ratio(coefficient).0,
            _ if *coefficient == Ratio::ONE => name.clone(),
            _ => {
                let times = printer.pick(" * ", " \\, ");
                format!("{}{times}{name}", printer.held(printer.ratio(coefficient), Grip::Product))
            }
        };
        let terms: Vec<String> = terms.iter().filter(|term| !term.0.is_zero()).map(term).collect();
        if terms.is_empty() { "0".into() } else { terms.join(" + ").replace("+ -", "- ") }
    }
}

impl Style {
    /// A name or label as it must be written.
    pub fn name(self, name: &str) -> String {
        if self == Style::Ascii || name.len() == 1 && name.chars().all(char::is_alphanumeric) {
            return name.into();
        }
        let escaped = name.chars().map(|c| match c {
            '\\' => "\\textbackslash{}".into(),
            '^' | '~' => format!("\\{c}{{}}"),
            '_' | '%' | '$' | '&' | '#' | '{' | '}' => format!("\\{c}"),
            _ => c.to_string(),
        });
        format!("\\text{{{}}}", escaped.collect::<String>())
    }
}

impl Printer<'_> {
    fn pick<T>(&self, ascii: T, latex: T) -> T {
        if self.style == Style::Ascii { ascii } else { latex }
    }

    fn held(&self, (text, grip): Piece, needed: Grip) -> String {
        if grip >= needed { text } else { self.pick(format!("({text})"), format!("\\left({text}\\right)")) }
    }

    fn ratio(&self, ratio: &Ratio) -> Piece {
        let pieces = self.alphabet.pieces(ratio);
        if let [only] = &pieces[..] {
            return self.shortest(&only.value);
        }
        let cases = pieces.iter().map(|piece| self.case(&piece.value, piece.condition.as_ref()));
        self.cases(cases.collect())
    }

    fn case(&self, value: &Ratio, condition: Option<&Condition>) -> String {
        let condition = match condition {
            None => self.pick("True", "\\text{otherwise}").into(),
            Some(condition) if condition.side.is_eq() && self.style == Style::Ascii => {
                format!("Eq({})", condition.sides().map(|side| self.ratio(&side).0).join(", "))
            }
            Some(condition) => self.alphabet.print_condition(condition, self.style),
        };
        let value = self.ratio(value).0;
        self.pick(format!("({value}, {condition})"), format!("{value} & {condition}"))
    }

    fn cases(&self, cases: Vec<String>) -> Piece {
        let latex = format!("\\begin{{cases}} {} \\end{{cases}}", cases.join(" \\\\ "));
        self.pick((format!("Piecewise({})", cases.join(", ")), Grip::Atom), (latex, Grip::Sum))
    }

    fn shortest(&self, ratio: &Ratio) -> Piece {
        if self.alphabet.exponentials(ratio).is_empty() {
            // The chance that something fails may have factors where the chance that it holds has none.
            let whole = self.quotient(ratio);
            let rest = (whole.0.len() > LONG && !ratio.is_number()).then(|| [Ratio::ONE, ratio - Ratio::ONE]);
            let length = |terms: &[Ratio]| Printer { style: Style::Ascii, ..*self }.sum(terms).0.len();
            let is_shorter = |rest: &[Ratio; 2]| 4 * length(rest) < 3 * length(std::slice::from_ref(ratio));
            return rest.filter(is_shorter).map_or(whole, |rest| self.sum(&rest));
        }
        let mut alphabet = self.alphabet.clone();
        let forms = alphabet.forms(ratio);
        let printer = |style| Printer { alphabet: &alphabet, style };
        let best = forms.iter().min_by_key(|terms| printer(Style::Ascii).sum(terms).0.len());
        printer(self.style).sum(best.expect("there is a first form"))
    }

    fn sum(&self, terms: &[Ratio]) -> Piece {
        let mut terms = Vec::from_iter(terms.iter().map(|term| self.quotient(term)));
        let first = terms.iter().position(|piece| !piece.0.starts_with('-')).unwrap_or(0);
        let Some(mut whole) = (!terms.is_empty()).then(|| terms.remove(first)) else {
            return self.quotient(&Ratio::ZERO);
        };
        for (text, _) in terms {
            let text = text.strip_prefix('-').map_or(format!("+ {text}"), |text| format!("- {text}"));
            whole = (format!("{} {text}", whole.0), Grip::Sum);
        }
        whole
    }

    fn quotient(&self, ratio: &Ratio) -> Piece {
        let (bottom_number, denominator) = self.factored(ratio.denominator(), None);
        let (top_number, numerator) = self.factored(ratio.numerator(), Some(bottom_number.is_negative()));
        let negative = top_number.is_negative() != bottom_number.is_negative();
        let (mut numerator, denominator) =
            (self.product(top_number.abs(), numerator), self.product(bottom_number.abs(), denominator));
        if ratio.denominator().is_one() && negative && numerator.1 == Grip::Sum {
            return self.polynomial(ratio.numerator());
        }
        if !ratio.denominator().is_one() {
            let ascii = format!(
                "{}/{}",
                self.held(numerator.clone(), Grip::Product),
                self.held(denominator.clone(), Grip::Power)
            );
            numerator = (self.pick(ascii, format!("\\frac{{{}}}{{{}}}", numerator.0, denominator.0)), Grip::Product);
        }
        if negative { (format!("-{}", self.held(numerator, Grip::Product)), Grip::Product) } else { numerator }
    }

    /// A number, and factors that each start with a positive term. A difference is turned round if that makes the
    /// number as `negative` as is asked.
    fn factored(&self, weight: &Weight, negative: Option<bool>) -> (BigInt, Vec<Piece>) {
        let Some(letter) = weight.last_letter() else {
            return (weight.as_integer().unwrap_or_default().into_owned(), vec![]);
        };
        let (content, mut found) = factors(weight, letter);
        let (mut number, mut pieces) = self.factored(&content, None);
        let turn = |number: &mut BigInt, (factor, times): &mut (Weight, u32)| {
            *factor = -&*factor;
            *number *= if *times % 2 == 1 { -1 } else { 1 };
        };
        for it in found.iter_mut().filter(|it| self.ordered(&it.0)[0].0.is_negative()) {
            turn(&mut number, it);
        }
        let is_difference =
            |it: &&mut (Weight, u32)| it.1 % 2 == 1 && it.0.terms().iter().any(|term| term.0.is_negative());
        if let Some(difference) =
            found.iter_mut().find(is_difference).filter(|_| negative == Some(!number.is_negative()))
        {
            turn(&mut number, difference);
        }
        pieces.extend(found.iter().map(|(factor, times)| self.power(self.polynomial(factor), *times as usize)));
        (number, pieces)
    }

    /// Chances read best rising (`1 - p`), and counts falling (`n - 1`), but never from a minus if there is a choice.
    fn ordered(&self, weight: &Weight) -> Vec<(BigInt, Vec<(Letter, usize)>)> {
        let mut terms = weight.terms();
        let is_symbol = |letter: Letter| self.alphabet.name(letter).is_some();
        if weight.last_letter().is_some_and(|letter| is_symbol(letter) && !self.alphabet.is_continuous(letter)) {
            terms.reverse();
        }
        if terms.len() == 2 && terms[0].0.is_negative() && !weight.last_letter().is_some_and(is_symbol) {
            terms.reverse();
        }
        terms
    }

    fn polynomial(&self, weight: &Weight) -> Piece {
        let mut terms = self.ordered(weight);
        if let Some(first) = terms.iter().position(|term| term.0.is_positive()) {
            terms[..=first].rotate_right(1);
        }
        let mut whole: Piece = (String::new(), Grip::Atom);
        for (number, letters) in terms {
            let letters = letters.iter().map(|&(letter, power)| self.power(self.letter(letter), power)).collect();
            let term = self.product(number.abs(), letters);
            whole = match (whole.0.is_empty(), number.is_negative()) {
                (true, false) => term,
                (true, true) => (format!("-{}", term.0), Grip::Sum),
                (false, negative) => {
                    (format!("{} {} {}", whole.0, if negative { '-' } else { '+' }, term.0), Grip::Sum)
                }
            };
        }
        whole
    }

    fn product(&self, number: BigInt, mut pieces: Vec<Piece>) -> Piece {
        if !number.is_one() || pieces.is_empty() {
            pieces.insert(0, (number.to_string(), Grip::Atom));
        }
        if pieces.len() == 1 {
            return pieces.remove(0);
        }
        let mut text = String::new();
        for piece in pieces.into_iter().map(|piece| self.held(piece, Grip::Product)) {
            let between = if piece.starts_with(|c: char| c.is_ascii_digit()) { " \\cdot " } else { " " };
            text = if text.is_empty() { piece } else { format!("{text}{}{piece}", self.pick("*", between)) };
        }
        (text, Grip::Product)
    }

    fn power(&self, base: Piece, exponent: usize) -> Piece {
        if exponent == 1 { base } else { self.raised(base, (exponent.to_string(), Grip::Atom)) }
    }

    fn raised(&self, base: Piece, exponent: Piece) -> Piece {
        let exponent = self.pick(self.held(exponent.clone(), Grip::Atom), format!("{{{}}}", exponent.0));
        (format!("{}^{exponent}", self.held(base, Grip::Atom)), Grip::Power)
    }
}
