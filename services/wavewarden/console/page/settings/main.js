// The settings view.

import { fill, note } from "../dom.js";

export function mountSettings(element) {
  fill(element, note("p", "Settings are kept in wavewarden.yaml."));
}
