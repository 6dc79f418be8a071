//! Draws a chart. Lines differ in colour, dash and marker at once, so that they stay apart in print and to any eye.

use super::chart::{Chart, Line, thinned};
use super::scale::Scale;
use super::svg::{INK, LETTER, MARGIN, Svg, WIDTH};
use crate::report::text::{clip, width};

/// Okabe and Ito's palette for colour-blind readers, less its faint yellow.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const DASHES: [&str; 4] = ["none", "8 4", "2 3", "10 3 2 3"];
/// A disc, a square, a triangle, a diamond and an upturned triangle, each from its centre.
const MARKERS: [&str; 5] = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0 -7 0",
    "m-3-3h6v6h-6z",
    "m0-4.5l4.2 7.5h-8.4z",
    "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z",
    "m0 4.5l4.2-7.5h-8.4z",
];

const LEFT: f64 = 84.0;
const RIGHT: f64 = WIDTH - 30.0;
const HEIGHT: f64 = 330.0;
/// With more points than this, a line has a marker on only some of them, and no bars.
const CROWDED: usize = 60;
const MAX_PATH: usize = 1500;

pub fn chart(chart: &Chart, svg: &mut Svg) {
    svg.heading(&chart.title, &chart.captions);
    let (top, base) = (svg.bottom, svg.bottom + HEIGHT);
    let exact = || chart.lines.iter().flat_map(|line| line.points.iter().chain(&line.curve).copied());
    let estimates = || chart.lines.iter().flat_map(|line| &line.estimates);
    let xs = || exact().map(|point| point.0).chain(estimates().map(|estimate| estimate.0));
    let ys = exact().map(|point| point.1).chain(estimates().flat_map(|(_, estimate)| [estimate.low, estimate.high]));

    let bars = chart.bars && (!chart.categories.is_empty() || chart.lines[0].points.len() <= 2 * CROWDED);
    let gaps = chart.lines.iter().flat_map(|line| line.points.windows(2)).map(|pair| pair[1].0 - pair[0].0);
    let slot = gaps.filter(|&gap| gap > 0.0 && chart.categories.is_empty()).reduce(f64::min).unwrap_or(1.0);
    let longest = xs().map(f64::abs).fold(1.0, f64::max).log10().min(8.0);
    let x = if xs().all(|x| x.fract() == 0.0) {
        Scale::new(xs(), 40.0 / longest.max(2.0), LEFT, RIGHT).whole()
    } else {
        Scale::new(xs(), 10.0, LEFT, RIGHT)
    };
    let x = x.padded(if bars { slot * 0.6 } else { 0.0 });
    let y = Scale::new(ys.chain([0.0]), 7.0, base, top).rounded();
    axes(chart, &x, &y, top, svg);

    let band = (x.place(slot) - x.place(0.0)) * 0.8 / chart.lines.len() as f64;
    for (index, line) in chart.lines.iter().enumerate() {
        let shift = if bars { (index as f64 - (chart.lines.len() - 1) as f64 / 2.0) * band } else { 0.0 };
        let place = |&(across, up): &(f64, f64)| (x.place(across) + shift, y.place(up));
        if bars {
            for end in line.points.iter().map(place) {
                bar(index, end, y.place(0.0), band.clamp(0.5, 90.0), chart.lines.len() > 1, svg);
            }
        } else {
            trace(index, line, place, svg);
        }
        for (across, estimate) in line.estimates.iter().step_by(line.estimates.len().div_ceil(2 * CROWDED).max(1)) {
            let [(across, middle), (_, low), (_, high)] =
                [estimate.value, estimate.low, estimate.high].map(|up| place(&(*across, up)));
            let colour = if chart.lines.len() == 1 || bars { INK } else { colour(index) };
            interval(across, [middle, low, high], colour, svg);
        }
    }
    legend(chart, bars, svg);
}

fn colour(line: usize) -> &'static str {
    COLOURS[line % COLOURS.len()]
}

fn axes(chart: &Chart, x: &Scale, y: &Scale, top: f64, svg: &mut Svg) {
    let base = top + HEIGHT;
    for (value, label) in y.ticks(chart.percent) {
        svg.line((LEFT, y.place(value)), (RIGHT, y.place(value)), if value == 0.0 { INK } else { "#ddd" });
        svg.text((LEFT - 8.0, y.place(value) + 4.5), "end", "", &label);
    }
    svg.turned((MARGIN + 2.0, top + HEIGHT / 2.0), "middle", 90, &clip(&chart.y_label, 44));

    let named = chart.categories.iter().zip(0..).map(|(name, at)| (f64::from(at), clip(name, 28).into()));
    let ticks = if chart.categories.is_empty() {
        x.ticks(false)
    } else {
        named.step_by(chart.categories.len().div_ceil(40)).collect()
    };
    let widest = ticks.iter().map(|tick| width(&tick.1)).max().unwrap_or(0) as f64 * LETTER;
    let slanted = (widest + 4.0) * ticks.len() as f64 > RIGHT - LEFT;
    for (value, label) in ticks {
        let across = x.place(value);
        svg.line((across, base), (across, base + 5.0), INK);
        if slanted {
            svg.turned((across, base + 16.0), "end", 50, &label);
        } else {
            svg.text((across, base + 20.0), "middle", "", &label);
        }
    }
    svg.bottom = base + 42.0 + if slanted { widest * 0.7 } else { 0.0 };
    svg.text(((LEFT + RIGHT) / 2.0, svg.bottom), "middle", "", &clip(&chart.x_label, 80));
}

fn trace(index: usize, line: &Line, place: impl Fn(&(f64, f64)) -> (f64, f64), svg: &mut Svg) {
    let path = if line.curve.is_empty() { &line.points } else { &line.curve };
    stroke(index, thinned(path, MAX_PATH).iter().map(&place), svg);
    let marked = if line.points.is_empty() || !line.estimates.is_empty() { &[][..] } else { &line.points };
    let every = if marked.len() > CROWDED { marked.len() / 15 } else { 1 };
    for point in marked.iter().step_by(every) {
        marker(index, place(point), colour(index), svg);
    }
}

fn stroke(index: usize, points: impl Iterator<Item = (f64, f64)>, svg: &mut Svg) {
    let points = points.map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ");
    let (colour, dash) = (colour(index), DASHES[index % DASHES.len()]);
    svg.add(format_args!(r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dash}" stroke-linejoin="round"/>"#));
}

fn marker(index: usize, (x, y): (f64, f64), colour: &str, svg: &mut Svg) {
    svg.add(format_args!(r#"<path d="M{x:.1} {y:.1}{}" fill="{colour}"/>"#, MARKERS[index % MARKERS.len()]));
}

fn bar(index: usize, (x, y): (f64, f64), zero: f64, band: f64, marked: bool, svg: &mut Svg) {
    svg.rectangle((x - band / 2.0, y.min(zero)), (band, (y - zero).abs()), colour(index));
    if marked {
        marker(index, (x, y.min(zero) - 7.0), INK, svg);
    }
}

fn interval(x: f64, [middle, low, high]: [f64; 3], colour: &str, svg: &mut Svg) {
    svg.add(format_args!(r#"<circle cx="{x:.1}" cy="{middle:.1}" r="3" fill="white" stroke="{colour}"/>"#));
    svg.add(format_args!(
        r#"<path d="M{x:.1} {low:.1}m-5 0h10m-5 0V{high:.1}m-5 0h10" fill="none" stroke="{colour}"/>"#
    ));
}

fn legend(chart: &Chart, bars: bool, svg: &mut Svg) {
    let trials = chart.lines.iter().flat_map(|line| &line.estimates).map(|(_, estimate)| estimate.trials).max();
    let name =
        |line: &'_ Line| if chart.lines.len() == 1 { "calculated".into() } else { clip(&line.name, 80).into_owned() };
    let drawn = chart.lines.iter().enumerate().filter(|(_, line)| !(line.points.is_empty() && line.curve.is_empty()));
    let lines =
        drawn.filter(|_| chart.lines.len() > 1 || trials.is_some()).map(|(index, line)| (Some(index), name(line)));
    let simulated = trials.map(|trials| (None, format!("estimate from {trials} trials, with its 95% interval")));
    let mut x = f64::INFINITY;
    for (index, name) in lines.chain(simulated) {
        let room = 38.0 + width(&name) as f64 * LETTER;
        if x + room > WIDTH {
            x = LEFT;
            svg.bottom += 24.0;
        }
        let y = svg.bottom - 4.5;
        match index {
            Some(index) if bars => {
                svg.rectangle((x + 14.0, y - 6.0), (18.0, 12.0), colour(index));
                if chart.lines.len() > 1 {
                    marker(index, (x + 6.0, y), INK, svg);
                }
            }
            Some(index) => {
                stroke(index, [(x, y), (x + 32.0, y)].into_iter(), svg);
                if trials.is_none() && !chart.lines[index].points.is_empty() {
                    marker(index, (x + 16.0, y), colour(index), svg);
                }
            }
            None => interval(x + 24.0, [y, y + 7.0, y - 7.0], INK, svg),
        }
        svg.text((x + 38.0, svg.bottom), "start", "", &name);
        x += room + 16.0;
    }
    svg.bottom += MARGIN;
}
