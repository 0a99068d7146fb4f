// Reading the configuration's JSON Schema.

export class Schema {
  constructor(root) {
    this.root = root;
  }

  /** A part with its references followed. Of several forms it takes the one that `value` has. */
  resolve(part = {}, value = undefined) {
    const { $ref, anyOf, oneOf, ...rest } = part;
    if ($ref) return { ...this.resolve(this.root.$defs[$ref.split("/").at(-1)], value), ...rest };
    if (!(anyOf ?? oneOf)) return "const" in rest ? { enum: [rest.const], ...rest } : rest;
    const forms = (anyOf ?? oneOf).filter((it) => it.type !== "null").map((it) => this.resolve(it, value));
    if (forms.every((it) => it.enum)) return { ...forms[0], enum: forms.flatMap((it) => it.enum), ...rest };
    const type = Array.isArray(value) ? "array" : typeof value;
    return { ...(forms.find((it) => it.type === type) ?? forms[0]), ...rest };
  }

  /** What a list or a map holds. */
  item(part) {
    return this.resolve(
      part.items ?? Object.values(part.patternProperties ?? {})[0] ?? part.additionalProperties,
    );
  }

  /** The part at a path, or undefined if this release has no such setting. */
  at(path, value = undefined) {
    let part = this.root;
    for (const [index, key] of path.entries()) {
      if (part.properties && !Object.hasOwn(part.properties, key)) return undefined;
      const last = index === path.length - 1;
      part = part.properties ? this.resolve(part.properties[key], last ? value : undefined) : this.item(part);
    }
    return part;
  }
}
