"""What `init` asks. A wrong answer is explained, and asked for again."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, get_args
from urllib.parse import urlsplit

import typer

from wavewarden.alarm_router.access.users import Users
from wavewarden.cli.users import read_code
from wavewarden.errors import UsageError
from wavewarden.setup.broker_snapshot import printable
from wavewarden.setup.init.survey import Survey
from wavewarden.setup.zigbee import kind_of
from wavewarden_schemas.config.sensors import Sensor, SensorKind

T = TypeVar("T")

_KINDS = get_args(SensorKind)


def address(text: str) -> dict[str, Any]:
    """`host`, `host:port` or `mqtts://host:port`, as settings of the `mqtt` section."""
    text = text.strip()
    if text.count(":") > 1 and not set("[/") & set(text):  # a bare IPv6 address
        return {"host": text}
    with suppress(ValueError):
        parts = urlsplit(text if "://" in text else f"mqtt://{text}")
        if parts.hostname and parts.scheme in ("mqtt", "mqtts", "tcp") and "@" not in text:
            parts.hostname.encode("idna")
            found = {"host": parts.hostname, "port": parts.port, "tls": parts.scheme == "mqtts"}
            return {key: value for key, value in found.items() if value}
    raise UsageError(
        "give the MQTT broker's name or address, such as 192.168.1.10 or homeassistant.local:1883"
    )


def ask_broker(mqtt: dict[str, Any]) -> dict[str, Any]:
    """`mqtt` holds the answers to offer."""
    typer.echo("Wavewarden needs the MQTT broker that Home Assistant uses.")
    given = _ask("Broker", address, mqtt["host"])
    if "port" not in given:
        given["port"] = _ask("Port", _port, str(mqtt["port"]))
    username = _ask("Username (empty for none)", str, mqtt.get("username", ""))
    kept = {key: value for key, value in mqtt.items() if key != "username"}
    return kept | given | ({"username": username} if username else {})


def ask_password() -> str:
    return str(typer.prompt("Password", hide_input=True, default="", show_default=False))


def ask_sensors(survey: Survey) -> None:
    if names := list(survey.sensors):
        typer.echo("Leave out any that does not guard the house, such as one on a fridge or in the garden.")
        for number in _ask("Numbers to leave out (empty for none)", partial(_numbers, len(names)), ""):
            survey.left_out[names[number - 1]] = survey.sensors.pop(names[number - 1])
    typer.echo("\nAny other sensor of Home Assistant will do too, such as binary_sensor.back_door.")
    while entity := _ask("Entity id (empty to go on)", _entity, ""):
        name = entity.partition(".")[2]
        moves = re.search("motion|occupancy|presence|pir", name)
        kind = _ask(
            f"Kind ({', '.join(_KINDS)})", _kind, str(kind_of(name, ["occupancy" if moves else "contact"]))
        )
        survey.sensors = {key: it for key, it in survey.sensors.items() if it.entity != entity}
        survey.add(name, Sensor.model_validate({"entity": entity, "kind": kind}))


def ask_user(name: str | None) -> tuple[str, str]:
    typer.echo("\nArming and disarming need a code. Digits alone get a keypad in Home Assistant.")
    while True:
        user = name or _ask("Your name", str, None), read_code(from_stdin=False, new=True)
        try:
            check_user(*user)
        except UsageError as error:
            typer.echo(f"Error: {error}")
            name = user[0] if "name" not in str(error) else None
        else:
            return user


def check_user(name: str, code: str) -> None:
    Users().add(name, code, may_arm=True, may_disarm=True)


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


def _entity(answer: str) -> str:
    entity = answer.lower()
    if entity and not re.fullmatch(r"(binary_sensor|input_boolean)\.[a-z0-9_]{1,200}", entity):
        raise UsageError("give the id of a binary sensor, as under Settings > Devices & services > Entities")
    return entity


def _kind(answer: str) -> str:
    if answer.lower() not in _KINDS:
        raise UsageError(f"choose from {', '.join(_KINDS)}")
    return answer.lower()
