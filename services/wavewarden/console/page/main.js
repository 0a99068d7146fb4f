// Signs in if that is needed, and starts the feed and the views.

import { explain, post, signIn, signOut } from "./api.js";
import { find, say } from "./dom.js";
import { Feed, pause } from "./feed.js";
import { showAlarmBar, showConnection, showOutage } from "./health.js";
import { currentView, navigate } from "./navigation.js";

const RELOAD_MS = 15_000; // until a reload that has not happened is tried again
let reloadedAt = 0;
let hasSignedIn = false;

function askPassword() {
  const form = find("#sign-in");
  form.parentElement.hidden = false;
  form.password.focus();
  say(find("#connection"), "Signed out");
  return new Promise((resolve) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      try {
        await signIn(form.password.value);
        form.parentElement.hidden = hasSignedIn = true;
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

/** The page is built for one configuration. A new one waits while reloading would lose what was typed. */
function reloadIfOutdated() {
  const busy = currentView() === "settings" || find("dialog[open]");
  if (feed.outdated && !busy) reload();
}

/** Asking again at every poll would keep cancelling a reload that is slower than the polls. */
function reload() {
  if (Date.now() - reloadedAt < RELOAD_MS) return;
  reloadedAt = Date.now();
  location.reload();
}

const home = await enter();
const feed = new Feed(home);
find("#sign-out").hidden = !home.password;
find("#sign-out").onclick = () => signOut().finally(() => location.reload());
showConnection(feed, home);
if (home.alarm) showAlarmBar(feed);
feed.tick(reloadIfOutdated);
navigate({ home, feed });
if (hasSignedIn) find("main").focus({ preventScroll: true });
await feed.follow();
location.reload();
