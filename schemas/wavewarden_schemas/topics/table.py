"""Every topic. The AsyncAPI file, the topic reference and the access lists derive from this."""

from collections.abc import Iterator
from typing import Any

from wavewarden_schemas.topics import access, alarm, bridge, csi, motion, service, tags, walks
from wavewarden_schemas.topics.base import RequestTopic, Topic


def _declared() -> Iterator[Topic[Any]]:
    for subject in (service, csi, motion, tags, walks, alarm, access, bridge):
        for value in vars(subject).values():
            if isinstance(value, Topic):
                yield value
            elif isinstance(value, RequestTopic):
                yield from (value.request, value.response)


TOPICS = tuple(sorted(set(_declared()), key=lambda topic: topic.pattern))
