//! A state of the frontier: which of the live wires are joined to each other, to a start, or to an exit.
//!
//! Each live wire has a *slot* of five bits, holding the label of its cluster. A loose cluster is labelled by its lowest
//! slot, so equal states have equal bits and no change to one cluster renames another. All slots are compared or
//! rewritten at once, by word arithmetic.

use std::ops::{BitAnd, BitOr, Not};

/// How many wires can be live at once.
pub(super) const SLOTS: usize = 25;
const BITS: usize = 5;
/// The lowest bit of every slot.
const ONES: u128 = ((1 << (BITS * SLOTS)) - 1) / 31;

/// The name of a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label(u8);

impl Label {
    /// A wire that is joined to nothing that matters.
    pub const NONE: Self = Self(0);
    /// In a graph: on a cluster that has a terminal, and on a node that has failed.
    pub const MARK: Self = Self(28);
    pub const FAILED: Self = Self(29);
    pub const START: Self = Self(30);
    pub const EXIT: Self = Self(31);

    /// The label of a cluster that reaches neither a start nor an exit.
    pub fn loose(cluster: Slots) -> Self {
        Self(cluster.lowest() as u8 + 1)
    }

    /// The lowest slot of the loose cluster that has this label.
    pub fn root(self) -> Option<usize> {
        usize::from(self.0).checked_sub(1).filter(|&slot| slot < SLOTS)
    }

    pub fn is_terminal(self) -> bool {
        self.0 >= Self::START.0
    }

    fn everywhere(self) -> u128 {
        const REPEATED: [u128; 32] = {
            let (mut repeated, mut label) = ([0; 32], 0);
            while label < 32 {
                repeated[label] = ONES * label as u128;
                label += 1;
            }
            repeated
        };
        REPEATED[usize::from(self.0 & 31)]
    }
}

/// A set of slots, as the lowest bit of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Slots(u128);

impl Slots {
    pub const EMPTY: Self = Self(0);

    pub fn one(slot: usize) -> Self {
        Self(1 << (BITS * slot))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The lowest slot, or `SLOTS` if there is none.
    pub fn lowest(self) -> usize {
        self.0.trailing_zeros() as usize / BITS
    }

    /// Just the lowest slot.
    pub fn first(self) -> Self {
        Self(self.0 & self.0.wrapping_neg())
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let slot = (!self.is_empty()).then(|| self.lowest())?;
            self.0 &= self.0 - 1;
            Some(slot)
        })
    }

    /// All five bits of each slot.
    fn widened(self) -> u128 {
        (self.0 << BITS) - self.0
    }
}

impl FromIterator<usize> for Slots {
    fn from_iter<I: IntoIterator<Item = usize>>(slots: I) -> Self {
        slots.into_iter().fold(Self::EMPTY, |set, slot| set | Self::one(slot))
    }
}

impl BitOr for Slots {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Slots {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Slots {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0 ^ ONES)
    }
}

/// The live wires, parted into clusters: one state of the automaton.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Partition(u128);

impl Partition {
    /// Nothing is joined to anything, as before the first gate.
    pub const BLANK: Self = Self(0);
    /// No start can reach an exit any more.
    pub const LOST: Self = Self(1 << 127);
    /// A start has reached an exit.
    pub const WON: Self = Self(3 << 126);

    pub fn is_decided(self) -> bool {
        self.0 >> 127 != 0
    }

    pub fn label(self, slot: usize) -> Label {
        Label((self.0 >> (BITS * slot)) as u8 & 31)
    }

    pub fn cluster(self, label: Label) -> Slots {
        const LOW: u128 = ONES * 15;
        let difference = self.0 ^ label.everywhere();
        // Adding 15 carries into a slot's top bit unless its four low bits are zero.
        Slots(!(((difference & LOW) + LOW) | difference) >> 4 & ONES)
    }

    pub fn with(self, slots: Slots, label: Label) -> Self {
        Self(self.0 ^ ((self.0 ^ label.everywhere()) & slots.widened()))
    }

    pub fn hash(self) -> u32 {
        let folded = self.0 as u64 ^ ((self.0 >> 64) as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        ((folded ^ folded >> 29).wrapping_mul(GOLDEN) >> 32) as u32
    }

    /// A hash of which of `slots`, all among the first twelve, are in use. Most gates leave it as it is.
    pub fn outline(self, slots: Slots) -> u64 {
        const LOW: u64 = (ONES * 15) as u64;
        let word = self.0 as u64;
        let used = ((word & LOW).wrapping_add(LOW) | word) >> 4 & slots.0 as u64;
        (used ^ used >> 29).wrapping_mul(GOLDEN)
    }
}

/// 2^64 divided by the golden ratio, which spreads keys evenly.
pub(super) const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
