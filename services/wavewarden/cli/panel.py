"""Printing what a running router answers, for the commands in `arming.py`."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import aclosing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import typer

from wavewarden.alarm_router.client import read_panel, read_trial, send_command, walk_test_sightings
from wavewarden.config.loader import load_config
from wavewarden.errors import UsageError
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Mode, PanelDetail
from wavewarden_schemas.messages.commands import Action
from wavewarden_schemas.names import AlarmState

_DELAYS = {AlarmState.ARMING: "Armed in", AlarmState.PENDING: "Alarm in", AlarmState.TRIGGERED: "Ends in"}


def load(path: Path) -> Config:
    config = load_config(path)
    if config.alarm is None:
        raise UsageError(f"{path} has no alarm section, so there is no panel", "add a line `alarm:`")
    return config


def arming_action(mode: str) -> str:
    word = mode.lower().removeprefix("armed_").removeprefix("arm_")
    if word not in list(Mode):
        raise UsageError(f"there is no mode named {mode}; choose from {', '.join(Mode)}")
    return f"ARM_{word}"


def needs_code(config: Config, area: str | None = None, *, arming: bool) -> bool:
    detail = asyncio.run(read_panel(config, area))
    return detail.state is not AlarmState.DISARMED or (arming and detail.code_arm_required)


def send(config: Config, action: str, code: str | None, **options: Any) -> None:
    typer.echo(_sentence(asyncio.run(send_command(config, action, code, **options))))


def show_trial(config: Config, *, as_json: bool) -> None:
    def local(unix: float) -> str:
        return f"{datetime.fromtimestamp(unix, config.zone_info):%a %d %b %H:%M}"

    report = asyncio.run(read_trial(config))
    lines = [f"{local(report.started)} to {local(report.ends)}", report.summary]
    lines += [f"  {local(it.time)}  {'siren' if it.siren else 'quiet'}  {it.cause}" for it in report.alarms]
    typer.echo(report.model_dump_json() if as_json else "\n".join(lines))


def show_status(config: Config, area: str | None = None, *, as_json: bool) -> None:
    detail = asyncio.run(read_panel(config, area))
    rows = (f"{heading:11}{value}" for heading, value in _status_rows(detail) if value)
    typer.echo(detail.model_dump_json() if as_json else "\n".join(rows))


def walk(config: Config, code: str | None, seconds: float) -> None:
    async def follow() -> None:
        async with aclosing(walk_test_sightings(config, code)) as lines:
            started = _sentence(await anext(lines))
            typer.echo(f"{started} Walk through each room, and open each door and window. Ctrl-C ends it.")
            async with asyncio.timeout(seconds):
                async for sighting in lines:
                    typer.echo(f"  {sighting}")

    with suppress(KeyboardInterrupt, TimeoutError):
        asyncio.run(follow())
    send(config, Action.STOP_WALK_TEST, None)


def _sentence(answer: str) -> str:
    return f"{answer[0].upper()}{answer[1:]}".removesuffix(".") + "."


def _status_rows(detail: PanelDetail) -> Iterator[tuple[str, str]]:
    def left(end: float | None) -> str:
        return "" if end is None else f"{max(end - time.time(), 0):.0f} s"

    yield "State", detail.state
    yield "On trial", "nothing sounds and nothing is sent; see `wavewarden trial`" if detail.trial else ""
    yield from (("Area", f"{name}: {state}") for name, state in detail.areas.items())
    yield from (("Hazard", hazard.detail) for hazard in detail.hazards)
    yield "Last alarm", detail.last_alarm.cause if detail.last_alarm and not detail.cause else ""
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
    lists = (it.unverified for mode, it in detail.readiness.items() if detail.mode in (None, mode))
    doubted = dict.fromkeys(source for unverified in lists for source in unverified)
    yield "Unverified", ", ".join(it for it in doubted if it not in detail.unknown_sensors)
    yield "Bypassed", ", ".join(detail.bypassed)
    yield "Suspect", ", ".join(detail.suspects)
    yield "Locked for", left(detail.locked_until)
    yield "Walk test", detail.walk_test_result if detail.walk_test else ""
    yield from (("Trouble", trouble.detail) for trouble in detail.troubles)
