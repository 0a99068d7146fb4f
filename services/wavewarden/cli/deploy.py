"""`wavewarden accounts`."""

from pathlib import Path
from typing import Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, ConfigFile

commands = typer.Typer()


@commands.command()
def accounts(
    folder: Annotated[Path, typer.Argument(help="Where the files go.")] = Path("accounts"),
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Write broker accounts and their access lists.

    Run it again after adding a sensor. It keeps every password; delete NAME.env to get a new one.
    """
    from wavewarden.config.loader import load_config
    from wavewarden.deployment.access import rights_by_account
    from wavewarden.deployment.accounts import write_accounts

    written = write_accounts(folder, rights_by_account(load_config(config)))
    for heading, names in (
        ("New passwords", written.new),
        ("Passwords kept", written.kept),
        ("No longer accepted", written.unused),
    ):
        if names:
            typer.echo(f"{heading}: {', '.join(names)}")
    typer.echo(f"Each login is in {folder / 'NAME.env'}. Restart the broker to load {folder / 'broker'}.")
