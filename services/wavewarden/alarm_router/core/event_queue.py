"""The queue of events."""

from collections.abc import Callable, Iterable
from typing import Any

from wavewarden.alarm_router.core.state import PanelState
from wavewarden_schemas.messages.alarm import Event, EventType, Incident

MAX_LISTED = 30  # names in a sentence; it keeps the sentence within a message's limit

Emit = Callable[..., None]  # takes an event's type, detail and time, and its other fields by name


class EventLog:
    """The events and changed incidents of all areas, until whoever drives the engine drains them."""

    def __init__(self, epoch: float) -> None:
        self.epoch = epoch
        """Unix time at the steady clock's zero. It dates events and decides nothing."""
        self.events: list[Event] = []
        self.incidents: dict[str, Incident] = {}

    def drain(self) -> tuple[list[Event], list[Incident]]:
        pending = self.events, list(self.incidents.values())
        self.events, self.incidents = [], {}
        return pending

    def unix(self, time: float) -> float:
        return round(self.epoch + time, 3)

    def new_event(self, panel: PanelState, kind: EventType, detail: str, now: float, **fields: Any) -> Event:
        """Build an event without logging it."""
        confirmed = bool(panel.alert and panel.alert.confirmation)
        fields.update(state=panel.state, mode=panel.mode, confirmed=confirmed)
        return Event(event_type=kind, time=self.unix(now), detail=detail[:1000], **fields)


def join_limited(items: Iterable[str], separator: str = ", ") -> str:
    """Items as one line of bounded length."""
    all_items = list(items)
    more = f" and {len(all_items) - MAX_LISTED} more" if len(all_items) > MAX_LISTED else ""
    return separator.join(all_items[:MAX_LISTED])[:900] + more
