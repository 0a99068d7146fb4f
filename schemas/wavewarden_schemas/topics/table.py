"""Every topic that a module of this package declares. The reference and the access lists derive from it."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from wavewarden_schemas import topics
from wavewarden_schemas.topics.base import RequestTopic, Topic


def _declared() -> Iterator[Topic[Any]]:
    for module in pkgutil.iter_modules(topics.__path__, f"{topics.__name__}."):
        for value in () if module.name == __name__ else vars(import_module(module.name)).values():
            if isinstance(value, Topic):
                yield value
            elif isinstance(value, RequestTopic):
                yield from (value.request, value.response)


TOPICS = tuple(sorted(set(_declared()), key=lambda topic: topic.pattern))
