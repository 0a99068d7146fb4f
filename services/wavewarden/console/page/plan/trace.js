// A fading trace, with a label beside each point. All places are in pixels.

import { svg } from "../dom.js";

const [LETTER_WIDTH, LABEL_HEIGHT, LONGEST_LABEL] = [6.6, 17, 18];
const COLOURS = 4;
const colours = new Map();

/** The `label` and `ink` for a guess. Each name keeps its colour for as long as the page is open. */
export function guessed({ guess, stranger }) {
  if (stranger) return { label: "stranger", ink: "alarm" };
  if (!guess) return { label: guess === null ? "?" : undefined, ink: "unsure" };
  if (!colours.has(guess)) colours.set(guess, colours.size % COLOURS);
  return { label: guess, ink: colours.get(guess) };
}

/** A pin with a figure in it, which no sensor's symbol resembles. Its tip is at the point. */
export const walkerSymbol = ([x, y]) =>
  svg(
    "g",
    { class: "walker", transform: `translate(${x} ${y})` },
    svg("path", { d: "M0 0C-4-6-12-11-12-20a12 12 0 0 1 24 0C12-11 4-6 0 0z" }),
    svg("path", { class: "figure", d: "M0-27.5a3.2 3.2 0 1 0 .01 0zM-6-14.5a6 5.5 0 0 1 12 0z" }),
  );

const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** A free place for a label of this width beside a point, if there is one. */
function placeLabel([x, y], width, taken, [right, bottom]) {
  const shifts = [
    [-width / 2, -27],
    [-width / 2, 10],
    [11, -8],
    [-width - 11, -8],
    [-width / 2, -45],
    [-width / 2, 28],
  ];
  return shifts
    .map(([dx, dy]) => ({ x: x + dx, y: y + dy, width, height: LABEL_HEIGHT }))
    .filter((box) => box.x >= 0 && box.y >= 0 && box.x + width <= right && box.y + LABEL_HEIGHT <= bottom)
    .find((box) => !taken.some((other) => overlap(box, other)));
}

const faded = (point, least) => ({
  "data-ink": point.ink ?? "unsure",
  opacity: least + (1 - least) * point.strength,
});

/** Where the trace has been twice, or points crowd, the newer label wins. */
function labels(track, taken, size) {
  const done = new Set();
  return [...track].reverse().map((point) => {
    if (point.label === undefined || done.has(String(point.at))) return null;
    done.add(String(point.at));
    const words = point.label;
    const text = words.length > LONGEST_LABEL ? `${words.slice(0, LONGEST_LABEL - 1)}…` : words;
    const box = placeLabel(point.at, text.length * LETTER_WIDTH + 10, taken, size);
    if (!box) return null;
    taken.push(box);
    const caption = svg("text", { x: box.x + box.width / 2, y: box.y + 12.5 }, text);
    return svg("g", { class: "guess", ...faded(point, 0.6) }, svg("rect", { ...box, rx: 5 }), caption);
  });
}

function path(track) {
  const steps = track.slice(1).map((point, index) => {
    const [[x1, y1], [x2, y2]] = [track[index].at, point.at];
    return svg("line", { x1, y1, x2, y2, ...faded(point, 0.2) });
  });
  const dot = (point) =>
    svg("circle", {
      cx: point.at[0],
      cy: point.at[1],
      r: 3 + 2.5 * point.strength,
      class: "point",
      ...faded(point, 0.35),
    });
  return [steps, track.map(dot)];
}

export function traceShapes(tracks, size) {
  const last = tracks.flat().at(-1);
  const taken = tracks.flat().map(({ at: [x, y] }) => ({ x: x - 6, y: y - 6, width: 12, height: 12 }));
  if (last) taken.push({ x: last.at[0] - 12, y: last.at[1] - 32, width: 24, height: 32 });
  const shape = (track, index) =>
    svg("g", { class: index ? "trace second" : "trace" }, path(track), labels(track, taken, size));
  return [tracks.map(shape), last && walkerSymbol(last.at)];
}
