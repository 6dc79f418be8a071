// A slider for each of a program's symbols.

import { type Range, numberIn, slider } from "../controls.ts";
import { h, refill } from "../dom.ts";
import type { Bounds, Chart } from "../engine/protocol.ts";

const CHANCES: Range = { min: 0, max: 1, step: 0.01 };
const COUNTS = 20;

/** By its bounds, and where those are open by its curve. With neither, the customary letters stand for chances. */
function rangeOf(symbol: string, all: Bounds[], charts: Chart[]): Range {
  const bounds = all.find(({ subject }) => subject === symbol);
  if (!bounds) return /^[pqr]\d*$/.test(symbol) ? CHANCES : { min: 1, max: COUNTS, step: 1 };
  const drawn = charts.find((chart) => chart.xLabel === symbol && bounds.whole)?.lines[0]?.points;
  const min = bounds.least ?? drawn?.[0]?.[0] ?? Math.min(0, (bounds.most ?? 1) - 1);
  const max = bounds.most ?? drawn?.at(-1)?.[0] ?? min + (bounds.whole ? COUNTS : 10);
  return { min, max, step: bounds.whole ? 1 : 10 ** Math.floor(Math.log10((max - min || 1) / 100)) };
}

function usual({ min, max, step }: Range): string {
  const middle = step === 1 && min >= 0 && min <= 1 ? Math.min(max, 6) : Math.round((min + max) / 2 / step) * step;
  return String(Number(middle.toPrecision(10)));
}

export class Sliders {
  readonly element = h("div", { class: "sliders" });
  readonly #chosen: Map<string, string>;
  readonly #change: () => void;
  #shown = new Map<string, { range: Range; element: HTMLElement }>();

  constructor(values: Record<string, string>, change: () => void) {
    this.#chosen = new Map(Object.entries(values));
    this.#change = change;
  }

  /** Those on show that the user has set. */
  get chosen(): Record<string, string> {
    return Object.fromEntries([...this.#chosen].filter(([symbol]) => this.#shown.has(symbol)));
  }

  get values(): Record<string, string> {
    const valueOf = (symbol: string, range: Range): string => this.#chosen.get(symbol) ?? usual(range);
    return Object.fromEntries([...this.#shown].map(([symbol, { range }]) => [symbol, valueOf(symbol, range)]));
  }

  /** A value that was set for an earlier program is dropped if it lies outside a `declared` range. */
  declare(declared: Bounds[]): void {
    for (const { subject, least, most, whole } of declared) {
      const value = numberIn(this.#chosen.get(subject) ?? "");
      const fits = value >= (least ?? value) && value <= (most ?? value) && (!whole || Number.isInteger(value));
      if (!fits && this.#chosen.delete(subject)) this.#shown.delete(subject);
    }
  }

  /** Until a formula gives `bounds`, a slider that is on show keeps its range. */
  show(symbols: string[], bounds: Bounds[], charts?: Chart[]): void {
    const control = (symbol: string): [string, { range: Range; element: HTMLElement }] => {
      const [shown, range] = [this.#shown.get(symbol), rangeOf(symbol, bounds, charts ?? [])];
      const isOpen = !charts && !bounds.some(({ subject }) => subject === symbol);
      const isInUse = shown?.element.contains(document.activeElement);
      if (shown && (isOpen || isInUse || JSON.stringify(shown.range) === JSON.stringify(range))) return [symbol, shown];
      const element = slider(symbol, range, this.#chosen.get(symbol) ?? usual(range), (value) => {
        this.#chosen.set(symbol, value);
        this.#change();
      });
      return [symbol, { range, element }];
    };
    this.#shown = new Map(symbols.map(control));
    refill(
      this.element,
      [...this.#shown.values()].map(({ element }) => element),
    );
  }
}
