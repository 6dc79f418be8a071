//! Something large that is hashed once, and compared by its address where that will do.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use crate::support::context::Footprint;

pub struct Shared<T>(Arc<Hashed<T>>);

#[derive(PartialEq, Eq)]
struct Hashed<T> {
    hash: u64,
    bytes: u64,
    inner: T,
}

impl<T> Shared<T> {
    pub fn bytes(&self) -> u64 {
        self.0.bytes
    }
}

impl<T: Hash> From<T> for Shared<T> {
    fn from(inner: T) -> Shared<T> {
        Shared(Arc::new(Hashed { hash: FxBuildHasher.hash_one(&inner), bytes: inner.footprint(), inner }))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Shared<T> {
        Shared(self.0.clone())
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0.inner
    }
}

impl<T: Eq> PartialEq for Shared<T> {
    fn eq(&self, other: &Shared<T>) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl<T: Eq> Eq for Shared<T> {}

impl<T> Hash for Shared<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}
