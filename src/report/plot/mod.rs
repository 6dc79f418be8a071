//! Each panel of a report as a chart, one above the other in one SVG file.

pub mod chart;
mod draw;
mod floor;
pub mod graph;
mod pairs;
mod scale;
mod shades;
mod svg;

use crate::report::render::heat;
use crate::report::render::layout::{self, Medium};
use crate::report::{Options, Report};
use crate::{Context, Error, Remedy, Result};
use chart::Chart;
use svg::Svg;

impl Report {
    /// The text of an SVG file. Formulas are evaluated for it, within the budget of `context`.
    pub fn plot(&self, options: &Options, context: &Context) -> Result<String> {
        let mut svg = Svg::default();
        for panel in &layout::panels(self, options, Medium::Plot) {
            let maps = heat::maps(panel.questions[0]);
            if let Some(drawing) = &panel.questions[0].drawing {
                drawing.draw(panel.questions[0], &mut svg);
            }
            if panel.is_grid_of_pairs {
                pairs::draw(panel, &mut svg);
            } else if maps.is_empty() && !panel.questions[0].is_told_by_drawing() {
                for chart in &Chart::of(panel, context)? {
                    draw::chart(chart, &mut svg);
                }
            }
            for map in &maps {
                floor::draw(panel.questions[0], map, &mut svg);
            }
        }
        let nothing =
            || Error::bad_input("the answer has no numbers to plot").with_help(Remedy::Plot.advise("leave out {}"));
        svg.finish().ok_or_else(nothing)
    }
}
