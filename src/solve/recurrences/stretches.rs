//! Follows a counter down through the stretches between the numbers that it is compared with. Each has a recurrence
//! of its own, and together their formulas are the pieces of one.

use std::cell::RefCell;
use std::cmp::Ordering;

use super::confirm::{Verdict, has_no_answer};
use super::{Deriver, Generic};
use crate::eval::model::{Call, Cases, Counter, Flow, Halt, Passage};
use crate::exact::Ratio;
use crate::support::error::{Cause, ErrorKind, no_formula};
use crate::symbolic::{Condition, Proviso, Root, Step, Style};

/// A stretch of at most so many values may be taken value by value.
const NARROW: i64 = 12;
const MOST_STRETCHES: usize = 64;
/// So often a stretch may be cut short at a value where its formula fails.
const MOST_CUTS: usize = 4;
/// A weight that vanishes within so many steps of the base is looked at, whether or not it is also divided by.
const NEAR: i64 = 64;

/// A call, and the argument that is taken for its counter.
pub struct Task<'a> {
    pub call: &'a Call,
    pub target: &'a Ratio,
    pub generic: Generic,
}

/// The whole numbers above `base` and up to `ceiling`.
#[derive(Clone)]
pub struct Stretch {
    pub base: Option<Ratio>,
    pub ceiling: Option<Ratio>,
}

/// A formula that holds in a stretch.
struct Piece {
    stretch: Stretch,
    formula: Cases,
}

impl Stretch {
    pub fn only(k: &Ratio) -> Stretch {
        Stretch { base: Some(k - Ratio::ONE), ceiling: Some(k.clone()) }
    }

    pub fn holds(&self, k: &Ratio) -> bool {
        k.is_whole() && self.base.as_ref().is_none_or(|it| it < k) && self.ceiling.as_ref().is_none_or(|it| k <= it)
    }

    pub fn width(&self) -> Option<i64> {
        (self.ceiling.as_ref()? - self.base.as_ref()?).as_i64()
    }

    fn is_narrow(&self) -> bool {
        self.width().is_some_and(|width| width <= NARROW)
    }
}

impl Task<'_> {
    /// The greatest value that is too low for the counter to start from, since symbols that count are not negative.
    fn floor(&self) -> Option<Ratio> {
        let rises = self.target.numerator().terms().iter().all(|term| term.1.is_empty() || term.0 > 0.into());
        let least =
            (rises && self.target.denominator().last_letter().is_none()).then(|| self.target.constant_term())?;
        Some(-&(-&least).floor()? - Ratio::ONE)
    }

    fn counter(&self, ceiling: Option<Ratio>) -> RefCell<Option<Counter>> {
        RefCell::new(Some(Counter { ceiling, ..Counter::new(self.generic.counter) }))
    }

    fn lies(&self, side: Ordering, k: &Ratio) -> Condition {
        Condition::new(&(self.target - k), side)
    }
}

fn base_of(counter: &RefCell<Option<Counter>>) -> Option<Ratio> {
    counter.borrow().as_ref()?.base.clone()
}

impl Deriver<'_> {
    /// The call's formula, for every start of its counter from which it comes to a base case.
    pub(super) fn piecewise(&self, task: &Task) -> Flow<Cases> {
        let (journal, floor, mut steps) = (&self.caller.interpreter.journal, task.floor(), Vec::new());
        let mut pieces = vec![self.piece(task, None, &mut steps)?];
        for count in 1.. {
            let above = pieces.last_mut().expect("there is a first piece");
            let Some(ceiling) = above.stretch.base.clone().filter(|base| Some(base) > floor.as_ref()) else { break };
            if count == MOST_STRETCHES {
                return Err(no_formula("its counter is compared with too many numbers").into());
            }
            let mut stretch = Stretch::only(&ceiling);
            match self.grounded(task, &ceiling)? {
                Some(found) => stretch.base = found.base.max(floor.clone()),
                // The first recurrence has started from this value, so it has an answer after all.
                None if count == 1 && !steps.is_empty() => {}
                // Only a base case has been found, and from below it the recipe may well climb to that.
                None if steps.is_empty() && self.recurs_from(task, &ceiling) => {
                    return Err(no_formula("its counter does not come down to a base case").into());
                }
                None => break,
            }
            if stretch.is_narrow() && self.covers(task, &stretch, &above.formula)? {
                above.stretch.base = stretch.base;
                continue;
            }
            let mut more = Vec::new();
            match (stretch.width() != Some(1)).then(|| self.piece(task, Some(ceiling.clone()), &mut more)) {
                Some(Ok(piece)) => pieces.push(piece),
                Some(Err(Halt::Fail(error))) if has_no_answer(error.kind()) && stretch.is_narrow() => {
                    self.single(task, &ceiling, &mut pieces, &mut steps)?;
                    continue;
                }
                Some(Err(halt)) => return Err(halt),
                None => self.single(task, &ceiling, &mut pieces, &mut steps)?,
            }
            if !more.is_empty() {
                let condition = task.lies(Ordering::Less, &ceiling);
                steps.push(Step::show("The recipe takes another course where:", |style| {
                    self.alphabet().print_condition(&condition, style)
                }));
                steps.append(&mut more);
            }
        }
        let lowest = pieces[pieces.len() - 1].stretch.base.clone().max(floor);
        journal.assume(match lowest {
            Some(base) => Proviso::count(task.target - base - Ratio::ONE),
            None => Proviso::whole(task.target.clone()),
        });
        journal.tell(Passage::Derivation(steps));
        if pieces.len() == 1 {
            return Ok(pieces.remove(0).formula);
        }
        self.combined(&Vec::from_iter(pieces.iter().map(|piece| &piece.formula)), &|values| {
            let choose = |above, (piece, value): (&Piece, &Ratio)| {
                let side = if piece.stretch.width() == Some(1) { Ordering::Equal } else { Ordering::Less };
                let ceiling = piece.stretch.ceiling.as_ref().expect("only the first piece has no ceiling");
                self.alphabet().choice(task.lies(side, ceiling), value.clone(), above)
            };
            Some(pieces.iter().zip(values).skip(1).fold(values[0].clone(), choose))
        })
    }

    fn recurs_from(&self, task: &Task, k: &Ratio) -> bool {
        let counter = task.counter(Some(k.clone()));
        let (probe, _) = self.caller.interpreter.journal.apart(|| self.step_of(&task.generic, &counter, vec![]));
        matches!(probe, Err(Halt::Fail(error)) if error.wants_numbers())
    }

    /// The stretch that ends at `ceiling`, unless the counter would fall from there for ever.
    fn grounded(&self, task: &Task, ceiling: &Ratio) -> Flow<Option<Stretch>> {
        let (mut first, mut next) = (None, Some(ceiling.clone()));
        while next.is_some() {
            let counter = task.counter(next.clone());
            let (probe, _) = self.caller.interpreter.journal.apart(|| self.step_of(&task.generic, &counter, vec![]));
            first.get_or_insert(Stretch { base: base_of(&counter), ceiling: next });
            next = match probe {
                Err(Halt::Fail(error)) if error.cause() == Some(Cause::Symbol) => return Ok(first),
                Err(Halt::Fail(error)) if error.kind() == ErrorKind::NoAnswer => base_of(&counter),
                Err(Halt::Fail(error)) if error.kind() == ErrorKind::BadInput => None,
                Err(Halt::Fail(error)) if has_no_answer(error.kind()) => return Ok(first),
                probe => return probe.map(|_| first),
            };
        }
        Ok(None)
    }

    /// The formula for the stretch that ends at `ceiling`. Only a recurrence has steps.
    fn piece(&self, task: &Task, ceiling: Option<Ratio>, steps: &mut Vec<Step>) -> Flow<Piece> {
        let (Task { generic, target, .. }, journal) = (task, &self.caller.interpreter.journal);
        let (counter, mut cuts) = (task.counter(ceiling.clone()), 0);
        // This runs only as far as the first call, and so finds the base case.
        let (probe, _) = journal.apart(|| self.step_of(generic, &counter, vec![]));
        let recurs = probe.is_err();
        if base_of(&counter).is_none() {
            probe?;
        }
        while cuts <= MOST_CUTS && (ceiling.is_none() || base_of(&counter) < ceiling) {
            let (base, mut told) = (base_of(&counter), Vec::new());
            let (formula, findings) = journal.apart(|| match base.as_ref().filter(|_| recurs) {
                Some(base) => self.solve_from(generic, &counter, base, target, &mut told),
                None => self.combined(&[&self.step_of(generic, &counter, vec![])?], &|values| {
                    self.alphabet().substitute(&values[0], generic.counter, target)
                }),
            });
            if base_of(&counter) != base {
                continue;
            }
            let (formula, stretch) = (formula?, Stretch { base: base.max(task.floor()), ceiling: ceiling.clone() });
            self.insist_on_known_zeros(task, findings.provisos.iter())?;
            let suspects = self.suspects(task, &stretch, findings.provisos.iter());
            match journal.apart(|| self.confirm(task, &stretch, &suspects, &formula)).0? {
                Verdict::Agrees(step) => steps.extend(told.into_iter().chain(step.filter(|_| recurs))),
                Verdict::Differs(k) => {
                    for counter in counter.borrow_mut().iter_mut() {
                        counter.base = Some(k.clone());
                    }
                    cuts += 1;
                    continue;
                }
            }
            let last = match &ceiling {
                Some(top) => self.alphabet().choice(task.lies(Ordering::Less, top), (*target).clone(), top.clone()),
                None => (*target).clone(),
            };
            let first = base_of(&counter).map_or_else(|| last.clone(), |base| base + Ratio::ONE);
            for mut proviso in findings.provisos {
                proviso.over.push((generic.counter, first.clone(), last.clone()));
                journal.assume(proviso);
            }
            return Ok(Piece { stretch: Stretch { base: base_of(&counter), ceiling }, formula });
        }
        Err(no_formula("the recurrence does not hold for small values").into())
    }

    /// A factor of both a weight and a divisor may have cancelled, so each of its zeros must be among the suspects.
    fn insist_on_known_zeros<'p>(&self, task: &Task, provisos: impl Iterator<Item = &'p Proviso> + Clone) -> Flow<()> {
        let (alphabet, counter) = (self.alphabet(), task.generic.counter);
        for divisor in provisos.clone().filter(|it| it.is_divisor()) {
            for weight in provisos.clone().filter(|it| !it.is_divisor()) {
                let shared = divisor.value.numerator().gcd(weight.value.numerator());
                let moves = |root: &Root| root.symbol == counter && !root.value.is_number();
                if alphabet.depends_on(&shared.clone().into(), counter)
                    && (alphabet.may_hide_a_root(&shared) || alphabet.roots(&shared).iter().any(moves))
                {
                    return Err(no_formula("it divides by a weight, whose zeros cannot be found").into());
                }
            }
        }
        Ok(())
    }

    /// Where a weight vanishes its branch is not taken, but a division in that branch may have cancelled the weight.
    fn suspects<'p>(&self, task: &Task, stretch: &Stretch, provisos: impl Iterator<Item = &'p Proviso>) -> Vec<Ratio> {
        let (mut vanishing, mut dividing) = (Vec::new(), Vec::new());
        for proviso in provisos {
            let roots = self.alphabet().roots(proviso.value.numerator()).into_iter();
            let roots = roots.filter(|root| root.symbol == task.generic.counter).map(|root| root.value);
            if proviso.is_divisor() { dividing.extend(roots) } else { vanishing.extend(roots) }
        }
        let near = stretch.base.clone().unwrap_or(Ratio::ZERO) + Ratio::whole(NEAR);
        vanishing.retain(|k| stretch.holds(k) && (*k <= near || dividing.contains(k)));
        vanishing
    }

    /// Adds the value `k`, just below the last piece: to that piece if it is right there, or else as a new one.
    fn single(&self, task: &Task, k: &Ratio, pieces: &mut Vec<Piece>, steps: &mut Vec<Step>) -> Flow<()> {
        let (above, stretch) = (pieces.last_mut().expect("there is a first piece"), Stretch::only(k));
        if self.covers(task, &stretch, &above.formula)? {
            above.stretch.base = stretch.base;
            return Ok(());
        }
        // A symbol that can have only one value here is given it, since it may cancel otherwise.
        let formula = match &self.settings(task, &stretch, &[])?[..] {
            [only] if only.values.len() == 1 => self.numeric(task, only)?,
            _ => self.fork(None, &RefCell::default(), &|inner| inner.totals_of(&task.generic.at(k.clone())))?,
        };
        let place = self.alphabet().print_condition(&task.lies(Ordering::Equal, k), Style::Ascii);
        steps.push(Step::say(format!("That does not hold at {place}, where the numeric solver gives the value.")));
        pieces.push(Piece { stretch, formula });
        Ok(())
    }
}
