"""The configuration's JSON Schema, for editors."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from wavewarden_schemas.config.root import Config

# An editor must not underline what `load_config` takes: a bare heading, or 1234 without quotes.
_AS_LOADED = {"object": ["object", "null"], "string": ["string", "number", "boolean"]}


def editor_schema() -> str:
    schema = json.loads(json.dumps(Config.model_json_schema()), object_hook=_widen)
    return json.dumps({"$schema": GenerateJsonSchema.schema_dialect, **schema}, indent=1) + "\n"


def _widen(part: dict[str, Any]) -> dict[str, Any]:
    wider = _AS_LOADED.get(str(part.get("type")))
    return part | {"type": wider} if wider else part
