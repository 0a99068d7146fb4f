// A room's name on the plan. It is wrapped, turned upright or shortened to fit, but never left out.

import { svg } from "../dom.js";

const [LETTER_WIDTH, LINE_HEIGHT, INSET] = [6.3, 13, 6];
const CORNERS = [-1, 1].flatMap((down) => [-1, 1].map((right) => [right, down]));

const shortened = (text, letters) =>
  text.length > letters ? `${text.slice(0, Math.max(1, letters - 1))}…` : text;

/** Lines that break only between words. */
function wrapped(name, letters, mostLines) {
  const lines = [];
  for (const word of name.split(" ")) {
    const joins = lines.length >= mostLines || `${lines.at(-1)} ${word}`.length <= letters;
    lines.push(lines.length && joins ? `${lines.pop()} ${word}` : word);
  }
  return lines;
}

/** `corners` and `devices` are in pixels. It goes in the first corner that no device is in, if there is one. */
export function roomName(name, corners, devices) {
  const [width, height] = [0, 1].map((axis) => {
    const values = corners.map((corner) => corner[axis]);
    return Math.max(...values) - Math.min(...values) - 2 * INSET;
  });
  const letters = Math.floor(width / LETTER_WIDTH);
  const lines = wrapped(name, letters, Math.max(1, Math.floor(height / LINE_HEIGHT)));
  const longest = Math.max(...lines.map((line) => line.length));
  const places = CORNERS.map(([right, down]) => {
    const reach = ([x, y]) => right * x + down * y;
    const [x, y] = corners.reduce((best, it) => (reach(it) > reach(best) ? it : best));
    return { x: x - right * INSET, y: y - down * (INSET + (lines.length * LINE_HEIGHT) / 2), right };
  });
  if (longest > letters && height > width) {
    const [x, y] = [
      places[0].x + Math.min(width, LINE_HEIGHT) / 2 - 4,
      Math.min(...corners.map((it) => it[1])),
    ];
    const upright = { transform: `translate(${x} ${y + INSET}) rotate(90)` };
    return svg("text", upright, shortened(name, Math.floor(height / LETTER_WIDTH)));
  }
  const half = [(Math.min(longest, letters) * LETTER_WIDTH) / 2, (lines.length * LINE_HEIGHT) / 2];
  const isFree = ({ x, y, right }) =>
    devices.every(
      ([a, b]) => Math.abs(a - x + right * half[0]) > half[0] + 6 || Math.abs(b - y) > half[1] + 7,
    );
  const { x, y, right } = places.find(isFree) ?? places[0];
  const top = y - half[1] + LINE_HEIGHT - 3;
  const spans = lines.map((line, index) =>
    svg("tspan", { x, y: top + index * LINE_HEIGHT }, shortened(line, letters)),
  );
  return svg("text", { "text-anchor": right > 0 ? "end" : "start" }, spans);
}
