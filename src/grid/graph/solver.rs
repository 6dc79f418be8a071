//! The answers about a graph. Each is put together from those of its blocks.

use std::ops::RangeInclusive;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint};

use super::blocks::{Block, Pieces, pieces};
use super::reduce::Reduced;
use super::{Graph, arrows, cuts, joining, order, reaching};
use crate::exact::Fraction;
use crate::exact::gcd::Denominator;
use crate::grid::automaton::{Automaton, Size};
use crate::grid::build::Build;
use crate::grid::counts::{counts, expand};
use crate::grid::forecast::Demand;
use crate::grid::importance::Importance;
use crate::grid::lanes::Float;
use crate::grid::numbering::{LOST, WON};
use crate::grid::recovery::{Recovery, lanes_for};
use crate::grid::rounds::residues_swept;
use crate::grid::sweep::{Ending, run_all};
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// The states of a graph, as a share of its order's cost, that the sparsest networks come to.
const LEAST_SHARE: f64 = 0.03;
/// A block this small is swept sooner than sent to another machine.
const MOST_UNSHARED_PARTS: usize = 30;

/// A graph, and what may be spent on it.
pub(crate) struct GraphSolver<'a> {
    pub graph: &'a Graph,
    /// Of each part. Those without one work with chance p.
    pub chances: &'a [Option<Fraction>],
    /// In seconds of one core.
    pub max_work: f64,
    pub context: &'a Context,
}

#[derive(PartialEq, Eq, Hash)]
struct AutomatonOf(Graph);

type Bounds = RangeInclusive<Fraction>;
/// At each value of p, the chance of each part.
type Points = Vec<Vec<Fraction>>;

/// At each point, the factors of a graph's chance: its vital parts, and what `solve` makes of each block.
fn by_blocks<T>(
    graph: &Graph,
    points: &[Vec<Fraction>],
    known: &impl Fn(Fraction) -> T,
    solve: &impl Fn(&Graph, Points) -> Result<Vec<Vec<T>>>,
) -> Result<Vec<Vec<T>>> {
    let Some(Pieces { vital, blocks }) = pieces(graph) else {
        return Ok(points.iter().map(|_| vec![known(0.into())]).collect());
    };
    let of = |parts: &[usize]| {
        Points::from_iter(points.iter().map(|all| parts.iter().map(|&part| all[part].clone()).collect()))
    };
    let mut factors = Vec::from_iter(of(&vital).into_iter().map(|own| Vec::from_iter(own.into_iter().map(known))));
    for block in blocks {
        for (factors, own) in factors.iter_mut().zip(solve(&block.graph, of(&block.parts))?) {
            factors.extend(own);
        }
    }
    Ok(factors)
}

/// The outcomes of parts with these chances, as a number of equal cases.
fn cases<'a>(chances: impl IntoIterator<Item = &'a Fraction>) -> BigUint {
    chances.into_iter().map(|chance| chance.denominator().magnitude()).product()
}

/// In pairs, so that the numbers grow long only at the end.
fn product(factors: &[Fraction]) -> Fraction {
    match factors {
        [] => 1.into(),
        [only] => only.clone(),
        _ => product(&factors[..factors.len() / 2]) * product(&factors[factors.len() / 2..]),
    }
}

/// A bound on a product of chances, with few more binary places than a float can have. Each is rounded down, and then
/// raised by so many units.
fn rounded_product(factors: &[Fraction], units: u8) -> Fraction {
    const PLACES: u64 = 1200;
    let exact = match factors.split_at(factors.len() / 2) {
        ([], _) => product(factors),
        (first, second) => rounded_product(first, units) * rounded_product(second, units),
    };
    if exact.denominator().bits() < 2 * PLACES {
        return exact;
    }
    Fraction::new((exact.numerator() << PLACES) / exact.denominator() + units, BigInt::from(1) << PLACES).min(1.into())
}

impl GraphSolver<'_> {
    /// The automaton of a block, once it is clear that `demand` can be met. Each of its parts is a kind of gate.
    fn automaton(&self, graph: &Graph, demand: Demand) -> Result<Arc<Automaton>> {
        let context = self.context;
        let automaton = context.memo(AutomatonOf(graph.clone()), || {
            let order = order::narrow(graph, order::GROWTH, context)?;
            let too_dense = || Error::limit("this network is too densely linked to solve in any amount of memory");
            let admission = demand.admission("this network", self.max_work, context);
            let admit = |least: f64| {
                admission.admit(Size { breadth: least / graph.parts() as f64, stored: least, visited: least })
            };
            if graph.source.is_some() {
                let order = match reaching::downstream(graph).filter(|it| it.cost < order.cost) {
                    Some(order) => admit(order.cost * LEAST_SHARE).map(|()| order)?,
                    None if order.cost.is_finite() => {
                        admit((order.cost * LEAST_SHARE).max(order::fewest_states(graph, &order.nodes)))?;
                        // The forecast counts on the least, but the search has to reckon with the worst.
                        order::narrow(graph, order::GROWTH_WITH_ARROWS, context)?
                    }
                    None => order,
                };
                let gates = order
                    .cost
                    .is_finite()
                    .then(|| reaching::gates(graph, &order.nodes))
                    .flatten()
                    .ok_or_else(too_dense)?;
                return reaching::automaton(&gates, &admission, context);
            }
            let gates =
                order.cost.is_finite().then(|| joining::gates(graph, &order.nodes)).flatten().ok_or_else(too_dense)?;
            admit((order.cost * LEAST_SHARE).max(order::fewest_states(graph, &order.nodes)))?;
            let parts = Vec::from_iter(gates.iter().map(|gate| gate.part));
            Automaton::of_steps(&gates, &parts, &admission, context)
        })?;
        demand.within("this network", automaton.size(), self.max_work)?;
        Ok(automaton)
    }

    fn build<'b>(&'b self, graph: &'b Graph, demand: Demand) -> Result<Build<'b>> {
        let name = Some(graph).filter(|graph| graph.parts() > MOST_UNSHARED_PARTS);
        Build::new(name, graph.parts(), self.context, move || self.automaton(graph, demand))
    }

    fn at(&self, parts: &[usize], p: &Fraction) -> Vec<Fraction> {
        parts.iter().map(|&part| self.chances[part].as_ref().unwrap_or(p).clone()).collect()
    }

    /// For each p, the factors of the chance. `solve` finds a core's, given the chances of its parts at each p.
    fn factors<T>(
        &self,
        ps: &[Fraction],
        known: impl Fn(Fraction) -> T,
        solve: impl Fn(&Graph, &[Vec<Fraction>]) -> Result<Vec<T>>,
    ) -> Result<Vec<Vec<T>>> {
        self.context.reserve(200 * (ps.len() * self.graph.parts()) as u128, "this network at so many values of p")?;
        let parts = Vec::from_iter(0..self.graph.parts());
        let points = Vec::from_iter(ps.iter().map(|p| self.at(&parts, p)));
        by_blocks(self.graph, &points, &known, &|block, points| {
            if block.one_way.is_empty() {
                return self.reduced(block, &points, &known, &solve);
            }
            let simplify = |chances: &Vec<Fraction>| arrows::simplified(block, chances, self.context);
            let (simple, mut factors) = (points.iter().map(simplify).collect::<Result<Vec<_>>>()?, Vec::new());
            // Which way an arrow points may depend on p.
            for alike in simple.chunk_by(|a, b| a.0 == b.0) {
                let points = Vec::from_iter(alike.iter().map(|it| it.1.clone()));
                let reduced = |block: &Graph, points: Points| self.reduced(block, &points, &known, &solve);
                factors.extend(by_blocks(&alike[0].0, &points, &known, &reduced)?);
            }
            Ok(factors)
        })
    }

    /// The factors of one block's chance: those that merging takes out, and that of its core.
    fn reduced<T>(
        &self,
        block: &Graph,
        points: &[Vec<Fraction>],
        known: &impl Fn(Fraction) -> T,
        solve: &impl Fn(&Graph, &[Vec<Fraction>]) -> Result<Vec<T>>,
    ) -> Result<Vec<Vec<T>>> {
        let (reduced, mut factors, mut cores) = (Reduced::new(block), Vec::new(), Vec::new());
        for chances in points {
            let [merged, core] = reduced.chances(chances.clone(), self.context)?;
            factors.push(Vec::from_iter(merged.into_iter().map(known)));
            cores.push(core);
        }
        let solved = match reduced.core.parts.len() {
            1 => cores.into_iter().flatten().map(known).collect(),
            _ => solve(&reduced.core.graph, &cores)?,
        };
        for (factors, factor) in factors.iter_mut().zip(solved) {
            factors.push(factor);
        }
        Ok(factors)
    }

    pub fn chances(&self, ps: &[Fraction]) -> Result<Vec<Fraction>> {
        let factors = self.factors(ps, |factor| factor, |core, points| self.exactly(core, points))?;
        Ok(factors.iter().map(|factors| product(factors)).collect())
    }

    fn exactly(&self, graph: &Graph, points: &[Vec<Fraction>]) -> Result<Vec<Fraction>> {
        let wholes = Vec::from_iter(points.iter().map(cases));
        let demand = Demand::of::<u32>(wholes.iter().map(lanes_for).sum(), 1, 2);
        let build = self.build(graph, demand)?;
        let recovery = |(chances, whole): (&Vec<Fraction>, _)| Recovery::new(chances, whole, 1, self.context);
        let recoveries: Vec<_> = points.iter().zip(wholes).map(recovery).collect::<Result<_>>()?;
        Recovery::all(&recoveries, &build)
    }

    /// Proven bounds on the chances, from floating point. They are as tight near 1 as near 0.
    pub fn bounds(&self, ps: &[Fraction]) -> Result<Vec<Bounds>> {
        let roughly = |graph: &Graph, points: &[Vec<Fraction>]| {
            let automaton = self.automaton(graph, Demand::of::<f64>(points.len() as f64, 2, 2))?;
            let lanes = Vec::from_iter(points.iter().flatten().map(Float::new));
            let ending = |state| run_all(&automaton, &Ending(&automaton, state), &lanes, self.context);
            let (one, enclose) = (Fraction::from(1), |value| Float::bounds(value, automaton.layers.len()).into_inner());
            let both = |(won, lost)| {
                let (won, lost) = (enclose(won), enclose(lost));
                won.0.max(&one - lost.1)..=won.1.min(&one - lost.0)
            };
            Ok(ending(WON)?.into_iter().zip(ending(LOST)?).map(both).collect())
        };
        let multiplied = |factors: Vec<Bounds>| {
            let (lows, highs): (Vec<_>, Vec<_>) = factors.into_iter().map(Bounds::into_inner).unzip();
            rounded_product(&lows, 0)..=rounded_product(&highs, 1)
        };
        Ok(self.factors(ps, |factor| factor.clone()..=factor, roughly)?.into_iter().map(multiplied).collect())
    }

    /// For each part, the chance with it working less the chance with it failed.
    pub fn importance(&self, p: &Fraction) -> Result<Vec<Fraction>> {
        let mut importance = vec![Fraction::from(0); self.graph.parts()];
        let Some(Pieces { vital, blocks }) = pieces(self.graph) else { return Ok(importance) };
        // Each piece's chance, and the importance of its parts to it.
        let mut pieces = Vec::new();
        for (&part, chance) in vital.iter().zip(self.at(&vital, p)) {
            pieces.push((chance, vec![(part, Fraction::from(1))]));
        }
        for Block { graph, parts } in blocks {
            let chances = self.at(&parts, p);
            let (whole, held) = (cases(&chances), Importance::layers_held(parts.len()));
            self.context
                .reserve((lanes_for(&whole) * 12.0) as u128 * parts.len() as u128, "the importance of every link")?;
            let build = self.build(&graph, Demand::of::<u32>(lanes_for(&whole), Importance::SWEEPS + 1, held))?;
            let recovery = Recovery::new(&chances, whole, 1, self.context)?;
            let within = parts.iter().copied().zip(recovery.importance(parts.len(), &build)?).collect();
            pieces.push((Recovery::all(&[recovery], &build)?.remove(0), within));
        }
        // A part matters only where all the other pieces work.
        let working = Vec::from_iter(pieces.iter().map(|piece| piece.0.clone()).filter(|chance| !chance.is_zero()));
        let (all, broken) = (product(&working), pieces.len() - working.len());
        self.context.reserve(
            u128::from(all.denominator().bits() / 4) * importance.len() as u128,
            "the importance of every link",
        )?;
        for (chance, within) in pieces.into_iter().filter(|piece| broken == usize::from(piece.0.is_zero())) {
            self.context.check()?;
            let others = if chance.is_zero() { all.clone() } else { &all / chance };
            for (part, own) in within {
                importance[part] = own * &others;
            }
        }
        Ok(importance)
    }

    /// So many of the likeliest minimal sets of parts whose failure parts the terminals, each with its chance.
    pub fn cuts(&self, p: &Fraction, most: usize) -> Result<Vec<(Vec<usize>, Fraction)>> {
        let Some(Pieces { vital, blocks }) = pieces(self.graph) else { return Ok(Vec::new()) };
        let failures = |parts: &[usize]| Vec::from_iter(self.at(parts, p).into_iter().map(|it| Fraction::from(1) - it));
        let mut found = Vec::from_iter(vital.iter().map(|&part| vec![part]).zip(failures(&vital)));
        for Block { graph, parts } in blocks {
            let automaton = self.automaton(&graph, Demand::of::<f64>(1.0, 2, 2))?;
            for (cut, chance) in cuts::likeliest(&automaton, &failures(&parts), most, self.context)? {
                let mut cut = Vec::from_iter(cut.into_iter().map(|own| parts[own]));
                cut.sort_unstable();
                found.push((cut, chance));
            }
        }
        found.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| (a.0.len(), &a.0).cmp(&(b.0.len(), &b.0))));
        found.truncate(most);
        Ok(found)
    }

    /// For each number of working parts among those that follow p, the ways to be joined, and what to divide those by.
    /// The other parts weigh each way by their chances.
    pub fn counts(&self) -> Result<(Vec<BigUint>, BigUint)> {
        let free = self.chances.iter().filter(|chance| chance.is_none()).count();
        self.context.reserve((free * self.graph.parts() / 4) as u128, "counting this network")?;
        let Some(Pieces { vital, blocks }) = pieces(self.graph) else {
            return Ok((vec![BigUint::ZERO; free + 1], 1_u8.into()));
        };
        let fixed = product(&Vec::from_iter(vital.iter().filter_map(|&part| self.chances[part].clone())));
        let mut ways = vec![fixed.numerator().magnitude().clone()];
        let mut whole = fixed.denominator().magnitude().clone();
        let needed = vital.iter().filter(|&&part| self.chances[part].is_none()).count();
        for Block { graph, parts } in blocks {
            let chances = Vec::from_iter(parts.iter().map(|&part| self.chances[part].clone()));
            let gates = chances.iter().filter(|chance| chance.is_none()).count();
            let cases = cases(chances.iter().flatten());
            let lanes = residues_swept(gates, &(0..gates + 1)) + gates as f64 * lanes_for(&cases);
            let build = self.build(&graph, Demand::of::<u32>(lanes, 1, 2))?;
            ways = self.convolved(&ways, &counts(&build, &chances, (gates, &cases), 0..gates + 1)?)?;
            whole *= cases;
        }
        ways.splice(..0, vec![BigUint::ZERO; needed]);
        // The parts that cannot matter are free to work or not.
        while ways.len() <= free {
            ways = self.convolved(&[1_u8.into(), 1_u8.into()], &ways)?;
        }
        Ok((ways, whole))
    }

    fn convolved(&self, first: &[BigUint], second: &[BigUint]) -> Result<Vec<BigUint>> {
        let mut sums = vec![BigUint::ZERO; first.len() + second.len() - 1];
        for (shift, factor) in first.iter().enumerate() {
            self.context.check()?;
            for (sum, other) in sums[shift..].iter_mut().zip(second) {
                *sum += factor * other;
            }
        }
        Ok(sums)
    }

    /// The coefficients of the chance as a polynomial in p, rising.
    pub fn coefficients(&self) -> Result<Vec<Fraction>> {
        let (counts, whole) = self.counts()?;
        let whole = Denominator::new(whole);
        Ok(expand(counts.iter(), self.context)?.iter().map(|sum| Fraction::over(sum, &whole)).collect())
    }
}
