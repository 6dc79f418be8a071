//! A distribution of pairs as a heat map.

use super::shades::{self, colour, ink};
use super::svg::{LETTER, MARGIN, Svg, WIDTH};
use crate::report::render::layout::Panel;
use crate::report::text::{clip, width};

const LONGEST_LABEL: usize = 14;

pub fn draw(panel: &Panel, svg: &mut Svg) {
    svg.heading(panel.questions[0].name(), &super::chart::captions(&panel.questions));
    let (down, across) = (&panel.stubs[0].labels, &panel.series);
    let room = |label: &String| width(&clip(label, LONGEST_LABEL)) as f64 * LETTER + 8.0;
    let (left, top) = (MARGIN + 22.0 + down.iter().map(room).fold(0.0, f64::max), svg.bottom + 36.0);
    let wide = ((WIDTH - left - MARGIN) / across.len() as f64).min(110.0);
    let high = (640.0 / down.len() as f64).min(wide).min(48.0);
    let (right, bottom) = (left + wide * across.len() as f64, top + high * down.len() as f64);
    svg.turned((MARGIN + 6.0, top.midpoint(bottom)), "middle", 90, "first");
    svg.text((left.midpoint(right), top - 26.0), "middle", "", "second");
    for (row, label) in down.iter().enumerate().step_by((16.0 / high).ceil() as usize) {
        svg.text((left - 6.0, top + (row as f64 + 0.5) * high + 4.0), "end", "", &clip(label, LONGEST_LABEL));
    }
    let widest = across.iter().map(|series| room(&series.heading)).fold(0.0, f64::max);
    let chances = || across.iter().flat_map(|series| series.entries.iter().flatten()).flat_map(|it| it.value.to_f64());
    let (greatest, gap) = (chances().fold(f64::MIN_POSITIVE, f64::max), if high < 8.0 { 0.0 } else { 1.0 });
    for (column, series) in across.iter().enumerate() {
        let x = left + column as f64 * wide;
        if column.is_multiple_of((widest / wide).ceil() as usize) {
            svg.text((x + wide / 2.0, top - 6.0), "middle", "", &clip(&series.heading, LONGEST_LABEL));
        }
        for (row, entry) in series.entries.iter().enumerate() {
            let Some(chance) = entry.as_ref().and_then(|entry| entry.value.to_f64()) else { continue };
            let (y, share) = (top + row as f64 * high, chance / greatest);
            svg.rectangle((x, y), (wide - gap, high - gap), &colour(share));
            if wide >= 42.0 && high >= 16.0 {
                let text = if chance < 0.0005 { "<0.1%".into() } else { format!("{:.1}%", 100.0 * chance) };
                svg.text((x + wide / 2.0, y + high / 2.0 + 4.0), "middle", ink(share > 0.55), &text);
            }
        }
    }
    shades::key((left, bottom + 16.0), 0.0, greatest, svg);
    svg.bottom = bottom + 44.0 + MARGIN;
}
