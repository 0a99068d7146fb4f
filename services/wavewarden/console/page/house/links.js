// Each Wi-Fi link: its verdict, its waterfall, and its score against the threshold.

import { fill, find, html, note, polyline, row, say, svg } from "../dom.js";
import { isAlarmed } from "../status.js";
import { sentence, title } from "../words.js";
import { showCards } from "./onscreen.js";
import { GAP_SECONDS, SECONDS, WATERFALL_SIZE, drawWaterfall } from "./waterfall.js";

const [WIDTH, HEIGHT] = [300, 100];
const THRESHOLD_Y = HEIGHT / 2;

/** Scores have no bounds, so the scale is finest near the threshold, where it matters. */
const place = ({ age, score, threshold }) => [
  WIDTH * (1 - age / SECONDS),
  THRESHOLD_Y * (1 - 0.94 * Math.tanh((score - threshold) / 2.5)),
];

/** The unbroken stretches of a trail of scores. */
function stretches(scores) {
  const found = [];
  scores.forEach((sample, index) => {
    const before = scores[index - 1];
    if (sample.score === null) return;
    if (!before || before.score === null || before.age - sample.age > GAP_SECONDS) found.push([]);
    found.at(-1).push(place(sample));
  });
  return found;
}

function drawScores(chart, scores) {
  const curve = (points) => {
    const above = points.map(([x, y]) => [x, Math.min(y, THRESHOLD_Y)]);
    const area = [[points[0][0], THRESHOLD_Y], ...above, [points.at(-1)[0], THRESHOLD_Y]];
    return [svg("polygon", { points: polyline(area) }), svg("polyline", { points: polyline(points) })];
  };
  fill(
    chart,
    svg("line", { x1: 0, x2: WIDTH, y1: THRESHOLD_Y, y2: THRESHOLD_Y }),
    stretches(scores).map(curve),
  );
}

function verdictOf(motion, alarmed) {
  if (motion === false) return ["Quiet", alarmed ? "active" : "good"];
  return motion ? ["Motion", "warn"] : ["No data", "unknown"];
}

function card(feed, link) {
  const [verdict, facts] = [html("span", { class: "chip" }), note("span")];
  const [reading, problem] = [html("span", { class: "reading" }), html("p", { class: "problem" })];
  const canvas = html("canvas", {
    ...WATERFALL_SIZE,
    class: "waterfall",
    role: "img",
    "aria-label": "The signal over the last 30 seconds",
  });
  const chart = svg("svg", {
    class: "scores",
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    preserveAspectRatio: "none",
    "aria-hidden": true,
  });
  const element = html(
    "article",
    { "data-link": link },
    row("div", html("h3", {}, title(link)), facts, verdict),
    canvas,
    html("div", { class: "score" }, reading, chart),
    problem,
  );
  feed.show(
    ["alarm/detail", ...["motion", "health", "tuning"].map((it) => `link/${link}/${it}`)],
    (panel, motion, health, tuning) => {
      say(verdict, ...verdictOf(motion?.motion, isAlarmed(panel)));
      const model = tuning?.calibrating ? `calibrating, ${tuning.progress} %` : tuning?.model;
      say(
        facts,
        [
          health && `${Math.round(health.rate)} packets/s`,
          health?.sensor && `${health.sensor.signal} dBm`,
          model,
        ]
          .filter(Boolean)
          .join(" · "),
      );
      say(
        problem,
        sentence(health?.problem ?? motion?.problem ?? (tuning?.calibrating ? tuning.detail : "")),
      );
    },
  );
  const trails = [`window/${link}`, `score/${link}`];
  const draw = () => {
    const [strips, scores] = trails.map((trail) => feed.trail(trail));
    drawWaterfall(canvas, strips);
    drawScores(chart, scores);
    const last = scores.at(-1);
    const known = last?.age < GAP_SECONDS && last.score !== null;
    fill(
      reading,
      known
        ? ["score ", html("b", {}, last.score.toFixed(1)), ` · threshold ${last.threshold.toFixed(1)}`]
        : "no score",
    );
  };
  return { element, trails, draw };
}

export function showLinks(feed, links) {
  const cards = links.map((link) => card(feed, link));
  showCards(feed, find("#links .list"), cards);
}
