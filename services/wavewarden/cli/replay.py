"""`wavewarden replay`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, AsJson, ConfigFile

commands = typer.Typer()


@commands.command()
def replay(
    logs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[LOG]...", help="CSV files of time,sensor,state, or Home Assistant's history."
        ),
    ] = None,
    csi: Annotated[
        list[str] | None, typer.Option(metavar="LINK=FILE", help="Play a recording in place of a link.")
    ] = None,
    armed: Annotated[
        Path | None,
        typer.Option(metavar="PERIODS", help="A CSV of start,end. By default, while every person was away."),
    ] = None,
    config: ConfigFile = DEFAULT_CONFIG,
    as_json: AsJson = False,
) -> None:
    """Show what the alarm would have done with recorded input. It changes nothing."""
    from wavewarden.config.loader import load_config
    from wavewarden.offline.replay.recordings import replay_files
    from wavewarden.offline.replay.summary import ReplaySummary

    settings = load_config(config)
    events = replay_files(
        settings, logs or [], csi or [], armed, lambda it: typer.echo(f"Note: {it}", err=True)
    )
    if as_json:
        sys.stdout.writelines(f"{event.model_dump_json()}\n" for event in events)
    else:
        typer.echo("\n".join(ReplaySummary.of(events).lines(settings.zone_info)))
