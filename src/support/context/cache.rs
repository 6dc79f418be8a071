//! One concurrent store for finished results of any type.

use std::any::{Any, TypeId};
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use dashmap::DashMap;
use once_cell::sync::Lazy;
use rustc_hash::FxBuildHasher;

use super::Footprint;

type Shelf<K, V> = DashMap<K, Arc<V>, FxBuildHasher>;

/// A fixed number, because asking the system for its core count costs more than a small question does.
const SHARDS: usize = 16;

/// How often a finished result was asked for again, and how often it had to be worked out.
///
/// ```
/// let stats = oddsmith::Context::new().cache_stats();
/// assert_eq!((stats.hits, stats.misses), (0, 0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStats {
    /// Results found in the cache.
    pub hits: u64,
    /// Results worked out.
    pub misses: u64,
    /// About how much memory the results that are kept take.
    pub bytes: u64,
}

pub(super) struct Cache {
    /// A shelf for each pair of key and value types.
    shelves: Lazy<Shelf<TypeId, dyn Any + Send + Sync>>,
    hits: AtomicU64,
    misses: AtomicU64,
    bytes: AtomicU64,
}

fn shelf<K: Hash + Eq, V: ?Sized>() -> Shelf<K, V> {
    DashMap::with_hasher_and_shard_amount(FxBuildHasher, SHARDS)
}

impl Default for Cache {
    fn default() -> Cache {
        Cache {
            shelves: Lazy::new(shelf),
            hits: AtomicU64::new(0),
            misses: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
        }
    }
}

impl Cache {
    /// No lock is held during `work`, which may use the cache itself. Older results make way for one that would take
    /// the cache past `most` bytes.
    pub fn get_or_try<K, V, E>(&self, key: K, most: u64, work: impl FnOnce() -> Result<V, E>) -> Result<Arc<V>, E>
    where
        K: Hash + Eq + Send + Sync + 'static,
        V: Footprint + Send + Sync + 'static,
    {
        if let Some(found) = self.shelf_of::<K, V>().get(&key) {
            self.hits.fetch_add(1, Relaxed);
            return Ok(found.clone());
        }
        self.misses.fetch_add(1, Relaxed);
        let value = Arc::new(work()?);
        let bytes = key.footprint() + V::footprint(&value);
        if self.bytes() + bytes > most {
            self.clear();
        }
        self.bytes.fetch_add(bytes, Relaxed);
        self.shelf_of::<K, V>().insert(key, value.clone());
        Ok(value)
    }

    fn shelf_of<K, V>(&self) -> Arc<Shelf<K, V>>
    where
        K: Hash + Eq + Send + Sync + 'static,
        V: Send + Sync + 'static,
    {
        let any = self.shelves.entry(TypeId::of::<(K, V)>()).or_insert_with(|| Arc::new(shelf::<K, V>())).clone();
        any.downcast().expect("shelves are filed under their own types")
    }

    pub fn clear(&self) {
        self.shelves.clear();
        self.bytes.store(0, Relaxed);
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    pub fn stats(&self) -> CacheStats {
        CacheStats { hits: self.hits.load(Relaxed), misses: self.misses.load(Relaxed), bytes: self.bytes() }
    }
}
