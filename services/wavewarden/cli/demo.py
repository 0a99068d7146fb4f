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

    colours = {"caption": "cyan", "alarm": "yellow"}
    run_demo(
        lambda line, kind: typer.secho(line, fg=colours.get(kind), dim=kind == "sense"),
        browser=sys.stdout.isatty() if browser is None else browser,
    )
