"""`wavewarden motion record`."""

from pathlib import Path
from typing import Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, ConfigFile
from wavewarden.errors import UsageError

commands = typer.Typer()


@commands.command("record")
def record_link(
    link: Annotated[str, typer.Argument(metavar="LINK", help="A link of the configuration.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A new file. By default LINK-DATE-TIME.csv."),
    ] = None,
    seconds: Annotated[float, typer.Option(min=1, max=86_400, help="How long. Ctrl-C ends it early.")] = 60,
    delay: Annotated[float, typer.Option(min=0, max=3600, help="Seconds to leave the room first.")] = 0,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Save a live link to a file that `detect` and `learn` read. The collector may keep running."""
    import asyncio
    import time

    from rich.console import Console
    from rich.progress import Progress

    from wavewarden.config.loader import load_config
    from wavewarden.csi_collector.recorder import new_recording, record

    config = load_config(config_file)
    if link not in config.links:
        raise UsageError(f"no link is named {link}; {config_file} has {', '.join(config.links) or 'none'}")
    path = output or Path(f"{link}-{time.strftime('%Y%m%d-%H%M%S')}.csv")
    console = Console(stderr=True)
    with new_recording(path) as writer:
        try:
            if delay:
                typer.echo(f"Recording starts in {delay:g} s.", err=True)
                time.sleep(delay)
            with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
                task = bar.add_task(f"Recording {link}", total=seconds)
                asyncio.run(record(config, link, writer, seconds, lambda at: bar.update(task, completed=at)))
        except KeyboardInterrupt:
            typer.echo("Stopped.", err=True)
        finally:
            if writer.packets:
                typer.echo(f"Saved {writer.seconds:.1f} s of {link}, {writer.packets} packets, to {path}")
