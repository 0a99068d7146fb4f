"""bridge: brings Home Assistant's entities to the services, and their orders and pushes to Home Assistant."""

import asyncio
import math
from collections.abc import Awaitable
from typing import NoReturn

from wavewarden.bridge.commands import UserCommands
from wavewarden.bridge.forwarder import StateForwarder
from wavewarden.bridge.inventory import Inventory
from wavewarden.bridge.orders import calls_for
from wavewarden.bridge.push import notification
from wavewarden.bridge.saved_dashboard import dashboard_path
from wavewarden.bridge.sensor_checks import check_sensors
from wavewarden.errors import WavewardenError, describe_invalid
from wavewarden.home_assistant.websocket import (
    HomeAssistantApi,
    HomeAssistantError,
    TokenRefusedError,
    connect_api,
)
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply, serve
from wavewarden.timing import backoff, until_first
from wavewarden_schemas.messages.bridge import EntityOrder, Push
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import ExternalClient
from wavewarden_schemas.topics.bridge import ASK_STATES, ENTITY_ORDER, PUSH

RECONNECT_GRACE_SECONDS = 10.0  # a connection that is made again sooner is no problem
STATE_REPEAT_SECONDS = 60.0  # the pace of the forwarding blueprint, which the router's watchdog expects
# Home Assistant bans an address after a number of failed logins, if the user has set one.
_TOKEN_RETRY_SECONDS = 300.0
_SUBJECT = "home_assistant"


class Bridge(Actor):
    """One more MQTT client, with a connection to Home Assistant's WebSocket API that it keeps up."""

    service = ExternalClient.BRIDGE

    def start(self) -> None:
        self._api: HomeAssistantApi | None = None
        self._lost_since = self.clock.now()
        self._broker_up = False
        self._broker_back = -math.inf
        """When the broker last came back, in Unix seconds. Infinite while it is away."""
        self._checks_wanted = asyncio.Event()
        self._forwarder, self._inventory = StateForwarder(self), Inventory(self, self._checks_wanted.set)
        self._commands = UserCommands(self, self._push)
        self.subscribe(ASK_STATES, lambda _: self._repeat_states())
        serve(self, ENTITY_ORDER, lambda order, reply: self._answer(self._carry_out(order), reply))
        serve(self, PUSH, lambda push, reply: self._answer(self._push(push), reply))
        self.every(STATE_REPEAT_SECONDS, self._keep_alive)
        self.spawn(self._stay_connected())

    def connection_changed(self, up: bool) -> None:
        if self._broker_up and not up:
            self._broker_back = math.inf
        elif up:
            self._broker_back = min(self._broker_back, self.clock.wall())
        self._broker_up = up
        if up:
            self._repeat_states()

    def _keep_alive(self) -> None:
        if self._api and self._broker_up:
            self._forwarder.repeat()

    def _repeat_states(self) -> None:
        self._forwarder.repeat()
        self._checks_wanted.set()

    async def _stay_connected(self) -> NoReturn:
        waits = backoff(longest=2.0)
        while True:
            try:
                async with connect_api(self.config.home_assistant) as api:
                    await self._serve(api)
            except HomeAssistantError as error:
                if self._api:
                    self._api, self._lost_since, waits = None, self.clock.now(), backoff(longest=2.0)
                    self.log.info("%s", error)
                    self._forwarder.lose()
                refused = isinstance(error, TokenRefusedError)
                if refused or self.clock.now() - self._lost_since >= RECONNECT_GRACE_SECONDS:
                    problem = Problem(subject=_SUBJECT, code=error.code, cause=error.cause, fix=error.fix)
                    self.health.set_problem(_SUBJECT, problem)
                await (self.clock.sleep(_TOKEN_RETRY_SECONDS) if refused else asyncio.sleep(next(waits)))

    async def _serve(self, api: HomeAssistantApi) -> None:
        if not (await api.command("auth/current_user"))["is_admin"]:
            raise TokenRefusedError(
                "the token for Home Assistant is no administrator's", "make one as an administrator"
            )
        await self._commands.follow(api)
        await self._forwarder.follow(api)
        self._api = api
        self.health.set_problem(_SUBJECT, None)
        self.log.info("connected to Home Assistant")
        await until_first([api.until_lost(), self._inventory.keep(api), self._check_sensors(api)])

    async def _check_sensors(self, api: HomeAssistantApi) -> NoReturn:
        while True:
            await self._checks_wanted.wait()
            self._checks_wanted.clear()
            if self._broker_up:  # a check that waited for the broker would be out of date
                with self._inventory.optional("verify the Zigbee2MQTT sensors"):
                    await check_sensors(self, api, self._inventory.sensor_entities, self._broker_back)

    def _answer(self, work: Awaitable[str], reply: Reply) -> None:
        def finished(outcome: asyncio.Future[str]) -> None:
            try:
                reply.done(outcome.result())
            except WavewardenError as error:
                reply.refused(str(error))
            except ValueError as error:
                reply.refused(describe_invalid(error))

        self.offload(work, finished)

    async def _carry_out(self, order: EntityOrder) -> str:
        api, state = self._connected(), self._forwarder.state_of(order.entity)
        for call in calls_for(order, self.config, state, self._inventory.voice):
            await api.call(call.action, call.entity, **call.data)
        return f"{order.entity} has taken the order"

    async def _push(self, push: Push) -> str:
        if not (
            self.config.alarm and any(it.phone == push.phone for it in self.config.alarm.notify.values())
        ):
            raise WavewardenError(f"{push.phone} is no phone in the settings", "add it under alarm.notify")
        page = self.config.home_assistant.console_url or f"/{dashboard_path(self.prefix)}"
        data = notification(push, self.prefix, page, takes_codes=self._inventory.exclusions.phone)
        await self._connected().call(f"notify.{push.phone}", **data)
        return f"sent to {push.phone}"

    def _connected(self) -> HomeAssistantApi:
        if self._api is None:
            raise HomeAssistantError("Home Assistant is not connected")
        return self._api
