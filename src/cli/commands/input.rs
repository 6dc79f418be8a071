//! Where a program comes from: arguments, a file, or standard input.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::{Dialect, Given, Program};
use clap::ValueHint;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::cli::failure::{Failure, note};
use crate::cli::source::Source;

#[derive(clap::Args, Clone)]
pub struct Input {
    /// Statements, such as '4d6kh3' or 'let r = d6 until last(r) == 6; size(r)' [default: standard input]
    #[arg(value_name = "PROGRAM", value_hint = ValueHint::Other)]
    statements: Vec<String>,
    /// Read a program from a file, or from standard input for -. Statements given as well come after it
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    file: Vec<PathBuf>,
    /// Read dice as this tool does
    #[arg(long, default_value = "default", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["default", "roll20", "foundry", "avrae", "anydice"]).try_map(|name| name.parse::<Dialect>()))]
    pub dialect: Dialect,
    /// Give a symbol or a macro's blank a value, as in p=1/3. Repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub at: Vec<(String, String)>,
}

pub fn setting(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("give a symbol and its value, as in p=1/3")?;
    Ok((name.trim().into(), value.into()))
}

impl Input {
    /// Whether a program would have to be typed.
    pub fn is_missing(&self) -> bool {
        self.statements.is_empty() && self.file.is_empty() && io::stdin().is_terminal()
    }

    pub fn values(&self) -> Vec<(String, Given)> {
        self.at.iter().map(|(name, value)| (name.clone(), Given::Text(value.clone()))).collect()
    }

    /// Parses the program, and prints its notes.
    pub fn read(&self) -> Result<(Source, Program), Failure> {
        let source = self.source()?;
        let program = Program::parse_with(&source.text, self.dialect, &self.values()).map_err(|error| {
            let failure = Failure::within(&source, error);
            match self.statements.iter().find(|word| Path::new(word).is_file()) {
                Some(file) if file.contains(['.', '/']) => {
                    failure.with_help(format!("to read a file, write -f {file}"))
                }
                _ => failure,
            }
        })?;
        print_notes(&source, &program);
        Ok((source, program))
    }

    fn source(&self) -> Result<Source, Failure> {
        if self.is_missing() {
            return Err(Failure::bad_input("no program was given").with_help("add one, such as '4d6kh3'"));
        }
        let mut source = match &self.file[..] {
            [file] => Source::read(file)?,
            [] if self.statements.is_empty() || self.statements == ["-"] => return Source::read(Path::new("-")),
            [] => Source::typed(""),
            _ => {
                return Err(
                    Failure::bad_input("-f takes one file").with_help("join several with `cat FILES | oddsmith`")
                );
            }
        };
        // A sign that opens a line would carry on the statement before it. That is only wanted where the shell has
        // split one statement at its spaces, as in `2d6 - 1`.
        let is_operator = |word: &str| !word.contains(char::is_alphanumeric);
        for (index, statement) in self.statements.iter().enumerate() {
            source.text += match index.checked_sub(1).map(|before| self.statements[before].as_str()) {
                _ if source.text.is_empty() => "",
                _ if self.dialect == Dialect::AnyDice => "\n",
                Some(before) if is_operator(before) || is_operator(statement) => " ",
                _ if statement.trim_start().starts_with(|c: char| c.is_alphanumeric() || c == '#') => "\n",
                _ => "\n;",
            };
            source.text += &Source::typed(statement).text;
        }
        Ok(source)
    }
}

pub fn print_notes(source: &Source, program: &Program) {
    const MOST: usize = 20;
    for remark in program.notes().iter().take(MOST) {
        note(&remark.advice().worded(&crate::cli::failure::flag), Some((source, remark.span())));
    }
    if program.notes().len() > MOST {
        note(&format!("{} more notes are left out", program.notes().len() - MOST), None);
    }
}
