//! For people: aligned columns under a caption, and hints below them.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::columns::{Column, Role};
use super::fit::{GAP, Sheet};
use super::heat;
use super::hints::hints;
use super::layout::{self, Medium, Panel};
use crate::report::text::{harmless, width, wrap};
use crate::report::{Options, Question, Report};

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn write(report: &Report, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page { out, options };
    let (panels, mut left_out) = (layout::panels(report, options, Medium::Table), false);
    for (index, panel) in panels.iter().enumerate() {
        if index > 0 && !panel.is_summary() {
            writeln!(page.out)?;
        }
        page.caption(panel)?;
        let sheet = Sheet::new(panel, options);
        page.sheet(&sheet)?;
        left_out |= sheet.left_out;
    }
    for question in report.questions.iter().filter(|question| !question.steps.is_empty()) {
        page.steps(question, report.questions.len() == 1)?;
    }

    match hints(&panels, report.trials, left_out, options).join(" ") {
        hints if hints.is_empty() => Ok(()),
        hints => page.prose(DIM, "", &hints),
    }
}

struct Page<'a> {
    out: &'a mut dyn Write,
    options: &'a Options,
}

impl Page<'_> {
    /// Wrapped text, whose later lines are indented past `lead`.
    fn prose(&mut self, style: Style, lead: &str, text: &str) -> io::Result<()> {
        let (text, indent) = (harmless(text), width(lead));
        for (index, line) in wrap(&text, self.options.width.saturating_sub(indent)).into_iter().enumerate() {
            writeln!(self.out, "{:indent$}{}", if index == 0 { lead } else { "" }, self.options.paint(style, line))?;
        }
        Ok(())
    }

    fn caption(&mut self, panel: &Panel) -> io::Result<()> {
        for question in &panel.questions {
            self.prose(BOLD, "", &question.title())?;
            for remark in question.remarks(self.options.notes) {
                self.prose(DIM, "  ", &remark)?;
            }
            heat::write(question, self.options, self.out)?;
        }
        panel.legend().map_or(Ok(()), |legend| self.prose(PLAIN, "", &legend))
    }

    fn steps(&mut self, question: &Question, alone: bool) -> io::Result<()> {
        writeln!(self.out)?;
        self.prose(BOLD, "", &if alone { "Derivation".into() } else { format!("Derivation of {}", question.name()) })?;
        for (step, number) in question.steps.iter().zip(1..) {
            self.prose(PLAIN, &format!("{number:>2}. "), &step.text)?;
            for line in step.equation.iter().flat_map(|equation| equation.lines()) {
                writeln!(self.out, "      {}", self.options.paint(AnsiColor::Cyan.on_default(), &harmless(line)))?;
            }
        }
        Ok(())
    }

    fn sheet(&mut self, sheet: &Sheet) -> io::Result<()> {
        if !sheet.key.is_empty() {
            writeln!(self.out)?;
        }
        for (letter, heading) in &sheet.key {
            self.prose(PLAIN, &format!("{letter}: "), heading)?;
        }
        sheet.blocks().iter().try_for_each(|block| self.block(block))
    }

    fn block(&mut self, columns: &[&Column]) -> io::Result<()> {
        let widths: Vec<usize> = columns.iter().map(|column| column.width()).collect();
        writeln!(self.out, "\n{}", self.line(columns, &widths, |column| (BOLD, &column.heading)))?;
        let values = || columns.iter().filter(|column| !matches!(column.role, Role::Name | Role::Key));
        let rows = 0..columns.first().map_or(0, |column| column.texts.len());
        for row in rows.filter(|&row| values().any(|column| !column.texts[row].is_empty())) {
            for line in 0..columns.iter().map(|column| column.texts[row].lines().count()).max().unwrap_or(0) {
                let text = self.line(columns, &widths, |column| {
                    (style(column, row), column.texts[row].lines().nth(line).unwrap_or(""))
                });
                writeln!(self.out, "{text}")?;
            }
        }
        Ok(())
    }

    fn line(&self, columns: &[&Column], widths: &[usize], pick: impl Fn(&Column) -> (Style, &str)) -> String {
        let mut line = String::new();
        for (column, room) in columns.iter().zip(widths) {
            let (style, text) = pick(column);
            let padding = room - width(text);
            let before = if column.flush_right { padding } else { 0 };
            line.extend([" ".repeat(before), self.options.paint(style, text), " ".repeat(padding - before + GAP)]);
        }
        line.truncate(line.trim_end_matches(' ').len());
        line
    }
}

fn style(column: &Column, row: usize) -> Style {
    match column.role {
        Role::Exact => DIM,
        Role::Bar => AnsiColor::Cyan.on_default(),
        Role::Verdict if column.texts[row] == "yes" => AnsiColor::Green.on_default(),
        Role::Verdict if column.texts[row] == "no" => AnsiColor::Red.on_default().bold(),
        Role::Verdict => AnsiColor::Yellow.on_default(),
        _ => PLAIN,
    }
}
