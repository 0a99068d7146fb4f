"""Which of a Wi-Fi sensor's datagrams are its own and fresh, with nothing stored on either side.

A signature shows who made a datagram but not when. So the collector answers with tickets, which say which
session gave them and at what time, and the sensor signs its latest ticket and that ticket's age into each
report. Their sum is the earliest time, on the collector's clock, at which the report can have been made.
A recording holds only old tickets, whichever side has restarted since.
"""

import math
import secrets
import struct
from collections import Counter, deque

from wavewarden.csi_collector.device_clock import DeviceClock
from wavewarden.csi_collector.formats import signed
from wavewarden.csi_collector.packet import BadPacketError, Drop, Packet

MAX_DELAY_SECONDS = 2.0
"""An older datagram is dropped. Wi-Fi's retries take far less, and crossing a room takes longer."""

_RENEW_SECONDS = 5.0  # the age at which a ticket is replaced; the sensor gives a collector up at 30
_SLOW_TICKET_SECONDS = 0.5  # a ticket that was held up makes every report look late, so it is replaced
_SHARED_KEY_SECONDS = 10.0  # of dropping after two boards were last heard by turns
_REMEMBERED_BOOTS = 16  # more boards than anyone flashes with one key
_TICKET = struct.Struct("<8sd")  # the session, and the time at which it was given


class SensorSession:
    """Checks the datagrams that name one sensor's key, and times their packets by its radio's clock."""

    def __init__(self, key: bytes) -> None:
        self.key_id = signed.key_id(key)
        self.rejected: Counter[str] = Counter()
        self.greetings = 0  # signed reports without a ticket, which may be recordings
        self.reports = 0  # fresh ones
        self.packets = 0
        self.restarts = 0
        self.latest: signed.ReportHead | None = None
        self.address = ""
        self.clock_offset = 0.0  # arrival less the time of the packets
        self._key, self._name = key, secrets.token_bytes(8)
        self._boots: deque[bytes] = deque(maxlen=_REMEMBERED_BOOTS)
        self._boot_heard = self._shared_until = -math.inf
        self._counter = 0
        self._clock, self._after_break = DeviceClock(), False

    def take(self, datagram: bytes, arrival: float, address: str) -> tuple[list[Packet], bytes | None]:
        """The packets to use, and the answer to send back if the sensor needs a new ticket."""
        answer = None
        try:
            report = self._verified(datagram)
            session, given = _TICKET.unpack(report.ticket)
            made = given + report.ticket_age / 1000 if session == self._name else -math.inf
            if arrival - made > _SLOW_TICKET_SECONDS or arrival - given > _RENEW_SECONDS:
                answer = self._answer(report, arrival)
            if report.ticket == signed.NO_TICKET:
                self.greetings += 1
                return [], answer
            self._require_fresh(report, made, arrival)
            self.latest, self.address, self.reports = report, address, self.reports + 1
            return self._timed(signed.read_packets(datagram, report.chip, self.rejected), arrival), answer
        except BadPacketError as error:
            self.rejected[str(error)] += 1
            return [], answer

    def _verified(self, datagram: bytes) -> signed.ReportHead:
        if not signed.is_signed(self._key, datagram):
            raise BadPacketError(Drop.FORGED)
        if not datagram.startswith(signed.REPORT_START):  # our own answer may be sent back to us
            raise BadPacketError(Drop.REPLAYED if datagram[2] == signed.VERSION else Drop.OTHER_VERSION)
        return signed.read_report(datagram)

    def _answer(self, report: signed.ReportHead, now: float) -> bytes:
        """It costs no memory and is smaller than any report, so a flood of recordings gains nothing by it."""
        fields = signed.ANSWER_START, self.key_id, report.boot, report.counter, _TICKET.pack(self._name, now)
        return signed.sign(self._key, signed.ANSWER.pack(*fields))

    def _require_fresh(self, report: signed.ReportHead, made: float, arrival: float) -> None:
        if made == -math.inf:
            raise BadPacketError(Drop.OTHER_SESSION)
        same_boot = bool(self._boots) and report.boot == self._boots[-1]
        if report.counter <= self._counter if same_boot else made <= self._boot_heard:
            raise BadPacketError(Drop.REPLAYED)
        if not arrival - made <= MAX_DELAY_SECONDS:
            raise BadPacketError(Drop.DELAYED)
        self._counter = report.counter
        if not same_boot:
            self._follow(report.boot, arrival)
        if arrival < self._shared_until:
            raise BadPacketError(Drop.SHARED_KEY)

    def _follow(self, boot: bytes, arrival: float) -> None:
        """A boot that is heard again after a later one has not ended, so it is another board."""
        if boot in self._boots:
            self._shared_until = arrival + _SHARED_KEY_SECONDS
        elif self._boots:
            self.restarts += 1
        self._after_break = bool(self._boots)
        self._boots.append(boot)
        self._boot_heard, self._clock = arrival, DeviceClock()

    def _timed(self, stamped: list[Packet], arrival: float) -> list[Packet]:
        if packets := list(self._clock.timed(stamped, arrival)):
            self.packets += len(packets)
            self.clock_offset = arrival - packets[-1].time
            if self._after_break:
                packets[0].after_break, self._after_break = True, False
        return packets
