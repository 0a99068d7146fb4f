"""`wavewarden user`. A running router follows these changes at once."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, AsJson, ConfigFile
from wavewarden.errors import UsageError

if TYPE_CHECKING:
    from wavewarden.alarm_router.access.users import Users

commands = typer.Typer(help="Manage the people who have a code.", no_args_is_help=True)

CodeFromStdin = Annotated[
    bool, typer.Option("--code-stdin", help="Read the code from standard input, in place of a prompt.")
]


def read_code(from_stdin: bool, *, new: bool = False) -> str:
    """Never an argument, which the shell's history and the process list would show."""
    if not from_stdin:
        return str(typer.prompt("Code", hide_input=True, confirmation_prompt=new)).strip()
    if code := sys.stdin.buffer.readline(1000).decode("utf-8-sig", errors="replace").strip():
        return code
    raise UsageError("--code-stdin: standard input holds no code")


@commands.command()
def add(
    name: str,
    config: ConfigFile = DEFAULT_CONFIG,
    code_stdin: CodeFromStdin = False,
    arm: Annotated[bool, typer.Option(help="The right to arm.")] = True,
    disarm: Annotated[bool, typer.Option(help="The right to disarm, and to change an armed panel.")] = True,
    duress: Annotated[
        bool,
        typer.Option("--duress", help="Give an existing user a second code, which sends a silent alert."),
    ] = False,
) -> None:
    """Add a user."""
    from wavewarden.alarm_router.access.users import add_user, change_users
    from wavewarden.alarm_router.outputs.notifications import require_duress_recipient
    from wavewarden.config.loader import load_config

    settings = load_config(config)
    if duress:
        require_duress_recipient(settings.alarm)
    code = read_code(code_stdin, new=True)
    if duress:
        change_users(settings.data_dir, lambda users: users.set_duress_code(name, code))
        typer.echo(f"Gave {name} a duress code.")
    else:
        add_user(settings.data_dir, name, code, may_arm=arm, may_disarm=disarm)
        typer.echo(f"Added {name}.")


@commands.command("list")
def list_users(config: ConfigFile = DEFAULT_CONFIG, as_json: AsJson = False) -> None:
    """List the users and their rights."""
    import json

    from wavewarden.alarm_router.access.users import read_users
    from wavewarden.config.loader import load_config

    users = read_users(load_config(config).data_dir).users
    width = max((len(user.name) for user in users), default=0)
    for user in users:
        has = {"arm": user.may_arm, "disarm": user.may_disarm, "duress": user.duress_hash is not None}
        line = f"{user.name:{width}}  {', '.join(right for right in has if has[right])}"
        line += "" if user.enabled else " (disabled)"
        typer.echo(json.dumps({"name": user.name, **has, "enabled": user.enabled}) if as_json else line)
    if not users and not as_json:
        typer.echo("There are no users. Add one with `wavewarden user add NAME`.")


@commands.command()
def remove(name: str, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Remove a user and their codes."""
    _change(config, lambda users: users.remove(name), f"Removed {name}.")


@commands.command()
def disable(name: str, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Treat a user's codes as wrong until the user is enabled again."""
    _change(config, lambda users: users.set_enabled(name, enabled=False), f"Disabled {name}.")


@commands.command()
def enable(name: str, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Take a disabled user's codes again."""
    _change(config, lambda users: users.set_enabled(name, enabled=True), f"Enabled {name}.")


def _change(config: Path, change: Callable[["Users"], object], done: str) -> None:
    from wavewarden.alarm_router.access.users import change_users
    from wavewarden.config.loader import load_config

    users = change_users(load_config(config).data_dir, change)
    typer.echo(done)
    if not users.can_disarm:
        warning = "Nobody can disarm now, and the panel will not arm, until you add or enable a user."
        typer.echo(warning, err=True)
