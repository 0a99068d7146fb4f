"""Carrying out the router's orders to sirens, switches, lights and speakers."""

import math
from typing import Any, NamedTuple

from wavewarden.bridge.states import UNAVAILABLE
from wavewarden.errors import WavewardenError
from wavewarden_schemas.config.base import named_entities
from wavewarden_schemas.config.outputs import SIREN_DOMAINS
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.bridge import EntityOrder


class ActionCall(NamedTuple):
    """One call of an action of Home Assistant."""

    action: str
    entity: str
    data: dict[str, Any]


def calls_for(order: EntityOrder, config: Config, state: str, voice: str | None) -> list[ActionCall]:
    """The calls that carry out an order, given the entity's state and a text-to-speech entity if any.

    On the usual broker every client can send an order, and the bridge is an administrator. So it controls
    only the sirens and chimes of the configuration, and never one of the alarm's own sensors.
    """
    entity, domain = order.entity, order.entity.partition(".")[0]
    if entity not in _outputs(config):
        raise WavewardenError(f"{entity} is no siren or chime in the settings", "add it there")
    if state == UNAVAILABLE:  # Home Assistant would report success
        raise WavewardenError(f"{entity} is missing or unavailable in Home Assistant", "check the device")
    if domain == "media_player" and order.action != "on":
        return _media_player_calls(order, voice)
    if domain == "siren" and order.action in ("on", "play"):
        settings = {
            "tone": order.text or None,
            "duration": order.seconds and math.ceil(order.seconds),
            "volume_level": order.volume,
        }  # Home Assistant drops those that the siren does not support
        data = {key: value for key, value in settings.items() if value is not None}
        return [ActionCall("siren.turn_on", entity, data)]
    if domain in SIREN_DOMAINS and order.action in ("on", "off"):
        return [ActionCall(f"{domain}.turn_{order.action}", entity, {})]
    raise WavewardenError(f"{entity} cannot take the order '{order.action}'", "choose another entity")


def _outputs(config: Config) -> set[str]:
    sections = [value for name, value in config.alarm or () if name in ("sirens", "chimes", "areas")]
    return set(named_entities(sections))


def _media_player_calls(order: EntityOrder, voice: str | None) -> list[ActionCall]:
    player = order.entity
    if order.action == "off":
        return [ActionCall("media_player.media_stop", player, {})]
    if order.action == "play":
        media = {"media_content_id": order.text, "media_content_type": "music", "announce": True}
        sound = ActionCall("media_player.play_media", player, media)
    elif voice:
        sound = ActionCall("tts.speak", voice, {"media_player_entity_id": player, "message": order.text})
    else:
        raise WavewardenError("Home Assistant has no voice", "add a text-to-speech integration")
    if order.volume is None:
        return [sound]
    return [ActionCall("media_player.volume_set", player, {"volume_level": order.volume}), sound]
