//! What the targets share: a small budget, and the check that every error can be shown.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Duration;

use oddsmith::{Context, Result};

static IN_USE: AtomicU64 = AtomicU64::new(0);

struct Counting;

// SAFETY: every request goes to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        IN_USE.fetch_add(layout.size() as u64, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size() as u64, Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Runs `work` with 64 MB and 50 ms. Work that ignores either is caught by the fuzzer's own, far higher, limits.
pub fn on_a_budget<T>(work: impl FnOnce(&Context) -> T) -> T {
    let context = &Context::new().max_memory(IN_USE.load(Relaxed) + (64 << 20)).memory_meter(|| IN_USE.load(Relaxed));
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || finished.recv_timeout(Duration::from_millis(50)).map_err(|_| context.cancel()));
        let result = work(context);
        drop(running);
        result
    })
}

/// The result, if there is one. An error must say something, and point into `text` if it points anywhere.
pub fn checked<T>(text: &str, result: Result<T>) -> Option<T> {
    let check = |error: &oddsmith::Error| {
        assert!(!error.message().is_empty() && error.span().is_none_or(|span| text.get(span).is_some()), "{error:?}");
    };
    result.inspect_err(check).ok()
}
