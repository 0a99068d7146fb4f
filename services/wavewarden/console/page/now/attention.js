// What a resident should know before trusting the panel, with a way to undo what can be undone.

import { sendWithCode } from "../commands.js";
import { button, find, html, icon, item, refill } from "../dom.js";
import { HAZARDS, whyUnverified } from "../status.js";
import { capital, sentence, listed, moment, title } from "../words.js";

const RING = "M12 3.5a8.5 8.5 0 1 0 .01 0";
const MARKS = { bad: "M12 8v4.5M12 16v.1", warn: "M12 8v4.5M12 16v.1", active: "M12 11.5V16M12 8v.1" };

const entry = (tone, name, detail, ...more) =>
  html("li", { "data-tone": tone }, icon(RING + MARKS[tone]), item(name, detail), more);

function undoButton(feed, action, source, text, command) {
  const onclick = () => sendWithCode(feed, command, { title: `${action}: ${title(source)}`, text, action });
  const label = `${action}: ${title(source)}`;
  return button(action, onclick, { class: "small", "aria-label": label, "data-key": label });
}

function bypassed(feed, source) {
  const command = { action: "UNDO_BYPASS", bypass: [source] };
  const undo = undoButton(feed, "Watch again", source, "It will count again in this arming.", command);
  return entry("warn", `${title(source)} is bypassed`, "It cannot raise an alarm.", undo);
}

function doubted(feed, { source, trust, trust_reason: reason }) {
  const command = { action: "UNDO_FALSE_ALARM", sources: [source] };
  const undo = undoButton(feed, "Trust again", source, "It will count as fully as before.", command);
  return entry("warn", `${title(source)} is ${trust}`, sentence(reason), undo);
}

/** Its fix stays as it is written, since that may name a setting. */
function trouble({ detail, fix }) {
  const cause = fix && detail.endsWith(fix) ? detail.slice(0, -fix.length).replace(/[;.:]\s*$/, "") : detail;
  return entry("warn", sentence(cause), capital(fix));
}

function mover({ name, zones, until }) {
  const where = zones ? `in ${listed(zones.map(title))}` : "everywhere";
  const detail = `Motion is ignored ${where}, at the latest until ${moment(until)}. Doors and windows still count.`;
  return entry("active", `${title(name)} is moving about`, detail);
}

/** Sensors that are in the same case for the same modes share one entry. */
function readiness(panel, statuses) {
  const groups = new Map();
  for (const status of statuses) {
    const [{ source, state }, reason] = [status, whyUnverified(status)];
    const modesOf = (list) => panel.modes.filter((mode) => panel.readiness[mode]?.[list].includes(source));
    const [blocked, unsure] = [modesOf("blocking"), modesOf("unverified")];
    if (panel.bypassed.includes(source) || !(blocked.length || unsure.length)) continue;
    const words = blocked.length
      ? [state === "active" ? "Open" : "Unavailable", `In the way of arming ${listed(blocked)}.`]
      : ["Not verified", `${reason && `${reason}. `}Counts when armed ${listed(unsure)}.`];
    const key = JSON.stringify(words);
    groups.set(key, [...(groups.get(key) ?? []), title(source)]);
  }
  return [...groups].map(([key, names]) => {
    const [state, detail] = JSON.parse(key);
    return entry("warn", `${state}: ${listed(names)}`, detail);
  });
}

function entries(feed, panel, statuses) {
  const doubts = statuses.filter((it) => it.trust !== "trusted");
  const told = ({ code, subject }) => code === "suspect" && doubts.some((it) => it.source === subject);
  const report = html("a", { href: "#history", class: "button small", "data-key": "trial" }, "Report");
  return [
    panel.hazards.map((it) => entry("bad", HAZARDS[it.kind], sentence(it.detail))),
    panel.trial &&
      entry("active", "On trial: nothing sounds", "It only notes what it would have done.", report),
    panel.troubles.filter((it) => !told(it)).map(trouble),
    panel.bypassed.map((source) => bypassed(feed, source)),
    readiness(panel, statuses),
    doubts.map((it) => doubted(feed, it)),
    panel.movers.map(mover),
  ]
    .flat()
    .filter(Boolean);
}

export function showAttention(feed) {
  feed.show(["alarm/detail", "alarm/sources"], (panel, sources) => {
    const found = panel ? entries(feed, panel, sources?.sources ?? []) : [];
    const hadFocus = find("#attention").contains(document.activeElement);
    refill(find("#attention ul"), found);
    find("#attention").hidden = !found.length;
    if (hadFocus && !found.length) find("main").focus({ preventScroll: true });
  });
}
