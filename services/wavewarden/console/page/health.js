// Whether the page is live, and how each service is doing.

import { chip, fill, find, html, note, say } from "./dom.js";
import { capital } from "./words.js";

/** The chip's text and tone, and what to say across the page. */
function condition(news, services) {
  if (!news) return ["Disconnected", "bad", "This page has lost the console, so nothing here is live."];
  const problems = news.problems.map((problem) => `${capital(problem)}.`).join(" ");
  if (!news.broker)
    return ["No broker", "bad", `The console has no broker, so nothing here is live. ${problems}`];
  const down = services.filter((it) => !it.instances).map((it) => it.service);
  if (down.length) return ["Incomplete", "warn", `No word from ${down.join(", ")}. ${problems}`];
  return ["Live", "good", problems];
}

/** A bar across the page, or none for an empty message. */
export function showOutage(message, tone) {
  const outage = find("#outage");
  say(outage, message, tone);
  outage.hidden = !message;
}

export function showConnection(feed) {
  const banner = find("#banner");
  feed.tick(() => {
    const [word, tone, message] = condition(feed.news, feed.state("services") ?? []);
    say(find("#connection"), word, tone);
    showOutage(message, tone === "good" ? "warn" : tone);
    if (feed.news) say(banner, feed.news.banner);
    banner.hidden = !banner.textContent;
  });
}

function serviceRow({ service, instances, problems, rate, lag }) {
  const [word, tone] = !instances ? ["Down", "bad"] : problems.length ? ["Trouble", "warn"] : ["Up", "good"];
  const figures = [
    instances > 1 && `${instances} instances`,
    `${Math.round(rate)} msg/s`,
    `lag ${Math.round(1000 * lag)} ms`,
  ];
  return html(
    "li",
    {},
    html("span", { class: "name" }, service),
    note("span", instances && figures.filter(Boolean).join(" · ")),
    chip(word, tone),
    problems.map((problem) => html("p", { class: "problem" }, capital(problem))),
  );
}

export function showServices(feed) {
  feed.show(["services"], (services) => {
    const instead = services ? "The configuration needs no service." : "Not known.";
    fill(find("#services ul"), services?.length ? services.map(serviceRow) : note("li", instead));
  });
}
