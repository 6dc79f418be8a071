//! A place in the text. There are no tokens, because what touches the dice means something else than what does not.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::blank::Blank;
use super::brackets::{Brackets, Square};
use super::given::{Given, Values};
use crate::support::error::{Error, Result, Span};
use crate::syntax::Dialect;

pub const LONGEST_SOURCE: usize = 16 << 20;
/// How far blanks are filled in with other blanks.
pub const DEEPEST_BLANK: usize = 10;

/// The space tells it from a tag, `[]`, and from an inline roll, `[[`.
pub const LIST: &str = "[ ";

/// Where a text came from, which decides what in it is not meant as written.
#[derive(Clone, Copy)]
pub struct Pasted<'a> {
    pub dialect: Dialect,
    pub values: Values<'a>,
    /// The names that some `for` brings in, which definitions may use too.
    pub swept: &'a [String],
    /// Then quotes and square brackets need not close.
    pub is_prose: bool,
}

impl<'a> Pasted<'a> {
    /// The value for a name that the program does not define.
    pub fn value(&self, name: &str) -> Option<&'a Given> {
        let found = self.values.iter().rfind(|(other, value)| other == name && !matches!(value, Given::Text(_)));
        found.map(|(_, value)| value)
    }
}

/// A stretch of what is read.
#[derive(Clone)]
pub enum Piece<'a> {
    Written(Range<usize>),
    /// A part of what fills the blank at this span.
    Filled(&'a str, Span),
}

pub struct Cursor<'a> {
    pub source: &'a str,
    pub pasted: Pasted<'a>,
    /// Each with the place in the text of what was put for it.
    pub blanks: Vec<(usize, Blank)>,
    /// Comments that would call a macro in Roll20.
    pub macros: Vec<Span>,
    /// The source in plain characters, without comments and without the insides of labels and tags. A list or an
    /// index opens with [`LIST`].
    text: String,
    brackets: Brackets,
    /// Where each byte of `text`, and its end, came from.
    origins: Vec<u32>,
    /// For each opening bracket with a `for` directly inside, where the first one is.
    fors: FxHashMap<usize, usize>,
    pub at: usize,
}

/// What a character that comes along with pasted text stands for.
fn plain(character: char) -> Option<&'static str> {
    Some(match character {
        '×' | '⋅' | '·' | '∗' => "*",
        '÷' | '⁄' | '∕' => "/",
        '−' | '–' | '—' | '‐' | '‑' => "-",
        '≥' | '⩾' => ">=",
        '≤' | '⩽' => "<=",
        // The space keeps it from being read as an explosion.
        '≠' => " !=",
        '→' => "->",
        '\n' | '\r' | '\u{2028}' | '\u{2029}' => "\n",
        '\u{feff}' | '\u{200b}' => " ",
        _ if character.is_whitespace() => " ",
        _ => return None,
    })
}

fn closing_quotes(opening: char) -> Option<&'static [char]> {
    match opening {
        '"' => Some(&['"']),
        '\'' => Some(&['\'']),
        '“' | '”' | '„' => Some(&['”', '“', '"']),
        '‘' | '’' => Some(&['’', '‘', '\'']),
        _ => None,
    }
}

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'a> Cursor<'a> {
    pub fn over(source: &'a str, pieces: &[Piece], pasted: Pasted<'a>) -> Result<Cursor<'a>> {
        if source.len() > LONGEST_SOURCE {
            return Err(Error::limit(format!("the program is over {} MiB long", LONGEST_SOURCE >> 20)));
        }
        let mut cursor = Cursor {
            source,
            pasted,
            blanks: Vec::new(),
            macros: Vec::new(),
            text: String::new(),
            brackets: Brackets::default(),
            origins: Vec::new(),
            fors: FxHashMap::default(),
            at: 0,
        };
        let mut end = 0;
        for piece in pieces {
            end = match piece {
                Piece::Written(part) => cursor.add(&source[..part.end], part.start, &[]).map(|()| part.end)?,
                Piece::Filled(text, blank) => cursor.add(text, 0, &[*blank]).map(|()| blank.end)?,
            };
        }
        cursor.origins.push(end as u32);
        cursor.find_fors();
        Ok(cursor)
    }

    /// Adds `source` from `at` on. It is the program, or else what fills the last of the blanks in `filling`.
    fn add(&mut self, source: &str, mut at: usize, filling: &[Span]) -> Result<()> {
        let Pasted { dialect, is_prose, .. } = self.pasted;
        let place = |start, end| filling.first().copied().unwrap_or(Span::new(start, end));
        let is_prose = is_prose || !filling.is_empty();
        while let Some(character) = source[at..].chars().next() {
            let (mut next, origin) = (at + character.len_utf8(), place(at, at).start);
            let square = (character == '[').then(|| match dialect {
                Dialect::Default if !is_prose => self.brackets.square(&self.text, &source[at..]),
                _ if source[at..].starts_with("[[") => Square::Inline,
                _ => Square::Tag,
            });
            self.brackets.pass(&self.text, character, square);
            let first_of = |wanted: &[char]| {
                let found = source[next..].find(|c| c == '\n' || c == '\r' || wanted.contains(&c));
                found.map_or(source.len(), |offset| next + offset)
            };
            let mut enclose = |pair: [&str; 2], closers: &[char], what: &str| {
                let end = first_of(closers);
                let closer = source[end..].chars().next().filter(|closer| closers.contains(closer));
                if closer.is_none() && !is_prose {
                    let message = format!("this {what} has no closing `{}` on its line", closers[0]);
                    return Err(Error::bad_input(message).at(Span::new(at, end)));
                }
                self.push(pair[0], origin);
                self.push(closer.map_or("", |_| pair[1]), place(end, end).start);
                Ok(end + closer.map_or(0, char::len_utf8))
            };
            if let Some(closers) = closing_quotes(character) {
                if is_prose {
                    self.push("'", origin);
                } else {
                    next = enclose(["\"", "\""], closers, "label")?;
                }
            } else if square == Some(Square::List) {
                self.push(LIST, origin);
            } else if square == Some(Square::Inline) {
                self.push("[", origin);
                self.push("[", place(next, next).start);
                next += 1;
            } else if character == '[' {
                next = enclose(["[", "]"], &[']'], "tag")?;
            } else if character == '\u{1b}' {
                return Err(Error::bad_input("this is a terminal's colour code")
                    .with_help("copy or save the program as plain text")
                    .at(place(at, next)));
            } else if character == '#' {
                let name = source[next..].split(char::is_whitespace).next().filter(|name| name.starts_with(is_word));
                self.macros.extend(name.filter(|_| dialect == Dialect::Roll20).map(|it| place(at, next + it.len())));
                next = first_of(&[]);
                self.push(" ", origin);
            } else if dialect == Dialect::Roll20
                && let Some(option) = ["&{tracker", "&{noerror"].iter().find(|it| source[at..].starts_with(**it))
            {
                next = at + source[at..].find('}').map_or(option.len(), |end| end + 1);
                self.push(" ", origin);
            } else if let Some(blank) = Blank::at(source, at, dialect) {
                next = blank.span.end;
                self.fill(blank.placed(place(at, next), self.source, self.pasted), filling)?;
            } else {
                self.push(plain(character).unwrap_or(&source[at..next]), origin);
            }
            at = next;
        }
        Ok(())
    }

    fn fill(&mut self, blank: Blank, filling: &[Span]) -> Result<()> {
        if filling.len() == DEEPEST_BLANK || self.text.len() > LONGEST_SOURCE {
            return Err(Error::limit(format!("`{}` is filled in without end", blank.name())).at(blank.span));
        }
        // Any number will do for one that has no value, since that is an error if the parser comes to it.
        let (text, span) = (blank.text().unwrap_or("1".into()), blank.span);
        self.blanks.push((self.text.len(), blank));
        self.add(&text.replace(['\n', '\r'], " "), 0, &[filling, &[span]].concat())
    }

    fn find_fors(&mut self) {
        let mut open = Vec::new();
        for (place, byte) in self.text.bytes().enumerate() {
            match byte {
                b'(' | b'{' | b'[' => open.push(place),
                b')' | b'}' | b']' => _ = open.pop(),
                b'f' if let (Some(&bracket), Some(after)) = (open.last(), self.text[place..].strip_prefix("for"))
                    && !after.starts_with(is_word)
                    && !self.text[..place].ends_with(is_word) =>
                {
                    self.fors.entry(bracket).or_insert(place);
                }
                _ => {}
            }
        }
    }

    /// Where the `for` is, if a comprehension opens here.
    pub fn for_ahead(&self) -> Option<usize> {
        self.fors.get(&self.at).copied()
    }

    fn push(&mut self, text: &str, origin: usize) {
        self.text.push_str(text);
        self.origins.resize(self.text.len(), origin as u32);
    }

    /// Whether an index follows this name anywhere.
    pub fn is_indexed(&self, name: &str) -> bool {
        self.text.match_indices(name).any(|(place, _)| {
            !self.text[..place].ends_with(is_word) && self.text[place + name.len()..].starts_with(LIST)
        })
    }

    pub fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    /// The text before here, without the spaces at its end.
    pub fn passed(&self) -> &str {
        self.text[..self.at].trim_end()
    }

    pub fn previous(&self) -> Option<char> {
        self.text[..self.at].chars().next_back()
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    /// The letters, digits and underscores here.
    pub fn word(&self) -> &str {
        let rest = self.rest();
        &rest[..rest.find(|c| !is_word(c)).unwrap_or(rest.len())]
    }

    pub fn digits(&self) -> &str {
        let rest = self.rest();
        &rest[..rest.bytes().take_while(u8::is_ascii_digit).count()]
    }

    /// Passes `sign` if it stands right here.
    pub fn touch(&mut self, sign: &str) -> bool {
        let found = self.rest().starts_with(sign);
        self.at += if found { sign.len() } else { 0 };
        found
    }

    /// Passes `sign` if it comes next, on whichever line.
    pub fn eat(&mut self, sign: &str) -> bool {
        let before = self.at;
        self.skip_lines();
        let found = self.touch(sign);
        if !found {
            self.at = before;
        }
        found
    }

    pub fn skip_spaces(&mut self) {
        self.at += self.rest().bytes().take_while(|&byte| byte == b' ').count();
    }

    /// Passes spaces and line ends, and tells whether there was a line end.
    pub fn skip_lines(&mut self) -> bool {
        self.skip_spaces();
        let ended = self.peek() == Some('\n');
        self.at += self.rest().bytes().take_while(|byte| matches!(byte, b' ' | b'\n')).count();
        ended
    }

    /// Passes a label, if one starts here.
    pub fn label(&mut self) -> Option<String> {
        let start = self.at;
        self.touch("\"\"").then(|| {
            let quoted = &self.source[self.origins[start] as usize..self.origins[start + 1] as usize];
            // Spaces that look alike are alike.
            quoted.chars().skip(1).map(|c| if c.is_whitespace() { ' ' } else { c }).collect()
        })
    }

    /// The source from `start` to here.
    pub fn since(&self, start: usize) -> Span {
        self.between(start, self.at)
    }

    /// Any part of what fills a blank stands for all of the blank.
    pub fn between(&self, start: usize, mut end: usize) -> Span {
        if start < end {
            end += self.origins[end..].partition_point(|&origin| origin == self.origins[end - 1]);
        }
        Span::new(self.origins[start] as usize, self.origins[end] as usize)
    }

    /// The source of the next `length` bytes.
    pub fn ahead(&self, length: usize) -> Span {
        self.between(self.at, self.at + length)
    }

    /// The word or sign here, to point at.
    pub fn here(&self) -> Span {
        let pairs = ["\"\"", "[]", "[[", "]]", "==", "!=", "<=", ">=", "->", "..", "&&", "||", "=>", "=<", "<>"];
        let paired = pairs.iter().any(|pair| self.rest().starts_with(pair));
        self.ahead(if paired { 2 } else { self.word().len().max(self.peek().map_or(0, char::len_utf8)) })
    }
}
