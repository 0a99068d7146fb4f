// Events as a timeline, with a line for each new day and the evidence behind each event.

import { html } from "../dom.js";
import { HAZARDS } from "../status.js";
import { sentence, day, sourceId, timeOfDay, title } from "../words.js";

const TONES = {
  bad: [
    "triggered",
    "confirmed",
    "siren_on",
    "hazard",
    "jamming",
    "locked_out",
    "storage_failed",
    "broker_lost",
  ],
  warn: ["pending", "suspicion", "trouble", "wrong_code", "refused", "bypassed", "would_have_triggered"],
  good: ["armed", "disarmed", "trouble_cleared", "hazard_cleared", "broker_restored"],
};
const NAMES = {
  pending: "Entry delay",
  triggered: "Alarm",
  hazard_cleared: "Cleared",
};
const ON_TRIAL = { siren_on: "the siren would start", siren_off: "the siren would stop" };
const KINDS = { link: "Wi-Fi", sensor: "Sensor", tag: "Tag" };

function origin(source) {
  const kind = KINDS[sourceId.parse(source).family];
  return kind && html("span", { class: "origin" }, html("b", {}, kind), " ", title(source));
}

/** The event's name, unless its sentence already says as much. */
function nameOf({ event_type: type, hazard, detail }) {
  const name = (["hazard", "triggered"].includes(type) && HAZARDS[hazard]) || (NAMES[type] ?? title(type));
  const said =
    type === "evidence" || name.split(" ").every((word) => detail.toLowerCase().includes(word.toLowerCase()));
  return said ? "" : name;
}

function entry(event) {
  const { event_type: type, area, incident } = event;
  const tone = Object.keys(TONES).find((it) => TONES[it].includes(type)) ?? "active";
  const [name, words] = [nameOf(event), sentence(event.detail)];
  const stressed =
    name || tone === "active" ? [name && html("strong", {}, `${name}: `), words] : html("strong", {}, words);
  const where = area && !incident && html("span", { class: "origin" }, title(area));
  const origins = event.origins.map(origin).filter(Boolean);
  const evidence = origins.length > 1 && html("p", {}, origins);
  return html(
    "li",
    { "data-tone": tone },
    html("time", {}, timeOfDay(event.time)),
    html("div", {}, html("p", {}, where, stressed), evidence),
  );
}

/** The alarm that a hazard raises has the hazard's own words, which are told once. */
const repeats = (event, events) =>
  event.hazard &&
  event.event_type === "triggered" &&
  events.some(
    (it) => it.event_type === "hazard" && it.detail === event.detail && Math.abs(it.time - event.time) < 1,
  );

const supposed = (event) =>
  event.event_type in ON_TRIAL
    ? { ...event, event_type: "evidence", detail: ON_TRIAL[event.event_type] }
    : event;

/** On `trial`, no siren has really sounded. */
export function timeline(all, trial = false) {
  const events = all.filter((it) => !repeats(it, all)).map((it) => (trial ? supposed(it) : it));
  const days = events.map((event) => day(event.time));
  const dated = (event, index) => [
    days[index] !== days[index - 1] && html("li", { class: "day" }, days[index]),
    entry(event),
  ];
  return html("ol", { class: "timeline" }, events.map(dated));
}
