// Names, numbers and times as people read them.

export const upper = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A sentence that starts with a name such as `hall_pir` or `alarm-router` is left as it is. */
export const capital = (text) => (/^\S*[-_.]\w/.test(text) ? text : upper(text));

const CONFIGURED_NAME = /(?<![\w./`])[a-z\d]+(?:_[a-z\d]+)+(?![\w/`]|\.\w)/g; // but no path, topic or entity

/** A service's sentence for a resident: "box_room saw motion" as "Box room saw motion". Rules need the former. */
export const sentence = (text) => capital(text.replace(CONFIGURED_NAME, (name) => name.replaceAll("_", " ")));

/** A source's id is its family and its name, such as `link:hall`. A bare name has no family. */
export const sourceId = {
  of: (family, name) => `${family}:${name}`,
  /** Walks name a sensor bare. */
  ofWalk: (name) => (name.includes(":") ? name : `sensor:${name}`),
  parse: (id) => id.match(/^(?:(?<family>\w+):)?(?<name>.*)$/s).groups,
};

/** `link:living_room` as "Living room". */
export const title = (name) => upper(sourceId.parse(name).name.replaceAll("_", " "));

const SERVICES = {
  "alarm-router": "the alarm",
  "csi-collector": "Wi-Fi listening",
  "feature-service": "Wi-Fi measuring",
  "svm-detector": "Wi-Fi motion detection",
  "rssi-collector": "tag listening",
  "mold-detector": "tag watching",
  "trajectory-identifier": "walk recognition",
  bridge: "the link to Home Assistant",
};

/** A service by what it does for a resident. */
export const serviceName = (service) => SERVICES[service] ?? service;

export const percent = (share) => `${Math.round(100 * share)} %`;

/** "3 sensors". */
export const counted = ({ length }, noun) => `${length} ${noun}${length === 1 ? "" : "s"}`;

const MOST_LISTED = 8;
const LIST = new Intl.ListFormat("en-GB");

/** "Hall, Study and Kitchen", or the first few and how many more. */
export function listed(names) {
  const more = names.length - MOST_LISTED;
  return LIST.format(more > 1 ? [...names.slice(0, MOST_LISTED), `${more} more`] : names);
}

const dateFormat = (options) => {
  const format = new Intl.DateTimeFormat([], options);
  return (seconds) => format.format(1000 * seconds);
};
const DAY = { weekday: "short", day: "numeric", month: "short" };
const [dayOfYear, dayWithYear] = [dateFormat(DAY), dateFormat({ ...DAY, year: "numeric" })];
const minute = dateFormat({ timeStyle: "short" });

export const timeOfDay = dateFormat({ timeStyle: "medium" });

export const day = (seconds) =>
  (new Date(1000 * seconds).getFullYear() === new Date().getFullYear() ? dayOfYear : dayWithYear)(seconds);

/** To the minute, with the day unless it is today. */
export const moment = (seconds) =>
  (day(seconds) === day(Date.now() / 1000) ? "" : `${day(seconds)}, `) + minute(seconds);

export function ago(seconds) {
  if (seconds < 5) return "just now";
  if (seconds < 90) return `${Math.round(seconds)} s ago`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min ago`;
  return seconds < 172_800
    ? `${Math.round(seconds / 3600)} hours ago`
    : `${Math.round(seconds / 86_400)} days ago`;
}
