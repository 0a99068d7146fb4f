"""Which services are alive, and so whose retained states can be believed."""

from typing import Any

from wavewarden.runtime.registry import SERVICES, needed_services
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.service import SILENCE_SECONDS, Status
from wavewarden_schemas.names import Participant, Service

MAX_INSTANCES = 500


class Roster:
    def __init__(self, config: Config) -> None:
        self._needed = {service: SERVICES[service].split_names(config) for service in needed_services(config)}
        self._beats: dict[str, tuple[float, Status]] = {}
        self._last_words: dict[Participant, str] = {}

    def beat(self, status: Status, now: float) -> None:
        """Take a status that was sent just now. A retained `online` proves nothing."""
        if status.state == "online" and status.service in self._needed:
            self._beats.pop(status.run, None)
            self._beats[status.run] = (now, status)
            self._last_words[status.service] = "its heartbeat has stopped"
            if len(self._beats) > MAX_INSTANCES:
                del self._beats[next(iter(self._beats))]

    def farewell(self, status: Status) -> None:
        """Take any status, of which only `offline` counts."""
        if status.state == "offline":
            self._beats.pop(status.run, None)
            self._last_words[status.service] = status.reason

    def forget(self) -> None:
        self._beats.clear()
        self._last_words.clear()

    def vouched(self, now: float) -> set[tuple[Participant, str | None]]:
        """Each living service, alone and with each link or tag that it serves."""
        return {(it.service, subject) for it in self._alive(now) for subject in (None, *it.claims)}

    def report(self, now: float) -> list[dict[str, Any]]:
        """One row for each service that the configuration needs."""
        alive = self._alive(now)
        return [self._row(name, [it for it in alive if it.service == name]) for name in self._needed]

    def _row(self, service: Service, instances: list[Status]) -> dict[str, Any]:
        problems = [problem for it in instances for problem in it.problems]
        claimed = {name for it in instances for name in it.claims}
        if not instances:
            problems = [self._last_words.get(service) or "not heard from"]
        elif unserved := [name for name in self._needed[service] if name not in claimed]:
            problems.append(f"no instance serves {', '.join(unserved)}")
        return {
            "service": service,
            "instances": len(instances),
            "problems": problems[:10],
            "rate": sum(it.rates.get("received", 0) + it.rates.get("published", 0) for it in instances),
            "lag": max((it.lag for it in instances), default=0),
        }

    def _alive(self, now: float) -> list[Status]:
        return [status for heard, status in self._beats.values() if now - heard < SILENCE_SECONDS]
