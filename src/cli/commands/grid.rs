//! The arguments that `office`, `percolate` and `network` share: sizes, and values of p.

use std::str::FromStr;

use crate::Fraction;

const MAX_RANGE: u32 = 100_000;

#[derive(Clone, Copy)]
pub struct Size {
    pub rows: usize,
    pub columns: usize,
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Size, String> {
        let (rows, columns) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let side =
            |text: &str| text.trim().parse().map_err(|_| "give ROWSxCOLUMNS such as 8x12, or one number for a square");
        Ok(Size { rows: side(rows)?, columns: side(columns)? })
    }
}

/// One `-p`: a value, or a range `FROM..TO:STEP`.
#[derive(Clone)]
pub struct Shares(Vec<Fraction>);

impl Shares {
    /// The values given, or else those of `default`.
    pub fn or(given: &[Shares], default: &str) -> Vec<Fraction> {
        let default = [default.parse().expect("the default is valid")];
        if given.is_empty() { &default } else { given }.iter().flat_map(|shares| shares.0.clone()).collect()
    }
}

impl FromStr for Shares {
    type Err = String;

    fn from_str(text: &str) -> Result<Shares, String> {
        let number = |text: &str| text.parse::<Fraction>().map_err(|error| error.to_string());
        let share = |text: &str| match number(text)? {
            p if p < 0.into() || p > 1.into() => {
                Err("p lies between 0 and 1: write it like 0.4, 2/5 or 40%".to_owned())
            }
            p => Ok(p),
        };
        if text.contains(',') && text.contains('.') {
            return Err("give each value its own -p, as in -p 0.2 -p 0.5, or a range such as 0..1:0.1".to_owned());
        }
        let Some((from, rest)) = text.split_once("..") else { return Ok(Shares(vec![share(text)?])) };
        let (to, step) = rest.split_once(':').ok_or("give the range a step, as in 0..1:0.05")?;
        let (from, to, step) = (share(from)?, share(to)?, number(step)?);
        let step = if from > to && step > 0.into() { -step } else { step };
        if step == 0.into() || (&to - &from) / &step < 0.into() {
            return Err("this step never gets there: write a range like 0..1:0.05".into());
        }
        let steps = (to - &from) / &step;
        match u32::try_from(steps.numerator() / steps.denominator()) {
            Ok(steps @ ..=MAX_RANGE) => Ok(Shares((0..=steps).map(|k| &from + &step * Fraction::from(k)).collect())),
            _ => Err(format!("a range has at most {MAX_RANGE} steps")),
        }
    }
}
