// After a false alarm: the rules of the sources that raised it, and what changing them would have done.

import { fill, html } from "../dom.js";
import { sourceId, title } from "../words.js";
import { rulesPath } from "./collections.js";
import { card } from "./controls.js";
import { setting } from "./fields.js";
import { pastIncidents } from "./past_incidents.js";

const REMEDIES = ["role", "min_active", "modes", "shadow"];

function remedies(context, source) {
  const { family, name } = sourceId.parse(source);
  const path = context.draft.names([`${family}s`]).includes(name) && rulesPath(context, [`${family}s`, name]);
  return (
    path &&
    card(
      title(name),
      "",
      REMEDIES.map((key) => setting(context, [...path, key])),
    )
  );
}

export function falseAlarmPage(context, id) {
  const sources = html("div", { class: "page" });
  context.feed.ask("incidents", { alarms_only: true, limit: 20 }).then(({ incidents = [] }) => {
    const blamed = incidents.find((it) => it.id === id)?.sources.map((it) => remedies(context, it));
    fill(sources, blamed ?? card("", "That incident is too old to show here. Its sensors are under Sensors."));
  });
  const help =
    "See that a change would have spared you the false alarms, and would still have caught the true ones.";
  return [
    sources,
    card("", "", setting(context, ["alarm", "pets"])),
    card("Before you save", help, pastIncidents(context.draft)),
  ];
}
