//! A whole chat message, which is no program: its rolls are picked out, and each becomes a query.

use std::ops::Range;

use super::cursor::{Cursor, Pasted, is_word};
use super::dice::{is_dice, starts_dice};
use super::expansion::Expansion;
use super::names::names_after;
use super::{CHAT_COMMANDS, Parser};
use crate::support::error::{Error, Result, Span};
use crate::syntax::tree::{End, Expr, ExprKind, Faces, Modifier, ModifierKind, Operator, Query};
use crate::syntax::{BuiltIn, Dialect};

/// Inline commands of Foundry's systems that roll their formula. The others are buttons for checks and saves.
const DAMAGE_COMMANDS: [&str; 4] = ["/damage", "/dmg", "/heal", "/healing"];
const DAMAGE: &str = "@Damage[";

#[derive(Default)]
struct Roll {
    /// Its formula, and perhaps words after that.
    text: Range<usize>,
    /// Words that the chat takes out of that before it rolls, in order.
    omitted: Vec<Range<usize>>,
    label: Option<String>,
    /// The sign that divides it into parts that add up.
    separator: Option<&'static str>,
    /// Avrae's `adv` or `dis`, which is the one omitted word.
    edge: Option<End>,
}

#[derive(Default)]
pub struct Message {
    /// The places of the rolls and lines are in its text.
    expansion: Expansion,
    rolls: Vec<Roll>,
    /// Lines with dice in them that the chat would not roll, or that call a macro.
    passed_over: Vec<Range<usize>>,
    has_prose: bool,
    /// Whether a command or an inline roll shows it to be a message, rather than a program with a slip.
    pub is_marked: bool,
}

/// The command that `text` starts with, with its sign.
fn command(text: &str) -> Option<&str> {
    let word = text.strip_prefix(['/', '!'])?.split(|c| !is_word(c)).next()?;
    (!word.is_empty()).then(|| &text[..1 + word.len()])
}

fn is_one_of(command: &str, commands: &[&str]) -> bool {
    commands.iter().any(|it| it.eq_ignore_ascii_case(command))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word(c)).filter(|word| !word.is_empty())
}

/// Each word between spaces in this part of the text, with its place.
fn spaced_words(text: &str, part: Range<usize>) -> impl Iterator<Item = (&str, Range<usize>)> {
    text[part.clone()].split_inclusive(char::is_whitespace).scan(part.start, |start, spaced| {
        let (word, place) = (spaced.trim_end(), std::mem::replace(start, *start + spaced.len()));
        Some((word, place..place + word.len()))
    })
}

/// Avrae takes the first `adv` or `dis` out of a roll, wherever that stands.
fn edge(text: &str, part: Range<usize>) -> Option<(End, Range<usize>)> {
    spaced_words(text, part).find_map(|(word, place)| match word {
        "adv" => Some((End::Highest, place)),
        "dis" => Some((End::Lowest, place)),
        _ => None,
    })
}

/// What is no part of the formula in a damage command: its types, such as `fire`, and its settings.
fn damage_words(text: &str, part: Range<usize>) -> Vec<Range<usize>> {
    let end = text[part.clone()].find('#').map_or(part.end, |flavour| part.start + flavour);
    let (mut omitted, mut is_quoted) = (Vec::new(), false);
    for (word, place) in spaced_words(text, part.start..end) {
        let is_name = |name: &str| {
            name.starts_with(char::is_alphabetic)
                && !starts_dice(name)
                && name.chars().all(|c| c.is_alphabetic() || "/|".contains(c))
        };
        match word.split_once('=') {
            Some(("formula", value)) => {
                is_quoted = value.starts_with('"');
                omitted.push(place.start..place.end - value.len() + usize::from(is_quoted));
            }
            Some((key, _)) if is_name(key) => omitted.push(place.clone()),
            None if is_name(word) => omitted.push(place.clone()),
            _ => {}
        }
        if is_quoted && word.ends_with('"') && omitted.last().is_none_or(|last| last.end < place.end) {
            omitted.push(place.end - 1..place.end);
            is_quoted = false;
        }
    }
    omitted
}

/// The name of the template's field that is open at the end of `text`.
fn open_field(text: &str) -> Option<&str> {
    let field = &text[text.rfind("{{")? + 2..];
    enclosed_length(&text[text.len() - field.len() - 2..], '{', '}').is_none().then_some(field.split_once('=')?.0)
}

/// Words that end in a colon at the end of `text`, as in `Sneaking: `.
fn heading(text: &str) -> Option<&str> {
    let words = text.trim_end_matches([' ', '*']).strip_suffix(':')?.trim_end_matches('*');
    words.rsplit(|c: char| c != ' ' && !is_word(c)).next()
}

impl Message {
    /// `None` if the text has no rolls as a chat would find them, or is plainly meant as a program.
    pub fn find(source: &str, pasted: Pasted) -> Option<Message> {
        let defines = ["let", "def", "symbol"].iter().any(|keyword| names_after(keyword, source).next().is_some());
        if pasted.dialect == Dialect::Default || defines {
            return None;
        }
        let (expansion, mut message, mut start) = (Expansion::of(source, pasted), Message::default(), 0);
        let text = &expansion.text;
        while start < text.len() {
            let end = line_end(text, start);
            let line = end - text[start..end].trim_start_matches([' ', '\t', '\u{feff}']).len()..end;
            message.line(text, line, pasted.dialect)?;
            start = end + 1;
        }
        message.number_labels();
        let is_message = !message.rolls.is_empty() && (message.is_marked || !message.has_prose);
        is_message.then_some(Message { expansion, ..message })
    }

    /// Whether it has to be read as a message even if it is a program, in which a comment would hide a word.
    pub fn has_edge(source: &str, dialect: Dialect) -> bool {
        dialect == Dialect::Avrae && source.contains('!') && edge(source, 0..source.len()).is_some()
    }

    fn line(&mut self, source: &str, line: Range<usize>, dialect: Dialect) -> Option<()> {
        let (text, rolls) = (&source[line.clone()], self.rolls.len());
        let first = text.split(|c| !is_word(c)).next().unwrap_or_default();
        let whole = |skipped| {
            let text = line.start + skipped..line.end;
            let (edge, omitted) = edge(source, text.clone()).filter(|_| dialect == Dialect::Avrae).unzip();
            Roll { text, omitted: omitted.into_iter().collect(), edge, ..Roll::default() }
        };
        let formula =
            if dialect == Dialect::Avrae && ["adv", "dis"].contains(&first) { &text[first.len()..] } else { text };
        match command(text) {
            Some(command) if is_one_of(command, &CHAT_COMMANDS) => {
                self.is_marked = true;
                self.rolls.push(whole(command.len()));
            }
            // Avrae's rolls many times over, each with the same odds.
            Some(command) if is_one_of(command, &["!rr", "!multiroll"]) => {
                self.is_marked = true;
                let roll = text[command.len()..].trim_start().split_once(' ')?.1;
                self.rolls.push(whole(text.len() - roll.len()));
            }
            Some(command) => {
                // A whisper names its listener first.
                let rest = text[command.len()..].trim_start();
                let listener = if is_one_of(command, &["/w", "/whisper"]) { rest.find(' ').unwrap_or(0) } else { 0 };
                self.inline_rolls(source, line.end - rest.len() + listener..line.end);
            }
            None if BuiltIn::function(first).is_some() && text[first.len()..].starts_with('(') => return None,
            None if is_dice(formula.trim_start_matches(['(', '{', ' '])) => self.rolls.push(whole(0)),
            None => {
                self.inline_rolls(source, line.clone());
                let has_more = words(text).any(is_dice) || text.starts_with("%{") || text.starts_with('#');
                if self.rolls.len() == rolls && has_more {
                    self.passed_over.push(line.clone());
                }
                self.has_prose |= !text.trim().is_empty();
            }
        }
        Some(())
    }

    fn inline_rolls(&mut self, source: &str, line: Range<usize>) {
        let mut at = line.start;
        while let Some(offset) = source[at..line.end].find('[') {
            let (start, before) = (at + offset, &source[line.start..at + offset]);
            let has_parts = source[..=start].ends_with(DAMAGE);
            let is_roll = has_parts || source[start..].starts_with("[[");
            at = start + 1;
            if !is_roll {
                continue;
            }
            // One that does not close is left to the parser to complain of.
            let length = enclosed_length(&source[start..line.end], '[', ']');
            at = length.map_or(line.end, |length| start + length);
            let margin = if length.is_none() { 0 } else { 2 - usize::from(has_parts) };
            let mut text = start + margin..at - margin;
            let inside = source[text.clone()].trim_start();
            let (mut separator, mut omitted) = (has_parts.then_some(","), Vec::new());
            match command(inside) {
                // `$[[0]]` shows an earlier roll again.
                _ if before.ends_with('$') || inside.starts_with("lookup ") => continue,
                Some(command) if is_one_of(command, &CHAT_COMMANDS) => {
                    text.start = text.end - inside.len() + command.len()
                }
                Some(command) if is_one_of(command, &DAMAGE_COMMANDS) => {
                    text.start = text.end - inside.len() + command.len();
                    (separator, omitted) = (Some("&"), damage_words(source, text.clone()));
                }
                Some(_) => continue,
                None => {}
            }
            let after = source[at..line.end].strip_prefix('{').and_then(|rest| Some(rest.split_once('}')?.0));
            let flavour = inside.split_once('#').map(|(_, flavour)| flavour).filter(|_| inside.starts_with('/'));
            // Only so much is looked at, so that a long line takes no longer than its length.
            let before = &before[before.floor_char_boundary(before.len().saturating_sub(2000))..];
            let label = open_field(before).or(after.filter(|it| !it.starts_with('{'))).or(flavour).or(heading(before));
            let label = label.map(str::trim).filter(|label| !label.is_empty()).map(String::from);
            self.is_marked = true;
            self.rolls.push(Roll { text, omitted, label, separator, edge: None });
        }
    }

    /// Rolls that share a field are told apart.
    fn number_labels(&mut self) {
        for alike in self.rolls.chunk_by_mut(|a, b| a.label == b.label).filter(|alike| alike.len() > 1) {
            for (place, label) in alike.iter_mut().filter_map(|roll| roll.label.as_mut()).enumerate() {
                *label += &format!(" {}", place + 1);
            }
        }
    }
}

/// A template's fields and a macro's questions run on over line ends.
fn line_end(source: &str, start: usize) -> usize {
    let mut depth = 0;
    for (place, byte) in (start..).zip(source[start..].bytes()) {
        // A question inside another closes with an escaped brace.
        let closes = byte == b'}' || source.as_bytes()[place..].starts_with(b"#125;");
        depth = (depth + i32::from(byte == b'{') - i32::from(closes)).max(0);
        if depth == 0 && matches!(byte, b'\n' | b'\r') {
            return place;
        }
    }
    source.len()
}

/// The length of the brackets that `text` starts with, if they close.
pub fn enclosed_length(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 0;
    let is_end = |character| {
        depth += i32::from(character == open) - i32::from(character == close);
        depth <= 0
    };
    text.find(is_end).map(|place| place + 1)
}

impl Parser<'_> {
    pub(super) fn message(&mut self, message: &Message) -> Result<()> {
        let expansion = &message.expansion;
        expansion.blanks.iter().for_each(|blank| self.take_blank(blank.clone()));
        for roll in &message.rolls {
            let (mut pieces, mut start) = (Vec::new(), roll.text.start);
            for word in roll.omitted.iter().chain([&(roll.text.end..roll.text.end)]) {
                pieces.extend(expansion.pieces(start..word.start));
                start = word.end;
            }
            self.cursor = Cursor::over(self.cursor.source, &pieces, Pasted { is_prose: true, ..self.cursor.pasted })?;
            let result = self.roll(roll, message);
            self.take_blanks(if result.is_ok() { self.cursor.at } else { usize::MAX });
            result?;
        }
        for line in &message.passed_over {
            let note = format!("this line is passed over: it has no roll that {} would find here", self.dialect.home());
            self.note(note, expansion.origin(line.clone()));
        }
        Ok(())
    }

    fn roll(&mut self, roll: &Roll, message: &Message) -> Result<()> {
        self.cursor.skip_lines();
        let (start, mut subject, mut parts) = (self.cursor.at, self.comparison(false)?, Vec::new());
        while roll.separator.is_some_and(|separator| self.cursor.eat(separator)) {
            parts.push((Operator::Add, self.comparison(false)?));
        }
        let (span, end) = (self.cursor.since(start), self.cursor.at);
        let statement = message.expansion.origin(roll.text.clone());
        if !parts.is_empty() {
            subject = Expr::new(ExprKind::Arithmetic(subject.into(), parts), span);
        }
        self.cursor.skip_lines();
        let rest = self.cursor.rest();
        let is_options = roll.separator == Some(",") && rest.starts_with('|');
        if !rest.is_empty() && !is_options {
            let is_apart = self.cursor.at > end || self.cursor.previous() == Some(']');
            if !is_apart || !self.is_remark_here() {
                return Err(self.leftover(span));
            }
            self.remark(Span::new(self.cursor.ahead(0).start, statement.end), message.is_marked)?;
        }
        if let Some(kept) = roll.edge {
            let word = message.expansion.origin(roll.omitted[0].clone());
            self.roll_twice(&mut subject, kept, word);
        }
        self.cursor.at = end;
        self.tree.queries.push(Query { label: roll.label.clone(), statement, ..Query::new(subject, span) });
        Ok(())
    }

    /// Rather than a part of the roll that has come loose. A blank there may be any text.
    fn is_remark_here(&self) -> bool {
        let rest = self.cursor.rest();
        let is_sign = rest.starts_with(|c: char| c.is_ascii_digit() || "=<>!,;&|)]}".contains(c));
        self.cursor.blanks.iter().any(|(place, _)| *place == self.cursor.at)
            || !(is_sign || starts_dice(rest) || self.is_modifier(self.cursor.word()))
    }

    /// Avrae is known to roll no dice after a remark, and Roll20 none after a backslash.
    fn remark(&mut self, remark: Span, is_marked: bool) -> Result<()> {
        let (rest, home) = (self.cursor.rest(), self.dialect.home());
        let has_more_dice =
            rest.split(['+', '-', '&']).skip(1).any(|term| is_dice(term.trim_start_matches([' ', '('])));
        if has_more_dice && self.dialect != Dialect::Avrae && !rest.starts_with('\\') {
            return Err(Error::bad_input(format!("`{}` could be a remark, or more dice to add", self.quote(remark)))
                .with_help(
                    "put words between dice in square brackets, as in `1d6[fire] + 1d4[acid]`, or a remark after `#`",
                )
                .at(remark));
        }
        let text = &self.cursor.source[remark.start..remark.end];
        if !is_marked || text.contains(|c: char| c.is_ascii_digit()) || text.starts_with(['@', '?']) {
            self.note(format!("`{}` is only a remark, as in {home}", self.quote(remark)), remark);
        }
        Ok(())
    }

    /// Avrae's advantage, which acts on a 1d20 that starts the roll.
    fn roll_twice(&mut self, mut roll: &mut Expr, kept: End, span: Span) {
        loop {
            roll = match &mut roll.kind {
                ExprKind::Arithmetic(first, _) | ExprKind::Compare(first, _) | ExprKind::Negate(first) => first,
                ExprKind::Members(entries, _) if !entries.is_empty() => &mut entries[0].value,
                ExprKind::Dice { count, faces: Faces::Sides(sides), modifiers }
                    if count.is_one() && sides.literal() == Some(&20.into()) =>
                {
                    **count = Expr::number(2, count.span);
                    return modifiers
                        .insert(0, Modifier { kind: ModifierKind::Keep(kept, Expr::number(1, span)), span });
                }
                _ => return self.note("this changes nothing: Avrae rolls twice only a 1d20 that comes first", span),
            };
        }
    }
}
