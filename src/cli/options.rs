//! The flags that every command takes.

use std::path::PathBuf;
use std::time::Duration;

use crate::report::Format;
use crate::{Fraction, Trials};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint, value_parser};

#[derive(Args, Clone)]
pub struct Options {
    /// How to print the answer [default: table]
    #[arg(long, global = true, help_heading = "Output", ignore_case = true, value_parser = one_of(Format::ALL.into()))]
    pub format: Option<Format>,
    /// Decimal places, rounded from the exact value with halves going up
    #[arg(long, global = true, help_heading = "Output", value_name = "N", value_parser = value_parser!(u32).range(..=100_000))]
    pub digits: Option<u32>,
    /// Print every fraction in a table, however long
    #[arg(long, global = true, help_heading = "Output")]
    pub exact: bool,
    /// Print a row for every outcome, with no folded tails or ranges
    #[arg(long, global = true, help_heading = "Output")]
    pub all: bool,
    /// Also draw the answer
    #[arg(long, global = true, help_heading = "Output", value_name = "FILE.svg", value_hint = ValueHint::FilePath)]
    pub plot: Option<PathBuf>,

    /// Set an estimate from N random trials beside each exact value
    #[arg(long, global = true, help_heading = "Simulation", value_name = "N", value_parser = count)]
    pub simulate: Option<u64>,
    /// Start the random numbers from S: one seed gives the same output on any machine
    #[arg(long, global = true, help_heading = "Simulation", value_name = "S")]
    pub seed: Option<u64>,

    /// Use this many threads [default: all cores]
    #[arg(long, global = true, help_heading = "Budget", value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Stop rather than use more memory, such as 200MB or 2GB [default: half of what the process may use]
    #[arg(long, global = true, help_heading = "Budget", value_name = "SIZE", value_parser = size)]
    pub max_memory: Option<u64>,
    /// Stop after this long
    #[arg(long, global = true, help_heading = "Budget", value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Report the time, the peak memory and the cache's hits and misses
    #[arg(long, global = true, help_heading = "Budget")]
    pub stats: bool,
}

impl Options {
    /// The trials that `--simulate` asks for. Without `--seed` they are the same on every run.
    pub fn trials(&self) -> Option<Trials> {
        self.simulate.map(|count| Trials::new(count).seed(self.seed.unwrap_or(0)))
    }
}

/// Reads one of these values by its name. Each comes with its help, which may be empty.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: Vec<(T, &'static str, &'static str)>,
) -> impl TypedValueParser<Value = T> {
    let possible = |&(_, name, help): &(T, &'static str, &'static str)| {
        if help.is_empty() { PossibleValue::new(name) } else { PossibleValue::new(name).help(help) }
    };
    PossibleValuesParser::new(choices.iter().map(possible)).map(move |typed| {
        choices.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(&typed)).expect("clap has checked it").0
    })
}

/// A number of trials or rolls: `1000000`, `1_000_000` or `1e6`.
pub fn count(text: &str) -> Result<u64, String> {
    let digits = text.replace('_', "").to_lowercase();
    let (factor, zeros) = digits.split_once('e').unwrap_or((&digits, "0"));
    let count = || factor.parse::<u64>().ok()?.checked_mul(10u64.checked_pow(zeros.parse().ok()?)?);
    count().filter(|&count| count > 0).ok_or_else(|| "give a whole number of at least 1, such as 100000 or 1e6".into())
}

fn size(text: &str) -> Result<u64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.trim().to_lowercase();
    let unit = unit.strip_suffix('b').unwrap_or(&unit);
    let (prefix, base) = unit.strip_suffix('i').map_or((unit, 1000f64), |prefix| (prefix, 1024f64));
    let power =
        ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix).ok_or("give a size such as 200MB or 2GB")?;
    let bytes = amount(number)? * base.powi(power as i32);
    if bytes < 1e7 { Err("give at least 10MB, with its unit: 200MB or 2GB".into()) } else { Ok(bytes as u64) }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = amount(text.strip_suffix('s').unwrap_or(text))?;
    if seconds > 0.0 { Ok(Duration::from_secs_f64(seconds.min(1e9))) } else { Err("give more than 0 seconds".into()) }
}

fn amount(text: &str) -> Result<f64, String> {
    text.parse::<Fraction>().map(|number| number.to_f64()).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_counts_read_as_people_write_them() {
        for (text, bytes) in
            [("200MB", 200_000_000), ("1.5 gb", 1_500_000_000), ("2G", 2_000_000_000), ("16MiB", 1 << 24)]
        {
            assert_eq!(size(text), Ok(bytes));
        }
        for text in ["200", "lots", "-1GB", "1,5GB", "2XB", ""] {
            assert!(size(text).is_err(), "{text}");
        }
        assert_eq!([count("1e6"), count("1_000")], [Ok(1_000_000), Ok(1000)]);
        assert!(["0", "1e30", "1.5", "-3"].iter().all(|text| count(text).is_err()));
    }
}
