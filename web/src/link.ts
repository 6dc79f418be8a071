// Links: `#1/PAGE/STATE`, where 1 is the format's version and STATE is JSON, deflated, in URL-safe base 64.
//
// People keep links, so these fields and their meanings are fixed. A field may be added only with a default.

import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import * as v from "valibot";

const VERSION = 1;
const MOST_BYTES = 4 << 20;

const flag = v.optional(v.boolean(), false);
const text = v.optional(v.string(), "");

/** Links may also hold the names as one text, with commas between them. */
const names = v.optional(
  v.union([
    v.array(v.string()),
    v.pipe(
      v.string(),
      v.transform((all) =>
        all
          .split(",")
          .map((name) => name.trim())
          .filter(Boolean),
      ),
    ),
  ]),
  () => [],
);

const SCHEMAS = {
  calculator: v.object({
    text: v.string(),
    dialect: v.optional(v.picklist(["default", "roll20", "foundry", "avrae", "anydice"]), "default"),
    view: v.optional(v.picklist(["exactly", "at-least", "at-most"]), "exactly"),
    values: v.optional(v.record(v.string(), v.string()), () => ({})),
    blanks: v.optional(v.record(v.string(), v.string()), () => ({})),
    simulate: flag,
    all: flag,
    exact: flag,
    approximate: flag,
    guess: flag,
  }),
  office: v.object({
    plan: v.pipe(
      v.array(v.pipe(v.string(), v.regex(/^[.S#_E]{1,20}$/))),
      v.check((rows) => rows.length > 0 && rows.length <= 20 && rows.every((row) => row.length === rows[0]?.length)),
    ),
    independent: flag,
    anywhere: flag,
    diagonals: flag,
    p: v.optional(v.string(), "0.4"),
    seed: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(2 ** 32 - 1)), 1),
    trials: v.optional(v.picklist([1000, 10_000, 100_000, 1_000_000]), 10_000),
  }),
  zombie: v.object({ text: v.string(), simulate: flag, contest: flag }),
  network: v.object({
    text: v.string(),
    between: names,
    nodes: names,
    p: text,
    measure: v.optional(v.picklist(["chance", "importance", "cuts", "polynomial"]), "chance"),
    ends: names,
    works: text,
    fails: text,
    nodeWorks: text,
    repeats: v.optional(v.picklist(["", "merge", "keep"]), ""),
    undirected: flag,
    simulate: flag,
  }),
  evens: v.object({ sides: v.pipe(v.number(), v.integer(), v.minValue(2), v.maxValue(1000)), simulate: flag }),
  gallery: v.object({ search: text }),
  reference: v.object({ search: text, chapter: text, anchor: text }),
};

export type PageName = keyof typeof SCHEMAS;
export type State<P extends PageName> = v.InferOutput<(typeof SCHEMAS)[P]>;

/** A link without a state opens the page as it was left. */
export interface Link {
  page: PageName;
  state?: State<PageName>;
}

export function isPage(name: string): name is PageName {
  return Object.hasOwn(SCHEMAS, name);
}

/** With defaults for what is missing. It throws if the state is not one of this page. */
export function checked<P extends PageName>(page: P, state: unknown): State<P> {
  return v.parse(SCHEMAS[page], state);
}

export function linkTo<P extends PageName>(page: P, state?: v.InferInput<(typeof SCHEMAS)[P]>): string {
  if (!state) return `#${VERSION}/${page}`;
  const base64 = btoa(strFromU8(deflateSync(strToU8(JSON.stringify(state))), true));
  return `#${VERSION}/${page}/${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** A string says why it cannot be read. */
export function readLink(hash: string): Link | string {
  const [version = "", page = "calculator", packed = ""] = hash.slice(1).split("/");
  if (Number(version) > VERSION) return "This link is from a newer oddsmith. Reload the page while you are online.";
  const damaged = "This link is damaged. Perhaps only a part of it was copied.";
  if ((version && Number(version) !== VERSION) || !isPage(page)) return damaged;
  if (!packed) return { page };
  try {
    const bytes = strToU8(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), true);
    // What does not fit is cut off, and is then no JSON.
    const json = strFromU8(inflateSync(bytes, { out: new Uint8Array(MOST_BYTES) }));
    return { page, state: checked(page, JSON.parse(json)) };
  } catch {
    return damaged;
  }
}
