//! Definitions that last from one line to the next.

use super::script::Script;
use super::{Earlier, Program};
use crate::support::error::Result;
use crate::syntax::{self, Dialect, Given, Statement};

/// Keeps the definitions of the lines entered so far, for a prompt.
///
/// ```
/// let mut session = oddsmith::Session::new(oddsmith::Dialect::Default);
/// session.enter("def hit = d8 + 3")?;
/// assert!(session.is_unfinished("max(hit,"));
/// assert!(session.enter("def hit = d8 + bonus").is_err());
/// let program = session.enter("max(hit, hit)")?;
/// assert_eq!(program.reading(0).unwrap(), "d8: roll 1 die of 8 sides");
/// assert_eq!(session.source(), "def hit = d8 + 3\nmax(hit, hit)");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Session {
    dialect: Dialect,
    kept: Vec<Written>,
    /// In AnyDice's dialect, the lines so far, each with the program that it ended.
    lines: Vec<(String, Program)>,
    source: String,
    /// The names that the kept definitions leave to a `for`.
    open: Vec<String>,
    values: Vec<(String, Given)>,
}

/// A statement. Queries are those without names.
#[derive(Clone, Debug)]
struct Written {
    names: Vec<String>,
    text: String,
    is_new: bool,
}

impl Written {
    fn replaces(&self, old: &Written) -> bool {
        !old.is_new && self.names.iter().any(|name| old.names.contains(name))
    }
}

impl Session {
    /// A session with no definitions yet.
    pub fn new(dialect: Dialect) -> Session {
        Session { dialect, ..Session::default() }
    }

    /// Sets the values for blanks and undefined names in the lines to come. [`Program::with_symbols`] gives symbols theirs.
    pub fn give(&mut self, values: Vec<(String, Given)>) {
        self.values = values;
    }

    /// The kept definitions with this line's own, and this line's queries and notes.
    ///
    /// A definition replaces an earlier one of the same name, also for the definitions that use it. A `let` that
    /// uses its own name builds on the earlier one. A `for` overrides an earlier line's name for its own query. A line with
    /// an error changes nothing.
    pub fn enter(&mut self, line: &str) -> Result<Program> {
        if self.dialect == Dialect::AnyDice {
            return self.carry_on(line);
        }
        self.source = line.into();
        if self.dialect.is_chat() && syntax::parse(line, self.dialect, &self.values, &[]).is_message {
            return Program::read(line, self.dialect, &Earlier::default(), &self.values);
        }
        let written =
            |Statement { names, span }| Written { names, text: line[span.start..span.end].into(), is_new: true };
        let new: Vec<Written> = syntax::statements(line, self.dialect)?.into_iter().map(written).collect();
        let kept = || self.kept.iter().cloned();
        let others = || kept().filter(|old| !new.iter().any(|new| new.replaces(old)));
        let moved: Vec<Written> = others().chain(new.iter().cloned()).collect();
        let hidden: Vec<Written> = kept().chain(new.iter().cloned()).collect();
        let in_place = self.in_place(&new, &moved);
        if moved.len() == hidden.len() {
            return self.adopt(moved);
        }
        // If no order works, the error to show is that of the plainest one.
        let adopted = self.adopt(in_place).or_else(|_| self.adopt(moved.clone())).or_else(|_| self.adopt(hidden));
        adopted.or_else(|_| self.adopt(moved))
    }

    /// AnyDice's statements run in order, so each line that ran is kept, and only the new outputs are shown.
    fn carry_on(&mut self, line: &str) -> Result<Program> {
        self.lines.retain(|(_, program)| !program.script.as_ref().is_some_and(Script::has_failed));
        self.source = self.lines.iter().map(|(old, _)| format!("{old}\n")).collect();
        let earlier = Earlier { length: self.source.len(), open: &[] };
        self.source += line;
        let program = Program::read(&self.source, self.dialect, &earlier, &[])?;
        self.lines.push((line.into(), program.clone()));
        Ok(program)
    }

    /// The statements of `moved`, but with each new definition where the one that it replaces stood.
    fn in_place(&self, new: &[Written], moved: &[Written]) -> Vec<Written> {
        let replacing = |new: &Written| self.kept.iter().position(|old| new.replaces(old));
        let survivors = (0..self.kept.len()).filter(|&place| !new.iter().any(|new| new.replaces(&self.kept[place])));
        let places = survivors.chain(new.iter().map(|new| replacing(new).unwrap_or(usize::MAX)));
        let mut placed: Vec<(usize, &Written)> = places.zip(moved).collect();
        placed.sort_by_key(|&(place, _)| place);
        placed.into_iter().map(|(_, statement)| statement.clone()).collect()
    }

    fn adopt(&mut self, statements: Vec<Written>) -> Result<Program> {
        self.source.clear();
        let mut earlier = Vec::new();
        for statement in &statements {
            if !self.source.is_empty() {
                // A sign at the start of a line would carry on the statement before it.
                self.source += if statement.text.starts_with(char::is_alphanumeric) { "\n" } else { ";\n" };
            }
            let start = self.source.len();
            self.source += &statement.text;
            if !statement.is_new {
                earlier.push(start..self.source.len());
            }
        }
        let lines = Earlier { length: 0, open: &self.open };
        let mut program = Program::read(&self.source, self.dialect, &lines, &self.values)?;
        self.open.clone_from(&program.open);
        program.notes.retain(|note| !earlier.iter().any(|part| part.contains(&note.span().start)));
        let definitions = statements.into_iter().filter(|statement| !statement.names.is_empty());
        self.kept = definitions.map(|definition| Written { is_new: false, ..definition }).collect();
        Ok(program)
    }

    /// The text that the spans from the last [`enter`](Session::enter) point into.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether the line stops inside brackets, after an operator, or elsewhere in the middle of a statement.
    pub fn is_unfinished(&self, line: &str) -> bool {
        match self.dialect {
            Dialect::AnyDice => crate::anydice::is_unfinished(line),
            dialect => syntax::is_unfinished(line, dialect),
        }
    }
}
