//! A cache for one program's results. It starts afresh when it has taken its share of the budget.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::findings::{Findings, Journal};
use super::question::Flow;
use crate::support::context::{Context, Footprint, Lease};

pub struct Memo<'a, K, V> {
    known: RefCell<FxHashMap<K, (V, Findings)>>,
    lease: Lease<'a>,
}

impl<'a, K: Hash + Eq, V: Clone + Hash> Memo<'a, K, V> {
    pub fn new(context: &'a Context) -> Self {
        Memo { known: RefCell::default(), lease: context.lease() }
    }

    pub fn is_empty(&self) -> bool {
        self.known.borrow().is_empty()
    }

    pub fn get(&self, key: &K, journal: &Journal) -> Option<V> {
        let known = self.known.borrow();
        let (value, findings) = known.get(key)?;
        journal.enter(findings);
        Some(value.clone())
    }

    /// The value takes `shared_bytes` beyond its footprint.
    pub fn insert(&self, key: K, value: V, findings: Findings, shared_bytes: u64) {
        if self.lease.is_full() {
            self.known.take();
            self.lease.set(0);
        }
        self.lease.add(key.footprint() + value.footprint() + shared_bytes + size_of::<(K, V, Findings)>() as u64);
        self.known.borrow_mut().insert(key, (value, findings));
    }

    pub fn get_or(&self, key: K, journal: &Journal, work: &dyn Fn(&K) -> Flow<V>) -> Flow<V> {
        if let Some(value) = self.get(&key, journal) {
            return Ok(value);
        }
        let (value, findings) = journal.apart(|| work(&key));
        journal.enter(&findings);
        let value = value?;
        self.insert(key, value.clone(), findings, 0);
        Ok(value)
    }
}
