// Names, numbers and times as people read them.

const upper = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A sentence that starts with a name such as `hall_pir` or `alarm-router` is left as it is. */
export const capital = (text) => (/^\S*[-_.]\w/.test(text) ? text : upper(text));

/** A source's id is its family and its name, such as `link:hall`. A bare name has no family. */
export const sourceId = {
  of: (family, name) => `${family}:${name}`,
  parse: (id) => id.match(/^(?:(?<family>\w+):)?(?<name>.*)$/s).groups,
};

/** `link:living_room` as "Living room". */
export const title = (name) => upper(sourceId.parse(name).name.replaceAll("_", " "));

export const percent = (share) => `${Math.round(100 * share)} %`;

export const timeOfDay = (seconds) => new Date(1000 * seconds).toLocaleTimeString([], { timeStyle: "medium" });

export const day = (seconds) =>
  new Date(1000 * seconds).toLocaleDateString([], { weekday: "short", day: "numeric", month: "short" });
