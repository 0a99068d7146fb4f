"""`wavewarden arm`, `disarm`, `status` and the other commands that talk to a running router."""

from typing import Annotated

import typer

from wavewarden.cli import users
from wavewarden.cli.options import DEFAULT_CONFIG, AsJson, ConfigFile
from wavewarden.cli.users import CodeFromStdin, read_code

commands = typer.Typer()
commands.add_typer(users.commands, name="user")

OneArea = Annotated[str | None, typer.Option(metavar="NAME", help="Only this area. By default, all.")]


@commands.command()
def arm(
    mode: Annotated[str, typer.Argument(help="away, home, night or vacation.")] = "away",
    config: ConfigFile = DEFAULT_CONFIG,
    area: OneArea = None,
    bypass: Annotated[str, typer.Option(metavar="NAME,...", help="Leave these sources out.")] = "",
    force: Annotated[bool, typer.Option("--force", help="Leave out open and faulty sensors.")] = False,
    skip_delay: Annotated[bool, typer.Option("--skip-delay", help="Arm without the exit delay.")] = False,
    code_stdin: CodeFromStdin = False,
) -> None:
    """Arm the panel."""
    from wavewarden.cli import panel

    action, settings = panel.arming_action(mode), panel.load(config)
    code = read_code(code_stdin) if code_stdin or panel.needs_code(settings, area, arming=True) else None
    options = {"bypass": users.split_names(bypass), "bypass_open_sensors": force, "skip_delay": skip_delay}
    panel.send(settings, action, code, area=area, **options)


@commands.command()
def disarm(
    config: ConfigFile = DEFAULT_CONFIG, area: OneArea = None, code_stdin: CodeFromStdin = False
) -> None:
    """Disarm the panel."""
    from wavewarden.cli import panel

    panel.send(panel.load(config), "DISARM", read_code(code_stdin), area=area)


@commands.command()
def undo_bypass(
    sources: Annotated[str, typer.Argument(metavar="[NAME,...]", help="By default, all.")] = "",
    config: ConfigFile = DEFAULT_CONFIG,
    code_stdin: CodeFromStdin = False,
) -> None:
    """Watch bypassed sources again."""
    from wavewarden.cli import panel

    panel.send(panel.load(config), "UNDO_BYPASS", read_code(code_stdin), bypass=users.split_names(sources))


@commands.command()
def false_alarm(
    incident: Annotated[str, typer.Argument(metavar="[ID]", help="By default, the latest alarm.")] = "",
    config: ConfigFile = DEFAULT_CONFIG,
    undo: Annotated[bool, typer.Option("--undo", help="Take it back.")] = False,
    code_stdin: CodeFromStdin = False,
) -> None:
    """Mark an incident as a false alarm, so that its sources lose trust."""
    from wavewarden.cli import panel

    action = "UNDO_FALSE_ALARM" if undo else "FALSE_ALARM"
    panel.send(panel.load(config), action, read_code(code_stdin), incident=incident)


@commands.command()
def status(config: ConfigFile = DEFAULT_CONFIG, area: OneArea = None, as_json: AsJson = False) -> None:
    """Show the panel's state, its readiness and any trouble."""
    from wavewarden.cli import panel

    panel.show_status(panel.load(config), area, as_json=as_json)


@commands.command()
def trial(config: ConfigFile = DEFAULT_CONFIG, as_json: AsJson = False) -> None:
    """Show what the alarm would have done since its trial began."""
    from wavewarden.cli import panel

    panel.show_trial(panel.load(config), as_json=as_json)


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
