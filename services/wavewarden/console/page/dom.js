// Building elements. Strings become text nodes, so users' text can never become markup.

const SVG = "http://www.w3.org/2000/svg";

export const find = (selector, within = document) => within.querySelector(selector);

/** Replace what an element holds. Children that are false, null or empty are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

export const html = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS(SVG, tag), attributes, children);

/** Tones are `good`, `active`, `warn`, `bad` and `unknown`. */
export const chip = (text, tone) => html("span", { class: "chip", "data-tone": tone }, text);

export const note = (tag, text) => html(tag, { class: "note" }, text);

export const row = (tag, ...children) => html(tag, { class: "row" }, children);

/** The text of a row in a list of `items`. */
export const item = (name, detail) =>
  html("div", { class: "text" }, html("b", {}, name), detail && note("p", detail));

/** Set text only if it differs, so that screen readers do not repeat it and a selection survives. */
export function say(element, text, tone) {
  if (element.textContent !== text) element.textContent = text;
  if (tone) element.dataset.tone = tone;
}

export const polyline = (points) => points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");

export const button = (label, onclick, attributes = {}) =>
  Object.assign(html("button", { type: "button", ...attributes }, label), { onclick });

export const card = (title, ...children) =>
  html(
    "section",
    { class: "card", "aria-label": title },
    html("div", { class: "heading" }, html("h2", {}, title)),
    children,
  );

/** A line drawing on a grid of 24. */
export const icon = (path) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: path }));

/** Load a style sheet, by its path from the page. */
export const addStyles = (href) =>
  new Promise((onload) =>
    document.head.append(Object.assign(html("link", { rel: "stylesheet", href }), { onload })),
  );

/**
 * Like `fill`, for a part that holds controls. An unchanged part is left alone. Otherwise the focus
 * goes back to the control with the same `data-key`, or to the part itself if that control has gone.
 */
export function refill(element, ...children) {
  const fresh = fill(element.cloneNode(), children);
  if (fresh.isEqualNode(element)) return;
  const focused = element.contains(document.activeElement) && document.activeElement;
  fill(element, [...fresh.childNodes]);
  if (!focused || focused === element) return;
  const twin = find(`[data-key="${CSS.escape(focused.dataset.key ?? "")}"]`, element);
  if (!twin) element.tabIndex = -1;
  (twin ?? element).focus({ preventScroll: true });
}
