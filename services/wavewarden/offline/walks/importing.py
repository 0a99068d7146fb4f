"""Events from files, as requests to the running service."""

from collections.abc import Iterator, Sequence

from pydantic import TypeAdapter, ValidationError

from wavewarden.errors import UsageError, WavewardenError, describe_invalid
from wavewarden.trajectory_identifier.history import MAX_EVENTS
from wavewarden.trajectory_identifier.sensor_map import SensorMap
from wavewarden.trajectory_identifier.walks import SensorEvent
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.walks import MAX_IMPORTED_EVENTS, ImportedEvent, ImportWalks, Label

_EARLIEST = 946_684_800  # the year 2000


def batches(events: Sequence[SensorEvent], config: Config) -> tuple[Iterator[ImportWalks], list[str]]:
    """The requests, and the sensors that are left out because the configuration lacks them."""
    if not config.walks:
        raise UsageError("the configuration has no walks section; add `walks:` and restart")
    layout = SensorMap(config, config.walks)
    names = {name: layout.resolve(name) for name in {event.sensor for event in events}}
    kept = sorted((event for event in events if names[event.sensor]), key=lambda event: event.time)[
        -MAX_EVENTS:
    ]
    if not kept:
        raise WavewardenError(
            f"no event is of a configured sensor or link: {', '.join(layout.zones) or 'none'}"
        )
    if kept[0].time < _EARLIEST:
        raise WavewardenError(f"the time {kept[0].time:g} has no date; give dates or Unix seconds")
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
