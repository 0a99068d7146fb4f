"""`wavewarden user`. A running router follows these changes at once."""

import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, AsJson, ConfigFile
from wavewarden.errors import UsageError, describe_invalid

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


def split_names(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


@commands.command()
def add(
    name: str,
    config: ConfigFile = DEFAULT_CONFIG,
    code_stdin: CodeFromStdin = False,
    arm: Annotated[
        bool, typer.Option(help="The right to arm, and to go to a mode that watches more.")
    ] = True,
    disarm: Annotated[bool, typer.Option(help="The right to disarm, and to lessen what is watched.")] = True,
    areas: Annotated[
        str, typer.Option("--areas", "--area", metavar="NAME,...", help="Only these areas.")
    ] = "",
    once: Annotated[bool, typer.Option("--once", help="The code works for one command.")] = False,
    until: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="The last day on which the code works."
        ),
    ] = None,
    schedule: Annotated[
        list[str] | None,
        typer.Option(
            metavar="'DAYS HOURS'", help="When the code works, such as 'tue,thu 9-13'. May be repeated."
        ),
    ] = None,
    duress: Annotated[
        bool,
        typer.Option("--duress", help="Give an existing user a second code, which sends a silent alert."),
    ] = False,
) -> None:
    """Add a user."""
    from wavewarden.alarm_router.access.code_validity import parse_hours
    from wavewarden.alarm_router.access.users import change_users, check_rights
    from wavewarden.alarm_router.outputs.notification_text import require_duress_recipient
    from wavewarden.config.loader import load_config
    from wavewarden_schemas.messages.access import Rights

    settings = load_config(config)
    hours = [parse_hours(text) for text in schedule or ()]
    limits = {"areas": split_names(areas), "once": once, "until": until and until.date(), "schedule": hours}
    try:
        rights = Rights.model_validate({"may_arm": arm, "may_disarm": disarm, **limits})
    except ValueError as error:
        raise UsageError(describe_invalid(error)) from None
    check_rights(rights, settings, datetime.now(settings.zone_info).date())
    if duress:
        if rights != Rights():
            raise UsageError("a duress code has its user's rights and limits", "leave the other options out")
        require_duress_recipient(settings.alarm)
    code = read_code(code_stdin, new=True)
    if duress:
        change_users(settings.data_dir, lambda users: users.set_duress_code(name, code))
        typer.echo(f"Gave {name} a duress code.")
    else:
        change_users(settings.data_dir, lambda users: users.add(name, code, **dict(rights)))
        typer.echo(f"Added {name}.")


@commands.command("code")
def change_code(name: str, config: ConfigFile = DEFAULT_CONFIG, code_stdin: CodeFromStdin = False) -> None:
    """Give a user a new code."""
    code = read_code(code_stdin, new=True)
    _change(config, lambda users: users.set_code(name, code), f"Gave {name} a new code.")


@commands.command("list")
def list_users(config: ConfigFile = DEFAULT_CONFIG, as_json: AsJson = False) -> None:
    """List the users, their rights and their limits."""
    import json

    from wavewarden.alarm_router.access.code_validity import describe_limits
    from wavewarden.alarm_router.access.users import read_users
    from wavewarden.config.loader import load_config

    stored = read_users(load_config(config).data_dir)
    width = max((len(user.name) for user in stored.users), default=0)
    for user in stored.users:
        has = {"arm": user.may_arm, "disarm": user.may_disarm, "duress": user.duress_hash is not None}
        words = "; ".join([", ".join(right for right in has if has[right]), *describe_limits(user)])
        line = f"{user.name:{width}}  {words}{'' if user.enabled else ' (disabled)'}"
        limits = user.rights.model_dump(mode="json", exclude={"may_arm", "may_disarm"})
        typer.echo(json.dumps({"name": user.name, **has, **limits}) if as_json else line)
    if not stored.users and not as_json:
        typer.echo("There are no users. Add one with `wavewarden user add NAME`.")
    if stored.revoked and not as_json:
        typer.echo(f"Revoked buttons: {', '.join(stored.revoked)}")


@commands.command()
def revoke(
    button: Annotated[str, typer.Argument(help="Its name under alarm.buttons.")],
    config: ConfigFile = DEFAULT_CONFIG,
    undo: Annotated[bool, typer.Option("--undo", help="Let it work again.")] = False,
) -> None:
    """Stop a lost NFC tag or button from working, even while the panel is armed."""
    from wavewarden.alarm_router.access.users import check_button
    from wavewarden.config.loader import load_config

    if not undo:
        check_button(button, load_config(config))
    done = f"{button} works again." if undo else f"Revoked {button}."
    _change(config, lambda users: users.set_revoked(button, revoked=not undo), done)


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
