//! Makes one formula, with as few pieces as will do, of values that each hold in a region.

use std::cmp::Ordering;

use indexmap::IndexSet;

use crate::exact::Ratio;
use crate::symbolic::region::{Fact, Form, Region};
use crate::symbolic::{Alphabet, Condition, Meaning, Style, all_factors};

/// A region, and the places of the formulas that are right throughout it.
#[derive(Clone)]
struct Patch {
    region: Region,
    formulas: Vec<usize>,
}

/// Several facts that are asked at once, as the two that make an equation are.
type Question = Vec<Fact>;

enum Tree {
    Formula(usize),
    /// What holds if the reply is yes, and if it is no.
    Choice(Question, Box<[Tree; 2]>),
}

impl Fact {
    fn condition(&self, alphabet: &mut Alphabet) -> Condition {
        match self {
            Fact::Natural(form) => Condition::new(&form.ratio(), Ordering::Greater),
            Fact::Multiple(form, of) => {
                let whole = |constant: i128| Form { terms: vec![], constant }.ratio();
                let remainder = alphabet.atom(Meaning::Remainder(form.shifted(-form.constant).ratio(), whole(*of)));
                Condition::new(&(remainder - whole((-form.constant).rem_euclid(*of))), Ordering::Equal)
            }
        }
    }

    pub fn written(&self, alphabet: &Alphabet, style: Style) -> String {
        let mut alphabet = alphabet.clone();
        let condition = self.condition(&mut alphabet);
        alphabet.print_condition(&condition, style)
    }
}

/// The regions do not meet, and there is one at least. Outside them any value will do.
pub fn piecewise(alphabet: &mut Alphabet, cells: &[(&Region, Ratio)]) -> Ratio {
    let mut order = Vec::from_iter(cells);
    order.sort_by_cached_key(|cell| std::cmp::Reverse(room(cell.0)));
    let (mut formulas, mut makers) = (Vec::<(Ratio, Vec<Ratio>)>::new(), Vec::new());
    for (region, value) in order {
        if !formulas.iter().any(|formula| covers(alphabet, formula, region, value)) {
            let value = pinned(alphabet, value, region);
            let forms = [value.clone(), alphabet.without_shifts(&value, &|it| region.is_natural(it))];
            let is_shorter = forms[0] != forms[1]
                && forms.each_ref().map(|it| alphabet.print(it, Style::Ascii).len()).is_sorted_by(|a, b| a > b);
            let value = forms[usize::from(is_shorter)].clone();
            formulas.push(alphabet.with_lower_exponents(&value, &|exponent| region.is_natural(exponent)));
            makers.push(*region);
        }
    }
    let part = |(region, value): &(&Region, Ratio)| {
        let serves = |&place: &usize| makers[place] == *region || covers(alphabet, &formulas[place], region, value);
        Patch { region: (*region).clone(), formulas: (0..formulas.len()).filter(serves).collect() }
    };
    let parts = Vec::from_iter(cells.iter().map(part));
    Tree::of(&parts).formula(alphabet, &Vec::from_iter(formulas.into_iter().map(|formula| formula.0)))
}

/// Wide regions come before narrow ones, and those before single points.
fn room(region: &Region) -> (usize, usize) {
    let Some((letter, values)) = region.strips() else { return (usize::MAX, 0) };
    let rest = values.iter().find_map(|value| region.at(letter, value)).map_or((0, 0), |rest| room(&rest));
    (rest.0.saturating_sub(1), values.len())
}

/// With each symbol that has only one value in the region given that.
fn pinned(alphabet: &mut Alphabet, value: &Ratio, region: &Region) -> Ratio {
    let mut there =
        |letter, only: &Form| Some((alphabet.substitute(value, letter, &only.ratio())?, region.at(letter, only)?));
    match region.strips().filter(|strips| strips.1.len() == 1).and_then(|(letter, values)| there(letter, &values[0])) {
        Some((value, rest)) => pinned(alphabet, &value, &rest),
        None => value.clone(),
    }
}

/// Whether a formula, in which these exponents must not be negative, comes to the value throughout the region.
fn covers(alphabet: &mut Alphabet, (formula, needs): &(Ratio, Vec<Ratio>), region: &Region, value: &Ratio) -> bool {
    needs.iter().all(|exponent| region.is_natural(exponent))
        && (formula == value || agree(alphabet, formula, value, region) && !has_pole(alphabet, formula, value, region))
}

/// Whether the formula may divide by zero in the region, and the value not. A factor that cancels where one count is
/// fixed still stands in the formula.
fn has_pole(alphabet: &Alphabet, formula: &Ratio, value: &Ratio, region: &Region) -> bool {
    let own = formula.denominator().over(&formula.denominator().gcd(value.denominator()));
    let mut lines = all_factors(&own).1.into_iter().filter_map(|(factor, _)| Form::in_counts(&factor.into(), alphabet));
    lines.any(|line| region.and(&[line.times(-1), line].map(Fact::natural)).is_some())
}

fn agree(alphabet: &mut Alphabet, formula: &Ratio, value: &Ratio, region: &Region) -> bool {
    let Some((letter, values)) = region.strips() else {
        let [formula, value] = [formula, value].map(|it| {
            let whole = alphabet.with_whole_exponents(&without_zeros(alphabet, it, region)?);
            Some(alphabet.without_shifts(&whole, &|it| region.is_natural(it)))
        });
        return formula
            .zip(value)
            .is_some_and(|(formula, value)| alphabet.without_squared_signs(&(formula - value)).is_zero());
    };
    values.iter().all(|at| {
        let (Some(rest), Some(value)) = (region.at(letter, at), alphabet.substitute(value, letter, &at.ratio())) else {
            return true;
        };
        alphabet
            .substitute(formula, letter, &at.ratio())
            .is_some_and(|formula| agree(alphabet, &formula, &value, &rest))
    })
}

/// A power of 0 is 0, where its exponent is not.
fn without_zeros(alphabet: &Alphabet, value: &Ratio, region: &Region) -> Option<Ratio> {
    let is_positive = |exponent: &Ratio| region.is_natural(&(exponent - Ratio::ONE));
    let zeros =
        alphabet.powers_in(value).into_iter().filter(|(_, base, exponent)| base.is_zero() && is_positive(exponent));
    value.with(&Vec::from_iter(zeros.map(|power| (power.0, Ratio::ZERO))))
}

fn common(parts: &[Patch]) -> Option<usize> {
    parts.first()?.formulas.iter().copied().find(|formula| parts.iter().all(|part| part.formulas.contains(formula)))
}

impl Tree {
    fn of(parts: &[Patch]) -> Tree {
        if let Some(formula) = common(parts) {
            return Tree::Formula(formula);
        }
        let mut questions: IndexSet<Question> = IndexSet::new();
        for Patch { region, .. } in parts {
            let symbols =
                region.facts.iter().flat_map(|fact| &fact.form().terms).map(|term| Fact::natural(Form::letter(term.0)));
            for fact in region.facts.iter().cloned().chain(symbols) {
                let equation = vec![fact.clone(), Fact::natural(fact.form().times(-1))];
                let is_equation = matches!(fact, Fact::Natural(_)) && region.implies(&equation[1]);
                questions.extend(
                    is_equation
                        .then_some(equation)
                        .into_iter()
                        .chain(fact.alternatives().into_iter().map(|it| vec![it])),
                );
            }
        }
        // The best question settles one side, and leaves the fewest parts that the first formula does not serve.
        let splits = questions.into_iter().map(|question| (split(parts, &question), question));
        let best =
            splits.filter(|([yes, no], _)| !yes.is_empty() && !no.is_empty()).min_by_key(|([yes, no], question)| {
                let left = no.iter().filter(|part| !part.formulas.contains(&0)).count();
                let letters = question[0].form().terms.len();
                (
                    common(yes).is_none(),
                    common(no).is_none(),
                    left,
                    common(yes) == Some(0),
                    question.len() == 1,
                    letters,
                )
            });
        let ([yes, no], question) = best.expect("regions that do not meet differ in some fact");
        let otherwise = Tree::of(&no);
        if otherwise.serves(&yes) { otherwise } else { Tree::Choice(question, [Tree::of(&yes), otherwise].into()) }
    }

    fn serves(&self, parts: &[Patch]) -> bool {
        match self {
            Tree::Formula(formula) => parts.iter().all(|part| part.formulas.contains(formula)),
            Tree::Choice(question, sides) => {
                sides.iter().zip(split(parts, question)).all(|(side, parts)| side.serves(&parts))
            }
        }
    }

    fn formula(&self, alphabet: &mut Alphabet, formulas: &[Ratio]) -> Ratio {
        let (question, sides) = match self {
            Tree::Formula(formula) => return formulas[*formula].clone(),
            Tree::Choice(question, sides) => (question, sides),
        };
        let mut condition = question[0].condition(alphabet);
        condition.side = if question.len() == 2 { Ordering::Equal } else { condition.side };
        let [yes, no] = sides.each_ref().map(|side| side.formula(alphabet, formulas));
        alphabet.choice(condition, yes, no)
    }
}

/// Where the reply is yes, and where it is no.
fn split(parts: &[Patch], question: &Question) -> [Vec<Patch>; 2] {
    let (mut yes, mut no) = (Vec::new(), Vec::new());
    for Patch { region, formulas } in parts {
        let part = |region| Patch { region, formulas: formulas.clone() };
        yes.extend(region.and(question).map(part));
        no.extend(
            question
                .iter()
                .flat_map(|fact| fact.alternatives().split_off(1))
                .flat_map(|other| region.and([&other]))
                .map(part),
        );
    }
    [yes, no]
}
