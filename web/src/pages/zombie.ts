// "Fighting the Zombie": a contest file, pasted or dropped.

import sample from "../../../examples/zombie.in?raw";
import { panels } from "../answers/panels.ts";
import { Result } from "../answers/result.ts";
import { toggle } from "../controls.ts";
import { h } from "../dom.ts";
import { fileBox } from "./filebox.ts";
import { type Page, debounced, twoColumns } from "./page.ts";

const TRIALS = 10_000;
const PAUSE_MS = 60;

export const zombie: Page<"zombie"> = {
  title: "Zombie",
  first: { text: sample, simulate: false },
  describe: ({ text }) => text.slice(0, 60).replace(/\s+/g, " "),
  open(state, save) {
    const result = new Result({ render: (screen) => panels(screen, { charts: false, titles: false }) });
    const ask = (): void =>
      void result.ask({ subject: { zombie: state.text }, trials: state.simulate ? TRIALS : undefined });
    const { change, cancel } = debounced(state, save, ask, PAUSE_MS);
    const box = fileBox(
      "Contest file",
      state.text,
      (text) => change({ text }),
      (problem) => result.fail(problem),
    );
    const simulate = toggle("Simulate", state.simulate, (simulate) => change({ simulate }));

    const about =
      "Which spell is likeliest to kill? Paste or drop a file from the Facebook Hacker Cup of 2017: the number of cases, " +
      "then for each the zombie’s health, the number of spells, and the spells.";
    const tools = h("div", { class: "row tools" }, simulate, ...box.opener);
    const element = twoColumns(
      "Fighting the zombie",
      about,
      [h("div", { class: "card flush" }, box.area, tools), result.notices],
      [h("h2", {}, "The chance to kill"), result.element],
    );
    box.catchDrops(element);
    ask();
    const close = (): void => {
      cancel();
      result.close();
    };
    return { element, close };
  },
};
