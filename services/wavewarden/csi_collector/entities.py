"""What Home Assistant sees of csi-collector: the packet rate, on each link's device."""

from wavewarden.home_assistant.discovery import Device, Entity, entity, state_options
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.topics.csi import LINK_HEALTH


def devices(config: Config) -> list[Device]:
    return [
        Device("link", name, "Wi-Fi link", {"rate": _rate(config, name)}, link.zone)
        for name, link in config.links.items()
    ]


def _rate(config: Config, link: str) -> Entity:
    return entity(
        "sensor",
        "Packet rate",
        **state_options(LINK_HEALTH.path(config.mqtt.prefix, link=link), "rate"),
        unit_of_measurement="packets/s",
        state_class="measurement",
        suggested_display_precision=0,
        entity_category="diagnostic",
        icon="mdi:wifi",
    )
