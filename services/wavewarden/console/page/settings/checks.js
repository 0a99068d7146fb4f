// Trying the siren, the phone and each sensor, and arming for the first time.

import { chip, fill, html, refill, say } from "../dom.js";
import { title } from "../words.js";
import { button, buttons, card, empty, line, primary, report, sentence, withCode } from "./controls.js";
import { icon } from "./icons.js";
import { symbolOf } from "./labels.js";
import { ask } from "./server.js";

const HAZARDS = ["smoke", "gas", "water"];
const PROMPTS = { door: "Open it", window: "Open it", tamper: "Open its case", vibration: "Knock beside it" };

/** A button for a test of the sirens or notifications, and the place for its result. */
export function testButton(label, call, body, attributes = {}) {
  const output = html("output");
  const test = async () => {
    say(output, "Testing…", "unknown");
    const answer = await ask(call, body);
    report(output, answer, sentence(answer.detail ?? ""));
  };
  return [output, button(label, test, attributes)];
}

/** Send a command to the panel, with the code that is known or else one that is asked for. */
function command(context, heading, request) {
  const send = async (code) => {
    const answer = await context.feed.ask("alarm", { ...request, code });
    return answer.status === "refused" ? { refused: answer.detail, reason: answer.reason } : {};
  };
  return context.code ? send(context.code) : withCode(heading, "OK", send);
}

/** The router's walk test, which tells whether a link saw enough motion for an alarm. */
export function walkTest(context, heading, help, concerns) {
  const [list, output] = [html("div"), html("output")];
  const running = () => context.feed.state("alarm/detail")?.walk_test;
  const toggle = button("", async () => {
    const answer = await command(context, "Walk test", {
      action: running() ? "STOP_WALK_TEST" : "START_WALK_TEST",
    });
    if (answer) report(output, answer);
  });
  const verdicts = {
    seen: ["Saw you", "good"],
    glimpsed: ["Too briefly for an alarm", "warn"],
    missed: ["Has not seen you", "unknown"],
  };
  context.live(list, () => {
    say(toggle, running() ? "End the walk test" : "Start a walk test");
    const sources =
      context.feed.state("alarm/sources")?.sources.filter((it) => concerns(it) && it.walk_test) ?? [];
    refill(
      list,
      sources.map((it) => line("wifi", title(it.source), "", chip(...verdicts[it.walk_test]))),
    );
  });
  return card(heading, help, list, buttons(output, toggle));
}

/** The router's walk test keeps the results, so the phone may go dark on the way through the house. */
function sensorChecks(run) {
  const [list, output] = [html("div"), html("output")];
  const labels = new Map(run.proposal.sensors.map((it) => [`sensor:${it.name}`, it.label]));
  const verdict = (it) => {
    if (it.state === "unavailable") return ["Unavailable", "bad"];
    if (HAZARDS.includes(it.kind))
      return it.state === "unknown" ? ["Not heard yet", "unknown"] : ["Ready", "good"];
    return (
      { seen: ["Works", "good"], glimpsed: ["Keep moving", "active"] }[it.walk_test] ?? [
        PROMPTS[it.kind] ?? "Walk past it",
        "unknown",
      ]
    );
  };
  const row = (it) =>
    line(symbolOf(it), labels.get(it.source) ?? title(it.source), title(it.zone ?? ""), chip(...verdict(it)));
  let started = false;
  run.live(list, () => {
    const [panel, all] = ["alarm/detail", "alarm/sources"].map((it) => run.feed.state(it));
    if (panel && !started && !panel.walk_test)
      command(run, "", { action: "START_WALK_TEST" }).then((it) => report(output, it));
    started ||= Boolean(panel);
    const sensors = all?.sources.filter((it) => it.source.startsWith("sensor:")) ?? [];
    const testing =
      sensors.some((it) => it.walk_test) ||
      sensors.every((it) => HAZARDS.includes(it.kind)) ||
      output.textContent;
    refill(list, all && testing ? sensors.map(row) : empty("The alarm is starting…"));
  });
  return card(
    "Sensors",
    "Go through the house. Smoke, gas and water sensors are live already, so leave them be.",
    list,
    output,
  );
}

export function testStep(run) {
  const chosen = (kind) => run.proposal[kind].filter((it) => it.chosen);
  const output = (symbol, it, label, call, body) => {
    const [result, test] = testButton(label, call, body, { "aria-label": `${label}: ${it.label}` });
    return line(symbol, it.label, result, test);
  };
  const outputs = [
    ...chosen("sirens").map((it) =>
      output("siren", it, "Sound it", "test-siren", { siren: it.settings.entity ?? it.settings.device }),
    ),
    ...chosen("phones").map((it) =>
      output("phone", it, "Send a test", "test-notification", { recipient: it.name }),
    ),
  ];
  const nobody = "Nobody would hear of an alarm yet. Add a siren or a way to be told in the settings.";
  return {
    heading: "Try it out",
    lead: "Your settings are saved. Now see that everything works.",
    // A walk test that cannot be ended now ends by itself, so it keeps nobody from going on.
    save: async () => (
      run.feed.state("alarm/detail")?.walk_test && (await command(run, "", { action: "STOP_WALK_TEST" })),
      {}
    ),
    content: [
      outputs.length
        ? card("Sirens and phones", "A siren sounds for three seconds.", outputs)
        : html("p", { class: "notice", "data-tone": "warn" }, nobody),
      chosen("sensors").length > 0 && sensorChecks(run),
    ],
  };
}

export function armStep(run) {
  const [finale, output] = [html("section", { class: "card finale", "data-tone": "good" }), html("output")];
  const arm = (anyway) => async () => {
    const answer = await command(run, "Arm", { action: "ARM_AWAY", bypass_open_sensors: anyway });
    if (report(output, answer)) run.finish();
    else if (answer.reason === "not_ready")
      fill(actions, primary("Arm away", arm(false)), button("Arm anyway", arm(true)));
  };
  const actions = buttons(primary("Arm away", arm(false)));
  const [heading, text] = run.proposal.trial
    ? [
        "The trial week has begun",
        "Carry on as you do now. Nothing sounds, and Settings, Trial and Alarmo shows what would have happened.",
      ]
    : [
        "Your alarm is ready",
        "Arm it when you leave. Your code disarms it, here or from the notification on your phone.",
      ];
  return {
    heading: "All set",
    lead: "",
    content: fill(
      finale,
      icon("shield"),
      html("h3", {}, heading),
      html("p", { class: "lead" }, text),
      !run.proposal.trial && actions,
      output,
    ),
    onward: run.proposal.trial ? "Finish" : "Finish without arming",
    quiet: !run.proposal.trial,
  };
}
