// What a field offers to pick from: rooms, areas, and what was found in the home.

import { title } from "../words.js";

/** The domains of the entities that make sense in each part of the configuration. */
const DOMAINS = {
  sensors: ["binary_sensor", "input_boolean"],
  sirens: ["siren", "switch", "light", "input_boolean", "script"],
  chimes: ["media_player", "siren"],
  movers: ["vacuum", "lawn_mower", "switch", "input_boolean", "binary_sensor"],
  residents: ["person"],
  buttons: ["event", "input_button", "button", "binary_sensor"],
  panel_entity: ["alarm_control_panel"],
  person_entity: ["person"],
};

/** A sensor or link with no room is a zone of its own. */
export const zones = ({ draft }) => [
  ...new Set(
    ["sensors", "links"].flatMap((family) =>
      draft.names([family]).map((name) => draft.get([family, name, "zone"]) ?? name),
    ),
  ),
];

/** Pairs of a value and its label. */
export function suggestions(context, path) {
  const { draft, found } = context;
  const [family, key] = [path.at(-3), `${path.at(-1)}`];
  const named = (names) => names.map((it) => [it, title(it)]);
  const seen = (kind) =>
    found.proposal[kind].filter((it) => it.settings[key]).map((it) => [it.settings[key], it.label]);
  if (/(^|_)entity$/.test(key)) {
    const domains = DOMAINS[key] ?? DOMAINS[family];
    const fitting = found.entities.filter(([id]) => !domains || domains.includes(id.split(".")[0]));
    return fitting.map(([id, name, area]) => [id, area ? `${name} (${area})` : name]);
  }
  if (/(^|_)zones?$/.test(key)) return named(zones(context));
  const sources = {
    area: () => named(draft.names(["alarm", "areas"])),
    doors: () =>
      named(
        draft
          .names(["sensors"])
          .filter((it) => ["door", "window"].includes(draft.get(["sensors", it, "kind"]))),
      ),
    phone: () => seen("phones"),
    device: () => seen(["keypads", "buttons"].includes(family) ? family : "sirens"),
    press: () => named(found.presses[draft.get([...path.slice(0, -1), "device"])] ?? []),
    topic: () => (family === "sensors" ? seen(family) : []),
    id: () => found.devices.map((it) => [it, "Heard nearby"]),
    source: () => Object.entries(found.ports).map(([port, what]) => [`serial:${port}`, what]),
    timezone: () => Intl.supportedValuesOf("timeZone").map((it) => [it, ""]),
  };
  return Object.hasOwn(sources, key) ? sources[key]() : [];
}
