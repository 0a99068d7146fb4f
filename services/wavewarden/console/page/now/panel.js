// The alarm panel: its state, and arming and disarming by code.

import { chip, fill, find, html, say } from "../dom.js";
import { capital, title } from "../words.js";

const SHIELD = "M12 3 4.5 6v5.5c0 4.5 3.2 8 7.5 9.5 4.3-1.5 7.5-5 7.5-9.5V6z";
const MARKS = {
  unknown: "M10 10a2 2 0 1 1 2.8 1.8c-.5.3-.8.7-.8 1.2M12 16v.1",
  active: "M9 12h6",
  good: "m8.8 12 2.3 2.3 4.2-4.5",
  warn: "M12 8v4l2.5 1.5",
  bad: "M12 8v4.5M12 16v.1",
};
const STATES = {
  disarmed: ["Disarmed", "active"],
  arming: ["Arming", "warn"],
  pending: ["Entry delay", "warn"],
  triggered: ["Alarm", "bad"],
};

const headline = (panel) =>
  panel ? (STATES[panel.state] ?? [title(panel.state), "good"]) : ["State unknown", "unknown"];

function explanation(panel) {
  if (!panel) return "This page cannot see the panel. Do not count on it being armed.";
  if (["pending", "triggered"].includes(panel.state)) return capital(panel.cause);
  if (panel.state !== "disarmed") return panel.user ? `Armed by ${panel.user}.` : "";
  return panel.ready ? "Ready to arm." : `Not ready: ${panel.not_ready[panel.modes[0]] ?? ""}`;
}

/** The text and tone of each chip. */
function remarks(panel, now) {
  const left = (until) => `${Math.max(0, Math.ceil(until - now))} s`;
  const delay = left(panel.delay_ends);
  const alarmed = panel.state === "triggered";
  return [
    alarmed && (panel.confirmed ? ["Confirmed", "bad"] : ["Unconfirmed", "warn"]),
    panel.siren && ["Siren on", "bad"],
    panel.delay_ends && [alarmed ? `Re-arms in ${delay}` : `${delay} left`, "warn"],
    panel.locked_until > now && [`Locked for ${left(panel.locked_until)}`, "bad"],
    panel.walk_test && ["Walk test", "active"],
    panel.bypassed.length && [`Bypassed: ${panel.bypassed.map(title).join(", ")}`, "warn"],
  ].filter(Boolean);
}

function offerActions(form, panel) {
  const arming = panel?.state === "disarmed";
  const actions = arming
    ? panel.modes.map((mode) => [`ARM_${mode.toUpperCase()}`, `Arm ${mode}`])
    : [["DISARM", "Disarm"]];
  const holder = find(".actions", form);
  // Unchanged buttons are left alone, or they would lose the focus.
  if (holder.textContent !== actions.map(([, label]) => label).join("")) {
    fill(
      holder,
      actions.map(([value, label], index) => html("button", { value, class: index ? "" : "primary" }, label)),
    );
  }
  form.code.hidden = arming && !panel.code_arm_required;
  form.bypass.parentElement.hidden = !arming || !Object.keys(panel.not_ready).length;
  find("fieldset", form).disabled = !panel;
}

async function send(feed, form, action) {
  const output = find("output", form);
  const bypass = form.bypass.checked && !form.bypass.parentElement.hidden;
  const command = { action, code: form.code.value || null, bypass_open_sensors: bypass };
  form.reset();
  say(output, "Sending…", "unknown");
  const answer = await feed.ask("alarm", command);
  say(output, answer.status === "done" ? "" : capital(answer.detail), "bad");
}

export function showPanel(feed) {
  const section = find("#panel");
  const form = find("form", section);
  form.onsubmit = (event) => {
    event.preventDefault();
    send(feed, form, event.submitter.value);
  };
  feed.show(["alarm/detail"], (panel) => {
    const [words, tone] = headline(panel);
    section.dataset.tone = tone;
    document.title = panel ? `${words} · Wavewarden` : "Wavewarden";
    find("path", section).setAttribute("d", `${SHIELD}M0 0${MARKS[tone]}`);
    say(find("h2", section), words);
    say(find(".cause", section), explanation(panel));
    fill(
      find(".troubles", section),
      panel?.troubles.map((it) => html("li", { class: "problem" }, capital(it.detail))),
    );
    offerActions(form, panel);
  });
  feed.tick(() => {
    const panel = feed.state("alarm/detail");
    fill(find(".chips", section), panel && remarks(panel, feed.news.time).map((remark) => chip(...remark)));
  });
}
