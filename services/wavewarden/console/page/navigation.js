// The four views. The address names one, as in `#history` or `#settings/floor-plan`.

import { find, html } from "./dom.js";

/** Each is loaded and built when it is first opened, so that the panel need not wait for the others. */
const VIEWS = {
  now: async () => (await import("./now/main.js")).mountNow,
  history: async () => (await import("./history/main.js")).mountHistory,
  house: async () => (await import("./house/main.js")).mountHouse,
  settings: async () => (await import("./settings/main.js")).mountSettings,
};

/** Until then it is invisible, so that nobody uses a control that does nothing yet. */
async function build(name, context) {
  const element = find(`[data-view=${name}]`);
  element.ariaBusy = "true";
  try {
    const mount = await VIEWS[name]().finally(() => (element.ariaBusy = null));
    await mount(element, context);
  } catch (error) {
    element.prepend(html("section", { class: "card error" }, "This view did not load. Reload the page."));
    reportError(error);
  }
}

export function currentView() {
  const name = location.hash.slice(1).split("/")[0];
  return Object.hasOwn(VIEWS, name) ? name : "now";
}

/** Show the view that the address names, now and on every change. */
export function navigate(context) {
  const built = new Set();
  let shown = null;

  function show() {
    const name = currentView();
    if (name === shown) return;
    for (const view of document.querySelectorAll("[data-view]")) view.hidden = view.dataset.view !== name;
    for (const link of find("nav").children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    if (shown) {
      scrollTo(0, 0);
      if (!find("nav").contains(document.activeElement)) find("main").focus({ preventScroll: true });
    }
    document.body.dataset.shows = shown = name;
    if (!built.has(name)) build(name, context);
    built.add(name);
  }

  if (context.home.first_run && !location.hash) history.replaceState(null, "", "#settings");
  find("nav").hidden = find("main").hidden = false;
  addEventListener("hashchange", show);
  show();
}
