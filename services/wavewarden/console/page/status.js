// What a panel's state means for a resident, in the words that every view uses.

import { sentence, listed, moment, title } from "./words.js";

export const HAZARDS = { smoke: "Smoke", gas: "Gas", water: "Water leak" };

/** Whether an alarm is coming, sounding, or over but not yet answered by disarming. */
export const isAlarmed = (panel) =>
  Boolean(panel && (panel.last_alarm || ["pending", "triggered"].includes(panel.state)));

/** Whether it may be an intruder's. Smoke or gas says nothing of who is inside. */
export const isIntrusion = (panel) =>
  isAlarmed(panel) && (panel.state === "pending" || !panel.last_alarm?.hazard);

/** Why a source is unverified, without its name, so that many can share the reason. */
export function whyUnverified({ source, unverified_reason: reason }) {
  const [words, name] = [sentence(reason.replaceAll("_", " ")), title(source)];
  return words.toLowerCase().startsWith(`${name.toLowerCase()} `)
    ? sentence(words.slice(name.length + 1))
    : words;
}

const status = (headline, tone, cause, urgent = false) => ({ headline, tone, cause, urgent });

function unheard(services) {
  return services?.some((it) => it.service === "alarm-router" && it.down)
    ? status("Unguarded", "bad", "The house is unguarded. No siren will sound.")
    : status("State unknown", "unknown", "Do not count on the panel being armed.");
}

/** The gravest comes first: fire and gas, an intruder now, a leak, an alarm that is over. */
function emergency({ state, cause, hazards, last_alarm: last }) {
  const hazard = hazards.find((it) => it.kind !== "water") ?? (state === "triggered" ? null : hazards[0]);
  if (hazard) return status(HAZARDS[hazard.kind], "bad", sentence(hazard.detail), true);
  if (state === "triggered") return status(HAZARDS[last?.hazard] ?? "Alarm", "bad", sentence(cause), true);
  if (last) {
    const headline = last.hazard ? `There was ${last.hazard}` : "There was an alarm";
    if (state === "pending") return status(headline, "bad", `Entry delay now: ${sentence(cause)}`, true);
    return status(headline, "bad", `${moment(last.time)}: ${sentence(last.cause)}`);
  }
  return state === "pending" ? status("Entry delay", "warn", sentence(cause), true) : null;
}

function routine({ state, mode, user, areas, troubles }) {
  const by = (verb) => (user ? `${verb} by ${user}.` : "");
  if (state === "disarmed") return status("Disarmed", "active", by("Disarmed"));
  if (state === "arming")
    return status(`Arming ${mode ?? ""}`.trim(), "warn", `${by("Started")} Not armed yet.`);
  if (state === "armed_custom_bypass") {
    const open = Object.keys(areas).filter((area) => areas[area] === "disarmed");
    return status("Partly armed", "active", `Not armed: ${listed(open.map(title))}.`);
  }
  if (troubles.length) return status(title(state), "warn", `${by("Armed")} Not everything works.`);
  return status(title(state), "good", by("Armed"));
}

/** On trial nothing sounds, so nothing may look like a real alarm or like protection. */
function onTrial(panel) {
  if (panel.hazards.length) return emergency(panel);
  const would = emergency(panel);
  if (would)
    return status(would.tone === "bad" ? "Trial: it would alarm" : "Trial: entry delay", "warn", would.cause);
  const { headline, cause } = routine(panel);
  return status(`${headline}, on trial`, "active", `${cause} Nothing will sound.`);
}

/** The `headline`, its `tone` and `cause`, and whether it is `urgent`. `panel` is null when unheard. */
export function statusOf(panel, services) {
  if (!panel) return unheard(services);
  return panel.trial ? onTrial(panel) : (emergency(panel) ?? routine(panel));
}
