// The bar that saves or discards the changes, and the errors that it shows beside their fields.

import { html, say } from "../dom.js";
import { reveal } from "./collections.js";
import { button, newId, plural, primary, report, sentence, withCode } from "./controls.js";
import { labelOf } from "./labels.js";
import { pastIncidents } from "./past_incidents.js";
import { ask } from "./server.js";

const CHANGES_LISTED = 6;

const inWords = (path) =>
  path.map((key, index) => (typeof key === "number" ? key + 1 : labelOf(path.slice(0, index + 1)))).join(" › ");

/** A new section with one key in it is a change of that key. */
function narrowed(path, value) {
  const [only, ...others] = value?.constructor === Object ? Object.entries(value) : [];
  return only && !others.length ? narrowed([...path, only[0]], only[1]) : path;
}

/** The server's words are written for the file, where a room is a zone and a key can be missing. */
function forThePage({ path, fix }, draft) {
  const isEmptyArea = path.at(-3) === "areas" && path.at(-1) === "zones" && !draft.get(path)?.length;
  if (isEmptyArea) return { path, fix: "move a room into this area below, or remove the area" };
  const plain = fix.replace("is missing; add it", "this is needed");
  return { path, fix: plain.replace(/(?<!time )\bzone(?= ')/g, "room") };
}

/** Returns the errors that have no field on this page. */
function showErrors(within, errors) {
  for (const old of within.querySelectorAll(".error")) old.remove();
  for (const old of within.querySelectorAll("[aria-invalid]")) old.removeAttribute("aria-invalid");
  const homeless = errors.filter(({ path, fix }) => {
    const place = reveal(within, path);
    if (!place) return true;
    const exact = JSON.parse(place.dataset.path).length === path.length;
    const error = html(
      "p",
      { class: "error", id: newId() },
      exact ? sentence(fix) : `${labelOf(path)}: ${fix}.`,
    );
    if (place.matches(".setting")) {
      place.append(error);
      const input = place.querySelector("input, select");
      input?.setAttribute("aria-invalid", true);
      input?.setAttribute("aria-errormessage", error.id);
    } else (place.matches("details") ? place.lastChild : place).prepend(error);
  });
  within.querySelector(".error")?.scrollIntoView({ block: "center" });
  return homeless;
}

export class SaveBar {
  #summary = html("b");
  #output = html("output");

  /** `view` has the draft and the page's element, and can show the page of a path and read the file anew. */
  constructor(view) {
    this.view = view;
    const discard = () => {
      view.draft.discard();
      view.redraw();
    };
    this.actions = html(
      "div",
      { class: "buttons" },
      button("Discard", discard),
      primary("Save…", () => this.save()),
    );
    this.element = html(
      "div",
      { class: "save-bar", hidden: "" },
      html("div", {}, this.#summary, this.#output),
      this.actions,
    );
  }

  update() {
    const count = this.view.draft.edits.length;
    say(this.#summary, count ? `${plural(count, "change")} not saved` : "");
    say(this.#output, "");
    this.element.hidden = this.actions.hidden = !count;
  }

  /** True once the changes are in the file. */
  async save() {
    const { edits, version } = this.view.draft;
    let answer = await ask("check", { edits });
    if (!answer.refused) {
      const listed = edits
        .slice(0, CHANGES_LISTED)
        .map(({ path, value }) =>
          html("li", {}, inWords(narrowed(path, value)), value === null && " (removed)"),
        );
      const changes = html(
        "ul",
        { class: "changes" },
        listed,
        edits.length > CHANGES_LISTED && html("li", {}, `and ${edits.length - CHANGES_LISTED} more`),
      );
      const concernsAlarm =
        Object.hasOwn(this.view.draft.saved, "alarm") &&
        edits.some(({ path }) => ["alarm", "sensors", "links"].includes(path[0]));
      showErrors(this.view.page, []);
      answer = await withCode(
        "Save these changes?",
        "Save",
        (code) => ask("save", { edits, version, code }),
        changes,
        concernsAlarm && pastIncidents(this.view.draft),
      );
    }
    if (!answer) return false;
    if (answer.errors?.length) this.#explain(answer.errors.map((it) => forThePage(it, this.view.draft)));
    else if (answer.stale) {
      await this.view.reload({ edits, redraw: true });
      say(
        this.#output,
        "Somebody else has saved meanwhile. Their changes are now shown with yours: check, and save again.",
        "warn",
      );
    } else if (report(this.#output, answer)) {
      await this.view.reload({ redraw: true });
      this.element.hidden = false;
      say(this.#output, "Saved. The changes apply at once.", "good");
    }
    return !answer.refused;
  }

  #explain(errors) {
    if (!errors.some(({ path }) => reveal(this.view.page, path))) this.view.showPath(errors[0].path);
    const homeless = showErrors(this.view.page, errors).map(({ path, fix }) =>
      sentence(path.length ? `${inWords(path)}: ${fix}` : fix),
    );
    say(this.#output, homeless.join(" ") || "Nothing was saved. Correct what is marked.", "bad");
  }
}
