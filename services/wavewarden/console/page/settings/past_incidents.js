// What the unsaved changes would have done to past incidents.

import { chip, fill, html, note } from "../dom.js";
import { day, timeOfDay, title } from "../words.js";
import { button, plural, sentence } from "./controls.js";
import { ask } from "./server.js";

const OUTCOMES = ["no alarm", "silent alarm", "siren"];

function incidentLine({ started, sources, before, after, false_alarm: wasFalse }) {
  const weaker = OUTCOMES.indexOf(after) < OUTCOMES.indexOf(before);
  const tone = before === after ? "unknown" : weaker === Boolean(wasFalse) ? "good" : "warn";
  return html(
    "li",
    { class: "row" },
    html(
      "span",
      {},
      `${day(started)}, ${timeOfDay(started)}`,
      note("p", `${sources.map(title).join(", ")}${wasFalse ? " · marked as false" : ""}`),
    ),
    chip(before === after ? `Same: ${after}` : `${title(before)} → ${after}`, tone),
  );
}

export function pastIncidents(draft) {
  const result = html("div", { role: "status" });
  const show = async () => {
    const answer = await ask("past-incidents", { edits: draft.edits });
    if (answer.refused) return fill(result, note("p", sentence(answer.errors?.[0]?.fix ?? answer.refused)));
    const changed = answer.incidents.filter((it) => it.before !== it.after);
    const same = answer.incidents.filter((it) => !changed.includes(it));
    const headline = `${changed.length || "None"} of ${plural(answer.incidents.length, "past incident")} would have gone differently.`;
    if (!answer.incidents.length) fill(result, html("p", {}, "There has been no incident to try this on."));
    else
      fill(
        result,
        html("p", {}, headline),
        html("ul", { tabindex: 0 }, [...changed, ...same].map(incidentLine)),
      );
  };
  return html("div", { class: "past" }, button("Try it on past incidents", show), result);
}
