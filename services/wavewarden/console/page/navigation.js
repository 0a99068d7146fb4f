// The four views. The address names one, as in `#history` or `#settings/floor-plan`.

import { find, html } from "./dom.js";

/** Each is loaded and built when it is first opened, so that the panel need not wait for the others. */
const VIEWS = {
  now: async (_, context) => (await import("./now/main.js")).mountNow(context),
  history: async (_, context) => (await import("./history/main.js")).mountHistory(context),
  house: async (_, context) => (await import("./house/main.js")).mountHouse(context),
  settings: async (element, context) => (await import("./settings/main.js")).mountSettings(element, context),
};

export function currentView() {
  const name = location.hash.slice(1).split("/")[0];
  return Object.hasOwn(VIEWS, name) ? name : "now";
}

/** Show the view that the address names, now and on every change. Resolves when the first is built. */
export function navigate(context) {
  const built = new Map();
  let shown = null;

  function build(name) {
    const element = find(`[data-view=${name}]`);
    return VIEWS[name](element, context).catch((error) => {
      element.prepend(html("p", { class: "card problem" }, "This view did not load. Reload the page."));
      reportError(error);
    });
  }

  function show() {
    const name = currentView();
    if (name === shown) return null;
    for (const view of document.querySelectorAll("[data-view]")) view.hidden = view.dataset.view !== name;
    for (const link of find("nav").children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    if (shown) {
      scrollTo(0, 0);
      if (!find("nav").contains(document.activeElement)) find("main").focus({ preventScroll: true });
    }
    document.body.dataset.shows = shown = name;
    if (!built.has(name)) built.set(name, build(name));
    return built.get(name);
  }

  if (context.home.first_run && !location.hash) history.replaceState(null, "", "#settings");
  find("nav").hidden = find("main").hidden = false;
  addEventListener("hashchange", show);
  return show();
}
