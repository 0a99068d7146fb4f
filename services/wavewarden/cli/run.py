"""`wavewarden run`."""

from typing import Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, ConfigFile

commands = typer.Typer()


@commands.command()
def run(
    services: Annotated[
        list[str] | None, typer.Argument(metavar="[SERVICE]...", help="By default, all that the file needs.")
    ] = None,
    config: ConfigFile = DEFAULT_CONFIG,
    only: Annotated[
        str, typer.Option(metavar="NAME,...", help="Collect and detect only these links or tags.")
    ] = "",
) -> None:
    """Run services until stopped."""
    import asyncio

    from wavewarden.launch import Launcher, start_logging
    from wavewarden.runtime.supervisor import until_signal

    launcher = Launcher(config, services or None, frozenset(filter(None, map(str.strip, only.split(",")))))
    start_logging()
    asyncio.run(until_signal([launcher.run()]))
