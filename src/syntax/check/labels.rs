//! Tests that can never pass, because they ask for a label that is not there, or hold one kind of value against
//! another.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::faces::Face;
use super::{Checker, refuse};
use crate::exact::Fraction;
use crate::support::error::{Error, Result};
use crate::support::hint::{Advice, Replacement};
use crate::syntax::nearest;
use crate::syntax::tree::{Comparison, Expr, ExprKind, Function, Query, Test};

/// A message names so many of the labels that there are.
const MOST_NAMED: usize = 8;

/// A place where what `subject` holds is compared for equality with `wanted`.
struct Search<'a> {
    subject: &'a Expr,
    wanted: &'a Expr,
    /// Whether the subject is plainly the dice or the deck. The two sides of `==` and `in` may be either way round.
    is_of_handful: bool,
}

fn searches(expr: &Expr) -> Vec<Search<'_>> {
    use Comparison::*;
    let of_handful = |subject, wanted| Search { subject, wanted, is_of_handful: true };
    match &expr.kind {
        ExprKind::Keep(handful, test) => match &**test {
            Test::Compare(Equal | NotEqual | In | NotIn, wanted) => vec![of_handful(handful, wanted)],
            _ => Vec::new(),
        },
        ExprKind::Function(Function::Without | Function::Ends, arguments) => {
            arguments[1..].iter().map(|wanted| of_handful(&arguments[0], wanted)).collect()
        }
        _ => {
            let links = expr.links().into_iter().filter(|(_, it, _)| matches!(it, Equal | NotEqual | In | NotIn));
            let both_ways = links.flat_map(|(left, _, right)| [(left, right), (right, left)]);
            both_ways.map(|(subject, wanted)| Search { subject, wanted, is_of_handful: false }).collect()
        }
    }
}

/// The label that `label` is surely a slip for. `"AA"` and `"Aa"` are two genotypes, and `"tier1"` and `"tier2"` two tiers.
fn slip_for<'l>(label: &str, others: impl Iterator<Item = &'l str>) -> Option<&'l str> {
    let digits = |text: &str| String::from_iter(text.chars().filter(char::is_ascii_digit));
    nearest(label, others.filter(|&other| other != label && label.len() > 2 && digits(other) == digits(label)))
}

/// The label that `label` may have been meant for, where it is known to be wrong: also `"H"` for `"heads"`.
fn likeliest<'l>(label: &str, labels: &IndexSet<&'l str>) -> Option<&'l str> {
    let (label, all) = (label.trim().to_lowercase(), || labels.iter().copied());
    let shares_start = |other: &&str| {
        let other = other.to_lowercase();
        !other.is_empty() && (other.starts_with(&label) || label.starts_with(&other))
    };
    match Vec::from_iter(all().filter(shares_start))[..] {
        _ if let Some(near) = nearest(&label, all()) => Some(near),
        [only] => Some(only),
        _ => None,
    }
}

fn listed(labels: &IndexSet<&str>) -> String {
    let named = Vec::from_iter(labels.iter().take(MOST_NAMED).map(|label| format!("\"{label}\""))).join(", ");
    if labels.len() > MOST_NAMED { format!("{named} and {} more", labels.len() - MOST_NAMED) } else { named }
}

impl<'a> Checker<'a> {
    /// Only what a query uses is checked, since a recipe's arguments are not all known before it is called.
    pub(super) fn labels(&self) -> Result<()> {
        if !self
            .tree
            .roots()
            .flat_map(Expr::all)
            .any(|expr| matches!(expr.kind, ExprKind::Label(_) | ExprKind::Tuple(_)))
        {
            return Ok(());
        }
        let mut found = Vec::new();
        for search in self.tree.reached(self.tree.queries.iter().flat_map(Query::parts), Expr::all).flat_map(searches) {
            if let (Some(subject), Some(wanted)) = (self.possible(search.subject), self.possible(search.wanted)) {
                found.push((search, subject, wanted));
            }
        }
        let written_in_tests = found.iter().flat_map(|(_, _, wanted)| wanted).filter(|it| !it.route.is_named);
        let tested = FxHashSet::from_iter(written_in_tests.filter(|it| !it.route.is_rolled).filter_map(Face::label));
        for (search, subject, wanted) in &found {
            self.tuples(search.subject, subject, search.wanted, wanted)?;
            self.tuples(search.wanted, wanted, search.subject, subject)?;
            self.search(search, subject, wanted, &tested)?;
        }
        Ok(())
    }

    /// Refuses a side that is always a tuple against one that never is, as in `d6 in (1, 2)`.
    fn tuples(&self, tuple: &Expr, parts: &[Face], other: &Expr, faces: &[Face]) -> Result<()> {
        let before = self.source[..tuple.span.start].trim_end();
        let is_among = before.ends_with(',') || before.ends_with(" in");
        let may_be_tuple = |face: &Face| match &face.written.kind {
            ExprKind::Number(number) => face.route.is_in_tuple || number.is_zero(),
            ExprKind::Arithmetic(..) | ExprKind::Negate(_) | ExprKind::Statistic { .. } => {
                face.route.is_in_tuple
                    || self.tree.reached([face.written], Expr::all).any(|part| match part.kind {
                        ExprKind::Variable(name) => self.tree.top_level(name).is_none(),
                        _ => matches!(part.kind, ExprKind::Tuple(_)),
                    })
            }
            _ => face.route.is_in_tuple,
        };
        if parts.is_empty()
            || faces.is_empty()
            || !parts.iter().all(|it| it.route.is_in_tuple)
            || faces.iter().any(may_be_tuple)
        {
            return Ok(());
        }
        let message =
            format!("`{}` has only tuples, and none of them equals `{}`", self.quote(tuple), self.quote(other));
        let parts = "to test one part, name the parts, as in `let (rank, suit) = card` or `for (rank, suit) in hand`";
        let help = match self.as_handful(tuple) {
            Some(members) if is_among => members.advise("for any of its parts, write"),
            _ => parts.into(),
        };
        refuse(tuple, message, help)
    }

    fn search(&self, search: &Search, subject: &[Face], wanted: &[Face], tested: &FxHashSet<&str>) -> Result<()> {
        let labels = IndexSet::from_iter(subject.iter().filter_map(Face::label));
        let has_numbers = subject.iter().any(|face| face.label().is_none());
        let is_there = |face: &Face| match face.label() {
            Some(label) => labels.contains(label),
            None => has_numbers,
        };
        // A recipe may rightly have a branch for a setting that this run does not use.
        let is_complete = !subject.iter().any(|face| face.route.is_setting)
            && subject.iter().any(|face| face.route.is_rolled || search.is_of_handful);
        let has_rolls = wanted.iter().any(|face| face.route.is_rolled);
        let never_passes = !wanted.iter().any(is_there);
        let settings = Vec::from_iter(subject.iter().filter(|face| face.route.is_setting));
        for face in wanted.iter().filter(|face| !face.route.is_rolled || never_passes) {
            let (route, label) = (face.route, face.label().unwrap_or_default());
            let untested = |other: &&str| !tested.contains(other);
            if !route.is_named
                && let Some(slip) = slip_for(label, settings.iter().filter_map(|it| it.label()).filter(untested))
                && let Some(setting) = settings.iter().find(|setting| setting.label() == Some(slip))
            {
                let message = format!("no test looks for `\"{slip}\"`, but one looks for `\"{label}\"`");
                let error = Error::bad_input(message).at(setting.written.span);
                return Err(error.with_help(self.respelled(setting.written, format!("\"{label}\""))));
            }
            if is_there(face) {
                continue;
            }
            let is_slip = || slip_for(label, labels.iter().copied().filter(untested)).is_some();
            let is_wrong = match face.label() {
                None => is_complete && never_passes,
                Some(_) if !route.is_named || route.is_rolled => is_complete || is_slip(),
                // It may be there to start a recursion or to choose a branch, or be one of a list that serves many decks.
                Some(_) if tested.contains(label) => false,
                Some(_) => is_slip() || (is_complete && (never_passes || !(has_rolls || route.is_listed))),
            };
            if is_wrong {
                return Err(self.absent(search.subject, face, &labels, has_numbers));
            }
        }
        Ok(())
    }

    fn absent(&self, subject: &Expr, face: &Face, labels: &IndexSet<&str>, has_numbers: bool) -> Error {
        let (subject, written) = (self.quote(subject), face.written);
        let others = format!("its labels are {}", listed(labels));
        let (message, help) = match face.label() {
            None => {
                let quoted =
                    written.literal().map(Fraction::to_string).filter(|number| labels.contains(number.as_str()));
                let message = format!(
                    "`{subject}` has only labels, and none of them equals the number `{}`",
                    self.quote(written)
                );
                (message, quoted.map_or(others.into(), |number| self.respelled(written, format!("\"{number}\""))))
            }
            Some(label) => {
                let help = match (self.bare(label).filter(|_| has_numbers), self.relabelled(written, label, labels)) {
                    (Some(meant), _) | (None, Some(meant)) => self.respelled(written, meant),
                    _ if labels.is_empty() => "a label equals no number".into(),
                    _ => format!("{others}; if a deck is meant to lack one, give it 0 copies").into(),
                };
                let lack = if labels.is_empty() { "has only numbers, and never" } else { "never has" };
                (format!("`{subject}` {lack} the label `\"{label}\"`"), help)
            }
        };
        Error::bad_input(message).with_help(help).at(written.span)
    }

    /// The number or face test that a label spells, as spreadsheets write those in quotes.
    fn bare(&self, label: &str) -> Option<String> {
        let number = label.trim_start_matches(['<', '>', '=', '!', ' ']);
        let sign = match label[..label.len() - number.len()].trim() {
            "=" => "",
            "<>" => "!=",
            sign => sign,
        };
        let is_test = number.parse::<Fraction>().is_ok() || ["odd", "even"].contains(&label);
        is_test.then(|| format!("{sign} {number}").trim().into())
    }

    fn relabelled(&self, written: &Expr, label: &str, labels: &IndexSet<&str>) -> Option<String> {
        let text = self.text(written).trim_matches(|c: char| !c.is_alphanumeric());
        let is_in_pattern = label.chars().count() == 1 && text.len() > label.len() && !self.is_given(written);
        let letters = text.chars().map(|letter| nearest(&letter.to_string(), labels.iter().copied()));
        let meant = match is_in_pattern {
            true => letters.collect::<Option<String>>().or(likeliest(text, labels).map(String::from))?,
            false => likeliest(label, labels)?.into(),
        };
        Some(format!("\"{meant}\""))
    }

    fn respelled(&self, written: &Expr, meant: String) -> Advice {
        if self.is_given(written) {
            return format!("did you mean `{meant}`?").into();
        }
        Replacement::new(written.span, meant).into_question()
    }
}
