// The house: its sensors, links, tags and services, and teaching it who walks how.

import { find } from "../dom.js";
import { showLinks } from "./links.js";
import { showSensors } from "./sensors.js";
import { showServices } from "./services.js";
import { showTags } from "./tags.js";
import { showTeaching } from "./teaching.js";

export function mountHouse(element, { feed, home }) {
  const sensors = home.plan.markers.filter((it) => it.kind !== "link");
  const parts = [
    ["#sensors", sensors.length, () => showSensors(feed, sensors)],
    ["#teaching", home.walks, () => showTeaching(feed, home)],
    ["#links", home.links.length, () => showLinks(feed, home.links)],
    ["#tags", home.tags.length, () => showTags(feed, home.tags)],
    ["#services", true, () => showServices(feed)],
  ];
  if (!home.links.length && !home.tags.length) find("#services").before(find("#teaching")); // to level the columns
  for (const [selector, wanted, show] of parts) {
    find(selector, element).hidden = !wanted;
    if (wanted) show();
  }
}
