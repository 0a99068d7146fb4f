// Areas: every room is in exactly one, so a room is moved between them and never left out.

import { fill, html } from "../dom.js";
import { title } from "../words.js";
import { button, card, field, line, select } from "./controls.js";
import { setting } from "./fields.js";
import { zones } from "./suggestions.js";

const AREAS = ["alarm", "areas"];
const REST = "house"; // the area of all that is not in the first one

function move(draft, room, target) {
  for (const area of draft.names(AREAS)) {
    const others = (draft.get([...AREAS, area, "zones"]) ?? []).filter((it) => it !== room);
    draft.set([...AREAS, area, "zones"], area === target ? [...others, room] : others);
  }
}

/** A new area takes the room of its name. The first one comes with a second, for all the other rooms. */
function startArea(context, name) {
  const { draft } = context;
  if (draft.names(AREAS).length === 1) {
    draft.set(AREAS, { [REST]: {}, [name]: {} });
    for (const room of zones(context)) move(draft, room, REST);
  }
  if (zones(context).includes(name)) move(draft, name, name);
}

export function areasCard(context) {
  const { draft } = context;
  const placement = html("div", { class: "group" });
  const roomsOf = (area) => draft.get([...AREAS, area, "zones"]) ?? [];
  const place = (room) => {
    if (!zones(context).includes(room)) {
      const remove = button("Remove", () => draw(move(draft, room, null)), { class: "danger" });
      return line("home", title(room), "No sensor is in it any more", remove);
    }
    const areas = draft.names(AREAS);
    const own = areas.find((it) => roomsOf(it).includes(room)) ?? "";
    const options = [...(own ? [] : [["", "Choose…"]]), ...areas.map((it) => [it, title(it)])];
    const choice = select(options, own, (area) => move(draft, room, area));
    return field(`${title(room)} belongs to`, choice);
  };
  const draw = () => {
    const rooms = new Set([...zones(context), ...draft.names(AREAS).flatMap(roomsOf)]);
    fill(placement, draft.names(AREAS).length > 0 && [html("h3", {}, "Their rooms"), [...rooms].map(place)]);
  };
  const list = setting(context, AREAS, { bare: true });
  list.addEventListener("added", ({ target, detail }) => {
    if (target.parentElement === list) startArea(context, detail);
  });
  list.addEventListener("drawn", draw);
  draw();
  return card(
    "Areas",
    "Parts of the home that are armed separately, such as a garage. Most homes need none.",
    list,
    placement,
  );
}
