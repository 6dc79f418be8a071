//! Places in a macro that its home fills in with text: `?{Modifier|4}`, `@{str_mod}` and `@abilities.str.mod`.

use super::cursor::Pasted;
use crate::exact::Fraction;
use crate::support::error::{Error, Span};
use crate::support::hint::Remedy;
use crate::syntax::tree::Setting;
use crate::syntax::{Dialect, Note};

/// The bytes in which a blank's end, or a question's first asking, is looked for. No macro is longer.
const SEARCHED: usize = 1 << 16;

/// A place in a macro that Roll20 or Foundry would fill in, by asking the player or from a character sheet.
///
/// ```
/// use oddsmith::{Dialect, Program};
/// let blanks = Program::blanks("/r 1d20 + @{selected|str_mod} + ?{Bonus|2}", Dialect::Roll20, &[]);
/// assert_eq!((blanks[0].name(), blanks[0].default()), ("str_mod", None));
/// assert_eq!((blanks[1].name(), blanks[1].default()), ("Bonus", Some("2")));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blank {
    name: String,
    /// As it was written, with whose it is.
    full_name: String,
    /// Each with its label. The first is the default.
    options: Vec<(String, String)>,
    given: Option<String>,
    pub(super) span: Span,
}

impl Blank {
    /// The name by which it is given a value.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The value or choice that it takes if it is given none.
    pub fn default(&self) -> Option<&str> {
        self.options.first().map(|(label, _)| label.as_str())
    }

    /// The labels of a drop-down list, any of which can be given as its value.
    pub fn choices(&self) -> Vec<&str> {
        self.options.iter().filter(|_| self.options.len() > 1).map(|(label, _)| label.as_str()).collect()
    }

    /// Every blank in a macro, also those in its prose and in the choices of others.
    pub(crate) fn all(source: &str, dialect: Dialect) -> impl Iterator<Item = Blank> {
        source.match_indices(['?', '@']).filter_map(move |(start, _)| Blank::at(source, start, dialect))
    }

    /// The blank that starts at this byte, if one does.
    pub(super) fn at(source: &str, start: usize, dialect: Dialect) -> Option<Blank> {
        let rest = &source[start..];
        let (length, name, full_name, options) = match (dialect, rest.get(..2)?) {
            (Dialect::Roll20, sign @ ("?{" | "@{")) => {
                let inside = split(&rest[2..rest.floor_char_boundary(SEARCHED)], '}')
                    .next()
                    .filter(|inside| rest[2 + inside.len()..].starts_with('}'))?;
                let length = inside.len() + 3;
                if sign == "@{" {
                    (length, inside.strip_prefix("selected|").unwrap_or(inside), inside, Vec::new())
                } else {
                    let parts = Vec::from_iter(split(inside, '|'));
                    (length, parts[0].trim(), parts[0].trim(), options(&parts[1..]))
                }
            }
            (Dialect::Foundry, _) if rest.starts_with('@') => {
                // `@Damage[...]` and the like are links.
                let is_link =
                    |path: &str| path.starts_with(char::is_uppercase) && rest[1 + path.len()..].starts_with('[');
                let path = path(&rest[1..]).filter(|path| !is_link(path))?;
                (1 + path.len(), path, path, Vec::new())
            }
            _ => return None,
        };
        let span = Span::new(start, start + length);
        Some(Blank { name: name.into(), full_name: full_name.into(), options, given: None, span })
    }

    /// An attribute's owner may be left out.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        let bare = self.full_name.split_once('|').map(|(_, attribute)| attribute);
        [self.name.as_str(), &self.full_name].into_iter().chain(bare).any(|own| own.eq_ignore_ascii_case(name))
    }

    /// The same blank at `span` in the macro `source`, with its value.
    pub(super) fn placed(mut self, span: Span, source: &str, pasted: Pasted) -> Blank {
        let source = &source[..source.floor_char_boundary(SEARCHED)];
        // Roll20 asks each question once, so a later `?{Bonus}` has the options of the first, even of one in prose.
        let first = source[..span.start.min(source.len())].find(&format!("?{{{}|", self.name));
        if let Some(first) = first.and_then(|at| Blank::at(source, at, Dialect::Roll20)) {
            self.options = first.options;
        }
        // A name without its owner is not enough where the macro has that attribute of someone else too.
        let is_own = |name: &str| {
            let is_rival = |other: Blank| other.answers_to(name) && !other.name.eq_ignore_ascii_case(&self.name);
            self.answers_to(name)
                && (name.contains('|') || !self.name.contains('|') || !Blank::all(source, pasted.dialect).any(is_rival))
        };
        let exactly = pasted.values.iter().rfind(|(name, _)| *name == self.name);
        let given = exactly.or_else(|| pasted.values.iter().rfind(|(name, _)| is_own(name)));
        Blank { given: given.and_then(|(_, value)| value.text()), span, ..self }
    }

    /// Whether what it may be filled with is more than a part of a roll: it opens or closes one, or is a command.
    pub(super) fn shapes_message(&self) -> bool {
        let mut texts = self.options.iter().map(|(_, text)| text).chain(&self.given);
        texts.any(|text| text.contains("[[") || text.contains("]]") || text.starts_with('/'))
    }

    /// The value or choice that it has.
    pub(super) fn setting(&self) -> Option<Setting> {
        let value = self.given.as_deref().or(self.default())?;
        let chosen = self.options.iter().find(|(label, _)| label.eq_ignore_ascii_case(value));
        let value = chosen.map_or(value, |(label, _)| label).into();
        Some(Setting { name: self.name.clone(), value, span: self.span })
    }

    /// What stands in its place.
    pub(super) fn text(&self) -> Option<String> {
        let wanted = self.given.as_deref().or(self.default())?;
        let chosen = self.options.iter().find(|(label, _)| label.eq_ignore_ascii_case(wanted));
        Some(match chosen {
            Some((_, text)) => text.clone(),
            None if wanted.contains('/') && wanted.parse::<Fraction>().is_ok() => format!("({wanted})"),
            None => wanted.into(),
        })
    }

    pub(crate) fn fault(&self) -> Option<Error> {
        self.text().is_none().then(|| {
            Error::bad_input(format!("`{}` needs a value", self.name))
                .with_help(Remedy::Fill(self.name.clone()).advise("give it with {}"))
                .at(self.span)
        })
    }

    pub(super) fn note(&self) -> Option<Note> {
        let default = self.default().filter(|_| self.given.is_none())?;
        let message = format!("`{}` takes its default, `{default}`; give another with {{}}", self.name);
        Some(Note::new(Remedy::Fill(self.name.clone()).advise(&message), self.span))
    }
}

/// At each separator outside an attribute, since Roll20 fills those in first. It minds no other brackets.
fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut previous, mut in_attribute) = (' ', false);
    text.split(move |character| {
        let is_end = !in_attribute && character == separator;
        in_attribute = (in_attribute && character != '}') || (previous, character) == ('@', '{');
        previous = character;
        is_end
    })
}

/// One part is a default, and several are a list of `label,value` or of plain values.
fn options(parts: &[&str]) -> Vec<(String, String)> {
    let option = |part: &&str| {
        let label = if parts.len() > 1 { split(part, ',').next().unwrap_or(part) } else { part };
        let text = part[label.len()..].strip_prefix(',').unwrap_or(part);
        // A question inside another has these three signs escaped.
        let text = text.replace("&#124;", "|").replace("&#44;", ",").replace("&#125;", "}").replace("&amp;", "&");
        (label.trim().to_string(), text.trim().to_string())
    };
    parts.iter().filter(|part| !part.trim().is_empty()).map(option).collect()
}

/// The data path that `text` starts with. A hyphen is a part of it before a letter, and otherwise a minus.
fn path(text: &str) -> Option<&str> {
    let is_end = |&(place, character): &(usize, char)| match (character, &text[place + character.len_utf8()..]) {
        ('-', after) => !after.starts_with(|c: char| c.is_ascii_alphabetic()) || super::dice::starts_dice(after),
        ('.', after) => !after.starts_with(|c: char| c.is_ascii_alphanumeric()),
        _ => !character.is_ascii_alphanumeric() && character != '_',
    };
    let length = text.char_indices().find(is_end).map_or(text.len(), |(place, _)| place);
    text.starts_with(|c: char| c.is_ascii_alphabetic()).then(|| &text[..length])
}
