//! Errors for text that the parser cannot read. They guess at what was meant only where the guess is safe, since a
//! hint that misleads is worse than none.

use super::Parser;
use super::cursor::is_word;
use super::dice::{is_dice, starts_dice};
use super::habits::{CALLS, DEFINITION, FUNCTIONS, OPENINGS, OPERATORS, SIGNS, VALUES};
use super::message::enclosed_length;
use super::names::{RESERVED, names_after};
use crate::support::error::{Error, Span};
use crate::support::hint::{Advice, Remedy, Replacement};
use crate::syntax::tree::VariableKind;
use crate::syntax::{BuiltIn, Dialect, built_in_names, nearest};

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn in_brackets(function: &BuiltIn) -> String {
    format!("arguments go in round brackets, as in `{}`", function.example())
}

/// For the first word in square brackets, which in AnyDice names a function.
fn call_in_brackets(word: &str) -> Option<String> {
    match BuiltIn::function(FUNCTIONS.help(word).unwrap_or(word)) {
        Some(function) if word != "coin" => Some(in_brackets(function)),
        _ => CALLS.help(word).map(String::from),
    }
}

impl Parser<'_> {
    /// For the square bracket at `start`, if it looks like one of AnyDice's calls.
    pub(super) fn help_for_call(&mut self, start: usize) -> Option<String> {
        self.cursor.at = start + 1;
        self.cursor.skip_spaces();
        let word = self.cursor.word();
        let is_call = self.cursor.rest()[word.len()..].starts_with(' ') && !self.names.knows(word);
        (is_call && word.starts_with(char::is_alphabetic)).then(|| call_in_brackets(word))?
    }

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

    fn in_place_of_value(&self, found: &str) -> Option<Advice> {
        let help = match (self.cursor.passed().chars().next_back(), found) {
            (Some('%'), _) => "`%` is the remainder here, and a percentage only after a number, as in `30%`",
            (None | Some(';'), "=") => {
                return Some(Advice::offering("leave out the `=`", [Replacement::new(self.cursor.here(), "")]));
            }
            (Some('+' | '-' | '*' | '/'), "=") => "a name keeps its value: write a new `let`, as in `let x = x + 1`",
            (Some(','), "=") => "`==` compares",
            (None | Some(';'), "/") | (Some('/'), "*") => "a comment starts with `#`",
            _ if found.starts_with('[') => {
                let word = found.split(|c| !is_word(c)).find(|word| !word.is_empty()).unwrap_or("");
                return Some(call_in_brackets(word).unwrap_or(LISTS.into()).into());
            }
            _ if self.cursor.rest()[self.cursor.word().len()..].starts_with('(') => CALLS.help(found)?,
            _ => VALUES.help(found)?,
        };
        Some(help.into())
    }

    /// The help for `found`, where an operator or the end of something should have followed a value.
    fn after_value(&self, found: &str) -> Option<Advice> {
        let (passed, rest, here) = (self.cursor.passed(), self.cursor.rest(), self.cursor.here());
        let last = &passed[passed.trim_end_matches(is_word).len()..];
        let before = self.cursor.between(passed.len() - last.len(), passed.len());
        let is_count = is_digits(last) && !passed[..passed.len() - last.len()].ends_with('.');
        let is_name = last.starts_with(char::is_alphabetic) && !starts_dice(last) && !RESERVED.contains(&last);
        // Such a name may be defined by a `for` to come, or be no value at all.
        if is_name
            && !self.is_value(last)
            && let Some(help) = self.after_stranger(last, before, found)
        {
            return Some(help);
        }
        let is_called = rest[self.cursor.word().len()..].starts_with('(');
        let after_sign = rest.get(1..).unwrap_or("");
        let help = match found {
            _ if is_count && (self.is_value(found) || (is_called && BuiltIn::function(found).is_some())) => {
                return Some(self.times(before, 0));
            }
            _ if found.starts_with(is_word) && self.takes_arguments(last) => {
                let call = Replacement::new(before.to(here), format!("{last}({found})"));
                return Some(call.advise("arguments go in round brackets:"));
            }
            _ if starts_dice(rest) && (is_count || is_name) => {
                let count = if is_name { format!("({last})") } else { last.into() };
                return Some(Replacement::new(before.to(here), count + found).advise("a count touches its dice:"));
            }
            _ if starts_dice(rest) && passed.ends_with(')') => "a count touches its dice, as in `(n)d6`",
            _ if passed.ends_with(')')
                && ["rr", "ro", "r"].contains(&found.trim_end_matches(|c: char| c.is_ascii_digit())) =>
            {
                "a reroll acts on single dice; to reroll a total, write `let r = 3d6 until last(r) >= 10; sum(last(r))`"
            }
            _ if !is_called && self.is_modifier(found) && is_dice(last) => {
                let joined = Replacement::new(before.to(here), format!("{last}{found}"));
                return Some(joined.advise("a modifier touches its dice:"));
            }
            _ if !is_called && self.is_modifier(found) => {
                "a modifier touches its dice or braces, as in `4d6kh3`; a name is read with `highest(p, 3)` and the like"
            }
            _ if found.starts_with('[') => {
                "only a name or a list takes an index, as in `[7, 15, 22][2]`; `nth(h, 2)` is the second highest of a handful"
            }
            "." if after_sign.starts_with(char::is_alphabetic) => "there are no methods: write `mean(d6)` or `sum(p)`",
            "to" if rest[2..].trim_start().starts_with(|c: char| c.is_ascii_digit()) => {
                return Some(Replacement::new(here, "..").advise("a range is written with"));
            }
            "=" if !is_name || self.is_value(last) => {
                let compare = Replacement::new(here, "==");
                return Some(Advice::offering(OPERATORS.help(found)?, [compare]));
            }
            _ if self.is_value(found) => return None,
            _ if let Some(sign) = SIGNS.help(found) => return Some(self.swap(sign)),
            _ if let Some(help) = OPERATORS.help(found) => help,
            _ if !self.is_remark()
                && let Some(keyword) = nearest(found, RESERVED).filter(|&it| it != found) =>
            {
                return Some(Replacement::new(here, keyword).into_question());
            }
            // The telling word may come second: `with advantage`, `at least 15`.
            _ => self.words().nth(1).filter(|word| word.len() > 2).and_then(|word| OPERATORS.help(word))?,
        };
        Some(help.into())
    }

    /// The help that puts `sign` for the one here.
    fn swap(&self, sign: &str) -> Advice {
        let space = if sign.starts_with(is_word) && !self.cursor.rest().starts_with(is_word) { " " } else { "" };
        Replacement::new(self.cursor.here(), format!("{space}{sign}{space}")).advise("write")
    }

    /// The help where `word`, which names no value, stands at `place` before `found`.
    fn after_stranger(&self, word: &str, place: Span, found: &str) -> Option<Advice> {
        let after = self.cursor.rest()[self.cursor.word().len()..].trim_start();
        let is_definition = found.starts_with(is_word) && after.starts_with('=') && !after.starts_with("==");
        let before = self.cursor.passed().strip_suffix(word)?.trim_end_matches(' ');
        let is_first = before.is_empty() || before.ends_with([';', '\n']);
        if let Some(keyword) = nearest(word, ["let", "def", "symbol"]).filter(|_| found.starts_with(is_word)) {
            Some(Replacement::new(place, keyword).into_question())
        } else if is_definition {
            Some(DEFINITION.into())
        } else if is_first && (found == "=" || found == ":") {
            let place = place.to(self.cursor.here());
            let [once, afresh] = ["let", "def"].map(|keyword| Replacement::new(place, format!("{keyword} {word} =")));
            Some(Advice::offering(format!("{once} names one roll, and {afresh} dice to roll afresh"), [once, afresh]))
        } else if found == "=" {
            None
        } else if let Some(help) = OPENINGS.help(word) {
            Some(help.into())
        } else {
            BuiltIn::function(word).filter(|_| word.len() > 1).map(|function| in_brackets(function).into())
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

    /// The help for the number at `count`, which stands before a value that starts so many bytes from here.
    fn times(&self, count: Span, skipped: usize) -> Advice {
        let rest = self.cursor.rest()[skipped..].trim_start_matches(' ');
        let name = rest.split(|c| !is_word(c)).next().unwrap_or_default();
        let arguments = rest[name.len()..].starts_with('(').then(|| enclosed_length(&rest[name.len()..], '(', ')'));
        let length = name.len() + arguments.flatten().unwrap_or(0);
        let start = self.cursor.at + self.cursor.rest().len() - rest.len();
        let span = self.cursor.between(start, start + length);
        let (number, value) = (self.quote(count), &self.cursor.source[span.start..span.end]);
        // Only a whole value can be repeated, and dice may go on with signs.
        if length == 0 || rest[length..].starts_with(['!', '{', '%']) {
            return format!("to multiply, write `{number} * ...`; for separate rolls, `repeat({number}, ...)`").into();
        }
        let product = Replacement::new(count.to(span), format!("{number} * {value}"));
        if self.names.variable(name).is_some() || is_digits(name) {
            return product.advise("to multiply, write");
        }
        let rolls = Replacement::new(count.to(span), format!("repeat({number}, {value})"));
        Advice::offering(format!("to multiply, write {product}; for separate rolls, {rolls}"), [product, rolls])
    }

    /// The error for a word that touches the number `text`, and is no dice.
    pub(super) fn word_after_number(&self, text: &str, number: Span) -> Error {
        let word = self.cursor.word();
        let span = number.to(self.cursor.here());
        let whole = |text: String| Replacement::new(span, text);
        let help = match word.split_at_checked(1).unwrap_or(("", word)) {
            ("d" | "D", "") => format!("dice need sides, as in `{text}d6`").into(),
            _ if self.is_value(word) => self.times(number, 0),
            ("e" | "E", "") => "an exponent is digits, as in `1e-5`".into(),
            ("d" | "D", dice) if self.names.recipe(dice).is_some() => {
                let (rolls, sides) = (whole(format!("repeat({text}, {dice})")), whole(format!("{text}d({dice})")));
                let sentence = format!("write {rolls} to roll it {text} times, or {sides} if it is the sides");
                Advice::offering(sentence, [rolls, sides])
            }
            ("d" | "D", sides) if self.may_be_name(sides) => {
                whole(format!("{text}d({sides})")).advise("a name in dice needs brackets:")
            }
            ("d" | "D", _) => {
                format!("dice are written `{text}d6`, or `{text}d(s)` where the sides have a name").into()
            }
            ("f" | "F", face) if face.is_empty() || is_digits(face) => {
                Remedy::Dialect(Some("roll20")).advise("to count dice, write `3d6cs>=5f1` or use {}")
            }
            ("k" | "K", kept) if is_digits(kept) => {
                let [plain, exploding] = ["", "!!"].map(|explode| whole(format!("{text}d10{explode}kh{kept}")));
                let sentence = format!("to roll and keep, write {plain}, or {exploding} if tens explode");
                Advice::offering(sentence, [plain, exploding])
            }
            ("t", "") if self.dialect == Dialect::Roll20 => {
                "a rollable table is kept in the game: write its entries as a die, such as `d{1, 2, 5}`".into()
            }
            ("x" | "X", _) => self.times(number, 1),
            ("w" | "W" | "t" | "T", sides) if is_digits(sides) => {
                whole(format!("{text}d{sides}")).advise("dice are written")
            }
            _ if word.starts_with(char::is_numeric) => "write powers like `2^3` and fractions like `1/2`".into(),
            ("_", _) => whole(format!("{text}{}", word.replace('_', ""))).advise("write its digits together:"),
            _ => self.times(number, 0),
        };
        Error::bad_input(format!("`{}` is not a number here", self.quote(span))).with_help(help).at(span)
    }

    /// The error for text that is left over after a statement.
    pub(super) fn leftover(&mut self, statement: Span) -> Error {
        let error = self.expected("an operator or the end of the statement");
        if error.help().is_some() {
            return error;
        }
        let (text, rest) = (self.quote(statement), self.cursor.rest());
        let has_dice = text.match_indices(['d', 'D']).any(|(place, _)| starts_dice(&text[place..]));
        let before = |sign: &str| Replacement::new(self.cursor.ahead(0), sign);
        let help: Advice = match rest.chars().next() {
            Some('(') => before(" * ").advise("to multiply, write"),
            Some(',') if rest[1..].starts_with(|c: char| c.is_ascii_digit()) => {
                "numbers have no commas: write `1000` or `0.5`".into()
            }
            Some(',') => "`;` separates queries, and brackets make a tuple: `(d6, d8)`".into(),
            Some(next) if is_word(next) && is_digits(&text) && !is_digits(self.cursor.word()) => {
                self.times(statement, 0)
            }
            _ if has_dice && self.fault.is_none() && self.is_remark() => {
                Advice::offering("if these words are only a remark, put `#` before them", [before("# ")])
            }
            _ => return error,
        };
        error.with_help(help)
    }

    /// The `in` of `let x = d6 in x + 1`, as some languages write it, once the second `x` has been passed.
    fn let_with_in(&self, name: &str) -> Option<Span> {
        let passed = self.cursor.passed();
        let start = passed.rfind(&format!("let {name} ="))?;
        let word = start + passed[start..].find(" in ").filter(|_| !passed[start..].contains([';', '\n']))?;
        Some(Span { start: word, end: word + " in".len() })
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
        let meant = |near: &str| Replacement::new(span, near).into_question();
        let swept = self.cursor.pasted.swept.iter().map(String::as_str).filter(|_| !self.is_in_query);
        let given = self.cursor.pasted.values.iter().map(|(given, _)| given.as_str()).filter(|given| *given != name);
        let known = self.names.all().chain(swept).chain(given).chain(["coin", "true", "false"]);
        error.with_help(if after_minus && matches!(name, "L" | "H") {
            "`4d6dl1` drops the lowest die, and `4d6dh1` the highest".into()
        } else if rest.starts_with('(') {
            let recipes = self.tree.recipes.iter().map(|recipe| recipe.name.as_str());
            let near = nearest(name, recipes).or(FUNCTIONS.help(name)).map(meant);
            near.or_else(|| CALLS.help(name).map(Advice::from))
                .or_else(|| nearest(name, built_in_names()).map(meant))
                .unwrap_or_else(|| "no built-in function has this name; a recipe of your own starts with `def`".into())
        } else if let Some(word) = self.let_with_in(name) {
            Advice::offering("a `let` ends with `;`, and takes no `in`", [Replacement::new(word, ";")])
        } else if names_after("let", rest).any(|later| later == name) {
            "a `let` is known only after it: move it up".into()
        } else if !self.is_in_query && rest.contains(&format!("for {name} in")) {
            format!(
                "a `for` in brackets reaches no definition: write a recipe that takes it, as in `def f({name}) = ...`"
            )
            .into()
        } else if let Some((count, sides)) = with_dice {
            let bracketed = if count.is_empty() { format!("d({sides})") } else { format!("({count})d{sides}") };
            Replacement::new(span, bracketed).advise("a name in dice needs brackets:")
        } else if let Some(variable) = out_of_scope {
            let home = match variable.kind {
                VariableKind::Parameter => "recipe",
                VariableKind::Sweep => "query",
                _ => "block",
            };
            format!("the earlier `{name}` is known only inside its own {home}").into()
        } else if let Some(near) = nearest(name, known) {
            meant(near)
        } else {
            let usual = "define it with `let`, `def`, `symbol` or `for`, or write a label in quotes";
            VALUES.help(name).unwrap_or(usual).into()
        })
    }
}

const LISTS: &str = "lists belong to oddsmith's own dialect; here a handful is written `{1, 2, 3}`";
