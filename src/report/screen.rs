//! A report laid out for a screen that can scroll, typeset and draw: the panels that tables and plots start from, as JSON.

use serde_json::{Value as Json, json};

use super::plot::chart::{Chart, Line, thinned};
use super::plot::graph::{Drawing, DrawnPart};
use super::render::columns::{Column, Role};
use super::render::heat;
use super::render::hints::hints;
use super::render::layout::{self, Medium, Panel, Series, Stub};
use super::{Options, Question, Report, Value};
use crate::{Bounds, Context, Result};

const MOST_STEPS: usize = 60;
/// No screen tells more points or bars apart, in one chart and in all of its lines together.
const MOST_POINTS: usize = 2000;
const MOST_LINES: usize = 50;

impl Report {
    /// The web page's view of the answers, with every figure written as tables write it. Its fields follow the page's
    /// needs, and may change: programs should read [`Format::Json`](super::Format::Json).
    pub fn screen(&self, options: &Options, context: &Context) -> Result<Json> {
        let panels = layout::panels(self, options, Medium::Table);
        let mut shown = Vec::new();
        let mut is_cut = false;
        for panel in &panels {
            let columns = panel.columns(options);
            is_cut |= columns.iter().any(|(column, _)| column.leaves_out());
            let maps = panel.questions.first().map_or(Vec::new(), |question| heat::maps(question));
            let charts = if panel.is_summary()
                || panel.is_grid_of_pairs
                || !maps.is_empty()
                || panel.questions.iter().any(|it| it.is_told_by_drawing())
            {
                Vec::new()
            } else {
                Chart::drawable(panel, context)?
            };
            shown.push(json!({
                "questions": Json::from_iter(panel.questions.iter().map(|it| question(it))),
                "subject": panel.subject,
                "columns": Json::from_iter(columns.iter().map(|(it, series)| column(it, *series, panel))),
                "charts": Json::from_iter(charts.iter().filter(|it| it.categories.len() <= MOST_POINTS && it.lines.len() <= MOST_LINES).map(chart)),
                "maps": Json::from_iter(maps.iter().map(|map| json!({ "values": map.values, "greatest": map.greatest }))),
            }));
        }
        let cells = self.questions.iter().flat_map(|question| &question.cells);
        Ok(json!({
            "panels": shown,
            "drawing": self.questions.first().and_then(|question| question.drawing.as_deref()).map(drawing),
            "hints": hints(&panels, self.trials, is_cut, options),
            "switches": {
                "view": panels.iter().any(|panel| panel.stubs.iter().any(is_of_numeric_outcomes)),
                "all": panels.iter().any(|panel| panel.folded || panel.range_width.is_some()),
                "exact": is_cut || panels.iter().any(|panel| panel.is_grid_of_pairs),
            },
            "bounds": Json::from_iter(cells.flat_map(|cell| &cell.range).map(bounds)),
        }))
    }
}

fn drawing(drawing: &Drawing) -> Json {
    let link = |(link, (ends, part)): (usize, &([usize; 2], DrawnPart))| {
        let share = part.importance.filter(|_| drawing.greatest() > 0.0).map(|it| it / drawing.greatest());
        json!({ "ends": ends, "name": part.name, "share": share, "isOneWay": part.is_one_way, "bow": drawing.bow(link) })
    };
    json!({
        "nodes": drawing.nodes,
        "places": drawing.places(),
        "terminals": drawing.terminals,
        "links": Json::from_iter(drawing.links.iter().enumerate().map(link)),
        "caption": drawing.caption(),
    })
}

fn is_of_numeric_outcomes(stub: &Stub) -> bool {
    stub.heading == "outcome" && !stub.positions.is_empty()
}

fn question(question: &Question) -> Json {
    let steps = question.steps.iter().take(MOST_STEPS).map(|step| json!({ "text": step.text, "latex": step.latex }));
    json!({
        "text": question.text,
        "label": question.label,
        "remarks": question.remarks(false),
        "steps": Json::from_iter(steps),
        "moreSteps": question.steps.len().saturating_sub(MOST_STEPS),
    })
}

fn column(column: &Column, series: Option<usize>, panel: &Panel) -> Json {
    let role = match column.role {
        Role::Name => "name",
        Role::Key => "key",
        Role::Value => "value",
        Role::Exact => "exact",
        Role::Estimate => "estimate",
        Role::Verdict => "verdict",
        Role::Detail | Role::Bar => "detail",
    };
    let values = series.map(|series| &panel.series[series]).filter(|_| column.role == Role::Value);
    let each = |read: fn(&Value) -> Option<Json>| {
        let Series { entries, .. } = values?;
        let all = Vec::from_iter(entries.iter().map(|entry| read(&entry.as_ref()?.value)));
        all.iter().any(Option::is_some).then_some(all)
    };
    let latex = |value: &Value| match value {
        Value::Formula(formula) => Some(formula.latex().into()),
        Value::Polynomial(polynomial) => Some(polynomial.latex().into()),
        _ => None,
    };
    json!({
        "role": role,
        "heading": column.heading,
        "series": series,
        "right": column.flush_right,
        "texts": column.texts,
        "latex": each(latex),
        "numbers": each(|value| value.to_f64().map(Json::from)),
    })
}

fn chart(chart: &Chart) -> Json {
    let room = (4 * MOST_POINTS / chart.lines.len()).min(MOST_POINTS);
    let line = |line: &Line| {
        let estimates = line.estimates.iter().step_by(line.estimates.len().div_ceil(room).max(1));
        let estimates = estimates.map(|(x, it)| json!([x, it.value, it.low, it.high]));
        json!({
            "name": line.name,
            "series": line.series,
            "points": thinned(&line.points, room),
            "curve": thinned(&line.curve, room),
            "estimates": Json::from_iter(estimates),
        })
    };
    json!({
        "xLabel": chart.x_label,
        "yLabel": chart.y_label,
        "percent": chart.percent,
        "bars": chart.bars && (chart.positions.len() <= room || !chart.categories.is_empty()),
        "categories": chart.categories,
        "positions": chart.positions[..chart.positions.len().min(MOST_POINTS)],
        "lines": Json::from_iter(chart.lines.iter().map(line)),
    })
}

fn bounds(bounds: &Bounds) -> Json {
    let [least, most] = [bounds.least(), bounds.most()].map(|end| end.map(|end| end.to_f64()));
    json!({ "subject": bounds.subject(), "whole": bounds.is_whole(), "least": least, "most": most })
}
