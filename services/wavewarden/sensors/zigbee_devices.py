"""The list of devices that a Zigbee2MQTT bridge publishes, and what each device offers."""

from pydantic import BaseModel, ConfigDict, TypeAdapter

DEVICE_LIST = "bridge/devices"  # below the base topic, and retained
_REPORTED, _SETTABLE, _GETTABLE = 1, 2, 4  # the bits of an exposed feature's `access`


class Feature(BaseModel):
    """One entry of a device's `exposes`, such as `contact` or `warning`."""

    model_config = ConfigDict(defer_build=True)

    type: str = ""
    name: str = ""
    access: int = 0
    value_on: object = True
    value_off: object = False
    values: list[object] = []
    features: list["Feature"] = []

    @property
    def is_reported(self) -> bool:
        return bool(self.access & _REPORTED)

    @property
    def is_settable(self) -> bool:
        return bool(self.access & _SETTABLE)

    @property
    def is_gettable(self) -> bool:
        return bool(self.access & _GETTABLE)

    property: str = ""
    """Its key in reports and orders. It is declared last, since it hides the decorator of the same name."""


class _Definition(BaseModel):
    exposes: list[Feature] = []


class PairedDevice(BaseModel):
    """One entry of a bridge's device list."""

    friendly_name: str
    ieee_address: str = ""
    disabled: bool = False
    definition: _Definition | None = None

    @property
    def features(self) -> dict[str, Feature]:
        """By key. A plug's or a light's are listed under a heading that has no key of its own."""
        exposes = self.definition.exposes if self.definition else []
        return {it.property: it for top in exposes for it in ([top] if top.property else top.features)}


_DEVICES = TypeAdapter(list[PairedDevice], config=ConfigDict(defer_build=True))


def paired_devices(list_topic: str, payload: bytes) -> dict[str, PairedDevice]:
    """The devices of a bridge's list, by their topics."""
    base = list_topic.removesuffix(DEVICE_LIST)
    return {base + device.friendly_name: device for device in _DEVICES.validate_json(payload)}
