// The trial week: starting it, its report, and ending it.

import { html, say } from "../dom.js";
import { button, buttons, card, primary } from "./controls.js";
import { setting } from "./fields.js";

const TRIAL = ["alarm", "trial"];

/** What a trial would do, given the other alarms and the people that were found. */
export function trialInWords({ panels, people }) {
  const follows = panels[0]?.label ?? (people.some((it) => it.chosen) && "who is at home");
  const arming = follows ? `It follows ${follows}.` : "There is no alarm or person to follow, so you arm it yourself.";
  return `${arming} After a week it reports what it would have done. Meanwhile it sounds and sends nothing, not even for smoke.`;
}

export function trialCard(context) {
  const { draft, found } = context;
  const change = (value) => () => {
    draft.set(TRIAL, value);
    context.redraw();
  };
  if (!draft.names(["alarm"]).includes("trial")) {
    const [panel] = found.proposal.panels;
    const follows = panel
      ? { panel_entity: panel.entity }
      : { person_entity: found.proposal.people.filter((it) => it.chosen).map((it) => it.entity) };
    return card("Trial week", trialInWords(found.proposal), buttons(button("Start a trial week", change(follows))));
  }
  const summary = html("p", { class: "notice", "data-tone": "active" });
  context.live(summary, () =>
    say(summary, context.feed.state("alarm/trial")?.summary || "There is no report yet."),
  );
  const help = "Nothing sounds and nobody is told of a break-in until you end the trial and save.";
  return card(
    "Trial week",
    help,
    summary,
    setting(context, TRIAL, { bare: true }),
    buttons(primary("End the trial", change(undefined))),
  );
}
