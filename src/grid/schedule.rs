//! Turns gates into transitions: gives each live wire a slot, and finds the lines that repeat.

use smallvec::SmallVec;

use super::circuit::{Circuit, Gate, Weighing};
use super::partition::{SLOTS, Slots};
use super::transition::{Outlook, Transition};
use crate::support::context::Context;
use crate::support::error::Result;

/// The transitions of one line of the grid, and how many times it stands in a row.
pub(super) struct Run {
    pub transitions: Vec<Transition>,
    pub repeats: usize,
}

/// The lines of a circuit whose [`crowd`](Circuit::crowd) is at most [`SLOTS`].
pub(super) fn runs(circuit: &Circuit, context: &Context) -> Result<Vec<Run>> {
    let mut scheduler = Scheduler::new(circuit);
    let mut runs = Vec::<Run>::new();
    let mut indices = 0..;
    for line in circuit.gates.chunk_by(|a, b| (a.piece, a.line) == (b.piece, b.line)) {
        context.reserve((line.len() * size_of::<Transition>()) as u128, "this grid")?;
        let transitions: Vec<Transition> =
            indices.by_ref().take(line.len()).map(|index| scheduler.pass(index)).collect();
        match runs.last_mut() {
            Some(run) if run.transitions == transitions => run.repeats += 1,
            _ => runs.push(Run { transitions, repeats: 1 }),
        }
    }
    Ok(runs)
}

type Readers = SmallVec<[usize; 4]>;

struct Scheduler<'a> {
    circuit: &'a Circuit,
    /// The wire in each slot.
    wires: [Option<usize>; SLOTS],
    /// For each wire, the gates that have yet to read it, in order.
    readers: Vec<Readers>,
    last_start: usize,
    last_exit: usize,
    drawn: bool,
}

impl<'a> Scheduler<'a> {
    fn new(circuit: &'a Circuit) -> Self {
        let gates = &circuit.gates;
        let mut readers = vec![Readers::new(); circuit.last_reader.len()];
        for (index, gate) in gates.iter().enumerate() {
            for &wire in &gate.reads {
                readers[wire].push(index);
            }
        }
        let last_start = gates.iter().rposition(|gate| gate.start).unwrap_or(0);
        let last_exit = gates.iter().rposition(|gate| gate.exit).unwrap_or(0);
        let drawn = gates.iter().any(|gate| gate.weighing == Weighing::Draw);
        Self { circuit, wires: [None; SLOTS], readers, last_start, last_exit, drawn }
    }

    fn slot(&self, wire: usize) -> Option<usize> {
        self.wires.iter().position(|&held| held == Some(wire))
    }

    /// Moves past a gate.
    fn pass(&mut self, index: usize) -> Transition {
        let Gate { weighing, start, exit, ref reads, ref writes, .. } = self.circuit.gates[index];
        for &wire in reads {
            self.readers[wire].retain(|reader| *reader != index);
        }
        let needed = |wire: &usize| self.circuit.last_reader[*wire] > index;

        // A wire's home is its position in the line, so that all lines look alike. Whatever still lives there moves out.
        let (mut moves, mut arrivals) = (SmallVec::new(), SmallVec::<[(usize, usize); 2]>::new());
        for &wire in writes.iter().filter(|&wire| needed(wire)) {
            if self.slot(wire).is_some() {
                continue;
            }
            let taken = |slot: usize| arrivals.iter().any(|&(_, taken)| taken == slot);
            let spare = (0..SLOTS).rfind(|&slot| self.wires[slot].is_none() && !taken(slot));
            let spare = || spare.expect("the crowd fits in the slots");
            let home = self.circuit.positions[wire] % SLOTS;
            let slot = if taken(home) { spare() } else { home };
            if self.wires[slot].as_ref().is_some_and(needed) {
                moves.push((slot, spare()));
                self.wires.swap(slot, spare());
            }
            arrivals.push((wire, slot));
        }

        let reads: SmallVec<[usize; 4]> = reads.iter().filter_map(|&wire| self.slot(wire)).collect();
        let leaves: Slots =
            reads.iter().copied().filter(|&slot| !self.wires[slot].as_ref().is_some_and(needed)).collect();
        for slot in leaves.iter() {
            self.wires[slot] = None;
        }
        for (wire, slot) in arrivals {
            self.wires[slot] = Some(wire);
        }
        let writes = writes.iter().filter_map(|&wire| self.slot(wire)).collect();
        Transition { weighing, start, exit, moves, reads, leaves, writes, outlook: self.outlook(index) }
    }

    fn outlook(&self, index: usize) -> Outlook {
        let gates = &self.circuit.gates;
        let live: SmallVec<[(usize, &Readers); SLOTS]> =
            (0..SLOTS).filter_map(|slot| Some((slot, &self.readers[self.wires[slot]?]))).collect();
        let touch = |these: &Readers, those: &Readers| {
            these.iter().all(|&a| those.iter().all(|&b| a == b || gates[a.min(b)].touches(&gates[a.max(b)])))
        };
        let within = |these: &Readers, those: &Readers| these.iter().all(|reader| those.contains(reader));
        let mut outlook = Outlook {
            live: live.iter().map(|&(slot, _)| slot).collect(),
            starts_ahead: index < self.last_start,
            exits_ahead: index < self.last_exit,
            drawn: self.drawn,
            ..Outlook::default()
        };
        for &(slot, own) in &live {
            outlook.idle[slot] = live.iter().filter(|(_, other)| touch(own, other)).map(|&(slot, _)| slot).collect();
            let shadows: Slots = live
                .iter()
                .filter(|&&(other, theirs)| other != slot && within(own, theirs))
                .map(|pair| pair.0)
                .collect();
            if !shadows.is_empty() {
                outlook.shadowed.push((Slots::one(slot), shadows));
            }
        }
        outlook
    }
}
