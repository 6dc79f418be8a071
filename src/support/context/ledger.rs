//! Work that is cut into pieces for other machines.
//!
//! Every machine runs the same request, with a ledger of the pieces that are done. The leader stops at the first work that
//! the ledger lacks, and says so. Each worker does one piece of that work and stops. With those pieces entered, the leader
//! starts again and gets further. So nothing but plain words ever travels.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::Context;
use crate::support::error::{Error, ErrorKind, Result};

/// What one piece came to.
pub type Words = Vec<u64>;

/// The finished pieces of one request, and what is to be done next. It holds only for one version of oddsmith.
///
/// ```
/// use oddsmith::{Context, Fraction, Halt, Ledger, Percolation};
/// let (grid, ps) = (Percolation::new(6, 6), [Fraction::new(3, 5)]);
/// let leader = Context::new().ledger(Ledger::default());
/// assert!(grid.chances(&ps, &leader).is_err());
/// let Some(Halt::Wanted { work, .. }) = leader.halt() else { panic!() };
/// let piece = |piece| {
///     let worker = Context::new().ledger(Ledger::default().task(work, piece, 2));
///     _ = grid.chances(&ps, &worker);
///     let Some(Halt::Done(words)) = worker.halt() else { panic!() };
///     words
/// };
/// let leader = Context::new().ledger(Ledger::default().done(work, vec![piece(0), piece(1)]));
/// assert_eq!(grid.chances(&ps, &leader)?, grid.chances(&ps, &Context::new())?);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Default)]
pub struct Ledger {
    done: HashMap<u64, Vec<Words>>,
    task: Option<Task>,
    halt: Mutex<Option<Halt>>,
}

struct Task {
    work: u64,
    piece: usize,
    pieces: usize,
}

/// Why work with a [`Ledger`] ended early.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Halt {
    /// The leader needs this work, which can be cut into at most so many pieces.
    Wanted {
        /// Names it, the same on every machine.
        work: u64,
        /// Its primes, points or blocks of trials.
        most_pieces: usize,
    },
    /// A worker has done its piece.
    Done(Words),
    /// Or it could not.
    Failed(Error),
}

/// The same on every machine that has this version.
pub fn fingerprint(name: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    hasher.finish()
}

impl Ledger {
    /// With all the pieces of this work, in order.
    #[must_use]
    pub fn done(mut self, work: u64, pieces: Vec<Words>) -> Ledger {
        self.done.insert(work, pieces);
        self
    }

    /// For a worker: this one of so many pieces, counted from 0.
    #[must_use]
    pub fn task(self, work: u64, piece: usize, pieces: usize) -> Ledger {
        Ledger { task: Some(Task { work, piece, pieces }), ..self }
    }
}

impl Context {
    /// Cuts exact sweeps and simulations into pieces. Work then ends with [`ErrorKind::Cancelled`] wherever a piece is
    /// missing or has been done, and [`halt`](Context::halt) says which.
    #[must_use]
    pub fn ledger(self, ledger: Ledger) -> Context {
        Context { ledger: Some(Arc::new(ledger)), ..self }
    }

    /// Where the work with a ledger stopped, if it did.
    pub fn halt(&self) -> Option<Halt> {
        self.ledger.as_ref()?.halt.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn has_ledger(&self) -> bool {
        self.ledger.is_some()
    }

    /// The results of `run` on ranges that make up `0..count`, in order. `name` tells this work from all other.
    pub(crate) fn in_pieces(
        &self,
        name: impl Hash,
        count: usize,
        run: &dyn Fn(Range<usize>) -> Result<Words>,
    ) -> Result<Vec<Words>> {
        let Some(ledger) = self.ledger.as_ref().filter(|_| count > 0) else { return Ok(vec![run(0..count)?]) };
        self.check()?;
        let work = fingerprint((name, count));
        let halt = match (ledger.done.get(&work), &ledger.task) {
            (Some(pieces), _) => return Ok(pieces.clone()),
            (None, None) => Halt::Wanted { work, most_pieces: count },
            (None, Some(task)) if task.work != work => return Ok(vec![run(0..count)?]),
            (None, Some(Task { piece, pieces, .. })) => {
                run(count * piece / pieces..count * (piece + 1) / pieces).map_or_else(Halt::Failed, Halt::Done)
            }
        };
        *ledger.halt.lock().unwrap_or_else(PoisonError::into_inner) = Some(halt.clone());
        // A refusal may be met with another try, on other terms.
        if let Halt::Failed(error) = halt {
            return Err(error);
        }
        self.cancel();
        Err(Error::new(ErrorKind::Cancelled, "interrupted"))
    }
}
