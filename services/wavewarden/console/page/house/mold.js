// A tag against its mold, with one upright axis per receiver. A cell of the mold is a band across them.

import { fill, html, polyline, svg } from "../dom.js";
import { title } from "../words.js";

const MOST_RECEIVERS = 8;
const SWAP_DB = 10; // well above the noise of a mean over the trail
const FRESH_SECONDS = 4;
const [WEAKEST, STRONGEST] = [-100, -35];

const yOf = (dBm) => 100 * Math.min(1, Math.max(0, (STRONGEST - dBm) / (STRONGEST - WEAKEST)));

/** The receivers that hear the tag best. One that is shown stays until another is clearly stronger. */
function steadyChoice(shown, all, tuples) {
  const mean = (name) =>
    tuples.reduce((sum, it) => sum + (it.levels[name] ?? WEAKEST), 0) / (tuples.length || 1);
  const merits = new Map(all.map((name) => [name, mean(name) + (shown.includes(name) ? SWAP_DB : 0)]));
  const best = all.toSorted((a, b) => merits.get(b) - merits.get(a)).slice(0, MOST_RECEIVERS);
  return all.filter((name) => best.includes(name));
}

export class MoldChart {
  #bands = svg("g", { class: "bands" });
  #lines = svg("g");
  #axes = html("div", { class: "axes" });
  #drawn = {};
  #receivers = [];
  element = html(
    "div",
    { class: "mold" },
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
      this.#bands,
      this.#lines,
    ),
    this.#axes,
  );

  draw(mold, tuples) {
    const latest = tuples.at(-1)?.age < FRESH_SECONDS ? tuples.at(-1) : null;
    const all = mold?.receivers.length ? mold.receivers : Object.keys(tuples.at(-1)?.levels ?? {}).sort();
    const receivers = (this.#receivers = steadyChoice(this.#receivers, all, tuples));
    // Each axis has a short level stretch, so that a single receiver shows too.
    const across = (levelAt) =>
      receivers.flatMap((name, index) =>
        [0.42, 0.58].map((x) => [(100 * (index + x)) / receivers.length, yOf(levelAt(name))]),
      );

    if (this.#drawn.mold !== mold || this.#drawn.receivers !== String(receivers)) {
      this.#drawn = { mold, receivers: String(receivers) };
      const side = (bounds) => across((name) => bounds[mold.receivers.indexOf(name)]);
      const band = ({ low, high, share }) =>
        svg("polygon", {
          points: polyline([...side(high), ...side(low).reverse()]),
          opacity: 0.06 + 0.5 * Math.sqrt(share),
        });
      fill(this.#bands, mold?.cells.map(band));
    }
    const line = (tuple) =>
      svg("polyline", {
        points: polyline(across((name) => tuple.levels[name] ?? WEAKEST)),
        class: tuple === latest ? "now" : "",
        opacity: tuple === latest ? 1 : Math.max(0, 0.35 * (1 - tuple.age / 12)),
      });
    fill(this.#lines, tuples.slice(-12).map(line));
    const level = (name) => (latest?.levels[name] ? `${Math.round(latest.levels[name])} dBm` : "–");
    const axes = receivers.map((name) => html("span", {}, title(name), html("b", {}, level(name))));
    fill(this.#axes, axes.length ? axes : html("span", {}, "No receiver reports."));
  }
}
