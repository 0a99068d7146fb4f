"""`wavewarden record`."""

import typer

commands = typer.Typer()
