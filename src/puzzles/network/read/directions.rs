//! The columns that say which links are one-way.

use super::headings::bare;
use super::rows::ARROWS;
use super::table::Table;
use crate::support::error::{Error, Result};

/// Under such a heading, whether a yes means one-way.
fn asks(heading: &str) -> Option<bool> {
    match heading.strip_prefix("is").unwrap_or(heading) {
        "directed" | "oneway" | "unidirectional" => Some(true),
        "undirected" | "twoway" | "bidirectional" => Some(false),
        _ => None,
    }
}

fn leads_back(cell: &str) -> bool {
    ["<-", "←"].contains(&cell) || ["backward", "reverse"].contains(&bare(cell).as_str())
}

/// `None` if the cell does not say.
fn is_one_way(cell: &str, yes: Option<bool>) -> Option<bool> {
    let word = if cell.starts_with(char::is_alphabetic) { bare(cell) } else { cell.into() };
    match word.as_str() {
        "directed" | "oneway" | "unidirectional" | "forward" => Some(true),
        _ if leads_back(cell) => Some(true),
        _ if let Some(arrow) = ARROWS.iter().find(|arrow| arrow.0 == word) => Some(arrow.1),
        "undirected" | "twoway" | "bidirectional" | "mutual" | "both" => Some(false),
        "true" | "t" | "yes" | "y" | "1" | "1.0" => yes,
        "false" | "f" | "no" | "n" | "0" | "0.0" => yes.map(|yes| !yes),
        _ => None,
    }
}

/// Moves what such columns say into the rows, and describes each one. Where the user has said which links are one-way,
/// the cells need not be understood.
pub fn take(links: &mut Table, is_overridden: bool) -> Result<Vec<String>> {
    let mut taken = Vec::new();
    for (column, heading) in links.headings.iter().enumerate() {
        let name = bare(heading);
        let yes = asks(&name);
        // Gephi's `Type` is the direction, but other tools have the kind of cable there.
        let says = links.values(column).any(|cell| is_one_way(cell, None) == Some(true));
        let is_headed = ["direction", "dir"].contains(&name.as_str()) && links.values(column).next().is_some();
        if yes.is_none() && !says && !is_headed {
            continue;
        }
        for row in &mut links.rows {
            match row.cell(column).map_or((yes == Some(true)).then_some(false), |cell| is_one_way(cell, yes)) {
                Some(is_one_way) => row.is_one_way |= is_one_way,
                None if is_overridden => {}
                None => {
                    let cell = row.cell(column).map_or("an empty cell".into(), |cell| format!("`{cell}`"));
                    let error = Error::bad_input(format!(
                        "{cell} under \"{heading}\" does not say whether this link is one-way"
                    ));
                    return Err(row
                        .blamed(error.with_help("write `directed` or `undirected`; a link leads from its first end")));
                }
            }
            if row.cell(column).is_some_and(leads_back) {
                row.names.reverse();
            }
            row.cells.retain(|cell| cell.0 != column);
        }
        taken.extend((!is_overridden).then(|| format!("directions in \"{heading}\"")));
    }
    Ok(taken)
}
