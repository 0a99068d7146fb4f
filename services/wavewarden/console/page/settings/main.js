// The settings view: first run in a new house, and otherwise a menu of pages that share one draft.

import { addStyles, fill, find, html } from "../dom.js";
import { button, card, sentence } from "./controls.js";
import { Draft, startsWith } from "./draft.js";
import { showFirstRun } from "./first_run.js";
import { icon } from "./icons.js";
import { PAGES, actionsFor } from "./pages.js";
import { SaveBar } from "./save.js";
import { Schema } from "./schema.js";
import { read } from "./server.js";

const STYLES = ["settings", "fields", "lists", "first_run", "plan_editor"];
const KINDS = ["sensors", "sirens", "phones", "keypads", "buttons", "vacuums", "people", "panels"];
const NOTHING_FOUND = {
  proposal: Object.fromEntries(KINDS.map((it) => [it, []])),
  presses: {},
  entities: [],
  devices: [],
  ports: {},
};
const PLACED = Object.values(PAGES).flatMap((it) => it.paths ?? []);

/** Returns `live(element, draw)`, which calls `draw` now and after every poll until the element is gone. */
function follow(feed) {
  const drawings = new Map();
  feed.tick(() =>
    drawings.forEach((draw, element) => (element.isConnected ? draw() : drawings.delete(element))),
  );
  return (element, draw) => {
    drawings.set(element, draw);
    draw();
  };
}

class SettingsView {
  page = html("div", { class: "page" });
  found = NOTHING_FOUND;
  #menu = html("div", { class: "menu", role: "navigation", "aria-label": "Settings" });
  #bar = new SaveBar(this);

  constructor(element, home, shared) {
    Object.assign(this, shared);
    this.#take(home);
    const links = Object.entries(PAGES)
      .filter(([, it]) => !it.under)
      .map(([name, it]) => html("a", { href: `#settings/${name}` }, icon(it.symbol), it.title));
    fill(element, fill(this.#menu, links), this.page, this.#bar.element);
    addEventListener("hashchange", () => location.hash.startsWith("#settings") && this.#open());
    addEventListener("beforeunload", (event) => this.draft.edits.length && event.preventDefault());
  }

  async start() {
    fill(this.page, card("", "", html("progress", { "aria-label": "Loading" })));
    const found = await read("proposal");
    if (!found.refused) this.found = found;
    this.#open();
  }

  /** The keys of a section that another page or card shows. */
  elsewhere = (path) =>
    path.at(-2) === "areas"
      ? ["zones"]
      : PLACED.filter((it) => it.length === path.length + 1 && startsWith(it, path)).map((it) => it.at(-1));

  actions = (path) => actionsFor(this, path);

  /** Read the file anew. `edits` are made again on what it now holds. */
  async reload({ edits = [], redraw = false } = {}) {
    const home = await read("read");
    if (home.refused) return;
    this.#take(home);
    this.draft.apply(edits);
    if (redraw) this.redraw();
  }

  showPath(path) {
    const [name] = Object.entries(PAGES).find(([, it]) =>
      it.paths?.some((start) => startsWith(path, start)),
    ) ?? [path.length ? "more" : null];
    if (!name) return;
    history.pushState(null, "", `#settings/${name}`);
    this.redraw();
  }

  redraw() {
    const [, asked, argument] = location.hash.split("/");
    const name = Object.hasOwn(PAGES, asked) ? asked : this.home.has_users ? "sensors" : "users";
    const { title, lead, under, build } = PAGES[name];
    for (const link of this.#menu.children)
      link.ariaCurrent = link.hash === `#settings/${under ?? name}` ? "page" : null;
    fill(
      this.page,
      html("h2", { tabindex: -1 }, title),
      lead && html("p", { class: "lead" }, lead),
      build(this, argument && decodeURIComponent(argument)),
    );
  }

  #open() {
    this.redraw();
    this.#bar.update();
    this.#menu.scrollLeft = find("[aria-current]", this.#menu).offsetLeft - this.#menu.clientWidth / 3;
    scrollTo(0, 0);
  }

  #take(home) {
    Object.assign(this, { home, draft: new Draft(home) });
    this.draft.onchange = () => this.#bar.update();
    this.#bar.update();
  }
}

export async function mountSettings(view, { feed }) {
  const element = html("div", { class: "settings" });
  const [home] = await Promise.all([read("read"), ...STYLES.map((it) => addStyles(`settings/${it}.css`))]);
  if (home.refused)
    return fill(
      view,
      fill(
        element,
        html("span"),
        card(
          "The settings cannot be shown",
          sentence(home.refused),
          button("Try again", () => location.reload()),
        ),
      ),
    );
  fill(view, element);
  const shared = { feed, live: follow(feed), schema: new Schema(home.schema) };
  const finish = () => {
    history.replaceState(null, "", "#now");
    location.reload();
  };
  return home.first_run
    ? showFirstRun(element, { ...shared, home, finish })
    : new SettingsView(element, home, shared).start();
}
