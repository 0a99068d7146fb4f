"""`wavewarden alarm`."""

import typer

commands = typer.Typer()
