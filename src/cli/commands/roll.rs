//! `oddsmith roll`

use std::hash::{BuildHasher, RandomState};

use crate::report::Subject;
use crate::{Program, Trials};

use super::Asked;
use super::input::Input;
use crate::cli::failure::Failure;
use crate::cli::options::{Options, count};
use crate::cli::source::Source;

/// Roll the dice, and show how they fell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  oddsmith roll 4d6kh3 -n 6
  oddsmith roll 'd20 + 5 as \"attack\"' '2d6ro<=2 + 3 as \"damage\"'
  oddsmith roll 'let r = d6! until sum(r) >= 10; size(r)' --seed 7

In the output, 6! is a die that exploded, (2) was dropped, and (1r) was rerolled.")]
pub struct Args {
    #[command(flatten)]
    pub input: Input,
    /// Roll this many times
    #[arg(short = 'n', long, value_name = "N", default_value = "1", value_parser = count)]
    pub times: u64,
}

pub fn ask(source: Source, program: Program, times: u64, options: &Options) -> Result<Asked, Failure> {
    if options.simulate.is_some() {
        return Err(Failure::bad_input("`roll` has no exact answer for --simulate to check")
            .with_help("-n N rolls N times; without `roll`, --simulate N estimates the chances"));
    }
    let seed = options.seed.unwrap_or_else(|| RandomState::new().hash_one(0));
    Ok(Asked { source: Some(source), ..Asked::new(Subject::Rolls(program, Trials::new(times).seed(seed)), options) })
}
