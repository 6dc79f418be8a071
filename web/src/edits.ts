// What a change does to a text.

/** Whether nothing but space is left beside this part of the text. Taking back one last letter does not count. */
export function coversAll(text: string, from: number, to: number): boolean {
  return to - from > 1 && !text.slice(0, from).trim() && !text.slice(to).trim();
}

/** The one part of `old` that has to be replaced to get `next`. */
export function difference(old: string, next: string): { from: number; to: number; insert: string } {
  let [from, kept] = [0, 0];
  while (from < old.length && old[from] === next[from]) from++;
  while (from + kept < Math.min(old.length, next.length) && old.at(-1 - kept) === next.at(-1 - kept)) kept++;
  return { from, to: old.length - kept, insert: next.slice(from, next.length - kept) };
}
