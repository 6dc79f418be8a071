//! For forums, wikis and chat: GitHub's tables, with users' text kept as text.

use std::io::{self, Write};

use super::blocks::{Block, blocks};
use super::columns::Column;
use crate::report::text::harmless;
use crate::report::{Options, Report};

pub fn write(report: &Report, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let mut paragraphs = Vec::new();
    for block in blocks(report, options) {
        match block {
            Block::Title { text, remarks } => {
                paragraphs.push(format!("**{}**", escaped(&text)));
                paragraphs.extend(remarks.iter().map(|remark| escaped(remark)));
            }
            Block::Table { columns, rows } => paragraphs.push(table(&columns, &rows)),
            Block::Hint(hint) => paragraphs.push(escaped(&hint)),
        }
    }
    writeln!(out, "{}", paragraphs.join("\n\n"))
}

fn table(columns: &[Column], rows: &[usize]) -> String {
    let line =
        |cell: &dyn Fn(&Column) -> String| format!("| {} |", Vec::from_iter(columns.iter().map(cell)).join(" | "));
    let mut lines = vec![
        line(&|column| escaped(&column.heading)),
        line(&|column| if column.flush_right { "--:" } else { "---" }.into()),
    ];
    for &row in rows {
        lines.push(line(&|column| Vec::from_iter(column.texts[row].lines().map(escaped)).join("; ")));
    }
    lines.join("\n")
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in harmless(text.trim()).chars() {
        if r"\`*_[]<>|&~$#".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
