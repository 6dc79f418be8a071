//! What a question will cost, before the work starts.

use super::automaton::{Automaton, Size};
use super::circuit::Circuit;
use super::halves::Halves;
use super::layout::{Layout, Place};
use crate::support::context::{Context, Footprint};
use crate::support::error::{Error, Result};

/// Up to this many wires, building the automaton is quick enough to be its own forecast.
pub(super) const SMALL_FRONTIER: usize = 10;
/// Models are widened until they have this many states.
const MODEL_BREADTH: f64 = 1500.0;

// Measured on one core of an AMD EPYC (Zen 3).
const SECONDS_PER_STORED_STATE: f64 = 130e-9;
const SECONDS_PER_SWEPT_BYTE: f64 = 0.08e-9;
const TABLE_BYTES: f64 = size_of::<[u32; 2]>() as f64;
/// A state that one lane visits, in [`Halves`].
const SECONDS_IN_HALVES: f64 = 2e-9;
/// Larger tables are not built for a question that [`Halves`] can answer.
const MOST_TABLE_BYTES: f64 = 1e9;
/// The width of the model that says how much larger a grid's halves are than its automaton.
const HALVED_WIDTH: usize = 9;
/// Mapping the halves takes so many times the room of the finished map.
const MAPPING: f64 = 4.0;
/// A wide grid's map grows by about this share of the factor by which a model's does.
const SLOWING: f64 = 0.88;
/// Minimising a state pays once about so many bytes are swept through it.
const MINIMISING_BYTES: f64 = 3000.0;
/// While the tables are built: two layers of states, their hash table, and the set that closes a cycle.
const BUILDING_BYTES_PER_STATE: f64 = 55.0;

/// The sweeps that a question needs.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    /// The bytes that pass through each state, over all lanes and sweeps.
    swept_bytes: f64,
    word_bytes: f64,
    /// The bytes that each state of the largest layer needs at the least.
    held_bytes: f64,
}

impl Demand {
    /// So many `lanes` of words `W`, each taken through so many `sweeps` while so many layers are `held`.
    pub fn of<W>(lanes: f64, sweeps: usize, held: usize) -> Self {
        let word_bytes = size_of::<W>() as f64;
        Self { swept_bytes: lanes * sweeps as f64 * word_bytes, word_bytes, held_bytes: held as f64 * word_bytes }
    }

    /// For an automaton that is yet to be built. `what` names whose it is.
    pub fn admission<'a>(self, what: &'a str, max_work: f64, context: &'a Context) -> Admission<'a> {
        Admission { demand: self, what, max_work, spare: context.spare_memory(), context }
    }

    /// Refuses what would take one core more than `max_work` seconds.
    pub fn within(self, what: &str, size: Size, max_work: f64) -> Result<()> {
        in_time(what, self.seconds(size), max_work)
    }

    fn seconds(self, size: Size) -> f64 {
        size.stored * SECONDS_PER_STORED_STATE
            + size.visited * (TABLE_BYTES + self.swept_bytes) * SECONDS_PER_SWEPT_BYTE
    }

    /// Whether a grid is better swept by halves than through its automaton. It is refused if they too are out of reach.
    pub fn prefers_halves(self, layout: &Layout, circuit: &Circuit, max_work: f64, context: &Context) -> Result<bool> {
        let Some(size) = size(layout, circuit, context)? else { return Ok(false) };
        let seconds = |size: Size| size.visited * self.swept_bytes / self.word_bytes * SECONDS_IN_HALVES;
        let tables_fit = size.stored * TABLE_BYTES < MOST_TABLE_BYTES.min(context.spare_memory() as f64 / 2.0);
        let tables_win = |halves: Size| tables_fit && self.seconds(size) <= seconds(halves);
        // Halves have no fewer states than the automaton.
        if tables_win(size) {
            return Ok(false);
        }
        let halves = *context.memo(SizeInHalves(layout.clone()), || in_halves(layout, circuit, size, context))?;
        if tables_win(halves) {
            return Ok(false);
        }
        context.reserve((halves.breadth * self.word_bytes + halves.stored * MAPPING) as u128, "this grid")?;
        in_time("this grid", seconds(halves), max_work).map(|()| true)
    }
}

fn in_time(what: &str, seconds: f64, max_work: f64) -> Result<()> {
    if seconds <= max_work {
        return Ok(());
    }
    Err(Error::limit(format!("{what} needs roughly {} of processor time", duration(seconds))).needing(seconds))
}

/// Refuses an automaton that is growing too large.
pub(super) struct Admission<'a> {
    demand: Demand,
    what: &'a str,
    max_work: f64,
    /// The memory that was spare before it.
    spare: u64,
    context: &'a Context,
}

impl Admission<'_> {
    pub fn admit(&self, size: Size) -> Result<()> {
        let tables = size.stored * TABLE_BYTES;
        let bytes = (tables + size.breadth * self.demand.held_bytes.max(BUILDING_BYTES_PER_STATE)) as u128;
        // A meter, where there is one, has counted the tables so far.
        let counted = self.spare.saturating_sub(self.context.spare_memory());
        self.context.reserve(bytes.saturating_sub(counted.into()), self.what)?;
        self.demand.within(self.what, size, self.max_work)
    }

    /// Whether the sweeps are long enough to win back the time that minimising takes.
    pub fn repays_minimising(&self, size: Size) -> bool {
        size.visited * (TABLE_BYTES + self.demand.swept_bytes) > size.stored * MINIMISING_BYTES
    }
}

fn duration(seconds: f64) -> String {
    let units = [(31_557_600.0, "years"), (86_400.0, "days"), (3_600.0, "hours"), (60.0, "minutes")];
    let (length, unit) = units.into_iter().find(|&(length, _)| seconds >= 2.0 * length).unwrap_or((1.0, "seconds"));
    format!("{:.0} {unit}", (seconds / length).max(2.0))
}

/// The size of a wide, uniform grid's automaton, from those of narrow models of it.
///
/// At the widths that fit in memory, w wires have about `c g^w / √w` states; two models give `c` and `g`. Floor plans
/// have no such law.
pub(super) fn size(layout: &Layout, circuit: &Circuit, context: &Context) -> Result<Option<Size>> {
    if circuit.frontier() <= SMALL_FRONTIER || !layout.is_uniform() {
        return Ok(None);
    }
    context.memo(SizeOf(layout.clone()), || extrapolated(layout, circuit, context)).map(|size| Some(*size))
}

#[derive(PartialEq, Eq, Hash)]
struct SizeOf(Layout);

#[derive(PartialEq, Eq, Hash)]
struct SizeInHalves(Layout);

impl Footprint for Size {
    fn footprint(&self) -> u64 {
        size_of::<Size>() as u64
    }
}

fn extrapolated(layout: &Layout, circuit: &Circuit, context: &Context) -> Result<Size> {
    let (full_width, period) = (circuit.course.width(layout), layout.lattice.period());
    let model = |width: usize| measured(&model(layout, circuit, width).1, context);
    // The models differ from the grid by whole periods, so that their sides are cut as its own are.
    let mut width = 3 + period + (full_width - 3) % period;
    let (mut narrow, mut wide): (Size, Size) = (model(width - period)?, model(width)?);
    while wide.breadth < MODEL_BREADTH && width < full_width {
        width += period;
        (narrow, wide) = (wide, model(width)?);
    }
    let (from, to, period) = (width as f64, full_width as f64, period as f64);
    let growth = wide.breadth / narrow.breadth * (from / (from - period)).sqrt();
    let scale = growth.powf((to - from) / period) * (from / to).sqrt();
    let longer = (layout.places.len() / full_width) as f64 / model_lines(layout, circuit, width) as f64;
    Ok(Size {
        breadth: wide.breadth * scale,
        stored: wide.stored * scale * to / from,
        visited: wide.visited * scale * to / from * longer,
    })
}

/// The size of a grid's halves, from that of its automaton. Their ratio grows as some power of the width, which two models give.
/// What is `stored` is the bytes of their map.
fn in_halves(layout: &Layout, circuit: &Circuit, size: Size, context: &Context) -> Result<Size> {
    let ratios = |width: usize| -> Result<[f64; 3]> {
        let (layout, circuit) = model(layout, circuit, width);
        let (whole, halves) = (measured(&circuit, context)?, Halves::new(&layout, &circuit, context)?);
        Ok([halves.states as f64 / whole.breadth, halves.visited() / whole.visited, halves.footprint() as f64])
    };
    let full_width = circuit.course.width(layout);
    let width = HALVED_WIDTH + (full_width - HALVED_WIDTH) % 2;
    let (narrow, wide) = (ratios(width - 2)?, ratios(width)?);
    let steps = (full_width as f64 / width as f64).ln() / (width as f64 / (width - 2) as f64).ln();
    let [breadth, visited] = [0, 1].map(|it| wide[it] * (wide[it] / narrow[it]).powf(steps));
    let stored = wide[2] * (SLOWING * wide[2] / narrow[2]).powf((full_width - width) as f64 / 2.0);
    Ok(Size { breadth: size.breadth * breadth, stored, visited: size.visited * visited })
}

fn model_lines(layout: &Layout, circuit: &Circuit, width: usize) -> usize {
    (layout.places.len() / circuit.course.width(layout)).min((width + 4) * layout.lattice.period())
}

/// A grid like this one, of a smaller width.
fn model(layout: &Layout, circuit: &Circuit, width: usize) -> (Layout, Circuit) {
    let lines = model_lines(layout, circuit, width);
    let (rows, columns) = if circuit.course.by_columns { (width, lines) } else { (lines, width) };
    let layout = shrunk(layout, rows, columns);
    let circuit = Circuit::along(&layout, circuit.course);
    (layout, circuit)
}

fn measured(circuit: &Circuit, context: &Context) -> Result<Size> {
    let admission = Demand::of::<u32>(1.0, 1, 2).admission("a model of this grid", f64::INFINITY, context);
    Ok(Automaton::new(circuit, None, &admission, context)?.size())
}

/// The layout with its middle rows and columns folded into one.
fn shrunk(layout: &Layout, rows: usize, columns: usize) -> Layout {
    let fold = |index: usize, from: usize, to: usize| index.min(to / 2).max((index + to).saturating_sub(from));
    let mut places = vec![Place { start: false, exit: false, ..layout.places[0] }; rows * columns];
    for (index, place) in layout.places.iter().enumerate() {
        let row = fold(index / layout.columns, layout.rows(), rows);
        let folded = &mut places[row * columns + fold(index % layout.columns, layout.columns, columns)];
        folded.start |= place.start;
        folded.exit |= place.exit;
    }
    Layout { columns, places, ..*layout }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::{Lattice, Site};

    #[test]
    fn narrow_models_foretell_wide_grids() {
        let context = Context::new();
        for (rows, columns, lattice, wrap) in [
            (13, 12, Lattice::Square, false),
            (40, 12, Lattice::King, false),
            (20, 12, Lattice::Square, true),
            (40, 20, Lattice::Honeycomb, false),
        ] {
            let grid = Layout::rectangle(rows, columns, Site::Chance, &context).unwrap();
            let layout = Layout { lattice, wrap, ..grid };
            let circuit = Circuit::new(&layout, &context).unwrap();
            let told = size(&layout, &circuit, &context).unwrap().unwrap();
            let real = measured(&circuit, &context).unwrap();
            for ratio in [told.breadth / real.breadth, told.stored / real.stored, told.visited / real.visited] {
                assert!((0.8..1.25).contains(&ratio), "{told:?} for {real:?}");
            }
            let (told, real) = (
                in_halves(&layout, &circuit, told, &context).unwrap(),
                Halves::new(&layout, &circuit, &context).unwrap(),
            );
            for ratio in [told.breadth / real.states as f64, told.visited / real.visited()] {
                assert!((0.67..1.5).contains(&ratio), "{told:?} for {} states", real.states);
            }
        }
    }
}
