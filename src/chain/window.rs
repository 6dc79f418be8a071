//! Where a total lies, by its series. That spares building the machine that [`split`](super::split) runs.

use super::flat::Series;
use super::machine::{Gains, Machine};
use super::reach::Reach;
use super::split::Class;
use crate::exact::{Mass, Odds, Ratio, Scaled};
use crate::support::context::Context;
use crate::support::error::Result;

impl Machine {
    /// The odds of each total within the window, and of each side. It has one column and one exit. `None` if it takes
    /// the general method.
    pub fn within(&self, [low, high]: &Reach, context: &Context) -> Result<Option<Odds<Class>>> {
        let [least, most] = self.reach(context)?.swap_remove(0);
        // The series starts from one end of the totals, and must get past the window.
        let span = |from: Option<&Ratio>, to: Option<&Ratio>| Some((to? - from?).abs());
        let upwards = span(least.as_ref(), high.as_ref().or(most.as_ref()));
        let downwards = span(most.as_ref(), low.as_ref().or(least.as_ref()));
        if upwards.is_some() && (downwards.is_none() || upwards <= downwards) {
            return self.rising_within(low.as_ref(), high.as_ref(), context);
        } else if downwards.is_none() {
            return Ok(None);
        }
        let mirrored = self.with_effects(1, &|gains| Gains::from([-&gains[0]]));
        let [low, high] = [high, low].map(|bound| bound.as_ref().map(|bound| -bound));
        let mirror = |class| match class {
            Class::Below => Class::Above,
            Class::Exactly(total) => Class::Exactly(-&total),
            Class::Above => Class::Below,
        };
        Ok(mirrored.rising_within(low.as_ref(), high.as_ref(), context)?.map(|odds| odds.relabel(mirror)))
    }

    fn rising_within(
        &self,
        low: Option<&Ratio>,
        high: Option<&Ratio>,
        context: &Context,
    ) -> Result<Option<Odds<Class>>> {
        let Some(mut series) = Series::new(self, context)? else { return Ok(None) };
        let (mut classes, mut weights) = (vec![Class::Below], vec![Scaled::default()]);
        let (mut seen, lease) = (Scaled::default(), context.lease());
        while let Some((total, weight)) = series.next(high, context)? {
            // In the end, all stand over the longest denominator.
            lease.set(series.bytes() + 3 * weights.len() as u64 * seen.bytes());
            series.factors().add(&mut seen, &weight, 1);
            series.foresee(&seen, &total, high.unwrap_or(&total))?;
            if low.is_some_and(|low| total < *low) {
                series.factors().add(&mut weights[0], &weight, 1);
            } else {
                classes.push(Class::Exactly(total));
                weights.push(weight);
            }
        }
        weights.push(seen);
        let mut masses = series.factors().masses(weights);
        let seen = masses.pop().expect("it was pushed");
        if high.is_some() {
            let mut rest = Mass { numerator: -&seen.numerator, denominator: seen.denominator };
            rest.add(self.mass(context)?.into());
            classes.push(Class::Above);
            masses.push(rest);
        }
        Ok(Some(Odds::in_proportion(classes, &masses)))
    }
}
