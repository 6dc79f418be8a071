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
      const { text, p, measure, works, fails, nodeWorks, repeats } = state;
      const lists = { between: items(state.between), nodes: items(state.nodes), ends: items(state.ends) };
      const trials = state.simulate && measure !== "polynomial" ? TRIALS : undefined;
      void result.ask({
        subject: { network: { text, p, measure, works, fails, nodeWorks, repeats, ...lists } },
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
      "A spreadsheet’s CSV, GraphML or GML will do too.";
    const tools = h(
      "div",
      { class: "row tools" },
      field("Between", state.between, "all nodes", (between) => change({ between })),
      field("Failing nodes", state.nodes, "Hub=0.99, …", (nodes) => change({ nodes })),
      field("Other links", state.p, "every p", (p) => change({ p })),
      ...box.opener,
    );
    const ways: [typeof state.repeats, string][] = [
      ["", "Ask"],
      ["merge", "Merge repeats"],
      ["keep", "Keep repeats"],
    ];
    const columns = h(
      "div",
      { class: "row tools" },
      field("End columns", state.ends, "From, To", (ends) => change({ ends })),
      field("Works column", state.works, "by its heading", (works) => change({ works })),
      field("Fails column", state.fails, "by its heading", (fails) => change({ fails })),
      field("Node attribute", state.nodeWorks, "by its name", (nodeWorks) => change({ nodeWorks })),
      segments("What is listed twice", ways, state.repeats, (repeats) => change({ repeats })),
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
      [h("div", { class: "card flush" }, box.area, tools, columns), result.notices],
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
