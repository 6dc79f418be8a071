//! The dice of a handful that holds runs, where there are finitely many that matter.

use super::Inference;
use crate::dice::{Face, Hand, Members, Test, count, gather};
use crate::eval::model::{Amount, Flow, Handful, Measure, Quantity, RunReading, Tally, View, World};
use crate::support::error::Error;
use crate::support::hint::Remedy;

impl Inference<'_> {
    /// The test for showing one of its faces.
    pub fn among(&self, handful: &Handful, world: &World) -> Flow<Test> {
        let members = world.members(&self.hand(handful, Some(1), world)?)?;
        Ok(Test::among(members.iter().map(|member| member.0.clone()))?)
    }

    pub fn members(&self, handful: &Handful, world: &World) -> Flow<Members> {
        Ok(world.members(&self.hand(handful, None, world)?)?.to_vec())
    }

    /// The handful as a finite hand, which may leave out the copies of a face beyond `cap`.
    pub fn hand(&self, handful: &Handful, cap: Option<u64>, world: &World) -> Flow<Hand> {
        let handful = world.without_recent(handful)?;
        let (mut known, cap) = (Members::new(), cap.map(|cap| cap + count(&handful.less)));
        for View { source, test, .. } in handful.runs.iter().cloned() {
            let size = Amount::of(source, Quantity::Count(test.clone()));
            if cap.is_none() && !world.is_live(&size) && self.bounds(&size, world)?[1].is_none() {
                let error = Error::not_exact("this needs every die of a handful that can be of any size");
                return Err(error
                    .with_help(Remedy::Simulate.advise("keep some of them first, or estimate it with {}"))
                    .into());
            }
            let tally = Tally { measure: Measure::Members, test, recent: None, cap };
            known.extend_from_slice(world.read_run(source, RunReading::Tally(tally))?.members());
        }
        for die in handful.open.iter().flatten() {
            known.push((Face::Number(world.exactly(die)?), 1));
        }
        Ok(handful.finite.clone().with(gather(known)).less(&handful.less))
    }
}
