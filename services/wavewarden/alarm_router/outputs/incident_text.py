"""An incident as text for a terminal."""

from collections.abc import Iterator
from datetime import datetime, tzinfo

from wavewarden_schemas.messages.alarm import Incident

_OUTCOMES = {"entry": "no alarm", "unconfirmed": "unconfirmed alarm", "confirmed": "confirmed alarm"}


def incident_headline(incident: Incident, tz: tzinfo | None) -> str:
    """One line that says when it began, how far it went and who ended it."""
    when = datetime.fromtimestamp(incident.started, tz)
    ending = f"disarmed by {incident.disarmed_by}" if incident.disarmed_by else "ended by itself"
    route = f" [{' > '.join(incident.zones)}]" if incident.zones else ""
    story = f"{incident.cause}{route}; {'still open' if incident.ended is None else ending}"
    return f"{incident.id}  {when:%Y-%m-%d %H:%M:%S}  {_OUTCOMES[incident.outcome]:17}  {story}"


def incident_lines(incident: Incident, tz: tzinfo | None) -> Iterator[str]:
    """The headline, and then a line for each event."""
    yield incident_headline(incident, tz)
    yield f"Mode: {incident.mode or 'disarmed'}. Sources: {', '.join(incident.sources) or 'none'}."
    for event in incident.timeline:
        when = datetime.fromtimestamp(event.time, tz)
        yield f"  {when:%m-%d %H:%M:%S}  {event.event_type:20} {event.detail}"
    if incident.omitted:
        yield f"  ({incident.omitted} events from the middle are left out)"
