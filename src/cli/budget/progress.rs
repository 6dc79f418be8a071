//! One line on a terminal's standard error that shows how long work is coming along.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::Progress;
use crate::report::clip;

const BAR: usize = 20;

/// How many others are using the terminal.
static HOLDS: Mutex<u32> = Mutex::new(0);
static SHOWN: AtomicBool = AtomicBool::new(false);
static LATEST: Mutex<Option<Task>> = Mutex::new(None);

struct Task {
    name: String,
    started: Instant,
    done: u64,
    total: Option<u64>,
}

/// The library's listener.
pub fn record(Progress { task: name, done, total, .. }: Progress<'_>) {
    let Ok(mut latest) = LATEST.try_lock() else { return };
    match &mut *latest {
        // Threads report a little out of order, but a task that starts over falls far back.
        Some(task) if task.name == name && task.total == total && done >= task.done / 2 => {
            task.done = task.done.max(done)
        }
        other => *other = Some(Task { name: name.into(), started: Instant::now(), done, total }),
    }
}

/// Starts afresh, for a new piece of work.
pub fn reset() {
    (*lock(&LATEST), *lock(&HOLDS)) = (None, 0);
}

pub fn draw(elapsed: Duration) {
    let holds = lock(&HOLDS);
    if *holds > 0 {
        return;
    }
    let line = match &*lock(&LATEST) {
        Some(Task { name, started, done, total: Some(total) }) if (1..*total).contains(done) => {
            let share = *done as f64 / *total as f64;
            let filled = (share * BAR as f64) as usize;
            let left = started.elapsed().as_secs_f64() * (1.0 - share) / share;
            format!(
                "{name} [{:<BAR$}] {}%, about {} left",
                "=".repeat(filled),
                (share * 100.0) as u32,
                clock(left.ceil())
            )
        }
        Some(Task { name, done: done @ 1.., total: None, .. }) => {
            format!("{name}: {done} so far, {}", clock(elapsed.as_secs_f64()))
        }
        _ => format!("working, {}", clock(elapsed.as_secs_f64())),
    };
    let room = terminal_size::terminal_size_of(io::stderr()).map_or(80, |size| usize::from(size.0.0));
    SHOWN.store(true, Relaxed);
    let _ = io::stderr().write_all(format!("\r{}\x1b[K", clip(&line, room.saturating_sub(3))).as_bytes());
}

/// Takes the line off the terminal until the next piece of work.
pub fn retire() {
    let mut holds = lock(&HOLDS);
    *holds = holds.saturating_add(1);
    erase();
}

/// Keeps the line off the terminal while `use_terminal` runs.
pub fn aside<T>(use_terminal: impl FnOnce() -> T) -> T {
    retire();
    let result = use_terminal();
    let mut holds = lock(&HOLDS);
    *holds = holds.saturating_sub(1);
    result
}

pub fn erase() {
    if SHOWN.swap(false, Relaxed) {
        let _ = io::stderr().write_all(b"\r\x1b[K");
    }
}

fn clock(seconds: f64) -> String {
    match seconds as u64 {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds => format!("{} h", seconds / 3600),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
