// Incidents as timelines with their evidence, and the panel's events outside them.

import { chip, fill, find, html, note, row } from "../dom.js";
import { capital, day, sourceId, timeOfDay, title } from "../words.js";

const OUTCOMES = {
  entry: ["Entry", "active"],
  unconfirmed: ["Unconfirmed alarm", "warn"],
  confirmed: ["Confirmed alarm", "bad"],
};
const EVENTS = {
  bad: ["triggered", "confirmed", "jamming", "locked_out", "storage_failed", "broker_lost"],
  warn: ["pending", "suspicion", "trouble", "wrong_code", "refused", "bypassed", "would_have_triggered"],
  good: ["armed", "disarmed", "trouble_cleared", "broker_restored"],
};
const KINDS = { link: "Wi-Fi", sensor: "Sensor", tag: "Tag" };

function origin(source) {
  const kind = KINDS[sourceId.parse(source).family];
  return kind && html("span", { class: "origin" }, html("b", {}, kind), " ", title(source));
}

function entry(event) {
  const tone = Object.keys(EVENTS).find((it) => EVENTS[it].includes(event.event_type)) ?? "active";
  const sources = new Set([event.source ?? "", ...event.origins]);
  const evidence = [...sources].map(origin).filter(Boolean);
  const [beside, below] = evidence.length > 1 ? [[], evidence] : [evidence, []];
  const what = html("span", {}, html("strong", {}, title(event.event_type)), beside);
  const heading = row("div", what, html("time", {}, timeOfDay(event.time)));
  return html("li", { "data-tone": tone }, heading, html("p", {}, capital(event.detail)), below);
}

const timeline = (events) => html("ol", { class: "timeline" }, events.map(entry));

function ending({ ended, disarmed_by }) {
  if (!ended) return "open";
  return disarmed_by ? `disarmed by ${disarmed_by}` : "ended";
}

function incidentBox(incident, open) {
  const started = html("time", {}, `${day(incident.started)}, ${timeOfDay(incident.started)}`);
  const summary = html(
    "summary",
    {},
    row("span", chip(...OUTCOMES[incident.outcome]), started),
    html("span", { class: "route" }, incident.zones.map(title).join(" → ") || capital(incident.cause)),
    note("span", [incident.mode && `Armed ${incident.mode}`, ending(incident)].filter(Boolean).join(" · ")),
  );
  const omitted = incident.omitted && note("p", `${incident.omitted} events in the middle are left out.`);
  const box = html("details", { "data-id": incident.id }, summary, timeline(incident.timeline), omitted);
  return Object.assign(box, { open });
}

export function showIncidents(feed) {
  const list = find("#incidents .list");
  const chosen = new Map(); // what the user has opened or closed; otherwise only the newest is open
  list.addEventListener("click", ({ target }) => {
    const details = target.closest("summary")?.parentElement;
    if (details) chosen.set(details.dataset.id, !details.open);
  });
  feed.show(["alarm/incidents"], (latest) => {
    const focused = document.activeElement.closest("details")?.dataset.id;
    const boxes = latest?.incidents.map((it, index) => incidentBox(it, chosen.get(it.id) ?? index === 0));
    fill(list, boxes?.length ? boxes : note("p", latest ? "None on record." : "Not known."));
    boxes?.find((it) => it.dataset.id === focused)?.firstChild.focus({ preventScroll: true });
  });
  feed.show(["alarm/detail"], (panel) =>
    fill(find("#incidents .chips"), !panel && chip("Not up to date", "unknown")),
  );
}

export function showActivity(feed) {
  feed.show(["events"], (events) => {
    const others = (events ?? []).filter((event) => !event.incident);
    const nothing = note("p", "Nothing heard since the console started.");
    fill(find("#activity .list"), others.length ? timeline(others) : nothing);
  });
}
