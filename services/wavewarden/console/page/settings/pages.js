// The pages of the settings. `paths` are the settings that a page shows; whatever none shows is under More.

import { html } from "../dom.js";
import { title } from "../words.js";
import { alarmoCard } from "./alarmo.js";
import { areasCard } from "./areas.js";
import { backupCard, restoreCard } from "./backup.js";
import { testButton } from "./checks.js";
import { button, buttons, card, empty, line } from "./controls.js";
import { doctorPage } from "./doctor.js";
import { falseAlarmPage } from "./false_alarm.js";
import { fields, setting } from "./fields.js";
import { helpOf, labelOf, symbolOf } from "./labels.js";
import { petRoomsCard } from "./pets.js";
import { planPage } from "./plan_editor.js";
import { zones } from "./suggestions.js";
import { trialCard } from "./trial.js";
import { usersPage } from "./users.js";
import { liveCards, wifiSensorPage } from "./wifi_sensor.js";

const alarm = (...keys) => keys.map((key) => ["alarm", key]);
const go = (page) => () => (location.hash = `#settings/${page}`);

/** A list or a section on a card of its own. */
function section(context, path, heading = labelOf(path), help = undefined) {
  const part = context.schema.at(path);
  return part && card(heading, help ?? helpOf(path, part), setting(context, path, { bare: true }));
}

const switches = (context, ...paths) =>
  card(
    "",
    "",
    paths.map((it) => setting(context, it)),
  );

/** What is in the home and not yet in the list at `path`, to add with one press. */
function unused(context, kind, path, symbol) {
  const { draft, found } = context;
  const used = new Set(Object.values(draft.get(path) ?? {}).flatMap((it) => Object.values(it ?? {})));
  const add = (it) => () => {
    if (context.schema.at(path).type === "array")
      draft.set(path, [...(draft.get(path) ?? []), { ...it.settings }]);
    else
      draft.set([...path, draft.names(path).includes(it.name) ? `${it.name}_2` : it.name], { ...it.settings });
    context.redraw();
  };
  const address = ({ entity, topic, device, phone }) => entity ?? topic ?? device ?? phone;
  const rest = found.proposal[kind].filter((it) => !it.configured && !used.has(address(it.settings)));
  const offer = (it) =>
    line(
      symbol ?? symbolOf(it.settings),
      it.label,
      [it.room, it.remark].filter(Boolean).join(" · "),
      button("Add", add(it), { "aria-label": `Add ${it.label}` }),
    );
  return rest.length > 0 && card("Also found in your home", "", rest.map(offer));
}

function rooms(context) {
  const names = new Set([...zones(context), ...context.draft.names(["alarm", "zones"])]);
  const room = (name) => {
    const path = ["alarm", "zones", name];
    const forget = () => (context.draft.set(path, undefined), context.redraw());
    const gone = !zones(context).includes(name) && buttons(button("Remove", forget, { class: "danger" }));
    return html(
      "details",
      { class: "entry" },
      html("summary", {}, line("home", title(name), gone && "No sensor is in it")),
      html("div", {}, setting(context, path, { bare: true }), gone),
    );
  };
  return card(
    "Rooms",
    "A room is made by naming it in a sensor.",
    names.size ? [...names].map(room) : empty("None yet."),
  );
}

const MODES = {
  away: "Everybody is out.",
  home: "You are in and about.",
  night: "You are asleep.",
  vacation: "Everybody is out for days.",
};

function more(context) {
  const rest = (path) =>
    Object.keys(context.schema.at(path).properties)
      .filter((key) => !context.elsewhere(path).includes(key))
      .map((key) => [...path, key]);
  const isPlain = (path) => !["object", "array"].includes(context.schema.at(path).type);
  const paths = [...rest(["alarm"]), ...rest([]).filter(([key]) => key !== "alarm" && key !== "walks")];
  const walks = card(
    "Who is walking",
    "Saving any of this turns on learning the residents' walks.",
    fields(context, ["walks"], context.schema.at(["walks"])),
  );
  return [
    switches(context, ...paths.filter(isPlain)),
    paths.filter((it) => !isPlain(it)).map((it) => section(context, it)),
    walks,
  ];
}

export const PAGES = {
  sensors: {
    title: "Sensors",
    symbol: "door",
    lead: "Doors, windows, motion, smoke, gas and water.",
    paths: [["sensors"], ["alarm", "sources"]],
    build: (context) => [section(context, ["sensors"], "", ""), unused(context, "sensors", ["sensors"])],
  },
  "false-alarm": {
    title: "After a false alarm",
    under: "sensors",
    lead: "If it keeps happening, change how the sensors that raised it count.",
    build: falseAlarmPage,
  },
  wifi: {
    title: "Wi-Fi sensors",
    symbol: "wifi",
    lead: "They see motion by what it does to the Wi-Fi signal.",
    paths: [["links"]],
    build: (context) => [
      card(
        "",
        "",
        line(
          "plus",
          "One ESP32 board for each room",
          "Flashed with ESPHome. Experimental.",
          button("Add a Wi-Fi sensor", go("add-wifi-sensor"), { class: "primary" }),
        ),
      ),
      section(context, ["links"], "In use", "Other radios that report CSI can be added here by hand."),
    ],
  },
  "add-wifi-sensor": {
    title: "Add a Wi-Fi sensor",
    under: "wifi",
    lead: "You need an ESP32 board, a USB power supply and ESPHome.",
    build: wifiSensorPage,
  },
  flash: { title: "Flash a Wi-Fi sensor again", under: "wifi", build: wifiSensorPage },
  place: { title: "Place a Wi-Fi sensor", under: "wifi", build: liveCards },
  modes: {
    title: "Modes and delays",
    symbol: "clock",
    lead: "The ways to arm, and how long you have to leave and to disarm.",
    paths: alarm("modes", "code_arm_required", "disarm_after_siren"),
    build: (context) => [
      Object.entries(MODES).map(([mode, help]) =>
        section(context, ["alarm", "modes", mode], title(mode), help),
      ),
      switches(context, ...alarm("code_arm_required", "disarm_after_siren")),
    ],
  },
  rooms: {
    title: "Rooms and areas",
    symbol: "home",
    paths: alarm("areas", "zones"),
    build: (context) => [rooms(context), areasCard(context)],
  },
  movers: {
    title: "Pets and vacuums",
    symbol: "pet",
    lead: "What moves about the house and is no intruder.",
    paths: alarm("pets", "movers"),
    build: (context) => [
      switches(context, ["alarm", "pets"]),
      petRoomsCard(context),
      section(
        context,
        ["alarm", "movers"],
        undefined,
        "Motion is ignored while one is active. Doors still count.",
      ),
      unused(context, "vacuums", ["alarm", "movers"], "vacuum"),
    ],
  },
  sirens: {
    title: "Sirens and chimes",
    symbol: "siren",
    paths: alarm("sirens", "chimes"),
    build: (context) => [
      section(context, ["alarm", "sirens"], "Sirens", "They sound for a confirmed alarm."),
      unused(context, "sirens", ["alarm", "sirens"], "siren"),
      section(context, ["alarm", "chimes"]),
    ],
  },
  notifications: {
    title: "Notifications",
    symbol: "bell",
    lead: "Who is told of an alarm: a phone with the Home Assistant app, or ntfy, Pushover and others through Apprise.",
    paths: alarm("notify"),
    build: (context) => [
      section(context, ["alarm", "notify"], "", ""),
      unused(context, "phones", ["alarm", "notify"], "phone"),
    ],
  },
  users: { title: "Users and codes", symbol: "person", build: usersPage },
  keypads: {
    title: "Keypads and NFC",
    symbol: "keypad",
    paths: alarm("keypads", "buttons"),
    build: (context) => [
      section(context, ["alarm", "keypads"], undefined, "Zigbee keypads that are paired with Zigbee2MQTT."),
      unused(context, "keypads", ["alarm", "keypads"], "keypad"),
      section(context, ["alarm", "buttons"], undefined, "They arm, disarm or call for help, with no code."),
    ],
  },
  tags: {
    title: "Bluetooth tags",
    symbol: "tag",
    lead: "Tags that residents carry. The alarm notices when somebody else carries one.",
    paths: [["tags"], ["scanners"]],
    build: (context) => [
      section(context, ["tags"], "", ""),
      html(
        "details",
        { class: "more" },
        html("summary", {}, "Scanners that are not on their usual topics"),
        section(context, ["scanners"]),
      ),
    ],
  },
  "floor-plan": {
    title: "Floor plan",
    symbol: "plan",
    lead: "Drag on the grid to draw a room. Drag a room, a corner or a sensor to move it.",
    paths: [["walks", "floor_plan"]],
    build: planPage,
  },
  trial: {
    title: "Trial and Alarmo",
    symbol: "move",
    lead: "Try Wavewarden beside your present alarm before you switch.",
    paths: alarm("trial"),
    build: (context) => [trialCard(context), alarmoCard(context)],
  },
  "check-up": {
    title: "Check-up",
    symbol: "pulse",
    lead: "What keeps the alarm from doing its job, and how to fix it.",
    build: doctorPage,
  },
  backup: {
    title: "Backup",
    symbol: "box",
    lead: "Settings, users, incidents and all that was learnt, in one file.",
    build: () => [backupCard(), restoreCard()],
  },
  more: {
    title: "More",
    symbol: "sliders",
    lead: "Rarely needed. The broker, Home Assistant's address and this console are set in wavewarden.yaml.",
    build: more,
  },
};

/** The buttons of one entry in a list. Only what is saved can be tried. */
export function actionsFor({ draft }, path) {
  const saved = draft.get(path, draft.saved);
  if (!saved || JSON.stringify(saved) !== JSON.stringify(draft.get(path))) return null;
  if (path.at(-2) === "sirens")
    return testButton("Sound for 3 s", "test-siren", { siren: saved.entity ?? saved.device ?? saved.topic });
  if (path.at(-2) === "notify")
    return testButton("Send a test", "test-notification", { recipient: path.at(-1) });
  const link = encodeURIComponent(path[1]);
  return (
    path[0] === "links" && [
      saved.key && button("Flash it again", go(`flash/${link}`)),
      button("Help me place it", go(`place/${link}`)),
    ]
  );
}
