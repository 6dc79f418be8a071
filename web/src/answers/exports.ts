// Hands the engine's own output over, as a file or on the clipboard.

import { copy, h } from "../dom.ts";
import type { Format } from "../engine/protocol.ts";

export interface Export {
  label: string;
  format: Format;
  /** It is called within the click. The promise fails if the engine gives no text. */
  deliver(text: Promise<string>): Promise<void>;
}

/** A PNG has so many pixels for each of the SVG's, each way. */
const PNG_SCALE = 2;

const svgFile = (text: string): Blob => new Blob([text], { type: "image/svg+xml" });

const saved = (ending: string, type: string) => async (text: Promise<string>) =>
  download(`oddsmith.${ending}`, new Blob([await text], { type }));

export const TABLES: Export[] = [
  { label: "Copy as Markdown", format: "markdown", deliver: (text) => copy(text, "The table is copied.") },
  { label: "CSV", format: "csv", deliver: saved("csv", "text/csv") },
  { label: "JSON", format: "json", deliver: saved("json", "application/json") },
];

export const PICTURES: Export[] = [
  { label: "SVG", format: "svg", deliver: saved("svg", "image/svg+xml") },
  { label: "PNG", format: "svg", deliver: async (text) => download("oddsmith.png", await rasterised(await text)) },
];

export const CONTEST: Export[] = [
  { label: "Copy the output", format: "contest", deliver: (text) => copy(text, "The output is copied.") },
  { label: "Download the output", format: "contest", deliver: saved("out", "text/plain") },
];

export function download(name: string, file: Blob): void {
  const href = URL.createObjectURL(file);
  h("a", { href, download: name }).click();
  window.setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function rasterised(text: string): Promise<Blob> {
  const image = h("img", { src: URL.createObjectURL(svgFile(text)) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const canvas = new OffscreenCanvas(image.naturalWidth * PNG_SCALE, image.naturalHeight * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
