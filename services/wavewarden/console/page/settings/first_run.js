// First run: from what was found in the home to a tested, armed alarm. Nothing is saved before the code is set.

import { fill, html, say } from "../dom.js";
import { title } from "../words.js";
import { alarmoOffer } from "./alarmo.js";
import { armStep, testStep } from "./checks.js";
import {
  asName,
  button,
  card,
  checkbox,
  codeInput,
  field,
  form,
  line,
  newId,
  plural,
  report,
  select,
  sentence,
} from "./controls.js";
import { historyStep } from "./history.js";
import { choiceLabel, symbolOf } from "./labels.js";
import { restoreCard } from "./backup.js";
import { ask, read } from "./server.js";
import { trialInWords } from "./trial.js";

const SHORTEST_CODE = 4;
const KEYPADS =
  "They arm and disarm with your code. Zigbee2MQTT passes each code on in the clear, so whoever has a login for your MQTT broker can read it.";

function candidate(symbol, it, ...more) {
  const box = checkbox(it.chosen, (on) => (it.chosen = on));
  return html("div", { class: "candidate" }, html("label", {}, box, line(symbol, it.label, it.remark)), more);
}

function sensorsStep(run) {
  const { proposal, schema } = run;
  const kinds = schema.at(["sensors", "", "kind"]).enum.map((it) => [it, choiceLabel(it)]);
  const rooms = Map.groupBy(proposal.sensors, (it) => it.room ?? "");
  const roomList = html(
    "datalist",
    { id: newId() },
    [...rooms.keys()].filter(Boolean).map((value) => html("option", { value })),
  );
  const row = (it) => {
    const kind = select(kinds, it.settings.kind, (value) => (it.settings.kind = value), {
      "aria-label": `What ${it.label} senses`,
    });
    const room = html("input", {
      list: roomList.id,
      placeholder: "Room",
      maxlength: 60,
      "aria-label": `Room of ${it.label}`,
    });
    room.value = title(it.settings.zone ?? "");
    room.oninput = () => (it.settings.zone = asName(room.value) || undefined);
    return candidate(symbolOf(it.settings), it, kind, !it.room && room);
  };
  const none = "No door, window or motion sensor was found. Go on, and add sensors in the settings afterwards.";
  return {
    heading: proposal.sensors.length
      ? `Found ${plural(proposal.sensors.length, "sensor")} in your home`
      : "Welcome to Wavewarden",
    lead: proposal.sensors.length
      ? "Untick any that should not guard the house, such as one on the fridge or in the garden."
      : none,
    content: [
      proposal.notes.map((it) => html("p", { class: "notice", "data-tone": "warn" }, sentence(it))),
      proposal.has_alarmo && alarmoOffer(run),
      [...rooms].map(([room, its]) => card(room || "In no room", "", its.map(row))),
      !proposal.has_alarmo &&
        html(
          "details",
          { class: "more" },
          html("summary", {}, "Coming from Alarmo, or from another machine?"),
          alarmoOffer(run),
          restoreCard(),
        ),
      roomList,
    ],
  };
}

function householdStep({ proposal }) {
  const group = (key, symbol, heading, help, without) =>
    (proposal[key].length > 0 || without) &&
    card(
      heading,
      proposal[key].length ? help : without,
      proposal[key].map((it) => candidate(symbol, it)),
    );
  const toggle = (key, label, help) =>
    field(
      label,
      checkbox(proposal[key], (on) => (proposal[key] = on), { role: "switch" }),
      help,
    );
  return {
    heading: "Your household",
    lead: "Who lives here, and how the alarm gets your attention.",
    content: [
      card(
        "",
        "",
        toggle(
          "pets",
          "We have a pet that moves about the house",
          "Motion alone then never sounds the siren. Doors and windows still do.",
        ),
      ),
      group("people", "person", "People", "Their comings and goings tell when the house was empty."),
      group(
        "phones",
        "phone",
        "Phones",
        "They are told of every alarm.",
        "None has the Home Assistant app. Add another way to be told under Settings, Notifications.",
      ),
      group(
        "sirens",
        "siren",
        "Sirens",
        "They sound for a confirmed alarm.",
        "None was found. A plug or relay can be added under Settings, Sirens.",
      ),
      group("keypads", "keypad", "Keypads", KEYPADS),
      group(
        "vacuums",
        "vacuum",
        "Robot vacuums",
        "Motion is ignored while one is cleaning. Doors still count.",
      ),
      card("", "", toggle("trial", "Start with a trial week", trialInWords(proposal))),
    ],
  };
}

function codeStep(run) {
  const name = html("input", { required: "", maxlength: 64, autocomplete: "given-name" });
  name.value = run.home.user ?? run.proposal.people.find((it) => it.chosen)?.label ?? "";
  const [code, again] = [0, 1].map(() => codeInput({ minlength: SHORTEST_CODE, inputmode: "numeric" }));
  const save = async () => {
    if (!run.home.has_users && code.value !== again.value) return { refused: "the two codes differ" };
    run.code = code.value;
    return ask("first-run", { proposal: run.proposal, name: name.value, code: code.value });
  };
  if (run.home.has_users)
    return {
      heading: "Enter your code",
      lead: "This house has users already.",
      content: card("", "", field("Code", code)),
      onward: "Save and test",
      save,
    };
  return {
    heading: "Choose your code",
    lead: "It disarms the alarm and unlocks these settings. More users can be added later.",
    content: card(
      "",
      "",
      field("Your name", name),
      field("Code", code, "At least four digits. Six are much harder to guess."),
      field("Code again", again),
    ),
    onward: "Save and test",
    save,
  };
}

const STEPS = [
  ["Sensors", sensorsStep],
  ["Household", householdStep],
  ["History", historyStep],
  ["Code", codeStep],
  ["Test", testStep],
  ["Arm", armStep],
];
const SAVED_FROM = 4; // the step from which there is no way back

/** `run` has the schema, the feed and `finish`, and gains the proposal and the code. */
export async function showFirstRun(element, run) {
  element.classList.add("first-run");
  fill(
    element,
    card(
      "Looking around your home…",
      "Sensors, rooms and people come from Home Assistant and Zigbee2MQTT.",
      html("progress", { "aria-label": "Looking around" }),
    ),
  );
  const answer = await read("proposal");
  if (answer.refused)
    return fill(
      element,
      card(
        "Set-up cannot start",
        sentence(answer.refused),
        button("Try again", () => showFirstRun(element, run)),
      ),
    );
  run.proposal = answer.proposal;

  run.go = (index) => {
    const step = STEPS[index][1](run);
    const [output, heading] = [html("output"), html("h2", { tabindex: -1 }, step.heading)];
    const next = async () => {
      say(output, "");
      if (step.save && !report(output, await step.save())) return;
      if (index + 1 < STEPS.length) run.go(index + 1);
      else run.finish();
    };
    const back = index > 0 && index !== SAVED_FROM && button("Back", () => run.go(index - 1));
    const onward = form(
      next,
      html(
        "div",
        { class: "buttons" },
        output,
        back,
        html("button", { class: step.quiet ? "" : "primary" }, step.onward ?? "Next"),
      ),
    );
    Object.assign(onward, { className: "onward", id: newId() });
    const marks = STEPS.map(([name], at) =>
      html("li", at === index ? { "aria-current": "step" } : { class: at < index ? "done" : "" }, name),
    );
    const page = html("div", { class: "page" }, heading, html("p", { class: "lead" }, step.lead), step.content);
    if (step.save) for (const input of page.querySelectorAll("input")) input.setAttribute("form", onward.id);
    fill(element, html("ol", { class: "steps", "aria-label": "Steps" }, marks), page, onward);
    heading.focus({ preventScroll: true });
    scrollTo(0, 0);
  };
  run.go(0);
}
