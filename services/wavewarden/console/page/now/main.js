// What matters now: the panels, what to know, the floor plan and the latest incident.

import { find, html, note } from "../dom.js";
import { IncidentList, markOutdated } from "../history/incidents.js";
import { Plan, showLegend } from "../plan/plan.js";
import { title } from "../words.js";
import { showAttention } from "./attention.js";
import { showPanel } from "./panel.js";
import { showWalker } from "./walker.js";

function showPanels(feed, { modes, areas }) {
  showPanel(feed, find("#panel"), modes);
  for (const area of areas) {
    const section = html("section", { class: "card", "data-area": area, "aria-label": title(area) });
    find("#areas").append(section);
    showPanel(feed, section, modes, area);
  }
}

/** An incident that is still open comes before a later one that has ended in another area. */
function showLatest(feed, home) {
  const list = new IncidentList(find("#latest .incidents"), feed, home);
  markOutdated(feed, find("#latest .heading .chips"));
  feed.show(["alarm/incidents"], (latest) => {
    const open = latest?.incidents.filter((it) => !it.ended);
    list.show(open?.length ? open : latest?.incidents.slice(0, 1), latest ? "None on record." : "Not known.");
  });
}

export function mountNow(element, { feed, home }) {
  const drawn = home.plan.markers.length + home.plan.rooms.length > 0;
  for (const part of ["#panel", "#latest"]) find(part).hidden = !home.alarm;
  find("#areas").hidden = !home.areas.length;
  find("#plan").hidden = !drawn;
  if (home.alarm) {
    showPanels(feed, home);
    showAttention(feed);
    showLatest(feed, home);
  }
  if (drawn) {
    showLegend(find("#plan .legend"), home);
    showWalker(feed, new Plan(find("#plan svg"), home.plan), home);
  } else if (!home.alarm) {
    const link = html("a", { href: "#settings" }, "Open the settings");
    element.append(html("section", { class: "card" }, note("p", ["There is no alarm yet. ", link])));
  }
}
