"""`wavewarden wifi-sensor`: the commands that add and check a Wi-Fi sensor."""

from typing import TYPE_CHECKING, Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, ConfigFile
from wavewarden.errors import UsageError

if TYPE_CHECKING:
    from wavewarden_schemas.messages.csi import Chip

commands = typer.Typer()
_sensor = typer.Typer(help="Add and check a Wi-Fi sensor: an ESP32 that runs ESPHome.", no_args_is_help=True)
commands.add_typer(_sensor, name="wifi-sensor")

LinkName = Annotated[str, typer.Argument(metavar="LINK", help="The sensor's link in the configuration.")]
ChipName = Annotated[
    str, typer.Option("--chip", prompt="Chip (S3, C3, C6, C5, S2 or ESP32)", help="As printed on the board.")
]
Host = Annotated[
    str,
    typer.Option(
        prompt="This machine's address on your network", help="Where the board finds Wavewarden: IP or name."
    ),
]
Repository = Annotated[
    str | None, typer.Option(metavar="URL", help="Have ESPHome fetch the component from this GitHub address.")
]


@_sensor.command()
def add(
    room: Annotated[str, typer.Argument(metavar="ROOM", help="The room that it will watch.")],
    chip: ChipName,
    host: Host,
    repository: Repository = None,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Add a sensor to the configuration, and print the YAML to paste into ESPHome."""
    from wavewarden.config.document import ConfigDocument, Edit
    from wavewarden.setup.wifi_sensor import plan_sensor

    document = ConfigDocument(config_file)
    sensor = plan_sensor(document.preview([]), room, _chip(chip), host, repository)
    document.save([Edit(("links", sensor.name), sensor.settings)], document.version)
    typer.echo(sensor.yaml, nl=False)
    typer.echo(
        f"\nAdded the link {sensor.name} to {config_file}. Paste the YAML above into a new ESPHome device, "
        f"install it, and then run: wavewarden wifi-sensor check {sensor.name}",
        err=True,
    )


@_sensor.command("yaml")
def print_yaml(
    link: LinkName,
    chip: ChipName,
    host: Host,
    repository: Repository = None,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Print a sensor's YAML again, with the key that it has."""
    from wavewarden.config.loader import load_config
    from wavewarden.setup.wifi_sensor import sensor_yaml

    typer.echo(sensor_yaml(load_config(config_file), link, _chip(chip), host, repository), nl=False)


@_sensor.command()
def check(
    link: LinkName,
    seconds: Annotated[float, typer.Option(min=5, max=3600, help="How long it takes in all.")] = 300,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Check a sensor in an empty room and with a walk. The result fits in a bug report."""
    import asyncio

    from wavewarden.config.loader import load_config
    from wavewarden.setup.wifi_sensor_check import check_sensor

    config = load_config(config_file)
    findings = asyncio.run(check_sensor(config, link, seconds, lambda words: typer.echo(words, err=True)))
    typer.echo("\n".join(findings.lines()))
    if findings.faults:
        raise typer.Exit(1)


def _chip(typed: str) -> "Chip":
    from wavewarden_schemas.messages.csi import Chip

    model = "".join(filter(str.isalnum, typed.lower()))
    try:
        return Chip(model and f"esp32{model.removeprefix('esp32')}")
    except ValueError:
        raise UsageError(f"the chip {typed} is not supported", "give S3, C3, C6, C5, S2 or ESP32") from None
