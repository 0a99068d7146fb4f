"""`wavewarden console`."""

from typing import Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, ConfigFile

commands = typer.Typer()


@commands.command()
def console(
    config: ConfigFile = DEFAULT_CONFIG,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="In place of console.host. Any but loopback needs a password."),
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="In place of console.port.")] = None,
) -> None:
    """Serve the live console to browsers until stopped."""
    from wavewarden.console.actor import serve
    from wavewarden.launch import start_logging

    start_logging()
    serve(config, host, port)
