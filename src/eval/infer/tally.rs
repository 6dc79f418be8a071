//! Tallies: readings of a run that follow from each face's history, which is a count or a bit for each recent roll.

use smallvec::{SmallVec, smallvec};

use crate::dice::{Face, Showing, gather};
use crate::eval::model::{Measure, Reply, Tally};
use crate::support::error::{Cause, Error, Result};
use crate::support::hint::Remedy;

/// A count of one face that nothing caps is taken to have no bound once it passes this.
const MOST_COPIES: u64 = 2000;

/// Flags the face that has just come up.
const LATEST: u64 = 1 << 63;

/// So many faces with one history, and an example of them.
pub struct Alike<'a> {
    pub history: u64,
    pub face: &'a Face,
    pub faces: u64,
}

impl Tally {
    /// A face's history after a roll, which may be a counted roll of that face.
    pub fn advance(&self, history: u64, is_hit: bool) -> Result<u64> {
        let count = match (self.recent, self.measure) {
            (Some(_), _) => return Ok(history << 1 | u64::from(is_hit)),
            (_, Measure::Streak) if !is_hit => 0,
            _ => history + u64::from(is_hit),
        };
        if self.cap.is_none() && count > MOST_COPIES {
            let error = Error::limit(format!("the count of one face keeps growing: it has passed {MOST_COPIES}"))
                .because(Cause::Endless);
            return Err(error.with_help(Remedy::Simulate.advise("compare it with a number, or estimate it with {}")));
        }
        Ok(count.min(self.cap.unwrap_or(count)) | if is_hit && self.measure == Measure::Repeats { LATEST } else { 0 })
    }

    pub fn forget(&self, history: u64) -> u64 {
        self.recent.map_or(history & !LATEST, |rolls| history & ((1 << (rolls - 1)) - 1))
    }

    pub fn reply(&self, all: &[Alike]) -> Reply {
        let count = |it: &Alike| if self.recent.is_some() { it.history.count_ones().into() } else { it.history };
        let shown = all.iter().filter(|it| it.history > 0);
        match self.measure {
            Measure::Of(reading) => {
                let definition = reading.definition();
                let mut state: SmallVec<[i64; 4]> = smallvec![0; definition.width];
                for it in shown {
                    (definition.step)(&mut state, &Showing::alike(count(it), it.faces));
                }
                Reply::count(state[0])
            }
            Measure::Streak => Reply::count(shown.map(count).max().unwrap_or(0)),
            Measure::Repeats => Reply::count(shown.filter_map(|it| it.history.checked_sub(LATEST)).sum::<u64>()),
            Measure::Members => Reply::Members(gather(shown.map(|it| (it.face.clone(), count(it)))).into()),
        }
    }
}
