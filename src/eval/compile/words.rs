//! Works formulas out, one word at a time.

use super::code::{Binary, Formula, Site, Unary};
use super::run::{PutOff, Runner, Step, Stop, Words};
use super::word::{PUT_OFF, Word};
use crate::eval::model::{After, Flow, Halt, Value, World, add, negate};
use crate::syntax::tree::{Operator, RecipeId};

impl Runner<'_> {
    #[inline(always)]
    pub fn word(&mut self, formula: &Formula) -> Step<Word> {
        match formula {
            Formula::Word(word) => Ok(*word),
            Formula::Slot(slot) => Ok(self.slots[*slot]),
            _ => self.compound(formula),
        }
    }

    /// 0 for yes and 1 for no.
    #[inline]
    pub fn branch(&mut self, condition: &Formula) -> Step<usize> {
        match self.word(condition)? {
            Word::YES => Ok(0),
            Word::NO => Ok(1),
            _ => Err(Stop),
        }
    }

    fn compound(&mut self, formula: &Formula) -> Step<Word> {
        match formula {
            Formula::Word(_) | Formula::Slot(_) => unreachable!("these are no compounds"),
            Formula::Binary(binary, operands, site) => {
                let (a, b) = (self.word(&operands[0])?, self.word(&operands[1])?);
                binary.of(a, b).map_or_else(|| self.long_binary(*binary, a, b, *site), Ok)
            }
            Formula::Unary(unary, operand, site) => {
                let word = self.word(operand)?;
                unary.of(word).map_or_else(|| self.long_unary(*unary, word, *site), Ok)
            }
            Formula::If(parts) => {
                let branch = self.branch(&parts[0])?;
                self.word(&parts[1 + branch])
            }
            Formula::Let(slot, parts) => {
                self.slots[*slot] = self.word(&parts[0])?;
                self.word(&parts[1])
            }
            Formula::Apply(operands, site) => self.apply_to(operands, *site),
            Formula::Call(recipe, arguments) => self.call(*recipe, arguments),
        }
    }

    #[inline(never)]
    fn call(&mut self, recipe: RecipeId, arguments: &[Formula]) -> Step<Word> {
        let first = self.arguments.len();
        for argument in arguments {
            let word = self.word(argument)?;
            self.arguments.push(word);
        }
        let mut call =
            PutOff { recipe, arguments: first..self.arguments.len(), after: After::default(), reward: Word::ZERO };
        for &place in &self.interpreter.core().recipes[recipe].accumulators {
            let total = self.arguments[first + place];
            if total != Word::ZERO && self.lexicon.value(total).can_be_added() {
                self.arguments[first + place] = Word::ZERO;
                call = self.rewarded(call, total)?;
            }
        }
        Ok(self.put_off(call))
    }

    pub fn put_off(&mut self, call: PutOff) -> Word {
        self.put_off.push(call);
        Word::new(PUT_OFF, self.put_off.len() as i64 - 1)
    }

    #[inline(never)]
    fn long_unary(&mut self, unary: Unary, word: Word, site: Site) -> Step<Word> {
        if word.kind() != PUT_OFF {
            return self.apply(&[word], site, false);
        }
        let PutOff { after, reward, .. } = self.put_off[word.contents() as usize];
        let (after, reward) = match unary {
            Unary::Total => (Ok(after.totalled()), reward),
            Unary::Truth | Unary::Not => (after.tested(unary == Unary::Not), reward),
            Unary::Negate => (after.counted(true), self.negated(reward)?),
            Unary::Abs => unreachable!("its operand is no tail call"),
        };
        Ok(self.put_off(PutOff {
            after: after.or(Err(Stop))?,
            reward,
            ..self.put_off[word.contents() as usize].clone()
        }))
    }

    #[inline(never)]
    fn long_binary(&mut self, binary: Binary, a: Word, b: Word, site: Site) -> Step<Word> {
        let (call, reward) = match (a.kind(), b.kind()) {
            (PUT_OFF, _) => (a, b),
            (_, PUT_OFF) => (b, a),
            _ => return self.apply(&[a, b], site, true),
        };
        debug_assert!(matches!(binary, Binary::Arithmetic(Operator::Add)));
        let call = self.rewarded(self.put_off[call.contents() as usize].clone(), reward)?;
        Ok(self.put_off(call))
    }

    /// If that is an error, the code gives up, and the interpreter says so in its place.
    fn rewarded(&mut self, call: PutOff, more: Word) -> Step<PutOff> {
        let reward = match Binary::Arithmetic(Operator::Add).of(call.reward, more) {
            Some(sum) => sum,
            None => {
                let more = World::EMPTY.total(&self.lexicon.value(more)).or(Err(Stop))?;
                self.lexicon.word(&add(&self.lexicon.value(call.reward), &more).or(Err(Stop))?).ok_or(Stop)?
            }
        };
        Ok(PutOff { after: call.after.totalled().counted(false).or(Err(Stop))?, reward, ..call })
    }

    pub fn negated(&mut self, reward: Word) -> Step<Word> {
        let long = || self.lexicon.word(&negate(&self.lexicon.value(reward)).ok()?);
        Unary::Negate.of(reward).or_else(long).ok_or(Stop)
    }

    #[inline(never)]
    fn apply_to(&mut self, operands: &[Formula], site: Site) -> Step<Word> {
        let operands = operands.iter().map(|operand| self.word(operand)).collect::<Step<Words>>()?;
        self.apply(&operands, site, false)
    }

    fn apply(&mut self, operands: &[Word], site: Site, totalled: bool) -> Step<Word> {
        let (operation, known) = &self.operations[site];
        if let Some(&word) = known.get(operands) {
            return Ok(word);
        }
        let value = |word: &Word| match self.lexicon.value(*word) {
            value if totalled => World::EMPTY.total(&value),
            value => Ok(value),
        };
        let values = operands.iter().map(value).collect::<Flow<Vec<Value>>>();
        let result = values.and_then(|values| self.interpreter.apply(&operation.primitive, &values));
        let result = result.map_err(|halt| Halt::from(halt.into_error().at(operation.span)));
        let value = self.unless_halted(result)?;
        let word = self.lexicon.word(&value).ok_or(Stop)?;
        self.make_room(100);
        self.operations[site].1.insert(operands.into(), word);
        self.check().map(|()| word)
    }
}
