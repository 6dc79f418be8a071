// A screen of answers: for each panel its questions, a summary, charts, a table and derivations.

import { button } from "../controls.ts";
import { type Child, fill, h, prose, scroller } from "../dom.ts";
import type { Column, Panel, Screen, Step } from "../engine/protocol.ts";
import { chart } from "./chart.ts";
import { math } from "./math.ts";
import { CELLS_A_PAGE, type MoreRows, contents, table } from "./table.ts";

/** Further panels are drawn only when they are asked for. */
const PANELS_AT_ONCE = 12;
const CELLS_AT_ONCE = 900;
const MOST_CARDS = 24;
const MOST_TITLES = 12;

export interface Look {
  charts?: boolean;
  titles?: boolean;
  /** Whether tables start closed. */
  folded?: boolean;
  steps?: "none" | "closed" | "open";
}

type Question = Panel["questions"][number];

export function panels(
  screen: Screen,
  more: MoreRows,
  { charts = true, titles = true, folded = false, steps = "closed" }: Look = {},
): Child[] {
  const section = (panel: Panel): HTMLElement => {
    const next = screen.panels[screen.panels.indexOf(panel) + 1];
    const summary = next?.questions.length === 0 ? next : undefined;
    const isList =
      panel.rows <= MOST_CARDS &&
      ((panel.rows === 1 && !titles) || panel.columns.every((column) => column.role !== "key"));
    const derivations =
      steps === "none"
        ? []
        : panel.questions
            .slice(0, MOST_CARDS)
            .map((question) => derivation(question, panel.questions.length > 1, steps === "open"));
    const drawn = charts ? panel.charts.filter((each) => !(isList && each.positions.length)) : [];
    const curves = drawn.map((each) => chart(each, panel));
    if (isList)
      return h(
        "section",
        { class: "panel" },
        h("div", { class: "cards" }, ...cards(panel, titles)),
        ...curves,
        ...derivations,
      );
    return h(
      "section",
      { class: "panel" },
      ...(titles ? panel.questions.slice(0, MOST_TITLES).map(title) : []),
      summary && summary.rows === 1 && facts(summary.columns, 0),
      ...curves,
      summary && summary.rows > 1 && table(summary, "Summary", more),
      folded ? foldedTable(panel, more) : table(panel, "Table of answers", more),
      ...derivations,
    );
  };
  const sections = (all: Panel[]): HTMLElement[] => {
    let cells = 0;
    const fits = (panel: Panel, place: number): boolean => {
      const isRoom = place < PANELS_AT_ONCE && cells < CELLS_AT_ONCE;
      cells += Math.min(CELLS_A_PAGE, panel.rows * panel.columns.length);
      return isRoom;
    };
    const now = all.filter(fits);
    const rest = all.slice(now.length);
    const further = button(`Show further tables (${rest.length} left)`, () => further.replaceWith(...sections(rest)));
    return [...now.map(section), ...(rest.length ? [further] : [])];
  };
  return sections(screen.panels.filter((panel) => panel.questions.length));
}

export function foldedTable(panel: Panel, more: MoreRows): HTMLElement {
  return h("details", {}, h("summary", {}, "The figures"), table(panel, "Table of answers", more));
}

function title({ label, text, remarks }: Question): HTMLElement {
  const heading = h("h3", {}, label, label && " ", h("code", {}, text));
  return h("div", { class: "title" }, heading, ...remarks.map((remark) => h("p", {}, remark)));
}

/** Lone answers, each in large figures. */
function cards(panel: Panel, titles: boolean): Child[] {
  const columns = panel.columns.filter((column) => column.series !== null);
  const card = (question: Question, row: number): HTMLElement => {
    const [main, ...others] = columns.filter((column) => column.texts[row]);
    const exact = others.find((column) => column.role === "exact")?.texts[row];
    const isFormula = Boolean(main?.latex?.[row]);
    const figure = main && h("strong", {}, main.role === "estimate" && "≈ ", contents(main, row));
    const fraction = exact && exact !== "…" && exact !== main?.texts[row] && h("span", { class: "fraction" }, exact);
    return h(
      "div",
      { class: isFormula ? "answer wide" : "answer" },
      titles && title(question),
      isFormula ? scroller("Formula", figure) : h("p", { class: "figure" }, figure, " ", fraction),
      facts(
        others.filter((column) => column.role !== "exact"),
        row,
      ),
    );
  };
  return panel.questions.map(card);
}

/** One row, as names with their values. A fraction goes with the value before it. */
function facts(columns: Column[], row: number): Child {
  const items: HTMLElement[] = [];
  for (const column of columns.filter((column) => column.texts[row] && column.texts[row] !== "…")) {
    if (column.role === "exact") items.at(-1)?.lastElementChild?.append(" ", h("small", {}, column.texts[row]));
    else items.push(h("div", {}, h("dt", {}, column.heading), h("dd", {}, contents(column, row))));
  }
  return items.length > 0 && h("dl", { class: "facts" }, ...items);
}

function derivation({ steps, moreSteps, label, text }: Question, isNamed: boolean, open: boolean): Child {
  if (!steps.length) return undefined;
  const list = h("ol");
  const heading = h("summary", {}, "How it was worked out", isNamed && `: ${label ?? text}`);
  const details = h("details", { class: "derivation", open }, heading, list);
  const item = ({ text, latex }: Step): HTMLElement =>
    h(
      "li",
      {},
      ...prose(text),
      latex.length > 0 && scroller("Equations", ...latex.map((line) => h("div", {}, math(line)))),
    );
  const more = moreSteps > 0 && h("li", {}, `The other ${moreSteps} steps are left out.`);
  details.ontoggle = () => details.open && fill(list, ...steps.map(item), more);
  return details;
}
