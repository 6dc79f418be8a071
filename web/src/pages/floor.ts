// Floor plans: one to paint, one shaded by how much each desk matters, and one as it was filled.

import { type Child, fill, h, scroller, svg } from "../dom.ts";
import type { Panel, Walk } from "../engine/protocol.ts";

export const PLACES = { ".": "desk", "#": "wall", _: "aisle", S: "start", E: "exit" } as const;
export type Mark = keyof typeof PLACES;

/** What stands at a place. Without any marked starts they are the top row, and without exits the bottom row is the way out. */
function roles(plan: string[], row: number, column: number): string[] {
  const mark = plan[row]?.[column] as Mark;
  const isImplied = (letter: string, line: number): boolean =>
    row === line && mark !== "#" && !plan.join("").includes(letter);
  const implied = [isImplied("S", 0) && "start", isImplied("E", plan.length - 1) && "way-out"];
  return [mark === "S" ? "desk" : mark === "E" ? "aisle" : false, PLACES[mark], ...implied].filter(
    (role) => typeof role === "string",
  );
}

function letters(roles: string[]): string {
  return (roles.includes("start") ? "S" : "") + (roles.includes("exit") ? "E" : roles.includes("way-out") ? "e" : "");
}

function sized<E extends HTMLElement>(element: E, plan: string[]): E {
  element.style.setProperty("--columns", String(plan[0]?.length));
  return element;
}

export type Place = [row: number, column: number];

/** A finger moves by so many pixels without meaning to. */
const SLOP = 10;

/** Each place shares a side with the one before, so that a wall along them has no gap, even for diagonal steps. */
function between([row, column]: Place, [toRow, toColumn]: Place): Place[] {
  const [down, across] = [Math.abs(toRow - row), Math.abs(toColumn - column)];
  const places: Place[] = [[row, column]];
  for (let [rows, columns] = [0, 0]; rows < down || columns < across;) {
    if ((2 * rows + 1) * across < (2 * columns + 1) * down) rows++;
    else columns++;
    places.push([row + Math.sign(toRow - row) * rows, column + Math.sign(toColumn - column) * columns]);
  }
  return places;
}

export class Painter {
  readonly element = h("div", { class: "floor painter", role: "grid", "aria-label": "Floor plan. Space paints." });
  #cells: HTMLElement[][] = [];

  /** `paint` gets the places that the brush has passed, and whether they start a stroke. */
  constructor(paint: (places: Place[], isNewStroke: boolean) => void) {
    let pressed: { x: number; y: number; last: Place; isPainting: boolean } | undefined;
    const paintTo = (place: Place): void => {
      if (!pressed) return;
      paint(between(pressed.last, place), !pressed.isPainting);
      pressed = { ...pressed, last: place, isPainting: true };
    };
    this.element.onpointerdown = (event) => {
      const last = this.#placeAt(event);
      pressed = event.button === 0 ? { x: event.clientX, y: event.clientY, last, isPainting: false } : undefined;
      if (event.pointerType === "touch") return;
      this.element.setPointerCapture(event.pointerId);
      paintTo(last);
    };
    this.element.onpointermove = (event) => {
      if (!pressed) return;
      // A finger that sets out up or down is scrolling.
      const [across, down] = [Math.abs(event.clientX - pressed.x), Math.abs(event.clientY - pressed.y)];
      if (pressed.isPainting || across > Math.max(down, SLOP)) paintTo(this.#placeAt(event));
    };
    this.element.onpointerup = () => {
      if (pressed && !pressed.isPainting) paintTo(pressed.last);
      pressed = undefined;
    };
    this.element.onpointercancel = () => (pressed = undefined);
    this.element.addEventListener("focusin", ({ target }) => {
      for (const cell of this.#cells.flat()) cell.tabIndex = cell === target ? 0 : -1;
    });
    // A screen reader clicks with no pointer.
    this.element.onclick = ({ target, detail }) => {
      const place = this.#placeOf(target);
      if (place && detail === 0) paint([place], true);
    };
    this.element.onkeydown = (event) => {
      const [row, column] = this.#placeOf(event.target) ?? [0, 0];
      const steps: Record<string, [number, number]> = {
        ArrowUp: [-1, 0],
        ArrowDown: [1, 0],
        ArrowLeft: [0, -1],
        ArrowRight: [0, 1],
      };
      const step = steps[event.key];
      if (step) this.#cells[row + step[0]]?.[column + step[1]]?.focus();
      else if (event.key === " " || event.key === "Enter") paint([[row, column]], true);
      else return;
      event.preventDefault();
    };
  }

  show(plan: string[]): void {
    if (plan.length !== this.#cells.length || plan[0]?.length !== this.#cells[0]?.length) {
      const cell = (isFirst: boolean): HTMLElement => h("div", { role: "gridcell", tabindex: isFirst ? 0 : -1 });
      this.#cells = plan.map((marks, row) => [...marks].map((_, column) => cell(row + column === 0)));
      fill(sized(this.element, plan), ...this.#cells.map((cells) => h("div", { role: "row" }, ...cells)));
    }
    this.#cells.forEach((cells, row) =>
      cells.forEach((cell, column) => {
        const own = roles(plan, row, column);
        cell.className = `place ${own.join(" ")}`;
        cell.ariaLabel = `Row ${row + 1}, column ${column + 1}: ${own.join(", ").replace("way-out", "a way out if it is free")}`;
        if (cell.textContent !== letters(own)) cell.textContent = letters(own);
      }),
    );
  }

  /** It may lie outside the floor. */
  #placeAt({ clientX, clientY }: PointerEvent): Place {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    const [rows, columns] = [this.#cells.length, this.#cells[0]?.length ?? 1];
    return [Math.floor(((clientY - top) / height) * rows), Math.floor(((clientX - left) / width) * columns)];
  }

  #placeOf(target: EventTarget | null): Place | undefined {
    const row = this.#cells.findIndex((cells) => cells.includes(target as HTMLElement));
    return row < 0 ? undefined : [row, this.#cells[row]?.indexOf(target as HTMLElement) ?? 0];
  }
}

/** In words, from the same values. */
export function mattersMost({ values, greatest }: Panel["maps"][number]): string {
  if (!greatest) return "No one desk changes your chance.";
  const isBest = (value: number | null): boolean => value !== null && value >= greatest * (1 - 1e-12);
  const best = values.flatMap((desks, row) =>
    desks.flatMap((value, column) => (isBest(value) ? [`row ${row + 1}, column ${column + 1}`] : [])),
  );
  const gain = `${(100 * greatest).toPrecision(3)} percentage points`;
  if (best.length === 1) return `The desk in ${best[0]} matters most: it adds ${gain}.`;
  return `The desk in ${best[0]} matters most, level with ${best.length === 2 ? `that in ${best[1]}` : `${best.length - 1} others`}: each adds ${gain}.`;
}

export function heatMap(plan: string[], { values, greatest }: Panel["maps"][number]): HTMLElement {
  const cell = (row: number, column: number): HTMLElement => {
    const [own, value] = [roles(plan, row, column), values[row]?.[column] ?? null];
    const text = value === null ? letters(own) : value > 0 && value < 0.005 ? "<1" : (100 * value).toFixed(0);
    const element = h("div", { role: "cell", class: `place ${value === null ? own.join(" ") : "heat"}` }, text);
    element.style.setProperty("--share", String(value && value / greatest));
    return element;
  };
  const rows = plan.map((marks, row) => h("div", { role: "row" }, ...[...marks].map((_, column) => cell(row, column))));
  const map = sized(
    h("div", { class: "floor", role: "table", "aria-label": "Percentage points for each desk" }, ...rows),
    plan,
  );
  return scroller("Heat map", map);
}

export function filledOffice(plan: string[], { occupied, start, reached, wayOut }: Walk): Child[] {
  const columns = plan[0]?.length ?? 1;
  const centre = (place: number): [number, number] => [(place % columns) + 0.5, Math.floor(place / columns) + 0.5];
  const squares = [...plan.join("")].map((_, place) => {
    const [x, y] = centre(place);
    const own = [...roles(plan, y - 0.5, x - 0.5), reached.includes(place) ? "reached" : ""];
    return svg("rect", { class: own.join(" "), x: x - 0.46, y: y - 0.46, width: 0.92, height: 0.92, rx: 0.12 });
  });
  const disc = (kind: string, place: number, r: number): SVGElement => {
    const [cx, cy] = centre(place);
    return svg("circle", { class: kind, cx, cy, r });
  };
  const you = start ?? wayOut[0];
  const steps = wayOut.length - 1;
  const verdict = steps < 0 ? "There is no way out." : `The way out takes ${steps} step${steps === 1 ? "" : "s"}.`;
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${columns} ${plan.length}`, role: "img", "aria-label": `A random office. ${verdict}` },
    ...squares,
    ...occupied.map((place) => disc("person", place, 0.26)),
    svg("polyline", { class: "way", points: wayOut.map(centre).join(" ") }),
    you !== undefined && disc("you", you, 0.3),
  );
  return [
    sized(h("div", { class: "floor filled" }, picture), plan),
    h("p", { class: "hint" }, `${verdict} Grey dots are colleagues, and you can reach the tinted places.`),
  ];
}
