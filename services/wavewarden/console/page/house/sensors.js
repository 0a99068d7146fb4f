// Every sensor, with its state and whatever limits what it counts for.

import { chip, find, html, item, refill, say } from "../dom.js";
import { HAZARDS, isAlarmed, whyUnverified } from "../status.js";
import { counted, title } from "../words.js";

/** The words for active and for clear. */
const STATES = {
  door: ["Open", "Closed"],
  window: ["Open", "Closed"],
  tamper: ["Tampered with", "Intact"],
  vibration: ["Vibration", "Still"],
  water: [HAZARDS.water, "Dry"],
  smoke: [HAZARDS.smoke, "No smoke"],
  gas: [HAZARDS.gas, "No gas"],
};
const MOTION = ["Motion", "No motion"];

function verdictOf(kind, status, alarmed) {
  const [active, clear] = STATES[kind] ?? MOTION;
  if (status?.state === "active") return [active, kind in HAZARDS ? "bad" : "warn"];
  if (status?.state === "unavailable") return ["Unavailable", "bad"];
  if (status?.state !== "clear") return ["No data", "unknown"];
  return status.verified ? [clear, alarmed ? "active" : "good"] : [`${clear}, unverified`, "unknown"];
}

function sensorRow({ source, kind, zone }, status, alarmed) {
  const facts = [
    title(zone),
    status?.bypassed && "Bypassed",
    status?.shadow && "Only logs",
    status && status.trust !== "trusted" && title(status.trust),
    status && whyUnverified(status),
  ];
  const verdict = chip(...verdictOf(kind, status, alarmed));
  return html(
    "li",
    { "data-sensor": source },
    item(title(source), facts.filter(Boolean).join(" · ")),
    verdict,
  );
}

export function showSensors(feed, sensors) {
  say(find("#sensors .note"), counted(sensors, "sensor"));
  const sorted = sensors.toSorted((a, b) => a.zone.localeCompare(b.zone) || a.source.localeCompare(b.source));
  feed.show(["alarm/sources", "alarm/detail"], (sources, panel) => {
    const statuses = new Map(sources?.sources.map((it) => [it.source, it]));
    refill(
      find("#sensors ul"),
      sorted.map((it) => sensorRow(it, statuses.get(it.source), isAlarmed(panel))),
    );
  });
}
