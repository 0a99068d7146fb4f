"""What is known of a Wi-Fi sensor's board, and what that says about its silence."""

from collections import Counter
from typing import Literal

from wavewarden.csi_collector.formats.signed import CHIPS
from wavewarden.csi_collector.packet import Drop
from wavewarden.csi_collector.packet_router import LinkFault, PacketRouter
from wavewarden_schemas.messages.csi import WifiSensorStatus

WEAK_SIGNAL = -78  # dBm; from about here an ESP32 falls back to slow rates and loses its connection

_RECENT_SECONDS = 6.0  # a living sensor reports at least once a second
_JUST_STARTED_SECONDS = 3600  # of uptime, within which the cause of a start is likely to recur
_STARTED_BY: dict[int, Literal["power_on", "software", "crash", "brownout"]] = {  # by `esp_reset_reason_t`
    1: "power_on",
    3: "software",
    **dict.fromkeys((4, 5, 6, 7, 15), "crash"),  # a panic, three watchdogs and a lock-up
    **dict.fromkeys((9, 14), "brownout"),
}
_REFUSALS = {  # the first that is recent explains the silence
    Drop.SHARED_KEY: ("two boards send with this sensor's key", "add a sensor of its own for each board"),
    Drop.OTHER_VERSION: ("the sensor's firmware speaks another version", "update Wavewarden and the sensor"),
    Drop.DELAYED: ("its datagrams arrive too late to be trusted", "check the network for overload"),
    Drop.REPLAYED: ("only recordings of it arrive", "somebody may be trying to blind it; check the room"),
    Drop.OTHER_SESSION: (
        "only datagrams with an old ticket arrive",
        "let this machine's answers through to the sensor; if they do pass, somebody is playing a recording",
    ),
    "greeting": ("the sensor calls, but gets no answer", "let this machine's UDP answers through to it"),
    Drop.FORGED: ("only datagrams with a false signature arrive", "somebody may be trying to blind it"),
}


class SensorMonitor:
    """Follows one link's sensor. Call `check` about once a second."""

    def __init__(self, name: str, router: PacketRouter) -> None:
        self.status: WifiSensorStatus | None = None
        self._router, self._session = router, router.sessions[name]
        self._counts: Counter[str] = Counter()
        self._last_seen: dict[str, float] = {}

    def remember(self, status: WifiSensorStatus) -> None:
        """Take over what an earlier collector knew of this same board."""
        if not self.status and status.key_id == self._session.key_id.hex():
            self.status = status

    def check(self, now: float, wall: float) -> None:
        session = self._session
        counts = session.rejected.copy()
        counts["greeting"], counts["report"] = session.greetings, session.reports
        counts["packet"], counts[Drop.OTHER_KEY] = session.packets, self._router.rejected[Drop.OTHER_KEY]
        risen, self._counts = counts - self._counts, counts
        self._last_seen.update(dict.fromkeys(risen, now))
        if "report" in risen and (report := session.latest):
            self.status = WifiSensorStatus(
                key_id=report.key_id.hex(),
                heard=round(wall),
                address=session.address,
                chip=CHIPS.get(report.chip),
                firmware=report.firmware,
                signal=report.signal,
                uptime=report.uptime,
                started_by=_STARTED_BY.get(report.reset_reason, "other"),
                restarts=session.restarts,
                overflows=report.overflows,
                radio_error=report.radio_error,
            )

    def diagnose(self, now: float) -> LinkFault | None:
        """Why no packets come, or None if they do and are dropped for a cause that any link can have."""
        recent = {what for what, seen in self._last_seen.items() if now - seen < _RECENT_SECONDS}
        if self.status and "report" in recent and Drop.SHARED_KEY not in recent:
            return None if recent & {"packet", "wrong length"} else _not_measuring(self.status)
        if refusal := next((cause for cause in _REFUSALS if cause in recent), None):
            return LinkFault(refusal.replace(" ", "_"), *_REFUSALS[refusal])
        if self.status:
            return _silent(self.status)
        if Drop.OTHER_KEY in recent:
            cause = "this sensor has not been heard, but one with an unknown key sends"
            return LinkFault("other_key", cause, "install the YAML that was made for this link")
        fix = "check its power, its Wi-Fi password, `host` and `port` in its YAML, and the firewall"
        return LinkFault("sensor_never_heard", "this sensor has not been heard yet", fix)


def _not_measuring(status: WifiSensorStatus) -> LinkFault:
    if status.radio_error:
        cause = f"the sensor is online, but its radio does not measure (error {status.radio_error:#x})"
        return LinkFault("radio_error", cause, "restart it, and report the error if it stays")
    fix = "allow 802.11n on the router; if that ignores pings, set `ping` in the YAML to a wired device"
    return LinkFault("no_frames", "the sensor is online, but hears nothing that it can measure", fix)


def _silent(status: WifiSensorStatus) -> LinkFault:
    last = f"the sensor has fallen silent; it was last heard from {status.address}"
    started_by = status.started_by if status.uptime < _JUST_STARTED_SECONDS else None
    if started_by == "brownout":
        cause, fix = "soon after its voltage had dropped", "give it a better power supply and cable"
    elif started_by == "crash":
        cause, fix = "soon after a crash", "read its log in ESPHome, and remove other components from it"
    elif status.signal <= WEAK_SIGNAL:
        cause, fix = f"with a weak signal ({status.signal} dBm)", "move it closer to the access point"
    else:
        cause = f"with a good signal ({status.signal} dBm)"
        fix = "check that it and the access point have power, and that nothing jams the Wi-Fi"
    return LinkFault("sensor_silent", f"{last}, {cause}", fix)
