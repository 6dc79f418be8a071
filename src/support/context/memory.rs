//! Counts memory without help from the allocator, so that the budget holds in any host.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::sync::atomic::Ordering::Relaxed;

use super::Context;
use crate::support::error::Result;

/// About how many bytes a value takes, with all that it owns.
pub trait Footprint {
    fn footprint(&self) -> u64;
}

/// A hash visits all that a value holds, so the bytes that it is fed are a measure of its size.
impl<T: Hash + ?Sized> Footprint for T {
    fn footprint(&self) -> u64 {
        let mut fed = ByteCount(0);
        self.hash(&mut fed);
        fed.0
    }
}

struct ByteCount(u64);

impl Hasher for ByteCount {
    fn write(&mut self, bytes: &[u8]) {
        // Each field pays a share of the pointers, padding and spare capacity around it.
        self.0 += bytes.len() as u64 + 8;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// Memory that one collection holds. It counts against the budget until it is dropped.
pub struct Lease<'a> {
    context: &'a Context,
    bytes: Cell<u64>,
    /// How many items the collection had when it was last measured.
    items: Cell<usize>,
}

impl Context {
    pub(crate) fn lease(&self) -> Lease<'_> {
        Lease { context: self, bytes: Cell::new(0), items: Cell::new(0) }
    }
}

impl Lease<'_> {
    pub fn bytes(&self) -> u64 {
        self.bytes.get()
    }

    pub fn set(&self, bytes: u64) {
        if bytes != self.bytes() {
            self.context.leased.fetch_add(bytes.wrapping_sub(self.bytes.replace(bytes)), Relaxed);
        }
    }

    pub fn add(&self, bytes: u64) {
        self.set(self.bytes() + bytes);
    }

    /// Whether it has taken the share of the budget that any one cache may keep.
    pub fn is_full(&self) -> bool {
        self.bytes() > self.context.cache_share()
    }

    /// Covers so many items like `sample`, and fails if they do not fit. It measures them only when they have grown
    /// by an eighth, so that inner loops can afford it.
    pub fn cover(&self, items: usize, sample: &dyn Footprint) -> Result<()> {
        if items > self.items.get() + self.items.get() / 8 + 8 {
            self.items.set(items);
            self.set(self.bytes().max(items as u64 * sample.footprint()));
        }
        self.context.check()
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.set(0);
    }
}
