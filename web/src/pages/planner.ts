// The office's floor and rules, as they are painted, resized, undone and redone.

import { button, counter, menu, segments, setTo } from "../controls.ts";
import { type Child, h } from "../dom.ts";
import type { State } from "../link.ts";
import { type Mark, PLACES, Painter, type Place } from "./floor.ts";

const SIDES = { min: 1, max: 20, step: 1 };
const RULES = {
  independent: ["Occupied", "exactly a share p", "each desk with chance p"],
  anywhere: ["You leave from", "a random start", "any free start"],
  diagonals: ["Steps", "straight", "straight or diagonal"],
} as const;
const EXITS =
  "A painted exit (E) is always free. Until you paint one, the bottom row is the way out (e), and its desks can be occupied.";

type Rule = keyof typeof RULES;
export type Layout = Pick<State<"office">, "plan" | Rule>;

/** With all the paint that lies beyond the floor's present size, which comes back when the floor grows. */
type Version = Layout & { canvas: string[] };

export function resized(plan: string[], rows: number, columns: number): string[] {
  return Array.from({ length: rows }, (_, row) => (plan[row] ?? "").slice(0, columns).padEnd(columns, "."));
}

export class Planner {
  readonly element: HTMLElement;
  readonly #change: (layout: Layout, replaces: boolean) => void;
  readonly #painter = new Painter((places, isNewStroke) => this.#paint(places, isNewStroke));
  readonly #controls: Record<"rows" | "columns" | Rule, HTMLElement>;
  readonly #undo = button("Undo", () => this.#step(this.#earlier, this.#later));
  readonly #redo = button("Redo", () => this.#step(this.#later, this.#earlier));
  readonly #earlier: Version[] = [];
  readonly #later: Version[] = [];
  readonly #closed = new AbortController();
  #now: Version;
  #brush: Mark = "#";
  /** Changes that belong to one stroke, or to one number that is being typed, are undone together. */
  #action?: unknown;
  #stroke = {};

  constructor(layout: Layout, change: (layout: Layout, replaces: boolean) => void, refuse: (message: string) => void) {
    const { plan, independent, anywhere, diagonals } = layout;
    this.#now = { plan, independent, anywhere, diagonals, canvas: resized(plan, SIDES.max, SIDES.max) };
    this.#change = change;
    const size = (label: string, resize: (count: number) => string[]): HTMLElement =>
      counter(
        label,
        SIDES,
        1,
        (count) => this.#resize(resize(count), label),
        () => refuse(`an office here has from 1 to ${SIDES.max} ${label.toLowerCase()}`),
      );
    const rule = (name: Rule): HTMLElement =>
      menu(
        RULES[name][0],
        [
          ["false", RULES[name][1]],
          ["true", RULES[name][2]],
        ],
        "false",
        (choice) => this.#edit({ [name]: choice === "true" }),
      );
    this.#controls = {
      rows: size("Rows", (count) => resized(this.#now.canvas, count, this.#columns)),
      columns: size("Columns", (count) => resized(this.#now.canvas, this.#now.plan.length, count)),
      independent: rule("independent"),
      anywhere: rule("anywhere"),
      diagonals: rule("diagonals"),
    };
    const brushes = Object.entries(PLACES).map(([mark, name]): [Mark, ...Child[]] => [
      mark as Mark,
      h("i", { class: `place ${name}` }),
      name,
    ]);
    const { rows, columns, ...rules } = this.#controls;
    this.element = h(
      "div",
      { class: "card stack" },
      h(
        "div",
        { class: "row" },
        rows,
        columns,
        button("Clear", () => this.#clear()),
        this.#undo,
        this.#redo,
      ),
      segments("Brush", brushes, this.#brush, (brush) => (this.#brush = brush)),
      this.#painter.element,
      h("p", { class: "hint" }, EXITS),
      h("div", { class: "rules" }, ...Object.values(rules)),
    );
    window.addEventListener("keydown", (event) => this.#press(event), { signal: this.#closed.signal });
    this.#show();
  }

  close(): void {
    this.#closed.abort();
  }

  get #columns(): number {
    return this.#now.plan[0]?.length ?? 1;
  }

  #press(event: KeyboardEvent): void {
    const key = event.key.toLowerCase();
    if (
      !(event.ctrlKey || event.metaKey) ||
      !["z", "y"].includes(key) ||
      (event.target as Element).matches("[type=text]")
    )
      return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? this.#redo : this.#undo).click();
  }

  #paint(places: Place[], isNewStroke: boolean): void {
    if (isNewStroke) this.#stroke = {};
    const canvas = this.#now.canvas.map((marks) => [...marks]);
    for (const [row, column] of places) if (this.#now.plan[row]?.[column]) canvas[row]?.splice(column, 1, this.#brush);
    const painted = canvas.map((marks) => marks.join(""));
    if (painted.join() === this.#now.canvas.join()) return;
    this.#edit({ canvas: painted, plan: resized(painted, this.#now.plan.length, this.#columns) }, this.#stroke);
  }

  /** Undo does not outlast the page, so a floor that loses paint stays behind as a draft. */
  #resize(plan: string[], action: string): void {
    const paint = (rows: string[]): number => rows.join("").replaceAll(".", "").length;
    this.#edit({ plan }, action, paint(plan) < paint(this.#now.plan));
  }

  #clear(): void {
    const canvas = resized([], SIDES.max, SIDES.max);
    this.#edit({ canvas, plan: resized([], this.#now.plan.length, this.#columns) }, {}, true);
  }

  #edit(change: Partial<Version>, action: unknown = {}, replaces = false): void {
    if (action !== this.#action) this.#earlier.push(this.#now);
    this.#action = action;
    this.#later.length = 0;
    this.#set({ ...this.#now, ...change }, replaces);
  }

  #step(from: Version[], to: Version[]): void {
    const version = from.pop();
    if (!version) return;
    to.push(this.#now);
    this.#action = undefined;
    this.#set(version, false);
  }

  #set(version: Version, replaces: boolean): void {
    const { plan, independent, anywhere, diagonals } = (this.#now = version);
    this.#show();
    this.#change({ plan, independent, anywhere, diagonals }, replaces);
  }

  #show(): void {
    const values = { ...this.#now, rows: this.#now.plan.length, columns: this.#columns };
    for (const [name, control] of Object.entries(this.#controls))
      setTo(control, String(values[name as keyof typeof values]));
    [this.#undo.disabled, this.#redo.disabled] = [!this.#earlier.length, !this.#later.length];
    this.#painter.show(this.#now.plan);
  }
}
