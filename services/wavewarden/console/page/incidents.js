// Incidents as timelines with their evidence, and the panel's events outside them.

import { chip, fill, find, html } from "./dom.js";
import { capital, clock, day, sourceId, title } from "./words.js";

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
  return html(
    "li",
    { "data-tone": tone },
    html(
      "div",
      { class: "row" },
      html("span", {}, html("strong", {}, title(event.event_type)), beside),
      html("time", {}, clock(event.time)),
    ),
    html("p", {}, capital(event.detail)),
    below,
  );
}

const timeline = (events) => html("ol", { class: "timeline" }, events.map(entry));

function ending({ ended, disarmed_by }) {
  if (!ended) return "open";
  return disarmed_by ? `disarmed by ${disarmed_by}` : "ended";
}

function story(incident, open) {
  const [word, tone] = OUTCOMES[incident.outcome];
  const summary = html(
    "summary",
    {},
    html(
      "span",
      { class: "row" },
      chip(word, tone),
      html("time", {}, `${day(incident.started)}, ${clock(incident.started)}`),
    ),
    html("span", { class: "route" }, incident.zones.map(title).join(" → ") || capital(incident.cause)),
    html(
      "span",
      { class: "note" },
      [incident.mode && `Armed ${incident.mode}`, ending(incident)].filter(Boolean).join(" · "),
    ),
  );
  const omitted =
    incident.omitted &&
    html("p", { class: "note" }, `${incident.omitted} events in the middle are left out.`);
  return Object.assign(
    html("details", { "data-id": incident.id }, summary, timeline(incident.timeline), omitted),
    { open },
  );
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
    const stories = latest?.incidents.map((it, index) => story(it, chosen.get(it.id) ?? index === 0));
    fill(
      list,
      stories?.length ? stories : html("p", { class: "note" }, latest ? "None on record." : "Not known."),
    );
    stories?.find((it) => it.dataset.id === focused)?.firstChild.focus({ preventScroll: true });
  });
  feed.show(["alarm/detail"], (panel) =>
    fill(find("#incidents .chips"), !panel && chip("Not up to date", "unknown")),
  );
}

export function showActivity(feed) {
  feed.show(["events"], (events) => {
    const others = (events ?? []).filter((event) => !event.incident);
    const nothing = html("p", { class: "note" }, "Nothing heard since the console started.");
    fill(find("#activity .list"), others.length ? timeline(others) : nothing);
  });
}
