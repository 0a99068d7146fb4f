"""What `wavewarden init` asks and prints. A wrong answer is explained, and asked for again."""

import asyncio
import os
import re
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, get_args

import typer

from wavewarden.alarm_router.access.users import add_user, read_users
from wavewarden.cli.options import DEFAULT_CONFIG
from wavewarden.cli.users import read_code
from wavewarden.errors import UsageError
from wavewarden.mqtt.client import BrokerError
from wavewarden.setup.broker_snapshot import printable
from wavewarden.setup.init.first_setup import broker_settings, check_user, parse_address, write_configuration
from wavewarden.setup.init.survey import Survey, guess_kind, survey_home
from wavewarden_schemas.config.sensors import SensorKind

T = TypeVar("T")

_PASSWORD_VARIABLE = "WAVEWARDEN_MQTT__PASSWORD"


def by_prompts(path: Path, mqtt: dict[str, Any], seconds: float, name: str | None) -> None:
    survey = None
    while survey is None:
        mqtt, password = _ask_broker(mqtt)
        try:
            survey = _survey(mqtt, password, seconds)
        except BrokerError as error:
            typer.echo(f"Error: {error}")
            if not typer.confirm("Try again? If not, the file is written with these answers", default=True):
                survey = _survey(mqtt, password, seconds=0)
    _ask_sensors(survey)
    data_dir = write_configuration(path, mqtt, password, survey).data_dir
    typer.echo(f"\nWrote {path}.")
    _finish(path, data_dir, survey, None if read_users(data_dir).users else _ask_user(name))


def by_options(path: Path, mqtt: dict[str, Any], seconds: float, user: tuple[str, str] | None) -> None:
    if user:
        check_user(*user)
    try:
        survey = _survey(mqtt, "", seconds)
    except BrokerError as error:
        raise BrokerError(f"{error}\nNothing was written. With --listen 0, no broker is needed.") from None
    data_dir = write_configuration(path, mqtt, "", survey).data_dir
    typer.echo(f"\nWrote {path}.")
    _finish(path, data_dir, survey, user)


def _survey(mqtt: dict[str, Any], password: str, seconds: float) -> Survey:
    settings = broker_settings(mqtt, password or os.getenv(_PASSWORD_VARIABLE))
    if seconds:
        typer.echo(f"\nListening to the broker for {seconds:g} s ...")
    survey = asyncio.run(survey_home(settings, seconds))
    ports = ", ".join(f"{path} ({what})" for path, what in survey.ports.items())
    typer.echo(printable(f"Serial ports: {ports or 'none'}"))
    if seconds:
        typer.echo(printable(f"BLE scanners: {', '.join(survey.receivers) or 'none'}"))
        typer.echo(f"Zigbee2MQTT sensors:{'' if survey.sensors else ' none'}")
    for number, (name, sensor) in enumerate(survey.sensors.items(), 1):
        typer.echo(f"{number:4}  {name} ({sensor.kind})")
    return survey


def _finish(path: Path, data_dir: Path, survey: Survey, user: tuple[str, str] | None) -> None:
    if user:
        add_user(data_dir, *user)
    if names := ", ".join(it.name for it in read_users(data_dir).users):
        typer.echo(f"Users with a code: {names}.")
    option = "" if path == DEFAULT_CONFIG else f" --config {shlex.quote(str(path))}"
    forwards = any(sensor.entity for sensor in survey.sensors.values())
    steps = {
        f"Add a sensor or a link to {path}; its comments show how.": not survey.sensors,
        f"Add a user: wavewarden user add NAME{option}": not names,
        f"Start the alarm: wavewarden run{option}": True,
        f"Make a keypad for Home Assistant: wavewarden dashboard{option}": True,
        "Have Home Assistant tell your phone of an alarm: wavewarden blueprints": True,
        "Pick the entities that you named in the forwarding blueprint, which comes with those.": forwards,
        f"Check it all, in a second terminal: wavewarden doctor{option}": True,
    }
    typer.echo("\nNext:")
    for number, step in enumerate(filter(steps.get, steps), 1):
        typer.echo(f"{number:4}. {step}")


def _ask_broker(mqtt: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """Offer the settings in `mqtt`, and return the new ones and the typed password."""
    typer.echo("Wavewarden needs the MQTT broker that Home Assistant uses.")
    given = _ask("Broker", parse_address, mqtt["host"])
    if "port" not in given:
        given["port"] = _ask("Port", _port, str(mqtt["port"]))
    given["username"] = _ask("Username (empty for none)", str, mqtt.get("username", ""))
    password = ""
    if given["username"] and not os.getenv(_PASSWORD_VARIABLE):
        password = typer.prompt("Password", hide_input=True, default="", show_default=False)
    return {key: value for key, value in (mqtt | given).items() if value}, password


def _ask_sensors(survey: Survey) -> None:
    if names := list(survey.sensors):
        typer.echo("Leave out any that does not guard the house, such as one on a fridge or in the garden.")
        for number in _ask("Numbers to leave out (empty for none)", partial(_numbers, len(names)), ""):
            survey.leave_out(names[number - 1])
    typer.echo("\nAny other sensor of Home Assistant will do too, such as binary_sensor.back_door.")
    hint = "give the id of a binary sensor, as under Settings > Devices & services > Entities"
    read_entity = partial(_matching, r"|(binary_sensor|input_boolean)\.[a-z0-9_]{1,200}", hint)
    kinds = ", ".join(get_args(SensorKind))
    read_kind = partial(_matching, "|".join(get_args(SensorKind)), f"choose from {kinds}")
    while entity := _ask("Entity id (empty to go on)", read_entity, ""):
        survey.add_entity(entity, _ask(f"Kind ({kinds})", read_kind, guess_kind(entity)))


def _ask_user(name: str | None) -> tuple[str, str]:
    typer.echo("\nArming and disarming need a code. Digits alone get a keypad in Home Assistant.")
    while True:
        typed, name = name or _ask("Your name", str, None), None
        try:
            check_user(typed)
            name = typed
            check_user(name, code := read_code(from_stdin=False, new=True))
        except UsageError as error:
            typer.echo(f"Error: {error}")
        else:
            return name, code


def _ask(question: str, read: Callable[[str], T], default: str | None) -> T:
    while True:
        answer = typer.prompt(question, default=default, show_default=bool(default))
        try:
            return read(printable(answer).strip())
        except UsageError as error:
            typer.echo(f"Error: {error}")


def _port(answer: str) -> int:
    if not (re.fullmatch(r"[0-9]{1,5}", answer) and 1 <= int(answer) <= 65535):
        raise UsageError("a port is a number from 1 to 65535")
    return int(answer)


def _numbers(highest: int, answer: str) -> list[int]:
    words = set(answer.replace(",", " ").split())
    if not words <= set(map(str, range(1, highest + 1))):
        raise UsageError(f"give numbers from 1 to {highest}, with spaces between them")
    return sorted(map(int, words))


def _matching(pattern: str, hint: str, answer: str) -> str:
    if not re.fullmatch(pattern, answer.lower()):
        raise UsageError(hint)
    return answer.lower()
