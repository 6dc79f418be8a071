//! Shares a row of jobs among threads, without changing what any of them gives.
//!
//! The leader does the jobs in order, as it would alone. Helpers start from the far end, and the leader takes their
//! results once it meets them. So jobs that build on earlier ones still find those done, a time limit leaves at least
//! the results that it would have left, and in a sweep the longest jobs tend to start first.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Scope};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Context;
use crate::support::error::Result;

/// Work that is over by then gets no helpers.
const HEAD_START: Duration = Duration::from_millis(2);
/// How often a leader that waits looks whether it has been cancelled.
const TICK: Duration = Duration::from_millis(10);

/// Jobs come in batches, whose lengths need not be known at the start.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Job {
    pub batch: usize,
    pub index: usize,
}

pub struct Crew<T> {
    /// The one that the helpers work in.
    pub context: Context,
    board: Mutex<Board<T>>,
    changed: Condvar,
}

struct Board<T> {
    /// The leader's latest job. Once the work is over it lies past all jobs.
    leader: Job,
    /// The earliest job that a helper has claimed.
    earliest: Job,
    claimed: FxHashMap<Job, Status<T>>,
}

enum Status<T> {
    InHand,
    /// Without a result, the job is left to the leader.
    Over(Option<T>),
}

/// A helper's hold on a job. Dropping it hands in the result.
pub struct Claim<'a, T> {
    pub job: Job,
    pub result: Option<T>,
    crew: &'a Crew<T>,
}

impl Job {
    const FIRST: Job = Job { batch: 0, index: 0 };
    const PAST_ALL: Job = Job { batch: usize::MAX, index: 0 };
}

impl<T: Send> Crew<T> {
    pub fn new(leader: &Context) -> Crew<T> {
        let board = Board { leader: Job::FIRST, earliest: Job::PAST_ALL, claimed: FxHashMap::default() };
        Crew { context: leader.for_helpers(), board: Mutex::new(board), changed: Condvar::new() }
    }

    /// Runs `lead` here, and `help` on each of the other cores if that takes a while.
    pub fn run(&self, lead: &mut dyn FnMut(), help: &(dyn Fn() + Sync)) {
        if !self.context.takes_helpers {
            return lead();
        }
        // Outside a pool, asking for the number of threads would start them.
        let pool = rayon::current_thread_index().map(|_| rayon::current_num_threads());
        thread::scope(|scope| {
            let _dismissal = Dismissal(self);
            spawn(scope, move || {
                let waited = self.changed.wait_timeout_while(self.board(), HEAD_START, |board| !board.is_over());
                if waited.is_ok_and(|(_, wait)| wait.timed_out()) {
                    let helpers = pool.unwrap_or_else(rayon::current_num_threads) - 1;
                    for _ in 1..helpers {
                        spawn(scope, help);
                    }
                    if helpers > 0 {
                        help();
                    }
                }
            });
            lead();
        });
    }
}

impl<T> Crew<T> {
    /// For the leader: a helper's result for its next job, or `None` if it is to do the job itself.
    pub fn take(&self, job: Job, leader: &Context) -> Result<Option<T>> {
        let mut board = self.board();
        board.leader = job;
        while let Some(Status::InHand) = board.claimed.get(&job) {
            leader.check()?;
            board = self.changed.wait_timeout(board, TICK).unwrap_or_else(PoisonError::into_inner).0;
        }
        Ok(if let Some(Status::Over(result)) = board.claimed.remove(&job) { result } else { None })
    }

    /// For a helper: whether some jobs of this batch may still be free.
    pub fn is_open(&self, batch: usize) -> bool {
        let board = self.board();
        (board.leader.batch..=board.earliest.batch).contains(&batch)
    }

    /// For a helper: the last free job of a batch of this `length`.
    pub fn claim(&self, batch: usize, length: usize) -> Option<Claim<'_, T>> {
        let mut board = self.board();
        let end = board.earliest.min(Job { batch, index: length });
        let job = Job { batch, index: end.index.checked_sub(1)? };
        if end.batch != batch || job <= board.leader {
            return None;
        }
        board.earliest = job;
        board.claimed.insert(job, Status::InHand);
        Some(Claim { job, result: None, crew: self })
    }

    fn board(&self) -> MutexGuard<'_, Board<T>> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Board<T> {
    fn is_over(&self) -> bool {
        self.leader == Job::PAST_ALL
    }
}

impl<T> Drop for Claim<'_, T> {
    fn drop(&mut self) {
        self.crew.board().claimed.insert(self.job, Status::Over(self.result.take()));
        self.crew.changed.notify_all();
    }
}

/// Sends the helpers home however the leader ends.
struct Dismissal<'a, T>(&'a Crew<T>);

impl<T> Drop for Dismissal<'_, T> {
    fn drop(&mut self) {
        self.0.board().leader = Job::PAST_ALL;
        self.0.context.cancel();
        self.0.changed.notify_all();
    }
}

/// The leader can do without a thread that the system refuses.
fn spawn<'scope>(scope: &'scope Scope<'scope, '_>, work: impl FnOnce() + Send + 'scope) {
    _ = thread::Builder::new().spawn_scoped(scope, work);
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    fn job(batch: usize, index: usize) -> Job {
        Job { batch, index }
    }

    #[test]
    fn helpers_work_back_until_they_meet_the_leader() {
        let leader = Context::new();
        let crew = Crew::new(&leader);
        assert_eq!(crew.take(job(0, 1), &leader), Ok(None));
        for (batch, length) in [(2, 1), (1, 0), (0, 4)] {
            while let Some(mut claim) = crew.claim(batch, length) {
                claim.result = Some(10 * batch + claim.job.index).filter(|&result| result != 3);
            }
        }
        assert!(crew.claim(2, 1).is_none() && !crew.is_open(1));
        let taken = [job(0, 2), job(0, 3), job(2, 0)].map(|job| crew.take(job, &leader).unwrap());
        assert_eq!(taken, [Some(2), None, Some(20)]);
    }

    #[test]
    fn a_leader_that_waits_can_be_cancelled() {
        let leader = Context::new();
        let crew = Crew::<()>::new(&leader);
        let _in_hand = crew.claim(1, 1);
        leader.cancel();
        assert!(crew.take(job(1, 0), &leader).is_err());
    }

    #[test]
    fn every_thread_of_the_pool_helps_and_stops_with_the_leader() {
        let (crew, all) = (Crew::<()>::new(&Context::new()), Barrier::new(3));
        let help = || {
            all.wait();
            while crew.context.check().is_ok() {
                thread::yield_now();
            }
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        pool.install(|| crew.run(&mut || _ = all.wait(), &help));
        assert!(!crew.is_open(1));
    }
}
