//! The frontier automaton: for each gate, a table from each state to its two successors.
//!
//! Lines that repeat share their tables, so the memory grows with the width of a grid and not with its length.

use super::circuit::{Circuit, GROWTH, Weighing};
use super::forecast::Admission;
use super::nesting::Nesting;
use super::numbering::{FIRST, LOST, Numbering, Sharding, States, WON};
use super::partition::Partition;
use super::schedule::{Run, runs};
use super::table::{Pair, Table, relink};
use super::transition::Transition;
use crate::support::context::{Context, Footprint};
use crate::support::error::Result;

/// What a gate does to the frontier.
pub(super) trait Step: Sync {
    /// The states that follow when the gate is shut and when it is open.
    fn successors(&self, state: Partition) -> [Partition; 2];
    /// How many are live after it.
    fn wires(&self) -> usize;
}

/// One gate of the sweep.
#[derive(Clone, Copy)]
pub(super) struct Layer {
    pub weighing: Weighing,
    /// In a grid's layout, or among a graph's parts.
    pub place: usize,
    /// Gates of one kind are open with the same chance.
    pub kind: usize,
    pub table: usize,
}

/// In every layer, states `LOST` and `WON` are decided. After the last there are no others.
pub(super) struct Automaton {
    pub layers: Vec<Layer>,
    pub tables: Vec<Table>,
    /// The state before the first layer.
    pub initial: usize,
    /// The most states in a layer.
    pub breadth: usize,
    /// How many kinds of gate there are.
    pub kinds: usize,
}

impl Footprint for Automaton {
    fn footprint(&self) -> u64 {
        (size_of_val(&self.layers[..]) + self.tables.iter().map(|table| size_of_val(&table[..])).sum::<usize>()) as u64
    }
}

/// Sharing tables that no list of states prepares costs about this many lines' worth of search.
const SEARCH_LINES: usize = 5;
/// The states that are mapped between two projections of the final size, beside a few for each table.
const PROJECT_EVERY: usize = 1 << 17;
/// Walls ahead may well thin the states out, so a projection counts on only this share of them.
const CAUTION: f64 = 0.3;

impl Automaton {
    /// `admission` is shown the `forecast`, and now and then the least size that the automaton is likely to reach. It may
    /// refuse them.
    pub fn new(circuit: &Circuit, forecast: Option<Size>, admission: &Admission, context: &Context) -> Result<Self> {
        forecast.map_or(Ok(()), |size| admission.admit(size))?;
        let runs = runs(circuit, context)?;
        let cycles = |run: &Run| run.repeats > if circuit.strip { 2 } else { SEARCH_LINES };
        // A cycle is entered by renumbering the table before it, which therefore has to be an ordinary one.
        let mut lines = Vec::<(&[Transition], usize)>::new();
        for run @ Run { transitions, repeats } in &runs {
            let plain = if cycles(run) { usize::from(lines.last().is_none_or(|line| line.1 > 1)) } else { *repeats };
            lines.extend(std::iter::repeat_n((&transitions[..], 1), plain));
            if cycles(run) {
                lines.push((&transitions[..], repeats - plain));
            }
        }
        let planned =
            lines.iter().flat_map(|&(transitions, uses)| transitions.iter().map(move |it| Planned::new(it, uses)));
        let (mut builder, mut states) = Builder::new(planned.collect(), forecast, admission, context);

        let mut order = Vec::with_capacity(circuit.gates.len());
        for (transitions, uses) in lines {
            let (first, behind) = (builder.tables.len(), &circuit.gates[..order.len()]);
            if uses == 1 {
                builder.line(&mut states, transitions)?;
            } else {
                let nesting = circuit.strip.then(|| Nesting {
                    outlook: &transitions[transitions.len() - 1].outlook,
                    fused: !circuit.bond,
                    ring: circuit.ring,
                    start: behind.iter().any(|gate| gate.start),
                    exit: behind.iter().any(|gate| gate.exit),
                });
                builder.cycle(&mut states, transitions, nesting)?;
            }
            order.extend((first..builder.tables.len()).cycle().take(uses * transitions.len()));
        }
        let layers = circuit.gates.iter().zip(order).map(|(gate, table)| Layer {
            weighing: gate.weighing,
            place: gate.place,
            kind: 0,
            table,
        });
        let undisputed = if circuit.certain { WON } else { LOST };
        let initial = if circuit.gates.is_empty() { undisputed } else { FIRST };
        let breadth = builder.tables.iter().map(Table::len).fold(FIRST, usize::max);
        Ok(Self { breadth, layers: layers.collect(), tables: builder.tables, initial, kinds: 1 })
    }

    /// Of gates that do not repeat, each with the number of its part, which is a kind of its own.
    pub fn of_steps(steps: &[impl Step], parts: &[usize], admission: &Admission, context: &Context) -> Result<Self> {
        let (mut builder, mut states) =
            Builder::new(steps.iter().map(|it| Planned::new(it, 1)).collect(), None, admission, context);
        builder.line(&mut states, steps)?;
        drop((builder.next, states));
        Self::of_tables(builder.tables, parts, admission, context)
    }

    /// The same, from each gate's table.
    pub fn of_tables(tables: Vec<Table>, parts: &[usize], admission: &Admission, context: &Context) -> Result<Self> {
        let layer = |(table, &part)| Layer { weighing: Weighing::Chance, place: part, kind: part, table };
        let mut automaton = Self {
            breadth: tables.iter().map(Table::len).fold(FIRST, usize::max),
            layers: parts.iter().enumerate().map(layer).collect(),
            tables,
            initial: FIRST,
            kinds: parts.len(),
        };
        automaton.minimise(admission, context)?;
        Ok(automaton)
    }

    pub fn table(&self, layer: &Layer) -> &Table {
        &self.tables[layer.table]
    }

    pub fn size(&self) -> Size {
        Size {
            breadth: self.breadth as f64,
            stored: self.tables.iter().map(Table::len).sum::<usize>() as f64,
            visited: self.layers.iter().map(|layer| self.table(layer).len()).sum::<usize>() as f64,
        }
    }
}

/// Counts of states, which decide the memory and the time. Floats, because forecasts are far past any integer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    /// In the largest layer.
    pub breadth: f64,
    /// In all tables.
    pub stored: f64,
    /// In all layers: what one sweep visits.
    pub visited: f64,
}

/// A table that is to be built.
struct Planned {
    /// The wires that are live after its gate.
    wires: i32,
    /// The layers that share it.
    uses: usize,
}

impl Planned {
    fn new(step: &impl Step, uses: usize) -> Self {
        Self { wires: step.wires() as i32, uses }
    }
}

struct Builder<'a> {
    context: &'a Context,
    forecast: Option<Size>,
    admission: &'a Admission<'a>,
    sharding: Sharding,
    /// Empty between transitions; kept for its memory.
    next: Numbering,
    tables: Vec<Table>,
    planned: Vec<Planned>,
    /// The states mapped so far, and by the time of the last projection.
    mapped: usize,
    projected: usize,
}

impl<'a> Builder<'a> {
    /// With the states before the first gate.
    fn new(
        planned: Vec<Planned>,
        forecast: Option<Size>,
        admission: &'a Admission<'a>,
        context: &'a Context,
    ) -> (Self, States) {
        let sharding = Sharding::new(planned.iter().map(|table| table.wires as usize).max().unwrap_or(0));
        let (mut next, mut states) = (Numbering::new(sharding), States::default());
        next.insert(Partition::BLANK);
        next.swap_out(&mut states);
        (
            Self { context, forecast, admission, sharding, next, tables: Vec::new(), planned, mapped: 0, projected: 0 },
            states,
        )
    }

    /// The size so far, and for each table to come the `states` of now, or fewer where fewer wires are live.
    fn projection(&self, states: usize) -> Size {
        let now = self.planned[self.tables.len() - 1].wires;
        let mut size = Size { breadth: states as f64, stored: 0.0, visited: 0.0 };
        for (index, planned) in self.planned.iter().enumerate() {
            let guess = || CAUTION * states as f64 * GROWTH.powi((planned.wires - now).min(0));
            let states = self.tables.get(index).map_or_else(guess, |table| table.len() as f64);
            size.stored += states;
            size.visited += states * planned.uses as f64;
        }
        size
    }

    /// Takes `states` past one gate.
    fn pass(&mut self, states: &mut States, transition: &impl Step) -> Result<Vec<Pair>> {
        let table = self.next.number(
            states,
            #[inline(always)]
            |state| transition.successors(state),
            self.context,
        )?;
        self.next.swap_out(states);
        Ok(table)
    }

    /// Takes `states` past one line, and keeps its tables.
    fn line(&mut self, states: &mut States, transitions: &[impl Step]) -> Result<()> {
        for transition in transitions {
            // Tables differ greatly in size, so states are the better measure where their total is known.
            let by_tables = (self.tables.len(), self.planned.len());
            let (done, total) = self.forecast.map_or(by_tables, |size| (self.mapped, size.stored as usize));
            self.context.progress("mapping the states", done.min(total - 1) as u64, Some(total as u64));
            let table = self.pass(states, transition)?;
            self.mapped += table.len();
            self.tables.push(table);
            if self.mapped - self.projected > PROJECT_EVERY + 4 * self.planned.len() {
                self.projected = self.mapped;
                self.admission.admit(self.projection(states.len()))?;
            }
        }
        Ok(())
    }

    /// Builds a line that leads back into itself, from a set of states that holds `states` and all that they lead to.
    fn cycle(&mut self, states: &mut States, transitions: &[Transition], nesting: Option<Nesting>) -> Result<()> {
        let (context, first) = (self.context, self.tables.len());
        let entering = std::mem::take(states);
        let mut closed = Numbering::new(self.sharding);
        if let Some(nesting) = nesting {
            nesting.for_each(|state| closed.insert(state), context)?;
        }
        closed.number(&entering, |state| [state], context)?;
        let back = loop {
            *states = closed.states();
            closed.shrink();
            self.line(states, transitions)?;
            self.next = Numbering::new(self.sharding);
            let mut mark = closed.mark();
            let back = closed.number(states, |state| [state], context)?;
            *states = closed.since(&mark);
            if states.len() == 0 {
                break back;
            }
            self.tables.truncate(first);
            while states.len() > 0 {
                for transition in transitions {
                    self.pass(states, transition)?;
                }
                mark = closed.mark();
                closed.number(states, |state| [state], context)?;
                *states = closed.since(&mark);
            }
        };
        relink(&mut self.tables[first + transitions.len() - 1], &back);
        drop(back);
        relink(&mut self.tables[first - 1], &closed.number(&entering, |state| [state], context)?);
        closed.swap_out(states);
        Ok(())
    }
}
