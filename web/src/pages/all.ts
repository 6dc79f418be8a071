import type { PageName } from "../link.ts";
import { calculator } from "./calculator.ts";
import { evens } from "./evens.ts";
import { gallery } from "./gallery.ts";
import { network } from "./network.ts";
import { office } from "./office.ts";
import type { Page } from "./page.ts";
import { reference } from "./reference.ts";
import { zombie } from "./zombie.ts";

export const PAGES: Record<PageName, Page<PageName>> = {
  calculator,
  office,
  network,
  zombie,
  evens,
  gallery,
  reference,
};
