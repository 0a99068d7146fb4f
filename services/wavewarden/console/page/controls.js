// Dialogs, the code pad, fields and toasts, which all views share.

import { button, find, html, icon, say } from "./dom.js";

const TOAST_MS = 6000;
const FINGER_PIXELS = 30;
const LONGEST_CODE = 64;
const ERASE = "M9 6h11v12H9l-5-6zm3 3.5 5 5m0-5-5 5";

let lastId = 0;
const newId = () => `control-${++lastId}`;

// The second half of a double tap must not land on whatever a dialog has just covered or uncovered.
let lastTap = {};
addEventListener(
  "click",
  (event) => {
    const layer = event.target.closest("dialog");
    const near = Math.hypot(event.clientX - lastTap.x, event.clientY - lastTap.y) < FINGER_PIXELS;
    if (event.detail > 1 && near && layer !== lastTap.layer) {
      event.preventDefault();
      event.stopPropagation();
    } else lastTap = { layer, x: event.clientX, y: event.clientY };
  },
  { capture: true },
);

/** A modal dialog, which is removed when it closes. The browser then gives the focus back. */
export function openDialog(title, ...children) {
  const id = newId();
  const dialog = html("dialog", { "aria-labelledby": id }, html("h2", { id }, title), children);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

const closed = (dialog) => new Promise((resolve) => dialog.addEventListener("close", resolve));

/** Whether the user agrees. The focus starts on Cancel, so that a stray Enter does nothing. */
export async function confirm({ title, text, action = "OK", danger = false }) {
  const cancel = button("Cancel", () => dialog.close());
  const agree = button(action, () => dialog.close("yes"), { class: danger ? "danger" : "primary" });
  const dialog = openDialog(
    title,
    html("p", {}, text),
    html("div", { class: "controls end" }, cancel, agree),
  );
  await closed(dialog);
  return dialog.returnValue === "yes";
}

/** Digits to tap. On a touch screen they replace its keyboard, unless the user asks for letters. */
function numberPad(input) {
  const press = (change) => () => {
    input.value = change(input.value).slice(0, LONGEST_CODE);
    input.dispatchEvent(new Event("input"));
  };
  const key = (label, action, attributes) => button(label, action, { tabindex: -1, ...attributes });
  const digit = (it) =>
    key(
      it,
      press((code) => code + it),
    );
  const letters = () => {
    input.inputMode = "text";
    input.blur();
    input.focus();
  };
  const pad = html(
    "div",
    { class: "pad" },
    [..."123456789"].map(digit),
    key("abc", letters, { class: "quiet", "aria-label": "abc: type letters" }),
    digit("0"),
    key(
      icon(ERASE),
      press((code) => code.slice(0, -1)),
      { class: "quiet", "aria-label": "Erase" },
    ),
  );
  pad.onmousedown = (event) => event.preventDefault(); // the field keeps the focus, so Enter still sends
  return pad;
}

/**
 * Ask for a code, for one action that is fixed when the dialog opens. Resolves to the code, or to null.
 * `submit(code)` may return why it failed, and the dialog then stays. `watch(tell)` may call `tell(text)`
 * to put news in place of that reason; it returns a function that is called when the dialog closes.
 */
export async function askCode({
  title,
  text = "",
  action = "OK",
  letters = false,
  submit = () => "",
  watch = () => {},
}) {
  const input = html("input", {
    type: "password",
    inputmode: letters ? "text" : "none",
    autocomplete: "one-time-code",
    maxlength: LONGEST_CODE,
    placeholder: "Code",
    "aria-label": "Code",
    autofocus: "",
  });
  const [output, agree] = [html("output"), html("button", { class: "primary" }, action)];
  const buttons = html(
    "div",
    { class: "controls even" },
    button("Cancel", () => dialog.close()),
    agree,
  );
  // What may change comes last, so that no key moves under a finger.
  const form = html("form", { class: "code" }, input, numberPad(input), buttons, output);
  const dialog = openDialog(title, text && html("p", {}, text), form);
  let accepted = null;
  input.oninput = () => output.dataset.tone === "bad" && say(output, "");
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (agree.ariaDisabled) return;
    const code = input.value;
    [input.value, agree.ariaDisabled] = ["", "true"];
    say(output, "Checking…", "unknown");
    const failure = await submit(code);
    agree.ariaDisabled = null;
    if (failure) return say(output, failure, "bad");
    accepted = code;
    dialog.close();
  };
  const stopWatching = watch((news) => say(output, news, "active"));
  await closed(dialog);
  stopWatching?.();
  return accepted;
}

/** A labelled input with its help. `showError(text)` puts an error beside it, or with no text takes it away. */
export function field(label, input, help = "") {
  input.id ||= newId();
  const error = html("p", { class: "error", id: newId(), role: "alert", hidden: "" });
  const hint = html("p", { class: "note", id: newId() }, help);
  input.setAttribute("aria-describedby", `${error.id} ${hint.id}`);
  const element = html(
    "div",
    { class: "field" },
    html("label", { for: input.id }, label),
    input,
    error,
    hint,
  );
  element.showError = (text = "") => {
    say(error, text);
    error.hidden = !text;
    input.ariaInvalid = text ? "true" : null;
  };
  return element;
}

let toastTimer;

/** A passing message. With no text, the present one is taken away. */
export function toast(text, tone = "good") {
  const element = find("#toast");
  say(element, text, tone);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => say(element, ""), TOAST_MS);
}
