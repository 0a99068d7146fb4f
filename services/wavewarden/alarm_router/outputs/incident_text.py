"""An incident as text for a terminal."""

from collections.abc import Iterator
from datetime import datetime, tzinfo
from itertools import groupby

from wavewarden.alarm_router.core.wording import spoken
from wavewarden_schemas.messages.alarm import Incident, SirenSpan

_OUTCOMES = {"entry": "no alarm", "unconfirmed": "unconfirmed alarm", "confirmed": "confirmed alarm"}
_HEADLINE_ZONES = 8  # what fits on a line; the whole route is in the incident's own lines


def incident_headline(incident: Incident, tz: tzinfo | None) -> str:
    """One line that says when it began, how far it went, whether the siren sounded and who ended it."""
    route = _route(incident, homecoming=incident.outcome == "entry") or incident.zones
    shown = [*route[:_HEADLINE_ZONES], *(["..."] if len(route) > _HEADLINE_ZONES else [])]
    ending = f"disarmed by {incident.disarmed_by}" if incident.disarmed_by else "ended by itself"
    story = [
        f"{incident.area}: " * bool(incident.area) + incident.cause + f" [{' > '.join(shown)}]" * bool(shown),
        _sirens(incident, tz) if incident.outcome != "entry" else "",
        "still open" if incident.ended is None else ending,
        f"a false alarm, says {incident.false_alarm}" if incident.false_alarm else "",
    ]
    outcome = f"{incident.hazard} alarm" if incident.hazard else _OUTCOMES[incident.outcome]
    return f"{incident.id}  {_dated(incident.started, tz)}  {outcome:17}  {'; '.join(filter(None, story))}"


def incident_lines(incident: Incident, tz: tzinfo | None) -> Iterator[str]:
    """The headline, the route, and then a line for each event."""
    yield incident_headline(incident, tz)
    yield f"Mode: {incident.mode or 'disarmed'}. Sources: {', '.join(incident.sources) or 'none'}."
    for title, homecoming in (("Route", False), ("Homecoming", True)):
        if route := _route(incident, homecoming=homecoming):
            yield f"{title}: {' > '.join(route)}."
    for event in sorted(incident.timeline, key=lambda event: event.time):
        yield f"  {_dated(event.time, tz)}  {spoken(event.event_type):20} {event.detail}"
    if incident.omitted:
        yield f"  ({incident.omitted} events from the middle are left out)"


def _route(incident: Incident, *, homecoming: bool) -> list[str]:
    return [zone for zone, _ in groupby(it.zone for it in incident.steps if it.homecoming is homecoming)]


def _sirens(incident: Incident, tz: tzinfo | None) -> str:
    if not incident.sirens:
        return "" if incident.sirens is None else "the siren stayed off"
    first, *later = incident.sirens
    again = f", and {len(later)} more {'time' if len(later) == 1 else 'times'}" if later else ""
    return f"siren {'would have ' * incident.trial}sounded {_span(first, incident.started, tz)}{again}"


def _span(span: SirenSpan, day: float, tz: tzinfo | None) -> str:
    """Times of day, with the date for one that is not on the incident's first day."""
    prefix = _dated(day, tz).partition(" ")[0] + " "
    started = _dated(span.started, tz).removeprefix(prefix)
    return (
        f"from {started}"
        if span.ended is None
        else f"{started} to {_dated(span.ended, tz).removeprefix(prefix)}"
    )


def _dated(time: float, tz: tzinfo | None) -> str:
    return f"{datetime.fromtimestamp(time, tz):%Y-%m-%d %H:%M:%S}"
