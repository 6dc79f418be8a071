//! Readings of handfuls, and handfuls made from some of the dice of another.

use super::Interpreter;
use crate::chain::Split;
use crate::dice::{Face, Hand, Mapping, Members, Needs, Reading, Test, gather};
use crate::eval::core::TestForm;
use crate::eval::model::{Amount, Flow, Handful, Measure, Quantity, Reply, Tally, Value, View, World, natural};
use crate::exact::Ratio;
use crate::support::error::Error;
use crate::syntax::tree::{Comparison, End, Operator};

/// A face's recent appearances are the bits of one word.
const MOST_RECENT: usize = 63;

impl Interpreter<'_> {
    /// A reading of which faces there are, and how often each.
    pub(super) fn pattern(&self, reading: Reading, handful: &Handful, world: &World) -> Flow<Value> {
        let tally = Tally::of(Measure::Of(reading));
        if let Some(View { source, test, recent }) = handful.as_view().cloned()
            && recent <= Some(MOST_RECENT)
            && reading.definition().needs == Needs::Equality
        {
            let tally = Tally { test, recent: recent.map(|rolls| rolls as u32), ..tally };
            return Ok(Amount::of(source, Quantity::Tally(tally)).into());
        }
        let hand = self.infer().hand(handful, tally.cap, world)?;
        Ok(world.observation(reading, vec![hand])?.number().into())
    }

    pub(super) fn product(&self, handful: &Handful, world: &World) -> Flow<Value> {
        let mut product = Amount::from(Ratio::ONE);
        for die in handful.open.iter().flatten() {
            product = world.product(&product, die)?;
        }
        let hand = self.infer().hand(&Handful { open: vec![], ..handful.clone() }, None, world)?;
        let factors = match self.context.takes_shortcuts() {
            true if let Some(primes) = prime_factors(&hand, world)? => primes,
            _ => world.members(&hand)?.to_vec(),
        };
        for (factor, times) in factors {
            let power = self.arithmetic(Operator::Power, &Value::Plain(factor), &Ratio::from(times).into(), world)?;
            product = world.product(&product, &power.amount()?)?;
        }
        Ok(product.into())
    }

    pub(super) fn is_among(&self, value: &Value, handful: &Handful, world: &World) -> Flow<bool> {
        let Value::Plain(face) = value else { return world.passes(&self.infer().among(handful, world)?, value) };
        if let Some(members) = handful.as_known() {
            return members.iter().try_fold(false, |found, (member, _)| {
                Ok(found || self.compare(Comparison::Equal, value, &Value::Plain(member.clone()), world)?)
            });
        }
        let equal = world.size_of(&world.filter(handful, &Test::among([face.clone()])?)?)?;
        Ok(world.sign(&equal)?.is_gt())
    }

    pub(super) fn nth(&self, handful: &Handful, place: u64, world: &World) -> Flow<Value> {
        if place == 0 {
            return Err(Error::bad_input("places are counted from 1, but this can be 0").into());
        }
        let top = world.keep_end(handful, End::Highest, place)?;
        let die = self.drop_end(&top, End::Highest, place - 1, world)?;
        world.total(&die.into())
    }

    pub(super) fn beats(&self, a: &Handful, b: &Handful, world: &World) -> Flow<Ratio> {
        let sizes = [world.size_of(a)?.into(), world.size_of(b)?.into()];
        let pairs =
            world.number(&self.extreme(End::Lowest, &sizes[0], &sizes[1], world)?)?.as_i64().unwrap_or(0) as u64;
        let (a, b) = (world.keep_end(a, End::Highest, pairs)?, world.keep_end(b, End::Highest, pairs)?);
        if a.is_finite() && b.is_finite() {
            return Ok(world.observation(Reading::Beats, vec![a.finite, b.finite])?.number());
        }
        let (a, b) = (world.sorted(&a, End::Highest, pairs)?, world.sorted(&b, End::Highest, pairs)?);
        let wins = |(a, b): (Amount, Amount)| Ok(Ratio::whole(world.sign(&a.minus(&b))?.is_gt().into()));
        a.into_iter().zip(b).map(wins).sum()
    }

    pub(super) fn keep(
        &self,
        handful: &Handful,
        forms: &[TestForm],
        wanted: bool,
        operands: &[Value],
        world: &World,
    ) -> Flow<Handful> {
        if let ([TestForm::Compare(among @ (Comparison::In | Comparison::NotIn))], [Value::Handful(other)]) =
            (forms, operands)
            && handful.is_finite()
            && other.is_finite()
            && !other.finite.pools().is_empty()
        {
            let hands = [handful.finite.clone(), other.finite.clone()];
            return Ok(Hand::Among(hands.into(), wanted == (*among == Comparison::In)).into());
        }
        // All values beyond the faces are as good as one, so a bound need not be bounded itself.
        let bound = |operand: &Value| match (operand, world.face_range(handful)) {
            (Value::Open(amount), Some([least, most])) => {
                let place = world.place(amount, &Split::Window([Some(least.clone()), Some(most.clone())]))?;
                Ok(Face::Number(match place {
                    Reply::Below => least - Ratio::ONE,
                    Reply::Above => most + Ratio::ONE,
                    within => within.number(),
                }))
            }
            _ => world.face(operand),
        };
        let test = self.test(forms, &mut operands.iter(), bound, world)?;
        world.filter(handful, &if wanted { test } else { test.not() })
    }

    pub(super) fn drop_end(&self, handful: &Handful, end: End, dropped: u64, world: &World) -> Flow<Handful> {
        let mut handful = world.without_recent(handful)?;
        if !handful.runs.is_empty() && handful.open.is_empty() {
            let gone = world.keep_end(&handful, end, dropped)?;
            handful.less = gather([handful.less, self.infer().members(&gone, world)?].concat());
            return Ok(handful);
        }
        let size = world.exactly(&world.size_of(&handful)?)?.as_i64().unwrap_or(0) as u64;
        let other_end = if end == End::Highest { End::Lowest } else { End::Highest };
        world.keep_end(&handful, other_end, size.saturating_sub(dropped))
    }

    pub(super) fn without(&self, a: &Handful, b: &Handful, world: &World) -> Flow<Handful> {
        let mut a = world.without_recent(a)?;
        if !a.runs.is_empty() && a.open.is_empty() {
            let b = self.infer().members(b, world)?;
            let present = self.infer().hand(&a, b.iter().map(|member| member.1).max().or(Some(0)), world)?;
            let missing = world.members(&Hand::Without([Hand::Known(b.clone().into()), present].into()))?;
            a.less = gather([a.less, world.members(&Hand::Known(b.into()).less(&missing))?.to_vec()].concat());
            return Ok(a);
        }
        let a = self.infer().hand(&a, None, world)?;
        let cap = if b.runs.is_empty() { None } else { Some(world.size(&a)?) };
        Ok(Hand::Without([a, self.infer().hand(b, cap, world)?].into()).settled()?.into())
    }
}

/// Those of all the dice together, if their faces have no others than these. The exponents are a sum of tuples, which
/// tells far fewer hands apart than their faces do.
fn prime_factors(hand: &Hand, world: &World) -> Flow<Option<Members>> {
    const PRIMES: [i64; 8] = [2, 3, 5, 7, 11, 13, 17, 19];
    let exponents = |face: Face| {
        let mut rest = face.number().ok()?.as_i64().filter(|&number| number > 0)?;
        let exponents = PRIMES.map(|prime| {
            let mut exponent = 0;
            while rest % prime == 0 {
                (rest, exponent) = (rest / prime, exponent + 1);
            }
            Face::Number(Ratio::whole(exponent))
        });
        (rest == 1).then(|| (face, Face::Tuple(exponents.into())))
    };
    let pairs = world.faces(hand).and_then(|faces| faces.into_iter().map(exponents).collect::<Option<Vec<_>>>());
    let Some(tuples) = pairs.and_then(|pairs| hand.mapped(Mapping::of_faces(pairs))) else { return Ok(None) };
    let (sums, mut factors) = (world.sum_of_tuples(&tuples)?, Members::new());
    for (place, prime) in PRIMES.into_iter().enumerate() {
        let times = natural(&world.number(&sums.part(place, PRIMES.len())?)?, "an exponent")?;
        factors.push((Face::Number(Ratio::whole(prime)), times));
    }
    Ok(Some(factors))
}
