//! What every long computation takes: the memo cache, the budget, and a way to report progress.

mod cache;
mod crew;
mod ledger;
mod memory;

pub use ledger::{Halt, Ledger};
pub(crate) use ledger::{Words, fingerprint};

use std::cell::Cell;
use std::fmt;
use std::hash::Hash;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::support::error::{Cause, Error, ErrorKind, Result};
use crate::support::hint::Remedy;
use cache::Cache;
pub use cache::CacheStats;
pub(crate) use crew::{Crew, Job};
pub(crate) use memory::{Footprint, Lease};

const DEFAULT_MAX_MEMORY: u64 = 2_000_000_000;
/// Helpers give up once one part in so many of the budget is in use, which leaves the rest to their leader.
const HELPERS_PART: u64 = 8;

thread_local! {
    static STEPS: Cell<u64> = const { Cell::new(0) };
    /// That of the attempt in hand, with the step at which it ends.
    static EFFORT: Cell<Effort> = const { Cell::new(Effort::ANY) };
}

/// What an attempt may spend before it gives way to another method.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub steps: u64,
    /// For any one table.
    pub bytes: u128,
}

impl Effort {
    pub const ANY: Effort = Effort { steps: u64::MAX, bytes: u128::MAX };

    /// `None` if the work needs more.
    pub fn attempt<T>(self, work: impl FnOnce() -> T) -> Option<T> {
        let outer = EFFORT.get();
        let steps = outer.steps.min(STEPS.get().saturating_add(self.steps));
        EFFORT.set(Effort { steps, bytes: outer.bytes.min(self.bytes) });
        let result = work();
        // The work may have caught the error, and gone on with less than the whole truth.
        let is_spent = EFFORT.replace(outer).steps == 0 || STEPS.get() > steps;
        (!is_spent).then_some(result)
    }
}

/// How often this thread has looked at a budget. It measures work, with no clock.
pub(crate) fn steps_taken() -> u64 {
    STEPS.get()
}

type Meter = dyn Fn() -> u64 + Send + Sync;
type Listener = dyn Fn(Progress<'_>) + Send + Sync;

/// The cache and budget that computations share. It is safe to use from many threads at once.
///
/// ```
/// use oddsmith::Context;
/// let context = Context::new().max_memory(500_000_000);
/// assert_eq!(context.cache_stats().hits, 0);
/// ```
pub struct Context {
    cache: Arc<Cache>,
    max_memory: u64,
    memory_meter: Option<Arc<Meter>>,
    /// The bytes of all leases.
    leased: Arc<AtomicU64>,
    on_progress: Option<Box<Listener>>,
    cancelled: AtomicBool,
    shortcuts: bool,
    exact_parts: bool,
    /// Whether a `Crew` may start threads.
    takes_helpers: bool,
    is_for_helpers: bool,
    ledger: Option<Arc<Ledger>>,
    /// The names of the methods that have given answers.
    methods: Arc<Mutex<Vec<&'static str>>>,
}

/// How far a long computation has come.
///
/// ```
/// let context = oddsmith::Context::new().on_progress(|step| eprintln!("{}: {}", step.task, step.done));
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being done, such as "sweeping the states".
    pub task: &'a str,
    /// The steps taken so far.
    pub done: u64,
    /// The steps in all, where that is known.
    pub total: Option<u64>,
}

impl Context {
    /// An empty cache, and a budget of 2 GB.
    pub fn new() -> Context {
        Context {
            cache: Arc::default(),
            max_memory: DEFAULT_MAX_MEMORY,
            memory_meter: None,
            leased: Arc::default(),
            on_progress: None,
            cancelled: AtomicBool::new(false),
            shortcuts: true,
            exact_parts: true,
            takes_helpers: !cfg!(target_family = "wasm"),
            is_for_helpers: false,
            ledger: None,
            methods: Arc::default(),
        }
    }

    /// Refuses work that needs more than this many bytes. The cache keeps to a quarter of them, or to its latest
    /// result if that alone is larger.
    #[must_use]
    pub fn max_memory(mut self, bytes: u64) -> Context {
        self.max_memory = bytes;
        self
    }

    /// Supplies the bytes in use, from a counting allocator for example. It is called often, so it must be quick.
    /// Without a meter, the engines count what they hold themselves.
    #[must_use]
    pub fn memory_meter(mut self, meter: impl Fn() -> u64 + Send + Sync + 'static) -> Context {
        self.memory_meter = Some(Arc::new(meter));
        self
    }

    /// Calls `listener`, from any thread, as long computations advance.
    #[must_use]
    pub fn on_progress(mut self, listener: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Context {
        self.on_progress = Some(Box::new(listener));
        self
    }

    /// Makes running and later work end with [`ErrorKind::Cancelled`], until [`resume`](Context::resume).
    /// The library reads no clock: for a time limit, call this from a timer.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Lets work run again after a cancellation. The cache is kept.
    pub fn resume(&self) {
        self.cancelled.store(false, Relaxed);
    }

    /// How often the cache has saved work.
    pub fn cache_stats(&self) -> CacheStats {
        self.cache.stats()
    }

    pub(crate) fn credit(&self, method: &'static str) {
        let mut methods = self.methods.lock().expect("nothing panics with the lock");
        if !methods.contains(&method) {
            methods.push(method);
        }
    }

    /// The methods that have given answers since this was last asked.
    #[cfg(any(test, feature = "cli"))]
    pub(crate) fn take_methods(&self) -> Vec<&'static str> {
        let mut methods = std::mem::take(&mut *self.methods.lock().expect("nothing panics with the lock"));
        methods.sort_unstable();
        methods
    }

    /// Fails if the work was stopped, or has outgrown the budget. Cheap enough for all but the innermost loops.
    pub(crate) fn check(&self) -> Result<()> {
        self.reserve(0, "this question")
    }

    /// Fails unless `bytes` more would fit. `what` is the subject of "... needs about 3 GB".
    pub(crate) fn reserve(&self, bytes: u128, what: impl fmt::Display) -> Result<()> {
        STEPS.set(STEPS.get() + 1);
        if self.cancelled.load(Relaxed) {
            return Err(Error::new(ErrorKind::Cancelled, "interrupted"));
        }
        if STEPS.get() > EFFORT.get().steps || bytes > EFFORT.get().bytes {
            EFFORT.set(Effort { steps: 0, bytes: 0 });
            return Err(Error::new(ErrorKind::Cancelled, "this attempt has taken too long"));
        }
        let needed = || bytes.saturating_add(self.in_use().into());
        if needed() <= self.allowance().into() {
            return Ok(());
        }
        // Finished results can be worked out again, so they give way first.
        if bytes <= self.max_memory.into() && !self.is_for_helpers {
            self.cache.clear();
            if needed() <= self.max_memory.into() {
                return Ok(());
            }
        }
        let (needed, limit) = (Bytes(needed()).to_string(), Bytes(self.max_memory.into()).to_string());
        let message = if bytes == 0 || needed == limit {
            format!("{what} needs more memory than the limit of {limit}")
        } else {
            format!("{what} needs {needed} of memory, and the limit is {limit}")
        };
        Err(Error::limit(message)
            .because(Cause::Memory)
            .with_help(Remedy::MaxMemory.advise("raise the limit with {}, or ask a smaller question")))
    }

    /// Turns every fast path off, so that tests can hold each against the general method.
    #[cfg(test)]
    pub(crate) fn without_shortcuts(self) -> Context {
        Context { shortcuts: false, ..self }
    }

    /// Makes an enclosure take apart all that it can, so that tests can hold it against exact answers.
    #[cfg(test)]
    pub(crate) fn without_exact_parts(self) -> Context {
        Context { exact_parts: false, ..self }
    }

    pub(crate) fn takes_exact_parts(&self) -> bool {
        self.exact_parts
    }

    /// Keeps a program's queries on the thread that asks, rather than start threads outside rayon's pool.
    #[must_use]
    pub fn without_helpers(self) -> Context {
        Context { takes_helpers: false, ..self }
    }

    /// Another context with the same cache and count of memory, but silent, and cancelled on its own.
    pub fn sibling(&self) -> Context {
        let (cache, leased, methods) = (self.cache.clone(), self.leased.clone(), self.methods.clone());
        let (memory_meter, cancelled) = (self.memory_meter.clone(), AtomicBool::new(false));
        Context { cache, leased, methods, memory_meter, cancelled, on_progress: None, ledger: None, ..*self }
    }

    fn for_helpers(&self) -> Context {
        Context { is_for_helpers: true, ..self.sibling() }
    }

    pub(crate) fn takes_shortcuts(&self) -> bool {
        self.shortcuts
    }

    /// The bytes that the budget still allows.
    pub(crate) fn spare_memory(&self) -> u64 {
        self.allowance().saturating_sub(self.in_use())
    }

    fn allowance(&self) -> u64 {
        if self.is_for_helpers { self.max_memory / HELPERS_PART } else { self.max_memory }
    }

    fn in_use(&self) -> u64 {
        self.memory_meter.as_ref().map_or_else(|| self.leased.load(Relaxed) + self.cache.bytes(), |meter| meter())
    }

    fn cache_share(&self) -> u64 {
        self.max_memory / 4
    }

    pub(crate) fn progress(&self, task: &str, done: u64, total: Option<u64>) {
        if let Some(listener) = &self.on_progress {
            listener(Progress { task, done, total });
        }
    }

    /// The finished result for `key`, worked out at most once unless two threads ask at the same time.
    /// Give each kind of result a key type of its own.
    pub(crate) fn memo<K, V, E>(&self, key: K, work: impl FnOnce() -> Result<V, E>) -> Result<Arc<V>, E>
    where
        K: Hash + Eq + Send + Sync + 'static,
        V: Footprint + Send + Sync + 'static,
    {
        self.cache.get_or_try(key, self.cache_share(), work)
    }
}

impl Default for Context {
    fn default() -> Context {
        Context::new()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("max_memory", &self.max_memory).finish_non_exhaustive()
    }
}

/// A size in the decimal units that `--max-memory` takes.
pub(crate) struct Bytes(pub u128);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tenths = self.0.saturating_mul(10);
        for unit in ["bytes", "kB", "MB", "GB", "TB", "PB"] {
            match tenths {
                ..100 if !tenths.is_multiple_of(10) => return write!(f, "{}.{} {unit}", tenths / 10, tenths % 10),
                ..10_000 => return write!(f, "{} {unit}", tenths / 10),
                _ => tenths /= 1000,
            }
        }
        f.write_str("over 1000 PB")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_counts_what_is_in_use() {
        let context = Context::new().max_memory(2_000_000).memory_meter(|| 500_000);
        assert!(context.reserve(1_500_000, "it").is_ok());
        let error = context.reserve(2_000_000, "it").unwrap_err();
        assert_eq!(error.message(), "it needs 2.5 MB of memory, and the limit is 2 MB");
    }

    #[test]
    fn stopping_lasts_until_resumed() {
        let context = Context::new();
        context.cancel();
        assert_eq!(context.check().unwrap_err().kind(), ErrorKind::Cancelled);
        context.resume();
        assert!(context.check().is_ok());
    }

    #[test]
    fn results_are_worked_out_once_and_failures_are_not_kept() {
        let context = Context::new();
        assert!(context.memo(1u8, || Err::<u32, ()>(())).is_err());
        assert_eq!(*context.memo(1u8, || Ok::<u32, ()>(7)).unwrap(), 7);
        assert_eq!(*context.memo(1u8, || Ok::<u32, ()>(8)).unwrap(), 7);
        assert!(matches!(context.cache_stats(), CacheStats { hits: 1, misses: 2, .. }));
    }

    #[test]
    fn a_lease_counts_until_it_is_dropped() {
        let context = Context::new().max_memory(1_000_000);
        let lease = context.lease();
        assert!(lease.cover(100, &[0u8; 1000]).is_ok());
        assert!(lease.cover(1000, &[0u8; 1000]).is_err() && context.check().is_err());
        drop(lease);
        assert_eq!(context.spare_memory(), 1_000_000);
    }
}
