"""`wavewarden app`: what Home Assistant's Supervisor runs. Users never type it, so it is hidden."""

import os
from pathlib import Path
from typing import Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, ConfigFile
from wavewarden.errors import UsageError

commands = typer.Typer()
_app = typer.Typer(help="Run as an app of Home Assistant OS.", no_args_is_help=True)
commands.add_typer(_app, name="app", hidden=True)

DataFolder = Annotated[Path, typer.Option(envvar="WAVEWARDEN_DATA_DIR", help="The app's own folder.")]


@_app.command()
def run(
    data: DataFolder,
    config: ConfigFile = DEFAULT_CONFIG,
    supervisor: Annotated[str, typer.Option(help="Supervisor's API.")] = "http://supervisor",
    ingress_peer: Annotated[str, typer.Option(help="The one address that is served.")] = "172.30.32.2",
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "0.0.0.0",
    port: Annotated[int, typer.Option(help="The `ingress_port` of config.yaml.")] = 8099,
) -> None:
    """Run the services, and the console behind ingress."""
    if not (token := os.environ.get("SUPERVISOR_TOKEN")):
        raise UsageError("this is not an app of Home Assistant OS", "use `wavewarden run`")

    import asyncio

    from wavewarden.app.launcher import App
    from wavewarden.app.supervisor_api import SupervisorApi
    from wavewarden.launch import start_logging
    from wavewarden.runtime.supervisor import until_signal

    start_logging()
    app = App(SupervisorApi(supervisor, token), config, data, host, port, ingress_peer)
    asyncio.run(until_signal([app.run()]))


@_app.command()
def before_backup(data: DataFolder) -> None:
    """Copy the databases, so that the backup holds them whole."""
    from wavewarden.app.snapshot import take_snapshot

    take_snapshot(data)


@_app.command()
def after_backup(data: DataFolder) -> None:
    """Remove the copies."""
    from wavewarden.app.snapshot import drop_snapshot

    drop_snapshot(data)
