"""`wavewarden incidents`, which reads the database whether or not the router is running."""

import typer

from wavewarden.alarm_router.outputs.incident_text import incident_headline, incident_lines
from wavewarden.alarm_router.storage.database import find_incidents
from wavewarden.alarm_router.storage.paths import database_file
from wavewarden_schemas.config.root import Config


def show(config: Config, wanted: str, limit: int, *, as_json: bool) -> None:
    path, tz = database_file(config.data_dir), config.zone_info
    incident = None
    for incident in find_incidents(path, wanted, limit):
        lines = incident_lines(incident, tz) if wanted else [incident_headline(incident, tz)]
        typer.echo(incident.model_dump_json() if as_json else "\n".join(lines))
    if incident is None and not as_json:
        typer.echo("There have been no incidents.")
