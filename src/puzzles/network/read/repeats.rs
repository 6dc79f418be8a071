//! What seems to be listed twice: a name in two spellings, or every link in both directions.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::super::Network;
use super::Repeats;
use super::table::Table;
use crate::exact::{Fraction, Map};
use crate::support::error::{Error, Result};
use crate::support::hint::{Advice, Remedy};

fn ways(merged: &str, kept: &str) -> Advice {
    Advice::naming(&format!("{merged} with {{}}, or {kept} with {{}}"), &[Remedy::MergeRepeats, Remedy::KeepRepeats])
}

/// A name without what people spell either way: capitals, accents, and signs between its words. `1.0` is `1`.
fn folded(name: &str) -> String {
    let whole = name.strip_suffix(".0").unwrap_or(name);
    if let Ok(number) = whole.parse::<i64>() {
        return number.to_string();
    }
    let (mut folded, mut is_parted) = (String::new(), false);
    for character in name.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase) {
        if " _-.".contains(character) {
            is_parted = true;
            continue;
        }
        // `R1-12` and `R11-2` are two routers.
        if std::mem::take(&mut is_parted) && character.is_numeric() && folded.ends_with(char::is_numeric) {
            folded.push(' ');
        }
        folded.push(character);
    }
    // `A-` is not `A`.
    if is_parted && !name.ends_with('.') { name.into() } else { folded }
}

/// Gives each name its first spelling if they are to be merged, and returns the other spellings with that one.
pub fn spellings(links: &mut Table, repeats: Option<Repeats>) -> Result<Vec<(String, String)>> {
    let (mut firsts, mut others) = (Map::<String, String>::default(), Vec::new());
    for row in links.rows.iter_mut().filter(|_| repeats != Some(Repeats::Keep)) {
        for end in 0..row.names.len() {
            let name = &row.names[end];
            let first = firsts.entry(folded(name)).or_insert_with(|| name.clone());
            if first != name && repeats.is_none() {
                let error = Error::bad_input(format!("`{first}` and `{name}` could be one node or two"));
                return Err(row.blamed(error.with_help(ways("spell them alike, or make them one", "keep them apart"))));
            } else if first != name {
                others.push((std::mem::replace(&mut row.names[end], first.clone()), first.clone()));
            }
        }
    }
    Ok(others)
}

/// Tools that list each node's neighbours write every link twice. As parallel links those would seem too reliable.
pub fn directions(network: &mut Network, rows: &Table, repeats: Option<Repeats>) -> Result<()> {
    let mut chances = Map::<[usize; 2], Vec<&Option<Fraction>>>::default();
    for (ends, chance) in network.links.iter().filter(|([a, b], _)| a != b) {
        chances.entry(*ends).or_default().push(chance);
    }
    chances.values_mut().for_each(|chances| chances.sort_unstable());
    let back = |[a, b]: [usize; 2]| chances.get(&[b, a]);
    let Some(last) = network.links.iter().rposition(|([a, b], _)| a != b) else { return Ok(()) };
    let is_doubled = chances.keys().all(|&ends| back(ends).is_some());
    match repeats {
        None if is_doubled => {
            let error =
                Error::bad_input("every link is listed in both directions, and each pair could be one link or two");
            Err(rows.rows[last]
                .blamed(error.with_help(ways("take each pair as one link", "as two that fail independently"))))
        }
        Some(Repeats::Merge) => {
            let differs = |([a, b], _): &([usize; 2], _)| {
                a != b && back([*a, *b]).is_some_and(|back| *back != chances[&[*a, *b]])
            };
            if let Some(link) = network.links.iter().position(differs) {
                let error = Error::bad_input(
                    "this link is listed otherwise in the other direction, so the two are not one link",
                );
                return Err(rows.rows[link]
                    .blamed(error.with_help("give both directions the same chance, or list the link once")));
            }
            let is_first = |&[a, b]: &[usize; 2]| {
                a == b || chances.get_index_of(&[b, a]).is_none_or(|it| Some(it) > chances.get_index_of(&[a, b]))
            };
            let kept = Vec::from_iter(network.links.iter().filter(|link| is_first(&link.0)).cloned());
            network.links = kept;
            Ok(())
        }
        _ => Ok(()),
    }
}
