//! The dialects, and what each spelling of a modifier means in them.

use std::fmt;
use std::str::FromStr;

use super::tree::End::{self, Highest, Lowest};
use super::tree::Explosion;
use crate::support::error::{Error, Result};

/// Whose reading of dice notation to follow. The same text means different things at different tables.
///
/// ```
/// use oddsmith::{Dialect, Program};
/// assert_eq!("roll20".parse::<Dialect>()?, Dialect::Roll20);
/// assert!(Program::parse("2d6r1").is_err());
/// assert!(Program::parse_dialect("2d6r1", Dialect::Roll20).is_ok());
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// oddsmith's own reading, which refuses what the others disagree on.
    #[default]
    Default,
    /// Roll20's chat.
    Roll20,
    /// Foundry Virtual Tabletop.
    Foundry,
    /// The Avrae bot for Discord.
    Avrae,
    /// AnyDice's whole language, in which each `output` is a query.
    AnyDice,
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Dialect> {
        let all = [Dialect::Default, Dialect::Roll20, Dialect::Foundry, Dialect::Avrae, Dialect::AnyDice];
        all.into_iter().find(|dialect| dialect.to_string().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            Error::bad_input(format!("`{name}` is not a dialect"))
                .with_help("the dialects are default, roll20, foundry, avrae and anydice")
        })
    }
}

/// The name that [`FromStr`] reads.
impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a modifier does, before its number or test is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Keep(End),
    Drop(End),
    KeepMatching,
    DropMatching,
    Explode(Explosion),
    /// Avrae's `ra`: one matching die, at most, adds another.
    AddOne,
    RerollOnce,
    RerollAlways,
    RaiseTo,
    LowerTo,
    Count,
    CountOdd,
    CountEven,
    /// Takes one off the count before it for each match.
    Deduct,
    /// Changes how a roll is shown, but not its total.
    Sort,
    /// As `Sort`, with a test.
    Highlight,
    /// It means something at home that has no reading here. The text is the way out.
    Refused(&'static str),
}

use Meaning::*;

type Spellings = &'static [(&'static str, Meaning)];

const KEEPS: Spellings = &[("kh", Keep(Highest)), ("kl", Keep(Lowest))];
const DROPS: Spellings = &[("k", Keep(Highest)), ("dh", Drop(Highest)), ("dl", Drop(Lowest)), ("d", Drop(Lowest))];
const BANGS: Spellings =
    &[("!", Explode(Explosion::Add)), ("!!", Explode(Explosion::Compound)), ("!p", Explode(Explosion::Penetrate))];
const SORTS: Spellings = &[("s", Sort), ("sa", Sort), ("sd", Sort)];
const ROLL20: Spellings = &[
    ("r", RerollAlways),
    ("ro", RerollOnce),
    ("f", Deduct),
    ("cs", Highlight),
    ("cf", Highlight),
    ("m", Sort),
    ("mt", Refused("`largest_set` and `distinct` read the matches in a handful")),
];
const FOUNDRY: Spellings = &[
    ("r", RerollOnce),
    ("cf", Count),
    ("df", Deduct),
    ("odd", CountOdd),
    ("even", CountEven),
    ("sf", Refused("write `let p = 3d6; sum(p) - 2 * sum(keep(p, < 3))`")),
    ("ms", Refused("subtract the target from the total: `3d6 - 10`")),
];
const FOUNDRY_AND_DEFAULT: Spellings = &[
    ("rr", RerollAlways),
    ("x", Explode(Explosion::Add)),
    ("xo", Explode(Explosion::Once)),
    ("min", RaiseTo),
    ("max", LowerTo),
    ("cs", Count),
];
const AVRAE_AND_DEFAULT: Spellings = &[
    ("p", DropMatching),
    ("ph", Drop(Highest)),
    ("pl", Drop(Lowest)),
    ("e", Explode(Explosion::Add)),
    ("ra", AddOne),
    ("ro", RerollOnce),
    ("rr", RerollAlways),
    ("mi", RaiseTo),
    ("ma", LowerTo),
];
const DEFAULT: Spellings = &[("f", Deduct), ("df", Deduct), ("odd", CountOdd), ("even", CountEven)];

impl Dialect {
    /// The tool's name.
    pub(crate) fn home(self) -> &'static str {
        match self {
            Dialect::Default => "default",
            Dialect::Roll20 => "Roll20",
            Dialect::Foundry => "Foundry",
            Dialect::Avrae => "Avrae",
            Dialect::AnyDice => "AnyDice",
        }
    }

    /// The dialect whose marks a text has that is no program.
    pub(crate) fn of_message(text: &str) -> Option<Dialect> {
        let marks: [(Dialect, &[&str]); 3] = [
            (Dialect::Roll20, &["&{", "@{", "?{", "/w ", "/em ", "/me "]),
            (Dialect::Foundry, &["[[/", "@Damage[", "@abilities.", "@mod", "@prof"]),
            (Dialect::Avrae, &["!r ", "!roll "]),
        ];
        marks.into_iter().find(|(_, marks)| marks.iter().any(|mark| text.contains(mark))).map(|(dialect, _)| dialect)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Dialect::Default => "default",
            Dialect::Roll20 => "roll20",
            Dialect::Foundry => "foundry",
            Dialect::Avrae => "avrae",
            Dialect::AnyDice => "anydice",
        }
    }

    pub(crate) fn is_chat(self) -> bool {
        matches!(self, Dialect::Roll20 | Dialect::Foundry | Dialect::Avrae)
    }

    fn spellings(self) -> impl Iterator<Item = (&'static str, Meaning)> {
        let tables: &[Spellings] = match self {
            Dialect::Default => &[KEEPS, DROPS, BANGS, FOUNDRY_AND_DEFAULT, AVRAE_AND_DEFAULT, DEFAULT, SORTS],
            Dialect::Roll20 => &[KEEPS, DROPS, BANGS, ROLL20, SORTS],
            Dialect::Foundry => &[KEEPS, DROPS, FOUNDRY, FOUNDRY_AND_DEFAULT],
            Dialect::Avrae => &[KEEPS, &[("k", KeepMatching)], AVRAE_AND_DEFAULT],
            Dialect::AnyDice => &[],
        };
        tables.iter().flat_map(|table| table.iter().copied())
    }

    /// The longest modifier of this dialect that `text` starts with.
    pub(crate) fn modifier(self, text: &str) -> Option<(&'static str, Meaning)> {
        let starts = |name: &str| text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        self.spellings().filter(|(name, _)| starts(name)).max_by_key(|(name, _)| name.len())
    }

    /// How this dialect writes a meaning.
    pub(crate) fn spelling(self, meaning: Meaning) -> Option<&'static str> {
        self.spellings().find(|&(_, other)| other == meaning).map(|(name, _)| name)
    }
}
