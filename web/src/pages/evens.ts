// The evens: the formula, its derivation, and its value for one die.

import { panels } from "../answers/panels.ts";
import { Result } from "../answers/result.ts";
import { counter, toggle } from "../controls.ts";
import { h } from "../dom.ts";
import { type Page, TRIALS, twoColumns } from "./page.ts";

export const evens: Page<"evens"> = {
  title: "Evens",
  first: { sides: 6, simulate: false },
  describe: ({ sides }) => `d${sides}`,
  open(state, save) {
    const formula = new Result({
      render: (screen, more) => panels(screen, more, { titles: false, charts: false, steps: "open" }),
    });
    const chance = new Result({
      render: (screen, more) => panels(screen, more, { titles: false, charts: false, steps: "none" }),
      exports: [],
    });
    const ask = (): void =>
      void chance.ask({ subject: { evens: [state.sides] }, trials: state.simulate ? TRIALS : undefined });
    const change = (change: Partial<typeof state>): void => {
      Object.assign(state, change);
      save();
      ask();
    };
    const tools = h(
      "div",
      { class: "row" },
      counter(
        "Sides",
        { min: 2, max: 1000, step: 2 },
        state.sides,
        (sides) => change({ sides }),
        () => chance.fail({ message: "the die needs an even number of sides, from 2 to 1000" }),
      ),
      toggle("Simulate", state.simulate, (simulate) => change({ simulate })),
    );
    const about = "Roll a die until it shows an odd face. What is the chance that every even face has come up by then?";
    const element = twoColumns(
      "All the evens first",
      about,
      [h("div", { class: "card stack" }, tools, chance.element)],
      [h("h2", {}, "For a die of 2m sides"), formula.element],
    );
    void formula.ask({ subject: "evensFormula" });
    ask();
    return { element, close: () => [formula, chance].forEach((result) => result.close()) };
  },
};
