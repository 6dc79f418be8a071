// The office: the chance of walking from a start to an exit, past free desks only.

import { foldedTable, panels } from "../answers/panels.ts";
import { Result } from "../answers/result.ts";
import type { MoreRows } from "../answers/table.ts";
import { button, menu, slider } from "../controls.ts";
import { type Child, fill, h } from "../dom.ts";
import { Engine } from "../engine/engine.ts";
import type { Floor, Problem, Screen } from "../engine/protocol.ts";
import { type State, checked } from "../link.ts";
import { filledOffice, heatMap, mattersMost } from "./floor.ts";
import { type Opened, type Page, type Save, randomSeed } from "./page.ts";
import { Planner, resized } from "./planner.ts";

const TRIALS = [1000, 10_000, 100_000, 1_000_000] as const;
/** A stroke of the brush is over after such a pause. */
const PAUSE_MS = 150;

const FIRST = checked("office", { plan: resized([], 10, 10) });

export const office: Page<"office"> = {
  title: "Office",
  first: FIRST,
  describe: ({ plan }) => `${plan.length} × ${plan[0]?.length} places`,
  document: {
    blank: FIRST,
    content: ({ plan }) => plan.join("\n"),
    ending: () => "plan",
    files: /\.plan$/i,
    read: (text) => ({
      plan: text
        .toUpperCase()
        .replace(/[ \t,;]/g, "")
        .split("\n")
        .filter(Boolean),
    }),
  },
  open: (state, save) => new Office(state, save),
};

class Office implements Opened {
  readonly element: HTMLElement;
  readonly #state: State<"office">;
  readonly #save: Save;
  readonly #planner: Planner;
  readonly #chance = new Result({ render: (screen, more) => panels(screen, more, { titles: false }), exports: [] });
  readonly #curve = new Result({ render: (screen, more) => this.#drawn(screen, more) });
  readonly #heat = new Result({ render: (screen, more) => this.#importance(screen, more) });
  readonly #walker = new Engine();
  readonly #walk = h("div", { class: "answers", role: "status" });
  /** Whether the curve is, or is being, worked out for this floor and these trials. */
  #hasCurve = false;
  #timer?: number;

  constructor(state: State<"office">, save: Save) {
    this.#state = state;
    this.#save = save;
    this.#planner = new Planner(
      state,
      (layout, replaces) => this.#change(layout, replaces),
      (message) => this.#refuse({ message }),
    );
    const about = "A share p of the desks is occupied. Can you walk from a start (S) to an exit, past free desks only?";
    const asking = [h("h1", {}, "Leaving the office"), h("p", { class: "about" }, about), this.#planner.element];
    this.element = h("div", { class: "columns" }, h("div", { class: "asking" }, ...asking), this.#answering());
    void this.#ask();
  }

  close(): void {
    window.clearTimeout(this.#timer);
    for (const part of [this.#planner, this.#chance, this.#curve, this.#heat, this.#walker]) part.close();
  }

  #answering(): HTMLElement {
    const share = slider("Occupied share p", { min: 0, max: 1, step: 0.01 }, this.#state.p, (p) => {
      this.#state.p = p;
      this.#save();
      void this.#ask();
    });
    const counts = TRIALS.map((count): [string, string] => [String(count), count.toLocaleString("en")]);
    const trials = menu("Trials", counts, String(this.#state.trials), (count) =>
      this.#change({ trials: Number(count) as (typeof TRIALS)[number] }),
    );
    const again = button("Fill it again", () => {
      this.#state.seed = randomSeed();
      this.#save();
      void this.#askWalk();
    });
    const simulation = h(
      "div",
      { class: "row" },
      trials,
      button("Simulate again", () => this.#change({ seed: randomSeed() })),
    );
    const meaning =
      "The percentage points that a desk adds to your chance by being free, where desks are filled independently.";
    return h(
      "div",
      { class: "answering" },
      h(
        "div",
        { class: "card stack" },
        h("h2", {}, "The chance of escape"),
        share,
        this.#chance.element,
        simulation,
        this.#curve.element,
      ),
      h(
        "div",
        { class: "card pair" },
        h("section", {}, h("h2", {}, "One random office"), this.#walk, again),
        h("section", {}, h("h2", {}, "Which desks matter"), this.#heat.element, h("p", { class: "hint" }, meaning)),
      ),
    );
  }

  #drawn(screen: Screen, more: MoreRows): Child[] {
    queueMicrotask(() => this.#curve.mark({ p: this.#state.p }));
    return panels(screen, more, { titles: false, folded: true });
  }

  #importance({ panels: [panel] }: Screen, more: MoreRows): Child[] {
    if (!panel?.maps[0]) return [h("p", { class: "hint" }, "This office has no desks.")];
    return [heatMap(this.#state.plan, panel.maps[0]), h("p", {}, mattersMost(panel.maps[0])), foldedTable(panel, more)];
  }

  #change(change: Partial<State<"office">>, replaces = false): void {
    Object.assign(this.#state, change);
    this.#save(replaces);
    this.#refuse();
    this.#timer = window.setTimeout(() => this.#ask(), PAUSE_MS);
  }

  /** Dims every answer, and tells the problem once. */
  #refuse(problem?: Problem): void {
    window.clearTimeout(this.#timer);
    this.#walker.stop();
    this.#chance.fail(problem);
    for (const result of [this.#curve, this.#heat]) result.fail();
    this.#walk.inert = true;
    this.#hasCurve = false;
  }

  get #floor(): Floor {
    const { plan, independent, anywhere, diagonals } = this.#state;
    return { plan: plan.join("\n"), independent, anywhere, diagonals };
  }

  async #ask(): Promise<void> {
    if (!(await this.#askWalk())) return;
    const { p, trials, seed } = this.#state;
    void this.#chance.askWithEstimates({ subject: { chance: [this.#floor, p] }, trials, seed, exact: true });
    if (!this.#hasCurve) void this.#curve.askWithEstimates({ subject: { escape: this.#floor }, trials, seed });
    this.#hasCurve = true;
    this.#curve.mark({ p });
    void this.#heat.ask({ subject: { importance: [this.#floor, p] } });
  }

  /** It is quick, and tells whether the floor and the share are sound. */
  async #askWalk(): Promise<boolean> {
    const { plan, p, seed } = this.#state;
    const reply = await this.#walker.ask({ walk: [this.#floor, p, seed] });
    if (reply?.error) this.#refuse(reply.error);
    if (!reply?.value) return false;
    fill(this.#walk, ...filledOffice(plan, reply.value));
    this.#walk.inert = false;
    return true;
  }
}
