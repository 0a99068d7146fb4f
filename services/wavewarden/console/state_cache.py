"""All that pages are shown. A page asks for what is new since its cursor, so none has a queue here."""

import math
from collections import deque
from collections.abc import Collection, Iterable
from itertools import takewhile
from typing import Any, NamedTuple

from wavewarden.runtime.service_tracker import ServiceTracker
from wavewarden_schemas.messages.alarm import Event
from wavewarden_schemas.messages.base import Message
from wavewarden_schemas.messages.service import SILENCE_SECONDS, Status
from wavewarden_schemas.names import ExternalClient, Participant

TRAIL_LENGTH = 160  # samples kept of a stream, at five a second: over the 30 s that a page shows
RECENT_EVENTS = 30  # chosen to fill the page's list


class Publisher(NamedTuple):
    """Who must be alive for a retained state to be true still."""

    service: Participant
    subject: str | None


class StateCache:
    """The latest states, events and stream samples, each numbered so that a page gets only changes."""

    def __init__(self, services: ServiceTracker) -> None:
        self.services = services
        self._listening_since = math.inf
        self._cursor = 0
        self._heard: dict[str, tuple[Publisher | None, object]] = {}
        self._shown: dict[str, tuple[int, object]] = {}
        self._trails: dict[str, deque[tuple[int, dict[str, Any]]]] = {}
        self._events: list[dict[str, Any]] = []

    def put(self, key: str, state: Message, publisher: Publisher | None) -> None:
        """A state with no publisher is history, which stays true."""
        self._heard[key] = (publisher, state.model_dump(mode="json"))

    def add_event(self, event: Event) -> None:
        """Keep it if it belongs to no incident, so that a long one cannot push the others out."""
        if not event.incident and all(it["id"] != event.id for it in self._events):
            self._events = [event.model_dump(mode="json"), *self._events][:RECENT_EVENTS]

    def extend(self, trail: str, sample: dict[str, Any], now: float) -> None:
        self._cursor += 1
        samples = self._trails.setdefault(trail, deque(maxlen=TRAIL_LENGTH))
        samples.append((self._cursor, {**sample, "at": round(now, 3)}))

    def keep_trails(self, wanted: Collection[str]) -> None:
        self._trails = {name: samples for name, samples in self._trails.items() if name in wanted}

    def gain_broker(self, now: float) -> None:
        self._listening_since = min(self._listening_since, now)

    def lose_broker(self) -> None:
        self._listening_since = math.inf
        self.services.reset()
        self._heard = {key: (by, None if by else state) for key, (by, state) in self._heard.items()}

    def news(self, since: int, trails: Iterable[str], now: float) -> dict[str, object]:
        """A state whose publisher is not alive is sent as null, so that no page can show it."""
        alive = {service: self.services.alive(service, now) for service in self.services.needed}
        live = {(name, subject) for name in alive for it in alive[name] for subject in (None, *it.claims)}
        if self._listening_since <= now:
            live.add((ExternalClient.CONSOLE, None))
        for key, (publisher, state) in self._heard.items():
            self._show(key, state if publisher is None or publisher in live else None)
        self._show("services", [self._service_row(*it, now) for it in alive.items()])
        self._show("events", self._events)
        return {
            "cursor": self._cursor,
            "now": now,
            "states": {key: state for key, (cursor, state) in self._shown.items() if cursor > since},
            "trails": {name: samples for name in trails if (samples := self._samples(name, since))},
        }

    def _service_row(self, service: Participant, instances: list[Status], now: float) -> dict[str, Any]:
        problems = [problem for it in instances for problem in it.problems]
        last = self.services.last_status.get(service)
        # Just after connecting, silence says nothing: the first heartbeat may still be on its way.
        waited = now - self._listening_since >= SILENCE_SECONDS
        gone = waited or (last is not None and last.state == "offline")
        if not instances:
            silence = "its heartbeat has stopped" if service in self.services.joined else "not heard from"
            problems = [(last.reason or silence) if last else "not heard from"]
        elif unserved := self.services.unserved(service, instances):
            problems.append(f"no instance serves {', '.join(unserved)}")
        return {
            "service": service,
            "instances": len(instances),
            "down": gone and not instances,
            "problems": problems[:10],
            "rate": sum(it.rates.get("received", 0) + it.rates.get("published", 0) for it in instances),
            "lag": max((it.lag for it in instances), default=0),
        }

    def _show(self, key: str, state: object) -> None:
        _, shown = self._shown.get(key, (0, None))
        if shown is not state and shown != state:
            self._cursor += 1
            self._shown[key] = (self._cursor, state)

    def _samples(self, trail: str, since: int) -> list[dict[str, Any]]:
        newest_first = takewhile(lambda entry: entry[0] > since, reversed(self._trails.get(trail, ())))
        return [sample for _, sample in newest_first][::-1]
