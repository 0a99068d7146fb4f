"""`wavewarden console`."""

import typer

commands = typer.Typer()
