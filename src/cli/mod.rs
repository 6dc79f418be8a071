//! The `oddsmith` command: arguments in, one report out. The binary and the Python package both start it.

mod arguments;
mod budget;
mod commands;
mod failure;
mod manual;
mod options;
mod output;
mod prompt;
mod source;

use std::ffi::OsString;

use arguments::{Arguments, Task};
use budget::Budget;
use commands::Command;
use failure::Failure;
use output::to_stdout;

pub use budget::machine::memory;
pub use budget::memory::{Counting, in_use};
pub use source::decoded;

/// Runs the command with these words, of which the first is its name. On a failure it ends the process.
pub fn main(words: &[OsString]) {
    budget::pages::prepare_heap();
    // A release build does not unwind, so a fault is reported from where it happens.
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        print_panic(panic);
        fail(&Failure::fault())
    }));
    let arguments = Arguments::read(words.iter().cloned()).unwrap_or_else(|error| error.exit());
    run(arguments, words).unwrap_or_else(|failure| fail(&failure));
}

fn fail(failure: &Failure) -> ! {
    failure.print();
    std::process::exit(failure.status as i32)
}

fn run(arguments: Arguments, words: &[OsString]) -> Result<(), Failure> {
    let format = arguments.format()?;
    let mut budget = Budget::new(&arguments.options)?;
    if arguments.ask_nothing() {
        return prompt::run(&arguments, words, &mut budget);
    }
    let Arguments { task, program, options } = arguments;
    let command = match task {
        Some(Task::Completions { shell }) => return to_stdout(|out| manual::write_completions(shell, out)),
        Some(Task::Man) => return to_stdout(manual::write_page),
        Some(Task::Answer(command)) => command,
        None => Command::Program(program),
    };
    let flags = options.clone();
    // The process is about to end, which frees a long table quicker than taking it apart.
    output::answer(Box::new(move || command.ask(format, &flags)), format, &options, &mut budget, std::mem::forget)
}
