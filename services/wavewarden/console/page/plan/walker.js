// What is live on the floor plan: the sensors, the present walk, and who it seems to be.

import { chip, fill, find, html } from "../dom.js";
import { capital, percent, sourceId, title } from "../words.js";

function verdictOf(walker) {
  if (!walker || walker.walking === null) return ["No data", "unknown"];
  if (walker.stranger) return ["Stranger", "bad"];
  if (!walker.walking) return ["No walk", "active"];
  if (!walker.person) return ["Someone", "warn"];
  return [`Looks like ${walker.person}, ${percent(walker.confidence)}`, "active"]; // a guess is no all-clear
}

function supervision(pair) {
  if (!pair) return chip("No data on supervision", "unknown");
  const places = `Carer: ${title(pair.carer ?? "not known")}. Child: ${title(pair.child ?? "not known")}.`;
  return [pair.apart && chip("Apart", "bad"), pair.situation && chip(pair.situation, "active"), places];
}

const conditionOf = (link) => ({ true: "active", false: "clear" })[link?.motion];

export function showWalker(feed, plan, home) {
  feed.show(["alarm/sources", ...home.links.map((link) => `link/${link}/motion`)], (panel, ...links) => {
    const sensors = panel?.sources.map((it) => [it.source, it.state]) ?? [];
    plan.showConditions(
      new Map([...sensors, ...home.links.map((it, at) => [sourceId.of("link", it), conditionOf(links[at])])]),
    );
  });
  if (!home.walks) return;

  const traced = (id) => (sourceId.parse(id).family === "sensor" ? sourceId.parse(id).name : id);
  const places = new Map(home.plan.markers.map(({ source, at }) => [traced(source), at]));
  feed.show(["walker/trace"], (trace) => {
    const points = trace?.points.map((it) => ({
      ...it,
      at: it.x === null ? places.get(it.sensor) : [it.x, it.y],
    }));
    plan.showLive(points?.filter((point) => point.at) ?? []);
  });
  feed.show(["walker/state", "walker/learning", "walker/situation"], (walker, learning, pair) => {
    const guests = learning?.guest_mode && chip("Guest mode", "warn");
    const verdict = html("p", {}, chip(...verdictOf(walker)), guests, capital(walker?.reason ?? ""));
    fill(find("#walker"), verdict, home.supervision && html("p", {}, supervision(pair)));
  });
}
