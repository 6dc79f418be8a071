//! A layout as a sequence of gates, so that sites, bonds and lattices all look alike to the automaton.
//!
//! A *gate* is whatever may be open or shut: a site, a bond, or the draw of a start. Gates meet through *wires*. An open
//! gate joins the wires that it reads, and carries the result on the wires that it writes. A shut gate does nothing.
//! A site that is left to chance writes a wire of its own. A *region* of places that are always open, such as an aisle or
//! the end of a bond, is one wire, which the gates around it both read and write.

use smallvec::SmallVec;

use super::layout::{Layout, Site};
use super::regions::{Groups, Regions};
use crate::support::context::Context;
use crate::support::error::Result;

pub(super) type Wires = SmallVec<[usize; 4]>;

/// How the two outcomes of a gate are weighed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Weighing {
    /// Open with chance p.
    Chance,
    /// Open if this is the start that was drawn. The two outcomes are added, which sums over the starts.
    Draw,
}

#[derive(Clone, Debug)]
pub(super) struct Gate {
    pub weighing: Weighing,
    /// The place in the layout at which the sweep meets this gate.
    pub place: usize,
    /// Gates of different pieces share no wire, so the sweep can finish one piece before it begins the next.
    pub piece: usize,
    /// The line of the sweep that holds the place. Where a lattice repeats only after several, they count as one.
    pub line: usize,
    pub reads: Wires,
    pub writes: Wires,
    pub start: bool,
    pub exit: bool,
}

impl Gate {
    /// Whether this gate and a later one are joined whenever both are open.
    pub fn touches(&self, later: &Gate) -> bool {
        self.start && later.start || self.exit && later.exit || self.writes.iter().any(|w| later.reads.contains(w))
    }

    fn wires(&self) -> impl Iterator<Item = usize> {
        self.reads.iter().chain(&self.writes).copied()
    }
}

/// The order in which a sweep visits the places: line by line, and each line from its top or left end.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub by_columns: bool,
    backwards: bool,
}

impl Course {
    /// The places in a line.
    pub fn width(self, layout: &Layout) -> usize {
        if self.by_columns { layout.rows() } else { layout.columns }
    }

    /// How many places are visited before this one. That is also the number of its wire.
    pub fn rank(self, layout: &Layout, place: usize) -> usize {
        let (row, column) = (place / layout.columns, place % layout.columns);
        let (line, position) = if self.by_columns { (column, row) } else { (row, column) };
        let width = self.width(layout);
        (if self.backwards { layout.places.len() / width - 1 - line } else { line }) * width + position
    }
}

pub(super) struct Circuit {
    /// Those that can decide anything.
    pub gates: Vec<Gate>,
    /// Whether a start and an exit are joined without any gate.
    pub certain: bool,
    /// The last gate that reads each wire.
    pub last_reader: Vec<usize>,
    /// Where each wire lies across its piece.
    pub positions: Vec<usize>,
    pub course: Course,
    pub bond: bool,
    /// Whether each line is a ring.
    pub ring: bool,
    /// Whether the lines are a plain strip, in which clusters can nest in every way.
    pub strip: bool,
}

impl Circuit {
    /// The layout along whichever course promises the fewest states.
    pub fn new(layout: &Layout, context: &Context) -> Result<Self> {
        // Two courses at a time, each with a gate for a site or an edge, and as much again on the way.
        context.reserve((layout.places.len().max(layout.unknowns()) * 4 * size_of::<Gate>()) as u128, "this grid")?;
        // Short lines go first, and so win a tie: they repeat more often.
        let short = layout.rows() <= layout.columns;
        let mut best = Self::along(layout, Course { by_columns: short, backwards: false });
        for (by_columns, backwards) in [(!short, false), (short, true), (!short, true)] {
            context.check()?;
            let other = Self::along(layout, Course { by_columns, backwards });
            // A later course has to win clearly, so that mirror images do not differ by rounding.
            if other.effort() < 0.99 * best.effort() {
                best = other;
            }
        }
        Ok(best)
    }

    pub fn along(layout: &Layout, course: Course) -> Self {
        let (regions, wires, width) = (Regions::new(layout), layout.places.len(), course.width(layout));
        let certain = regions.certain();
        let gates = if certain { Vec::new() } else { in_pieces(gates(layout, &regions, course), wires) };

        let (mut last_reader, mut positions) = (vec![0; wires], vec![0; wires]);
        for (index, gate) in gates.iter().enumerate() {
            for &wire in &gate.reads {
                last_reader[wire] = index;
            }
        }
        for piece in gates.chunk_by(|a, b| a.piece == b.piece) {
            let side = piece.iter().flat_map(Gate::wires).map(|wire| wire % width).min().unwrap_or(0);
            for wire in piece.iter().flat_map(Gate::wires) {
                positions[wire] = wire % width - side;
            }
        }
        let ring = layout.wrap && !course.by_columns;
        let strip = layout.is_uniform() && ring == layout.wrap && layout.lattice.period() == 1;
        Self { gates, certain, last_reader, positions, course, bond: layout.bond, ring, strip }
    }

    /// For each gate, how many wires are live after it: written, and still to be read.
    fn live_wires(&self) -> impl Iterator<Item = usize> {
        let mut live = vec![false; self.last_reader.len()];
        let mut count = 0;
        self.gates.iter().enumerate().map(move |(index, gate)| {
            for wire in gate.wires() {
                let needed = self.last_reader[wire] > index;
                count = count + usize::from(needed) - usize::from(live[wire]);
                live[wire] = needed;
            }
            count
        })
    }

    /// The most wires that are live at once.
    pub fn frontier(&self) -> usize {
        self.live_wires().max().unwrap_or(0)
    }

    /// The most wires that are in use at once, while a gate writes new ones beside those that it reads.
    pub fn crowd(&self) -> usize {
        self.live_wires().zip(self.gates.iter().skip(1)).map(|(live, next)| live + next.writes.len()).max().unwrap_or(0)
    }

    /// A rough count of the states along this course, good only for comparing courses.
    ///
    /// Measured on square grids: a start or an exit behind the frontier multiplies the states by 4.
    fn effort(&self) -> f64 {
        let (mut start, mut exit) = (false, false);
        let states = self.gates.iter().zip(self.live_wires()).map(|(gate, live)| {
            (start, exit) = (start || gate.start, exit || gate.exit);
            GROWTH.powi(live.min(500) as i32) * 4_f64.powi(i32::from(start) + i32::from(exit))
        });
        states.sum()
    }
}

/// About how many times one more live wire multiplies the states of a square grid.
pub(super) const GROWTH: f64 = 2.7;

/// Every gate, in the order of the course.
fn gates(layout: &Layout, regions: &Regions, course: Course) -> Vec<Gate> {
    let rank = |place| course.rank(layout, place);
    let by_chance = |place: usize| layout.places[place].site == Site::Chance;
    let mut visits: Vec<(usize, Wires)> = vec![Default::default(); layout.places.len()];
    for place in 0..layout.places.len() {
        visits[rank(place)].0 = place;
    }
    // An edge belongs to its later end, or to the one that is left to chance. Between two starts or two exits it joins
    // nothing new.
    for (a, b) in layout.edges().filter(|&(a, b)| !regions.ends(a).shares(regions.ends(b))) {
        let (owner, other) = if (by_chance(a), rank(a)) > (by_chance(b), rank(b)) { (a, b) } else { (b, a) };
        visits[rank(owner)].1.push(other);
    }

    let (mut gates, line_length) = (Vec::new(), course.width(layout) * layout.lattice.period());
    for (own, (place, mut others)) in visits.into_iter().enumerate() {
        others.sort_by_key(|&other| rank(other));
        // A gate for these places together. A region that is a start or an exit is known for what it is, without a wire.
        let gate = |weighing, places: &[usize]| {
            let (line, ends) = (own / line_length, regions.ends(place));
            let (reads, writes) = (Wires::new(), Wires::new());
            let mut gate = Gate { weighing, place, piece: 0, line, reads, writes, start: ends.start, exit: ends.exit };
            for &other in places {
                let (ends, wire) = (regions.ends(other), rank(regions.first(other)));
                if by_chance(other) {
                    if other == place { &mut gate.writes } else { &mut gate.reads }.push(wire);
                } else if ends.start || ends.exit {
                    (gate.start, gate.exit) = (gate.start || ends.start, gate.exit || ends.exit);
                } else if !gate.reads.contains(&wire) {
                    gate.reads.push(wire);
                    gate.writes.push(wire);
                }
            }
            gate
        };
        if layout.bond {
            gates.extend(others.iter().map(|&other| gate(Weighing::Chance, &[other, place])));
            continue;
        }
        others.push(place);
        let drawn = layout.drawn && layout.places[place].start;
        if drawn {
            gates.push(Gate { start: true, ..gate(Weighing::Draw, &others) });
        }
        if by_chance(place) {
            let mut site = gate(Weighing::Chance, &others);
            if drawn {
                site.reads.push(own);
            }
            gates.push(site);
        }
    }
    gates
}

/// The gates piece by piece, without the pieces that lack a start or an exit.
fn in_pieces(mut gates: Vec<Gate>, wires: usize) -> Vec<Gate> {
    let (mut pieces, mut first_user) = (Groups::new(gates.len()), vec![None; wires]);
    for (index, gate) in gates.iter().enumerate() {
        for wire in gate.wires() {
            pieces.join(index, *first_user[wire].get_or_insert(index));
        }
    }
    let mut ends = vec![(false, false); gates.len()];
    for (gate, piece) in gates.iter_mut().zip(pieces.firsts()) {
        gate.piece = piece;
        ends[piece] = (ends[piece].0 || gate.start, ends[piece].1 || gate.exit);
    }
    gates.retain(|gate| ends[gate.piece] == (true, true));
    gates.sort_by_key(|gate| gate.piece);
    gates
}
