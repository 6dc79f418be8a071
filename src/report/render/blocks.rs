//! A report as a run of titles, tables and hints, which Markdown and HTML only have to mark up.

use super::columns::{Column, Role};
use super::hints::hints;
use super::layout::{self, Medium};
use crate::report::{Options, Report};

pub enum Block {
    /// A question, and how it was read or where it holds.
    Title {
        text: String,
        remarks: Vec<String>,
    },
    /// With the numbers of the rows that have a value.
    Table {
        columns: Vec<Column>,
        rows: Vec<usize>,
    },
    Hint(String),
}

pub fn blocks(report: &Report, options: &Options) -> Vec<Block> {
    let panels = layout::panels(report, options, Medium::Table);
    let (mut blocks, mut is_cut) = (Vec::new(), false);
    for panel in &panels {
        for question in &panel.questions {
            blocks.push(Block::Title { text: question.title(), remarks: question.remarks(true) });
        }
        blocks.extend(panel.legend().map(Block::Hint));
        let columns = Vec::from_iter(panel.columns(options).into_iter().map(|(column, _)| column));
        is_cut |= columns.iter().any(Column::leaves_out);
        let has_value = |row: &usize| {
            columns.iter().any(|it| !matches!(it.role, Role::Name | Role::Key) && !it.texts[*row].is_empty())
        };
        let rows = (0..columns.first().map_or(0, |column| column.texts.len())).filter(has_value).collect();
        blocks.push(Block::Table { columns, rows });
    }
    blocks.extend(hints(&panels, report.trials, is_cut, options).into_iter().map(Block::Hint));
    blocks
}
