"""A connection to Home Assistant's WebSocket API, for the bridge, the console and set-up."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple, NoReturn, TypeVar

import aiohttp
from anyascii import anyascii
from hass_client import HomeAssistantClient
from hass_client.exceptions import AuthenticationFailed, BaseHassClientError, FailedCommand

from wavewarden.errors import WavewardenError
from wavewarden_schemas.config.broker import HomeAssistant

T = TypeVar("T")

_CONNECT_SECONDS = 10.0
_ANSWER_SECONDS = 60.0  # a Raspberry Pi that reads history from an SD card can take many seconds
_PING_SECONDS = 5.0  # between two questions that show a connection which has died in silence
_PONG_SECONDS = 15.0  # Home Assistant can stall for ten seconds while it starts or writes a backup
_MAX_MESSAGE_BYTES = 64 * 1024 * 1024  # the limit of Supervisor's proxy
_HISTORY_BATCH = 10  # entities in one question, so that there is progress to show and no answer is huge
_PHONE_PREFIX = "mobile_app_"

# At its debug level it would print every message, and so each code that is typed into the panel.
logging.getLogger("hass_client").setLevel(logging.WARNING)


class HomeAssistantError(WavewardenError):
    """Home Assistant cannot be reached, or has stopped answering."""

    code = "unreachable"


class TokenRefusedError(HomeAssistantError):
    """Home Assistant does not accept the token."""

    code = "token_refused"


class CommandFailedError(HomeAssistantError):
    """Home Assistant has refused one command. The connection is still good."""

    code = "command_failed"


@dataclass(frozen=True, slots=True)
class EntityInfo:
    """An entity as set-up needs it: its state, joined with the registries."""

    id: str
    name: str
    state: str
    device_class: str | None
    area: str | None
    """The name of its own area, or else of its device's."""
    platform: str | None
    """The integration that provides it, such as `zha` or `mqtt`."""
    unique_id: str | None
    device: str | None
    """The id of its device, which it shares with that device's other entities."""
    manufacturer: str | None
    model: str | None
    attributes: dict[str, Any]

    @property
    def domain(self) -> str:
        return self.id.partition(".")[0]


class Phone(NamedTuple):
    """A phone or tablet with the Home Assistant app."""

    action: str
    """Its notify action, such as `mobile_app_anns_phone`."""
    name: str


class PastState(NamedTuple):
    """One row of history."""

    time: float
    """Unix seconds."""
    entity: str
    state: str


class HomeAssistantApi:
    """An open connection. Every method raises HomeAssistantError once it is lost."""

    def __init__(self, client: HomeAssistantClient, listener: asyncio.Task[None]) -> None:
        self._client, self._listener = client, listener

    async def command(self, kind: str, /, **fields: Any) -> Any:
        """Send any command of the API, and return its result."""
        return await self._answer(self._client.send_command(kind, **fields))

    async def call(self, action: str, entity: str | None = None, /, **data: Any) -> None:
        """Call an action such as `siren.turn_on`. It succeeds also for an entity that does not exist."""
        domain, _, service = action.partition(".")
        target = {"target": {"entity_id": entity}} if entity else {}
        await self.command("call_service", domain=domain, service=service, service_data=data, **target)

    async def subscribe(
        self, kind: str, on_event: Callable[[Any], object], /, **fields: Any
    ) -> Callable[[], None]:
        """Pass each event of a subscription to `on_event`, in order. Returns what ends it."""

        def unwrap(message: Any) -> None:
            on_event(message["event"])

        stop: Callable[[], None] = await self._answer(self._client.subscribe(unwrap, kind, **fields))
        return stop

    async def until_lost(self) -> NoReturn:
        """Wait for the connection to close or fall silent, and raise."""
        while True:
            await asyncio.wait([self._listener], timeout=_PING_SECONDS)
            # `ping` would do, but hass-client does not pass its answer on.
            await self._answer(self._client.send_command("auth/current_user"), _PONG_SECONDS)

    async def states(self, entities: Sequence[str]) -> dict[str, tuple[str, float]]:
        """The state of each of these entities that exists, and when it took it, in Unix seconds."""
        events: asyncio.Queue[Any] = asyncio.Queue()
        stop = await self.subscribe("subscribe_entities", events.put_nowait, entity_ids=list(entities))
        try:
            return {it: (new["s"], new["lc"]) for it, new in (await self._answer(events.get()))["a"].items()}
        finally:
            stop()

    async def entities(self) -> list[EntityInfo]:
        """Every entity that has a state."""
        states, entries, devices, areas = await asyncio.gather(
            self.command("get_states"),
            *(self.command(f"config/{it}_registry/list") for it in ("entity", "device", "area")),
        )
        entry_of = {entry["entity_id"]: entry for entry in entries}
        device_of = {device["id"]: device for device in devices}
        area_names = {area["area_id"]: area["name"] for area in areas}

        def info(state: dict[str, Any]) -> EntityInfo:
            entry = entry_of.get(state["entity_id"], {})
            device, attributes = device_of.get(entry.get("device_id"), {}), state["attributes"]
            return EntityInfo(
                id=state["entity_id"],
                name=str(attributes.get("friendly_name") or state["entity_id"]),
                state=state["state"],
                device_class=attributes.get("device_class"),
                area=area_names.get(entry.get("area_id") or device.get("area_id")),
                platform=entry.get("platform"),
                unique_id=entry.get("unique_id"),
                device=entry.get("device_id"),
                manufacturer=device.get("manufacturer"),
                model=device.get("model"),
                attributes=attributes,
            )

        return [info(state) for state in states]

    async def history(
        self,
        entities: Sequence[str],
        start: float,
        end: float,
        on_progress: Callable[[float], object] = lambda share: None,
    ) -> list[PastState]:
        """Each entity's state at `start` and its changes up to `end`, in order of time."""
        start_time, end_time = (datetime.fromtimestamp(it, UTC).isoformat() for it in (start, end))
        rows: list[PastState] = []
        for first in range(0, len(entities), _HISTORY_BATCH):
            found = await self.command(
                "history/history_during_period",
                entity_ids=list(entities[first : first + _HISTORY_BATCH]),
                start_time=start_time,
                end_time=end_time,
                minimal_response=True,
                no_attributes=True,
            )
            rows += (PastState(it["lu"], entity, it["s"]) for entity, past in found.items() for it in past)
            on_progress(min(1.0, (first + _HISTORY_BATCH) / len(entities)))
        rows.sort(key=lambda row: row.time)
        return rows

    async def phones(self) -> list[Phone]:
        """The phones that can be notified."""
        services, devices = await asyncio.gather(
            self.command("get_services"), self.command("config/device_registry/list")
        )
        names = {
            _letters(_PHONE_PREFIX + device["name"]): device["name_by_user"] or device["name"]
            for device in devices
            if device["name"] and any(it[0] == "mobile_app" for it in device["identifiers"])
        }
        return [
            Phone(it, names.get(_letters(it)) or it.removeprefix(_PHONE_PREFIX).replace("_", " "))
            for it in sorted(services.get("notify", {}))
            if it.startswith(_PHONE_PREFIX)
        ]

    async def is_administrator(self, user_id: str) -> bool:
        """Whether the user whom ingress names may change Home Assistant's own settings."""
        return any(
            user["id"] == user_id
            and user["is_active"]
            and (user["is_owner"] or "system-admin" in user["group_ids"])
            for user in await self.command("config/auth/list")
        )

    async def time_zone(self) -> str:
        """The home's time zone, such as `Europe/Berlin`."""
        return str((await self.command("get_config"))["time_zone"])

    async def _answer(self, question: Awaitable[T], seconds: float = _ANSWER_SECONDS) -> T:
        """hass-client cancels a question when the connection closes, which must not cancel the caller."""
        asking = asyncio.ensure_future(question)
        try:
            either: list[asyncio.Future[Any]] = [asking, self._listener]
            if not (await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED))[0]:
                raise HomeAssistantError(f"Home Assistant has not answered for {seconds:g} s")
            if asking.done() and not asking.cancelled():
                return asking.result()
        except FailedCommand as error:
            raise CommandFailedError(f"Home Assistant refused: {error}"[:300]) from None
        except (BaseHassClientError, aiohttp.ClientError, OSError):
            pass
        finally:
            if not asking.cancel() and not asking.cancelled():
                asking.exception()  # or asyncio would log it as forgotten
        raise HomeAssistantError("the connection to Home Assistant was lost", "check that it is running")


def _letters(name: str) -> str:
    """What a phone's name and its notify action have in common."""
    return "".join(filter(str.isalnum, anyascii(name).lower()))


def websocket_url(url: str) -> str:
    """Home Assistant and Supervisor's proxy, at `http://supervisor/core`, both answer on this path."""
    return f"ws{url.removeprefix('http').rstrip('/')}/api/websocket"


@asynccontextmanager
async def connect_api(settings: HomeAssistant) -> AsyncIterator[HomeAssistantApi]:
    """Connect with the `home_assistant` section, or raise HomeAssistantError. It does not reconnect."""
    token_fix = "set home_assistant.token to a long-lived access token from an administrator's profile"
    if not settings.url:
        raise HomeAssistantError("Home Assistant's address is not set", "set home_assistant.url")
    if not settings.token:
        raise TokenRefusedError("there is no token for Home Assistant", token_fix)
    async with aiohttp.ClientSession() as http:
        token = settings.token.get_secret_value().strip()
        client = HomeAssistantClient(websocket_url(settings.url), token, http, _MAX_MESSAGE_BYTES)
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                await client.connect()
        except AuthenticationFailed:
            raise TokenRefusedError("Home Assistant refused the token", token_fix) from None
        except (BaseHassClientError, OSError, TypeError, ValueError, KeyError):  # the last three: not its API
            cause = f"Home Assistant does not answer at {settings.url}"
            raise HomeAssistantError(cause, "check that it is running, and home_assistant.url") from None
        listener = asyncio.create_task(client.start_listening())
        try:
            yield HomeAssistantApi(client, listener)
        finally:
            listener.cancel()
            await asyncio.gather(listener, return_exceptions=True)
