//! Runs a request on threads of its own, while the caller watches the clock and Ctrl-C without the interpreter's lock.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use oddsmith::cli::in_use;
use oddsmith::report::{Draft, Request, Stop};
use oddsmith::{Context, Halt, Ledger, Trials};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyOSError, PyRuntimeError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::{Raising, raised};
use crate::report::Report;
use crate::subject::Subject;

/// How often the caller looks for Ctrl-C.
const TICK: Duration = Duration::from_millis(50);
/// A small question is answered sooner than a sleeping thread wakes.
const SPIN: Duration = Duration::from_micros(500);
/// How long work that was told to stop may take to notice, before it is left behind.
const GRACE: Duration = Duration::from_millis(300);
const STACK_BYTES: usize = 8 << 20;

/// Pools that have no work, each with the process that started it: a fork has none of its parent's threads.
static IDLE: Mutex<Vec<(u32, ThreadPool)>> = Mutex::new(Vec::new());
static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();
static USUAL_MEMORY: LazyLock<u64> = LazyLock::new(|| oddsmith::cli::memory() / 2);

/// The bytes that work may take, where it is given no limit.
#[pyfunction]
pub fn usual_memory() -> u64 {
    *USUAL_MEMORY
}

/// Finished results, for later questions to use.
#[pyclass(frozen, module = "oddsmith._core")]
pub struct Cache(Context);

#[pymethods]
impl Cache {
    #[new]
    fn new() -> Cache {
        Cache(Context::new())
    }

    /// How often it has saved work.
    fn hits(&self) -> u64 {
        self.0.cache_stats().hits
    }
}

#[derive(FromPyObject)]
pub struct Wishes {
    approx: bool,
    guess: bool,
    explain: bool,
    digits: Option<u32>,
    /// How many, and their seed.
    trials: Option<(u64, u64)>,
    max_memory: Option<u64>,
}

/// The finished pieces of each work; and for a worker, its work, its piece and the number of pieces.
type Entries = (Vec<(u64, Vec<Vec<u64>>)>, Option<(u64, usize, usize)>);

fn ledger((done, task): Entries) -> Ledger {
    let ledger = done.into_iter().fold(Ledger::default(), |ledger, (work, pieces)| ledger.done(work, pieces));
    task.into_iter().fold(ledger, |ledger, (work, piece, pieces)| ledger.task(work, piece, pieces))
}

fn idle_pool(process: u32) -> PyResult<ThreadPool> {
    let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    idle.extract_if(.., |pool| pool.0 != process).for_each(std::mem::forget);
    let started = || ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    idle.pop().map_or_else(started, |pool| Ok(pool.1)).map_err(|error| PyOSError::new_err(error.to_string()))
}

fn received<T>(from: &Receiver<T>, within: Duration) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < SPIN.min(within) {
        match from.try_recv() {
            Ok(result) => return Some(result),
            Err(_) => std::thread::yield_now(),
        }
    }
    from.recv_timeout(within).ok()
}

/// The report. With a ledger it may instead be the work that is wanted and its most pieces, or a worker's words.
#[pyfunction]
pub fn answer(
    py: Python,
    subject: &Subject,
    wishes: Wishes,
    timeout: Option<f64>,
    cache: Option<&Cache>,
    entries: Option<Entries>,
) -> PyResult<Py<PyAny>> {
    let mut request = Request::new(subject.subject.clone());
    let start = Instant::now();
    let limit = timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok());
    let own = &mut request.wishes;
    (own.approximate, own.guess, own.steps_if_any, own.digits) =
        (wishes.approx, wishes.guess, wishes.explain, wishes.digits);
    own.trials = wishes.trials.map(|(count, seed)| Trials::new(count).seed(seed));
    (own.estimates_only, own.time_limit) = (true, limit);

    let process = std::process::id();
    let mut context = cache.map_or_else(Context::new, |cache| cache.0.sibling());
    // What earlier answers still hold is not this question's.
    let held = in_use();
    context = context.max_memory(wishes.max_memory.unwrap_or(*USUAL_MEMORY));
    context = context.memory_meter(move || in_use().saturating_sub(held));
    if *FIRST_PROCESS.get_or_init(|| process) != process {
        // Helpers would use rayon's global pool, whose threads may have stayed with the parent.
        context = context.without_helpers();
    }
    let context = Arc::new(entries.into_iter().fold(context, |context, entries| context.ledger(ledger(entries))));
    let (pool, draft, (send, mut finished)) = (idle_pool(process)?, Arc::new(Draft::new()), channel());
    let lent = (context.clone(), draft.clone());
    pool.spawn(move || _ = send.send(catch_unwind(AssertUnwindSafe(|| request.answer_in(&lent.1, &lent.0)))));

    let mut wait = |within| {
        let finished = &mut finished;
        py.detach(move || received(finished, within))
    };
    let result = loop {
        let left = limit.map_or(TICK, |limit| limit.saturating_sub(start.elapsed()));
        if let Some(result) = wait(left.min(TICK)) {
            break result.map_err(|_| PyRuntimeError::new_err("oddsmith has met a fault of its own"));
        }
        let stopped = py.check_signals().map(|()| limit.filter(|_| left.is_zero()));
        if let Some(stopped) = stopped.transpose() {
            let report = stopped.map(|limit| draft.stop(Stop::TimeLimit(limit)));
            context.cancel();
            wait(GRACE);
            return finish(py, report?, subject);
        }
    };
    IDLE.lock().unwrap_or_else(PoisonError::into_inner).push((process, pool));
    match context.halt() {
        Some(Halt::Wanted { work, most_pieces }) => (work, most_pieces).into_py_any(py),
        Some(Halt::Done(words)) => words.into_py_any(py),
        Some(Halt::Failed(error)) if matches!(&result, Ok(Ok(report)) if report.unfinished.is_empty()) => {
            Err(raised(py, &error, &subject.source))
        }
        _ => finish(py, result?, subject),
    }
}

/// A part of an answer is no answer.
fn finish(py: Python, report: oddsmith::Result<oddsmith::report::Report>, subject: &Subject) -> PyResult<Py<PyAny>> {
    let report = report.within(py, &subject.source)?;
    match report.unfinished.first() {
        Some(error) => Err(raised(py, error, &subject.source)),
        None => Report(report).into_py_any(py),
    }
}
