// Incidents as cards that tell what happened: where, whether the siren sounded, and how it ended.

import { sendWithCode } from "../commands.js";
import { button, chip, fill, html, note, refill, row } from "../dom.js";
import { HAZARDS } from "../status.js";
import { sentence, day, timeOfDay, title } from "../words.js";
import { timeline } from "./timeline.js";

const OUTCOMES = {
  entry: ["Entry, no alarm", "active"],
  unconfirmed: ["Unconfirmed alarm", "warn"],
  confirmed: ["Confirmed alarm", "bad"],
};
const LONGEST_ROUTE = 24; // rooms; the playback has the rest

export const isAlarm = (incident) => incident.outcome !== "entry";

/** A time of day, with its date if that is not the day on which the incident began. */
const when = (time, { started }) => (day(time) === day(started) ? "" : `${day(time)}, `) + timeOfDay(time);

function sirenWords(incident) {
  const { sirens, trial } = incident;
  if (!sirens) return "";
  if (trial)
    return `On trial, so nothing sounded. The siren would have ${sirens.length ? "sounded" : "stayed off"}.`;
  if (!sirens.length) return incident.ended ? "The siren stayed off." : "The siren has not sounded.";
  const span = ({ started, ended }) =>
    ended
      ? `sounded ${when(started, incident)} to ${when(ended, incident)}`
      : `on since ${when(started, incident)}`;
  return `Siren ${sirens.map(span).join(", and ")}.`;
}

function route(zones) {
  const rooms = zones.filter((zone, index) => zone !== zones[index - 1]).map(title);
  if (rooms.length > LONGEST_ROUTE) rooms.splice(LONGEST_ROUTE - 4, rooms.length - LONGEST_ROUTE, "…");
  return rooms.join(" → ");
}

function routes(incident) {
  const { steps, zones } = incident;
  const home = isAlarm(incident) ? steps.filter((step) => step.homecoming) : [];
  const way =
    steps.length !== 1 &&
    route(steps.length ? steps.filter((it) => !home.includes(it)).map((it) => it.zone) : zones);
  const homecoming =
    home.length && `Homecoming at ${when(home[0].time, incident)}: ${route(home.map((it) => it.zone))}.`;
  return [
    way && html("p", { class: "route" }, way),
    homecoming && html("p", { class: "facts homecoming" }, homecoming),
  ];
}

function ending(incident) {
  const { mode, ended, disarmed_by: user, false_alarm: marker } = incident;
  const end = ended
    ? `${user ? `Disarmed by ${user}` : "Ended"} at ${when(ended, incident)}.`
    : "Nobody has disarmed yet.";
  return [mode && `It was armed ${mode}.`, end, marker && `Marked as a false alarm by ${marker}.`]
    .filter(Boolean)
    .join(" ");
}

/** Incidents stay on show when the panel is lost, so one that was open may have ended unheard. */
export function markOutdated(feed, element) {
  feed.show(["alarm/detail"], (panel) => fill(element, !panel && chip("Not up to date", "unknown")));
}

export class IncidentList {
  #chosen = new Map(); // whether the user has opened or closed a timeline
  #shown = [[], ""];

  /** `onChange(incident)` is called when the user has changed a stored incident. */
  constructor(element, feed, home, onChange = () => {}) {
    Object.assign(this, { element, feed, home, onChange });
  }

  show(incidents = [], instead = "") {
    this.#shown = [incidents, instead];
    refill(this.element, incidents.length ? incidents.map((it) => this.#card(it)) : note("p", instead));
  }

  /** An incident that is still going on shows its timeline unasked. */
  #isOpen({ id, ended }) {
    return this.#chosen.get(id) ?? !ended;
  }

  #card(incident) {
    const { id, hazard, area, started, omitted } = incident;
    const chips = [
      chip(...(hazard ? [HAZARDS[hazard], "bad"] : OUTCOMES[incident.outcome])),
      incident.trial && chip("On trial", "active"),
      area && chip(title(area), "active"),
      incident.false_alarm && chip("False alarm", "unknown"),
    ];
    return html(
      "article",
      { class: "incident", "data-id": id },
      row(
        "div",
        html("span", { class: "chips" }, chips),
        html("time", {}, `${day(started)}, ${timeOfDay(started)}`),
      ),
      html("h3", {}, sentence(incident.cause)),
      isAlarm(incident) && html("p", { class: "siren" }, sirenWords(incident)),
      routes(incident),
      html("p", { class: "facts" }, ending(incident)),
      html("div", { class: "controls" }, this.#controls(incident)),
      this.#isOpen(incident) && [
        timeline(incident.timeline, incident.trial),
        omitted && note("p", `${omitted} events in the middle are left out.`),
      ],
    );
  }

  #controls(incident) {
    const { id, steps, false_alarm: marked } = incident;
    const control = (key, label, action, more) =>
      button(label, action, { class: "small", "data-key": `${key} ${id}`, ...more });
    const toggle = () => {
      this.#chosen.set(id, !this.#isOpen(incident));
      this.show(...this.#shown);
    };
    const play = async () => {
      const latest = this.#shown[0].find((it) => it.id === id);
      (await import("./playback.js")).playBack(latest, this.home.plan);
    };
    const replay = {
      class: "button small",
      href: `#settings/false-alarm/${encodeURIComponent(id)}`,
      "data-key": `fix ${id}`,
    };
    return [
      control("details", "Timeline", toggle, { "aria-expanded": this.#isOpen(incident) }),
      steps.length && control("play", "Play back", play),
      isAlarm(incident) &&
        incident.ended &&
        !incident.hazard &&
        control("false", marked ? "It was real after all" : "That was a false alarm", () =>
          this.#mark(incident, replay.href),
        ),
      marked && html("a", replay, "What would have prevented it?"),
    ];
  }

  async #mark(incident, replay) {
    const [action, wording] = incident.false_alarm
      ? [
          "UNDO_FALSE_ALARM",
          { title: "It was real after all", text: "Its sensors will be trusted again.", action: "Undo" },
        ]
      : [
          "FALSE_ALARM",
          {
            title: "That was a false alarm",
            text: "Its sensors will be trusted less. You can undo this.",
            action: "Mark it",
          },
        ];
    if (!(await sendWithCode(this.feed, { action, incident: incident.id }, wording))) return;
    this.onChange(incident);
    if (action === "FALSE_ALARM") location.hash = replay;
  }
}
