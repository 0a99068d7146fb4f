"""`wavewarden demo`."""

import sys
from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def demo(
    browser: Annotated[
        bool | None,
        typer.Option(
            "--browser/--no-browser",
            help="Open the console, and stay until Ctrl-C. By default, when run from a terminal.",
        ),
    ] = None,
) -> None:
    """Show everything at work on a simulated flat."""
    from wavewarden.simulation.demo import run_demo

    def show(line: str, kind: str) -> None:
        typer.secho(line, fg={"caption": "cyan", "alarm": "yellow"}.get(kind), dim=kind == "sense")

    run_demo(show, browser=sys.stdout.isatty() if browser is None else browser)
