"""What it takes to declare a topic."""

import json
from dataclasses import dataclass
from enum import Enum, StrEnum
from functools import cached_property
from string import Formatter
from typing import Generic, NamedTuple, TypeVar, cast

from wavewarden_schemas.messages.base import Message, Request, Response
from wavewarden_schemas.names import ExternalClient, Participant, Service

MAX_PAYLOAD_BYTES = 2_000_000

P = TypeVar("P", bound=Message | StrEnum)
R = TypeVar("R", bound=Request)


class PublishOptions(NamedTuple):
    """What the broker is asked to do with a message."""

    qos: int
    retain: bool
    expiry: int | None  # seconds


class Delivery(Enum):
    """Streams may drop, decisions may not."""

    STREAM = PublishOptions(qos=0, retain=False, expiry=None)
    """Past capacity the oldest message is dropped."""
    DECISION = PublishOptions(qos=1, retain=False, expiry=60)
    """Arrives at least once, so it must be safe to receive twice."""
    COMMAND = PublishOptions(qos=1, retain=False, expiry=10)
    """Carried out at once or never. Ignored when retained."""
    STATE = PublishOptions(qos=1, retain=True, expiry=None)
    """The newest value, sent again after the broker or Home Assistant restarts."""
    PRESENCE = PublishOptions(qos=1, retain=True, expiry=30)
    """A state that expires, so that it cannot outlive its publisher."""


@dataclass(frozen=True)
class Topic(Generic[P]):
    """A row of the topic table. Its payload is a message as JSON, or one bare word."""

    pattern: str
    """Below the configurable prefix, with `{parameters}` as whole levels."""
    payload: type[P]
    delivery: Delivery
    publishers: tuple[Participant, ...]
    subscribers: tuple[Participant, ...]
    summary: str

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(name for _, name, _, _ in Formatter().parse(self.pattern) if name)

    def path(self, prefix: str, **names: str) -> str:
        return f"{prefix}/{self.pattern.format_map(names)}"

    def filter(self, prefix: str, **names: str) -> str:
        """The path, with a wildcard for each parameter left out."""
        return self.path(prefix, **{**dict.fromkeys(self.parameters, "+"), **names})

    def encode(self, payload: P) -> bytes:
        return (payload.model_dump_json() if isinstance(payload, Message) else str(payload)).encode()

    def decode(self, data: bytes) -> P:
        """Raises ValueError for anything but a valid payload."""
        if issubclass(self.payload, Message):
            return cast("P", self.payload.model_validate_json(data))
        words = cast("type[StrEnum]", self.payload)
        try:
            return cast("P", words(data.decode().strip()))
        except ValueError:
            raise ValueError(f"expected one of {json.dumps(list(words))}") from None


@dataclass(frozen=True)
class RequestTopic(Generic[R]):
    """`request/<what>` and the `response/<what>` that answers it."""

    request: Topic[R]
    response: Topic[Response]


def request_topic(what: str, request: type[R], server: Service, summary: str) -> RequestTopic[R]:
    callers = (ExternalClient.USER, ExternalClient.CONSOLE)
    answer = f"Answers `request/{what}`, with the caller's id."
    return RequestTopic(
        Topic(f"request/{what}", request, Delivery.COMMAND, callers, (server,), summary),
        Topic(f"response/{what}", Response, Delivery.DECISION, (server,), callers, answer),
    )
