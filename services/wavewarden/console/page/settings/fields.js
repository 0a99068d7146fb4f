// A form for any part of the configuration, built from its schema.

import { fill, html } from "../dom.js";
import { title } from "../words.js";
import { collection } from "./collections.js";
import { asName, checkbox, field, pill, select, suggest, withProperties } from "./controls.js";
import { isOn } from "./draft.js";
import { choiceLabel, helpOf, isCommon, labelOf, unitOf } from "./labels.js";
import { suggestions } from "./suggestions.js";

const SHOWN_OF_UNKNOWN = 4; // keys that stay unfolded in a section that labels.js does not know

function toggle({ draft }, path, part) {
  const value = draft.get(path);
  const change = (on) =>
    draft.set(path, on === part.default && draft.get(path, draft.saved) === undefined ? undefined : on);
  return checkbox(value === undefined ? Boolean(part.default) : isOn(value), change, { role: "switch" });
}

function choice({ draft }, path, part, required) {
  const options = (part.enum ?? [true, false]).map((it) => [it, choiceLabel(it)]);
  const unset = required
    ? "Choose…"
    : (part.default ?? "default") === "default"
      ? "Automatic"
      : `Default: ${choiceLabel(part.default)}`;
  const typed = `${draft.get(path) ?? ""}`.toLowerCase();
  const value = options.find(([it]) => `${it}`.toLowerCase() === typed)?.[0] ?? "";
  return select([["", unset], ...options], `${value}`, (it) => draft.set(path, it || undefined));
}

function number({ draft }, path, part) {
  const input = html("input", {
    inputmode: part.minimum < 0 ? "text" : "decimal",
    class: "number",
    placeholder: part.default ?? "",
  });
  input.oninput = () => {
    const typed = input.value.trim();
    const read = Number(typed.replace(/,(?!\d{3}$)/, ".")); // 1,000 may be one or a thousand, so it is left to be refused
    draft.set(path, typed === "" ? undefined : Number.isFinite(read) ? read : typed);
  };
  return withProperties(input, { value: draft.get(path) ?? "" });
}

/** The page never holds a saved secret, only a stand-in that keeps it. */
function secret({ draft }, path) {
  const saved = draft.get(path, draft.saved);
  const input = html("input", {
    type: "password",
    autocomplete: "new-password",
    placeholder: saved ? "Saved. Type to replace it" : "",
  });
  input.oninput = () => draft.set(path, input.value || saved);
  return withProperties(input, { value: draft.get(path) === saved ? "" : (draft.get(path) ?? "") });
}

function text({ draft }, path, part, read = (typed) => typed) {
  const input = html("input", {
    placeholder: [part.default ?? ""].flat().join(", "),
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: false,
  });
  input.oninput = () => draft.set(path, input.value.trim() ? read(input.value.trim()) : undefined);
  return withProperties(input, { value: [draft.get(path) ?? ""].flat().join(", ") });
}

/** Some of a few known values. Where leaving the key out means more than an empty list, that is a choice too. */
function several({ draft }, path, part, known) {
  const element = html("div", { class: "pills" });
  const chosen = () => [draft.get(path) ?? part.default ?? []].flat();
  const draw = () => {
    const automatic = part.default === null && draft.get(path) === undefined;
    const labels = new Map([...chosen().map((it) => [it, title(`${it}`)]), ...known]);
    const change = (value, on) =>
      draft.set(path, on ? [...chosen(), value] : chosen().filter((it) => it !== value));
    const setAutomatic = (on) => {
      draft.set(path, on ? undefined : []);
      draw();
      element.querySelector("input").focus();
    };
    fill(
      element,
      part.default === null && pill(/zones$/.test(path.at(-1)) ? "All" : "Automatic", automatic, setAutomatic),
      !automatic &&
        [...labels]
          .sort(byOrderOf(known))
          .map(([it, label]) => pill(label, chosen().includes(it), (on) => change(it, on))),
    );
  };
  draw();
  return element;
}

const byOrderOf = (known) => (a, b) =>
  known.findIndex(([it]) => it === a[0]) - known.findIndex(([it]) => it === b[0]);

function control(context, path, part, required) {
  const known = () => suggestions(context, path);
  if (part.writeOnly) return [secret(context, path)];
  if (part.type === "boolean" && part.default !== null) return [toggle(context, path, part)];
  if (part.enum || part.type === "boolean") return [choice(context, path, part, required)];
  if (["number", "integer"].includes(part.type))
    return [number(context, path, part), html("span", { class: "note" }, unitOf(path, part))];
  if (part.type === "array") {
    const options = context.schema.item(part).enum?.map((it) => [it, choiceLabel(it)]) ?? known();
    if (options.length) return [several(context, path, part, options)];
    return [text(context, path, part, (typed) => typed.split(/\s*,\s*/).filter(Boolean))];
  }
  // A room is typed as people write it, and stored as a name.
  const asRoom = (typed) => (known().some(([it]) => it === typed) ? typed : asName(typed));
  const input = text(context, path, part, path.at(-1) === "zone" ? asRoom : undefined);
  return [input, suggest(input, known)];
}

const isCollection = (schema, part) =>
  (part.type === "object" && !part.properties) ||
  (part.type === "array" && schema.item(part).type === "object");

/** The control, group or list for the setting at a path. `bare` leaves out a group's heading. */
export function setting(context, path, { required = false, bare = false, label = labelOf(path) } = {}) {
  const part = context.schema.at(path, context.draft.get(path));
  if (!part) return null;
  let element;
  if (part.properties || isCollection(context.schema, part)) {
    const heading = !bare && [html("h3", {}, label), html("p", { class: "note" }, helpOf(path, part))];
    element = html(
      "div",
      { class: "group" },
      heading,
      (part.properties ? fields : collection)(context, path, part),
    );
  } else {
    const [input, ...more] = control(context, path, part, required);
    input.disabled = context.draft.isLocked(path);
    element = field(
      label,
      input,
      input.disabled ? "Set by an environment variable." : helpOf(path, part),
      more,
    );
  }
  element.dataset.path = JSON.stringify(path);
  return element;
}

/** The keys of a section, with the rare ones folded away. */
export function fields(context, path, part, { except = context.elsewhere(path), more = [] } = {}) {
  const keys = Object.keys(part.properties).filter((key) => !except.includes(key));
  const required = (key) => part.required?.includes(key);
  const common = keys.filter((key) => required(key) || isCommon([...path, key], context.draft));
  const shown = common.length ? common : keys.slice(0, SHOWN_OF_UNKNOWN);
  const build = (key) => setting(context, [...path, key], { required: required(key) });
  const rare = [...keys.filter((key) => !shown.includes(key)).map(build), ...more].filter(Boolean);
  return [
    shown.map(build),
    rare.length > 0 && html("details", { class: "more" }, html("summary", {}, "More settings"), rare),
  ];
}
