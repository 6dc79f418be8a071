// "Fighting the Zombie": a contest file, pasted or dropped.

import sample from "../../../examples/zombie.in?raw";
import { CONTEST, TABLES } from "../answers/exports.ts";
import { panels } from "../answers/panels.ts";
import { Result } from "../answers/result.ts";
import { toggle } from "../controls.ts";
import { h, scroller } from "../dom.ts";
import { Engine } from "../engine/engine.ts";
import { checked } from "../link.ts";
import { FileBox } from "./filebox.ts";
import { type Page, debounced, twoColumns } from "./page.ts";

const TRIALS = 10_000;
const PAUSE_MS = 60;
/** So much of the contest's output is shown. */
const MOST_LINES = 1000;

export const zombie: Page<"zombie"> = {
  title: "Zombie",
  first: checked("zombie", { text: sample }),
  describe: ({ text }) => text.slice(0, 60).replace(/\s+/g, " "),
  document: {
    blank: checked("zombie", { text: "" }),
    content: ({ text }) => text,
    ending: () => "in",
    files: /\.in$/i,
    read: (text) => ({ text }),
  },
  open(state, save) {
    const [output, writer] = [h("pre"), new Engine()];
    const result = new Result({
      render: (screen, more) =>
        state.contest
          ? [scroller("The contest’s output", output)]
          : panels(screen, more, { charts: false, titles: false }),
      exports: [...CONTEST, ...TABLES],
      goTo: (problem) => box.goTo(problem),
    });
    const ask = async (): Promise<void> => {
      const question = {
        subject: { zombie: state.text },
        trials: state.simulate && !state.contest ? TRIALS : undefined,
      };
      simulate.hidden = state.contest;
      if (!state.text.trim()) return result.clear();
      const written = state.contest ? await writer.ask({ export: [question, "contest"] }) : { value: "" };
      if (!written) return;
      const lines = (written.value ?? "").trimEnd().split("\n");
      output.textContent = [...lines.slice(0, MOST_LINES), ...(lines.length > MOST_LINES ? ["…"] : [])].join("\n");
      box.reveal((await result.ask(question))?.error);
    };
    const { change, cancel } = debounced(state, save, () => void ask(), PAUSE_MS);
    const box = new FileBox(
      "Contest file",
      state.text,
      (text, replaces) => {
        if (replaces) result.clear();
        change({ text }, replaces);
      },
      (problem) => result.fail(problem),
    );
    const simulate = toggle("Simulate", state.simulate, (simulate) => change({ simulate }));
    const contest = toggle("As the contest’s output", state.contest, (contest) => change({ contest }));

    const about =
      "Which spell is likeliest to kill? Paste or drop a file from the Facebook Hacker Cup of 2017: the number of cases, " +
      "then for each the zombie’s health, the number of spells, and the spells.";
    const element = twoColumns(
      "Fighting the zombie",
      about,
      [h("div", { class: "card flush" }, box.area, h("div", { class: "row tools" }, ...box.opener)), result.notices],
      [h("h2", {}, "The chance to kill"), h("div", { class: "row tools" }, contest, simulate), result.element],
    );
    void ask();
    const close = (): void => {
      cancel();
      for (const part of [result, writer, box]) part.close();
    };
    return { element, close, focus: () => box.area.focus() };
  },
};
