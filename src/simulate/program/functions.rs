//! The built-in functions, on values that have been rolled.

use super::number::Number;
use super::table::{Play, Randomness, Table};
use super::value::{Face, Handful, Rolls, Sets, Value};
use crate::support::error::{Error, Result};
use crate::syntax::tree::{End, Expr, ExprKind, Function, Numeric, Operator, Reading, Test, VariableId};

impl<'a, L: Randomness<'a>> Table<'a, L> {
    /// A value that is about to be read face by face.
    pub(super) fn read(&mut self, expr: &'a Expr) -> Play<Value<'a>> {
        let value = self.value(expr)?;
        self.spend(value.breadth()).map(|()| value)
    }

    #[inline(never)]
    pub(super) fn keep(&mut self, handful: &'a Expr, test: &'a Test) -> Play<Handful<'a>> {
        let mut kept = Sets::new();
        self.each_passing(handful, test, |set| kept.push(set.clone()))?;
        Ok(Handful::new(kept))
    }

    fn each_passing(&mut self, handful: &'a Expr, test: &'a Test, mut visit: impl FnMut(&(Face<'a>, u64))) -> Play<()> {
        let (handful, test) = (self.read(handful)?, self.test(test)?);
        for set in handful.handful().sets() {
            if test.by(&set.0)? {
                visit(set);
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn function(&mut self, call: &'a Expr, function: Function, arguments: &'a [Expr]) -> Play<Value<'a>> {
        use Function::*;
        if let Listing(listing) = function {
            return self.listing(listing, arguments);
        }
        let first = &arguments[0];
        Ok(match (function, &arguments[1..]) {
            (Min | Max, rest @ [_, ..]) => {
                let mut best = self.total(first)?;
                for next in rest {
                    let next = self.total(next)?;
                    if best.rank(&next)?.is_ge() == (function == Min) {
                        best = next;
                    }
                }
                Value::One(best.plain())
            }
            (Abs | Floor | Ceil | Round | Truncate | Odd | Even, _) => of_number(function, self.number(first)?),
            (Sqrt | Factorial | Harmonic | Binomial, rest) => {
                let (n, k) = (self.number(first)?, rest.first().map_or(Ok(Number::ONE), |k| self.number(k))?);
                self.counting(function, n, k)?.into()
            }
            (Exp | Log | Poisson | Uniform, _) => self.real(function, arguments)?.into(),
            (Search(search), _) => self.search(search, first)?,
            (Numeric(function), _) => self.numeric(function, arguments)?,
            (Part { place, parts }, _) => Value::One(self.total(first)?.part(place, parts)?),
            (NoArm, _) => return Err(self.total(first)?.is_not("taken by any arm of this `match`").into()),
            (NoMember, _) => return Err(crate::syntax::tree::no_member().into()),
            (Stops, _) => self.stops(first)?.into(),
            (Chance, _) => {
                let chance = self.number(first)?;
                if chance < Number::ZERO || chance > Number::ONE {
                    return Err(Error::bad_input(format!("a chance lies in 0..1, and this is {chance}")).into());
                }
                (self.randomness.pick(&[Number::ONE.minus(&chance), chance])? == 1).into()
            }
            (Sum, _) => Value::One(self.total(first)?.plain()),
            (Size, _) if let ExprKind::Keep(handful, test) = &first.kind => {
                let mut count = 0;
                self.each_passing(handful, test, |set| count = set.1.saturating_add(count))?;
                count.into()
            }
            (Pool | Repeat | Draw, _) => self.gather(call, function, arguments)?,
            (Last | Previous | Streak | Ends, rest) => {
                let rolls = self.value(first)?;
                self.of_rolls(function, rolls.rolls()?, rest)?
            }
            (_, rest) => {
                let handful = self.read(first)?;
                self.of_handful(function, &handful, rest)?
            }
        })
    }

    /// The functions that make a handful.
    #[inline(never)]
    fn gather(&mut self, call: &'a Expr, function: Function, arguments: &'a [Expr]) -> Play<Value<'a>> {
        let mut sets = Sets::new();
        match (function, arguments) {
            (Function::Repeat, [count, roll]) => {
                let count = self.count(count, 0, "the number of repeats")?;
                self.make_room(count)?;
                for _ in 0..count {
                    sets.push((self.total(roll)?.plain(), 1));
                }
            }
            (Function::Draw, [count, deck]) => {
                let (count, deck) = (self.count(count, 0, "the number of cards")?, self.read(deck)?);
                let hand = self.draw(count, &deck.handful())?;
                return if self.throws.is_some() { self.lay_out(call, &hand, &[]) } else { Ok(hand.into()) };
            }
            _ => {
                for argument in arguments {
                    sets.extend(self.read(argument)?.handful().sets().iter().cloned());
                }
            }
        }
        let handful = Handful::new(sets);
        if handful.size() == u64::MAX {
            return Err(Error::limit("this handful is too large to simulate").into());
        }
        Ok(handful.into())
    }

    #[inline(never)]
    fn counting(&mut self, function: Function, n: Number, k: Number) -> Play<Number> {
        let natural = |number: &Number| match *number {
            Number::Whole(count @ 0..) => Ok(count as u64),
            _ => Err(Error::bad_input(format!("a whole number, 0 or more, is needed here, and this is {number}"))),
        };
        let (mut result, terms) = match function {
            Function::Sqrt => return Ok(n.square_root()?),
            Function::Binomial if k.is_whole() && k < Number::ZERO => return Ok(Number::ZERO),
            Function::Binomial => (Number::ONE, natural(&k)?),
            Function::Factorial => (Number::ONE, natural(&n)?),
            _ => (Number::ZERO, natural(&k).and(natural(&n))?),
        };
        for term in (1..=terms).map(Number::from) {
            self.spend(1 + result.bits() / 64)?;
            result = match function {
                Function::Binomial => {
                    result.apply(Operator::Multiply, &n.minus(&term).plus(&Number::ONE).over(&term)?)?
                }
                Function::Factorial => result.apply(Operator::Multiply, &term)?,
                _ => result.apply(Operator::Add, &term.apply(Operator::Power, &k.negated())?)?,
            };
        }
        Ok(result)
    }

    #[inline(never)]
    fn numeric(&mut self, function: Numeric, arguments: &'a [Expr]) -> Play<Value<'a>> {
        let numbers: Vec<Number> = match (function, arguments) {
            (Numeric::Gcd | Numeric::Lcm, [dice]) => {
                self.read(dice)?.handful().sets().iter().map(|set| set.0.number()).collect::<Result<_>>()?
            }
            _ => arguments.iter().map(|argument| self.number(argument)).collect::<Play<_>>()?,
        };
        Ok(match function {
            Numeric::Gcd => numbers.iter().try_fold(Number::ZERO, |all, it| self.euclid(all, it.clone()))?.into(),
            Numeric::Lcm => {
                let mut all = Number::ONE;
                for number in numbers {
                    let common = self.euclid(all.clone(), number.clone())?.max(Number::ONE);
                    all = all.apply(Operator::Multiply, &number.negated().max(number))?.over(&common)?;
                }
                all.into()
            }
            Numeric::IsPrime => {
                let (number, mut divisor) = (&numbers[0], Number::from(2));
                let mut is_prime = number.is_whole() && *number >= divisor;
                while is_prime && divisor.apply(Operator::Multiply, &divisor)? <= *number {
                    self.spend(1)?;
                    is_prime = number.apply(Operator::Modulo, &divisor)? != Number::ZERO;
                    divisor = divisor.plus(&Number::ONE);
                }
                is_prime.into()
            }
        })
    }

    fn euclid(&mut self, mut a: Number, mut b: Number) -> Play<Number> {
        if !b.is_whole() {
            return Err(Error::bad_input(format!("a whole number is needed here, and this is {b}")).into());
        }
        while b != Number::ZERO {
            self.spend(1 + a.bits() / 64)?;
            (a, b) = (b.clone(), a.apply(Operator::Modulo, &b)?);
        }
        Ok(a.negated().max(a))
    }

    /// Takes one card out of the deck.
    pub(super) fn deal(&mut self, call: &'a Expr, deck: &mut Handful<'a>) -> Play<Value<'a>> {
        if deck.size() == 0 {
            return Err(Error::bad_input("the deck has run out").at(call.span).into());
        }
        let card = self.draw(1, deck)?;
        *deck = deck.without(&card);
        if self.throws.is_some() { self.lay_out(call, &card, &[]) } else { Ok(card.into()) }
    }

    #[inline(never)]
    pub(super) fn comprehension(&mut self, variable: VariableId, source: &'a Expr, body: &'a Expr) -> Play<Value<'a>> {
        let members = match &source.kind {
            ExprKind::Function(Function::Subsets { every_way }, arguments) => self.subsets(arguments, *every_way)?,
            _ => {
                let members = self.read(source)?;
                self.make_room(members.handful().size())?;
                members.handful().dice().cloned().map(Value::One).collect()
            }
        };
        let mut sets = Sets::new();
        for member in members {
            sets.extend(self.with(variable, member, body)?.handful().sets().iter().cloned());
        }
        Ok(Handful::new(sets).into())
    }

    fn subsets(&mut self, arguments: &'a [Expr], every_way: bool) -> Play<Vec<Value<'a>>> {
        let dice = self.read(&arguments[0])?;
        let size = arguments.get(1).map(|size| self.count(size, 0, "the size of a subset")).transpose()?;
        let mut subsets = vec![Handful::default()];
        let handful = dice.handful();
        // To count every way, each die is a kind of its own.
        let kinds = handful.sets().iter().flat_map(|(face, copies)| {
            let (kinds, copies) = if every_way { (*copies, 1) } else { (1, *copies) };
            (0..kinds).map(move |_| (face, copies))
        });
        for (face, copies) in kinds {
            self.spend(subsets.len() as u64)?;
            for mut subset in subsets.clone() {
                for _ in 0..size.map_or(copies, |size| (size - subset.size()).min(copies)) {
                    self.spend(8)?;
                    subset.add(face.clone());
                    subsets.push(subset.clone());
                }
            }
        }
        subsets.retain(|subset| size.is_none_or(|size| size == subset.size()));
        Ok(subsets.into_iter().map(Value::from).collect())
    }

    fn draw(&mut self, count: u64, deck: &Handful<'a>) -> Play<Handful<'a>> {
        let size = deck.size();
        if count > size {
            return Err(Error::bad_input(format!("this draws more cards than the {size} that there are")).into());
        }
        self.spend(count.saturating_mul(1 + deck.sets().len() as u64 / 8))?;
        let mut hand: Sets<'a> = deck.sets().iter().map(|(face, _)| (face.clone(), 0)).collect();
        for drawn in 0..count {
            let mut place = self.randomness.below(size - drawn)?;
            for ((_, held), (_, copies)) in hand.iter_mut().zip(deck.sets()) {
                let Some(further) = place.checked_sub(copies - *held) else {
                    *held += 1;
                    break;
                };
                place = further;
            }
        }
        Ok(Handful::new(hand))
    }

    #[inline(never)]
    fn of_handful(&mut self, function: Function, value: &Value<'a>, rest: &'a [Expr]) -> Play<Value<'a>> {
        use Function::*;
        let handful = &*value.handful();
        let or_zero = |set: Option<&(Face<'a>, u64)>| Value::One(set.map_or(Face::ZERO, |set| set.0.clone()));
        Ok(match function {
            Min => or_zero(handful.ranked()?.sets().first()),
            Max => or_zero(handful.ranked()?.sets().last()),
            Size => handful.size().into(),
            Read(reading) => read(reading, handful)?.into(),
            Highest => handful.end(End::Highest, self.count(&rest[0], 0, "the number of dice")?)?.into(),
            Lowest => handful.end(End::Lowest, self.count(&rest[0], 0, "the number of dice")?)?.into(),
            Nth => {
                let place = self.count(&rest[0], 1, "the place")?;
                or_zero(handful.end(End::Highest, place)?.sets().first().filter(|_| place <= handful.size()))
            }
            Without => handful.without(&self.read(&rest[0])?.handful()).into(),
            Product => {
                let mut product = Number::ONE;
                for (face, copies) in handful.sets() {
                    product = product
                        .apply(Operator::Multiply, &face.number()?.apply(Operator::Power, &(*copies).into())?)?;
                }
                product.into()
            }
            Beats => {
                let other = self.read(&rest[0])?;
                let other = other.handful();
                self.spend(handful.size().min(other.size()))?;
                let pairs = handful.ranked()?.dice().rev().zip(other.ranked()?.dice().rev());
                (pairs.filter(|(ours, theirs)| ours > theirs).count() as u64).into()
            }
            _ => unreachable!("{function:?} does not read a handful"),
        })
    }

    #[inline(never)]
    fn of_rolls(&mut self, function: Function, rolls: &Rolls<'a>, rest: &'a [Expr]) -> Play<Value<'a>> {
        let backwards = rolls.totals.iter().rev();
        Ok(match (function, rest) {
            (Function::Last, [count]) => {
                let count = self.count(count, 0, "the number of rolls")?.min(rolls.totals.len() as u64);
                self.spend(count)?;
                Handful::new(backwards.take(count as usize).map(|total| (total.clone(), 1)).collect()).into()
            }
            (Function::Streak, _) => {
                let streak = backwards.take_while(|total| Some(*total) == rolls.totals.last()).count() as u64;
                self.spend(streak)?;
                streak.into()
            }
            (Function::Ends, pattern) => {
                let start = rolls.totals.len().checked_sub(pattern.len());
                let mut alike = start.is_some();
                for (place, wanted) in pattern.iter().enumerate() {
                    let wanted = self.total(wanted)?.plain();
                    alike = alike && start.is_some_and(|start| rolls.totals[start + place] == wanted);
                }
                alike.into()
            }
            _ => rolls.latest[usize::from(function == Function::Previous)].clone().ok_or_else(|| {
                Error::bad_input("there is no previous roll after the first one").with_help("test `size(r) > 1` first")
            })?,
        })
    }
}

fn of_number<'a>(function: Function, number: Number) -> Value<'a> {
    let ceil = || number.negated().floor().negated();
    match function {
        Function::Abs => number.negated().max(number).into(),
        Function::Ceil => ceil().into(),
        Function::Truncate if number < Number::ZERO => ceil().into(),
        Function::Floor | Function::Truncate => number.floor().into(),
        Function::Round => number.plus(&Number::Small(1, 2)).floor().into(),
        _ => (number.is_odd() == Some(function == Function::Odd)).into(),
    }
}

fn read(reading: Reading, handful: &Handful<'_>) -> Result<u64> {
    let copies = handful.sets().iter().map(|set| set.1);
    Ok(match reading {
        Reading::Distinct => copies.count() as u64,
        Reading::LargestSet => copies.max().unwrap_or(0),
        Reading::Sets => copies.filter(|&copies| copies > 1).count() as u64,
        Reading::LongestStraight => longest_straight(handful)?,
        Reading::Sum | Reading::Size | Reading::Beats | Reading::Members => {
            unreachable!("it has a function of its own")
        }
    })
}

fn longest_straight(handful: &Handful<'_>) -> Result<u64> {
    let (mut longest, mut length, mut next) = (0, 0, None);
    for (face, _) in handful.sets() {
        let face = face.number()?;
        if face.is_whole() {
            length = if next.as_ref() == Some(&face) { length + 1 } else { 1 };
            longest = longest.max(length);
            next = Some(face.plus(&Number::ONE));
        }
    }
    Ok(longest)
}
