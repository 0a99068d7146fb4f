// Each tag: where it is, whether its owner seems to carry it, and its mold.

import { find, html, row, say } from "../dom.js";
import { isAlarmed } from "../status.js";
import { sentence, percent, title } from "../words.js";
import { MoldChart } from "./mold.js";
import { showCards } from "./onscreen.js";

/** Only a tag that is carried, in a usual place and with no alarm on, is called usual. */
function verdictOf(state, alarmed) {
  if (state?.intruder) return ["Unusual carrier", "bad"];
  if (state?.present === false) return ["Away", "active"];
  if (!state?.present) return ["No data", "unknown"];
  const unusual = state.anomaly >= 1;
  if (state.still) return unusual ? ["Lying in an unusual place", "warn"] : ["Lying still", "active"];
  if (unusual) return ["Unusual place", "warn"];
  if (state.intruder === false) return alarmed ? ["At home", "active"] : ["As usual", "good"];
  return state.learning === "learning"
    ? [`Learning, ${percent(state.progress)}`, "active"]
    : ["No verdict", "unknown"];
}

function card(feed, tag) {
  const [verdict, facts, reason] = ["chip", "note", "note reason"].map((name) =>
    html("span", { class: name }),
  );
  const chart = new MoldChart();
  const heading = row("div", html("h3", {}, title(tag)), facts, verdict);
  const element = html("article", { "data-tag": tag }, heading, chart.element, reason);
  feed.show([`tag/${tag}/state`, "alarm/detail"], (state, panel) => {
    say(verdict, ...verdictOf(state, isAlarmed(panel)));
    element.dataset.tone = verdict.dataset.tone;
    const anomaly = Number.isFinite(state?.anomaly) && `anomaly ${state.anomaly.toFixed(1)}, threshold 1`;
    say(facts, [state?.owner, state?.room && title(state.room), anomaly].filter(Boolean).join(" · "));
    say(reason, isAlarmed(panel) && state?.intruder === false ? "" : sentence(state?.reason ?? ""));
  });
  const trail = `tuple/${tag}`;
  return {
    element,
    trails: [trail],
    draw: () => chart.draw(feed.state(`tag/${tag}/mold`), feed.trail(trail)),
  };
}

export function showTags(feed, tags) {
  const cards = tags.map((tag) => card(feed, tag));
  showCards(feed, find("#tags .list"), cards);
}
