//! What is joined whatever the luck: the regions of places that are always open, and the starts and exits that they reach.

use super::layout::{Layout, Site};

/// Whether a place, once open, is joined to a start and to an exit. A start that has to be drawn first does not count.
#[derive(Clone, Copy, Default)]
pub(super) struct Ends {
    pub start: bool,
    pub exit: bool,
}

impl Ends {
    /// Whether both reach a start, or both an exit.
    pub fn shares(self, other: Self) -> bool {
        self.start && other.start || self.exit && other.exit
    }

    fn or(self, other: Self) -> Self {
        Self { start: self.start || other.start, exit: self.exit || other.exit }
    }
}

/// Every other place is a region by itself.
pub(super) struct Regions {
    firsts: Vec<usize>,
    /// By the first place of each region.
    ends: Vec<Ends>,
    certain: bool,
}

impl Regions {
    pub fn new(layout: &Layout) -> Self {
        let is_open = |place: usize| layout.places[place].site == Site::Open;
        let sure_edges = || (!layout.bond).then(|| layout.edges()).into_iter().flatten();
        let mut groups = Groups::new(layout.places.len());
        for (a, b) in sure_edges().filter(|&(a, b)| is_open(a) && is_open(b)) {
            groups.join(a, b);
        }

        let (firsts, mut ends) = (groups.firsts(), vec![Ends::default(); layout.places.len()]);
        for (place, &first) in layout.places.iter().zip(&firsts) {
            ends[first] = ends[first].or(Ends { start: place.start && !layout.drawn, exit: place.exit });
        }
        let certain = (0..ends.len()).any(|place| is_open(place) && ends[place].start && ends[place].exit);
        for (a, b) in sure_edges().filter(|&(a, b)| is_open(a) != is_open(b)) {
            let (region, site) = if is_open(a) { (firsts[a], b) } else { (firsts[b], a) };
            ends[site] = ends[site].or(ends[region]);
        }
        Self { firsts, ends, certain }
    }

    /// The first place of the region that holds `place`.
    pub fn first(&self, place: usize) -> usize {
        self.firsts[place]
    }

    pub fn ends(&self, place: usize) -> Ends {
        self.ends[self.firsts[place]]
    }

    /// Whether one region holds both a start and an exit.
    pub fn certain(&self) -> bool {
        self.certain
    }
}

/// Disjoint sets of numbers. Each number points to an earlier one in its set, and the first to itself.
pub(super) struct Groups(Vec<usize>);

impl Groups {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.first(a), self.first(b));
        self.0[a.max(b)] = a.min(b);
    }

    fn first(&mut self, mut number: usize) -> usize {
        while self.0[number] != number {
            self.0[number] = self.0[self.0[number]];
            number = self.0[number];
        }
        number
    }

    /// For each number, the first in its set.
    pub fn firsts(mut self) -> Vec<usize> {
        for number in 0..self.0.len() {
            self.0[number] = self.0[self.0[number]];
        }
        self.0
    }
}
