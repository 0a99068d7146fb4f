"""The command that the Home Assistant app starts with."""

import typer

commands = typer.Typer()
