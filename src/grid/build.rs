//! An automaton, or a grid's halves, built only where its sweeps are done, which may be on other machines.

use std::cell::OnceCell;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use super::automaton::Automaton;
use super::halves::Halves;
use super::lanes::Residue;
use super::numbering::WON;
use super::sweep::{Ending, run_all};
use crate::support::context::{Context, Words, fingerprint};
use crate::support::error::Result;

/// Makes those in a range.
type Sweeps<'a, E> = dyn Fn(&E, Range<usize>) -> Result<Vec<u32>> + 'a;

pub(super) struct Build<'a, E = Automaton> {
    /// Tells it from other automata, if its sweeps are shared out.
    name: Option<u64>,
    build: Box<dyn Fn() -> Result<Arc<E>> + 'a>,
    built: OnceCell<Arc<E>>,
    /// Of its gates.
    pub kinds: usize,
    pub context: &'a Context,
}

impl<'a, E> Build<'a, E> {
    /// One that has no `name` is too small to share out. If it is to be swept here, it is built or refused at once.
    pub fn new(
        name: Option<impl Hash>,
        kinds: usize,
        context: &'a Context,
        build: impl Fn() -> Result<Arc<E>> + 'a,
    ) -> Result<Self> {
        let name = name.filter(|_| context.has_ledger()).map(fingerprint);
        let build = Self { name, build: Box::new(build), built: OnceCell::new(), kinds, context };
        if !build.is_shared() {
            build.engine()?;
        }
        Ok(build)
    }

    pub fn is_shared(&self) -> bool {
        self.name.is_some()
    }

    fn engine(&self) -> Result<&E> {
        if self.built.get().is_none() {
            _ = self.built.set((self.build)()?);
        }
        Ok(self.built.get().expect("it was just built"))
    }

    /// The residues of `count` independent sweeps, one after another. `job` tells them from others of this automaton.
    pub fn swept(&self, job: impl Hash, count: usize, sweep: &Sweeps<E>) -> Result<Vec<u32>> {
        let Some(name) = self.name else { return sweep(self.engine()?, 0..count) };
        let piece = |range| Ok(Words::from_iter(sweep(self.engine()?, range)?.into_iter().map(u64::from)));
        Ok(self.context.in_pieces((name, job), count, &piece)?.into_iter().flatten().map(|word| word as u32).collect())
    }
}

/// What residues can be swept through.
pub(super) trait Engine {
    fn residues(&self, lanes: &[Residue], context: &Context) -> Result<Vec<u32>>;
}

impl Engine for Automaton {
    fn residues(&self, lanes: &[Residue], context: &Context) -> Result<Vec<u32>> {
        run_all(self, &Ending(self, WON), lanes, context)
    }
}

impl Engine for Halves {
    fn residues(&self, lanes: &[Residue], context: &Context) -> Result<Vec<u32>> {
        self.won::<_, 16>(lanes, context)
    }
}

impl<E: Engine> Build<'_, E> {
    /// The chance of winning in each lane, which is given once for each kind of gate.
    pub fn won(&self, lanes: &[Residue]) -> Result<Vec<u32>> {
        self.swept(("won", lanes), lanes.len() / self.kinds, &|engine, range| {
            engine.residues(&lanes[range.start * self.kinds..range.end * self.kinds], self.context)
        })
    }
}
