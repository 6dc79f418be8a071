//! For papers and slides, with nothing but amsmath. A lone answer is bare mathematics; anything more is in tables.

use std::io::{self, Write};

use super::layout::{self, Medium};
use super::{tabular, tex};
use crate::Exact;
use crate::report::text::harmless;
use crate::report::{Options, Question, Report, Value};

/// TeX breaks no display, so equations that are wider or more than this are set as paragraphs.
const DISPLAY_POINTS: usize = 300;
const DISPLAY_LINES: usize = 16;

pub fn write(report: &Report, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    if let [question @ Question { cells, .. }] = &report.questions[..]
        && let [cell] = &cells[..]
        && cell.estimate.is_none()
        && let Some(mathematics) = mathematics(&cell.value)
    {
        let caveat = cell.caveat.as_ref().map_or("", |_| " \\quad \\text{(not proved)}");
        if let Some(caveat) = &cell.caveat {
            writeln!(out, "% {}", harmless(caveat))?;
        }
        let provisos = Vec::from_iter(cell.restriction().into_iter().chain(question.provisos(true)));
        let provisos = provisos.iter().map(|proviso| format!(" \\quad \\text{{({})}}", tex::text(proviso)));
        let mathematics = mathematics + caveat + &String::from_iter(provisos);
        return if question.steps.is_empty() {
            writeln!(out, "{mathematics}")
        } else {
            steps(question, out).and_then(|()| writeln!(out, "\\[ {mathematics} \\]"))
        };
    }
    for (index, panel) in layout::panels(report, options, Medium::Table).iter().enumerate() {
        if index > 0 {
            writeln!(out, "\n\\medskip")?;
        }
        for question in &panel.questions {
            if let provisos @ [_, ..] = &question.provisos(true)[..] {
                writeln!(out, "\\noindent{{}}{}: {}.\n", tex::text(question.name()), tex::text(&provisos.join("; ")))?;
            }
        }
        if let Some(legend) = panel.legend() {
            writeln!(out, "\\noindent {legend}\n")?;
        }
        tabular::write(panel, options, out)?;
        for question in panel.questions.iter().filter(|it| it.is_guessed() || is_restricted(it)) {
            writeln!(out, "\n{}: {}.", tex::text(question.name()), tex::text(&question.claims().join("; ")))?;
        }
    }
    report.questions.iter().try_for_each(|question| steps(question, out))
}

fn is_restricted(question: &Question) -> bool {
    question.cells.iter().any(|cell| cell.restriction().is_some())
}

fn mathematics(value: &Value) -> Option<String> {
    match value {
        Value::Chance(number) | Value::Number(number) => Some(Exact::Fraction(number.clone()).latex()),
        Value::Formula(formula) => Some(tex::mathematics(&formula.latex())),
        Value::Polynomial(polynomial) => Some(polynomial.latex()),
        Value::Approximate(text) => Some(format!("\\approx {text}")),
        Value::EnclosedChance(it) | Value::EnclosedNumber(it) => Some(format!("\\approx {}", it.decimal(u32::MAX))),
        Value::Text(text) => Some(format!("\\text{{{}}}", tex::text(text))),
        Value::Distribution(_) | Value::Unknown | Value::UnknownNumber => None,
    }
}

fn steps(question: &Question, out: &mut dyn Write) -> io::Result<()> {
    if question.steps.is_empty() {
        return Ok(());
    }
    writeln!(out, "\\begin{{enumerate}}")?;
    for step in &question.steps {
        writeln!(out, "\\item{{}} {}", tex::text(&step.text))?;
        let is_wide =
            step.equation.iter().flat_map(|all| all.lines()).any(|line| tabular::points(line) > DISPLAY_POINTS);
        if is_wide || step.latex.len() > DISPLAY_LINES {
            for line in &step.latex {
                writeln!(out, "  \\begin{{flushleft}} $\\displaystyle {}$ \\end{{flushleft}}", tex::mathematics(line))?;
            }
        } else if let Some(latex) = step.gathered() {
            writeln!(out, "  \\[ {} \\]", tex::mathematics(&latex))?;
        }
    }
    writeln!(out, "\\end{{enumerate}}")
}
