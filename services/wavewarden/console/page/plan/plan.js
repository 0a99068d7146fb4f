// The floor plan with its sensors. It is drawn in pixels, so that text keeps its size on a phone.

import { fill, polyline, svg } from "../dom.js";
import { traceShapes } from "./trace.js";
import { title } from "../words.js";

const MARGIN = 14;
const TALLEST = 440;
const READABLE_SCALE = 30; // pixels a metre
const LETTER_WIDTH = 6.5;
const CORNERS = [-1, 1].flatMap((down) => [-1, 1].map((right) => [right, down]));

export class Plan {
  #layers = { rooms: svg("g"), markers: svg("g"), traces: svg("g") };
  #devices; // where each sensor and radio is, in metres
  #conditions = new Map();
  #live = [];
  #sketch = null;
  #scale = 1;
  #origin = [0, 0];
  #size = [0, 0];

  constructor(element, layout) {
    this.element = fill(element, Object.values(this.#layers));
    this.layout = layout;
    this.#devices = layout.markers.flatMap((it) => it.ends ?? [it.at]);
    const points = [...layout.rooms.flatMap((it) => it.corners), ...this.#devices];
    /** The least and the greatest x, and the same of y, in metres. */
    this.bounds = [0, 1].map((axis) => {
      const values = points.map((point) => point[axis]);
      const [least, most] = [Math.min(...values), Math.max(...values)];
      return most - least < 2 ? [least - 1, most + 1] : [least, most];
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.#fit())).observe(element);
  }

  /** By source: `active`, `clear`, or anything else for not known. */
  showConditions(conditions) {
    this.#conditions = conditions;
    this.#drawMarkers();
  }

  /** Tracks are lists of `{at, strength, guess, stranger}`. */
  showLive(track) {
    this.#live = track;
    this.#drawTraces();
  }

  /** `{tracks, pen}` to show in place of the live trace, or null. */
  showSketch(sketch) {
    this.#sketch = sketch;
    this.#drawTraces();
  }

  /** Where a pointer event is, in metres. */
  pointAt({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return this.within(
      [clientX - left, clientY - top].map((pixels, axis) => (pixels - this.#origin[axis]) / this.#scale),
    );
  }

  within(point) {
    return this.bounds.map(([least, most], axis) => Math.min(most, Math.max(least, point[axis])));
  }

  #pixels = (point) => point.map((metres, axis) => this.#origin[axis] + metres * this.#scale);

  #fit() {
    const width = this.element.clientWidth;
    const spans = this.bounds.map(([least, most]) => most - least);
    const [across, down] = [width, TALLEST].map((pixels, axis) => (pixels - 2 * MARGIN) / spans[axis]);
    // A large plan may grow taller, to stay readable.
    this.#scale = Math.max(0.01, Math.min(across, Math.max(down, Math.min(2 * down, READABLE_SCALE))));
    this.#size = [width, spans[1] * this.#scale + 2 * MARGIN];
    this.#origin = this.bounds.map(
      ([least, most], axis) => (this.#size[axis] - (least + most) * this.#scale) / 2,
    );
    this.element.setAttribute("height", this.#size[1]);
    fill(
      this.#layers.rooms,
      this.layout.rooms.map((room) => this.#room(room)),
    );
    this.#drawMarkers();
    this.#drawTraces();
  }

  #room({ name, corners, sketched }) {
    const points = corners.map(this.#pixels);
    return svg(
      "g",
      { class: sketched ? "room sketched" : "room" },
      svg("polygon", { points: polyline(points) }, svg("title", {}, title(name))),
      this.#roomName(title(name), points),
    );
  }

  /** In the first corner that no sensor or radio is in, and only if it fits. */
  #roomName(name, points) {
    const [width, xs] = [name.length * LETTER_WIDTH, points.map(([x]) => x)];
    if (width + 10 > Math.max(...xs) - Math.min(...xs)) return null;
    const places = CORNERS.map(([right, down]) => {
      const reach = ([x, y]) => right * x + down * y;
      const [x, y] = points.reduce((best, it) => (reach(it) > reach(best) ? it : best));
      return { x: x - right * 7, y: y - down * 13, right };
    });
    const things = this.#devices.map(this.#pixels);
    const free = ({ x, y, right }) => {
      const middle = x - (right * width) / 2;
      return things.every(([a, b]) => Math.abs(a - middle) > width / 2 + 6 || Math.abs(b - y) > 14);
    };
    const place = places.find(free);
    if (!place) return null;
    const anchor = place.right > 0 ? "end" : "start";
    return svg("text", { x: place.x, y: place.y + 4, "text-anchor": anchor }, name);
  }

  #drawMarkers() {
    fill(
      this.#layers.markers,
      this.layout.markers.map((marker) => this.#marker(marker)),
    );
  }

  #marker({ source, kind, at, ends }) {
    const given = this.#conditions.get(source);
    const condition = ["active", "clear"].includes(given) ? given : "unknown";
    const about = { class: `marker ${kind}`, "data-source": source, "data-condition": condition };
    return svg(
      "g",
      about,
      svg("title", {}, `${title(source)} (${kind}): ${condition}`),
      this.#symbol(kind, at, ends),
    );
  }

  #symbol(kind, at, ends) {
    const [x, y] = this.#pixels(at);
    if (kind === "motion")
      return [16, 5].map((r) => svg("circle", { cx: x, cy: y, r, class: r > 5 ? "glow" : "" }));
    if (kind !== "link") return svg("rect", { x: x - 5, y: y - 9, width: 10, height: 18, rx: 3 });
    const radios = ends?.map(this.#pixels) ?? [
      [x - 12, y],
      [x + 12, y],
    ];
    return [
      ["glow", "beam"].map((name) => svg("polyline", { points: polyline(radios), class: name })),
      radios.map(([left, top]) => svg("path", { d: `M${left} ${top - 6}l6 6-6 6-6-6z` })),
    ];
  }

  #drawTraces() {
    const tracks = (this.#sketch?.tracks ?? [this.#live]).map((track) =>
      track.map((it) => ({ ...it, at: this.#pixels(it.at) })),
    );
    const [cx, cy] = this.#pixels(this.#sketch?.pen ?? [0, 0]);
    fill(
      this.#layers.traces,
      traceShapes(tracks, this.#size),
      this.#sketch && svg("circle", { class: "pen", cx, cy, r: 11 }),
    );
  }
}
