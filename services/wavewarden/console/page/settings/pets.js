// Where a pet goes. Those rooms matter only beside the ones whose motion is watched at night.

import { html } from "../dom.js";
import { title } from "../words.js";
import { card, field, pill } from "./controls.js";
import { isOn } from "./draft.js";
import { setting } from "./fields.js";
import { zones } from "./suggestions.js";

export function petRoomsCard(context) {
  const { draft } = context;
  const rooms = (key, label, help) => {
    const room = (name) => {
      const path = ["alarm", "zones", name, key];
      return pill(title(name), isOn(draft.get(path)), (on) => draft.set(path, on || undefined));
    };
    return field(label, html("div", { class: "pills" }, zones(context).map(room)), help);
  };
  const ownRules = draft
    .names(["alarm", "sources"])
    .filter((it) => draft.get(["alarm", "sources", it, "modes"])?.includes("night"));
  const also = ownRules.length ? ` By their own rules, these count too: ${ownRules.map(title).join(", ")}.` : "";
  return card(
    "Rooms",
    `At night, motion counts only in the rooms that you pick here.${also}`,
    setting(context, ["alarm", "modes", "night", "motion_zones"], { label: "Watch motion at night in" }),
    rooms("pet_roams", "The pet roams at night in", "Motion there is ignored in the home and night modes."),
    rooms("closed_to_pets", "The pet never gets into", "Motion there may sound the siren although you have a pet."),
  );
}
