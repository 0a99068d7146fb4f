"""Which receivers are working."""

import math
from dataclasses import dataclass

from wavewarden.rssi_collector.scanners import ScannerReport
from wavewarden_schemas.messages.tags import MAX_RECEIVERS

RECEIVER_TIMEOUT_SECONDS = 90  # longer than OpenMQTTGateway's pause between scans


@dataclass(slots=True)
class Receiver:
    """What is known of one receiver's health. Times are on the steady clock."""

    column: int
    last_sign: float = -math.inf
    listening_since: float = -math.inf
    said_offline: bool = False
    reports_others: bool = False
    """It sends more than our tags' readings, so its silence means more than that they are out of range."""

    def listening(self, now: float) -> bool:
        """Whether it is known to work."""
        return not self.said_offline and now - self.last_sign <= RECEIVER_TIMEOUT_SECONDS

    def offline(self, now: float) -> bool:
        """Whether it is known not to."""
        return self.said_offline or (self.reports_others and not self.listening(now))


class ReceiverRegistry:
    """Every receiver heard so far, each with its column in the tuples."""

    def __init__(self) -> None:
        self.receivers: dict[str, Receiver] = {}

    def note(self, report: ScannerReport, now: float, *, of_our_tag: bool) -> Receiver | None:
        """Take a sign of life or a last will. An old will of a scanner long gone adds nothing."""
        if not (receiver := self.receivers.get(report.receiver)):
            if not report.scans or report.health == "offline":
                return None
            if len(self.receivers) == MAX_RECEIVERS:
                raise ValueError(f"there are over {MAX_RECEIVERS} receivers")
            receiver = self.receivers[report.receiver] = Receiver(len(self.receivers))
        if not receiver.listening(now):
            receiver.listening_since = now
        receiver.last_sign, receiver.said_offline = now, report.health == "offline"
        if report.health == "heartbeat" or not (report.health or of_our_tag):
            receiver.reports_others = True
        return receiver
