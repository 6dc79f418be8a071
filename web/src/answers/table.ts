// A panel as a table, a page of rows at a time.

import { button } from "../controls.ts";
import { type Child, fill, h, scroller } from "../dom.ts";
import type { Column, Panel } from "../engine/protocol.ts";
import { math } from "./math.ts";

/** About so many cells are in the document at once. */
export const CELLS_A_PAGE = 1000;
const MOST_COLUMNS = 200;
/** With more, each fraction goes under its decimal. */
const FEW_SERIES = 3;
/** With more, the table scrolls by itself. */
const FEW_ROWS = 32;

export function contents(column: Column, row: number): Child {
  const [text, latex] = [column.texts[row] ?? "", column.latex?.[row]];
  return latex ? math(latex, text) : text;
}

/** The column of this series that has this role. */
export function columnOf(panel: Panel, series: number | null, role: Column["role"]): Column | undefined {
  return panel.columns.find((column) => column.series === series && column.role === role);
}

/** Fetches a panel's columns from a row on. */
export type MoreRows = (panel: Panel, first: number) => Promise<Column[] | undefined>;

/** The headings, and those of these rows that have a value. */
function rowsOf(panel: Panel, from: number, to: number): [HTMLElement, HTMLElement[]] {
  const isStacked = (panel.columns.at(-1)?.series ?? 0) >= FEW_SERIES && panel.subject !== null;
  const columns = panel.columns.filter((column) => !(isStacked && column.role === "exact")).slice(0, MOST_COLUMNS);
  const isGrid = panel.subject !== null && columns[0]?.heading !== "outcome";
  const numbers = isGrid ? columns.flatMap((column) => column.numbers ?? []) : [];
  const greatest = numbers.reduce<number>((most, number) => Math.max(most, Math.abs(number ?? 0)), 0);
  const classOf = (column: Column): string => column.role + (column.right ? " right" : "");

  const cell = (column: Column, row: number): HTMLElement => {
    if (column.series === null) return h("th", { scope: "row", class: classOf(column) }, column.texts[row]);
    const exact = isStacked && column.role === "value" && columnOf(panel, column.series, "exact")?.texts[row];
    const says = exact && exact !== column.texts[row];
    const element = h("td", { class: classOf(column) }, contents(column, row), says && h("small", {}, exact));
    const number = column.numbers?.[row];
    if (greatest && number) element.style.setProperty("--share", String(Math.abs(number) / greatest));
    return element;
  };
  const heading = (column: Column): HTMLElement =>
    h("th", { scope: "col", class: classOf(column) }, column.heading || "query");
  const rows = Array.from({ length: to - from }, (_, place) => from + place).filter((row) =>
    columns.some((it) => it.series !== null && it.texts[row]),
  );
  return [h("tr", {}, ...columns.map(heading)), rows.map((row) => h("tr", {}, ...columns.map((it) => cell(it, row))))];
}

export function table(panel: Panel, label: string, more?: MoreRows): HTMLElement {
  const count = (columns: Column[]): number => columns[0]?.texts.length ?? 0;
  const fitting = Math.max(2, Math.floor(CELLS_A_PAGE / Math.min(panel.columns.length, MOST_COLUMNS)));
  const length = Math.min(fitting > 50 ? fitting - (fitting % 50) : fitting, count(panel.columns));
  const [head, body, place] = [h("thead"), h("tbody"), h("span", { role: "status" })];
  const box = scroller(label, h("table", {}, head, body));
  let held = { first: 0, columns: panel.columns };
  let [first, end] = [0, 0];

  const show = (row: number): void => {
    [first, end] = [row, Math.min(row + length, held.first + count(held.columns))];
    const [heading, rows] = rowsOf({ ...panel, columns: held.columns }, first - held.first, end - held.first);
    fill(head, heading);
    fill(body, ...rows);
    const [from, to, all] = [first + 1, end, panel.rows].map((count) => count.toLocaleString("en"));
    place.textContent = length < panel.rows ? `Rows ${from} to ${to} of ${all}` : `${rows.length} rows`;
  };
  const turnTo = async (row: number): Promise<void> => {
    if (row < held.first || Math.min(row + length, panel.rows) > held.first + count(held.columns)) {
      const columns = await more?.(panel, row);
      if (!columns) return;
      held = { first: row, columns };
    }
    show(row);
    box.scrollTop = 0;
  };
  show(0);
  const isWide = head.firstElementChild?.childElementCount === MOST_COLUMNS;
  const wide = isWide && h("p", { class: "hint" }, `A table here has up to ${MOST_COLUMNS} columns. CSV has them all.`);
  box.classList.toggle("long", body.childElementCount > FEW_ROWS);
  if (length === panel.rows && body.childElementCount <= FEW_ROWS) return wide ? h("div", {}, box, wide) : box;
  const turners = [
    button("First", () => turnTo(0)),
    button("Earlier", () => turnTo(Math.max(0, first - length))),
    button("Later", () => turnTo(end < panel.rows ? end : first)),
    button("Last", () => turnTo(length * Math.floor((panel.rows - 1) / length))),
  ];
  return h("div", {}, box, h("div", { class: "row pager" }, ...(length < panel.rows ? turners : []), place), wide);
}
