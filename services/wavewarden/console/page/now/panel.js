// One panel, the master's or an area's. Each action has a button of its own, which never moves.

import { sendWithCode, sendWithoutCode } from "../commands.js";
import { confirm, toast } from "../controls.js";
import { button, chip, fill, find, html, icon, refill, say } from "../dom.js";
import { isAlarmed, statusOf } from "../status.js";
import { listed, title } from "../words.js";

const SHIELD = "M12 3 4.5 6v5.5c0 4.5 3.2 8 7.5 9.5 4.3-1.5 7.5-5 7.5-9.5V6z";
const MARKS = {
  unknown: "M10 10a2 2 0 1 1 2.8 1.8c-.5.3-.8.7-.8 1.2M12 16v.1",
  active: "M9 12h6",
  good: "m8.8 12 2.3 2.3 4.2-4.5",
  warn: "M12 8v4l2.5 1.5",
  bad: "M12 8v4.5M12 16v.1",
};

function delayWords({ state, after_delay: next, last_alarm: last }) {
  if (state === "arming") return "Armed in";
  if (state === "pending") return "Alarm in";
  if (last?.hazard) return "Siren time ends in";
  return next === "disarmed" ? "Disarms in" : "Re-arms in";
}

/** The text and tone of each chip. */
function remarks(panel, now) {
  const left = (until) => `${Math.max(0, Math.ceil(until - now))} s`;
  const { last_alarm: last, state } = panel;
  const intruder = state === "triggered" ? !last?.hazard : last && !last.hazard;
  const unverified = (state.startsWith("armed") && panel.readiness[panel.mode]?.unverified) || [];
  return [
    panel.locked_until > now && [`Locked for ${left(panel.locked_until)}`, "bad"],
    intruder && ((last ?? panel).confirmed ? ["Confirmed", "bad"] : ["Unconfirmed", "warn"]),
    panel.siren && ["Siren on", "bad"],
    last && state.startsWith("armed") && [`Still ${title(state).toLowerCase()}`, "active"],
    panel.delay_ends && [`${delayWords(panel)} ${left(panel.delay_ends)}`, "warn"],
    panel.walk_test && ["Walk test", "active"],
    panel.bypassed.length && [`${panel.bypassed.length} bypassed`, "warn"],
    unverified.length && [`${unverified.length} unverified`, "warn"],
  ].filter(Boolean);
}

/** What stands below a button's name, its tone, and whether the button has anything to do. */
function offer(panel, mode) {
  if (!panel) return ["", "unknown", false];
  if (!mode) return ["", "unknown", panel.state !== "disarmed" || isAlarmed(panel)];
  if (panel.mode === mode && panel.state !== "armed_custom_bypass") return ["Current", "active", false];
  if (["pending", "triggered"].includes(panel.state)) return ["Disarm first", "unknown", false];
  const { blocking = [], unverified = [] } = panel.readiness[mode] ?? {};
  if (blocking.length) return [`${blocking.length} in the way`, "warn", true];
  if (panel.not_ready[mode]) return ["Not ready", "warn", true];
  if (unverified.length) return [`${unverified.length} unverified`, "warn", true];
  return isAlarmed(panel) ? ["", "unknown", true] : ["Ready", "good", true];
}

const place = (area) => (area ? `${title(area)}: ` : "");

function disarm(feed, area, current) {
  const news = () => {
    const panel = current();
    return panel && !offer(panel)[2] ? `It is disarmed now${panel.user ? `, by ${panel.user}` : ""}.` : "";
  };
  return sendWithCode(
    feed,
    { action: "DISARM", area },
    { title: `${place(area)}Disarm`, action: "Disarm" },
    news,
  );
}

/** Only the sensors that the dialog names are bypassed, unless shut meanwhile. One that opens gets a refusal. */
async function arm(feed, area, mode, panel) {
  const { blocking = [], unverified = [] } = panel.readiness[mode] ?? {};
  const command = { action: `ARM_${mode.toUpperCase()}`, area, bypass_if_blocking: blocking };
  const text = [
    blocking.length &&
      `In the way: ${listed(blocking.map(title))}. If you arm anyway, each is left out until it is closed and works.`,
    unverified.length && `Not verified: ${listed(unverified.map(title))}.`,
  ]
    .filter(Boolean)
    .join(" ");
  const wording = {
    title: `${place(area)}Arm ${mode}`,
    text,
    action: blocking.length ? "Arm anyway" : `Arm ${mode}`,
  };
  if (panel.code_arm_required || panel.state !== "disarmed") await sendWithCode(feed, command, wording);
  else if (!text || (await confirm(wording))) await sendWithoutCode(feed, command);
}

/** `area` is null for the master. */
export function showPanel(feed, section, modes, area = null) {
  const key = area ? `alarm/${area}/detail` : "alarm/detail";
  const current = () => feed.state(key);
  const emblem = html("div", { class: "emblem" });
  const headline = html(area ? "h3" : "h2", { class: "headline", "aria-live": area ? "off" : "assertive" });
  const [cause, chips] = [html("p", { class: "cause" }), html("div", { class: "chips" })];

  let busy = false; // so that a double tap sends one command
  const press = (mode) => async () => {
    if (busy || !offer(current(), mode)[2]) return;
    busy = true;
    await (mode ? arm(feed, area, mode, current()) : disarm(feed, area, current)).finally(
      () => (busy = false),
    );
  };
  const buttons = [null, ...modes].map((mode) => {
    const label = [mode ? `Arm ${mode}` : "Disarm", " ", html("small")];
    return { mode, element: button(label, press(mode)) };
  });
  section.classList.add("panel");
  fill(
    section,
    html("div", { class: "status" }, emblem, html("div", { class: "summary" }, headline, cause)),
    html(
      "div",
      { class: "actions" },
      buttons.map((it) => it.element),
    ),
    chips,
  );

  let before;
  feed.show([key, "alarm/detail", "services"], (panel, master, services) => {
    const status = statusOf(panel, services);
    // An alarm in one area is no time for a green all-clear in another.
    const alarmed = isAlarmed(master) || master?.hazards.length;
    const muted = (tone) => (tone === "good" && alarmed ? "active" : tone);
    Object.assign(section.dataset, { tone: muted(status.tone), urgent: status.urgent });
    refill(emblem, icon(`${SHIELD}M0 0${MARKS[status.tone]}`));
    say(headline, place(area) + status.headline);
    say(cause, status.cause.trim());
    for (const { mode, element } of buttons) {
      const [words, tone, useful] = offer(panel, mode);
      say(find("small", element), words, muted(tone));
      element.ariaDisabled = String(!useful); // a disabled button would lose the focus
      element.classList.toggle("primary", useful && !mode);
    }
    const now = JSON.stringify([panel?.state, panel?.not_ready]);
    if (now !== before && find("#toast").dataset.tone === "bad") toast(""); // the refusal is out of date
    before = now;
  });
  feed.tick(() => refill(chips, current() && remarks(current(), feed.news.time).map((it) => chip(...it))));
}
