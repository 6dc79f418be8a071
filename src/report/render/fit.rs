//! Chooses what of a panel a line has room for: first the decimals, then the fractions, then the bars.

use std::ops::RangeInclusive;

use super::columns::{Column, LEFT_OUT, Role, if_short};
use super::layout::{Entry, Panel, Stub};
use crate::report::Options;
use crate::report::text::{clip, width};

pub const GAP: usize = 2;
const BAR: RangeInclusive<usize> = 8..=30;
const LONG_HEADING: usize = 14;

/// A panel as columns of text.
pub struct Sheet {
    width: usize,
    stubs: Vec<Column>,
    /// Columns that stay together: one group for each series, with its minor ones.
    groups: Vec<Vec<Column>>,
    /// The headings that were replaced by A, B, C...
    pub key: Vec<(char, String)>,
    /// Whether a fraction was left out.
    pub left_out: bool,
}

impl Sheet {
    pub fn new(panel: &Panel, options: &Options) -> Sheet {
        let notation = panel.notation(options);
        let mut sheet = Sheet {
            width: options.width,
            stubs: panel.stubs.iter().map(Stub::column).collect(),
            groups: Vec::new(),
            key: Vec::new(),
            left_out: false,
        };
        for series in &panel.series {
            let columns = series.values(notation).into_iter().chain(series.extras(notation, panel));
            match sheet.groups.last_mut().filter(|_| series.minor) {
                Some(group) => group.extend(columns),
                None => sheet.groups.push(columns.collect()),
            }
        }
        if let (Some(subject @ ("at least" | "at most")), [stub]) = (panel.subject, &mut sheet.stubs[..]) {
            stub.heading = subject.into();
        }
        if sheet.room(&sheet.groups).is_none() {
            sheet.shorten();
        } else if let [group] = &mut sheet.groups[..] {
            // Details say what the row is about, so they come first.
            group.sort_by_key(|column| column.role != Role::Detail);
        }
        if !panel.is_grid_of_pairs {
            sheet.add_fractions(panel, options.exact);
        }
        if panel.bars {
            sheet.add_bars(&panel.series[0].entries);
        }
        sheet
    }

    /// The columns in blocks that fit, each beside the same stubs.
    pub fn blocks(&self) -> Vec<Vec<&Column>> {
        let (mut blocks, mut rest) = (Vec::new(), &self.groups[..]);
        while !rest.is_empty() {
            let fitting = (2..=rest.len()).take_while(|&count| self.room(&rest[..count]).is_some());
            let (block, later) = rest.split_at(fitting.last().unwrap_or(1));
            blocks.push(self.stubs.iter().chain(block.iter().flatten()).collect());
            rest = later;
        }
        blocks
    }

    /// The width that these groups leave beside the stubs, if they fit.
    fn room(&self, groups: &[Vec<Column>]) -> Option<usize> {
        (self.width + GAP).checked_sub(span(self.stubs.iter().chain(groups.iter().flatten())))
    }

    /// Gives long headings letters, and clips long names.
    fn shorten(&mut self) {
        let is_long = |group: &Vec<Column>| group.first().is_some_and(|column| width(&column.heading) > LONG_HEADING);
        if (2..=26).contains(&self.groups.len()) && self.groups.iter().any(is_long) {
            for (column, letter) in self.groups.iter_mut().filter_map(|group| group.first_mut()).zip('A'..) {
                self.key.push((letter, std::mem::replace(&mut column.heading, letter.into())));
            }
        }
        let room = self.width.saturating_sub(span(self.groups.iter().flatten())).max(self.width / 3);
        for stub in self.stubs.iter_mut().filter(|stub| stub.role == Role::Name) {
            for text in &mut stub.texts {
                *text = clip(text, room).into();
            }
        }
    }

    /// Ends each group with its fractions: a lone group with most of them, or several with all, or else none.
    fn add_fractions(&mut self, panel: &Panel, however_long: bool) {
        let for_bars = if panel.bars { GAP + BAR.start() } else { 0 };
        let room =
            if however_long { usize::MAX } else { self.room(&self.groups).unwrap_or(0).saturating_sub(for_bars) };
        let write = |fraction: &_| if_short(fraction, room.saturating_sub(GAP)).unwrap_or(LEFT_OUT.into());
        let major = panel.series.iter().filter(|series| !series.minor);
        let columns: Vec<Option<Column>> = major.map(|series| series.fractions(write)).collect();
        let texts = || columns.iter().flatten().flat_map(|column| &column.texts);
        let missing = texts().filter(|text| *text == LEFT_OUT).count();
        let fits = span(columns.iter().flatten()) <= room;
        let mut values = panel.series.iter().flat_map(|series| series.entries.iter().flatten()).map(|it| &it.value);
        self.left_out =
            missing > 0 || !fits || values.any(|value| value.enclosure().is_some() && !value.is_approximate());
        if fits && (missing == 0 || columns.len() == 1 && 2 * missing <= texts().count()) {
            for (group, column) in self.groups.iter_mut().zip(columns) {
                // In a summary they belong to the mean alone.
                let place = if panel.is_summary() { group.len().min(1) } else { group.len() };
                group.splice(place..place, column);
            }
        }
    }

    fn add_bars(&mut self, entries: &[Option<Entry>]) {
        let room = self.room(&self.groups).unwrap_or(0).saturating_sub(GAP).min(*BAR.end());
        let heights: Option<Vec<f64>> = entries.iter().map(|entry| entry.as_ref()?.value.to_f64()).collect();
        let Some(heights) = heights.filter(|_| BAR.contains(&room)) else { return };
        let greatest = heights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let bar = |height: &f64| {
            let eighths = (height / greatest * (room * 8) as f64).round() as usize;
            "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
        };
        self.groups[0].push(Column::new(Role::Bar, "", false, heights.iter().map(bar)));
    }
}

/// The width of these columns, each with the gap after it.
fn span<'a>(columns: impl Iterator<Item = &'a Column>) -> usize {
    columns.map(|column| column.width() + GAP).sum()
}
