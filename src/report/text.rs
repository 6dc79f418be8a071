//! Users' text: its encoding, and on a terminal its width, where it is cut to fit and never sends control codes.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Whether `c` is a control code, or turns the direction of writing.
pub fn is_harmful(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` with each harmful character spelt out as an escape.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if !text.contains(is_harmful) {
        return text.into();
    }
    text.chars().map(|c| if is_harmful(c) { c.escape_default().collect() } else { String::from(c) }).collect()
}

/// The WHATWG label of the encoding that a file seems to have. Where it has a byte-order mark, follow that instead.
// The detectors chardetng and charset-normalizer miss UTF-16 without a mark, and take a short Windows-1252 label for
// another alphabet.
pub fn encoding_of(bytes: &[u8]) -> &'static str {
    // In UTF-16, every other byte of ASCII text is zero.
    let mostly_zero = |first: usize| {
        bytes.iter().skip(first).step_by(2).take(64).filter(|&&byte| byte == 0).count() * 4 > bytes.len().min(128)
    };
    if mostly_zero(1) {
        "utf-16le"
    } else if mostly_zero(0) {
        "utf-16be"
    } else if str::from_utf8(bytes).is_ok() {
        "utf-8"
    } else {
        "windows-1252"
    }
}

/// The columns that `text` takes up.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// As much of `text` as fits in `room` columns, ending in an ellipsis if that is not all.
pub fn clip(text: &str, room: usize) -> Cow<'_, str> {
    if width(text) <= room {
        return text.into();
    }
    let mut used = 1;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= room
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// `text` in lines of at most `room` columns, broken at spaces. A longer word has a line to itself.
pub fn wrap(text: &str, room: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut end = 0;
    let mut used = 0;
    for word in text.split_inclusive(' ') {
        if used > 0 && used + width(word.trim_end()) > room {
            lines.push(text[start..end].trim_end());
            (start, used) = (end, 0);
        }
        end += word.len();
        used += width(word);
    }
    lines.push(text[start..].trim_end());
    lines
}
