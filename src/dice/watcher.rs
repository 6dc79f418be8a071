//! Follows one observation of mapped dice through a fold. Their images come in no order, so it keeps them waiting, and takes
//! a face once no later die can add to it or to a lower one.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::mapped::View;
use super::plan::{Counters, Plan};
use super::reading::Cap;
use super::{Face, Hand, Image, Observation, Observed, Pool, Reading, count};
use crate::exact::{Map, Odds, Weight};
use crate::support::error::Result;

/// One observation, of its views as if they were pools.
pub struct Watcher<'a> {
    plan: Plan,
    views: Vec<usize>,
    /// For each of the plan's faces, the last face of the pools that it or a lower one may come from.
    ready: Vec<usize>,
    /// Whether it only adds up, and so takes dice in any order.
    adds_up: bool,
    /// More dice of one face than this change nothing.
    cap: i64,
    /// Only so many of the lowest dice, and of the highest, are told apart.
    ends: [i64; 2],
    /// For each face of the pools, what becomes of its dice in each view.
    arrivals: Vec<Vec<Arrival<'a>>>,
    /// The face of the pools that is being placed.
    index: usize,
    /// Those before that face and after it. A state of the fold holds just their numbers.
    notes: [IndexSet<Notes, FxBuildHasher>; 2],
    /// From the dice in each view, and then a number before the face, to a number after it.
    moves: FxHashMap<Counters, i64>,
}

struct Arrival<'a> {
    view: usize,
    image: &'a Image,
    /// Where the dice of its class are counted, and whether this is the last face of that.
    class: Option<(usize, bool)>,
}

/// What a watcher has noted, and how many dice wait at each face of each of its views.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Notes {
    counters: Counters,
    waiting: Counters,
    /// Of the classes that have faces still to come.
    counted: Counters,
}

impl<'a> Watcher<'a> {
    /// Its first notes have the number 0.
    pub fn new(observation: &Observation, all: &'a [View], pools: &[&Pool], outer: &Plan) -> Result<Self> {
        let mut views = observation.pools();
        views.sort_unstable();
        views.dedup();
        let observation = observation.substitute(&|view| Hand::Hidden(views.partition_point(|&other| other < view)));
        // Only the faces matter, and that the count is no less than the true one.
        let dice = pools.iter().map(|pool| pool.count).sum::<u64>() + outer.columns.len() as u64;
        let image = |&view: &usize| {
            let (mapping, mut known) = (&all[view].1, 0u64);
            all[view].0.visit(&mut |hand| {
                known += if let Hand::Known(members) = hand { count(members) } else { 0 };
            });
            let lists = mapping.images().iter().flat_map(|(_, image)| image.lists());
            let most = lists.map(count).max().unwrap_or(0);
            let faces = Odds::distinct(mapping.faces().iter().map(|face| (face.clone(), Weight::ONE)));
            Pool { faces, count: (dice + known).saturating_mul(most), cards: false }
        };
        let images = Vec::from_iter(views.iter().map(image));
        let plan = Plan::new(&Vec::from_iter(&images), std::slice::from_ref(&observation))?;
        let mut ready = vec![0; plan.columns.len()];
        let arrivals = arrivals(&Vec::from_iter(views.iter().map(|&view| &all[view])), outer);
        for (index, arrivals) in arrivals.iter().enumerate() {
            for face in arrivals.iter().flat_map(|it| it.image.faces()) {
                ready[plan.column_of(face)] = index;
            }
        }
        for face in 1..ready.len() {
            ready[face] = ready[face].max(ready[face - 1]);
        }
        let mut is_plain = true;
        for hand in &observation.hands {
            hand.visit(&mut |it| is_plain &= !matches!(it, Hand::Without(_) | Hand::Among(..) | Hand::Slice(..)));
        }
        let ends = match (&observation.hands[..], &views[..]) {
            ([Hand::Slice(of, skip, take)], &[view]) if **of == Hand::Hidden(0) => {
                let size = match &all[view] {
                    (Hand::Hidden(pool), mapping) if mapping.is_one_for_one() => Some(pools[*pool].count),
                    (_, mapping) => mapping.fixed_size(),
                };
                [(skip + take) as i64, size.map_or(i64::MAX, |size| (size - skip) as i64)]
            }
            _ => [i64::MAX; 2],
        };
        let mut watcher = Watcher {
            adds_up: is_plain && matches!(observation.reading, Reading::Sum | Reading::Size) && !plan.lists(),
            cap: if let (Cap::At(cap), true) = (observation.reading.definition().cap, is_plain) {
                cap as i64
            } else {
                i64::MAX
            },
            plan,
            views,
            ready,
            ends,
            arrivals,
            index: 0,
            notes: Default::default(),
            moves: FxHashMap::default(),
        };
        let start = watcher.start()?;
        watcher.notes[0].insert(start);
        Ok(watcher)
    }

    /// The number of its notes, once each view of the fold has had so many `dice` of the present face.
    pub fn after(&mut self, before: i64, dice: &[i64]) -> Result<i64> {
        let key = Counters::from_iter(self.views.iter().map(|&view| dice[view]).chain([before]));
        if let Some(&after) = self.moves.get(&key) {
            return Ok(after);
        }
        let mut notes = self.notes[0][before as usize].clone();
        for &Arrival { view, image, class } in &self.arrivals[self.index] {
            let mut dice = key[view];
            if let Some((slot, is_last)) = class {
                dice = (dice + std::mem::take(&mut notes.counted[slot])).min(image.lists().len() as i64 - 1);
                if !is_last {
                    notes.counted[slot] = dice;
                    continue;
                }
            }
            for (face, count) in image.of(dice as u64) {
                self.receive(&mut notes, view, face, count as i64)?;
            }
        }
        self.take_ready(&mut notes)?;
        let after = self.notes[1].insert_full(notes).0 as i64;
        self.moves.insert(key, after);
        Ok(after)
    }

    pub fn next_face(&mut self) {
        self.notes = [std::mem::take(&mut self.notes[1]), IndexSet::default()];
        self.moves.clear();
        self.index += 1;
    }

    /// After the last face.
    pub fn seen(&self) -> Vec<Result<Observed>> {
        self.notes[0].iter().map(|notes| Ok(self.plan.finish(&notes.counters)?.remove(0))).collect()
    }

    pub fn bytes(&self) -> u64 {
        let each = self.notes[1].last().map_or(0, |it| it.counters.len() + it.waiting.len() + it.counted.len());
        let notes = (self.notes[0].len() + self.notes[1].len()) * (size_of::<Notes>() + 8 * each);
        (notes + 2 * self.moves.len() * size_of::<Counters>()) as u64
    }

    fn start(&self) -> Result<Notes> {
        let (mut counters, faces) = (Counters::from_elem(0, self.plan.width), self.plan.columns.len());
        for face in (0..faces).filter(|_| self.adds_up) {
            self.step(face, &Counters::from_elem(0, self.views.len()), &mut counters)?;
        }
        let waiting = Counters::from_elem(0, if self.adds_up { 0 } else { faces * self.views.len() });
        let slots = self.arrivals.iter().flatten().filter_map(|it| Some(it.class?.0 + 1)).max();
        Ok(Notes { counters, waiting, counted: Counters::from_elem(0, slots.unwrap_or(0)) })
    }

    fn step(&self, face: usize, placed: &[i64], counters: &mut Counters) -> Result<()> {
        self.plan.step(face, placed, None, counters, &mut Counters::from_elem(0, self.plan.steps.len()))
    }

    fn receive(&self, notes: &mut Notes, view: usize, face: &Face, dice: i64) -> Result<()> {
        let face = self.plan.column_of(face);
        if !self.adds_up {
            let waiting = &mut notes.waiting[face * self.views.len() + view];
            *waiting = self.cap.min(waiting.saturating_add(dice));
            return Ok(());
        }
        // The known dice of this face were counted at the start, so only the difference is added.
        let (mut placed, mut gains) = (Counters::from_elem(0, self.views.len()), [0; 2]);
        for gain in &mut gains {
            let mut counters = Counters::from_elem(0, self.plan.width);
            self.step(face, &placed, &mut counters)?;
            (*gain, placed[view]) = (counters[0], dice);
        }
        notes.counters[0] = self.plan.capped(notes.counters[0] + gains[1] - gains[0]);
        Ok(())
    }

    fn take_ready(&self, notes: &mut Notes) -> Result<()> {
        if self.adds_up {
            return Ok(());
        }
        let [first, open] = [self.index, self.index + 1].map(|index| self.ready.partition_point(|&last| last < index));
        for face in first..open {
            let placed = &mut notes.waiting[face * self.views.len()..][..self.views.len()];
            self.step(face, placed, &mut notes.counters)?;
            placed.fill(0);
        }
        if self.ends != [i64::MAX; 2] {
            let waiting = &mut notes.waiting[open..];
            for end in self.ends {
                sweep_beyond(waiting, end);
                waiting.reverse();
            }
        }
        Ok(())
    }
}

fn arrivals<'a>(views: &[&'a View], outer: &Plan) -> Vec<Vec<Arrival<'a>>> {
    let (mut all, mut slots) = (Vec::new(), Map::<(usize, &Face), ()>::default());
    let mut faces = Map::<(usize, &Face), usize>::default();
    for (view, (_, mapping)) in views.iter().enumerate() {
        for class in mapping.images().iter().filter_map(|it| it.1.class()) {
            *faces.entry((view, class)).or_default() += 1;
        }
    }
    for column in &outer.columns {
        let mut arrivals = Vec::new();
        for (view, (_, mapping)) in views.iter().copied().enumerate() {
            let Some(image) = mapping.image(&column.face) else { continue };
            // A class of one face needs no count of its own.
            let shared = image.class().map(|class| (view, class)).filter(|it| faces[it] > 1 || slots.contains_key(it));
            let class = shared.map(|class| {
                faces[&class] -= 1;
                (slots.insert_full(class, ()).0, faces[&class] == 0)
            });
            arrivals.push(Arrival { view, image, class });
        }
        all.push(arrivals);
    }
    all
}

/// Moves all dice but so many first ones to the last place.
fn sweep_beyond(dice: &mut [i64], mut kept: i64) {
    let Some((last, others)) = dice.split_last_mut() else { return };
    for count in others {
        let stays = kept.min(*count);
        (kept, *last, *count) = (kept - stays, *last + *count - stays, stays);
    }
}
