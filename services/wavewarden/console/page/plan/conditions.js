// Whether each sensor and link is active, clear or unknown.

import { sourceId } from "../words.js";

const conditionOf = (link) => ({ true: "active", false: "clear" })[link?.motion];

/** Call `view` with a map by source, now and on every change. */
export function followConditions(feed, home, view) {
  feed.show(["alarm/sources", ...home.links.map((link) => `link/${link}/motion`)], (panel, ...links) => {
    const sensors = panel?.sources.map((it) => [it.source, it.state]) ?? [];
    view(
      new Map([...sensors, ...home.links.map((it, at) => [sourceId.of("link", it), conditionOf(links[at])])]),
    );
  });
}
