"""`wavewarden deploy`."""

import typer

commands = typer.Typer()
