"""`wavewarden init`, `doctor`, `dashboard`, `blueprints` and `schema`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, AsJson, ConfigFile
from wavewarden.cli.users import CodeFromStdin, read_code
from wavewarden.errors import UsageError

commands = typer.Typer()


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
    user: Annotated[str | None, typer.Option(metavar="NAME", help="The first user.")] = None,
    code_stdin: CodeFromStdin = False,
    no_input: Annotated[
        bool, typer.Option("--no-input", help="Ask nothing, as with --code-stdin or without a terminal.")
    ] = False,
) -> None:
    """Write a first configuration, and add a first user. No file is ever replaced."""
    from wavewarden.setup.files import require_new
    from wavewarden.setup.init import wizard
    from wavewarden.setup.init.questions import address

    require_new(config)
    given = {"host": host, "port": port, "username": username, "tls": tls, "ca_file": ca_file}
    mqtt = {key: value for key, value in given.items() if value} | address(host)
    if sys.stdin.isatty() and not (no_input or code_stdin):
        wizard.by_prompts(config, mqtt, listen, user)
    elif bool(user) != code_stdin:
        raise UsageError("without prompts, give --user and --code-stdin together, or neither")
    else:
        wizard.by_options(config, mqtt, listen, (user, read_code(code_stdin)) if user else None)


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
    from wavewarden.setup.doctor.doctor import Doctor
    from wavewarden.setup.doctor.results import ok, show

    examination = Doctor(load_config(config))
    if not as_json:
        typer.echo(f"Listening for up to {listen:g} s ...", err=True)
    findings = [ok("file", f"{config} is valid"), *asyncio.run(examination.run(listen))]
    show(findings, as_json=as_json)
    raise typer.Exit(any(finding.verdict == "fail" for finding in findings))


@commands.command()
def dashboard(
    config: ConfigFile = DEFAULT_CONFIG,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A new file. By default it is printed."),
    ] = None,
) -> None:
    """Make a Home Assistant dashboard for this configuration."""
    from wavewarden.config.loader import load_config
    from wavewarden.setup.dashboard import dashboard
    from wavewarden.setup.files import write

    text = dashboard(load_config(config))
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
