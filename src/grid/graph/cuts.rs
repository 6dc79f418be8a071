//! The minimal cuts of a graph, read from its automaton. They are kept as a zero-suppressed decision diagram, which shares
//! what they have in common (Rauzy, 1993), so that the likeliest can be found among millions without listing those.

use std::collections::BinaryHeap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::exact::Fraction;
use crate::grid::automaton::Automaton;
use crate::grid::numbering::{FIRST, LOST};
use crate::support::context::Context;
use crate::support::error::Result;
use crate::support::stack::deep;

/// A family of sets of layers, by its number.
type Family = u32;
const NO_SETS: Family = 0;
const EMPTY_SET: Family = 1;
/// With its place in the tables, and its likeliest chance.
const BYTES_A_FAMILY: u128 = 150;

/// The sets `without` the layer, and those `with` it, less that layer. Both have only later layers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Split {
    layer: u32,
    without: Family,
    with: Family,
}

struct Families<'a> {
    splits: IndexSet<Split, FxBuildHasher>,
    differences: FxHashMap<[Family; 2], Family>,
    context: &'a Context,
}

impl Families<'_> {
    fn joined(&mut self, split: Split) -> Family {
        if split.with == NO_SETS { split.without } else { self.splits.insert_full(split).0 as Family }
    }

    /// The sets of the first that are not in the second.
    fn difference(&mut self, a: Family, b: Family) -> Result<Family> {
        if a == b || a == NO_SETS {
            return Ok(NO_SETS);
        } else if b == NO_SETS {
            return Ok(a);
        } else if let Some(&known) = self.differences.get(&[a, b]) {
            return Ok(known);
        }
        if self.differences.len().is_multiple_of(1 << 16) {
            self.context.reserve(BYTES_A_FAMILY * self.splits.len() as u128, "the cuts of this network")?;
        }
        let [own, other] = [a, b].map(|family| self.splits[family as usize]);
        let rest = deep(|| {
            if own.layer > other.layer {
                return self.difference(a, other.without);
            }
            let (without, with) = if own.layer == other.layer { (other.without, other.with) } else { (b, NO_SETS) };
            let split = Split {
                without: self.difference(own.without, without)?,
                with: self.difference(own.with, with)?,
                ..own
            };
            Ok(self.joined(split))
        })?;
        self.differences.insert([a, b], rest);
        Ok(rest)
    }
}

/// So many of the likeliest, as their parts, each with the chance that all of those fail.
pub fn likeliest(
    automaton: &Automaton,
    failures: &[Fraction],
    most: usize,
    context: &Context,
) -> Result<Vec<(Vec<usize>, Fraction)>> {
    let ends = [NO_SETS, EMPTY_SET].map(|end| Split { layer: u32::MAX, without: end, with: NO_SETS });
    let mut families = Families { splits: ends.into_iter().collect(), differences: FxHashMap::default(), context };
    // For each state, the minimal sets of later gates whose shutting loses.
    let mut cuts = Vec::from_iter((0..FIRST).map(|state| if state == LOST { EMPTY_SET } else { NO_SETS }));
    for (layer, gate) in automaton.layers.iter().enumerate().rev() {
        context.check()?;
        let earlier = automaton
            .table(gate)
            .iter()
            .map(|pair| {
                let [shut, open] = pair.map(|state| cuts[state as usize]);
                let with = families.difference(shut, open)?;
                Ok(families.joined(Split { layer: layer as u32, without: open, with }))
            })
            .collect::<Result<_>>()?;
        cuts = earlier;
    }
    let (splits, part) = (families.splits, |split: &Split| automaton.layers[split.layer as usize].place);
    // Each family comes after those that it is made of. Among equal chances, a smaller cut is likelier to be wanted.
    let mut best = vec![(Fraction::from(-1), 0), (Fraction::from(1), 0_i64)];
    for split in splits.iter().skip(best.len()) {
        context.check()?;
        let (chance, size) = &best[split.with as usize];
        best.push(best[split.without as usize].clone().max((chance * &failures[part(split)], size - 1)));
    }
    // The latest of equal offers goes first, so that a tie is followed to its end.
    let whole = cuts[automaton.initial];
    let mut offers = BinaryHeap::from([(best[whole as usize].clone(), 0, whole, Vec::new(), Fraction::from(1))]);
    let (mut found, mut made) = (Vec::new(), 0_u64);
    while found.len() < most
        && let Some((_, _, family, cut, chance)) = offers.pop()
    {
        context.reserve(BYTES_A_FAMILY * offers.len() as u128, "so many cuts")?;
        let split = &splits[family as usize];
        if family <= EMPTY_SET {
            found.extend((family == EMPTY_SET).then_some((cut, chance)));
            continue;
        }
        let longer = ([&cut[..], &[part(split)]].concat(), &chance * &failures[part(split)]);
        for (family, (cut, chance)) in [(split.without, (cut, chance)), (split.with, longer)] {
            let (onward, size) = &best[family as usize];
            made += 1;
            offers.extend(
                (family != NO_SETS).then(|| ((&chance * onward, size - cut.len() as i64), made, family, cut, chance)),
            );
        }
    }
    Ok(found)
}
