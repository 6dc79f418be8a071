//! Recursion that cannot exhaust the native stack.

/// Runs one level of a recursion, on more stack if little is left.
pub fn deep<T>(level: impl FnOnce() -> T) -> T {
    // A browser's stack cannot be grown. The page starts afresh if it runs out.
    if cfg!(target_family = "wasm") { level() } else { stacker::maybe_grow(128 << 10, 2 << 20, level) }
}
