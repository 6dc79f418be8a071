// The reliability of a network: a list of links, pasted or dropped.

import sample from "../../../examples/campus.edges?raw";
import { Result } from "../answers/result.ts";
import { field, segments, toggle } from "../controls.ts";
import { h } from "../dom.ts";
import { checked } from "../link.ts";
import { fileBox } from "./filebox.ts";
import { type Page, TRIALS, debounced, twoColumns } from "./page.ts";

const PAUSE_MS = 100;

/** The items between commas. */
function items(text: string): string[] {
  return text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

export const network: Page<"network"> = {
  title: "Network",
  first: checked("network", { text: sample, between: "Library, Lab" }),
  describe: ({ text }) => text.slice(0, 60).replace(/\s+/g, " "),
  open(state, save) {
    const result = new Result({ simulate: () => state.simulate || simulate.click() });
    const ask = (): void => {
      const { text, between, nodes, p, measure } = state;
      const trials = state.simulate && measure !== "polynomial" ? TRIALS : undefined;
      void result.ask({
        subject: { network: { text, between: items(between), nodes: items(nodes), p, measure } },
        trials,
      });
    };
    const { change, cancel } = debounced(state, save, ask, PAUSE_MS);
    const box = fileBox(
      "Links",
      state.text,
      (text) => change({ text }),
      (problem) => result.fail(problem),
    );
    const simulate = toggle("Simulate", state.simulate, (simulate) => change({ simulate }));
    const measures: [typeof state.measure, string][] = [
      ["chance", "Chance"],
      ["importance", "Weakest points"],
      ["polynomial", "Formula"],
    ];

    const about =
      "Will it stay joined? Give a line for each link: its two ends, and perhaps the chance that it works. " +
      "A spreadsheet’s CSV or GraphML will do too.";
    const tools = h(
      "div",
      { class: "row tools" },
      field("Between", state.between, "all nodes", (between) => change({ between })),
      field("Failing nodes", state.nodes, "Hub=0.99, …", (nodes) => change({ nodes })),
      field("Other links", state.p, "every p", (p) => change({ p })),
      ...box.opener,
    );
    const views = h(
      "div",
      { class: "row tools" },
      segments("What to find", measures, state.measure, (measure) => change({ measure })),
      simulate,
    );
    const element = twoColumns(
      "Network reliability",
      about,
      [h("div", { class: "card flush" }, box.area, tools), result.notices],
      [h("h2", { class: "unseen" }, "Answers"), views, result.element],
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
