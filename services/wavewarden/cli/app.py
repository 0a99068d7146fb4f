"""The command tree. Commands import what they need when called, so that `--help` is quick."""

import os
import sys
from typing import Annotated

import typer

from wavewarden import __version__
from wavewarden.cli import (
    alarm,
    app_mode,
    backup,
    console,
    demo,
    deploy,
    motion,
    record,
    replay,
    run,
    setup,
    tag,
    walk,
    wifi_sensor,
)
from wavewarden.errors import WavewardenError

app = typer.Typer(
    help="A camera-free intruder alarm for Home Assistant.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they show local variables, and so codes
    rich_markup_mode=None,
)
for group in (demo, setup, run, console, alarm, replay, wifi_sensor, backup, deploy, app_mode):
    app.add_typer(group.commands)
motion.commands.add_typer(record.commands)
app.add_typer(motion.commands, name="motion")
app.add_typer(tag.commands, name="tag")
app.add_typer(walk.commands, name="walk")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"wavewarden {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None: ...


def main(arguments: list[str] | None = None) -> None:
    # Our arrays are small: more threads would only cost memory and time.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    try:
        app(arguments, prog_name="wavewarden")
    except WavewardenError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(error.exit_status)
