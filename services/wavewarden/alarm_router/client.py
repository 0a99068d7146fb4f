"""Talking to a running router from outside, as the command line does."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from wavewarden.errors import UsageError, WavewardenError, describe_invalid
from wavewarden.mqtt.session import BrokerSession, connect
from wavewarden.sealing.caller import ask_router
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.access import TrialReport
from wavewarden_schemas.messages.alarm import Event, EventType, PanelDetail
from wavewarden_schemas.messages.commands import Action, Command
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, Status
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.access import TRIAL_REPORT
from wavewarden_schemas.topics.alarm import ALARM_DETAIL, ALARM_EVENT, AREA_DETAIL
from wavewarden_schemas.topics.service import STATUS


async def read_panel(config: Config, area: str | None = None) -> PanelDetail:
    """The master's detail, or one area's."""
    areas = config.alarm.areas if config.alarm else {}
    if area and area not in areas:
        fix = f"choose from {', '.join(areas)}" if areas else "this house has no areas"
        raise UsageError(f"there is no area named {area}", fix)
    async with connect(config.mqtt) as session:
        return await _detail(session, area)


async def read_trial(config: Config) -> TrialReport:
    async with connect(config.mqtt) as session:
        await _detail(session)
        await session.subscribe(TRIAL_REPORT)
        with suppress(TimeoutError):
            async with asyncio.timeout(HEARTBEAT_SECONDS):
                while True:
                    if isinstance(report := await session.receive(), TrialReport):
                        return report
    raise WavewardenError("no trial is running", "add `trial:` to the alarm section")


async def send_command(config: Config, action: str, code: str | None, **options: Any) -> str:
    """Send it sealed. Return the router's answer, or raise its refusal."""
    async with connect(config.mqtt) as session:
        await _detail(session)  # tells at once of a router that is down
        try:
            command = Command.model_validate({"action": action, "code": code, **options})
        except ValidationError as error:
            raise UsageError(describe_invalid(error)) from None
        answer = await ask_router(session, config.data_dir, command)
        if answer.status == "refused":
            raise WavewardenError(answer.detail)
        return answer.detail


async def walk_test_sightings(config: Config, code: str | None) -> AsyncGenerator[str, None]:
    """Start a walk test. Yield the router's answer, and then each sighting until the test ends."""
    async with connect(config.mqtt) as listener:
        await listener.subscribe(ALARM_EVENT)
        yield await send_command(config, Action.START_WALK_TEST, code)
        while True:
            event = await listener.receive()
            if isinstance(event, Event) and event.event_type is EventType.WALK_TEST:
                if event.reason == "ended":
                    return
                if event.source:
                    yield event.detail


async def _detail(session: BrokerSession, area: str | None = None) -> PanelDetail:
    """The retained state outlives the router, so it is believed only beside a live heartbeat."""
    await (session.subscribe(AREA_DETAIL, area=area) if area else session.subscribe(ALARM_DETAIL))
    await session.subscribe(STATUS, service=Service.ALARM_ROUTER)
    detail, status = None, None
    with suppress(TimeoutError):
        async with asyncio.timeout(HEARTBEAT_SECONDS):
            while detail is None or status is None:
                message = await session.receive()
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
