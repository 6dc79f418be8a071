//! A floor plan as a heat map.

use super::shades::{self, KEY_WIDTH, colour, ink};
use super::svg::{MARGIN, Svg, WIDTH};
use crate::report::Question;
use crate::report::render::heat::Map;

pub fn draw(question: &Question, map: &Map, svg: &mut Svg) {
    svg.heading(&format!("{}, {}", question.name(), map.place), &super::chart::captions(&[question]));
    let (rows, columns) = (map.values.len() as f64, map.values.iter().map(Vec::len).max().unwrap_or(1) as f64);
    let (left, top) = (MARGIN + 26.0, svg.bottom + 16.0);
    let side = ((WIDTH - left - MARGIN) / columns).min((640.0 / rows).max(8.0)).min(56.0);
    let centre =
        |row: usize, column: usize| (left + (column as f64 + 0.5) * side, top + (row as f64 + 0.5) * side + 4.0);
    let every = (24.0 / side).ceil() as usize;
    for column in (0..columns as usize).step_by(every) {
        svg.text((centre(0, column).0, top - 6.0), "middle", "", &(column + 1).to_string());
    }
    for row in (0..rows as usize).step_by(every) {
        svg.text((left - 6.0, centre(row, 0).1), "end", "", &(row + 1).to_string());
    }

    let gap = if side < 8.0 { 0.0 } else { 1.0 };
    for (row, (places, values)) in question.floor.iter().zip(&map.values).enumerate() {
        for (column, (place, value)) in places.chars().zip(values).enumerate() {
            let share = value.map(|value| if value > 0.0 { value / map.greatest } else { 0.0 });
            let fill = share.map_or(if place == '#' { "#777" } else { "#eee" }.into(), colour);
            let corner = (left + column as f64 * side, top + row as f64 * side);
            svg.rectangle(corner, (side - gap, side - gap), &fill);
            let is_dark = share.map_or(place == '#', |share| share > 0.55);
            let style = ink(is_dark);
            match value {
                Some(value) if side >= 38.0 => {
                    let text = if *value > 0.0 && *value < 0.0005 { "<0.001".into() } else { format!("{value:.3}") };
                    svg.text(centre(row, column), "middle", style, &text);
                    if place == 'S' {
                        svg.text((corner.0 + 3.0, corner.1 + 11.0), "start", style, "S");
                    }
                }
                _ if side >= 12.0 && matches!(place, 'S' | 'E' | '#') => {
                    svg.text(centre(row, column), "middle", style, &place.to_string())
                }
                _ => {}
            }
        }
    }

    let key = top + rows * side + 16.0;
    shades::key((left, key), 0.0, map.greatest, svg);
    let named = [('S', "S: start"), ('E', "E: exit"), ('#', "#: wall"), ('_', "light grey: always free")];
    let present = named.iter().filter(|(place, _)| question.floor.iter().any(|row| row.contains(*place)));
    svg.text(
        (left + KEY_WIDTH + 24.0, key + 11.0),
        "start",
        "",
        &present.map(|place| place.1).collect::<Vec<_>>().join(", "),
    );
    svg.bottom = key + 28.0 + MARGIN;
}
