"""The commands that add and check a Wi-Fi sensor."""

import typer

commands = typer.Typer()
