"""What the bridge finds out about a Home Assistant once that has started, and the dashboard that follows."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from wavewarden.bridge.saved_dashboard import save_dashboard
from wavewarden.home_assistant.blueprints import add_missing_blueprints
from wavewarden.home_assistant.dashboard import Dashboard, all_devices
from wavewarden.home_assistant.recorder import Exclusions, recorder_exclusions
from wavewarden.home_assistant.websocket import EntityInfo, HomeAssistantApi, HomeAssistantError
from wavewarden.home_assistant.zigbee_entities import keypad_code_entities, zigbee_entities
from wavewarden.runtime.actor import Actor

_STARTING_LOOK_SECONDS = 1.0
_SETTLE_SECONDS = 2.0  # an integration adds its entities in a burst


class Inventory:
    """None of this is needed to guard the house, so a refusal by Home Assistant is only logged."""

    def __init__(self, actor: Actor, on_sensors: Callable[[], object]) -> None:
        self._actor, self._on_sensors = actor, on_sensors
        self.sensor_entities: dict[str, str] = {}
        """Home Assistant's entity for each Zigbee2MQTT sensor that has one."""
        self.voice: str | None = None
        """A text-to-speech entity."""
        self.exclusions = Exclusions()
        self._entity_ids: dict[str, str] = {}

    async def keep(self, api: HomeAssistantApi) -> NoReturn:
        """Look now, and again whenever an entity is added, renamed or removed."""
        self.exclusions, recorder_tried = Exclusions(), False  # a restart may have changed the recorder
        changed = asyncio.Event()

        def on_registry(event: Any) -> None:
            if event["data"]["action"] != "update" or "old_entity_id" in event["data"]:
                changed.set()

        await api.subscribe("subscribe_events", on_registry, event_type="entity_registry_updated")
        while (await api.command("get_config"))["state"] != "RUNNING":  # noqa: ASYNC110
            await asyncio.sleep(_STARTING_LOOK_SECONDS)
        if self._actor.config.home_assistant.dashboard:
            with self.optional("add the blueprints"):
                await add_missing_blueprints(api)
        while True:
            changed.clear()
            with self.optional("keep the dashboard up to date"):
                await self._read_entities(api)
                if not recorder_tried and (panel := self._panel()):
                    self.exclusions, recorder_tried = await recorder_exclusions(api, panel), True
                await self._save_dashboard(api)
            await changed.wait()
            await asyncio.sleep(_SETTLE_SECONDS)

    @contextmanager
    def optional(self, job: str) -> Iterator[None]:
        """Log a job that fails, also on an answer of a new shape. A lost connection shows elsewhere."""
        try:
            yield
        except (HomeAssistantError, LookupError, TypeError, ValueError) as error:
            self._actor.log.warning("could not %s: %r", job, error)

    async def _read_entities(self, api: HomeAssistantApi) -> None:
        entities = await api.entities()
        ours = f"{self._actor.prefix}/"
        self._entity_ids = {
            it.unique_id: it.id for it in entities if it.unique_id and it.unique_id.startswith(ours)
        }
        self.voice = next(
            (it.id for it in entities if it.domain == "tts" and it.state != "unavailable"), None
        )
        found = await zigbee_entities(api, entities, self._actor.config.sensors)
        if found != self.sensor_entities:
            self.sensor_entities = found
            self._on_sensors()
        with self.optional("keep a keypad's codes out of the recorder"):
            await self._disable_code_entities(api, entities)

    async def _disable_code_entities(self, api: HomeAssistantApi, entities: list[EntityInfo]) -> None:
        """Any user of Home Assistant could read codes there. On trial, the keypad is another alarm's."""
        alarm = self._actor.config.alarm
        keypads = list(alarm.keypads.values()) if alarm and not alarm.trial else []
        for entity in await keypad_code_entities(api, entities, keypads):
            await api.command("config/entity_registry/update", entity_id=entity, disabled_by="user")
            self._actor.log.info("disabled %s, which would record every code typed on the keypad", entity)

    def _dashboard(self) -> Dashboard:
        return Dashboard(self._actor.config, self.exclusions.panel, self._entity_ids, self.sensor_entities)

    def _panel(self) -> str | None:
        panels = (it for it in all_devices(self._actor.config) if "panel" in it.entities)
        return next((self._dashboard().entity_of(it, "panel") for it in panels), None)

    async def _save_dashboard(self, api: HomeAssistantApi) -> None:
        settings = self._actor.config.home_assistant
        document = self._dashboard().document()
        wanted = settings.dashboard and settings.discovery and document["views"]
        if wanted and not await save_dashboard(api, self._actor.prefix, document):
            self._actor.log.info("the dashboard is the user's own, so it is left as it is")
