//! What operators join: numbers, labels, brackets, braces and `if`.

use super::Parser;
use super::cursor::{LIST, is_word};
use super::dice::starts_dice;
use super::habits::IF;
use super::names::RESERVED;
use crate::exact::Fraction;
use crate::support::error::{Error, Result};
use crate::support::stack::deep;
use crate::syntax::tree::{Binding, Entry, Expr, ExprKind, VariableKind};
use crate::syntax::{Dialect, text};

const DEEPEST: usize = if cfg!(target_family = "wasm") { 100 } else { 1000 };
const LONGEST_NUMBER: usize = 100_000;

/// The `e-5` that `text` starts with, or nothing.
fn exponent(text: &str) -> &str {
    let Some(signed) = text.strip_prefix(['e', 'E']) else { return "" };
    let digits = signed.strip_prefix(['+', '-']).unwrap_or(signed);
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.len() < digits.len() { &text[..text.len() - rest.len()] } else { "" }
}

/// Whether `text`, which follows a number, starts with a `%` that is no remainder because no value follows it.
fn is_percent(text: &str) -> bool {
    let Some(after) = text.trim_start_matches(' ').strip_prefix('%') else { return false };
    let (touches, next) = (text.starts_with('%'), after.trim_start());
    let word = next.split(|c| !is_word(c)).next().unwrap_or_default();
    if let Some(negated) = next.strip_prefix('-').filter(|negated| !negated.starts_with('>')) {
        // `7 % -2` and `7%-2` are remainders, and `65% - 10` and `65%-10%` differences.
        let other = negated.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        return negated.starts_with(' ') || other.starts_with('%') || (touches && after.starts_with(' '));
    }
    (touches && after.trim_start_matches(' ').starts_with('\n'))
        || next.is_empty()
        || next.starts_with(|c| ")]},;:+-*/^<>=!".contains(c))
        || next.starts_with("..")
        || (RESERVED.contains(&word) && !["if", "not", "true", "false"].contains(&word))
}

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Result<Expr> {
        let before = self.cursor.at;
        self.cursor.skip_lines();
        while self.dialect.is_chat() && self.cursor.touch("[]") {
            self.cursor.skip_spaces();
        }
        let start = self.cursor.at;
        let rest = self.cursor.rest();
        let mut operand = if starts_dice(rest) {
            Expr::number(1, self.cursor.ahead(0))
        } else if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            self.number()?
        } else if rest.starts_with(LIST) {
            self.list_or_table()?
        } else if let Some(members) = self.comprehension()? {
            members
        } else if self.cursor.rest().starts_with('(') || self.cursor.rest().starts_with("[[") {
            let inside = self.brackets()?;
            if self.dialect == Dialect::Avrae { self.set(inside)? } else { inside }
        } else if self.cursor.peek() == Some('{') {
            self.members()?
        } else if let Some(label) = self.cursor.label() {
            return Ok(Expr::new(ExprKind::Label(label), self.cursor.since(start)));
        } else if self.keyword("if") {
            return self.nested(start, |parser| parser.conditional(start));
        } else if let Some(truth) = [true, false].into_iter().find(|truth| self.keyword(&truth.to_string())) {
            return Ok(Expr::new(ExprKind::Truth(truth), self.cursor.since(start)));
        } else if self.cursor.peek().is_some_and(is_word) && !RESERVED.contains(&self.cursor.word()) {
            self.named()?
        } else {
            self.cursor.at = before;
            return Err(self.expected("a value"));
        };
        while self.cursor.rest().trim_start_matches(' ').starts_with(LIST) {
            operand = self.indexed(operand, start)?;
        }
        if starts_dice(self.cursor.rest()) {
            operand = self.dice(operand, start)?;
        }
        // Only dice, numbers and what holds them take tags: `h[1]` would look like indexing.
        let is_given = self.cursor.pasted.value(text(self.cursor.source, operand.span)).is_some();
        let is_name = matches!(operand.kind, ExprKind::Variable(_) | ExprKind::Call(..) | ExprKind::Function(..));
        let is_index = !matches!(operand.kind, ExprKind::Dice { .. } | ExprKind::Number(_) | ExprKind::Arithmetic(..))
            && self.is_index_here();
        if !is_given && (self.dialect.is_chat() || !(is_name || is_index)) {
            self.skip_tags();
        }
        Ok(operand)
    }

    fn is_index_here(&self) -> bool {
        self.cursor.rest().starts_with("[]")
            && self.quote(self.cursor.ahead(2)).trim_matches(['[', ']']).parse::<i64>().is_ok()
    }

    fn skip_tags(&mut self) {
        loop {
            let before = self.cursor.at;
            self.cursor.skip_spaces();
            if !self.cursor.touch("[]") {
                self.cursor.at = before;
                return;
            }
        }
    }

    /// Reads one level further in. `start` is where that level opens.
    pub(super) fn nested<T>(&mut self, start: usize, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.check_depth(1, start)?;
        self.depth += 1;
        let result = deep(|| inside(self));
        self.depth -= 1;
        result
    }

    pub(super) fn check_depth(&self, more: usize, start: usize) -> Result<()> {
        if self.depth + more <= DEEPEST {
            return Ok(());
        }
        Err(Error::limit(format!("brackets and `if`s nest more than {DEEPEST} deep here"))
            .with_help("name the inner parts with `let` or `def`")
            .at(self.cursor.since(start)))
    }

    /// What stands between `open`, which is here, and `close`.
    pub(super) fn enclosed<T>(
        &mut self,
        open: &str,
        close: &str,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let start = self.cursor.at;
        self.cursor.at += open.len();
        let opening = self.cursor.since(start);
        let inside = self.nested(start, inside)?;
        if self.cursor.eat(close) {
            return Ok(inside);
        }
        let error = self.expected(&format!("`{close}`"));
        Err(if self.ran_out {
            Error::bad_input(format!("this `{open}` has no closing `{close}`")).at(opening)
        } else {
            error
        })
    }

    /// Items between commas, in brackets.
    pub(super) fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.enclosed(open, close, |parser| {
            let mut items = Vec::new();
            loop {
                parser.cursor.skip_lines();
                if parser.cursor.rest().starts_with(close) {
                    return Ok(items);
                }
                items.push(item(parser)?);
                if !parser.cursor.eat(",") {
                    return Ok(items);
                }
            }
        })
    }

    fn number(&mut self) -> Result<Expr> {
        let start = self.cursor.at;
        let mut text = self.cursor.digits().to_string();
        self.cursor.at += text.len();
        if self.cursor.rest().strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
            self.cursor.at += 1;
            text = format!("{text}.{}", self.cursor.digits());
            self.cursor.at = start + text.len();
        }
        text += exponent(self.cursor.rest());
        self.cursor.at = start + text.len();
        let number = self.literal(&text, start)?;
        if is_percent(self.cursor.rest()) {
            self.cursor.eat("%");
            return self.literal(&format!("{text}%"), start);
        }
        if self.cursor.word().is_empty() || starts_dice(self.cursor.rest()) {
            return Ok(number);
        }
        Err(self.word_after_number(&text, number.span))
    }

    /// The number that was just passed.
    pub(super) fn literal(&self, text: &str, start: usize) -> Result<Expr> {
        let span = self.cursor.since(start);
        if text.len() > LONGEST_NUMBER {
            return Err(Error::limit(format!("this number has more than {LONGEST_NUMBER} digits")).at(span));
        }
        let small = text.parse::<i64>().map(Fraction::from);
        let too_far = |_| Error::limit(format!("the exponent of this number is past {}", i16::MAX)).at(span);
        Ok(Expr::number(small.or_else(|_| text.parse::<Fraction>()).map_err(too_far)?, span))
    }

    pub(super) fn brackets(&mut self) -> Result<Expr> {
        let start = self.cursor.at;
        let mut inside = if self.cursor.peek() == Some('[') {
            self.enclosed("[[", "]]", |parser| {
                parser.cursor.skip_lines();
                parser.cursor.at += parser.chat_command().unwrap_or(0);
                parser.expression()
            })?
        } else {
            self.enclosed("(", ")", Parser::block)?
        };
        inside.span = self.cursor.since(start);
        self.brackets_end = self.cursor.at;
        Ok(inside)
    }

    /// Their names stay in scope.
    fn bindings(&mut self) -> Result<Vec<Binding>> {
        let mut bindings = Vec::new();
        while self.keyword("let") {
            bindings.push(self.binding(VariableKind::Local)?.0);
            if !self.cursor.eat(";") && !self.cursor.skip_lines() {
                return Err(self.expected("`;` and then the block's value"));
            }
        }
        Ok(bindings)
    }

    /// It ends with its first statement that is not a `let`.
    pub(super) fn bare_block(&mut self) -> Result<Expr> {
        self.cursor.skip_lines();
        let (start, scope) = (self.cursor.at, self.names.scope());
        let (bindings, value) = self.nested(start, |parser| Ok((parser.bindings()?, parser.expression()?)))?;
        self.names.leave(scope);
        Ok(Expr::new(ExprKind::Block(bindings, Box::new(value)), self.cursor.since(start)))
    }

    fn block(&mut self) -> Result<Expr> {
        let (start, scope) = (self.cursor.at, self.names.scope());
        let bindings = self.bindings()?;
        // Avrae's sets may be empty, or end in a comma.
        let is_closed =
            |parser: &Self| parser.dialect == Dialect::Avrae && parser.cursor.rest().trim_start().starts_with(')');
        let mut parts = Vec::new();
        while (parts.is_empty() || self.cursor.eat(",")) && !is_closed(self) {
            parts.push(self.value_or_range()?);
        }
        let span = self.cursor.since(start);
        let is_one = parts.len() == 1 && !self.cursor.passed().ends_with(',');
        let value = if is_one { parts.remove(0) } else { Expr::new(ExprKind::Tuple(parts), span) };
        self.names.leave(scope);
        if bindings.is_empty() {
            return Ok(value);
        }
        self.cursor.eat(";");
        Ok(Expr::new(ExprKind::Block(bindings, Box::new(value)), span))
    }

    /// What follows `if`.
    fn conditional(&mut self, start: usize) -> Result<Expr> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.keyword("if") {
            let condition = self.expression()?;
            let branch = self.after("then")?.ok_or_else(|| match self.expected("`then`") {
                error if error.help().is_none() => error.with_help(IF),
                error => error,
            })?;
            branches.push((condition, branch));
            if !self.keyword("else") {
                return Err(self.expected("`else`, which every `if` needs"));
            }
        }
        let otherwise = self.expression()?;
        Ok(Expr::new(ExprKind::If(branches, Box::new(otherwise)), self.cursor.since(start)))
    }

    pub(super) fn entries(&mut self) -> Result<Vec<Entry>> {
        self.list("{", "}", Parser::entry)
    }

    pub(super) fn entry(&mut self) -> Result<Entry> {
        let value = self.expression()?;
        let last = self.cursor.eat("..").then(|| self.expression()).transpose()?;
        let weight = self.cursor.eat(":").then(|| self.value_or_range()).transpose()?;
        Ok(Entry { value, last, weight })
    }
}
