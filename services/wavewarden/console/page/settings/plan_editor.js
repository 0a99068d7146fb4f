// The floor plan: rooms are drawn and sensors placed by dragging, or with the keyboard. Lengths are in metres.

import { fill, html, note, svg } from "../dom.js";
import { title } from "../words.js";
import { asName, button, buttons, card, field, suggest } from "./controls.js";
import { icon } from "./icons.js";
import { zones } from "./suggestions.js";

const PLAN = ["walks", "floor_plan"];
const GRID = 0.25;
const SMALLEST_ROOM = 0.75;
const LEAST_VIEW = [12, 8];
const ARROWS = { ArrowLeft: [-GRID, 0], ArrowRight: [GRID, 0], ArrowUp: [0, -GRID], ArrowDown: [0, GRID] };

const snap = (point) => point.map((it) => Math.max(0, Math.round(it / GRID) * GRID));
const box = ([x1, y1], [x2, y2]) => [
  [x1, y1],
  [x2, y1],
  [x2, y2],
  [x1, y2],
];
const extent = (points, pick) => [0, 1].map((axis) => pick(...points.map((it) => it[axis])));
const middle = (points) =>
  [0, 1].map((axis) => (extent(points, Math.min)[axis] + extent(points, Math.max)[axis]) / 2);
const isBox = (corners) =>
  corners.length === 4 &&
  corners.every(([x, y], index) => x === corners[(index + 1) % 4][0] || y === corners[(index + 1) % 4][1]);

class PlanEditor {
  canvas = svg("svg", { class: "plan-editor", role: "group", "aria-label": "Floor plan" });
  tools = html("div", { class: "plan-tools" });
  #selected = null; // [family, name]
  #drag = null;

  constructor(context) {
    this.context = context;
    this.draft = context.draft;
    this.canvas.onpointerdown = (event) => this.#grab(event);
    this.canvas.onpointermove = (event) => this.#drag?.(snap(this.#place(event)));
    this.canvas.onpointerup = this.canvas.onpointercancel = () => this.#release();
    this.canvas.onkeydown = (event) => this.#press(event);
    this.#draw();
  }

  /** A room's corners, a link's ends or a sensor's one place, as numbers. */
  #points([family, name]) {
    const stored = this.draft.get([...PLAN, family, name]) ?? [];
    return (family === "sensors" ? [stored] : stored).map((point) => point.map(Number));
  }

  #put([family, name], points) {
    this.draft.set([...PLAN, family, name], family === "sensors" ? points?.[0] : points);
  }

  #placed(...families) {
    return families.flatMap((family) => this.draft.names([...PLAN, family]).map((name) => [family, name]));
  }

  #place({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.canvas.getScreenCTM().inverse());
    return [x, y];
  }

  /** Move a whole thing, or one of its corners. A box stays a box. */
  #move(thing, points, corner, [dx, dy]) {
    const least = extent(points, Math.min);
    if (corner === undefined)
      this.#put(
        thing,
        points.map(([x, y]) => [x + Math.max(dx, -least[0]), y + Math.max(dy, -least[1])]),
      );
    else {
      const [from, keepsShape] = [points[corner], thing[0] === "rooms" && isBox(points)];
      const to = snap([from[0] + dx, from[1] + dy]);
      const moved = points.map((point, index) =>
        index === corner
          ? to
          : keepsShape
            ? point.map((it, axis) => (it === from[axis] ? to[axis] : it))
            : point,
      );
      if (!keepsShape || this.#isRoomy(moved)) this.#put(thing, moved);
    }
    this.#drawCanvas();
  }

  #isRoomy(corners) {
    return extent(corners, Math.max).every((it, axis) => it - extent(corners, Math.min)[axis] >= SMALLEST_ROOM);
  }

  #grab(event) {
    const [start, { family, name, corner }] = [
      snap(this.#place(event)),
      event.target.closest("[data-family]")?.dataset ?? {},
    ];
    this.canvas.setPointerCapture(event.pointerId);
    const thing = (this.#selected = family ? [family, name] : null);
    if (thing) {
      const points = this.#points(thing);
      this.#drag = ([x, y]) =>
        this.#move(thing, points, corner && Number(corner), [x - start[0], y - start[1]]);
    } else {
      const room = ["rooms", this.#nextRoom()];
      this.#drag = (here) => {
        if (!this.#isRoomy(box(start, here))) return;
        this.#put((this.#selected = room), box(start, here));
        this.#drawCanvas();
      };
    }
  }

  #release() {
    this.#drag = null;
    this.#draw();
  }

  #press(event) {
    const { family, name } = event.target.dataset;
    if (!family || !(ARROWS[event.key] || event.key === "Enter")) return;
    event.preventDefault();
    const thing = (this.#selected = [family, name]);
    const points = this.#points(thing);
    if (ARROWS[event.key])
      this.#move(thing, points, event.shiftKey ? Math.min(2, points.length - 1) : undefined, ARROWS[event.key]);
    this.#draw();
    this.canvas.querySelector(".selected").focus();
  }

  #nextRoom() {
    const drawn = this.draft.names([...PLAN, "rooms"]);
    const spare = Array.from({ length: drawn.length + 1 }, (_, index) => `room_${index + 1}`);
    return [...zones(this.context), ...spare].find((it) => !drawn.includes(it));
  }

  #addRoom(name) {
    const taken = this.#placed("rooms")
      .map((it) => this.#points(it))
      .map((it) => [extent(it, Math.min), extent(it, Math.max)]);
    for (let index = 0; ; index++) {
      const [x, y] = [4 * (index % 3), 3 * Math.floor(index / 3)];
      if (taken.some(([from, to]) => from[0] < x + 4 && to[0] > x && from[1] < y + 3 && to[1] > y)) continue;
      return this.#put((this.#selected = ["rooms", name]), box([x, y], [x + 4, y + 3]));
    }
  }

  /** Into its own room, beside whatever is there. */
  #addSource([family, name]) {
    const room = this.#points(["rooms", this.draft.get([family, name, "zone"]) ?? name]);
    let [x, y] = snap(room.length ? middle(room) : [1, 1]);
    const taken = this.#placed("sensors", "links").map((it) => `${middle(this.#points(it))}`);
    const ring = [
      [0, 0],
      [1.25, 0.75],
      [-1.25, 0.75],
      [1.25, -0.75],
      [-1.25, -0.75],
    ];
    [x, y] = ring.map(([dx, dy]) => snap([x + dx, y + dy])).find((it) => !taken.includes(`${it}`)) ?? [
      x,
      y + GRID,
    ];
    this.#put(
      (this.#selected = [family, name]),
      family === "links" ? [snap([x - 1, y]), [x + 1, y]] : [[x, y]],
    );
  }

  #draw() {
    const all = this.#placed("rooms", "sensors", "links").flatMap((it) => this.#points(it));
    this.size = extent([LEAST_VIEW, ...all], Math.max).map((it) => Math.ceil(it) + 1);
    this.canvas.setAttribute("viewBox", `-0.5 -0.5 ${this.size[0] + 1} ${this.size[1] + 1}`);
    this.#drawCanvas();
    this.#drawTools();
  }

  #drawCanvas() {
    const [width, height] = this.size;
    const lines = (length, draw) => Array.from({ length: length + 1 }, (_, at) => draw(at)).join("");
    const grid = svg("path", {
      class: "grid",
      d: lines(width, (x) => `M${x} 0V${height}`) + lines(height, (y) => `M0 ${y}H${width}`),
    });
    const things = this.#placed("rooms", "links", "sensors");
    const handles = things.filter(
      (it) => it[0] === "links" || (it[0] === "rooms" && `${it}` === `${this.#selected}`),
    );
    fill(
      this.canvas,
      grid,
      things.map((it) => this.#shape(it)),
      handles.map((it) => this.#handles(it)),
    );
  }

  #shape(thing) {
    const [[family, name], points] = [thing, this.#points(thing)];
    const [[x, y], [left, top], [right, bottom]] = [
      middle(points),
      extent(points, Math.min),
      extent(points, Math.max),
    ];
    const label = (at, text, style = "") => svg("text", { x: at[0], y: at[1], class: style }, text);
    const symbol = () => {
      const drawing = icon(this.draft.get(["sensors", name, "kind"]));
      return svg(
        "g",
        { class: "symbol", transform: `translate(${x - 0.22} ${y - 0.22}) scale(${0.44 / 24})` },
        [...drawing.children],
      );
    };
    const parts = {
      rooms: () => [
        svg("polygon", { points: points.join(" ") }),
        label([left + 0.2, top + 0.5], title(name), "name"),
        label([left + 0.2, bottom - 0.2], `${right - left} × ${bottom - top} m`),
      ],
      links: () => [svg("polyline", { points: points.join(" ") }), label([x, y - 0.2], title(name))],
      sensors: () => [svg("circle", { cx: x, cy: y, r: 0.34 }), symbol(), label([x, y + 0.66], title(name))],
    };
    const style = `${family} ${`${thing}` === `${this.#selected}` ? "selected" : ""}`;
    return svg(
      "g",
      {
        class: style,
        "data-family": family,
        "data-name": name,
        tabindex: 0,
        role: "button",
        "aria-label": title(name),
      },
      parts[family](),
    );
  }

  #handles([family, name]) {
    const handle = ([cx, cy], corner) =>
      svg("circle", {
        class: "handle",
        cx,
        cy,
        r: 0.16,
        "data-family": family,
        "data-name": name,
        "data-corner": corner,
      });
    return this.#points([family, name]).map(handle);
  }

  #drawTools() {
    const act = (label, action, attributes) => button(label, () => (action(), this.#draw()), attributes);
    const missing = (family, names) =>
      names.filter((name) => !this.draft.names([...PLAN, family]).includes(name));
    const rooms = missing("rooms", zones(this.context)).map((name) =>
      act(title(name), () => this.#addRoom(name)),
    );
    const sources = ["sensors", "links"].flatMap((family) =>
      missing(family, this.draft.names([family])).map((name) => [family, name]),
    );
    const remove = () => {
      this.#put(this.#selected, undefined);
      this.#selected = null;
    };
    fill(
      this.tools,
      this.#selected?.[0] === "rooms" && this.#renamer(),
      this.#selected &&
        buttons(act(`Take ${title(this.#selected[1])} off the plan`, remove, { class: "danger" })),
      field(
        "Rooms to add",
        html(
          "div",
          { class: "pills" },
          rooms,
          act("Another room", () => this.#addRoom(this.#nextRoom())),
        ),
      ),
      sources.length > 0 &&
        field(
          "Sensors to place",
          html(
            "div",
            { class: "pills" },
            sources.map((it) => act(title(it[1]), () => this.#addSource(it))),
          ),
        ),
    );
  }

  #renamer() {
    const input = html("input", { value: title(this.#selected[1]), maxlength: 60 });
    input.oninput = () => {
      const [name, corners] = [asName(input.value), this.#points(this.#selected)];
      if (!name || this.draft.names([...PLAN, "rooms"]).includes(name)) return;
      this.#put(this.#selected, undefined);
      this.#put((this.#selected = ["rooms", name]), corners);
      this.#drawCanvas();
    };
    return field(
      "Name of this room",
      input,
      "",
      suggest(input, () => zones(this.context).map((it) => [title(it), ""])),
    );
  }
}

export function planPage(context) {
  const editor = new PlanEditor(context);
  const keys =
    "With a keyboard, Tab picks a room or sensor, the arrow keys move it, and with Shift they resize it. A square is one metre.";
  const walks =
    !Object.hasOwn(context.draft.saved, "walks") && " Saving a plan also turns on learning who is walking.";
  return card("", "", editor.canvas, editor.tools, note("p", [keys, walks]));
}
