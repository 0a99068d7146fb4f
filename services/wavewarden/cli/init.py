"""What `wavewarden init` asks and prints. A wrong answer is explained, and asked for again."""

import asyncio
import os
import re
import shlex
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, get_args

import typer

from wavewarden.alarm_router.access.users import add_user, read_users
from wavewarden.cli.options import DEFAULT_CONFIG
from wavewarden.cli.users import read_code
from wavewarden.errors import UsageError, WavewardenError
from wavewarden.setup.broker_snapshot import printable
from wavewarden.setup.init.first_setup import (
    PASSWORD_VARIABLE,
    TOKEN_VARIABLE,
    Connections,
    check_user,
    parse_address,
    parse_url,
    write_configuration,
)
from wavewarden.setup.init.history import replay_past_days
from wavewarden.setup.init.proposal import Candidate, Proposal, chosen
from wavewarden.setup.init.survey import Survey, guess_kind, survey_home
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import SensorKind

T = TypeVar("T")

_LISTS = ("sensors", "sirens", "phones", "people", "keypads", "vacuums")


def by_prompts(
    path: Path, mqtt: dict[str, Any], seconds: float, name: str | None, *, url: str = "", pets: bool = False
) -> None:
    connections = Connections(mqtt, url=parse_url(url))
    while True:
        connections = _ask_connections(connections)
        survey = _survey(connections, seconds)
        for problem in survey.proposal.notes:
            typer.echo(f"Error: {problem}")
        question = "Try again? If not, the file is written with these answers"
        if not (survey.proposal.notes and typer.confirm(question, default=True)):
            break
    _ask_what_to_use(_show(survey, seconds))
    if not survey.entities:
        _ask_entities(survey.proposal)
    typer.echo("\nWith a pet, motion alone never sounds the siren. Doors and windows still do.")
    survey.proposal.pets = typer.confirm("Does a pet move about the house?", default=pets)
    config = _write(path, connections, survey)
    _finish(path, config, None if read_users(config.data_dir).users else _ask_user(name))


def by_options(
    path: Path,
    mqtt: dict[str, Any],
    seconds: float,
    user: tuple[str, str] | None,
    *,
    url: str = "",
    pets: bool = False,
) -> None:
    if user:
        check_user(*user)
    survey = _survey(connections := Connections(mqtt, url=parse_url(url)), seconds)
    if survey.proposal.notes:
        hint = " With --listen 0, no broker is needed." if survey.broker_error else ""
        raise WavewardenError("\n".join([*survey.proposal.notes, f"Nothing was written.{hint}"]))
    _show(survey, seconds)
    survey.proposal.pets = pets
    _finish(path, _write(path, connections, survey), user)


def _survey(connections: Connections, seconds: float) -> Survey:
    config = connections.as_config()
    if seconds:
        typer.echo(f"\nListening to the broker for {seconds:g} s ...")
    return asyncio.run(survey_home(config, seconds))


def _show(survey: Survey, seconds: float) -> list[Candidate]:
    """Print what was found, and return it in the order of its numbers."""
    ports = ", ".join(f"{path} ({what})" for path, what in survey.ports.items())
    typer.echo(printable(f"Serial ports: {ports or 'none'}"))
    if seconds:
        typer.echo(printable(f"BLE scanners: {', '.join(survey.receivers) or 'none'}"))
    listed: list[Candidate] = []
    for kind in _LISTS:
        if candidates := getattr(survey.proposal, kind):
            typer.echo(f"{kind.capitalize()}:")
        for it in candidates:
            listed.append(it)
            facts = ", ".join(filter(None, (it.settings.get("kind"), it.room)))
            line = f"{len(listed):4}  {it.name}{facts and f' ({facts})'}"
            typer.echo(printable(line if it.chosen else f"{line}: left out. {it.remark}."))
    return listed


def _write(path: Path, connections: Connections, survey: Survey) -> Config:
    config = write_configuration(path, connections, survey)
    typer.echo(f"\nWrote {path}.")
    if survey.entities and chosen(survey.proposal.people):
        typer.echo("Replaying Home Assistant's history ...")
        try:
            past = asyncio.run(replay_past_days(config, survey.proposal, time.time()))
            past.keep(config)
        except WavewardenError as error:
            typer.echo(f"That did not work, so the alarm starts without it: {error}")
        else:
            typer.echo("\n".join(map(printable, past.sentences())))
    return config


def _finish(path: Path, config: Config, user: tuple[str, str] | None) -> None:
    if user:
        add_user(config.data_dir, *user)
    if names := ", ".join(it.name for it in read_users(config.data_dir).users):
        typer.echo(f"Users with a code: {names}.")
    option = "" if path == DEFAULT_CONFIG else f" --config {shlex.quote(str(path))}"
    by_hand = not config.home_assistant.url
    forwards = by_hand and any(sensor.entity for sensor in config.sensors.values())
    steps = {
        f"Add a sensor or a link to {path}; its comments show how.": not config.sensors,
        f"Add a user: wavewarden user add NAME{option}": not names,
        f"Start the alarm: wavewarden run{option}": True,
        f"Make a keypad for Home Assistant: wavewarden dashboard{option}": by_hand,
        "Have Home Assistant tell your phone of an alarm: wavewarden blueprints": by_hand,
        "Pick the entities that you named in the forwarding blueprint, which comes with those.": forwards,
        f"Check it all, in a second terminal: wavewarden doctor{option}": True,
    }
    typer.echo("\nNext:")
    for number, step in enumerate(filter(steps.get, steps), 1):
        typer.echo(f"{number:4}. {step}")


def _ask_connections(before: Connections) -> Connections:
    """Offer the earlier answers, and return the new ones."""
    typer.echo("Wavewarden needs the MQTT broker that Home Assistant uses.")
    mqtt = before.mqtt
    given = _ask("Broker", parse_address, mqtt["host"])
    if "port" not in given:
        given["port"] = _ask("Port", _port, str(mqtt["port"]))
    given["username"] = _ask("Username (empty for none)", str, mqtt.get("username", ""))
    password = _ask_secret("Password", PASSWORD_VARIABLE) if given["username"] else ""
    typer.echo("With Home Assistant's address and a token, any of its entities can be a sensor or a siren.")
    url = _ask("Home Assistant's address (empty for none)", parse_url, before.url)
    token = (
        _ask_secret("Long-lived access token, from an administrator's profile", TOKEN_VARIABLE) if url else ""
    )
    return Connections(
        {key: value for key, value in (mqtt | given).items() if value}, password, url, token.strip()
    )


def _ask_secret(question: str, variable: str) -> str:
    return (
        ""
        if os.getenv(variable)
        else str(typer.prompt(question, hide_input=True, default="", show_default=False))
    )


def _ask_what_to_use(listed: list[Candidate]) -> None:
    read = partial(_numbers, len(listed))
    doubted = len(listed) > len(chosen(listed))
    if chosen(listed):
        typer.echo("Leave out any that does not guard the house, such as one on a fridge or in the garden.")
        for number in _ask("Numbers to leave out (empty for none)", read, ""):
            listed[number - 1].chosen = False
    for number in _ask("Numbers to use after all (empty for none)", read, "") if doubted else ():
        listed[number - 1].chosen = True


def _ask_entities(proposal: Proposal) -> None:
    typer.echo("\nAny other sensor of Home Assistant will do too, such as binary_sensor.back_door.")
    hint = "give the id of a binary sensor, as under Settings > Devices & services > Entities"
    read_entity = partial(_matching, r"|(binary_sensor|input_boolean)\.[a-z0-9_]{1,200}", hint)
    kinds = ", ".join(get_args(SensorKind))
    read_kind = partial(_matching, "|".join(get_args(SensorKind)), f"choose from {kinds}")
    while entity := _ask("Entity id (empty to go on)", read_entity, ""):
        settings = {"entity": entity, "kind": _ask(f"Kind ({kinds})", read_kind, guess_kind(entity))}
        proposal.sensors = [it for it in proposal.sensors if it.entity != entity]
        proposal.add_sensor(entity.partition(".")[2], settings, entity=entity)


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
