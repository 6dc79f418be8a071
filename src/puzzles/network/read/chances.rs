//! Which columns give the chances. One is taken only by a heading that says what it is, or by name.

use super::super::checked;
use super::headings::{self, Meaning, is_percent};
use super::table::{Layout, Row, Table};
use super::{NetworkReader, column, listed};
use crate::exact::Fraction;
use crate::support::error::{Error, Result};
use crate::support::hint::{Advice, Remedy};

#[derive(Clone, Copy)]
enum Source {
    Works(usize),
    Fails(usize),
    /// Mean times, of which the share spent up is the chance.
    Times {
        up: usize,
        down: usize,
    },
}

impl Source {
    fn column(self) -> usize {
        let (Source::Works(column) | Source::Fails(column) | Source::Times { up: column, .. }) = self;
        column
    }
}

/// No row has a value for more than one of the sources.
#[derive(Default)]
pub struct Chances(Vec<Source>);

/// With a decimal comma or point.
pub fn number(text: &str) -> Option<Fraction> {
    text.replacen(',', ".", 1).replace(char::is_whitespace, "").parse().ok()
}

fn is_none(name: &str, table: &Table) -> bool {
    name.eq_ignore_ascii_case("none") && !table.headings.iter().any(|heading| heading == name)
}

/// The numbers in a column, if most of it is numbers.
fn numbers(table: &Table, column: usize) -> Option<Vec<Fraction>> {
    let numbers = Vec::from_iter(table.values(column).filter_map(number));
    (2 * numbers.len() > table.values(column).count()).then_some(numbers)
}

/// Whether they all lie from 0 to 1, or like percentages from 90 to 100, and are not all whole.
fn could_be_chances(numbers: &[Fraction]) -> bool {
    let all_within = |low: u32, high: u32| numbers.iter().all(|it| (Fraction::from(low)..=high.into()).contains(it));
    (all_within(0, 1) || all_within(90, 100)) && !numbers.iter().all(Fraction::is_integer)
}

fn choice(table: &Table) -> Advice {
    let sentence = "name the chance that a link works with {}, or that it fails with {}, or take none with {}";
    let names = listed(&table.headings);
    let columns =
        if names.is_empty() { "the columns go by their numbers".into() } else { format!("the columns are {names}") };
    let sentence = format!("{columns}: {sentence}");
    Advice::naming(&sentence, &[Remedy::Works, Remedy::Fails, Remedy::NoChances])
}

/// The column of this name, which is to be taken for the opposite of `meaning`.
fn unless_it_says(meaning: Meaning, table: &Table, name: &str) -> Result<usize> {
    let column = column(&table.headings, name)?;
    let heading = &table.headings[column];
    if headings::meaning(heading) != Some(meaning) {
        return Ok(column);
    }
    let (said, remedy) =
        if meaning == Meaning::Works { ("working", Remedy::Works) } else { ("failing", Remedy::Fails) };
    let error =
        Error::bad_input(format!("`{heading}` says that it is the chance of {said}, and is named as the opposite"));
    Err(error.with_help(remedy.advise("name it with {}, or give it another heading")))
}

impl Chances {
    pub fn of_links(table: &Table, layout: Layout, reader: &NetworkReader) -> Result<Chances> {
        let sources = match (&reader.works, &reader.fails) {
            (Some(_), Some(_)) => {
                let help = Advice::naming("give {} or {}, and not both", &[Remedy::Works, Remedy::Fails]);
                return Err(Error::bad_input("one column gives the chances").with_help(help));
            }
            (Some(name), None) if is_none(name, table) => Vec::new(),
            (Some(name), None) => vec![Chances::named(table, name)?],
            (None, Some(name)) => vec![Source::Fails(unless_it_says(Meaning::Works, table, name)?)],
            (None, None) if table.has_unnamed_chances => vec![Source::Works(2)],
            (None, None) => {
                let sources = Chances::headed(table).map_err(|error| error.with_help(choice(table)))?;
                if sources.is_empty() {
                    Chances::check_others(table, layout != Layout::Graph && !reader.has_p)?;
                }
                sources
            }
        };
        Chances::checked(table, sources)
    }

    pub fn of_nodes(table: &Table, reader: &NetworkReader) -> Result<Chances> {
        let ways = Advice::naming(
            "name the chance that a node works with {}, or take none with {}",
            &[Remedy::NodeWorks, Remedy::NoNodeChances],
        );
        let sources = match &reader.node_works {
            Some(name) if is_none(name, table) => Vec::new(),
            Some(name) => vec![Chances::named(table, name)?],
            None if let Some(p) = table.headings.iter().find(|heading| heading.eq_ignore_ascii_case("p")) => {
                let message = format!(
                    "the nodes have an attribute `{p}`, which could be a chance or something else, such as power"
                );
                return Err(Error::bad_input(message).with_help(ways));
            }
            None => Chances::headed(table).map_err(|error| error.with_help(ways))?,
        };
        Chances::checked(table, sources)
    }

    fn named(table: &Table, name: &str) -> Result<Source> {
        let column = unless_it_says(Meaning::Fails, table, name)?;
        match headings::meaning(&table.headings[column]) {
            Some(Meaning::TimeUp) => Chances::with_repairs(table, column),
            _ => Ok(Source::Works(column)),
        }
    }

    fn with_repairs(table: &Table, up: usize) -> Result<Source> {
        let is_down = |column: &usize| headings::meaning(&table.headings[*column]) == Some(Meaning::TimeDown);
        let [down] = Vec::from_iter((0..table.headings.len()).filter(is_down))[..] else {
            let heading = &table.headings[up];
            return Err(Error::bad_input(format!(
                "`{heading}` gives a chance only with one column of repair times, headed `mttr`"
            )));
        };
        let [up_heading, down_heading] = [up, down].map(|column| &table.headings[column]);
        if headings::seconds(up_heading).is_some() != headings::seconds(down_heading).is_some() {
            return Err(Error::bad_input(format!(
                "only one of `{up_heading}` and `{down_heading}` names its unit: name it in both"
            )));
        }
        Ok(Source::Times { up, down })
    }

    fn headed(table: &Table) -> Result<Vec<Source>> {
        let (mut sources, mut unpaired) = (Vec::new(), None);
        for (column, heading) in table.headings.iter().enumerate() {
            match headings::meaning(heading) {
                Some(_) if table.values(column).next().is_none() => {}
                Some(Meaning::Works) => sources.push(Source::Works(column)),
                Some(Meaning::Fails) => sources.push(Source::Fails(column)),
                Some(Meaning::TimeUp) => match Chances::with_repairs(table, column) {
                    Ok(times) => sources.push(times),
                    Err(error) => unpaired = Some(error),
                },
                Some(Meaning::TimeDown) | None => {}
            }
        }
        for row in &table.rows {
            let filled = Vec::from_iter(sources.iter().map(|it| it.column()).filter(|&it| row.cell(it).is_some()));
            if filled.len() > 1 {
                let candidates = listed(filled.iter().map(|&column| &table.headings[column]));
                return Err(Error::bad_input(format!("{candidates} could each give the chances")));
            }
        }
        unpaired.filter(|_| sources.is_empty()).map_or(Ok(sources), Err)
    }

    /// Where no heading says that it has the chances, a column of numbers may still be meant to.
    fn check_others(table: &Table, refuses_any: bool) -> Result<()> {
        for (column, heading) in table.headings.iter().enumerate() {
            let Some(numbers) = numbers(table, column) else { continue };
            let is_index = headings::numbers_rows(heading) && numbers.iter().all(Fraction::is_integer);
            if could_be_chances(&numbers) || (refuses_any && !is_index) {
                let name = if heading.is_empty() { format!("column {}", column + 1) } else { format!("`{heading}`") };
                let message = format!("{name} does not say that it is the chance that a link works, or that it fails");
                return Err(Error::bad_input(message).with_help(choice(table)));
            }
        }
        Ok(())
    }

    /// A link that works under 1% of the time is likelier to be a fraction under the wrong heading.
    fn checked(table: &Table, sources: Vec<Source>) -> Result<Chances> {
        for source in &sources {
            let &Source::Works(column) = source else { continue };
            let is_fraction = |text: &str| !text.contains('%') && number(text).is_some_and(|it| it <= 1.into());
            let Some(heading) = table.headings.get(column).filter(|heading| is_percent(heading)) else { continue };
            if table.values(column).next().is_some() && table.values(column).all(is_fraction) {
                return Err(Error::bad_input(format!("`{heading}` says per cent, but no value in it is over 1"))
                    .with_help("for fractions of 1, take the percentage out of the heading; for such small percentages, put `%` after each"));
            }
        }
        Ok(Chances(sources))
    }

    /// The chance that this link or node works, if it has one.
    pub fn of(&self, row: &Row, table: &Table) -> Result<Option<Fraction>> {
        for source in &self.0 {
            let written =
                |column: usize| row.cell(column).map(|text| chance(text, &table.headings[column])).transpose();
            let found = match *source {
                Source::Works(column) => written(column)?,
                Source::Fails(column) => written(column)?.map(|chance| Fraction::from(1) - chance),
                Source::Times { up, down } => availability(row, table, [up, down])?,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// In words, to stand above the answer.
    pub fn described(&self, table: &Table, whose: &str) -> Vec<String> {
        let heading = |column: usize| format!("\"{}\"", table.headings[column]);
        let is_named = |source: &&Source| table.headings.get(source.column()).is_some_and(|it| !it.is_empty());
        let described = self.0.iter().filter(is_named).map(|source| match *source {
            Source::Works(column) => format!("{whose}chances of working in {}", heading(column)),
            Source::Fails(column) => format!("{whose}chances of failing in {}", heading(column)),
            Source::Times { up, down } => {
                format!("{whose}chances of working as {0} / ({0} + {1})", heading(up), heading(down))
            }
        });
        described.collect()
    }
}

fn chance(text: &str, heading: &str) -> Result<Fraction> {
    let help = "a link is two names and perhaps a chance, such as 0.9, 9/10 or 90%; put a name with spaces in quotes";
    let number = number(text).ok_or_else(|| Error::bad_input(format!("`{text}` is not a chance")).with_help(help))?;
    let is_bare = !text.contains('%');
    checked(if is_bare { number / Fraction::from(headings::parts_of_one(heading)) } else { number }).map_err(|error| {
        let percent = format!("write it like 0.9, 9/10 or 90%; for percentages, head the column `{heading} %`");
        if is_bare && !heading.is_empty() && !is_percent(heading) { error.with_help(percent) } else { error }
    })
}

fn availability(row: &Row, table: &Table, columns: [usize; 2]) -> Result<Option<Fraction>> {
    if columns.iter().all(|&column| row.cell(column).is_none()) {
        return Ok(None);
    }
    let [up, down] = columns.map(|column| {
        let heading = &table.headings[column];
        let text = row.cell(column).ok_or_else(|| Error::bad_input(format!("`{heading}` is empty here")))?;
        if may_mark_thousands(text, table, columns) {
            return Err(Error::bad_input(format!("the mark in `{text}` could stand for thousands or for decimals"))
                .with_help("write thousands with no mark, and decimals with more or fewer than three places"));
        }
        let time = number(text).filter(|time| !time.is_negative() && !text.contains('%'));
        let time = time.ok_or_else(|| {
            Error::bad_input(format!("`{text}` is not a time"))
                .with_help("write a number, and its unit in the heading, as in `mttr (hours)`")
        })?;
        Ok(time * Fraction::from(headings::seconds(heading).unwrap_or(1)))
    });
    let (up, down) = (up?, down?);
    let cycle = Some(&up + down).filter(|cycle| !cycle.is_zero());
    Ok(Some(up / cycle.ok_or_else(|| Error::bad_input("the times up and down are both 0"))?))
}

/// A program writes a point, and no 0 at the end. So `4.125` passes, unless other times have commas.
fn may_mark_thousands(text: &str, table: &Table, columns: [usize; 2]) -> bool {
    let Some((whole, rest)) = text.split_once([',', '.']) else { return false };
    let has_commas = || columns.iter().flat_map(|&column| table.values(column)).any(|time| time.contains(','));
    rest.len() == 3
        && (1..=3).contains(&whole.len())
        && !whole.starts_with('0')
        && (rest.ends_with('0') || has_commas())
}
