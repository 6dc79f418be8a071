// A chart that follows its width, and tells its values to a pointer, a finger or the arrow keys.

import { numberIn } from "../controls.ts";
import { type Child, fill, h, svg } from "../dom.ts";
import type { Chart, Line, Panel } from "../engine/protocol.ts";
import { type Drawing, colourOf, dashesOf, draw, figure, stops } from "./drawing.ts";
import { columnOf } from "./table.ts";

const MOST_TOLD = 10;

const markers = new WeakMap<Element, (values: Record<string, string>) => void>();

/** Marks the value of the name that the chart runs along, if it is among these. */
export function markOn(chart: Element, values: Record<string, string>): void {
  markers.get(chart)?.(values);
}

export function chart(chart: Chart, panel: Panel): HTMLElement {
  const xs = stops(chart);
  const label = `Chart of ${chart.yLabel} by ${chart.xLabel}. The arrow keys read its values.`;
  const tip = h("div", { class: "tip", role: "status" });
  const canvas = h("div");
  const area = h("div", { class: "chart", tabindex: 0, role: "group", "aria-label": label }, canvas, tip);
  const cursor = svg("g", { class: "cursor" });
  let drawing: Drawing | undefined;
  let place = -1;

  const mark = svg("g", { class: "mark" });
  let marked = NaN;
  const drawMark = (): void => {
    if (!drawing || !(marked >= (xs[0] ?? 0) && marked <= (xs.at(-1) ?? 0))) return fill(mark);
    const at = xs.find((x) => Math.abs(x - marked) < 1e-9);
    const { x, y } = drawing;
    const [bottom, top] = y.range();
    const values = at === undefined ? [] : chart.lines.flatMap((line) => valueAt(line, at) ?? []);
    const dots = values.map((value) => svg("circle", { cx: x(marked), cy: y(value), r: 5.5 }));
    fill(mark, svg("line", { x1: x(marked), x2: x(marked), y1: top, y2: bottom }), ...dots);
  };
  markers.set(area, (values) => {
    marked = Object.hasOwn(values, chart.xLabel) ? numberIn(values[chart.xLabel] ?? "") : NaN;
    drawMark();
  });

  const point = (to: number): void => {
    place = Math.max(0, Math.min(xs.length - 1, to));
    const at = xs[place];
    if (!drawing || at === undefined) return;
    const { x, y } = drawing;
    const [bottom, top] = y.range();
    const dot = (line: Line, number: number): Child => {
      const value = valueAt(line, at);
      return (
        value !== undefined &&
        !chart.bars &&
        svg("circle", { class: colourOf(number), cx: x(at), cy: y(value), r: 4.5 })
      );
    };
    fill(cursor, svg("line", { x1: x(at), x2: x(at), y1: top, y2: bottom }), ...chart.lines.map(dot));
    fill(tip, ...told(chart, panel, at));
    const left = x(at) > area.clientWidth / 2 ? x(at) - 14 - tip.offsetWidth : x(at) + 14;
    tip.style.left = `${Math.max(0, Math.min(left, area.clientWidth - tip.offsetWidth))}px`;
  };
  const hide = (): void => [tip, cursor].forEach((element) => fill(element));

  area.onpointermove = area.onpointerdown = (event) => {
    const wanted = drawing?.x.invert(event.clientX - area.getBoundingClientRect().left) ?? 0;
    point(xs.reduce((best, x, place) => (Math.abs(x - wanted) < Math.abs((xs[best] ?? x) - wanted) ? place : best), 0));
  };
  // A finger's reading stays after it is lifted.
  area.onpointerleave = (event) => event.pointerType === "mouse" && hide();
  area.onblur = hide;
  area.onkeydown = (event) => {
    const moves: Record<string, number> = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: xs.length };
    const to = moves[event.key];
    if (event.key === "Escape") hide();
    if (to === undefined) return;
    event.preventDefault();
    point(to);
  };

  const observer = new ResizeObserver(() => {
    if (!area.isConnected) return observer.disconnect();
    if (area.clientWidth === 0 || area.clientWidth === drawing?.element.width.baseVal.value) return;
    drawing = draw(chart, area.clientWidth);
    drawing.element.append(mark, cursor);
    drawMark();
    hide();
    canvas.replaceChildren(drawing.element);
  });
  observer.observe(area);

  const keys =
    chart.lines.length > 1
      ? chart.lines.map((line, number) => h("li", {}, chart.bars ? swatch(number) : stroke(number), line.name))
      : [];
  if (chart.lines.some((line) => line.estimates.length)) {
    keys.push(h("li", {}, h("i", { class: "swatch ring" }), "simulated, with its 95% interval"));
  }
  return h("figure", {}, area, keys.length > 0 && h("ul", { class: "legend" }, ...keys));
}

function stroke(line: number): SVGElement {
  const sample = svg("path", { class: "line", d: "M0,5h30", "stroke-dasharray": dashesOf(line) });
  return svg("svg", { class: colourOf(line), width: 30, height: 10, "aria-hidden": "true" }, sample);
}

function swatch(line: number): HTMLElement {
  return h("i", { class: `swatch ${colourOf(line)}` });
}

function valueAt(line: Line, at: number): number | undefined {
  return (line.points.length ? line.points : line.curve).find(([x]) => x === at)?.[1];
}

/** The table's own figures for this place. A formula's curve has none, so its values are rounded here. */
function told(chart: Chart, panel: Panel, at: number): Child[] {
  const row = chart.positions.slice(0, panel.columns[0]?.texts.length).indexOf(at);
  const keys = panel.columns.filter((column) => column.series === null).map((column) => column.texts[row]);
  const entry = (line: Line, number: number): Child => {
    const text = (role: "value" | "exact" | "estimate"): string => columnOf(panel, line.series, role)?.texts[row] ?? "";
    const rounded = valueAt(line, at);
    const value = row < 0 && rounded !== undefined ? `≈ ${figure(rounded, chart.percent)}` : text("value");
    const isShort = text("exact").length > 1 && text("exact").length < 25 && text("exact") !== value;
    const details = [isShort && text("exact"), text("estimate") && `simulated ${text("estimate")}`].filter(Boolean);
    const name = chart.lines.length > 1 && h("span", {}, line.name);
    return (
      (value || details.length > 0) &&
      h("div", {}, swatch(number), name, h("b", {}, value), h("small", {}, details.join(", ")))
    );
  };
  const heading = `${chart.xLabel} ${row < 0 ? figure(at, false) : keys.join(", ")}`;
  return [h("div", {}, heading), ...chart.lines.map(entry).filter(Boolean).slice(0, MOST_TOLD)];
}
