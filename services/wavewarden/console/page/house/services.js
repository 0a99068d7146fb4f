// How each service is doing.

import { chip, fill, find, html, note } from "../dom.js";
import { capital, serviceName, upper } from "../words.js";

function serviceRow({ service, instances, down, problems, rate, lag }) {
  const running = problems.length ? ["Trouble", "warn"] : ["Up", "good"];
  const missing = down ? ["Down", "bad"] : ["Waiting", "unknown"];
  const figures = [
    instances > 1 && `${instances} instances`,
    `${Math.round(rate)} msg/s`,
    `lag ${Math.round(1000 * lag)} ms`,
  ];
  return html(
    "li",
    {},
    html(
      "div",
      { class: "text" },
      upper(serviceName(service)),
      note("p", service),
      problems.map((problem) => html("p", { class: "problem" }, capital(problem))),
    ),
    html("span", { class: "note figure" }, instances && figures.filter(Boolean).join(" · ")),
    chip(...(instances ? running : missing)),
  );
}

export function showServices(feed) {
  feed.show(["services"], (services) => {
    const instead = services ? "The configuration needs no service." : "Not known.";
    fill(find("#services ul"), services?.length ? services.map(serviceRow) : note("li", instead));
  });
}
