"""All that pages are shown. A page asks for what is new since its cursor, so none has a queue here."""

from collections import deque
from collections.abc import Collection, Iterable
from itertools import takewhile
from typing import Any, NamedTuple

from wavewarden.console.roster import Roster
from wavewarden_schemas.messages.alarm import Event
from wavewarden_schemas.messages.base import Message
from wavewarden_schemas.names import Participant

TRAIL_LENGTH = 160
"""Samples kept of a stream: over the 30 s that a page shows of a link."""

RECENT_EVENTS = 30


class Publisher(NamedTuple):
    """Who must be alive for a retained state to be true still."""

    service: Participant
    subject: str | None


class StateCache:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._cursor = 0
        self._heard: dict[str, tuple[Publisher | None, object]] = {}
        self._shown: dict[str, tuple[int, object]] = {}
        self._trails: dict[str, deque[tuple[int, dict[str, Any]]]] = {}
        self._events: list[dict[str, Any]] = []

    def put(self, key: str, state: Message, voucher: Publisher | None) -> None:
        """A state with no voucher is history, which stays true."""
        self._heard[key] = (voucher, state.model_dump(mode="json"))

    def log(self, event: Event) -> None:
        if all(it["id"] != event.id for it in self._events):
            self._events = [event.model_dump(mode="json"), *self._events][:RECENT_EVENTS]

    def extend(self, trail: str, sample: dict[str, Any], now: float) -> None:
        self._cursor += 1
        samples = self._trails.setdefault(trail, deque(maxlen=TRAIL_LENGTH))
        samples.append((self._cursor, {**sample, "at": round(now, 3)}))

    def keep_trails(self, wanted: Collection[str]) -> None:
        self._trails = {name: samples for name, samples in self._trails.items() if name in wanted}

    def lose_broker(self) -> None:
        self._roster.forget()
        self._heard = {key: (by, None if by else state) for key, (by, state) in self._heard.items()}

    def news(self, since: int, trails: Iterable[str], now: float) -> dict[str, object]:
        """A state that nobody vouches for is sent as null, so that no page can show it."""
        vouched = self._roster.vouched(now)
        for key, (voucher, state) in self._heard.items():
            self._show(key, state if voucher is None or voucher in vouched else None)
        self._show("services", self._roster.report(now))
        self._show("events", self._events)
        return {
            "cursor": self._cursor,
            "now": now,
            "states": {key: state for key, (cursor, state) in self._shown.items() if cursor > since},
            "trails": {name: samples for name in trails if (samples := self._samples(name, since))},
        }

    def _show(self, key: str, state: object) -> None:
        _, shown = self._shown.get(key, (0, None))
        if shown is not state and shown != state:
            self._cursor += 1
            self._shown[key] = (self._cursor, state)

    def _samples(self, trail: str, since: int) -> list[dict[str, Any]]:
        newest_first = takewhile(lambda entry: entry[0] > since, reversed(self._trails.get(trail, ())))
        return [sample for _, sample in newest_first][::-1]
