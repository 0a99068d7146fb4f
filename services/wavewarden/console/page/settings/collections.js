// Lists and maps of the configuration: one folded line for each entry, to open, add or remove.

import { chip, fill, html, say } from "../dom.js";
import { title } from "../words.js";
import { asName, button, buttons, empty, form, line } from "./controls.js";
import { fields, setting } from "./fields.js";
import { describe, nounOf } from "./labels.js";

const SOURCE_FAMILIES = { sensors: "sensor", links: "link", tags: "tag" };

/** The path of the alarm's rules for a sensor, link or tag, which are shown with it. */
export function rulesPath({ draft }, [section, name, ...rest]) {
  if (rest.length || !SOURCE_FAMILIES[section] || !Object.hasOwn(draft.values, "alarm")) return null;
  const full = `${SOURCE_FAMILIES[section]}:${name}`;
  const shared = Object.keys(SOURCE_FAMILIES).some((it) => it !== section && draft.names([it]).includes(name));
  return ["alarm", "sources", shared || draft.names(["alarm", "sources"]).includes(full) ? full : name];
}

function remove(context, path) {
  const rules = rulesPath(context, path);
  for (const it of [rules, path.length === 2 && ["walks", "floor_plan", ...path], path]) {
    if (it) context.draft.set(it, undefined);
  }
}

function entry(context, path, part, redraw) {
  const [symbol, name, remark] = describe(context, path);
  const isNew = context.draft.get(path, context.draft.saved) === undefined;
  const summary = html("summary", {}, line(symbol, name, remark, isNew && chip("Not saved", "active")));
  const element = html("details", { class: "entry", "data-path": JSON.stringify(path) }, summary);
  const rules = rulesPath(context, path);
  if (rules) element.dataset.also = JSON.stringify(rules);
  // Built when first opened, since a house may have hundreds.
  element.build = () => {
    if (element.children.length > 1) return;
    const more = rules ? [setting(context, rules, { label: "In the alarm" })] : [];
    const body = part.properties
      ? fields(context, path, part, { more })
      : setting(context, path, { label: "Value" });
    const drop = () => {
      remove(context, path);
      redraw();
    };
    element.append(
      html("div", {}, body, buttons(context.actions(path), button("Remove", drop, { class: "danger" }))),
    );
  };
  summary.onclick = element.build;
  return element;
}

/** Its list raises the events `added`, with the new key, and `drawn`. */
export function collection(context, path, part) {
  const { draft, schema } = context;
  const [item, isList, noun] = [schema.item(part), part.type === "array", nounOf(path)];
  const [list, output] = [html("div", { class: "entries" }), html("output")];
  const announce = (what, detail) => list.dispatchEvent(new CustomEvent(what, { bubbles: true, detail }));
  const draw = () => {
    const keys = isList ? [...(draft.get(path) ?? []).keys()] : draft.names(path);
    fill(
      list,
      keys.length ? keys.map((key) => entry(context, [...path, key], item, draw)) : empty("None yet."),
    );
    announce("drawn");
  };
  const name = html("input", {
    placeholder: `Name of a new ${noun}`,
    "aria-label": `Name of a new ${noun}`,
    required: "",
    maxlength: 60,
  });
  const add = () => {
    const key = isList ? null : path.at(-1) === "residents" ? name.value.trim() : asName(name.value);
    if (!isList && (!key || draft.names(path).includes(key))) {
      return say(output, key ? `${title(key)} is there already.` : "A name needs a letter or a digit.", "bad");
    }
    const blank = item.properties ? {} : item.type === "array" ? [] : "";
    if (isList) draft.set(path, [...(draft.get(path) ?? []), blank]);
    else draft.set([...path, key], blank);
    say(output, (name.value = ""));
    announce("added", key);
    draw();
    const added = isList ? list.lastChild : list.children[draft.names(path).indexOf(key)];
    added.build();
    added.open = true;
    added.querySelector("input, select")?.focus();
  };
  draw();
  return [list, form(add, buttons(!isList && name, html("button", {}, `Add ${noun}`)), output)];
}

/** Open whatever hides the setting at a path, and return the element nearest to it. */
export function reveal(within, path) {
  const depth = (text) => {
    const keys = text ? JSON.parse(text) : [];
    return keys.every((key, index) => `${key}` === `${path[index]}`) ? keys.length : 0;
  };
  const nearness = (element) => Math.max(depth(element.dataset.path), depth(element.dataset.also) - 0.5);
  for (let found = null; ;) {
    const [nearest] = [...within.querySelectorAll("[data-path]")]
      .filter((it) => nearness(it) > 0)
      .sort((a, b) => nearness(b) - nearness(a));
    if (!nearest || nearest === found) return found;
    (found = nearest).build?.();
    for (let fold = found.closest("details"); fold; fold = fold.parentElement.closest("details"))
      fold.open = true;
  }
}
