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
    import asyncio

    from wavewarden.config.loader import load_config
    from wavewarden.console.actor import Console
    from wavewarden.launch import start_logging
    from wavewarden.runtime.supervisor import supervise_all, until_signal

    settings = load_config(config)
    address = {"host": host or settings.console.host, "port": port or settings.console.port}
    settings = settings.model_copy(update={"console": settings.console.model_copy(update=address)})
    start_logging()
    asyncio.run(until_signal(supervise_all([lambda: Console(settings)])))
