// Signs in if that is needed, and starts the views that this home has a use for.

import { explain, post, signIn, signOut } from "./api.js";
import { find, say } from "./dom.js";
import { showDrawing } from "./drawing.js";
import { Feed, pause } from "./feed.js";
import { showConnection, showOutage, showServices } from "./health.js";
import { showActivity, showIncidents } from "./incidents.js";
import { showLinks } from "./links.js";
import { showPanel } from "./panel.js";
import { Plan } from "./plan.js";
import { showTags } from "./tags.js";
import { showWalker } from "./walker.js";

function askPassword() {
  const form = find("#sign-in");
  form.hidden = false;
  form.password.focus();
  say(find("#connection"), "Signed out");
  return new Promise((resolve) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      try {
        await signIn(form.password.value);
        form.hidden = true;
        resolve();
      } catch (error) {
        say(find("output", form), explain(error), "bad");
      }
      form.password.value = "";
    };
  });
}

async function enter() {
  for (;;) {
    try {
      return await post("home");
    } catch (error) {
      showOutage(error.status === 401 ? "" : explain(error), "bad");
      await (error.status === 401 ? askPassword() : pause(1000));
    }
  }
}

const home = await enter();
const feed = new Feed(home.run);
const sections = {
  "#panel": home.alarm,
  "#incidents": home.alarm,
  "#activity": home.alarm,
  "#links": home.links.length,
  "#tags": home.tags.length,
  "#plan": home.plan.markers.length + home.plan.rooms.length,
  "#sign-out": home.password,
  main: true,
};
for (const [selector, wanted] of Object.entries(sections)) find(selector).hidden = !wanted;
if (!home.tags.length) find("#tags").replaceWith(find("#services")); // to keep the columns level
find("#sign-out").onclick = () => signOut().finally(() => location.reload());

showConnection(feed);
showServices(feed);
showLinks(feed, home.links);
if (home.tags.length) showTags(feed, home.tags);
if (home.alarm) for (const show of [showPanel, showIncidents, showActivity]) show(feed);
if (sections["#plan"]) {
  const plan = new Plan(find("#plan svg"), home.plan);
  showWalker(feed, plan, home);
  showDrawing(feed, plan, home);
}

await feed.follow();
location.reload();
