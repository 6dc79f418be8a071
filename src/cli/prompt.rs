//! The interactive prompt. Definitions and the cache last from line to line.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::{BuiltIn, Program, Session};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use crate::cli::arguments::Arguments;
use crate::cli::budget::Budget;
use crate::cli::commands::{input, program, roll};
use crate::cli::failure::{Failure, Status};
use crate::cli::output::{self, to_stdout};
use crate::cli::source::Source;

const HELP: &str = "Type a question, and get its exact answer:

  4d6kh3                                   a distribution
  2d20kh1 + 5 >= 15                        a chance
  mean(d6!)                                a mean; also P(...) and var(...)
  2d6ro<=2; d12ro<=2                       side by side
  (n)d6cs>=5 >= 2 for n in 2..8            a sweep
  def hit = d8 + 3                         a recipe, rolled afresh at each use
  let r = d6 until last(r) == 6; size(r)   one roll that later lines can use
  symbol p; P(repeat(3, chance(p)) >= 2)   a formula
  roll 4d6kh3                              one throw of the dice
  help until                               what a built-in does

Flags at the end of a line hold for that line: 3d6 --view at-least --plot 3d6.svg
Tab completes names, the arrow keys recall lines, and Ctrl-C stops a query. `quit` or Ctrl-D leaves.
";

/// The flags that shape the whole sitting.
const FIXED: [&str; 4] = ["--dialect", "--max-memory", "--threads", "--file"];

/// The names to complete.
struct Names(Vec<String>);

impl Names {
    fn has(&self, name: &str) -> bool {
        self.0.iter().any(|known| known == name)
    }

    /// What the line asks for help on, unless `help` has been defined.
    fn topic<'a>(&self, line: &'a str) -> Option<&'a str> {
        line.trim().strip_prefix("help ").map(str::trim).filter(|_| !self.has("help"))
    }
}

impl Completer for Names {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..cursor].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
        let (before, typed) = line[..cursor].split_at(start);
        let names = self.0.iter().map(String::as_str);
        let known: Vec<&str> = match before.trim() {
            "" => names.chain(["help", "quit", "roll"]).collect(),
            "help" => BuiltIn::all().iter().map(BuiltIn::name).collect(),
            _ => names.collect(),
        };
        Ok((start, known.into_iter().filter(|name| name.starts_with(typed)).map(String::from).collect()))
    }
}

impl rustyline::Helper for Names {}
impl rustyline::highlight::Highlighter for Names {}
impl rustyline::validate::Validator for Names {}
impl rustyline::hint::Hinter for Names {
    type Hint = String;
}

pub fn run(arguments: &Arguments, words: &[OsString], budget: &mut Budget) -> Result<(), Failure> {
    let broken = |error: ReadlineError| Failure::new(Status::Other, format!("cannot use the terminal: {error}"));
    let config =
        Config::builder().completion_type(CompletionType::List).max_history_size(1000).map_err(broken)?.build();
    let mut editor: Editor<Names, FileHistory> = Editor::with_config(config).map_err(broken)?;
    editor.set_helper(Some(Names(Program::parse("0")?.names())));
    // The prompt works as well without a history file.
    let history = history_file();
    if let Some(file) = &history {
        _ = editor.load_history(file);
    }
    to_stdout(|out| writeln!(out, "oddsmith {}. Try 4d6kh3, or type help.", env!("CARGO_PKG_VERSION")))?;

    let mut session = Session::new(arguments.program.input.dialect);
    loop {
        let mut line = editor.readline("> ");
        while let Ok(text) = &line
            && editor.helper().is_some_and(|names| names.topic(text).is_none())
            && session.is_unfinished(split_flags(text).0)
        {
            match editor.readline(". ") {
                Ok(more) if more.trim().is_empty() => break,
                more => line = more.map(|more| format!("{text}\n{more}")),
            }
        }
        let line = match line {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(broken(error)),
        };
        _ = editor.add_history_entry(&line);
        if let Some(file) = &history {
            _ = editor.append_history(file);
        }
        match line.trim() {
            "" => {}
            "quit" | "exit" => return Ok(()),
            "help" | "?" | "--help" => to_stdout(|out| out.write_all(HELP.as_bytes()))?,
            line => enter(line, words, &mut session, editor.helper_mut().expect("it was set"), budget)
                .unwrap_or_else(|failure| failure.print()),
        }
    }
}

fn enter(
    line: &str,
    words: &[OsString],
    session: &mut Session,
    names: &mut Names,
    budget: &mut Budget,
) -> Result<(), Failure> {
    if let Some(name) = names.topic(line) {
        return explain(name);
    }
    let (text, flags) = split_flags(line);
    let arguments = match Arguments::read(words.iter().cloned().chain(flags.split_whitespace().map(Into::into))) {
        Ok(arguments) => arguments,
        Err(error) => return error.print().map_err(|error| Failure::io(Status::Other, "cannot write", &error)),
    };
    if let Some(flag) = FIXED.iter().find(|flag| flags.contains(*flag)) {
        return Err(Failure::bad_input(format!("{flag} can only be given when oddsmith starts")));
    } else if !arguments.ask_nothing() {
        return Err(Failure::bad_input(format!("`{}` holds more than flags", flags.trim()))
            .with_help("put the question first, and the flags at the end of the line"));
    }
    let format = arguments.format()?;
    let Arguments { program: program::Args { input, wishes }, options, .. } = arguments;

    let to_roll = text.strip_prefix("roll ").filter(|_| !names.has("roll"));
    session.give(input.values());
    let entered = session.enter(&Source::typed(to_roll.unwrap_or(text)).text);
    let (source, rolls) = (Source::typed(session.source()), to_roll.is_some());
    let mut program = entered.map_err(|error| Failure::within(&source, error))?;
    input::print_notes(&source, &program);
    names.0 = program.names();
    // A setting from the command line waits for its symbol to be declared.
    let is_due = flags.contains("--at") && Program::blanks(&source.text, input.dialect, &[]).is_empty();
    for (symbol, value) in input.at.into_iter().filter(|(symbol, _)| names.has(symbol) || is_due) {
        program = program.at(&symbol, value.parse()?)?;
    }
    let asked = if rolls { roll::ask(source, program, 1, &options)? } else { wishes.ask(source, program, &options) };
    budget.catch_interrupts();
    output::answer(Box::new(|| Ok(asked)), format, &options, budget, drop)
}

fn explain(typed: &str) -> Result<(), Failure> {
    let name = typed.split('(').next().unwrap_or(typed);
    let Some(built_in) = BuiltIn::named(name) else {
        let lower = name.to_lowercase();
        let is_near = |other: &&str| other.len() > 3 && strsim::osa_distance(other, &lower) <= 1;
        let help = match BuiltIn::all().iter().map(BuiltIn::name).find(is_near) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "type `help ` and press Tab twice to list them".into(),
        };
        return Err(Failure::bad_input(format!("`{typed}` is not a built-in")).with_help(help));
    };
    to_stdout(|out| {
        writeln!(out, "{}\n  {}\n  Example: {}", built_in.signature(), built_in.description(), built_in.example())
    })
}

/// Cuts a line before its first flag: a space, two hyphens and a word, outside labels and comments.
fn split_flags(line: &str) -> (&str, &str) {
    let starts_flag = |at: &usize| {
        let (before, name) = (&line[..*at], line[at + 3..].split([' ', '=']).next().unwrap_or_default());
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        let mut outside_labels = last_line.split('"').step_by(2);
        last_line.matches('"').count() % 2 == 0
            && !outside_labels.any(|code| code.contains('#'))
            && name.len() > 1
            && name.chars().all(|c| c.is_ascii_alphabetic() || c == '-')
            && name != "dF"
    };
    line.split_at(line.match_indices(" --").map(|(at, _)| at).find(starts_flag).unwrap_or(line.len()))
}

fn history_file() -> Option<PathBuf> {
    let state = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("oddsmith");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}
