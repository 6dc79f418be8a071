// The pages of the manual that bear on the web page.

import anydice from "../../../docs/coming-from-anydice.md?manual";
import decisions from "../../../docs/decisions.md?manual";
import dialects from "../../../docs/dialects.md?manual";
import formulas from "../../../docs/formulas.md?manual";
import grids from "../../../docs/grids.md?manual";
import language from "../../../docs/language.md?manual";
import laws from "../../../docs/laws.md?manual";
import limits from "../../../docs/limits.md?manual";
import networks from "../../../docs/networks.md?manual";
import order from "../../../docs/order.md?manual";
import stopping from "../../../docs/stopping.md?manual";
import tutorial from "../../../docs/tutorial.md?manual";

export const CHAPTERS = [
  tutorial,
  language,
  order,
  laws,
  stopping,
  formulas,
  decisions,
  dialects,
  anydice,
  grids,
  networks,
  limits,
];
