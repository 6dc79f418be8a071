// Draws a chart at one width.

import { type ScaleLinear, scaleLinear } from "d3-scale";
import { svg } from "../dom.ts";
import type { Chart, Line, Point } from "../engine/protocol.ts";

const COLOURS = 10;
/** Each four lines have their own, so that colours which look alike are told apart. */
const DASHES = ["none", "9 4", "2 4"];
const MOST_DOTS = 45;
const WIDEST_BAR = 64;
const LETTER = 7;

type Scale = ScaleLinear<number, number>;

export interface Drawing {
  element: SVGSVGElement;
  x: Scale;
  y: Scale;
}

export function colourOf(line: number): string {
  return `series-${line % COLOURS}`;
}

export function dashesOf(line: number): string {
  return DASHES[Math.floor(line / 4) % DASHES.length] ?? "none";
}

function clipped(text: string, width: number): string {
  const letters = Math.floor(width / LETTER);
  return text.length > letters ? `${text.slice(0, letters - 1)}…` : text;
}

export function figure(value: number, percent: boolean, digits = 4): string {
  return String(Number((percent ? 100 * value : value).toPrecision(digits))) + (percent ? "%" : "");
}

/** The places along the x axis that have a value, rising. */
export function stops(chart: Chart): number[] {
  const own = (line: Line): number[][] =>
    line.points.length || line.estimates.length ? [...line.points, ...line.estimates] : line.curve;
  return [...new Set(chart.lines.flatMap(own).map(([x = 0]) => x))].sort((a, b) => a - b);
}

function extent(values: number[], start: [number, number]): [number, number] {
  const [low, high] = values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], start);
  return low < high ? [low, high] : [low - (low ? 1 : 0), high + 1];
}

export function draw(chart: Chart, width: number): Drawing {
  const height = Math.round(Math.min(320, Math.max(210, width * 0.42)));
  const xs = stops(chart);
  const all = chart.lines.flatMap((line) => [...line.points, ...line.curve, ...line.estimates]);
  const y = scaleLinear(
    extent(
      all.flatMap((point) => point.slice(1)),
      [0, 0],
    ),
    [height - 44, 26],
  ).nice(5);
  const yTicks = y.ticks(5).map((value) => ({ value, text: figure(value, chart.percent, 10) }));
  const left = 12 + (LETTER + 1) * Math.max(...yTicks.map((tick) => tick.text.length));

  const gap = xs.reduce((least, x, place) => Math.min(least, x - (xs[place - 1] ?? -Infinity)), Infinity);
  const pitch = Number.isFinite(gap) ? gap : 1;
  const [low, high] = extent(
    all.map(([x]) => x),
    [Infinity, -Infinity],
  );
  const margin = chart.bars ? pitch * 0.6 : (high - low) * 0.015;
  const x = scaleLinear([low - margin, high + margin], [left, width - 14]);
  const room = Math.max(1, Math.min((x(pitch) - x(0)) * 0.86, WIDEST_BAR * chart.lines.length));

  const lines = chart.lines.map((line, number) => {
    const bar = room / chart.lines.length;
    const shift = chart.bars ? (number + 0.5) * bar - room / 2 : 0;
    const at = ([a, b]: Point): string => `${(x(a) + shift).toFixed(1)},${y(b).toFixed(1)}`;
    const path = (kind: string, d: string[]): SVGElement => svg("path", { class: kind, d: d.join("") });
    const dots = (points: Point[], kind: string): SVGElement[] =>
      points.length > MOST_DOTS
        ? []
        : points.map(([a, b]) => svg("circle", { class: kind, cx: x(a) + shift, cy: y(b), r: 3 }));
    const block = ([a, b]: Point): string =>
      `M${(x(a) + shift - bar / 2).toFixed(2)},${y(0)}V${y(b).toFixed(1)}h${bar.toFixed(2)}V${y(0)}z`;
    const course = line.curve.length ? line.curve : line.points;
    return svg(
      "g",
      { class: colourOf(number) },
      chart.bars
        ? path("bars", line.points.map(block))
        : svg("path", {
            class: "line",
            d: course.map((point, place) => (place ? "L" : "M") + at(point)).join(""),
            "stroke-dasharray": dashesOf(number),
          }),
      ...(chart.bars || line.curve.length ? [] : dots(line.points, "dot")),
      path(
        "interval",
        line.estimates.map(([a, , low, high]) => `M${at([a, low])}L${at([a, high])}`),
      ),
      ...dots(
        line.estimates.map(([a, value]) => [a, value]),
        "estimate",
      ),
    );
  });

  // A label near an edge is moved in, so that none of it is cut off.
  const centred = (text: string, x: number, y: number): SVGElement => {
    const half = (text.length * (LETTER + 1)) / 2;
    return svg(
      "text",
      { x: Math.min(Math.max(x, half), Math.max(width - half, width / 2)), y, "text-anchor": "middle" },
      text,
    );
  };
  const element = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" },
    ...yTicks.flatMap(({ value, text }) => [
      svg("line", { class: value ? "rule" : "axis", x1: left, x2: width - 14, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, text),
    ]),
    ...xTicks(chart, xs, x).map(([value, text]) => centred(text, x(value), height - 26)),
    svg("text", { x: 0, y: 13 }, clipped(chart.yLabel, width)),
    centred(clipped(chart.xLabel, width), (left + width - 14) / 2, height - 6),
    ...lines,
  );
  return { element, x, y };
}

function xTicks(chart: Chart, xs: number[], x: Scale): [number, string][] {
  const [start = 0, end = 0] = x.range();
  if (chart.categories.length) {
    const room = (end - start) / chart.categories.length;
    const texts = chart.categories.map((text) => clipped(text, Math.max(8 * LETTER, room - LETTER)));
    const every = Math.ceil((texts.reduce((most, text) => Math.max(most, text.length), 0) + 1) * (LETTER / room));
    return texts.map((text, place): [number, string] => [place, text]).filter(([place]) => place % every === 0);
  }
  const longest = Math.max(...x.ticks().map((tick) => figure(tick, false, 12).length));
  const ticks = x.ticks(Math.min(16, (end - start) / (LETTER * longest + 28)));
  const isWhole = xs.every(Number.isInteger);
  return ticks.filter((tick) => !isWhole || Number.isInteger(tick)).map((tick) => [tick, figure(tick, false, 12)]);
}
