//! A network as a picture: its terminals marked, and its links coloured by their importance.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use super::shades::{colour, key};
use super::svg::{INK, MARGIN, Svg, WIDTH};
use crate::report::Question;
use crate::report::text::clip;

const ROUNDS: usize = 150;
/// Around the outermost nodes, for their names.
const ROOM: f64 = 60.0;
const UNRANKED: &str = "#999";
/// The lightest colours would not show on white, so links start this far along.
const PALEST: f64 = 0.25;

pub struct Drawing {
    pub nodes: Vec<String>,
    pub terminals: Vec<usize>,
    pub links: Vec<([usize; 2], DrawnPart)>,
    /// At which the importance was found, if it depends on that.
    pub p: Option<String>,
}

pub struct DrawnPart {
    /// As tables have it. The page finds a cut's parts by it.
    #[cfg_attr(not(feature = "screen"), expect(dead_code))]
    pub name: String,
    pub importance: Option<f64>,
    pub is_one_way: bool,
}

impl Question {
    /// Whether a chart would say no more: it is one number, or a list of parts whose names no axis has room for.
    pub(in crate::report) fn is_told_by_drawing(&self) -> bool {
        self.drawing.is_some()
            && (self.heading.is_some()
                || self.axes.is_empty() && self.cells.iter().all(|it| it.value.fraction().is_some()))
    }
}

impl Drawing {
    /// The number of links between each two nodes. Pieces that are apart lie a little further than any others.
    fn distances(&self) -> Vec<Vec<f64>> {
        let mut neighbours = vec![Vec::new(); self.nodes.len()];
        for &([a, b], _) in &self.links {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        let from = |start: usize| {
            let (mut distances, mut open) = (vec![None; self.nodes.len()], VecDeque::from([(start, 0.0)]));
            while let Some((node, distance)) = open.pop_front() {
                if distances[node].is_none() {
                    distances[node] = Some(distance);
                    open.extend(neighbours[node].iter().map(|&next| (next, distance + 1.0)));
                }
            }
            distances
        };
        let all = Vec::from_iter((0..self.nodes.len()).map(from));
        let apart = all.iter().flatten().flatten().fold(0.0, |most: f64, &it| most.max(it)) + 1.0;
        all.into_iter().map(|row| row.into_iter().map(|it| it.unwrap_or(apart)).collect()).collect()
    }

    /// Each node's place, from 0 to 1 across and no more than that down. Nodes are moved until they lie about as far apart
    /// as they are in links: the stress majorization of Gansner, Koren and North (2004).
    pub fn places(&self) -> Vec<[f64; 2]> {
        let (distances, count) = (self.distances(), self.nodes.len());
        let furthest =
            |away: &dyn Fn(usize) -> f64| (0..count).max_by(|&a, &b| away(a).total_cmp(&away(b))).unwrap_or(0);
        // It starts from the distances to two pairs of far nodes, with a nudge that parts nodes which are alike.
        let west = furthest(&|node| distances[0][node]);
        let east = furthest(&|node| distances[west][node]);
        let north = furthest(&|node| distances[west][node].min(distances[east][node]));
        let south = furthest(&|node| distances[north][node] + distances[west][node].min(distances[east][node]));
        let start = |node: usize| {
            let (own, (sine, cosine)) = (&distances[node], (TAU * 0.382 * node as f64).sin_cos());
            [own[west] - own[east] + 0.3 * cosine, own[north] - own[south] + 0.3 * sine]
        };
        let mut places = Vec::from_iter((0..count).map(start));
        for node in (0..ROUNDS).flat_map(|_| 0..count).filter(|_| count > 1) {
            let (mut sum, mut weights) = ([0.0; 2], 0.0);
            for other in (0..count).filter(|&other| other != node) {
                let (wanted, gap) =
                    (distances[node][other], [0, 1].map(|axis| places[node][axis] - places[other][axis]));
                let (weight, length) = (wanted.powi(-2), gap[0].hypot(gap[1]).max(1e-9));
                (0..2).for_each(|axis| sum[axis] += weight * (places[other][axis] + wanted * gap[axis] / length));
                weights += weight;
            }
            places[node] = sum.map(|sum| sum / weights);
        }
        let ends = |axis: usize| {
            places.iter().fold([f64::MAX, f64::MIN], |[low, high], it| [low.min(it[axis]), high.max(it[axis])])
        };
        let ([left, right], [top, bottom]) = (ends(0), ends(1));
        let size = (right - left).max(bottom - top).max(1e-9);
        places.iter().map(|[x, y]| [(x - left + (size - right + left) / 2.0) / size, (y - top) / size]).collect()
    }

    pub fn greatest(&self) -> f64 {
        self.links.iter().filter_map(|link| link.1.importance).fold(0.0, f64::max)
    }

    /// How far a link bows out, as a share of its length, so that links with the same ends can be told apart.
    pub fn bow(&self, link: usize) -> f64 {
        let [a, b] = self.links[link].0;
        let beside = Vec::from_iter((0..self.links.len()).filter(|&it| [[a, b], [b, a]].contains(&self.links[it].0)));
        let place = beside.partition_point(|&other| other < link) as f64 - (beside.len() - 1) as f64 / 2.0;
        place * if a < b { 0.25 } else { -0.25 }
    }

    pub fn caption(&self) -> String {
        let at = self.p.as_ref().map_or(String::new(), |p| format!(", at p = {p}"));
        let colours = if self.greatest() > 0.0 {
            format!("The stronger a link is drawn, the greater its importance{at}. ")
        } else {
            String::new()
        };
        colours
            + if self.terminals.is_empty() {
                "All nodes have to be joined."
            } else if self.links.iter().any(|link| link.1.is_one_way) {
                "The first terminal has to reach the other filled nodes."
            } else {
                "The filled nodes have to be joined."
            }
    }

    pub(super) fn draw(&self, question: &Question, svg: &mut Svg) {
        let answer = question.cells.first().and_then(|cell| cell.value.fraction()).filter(|_| question.axes.is_empty());
        let title = answer.map_or(question.name().into(), |it| format!("{}: {}", question.name(), it.significant(9)));
        svg.heading(
            &title,
            &[question.reading.iter().cloned().collect(), question.notes.clone(), vec![self.caption()]].concat(),
        );
        let is_small = self.nodes.len() <= 30;
        let (size, top, radius) =
            (if is_small { 440.0 } else { WIDTH - 2.0 * ROOM }, svg.bottom + 30.0, if is_small { 7.0 } else { 4.5 });
        let places =
            Vec::from_iter(self.places().into_iter().map(|[x, y]| ((WIDTH - size) / 2.0 + x * size, top + y * size)));
        for (link, ([a, b], part)) in self.links.iter().enumerate().filter(|(_, ([a, b], _))| a != b) {
            let share = part.importance.filter(|_| self.greatest() > 0.0).map(|it| it / self.greatest());
            let ink = share.map_or(UNRANKED.into(), |share| colour(PALEST + (1.0 - PALEST) * share));
            let ((x1, y1), (x2, y2), bow) = (places[*a], places[*b], self.bow(link));
            let (x, y) = ((x1 + x2) / 2.0 + bow * (y1 - y2), (y1 + y2) / 2.0 + bow * (x2 - x1));
            let width = 1.5 + 3.0 * share.unwrap_or(0.0);
            svg.add(format_args!(r#"<path d="M{x1:.1} {y1:.1}Q{x:.1} {y:.1} {x2:.1} {y2:.1}" fill="none" stroke="{ink}" stroke-width="{width:.1}"/>"#));
            if part.is_one_way {
                // Two thirds of the way along, since links often cross at their middles.
                let (x, y, degrees) =
                    ((x1 + 4.0 * (x + x2)) / 9.0, (y1 + 4.0 * (y + y2)) / 9.0, (y2 - y1).atan2(x2 - x1).to_degrees());
                svg.add(format_args!(r#"<path d="M7 0L-5 5V-5Z" fill="{ink}" transform="translate({x:.1} {y:.1}) rotate({degrees:.0})"/>"#));
            }
        }
        let halo = format!(
            r#" font-size="{}" stroke="white" stroke-width="3" paint-order="stroke""#,
            if is_small { 13 } else { 10 }
        );
        for (node, &(x, y)) in places.iter().enumerate() {
            let fill = if self.terminals.contains(&node) { "#d9480f" } else { "white" };
            svg.add(format_args!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{fill}" stroke="{INK}"/>"#));
            svg.text((x, y - radius - 4.0), "middle", &halo, &clip(&self.nodes[node], 16));
        }
        svg.bottom = places.iter().fold(top, |lowest, place| lowest.max(place.1)) + 30.0;
        if self.greatest() > 0.0 {
            key((MARGIN, svg.bottom), PALEST, self.greatest(), svg);
            svg.bottom += 45.0;
        }
    }
}
