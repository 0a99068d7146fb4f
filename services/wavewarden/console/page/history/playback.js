// An incident played back on the floor plan, a step at a time.

import { openDialog } from "../controls.js";
import { button, chip, fill, html, svg } from "../dom.js";
import { Plan } from "../plan/plan.js";
import { day, sourceId, timeOfDay, title } from "../words.js";

const STEP_MS = 900;
const FADING = 0.8; // of a step's mark, for each later step

/** The intruder's track and the homecoming's, up to a step. */
function tracksOf(plan, steps, last) {
  const points = steps.slice(0, last + 1).map((step, index) => ({
    at: plan.marker(step.source)?.at ?? plan.layout.markers.find((it) => it.zone === step.zone)?.at,
    strength: FADING ** (last - index),
    label: String(index + 1),
    ink: step.homecoming ? 0 : "alarm",
    homecoming: step.homecoming,
  }));
  return [false, true].map((home) => points.filter((it) => it.at && it.homecoming === home));
}

function captionOf({ steps, sirens, trial }, index) {
  const { time, zone, source, homecoming } = steps[index];
  const sounding = sirens?.some(({ started, ended }) => started <= time && time < (ended ?? Infinity));
  return [
    html(
      "p",
      {},
      html("b", {}, `${index + 1} of ${steps.length}: ${title(zone)}`),
      ` · ${sourceId.parse(source).family === "link" ? "Wi-Fi motion" : title(source)}`,
    ),
    html(
      "p",
      {},
      homecoming && chip("Homecoming", "active"),
      sounding && chip(trial ? "Siren would be on" : "Siren on", "bad"),
      `${day(time)}, ${timeOfDay(time)}`,
    ),
  ];
}

export function playBack(incident, layout) {
  const { steps } = incident;
  const plan = new Plan(svg("svg", { class: "plan muted", role: "img", "aria-label": "Floor plan" }), layout);
  const slider = html("input", {
    type: "range",
    min: 0,
    max: steps.length - 1,
    value: 0,
    "aria-label": "Step",
  });
  const caption = html("div", { class: "caption", "aria-live": "polite" });
  let timer = null;

  function show(index) {
    slider.value = index;
    slider.ariaValueText = `${index + 1}: ${title(steps[index].zone)}`;
    plan.showTracks(tracksOf(plan, steps, index));
    fill(caption, captionOf(incident, index));
    if (index === steps.length - 1) pause();
  }

  function pause() {
    clearInterval(timer);
    timer = null;
  }

  function play() {
    timer ??= setInterval(() => show(slider.valueAsNumber + 1), STEP_MS);
    show(slider.value === slider.max ? 0 : slider.valueAsNumber);
  }

  slider.oninput = () => {
    pause();
    show(slider.valueAsNumber);
  };
  const controls = html(
    "div",
    { class: "controls" },
    // Two buttons, since one for both would turn into Play under the finger as the last step comes.
    button("Play", play, { class: "primary" }),
    button("Pause", pause),
    button("Close", () => dialog.close()),
    slider,
  );
  const dialog = openDialog(`Playback of ${day(incident.started)}`, controls, plan.element, caption);
  dialog.classList.add("wide", "playback");
  dialog.addEventListener("close", pause);
  play();
}
