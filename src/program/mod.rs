//! A program, parsed and checked.

mod answer;
mod schedule;
mod script;
mod session;

use std::fmt;
use std::ops::RangeInclusive;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

pub use self::answer::Answer;
use self::script::Script;
pub use self::session::Session;
use crate::exact::Fraction;
use crate::solve::plan::Wishes;
use crate::support::error::{Error, Result, Span};
use crate::support::hint::Remedy;
use crate::syntax::tree::{Expr, Tree, VariableId, VariableKind};
use crate::syntax::{self, Blank, Dialect, Given, Note, Values};

/// The bounds of an enclosure are at most one unit of this decimal place apart.
const PLACES: u32 = 12;

/// Definitions and queries in oddsmith's language, checked and ready to be answered.
///
/// ```
/// let program = oddsmith::Program::parse("let best = 2d20kh1; best + 5 >= 15")?;
/// assert_eq!(program.reading(0).unwrap(), "2d20kh1: roll 2 dice of 20 sides, keep the highest");
/// assert!(program.names().contains(&"best".to_string()));
/// assert!(program.notes().is_empty());
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone)]
pub struct Program {
    pub(crate) tree: Tree,
    /// An AnyDice program, whose tree is empty.
    pub(crate) script: Option<Script>,
    pub(crate) source: String,
    /// The values that [`Program::at`] gave to symbols.
    pub(crate) settings: Vec<(VariableId, Fraction)>,
    pub(crate) wishes: Wishes,
    dialect: Dialect,
    blanks: Vec<Blank>,
    /// The names that its definitions leave to a `for`.
    open: Vec<String>,
    notes: Vec<Note>,
}

/// What the earlier lines of a prompt pass on.
#[derive(Default)]
struct Earlier<'a> {
    /// The bytes of an AnyDice program whose outputs have been shown.
    pub length: usize,
    /// The names that their definitions leave to a `for`.
    pub open: &'a [String],
}

impl Program {
    /// Reads a program in the default dialect. It must hold at least one query.
    ///
    /// ```
    /// let error = oddsmith::Program::parse("hihgest(3d6)").unwrap_err();
    /// assert_eq!((error.span(), error.help()), (Some(0..7), Some("did you mean `highest`?")));
    /// ```
    pub fn parse(source: &str) -> Result<Program> {
        Program::parse_dialect(source, Dialect::Default)
    }

    /// Reads a program whose dice are in another tool's notation.
    ///
    /// ```
    /// let program = oddsmith::Program::parse_dialect("3d6>5", oddsmith::Dialect::Roll20)?;
    /// assert!(program.reading(0).unwrap().ends_with("count those showing 5 or more"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn parse_dialect(source: &str, dialect: Dialect) -> Result<Program> {
        Program::parse_with(source, dialect, &[])
    }

    /// As [`Program::parse_dialect`], with values for names that it leaves open, for symbols, and for a macro's blanks.
    ///
    /// ```
    /// use oddsmith::{Context, Dialect, Given, Program};
    /// let values = [("Dice".into(), Given::Text("2".into())), ("bonus".into(), Given::Number(3.into()))];
    /// let program = Program::parse_with("mean(?{Dice|1}d6 + bonus)", Dialect::Roll20, &values)?;
    /// assert_eq!(program.answer(&Context::new())?[0].solution().as_fraction(), Some(&10.into()));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn parse_with(source: &str, dialect: Dialect, values: &[(String, Given)]) -> Result<Program> {
        let mut program = Program::read(source, dialect, &Earlier::default(), values)
            .map_err(|error| with_dialect_hint(error, source, dialect))?;
        program = program.with_symbols(values)?;
        let (asks, help) = match &program.script {
            Some(script) => (script.has_output(), "add an output, such as `output 3d6`"),
            None => {
                (!program.tree.queries.is_empty(), "add a query: an expression on a line of its own, such as `3d6`")
            }
        };
        if !asks {
            return Err(Error::bad_input("the program asks nothing").with_help(help));
        }
        Ok(program)
    }

    /// The same program, [at](Program::at) the values that are for its symbols. It refuses any for a name that it defines.
    pub fn with_symbols(mut self, values: &[(String, Given)]) -> Result<Program> {
        for (name, value) in values {
            let in_text = || Blank::all(&self.source, self.dialect).any(|blank| blank.answers_to(name));
            let is_blank = self.blanks.iter().any(|blank| blank.answers_to(name)) || in_text();
            if self.symbols().contains(&name.as_str()) || (matches!(value, Given::Text(_)) && !is_blank) {
                self = self.at(name, value.number(name)?)?;
            } else if let Some(span) = self.definition(name) {
                return Err(Error::bad_input(format!("`{name}` is given a value, but is also defined here")).at(span));
            }
        }
        Ok(self)
    }

    /// The blanks that a macro's rolls have, once those with `values` are filled in. The text may have errors.
    pub fn blanks(source: &str, dialect: Dialect, values: &[(String, Given)]) -> Vec<Blank> {
        if dialect.is_chat() { syntax::parse(source, dialect, values, &[]).blanks } else { Vec::new() }
    }

    /// As [`Program::parse_dialect`], but definitions alone will do.
    fn read(source: &str, dialect: Dialect, earlier: &Earlier, values: Values) -> Result<Program> {
        let (mut blanks, mut open) = (Vec::new(), Vec::new());
        let (script, (tree, notes)) = match dialect {
            Dialect::AnyDice => (Some(Script::parse(source)?.after(earlier.length)), Default::default()),
            _ => {
                let parsed = syntax::parse(source, dialect, values, earlier.open);
                blanks.clone_from(&parsed.blanks);
                open.clone_from(&parsed.open);
                (None, syntax::checked(parsed, source, dialect)?)
            }
        };
        Ok(Program {
            tree,
            script,
            source: source.into(),
            settings: Vec::new(),
            wishes: Wishes { places: PLACES, ..Wishes::default() },
            dialect,
            blanks,
            open,
            notes,
        })
    }

    /// Where a top-level `let` or a `def` brings in this name.
    fn definition(&self, name: &str) -> Option<Span> {
        let mut lets = self.tree.variables.iter().filter(|it| it.kind == VariableKind::Global && it.name == name);
        lets.next().map(|it| it.span).or(self.tree.recipes.iter().find(|it| it.name == name).map(|it| it.span))
    }

    pub(crate) fn check_can_roll(&self) -> Result<()> {
        let message = "an AnyDice program cannot be simulated or rolled: its dice are whole distributions, not rolls";
        let help = "ask for the exact answer, or write the question in oddsmith's own language";
        if self.script.is_some() { Err(Error::bad_input(message).with_help(help)) } else { Ok(()) }
    }

    /// Remarks on what is valid but easily misread, in the order of the text.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The same program, with its formulas to be evaluated where `symbol` is `value`.
    ///
    /// ```
    /// use oddsmith::{Fraction, Program};
    /// let program = Program::parse("symbol p; chance(p) or chance(p)")?;
    /// assert!(program.clone().at("p", Fraction::new(1, 3)).is_ok());
    /// assert!(program.at("q", Fraction::new(1, 3)).is_err());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn at(mut self, symbol: &str, value: Fraction) -> Result<Program> {
        let symbols = || self.tree.variables.iter().enumerate().filter(|(_, it)| it.kind == VariableKind::Symbol);
        let Some((variable, _)) = symbols().find(|(_, it)| it.name == symbol) else {
            let names = || symbols().map(|(_, it)| it.name.as_str()).chain(self.blanks.iter().map(Blank::name));
            let help = match syntax::nearest(symbol, names()).or(names().next()) {
                Some(near) if near == symbol => {
                    "a blank is filled in as the text is read, by `Program::parse_with`".into()
                }
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("declare it with `symbol {symbol}`"),
            };
            return Err(Error::bad_input(format!("the program has no symbol `{symbol}`")).with_help(help));
        };
        if let Some(range) = self.tree.ranges.iter().find(|range| range.symbol == variable && !range.admits(&value)) {
            let (kind, least, most) =
                (if range.is_whole { "a whole number" } else { "a number" }, &range.least, &range.most);
            let message = format!("`{symbol}` is {kind} from {least} to {most}, and cannot be {value}");
            return Err(Error::bad_input(message).at(self.tree.variables[variable].span));
        }
        self.settings.retain(|&(other, _)| other != variable);
        self.settings.push((variable, value));
        Ok(self)
    }

    /// The same program, with its [enclosures](crate::Enclosure) narrowed to so many decimal places. They have 12 at least.
    ///
    /// ```
    /// use oddsmith::{Context, Outcome, Program, Solution};
    /// let answers = Program::parse("sqrt(2)")?.digits(20).answer(&Context::new())?;
    /// let Solution::Value(Outcome::Between(root)) = answers[0].solution() else { panic!() };
    /// assert_eq!(root.decimal(20), "1.41421356237309504880");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    #[must_use]
    pub fn digits(mut self, places: u32) -> Program {
        self.wishes.places = places.max(PLACES);
        self
    }

    /// The same program, to be answered with [enclosures](crate::Enclosure) outright. That is quicker where a recursion or a
    /// stopping rule has very long fractions.
    ///
    /// ```
    /// use oddsmith::{Context, Program, Solution};
    /// let answers = Program::parse("d6! > d6!")?.approximate(true).answer(&Context::new())?;
    /// let Solution::EnclosedChance(chance) = answers[0].solution() else { panic!() };
    /// assert_eq!(chance.decimal(4), "0.4286");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    #[must_use]
    pub fn approximate(mut self, approximate: bool) -> Program {
        self.wishes.approximate = approximate;
        self
    }

    /// The same program, with a formula fitted to exact values where none can be derived. Such an answer is
    /// [not proved](crate::Answer::guessed).
    ///
    /// ```
    /// use oddsmith::{Context, Program};
    /// let program = Program::parse("symbol n; mean(max(draw(2, {0..n})))")?;
    /// assert!(program.answer(&Context::new()).is_err());
    /// let answers = program.guess(true).answer(&Context::new())?;
    /// assert_eq!(answers[0].guessed().map(|agrees| *agrees.start()), Some(1));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    #[must_use]
    pub fn guess(mut self, guess: bool) -> Program {
        self.wishes.guesses = guess;
        self
    }

    /// The program's top-level names and the built-in ones, in alphabetical order.
    pub fn names(&self) -> Vec<String> {
        let variables = self.tree.variables.iter();
        let own = variables.filter(|it| matches!(it.kind, VariableKind::Global | VariableKind::Symbol));
        // A pattern's variable is named by its text.
        let own = own.flat_map(|it| it.name.split(['(', ',', ' ', ')', '.'])).filter(|name| !matches!(*name, "" | "_"));
        let recipes = self.tree.recipes.iter().map(|recipe| recipe.name.as_str());
        let all = own.chain(recipes).chain(syntax::built_in_names());
        let mut names: Vec<String> = all.map(String::from).collect();
        names.sort();
        names.dedup();
        names
    }

    /// The names of its symbols, in the order of the text.
    ///
    /// ```
    /// assert_eq!(oddsmith::Program::parse("symbol q, p; chance(p * q)")?.symbols(), ["q", "p"]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn symbols(&self) -> Vec<&str> {
        self.tree.variables.iter().filter(|it| it.kind == VariableKind::Symbol).map(|it| it.name.as_str()).collect()
    }

    /// The least and the greatest value that were declared for this symbol, and whether it is whole.
    ///
    /// ```
    /// let program = oddsmith::Program::parse("symbol ac in 10..25; d20 >= ac")?;
    /// assert_eq!(program.declared_range("ac"), Some((10.into()..=25.into(), true)));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn declared_range(&self, symbol: &str) -> Option<(RangeInclusive<Fraction>, bool)> {
        let range = self.tree.ranges.iter().find(|range| self.tree.variables[range.symbol].name == symbol)?;
        Some((range.least.clone()..=range.most.clone(), range.is_whole))
    }

    /// The symbols, blanks and other names that the query at this index takes from outside the text, with their values.
    ///
    /// ```
    /// let program = oddsmith::Program::parse("symbol n, k; mean(d(n))")?.at("n", 17.into())?.at("k", 1.into())?;
    /// assert_eq!(program.values(0), [("n".to_string(), "17".to_string())]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn values(&self, query: usize) -> Vec<(String, String)> {
        let is_needed = !self.settings.is_empty() || !self.tree.settings.is_empty();
        let Some(query) = self.tree.queries.get(query).filter(|_| is_needed) else { return Vec::new() };
        let used = FxHashSet::from_iter(self.tree.reached(query.parts(), Expr::all).filter_map(Expr::variable));
        let (mut values, places) = (IndexMap::new(), self.tree.places(query));
        for (symbol, value) in self.settings.iter().filter(|(symbol, _)| used.contains(symbol)) {
            values.insert(self.tree.variables[*symbol].name.clone(), value.to_string());
        }
        for setting in self.tree.settings.iter().filter(|it| places.iter().any(|place| place.overlaps(it.span))) {
            values.insert(setting.name.clone(), setting.value.clone());
        }
        values.into_iter().collect()
    }

    /// The notes on the query at this index and on what it uses, and those on no statement at all.
    #[cfg(feature = "report")]
    pub(crate) fn notes_on(&self, query: usize) -> impl Iterator<Item = &Note> {
        let places = if self.notes.is_empty() { Vec::new() } else { self.tree.places(&self.tree.queries[query]) };
        self.notes.iter().filter(move |note| {
            let span = Span::new(note.span().start, note.span().end);
            let statements = self.tree.queries.iter().map(|query| query.statement);
            let mut all = statements.chain(self.tree.roots().map(|root| root.span));
            places.iter().any(|place| place.overlaps(span)) || !all.any(|place| place.overlaps(span))
        })
    }

    /// How the dice of the query at this index were read, in words. `None` if it has no dice.
    pub fn reading(&self, query: usize) -> Option<String> {
        syntax::reading(&self.tree, &self.source, self.dialect, self.tree.queries.get(query)?)
    }
}

/// Says what a text is, if it is no program in the dialect that it was read in.
fn with_dialect_hint(error: Error, source: &str, dialect: Dialect) -> Error {
    if let Some(error) = syntax::as_deck_list(source) {
        return error;
    }
    let is_own = || {
        Program::read(source, Dialect::Default, &Earlier::default(), &[]).is_ok_and(|it| !it.tree.queries.is_empty())
    };
    let has_no_hint = dialect == Dialect::AnyDice || error.advice().is_none();
    let (home, kind) = match Dialect::of_message(source) {
        _ if Script::parse(source).is_ok_and(|script| script.has_output()) => {
            (Dialect::AnyDice, "an AnyDice program".into())
        }
        Some(home) if home != dialect && !matches!(error.remedy(), Some(Remedy::Fill(_))) => {
            (home, format!("a macro for {}", home.home()))
        }
        _ if dialect != Dialect::Default && has_no_hint && is_own() => {
            (Dialect::Default, "in oddsmith's own language".into())
        }
        _ => return error,
    };
    error.with_help(Remedy::Dialect(Some(home.name())).advise(&format!("this is {kind}: run it with {{}}")))
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("source", &self.source).field("dialect", &self.dialect).finish_non_exhaustive()
    }
}
