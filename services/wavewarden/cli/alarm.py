"""`wavewarden incidents`, and the commands that work the panel."""

from typing import Annotated

import typer

from wavewarden.cli import arming
from wavewarden.cli.options import DEFAULT_CONFIG, AsJson, ConfigFile

commands = typer.Typer()
commands.add_typer(arming.commands)


@commands.command()
def incidents(
    wanted: Annotated[
        str, typer.Argument(metavar="[ID]", help="Explain this incident, or with `last` the latest.")
    ] = "",
    config: ConfigFile = DEFAULT_CONFIG,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="List at most this many.")] = 20,
    as_json: AsJson = False,
) -> None:
    """List incidents, newest first, or explain one."""
    from wavewarden.alarm_router.outputs.incident_text import incident_headline, incident_lines
    from wavewarden.alarm_router.storage.database import find_incidents
    from wavewarden.alarm_router.storage.paths import database_file
    from wavewarden.config.loader import load_config

    settings = load_config(config)
    path, tz = database_file(settings.data_dir), settings.zone_info
    incident = None
    for incident in find_incidents(path, wanted, limit):
        lines = incident_lines(incident, tz) if wanted else [incident_headline(incident, tz)]
        typer.echo(incident.model_dump_json() if as_json else "\n".join(lines))
    if incident is None and not as_json:
        typer.echo("There have been no incidents.")
