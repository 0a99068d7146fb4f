"""Talking to a running router, for the commands in `alarm.py`."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import typer
from pydantic import ValidationError

from wavewarden.config.loader import load_config
from wavewarden.errors import UsageError, WavewardenError, describe_invalid
from wavewarden.mqtt.session import BrokerSession, connect
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Action, Command, Event, EventType, Mode, PanelDetail
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, Status
from wavewarden_schemas.names import AlarmState, Service
from wavewarden_schemas.topics.alarm import ALARM_COMMAND, ALARM_DETAIL, ALARM_EVENT
from wavewarden_schemas.topics.service import STATUS

_DELAYS = {AlarmState.ARMING: "Armed in", AlarmState.PENDING: "Alarm in", AlarmState.TRIGGERED: "Ends in"}


def load(path: Path) -> Config:
    config = load_config(path)
    if config.alarm is None:
        raise UsageError(f"{path} has no alarm section, so there is no panel; add a line `alarm:`")
    return config


def arming_action(mode: str) -> str:
    word = mode.lower().removeprefix("armed_").removeprefix("arm_")
    if word not in list(Mode):
        raise UsageError(f"there is no mode named {mode}; choose from {', '.join(Mode)}")
    return f"ARM_{word}"


def needs_code(config: Config, *, arming: bool) -> bool:
    detail = asyncio.run(_look(config))
    return detail.state is not AlarmState.DISARMED or (arming and detail.code_arm_required)


def send(config: Config, action: str, code: str | None, **options: Any) -> None:
    async def visit() -> str:
        async with connect(config.mqtt) as caller:
            await _detail(caller)  # tells at once of a router that is down
            return await _order(caller, action, code, **options)

    typer.echo(_sentence(asyncio.run(visit())))


def show_status(config: Config, *, as_json: bool) -> None:
    detail = asyncio.run(_look(config))
    if as_json:
        typer.echo(detail.model_dump_json())
        return
    for heading, value in _status_rows(detail):
        if value:
            typer.echo(f"{heading:11}{value}")


def walk(config: Config, code: str | None, seconds: float) -> None:
    async def follow() -> None:
        async with connect(config.mqtt) as caller, connect(config.mqtt) as listener:
            await _detail(caller)
            await listener.subscribe(ALARM_EVENT)
            started = _sentence(await _order(caller, Action.START_WALK_TEST, code))
            typer.echo(f"{started} Walk through each room, and open each door and window. Ctrl-C ends it.")
            await asyncio.wait_for(_print_sightings(listener), seconds)

    with suppress(KeyboardInterrupt, TimeoutError):
        asyncio.run(follow())
    send(config, Action.STOP_WALK_TEST, None)


def _sentence(answer: str) -> str:
    return f"{answer[0].upper()}{answer[1:]}".removesuffix(".") + "."


async def _print_sightings(listener: BrokerSession) -> None:
    while True:
        event = await listener.receive()
        if isinstance(event, Event) and event.event_type is EventType.WALK_TEST:
            if event.reason == "ended":
                return
            if event.source:
                typer.echo(f"  {event.detail}")


async def _order(caller: BrokerSession, action: str, code: str | None, **options: Any) -> str:
    try:
        command = Command.model_validate({"action": action, "code": code, **options})
    except ValidationError as error:
        raise UsageError(describe_invalid(error)) from None
    *_, answer = [response async for response in caller.request(ALARM_COMMAND, command)]
    if answer.status == "refused":
        raise WavewardenError(answer.detail)
    return answer.detail


async def _look(config: Config) -> PanelDetail:
    async with connect(config.mqtt) as caller:
        return await _detail(caller)


async def _detail(caller: BrokerSession) -> PanelDetail:
    """The retained state outlives the router, so it is believed only beside a live heartbeat."""
    await caller.subscribe(ALARM_DETAIL)
    await caller.subscribe(STATUS, service=Service.ALARM_ROUTER)
    detail, status = None, None
    with suppress(TimeoutError):
        async with asyncio.timeout(HEARTBEAT_SECONDS):
            while detail is None or status is None:
                message = await caller.receive()
                if isinstance(message, PanelDetail):
                    detail = message
                elif isinstance(message, Status):
                    status = message
    if detail and status and status.state == "online":
        return detail
    last = f"; the panel was last {detail.state}" if detail else ""
    raise WavewardenError(
        f"alarm-router is not running, so nothing is watched{last}. Start it with `wavewarden run`"
    )


def _status_rows(detail: PanelDetail) -> Iterator[tuple[str, str]]:
    def left(end: float | None) -> str:
        return "" if end is None else f"{max(end - time.time(), 0):.0f} s"

    yield "State", detail.state
    yield "User", detail.user or ""
    yield _DELAYS.get(detail.state, ""), left(detail.delay_ends)
    yield "Cause", detail.cause and f"{detail.cause} ({'confirmed' if detail.confirmed else 'unconfirmed'})"
    yield "Siren", "on" if detail.siren else ""
    yield "Incident", detail.incident or ""
    yield "Zones", ", ".join(detail.zones)
    if detail.state is AlarmState.DISARMED:
        yield "Ready for", ", ".join(mode for mode in detail.modes if mode not in detail.not_ready)
        yield from (("Not ready", reason) for reason in dict.fromkeys(detail.not_ready.values()))
    yield "Open", ", ".join(detail.open_sensors)
    yield "Unknown", ", ".join(detail.unknown_sensors)
    yield "Bypassed", ", ".join(detail.bypassed)
    yield "Locked for", left(detail.locked_until)
    yield "Walk test", detail.walk_test_result if detail.walk_test else ""
    yield from (("Trouble", trouble.detail) for trouble in detail.troubles)
