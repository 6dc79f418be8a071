//! Lists and tables of known values.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::{Deref, Range};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Face, Members, gather};
use crate::exact::Ratio;
use crate::support::error::{Error, Result};
use crate::support::suggestions::nearest;

/// Recursion could nest lists without end.
const DEEPEST: u8 = 50;

/// It is hashed once, since a long list is often a part of what work is remembered by.
#[derive(Clone, Debug)]
pub struct List {
    members: Arc<[Face]>,
    hash: u32,
    depth: u8,
}

impl List {
    pub fn new(members: impl Into<Arc<[Face]>>) -> Result<List> {
        fn depth(faces: &[Face]) -> u8 {
            let of = |face: &Face| match face {
                Face::List(list) | Face::Table(list) => list.depth,
                Face::Tuple(parts) => depth(parts),
                _ => 0,
            };
            faces.iter().map(of).max().unwrap_or(0)
        }
        let members = members.into();
        match depth(&members) + 1 {
            DEEPEST.. => Err(Error::limit(format!("lists nest more than {DEEPEST} deep here"))),
            depth => Ok(List { hash: FxBuildHasher.hash_one(&members) as u32, members, depth }),
        }
    }
}

impl Deref for List {
    type Target = [Face];
    fn deref(&self) -> &[Face] {
        &self.members
    }
}

impl PartialEq for List {
    fn eq(&self, other: &List) -> bool {
        self.hash == other.hash && (Arc::ptr_eq(&self.members, &other.members) || self.members == other.members)
    }
}

impl Eq for List {}

impl Hash for List {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

impl Ord for List {
    fn cmp(&self, other: &List) -> Ordering {
        self.members.cmp(&other.members)
    }
}

impl PartialOrd for List {
    fn partial_cmp(&self, other: &List) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Where the member at this position is, among so many.
pub fn offset(position: &Face, length: usize) -> Result<usize> {
    if matches!(position, Face::Label(_)) {
        return Err(Error::bad_input(format!("a list has positions, and {position} is none"))
            .with_help(format!("a table has keys, as in `[{position}: 1]`")));
    }
    let number = position.plain_number()?;
    match number.as_i64() {
        Some(position @ 1..) if position as u64 <= length as u64 => Ok(position as usize - 1),
        _ if !number.is_whole() => {
            Err(Error::bad_input(format!("a position is a whole number, but this can be {number}")))
        }
        _ if number < Ratio::ONE => Err(Error::bad_input(format!("positions count from 1, but this can be {number}"))
            .with_help("the first member of `x` is `x[1]`, and the last `x[size(x)]`")),
        _ => Err(Error::bad_input(format!("this can be position {number}, but there are only {length} members"))),
    }
}

/// Where the members from one position to another are, among so many.
pub fn offsets(first: &Face, last: &Face, length: usize) -> Result<Range<usize>> {
    if last.plain_number()? < first.plain_number()? {
        return Ok(0..0);
    }
    Ok(offset(first, length)?..offset(last, length)? + 1)
}

impl Face {
    pub fn list(members: impl Into<Arc<[Face]>>) -> Result<Face> {
        List::new(members).map(Face::List)
    }

    /// Of pairs.
    pub fn table(pairs: &[Face]) -> Result<Face> {
        let (table, mut keys) = (Face::Table(List::new(pairs)?), FxHashSet::default());
        for (key, _) in table.entries()? {
            key.check_comparable()?;
            if !keys.insert(key.plain()) {
                return Err(Error::bad_input(format!("the key {key} stands twice in this table")));
            }
        }
        Ok(table)
    }

    /// Those of a list or a tuple.
    pub fn in_order(&self) -> Result<&[Face]> {
        match self {
            Face::List(list) => Ok(list),
            Face::Tuple(parts) => Ok(parts),
            _ => Err(Error::bad_input(format!("a list is needed here, not {self}"))),
        }
    }

    /// The keys of a table or the positions of a list, with their values.
    pub fn entries(&self) -> Result<Vec<(Face, &Face)>> {
        Ok(match self {
            Face::Table(pairs) => pairs.iter().map(pair).map(|(key, value)| (key.clone(), value)).collect(),
            _ => (1u64..).map(|position| Face::Number(position.into())).zip(self.in_order()?).collect(),
        })
    }

    /// The member at a position, or the value for a key.
    pub fn at(&self, key: &Face) -> Result<&Face> {
        let Face::Table(pairs) = self else {
            return self.in_order().and_then(|members| Ok(&members[offset(key, members.len())?]));
        };
        key.check_comparable()?;
        let wanted = key.plain();
        if let Some((_, value)) = pairs.iter().map(pair).find(|(own, _)| own.plain() == wanted) {
            return Ok(value);
        }
        let keys = Vec::from_iter(pairs.iter().map(|it| pair(it).0.clone()));
        let labels = keys.iter().filter_map(|key| if let Face::Label(label) = key { Some(&**label) } else { None });
        let help = match key {
            Face::Label(label) if let Some(near) = nearest(label, labels) => format!("did you mean {near:?}?"),
            _ => format!("its keys are {}", Face::list(keys)?),
        };
        Err(Error::bad_input(format!("this table has no key {key}")).with_help(help))
    }

    /// The lengths of the cycles of a permutation.
    pub fn cycles(&self) -> Result<Members> {
        let members = self.in_order()?;
        let no_permutation = || {
            Error::bad_input(format!("{self} is no permutation of 1 to {}, so it has no cycles", members.len()))
                .with_help("`shuffle(1..n)` is one")
        };
        let (mut seen, mut lengths) = (vec![false; members.len()], Vec::new());
        for start in 0..members.len() {
            let (mut place, mut length) = (start, 0u64);
            while !std::mem::replace(&mut seen[place], true) {
                members[place].check_comparable()?;
                (place, length) = (offset(&members[place], members.len()).map_err(|_| no_permutation())?, length + 1);
            }
            if place != start {
                return Err(no_permutation());
            }
            lengths.push((Face::Number(length.into()), u64::from(length > 0)));
        }
        Ok(gather(lengths))
    }

    /// Insists that each row holds the chances of the next states.
    pub fn check_matrix(&self) -> Result<()> {
        const EXAMPLE: &str = "a step is the name of a recipe, or a matrix such as `[[0.9, 0.1], [0.5, 0.5]]`";
        let has_entries = |face: &Face| matches!(face, Face::List(it) | Face::Table(it) if !it.is_empty());
        let rows = if has_entries(self) { self.entries()? } else { Vec::new() };
        if rows.is_empty() || !rows.iter().all(|row| has_entries(row.1)) {
            return Err(Error::bad_input(format!("{self} is no matrix of chances")).with_help(EXAMPLE));
        }
        let states = FxHashSet::from_iter(rows.iter().map(|row| row.0.plain()));
        for (state, row) in &rows {
            let refuse = |fault: String| Err(Error::bad_input(format!("row {state} of this matrix {fault}")));
            let (entries, mut sum) = (row.entries()?, Ratio::ZERO);
            if matches!(row, Face::List(_)) && entries.len() != rows.len() {
                return refuse(format!("has a length of {}, but there are {} rows", entries.len(), rows.len()));
            }
            for (next, chance) in entries {
                let chance = chance.number()?;
                if !states.contains(&next.plain()) {
                    return refuse(format!("leads to {next}, which has no row"));
                } else if chance.is_number() && chance.is_negative() {
                    return refuse(format!("has the negative chance {chance}"));
                }
                sum += chance;
            }
            match sum.as_fraction() {
                _ if sum == Ratio::ONE => {}
                Some(sum) => {
                    let decimal = sum.significant(12);
                    let is_exact = decimal.parse().ok().as_ref() == Some(&sum);
                    let decimal = if decimal.contains('.') && !decimal.contains('e') {
                        decimal.trim_end_matches('0').trim_end_matches('.')
                    } else {
                        &decimal
                    };
                    let sum = if is_exact { decimal.into() } else { sum.to_string() };
                    let column = |row: &(Face, &Face)| row.1.at(state).and_then(Face::number).unwrap_or_default();
                    let help = if rows.iter().map(column).sum::<Ratio>() == Ratio::ONE { COLUMNS } else { ROWS };
                    return refuse(format!("adds up to {sum}, and not to 1")).map_err(|error| error.with_help(help));
                }
                None => return refuse("does not add up to 1 for every value of its symbols".into()),
            }
        }
        Ok(())
    }
}

const ROWS: &str = "each row holds the chances of going on from one state; write a third as `1/3`";
const COLUMNS: &str =
    "its column does, so swap the rows and the columns: a row holds the chances of going on from one state";

/// A table's key and value.
pub(super) fn pair(entry: &Face) -> (&Face, &Face) {
    match entry {
        Face::Tuple(pair) => (&pair[0], &pair[1]),
        _ => unreachable!("a table is made of pairs"),
    }
}
