//! A symbol as a number of dice, or as the bound for a total that has none, by generating functions.
//!
//! Let it be n with chance (1 - z) z^n. That is a run, which the interpreter follows with its trackers, and each of
//! its answers is (1 - z) times the generating function of the answers for each n.

use std::cell::RefCell;

use super::law::{self, Law, Laws, Measure};
use super::path::Path;
use super::{Break, Traced, stuck};
use crate::dice::Face;
use crate::eval::core::{Node, Want};
use crate::eval::model::{Halt, World};
use crate::exact::{Letter, Ratio};
use crate::support::error::{Error, no_formula};
use crate::symbolic::{Step, Style};

/// An explanation shows so many generating functions.
const MOST_SHOWN: usize = 3;

impl Path<'_> {
    /// The side of a comparison that is a formula in symbols, where the other is rolled.
    pub fn bound_of<'n>(&self, node: &'n Node) -> Option<&'n Node> {
        node.ordering().filter(|_| node.is_random)?;
        let bound = node.parts.iter().find(|part| !part.is_random && part.free.is_empty() && !part.recurs)?;
        let cases = self.scope.tracer.interpreter.eval(bound, &World::EMPTY).ok()?;
        cases.only()?.value.as_number().filter(|number| !number.is_number()).map(|_| bound)
    }

    pub fn by_generating_function(&mut self, node: &Node, sites: &[&Node]) -> Traced<Laws> {
        let (scope, interpreter) = (self.inner(), self.scope.tracer.interpreter);
        let (tracer, mut counts) = (scope.tracer, Vec::<(usize, Letter, Ratio)>::new());
        for (site, number) in sites.iter().zip(0..) {
            let count = self.bound_of(site).unwrap_or(&site.parts[0]);
            if count.is_random || count.free.iter().any(|free| !node.uses(*free)) {
                return Err(stuck("this number is both rolled and a formula").at(count.span));
            }
            let cases = interpreter.eval(count, &World::EMPTY).map_err(Halt::into_error)?;
            counts.push((count.id, tracer.letter("z", number), cases.rows[0].0.value.amount()?.constant));
        }
        // An inlined recipe stands there as often as it is called, and each time needs a z of its own.
        let unused = RefCell::new(counts.clone());
        let geometric = |id: usize| {
            let place = unused.borrow().iter().position(|count| count.0 == id)?;
            Some(Face::Number(Ratio::letter(unused.borrow_mut().remove(place).1)))
        };
        let cases = interpreter.eval_wanted(Want::Total, &node.with_geometric_counts(&geometric), &World::EMPTY);
        let (law, _) =
            interpreter.journal.apart(|| law::of_cases(interpreter, cases?, Want::Total, tracer.order.get()));
        let law = law.map_err(|halt| match halt.into_error() {
            error if error.is_unanswerable() || error.is_beyond_exact() => {
                stuck("what this keeps track of grows with the symbol")
            }
            error => error.into(),
        })?;
        let (index, mut told) = (tracer.letter("j", scope.depth), Vec::new());
        let function = |value: &Ratio, z: Letter| value / (Ratio::ONE - Ratio::letter(z));
        if let [(_, z, count)] = &counts[..] {
            let (alphabet, z) = (tracer.alphabet(), *z);
            let [count, name] = [count, &Ratio::letter(z)].map(|it| alphabet.print(it, Style::Ascii));
            told.push(Step::say(format!(
                "Each further roll takes the same step. So the answer is the coefficient of {name}^({count}) in:"
            )));
            for (measure, value) in law.iter().rev().filter(|it| *it.0 != Measure::Power(0)).take(MOST_SHOWN) {
                let line = |style: Style| {
                    format!("{}{}", alphabet.print(&function(value, z), style), style.name(&format!(" for {measure}")))
                };
                told.push(Step::show("", line));
            }
            told.push(Step::say("Each root below the line gives a power, times a polynomial if it is repeated."));
        }
        tracer.tell(&scope, told);
        tracer.has_sizes.set(true);

        // The first count's series are the same on every path.
        let series = |law: &Law, z: Letter| {
            let of = |value| tracer.alphabet().series(&function(value, z), z, index, interpreter.context);
            let all =
                law.values().map(|value| of(value)?.ok_or_else(|| stuck("its generating function is too involved")));
            all.collect::<Traced<Vec<_>>>()
        };
        let first = series(&law, counts[0].1)?;
        // A power of a chance can lose some of its exponent, and so a pole, where the count is known to be above that.
        let has_chances =
            law.values().any(|value| value.letters().into_iter().any(|it| tracer.alphabet().is_continuous(it)));
        let spare = if has_chances { 3 } else { 0 };
        let cells = scope.cells(&mut |path| {
            let mut law = law.clone();
            for (place, (_, z, count)) in counts.iter().enumerate() {
                let later = if place > 0 { series(&law, *z)? } else { Vec::new() };
                let all = if place > 0 { &later } else { &first };
                if !path.is_whole(count)? || !path.is_natural(count)? {
                    let is_bound = path.bound_of(sites[place]).is_some();
                    let error = Error::bad_input("the number of dice must be a whole number, 0 or more");
                    return Err(Break::Fail(if is_bound {
                        no_formula("this bound can be negative, or not whole")
                    } else {
                        error
                    }));
                }
                let head = all.iter().map(|series| series.head.len() as u64).max().unwrap_or(0) + spare;
                let count =
                    if path.is_natural(&(count - Ratio::from(head)))? { count.clone() } else { path.exactly(count)? };
                for (value, series) in law.values_mut().zip(all) {
                    *value = match count.as_i64().and_then(|count| series.head.get(count as usize)) {
                        Some(early) => early.clone(),
                        None => tracer.substitute(&series.formula, index, &count)?,
                    };
                }
            }
            Ok(law)
        });
        Ok(cells?.into())
    }
}
