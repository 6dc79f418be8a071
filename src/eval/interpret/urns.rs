//! Decks whose numbers of cards are symbols, and `Poisson` among symbols. Neither can be listed, but their point chances
//! and their moments are formulas.

use super::Interpreter;
use super::laws::Moments;
use super::numbers::expected;
use crate::dice::{Face, Members, gather};
use crate::eval::core::{Node, Op, Primitive};
use crate::eval::model::{Cases, Flow, Handful, Value, World};
use crate::exact::{Odds, Ratio};
use crate::support::stack::deep;
use crate::symbolic::{Meaning, Proviso};
use crate::syntax::tree::{Comparison, Function};

/// Point chances are written out up to this count.
const MOST_POINTS: i64 = 200;

/// So many cards are drawn, from so many of each face. Some of these numbers are formulas.
pub struct Urn {
    drawn: Ratio,
    cards: Vec<(Face, Ratio)>,
}

/// A law on the whole numbers from 0.
enum Law {
    Poisson(Ratio),
    Hypergeometric { marked: Ratio, others: Ratio, drawn: Ratio },
}

impl Interpreter<'_> {
    /// Whether a power of e stays as it is, in a formula. Uniform numbers are integrated only in polynomials.
    pub(super) fn keeps_exp(&self) -> bool {
        self.has_letters() && !self.core.has_reals
    }

    /// The cases of a closed node, if it draws from an urn or compares a law with numbers.
    pub(super) fn among_symbols(&self, node: &Node) -> Flow<Option<Cases>> {
        if !node.is_random || node.recurs || !self.keeps_exp() {
            return Ok(None);
        }
        let with =
            |counts: Odds<Ratio>, step: &dyn Fn(Value) -> Flow<Cases>| self.each(counts, |count| step(count.into()));
        match (&node.op, &node.parts[..]) {
            (Op::Primitive(Primitive::Function(Function::Draw)), _) => {
                self.urn(node)?.map_or(Ok(None), |urn| self.hands(&urn))
            }
            (Op::Primitive(compare @ Primitive::Compare(how)), [count, wanted])
                if let (Some(wanted), Some(law)) = (self.certain(wanted), self.law(count)?) =>
            {
                let is_equality = matches!(how, Comparison::Equal | Comparison::NotEqual);
                let counts = match wanted.as_number() {
                    Some(point) if is_equality && !point.is_number() => {
                        self.assume_count(point);
                        let chance = self.point_chance(&law, point);
                        let truths = Odds::with_rest([true, false], vec![chance]);
                        return Ok(Some(truths.relabel(|is| Value::from(is == (*how == Comparison::Equal)).alone())));
                    }
                    _ => self.up_to(&law, numbers_in(&wanted)),
                };
                let test = |count: Value| {
                    Ok(self.apply(compare, &[count, wanted.clone()], &World::EMPTY)?.certain(&World::EMPTY))
                };
                counts.map(|counts| with(counts, &test)).transpose()
            }
            (Op::Let(variable), [count, body]) if let Some(law) = self.law(count)? => {
                let body = |count| self.with_values(&[*variable], vec![count], || self.eval(body, &World::EMPTY));
                self.up_to(&law, self.bounds_on(*variable, node)).map(|counts| with(counts, &body)).transpose()
            }
            _ => Ok(None),
        }
    }

    /// The counts up to the greatest bound, and one more that stands for all the rest.
    fn up_to(&self, law: &Law, bounds: Option<Vec<Ratio>>) -> Option<Odds<Ratio>> {
        let most = bounds?.into_iter().max()?.floor()?.as_i64().filter(|&most| most <= MOST_POINTS)?.max(0);
        let chances = (0..=most).map(|count| self.point_chance(law, &Ratio::whole(count))).collect();
        Some(Odds::with_rest((0..=most + 1).map(Ratio::whole), chances))
    }

    fn point_chance(&self, law: &Law, count: &Ratio) -> Ratio {
        match law {
            Law::Poisson(mean) => {
                let first = self.symbols.alphabet().exp(&-mean);
                first * self.simplest(Meaning::Power(mean.clone(), count.clone()))
                    / self.simplest(Meaning::Factorial(count.clone()))
            }
            Law::Hypergeometric { marked, others, drawn } => {
                self.assume_count(&(drawn - count));
                self.ways(marked, count) * self.ways(others, &(drawn - count)) / self.ways(&(marked + others), drawn)
            }
        }
    }

    fn simplest(&self, meaning: Meaning) -> Ratio {
        self.symbols.alphabet().simplest(meaning).expect("its counts are not negative")
    }

    fn ways(&self, cards: &Ratio, taken: &Ratio) -> Ratio {
        self.simplest(Meaning::Binomial(cards.clone(), taken.clone()))
    }

    fn assume_count(&self, count: &Ratio) {
        if !count.is_number() {
            self.symbols.alphabet().mark_whole(count);
            self.journal.assume(Proviso::count(count.clone()));
        }
    }

    /// The value of a closed node that rolls nothing. An error is left for when its turn comes.
    fn certain(&self, node: &Node) -> Option<Value> {
        let cases = (!node.is_random).then(|| self.eval(node, &World::EMPTY).ok())??;
        Some(cases.only()?.value.clone())
    }

    /// What `read` makes of the node inside any totals, and any names for values that are certain.
    fn within<T>(&self, node: &Node, read: &dyn Fn(&Node) -> Flow<Option<T>>) -> Flow<Option<T>> {
        deep(|| match (&node.op, &node.parts[..]) {
            (Op::Sum | Op::Primitive(Primitive::Total), [only]) => self.within(only, read),
            (Op::Let(name), [value, body]) if let Some(value) = self.certain(value) => {
                self.with_values(&[*name], vec![value], || self.within(body, read))
            }
            _ => read(node),
        })
    }

    fn law(&self, node: &Node) -> Flow<Option<Law>> {
        self.within(node, &|node| {
            if node.function() == Some(Function::Poisson) {
                let Some(mean) = self.certain(&node.parts[0]).and_then(|it| it.as_number().cloned()) else {
                    return Ok(None);
                };
                self.assume(expected(&mean)?, false);
                return Ok(Some(Law::Poisson(mean)));
            }
            let Some(Urn { drawn, cards }) = self.urn(node)?.filter(|urn| !urn.drawn.is_number()) else {
                return Ok(None);
            };
            Ok(match &cards[..] {
                [(one, marked), (zero, others)]
                    if [one, zero] == [&Face::Number(Ratio::ONE), &Face::Number(Ratio::ZERO)] =>
                {
                    Some(Law::Hypergeometric { marked: marked.clone(), others: others.clone(), drawn })
                }
                _ => None,
            })
        })
    }

    /// The faces of a written deck, with their numbers of copies.
    fn cards(&self, deck: &Node) -> Option<Vec<(Face, Ratio)>> {
        deep(|| match (&deck.op, &deck.parts[..]) {
            (Op::Let(name), [value, body]) => {
                self.with_values(&[*name], vec![self.certain(value)?], || self.cards(body))
            }
            (Op::Primitive(Primitive::Function(Function::Pool)), parts) => {
                Some(parts.iter().map(|part| self.cards(part)).collect::<Option<Vec<_>>>()?.concat())
            }
            (Op::Primitive(Primitive::Copies(form)), parts) => {
                let operands = parts.iter().map(|part| self.certain(part)).collect::<Option<Vec<_>>>()?;
                self.entries(&[*form], &operands, &World::EMPTY).ok()
            }
            _ => {
                let members = self.certain(deck)?.handful().as_known()?.clone();
                Some(members.into_iter().map(|(face, copies)| (face, copies.into())).collect())
            }
        })
    }

    fn urn(&self, node: &Node) -> Flow<Option<Urn>> {
        let (Some(Function::Draw), [drawn, deck]) = (node.function(), &node.parts[..]) else { return Ok(None) };
        let drawn = self.certain(drawn).and_then(|it| it.as_number().cloned());
        let (Some(drawn), Some(cards)) = (drawn, self.cards(deck)) else { return Ok(None) };
        let spare = cards.iter().map(|card| card.1.clone()).sum::<Ratio>() - &drawn;
        let counts = Vec::from_iter(cards.iter().map(|card| &card.1).chain([&drawn, &spare]));
        let is_faulty = |count: &&Ratio| count.is_number() && (count.is_negative() || !count.is_whole());
        if counts.iter().all(|count| count.is_number()) || counts.iter().any(is_faulty) {
            return Ok(None);
        }
        counts.into_iter().for_each(|count| self.assume_count(count));
        Ok(Some(Urn { drawn, cards }))
    }

    /// Every hand, if the number that is drawn is known.
    fn hands(&self, Urn { drawn, cards }: &Urn) -> Flow<Option<Cases>> {
        let Some(size @ ..=MOST_POINTS) = drawn.as_i64() else { return Ok(None) };
        let falling = |cards: &Ratio, taken: i64| -> Ratio {
            (0..taken).map(|before| (cards - Ratio::whole(before)) / Ratio::whole(before + 1)).product()
        };
        let all = falling(&cards.iter().map(|card| card.1.clone()).sum(), size);
        let mut hands = vec![(Members::new(), size, all.inverse())];
        for (place, (face, copies)) in cards.iter().enumerate() {
            for (hand, left, chance) in std::mem::take(&mut hands) {
                for taken in if place + 1 == cards.len() { left } else { 0 }..=left {
                    self.context.reserve(1000 * hands.len() as u128, "listing these hands")?;
                    let hand = gather(hand.iter().cloned().chain([(face.member(), taken as u64)]));
                    hands.push((hand, left - taken, &chance * falling(copies, taken)));
                }
            }
        }
        let (hands, chances): (Vec<Members>, Vec<Ratio>) = hands.into_iter().map(|it| (it.0, it.2)).unzip();
        Ok(Some(Odds::by_chances(hands, &chances).map(|hand| Value::from(Handful::known(hand)).alone())))
    }

    /// Of the total of a closed node, if that is drawn from an urn.
    pub(super) fn urn_moments(&self, node: &Node) -> Flow<Option<Moments>> {
        if !self.keeps_exp() {
            return Ok(None);
        }
        let Some(Urn { drawn, cards }) = self.within(node, &|node| self.urn(node))? else { return Ok(None) };
        let all: Ratio = cards.iter().map(|card| card.1.clone()).sum();
        let mean_power = |power: i64| {
            let terms = cards.iter().map(|(face, copies)| Ok(face.number()?.pow(power) * copies));
            Flow::Ok(terms.sum::<Flow<Ratio>>()? / &all)
        };
        if all.is_zero() || all == Ratio::ONE {
            return Ok(None);
        }
        let (mean, square) = (mean_power(1)?, mean_power(2)?);
        let variance = &drawn * (square - mean.pow(2)) * (&all - &drawn) / (&all - Ratio::ONE);
        self.journal.assume_nonzero(&all);
        let mean = drawn * mean;
        Ok(Some(vec![Ratio::ONE, mean.clone(), variance + mean.pow(2)]))
    }
}

/// The number, or the members of the handful, if they are plain numbers.
fn numbers_in(value: &Value) -> Option<Vec<Ratio>> {
    value.handful().as_known()?.iter().map(|(face, _)| face.as_plain_number()).collect()
}
