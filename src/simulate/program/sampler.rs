//! Runs the trials of one query, and tallies their outcomes.

use rustc_hash::FxHashMap;

use super::randomness::{ExactStatistics, Random};
use super::table::{Known, MOST_STEPS, Table, TrialEnd};
use super::tally::Tally;
use super::value::Face;
use super::words::{self, Hits};
use crate::program::Program;
use crate::simulate::Trials;
use crate::simulate::trials::Rng;
use crate::support::context::Context;
use crate::support::error::{Error, Result};
use crate::syntax::tree::{Expr, Query, Tree};

const BATCH: u64 = 2048;

pub struct Sampler<'a, 's> {
    pub program: &'a Program,
    pub context: &'a Context,
    pub exact: &'s ExactStatistics<'a>,
    pub trials: Trials,
    /// What a reader of the estimates should know.
    pub notes: Vec<String>,
    /// Of the means that have turned out to be tuples.
    pub lengths: FxHashMap<*const Expr, usize>,
}

impl<'a> Sampler<'a, '_> {
    /// The outcomes of all the trials. It is empty, with a note, where there is nothing to go by.
    pub fn tally(
        &mut self,
        subject: &'a Expr,
        given: Option<&'a Expr>,
        known: &Known<'a>,
        trials: Trials,
    ) -> Result<Tally<'a>> {
        let gave_up =
            Error::limit(format!("too many trials ran past the limit of {MOST_STEPS} steps, so there is no estimate"));
        let Sampler { program, context, exact, .. } = *self;
        let batch = |rng: &mut Rng, count: u64| {
            let mut table = Table::new(program, context, known, Random { rng, statistics: exact });
            let (mut hits, mut cut_off) = (FxHashMap::<Face<'a>, u64>::default(), 0);
            for done in 0..count {
                match table.trial(subject, given) {
                    Ok(Some(outcome)) => *hits.entry(outcome).or_default() += 1,
                    Ok(None) => {}
                    Err(TrialEnd::Error(error)) => return Err(error),
                    Err(TrialEnd::CutOff) if cut_off < 8 + done / 64 => cut_off += 1,
                    Err(TrialEnd::CutOff) => return Err(gave_up.clone()),
                }
            }
            Ok((hits, cut_off))
        };
        let add = |all: &mut Hits<'a>, (hits, cut_off): Hits<'a>| {
            for (outcome, hits) in hits {
                *all.0.entry(outcome).or_default() += hits;
            }
            all.1 += cut_off;
        };
        let fold = |batches| trials.fold(context, (BATCH, batches), batch, Hits::default(), add);
        let shared = || {
            let labels = program.tree.labels();
            let (name, mut all) = ((subject.span.start, subject.span.end), Hits::default());
            let encoded = |batches| Ok(words::encode(&fold(batches)?, &labels));
            for piece in trials.in_pieces(context, name, BATCH, &encoded)? {
                let hits = words::decode(&piece, &labels);
                add(&mut all, hits.ok_or_else(|| Error::bad_input("a piece of this simulation is damaged"))?);
            }
            Ok(all)
        };
        let played = if context.has_ledger() { shared() } else { fold(0..trials.count().div_ceil(BATCH)) };
        let (hits, cut_off) = match played {
            Err(error) if error == gave_up => {
                self.notes.push(error.to_string());
                return Ok(Tally::default());
            }
            result => result?,
        };
        let mut tally = Tally { outcomes: hits.into_iter().collect(), cut_off };
        tally.outcomes.sort_unstable();
        let (all, counted) = (trials.count(), tally.counted());
        if cut_off > 0 {
            self.notes.push(format!(
                "{cut_off} of {all} trials were cut off at the limit of {MOST_STEPS} steps; the intervals of chances \
                 allow for them, but means and variances leave them out"
            ));
        }
        if counted + cut_off < all {
            self.notes.push(format!("{counted} of {all} trials met the condition"));
        }
        Ok(tally)
    }
}

/// Whether the query may roll anything outside its statistics.
pub fn rolls(tree: &Tree, query: &Query) -> bool {
    tree.reached(query.asked(), Expr::outside_statistics).any(Expr::is_roll)
}
