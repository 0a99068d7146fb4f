// The step of first run that replays Home Assistant's history.

import { chip, fill, html, note, say, svg } from "../dom.js";
import { pause } from "../feed.js";
import { day, title } from "../words.js";
import { card, line, plural, sentence } from "./controls.js";
import { symbolOf } from "./labels.js";
import { ask } from "./server.js";

const PROGRESS_MS = 250;
const ALARMS_LISTED = 8;

const clock = (seconds) => new Date(1000 * seconds).toLocaleTimeString([], { timeStyle: "short" });
const toneOf = (alarm) => (alarm.siren ? "bad" : "warn");

/** One strip for each day, from midnight to midnight. */
function days({ start, end, periods, alarms }) {
  const rows = [];
  const date = new Date(1000 * start);
  for (let from = date.setHours(0, 0, 0, 0) / 1000, to; from < end; from = to) {
    to = date.setDate(date.getDate() + 1) / 1000;
    const x = (time) => (100 * (Math.min(Math.max(time, from), to) - from)) / (to - from);
    const bar = ([a, b], style) =>
      x(b) > x(a) && svg("rect", { class: style, x: `${x(a)}%`, width: `${x(b) - x(a)}%`, height: 14, rx: 3 });
    const dots = alarms
      .filter((it) => it.time >= from && it.time < to)
      .map((it) => svg("circle", { cx: `${x(it.time)}%`, cy: 7, r: 6, "data-tone": toneOf(it) }));
    rows.push(
      note("span", new Date(1000 * from).toLocaleDateString([], { weekday: "short", day: "numeric" })),
      svg(
        "svg",
        {},
        bar([start, end], ""),
        periods.map((it) => bar(it, "out")),
        dots,
      ),
    );
  }
  const hours = [6, 12, 18].map((hour) =>
    svg("text", { x: `${(100 * hour) / 24}%`, y: 11, "text-anchor": "middle" }, `${hour}:00`),
  );
  return html(
    "div",
    { class: "days", role: "img", "aria-label": "When everyone was out, and each alarm, by day" },
    rows,
    html("span"),
    svg("svg", {}, hours),
  );
}

function findings(result, proposal) {
  const sensor = (name) =>
    proposal.sensors.find((it) => it.name === name) ?? { label: title(name), settings: {} };
  const sirens = result.alarms.filter((it) => it.siren).length;
  const hours = Math.round(result.periods.reduce((sum, [from, to]) => sum + to - from, 0) / 3600);
  const figure = (number, text, tone) =>
    html(
      "div",
      { class: "card", "data-tone": tone },
      html("b", {}, number.toLocaleString()),
      note("span", text),
    );
  const quiet = result.alarms.length - sirens;
  const alarm = (it) =>
    line(
      symbolOf(sensor(it.sensors[0] ?? "").settings),
      it.sensors.map((name) => sensor(name).label).join(", "),
      `${day(it.time)}, ${clock(it.time)}${it.at_homecoming ? ", just before somebody came home" : ""}`,
      chip(it.siren ? "Siren" : "Silent alarm", toneOf(it)),
    );
  const worstFirst = result.alarms.toSorted((a, b) => b.siren - a.siren || b.time - a.time);
  const rest = worstFirst.slice(ALARMS_LISTED);
  return [
    html(
      "div",
      { class: "figures" },
      figure(hours, "hours with everyone out", "active"),
      figure(quiet, `silent ${quiet === 1 ? "alarm" : "alarms"}, to the phone only`, quiet ? "warn" : "good"),
      figure(sirens, `${sirens === 1 ? "alarm" : "alarms"} with the siren`, sirens ? "bad" : "good"),
    ),
    card(
      "Day by day",
      "",
      days(result),
      html(
        "div",
        { class: "key" },
        chip("Everyone out", "active"),
        chip("Silent alarm", "warn"),
        chip("Siren", "bad"),
      ),
    ),
    card(
      "What it has learnt",
      result.learnt.length ? "It starts with this knowledge." : "Every sensor counts in full.",
      result.learnt.map((it) =>
        line(symbolOf(sensor(it.sensor).settings), sensor(it.sensor).label, sentence(it.text)),
      ),
      result.walk_events > 0 &&
        line(
          "motion",
          "How you walk through the house",
          `${plural(result.walk_events, "movement")} will be kept to learn your habits from.`,
        ),
    ),
    result.alarms.length > 0 &&
      card(
        "What would have alarmed",
        "A guest or a cleaner counts here too. If a sensor should not guard the house, go back and untick it.",
        worstFirst.slice(0, ALARMS_LISTED).map(alarm),
        rest.length > 0 &&
          html("details", { class: "more" }, html("summary", {}, `${rest.length} more`), rest.map(alarm)),
      ),
  ];
}

async function replay(element, proposal) {
  const [bar, stage] = [
    html("progress", { "aria-label": "Replay" }),
    html("p", { class: "lead", role: "status" }, "Asking Home Assistant…"),
  ];
  fill(element, card("", "", stage, bar));
  let answer = null;
  const asked = ask("history", { proposal }).then((it) => (answer = it));
  while (!(await Promise.race([asked, pause(PROGRESS_MS)]))) {
    const progress = await ask("history-progress");
    if (!progress.stage) continue;
    say(stage, progress.stage);
    bar.value = progress.share;
  }
  if (answer.refused)
    fill(
      element,
      card("The history cannot be replayed", `${sentence(answer.refused)} You can go on without it.`),
    );
  else if (!answer.periods.length)
    fill(
      element,
      card(
        "The house was never empty",
        "There is no time in the history when everyone was out. The alarm learns once it is armed.",
      ),
    );
  else fill(element, findings(answer, proposal));
}

export function historyStep({ proposal }) {
  const content = html("div", { class: "page" });
  replay(content, proposal);
  return {
    heading: "Your last ten days",
    lead: "What would have happened, had the alarm been armed whenever everyone was out.",
    content,
  };
}
