// Adding a Wi-Fi sensor: its ESPHome YAML, its first packets, and finding a good place for it.

import { fill, html, note, say } from "../dom.js";
import { WATERFALL_SIZE, drawWaterfall } from "../house/waterfall.js";
import { title } from "../words.js";
import { walkTest } from "./checks.js";
import { button, buttons, card, field, form, report, select, sentence, suggest, withCode } from "./controls.js";
import { ask } from "./server.js";
import { zones } from "./suggestions.js";

function yamlCard(yaml) {
  const [text, output] = [html("pre", { tabindex: 0 }, yaml), html("output")];
  // Browsers keep their clipboard interface from pages on plain http, which most homes use.
  const copy = () => {
    getSelection().selectAllChildren(text);
    report(output, document.execCommand("copy") ? {} : { refused: "copy the marked text by hand" }, "Copied.");
  };
  const help =
    "In ESPHome's Device Builder, make a new device, replace its YAML with this, and install it. It holds the sensor's key.";
  return card("1. Flash the board", help, text, buttons(output, button("Copy", copy)));
}

export function liveCards(context, link) {
  const { feed } = context;
  const [arrival, verdict] = [html("output"), html("span", { class: "chip" })];
  const canvas = html("canvas", {
    ...WATERFALL_SIZE,
    class: "waterfall",
    role: "img",
    "aria-label": "Live signal",
  });
  const trail = `window/${link}`;
  feed.want(() => (canvas.checkVisibility() ? [trail] : []));
  context.live(canvas, () => {
    const [health, motion] = ["health", "motion"].map((it) => feed.state(`link/${link}/${it}`));
    const signal = health?.sensor?.signal ? `, with a signal of ${health.sensor.signal} dBm` : "";
    if (health?.rate > 0)
      say(arrival, `It is sending ${Math.round(health.rate)} packets a second${signal}.`, "good");
    else
      say(
        arrival,
        health?.problem ? `Waiting. ${sentence(health.problem)}` : "Waiting for its first packets…",
        "unknown",
      );
    say(
      verdict,
      ...(motion?.motion === true
        ? ["Motion", "warn"]
        : motion?.motion === false
          ? ["Quiet", "good"]
          : ["No data", "unknown"]),
    );
    drawWaterfall(canvas, feed.trail(trail));
  });
  const placing =
    "Put it at waist height, so that the line from it to your Wi-Fi router crosses the room. A still room gives a calm picture, and walking makes it ripple.";
  return [
    card("2. Plug it in", "", arrival),
    card("3. Find its place", placing, canvas, buttons(note("span", "The last 30 seconds"), verdict)),
    Object.hasOwn(context.draft.saved, "alarm") &&
      walkTest(
        context,
        "4. Walk through the room",
        "If it misses you, move the board and walk again.",
        (it) => it.source === `link:${link}`,
      ),
  ];
}

/** With a link's name, it shows the YAML of a board that is set up already. */
export function wifiSensorPage(context, link) {
  const element = html("div", { class: "page" });
  const room = html("input", { required: "", maxlength: 60 });
  const chip = select(Object.entries(context.home.chips), Object.keys(context.home.chips)[0]);
  const host = html("input", { required: "", value: location.hostname, autocapitalize: "none" });
  const repository = html("input", { type: "url", placeholder: "https://github.com/…" });
  const output = html("output");
  const board = () => ({ chip: chip.value, host: host.value, repository: repository.value });
  const again = async () => {
    const show = (code) => ask("wifi-sensor-yaml", { ...board(), name: link, code });
    const answer = await withCode(`Show the YAML of ${title(link)}?`, "Show", show);
    if (answer) fill(element, yamlCard(answer.yaml), liveCards(context, link));
  };
  const add = async () => {
    const plan = await ask("wifi-sensor", { ...board(), room: room.value });
    if (!report(output, plan)) return;
    const save = (code) => ask("save", { edits: plan.edits, version: plan.version, code });
    const answer = await withCode(`Add the sensor for ${room.value}?`, "Add", save);
    if (!answer || !report(output, answer)) return;
    await context.reload({ edits: context.draft.edits });
    fill(element, yamlCard(plan.yaml), liveCards(context, plan.name));
  };
  const fields = [
    !link &&
      field(
        "Room",
        room,
        "The room that it is to watch.",
        suggest(room, () => zones(context).map((it) => [title(it), ""])),
      ),
    field("Chip", chip, "It is printed on the board's metal cover."),
    field(
      "This machine's address",
      host,
      "Its name or IP address in your home network. The board sends to it.",
    ),
    field(
      "Wavewarden's repository",
      repository,
      "The address that you installed it from. ESPHome fetches the firmware there. Without it, you copy a folder by hand.",
    ),
  ];
  const actions = buttons(output, html("button", { class: "primary" }, "Make its YAML…"));
  return fill(element, card("", "", form(link ? again : add, fields, actions)));
}
