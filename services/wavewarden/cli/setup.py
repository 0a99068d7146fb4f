"""`wavewarden setup`."""

import typer

commands = typer.Typer()
