// Names, numbers and times as people read them.

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** `link:living_room` as "Living room". */
export const title = (name) => capital(name.replace(/^\w+:/, "").replaceAll("_", " "));

export const percent = (share) => `${Math.round(100 * share)} %`;

export const clock = (seconds) => new Date(1000 * seconds).toLocaleTimeString([], { timeStyle: "medium" });

export const day = (seconds) =>
  new Date(1000 * seconds).toLocaleDateString([], { weekday: "short", day: "numeric", month: "short" });
