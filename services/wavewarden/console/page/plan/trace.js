// A fading trace, with the guess beside each point. All places are in pixels.

import { svg } from "../dom.js";

const [LETTER_WIDTH, LABEL_HEIGHT, LONGEST_LABEL] = [6.6, 17, 18];
const COLOURS = 4;
const colours = new Map();

/** Each name keeps its colour for as long as the page is open. */
function inkOf({ guess, stranger }) {
  if (stranger) return "stranger";
  if (!guess) return "unsure";
  if (!colours.has(guess)) colours.set(guess, colours.size % COLOURS);
  return colours.get(guess);
}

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

const faded = (point, least) => ({ "data-ink": inkOf(point), opacity: least + (1 - least) * point.strength });

/** Where the trace has been twice, or points crowd, the newer guess wins. */
function labels(track, taken, size) {
  const done = new Set();
  return [...track].reverse().map((point) => {
    if (point.guess === undefined || done.has(String(point.at))) return null;
    done.add(String(point.at));
    const words = point.stranger ? "stranger" : (point.guess ?? "?");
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
  const dot = (point, r, name) =>
    svg("circle", { cx: point.at[0], cy: point.at[1], r, class: name, ...faded(point, 0.35) });
  return [
    steps,
    track.length && dot(track.at(-1), 15, "head"),
    track.map((it) => dot(it, 4 + 3 * it.strength, "point")),
  ];
}

export function traceShapes(tracks, size) {
  const taken = tracks.flat().map(({ at: [x, y] }) => ({ x: x - 6, y: y - 6, width: 12, height: 12 }));
  return tracks.map((track, index) =>
    svg("g", { class: index ? "trace second" : "trace" }, path(track), labels(track, taken, size)),
  );
}
