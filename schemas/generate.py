"""Write the files that derive from the schemas: `make reference`. A test fails when one is stale."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from wavewarden_schemas.asyncapi import asyncapi
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.topics.table import TOPICS

ROOT = Path(__file__).resolve().parent.parent
MARK = "<!-- `make reference` writes all that follows from the schemas. -->"

Schema = dict[str, Any]

_TYPES = {"string": "text", "integer": "whole number", "boolean": "true or false", "object": "map"}
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def generated() -> dict[Path, str]:
    api, configuration = asyncapi(), Config.model_json_schema()
    return {
        ROOT / "schemas/asyncapi.yaml": yaml.safe_dump(
            json.loads(json.dumps(api)), sort_keys=False, width=110
        ),
        **_page("topics.md", _topic_reference(api["components"]["schemas"])),
        **_page("configuration.md", _sections(configuration, configuration["$defs"], "")),
    }


def _page(name: str, blocks: Iterable[str]) -> dict[Path, str]:
    """A page keeps its hand-written part above the mark."""
    path = ROOT / "docs" / name
    introduction = path.read_text(encoding="utf-8").partition(MARK)[0]
    return {path: introduction + "\n\n".join([MARK, *blocks]) + "\n"}


def _topic_reference(schemas: dict[str, Schema]) -> Iterator[str]:
    yield "## Topics"
    rows = [
        (
            f"`{topic.pattern}`",
            _type({"$ref": topic.payload.__name__}, schemas, link=True),
            topic.delivery.name.lower(),
            ", ".join(topic.publishers) if len(topic.publishers) < 5 else "any service",
            topic.summary,
        )
        for topic in TOPICS
    ]
    yield _table(("Topic", "Payload", "Delivery", "From", "What it is"), rows)
    yield "## Payloads"
    for name, schema in schemas.items():
        if "properties" in schema:
            fields = {key: field for key, field in schema["properties"].items() if key != "version"}
            yield f"### {name}"
            yield from _fields({**schema, "properties": fields}, schemas, "Field", link=True)


def _sections(schema: Schema, schemas: dict[str, Schema], path: str) -> Iterator[str]:
    yield f"## `{path}`" if path else "## Top level"
    yield from _fields(schema, schemas, "Key", link=False)
    for key, field in schema.get("properties", {}).items():
        for suffix, section in _nested(field, schemas):
            yield from _sections(section, schemas, f"{path}.{key}{suffix}".lstrip("."))


def _nested(field: Schema, schemas: dict[str, Schema]) -> Iterator[tuple[str, Schema]]:
    """The sections inside a field, each with the path that leads to it."""
    if "$ref" in field and "properties" in (target := schemas[_name(field)]):
        yield "", target
    inner = [("", choice) for choice in field.get("anyOf", [])]
    inner += [("[]", field.get("items")), (".<name>", field.get("additionalProperties"))]
    for step, part in inner:
        if isinstance(part, dict):
            yield from ((step + rest, section) for rest, section in _nested(part, schemas))


def _fields(schema: Schema, schemas: dict[str, Schema], heading: str, *, link: bool) -> Iterator[str]:
    if "description" in schema:
        yield _line(schema["description"])
    rows = []
    for key, field in schema.get("properties", {}).items():
        default = "" if field.get("default") in (None, "", [], {}) else f"`{json.dumps(field['default'])}`"
        default = "required" if key in schema.get("required", ()) else default.replace('"', "")
        rows.append((f"`{key}`", _type(field, schemas, link=link), default, field.get("description", "")))
    if rows:
        yield _table((heading, "Type", "Default", "Meaning"), rows)


def _type(field: Schema, schemas: dict[str, Schema], *, link: bool) -> str:
    def of(part: Schema) -> str:
        return _type(part, schemas, link=link)

    if "$ref" in field:
        name = _name(field)
        if "properties" not in schemas[name]:
            return of(schemas[name])
        return f"[{name}](#{name.lower()})" if link else "section"
    if choices := field.get("anyOf") or field.get("oneOf"):
        return " or ".join(dict.fromkeys(of(part) for part in choices if link or part.get("type") != "null"))
    if words := field.get("enum") or ([field["const"]] if "const" in field else []):
        return ", ".join(f"`{word}`" for word in words)
    if field.get("type") == "array":
        items = field.get("prefixItems")
        return f"[{', '.join(map(of, items))}]" if items else f"list of {of(field.get('items', {}))}"
    if isinstance(values := field.get("additionalProperties"), dict):
        return f"map of {of(values)}"
    kind = "base64" if field.get("format") == "base64url" else field.get("type", "any")
    bounds = [f"{sign} {field[key]:g}" for key, sign in _BOUNDS.items() if key in field]
    return " ".join([_TYPES.get(kind, kind), ", ".join(bounds)]).strip()


def _name(reference: Schema) -> str:
    return str(reference["$ref"]).rpartition("/")[2]


def _line(text: str) -> str:
    return re.sub(r"\s+", " ", text)


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join(
        "| " + " | ".join(_line(cell).replace("|", r"\|") for cell in row) + " |" for row in lines
    )


if __name__ == "__main__":
    for file, text in generated().items():
        file.write_text(text, encoding="utf-8")
