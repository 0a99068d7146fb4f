// Plain words for the configuration's keys and values. A key that is not here shows under its own name.

import { title } from "../words.js";

const LABELS = {
  active: "Value when active",
  active_states: "States in which it moves",
  allow_open: "May be open at arming",
  arm_on_close: "Closing it arms at once",
  armed_topic: "State topic of another alarm",
  away_after: "Away after",
  buttons: "NFC tags and buttons",
  code_arm_required: "Ask for a code to arm",
  confirm_after: "A Wi-Fi sensor confirms itself after",
  confirm_window: "A second sensor confirms within",
  delays: "Signal the delays",
  device: "Zigbee2MQTT device",
  disarm_after_siren: "Disarm after the siren",
  doors: "Announce these",
  entity: "Home Assistant entity",
  entry_delay: "Time to disarm",
  espresense: "ESPresense",
  events: "Tell of",
  exit_delay: "Time to leave",
  id: "Address",
  inactive: "Value when not active",
  keep_incidents: "Incidents to keep",
  kind: "Senses",
  links: "Wi-Fi sensors",
  max_minutes: "For at most",
  min_active: "Must stay active for",
  motion_seconds: "Wi-Fi motion must last",
  motion_zones: "Motion counts in",
  movers: "Robot vacuums and other known movers",
  nfc_tag: "NFC tag's ID",
  notify: "Notifications",
  panel_entity: "Follow this alarm",
  panel_topic: "Or follow this topic",
  person_entity: "Or follow these people",
  pet_roams: "A pet roams here at night",
  pets: "We have a pet that moves about the house",
  require: "Sensors that must agree",
  role: "Reaction",
  shadow: "Only log it",
  siren_unconfirmed: "One sensor is enough for the siren",
  sources: "Rules for sensors",
  timezone: "Time zone",
  topic: "MQTT topic",
  trigger_unavailable: "Losing it raises an alarm",
  url: "Apprise URL",
  warnings: "Speak warnings",
  zone: "Room",
  zones: "Rooms",
};

const CHOICES = {
  true: "Yes",
  false: "No",
  wifi_motion: "Wi-Fi motion",
  water: "Water leak",
  entry: "After the time to disarm",
  instant: "At once",
  always_on: "At once, even when disarmed",
  toggle: "Arm or disarm",
  forwarded: "Home Assistant",
  zigbee2mqtt: "Zigbee2MQTT",
};

/** What stays unfolded in each kind of entry or section. */
const COMMON = {
  sensors: ["kind", "zone"],
  links: ["zone", "sensitivity"],
  tags: ["id", "owner"],
  sources: ["role", "modes", "allow_open"],
  modes: ["enabled", "exit_delay", "entry_delay"],
  zones: ["closed_to_pets", "pet_roams"],
  areas: ["exit_delay", "entry_delay"],
  movers: ["entity", "zones"],
  sirens: [],
  chimes: ["delays", "doors", "warnings"],
  notify: [],
  buttons: ["action", "user", "press"],
  keypads: ["device", "area"],
};

/** Of these keys an entry has one. Only that one is shown, or while it has none, all. */
const ALTERNATIVES = {
  sensors: ["entity", "topic"],
  sirens: ["entity", "device", "topic"],
  chimes: ["entity", "device"],
  notify: ["phone", "url"],
  buttons: ["nfc_tag", "entity", "device"],
};

const NOUNS = {
  notify: "recipient",
  movers: "known mover",
  buttons: "tag or button",
  links: "radio",
  zones: "room",
  sources: "rule",
};
const SYMBOLS = {
  links: "wifi",
  tags: "tag",
  sirens: "siren",
  chimes: "speaker",
  notify: "phone",
  areas: "home",
  zones: "home",
  movers: "vacuum",
  keypads: "keypad",
  buttons: "tag",
  residents: "person",
};

export const labelOf = (path) =>
  Object.hasOwn(LABELS, path.at(-1)) ? LABELS[path.at(-1)] : title(`${path.at(-1)}`);

export const choiceLabel = (value) => (Object.hasOwn(CHOICES, value) ? CHOICES[value] : title(`${value}`));

/** In place of the schema's text, where that would repeat the label or speak of the file. */
const HELP = {
  action: "“Arm or disarm” arms away when disarmed, and disarms otherwise.",
  press: "For a button that tells presses apart, such as single or double. A tag or a panic button needs none.",
  user: "The name of the user whom it acts for, as under Users and codes. A panic button needs none.",
  enabled: "",
  kind: "",
  closed_to_pets: "Motion here may sound the siren although you have a pet.",
  pet_roams: "Motion here is then ignored in the home and night modes.",
  pets: "Motion alone then never sounds the siren, except in rooms that are closed to pets.",
  role: "Doors and motion leave you time to disarm, and windows do not.",
  zone: "The room that it watches.",
};

/** The schema's text is written for the file, where a room is a zone. */
export function helpOf(path, part) {
  if (Object.hasOwn(HELP, path.at(-1))) return HELP[path.at(-1)];
  if (path.at(-3) === "modes" && path.at(-1).endsWith("_delay")) return "";
  const text = (part.description ?? "").replace(/`(\w+)`/g, (_, word) =>
    Object.hasOwn(LABELS, word) && word.includes("_") ? `“${LABELS[word]}”` : word,
  );
  return text
    .replaceAll("`", "")
    .replace(/(?<!time )\bzone(s?)\b/g, "room$1")
    .replace(/, by name\b/, "")
    .replace(/\s+/g, " ");
}

export const unitOf = (path, part) =>
  /\b(seconds|minutes|days|metres)\b/i
    .exec(`${path.at(-1).toString().replaceAll("_", " ")} ${part.description}`)?.[1]
    .toLowerCase() ?? "";

export const nounOf = (path) => NOUNS[path.at(-1)] ?? labelOf(path).toLowerCase().replace(/s$/, "");

export const symbolOf = ({ kind }) => (kind === "wifi_motion" ? "wifi" : (kind ?? "motion"));

export function isCommon(path, draft) {
  const [family, key] = [path.at(-3), path.at(-1)];
  const alternatives = ALTERNATIVES[family] ?? [];
  const given = alternatives.filter((it) => draft.get([...path.slice(0, -1), it], draft.saved) !== undefined);
  const residentsIn = family === "modes" && ["home", "night"].includes(path.at(-2));
  return (
    COMMON[family]?.includes(key) ||
    (given.length ? given : alternatives).includes(key) ||
    (residentsIn && key === "motion_zones")
  );
}

/** The drawing, the name and the remark of an entry in a list. */
export function describe({ draft, found }, path) {
  const [family, key, value] = [path.at(-2), path.at(-1), draft.get(path) ?? {}];
  const known = (id) => found.entities.find(([it]) => it === id)?.[1] ?? id;
  const what =
    typeof value === "string"
      ? value
      : (value.entity ?? value.device ?? value.topic ?? value.phone ?? value.id ?? value.source);
  if (typeof key === "number")
    return [SYMBOLS[family], known(what) ?? `New ${nounOf(path.slice(0, -1))}`, value.entity ?? ""];
  const facts = [
    value.kind ?? value.action,
    value.zone,
    family !== "areas" && Array.isArray(value.zones) && value.zones.map(title).join(", "),
  ];
  const remark = [...facts.filter(Boolean).map(choiceLabel), what].filter(Boolean).join(" · ");
  return [family === "sensors" ? symbolOf(value) : SYMBOLS[family], title(key), remark];
}
