// The floor plan with its sensors. It is drawn in pixels, so that text keeps its size on a phone.

import { fill, html, polyline, svg } from "../dom.js";
import { HAZARDS } from "../status.js";
import { title } from "../words.js";
import { roomName } from "./room_name.js";
import { traceShapes, walkerSymbol } from "./trace.js";

const MARGIN = 14;
const TALLEST = 440;
const READABLE_SCALE = 30; // pixels a metre
const SHAPES = { door: "opening", window: "opening", tamper: "opening", link: "link" };
const LEGEND = {
  motion: "motion sensor",
  opening: "door or window",
  hazard: "smoke, gas or water",
  link: "Wi-Fi link",
};

const shapeOf = (kind) => (kind in HAZARDS ? "hazard" : (SHAPES[kind] ?? "motion"));
const diamond = ([x, y]) => svg("path", { d: `M${x} ${y - 6}l6 6-6 6-6-6z` });

/** A link is drawn between its `ends`, or short if they are not known. */
function symbol(shape, [x, y], ends) {
  const glow = svg("circle", { cx: x, cy: y, r: 16, class: "glow" });
  if (shape === "motion") return [glow, svg("circle", { cx: x, cy: y, r: 5 })];
  if (shape === "opening") return svg("rect", { x: x - 4, y: y - 8, width: 8, height: 16, rx: 2.5 });
  if (shape === "hazard") return [glow, svg("path", { d: `M${x} ${y - 6}l6 11h-12z` })];
  const radios = ends ?? [-12, 12].map((offset) => [x + offset, y]);
  return [
    ["glow", "beam"].map((name) => svg("polyline", { points: polyline(radios), class: name })),
    radios.map(diamond),
  ];
}

/** The symbols that this house's plan uses. */
export function showLegend(element, { plan, walks }) {
  const entry = (text, drawing) =>
    html("span", {}, svg("svg", { viewBox: "-11 -11 22 22", "aria-hidden": true }, drawing), text);
  const marker = (shape, condition) =>
    svg(
      "g",
      { class: "marker", "data-condition": condition },
      shape === "link" ? diamond([0, 0]) : symbol(shape, [0, 0]),
    );
  const shapes = new Set(plan.markers.map((it) => shapeOf(it.kind)));
  fill(
    element,
    Object.keys(LEGEND).map((shape) => shapes.has(shape) && entry(LEGEND[shape], marker(shape, "clear"))),
    entry("active", marker("motion", "active")),
    entry("no data", marker("motion", "unknown")),
    walks && entry("last seen", svg("g", { transform: "translate(0 11) scale(.65)" }, walkerSymbol([0, 0]))),
  );
}

export class Plan {
  #layers = { rooms: svg("g"), markers: svg("g"), names: svg("g", { class: "names" }), traces: svg("g") };
  #devices; // where each sensor and radio is, in metres
  #conditions = new Map();
  #markers = new Map(); // their elements, by source
  #tracks = [];
  #pen = null;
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
    for (const [source, element] of this.#markers) {
      const given = conditions.get(source);
      const condition = ["active", "clear"].includes(given) ? given : "unknown";
      if (element.dataset.condition !== condition) element.dataset.condition = condition;
    }
  }

  /** Each track is a list of `{at, strength, label, ink}`. `pen` is where the keyboard would draw. */
  showTracks(tracks, pen = null) {
    [this.#tracks, this.#pen] = [tracks, pen];
    const inPixels = tracks.map((track) => track.map((it) => ({ ...it, at: this.#pixels(it.at) })));
    const [cx, cy] = this.#pixels(pen ?? [0, 0]);
    fill(
      this.#layers.traces,
      traceShapes(inPixels, this.#size),
      pen && svg("circle", { class: "pen", cx, cy, r: 11 }),
    );
  }

  marker(source) {
    return this.layout.markers.find((it) => it.source === source);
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
    if (!width || width === this.#size[0]) return;
    const spans = this.bounds.map(([least, most]) => most - least);
    const [across, down] = [width, TALLEST].map((pixels, axis) => (pixels - 2 * MARGIN) / spans[axis]);
    // A large plan may grow taller, to stay readable.
    this.#scale = Math.max(0.01, Math.min(across, Math.max(down, Math.min(2 * down, READABLE_SCALE))));
    this.#size = [width, spans[1] * this.#scale + 2 * MARGIN];
    this.#origin = this.bounds.map(
      ([least, most], axis) => (this.#size[axis] - (least + most) * this.#scale) / 2,
    );
    this.element.setAttribute("height", this.#size[1]);
    this.#draw();
  }

  #draw() {
    const devices = this.#devices.map(this.#pixels);
    const rooms = this.layout.rooms.map((it) => ({
      ...it,
      name: title(it.name),
      corners: it.corners.map(this.#pixels),
    }));
    const outline = ({ name, corners, sketched }) =>
      svg(
        "polygon",
        { class: sketched ? "room sketched" : "room", points: polyline(corners) },
        svg("title", {}, name),
      );
    const marker = ({ source, kind, at, ends }) => {
      const drawing = symbol(shapeOf(kind), this.#pixels(at), ends?.map(this.#pixels));
      return [
        source,
        svg(
          "g",
          { class: `marker ${shapeOf(kind)}`, "data-source": source },
          svg("title", {}, title(source)),
          drawing,
        ),
      ];
    };
    this.#markers = new Map(this.layout.markers.map(marker));
    fill(this.#layers.rooms, rooms.map(outline));
    fill(
      this.#layers.names,
      rooms.map(({ name, corners }) => roomName(name, corners, devices)),
    );
    fill(this.#layers.markers, [...this.#markers.values()]);
    this.showConditions(this.#conditions);
    this.showTracks(this.#tracks, this.#pen);
  }
}
