// What every view shows: whether the page is live, and an alarm that needs an answer.

import { find, say } from "./dom.js";
import { statusOf } from "./status.js";
import { capital, listed, serviceName } from "./words.js";

/** The chip's text and tone, and what to say across the page. */
function condition(news, services) {
  if (!news) return ["Disconnected", "bad", "This page has lost the console, so nothing here is live."];
  const problems = news.problems.map((problem) => `${capital(problem)}.`).join(" ");
  if (!news.broker)
    return ["No broker", "bad", `The console has no broker, so nothing here is live. ${problems}`];
  const down = services.filter((it) => it.down).map((it) => serviceName(it.service));
  if (down.length) return ["Incomplete", "warn", `No word from ${listed(down)}. ${problems}`];
  if (services.some((it) => !it.instances)) return ["Listening", "unknown", problems];
  return ["Live", "good", problems];
}

/** A bar across the page, or none for an empty message. */
export function showOutage(message, tone) {
  const outage = find("#outage");
  say(outage, message, tone);
  outage.hidden = !message;
}

export function showConnection(feed, home) {
  const banner = find("#banner");
  banner.hidden = !home.banner;
  feed.tick(() => {
    const [word, tone, message] = condition(feed.news, feed.state("services") ?? []);
    say(find("#connection"), word, tone);
    showOutage(message, tone === "bad" ? "bad" : "warn");
    if (feed.news) say(banner, feed.news.banner);
  });
}

/** The tab's title, and a bar that leads from any other view to the panel. */
export function showAlarmBar(feed) {
  const bar = find("#alarm-bar");
  feed.show(["alarm/detail", "services"], (panel, services) => {
    const { headline, tone, urgent } = statusOf(panel, services);
    document.title = `${headline} · Wavewarden`;
    say(bar, `${headline}. Go to the panel`, tone);
    bar.hidden = !urgent && tone !== "bad";
  });
}
