//! Errors for text that the parser cannot read. They guess at what was meant only where the guess is safe, since a
//! hint that misleads is worse than none.

use super::Parser;
use super::cursor::is_word;
use super::dice::starts_dice;
use super::habits::{CALLS, DEFINITION, OPENINGS, OPERATORS, VALUES};
use super::names::{RESERVED, names_after};
use crate::error::{Error, Span};
use crate::lang::syntax::tree::VariableKind;
use crate::lang::syntax::{BuiltIn, Dialect, built_in_names, nearest};
use crate::remedy::Remedy;

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn in_brackets(function: &BuiltIn) -> String {
    format!("arguments go in round brackets, as in `{}`", function.example())
}

/// For a list in square brackets, or one of AnyDice's calls.
fn square_brackets(text: &str) -> String {
    let word = text.split(|c| !is_word(c)).find(|word| !word.is_empty()).unwrap_or("");
    match (BuiltIn::function(word), CALLS.help(word)) {
        (Some(function), _) if word != "coin" => in_brackets(function),
        (_, Some(help)) => help.into(),
        _ => "a handful is written `{1, 2, 3}`, and a call `f(x)`".into(),
    }
}

impl Parser<'_> {
    /// The error for finding something else than `what` next.
    pub(super) fn expected(&mut self, what: &str) -> Error {
        let end = self.cursor.ahead(0);
        self.cursor.skip_lines();
        let (error, found) = match self.cursor.peek() {
            None => (Error::bad_input(format!("expected {what}, but the program ends")).at(end), String::new()),
            Some(next) => {
                let span = self.cursor.here();
                let found = if next.is_control() { next.escape_unicode().to_string() } else { self.quote(span) };
                (Error::bad_input(format!("expected {what}, but found `{found}`")).at(span), found)
            }
        };
        self.ran_out |= self.cursor.peek().is_none();
        let help = match what {
            "a value" => self.in_place_of_value(&found),
            _ if found.is_empty() => None,
            "`=`" => Some(DEFINITION.into()),
            "a name" | "a label in quotes" | "the number of sides" | "`in`" => None,
            _ => self.after_value(&found),
        };
        if let Some(help) = help { error.with_help(help) } else { error }
    }

    fn in_place_of_value(&self, found: &str) -> Option<String> {
        let help = match (self.cursor.passed().chars().next_back(), found) {
            (Some('%'), _) => "`%` is the remainder here: write 30% as `0.3`, or in brackets",
            (None | Some(';'), "=") => "leave out the `=`",
            (Some('+' | '-' | '*' | '/'), "=") => "a name keeps its value: write a new `let`, as in `let x = x + 1`",
            (Some(','), "=") => "`==` compares",
            (None | Some(';'), "/") | (Some('/'), "*") => "a comment starts with `#`",
            _ if found.starts_with('[') => return Some(square_brackets(found)),
            _ if self.cursor.rest()[self.cursor.word().len()..].starts_with('(') => CALLS.help(found)?,
            _ => VALUES.help(found)?,
        };
        Some(help.into())
    }

    /// The help for `found`, where an operator or the end of something should have followed a value.
    fn after_value(&self, found: &str) -> Option<String> {
        let (passed, rest) = (self.cursor.passed(), self.cursor.rest());
        let last = &passed[passed.trim_end_matches(is_word).len()..];
        let is_count = is_digits(last) && !passed[..passed.len() - last.len()].ends_with('.');
        let is_name = last.starts_with(char::is_alphabetic) && !starts_dice(last) && !RESERVED.contains(&last);
        // Such a name may be defined by a `for` to come, or be no value at all.
        if is_name
            && !self.is_value(last)
            && let Some(help) = self.after_stranger(last, found)
        {
            return Some(help);
        }
        let is_called = rest[self.cursor.word().len()..].starts_with('(');
        let after_sign = rest.get(1..).unwrap_or("");
        let help = match found {
            _ if is_count && (self.is_value(found) || (is_called && BuiltIn::function(found).is_some())) => {
                return Some(self.times(last, &if is_called { format!("{found}(...)") } else { found.into() }));
            }
            _ if found.starts_with(is_word) && self.takes_arguments(last) => {
                return Some(format!("arguments go in round brackets: `{last}({found})`"));
            }
            _ if starts_dice(rest) && (is_count || is_name || passed.ends_with(')')) => {
                "a count touches its dice, as in `3d6` or `(n)d6`"
            }
            _ if passed.ends_with(')')
                && ["rr", "ro", "r"].contains(&found.trim_end_matches(|c: char| c.is_ascii_digit())) =>
            {
                "a reroll acts on single dice; to reroll a total, write `let r = 3d6 until last(r) >= 10; sum(last(r))`"
            }
            _ if !is_called && self.is_modifier(found) => {
                "a modifier touches its dice or braces, as in `4d6kh3`; a name is read with `highest(p, 3)` and the like"
            }
            _ if found.starts_with('[') => "`nth(p, 1)` is the highest die of p; `[tags]` follow dice or numbers",
            "." if after_sign.starts_with(char::is_alphabetic) => "there are no methods: write `mean(d6)` or `sum(p)`",
            "to" if rest[2..].trim_start().starts_with(|c: char| c.is_ascii_digit()) => "a range is written `1..6`",
            _ if self.is_value(found) => return None,
            _ if let Some(help) = OPERATORS.help(found) => help,
            _ if !self.is_remark()
                && let Some(keyword) = nearest(found, RESERVED).filter(|&it| it != found) =>
            {
                return Some(did_you_mean(keyword));
            }
            // The telling word may come second: `with advantage`, `at least 15`.
            _ => self.words().nth(1).filter(|word| word.len() > 2).and_then(|word| OPERATORS.help(word))?,
        };
        Some(help.into())
    }

    /// The help where `word`, which names no value, stands before `found`.
    fn after_stranger(&self, word: &str, found: &str) -> Option<String> {
        let after = self.cursor.rest()[self.cursor.word().len()..].trim_start();
        let is_definition = found.starts_with(is_word) && after.starts_with('=') && !after.starts_with("==");
        let before = self.cursor.passed().strip_suffix(word)?.trim_end_matches(' ');
        if let Some(keyword) = nearest(word, ["let", "def", "symbol"]).filter(|_| found.starts_with(is_word)) {
            Some(did_you_mean(keyword))
        } else if is_definition {
            Some(DEFINITION.into())
        } else if found == "=" {
            None
        } else if let Some(help) = OPENINGS.help(word) {
            Some(help.into())
        } else if let Some(function) = BuiltIn::function(word).filter(|_| word.len() > 1) {
            Some(in_brackets(function))
        } else if found == ":" && (before.is_empty() || before.ends_with([';', '\n'])) {
            Some(format!("`def {word} = ...` names dice to roll afresh, and `let` names one roll"))
        } else {
            None
        }
    }

    fn takes_arguments(&self, name: &str) -> bool {
        self.names.recipe(name).is_some_and(|recipe| !self.tree.recipes[recipe].parameters.is_empty())
    }

    fn is_value(&self, word: &str) -> bool {
        self.names.knows(word) || word == "coin"
    }

    /// Whether a part of a word is likely a name: one that is known, a single letter, or that of a `for` to come.
    pub(super) fn may_be_name(&self, part: &str) -> bool {
        self.names.knows(part) || part.chars().count() == 1 || self.cursor.rest().contains(&format!(" {part} in "))
    }

    /// Whether `word` is a modifier, perhaps with its number.
    pub(super) fn is_modifier(&self, word: &str) -> bool {
        let name = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_spelling = self.dialect.modifier(name).is_some_and(|(known, _)| known.len() == name.len());
        is_spelling && word.len() > 1 && !starts_dice(word) && BuiltIn::function(word).is_none()
    }

    /// The words from here to the next sign.
    fn words(&self) -> impl Iterator<Item = &str> {
        self.cursor.rest().split(|c| c != ' ' && !is_word(c)).next().unwrap_or("").split_whitespace()
    }

    /// Whether the rest of the statement is words that mean nothing here, as a chat takes them after a roll.
    fn is_remark(&self) -> bool {
        let line = self.cursor.rest().split([';', '\n']).next().unwrap_or("");
        line.chars().all(|c| c == ' ' || c.is_alphabetic())
            && self.words().all(|word| !self.names.knows(word) && BuiltIn::function(word).is_none())
    }

    /// The help for a number that stands right before a value.
    pub(super) fn times(&self, count: &str, value: &str) -> String {
        if self.names.variable(value).is_some() {
            return format!("to multiply, write `{count} * {value}`");
        }
        format!("to multiply, write `{count} * {value}`; for separate rolls, `repeat({count}, {value})`")
    }

    /// The error for a word that touches the number `text`, and is no dice.
    pub(super) fn word_after_number(&self, text: &str, number: Span) -> Error {
        let word = self.cursor.word();
        let span = number.to(self.cursor.here());
        let error = Error::bad_input(format!("`{}` is not a number here", self.quote(span))).at(span);
        let help = match word.split_at_checked(1).unwrap_or(("", word)) {
            ("e" | "E", "") => format!("write a power of ten like `{text} * 10^-3`"),
            ("e" | "E", power) if is_digits(power) => format!("write `{text} * 10^{power}`"),
            ("d" | "D", "") => format!("dice need sides, as in `{text}d6`"),
            _ if self.names.knows(word) || word == "coin" => self.times(text, word),
            ("d" | "D", dice) if self.names.recipe(dice).is_some() => {
                format!(
                    "write `repeat({text}, {dice})` to roll it {text} times, or `{text}d({dice})` if it is the sides"
                )
            }
            ("d" | "D", sides) if self.may_be_name(sides) => {
                format!("a name in dice needs brackets: `{text}d({sides})`")
            }
            ("d" | "D", _) => format!("dice are written `{text}d6`, or `{text}d(s)` where the sides have a name"),
            ("f" | "F", face) if face.is_empty() || is_digits(face) => {
                let help = Remedy::Dialect(Some("roll20")).advise("to count dice, write `3d6cs>=5f1` or use {}");
                return error.with_help(help);
            }
            ("k" | "K", kept) if is_digits(kept) => {
                format!("to roll and keep, write `{text}d10kh{kept}`, or `{text}d10!!kh{kept}` if tens explode")
            }
            ("t", "") if self.dialect == Dialect::Roll20 => {
                "a rollable table is kept in the game: write its entries as a die, such as `d{1, 2, 5}`".into()
            }
            ("x" | "X", "") => self.times(text, "..."),
            ("x" | "X", factor) if is_digits(factor) => format!("to multiply, write `{text} * {factor}`"),
            ("x" | "X", value) => self.times(text, value),
            ("w" | "W" | "t" | "T", sides) if is_digits(sides) => {
                format!("dice are written `{text}d{sides}`")
            }
            _ if word.starts_with(char::is_numeric) => "write powers like `2^3` and fractions like `1/2`".into(),
            ("_", _) => "write its digits with nothing between them".into(),
            _ => self.times(text, word),
        };
        error.with_help(help)
    }

    /// The error for text that is left over after a statement.
    pub(super) fn leftover(&mut self, statement: Span) -> Error {
        let error = self.expected("an operator or the end of the statement");
        if error.help().is_some() {
            return error;
        }
        let (statement, rest) = (self.quote(statement), self.cursor.rest());
        let has_dice = statement.match_indices(['d', 'D']).any(|(place, _)| starts_dice(&statement[place..]));
        let help = match rest.chars().next() {
            Some('(') => "to multiply, write `*`".into(),
            Some(',') if rest[1..].starts_with(|c: char| c.is_ascii_digit()) => {
                "numbers have no commas: write `1000` or `0.5`".into()
            }
            Some(',') => "`;` separates queries, and brackets make a tuple: `(d6, d8)`".into(),
            Some(next) if is_word(next) && is_digits(&statement) && !is_digits(self.cursor.word()) => {
                self.times(&statement, &self.quote(self.cursor.here()))
            }
            _ if has_dice && self.fault.is_none() && self.is_remark() => {
                "if these words are only a remark, put `#` before them".into()
            }
            _ => return error,
        };
        error.with_help(help)
    }

    /// The error for a name that was just passed.
    pub(super) fn unknown(&self, name: &str, span: Span) -> Error {
        let error = Error::bad_input(format!("`{}` is not defined", self.quote(span)));
        let rest = self.cursor.rest();
        let out_of_scope = self.tree.variables.iter().rev().find(|variable| variable.name == name);
        let with_dice = name.rsplit_once(['d', 'D']).filter(|(count, sides)| {
            let numbered = sides.starts_with(|c: char| c.is_ascii_digit());
            (!count.is_empty() && self.may_be_name(count) && numbered) || (count.is_empty() && self.names.knows(sides))
        });
        let after_minus =
            self.cursor.passed().strip_suffix(name).is_some_and(|before| before.trim_end().ends_with('-'));
        error.with_help(if after_minus && matches!(name, "L" | "H") {
            "`4d6dl1` drops the lowest die, and `4d6dh1` the highest".into()
        } else if rest.starts_with('(') {
            let recipes = self.tree.recipes.iter().map(|recipe| recipe.name.as_str());
            let habit = || CALLS.help(name).map(String::from);
            let near = nearest(name, recipes).map(did_you_mean).or_else(habit);
            near.or_else(|| nearest(name, built_in_names()).map(did_you_mean))
                .unwrap_or_else(|| "no built-in function has this name; a recipe of your own starts with `def`".into())
        } else if names_after("let", rest).any(|later| later == name) {
            "a `let` is known only after it: move it up".into()
        } else if ["for", ","].iter().any(|before| rest.contains(&format!("{before} {name} in "))) {
            format!("a `for` reaches only its own query: make this a recipe that takes `{name}`, or a block there")
        } else if let Some((count, sides)) = with_dice {
            let bracketed = if count.is_empty() { format!("d({sides})") } else { format!("({count})d{sides}") };
            format!("a name in dice needs brackets: `{bracketed}`")
        } else if let Some(variable) = out_of_scope {
            let home = match variable.kind {
                VariableKind::Parameter => "recipe",
                VariableKind::Sweep => "query",
                _ => "block",
            };
            format!("the earlier `{name}` is known only inside its own {home}")
        } else if let Some(near) = nearest(name, self.names.all().chain(["coin", "true", "false"])) {
            did_you_mean(near)
        } else {
            VALUES
                .help(name)
                .unwrap_or("define it with `let`, `def`, `symbol` or `for`, or write a label in quotes")
                .into()
        })
    }
}

fn did_you_mean(name: &str) -> String {
    format!("did you mean `{name}`?")
}
