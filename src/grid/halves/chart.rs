//! Finds the sides, the middles and the stages of a grid, pass by pass. Any left side is taken to go with any right one that
//! the middle allows. That adds some states which cannot occur, and which do no harm.

use rayon::prelude::*;

use super::side::{Class, Side};
use super::stage::{Address, Set, Stage};
use super::{Block, Halves, Visit};
use crate::exact::Map;
use crate::grid::circuit::Circuit;
use crate::grid::layout::Layout;
use crate::grid::partition::{Partition, Slots};
use crate::grid::schedule::runs;
use crate::grid::transition::{Outlook, Transition};
use crate::support::context::Context;
use crate::support::error::Result;

/// The gates of half a line. Passes that repeat share one.
#[derive(PartialEq)]
struct Half {
    acting: usize,
    gates: Vec<Transition>,
}

/// What is kept of a stage while it may still grow.
struct Growing {
    number: usize,
    /// Of its resting sides.
    class: usize,
    stage: Stage,
    found: Vec<Set<Partition>>,
    /// How many acting sides have entered with each middle.
    entered: Map<usize, usize>,
    /// Those that have entered but not gone through the gates; then the new states after the gates.
    fresh: Vec<Partition>,
    /// For each change but the first, an outline that has it and the class that it leads to.
    changes: Map<Side, (Partition, usize)>,
    middles: Set<usize>,
}

struct Chart {
    /// Of the left side and the right one.
    slots: [Slots; 2],
    sides: [Map<Class, Set<Side>>; 2],
    /// Each outline of both sides, with their classes.
    middles: Set<(Partition, [usize; 2])>,
}

/// The distinct halves, and which of them each pass goes through.
fn halves(layout: &Layout, circuit: &Circuit, context: &Context) -> Result<(Vec<Half>, Vec<usize>)> {
    let runs = runs(circuit, context)?;
    let transitions = runs.iter().flat_map(|run| std::iter::repeat_n(&run.transitions, run.repeats).flatten());
    let width = circuit.course.width(layout);
    // The middle is the end of the left half, so that half is the longer.
    let sides =
        circuit.gates.iter().map(|gate| usize::from(circuit.course.rank(layout, gate.place) % width > (width - 1) / 2));
    let (mut halves, mut passes) = (Vec::new(), Vec::new());
    for gates in Vec::from_iter(sides.zip(transitions)).chunk_by(|a, b| a.0 == b.0) {
        let half = Half { acting: gates[0].0, gates: gates.iter().map(|gate| gate.1.clone()).collect() };
        let number = halves.iter().position(|other| *other == half).unwrap_or(halves.len());
        halves.extend((number == halves.len()).then_some(half));
        passes.push(number);
    }
    Ok((halves, passes))
}

impl Half {
    fn touched(&self) -> impl Iterator<Item = usize> {
        self.gates.iter().flat_map(|gate| {
            gate.moves
                .iter()
                .flat_map(|&(from, to)| [from, to])
                .chain(gate.reads.iter().copied())
                .chain(gate.writes.iter())
        })
    }

    fn outlook(&self) -> &Outlook {
        &self.gates[self.gates.len() - 1].outlook
    }

    /// Its gates, made to forget nothing on account of the slots that hold stand-ins.
    fn beside(&self, stand_ins: Slots) -> Vec<Transition> {
        let mut gates = self.gates.clone();
        for Transition { outlook, .. } in &mut gates {
            stand_ins.iter().for_each(|slot| outlook.idle[slot] = Slots::EMPTY);
            outlook.shadowed.retain(|(slot, _)| !slot.meets(stand_ins));
            outlook.shadowed.iter_mut().for_each(|(_, shadows)| *shadows = *shadows & !stand_ins);
        }
        gates
    }
}

impl Halves {
    /// Of a circuit that has some gates.
    pub(in crate::grid) fn new(layout: &Layout, circuit: &Circuit, context: &Context) -> Result<Halves> {
        let (halves, order) = halves(layout, circuit, context)?;
        let [left, right] =
            [0, 1].map(|side| halves.iter().filter(|it| it.acting == side).flat_map(Half::touched).collect::<Slots>());
        let mut chart =
            Chart { slots: [left & !right, right & !left], sides: Default::default(), middles: Set::default() };
        let blank = Side::taken_from(Partition::BLANK, Slots::EMPTY).0;
        let classes = [0, 1].map(|side| chart.number(side, blank, Slots::EMPTY).0);
        let mut middles = Set::from_iter([chart.middles.insert_full((Partition::BLANK, classes)).0]);

        let mut growing = Vec::from_iter(halves.iter().map(|_| Map::<usize, Growing>::default()));
        let (mut stages, mut passes, mut count) = (Vec::new(), Vec::new(), 0);
        for (pass, &number) in order.iter().enumerate() {
            context.progress("mapping the states", pass as u64, Some(order.len() as u64));
            let (half, growing) = (&halves[number], &mut growing[number]);
            let resting = 1 - half.acting;
            for &middle in &middles {
                let class = chart.middles[middle].1[resting];
                let own = growing.entry(class).or_insert_with(|| {
                    count += 1;
                    chart.growing(count - 1, half, class)
                });
                chart.enter(own, middle);
            }
            let gates = half.beside(chart.slots[resting]);
            Vec::from_iter(growing.values_mut()).into_par_iter().with_max_len(1).try_for_each(|own| {
                own.fresh = own.stage.extend(std::mem::take(&mut own.fresh), &gates, &mut own.found, context)?;
                Result::<()>::Ok(())
            })?;
            // Changes make new resting sides, which this pass need not go through.
            let known = Vec::from_iter(growing.values().map(|own| chart.sides[resting][own.class].len()));
            let mut visits = Vec::new();
            for (own, resting) in growing.values_mut().zip(known) {
                chart.leave(own, half.outlook(), resting);
                visits.push(Visit { stage: own.number, resting, layers: own.stage.sizes() });
            }
            passes.push(visits);
            middles = growing.values().flat_map(|own| own.middles.iter().copied()).collect();
            if !order[pass + 1..].contains(&number) {
                stages.extend(growing.drain(..).map(|(_, own)| (own.number, own.stage)));
            }
        }
        stages.sort_by_key(|stage| stage.0);

        let (mut blocks, mut states) = (Vec::new(), 0_usize);
        for &(_, [left, right]) in &chart.middles {
            let (rows, columns) = (chart.sides[0][left].len(), chart.sides[1][right].len());
            blocks.push(Block { first: states, columns });
            states = states.saturating_add(rows.saturating_mul(columns));
        }
        let stages = stages.into_iter().map(|stage| stage.1).collect();
        Ok(Halves { stages, passes, blocks, states })
    }
}

impl Chart {
    fn class(&mut self, which: usize, side: Side, live: Slots) -> usize {
        let entry = self.sides[which].entry(side.class(live & self.slots[which]));
        let class = entry.index();
        entry.or_default();
        class
    }

    /// Of its class, and of the side within that.
    fn number(&mut self, which: usize, side: Side, live: Slots) -> (usize, u32) {
        let class = self.class(which, side, live);
        (class, self.sides[which][class].insert_full(side).0 as u32)
    }

    fn growing(&self, number: usize, half: &Half, class: usize) -> Growing {
        let ports = self.sides[1 - half.acting].keys()[class].ports;
        Growing {
            number,
            class,
            stage: Stage::new(half.acting, ports, &half.gates),
            found: vec![Set::default(); half.gates.len()],
            entered: Map::default(),
            fresh: Vec::new(),
            changes: Map::default(),
            middles: Set::default(),
        }
    }

    /// Lets in the acting sides that are new to this middle.
    fn enter(&self, own: &mut Growing, middle: usize) {
        let (acting, (outline, classes)) = (own.stage.acting, self.middles[middle]);
        let sides = &self.sides[acting][classes[acting]];
        for side in own.entered.insert(middle, sides.len()).unwrap_or(0)..sides.len() {
            own.fresh.push(sides[side].put_into(outline, self.slots[acting]));
            own.stage.entries.push(Address { middle: middle as u32, side: side as u32, change: 0 });
        }
    }

    /// Finds where the fresh states are kept, and what becomes of the first so many resting sides.
    fn leave(&mut self, own: &mut Growing, outlook: &Outlook, known: usize) {
        let (acting, resting, stage) = (own.stage.acting, 1 - own.stage.acting, &mut own.stage);
        let slots = self.slots[resting];
        for state in own.fresh.drain(..) {
            let (side, partial) = Side::taken_from(state, self.slots[acting]);
            let ((class, side), (change, outline)) =
                (self.number(acting, side, outlook.live), Side::taken_from(partial, slots));
            let mut classes = [class; 2];
            classes[resting] = self.class(resting, change, outlook.live);
            let is_changed = classes[resting] != own.class;
            let change =
                if is_changed { 1 + own.changes.insert_full(change, (partial, classes[resting])).0 } else { 0 };
            let middle = self.middles.insert_full((outline, classes)).0;
            own.middles.insert(middle);
            stage.exits.push(Address { middle: middle as u32, side, change: change as u32 });
        }
        stage.changes.resize(1 + own.changes.len(), Vec::new());
        stage.changes[0] = (0..known as u32).collect();
        for (numbers, &(partial, class)) in stage.changes[1..].iter_mut().zip(own.changes.values()) {
            for side in numbers.len()..known {
                let changed = Side::taken_from(self.sides[resting][own.class][side].put_into(partial, slots), slots).0;
                numbers.push(self.sides[resting][class].insert_full(changed.without_idle(slots, outlook)).0 as u32);
            }
        }
    }
}
