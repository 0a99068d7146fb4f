"""`wavewarden backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, ConfigFile

commands = typer.Typer()


@commands.command()
def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The zip file to write.")],
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Save the settings, users and all that was learnt."""
    import io

    from wavewarden.backup.archive import check_replaceable, write_backup
    from wavewarden.config.loader import load_config
    from wavewarden.storage.files import write_atomically

    check_replaceable(file)
    for model in write_backup(load_config(config), packed := io.BytesIO()):
        typer.echo(f"Note: {model} lies outside the settings' folder, so copy it yourself", err=True)
    write_atomically(file, packed.getvalue())
    typer.echo(f"Saved {file}. It holds passwords and hashed codes, so keep it safe.")


@commands.command()
def restore(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="A file from `wavewarden backup`.")],
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Put a backup in place, here or on a new machine."""
    from wavewarden.backup import restore as restoring
    from wavewarden.backup.placing import REPLACED

    restoring.restore(config, file)
    typer.echo(f"Restored. The panel is disarmed. What was replaced is in the data folder's {REPLACED}.")
