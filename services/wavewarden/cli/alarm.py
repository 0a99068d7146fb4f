"""`wavewarden arm`, `disarm`, `status`, `walk-test` and `incidents`."""

from typing import Annotated

import typer

from wavewarden.cli import users
from wavewarden.cli.options import DEFAULT_CONFIG, AsJson, ConfigFile
from wavewarden.cli.users import CodeFromStdin, read_code

commands = typer.Typer()
commands.add_typer(users.commands, name="user")


@commands.command()
def arm(
    mode: Annotated[str, typer.Argument(help="away, home, night or vacation.")] = "away",
    config: ConfigFile = DEFAULT_CONFIG,
    bypass: Annotated[str, typer.Option(metavar="NAME,...", help="Leave these sources out.")] = "",
    force: Annotated[bool, typer.Option("--force", help="Leave out open and faulty sensors.")] = False,
    skip_delay: Annotated[bool, typer.Option("--skip-delay", help="Arm without the exit delay.")] = False,
    code_stdin: CodeFromStdin = False,
) -> None:
    """Arm the panel."""
    from wavewarden.cli import panel

    action, settings = panel.arming_action(mode), panel.load(config)
    names = [name.strip() for name in bypass.split(",") if name.strip()]
    code = read_code(code_stdin) if code_stdin or panel.needs_code(settings, arming=True) else None
    panel.send(settings, action, code, bypass=names, bypass_open_sensors=force, skip_delay=skip_delay)


@commands.command()
def disarm(config: ConfigFile = DEFAULT_CONFIG, code_stdin: CodeFromStdin = False) -> None:
    """Disarm the panel."""
    from wavewarden.cli import panel

    panel.send(panel.load(config), "DISARM", read_code(code_stdin))


@commands.command()
def status(config: ConfigFile = DEFAULT_CONFIG, as_json: AsJson = False) -> None:
    """Show the panel's state, its readiness and any trouble."""
    from wavewarden.cli import panel

    panel.show_status(panel.load(config), as_json=as_json)


@commands.command()
def walk_test(
    config: ConfigFile = DEFAULT_CONFIG,
    seconds: Annotated[float, typer.Option(min=1, max=900, help="End it after this long.")] = 900,
    code_stdin: CodeFromStdin = False,
) -> None:
    """Show which links and sensors see you, until Ctrl-C. An armed panel is disarmed first."""
    from wavewarden.cli import panel

    settings = panel.load(config)
    code = read_code(code_stdin) if code_stdin or panel.needs_code(settings, arming=False) else None
    panel.walk(settings, code, seconds)


@commands.command()
def incidents(
    wanted: Annotated[
        str, typer.Argument(metavar="[ID]", help="Explain this incident, or with `last` the latest.")
    ] = "",
    config: ConfigFile = DEFAULT_CONFIG,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="List at most this many.")] = 20,
    as_json: AsJson = False,
) -> None:
    """List incidents, newest first, or explain one."""
    from wavewarden.alarm_router.outputs.incident_text import incident_headline, incident_lines
    from wavewarden.alarm_router.storage.database import find_incidents
    from wavewarden.alarm_router.storage.paths import database_file
    from wavewarden.config.loader import load_config

    settings = load_config(config)
    path, tz = database_file(settings.data_dir), settings.zone_info
    incident = None
    for incident in find_incidents(path, wanted, limit):
        lines = incident_lines(incident, tz) if wanted else [incident_headline(incident, tz)]
        typer.echo(incident.model_dump_json() if as_json else "\n".join(lines))
    if incident is None and not as_json:
        typer.echo("There have been no incidents.")
