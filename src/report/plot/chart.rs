//! What a chart shows, apart from how it is drawn.

use crate::report::render::layout::{Entry, Panel, Series};
use crate::report::{Question, Value};
use crate::{Bounds, Context, Error, ErrorKind, Estimate, Formula, Fraction, Remedy, Result};

const CURVE_STEPS: u32 = 100;
/// A formula in a whole number is drawn for at least so many values, if its range has them.
const SEQUENCE_TERMS: u32 = 20;

#[derive(Default)]
pub struct Chart {
    pub title: String,
    pub captions: Vec<String>,
    pub x_label: String,
    pub y_label: String,
    pub percent: bool,
    /// The names of 0, 1, 2... along the x axis, where it holds words.
    pub categories: Vec<String>,
    /// Where each of the panel's rows lies on that axis. It is empty in a chart of formulas.
    #[cfg_attr(not(feature = "screen"), expect(dead_code))]
    pub positions: Vec<Option<f64>>,
    pub bars: bool,
    pub lines: Vec<Line>,
}

#[derive(Default)]
pub struct Line {
    pub name: String,
    /// The number of the panel's series that it draws.
    #[cfg_attr(not(feature = "screen"), expect(dead_code))]
    pub series: usize,
    /// The values asked for.
    pub points: Vec<(f64, f64)>,
    /// A smooth path. Without one, the points are joined.
    pub curve: Vec<(f64, f64)>,
    pub estimates: Vec<(f64, Estimate)>,
}

impl Chart {
    /// A chart of the panel's numbers, and one of its formulas.
    pub fn of(panel: &Panel, context: &Context) -> Result<Vec<Chart>> {
        Ok(Chart::titled(vec![numbers(panel), formulas(panel, context)?], panel))
    }

    /// The same, but formulas that cannot be drawn are no error.
    #[cfg(feature = "screen")]
    pub fn drawable(panel: &Panel, context: &Context) -> Result<Vec<Chart>> {
        match Chart::of(panel, context) {
            Err(error) if error.kind() == ErrorKind::BadInput => Ok(Chart::titled(vec![numbers(panel)], panel)),
            charts => charts,
        }
    }

    fn titled(mut charts: Vec<Chart>, panel: &Panel) -> Vec<Chart> {
        for chart in &mut charts {
            chart.lines.retain(|line| line.points.len() + line.curve.len() + line.estimates.len() > 0);
            chart.title = panel.questions.iter().map(|question| question.name()).collect::<Vec<_>>().join(" vs ");
            chart.captions = captions(&panel.questions);
        }
        // Among several lines, one that has only estimates needs a path too, to be told from the others.
        for chart in charts.iter_mut().filter(|chart| chart.lines.len() > 1 && !chart.bars) {
            for line in chart.lines.iter_mut().filter(|line| line.points.is_empty() && line.curve.is_empty()) {
                line.curve = line.estimates.iter().map(|(x, estimate)| (*x, estimate.value)).collect();
                line.name += ", estimated";
            }
        }
        charts.retain(|chart| !chart.lines.is_empty());
        charts
    }
}

/// What stands under a picture's title. Among several questions, each caption says whose it is unless all share it.
pub fn captions(questions: &[&Question]) -> Vec<String> {
    let own = |question: &Question| {
        let claims = if question.is_guessed() { question.claims() } else { Vec::new() };
        [claims, question.provisos(true)].concat()
    };
    let mut captions = Vec::from_iter(questions[0].subtitle().filter(|_| questions.len() == 1).map(String::from));
    for question in questions {
        for caption in own(question) {
            let is_shared = questions.iter().all(|other| own(other).contains(&caption));
            let caption = if is_shared { caption } else { format!("{}: {caption}", question.name()) };
            captions.extend(Some(caption).filter(|caption| !captions.contains(caption)));
        }
    }
    captions
}

/// Of a path with more points than there is room for, the lowest and highest of each stretch are all that can be seen.
pub fn thinned(path: &[(f64, f64)], room: usize) -> Vec<(f64, f64)> {
    let by_height = |a: &&(f64, f64), b: &&(f64, f64)| a.1.total_cmp(&b.1);
    let mut kept = Vec::new();
    for stretch in path.chunks(path.len().div_ceil(room).max(1)) {
        let mut ends =
            Vec::from_iter([stretch.iter().min_by(by_height), stretch.iter().max_by(by_height)].into_iter().flatten());
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        ends.dedup();
        kept.extend(ends);
    }
    kept
}

fn row_name(panel: &Panel, row: usize) -> String {
    panel.stubs.iter().map(|stub| stub.labels[row].as_str()).collect::<Vec<_>>().join(", ")
}

fn numbers(panel: &Panel) -> Chart {
    let series = &panel.series[..panel.series.partition_point(|series| !series.minor)];
    let rows = series.first().map_or(0, |series| series.entries.len());
    let (positions, categories) = match &panel.stubs[..] {
        [stub] if !stub.positions.is_empty() => (stub.positions.clone(), Vec::new()),
        _ => ((0..rows).map(|row| Some(row as f64)).collect(), (0..rows).map(|row| row_name(panel, row)).collect()),
    };
    let line = |(number, series): (usize, &Series)| {
        let placed = series
            .entries
            .iter()
            .zip(&positions)
            .filter_map(|(entry, x)| Some((x.filter(|x| x.is_finite())?, entry.as_ref()?)));
        let mut entries: Vec<(f64, &Entry)> = placed.collect();
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_drawn =
            |estimate: &Estimate| [estimate.value, estimate.low, estimate.high].iter().all(|y| y.is_finite());
        Line {
            name: series.heading.clone(),
            series: number,
            points: entries
                .iter()
                .filter_map(|(x, entry)| Some((*x, entry.value.to_f64().filter(|y| y.is_finite())?)))
                .collect(),
            curve: series.curve.clone(),
            estimates: entries.iter().filter_map(|(x, entry)| Some((*x, entry.estimate.filter(is_drawn)?))).collect(),
        }
    };
    let mut values = series.iter().flat_map(|series| series.entries.iter().flatten()).map(|entry| &entry.value);
    let are_chances = !values.any(Value::is_plain_number);
    let y_label = match (panel.subject, series) {
        (Some(subject), _) => subject,
        (None, [only]) => &only.heading,
        (None, _) if are_chances => "chance",
        (None, _) => "value",
    };
    Chart {
        x_label: panel.stubs.iter().map(|stub| stub.heading.as_str()).collect::<Vec<_>>().join(", "),
        y_label: match &panel.range_width {
            _ if y_label.starts_with("at ") => format!("chance of {y_label} this outcome"),
            Some(width) => format!("{y_label} of each range of {width}"),
            None => y_label.into(),
        },
        percent: panel.percent && are_chances,
        bars: !categories.is_empty() || panel.bars && y_label == "chance",
        categories,
        lines: series.iter().enumerate().map(line).collect(),
        positions,
        ..Chart::default()
    }
}

fn formulas(panel: &Panel, context: &Context) -> Result<Chart> {
    let mut chart = Chart { y_label: "value".into(), ..Chart::default() };
    for column in &panel.series {
        for (row, entry) in column.entries.iter().enumerate() {
            let Some(entry) = entry else { continue };
            let mut line = Line::default();
            match &entry.value {
                Value::Polynomial(polynomial) => {
                    line.curve = unit_steps().filter_map(|x| Some((x.to_f64(), polynomial.at(&x)?.to_f64()))).collect();
                    chart.x_label = polynomial.letter().into();
                }
                Value::Formula(formula) => {
                    let [symbol] = &formula.symbols()[..] else {
                        return Err(Error::bad_input("a plot needs a formula in one symbol")
                            .with_help(Remedy::Values.advise("give the others values with {}")));
                    };
                    let path = if formula.is_rational() { &mut line.curve } else { &mut line.points };
                    let xs = places(formula, symbol);
                    for x in xs {
                        match formula.at(&[(symbol, x.clone())], context) {
                            Ok(y) => path.push((x.to_f64(), y.to_f64())),
                            Err(error) if matches!(error.kind(), ErrorKind::BadInput | ErrorKind::NoAnswer) => {}
                            Err(error) => return Err(error),
                        }
                    }
                    chart.x_label = symbol.clone();
                }
                _ => continue,
            }
            for path in [&mut line.curve, &mut line.points] {
                path.retain(|point| point.1.is_finite());
            }
            let parts = [
                (panel.series.len() > 1).then(|| column.heading.clone()),
                (!panel.stubs.is_empty()).then(|| row_name(panel, row)),
            ];
            chart.lines.push(Line { name: parts.into_iter().flatten().collect::<Vec<_>>().join(", "), ..line });
        }
    }
    Ok(chart)
}

/// Where a formula is drawn: over its range, or else over all its pieces.
fn places(formula: &Formula, symbol: &str) -> Vec<Fraction> {
    let (bounds, one) = (formula.bounds(symbol), Fraction::from(1));
    let [least, most] = [bounds.and_then(Bounds::least), bounds.and_then(Bounds::most)];
    if formula.is_rational() {
        let (Some(least), Some(most)) = (least, most) else { return unit_steps().collect() };
        return unit_steps().map(|share| least + &(share * (most - least))).collect();
    }
    let turns = formula.turning_points(symbol);
    let first = match (least, most) {
        (Some(least), Some(_)) => least.clone(),
        (Some(least), None) => least.clone().max(one.clone()),
        (None, _) => turns.iter().min().map_or(one.clone(), |turn| turn - &Fraction::from(2)),
    };
    let beyond_turns = turns.iter().map(|turn| turn + &Fraction::from(2));
    let last =
        most.cloned().unwrap_or_else(|| beyond_turns.fold(&first + &Fraction::from(SEQUENCE_TERMS - 1), Fraction::max));
    let stride = Fraction::from(((&last - &first).to_f64() / f64::from(4 * CURVE_STEPS)).ceil().max(1.0) as u64);
    std::iter::successors(Some(first), |x| Some(x + &stride))
        .take_while(|x| *x <= last)
        .take(5 * CURVE_STEPS as usize)
        .collect()
}

fn unit_steps() -> impl Iterator<Item = Fraction> {
    (0..=CURVE_STEPS).map(|step| Fraction::new(step, CURVE_STEPS))
}
