// The small controls that every page of the settings is made of.

import { askCode } from "../controls.js";
import { html, note, say } from "../dom.js";
import { capital } from "../words.js";
import { icon } from "./icons.js";

let count = 0;
export const newId = () => `setting-${++count}`;

export const sentence = (text) => capital(text).replace(/(?<![.!?])$/, ".");

export const plural = (number, word) => `${number.toLocaleString()} ${word}${number === 1 ? "" : "s"}`;

/** A name as the configuration allows it, from whatever the user typed. */
export const asName = (text) =>
  (
    text
      .toLowerCase()
      .replace(/['’]/g, "")
      .match(/[\p{L}\p{N}]+/gu) ?? []
  )
    .join("_")
    .slice(0, 60);

export const withProperties = (element, properties) => Object.assign(element, properties);

/** It cannot be pressed again until its action has ended. */
export function button(label, action, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.onclick = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await action();
    } finally {
      element.ariaBusy = null;
    }
  };
  return element;
}

export const primary = (label, action) => button(label, action, { class: "primary" });

export const buttons = (...children) => html("div", { class: "buttons" }, children);

/** `options` are pairs of a value and its label. */
export function select(options, value, onchange, attributes = {}) {
  const element = html(
    "select",
    attributes,
    options.map(([it, label]) => html("option", { value: it }, label)),
  );
  return withProperties(element, { value, onchange: () => onchange?.(element.value) });
}

export function checkbox(checked, onchange, attributes = {}) {
  const element = html("input", { type: "checkbox", ...attributes });
  return withProperties(element, { checked, onchange: () => onchange?.(element.checked) });
}

export const pill = (label, checked, onchange) =>
  html("label", { class: "pill" }, checkbox(checked, onchange), label);

/** A list of suggestions for a text field, from pairs of a value and its label. */
export function suggest(input, options) {
  const list = html("datalist", { id: newId() });
  input.setAttribute("list", list.id);
  input.onfocus = () =>
    list.replaceChildren(...options().map(([value, label]) => html("option", { value }, label)));
  return list;
}

/** A label and its help beside a control, with room for an error. */
export function field(label, control, help = "", ...more) {
  const group = !control.matches("input, select, textarea");
  const [name, hint] = [html(group ? "span" : "label", { id: newId() }, label), help && note("p", help)];
  if (group) {
    control.setAttribute("role", "group");
    control.setAttribute("aria-labelledby", name.id);
  } else name.htmlFor = control.id = newId();
  if (hint) control.setAttribute("aria-describedby", (hint.id = newId()));
  return html(
    "div",
    { class: "setting" },
    html("div", { class: "about" }, name, hint),
    html("div", { class: "control" }, control, more),
  );
}

export const codeInput = (attributes = {}) =>
  html("input", {
    type: "password",
    autocomplete: "one-time-code",
    maxlength: 64,
    required: "",
    ...attributes,
  });

export const card = (heading, help, ...children) =>
  html(
    "section",
    { class: "card" },
    heading && html("h3", {}, heading),
    help && html("p", { class: "lead" }, help),
    children,
  );

/** One line of a list: a drawing, a name over a remark, and whatever follows. */
export const line = (symbol, name, remark, ...children) =>
  html(
    "div",
    { class: "line" },
    html("span", { class: "badge" }, icon(symbol)),
    html("span", { class: "what" }, html("b", {}, name), remark && note("span", remark)),
    children,
  );

export const empty = (text) => html("p", { class: "empty" }, text);

/** Show why a call was refused, or else `done`. True if it went through. */
export function report(output, answer, done = "") {
  say(output, answer.refused ? sentence(answer.refused) : done, answer.refused ? "bad" : "good");
  return !answer.refused;
}

/** A form that calls `submit` once at a time, in place of leaving the page. */
export function form(submit, ...children) {
  const element = html("form", {}, children);
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await submit();
    } finally {
      element.ariaBusy = null;
    }
  };
  return element;
}

/**
 * Ask for a code, and pass it to `action` until that is not refused. Resolves to its answer, or to null
 * if the user gives up. A refusal that is about the settings, and not the code, ends the asking too.
 */
export async function withCode(title, label, action, ...content) {
  let result = null;
  const submit = async (code) => {
    const answer = await action(code);
    if (answer.refused && !answer.errors?.length && !answer.stale) return sentence(answer.refused);
    result = answer;
  };
  await askCode({
    title,
    action: label,
    submit,
    text: content.length > 0 && html("span", { class: "settings" }, content),
  });
  return result;
}

export function fileButton(label, onfile) {
  const input = html("input", { type: "file", hidden: "" });
  input.onchange = () => {
    const [file] = input.files;
    input.value = "";
    if (file) onfile(file);
  };
  return [button(label, () => input.click()), input];
}
