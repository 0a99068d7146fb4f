"""`wavewarden init`, `doctor`, `dashboard`, `blueprints` and `schema`."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, AsJson, ConfigFile
from wavewarden.cli.users import CodeFromStdin, read_code
from wavewarden.errors import UsageError

commands = typer.Typer()

_RESULT_KEYS = ("subject", "verdict", "detail", "mend")  # users' scripts read these
_VERDICT_MARKS = {"ok": ("ok  ", "green"), "note": ("note", "yellow"), "fail": ("FAIL", "red")}


@commands.command()
def init(
    config: ConfigFile = DEFAULT_CONFIG,
    host: Annotated[str, typer.Option(envvar="WAVEWARDEN_MQTT__HOST", help="The broker.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(envvar="WAVEWARDEN_MQTT__PORT", min=1, max=65535)] = 1883,
    username: Annotated[
        str,
        typer.Option(
            envvar="WAVEWARDEN_MQTT__USERNAME",
            help="The account on the broker. Without prompts, set WAVEWARDEN_MQTT__PASSWORD too.",
        ),
    ] = "",
    tls: Annotated[bool, typer.Option("--tls", help="Encrypt the connection to the broker.")] = False,
    ca_file: Annotated[
        Path | None, typer.Option(resolve_path=True, help="The authority that signed its certificate.")
    ] = None,
    listen: Annotated[
        float,
        typer.Option(min=0, max=300, help="Seconds to listen for sensors. With 0, no broker is needed."),
    ] = 6,
    home_assistant: Annotated[
        str,
        typer.Option(
            metavar="URL",
            envvar="WAVEWARDEN_HOME_ASSISTANT__URL",
            help="Home Assistant's address. Without prompts, set WAVEWARDEN_HOME_ASSISTANT__TOKEN too.",
        ),
    ] = "",
    pets: Annotated[bool, typer.Option("--pets", help="A pet moves about the house.")] = False,
    user: Annotated[str | None, typer.Option(metavar="NAME", help="The first user.")] = None,
    code_stdin: CodeFromStdin = False,
    no_input: Annotated[
        bool, typer.Option("--no-input", help="Ask nothing, as with --code-stdin or without a terminal.")
    ] = False,
) -> None:
    """Write a first configuration, and add a first user. No file is ever replaced."""
    from wavewarden.cli.init import by_options, by_prompts
    from wavewarden.setup.files import require_new
    from wavewarden.setup.init.first_setup import parse_address

    require_new(config)
    given = {"host": host, "port": port, "username": username, "tls": tls, "ca_file": ca_file}
    mqtt = {key: value for key, value in given.items() if value} | parse_address(host)
    if sys.stdin.isatty() and not (no_input or code_stdin):
        by_prompts(config, mqtt, listen, user, url=home_assistant, pets=pets)
    elif bool(user) != code_stdin:
        raise UsageError("without prompts, give --user and --code-stdin together, or neither")
    else:
        by_options(
            config,
            mqtt,
            listen,
            (user, read_code(code_stdin)) if user else None,
            url=home_assistant,
            pets=pets,
        )


@commands.command()
def doctor(
    config: ConfigFile = DEFAULT_CONFIG,
    listen: Annotated[
        float, typer.Option(min=1, max=600, help="The most seconds to wait for links, sensors and scanners.")
    ] = 10,
    as_json: AsJson = False,
) -> None:
    """Check the installation, and say how to fix what fails."""
    import asyncio

    from wavewarden.config.loader import load_config
    from wavewarden.setup.broker_snapshot import printable
    from wavewarden.setup.doctor.doctor import Doctor
    from wavewarden.setup.doctor.results import ok

    checks = Doctor(load_config(config))
    if not as_json:
        typer.echo(f"Listening for up to {listen:g} s ...", err=True)
    results = [ok("file", f"{config} is valid"), *asyncio.run(checks.run(listen))]
    counts = Counter[str](result.verdict for result in results)
    if as_json:
        typer.echo("\n".join(json.dumps(dict(zip(_RESULT_KEYS, it, strict=True))) for it in results))
    else:
        width = max(len(result.subject) for result in results)
        for subject, verdict, detail, fix in results:
            typer.echo(f"{typer.style(*_VERDICT_MARKS[verdict])}  {subject:{width}}  {printable(detail)}")
            if fix:
                typer.echo(f"{'':{width + 8}}-> {printable(fix)}")
        left = [f"{counts[it]} to {do}" for it, do in (("fail", "fix"), ("note", "look into")) if counts[it]]
        typer.echo(f"\n{', '.join(left) or 'All is well'}.")
    raise typer.Exit(bool(counts["fail"]))


@commands.command()
def dashboard(
    config: ConfigFile = DEFAULT_CONFIG,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A new file. By default it is printed."),
    ] = None,
    keypad: Annotated[
        bool,
        typer.Option(
            "--keypad", help="With Home Assistant's keypad. First keep its codes out of the recorder."
        ),
    ] = False,
) -> None:
    """Make a Home Assistant dashboard for this configuration."""
    from wavewarden.config.loader import load_config
    from wavewarden.setup.dashboard import dashboard_file
    from wavewarden.setup.files import write

    text = dashboard_file(load_config(config), keypad=keypad)
    if output:
        write(output, text.encode())
    typer.echo(f"Wrote {output}." if output else text.rstrip("\n"))


@commands.command()
def blueprints(
    folder: Annotated[
        Path, typer.Argument(help="Home Assistant's configuration folder, or one to copy them from.")
    ] = Path(),
    force: Annotated[bool, typer.Option("--force", help="Replace blueprints that differ.")] = False,
) -> None:
    """Write the blueprints for Home Assistant."""
    from wavewarden.setup.blueprints import write_blueprints

    for path in write_blueprints(folder, replace=force):
        typer.echo(f"Wrote {path}")
    if not (folder / "configuration.yaml").exists():
        typer.echo("Copy the blueprints folder to where Home Assistant's configuration.yaml is.")
    typer.echo("They then appear under Settings > Automations & scenes > Blueprints.")


@commands.command()
def schema() -> None:
    """Print the configuration's JSON Schema, for editors."""
    from wavewarden.setup.editor_schema import editor_schema

    typer.echo(editor_schema(), nl=False)
