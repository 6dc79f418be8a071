//! A panel as LaTeX tables, each small enough for a page of the `article` class.

use std::io::{self, Write};

use super::columns::{Column, Role};
use super::hints::{bounds_hint, fractions_hint, rows_hint};
use super::layout::{Panel, Series};
use super::tex;
use crate::report::text::harmless;
use crate::report::{Options, Value};
use crate::{Exact, Fraction};

/// Widths are in points. This is the text's, less a paragraph's indent.
const PAGE: usize = 330;
const GAP: usize = 12;
/// A row's name or a heading that is wider is broken into lines.
const NAME: usize = 110;
/// A page has room for 39 rows of fractions.
const LINES: usize = 36;

/// A heading or an entry, with a generous guess at the room that it takes.
#[derive(Default)]
struct Piece {
    latex: String,
    width: usize,
    lines: usize,
}

/// A column, from its heading down.
struct Strip {
    align: char,
    pieces: Vec<Piece>,
    /// With the gap beside it.
    width: usize,
}

pub fn write(panel: &Panel, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let stubs: Vec<Strip> = panel.stubs.iter().map(|stub| Strip::of_text(&stub.column(), NAME)).collect();
    let room = PAGE.saturating_sub(span(&stubs)).max(NAME);
    let mut left_out = false;
    let mut blocks: Vec<Vec<Strip>> = Vec::new();
    for series in &panel.series {
        let strips = strips(series, panel, options, room, &mut left_out);
        // A series stays together unless it is too wide even alone.
        let mut needed = span(&strips);
        for strip in strips {
            let width = strip.width;
            match blocks.last_mut().filter(|block| span(block) + needed.max(width) <= room) {
                Some(block) => block.push(strip),
                None => blocks.push(vec![strip]),
            }
            needed = 0;
        }
    }

    for question in &panel.questions {
        writeln!(out, "% {}", harmless(&question.text))?;
    }
    if let Some(hint) = rows_hint(std::slice::from_ref(panel), options).filter(|_| panel.range_width.is_some()) {
        writeln!(out, "% {hint}")?;
    }
    if let Some(hint) = bounds_hint(std::slice::from_ref(panel)) {
        writeln!(out, "% {hint}")?;
    }
    if left_out {
        writeln!(out, "% {}", fractions_hint(options))?;
    }
    let mut before = "";
    for block in &blocks {
        let strips: Vec<&Strip> = stubs.iter().chain(block).collect();
        // Fractions would touch those of the next row.
        let has_fractions = block.iter().flat_map(|strip| &strip.pieces).any(|piece| piece.latex.contains("\\frac"));
        let end = if has_fractions { "\\\\[2pt]" } else { "\\\\" };
        for rows in pages(&strips, stubs.len()) {
            writeln!(out, "{before}\\begin{{tabular}}{{{}}}", strips.iter().map(|it| it.align).collect::<String>())?;
            let line = |row: usize| strips.iter().map(|it| &*it.pieces[row].latex).collect::<Vec<_>>().join(" & ");
            writeln!(out, "{} \\\\ \\hline", line(0))?;
            for row in rows {
                writeln!(out, "{} {end}", line(row))?;
            }
            writeln!(out, "\\end{{tabular}}")?;
            before = "\n\\medskip\n";
        }
    }
    Ok(())
}

/// The decimals or formulas, the fractions, and then the estimates and details.
fn strips(series: &Series, panel: &Panel, options: &Options, room: usize, left_out: &mut bool) -> Vec<Strip> {
    let notation = panel.notation(options);
    let values = || series.entries.iter().map(|entry| entry.as_ref().map(|entry| &entry.value));
    let mut strips = Vec::new();
    if let Some(column) = series.values(notation) {
        let piece = |(text, value): (&String, Option<&Value>)| match value {
            Some(Value::Formula(formula)) => Piece::of_formula(&formula.latex(), text, room - GAP),
            Some(Value::Polynomial(polynomial)) => Piece::of_formula(&polynomial.latex(), text, room - GAP),
            _ => Piece::new(tex::text(text), points(text), room - GAP),
        };
        strips.push(Strip::new(&column, column.texts.iter().zip(values()).map(piece).collect()));
    }
    if let Some(column) = series.fractions(|_| String::new()).filter(|_| !panel.is_grid_of_pairs) {
        let room = if options.exact { usize::MAX } else { room.saturating_sub(span(&strips) + GAP) };
        let mut any_fits = false;
        let piece = |value: Option<&Value>| {
            let Some(fraction) = value.and_then(Value::fraction) else { return Piece::default() };
            let piece = Piece::of_fraction(fraction, room);
            any_fits |= piece.is_some();
            *left_out |= piece.is_none();
            piece.unwrap_or(Piece { latex: "\\dots".into(), width: 15, lines: 1 })
        };
        let strip = Strip::new(&column, values().map(piece).collect());
        if any_fits {
            strips.push(strip);
        }
    }
    strips.extend(series.extras(notation, panel).iter().map(|column| Strip::of_text(column, room - GAP)));
    strips
}

/// The rows that have anything beside their `stubs`, cut where a page is full.
fn pages(strips: &[&Strip], stubs: usize) -> Vec<Vec<usize>> {
    let is_filled = |&row: &usize| strips[stubs..].iter().any(|strip| !strip.pieces[row].latex.is_empty());
    let lines = |row: usize| strips.iter().map(|strip| strip.pieces[row].lines).max().unwrap_or(1);
    let (mut pages, mut used) = (Vec::<Vec<usize>>::new(), 0);
    for row in (1..strips[0].pieces.len()).filter(is_filled) {
        used += lines(row);
        match pages.last_mut().filter(|_| used <= LINES) {
            Some(page) => page.push(row),
            None => {
                pages.push(vec![row]);
                used = lines(0) + lines(row);
            }
        }
    }
    pages
}

impl Piece {
    /// It is broken into lines if it is wider than `room`.
    fn new(latex: String, width: usize, room: usize) -> Piece {
        if width <= room {
            return Piece { latex, width, lines: 1 };
        }
        let latex = format!("\\parbox[t]{{{room}pt}}{{\\raggedright {latex}\\strut}}");
        Piece { latex, width: room, lines: width.div_ceil(room) + 1 }
    }

    fn of_formula(latex: &str, text: &str, room: usize) -> Piece {
        let piece = Piece::new(format!("${}$", tex::mathematics(latex)), points(text), room);
        Piece { lines: piece.lines.max(2), ..piece }
    }

    /// `None` if it is wider than `room`. Its digits are counted from its bits, since a huge one is slow to write.
    fn of_fraction(fraction: &Fraction, room: usize) -> Option<Piece> {
        let digits = (fraction.numerator().bits().max(fraction.denominator().bits()) * 31 / 100 + 1) as usize;
        let width = 10 + digits * if fraction.is_integer() { 5 } else { 4 };
        (width <= room).then(|| Piece {
            latex: format!("${}$", Exact::Fraction(fraction.clone()).latex()),
            width,
            lines: 1,
        })
    }
}

impl Strip {
    fn new(column: &Column, mut pieces: Vec<Piece>) -> Strip {
        let widest = pieces.iter().map(|piece| piece.width).max().unwrap_or(0);
        pieces.insert(0, Piece::new(tex::text(&column.heading), points(&column.heading), widest.max(NAME)));
        let align = match column {
            Column { role: Role::Exact, .. } => 'c',
            Column { flush_right: true, .. } => 'r',
            _ => 'l',
        };
        Strip { align, width: widest.max(pieces[0].width) + GAP, pieces }
    }

    fn of_text(column: &Column, room: usize) -> Strip {
        Strip::new(column, column.texts.iter().map(|text| Piece::new(tex::text(text), points(text), room)).collect())
    }
}

fn span(strips: &[Strip]) -> usize {
    strips.iter().map(|strip| strip.width).sum()
}

/// About how wide `text` is at 10 points.
pub fn points(text: &str) -> usize {
    let of = |c: char| match c {
        ' ' | '.' | ',' | 'f' | 'i' | 'j' | 'l' => 3,
        'r' | 's' | 't' | '(' | ')' => 4,
        'b' | 'd' | 'h' | 'n' | 'p' | 'u' => 6,
        'm' | 'w' => 8,
        '0'..='9' | 'a'..='z' => 5,
        ..='\u{3ff}' => 8,
        _ => 12,
    };
    text.chars().map(of).sum()
}
