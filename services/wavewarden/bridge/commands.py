"""Turning what users do in Home Assistant into sealed requests: its panel, a push, an NFC tag, a button."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from functools import partial
from typing import Any

from wavewarden.bridge.push import PushAction
from wavewarden.errors import WavewardenError, describe_invalid
from wavewarden.home_assistant.dashboard import all_devices, unique_id
from wavewarden.home_assistant.websocket import HomeAssistantApi
from wavewarden.runtime.actor import Actor
from wavewarden.sealing.caller import SealedCaller
from wavewarden_schemas.config.access import AlarmButton
from wavewarden_schemas.messages.access import ButtonPress
from wavewarden_schemas.messages.bridge import Push
from wavewarden_schemas.messages.commands import Command

_PANEL = "alarm_control_panel"
_TARGETS = ("entity_id", "device_id", "area_id", "floor_id", "label_id")
_FRESH_SECONDS = 10.0  # an entity that comes back shows the time of its last press, which is no new one

EventData = Mapping[str, Any]
Handler = Callable[[EventData], Awaitable[None]]


class UserCommands:
    """Listens to Home Assistant's events. A code in one goes to the router under seal, and nowhere else."""

    def __init__(self, actor: Actor, send_push: Callable[[Push], Awaitable[object]]) -> None:
        self._actor, self._send_push = actor, send_push
        self._caller = SealedCaller.of(actor)
        self._buttons = actor.config.alarm.buttons if actor.config.alarm else {}
        self._areas = {
            unique_id(device, "panel", actor.prefix): None if device.name == "alarm" else device.name
            for device in all_devices(actor.config)
            if "panel" in device.entities
        }
        """The area of each of our panels, by its unique id. The master has none."""

    async def follow(self, api: HomeAssistantApi) -> None:
        if not self._actor.config.alarm:
            return

        def on_call(event: EventData) -> None:
            if event["data"].get("domain") == _PANEL:  # every action in the house passes here
                self._run(partial(self._on_panel_call, api), event["data"])

        await api.subscribe("subscribe_events", on_call, event_type="call_service")
        await self._listen(api, "mobile_app_notification_action", self._on_push_button)
        await self._listen(api, "tag_scanned", self._on_tag)
        if entities := [it.entity for it in self._buttons.values() if it.entity]:
            await api.subscribe(
                "subscribe_trigger",
                lambda it: self._run(self._on_button, it["variables"]["trigger"]),
                trigger={"platform": "state", "entity_id": entities, "to": None},
            )

    async def _listen(self, api: HomeAssistantApi, event_type: str, handler: Handler) -> None:
        await api.subscribe(
            "subscribe_events", lambda it: self._run(handler, it["data"]), event_type=event_type
        )

    def _run(self, handler: Handler, event: EventData) -> None:
        def finished(outcome: asyncio.Future[None]) -> None:
            try:
                outcome.result()
            except WavewardenError as error:
                self._actor.log.warning("a command from Home Assistant was lost: %s", error)
            except (ValueError, TypeError, LookupError, AttributeError) as error:  # anyone can fire an event
                cause = describe_invalid(error) if isinstance(error, ValueError) else "it is malformed"
                self._actor.health.rejected("Home Assistant's events", cause)

        self._actor.offload(handler(event), finished)

    async def _on_panel_call(self, api: HomeAssistantApi, call: EventData) -> None:
        """A call with no code is the panel entity's own to publish."""
        given = call["service_data"]
        if (code := given.get("code")) in (None, ""):
            return
        areas = await self._targeted_areas(api, given)
        for area in [None] if None in areas else areas:
            await self._caller.ask(
                Command(action=call["service"].removeprefix("alarm_"), code=code, area=area)
            )

    async def _targeted_areas(self, api: HomeAssistantApi, given: EventData) -> set[str | None]:
        """Looked up at each call, since users rename entities. The code of another alarm is never sent."""
        target = {key: given[key] for key in _TARGETS if given.get(key)}
        named = target.get("entity_id", [])
        entities = [it.strip().lower() for it in (named.split(",") if isinstance(named, str) else named)]
        if entities == ["all"]:
            return {None}
        if target.keys() - {"entity_id"}:  # only then, since older versions lack this command
            entities = (await api.command("extract_from_target", target=target))["referenced_entities"]
        entries = await api.command("config/entity_registry/get_entries", entity_ids=entities)
        ids = {entry["unique_id"] for entry in entries.values() if entry and entry["platform"] == "mqtt"}
        return {area for panel, area in self._areas.items() if panel in ids}

    async def _on_push_button(self, event: EventData) -> None:
        pressed = PushAction.decode(str(event.get("action")))
        if pressed is None or pressed.prefix != self._actor.prefix:
            return
        try:
            command = Command.model_validate(
                pressed.command | {"code": str(event.get("reply_text") or "").strip()}
            )
            answer = await self._caller.ask(command)
            done, detail = answer.status == "done", answer.detail
        except WavewardenError as error:
            done, detail = False, str(error)
        except ValueError as error:
            done, detail = False, describe_invalid(error)
        body = f"{detail[:1].upper()}{detail[1:]}."
        await self._send_push(Push(phone=pressed.phone, title="Done" if done else "Not done", body=body))

    async def _on_tag(self, event: EventData) -> None:
        for name, button in self._buttons.items():
            if button.nfc_tag and button.nfc_tag.get_secret_value().lower() == event["tag_id"].lower():
                await self._press(name, button)

    async def _on_button(self, change: EventData) -> None:
        for name, button in self._buttons.items():
            if button.entity == change["entity_id"] and is_press(
                button, change["from_state"], change["to_state"]
            ):
                await self._press(name, button)

    async def _press(self, name: str, button: AlarmButton) -> None:
        await self._caller.ask(
            ButtonPress(button=name, secret=button.secret(self._actor.config.home_assistant))
        )


def is_press(button: AlarmButton, before: EventData | None, after: EventData | None) -> bool:
    """Whether a change of the button's entity is a press that counts, and not the entity coming back."""
    if (
        not before
        or not after
        or before["state"] == "unavailable"
        or after["state"] in ("unavailable", "unknown")
    ):
        return False
    if after["entity_id"].startswith("binary_sensor."):
        return (before["state"], after["state"]) == ("off", "on")
    age = datetime.fromisoformat(after["last_updated"]) - datetime.fromisoformat(after["state"])
    return age.total_seconds() <= _FRESH_SECONDS and button.press in (
        None,
        after["attributes"].get("event_type"),
    )
