//! The process's side of the budget: real memory, the clock, and Ctrl-C.

pub mod machine;
pub mod memory;
pub mod pages;
pub mod progress;

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::Context;
use crate::report::{Draft, Report, Stop};

use crate::cli::failure::{Failure, Status, advise};
use crate::cli::options::Options;

const TICK: Duration = Duration::from_millis(100);
/// How long work that was told to stop may take to notice, before it is left behind.
const GRACE: Duration = Duration::from_millis(300);
/// As much as the main thread usually has.
const STACK_BYTES: usize = 8 << 20;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Budget {
    context: Arc<Context>,
    max_memory: u64,
    shows_progress: bool,
    catches_interrupts: bool,
}

type Work = Box<dyn FnOnce(&Lease) -> Result<(), Failure> + Send>;

/// What a piece of work is given.
#[derive(Clone)]
pub struct Lease {
    pub context: Arc<Context>,
    pub draft: Arc<Draft>,
    revoked: Arc<AtomicBool>,
}

impl Lease {
    /// Whether the work was stopped. From then on it must print nothing.
    pub fn is_revoked(&self) -> bool {
        self.revoked.load(Relaxed)
    }
}

impl Budget {
    pub fn new(options: &Options) -> Result<Budget, Failure> {
        if let Some(threads) = machine::make_room_for_threads(options.threads.map(usize::from)) {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
            pool.build_global()
                .map_err(|error| Failure::new(Status::Other, format!("cannot start threads: {error}")))?;
        }
        let max_memory = options.max_memory.unwrap_or_else(|| machine::memory() / 2);
        memory::enforce(max_memory);
        Ok(Budget {
            context: context(max_memory),
            max_memory,
            shows_progress: io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb"),
            catches_interrupts: false,
        })
    }

    /// From now on Ctrl-C stops the work in hand, not the process.
    pub fn catch_interrupts(&mut self) {
        #[cfg(unix)]
        {
            extern "C" fn interrupt(_: libc::c_int) {
                INTERRUPTED.store(true, Relaxed);
            }
            // SAFETY: the handler only stores to an atomic.
            unsafe { libc::signal(libc::SIGINT, interrupt as *const () as libc::sighandler_t) };
        }
        self.catches_interrupts = true;
    }

    pub fn lease(&self) -> Lease {
        Lease { context: self.context.clone(), draft: Draft::new().on_forecast(advise).into(), revoked: Arc::default() }
    }

    /// Runs `work`. If that has to be stopped, returns what it had finished.
    pub fn spend(&mut self, options: &Options, work: Work) -> Result<Option<Report>, Failure> {
        let (started, lease) = (Instant::now(), self.lease());
        // A small run from a script is over in about the time that a thread takes to start.
        let watched = options.timeout.is_some() || self.shows_progress || self.catches_interrupts;
        let result = if watched { self.watch(lease, options.timeout, work) } else { work(&lease).map(|()| None) };
        if options.stats {
            let (cache, seconds) = (self.context.cache_stats(), started.elapsed().as_secs_f64());
            let memory =
                format!("{:.1} MB at most, of {} MB", memory::peak() as f64 / 1e6, self.max_memory / 1_000_000);
            let mut stats = format!("{seconds:.3} s; {memory}; cache: {} hits, {} misses", cache.hits, cache.misses);
            if let methods @ [_, ..] = &self.context.take_methods()[..] {
                stats += &format!("; method: {}", methods.join(", "));
            }
            crate::cli::failure::note(&stats, None);
        }
        result
    }

    /// Runs `work` on a thread of its own, which can be left behind in the middle of one long multiplication.
    fn watch(&mut self, lease: Lease, timeout: Option<Duration>, work: Work) -> Result<Option<Report>, Failure> {
        let (started, lent, (finish, finished)) = (Instant::now(), lease.clone(), mpsc::channel());
        INTERRUPTED.store(false, Relaxed);
        progress::reset();
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            pages::prepare_heap();
            finish.send(work(&lent))
        });
        worker.map_err(|error| Failure::io(Status::Other, "cannot start a thread", &error))?;
        let stop = loop {
            let left = timeout.map_or(TICK, |timeout| timeout.saturating_sub(started.elapsed()));
            match finished.recv_timeout(left.min(TICK)) {
                Err(RecvTimeoutError::Timeout) => {}
                result => {
                    progress::erase();
                    return result.unwrap_or_else(|_| Err(Failure::fault())).map(|()| None);
                }
            }
            if INTERRUPTED.load(Relaxed) {
                break Stop::Interrupted;
            } else if left.is_zero() {
                break Stop::TimeLimit(timeout.unwrap_or_default());
            } else if self.shows_progress && started.elapsed() >= Duration::from_secs(1) {
                progress::draw(started.elapsed());
            }
        };
        lease.revoked.store(true, Relaxed);
        let report = lease.draft.stop(stop);
        self.context.cancel();
        if finished.recv_timeout(GRACE).is_ok() {
            self.context.resume();
        } else {
            // The old context stays cancelled, so that the thread ends at its next check.
            self.context = context(self.max_memory);
        }
        progress::erase();
        Ok(Some(report?))
    }
}

fn context(max_memory: u64) -> Arc<Context> {
    Arc::new(Context::new().max_memory(max_memory).memory_meter(memory::in_use).on_progress(progress::record))
}
