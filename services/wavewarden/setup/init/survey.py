"""Finding what a home already has: sensors, sirens, people, phones, BLE scanners and serial ports."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import serialx

from wavewarden.home_assistant.websocket import EntityInfo, HomeAssistantError, Phone, connect_api
from wavewarden.mqtt.client import BrokerError
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.doctor.checks.broker import unreachable
from wavewarden.setup.init.entities import (
    SensorEntity,
    doubt_by_name,
    is_ours,
    sensor_entities,
    zigbee_address,
)
from wavewarden.setup.init.proposal import MAX_CANDIDATES, Candidate, Proposal, as_name, unused_name
from wavewarden.setup.receivers import Receivers
from wavewarden.setup.zigbee import ZigbeeSensors, contact_kind
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import Sensor, SensorKind

_DIRECT = "Zigbee2MQTT, so it works while Home Assistant is down"
_CONTACTS = {"door", "window"}
_MOST_OUTPUTS = 20  # sirens or phones, as the configuration allows


@dataclass
class Survey:
    """What was found in the home, and what of it set-up proposes to use."""

    proposal: Proposal = field(default_factory=Proposal)
    entities: list[EntityInfo] = field(default_factory=list)
    """All of Home Assistant's, but for our own."""
    receivers: list[str] = field(default_factory=list)
    devices: list[str] = field(default_factory=list)
    """The ids of the BLE devices that were heard, the nearest first."""
    ports: dict[str, str] = field(default_factory=dict)
    """Each USB serial port's lasting path, where it has one, and what is plugged in there."""
    presses: dict[str, list[str]] = field(default_factory=dict)
    """The kinds of press of each Zigbee2MQTT button, by topic."""
    broker_error: BrokerError | None = None
    home_assistant_error: HomeAssistantError | None = None


def guess_kind(entity: str) -> SensorKind:
    return "motion" if re.search("motion|occupancy|presence|pir", entity) else contact_kind(entity)


async def survey_home(config: Config, seconds: float) -> Survey:
    """Ask Home Assistant, if it is configured, and listen to the broker for this long, if at all.

    What one of the two has is proposed even if the other cannot be reached. No serial port is opened.
    """
    survey, snapshot = Survey(), BrokerSnapshot(config.mqtt)
    zigbee, receivers = ZigbeeSensors(snapshot), Receivers(Config(mqtt=config.mqtt), snapshot)
    _, phones = await asyncio.gather(_listen(snapshot, seconds, survey), _ask(config, survey))
    on_usb = [port for port in serialx.list_serial_ports() if port.vid is not None]
    survey.ports = {port.device: port.product or port.manufacturer or "USB" for port in on_usb}
    survey.receivers, survey.devices = sorted(receivers.online), receivers.nearest()
    survey.presses, proposal = zigbee.buttons, survey.proposal
    proposal.notes = [str(it) for it in (survey.broker_error, survey.home_assistant_error) if it]
    _propose_sensors(proposal, config, survey.entities, zigbee)
    _propose_household(proposal, survey.entities, phones, zigbee)
    return survey


async def _listen(snapshot: BrokerSnapshot, seconds: float, survey: Survey) -> None:
    try:
        if seconds:
            await snapshot.listen(lambda: asyncio.sleep(seconds))
    except BrokerError as error:
        survey.broker_error = BrokerError(error.cause, unreachable(error).fix or "")


async def _ask(config: Config, survey: Survey) -> list[Phone]:
    try:
        if config.home_assistant.url:
            async with connect_api(config.home_assistant) as api:
                survey.entities = [it for it in await api.entities() if not is_ours(it)]
                survey.proposal.timezone = None if config.timezone else await api.time_zone()
                return await api.phones()
    except HomeAssistantError as error:
        survey.home_assistant_error = error
    return []


def _propose_sensors(
    proposal: Proposal, config: Config, entities: list[EntityInfo], zigbee: ZigbeeSensors
) -> None:
    """A configured sensor keeps its name, and no sensor is proposed twice by two ways of reading it."""
    for name, sensor in config.sensors.items():
        settings = sensor.model_dump(include={"kind", "zone"}, exclude_none=True)
        proposal.sensors.append(
            Candidate(name=name, label=name, settings=settings, entity=sensor.entity, configured=True)
        )
    configured = {
        it.entity or it.topic: found
        for it, found in zip(config.sensors.values(), proposal.sensors, strict=True)
    }
    direct = {topic: kind for topic, kind in sorted(zigbee.kinds.items()) if _can_be_named(topic)}
    topics = {address: topic for topic, address in zigbee.addresses.items() if topic in direct}
    unmatched = dict(direct)
    for found in sorted(sensor_entities(entities), key=_by_room):
        topic = topics.get(zigbee_address(found.entity) or "")
        if topic and found.kind == "tamper":  # it comes with the device's own reports
            continue
        if topic in unmatched and (direct[topic] == found.kind or {direct[topic], found.kind} <= _CONTACTS):
            del unmatched[topic]
        else:
            topic = None
        if known := configured.get(found.entity.id) or configured.get(topic):
            known.entity = found.entity.id
        else:
            _add_entity(proposal, found, topic)
    for topic, kind in unmatched.items():
        if topic not in configured:
            called = zigbee.names.get(topic) or topic.partition("/")[2]
            doubt = doubt_by_name(called, kind)
            proposal.add_sensor(
                called, {"topic": topic, "kind": kind}, chosen=not doubt, remark=doubt or _DIRECT
            )


def _by_room(found: SensorEntity) -> tuple[bool, str, bool, str]:
    return not found.entity.area, (found.entity.area or "").casefold(), bool(found.doubt), found.entity.name


def _add_entity(proposal: Proposal, found: SensorEntity, topic: str | None) -> None:
    entity, kind, doubt = found
    settings = {"topic": topic} if topic else {"entity": entity.id}
    settings |= {"kind": kind} | ({"zone": zone} if (zone := as_name(entity.area or "")) else {})
    remark = doubt or (_DIRECT if topic else entity.id)
    proposal.add_sensor(
        entity.name, settings, entity=entity.id, room=entity.area, chosen=not doubt, remark=remark
    )


def _can_be_named(topic: str) -> bool:
    with suppress(ValueError):
        return bool(Sensor(topic=topic, kind="door"))
    return False


def _propose_household(
    proposal: Proposal, entities: list[EntityInfo], phones: list[Phone], zigbee: ZigbeeSensors
) -> None:
    def of(domain: str) -> list[EntityInfo]:
        return sorted((it for it in entities if it.domain == domain), key=lambda it: it.name)

    direct = {zigbee.addresses.get(topic, topic) for topic in zigbee.sirens}
    sirens = [it for it in of("siren") if zigbee_address(it) not in direct]
    proposal.sirens = _limited([*(_device(zigbee, it) for it in zigbee.sirens), *map(_entity, sirens)])
    proposal.keypads = _limited(_device(zigbee, it) for it in zigbee.keypads)
    proposal.buttons = _limited(_device(zigbee, it) for it in zigbee.buttons)
    proposal.phones = _limited(
        Candidate(name="", label=it.name, settings={"phone": it.action}) for it in phones
    )
    proposal.vacuums = _limited(map(_entity, of("vacuum")))
    proposal.panels = _limited(
        map(_entity, sorted(of("alarm_control_panel"), key=lambda it: "master" not in it.id))
    )
    proposal.people = _limited(map(_entity, of("person")))
    for person, entity in zip(proposal.people, of("person"), strict=False):
        # Their name as people write it, since the walks show it.
        person.name = person.name.replace("_", " ").title()
        if entity.state == "unknown":
            person.chosen, person.remark = False, "Home Assistant does not know where they are"
    proposal.has_alarmo = any(it.platform == "alarmo" for it in entities)


def _entity(entity: EntityInfo) -> Candidate:
    working = entity.state != "unavailable"
    remark = (entity.area or entity.id) if working else "It is unavailable now"
    settings = {"entity": entity.id}
    return Candidate(
        name="", label=entity.name, settings=settings, entity=entity.id, chosen=working, remark=remark
    )


def _device(zigbee: ZigbeeSensors, topic: str) -> Candidate:
    label = zigbee.names.get(topic) or topic.partition("/")[2]
    return Candidate(name="", label=label, settings={"device": topic}, remark=_DIRECT)


def _limited(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Each gets a name of its own, and no more are chosen than the configuration takes."""
    named: dict[str, Candidate] = {}
    for candidate in list(candidates)[:MAX_CANDIDATES]:
        candidate.name = unused_name(candidate.label, named, "unnamed")
        candidate.chosen &= len(named) < _MOST_OUTPUTS
        named[candidate.name] = candidate
    return list(named.values())
