"""The orders that a Zigbee2MQTT device takes as a siren, going by what its bridge says it exposes."""

from typing import NamedTuple

from wavewarden.sensors.zigbee_devices import Feature, PairedDevice

Order = dict[str, object]

_SWITCH_KEYS = ("alarm", "alarm_state", "alarm_switch")  # Neo's, Tuya's and their clones'
_ON_WORDS = ("alarm_sound_light", "ring", "alarm", "ON")
_OFF_WORDS = ("normal", "stop", "mute", "OFF")


class SirenControl(NamedTuple):
    """How to work one siren."""

    on: Order
    off: Order
    beep: Order | None = None
    """A short, soft sound, if it has one."""
    reports: str | None = None
    """The key under which it reports whether it sounds, if it does."""


def siren_control(device: PairedDevice, seconds: int, *, or_plug: bool = True) -> SirenControl | None:
    """None for a device that is no siren. `seconds` is how long one order lasts, where that can be said.

    `warning` comes first, because some converters start a siren at any `alarm` but the word `OFF`.
    """
    features = device.features
    if "warning" in features:
        return _standard(features, seconds)
    for key in (*_SWITCH_KEYS, *(["state"] if or_plug else [])):
        if (feature := features.get(key)) and feature.is_settable and (values := _on_and_off(feature)):
            beep: Order | None = {key: "beep"} if "beep" in feature.values else None
            return SirenControl(
                {key: values[0]}, {key: values[1]}, beep, key if feature.is_reported else None
            )
    return None


def _standard(features: dict[str, Feature], seconds: int) -> SirenControl:
    """A warning device of the Zigbee standard. `emergency` is the converters' default tone."""

    def warning(mode: str, level: str, duration: int) -> Order:
        strobe = level != "low"
        return {"warning": {"mode": mode, "level": level, "strobe": strobe, "duration": duration}}

    options = {it.property: it.values for it in features["warning"].features}
    modes = options.get("mode") or ["emergency"]
    tone = "emergency" if "emergency" in modes else str(modes[-1])
    squawk: Order = {"squawk": {"state": "system_is_armed", "level": "low", "strobe": False}}
    soft = warning(tone, "low", 1) if "level" in options else None  # Heiman's has one volume only
    beep = squawk if "squawk" in features else soft
    return SirenControl(warning(tone, "very_high", seconds), warning("stop", "low", 0), beep)


def _on_and_off(feature: Feature) -> tuple[object, object] | None:
    if feature.type == "binary":
        return feature.value_on, feature.value_off
    on, off = (next((it for it in words if it in feature.values), None) for words in (_ON_WORDS, _OFF_WORDS))
    return (on, off) if on and off else None
