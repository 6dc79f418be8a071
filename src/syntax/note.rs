//! Remarks on programs that are valid, but may not mean what they seem to.

use std::fmt;
use std::ops::Range;

use crate::support::error::Span;
use crate::support::hint::Advice;

/// A remark on a part of a program that other tools read differently, or that is easily misread.
///
/// ```
/// let program = oddsmith::Program::parse("d6!=5")?;
/// let note = &program.notes()[0];
/// assert!(note.message().contains("not equal"));
/// assert_eq!(note.span(), 2..5);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    message: Advice,
    span: Span,
}

impl Note {
    pub(crate) fn new(message: impl Into<Advice>, span: Span) -> Note {
        Note { message: message.into(), span }
    }

    /// How the text was read, and how to write the other meaning.
    pub fn message(&self) -> &str {
        self.message.text()
    }

    /// Just how the text was read, which is all before its first semicolon outside quoted text.
    #[cfg(feature = "report")]
    pub(crate) fn reading(&self) -> &str {
        let (message, mut is_quoted) = (self.message(), false);
        let is_end = |character| {
            is_quoted ^= character == '`';
            character == ';' && !is_quoted
        };
        &message[..message.find(is_end).unwrap_or(message.len())]
    }

    /// The same, for an interface to word in its own terms.
    pub fn advice(&self) -> &Advice {
        &self.message
    }

    /// The bytes that it is about, in the text that was parsed.
    pub fn span(&self) -> Range<usize> {
        self.span.start..self.span.end
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}
