//! The parser. It resolves names as it goes, and leaves no trace of the dialect.
//!
//! ```text
//! program    = statements, ended by ";" or a line's end
//! statement  = binding | "def" name ["(" patterns ")"] "=" expression | "symbol" symbols | query
//! symbol     = name ["in" number ".." number | "between" number "and" number]
//! binding    = "let" pattern "=" expression ["until" expression]
//! pattern    = name | "(" patterns ")"
//! query      = expression ["given" expression] ["as" label] ["for" pattern "in" values {"," pattern "in" values}]
//! expression = {binding ";"} operands joined by, from loosest to tightest:
//!              or;  and;  not;  == != < <= > >= in, not in;  + -;  * / // %;  unary -;  ^
//! operand    = "if" expression "then" expression "else" expression
//!            | [number | brackets | call] "d" faces {modifier}  |  "{" entries "}" {modifier}
//!            | number | label | name | call | brackets | "{" members "}" | "(" members ")" | name "(" members ")"
//!            | "[" entries "]" | "[" members "]" | (name | call | tuple | list) {"[" expression [".." expression] "]"}
//! members    = entry "for" pattern "in" values {("," | "for") pattern "in" values | "if" expression}
//! brackets   = "(" {binding ";"} expression ")"  |  "(" expression "," expressions ")"  |  "[[" expression "]]"
//! faces      = digits | "%" | "F" | brackets | "{" entries "}"
//! entry      = expression [".." expression] [":" expression]
//! ```

mod blank;
mod brackets;
mod call;
mod chains;
mod comprehension;
mod cursor;
mod dice;
mod expansion;
mod expression;
mod given;
mod habits;
mod hints;
mod home;
mod lists;
mod message;
mod modifier;
mod names;
mod operand;
mod prelude;
mod search;
mod shorthand;
mod sweeps;
mod symbols;

pub use self::blank::Blank;
use self::cursor::{Cursor, Pasted, Piece};
pub use self::dice::is_dice;
pub use self::given::{Given, Values};
use self::message::Message;
pub use self::message::enclosed_length;
use self::names::{Named, Names};
use self::sweeps::Sweeps;
use super::tree::{Binding, Entry, Expr, ExprKind, Query, Sweep, Tree, VariableKind};
use super::{Dialect, Note, quote};
use crate::support::error::{Error, Result, Span};
use crate::support::hint::Advice;

/// What people paste in front of a roll.
#[rustfmt::skip]
const CHAT_COMMANDS: [&str; 14] = [
    "/r", "/roll", "/gr", "/gmr", "/gmroll", "/br", "/broll", "/blindroll", "/sr", "/selfroll", "/pr", "/publicroll",
    "!r", "!roll",
];

/// Where a statement stands, and the names that it defines.
pub struct Statement {
    pub names: Vec<String>,
    pub span: Span,
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    dialect: Dialect,
    tree: Tree,
    names: Names,
    sweeps: Sweeps,
    is_in_query: bool,
    notes: Vec<Note>,
    statements: Vec<Statement>,
    blanks: Vec<Blank>,
    /// Where in the text the latest plain brackets end.
    brackets_end: usize,
    /// The first misuse of a name. Parsing goes on past it, since a session may yet bring the name in.
    fault: Option<Error>,
    /// Whether the text will be read again, so that misuses can be passed over.
    skimming: bool,
    depth: usize,
    /// Whether the text ended where more was expected.
    ran_out: bool,
}

pub struct Parsed {
    pub tree: Result<Tree>,
    pub notes: Vec<Note>,
    pub blanks: Vec<Blank>,
    /// The names that its definitions leave to a `for`.
    pub open: Vec<String>,
    pub is_message: bool,
}

/// As a program, or if it is none, as a message in the dialect's chat. Definitions may leave the names in `open` to a
/// `for`, as they may those that the text sweeps.
pub fn parse(source: &str, dialect: Dialect, values: Values, open: &[String]) -> Parsed {
    let pasted = Pasted { dialect, values, swept: open, is_prose: false };
    let program = read(source, pasted, None);
    let may_be_message = program.tree.is_err() || Message::has_edge(source, dialect);
    let Some(message) = may_be_message.then(|| Message::find(source, pasted)).flatten() else { return program };
    let rolls = read(source, pasted, Some(&message));
    if rolls.tree.is_ok() || message.is_marked { rolls } else { program }
}

fn read(source: &str, pasted: Pasted, message: Option<&Message>) -> Parsed {
    let is_message = message.is_some();
    let whole = Piece::Written(0..if is_message { 0 } else { source.len() });
    let mut parser = match Cursor::over(source, &[whole], pasted) {
        Ok(cursor) => Parser::at(cursor),
        Err(error) => {
            return Parsed { tree: Err(error), notes: Vec::new(), blanks: Vec::new(), open: Vec::new(), is_message };
        }
    };
    let mut end = match message {
        Some(message) => parser.message(message),
        None => parser.program(),
    };
    // A `for` comes after the definitions that use its name, so these are read again once it is known.
    let may_be_used = |name: &&String| parser.fault.is_some() || pasted.value(name).is_some();
    let new = parser.sweeps.swept_names().filter(may_be_used).filter(|name| !pasted.swept.contains(name));
    let new = Vec::from_iter(new.cloned());
    if end.is_ok() && !new.is_empty() {
        return read(source, Pasted { swept: &[pasted.swept, &new].concat(), ..pasted }, None);
    }
    end = end.and(parser.fault.take().map_or(Ok(()), Err)).and_then(|()| parser.follow_sweeps());
    parser.take_blanks(usize::MAX);
    let Parser { tree, notes, blanks, sweeps, .. } = parser;
    Parsed { tree: end.map(|()| tree), notes, blanks, open: sweeps.open.into_keys().collect(), is_message }
}

/// The statements of a text, whether or not its names are known.
pub fn statements(source: &str, dialect: Dialect) -> Result<Vec<Statement>> {
    let mut parser = Parser::new(source, dialect)?;
    parser.program()?;
    Ok(parser.statements)
}

/// Whether the text is right so far, but stops in the middle of a statement.
pub fn is_unfinished(source: &str, dialect: Dialect) -> bool {
    Parser::new(source, dialect).is_ok_and(|mut parser| parser.program().is_err() && parser.ran_out)
}

impl<'a> Parser<'a> {
    fn new(source: &'a str, dialect: Dialect) -> Result<Parser<'a>> {
        Cursor::over(
            source,
            &[Piece::Written(0..source.len())],
            Pasted { dialect, values: &[], swept: &[], is_prose: false },
        )
        .map(Parser::at)
    }

    fn at(cursor: Cursor<'a>) -> Parser<'a> {
        Parser {
            dialect: cursor.pasted.dialect,
            cursor,
            blanks: Vec::new(),
            brackets_end: 0,
            tree: Tree::default(),
            names: Names::default(),
            sweeps: Sweeps::default(),
            is_in_query: false,
            notes: Vec::new(),
            statements: Vec::new(),
            fault: None,
            skimming: false,
            depth: 0,
            ran_out: false,
        }
    }

    /// Takes over what the cursor has found. Blanks from `end` on are in a remark, and need no values.
    fn take_blanks(&mut self, end: usize) {
        for (_, blank) in std::mem::take(&mut self.cursor.blanks).into_iter().filter(|(place, _)| *place < end) {
            self.take_blank(blank);
        }
        for span in std::mem::take(&mut self.cursor.macros) {
            let text = self.quote(span);
            self.note(
                format!("`{text}` is a comment here, but calls a macro in Roll20: paste that macro's text"),
                span,
            );
        }
    }

    fn take_blank(&mut self, blank: Blank) {
        self.tree.settings.extend(blank.setting());
        if self.blanks.iter().take(1000).all(|other| other.name() != blank.name()) {
            self.notes.extend(blank.note());
            self.blanks.push(blank);
        }
    }

    fn program(&mut self) -> Result<()> {
        self.announce_recipes();
        loop {
            while self.cursor.eat(";") {}
            self.cursor.skip_lines();
            if self.cursor.peek().is_none() {
                return Ok(());
            }
            let start = self.cursor.at;
            let names = self.statement()?;
            let span = self.cursor.since(start);
            self.statements.push(Statement { names, span });
            if !self.cursor.skip_lines() && !matches!(self.cursor.peek(), None | Some(';')) {
                return Err(self.leftover(span));
            }
        }
    }

    /// Gives the names that the statement defines.
    fn statement(&mut self) -> Result<Vec<String>> {
        if self.keyword("let") {
            let (binding, names) = self.binding(VariableKind::Global)?;
            self.tree.lets.push(binding);
            Ok(names)
        } else if self.keyword("def") {
            Ok(vec![self.recipe()?])
        } else if self.keyword("symbol") {
            self.symbols()
        } else {
            self.cursor.at += self.chat_command().unwrap_or(0);
            self.is_in_query = true;
            self.query()?;
            self.is_in_query = false;
            Ok(Vec::new())
        }
    }

    /// The length of the chat command here.
    fn chat_command(&self) -> Option<usize> {
        let rest = self.cursor.rest();
        let here = |command: &&str| {
            rest.get(..command.len()).is_some_and(|start| start.eq_ignore_ascii_case(command))
                && rest[command.len()..].starts_with(' ')
        };
        CHAT_COMMANDS.into_iter().find(here).map(str::len)
    }

    /// What follows `let`, and its names, which stay in scope.
    fn binding(&mut self, kind: VariableKind) -> Result<(Binding, Vec<String>)> {
        let pattern = self.pattern()?;
        self.expect("=")?;
        let roll = self.value_or_range()?;
        let variable = self.declare_pattern(&pattern, kind);
        let until = self.after("until")?;
        if until.is_some() && pattern.is_tuple {
            return Err(Error::bad_input("the rolls of an `until` are no tuple")
                .with_help("name them, and take their total apart: `let r = E until C; let (a, b) = sum(r)`")
                .at(pattern.span));
        }
        Ok((Binding { variable, roll, until }, pattern.names.into_iter().map(|(name, ..)| name).collect()))
    }

    /// What follows `def`.
    fn recipe(&mut self) -> Result<String> {
        let (name, span) = self.new_name()?;
        let (recipe, scope) = (self.define(&name, span), self.names.scope());
        self.cursor.skip_spaces();
        let mut parameters = Vec::new();
        if self.cursor.peek() == Some('(') {
            for pattern in self.list("(", ")", Parser::pattern)? {
                parameters.push(self.declare_pattern(&pattern, VariableKind::Parameter));
            }
        }
        self.expect("=")?;
        self.tree.recipes[recipe].body = self.value_or_range()?;
        self.tree.recipes[recipe].parameters = parameters;
        self.names.leave(scope);
        Ok(name)
    }

    fn query(&mut self) -> Result<()> {
        self.cursor.skip_lines();
        let start = self.cursor.at;
        // A `for` brings in names after their uses, so the subject is skimmed now, and read once they are in scope.
        let (variables, notes) = (self.tree.variables.len(), self.notes.len());
        self.skimming = true;
        self.expression().and_then(|_| self.after("given"))?;
        self.skimming = false;
        self.tree.variables.truncate(variables);
        self.notes.truncate(notes);

        let (span, scope, mut sweeps) = (self.cursor.since(start), self.names.scope(), Vec::new());
        let mut label = self.query_label()?;
        let mut swept = Vec::new();
        while self.keyword("for") || (!sweeps.is_empty() && self.cursor.eat(",")) {
            let (sweep, names) = self.sweep()?;
            sweeps.push(sweep);
            swept.push(names);
        }
        self.sweeps.add_query(swept);
        let statement = self.cursor.since(start);
        if label.is_none() {
            label = self.query_label()?;
        }
        let end = std::mem::replace(&mut self.cursor.at, start);
        let (subject, given) = (self.expression()?, self.after("given")?);
        self.cursor.at = end;
        self.names.leave(scope);
        self.tree.queries.push(Query { given, label, sweeps, statement, ..Query::new(subject, span) });
        Ok(())
    }

    fn query_label(&mut self) -> Result<Option<String>> {
        if !self.keyword("as") {
            return Ok(None);
        }
        self.cursor.skip_lines();
        self.cursor.label().map(Some).ok_or_else(|| self.expected("a label in quotes"))
    }

    /// With the names that it brings in.
    fn sweep(&mut self) -> Result<(Sweep, Vec<(String, Named)>)> {
        let pattern = self.pattern()?;
        if !self.keyword("in") {
            return Err(self.expected("`in`"));
        }
        let mut values = self.stepped()?;
        values = self.written_list(&values).unwrap_or(values);
        let values = match &mut values.kind {
            ExprKind::Members(entries, modifiers) if modifiers.is_empty() => std::mem::take(entries),
            _ => vec![Entry::single(values)],
        };
        if let Some(weight) = values.iter().find_map(|entry| entry.weight.as_ref()) {
            return Err(Error::bad_input("the values of a `for` take no weights").at(weight.span));
        }
        if values.is_empty() {
            return Err(
                Error::bad_input(format!("`{}` has no values to take", self.quote(pattern.span))).at(pattern.span)
            );
        }
        let variable = self.declare_pattern(&pattern, VariableKind::Sweep);
        let names = pattern.names.into_iter().map(|(name, _, parts)| (name, Named { variable, parts }));
        Ok((Sweep { variable, values }, names.collect()))
    }

    /// The expression after `keyword`, if that comes next.
    fn after(&mut self, keyword: &str) -> Result<Option<Expr>> {
        self.keyword(keyword).then(|| self.expression()).transpose()
    }

    /// Passes `keyword` if it comes next. In capitals it counts too, unless the program has taken that as a name.
    fn keyword(&mut self, keyword: &str) -> bool {
        let before = self.cursor.at;
        self.cursor.skip_lines();
        let word = self.cursor.word();
        let found = word.eq_ignore_ascii_case(keyword) && !self.names.knows(word);
        self.cursor.at = if found { self.cursor.at + keyword.len() } else { before };
        found
    }

    fn expect(&mut self, sign: &str) -> Result<()> {
        if self.cursor.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn quote(&self, span: Span) -> String {
        quote(self.cursor.source, span)
    }

    fn note(&mut self, message: impl Into<Advice>, span: Span) {
        self.notes.push(Note::new(message, span));
    }

    /// Keeps the first misuse of a name, and gives a placeholder to go on with.
    fn defer(&mut self, span: Span, fault: impl FnOnce(&Self) -> Error) -> Expr {
        if self.fault.is_none() && !self.skimming {
            self.fault = Some(fault(self).at(span));
        }
        Expr::number(0, span)
    }
}
