//! The colours of heat maps, and their key.

use super::svg::Svg;
use crate::report::render::heat::short;

/// From light to dark, so that it reads the same in grey.
const RAMP: [[f64; 3]; 4] = [[255.0, 250.0, 215.0], [150.0, 210.0, 185.0], [45.0, 140.0, 190.0], [15.0, 35.0, 100.0]];
const KEY_STEPS: u32 = 40;
pub const KEY_WIDTH: f64 = 280.0;

pub fn colour(share: f64) -> String {
    let along = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
    let stop = (along as usize).min(RAMP.len() - 2);
    let [red, green, blue] = [0, 1, 2]
        .map(|part| (RAMP[stop][part] + (RAMP[stop + 1][part] - RAMP[stop][part]) * (along - stop as f64)) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// How a figure is written on a colour.
pub fn ink(is_dark: bool) -> &'static str {
    if is_dark { r#" font-size="11" fill="white""# } else { r#" font-size="11""# }
}

/// Its colours start at the share `palest`.
pub fn key((left, top): (f64, f64), palest: f64, greatest: f64, svg: &mut Svg) {
    for step in 0..KEY_STEPS {
        let share = f64::from(step) / f64::from(KEY_STEPS);
        svg.rectangle(
            (left + share * KEY_WIDTH, top),
            (KEY_WIDTH / f64::from(KEY_STEPS) + 0.5, 12.0),
            &colour(palest + (1.0 - palest) * share),
        );
    }
    svg.text((left, top + 28.0), "start", "", "0");
    svg.text((left + KEY_WIDTH, top + 28.0), "end", "", &short(greatest));
}
