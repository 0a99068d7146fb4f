"""What sensors' payloads say. One that cannot be read raises ValueError."""

import json
from collections.abc import Collection, Mapping

from wavewarden.errors import WavewardenError
from wavewarden.sensors.state import SensorWarning
from wavewarden_schemas.config.sensors import Sensor, SensorKind

MAX_SENSOR_BYTES = 64_000
"""A limit far above a Zigbee2MQTT report, which has a few hundred."""

LOW_BATTERY_PERCENT = 10  # chosen to leave a coin cell days or weeks
_NEW_BATTERY_PERCENT = 25  # the level swings with the temperature, so a warning needs this much to clear

STATE_WORDS = {
    **dict.fromkeys(("on", "true", "1", "open", "opened", "detected", "motion", "active", "wet"), True),
    **dict.fromkeys(("off", "false", "0", "closed", "close", "clear", "inactive", "dry"), False),
}
NO_STATE = ("unavailable", "unknown", "offline", "none")

ZIGBEE_FIELDS: Mapping[SensorKind, tuple[str, ...]] = {
    "door": ("contact",),
    "window": ("contact",),
    "motion": ("occupancy", "presence", "presence_state", "vibration"),
    "wifi_motion": ("occupancy", "presence"),
    "tamper": ("tamper",),
    "smoke": ("smoke",),
    "gas": ("gas", "carbon_monoxide"),
    "water": ("water_leak",),
    "vibration": ("vibration",),
}
"""Where Zigbee2MQTT puts the state of each kind. The first that a device has is taken."""

WARNING_FIELDS = ("tamper", "battery_low", "battery_state", "battery", "battpercentage")
_PRESENCE_WORDS = {
    "none": False,
    **dict.fromkeys(("presence", "peaceful", "motion", "small_movement", "large_movement"), True),
}


class UnreadableSensorError(WavewardenError, ValueError):
    """A payload does not fit the sensor's settings."""


class MissingValueError(UnreadableSensorError):
    """A payload is well formed, but holds nothing where the state should be."""


def parse(payload: bytes) -> object:
    """A payload as JSON, or else as bare text."""
    if len(payload) > MAX_SENSOR_BYTES:
        raise ValueError(f"it is over {MAX_SENSOR_BYTES} bytes")
    text = payload.decode(errors="replace").strip()
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def value_at(document: object, path: str | None) -> object:
    for key in path.split(".") if path else ():
        if isinstance(document, dict) and key in document:
            document = document[key]
        elif isinstance(document, list) and key.isdecimal() and int(key) < len(document):
            document = document[int(key)]
        else:
            error = MissingValueError if isinstance(document, dict) else UnreadableSensorError
            raise error(f"it holds no '{path}'", "check the sensor's kind and value_path")
    return document


def says_offline(payload: bytes) -> bool:
    """Whether an availability message says that its device or bridge is gone."""
    document = parse(payload)
    word = str(document.get("state") if isinstance(document, dict) else document).lower()
    return word in ("offline", "false", "0", "lost")


def is_active(value: object, sensor: Sensor, zigbee_field: str = "") -> bool | None:
    """What a value means. None stands for a word such as `unavailable`, which is no state."""
    word = str(value).strip().lower()
    if sensor.active is not None:
        words = {sensor.active: True, str(sensor.inactive): False}
    elif zigbee_field == "contact" and isinstance(value, bool):
        return not value  # there is contact while the door is closed
    else:
        words = STATE_WORDS | _PRESENCE_WORDS if zigbee_field.startswith("presence") else STATE_WORDS
    if word in words or word in NO_STATE:
        return words.get(word)
    fix = "set the sensor's value_path, or active and inactive"
    raise UnreadableSensorError("its state is not a known word", fix)


def zigbee_warnings(
    report: Mapping[str, object], before: Collection[SensorWarning] = ()
) -> tuple[SensorWarning, ...]:
    """The warnings that stand after a report. One that the report says nothing of stays as it was."""
    was_low, signs = SensorWarning.BATTERY_LOW in before, []
    if isinstance(flag := report.get("battery_low"), bool):
        signs.append(flag)
    if isinstance(word := report.get("battery_state"), str):
        signs.append(word == "low")
    if isinstance(level := report.get("battery", report.get("battpercentage")), int | float):
        signs.append(level < _NEW_BATTERY_PERCENT if was_low else level <= LOW_BATTERY_PERCENT)
    standing = {
        SensorWarning.COVER_OPEN: report.get("tamper", SensorWarning.COVER_OPEN in before) is True,
        SensorWarning.BATTERY_LOW: any(signs) if signs else was_low,
    }
    return tuple(warning for warning, stands in standing.items() if stands)
