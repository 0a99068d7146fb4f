"""The topic table as an AsyncAPI 3 document."""

import re
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from wavewarden_schemas.messages.base import Message
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.base import Topic
from wavewarden_schemas.topics.table import TOPICS


def asyncapi() -> dict[str, Any]:
    payloads: set[Any] = {topic.payload for topic in TOPICS}
    references, schemas = TypeAdapter.json_schemas(
        [(payload, "validation", TypeAdapter(payload)) for payload in payloads],
        ref_template="#/components/schemas/{model}",
    )
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "Wavewarden",
            "version": version("wavewarden"),
            "description": "Generated from the topic table. The prefix `wavewarden` is configurable.",
        },
        "servers": {"broker": {"host": "127.0.0.1:1883", "protocol": "mqtt", "protocolVersion": "5"}},
        "channels": {
            _id(topic): _channel(topic, references[topic.payload, "validation"]) for topic in TOPICS
        },
        "operations": {_id(topic): _operation(topic) for topic in TOPICS},
        "components": {"schemas": schemas["$defs"]},
    }


def _id(topic: Topic[Any]) -> str:
    """The fixed levels of a topic. An area's topic keeps `area`, which alone tells it from the master's."""
    levels = topic.pattern.replace("{area}", "area").split("/")
    return "_".join(re.sub(r"\W", "_", level) for level in levels if "{" not in level)


def _channel(topic: Topic[Any], schema: dict[str, Any]) -> dict[str, Any]:
    content = "application/json" if issubclass(topic.payload, Message) else "text/plain"
    return {
        "address": f"wavewarden/{topic.pattern}",
        "summary": topic.summary,
        "parameters": {name: {} for name in topic.parameters},
        "messages": {topic.payload.__name__: {"contentType": content, "payload": schema}},
    }


def _operation(topic: Topic[Any]) -> dict[str, Any]:
    qos, retain, expiry = topic.delivery.value
    binding = {"qos": qos, "retain": retain} | ({"messageExpiryInterval": expiry} if expiry else {})
    return {
        "action": "send" if set(topic.publishers) & set(Service) else "receive",
        "channel": {"$ref": f"#/channels/{_id(topic)}"},
        "bindings": {"mqtt": binding},
        "x-publishers": list(map(str, topic.publishers)),
        "x-subscribers": list(map(str, topic.subscribers)),
    }
