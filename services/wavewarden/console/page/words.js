// Names, numbers and times as people read them.

const upper = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A sentence that starts with a name such as `hall_pir` or `alarm-router` is left as it is. */
export const capital = (text) => (/^\S*[-_.]\w/.test(text) ? text : upper(text));

/** `link:living_room` as "Living room". */
export const title = (name) => upper(name.replace(/^\w+:/, "").replaceAll("_", " "));

export const percent = (share) => `${Math.round(100 * share)} %`;

export const clock = (seconds) => new Date(1000 * seconds).toLocaleTimeString([], { timeStyle: "medium" });

export const day = (seconds) =>
  new Date(1000 * seconds).toLocaleDateString([], { weekday: "short", day: "numeric", month: "short" });
