// History: every stored incident, a page at a time, the trial's report, and events outside incidents.

import { chip, fill, find, html, item, note, say } from "../dom.js";
import { sentence, day, moment } from "../words.js";
import { IncidentList, isAlarm, markOutdated } from "./incidents.js";
import { timeline } from "./timeline.js";

/** The incidents under one filter: the pages that the user has asked for, and the latest as they change. */
class Pages {
  #known = new Map();
  more = false;
  loaded = false;
  failure = "";

  constructor(feed, alarmsOnly) {
    Object.assign(this, { feed, alarmsOnly });
  }

  get incidents() {
    return [...this.#known.values()].sort((a, b) => b.started - a.started);
  }

  add(incidents = []) {
    for (const it of incidents) if (isAlarm(it) || !this.alarmsOnly) this.#known.set(it.id, it);
  }

  async #fetch(before, limit) {
    const page = await this.feed.ask("incidents", {
      before: before?.id,
      alarms_only: this.alarmsOnly,
      limit,
    });
    this.failure = page.incidents ? "" : `Older incidents cannot be read: ${page.detail}`;
    this.add(page.incidents);
    this.add(this.feed.state("alarm/incidents")?.incidents); // they may be newer than the answer
    return page.incidents && page;
  }

  async loadOlder() {
    const page = await this.#fetch(this.loaded ? this.incidents.at(-1) : null);
    this.loaded ||= Boolean(page);
    this.more = page?.more ?? true;
  }

  refresh({ id }) {
    const { incidents } = this;
    return this.#fetch(incidents[incidents.findIndex((it) => it.id === id) - 1], 1);
  }
}

function showIncidents(feed, home) {
  const section = find("#incidents");
  const older = find(".more button", section);
  const list = new IncidentList(find(".incidents", section), feed, home, (it) =>
    pages.refresh(it).then(draw),
  );
  let pages;

  function draw() {
    const latest = feed.state("alarm/incidents");
    pages.add(latest?.incidents);
    const none = pages.alarmsOnly ? "No alarm on record." : "None on record.";
    list.show(pages.incidents, pages.loaded || (latest && !pages.alarmsOnly) ? none : "Not known yet.");
    if (!pages.more && document.activeElement === older)
      find(".incident:last-child button", section)?.focus();
    older.hidden = !pages.more;
    say(find(".more output", section), pages.failure, "bad");
  }

  /** From the newest page again, so that no gap can hide between what is known and what has come since. */
  function start() {
    pages = new Pages(feed, find(":checked", section).value === "alarms");
    draw();
    if (feed.state("alarm/detail")) pages.loadOlder().then(draw);
  }

  older.onclick = () => pages.loadOlder().then(draw);
  section.onchange = start;
  start();
  feed.show(["alarm/incidents"], (latest) => {
    const joins = !pages.loaded || !pages.newest || latest?.incidents.some((it) => it.id === pages.newest);
    if (joins) draw();
    else start();
    pages.newest = latest?.incidents[0]?.id;
  });
  markOutdated(feed, find(".heading .chips", section));
  let heard = Boolean(feed.state("alarm/detail"));
  feed.show(["alarm/detail"], (panel) => {
    if (panel && !heard && !pages.loaded) start();
    heard = Boolean(panel);
  });
}

function trialAlarm({ time, cause, siren }) {
  const outcome = siren ? chip("With siren", "bad") : chip("Quiet", "warn");
  return html("li", {}, item(sentence(cause), moment(time)), outcome);
}

function showTrial(feed) {
  feed.show(["alarm/trial"], (report) => {
    find("#trial").hidden = !report;
    if (!report) return;
    fill(
      find("#trial .stack"),
      html("p", {}, sentence(report.summary)),
      note(
        "p",
        `From ${day(report.started)} to ${day(report.ends)}. Nothing sounds until you end the trial in the settings.`,
      ),
      html("ul", { class: "items" }, report.alarms.toReversed().map(trialAlarm)),
    );
  });
}

function showActivity(feed) {
  feed.show(["events"], (events) =>
    fill(
      find("#activity .list"),
      events?.length ? timeline(events) : note("p", "Nothing since the console started."),
    ),
  );
}

export function mountHistory(element, { feed, home }) {
  if (!home.alarm) {
    fill(element, html("section", { class: "card" }, note("p", "Without an alarm there is no history.")));
    return;
  }
  showIncidents(feed, home);
  showTrial(feed);
  showActivity(feed);
}
