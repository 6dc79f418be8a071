//! The command line: its grammar, and the tidying that lets its words come in any order.

use std::ffi::OsString;

use crate::report::{Format, harmless};
use clap::error::ErrorKind;
use clap::{ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::cli::commands::{Command, program};
use crate::cli::failure::{Failure, note};
use crate::cli::options::Options;

/// An exact probability calculator for dice, stopping rules and percolation
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, args_override_self = true, max_term_width = 120)]
#[command(after_help = "Examples:
  oddsmith 4d6kh3
  oddsmith '2d20kh1 + 5 >= 15' --simulate 100000
  oddsmith '2d6ro<=2 as \"greatsword\"' 'd12ro<=2 as \"greataxe\"' --view at-least --plot axes.svg
  oddsmith '(n)d6cs>=5 >= hits for n in 2..10, hits in 1..5'
  oddsmith 'let r = d6 until distinct(r) == 6; mean(size(r))'
  oddsmith --explain 'symbol n; mean(left(n)) as \"coupon collector\"' \\
    'def left(k) = if k == 0 then 0 else 1 + choose(k -> left(k - 1), n - k -> left(k))'
  oddsmith --dialect roll20 '3d6>5'
  oddsmith office --moves 4 --simulate 1000 --plot office.svg

Dice take kh, kl, dh, dl (keep, drop), ! and !! (explode), ro and rr (reroll once, or until the test fails), min, max and cs \
(count). Put programs in single quotes. With no program, oddsmith reads standard input, or opens a prompt on a terminal.

Exit status: 0 answered, 2 bad input or no answer, 3 past a limit, 1 anything else.")]
pub struct Arguments {
    #[command(subcommand)]
    pub task: Option<Task>,
    #[command(flatten)]
    pub program: program::Args,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
#[expect(clippy::large_enum_variant, reason = "a run has just one")]
pub enum Task {
    #[command(flatten)]
    Answer(Command),
    /// Print a script that completes commands and flags in a shell
    #[command(
        after_help = "Examples:\n  oddsmith completions bash > oddsmith.bash\n  oddsmith completions zsh > _oddsmith"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = "Examples:\n  oddsmith man > oddsmith.1")]
    Man,
}

impl Arguments {
    pub fn read(words: impl Iterator<Item = OsString>) -> Result<Arguments, clap::Error> {
        let mut grammar = Arguments::command();
        let words = in_order(&grammar, words);
        if let Some((typed, meant)) = mistyped(&grammar, &words) {
            let message = format!("there is no command `{typed}`\n\n  tip: did you mean `{meant}`?");
            return Err(grammar.error(ErrorKind::InvalidSubcommand, message));
        }
        // A refusal quotes the words, so it is made from words that cannot send control codes.
        let defused =
            || words.iter().map(|word| word.to_str().map_or(word.clone(), |word| harmless(word).as_ref().into()));
        let matches = grammar.try_get_matches_from_mut(&words);
        let mut matches =
            matches.map_err(|error| grammar.try_get_matches_from_mut(defused()).err().unwrap_or(error))?;
        note_overridden(&grammar, &words);
        let arguments = Arguments::from_arg_matches_mut(&mut matches);
        // Taking the grammar apart would be a tenth of a small run.
        std::mem::forget((grammar, matches));
        arguments
    }

    /// Whether there are only flags, and the questions are still to be typed.
    pub fn ask_nothing(&self) -> bool {
        self.task.is_none() && self.program.input.is_missing()
    }

    pub fn format(&self) -> Result<Format, Failure> {
        let own = match self.task {
            Some(Task::Answer(Command::Zombie(_))) => Some(Format::Contest),
            Some(Task::Answer(Command::Office(_))) => Some(Format::Challenge),
            _ => None,
        };
        let refusal =
            |format, command| Err(Failure::bad_input(format!("--format {format} is only for `oddsmith {command}`")));
        match self.options.format {
            None => Ok(own.filter(|&own| own == Format::Contest).unwrap_or(Format::Table)),
            format @ Some(Format::Contest) if format != own => refusal("contest", "zombie"),
            format @ Some(Format::Challenge) if format != own => refusal("challenge", "office"),
            Some(format) => Ok(format),
        }
    }
}

/// The last of a repeated flag counts. An alias may rely on that for the flags of every command, but a command's own
/// flags say what the question is, so there it is pointed out.
fn note_overridden(grammar: &clap::Command, words: &[OsString]) {
    let Some(command) = words.get(1).and_then(|word| grammar.find_subcommand(word)) else { return };
    let flags = || words.iter().filter_map(|word| word.to_str()).take_while(|&word| word != "--");
    for flag in command.get_arguments().filter(|it| !it.is_global_set() && matches!(it.get_action(), ArgAction::Set)) {
        let mut values: Vec<&str> = flags().filter_map(|word| value_of(flag, word)).collect();
        values.dedup();
        if let (Some(name), [_, .., last]) = (flag.get_long(), &values[..]) {
            let mut message = format!("--{name} is given more than once, and only --{name} {last} counts");
            if flag.get_value_delimiter().is_some() {
                message += &format!("; to compare them, write --{name} {}", values.join(","));
            }
            note(&message, None);
        }
    }
}

/// The value that `word` gives to `flag`, if it is that flag.
fn value_of<'a>(flag: &clap::Arg, word: &'a str) -> Option<&'a str> {
    match word.strip_prefix("--") {
        Some(long) => long.strip_prefix(flag.get_long()?)?.strip_prefix('='),
        None => Some(word.strip_prefix('-')?.strip_prefix(flag.get_short()?)?.trim_start_matches('=')),
    }
}

/// A first word that is nearly a subcommand, and that nothing could define as a name; and that subcommand.
fn mistyped<'a>(grammar: &'a clap::Command, words: &'a [OsString]) -> Option<(&'a str, &'a str)> {
    let fence = words.iter().position(|word| word == "--")?;
    let typed =
        words.get(fence + 1)?.to_str().filter(|word| word.len() > 2 && word.chars().all(char::is_alphabetic))?;
    let could_define = |word: &str| word.starts_with("-f") || word.starts_with("--file") || word.contains("def ");
    if !words[1].to_string_lossy().starts_with('-') || words.iter().any(|word| could_define(&word.to_string_lossy())) {
        return None;
    }
    let word = typed.to_lowercase();
    let is_near = |name: &&str| {
        strsim::osa_distance(name, &word) <= name.len() / 3
            || name.starts_with(&word)
            || word.starts_with(&name[..name.len() - 1]) && name.len() > 4
    };
    Some((typed, grammar.get_subcommands().map(clap::Command::get_name).chain(["help"]).find(is_near)?))
}

/// Puts the subcommand first, then the flags, each joined to its value, then the other words.
/// So flags may stand anywhere, and values and programs may start with a minus sign.
fn in_order(grammar: &clap::Command, words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut words = words.peekable();
    let values_taken = |word: &str| {
        let named = |flag: &clap::Arg| match word.strip_prefix("--") {
            Some(long) => flag.get_long() == Some(long),
            None => flag.get_short().is_some_and(|short| word.chars().eq(['-', short])),
        };
        let mut flags = grammar.get_subcommands().chain([grammar]).flat_map(clap::Command::get_arguments);
        let flag = flags.find(|flag| named(flag) && flag.get_action().takes_values());
        flag.map_or((0, 0), |flag| flag.get_num_args().map_or((1, 1), |count| (count.min_values(), count.max_values())))
    };
    let mut front: Vec<OsString> = words.next().into_iter().collect();
    let (mut flags, mut rest) = (Vec::new(), Vec::new());
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        if text == "--" {
            rest.extend(&mut words);
        } else if is_flag(&text) {
            let (least, most) = values_taken(&text);
            let is_value = |next: &OsString| next != "--" && !is_flag(&next.to_string_lossy());
            let mut values = Vec::from_iter((least > 0).then(|| words.next()).flatten());
            values.extend(std::iter::from_fn(|| words.next_if(is_value)).take(most - least.min(1)));
            if values.is_empty() {
                flags.push(word.clone());
            }
            flags.extend(values.into_iter().map(|value| OsString::from_iter([word.clone(), "=".into(), value])));
        } else if front.len() == 1 && rest.is_empty() && (text == "help" || grammar.find_subcommand(&text).is_some()) {
            front.push(word);
        } else {
            rest.push(word);
        }
    }
    let fence = (!rest.is_empty() && front.last().is_none_or(|word| word != "help")).then(|| "--".into());
    front.into_iter().chain(flags).chain(fence).chain(rest).collect()
}

/// Whether `word` is a flag, rather than a program such as `-d6`, `-(1)` or `-max(d6, 3)`.
fn is_flag(word: &str) -> bool {
    let mut letters = word.chars();
    match (letters.next(), letters.next(), letters.next()) {
        (Some('-'), Some('-'), Some(next)) => next.is_alphabetic(),
        (Some('-'), Some('d' | 'D'), Some(_)) => false,
        (Some('-'), Some(letter), _) => letter.is_alphabetic() && !word.contains(['(', ' ']),
        _ => false,
    }
}
