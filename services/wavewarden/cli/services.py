"""Choosing the services that a process runs, and importing no others."""

import logging
from collections.abc import Coroutine, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import Any

from wavewarden.runtime.actor import Actor
from wavewarden.runtime.announcer import withdraw
from wavewarden.runtime.errors import UsageError
from wavewarden.runtime.supervisor import supervise_all
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.names import Service


def actor_of(service: Service) -> type[Actor]:
    """svm-detector is `SvmDetector` in `wavewarden.svm_detector.actor`, and so on."""
    package, name = service.replace("-", "_"), service.title().replace("-", "")
    actor: type[Actor] = resolve_name(f"wavewarden.{package}.actor:{name}")
    return actor


def plan(
    config: Config, named: Sequence[str] = (), only: frozenset[str] = frozenset()
) -> list[Coroutine[Any, Any, object]]:
    """What to run: the named services, or all that the configuration needs."""
    if unknown := sorted(only - config.links.keys() - config.tags.keys()):
        known = ", ".join([*config.links, *config.tags]) or "none"
        raise UsageError(f"--only: no link or tag is named {', '.join(unknown)}; the file has {known}")
    services = list(dict.fromkeys(map(_service, named))) or config.services
    if not services:
        raise UsageError("the configuration needs no service; add links, tags, walks or alarm")
    # A named service with nothing to do idles, so that one compose file suits every house.
    idle = [service for service in (services if named else Service) if service not in config.services]
    left_out = [it for it in services if only and (share := config.share(it)) and only.isdisjoint(share)]
    if named and left_out == services:
        names = ", ".join(config.share(services[0]))
        raise UsageError(f"--only leaves {services[0]} nothing to do; add one of {names}")
    actors = [actor_of(service) for service in services if service not in idle + left_out]
    work = supervise_all(partial(actor, config, only) for actor in actors)
    return [*work, withdraw(config, idle)] if idle else work


def _service(name: str) -> Service:
    try:
        return Service(name.lower().replace("_", "-"))
    except ValueError:
        raise UsageError(f"no service is named {name}; choose from {', '.join(Service)}") from None


def start_logging() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
