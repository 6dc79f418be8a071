//! The subcommands. Each turns its arguments into a request.

mod evens;
mod grid;
pub mod input;
mod network;
mod office;
mod percolate;
pub mod program;
pub mod roll;
mod zombie;

use crate::report::{Format, Request, Subject};
use clap::Subcommand;

use crate::cli::failure::Failure;
use crate::cli::options::Options;
use crate::cli::source::Source;

#[derive(Subcommand)]
pub enum Command {
    #[command(skip)]
    Program(program::Args),
    Roll(roll::Args),
    Zombie(zombie::Args),
    Office(office::Args),
    Percolate(percolate::Args),
    Network(network::Args),
    Evens(evens::Args),
}

/// A request, with the text that its errors point into.
pub struct Asked {
    pub request: Request,
    pub source: Option<Source>,
}

impl Asked {
    /// With the wishes of the flags that every command takes.
    fn new(subject: Subject, options: &Options) -> Asked {
        let mut request = Request::new(subject);
        request.wishes.trials = options.trials();
        request.wishes.digits = options.digits;
        request.wishes.curves = options.plot.is_some();
        request.wishes.time_limit = options.timeout;
        request.wishes.wait = options.exact;
        request.wishes.digits_suffice = options.format.is_none_or(|format| format == Format::Table) && !options.exact;
        Asked { request, source: None }
    }
}

impl Command {
    pub fn ask(&self, format: Format, options: &Options) -> Result<Asked, Failure> {
        match self {
            Command::Program(args) => {
                let (source, program) = args.input.read()?;
                Ok(args.wishes.ask(source, program, options))
            }
            Command::Roll(args) => {
                let (source, program) = args.input.read()?;
                roll::ask(source, program, args.times, options)
            }
            Command::Zombie(args) => zombie::ask(args, format, options),
            Command::Office(args) => office::ask(args, format, options),
            Command::Percolate(args) => Ok(percolate::ask(args, options)),
            Command::Network(args) => network::ask(args, options),
            Command::Evens(args) => evens::ask(args, options),
        }
    }
}
