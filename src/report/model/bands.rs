//! Which outcomes share a row in a table or a plot: thin tails are folded, and thousands of outcomes go in round ranges.

use std::ops::Range;

use num_bigint::BigInt;
use num_integer::Integer;

use super::View;
use crate::Fraction;

/// More outcomes than this, between the tails, are grouped.
const MOST_SINGLES: usize = 1000;
const MOST_RANGES: usize = 100;

/// The rows for a rising list of numbers.
pub struct Bands<'a> {
    pub rows: Vec<Band<'a>>,
    /// Whether the tails have fewer rows than outcomes.
    pub folded: bool,
    /// The width of the ranges as it is written, if there are any.
    pub width: Option<String>,
}

pub struct Band<'a> {
    /// The least and the greatest number in it. A missing end is open.
    pub low: Option<&'a Fraction>,
    pub high: Option<&'a Fraction>,
    pub label: String,
    /// Where it lies on a number line, unless it is open.
    pub position: Option<f64>,
}

/// Whether the first number stands for all below it too, and the last for all above it.
#[derive(Clone, Copy)]
pub struct Endless {
    pub below: bool,
    pub above: bool,
}

impl<'a> Bands<'a> {
    /// The numbers outside `body` are folded. Without one, each number has its row.
    pub fn new(numbers: &[&'a Fraction], body: Option<Range<usize>>, endless: Endless, view: View) -> Bands<'a> {
        if numbers.is_empty() {
            return Bands { rows: Vec::new(), folded: false, width: None };
        }
        let long = body.clone().filter(|body| body.len() > MOST_SINGLES);
        let ruler = long.map(|body| Ruler::fitted(numbers, body, view));
        let body = body.unwrap_or(0..numbers.len());
        let mut groups: Vec<Range<usize>> = match &ruler {
            Some(ruler) => ruler.groups(numbers, body).collect(),
            None => body.map(|index| index..index + 1).collect(),
        };
        let band = |group: &Range<usize>, ruler: Option<&Ruler>| {
            let (low, high) = (numbers[group.start], numbers[group.end - 1]);
            let (label, position) = ruler.map_or_else(|| (low.to_string(), low.to_f64()), |it| it.mark(low, numbers));
            Band { low: Some(low), high: Some(high), label, position: Some(position) }
        };
        let mut rows: Vec<Band> = groups.iter().map(|group| band(group, ruler.as_ref())).collect();

        // A tail's row stands at its nearest number, which would be out of step with running totals at round ones.
        let (start, end) = (groups[0].start, groups[groups.len() - 1].end);
        if ruler.is_none() || view == View::Exactly {
            if start > 0 {
                groups.insert(0, start - 1..start);
                rows.insert(0, band(&groups[0], None));
            }
            if end < numbers.len() {
                groups.push(end..end + 1);
                rows.push(band(&groups[groups.len() - 1], None));
            }
        }
        // Only single chances have end rows that hold more than their own numbers: running totals already do.
        let (start, end, last) = (groups[0].start, groups[groups.len() - 1].end, rows.len() - 1);
        if view == View::Exactly && (end < numbers.len() || endless.above) {
            let label = format!("≥{}", numbers[groups[last].start]);
            rows[last] = Band { high: None, label, position: None, ..rows[last] };
        }
        if view == View::Exactly && (start > 0 || endless.below) {
            let label = format!("≤{}", numbers[groups[0].end - 1]);
            rows[0] = Band { low: None, label, position: None, ..rows[0] };
        }
        Bands { rows, folded: end - start < numbers.len(), width: ruler.map(|ruler| ruler.written(&ruler.width)) }
    }
}

/// Cuts the number line at the multiples of a round width.
struct Ruler {
    width: Fraction,
    /// The decimal places of the width.
    places: u32,
    /// Whether a multiple ends its range, as in 1 to 100, or starts it, as in 0 to 99.
    ends_round: bool,
    is_whole: bool,
    view: View,
}

impl Ruler {
    /// The finest that leaves few ranges with anything in them, so that a far outlier costs just one.
    fn fitted(numbers: &[&Fraction], body: Range<usize>, view: View) -> Ruler {
        let is_whole = numbers.iter().all(|number| number.is_integer());
        let ruler = |step: i64| {
            let (power, factor) = (step.div_euclid(3), [1, 2, 5][step.rem_euclid(3) as usize]);
            let (tens, places) = (BigInt::from(10).pow(power.max(0) as u32), (-power).max(0) as u32);
            let width = Fraction::new(tens * factor, BigInt::from(10).pow(places));
            let counts_from_one = is_whole && ((numbers[0] - Fraction::from(1)) / &width).is_integer();
            let ends_round = view == View::AtMost || view == View::Exactly && counts_from_one;
            Ruler { width, places, ends_round, is_whole, view }
        };
        // Each step at least doubles the width: the first here parts any two numbers, and the last spans them all.
        let most_bits = |part: fn(&Fraction) -> &BigInt| numbers.iter().map(|it| part(it).bits()).max().unwrap_or(0);
        let mut too_fine = if is_whole { 0 } else { -2 * most_bits(Fraction::denominator) as i64 };
        let mut enough = most_bits(Fraction::numerator) as i64;
        while too_fine + 1 < enough {
            let step = too_fine.midpoint(enough);
            if ruler(step).groups(numbers, body.clone()).nth(MOST_RANGES).is_some() {
                too_fine = step;
            } else {
                enough = step;
            }
        }
        ruler(enough)
    }

    /// The multiple of the width at the lower end of the range that holds `number`.
    fn foot(&self, number: &Fraction) -> Fraction {
        let top = number.numerator() * self.width.denominator() - u32::from(self.ends_round);
        Fraction::from(top.div_floor(&(number.denominator() * self.width.numerator()))) * &self.width
    }

    /// The indices of the numbers in each range that holds some of `body`.
    fn groups(&self, numbers: &[&Fraction], body: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let cut = |at: Fraction| numbers.partition_point(|&number| *number < at || self.ends_round && *number == at);
        let mut start = cut(self.foot(numbers[body.start]));
        std::iter::from_fn(move || {
            let end = cut(self.foot(numbers[..body.end].get(start)?) + &self.width);
            Some(std::mem::replace(&mut start, end)..end)
        })
    }

    /// The label and the position of the range that holds `number`. A running total needs just one of its ends.
    fn mark(&self, number: &Fraction, numbers: &[&Fraction]) -> (String, f64) {
        let foot = self.foot(number);
        let head = &foot + &self.width;
        match self.view {
            View::AtLeast => (self.written(&foot), foot.to_f64()),
            View::AtMost => (self.written(&head), head.to_f64()),
            View::Exactly if self.is_whole => {
                let first = foot + Fraction::from(u32::from(self.ends_round));
                let last = head - Fraction::from(u32::from(!self.ends_round));
                let (least, most) = (numbers[0].max(&first), numbers[numbers.len() - 1].min(&last));
                let label = if least == most { least.to_string() } else { format!("{least} to {most}") };
                (label, first.to_f64().midpoint(last.to_f64()))
            }
            View::Exactly => {
                let label = format!("{} to <{}", self.written(&foot), self.written(&head));
                (label, foot.to_f64().midpoint(head.to_f64()))
            }
        }
    }

    fn written(&self, multiple: &Fraction) -> String {
        multiple.decimal(self.places)
    }
}
