// What is live on the floor plan: the sensors, the present walk, and who it seems to be.

import { chip, find, html, refill } from "../dom.js";
import { followConditions } from "../plan/conditions.js";
import { guessed } from "../plan/trace.js";
import { isAlarmed, isIntrusion } from "../status.js";
import { ago, sentence, percent, sourceId, title } from "../words.js";

/** A burglar can walk like a resident, so during an alarm nobody is named. */
function verdictOf(walker, panel) {
  if (!walker || walker.walking === null) return ["No data", "unknown"];
  if (walker.stranger) return ["Stranger", "bad"];
  if (isIntrusion(panel)) return ["Someone may be inside", "bad"];
  if (!walker.walking) return ["No walk", "active"];
  if (!walker.person || isAlarmed(panel)) return ["Someone", "warn"];
  return [`Looks like ${walker.person}, ${percent(walker.confidence)}`, "active"]; // a guess is no all-clear
}

function supervision(pair) {
  if (!pair) return chip("No data on supervision", "unknown");
  const places = `Carer: ${title(pair.carer ?? "not known")}. Child: ${title(pair.child ?? "not known")}.`;
  return [pair.apart && chip("Apart", "bad"), pair.situation && chip(pair.situation, "active"), places];
}

/** The present walk, or after it only the place where it ended. */
function trackOf(plan, trace, walker, alarmed) {
  const last = walker?.sensor ? [{ sensor: walker.sensor, x: null, strength: 0 }] : [];
  const points = trace?.points.length ? trace.points : last;
  return points.map((point) => ({
    at: point.x === null ? plan.marker(sourceId.ofWalk(point.sensor))?.at : [point.x, point.y],
    strength: point.strength,
    ...(alarmed && !point.stranger ? { ink: "alarm" } : guessed(point)),
  }));
}

function lastSeen(walker, now) {
  if (!walker?.sensor || !walker.time) return "";
  const zone = walker.zone ?? walker.sensor;
  return `Last seen ${ago(now - walker.time)}: ${title(zone)}.`;
}

export function showWalker(feed, plan, home) {
  followConditions(feed, home, (conditions) => plan.showConditions(conditions));
  if (!home.walks) return;
  feed.show(["walker/trace", "walker/state", "alarm/detail"], (trace, walker, panel) =>
    plan.showTracks([trackOf(plan, trace, walker, isAlarmed(panel)).filter((point) => point.at)]),
  );
  feed.tick(() => {
    const [walker, panel] = [feed.state("walker/state"), feed.state("alarm/detail")];
    const guests = feed.state("walker/learning")?.guest_mode && chip("Guest mode", "warn");
    const reason = isAlarmed(panel) && !walker?.stranger ? "" : sentence(walker?.reason ?? "");
    refill(
      find("#walker"),
      html(
        "p",
        {},
        chip(...verdictOf(walker, panel)),
        guests,
        html("b", {}, lastSeen(walker, feed.news?.time)),
      ),
      html("p", {}, reason),
      home.supervision && html("p", {}, supervision(feed.state("walker/situation"))),
    );
  });
}
