//! Dice and braces, and how a dialect arranges the modifiers on them.

use super::Parser;
use super::cursor::is_word;
use super::expression::COMPARISONS;
use super::habits::OPERATORS;
use crate::exact::Fraction;
use crate::support::error::{Error, Result, Span};
use crate::support::hint::{Advice, Remedy, Replacement};
use crate::syntax::dialect::Meaning;
use crate::syntax::effect::Leaves;
use crate::syntax::tree::{Comparison, Entry, Expr, ExprKind, Faces, Modifier, ModifierKind};
use crate::syntax::{Dialect, text};

/// Whether `text` starts with a `d` that means dice. It is the same in every dialect, so that names are too.
pub fn starts_dice(text: &str) -> bool {
    let Some(faces) = text.strip_prefix(['d', 'D']) else { return false };
    let Some(mut rest) = faces.strip_prefix(['f', 'F']) else {
        return faces.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '%' | '(' | '{'))
            || faces.starts_with("[[");
    };
    while rest.starts_with(is_word) {
        let modifier = Dialect::Default.modifier(rest).filter(|&(_, meaning)| meaning != Meaning::Sort);
        let Some((name, _)) = modifier.or(Dialect::Foundry.modifier(rest)) else { return false };
        rest = rest[name.len()..].trim_start_matches(|c: char| c.is_ascii_digit());
    }
    true
}

/// The same, perhaps after a count.
pub fn is_dice(text: &str) -> bool {
    starts_dice(text.trim_start_matches(|c: char| c.is_ascii_digit()))
}

pub fn rolls_again(modifier: &Modifier) -> bool {
    modifier.kind.effect().rolls_again
}

pub fn counts(modifier: &Modifier) -> bool {
    modifier.kind.effect().leaves == Leaves::Number
}

impl Parser<'_> {
    /// The dice from their `d` on. Their count starts at `start`.
    pub(super) fn dice(&mut self, count: Expr, start: usize) -> Result<Expr> {
        self.cursor.at += 1;
        let mut faces = self.faces()?;
        self.check_sides(&count, &faces, start)?;
        let bare = self.cursor.since(start);
        let is_zero = |number: &Expr| number.literal().is_some_and(Fraction::is_zero);
        // Macros write `0d0` or `1d0` to make a number count as a roll.
        if matches!(&faces, Faces::Sides(sides) if is_zero(sides))
            && (self.dialect == Dialect::Roll20 || (self.dialect.is_chat() && is_zero(&count)))
        {
            faces = Faces::Listed(vec![Entry::single(Expr::number(0, bare))]);
        }
        let cap = self.cap(&count);
        let modifiers = self.modifiers(&count)?;
        if !modifiers.iter().any(counts) {
            self.note_not_equal();
        }
        if let Faces::Sides(sides) = &faces {
            if !count.is_one() && matches!(sides.kind, ExprKind::Dice { .. }) && count.literal().is_some() {
                let repeated = format!("repeat({}, {})", self.quote(count.span), text(self.cursor.source, sides.span));
                let repeated = Replacement::new(bare, repeated);
                let (count, sides) = (self.quote(count.span), self.quote(sides.span));
                let reading = format!("rolls {sides} once, then {count} dice with that many sides");
                let other = format!("AnyDice's reading is {repeated}");
                self.note(Advice::offering(format!("`{}` {reading}; {other}", self.quote(bare)), [repeated]), bare);
            }
            self.note_touching_comparison(&count, sides, &modifiers, start);
        }
        let dice = Expr::new(ExprKind::Dice { count: Box::new(count), faces, modifiers }, self.cursor.since(start));
        if self.dialect == Dialect::Foundry { self.foundry_dice(dice, cap) } else { Ok(dice) }
    }

    /// A die that was given by name is no number of sides.
    fn check_sides(&self, count: &Expr, faces: &Faces, start: usize) -> Result<()> {
        let Faces::Sides(sides) = faces else { return Ok(()) };
        let (name, span) = (text(self.cursor.source, sides.span), self.cursor.since(start));
        if !matches!(sides.kind, ExprKind::Dice { .. }) || self.cursor.pasted.value(name).is_none() {
            return Ok(());
        }
        let count = &self.cursor.source[count.span.start..count.span.end];
        let rolls = Replacement::new(span, format!("{count}d{{{name}}}"));
        let sided = Replacement::new(span, format!("{count}d(sum({name}))"));
        let help = format!("write {rolls} to roll it, or {sided} for dice with as many sides as it shows");
        Err(Error::bad_input(format!("`{name}` is a die, and not a number of sides"))
            .with_help(Advice::offering(help, [rolls, sided]))
            .at(span))
    }

    fn faces(&mut self) -> Result<Faces> {
        let (start, span) = (self.cursor.at, self.cursor.ahead(1));
        let listed = |faces: &mut dyn Iterator<Item = i32>| {
            Faces::Listed(faces.map(|face| Entry::single(Expr::number(face, span))).collect())
        };
        Ok(match self.cursor.peek() {
            Some('%') => {
                self.cursor.at += 1;
                match self.dialect {
                    Dialect::Avrae => listed(&mut (0..100).step_by(10)),
                    _ => Faces::Sides(Box::new(Expr::number(100, span))),
                }
            }
            Some('f' | 'F') => {
                self.cursor.at += 1;
                listed(&mut (-1..=1))
            }
            Some('{') if let Some(face) = self.face_for()? => Faces::Listed(vec![Entry::single(face)]),
            Some('{') => match self.entries()? {
                faces if faces.is_empty() => {
                    return Err(Error::bad_input("a die needs at least one side").at(self.cursor.since(start)));
                }
                faces => Faces::Listed(faces),
            },
            _ => Faces::Sides(Box::new(self.amount()?.ok_or_else(|| self.expected("the number of sides"))?)),
        })
    }

    pub(super) fn members(&mut self) -> Result<Expr> {
        let start = self.cursor.at;
        let entries = self.entries()?;
        self.modified(entries, self.cursor.since(start))
    }

    /// Avrae's `(1d6, 1d8)kh1`, given what was in the brackets.
    pub(super) fn set(&mut self, mut inside: Expr) -> Result<Expr> {
        let span = inside.span;
        if let ExprKind::Tuple(members) = &mut inside.kind {
            return self.modified(std::mem::take(members).into_iter().map(Entry::single).collect(), span);
        }
        let mut set = if self.cursor.rest().starts_with(['k', 'p']) {
            self.modified(vec![Entry::single(inside.clone())], span)?
        } else {
            return Ok(inside);
        };
        // Plain brackets let a selection through to the dice or the set inside them.
        if let (ExprKind::Dice { modifiers, .. } | ExprKind::Members(_, modifiers), ExprKind::Members(_, outer)) =
            (&mut inside.kind, &mut set.kind)
        {
            modifiers.append(outer);
            set.kind = inside.into_kind();
        }
        Ok(set)
    }

    /// Members, with the modifiers that follow them.
    fn modified(&mut self, mut entries: Vec<Entry>, brackets: Span) -> Result<Expr> {
        let start = self.cursor.at;
        let modifiers = self.modifiers(&Expr::new(ExprKind::Truth(false), Span::default()))?;
        let span = brackets.to(self.cursor.since(start));
        if let Some(modifier) = modifiers.iter().find(|modifier| rolls_again(modifier)) {
            return Err(Error::bad_input("only dice explode or are rerolled, and these are totals")
                .with_help("put the modifier on the dice inside the braces, or write `d{...}` for a die")
                .at(modifier.span));
        }
        if let (Dialect::Roll20, [Entry { value, last: None, weight: None }], [_, ..]) =
            (self.dialect, &mut entries[..], &modifiers[..])
        {
            return self.group_of_one(value.take(), modifiers, span);
        }
        Ok(Expr::members(entries, modifiers, span))
    }

    /// All the modifiers that touch, in the order in which they act.
    fn modifiers(&mut self, count: &Expr) -> Result<Vec<Modifier>> {
        let mut written = Vec::new();
        let start = self.cursor.at;
        while self.modifier(count, &mut written).map_err(|error| self.spelled_out(start).unwrap_or(error))? {}
        if self.dialect == Dialect::Roll20 {
            written.sort_by_key(|modifier| (!rolls_again(modifier), counts(modifier)));
        }
        let mut modifiers: Vec<Modifier> = Vec::new();
        for next in written {
            match modifiers.last_mut() {
                Some(last) => {
                    let next = self.merge(last, next)?;
                    modifiers.extend(next);
                }
                None => modifiers.push(next),
            }
        }
        Ok(modifiers)
    }

    /// The error for a word such as `drop` in place of the modifiers at `start`, whose letters read as several.
    fn spelled_out(&mut self, start: usize) -> Option<Error> {
        self.cursor.at = start;
        let word = self.cursor.rest().split(|c: char| !c.is_ascii_lowercase()).next()?;
        let help = OPERATORS.help(word).filter(|_| word.len() > 2)?;
        Some(Error::bad_input(format!("`{word}` is not a modifier")).with_help(help).at(self.cursor.ahead(word.len())))
    }

    /// Makes `next` a part of `last` where the two are one test, and gives it back where they are not.
    fn merge(&self, last: &mut Modifier, mut next: Modifier) -> Result<Option<Modifier>> {
        use ModifierKind::*;
        let (span, avrae) = (last.span.to(next.span), self.dialect == Dialect::Avrae);
        let (both_roll, counted) = (rolls_again(last) && rolls_again(&next), counts(last));
        match (&mut last.kind, &mut next.kind) {
            (RerollOnce(tests), RerollOnce(more)) | (RerollAlways(tests), RerollAlways(more))
                if self.dialect != Dialect::Foundry =>
            {
                tests.append(more);
            }
            (KeepMatching(tests), KeepMatching(more)) | (DropMatching(tests), DropMatching(more)) => tests.append(more),
            (Explode(kind, tests), Explode(other, more)) if avrae && kind == other => tests.append(more),
            (Keep(..) | KeepMatching(_), Keep(..) | KeepMatching(_))
            | (Drop(..) | DropMatching(_), Drop(..) | DropMatching(_))
                if avrae =>
            {
                return Err(Error::bad_input(format!("Avrae reads `{}` as one selection", self.quote(span)))
                    .with_help("name the dice and read them twice: `let p = 4d6; max(p) + min(p)`")
                    .at(span));
            }
            _ if counted => {
                return Err(Error::bad_input("a count comes last, since it leaves a number and no dice")
                    .with_help(format!("move `{}` before it", self.quote(next.span)))
                    .at(next.span));
            }
            _ if both_roll && self.dialect == Dialect::Roll20 => {
                return Err(Error::bad_input("Roll20 does not say how these rerolls and explosions act on each other")
                    .with_help(
                        Remedy::Dialect(None)
                            .advise("without {} they act in the order written, each on the dice before it"),
                    )
                    .at(span));
            }
            _ => return Ok(Some(next)),
        }
        last.span = span;
        Ok(None)
    }

    /// `10d10>=8` compares the total, where a player of dice pools means to count.
    fn note_touching_comparison(&mut self, count: &Expr, sides: &Expr, modifiers: &[Modifier], start: usize) {
        let rest = self.cursor.rest();
        let Some(&(sign, comparison)) = COMPARISONS[2..].iter().find(|(sign, _)| rest.starts_with(sign)) else {
            return;
        };
        let digits = rest[sign.len()..].bytes().take_while(u8::is_ascii_digit).count();
        let Ok(number) = rest[sign.len()..][..digits].parse::<u64>() else { return };
        let is_face = number >= 1 && sides.literal().is_some_and(|sides| Fraction::from(number) <= *sides);
        let counted = modifiers.iter().any(counts);
        let same_either_way = count.is_one() && matches!(comparison, Comparison::AtLeast | Comparison::AtMost);
        if is_face && !counted && !same_either_way && self.dialect != Dialect::Avrae {
            let dice = self.quote(self.cursor.since(start));
            let test = self.cursor.ahead(sign.len() + digits);
            let counting = format!("{}cs{sign}{number}", text(self.cursor.source, self.cursor.since(start)));
            let counting = Replacement::new(self.cursor.since(start).to(test), counting);
            let message = format!("`{dice}{sign}{number}` compares the total; {counting} counts the dice that match");
            self.note(Advice::offering(message, [counting]), test);
        }
    }
}
