"""From nothing to a configuration and a first user."""

import asyncio
import itertools
import os
import shlex
from pathlib import Path
from typing import Any

import typer
from pydantic import ValidationError

from wavewarden.alarm_router.access.users import change_users, read_users
from wavewarden.cli.options import DEFAULT_CONFIG
from wavewarden.config.loader import load_config
from wavewarden.errors import UsageError, describe_invalid
from wavewarden.mqtt.client import BrokerError
from wavewarden.setup.broker_snapshot import printable
from wavewarden.setup.doctor.checks.broker import unreachable
from wavewarden.setup.editor_schema import editor_schema
from wavewarden.setup.files import write
from wavewarden.setup.init import questions
from wavewarden.setup.init.draft import SCHEMA_FILE, draft
from wavewarden.setup.init.survey import Survey, serial_ports, survey_broker
from wavewarden_schemas.config.broker import Mqtt

_PASSWORD_VARIABLE = "WAVEWARDEN_MQTT__PASSWORD"


def by_prompts(path: Path, mqtt: dict[str, Any], seconds: float, name: str | None) -> None:
    while True:
        mqtt = questions.ask_broker(mqtt)
        typed = questions.ask_password() if "username" in mqtt and not os.getenv(_PASSWORD_VARIABLE) else ""
        try:
            survey = _survey(mqtt, typed, seconds)
            break
        except BrokerError as error:
            typer.echo(f"Error: {error}")
            if not typer.confirm("Try again? If not, the file is written with these answers", default=True):
                survey = _survey(mqtt, typed, seconds=0)
                break
    questions.ask_sensors(survey)
    data_dir = _write(path, mqtt, typed, survey)
    _finish(path, data_dir, survey, None if read_users(data_dir).users else questions.ask_user(name))


def by_options(path: Path, mqtt: dict[str, Any], seconds: float, user: tuple[str, str] | None) -> None:
    if user:
        questions.check_user(*user)
    try:
        survey = _survey(mqtt, "", seconds)
    except BrokerError as error:
        raise BrokerError(f"{error}\nNothing was written. With --listen 0, no broker is needed.") from None
    _finish(path, _write(path, mqtt, "", survey), survey, user)


def _survey(mqtt: dict[str, Any], typed: str, seconds: float) -> Survey:
    try:
        settings = Mqtt.model_validate({**mqtt, "password": typed or os.getenv(_PASSWORD_VARIABLE) or None})
    except ValidationError as error:
        raise UsageError(describe_invalid(error).removeprefix("Value error, ")) from None
    survey = Survey()
    if seconds:
        typer.echo(f"\nListening to the broker for {seconds:g} s ...")
        try:
            survey = asyncio.run(survey_broker(settings, seconds))
        except BrokerError as error:
            finding = unreachable(error)
            raise BrokerError(f"{finding.detail}; {finding.fix}") from None
    survey.ports = serial_ports()
    ports = ", ".join(f"{path} ({what})" for path, what in survey.ports.items())
    typer.echo(printable(f"Serial ports: {ports or 'none'}"))
    if seconds:
        typer.echo(printable(f"BLE scanners: {', '.join(survey.receivers) or 'none'}"))
        typer.echo(f"Zigbee2MQTT sensors:{'' if survey.sensors else ' none'}")
    for number, (name, sensor) in enumerate(survey.sensors.items(), 1):
        typer.echo(f"{number:4}  {name} ({sensor.kind})")
    return survey


def _write(path: Path, mqtt: dict[str, Any], password: str, survey: Survey) -> Path:
    """Returns where the data goes. The password has a file of its own, so the configuration can be shown."""
    if password:
        names = itertools.chain(["mqtt_password"], (f"mqtt_password_{n}" for n in itertools.count(2)))
        file = next(file for name in names if not os.path.lexists(file := path.with_name(name)))
        write(file, f"{password}\n".encode(), secret=True)
        mqtt = mqtt | {"password_file": file.name}
    if not os.path.lexists(schema := path.with_name(SCHEMA_FILE)):
        write(schema, editor_schema().encode())
    write(path, draft(mqtt, survey).encode())
    typer.echo(f"\nWrote {path}.")
    return load_config(path).data_dir


def _finish(path: Path, data_dir: Path, survey: Survey, user: tuple[str, str] | None) -> None:
    if user:
        change_users(data_dir, lambda users: users.add(*user, may_arm=True, may_disarm=True))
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
