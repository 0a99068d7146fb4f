"""Following one sensor through its messages, with no I/O. Times are Unix seconds.

A new format needs a word in `SensorFormat`, a branch in `SensorReader._read`, and its topics in `topics`.
"""

import math
import zlib
from collections.abc import Collection
from dataclasses import replace

from wavewarden.errors import describe_invalid
from wavewarden.sensors.payloads import (
    WARNING_FIELDS,
    ZIGBEE_FIELDS,
    MissingValueError,
    UnreadableSensorError,
    is_active,
    parse,
    says_offline,
    value_at,
    zigbee_warnings,
)
from wavewarden.sensors.state import SensorChange, SensorState, Unverified
from wavewarden.sensors.topics import attribute_of
from wavewarden.sensors.verifier import SensorVerifier, StateOrigin
from wavewarden_schemas.config.sensors import MOMENTARY_KINDS, Sensor
from wavewarden_schemas.messages.bridge import SensorCheck
from wavewarden_schemas.topics.bridge import FORWARDED

RETURN_SECONDS = 30.0  # an allowance for a bridge that has started to send the states that it remembers
_OTHER_MESSAGES_IN_A_ROW = 3  # a Tasmota topic also carries replies that hold no state
_ROUTINE_FIELDS = {*WARNING_FIELDS, "linkquality", "voltage", "last_seen", "update", "device", "elapsed"}
_BRIDGES_FIELDS = {"linkquality", "last_seen", "device", "elapsed"}  # added to a report of any reading
_ANSWER_SECONDS = 10.0  # Zigbee2MQTT gives up on a question to a device after this long
_ONLINE_AGAIN_SECONDS = 10.0  # Zigbee2MQTT repeats its retained messages 2 s after it has started
_OWN = ""  # the key of the outage that a sensor's own messages tell of


class SensorReader:
    """Turns one sensor's messages, and the gaps between them, into changes of its state."""

    def __init__(self, name: str, sensor: Sensor, state: SensorState | None = None) -> None:
        self.name, self.sensor = name, sensor
        self.exposed: Collection[str] = ()
        """The fields that Zigbee2MQTT says its device has, if that is known."""
        self._momentary, self._is_zigbee = sensor.kind in MOMENTARY_KINDS, sensor.format == "zigbee2mqtt"
        state = replace(state or SensorState(), unavailable="")
        self._verifier = SensorVerifier(name, state, momentary=self._momentary, behind_cache=self._is_zigbee)
        self._outages: dict[str, str] = {}
        self._returned = self._bridge_started = self._bridge_online = self._asked = -math.inf
        self._was_lost = self._sends_json = False
        self._other_messages = 0

    @property
    def state(self) -> SensorState:
        return self._verifier.state

    @property
    def zigbee_field(self) -> str:
        """The field of a Zigbee2MQTT report that holds its state."""
        return self._field_among(self.exposed)

    def read(
        self, payload: bytes, now: float = 0, *, retained: bool = False, attribute: str | None = None
    ) -> SensorChange | None:
        """Take a message from its own topic, or from the one that Zigbee2MQTT gives to one attribute.

        One that cannot be read raises ValueError; pass that to `unreadable`.
        """
        if not payload or (attribute and self._sends_json):  # a cleared retained message, or a duplicate
            return None
        change = self._read(payload, now, retained, attribute or attribute_of(self.sensor))
        self._other_messages = 0
        return change

    def unreadable(self, error: ValueError, now: float = 0) -> SensorChange | None:
        """What it last said may no longer be so, and that must not go unseen."""
        self._other_messages += 1
        shares_topic = isinstance(error, MissingValueError) and self.sensor.format == "value"
        if shares_topic and self.state.active is not None and self._other_messages < _OTHER_MESSAGES_IN_A_ROW:
            return None
        state = self.state.doubted(Unverified.UNREADABLE, now)
        return self._verifier.update(replace(state, unreadable=describe_invalid(error)[:300]))

    def note_retained(self, payload: bytes) -> SensorChange | None:
        """Take what the broker retains just after a change. If it is the same as before, it is a leftover."""
        checksum = zlib.crc32(payload)
        retains = checksum != self.state.last_replay
        return self._verifier.update(replace(self.state, last_replay=checksum, retains=retains))

    def read_availability(
        self, topic: str, payload: bytes, now: float = 0, *, retained: bool = False
    ) -> SensorChange | None:
        """Take a message from one of its `availability_topics`."""
        if says_offline(payload):
            self._bridge_online = -math.inf
            return self.set_outage(topic, f"{topic} says offline", now)
        if self._is_zigbee and topic.endswith("/bridge/state") and not retained:
            if not 0 <= now - self._bridge_online < _ONLINE_AGAIN_SECONDS:
                self._bridge_started = now
            self._bridge_online = now
        return self.set_outage(topic, None, now)

    def note_asked(self, now: float) -> None:
        """Its device was asked for its state, so a report that comes soon is the answer."""
        self._asked = now

    def read_check(self, check: SensorCheck, now: float) -> SensorChange | None:
        """Take what Home Assistant knows of it, which fills a gap if Home Assistant had none."""
        if self.state.unverified not in (Unverified.GAP, Unverified.NEVER_HEARD, Unverified.RENAMED):
            return None
        if not check.reported:
            return None
        return self._verifier.report(
            self.state, check.active, StateOrigin.PRESENT, now, min(check.changed, now)
        )

    def set_outage(self, key: str, cause: str | None, now: float) -> SensorChange | None:
        """Note one reason why it cannot report, or with None that this one is over."""
        state = self.state
        if cause:
            self._outages[key], self._was_lost = cause, True
        elif self._outages.pop(key, None):
            self._returned = now
            if self._is_zigbee and state.doubt:
                state = replace(state, cached_since=now)
        return self._verifier.update(self._with_outages(state, now))

    def doubt(self, reason: Unverified, since: float) -> SensorChange | None:
        """Note that reports may have been missed."""
        self._bridge_online = -math.inf
        return self._verifier.update(self.state.doubted(reason, since))

    def stuck(self) -> SensorChange | None:
        """Note that it has been on for longer than it holds, so that it can show no new motion."""
        return self._verifier.update(replace(self.state, doubt=Unverified.STUCK, inactive_until=None))

    def no_longer_forwarded(self, since: float = 0) -> SensorChange | None:
        cause = "Home Assistant does not forward it"
        if self.state.active is None:
            return self._verifier.update(replace(self.state, unreadable=cause))
        return self.set_outage(_OWN, cause, since)

    def _read(self, payload: bytes, now: float, retained: bool, attribute: str | None) -> SensorChange | None:
        origin, state = StateOrigin.PRESENT if retained else StateOrigin.REPORT, self.state
        if self.sensor.format in ("forwarded", "statestream"):
            return self._read_entity(payload, now, retained)
        document, field, filled_in = parse(payload), "", False
        if self._is_zigbee:
            report = document if isinstance(document, dict) else {attribute: document} if attribute else None
            if report is None:
                raise UnreadableSensorError("it is not Zigbee2MQTT's JSON", "check the sensor's topic")
            self._sends_json |= report is document and not retained
            field = self._field_among(report)
            if state.retains or not retained:
                flags = {key: it for key, it in report.items() if key != field}
                state = replace(state, warnings=zigbee_warnings(flags, state.warnings))
            if (value := self._zigbee_value(report, field)) is None:
                return self._verifier.update(state)
            is_answer = 0 <= now - self._asked < _ANSWER_SECONDS and field in self.exposed
            filled_in = bool(report.keys() - _BRIDGES_FIELDS - {field.split(".")[0]}) and not is_answer
        else:
            value = value_at(document, self.sensor.value_path)
        active = is_active(value, self.sensor, field)
        if retained:
            # Once a sensor stops retaining, its last retained report stays on the broker for good.
            if (checksum := zlib.crc32(payload)) != state.last_replay:
                state = replace(state, last_replay=checksum, retains=True)
            elif not state.retains or active is not state.active:
                return None
        return self._take(state, active, origin, now, filled_in=filled_in)

    def _read_entity(self, payload: bytes, now: float, retained: bool) -> SensorChange | None:
        forwarded = FORWARDED.decode(payload) if self.sensor.format == "forwarded" else None
        word = forwarded.state if forwarded else parse(payload)
        active = is_active(word, self.sensor)
        if not retained and (forwarded or active is not None):
            # Home Assistant lives, though its `online` may have been missed, as that is not retained.
            self._outages = {key: cause for key, cause in self._outages.items() if key == _OWN}
        # Not yet heard from, which is no fault, except that a Wi-Fi sensor says so when it gets no packets.
        if word == "unknown" and self.state.active is None and self.sensor.kind != "wifi_motion":
            self._outages.pop(_OWN, None)
            return self._verifier.update(self._with_outages(replace(self.state, unreadable=""), now))
        origin = StateOrigin.PRESENT if retained or (forwarded and forwarded.repeat) else StateOrigin.CHANGE
        if origin is StateOrigin.CHANGE and not forwarded and self.state.active is None:
            origin = StateOrigin.REPORT  # statestream also sends the state that an entity starts with
        # Home Assistant's time of a change is its own start if it has restarted, which a gap may hide.
        changed = forwarded.changed if forwarded and self.state.verified else None
        return self._take(self.state, active, origin, now, changed)

    def _zigbee_value(self, report: dict[str, object], field: str) -> object:
        """None for a report with no state in it, as a device sends that has only just been paired."""
        if field.split(".")[0] not in report and (field in self.exposed or report.keys() <= _ROUTINE_FIELDS):
            return None
        return value_at(report, field)

    def _field_among(self, present: Collection[str]) -> str:
        fields = ZIGBEE_FIELDS[self.sensor.kind]
        known = (field for among in (present, self.exposed) for field in fields if field in among)
        return self.sensor.value_path or next(known, fields[0])

    def _take(
        self,
        state: SensorState,
        active: bool | None,
        origin: StateOrigin,
        now: float,
        changed: float | None = None,
        *,
        filled_in: bool = False,
    ) -> SensorChange | None:
        if active is None:
            return self.set_outage(_OWN, "it reports no state", now)
        returned = bool(self.state.unavailable) or 0 <= now - self._returned < RETURN_SECONDS
        self._outages.pop(_OWN, None)
        if origin is StateOrigin.REPORT and 0 <= now - self._bridge_started < RETURN_SECONDS:
            # A starting bridge sends each state once. A first `clear` has nothing to be mistaken for.
            if active or self._was_lost or self.state.active is not None:
                origin = StateOrigin.CACHE
        elif returned and self._momentary:  # many are on as they power up
            origin = StateOrigin.PRESENT
        if origin is not StateOrigin.PRESENT or returned:
            self._returned = self._bridge_started = -math.inf
        state = replace(state, unavailable=next(iter(self._outages.values()), ""), unreadable="")
        return self._verifier.report(state, active, origin, now, changed, filled_in=filled_in)

    def _with_outages(self, state: SensorState, now: float) -> SensorState:
        cause = next(iter(self._outages.values()), "")
        return replace(state.doubted(Unverified.UNAVAILABLE, now) if cause else state, unavailable=cause)
