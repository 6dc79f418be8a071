//! One modifier, as the dialect spells it.

use super::Parser;
use super::cursor::is_word;
use super::dice::starts_dice;
use crate::exact::Fraction;
use crate::support::error::{Error, Result, Span};
use crate::support::hint::{Advice, Remedy, Replacement};
use crate::syntax::Dialect;
use crate::syntax::dialect::Meaning;
use crate::syntax::tree::{Comparison, Explosion, Expr, Modifier, ModifierKind, Test};

const TESTS: [(&str, Comparison); 5] = [
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
    ("=", Comparison::Equal),
];

pub fn starts_amount(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || c == '(') || text.starts_with("[[")
}

/// The length of the number or the brackets that `text` starts with, perhaps after a minus.
fn amount_length(text: &str) -> usize {
    let mut depth = 0;
    for (place, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' if depth == 1 => return place + 1,
            b')' | b']' if depth > 1 => depth -= 1,
            _ if depth > 0 || byte.is_ascii_digit() || (place == 0 && byte == b'-') => {}
            _ => return place,
        }
    }
    text.len()
}

/// The sign that `text` starts with, if a number touches it.
fn test_sign(text: &str) -> Option<(&'static str, Comparison)> {
    TESTS.into_iter().find(|(sign, _)| {
        text.strip_prefix(sign).is_some_and(|rest| starts_amount(rest.strip_prefix('-').unwrap_or(rest)))
    })
}

/// The number that `text` starts with, if a test follows it.
fn cap_in(text: &str) -> Option<&str> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty() && test_sign(rest).is_some()).then_some(digits)
}

impl Parser<'_> {
    /// Reads the modifier here, if there is one, and adds what it does to `modifiers`.
    pub(super) fn modifier(&mut self, count: &Expr, modifiers: &mut Vec<Modifier>) -> Result<bool> {
        let start = self.cursor.at;
        let Some((name, meaning)) = self.spelling()? else { return Ok(false) };
        let is_joined = !modifiers.is_empty() && self.cursor.previous().is_some_and(char::is_alphabetic);
        self.cursor.at += name.len();
        if is_joined && self.dialect == Dialect::Foundry {
            self.refuse_joined(start)?;
        }
        let meaning =
            if self.dialect == Dialect::Foundry { self.capped(meaning, count, modifiers, start)? } else { meaning };
        let kind = match meaning {
            Meaning::Keep(end) => ModifierKind::Keep(end, self.amount_or_one()?),
            Meaning::Drop(end) => {
                let amount = self.amount_or_one()?;
                let all = count.literal().zip(amount.literal()).is_some_and(|(count, amount)| amount >= count);
                if name == "d" && all {
                    let (span, sides) = (self.cursor.since(start), self.quote(amount.span));
                    let other = format!("a rolled number of dice is written `(d4)d{sides}`");
                    self.note(format!("`d{sides}` here drops the lowest {sides} dice; {other}"), span);
                }
                ModifierKind::Drop(end, amount)
            }
            Meaning::KeepMatching => ModifierKind::KeepMatching(self.required_test(name, start)?),
            Meaning::DropMatching => ModifierKind::DropMatching(self.required_test(name, start)?),
            Meaning::Explode(explosion) => ModifierKind::Explode(explosion, self.explosion_test(name, start)?),
            Meaning::AddOne if count.is_one() && modifiers.is_empty() => {
                ModifierKind::Explode(Explosion::Once, self.required_test(name, start)?)
            }
            Meaning::AddOne => return Err(self.refuse(start, "it is read on a single die only, as in `1d6ra6`")),
            Meaning::RerollOnce => ModifierKind::RerollOnce(self.reroll_test(name, start)?),
            Meaning::RerollAlways => ModifierKind::RerollAlways(self.reroll_test(name, start)?),
            Meaning::RaiseTo => ModifierKind::RaiseTo(self.bound(name, start)?),
            Meaning::LowerTo => ModifierKind::LowerTo(self.bound(name, start)?),
            Meaning::Count => ModifierKind::Count(self.required_test(name, start)?, Vec::new()),
            Meaning::CountOdd => ModifierKind::Count(vec![Test::Odd], Vec::new()),
            Meaning::CountEven => ModifierKind::Count(vec![Test::Even], Vec::new()),
            Meaning::Deduct => {
                let tests = self.required_test(name, start)?;
                return self.deduct(tests, modifiers, start).map(|()| true);
            }
            Meaning::Sort => return Ok(true),
            Meaning::Highlight => return self.required_test(name, start).map(|_| true),
            Meaning::Refused(help) => return Err(self.refuse(start, help)),
        };
        modifiers.push(Modifier { kind, span: self.cursor.since(start) });
        Ok(true)
    }

    /// Which modifier starts here.
    fn spelling(&mut self) -> Result<Option<(&'static str, Meaning)>> {
        let rest = self.cursor.rest();
        let roll20 = self.dialect == Dialect::Roll20;
        if roll20 && test_sign(rest).is_some() {
            return Ok(Some(("", Meaning::Count)));
        }
        if rest.starts_with("!=") && !rest.starts_with("!==") {
            return Ok(self.dialect.modifier(rest).filter(|_| roll20 && test_sign(&rest[1..]).is_some()));
        }
        let own = self.dialect.modifier(rest);
        let mut elsewhere =
            [Dialect::Default, Dialect::Roll20].into_iter().filter_map(|dialect| dialect.modifier(rest));
        let foreign = elsewhere.rfind(|(name, _)| own.is_none_or(|(own, _)| name.len() > own.len()));
        let (name, meaning) = match (own, foreign) {
            (Some(own), None) => own,
            (None, None) if !rest.starts_with(is_word) => return Ok(None),
            (_, foreign) => return Err(self.unknown_modifier(foreign)),
        };
        if self.dialect == Dialect::Default && name == "x" && starts_amount(&rest[1..]) {
            let span = self.cursor.here();
            return Err(Error::bad_input(format!("`{}` could multiply or explode", self.quote(span)))
                .with_help(
                    Remedy::Dialect(Some("foundry")).advise("write `*` to multiply or `!` to explode, or use {}"),
                )
                .at(span));
        }
        Ok(Some((name, meaning)))
    }

    /// `d6!=5` compares, where Roll20 would explode.
    pub(super) fn note_not_equal(&mut self) {
        let rest = self.cursor.rest();
        if self.dialect != Dialect::Default || !rest.starts_with("!=") || test_sign(&rest[1..]).is_none() {
            return;
        }
        let span = self.cursor.ahead(2 + amount_length(&rest[2..]));
        let face = self.quote(Span::new(self.cursor.ahead(2).end, span.end));
        let explosion = if face.starts_with('-') { format!("!({face})") } else { format!("!{face}") };
        let explosion = Replacement::new(span, explosion);
        let note = format!("`!={face}` means \"not equal to {face}\"; {explosion} explodes on {face}");
        self.note(Advice::offering(note, [explosion]), span);
    }

    /// `foreign` is what the text here means in another dialect.
    fn unknown_modifier(&self, foreign: Option<(&str, Meaning)>) -> Error {
        let span = foreign.map_or(self.cursor.here(), |(name, _)| self.cursor.ahead(name.len()));
        let (text, home) = (self.quote(span), self.dialect.home());
        let error = |message: String, help: Advice| Error::bad_input(message).with_help(help).at(span);
        match (self.dialect, foreign) {
            (Dialect::Default | Dialect::Avrae, Some(("r", _))) => error(
                format!("`{text}` rerolls once in Foundry, but again and again in Roll20"),
                Advice::offering(
                    Remedy::Dialect(None).advise(
                        "write `ro` to reroll once or `rr` to reroll until it no longer matches, or name the {}",
                    ),
                    ["ro", "rr"].map(|reroll| Replacement::new(span, reroll)),
                ),
            ),
            (Dialect::Default, Some(("cf", _))) => error(
                format!("`{text}` counts in Foundry, but only highlights in Roll20"),
                Remedy::Dialect(None).advise("write `cs` to count, or name the {}"),
            ),
            (Dialect::Default, _) | (_, None) => error(
                format!("`{}` is not a modifier", self.quote(self.cursor.here())),
                "modifiers include `kh`, `kl`, `dh`, `dl`, `!`, `ro`, `rr`, `min`, `max` and `cs`".into(),
            ),
            (_, Some((name, meaning))) => error(
                format!("{home} has no modifier `{text}`"),
                match self.dialect.spelling(meaning) {
                    _ if name == "x" => "write `*` to multiply, or that tool's own sign to explode".into(),
                    Some(own) => Replacement::new(span, own).advise(&format!("{home} writes it")),
                    None => Remedy::Dialect(None).advise("leave out {} to use it"),
                },
            ),
        }
    }

    fn refuse(&self, start: usize, help: &str) -> Error {
        self.unreadable(self.cursor.since(start), help)
    }

    /// A whole number or a bracketed expression.
    pub(super) fn amount(&mut self) -> Result<Option<Expr>> {
        let (start, digits) = (self.cursor.at, self.cursor.digits().to_string());
        if digits.is_empty() {
            return starts_amount(self.cursor.rest()).then(|| self.brackets()).transpose();
        }
        self.cursor.at += digits.len();
        if self.cursor.rest().strip_prefix('.').is_some_and(starts_amount) {
            self.cursor.at += 1;
            let span = self.cursor.since(start).to(self.cursor.here());
            return Err(Error::bad_input(format!("`{}` is not a whole number", self.quote(span))).at(span));
        }
        self.literal(&digits, start).map(Some)
    }

    fn amount_or_one(&mut self) -> Result<Expr> {
        Ok(match self.amount()? {
            Some(none) if self.dialect == Dialect::Foundry && none.literal().is_some_and(Fraction::is_zero) => {
                self.note("Foundry reads this 0 as 1", none.span);
                Expr::number(1, none.span)
            }
            Some(amount) => amount,
            None => Expr::number(1, self.cursor.ahead(0)),
        })
    }

    fn signed_amount(&mut self) -> Result<Option<Expr>> {
        let start = self.cursor.at;
        if !self.cursor.rest().strip_prefix('-').is_some_and(starts_amount) {
            return self.amount();
        }
        self.cursor.at += 1;
        Ok(self
            .amount()?
            .map(|amount| Expr::new(super::expression::negate(Box::new(amount)), self.cursor.since(start))))
    }

    /// The number of a clamp.
    fn bound(&mut self, name: &str, start: usize) -> Result<Expr> {
        self.cursor.touch("=");
        self.signed_amount()?.ok_or_else(|| self.lacks(&format!("a number, as in `{name}3`"), start))
    }

    fn lacks(&self, what: &str, start: usize) -> Error {
        let span = self.cursor.since(start);
        Error::bad_input(format!("`{}` needs {what}", self.quote(span)))
            .with_help("it follows with no space; anything but a whole number goes in brackets")
            .at(span)
    }

    fn test(&mut self) -> Result<Option<Test>> {
        let start = self.cursor.at;
        let Some((sign, mut comparison)) = test_sign(self.cursor.rest()) else {
            return Ok(self.amount()?.map(|face| Test::Compare(Comparison::Equal, face)));
        };
        self.cursor.at += sign.len();
        let Some(face) = self.signed_amount()? else { return Ok(None) };
        if let Comparison::Less | Comparison::Greater = comparison {
            if self.dialect == Dialect::Roll20 {
                comparison = if comparison == Comparison::Less { Comparison::AtMost } else { Comparison::AtLeast };
            } else if self.dialect == Dialect::Default {
                let face = self.quote(face.span);
                let reading = format!("`{sign}{face}` leaves out {face} itself");
                let note = format!("{reading}; Roll20 includes it: write `{sign}={face}` or use {{}}");
                let (note, span) = (Remedy::Dialect(Some("roll20")).advise(&note), self.cursor.since(start));
                let included = Replacement::new(self.cursor.between(start, start + 1), format!("{sign}="));
                self.note(Advice::offering(note, [included]), span);
            }
        }
        Ok(Some(Test::Compare(comparison, face)))
    }

    fn required_test(&mut self, name: &str, start: usize) -> Result<Vec<Test>> {
        if self.dialect == Dialect::Avrae && self.cursor.rest().starts_with(['h', 'l', 'H', 'L']) {
            self.cursor.at += self.cursor.word().len();
            return Err(self.refuse(start, "only keeps and drops pick dice by rank"));
        }
        let test = self.test()?;
        test.map(|test| vec![test]).ok_or_else(|| self.lacks(&format!("a test, as in `{name}1` or `{name}>=5`"), start))
    }

    /// The cap of a Foundry reroll here, if it may stop some of the dice from being rerolled.
    pub(super) fn cap(&self, count: &Expr) -> Option<i64> {
        let cap = cap_in(self.cursor.rest().strip_prefix(['r', 'R']).filter(|_| self.dialect == Dialect::Foundry)?)?;
        cap.parse().ok().filter(|&cap: &i64| count.literal().is_none_or(|count| *count > cap.into()))
    }

    /// Foundry reads a number before a test as the most times that the modifier may act. This passes the number.
    fn capped(&mut self, meaning: Meaning, count: &Expr, earlier: &[Modifier], start: usize) -> Result<Meaning> {
        let rolls = matches!(meaning, Meaning::RerollOnce | Meaning::RerollAlways | Meaning::Explode(_));
        let Some(cap) = cap_in(self.cursor.rest()).filter(|_| rolls) else { return Ok(meaning) };
        let (is_once, is_read) = (cap == "1" && count.is_one(), cap.parse::<i64>().is_ok_and(|cap| cap > 0));
        self.cursor.at += cap.len();
        match meaning {
            Meaning::RerollOnce if earlier.is_empty() && is_read => Ok(meaning),
            Meaning::RerollAlways if earlier.is_empty() && is_once => Ok(Meaning::RerollOnce),
            Meaning::Explode(_) if earlier.is_empty() && is_once => Ok(Meaning::Explode(Explosion::Once)),
            _ => {
                self.test()?;
                let help = "Foundry takes the first number as a cap; to compare the total, put spaces around the sign";
                Err(self.refuse(start, help))
            }
        }
    }

    /// Foundry takes the letters of `xkh3` as one word, and passes no number to any modifier in it.
    fn refuse_joined(&mut self, start: usize) -> Result<()> {
        match self.test()? {
            None => Ok(()),
            Some(_) => Err(self.refuse(
                start,
                "Foundry loses this number, as letters are joined before it; part them, as in `4d6x6kh3`",
            )),
        }
    }

    fn reroll_test(&mut self, name: &str, start: usize) -> Result<Vec<Test>> {
        let rest = self.cursor.rest();
        let left_out = !starts_amount(rest) && !rest.starts_with(['<', '>', '=']);
        if left_out && matches!(self.dialect, Dialect::Roll20 | Dialect::Foundry) {
            return Ok(vec![Test::Compare(Comparison::Equal, Expr::number(1, self.cursor.ahead(0)))]);
        }
        self.required_test(name, start)
    }

    fn explosion_test(&mut self, name: &str, start: usize) -> Result<Vec<Test>> {
        if name == "e" {
            return self.required_test(name, start);
        }
        let (sign, before) = (test_sign(self.cursor.rest()), self.cursor.at);
        let Some(test) = self.test()? else { return Ok(Vec::new()) };
        if let (Some((sign, _)), Test::Compare(_, face), Dialect::Default) = (sign, &test, self.dialect) {
            let (span, face) = (self.cursor.since(start), self.quote(face.span));
            if starts_dice(self.cursor.rest()) {
                return Err(Error::bad_input(format!("`{}` could explode or compare", self.quote(span)))
                    .with_help(format!("to compare, put spaces around `{sign}`; to drop dice, write `dl`"))
                    .at(self.cursor.since(before)));
            }
            if sign != "=" {
                let other = format!("with spaces, `{name} {sign} {face}` compares the total");
                let note = format!("`{name}{sign}{face}` explodes on every face {sign} {face}; {other}");
                let spaced = Replacement::new(self.cursor.between(before, before + sign.len()), format!(" {sign} "));
                self.note(Advice::offering(note, [spaced]), span);
            }
        }
        Ok(vec![test])
    }

    fn deduct(&self, tests: Vec<Test>, modifiers: &mut [Modifier], start: usize) -> Result<()> {
        let span: Span = self.cursor.since(start);
        let count = modifiers.iter_mut().find_map(|modifier| match &mut modifier.kind {
            ModifierKind::Count(_, misses) => Some(misses),
            _ => None,
        });
        let Some(misses) = count else {
            let example = if self.dialect == Dialect::Roll20 { "3d6>5f1" } else { "3d6cs>=5df1" };
            let message = format!("`{}` takes failures off a count, and there is none", self.quote(span));
            return Err(Error::bad_input(message)
                .with_help(format!("count the successes first: `{example}`"))
                .at(span));
        };
        misses.extend(tests);
        Ok(())
    }
}
