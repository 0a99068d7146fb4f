"""`wavewarden motion record`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, ConfigFile
from wavewarden.errors import UsageError, WavewardenError

if TYPE_CHECKING:
    from wavewarden.csi_collector.recorder import AmplitudeCsvWriter
    from wavewarden_schemas.config.root import Config

commands = typer.Typer()


@commands.command()
def record(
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
    import time

    from wavewarden.config.loader import load_config
    from wavewarden.csi_collector.recorder import AmplitudeCsvWriter

    config = load_config(config_file)
    if link not in config.links:
        raise UsageError(f"no link is named {link}; {config_file} has {', '.join(config.links) or 'none'}")
    path = output or Path(f"{link}-{time.strftime('%Y%m%d-%H%M%S')}.csv")
    with _create(path) as file:
        tape = AmplitudeCsvWriter(file)
        try:
            if delay:
                typer.echo(f"Recording starts in {delay:g} s.", err=True)
                time.sleep(delay)
            _fill(tape, config, link, seconds)
        except KeyboardInterrupt:
            typer.echo("Stopped.", err=True)
        except OSError as error:
            raise WavewardenError(f"cannot write {path}: {error.strerror}") from None
        finally:
            if tape.packets:
                typer.echo(f"Saved {tape.seconds:.1f} s of {link}, {tape.packets} packets, to {path}")
            else:
                path.unlink()


def _create(path: Path) -> TextIO:
    try:
        return path.open("x", encoding="utf-8")
    except FileExistsError:
        raise UsageError(f"{path} exists; choose another name, or delete it first") from None
    except OSError as error:
        raise WavewardenError(f"cannot write {path}: {error.strerror}") from None


def _fill(tape: "AmplitudeCsvWriter", config: "Config", link: str, seconds: float) -> None:
    import asyncio

    from rich.console import Console
    from rich.progress import Progress

    from wavewarden.csi_collector.recorder import record

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task(f"Recording {link}", total=seconds)
        asyncio.run(record(config, link, tape, seconds, lambda: progress.update(bar, completed=tape.seconds)))
