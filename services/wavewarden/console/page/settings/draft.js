// The settings as saved, and the user's changes to them. A path is a list of keys and list positions.

const isSection = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
const own = (node, key) =>
  node && typeof node === "object" && Object.hasOwn(node, key) ? node[key] : undefined;
const asText = (value) =>
  JSON.stringify(value, (_, it) => (it === null || typeof it === "object" ? it : `${it}`));

export const startsWith = (path, start) => start.every((key, index) => `${path[index]}` === `${key}`);

/** The file holds each value as the text that was typed. */
export const isOn = (value) => /^(true|yes|on|1|y|t)$/i.test(`${value}`);

function* differences(before, after, path) {
  if (isSection(before) && isSection(after)) {
    for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
      yield* differences(own(before, key), own(after, key), [...path, key]);
    }
  } else if (asText(before) !== asText(after)) {
    yield { path, value: after ?? null };
  }
}

export class Draft {
  /** Called after every change. */
  onchange = () => {};

  constructor({ values, version, locked }) {
    Object.assign(this, { saved: values, values: structuredClone(values), version, locked });
  }

  get(path, values = this.values) {
    return path.reduce(own, values) ?? undefined;
  }

  names(path) {
    return Object.keys(this.get(path) ?? {});
  }

  /** Undefined removes the key, so that its default holds. */
  set(path, value) {
    if (value === undefined) this.#remove(path);
    else {
      const parent = path
        .slice(0, -1)
        .reduce((node, key) => (own(node, key) ? node[key] : (node[key] = {})), this.values);
      parent[path.at(-1)] = value;
    }
    this.onchange();
  }

  /** Whether an environment variable decides this setting. */
  isLocked(path) {
    return this.locked.some((keys) =>
      startsWith(
        path.map((key) => `${key}`.toLowerCase()),
        keys,
      ),
    );
  }

  get edits() {
    return [...differences(this.saved, this.values, [])];
  }

  discard() {
    this.values = structuredClone(this.saved);
    this.onchange();
  }

  /** Make edits that were meant for other values, such as those that somebody else has since replaced. */
  apply(edits) {
    for (const { path, value } of edits) this.set(path, value ?? undefined);
  }

  #remove(path) {
    const parent = this.get(path.slice(0, -1));
    if (Array.isArray(parent)) parent.splice(path.at(-1), 1);
    else if (parent) {
      delete parent[path.at(-1)];
      // A section that was made only for this key goes with it, or it would count as a change.
      const above = path.slice(0, -1);
      const wasMade = typeof above.at(-1) === "string" && above.reduce(own, this.saved) === undefined;
      if (wasMade && !Object.keys(parent).length) this.#remove(above);
    }
  }
}
