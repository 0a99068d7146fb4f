// Taking over Alarmo's sensors, modes and areas.

import { fill, html } from "../dom.js";
import { button, buttons, card, fileButton, report, sentence } from "./controls.js";
import { ask } from "./server.js";

const LARGEST_FILE = 1_000_000; // bytes; Alarmo's file for a large house has a twentieth of that

/** `taken` gets the server's answer: the proposal with Alarmo's choices in it, and its edits. */
function offer(proposal, taken) {
  const output = html("output");
  const take = async (more) => {
    const answer = await ask("alarmo", { proposal, ...more });
    if (report(output, answer)) taken(answer);
  };
  const fromFile = async (file) =>
    file.size > LARGEST_FILE
      ? report(output, { refused: "that file is too large to be Alarmo's" })
      : take({ file: await file.text() });
  return card(
    proposal.has_alarmo ? "Alarmo is installed" : "Coming from Alarmo",
    `Take over its sensors, modes, delays and areas. Alarmo itself is left as it is.${proposal.has_alarmo ? "" : " Its file is .storage/alarmo.storage in Home Assistant's configuration folder."}`,
    buttons(
      fileButton("Choose its file…", fromFile),
      proposal.has_alarmo && button("Take over Alarmo's settings", () => take({})),
    ),
    output,
  );
}

const outcome = (help, remarks) =>
  card(
    "Taken over from Alarmo",
    help,
    html(
      "ul",
      { class: "remarks" },
      remarks.map((it) => html("li", {}, sentence(it))),
    ),
  );

/** In first run, it changes what is proposed. */
export function alarmoOffer(run) {
  if (run.alarmoRemarks) return outcome("The sensors that it watches are ticked below.", run.alarmoRemarks);
  return offer(run.proposal, ({ proposal, remarks }) => {
    Object.assign(run, { proposal, alarmoRemarks: remarks }).go(0);
  });
}

/** In the settings, it makes changes that are still to be saved. */
export function alarmoCard({ draft, found }) {
  const element = html("div");
  const taken = ({ edits, remarks }) => {
    draft.apply(edits);
    fill(element, outcome("Look through Sensors and Modes, then save.", remarks));
  };
  return fill(element, offer(found.proposal, taken));
}
