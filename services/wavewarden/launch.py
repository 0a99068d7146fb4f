"""Choosing the services that a process runs, and importing no others."""

import logging
from collections.abc import Coroutine, Sequence
from functools import partial
from typing import Any

from wavewarden.errors import UsageError
from wavewarden.home_assistant.publisher import remove_stale_devices
from wavewarden.runtime.registry import SERVICES, needed_services
from wavewarden.runtime.supervisor import supervise_all
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.names import Service


def service_tasks(
    config: Config, named: Sequence[str] = (), only: frozenset[str] = frozenset()
) -> list[Coroutine[Any, Any, object]]:
    """What to run: the named services, or all that the configuration needs."""
    if unknown := sorted(only - config.links.keys() - config.tags.keys()):
        known = ", ".join([*config.links, *config.tags]) or "none"
        raise UsageError(f"--only: no link or tag is named {', '.join(unknown)}; the file has {known}")
    needed = needed_services(config)
    services = list(dict.fromkeys(map(_service, named)) or needed)
    if not services:
        raise UsageError("the configuration needs no service; add links, tags, walks or alarm")
    # A named service with nothing to do idles, so that one compose file suits every house.
    idle = [service for service in (services if named else Service) if service not in needed]
    left_out = [it for it in services if only and needed.get(it) and only.isdisjoint(needed[it])]
    if named and left_out == services:
        names = ", ".join(needed[services[0]])
        raise UsageError(f"--only leaves {services[0]} nothing to do; add one of {names}")
    actors = [SERVICES[service].actor_class() for service in services if service not in idle + left_out]
    work = supervise_all(partial(actor, config, only) for actor in actors)
    return [*work, remove_stale_devices(config, idle)] if idle else work


def _service(name: str) -> Service:
    try:
        return Service(name.lower().replace("_", "-"))
    except ValueError:
        raise UsageError(f"no service is named {name}; choose from {', '.join(Service)}") from None


def start_logging() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
