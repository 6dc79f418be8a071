//! The general solver: weight flows from the start through the components in order, and out of the exits.

use super::eliminate::{Equation, Factors, Ratios, eliminate};
use super::flat::Flat;
use super::lift::Lifting;
use super::machine::{Edge, Machine, Next};
use crate::exact::{Map, Mass, Ratio};
use crate::support::context::{Context, Footprint};
use crate::support::error::{Error, Result};

/// Up to this many states, fractions stay short enough that plain elimination beats lifting.
const SMALL_CYCLE: usize = 12;

/// For each set of columns, as a bit mask: the sum over paths of their weight times the product of those totals.
type Moments = Vec<Mass>;

impl Machine {
    /// The weight of the paths to each exit. Every state must lead to one.
    pub fn masses(&self, context: &Context) -> Result<Vec<Mass>> {
        Ok(self.flow(1, context)?.into_iter().map(|mut moments| moments.remove(0)).collect())
    }

    /// The weight of all paths.
    pub fn mass(&self, context: &Context) -> Result<Ratio> {
        Ok(self.masses(context)?.iter().map(Mass::reduced).sum())
    }

    /// For each set of columns, as a bit mask, the mean of the product of their totals. There is one exit.
    pub fn means(&self, context: &Context) -> Result<Vec<Ratio>> {
        let moments = self.flow(1 << self.columns, context)?.remove(0);
        let mass = moments[0].reduced();
        Ok(moments.iter().map(|moment| moment.reduced() / &mass).collect())
    }

    fn flow(&self, sets: usize, context: &Context) -> Result<Vec<Moments>> {
        if context.takes_shortcuts()
            && let Some(flat) = Flat::of(self)
            && let Some(by_set) = flat.flow(sets, context)?
        {
            return Ok((0..self.exits)
                .map(|exit| by_set.iter().map(|masses| masses[exit].clone()).collect())
                .collect());
        }
        let (components, nothing) = (self.components(), vec![Mass::ZERO; sets]);
        if context.takes_shortcuts()
            && let Some(order) = self.stairs(&components)
        {
            return self.descend(&order, sets, context);
        }
        // Only states that have been reached and not yet left hold numbers.
        let (mut arrived, mut exits) = (vec![Moments::new(); self.states.len()], vec![nothing.clone(); self.exits]);
        arrived[0] = nothing.clone();
        arrived[0][0] = Mass::ONE;
        let (mut done, mut reached, lease) = (0, self.exits + 1, context.lease());
        for component in components.iter().rev() {
            // The later the state, the longer its numbers.
            let latest = arrived[component[0]].last().map(|mass| (&mass.numerator, &mass.denominator));
            lease.set((sets * (reached.max(done) - done + component.len())) as u64 * latest.footprint());
            context.check()?;
            if (done + component.len()) / 1024 > done / 1024 {
                context.progress("solving the chain", done as u64, Some(self.states.len() as u64));
            }
            done += component.len();
            let is_inside =
                |edge: &Edge| matches!(edge.to, Next::State(to) if components.of[to] == components.of[component[0]]);
            let mut visits: Vec<Moments> = component.iter().map(|&state| std::mem::take(&mut arrived[state])).collect();
            for moments in &mut visits {
                moments.resize(sets, Mass::ZERO);
            }
            if self.states[component[0]].iter().any(is_inside) {
                self.circulate(component, &mut visits, context)?;
            }
            for (&state, moments) in component.iter().zip(visits) {
                for edge in self.states[state].iter().filter(|edge| !is_inside(edge)) {
                    let target = match edge.to {
                        Next::State(state) => &mut arrived[state],
                        Next::Exit(exit) => &mut exits[exit],
                    };
                    reached += usize::from(target.is_empty());
                    target.resize(sets, Mass::ZERO);
                    for (set, sum) in target.iter_mut().enumerate() {
                        sum.add(moments[set].times(&edge.chance));
                        sum.add(gained(&moments, set, edge));
                    }
                }
            }
        }
        Ok(exits)
    }

    /// Turns the first arrivals at a component's states into all visits.
    fn circulate(&self, component: &[usize], visits: &mut [Moments], context: &Context) -> Result<()> {
        let places: Map<Next<usize, usize>, usize> =
            component.iter().map(|&state| Next::State(state)).zip(0..).collect();
        let edges =
            component.iter().enumerate().flat_map(|(i, &state)| self.states[state].iter().map(move |edge| (i, edge)));
        let inside: Vec<(usize, usize, &Edge)> =
            edges.filter_map(|(i, edge)| Some((i, *places.get(&edge.to)?, edge))).collect();
        let mut rows = vec![Equation { own: Ratio::ONE, others: Vec::new() }; component.len()];
        for &(i, j, edge) in &inside {
            let Equation { own, others } = &mut rows[j];
            match others.last_mut() {
                _ if i == j => *own = &*own - &edge.chance,
                Some((last, sum)) if *last == i => *sum += &edge.chance,
                _ => others.push((i, edge.chance.clone())),
            }
        }
        let numeric =
            inside.iter().all(|edge| edge.2.chance.is_number()) && visits.iter().flatten().all(Mass::is_number);
        let cycle =
            Cycle::new(rows, numeric && inside.iter().flat_map(|edge| &edge.2.effect).all(Ratio::is_number), context)?;
        for set in 0..visits[0].len() {
            let mut inflow: Vec<Mass> = visits.iter().map(|moments| moments[set].clone()).collect();
            for &(i, j, edge) in &inside {
                inflow[j].add(gained(&visits[i], set, edge));
            }
            let solution = cycle.solve(inflow, context)?;
            for (moments, mass) in visits.iter_mut().zip(solution) {
                moments[set] = mass;
            }
        }
        Ok(())
    }
}

/// What an edge's gains add to the moment of `set`: the terms of the product of (total + gain) that hold a gain.
fn gained(moments: &[Mass], set: usize, edge: &Edge) -> Mass {
    let mut sum = Mass::ZERO;
    for before in (0..set).filter(|before| before & !set == 0) {
        let gains = edge.effect.iter().enumerate().filter(|(column, _)| (set ^ before) >> column & 1 == 1);
        sum.add(moments[before].times(&gains.fold(edge.chance.clone(), |product, (_, gain)| product * gain)));
    }
    sum
}

pub(super) enum Cycle {
    Eliminated(Factors<Ratio>),
    Lifted(Lifting),
}

impl Cycle {
    pub fn solve(&self, inflow: Vec<Mass>, context: &Context) -> Result<Vec<Mass>> {
        match self {
            Cycle::Eliminated(factors) => factors.solve(inflow, context),
            Cycle::Lifted(lifting) => lifting.solve(&inflow, context),
        }
    }

    pub fn new(rows: Vec<Equation<Ratio>>, numeric: bool, context: &Context) -> Result<Cycle> {
        // A ring of states with few crossings eliminates without fill, however long it is.
        let tangled = rows.iter().map(|row| row.others.len()).sum::<usize>() > rows.len() * 3 / 2;
        if numeric
            && tangled
            && rows.len() > SMALL_CYCLE
            && context.takes_shortcuts()
            && let Some(lifting) = Lifting::new(&rows, context)?
        {
            return Ok(Cycle::Lifted(lifting));
        }
        let factors = eliminate(&Ratios, rows, context)?;
        factors.map(Cycle::Eliminated).ok_or_else(|| Error::no_answer("with these weights the process never stops"))
    }
}
