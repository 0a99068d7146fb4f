"""Keeping Home Assistant's entities in step with the configuration, across every restart."""

import asyncio
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from pydantic import BaseModel

from wavewarden.home_assistant.discovery import Device, document, slug
from wavewarden.mqtt.client import BrokerError, Incoming, Outgoing, matches
from wavewarden.mqtt.session import BrokerSession, connect
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.topics.base import Delivery
from wavewarden_schemas.topics.service import STATUS

_RETRY_SECONDS = 10


class _Component(BaseModel, defer_build=True):
    platform: str
    state_topic: str = ""


class _Document(BaseModel, defer_build=True):
    components: dict[str, _Component]


def discovery_topic(config: Config, service: str, device_key: str = "+") -> str:
    """Each service has a level of its own, so it can find what it announced in an earlier life."""
    node = slug(f"{config.mqtt.prefix}_{service.replace('-', '_')}")
    return f"{config.home_assistant.discovery_prefix}/device/{node}/{device_key}/config"


def _leftovers(announcement: Incoming, prefix: str) -> Iterator[str]:
    """The retained topics to clear when an announced device has left the configuration."""
    yield announcement.topic
    components = _Document.model_validate_json(announcement.payload).components.values()
    yield from {part.state_topic for part in components if part.state_topic.startswith(f"{prefix}/")}


class DiscoveryPublisher:
    """Build it in `start`, with the devices of the whole configuration, whatever `--only` says."""

    def __init__(self, actor: Actor, devices: Iterable[Device]) -> None:
        self._actor = actor
        self._configured: set[str] = set()
        self._documents: dict[str, dict[str, Any]] = {}
        settings = actor.config.home_assistant
        if settings.discovery:
            actor.subscribe_raw(settings.status_topic, self._on_home_assistant)
            actor.subscribe_raw(discovery_topic(actor.config, actor.service), self._on_announcement)
        for device in devices:
            self.announce(device)

    def announce(self, device: Device) -> None:
        """Add a device, or change its entities."""
        actor = self._actor
        topic = discovery_topic(actor.config, actor.service, device.key)
        self._configured.add(topic)
        if actor.config.home_assistant.discovery and (not actor.only or device.name in actor.only):
            self._documents[topic] = document(device, actor.prefix, actor.status_topic)
            self._publish(topic)

    def _publish(self, topic: str) -> None:
        self._actor.publish_raw(topic, json.dumps(self._documents[topic]).encode(), Delivery.STATE)

    def _on_home_assistant(self, message: Incoming) -> None:
        if message.payload == b"online" and not message.retained:
            self._actor.outbox.repeat_states()

    def _on_announcement(self, message: Incoming) -> None:
        if message.topic in self._documents:
            if not message.payload:  # deleted by someone else, but it is still configured
                self._publish(message.topic)
            elif message.retained:
                self._remove_old_entities(message)
        elif message.retained and message.topic not in self._configured:
            for topic in _leftovers(message, self._actor.prefix):
                self._actor.publish_raw(topic, b"", Delivery.STATE)

    def _remove_old_entities(self, message: Incoming) -> None:
        """Home Assistant keeps an entity that is merely left out; it must be sent once, bare."""
        new = self._documents[message.topic]
        old = _Document.model_validate_json(message.payload).components
        gone = {key: {"platform": old[key].platform} for key in old.keys() - new["components"].keys()}
        if gone:
            farewell = {**new, "components": new["components"] | gone}
            self._actor.publish_raw(message.topic, json.dumps(farewell).encode())
            self._publish(message.topic)


async def remove_stale_devices(config: Config, services: Sequence[str]) -> NoReturn:
    """Remove the devices of services that have left the configuration, and so cannot do it themselves."""
    while True:
        with suppress(BrokerError):
            async with connect(config.mqtt) as caller:
                await _remove_stale_devices(
                    caller, config, services if config.home_assistant.discovery else ()
                )
        await asyncio.sleep(_RETRY_SECONDS)


async def _remove_stale_devices(caller: BrokerSession, config: Config, services: Sequence[str]) -> NoReturn:
    """A service that is running elsewhere, from another file, keeps its devices."""
    owners = {discovery_topic(config, service): service for service in services}
    running: set[str] = set()
    for pattern, service in owners.items():
        await caller.subscribe(STATUS, service=service)  # first, so that its retained status comes first
        await caller.subscribe_raw(pattern)
    while True:
        message = await caller.receive_raw()
        owner = next((it for pattern, it in owners.items() if matches(pattern, message.topic)), None)
        with suppress(ValueError):
            if owner is None:
                if (status := STATUS.decode(message.payload)).state == "online":
                    running.add(status.service)
            elif message.retained and owner not in running:
                for topic in _leftovers(message, config.mqtt.prefix):
                    await caller.send(Outgoing(topic, b"", Delivery.STATE.value))
