// The program's editor.

import {
  type CompletionContext,
  type CompletionResult,
  acceptCompletion,
  autocompletion,
  closeBrackets,
  insertBracket,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Prec } from "@codemirror/state";
import { EditorView, type ViewUpdate, keymap, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { h, prose } from "./dom.ts";
import { builtIns } from "./engine/engine.ts";
import { coversAll, difference } from "./edits.ts";
import type { Problem } from "./engine/protocol.ts";

// This only chooses colours. The engine alone says what a program means.
const TOKENS: [RegExp, string | null][] = [
  [/^#.*/, "comment"],
  [/^"[^"]*"?/, "string"],
  [/^\d*d(\d+|%|F\b|(?=[({]))(!!|!(?!=)|[a-z]+|\d+)*/, "atom"],
  [/^\d+(\.\d+)?/, "number"],
  [/^(let|def|symbol|until|given|as|for|if|then|else|and|or|not|in|true|false)\b/, "keyword"],
  [/^[\p{L}_][\p{L}\d_]*(?=\()/u, "typeName"],
  [/^[\p{L}_][\p{L}\d_]*|^[^]/u, null],
];

const language = StreamLanguage.define({
  token: (stream) => TOKENS.find(([pattern]) => stream.match(pattern))?.[1] ?? null,
  languageData: { commentTokens: { line: "#" } },
});

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--dim)" },
  { tag: tags.string, color: "var(--code-label)" },
  { tag: tags.atom, color: "var(--accent-text)", fontWeight: "600" },
  { tag: tags.number, color: "var(--code-number)" },
  { tag: tags.keyword, color: "var(--code-keyword)" },
  { tag: tags.typeName, color: "var(--code-call)" },
]);

const theme = EditorView.theme({
  "&": { minHeight: "var(--editor-height)", maxHeight: "55vh", fontSize: "var(--editor-font)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6", flexGrow: "1" },
  ".cm-content": { padding: "14px 10px", caretColor: "var(--ink)", minHeight: "var(--editor-height)" },
  ".cm-placeholder": { color: "var(--dim)" },
  ".cm-tooltip": {
    background: "var(--card)",
    border: "1px solid var(--line)",
    borderRadius: "8px",
    boxShadow: "var(--shadow)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)", fontSize: "14px", maxHeight: "14em" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 10px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
    background: "var(--accent)",
    color: "var(--on-accent)",
  },
  ".cm-completionDetail": { fontStyle: "normal" },
  ".cm-completionInfo, .cm-diagnostic": { fontFamily: "var(--sans)", fontSize: "14px", padding: "8px 12px" },
  ".cm-lintRange": {
    backgroundImage: "none !important",
    textDecoration: "underline wavy 1.5px",
    textUnderlineOffset: "4px",
  },
  ".cm-lintRange-error": { textDecorationColor: "var(--error)" },
  ".cm-lintRange-warning": { textDecorationColor: "var(--note)" },
});

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const word = context.matchBefore(/[\p{L}\d_]*/u);
  const line = context.matchBefore(/.*/)?.text ?? "";
  const isProse = line.includes("#") || line.split('"').length % 2 === 0;
  if (!word || isProse || !(context.explicit || /^\p{L}[\p{L}_]+$/u.test(word.text))) return null;
  const described = (await builtIns())
    .filter(({ name }) => /^\w{3}|^P$/.test(name))
    .map(({ name, signature, description }) => ({
      label: name,
      detail: signature.startsWith(`${name}(`) ? signature.slice(name.length, signature.indexOf(")") + 1) : undefined,
      info: () => h("div", {}, ...prose(description)),
    }));
  const own = [...context.state.doc.toString().matchAll(/\b(?:let|def|symbol) +([\p{L}_][\p{L}\d_]*)/gu)];
  const options = [...described, ...own.map(([, label = ""]) => ({ label }))];
  if (!context.explicit && ["then", "else", ...options.map(({ label }) => label)].includes(word.text)) return null;
  return { from: word.from, options: options.filter(({ label }) => label.startsWith(word.text)) };
}

/** Left to type over coloured text, Chromium copies the colour into an inline style, which the page does not allow. */
function typeOver({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
  const replaced = view.state.update(view.state.replaceSelection(data), {
    userEvent: "input.type",
    scrollIntoView: true,
  });
  view.dispatch(insertBracket(view.state, data) ?? replaced);
  return true;
}

/** Nothing in the list is chosen until the user moves into it, so Enter keeps what was typed. Tab takes the first. */
function takeCompletion(view: EditorView): boolean {
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

function replacesAll({ changes, startState }: ViewUpdate): boolean {
  const old = startState.doc.toString();
  let isReplaced = false;
  changes.iterChangedRanges((from, to) => (isReplaced ||= coversAll(old, from, to)));
  return isReplaced;
}

export class Editor {
  readonly element = h("div", { class: "editor" });
  readonly #view: EditorView;

  constructor(text: string, change: (text: string, replaces: boolean) => void) {
    // In a shadow root CodeMirror adopts its style sheets. Elsewhere it would need inline styles to be allowed.
    const root = this.element.attachShadow({ mode: "open" });
    this.#view = new EditorView({
      doc: text,
      root,
      parent: root,
      extensions: [
        language,
        syntaxHighlighting(colours),
        theme,
        history(),
        bracketMatching(),
        closeBrackets(),
        autocompletion({ override: [complete], icons: false, selectOnOpen: false }),
        Prec.highest(keymap.of([{ key: "Tab", run: takeCompletion }])),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        placeholder("Type a roll or a question, such as 2d20kh1 + 5 >= 15"),
        EditorView.domEventHandlers({ beforeinput: typeOver }),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Program", tabindex: "0" }),
        EditorView.updateListener.of(
          (update) => update.docChanged && change(update.state.doc.toString(), replacesAll(update)),
        ),
      ],
    });
  }

  /** Its lines end in \n, whatever it was given. */
  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** As one edit, which can be undone. */
  correct(text: string): void {
    const changes = difference(this.text, text);
    this.#view.dispatch({ changes, selection: { anchor: changes.from + changes.insert.length }, scrollIntoView: true });
    this.focus();
  }

  focus(): void {
    this.#view.focus();
  }

  underline(errors: Problem[], notes: Problem[]): void {
    const { state } = this.#view;
    const last = this.text.trimEnd().length;
    const mark = ({ message, span }: Problem, severity: Diagnostic["severity"]): Diagnostic[] => {
      if (!span || last === 0) return [];
      // What is missing at the very end is marked on the last thing that is there.
      const from = Math.min(span[0], last - 1);
      return [{ from, to: Math.max(from + 1, Math.min(span[1], last)), severity, message }];
    };
    const marks = [
      ...errors.flatMap((error) => mark(error, "error")),
      ...notes.flatMap((note) => mark(note, "warning")),
    ];
    this.#view.dispatch(setDiagnostics(state, marks));
  }

  close(): void {
    this.#view.destroy();
  }
}
