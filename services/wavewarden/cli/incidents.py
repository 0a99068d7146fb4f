"""Incidents as text, read from the router's database whether or not it is running."""

from collections.abc import Iterator
from datetime import datetime, tzinfo

import typer

from wavewarden.alarm_router.storage.database import read_incidents
from wavewarden.alarm_router.storage.paths import database_file
from wavewarden.errors import UsageError
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Incident

_OUTCOMES = {"entry": "no alarm", "unconfirmed": "unconfirmed alarm", "confirmed": "confirmed alarm"}


def show(config: Config, wanted: str, limit: int, *, as_json: bool) -> None:
    path, zone = database_file(config.data_dir), config.zone_info
    if wanted == "last":
        found = list(read_incidents(path, 1))
    elif wanted:
        found = list(read_incidents(path, 2, wanted.lower()))
        if len(found) != 1:
            raise UsageError(f"{'several' if found else 'no'} incidents have an id that starts with {wanted}")
    shown = 0
    for incident in found if wanted else read_incidents(path, limit):
        shown += 1
        if as_json:
            typer.echo(incident.model_dump_json())
        else:
            typer.echo("\n".join(_story(incident, zone)) if wanted else _headline(incident, zone))
    if not shown and not as_json:
        typer.echo("There have been no incidents.")


def _headline(incident: Incident, zone: tzinfo | None) -> str:
    when = datetime.fromtimestamp(incident.started, zone)
    ending = f"disarmed by {incident.disarmed_by}" if incident.disarmed_by else "ended by itself"
    route = f" [{' > '.join(incident.zones)}]" if incident.zones else ""
    story = f"{incident.cause}{route}; {'still open' if incident.ended is None else ending}"
    return f"{incident.id}  {when:%Y-%m-%d %H:%M:%S}  {_OUTCOMES[incident.outcome]:17}  {story}"


def _story(incident: Incident, zone: tzinfo | None) -> Iterator[str]:
    yield _headline(incident, zone)
    yield f"Mode: {incident.mode or 'disarmed'}. Sources: {', '.join(incident.sources) or 'none'}."
    for event in incident.timeline:
        when = datetime.fromtimestamp(event.time, zone)
        yield f"  {when:%m-%d %H:%M:%S}  {event.event_type:20} {event.detail}"
    if incident.omitted:
        yield f"  ({incident.omitted} events from the middle are left out)"
