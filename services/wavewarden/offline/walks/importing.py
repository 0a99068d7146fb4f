"""Events from files, as requests to the running service."""

from collections.abc import Iterator, Sequence

from pydantic import TypeAdapter, ValidationError

from wavewarden.errors import UsageError, WavewardenError, describe_invalid
from wavewarden.trajectory_identifier.history import MAX_HISTORY_EVENTS
from wavewarden.trajectory_identifier.sensor_map import SensorMap
from wavewarden.trajectory_identifier.walks import SensorEvent
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.walks import MAX_IMPORTED_EVENTS, ImportedEvent, ImportWalks, Label

_YEAR_2000 = 946_684_800  # Unix seconds


def batches(events: Sequence[SensorEvent], config: Config) -> tuple[Iterator[ImportWalks], list[str]]:
    """The requests, and the sensors that are left out because the configuration lacks them."""
    if not config.walks:
        raise UsageError("the configuration has no walks section", "add `walks:`")
    sensor_map = SensorMap(config, config.walks)
    names = {name: sensor_map.resolve(name) for name in {event.sensor for event in events}}
    known = (event for event in events if names[event.sensor])
    if not (kept := sorted(known, key=lambda event: event.time)[-MAX_HISTORY_EVENTS:]):
        configured = ", ".join(sensor_map.zones) or "none"
        raise WavewardenError(f"no event is of a configured sensor or link: {configured}")
    if kept[0].time < _YEAR_2000:
        raise WavewardenError(f"the time {kept[0].time:g} has no date", "give dates or Unix seconds")
    for person in {event.person for event in kept if event.person}:
        require_name(person)
    requests = (
        ImportWalks(
            events=[ImportedEvent(**event._asdict()) for event in kept[start : start + MAX_IMPORTED_EVENTS]],
            last=start + MAX_IMPORTED_EVENTS >= len(kept),
        )
        for start in range(0, len(kept), MAX_IMPORTED_EVENTS)
    )
    return requests, sorted(name for name, ours in names.items() if not ours)


def require_name(person: str) -> str:
    try:
        return TypeAdapter[str](Label).validate_python(person)
    except ValidationError as error:
        raise UsageError(f"{person[:80]!r} cannot be a person's name: {describe_invalid(error)}") from None
