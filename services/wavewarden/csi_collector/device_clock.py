"""Timing packets by the device's own clock, because serial ports and TCP deliver them in bursts."""

from collections.abc import Iterable, Iterator

from wavewarden.csi_collector.packet import Packet

_WRAP = 1 << 32
_TICKS_PER_SECOND = 1_000_000
_TRUSTED_STEP = 500_000  # microseconds; a longer step may be a garbled digit
_LONGEST_PAUSE_ACROSS_WRAP = 60 * _TICKS_PER_SECOND  # a longer one is taken for a restart
_BREAK_SECONDS = 0.01  # put in for a restart: one step at 100 packets a second
_SHORTEST_STEP = 50  # microseconds; no radio keeps up frames this close
_STILL_PACKETS = 20  # short steps in a row, more than a burst of frames explains


class DeviceClock:
    """Turns a 32-bit microsecond count into seconds that never run backwards."""

    def __init__(self) -> None:
        self._ticks: int | None = None
        self._elapsed = 0
        self._doubted: Packet | None = None
        self._short_steps = 0
        self._arrival = 0.0

    @property
    def never_ran(self) -> bool:
        return self._short_steps > _STILL_PACKETS and self._elapsed < self._short_steps * _SHORTEST_STEP

    def timed(self, packets: Iterable[Packet], arrival: float = 0.0) -> Iterator[Packet]:
        """Set each packet's time. After a jump, the next packet tells a pause or restart from a bad digit.

        While the device's clock stands still, a live stream is timed by `arrival` instead.
        """
        if self._short_steps > _STILL_PACKETS:
            self._elapsed += round((arrival - self._arrival) * _TICKS_PER_SECOND)
        self._arrival = arrival
        for packet in packets:
            if self._ticks is None:
                self._ticks = packet.stamp
            if doubted := self._doubted:
                self._doubted = None
                if _distance(doubted.stamp, packet.stamp) < _distance(self._ticks, packet.stamp):
                    self._jump(self._ticks, doubted)
                doubted.time = self._elapsed / _TICKS_PER_SECOND
                yield doubted
            if (step := (packet.stamp - self._ticks) % _WRAP) <= _TRUSTED_STEP:
                self._ticks = packet.stamp
                self._elapsed += step
                self._short_steps = self._short_steps + 1 if step < _SHORTEST_STEP else 0
                packet.time = self._elapsed / _TICKS_PER_SECOND
                yield packet
            else:
                self._doubted = packet

    def finish(self) -> Iterator[Packet]:
        """Release a waiting packet at the end of a file, where nothing will contradict it."""
        if self._doubted and self._ticks is not None:
            self._jump(self._ticks, self._doubted)
            self._doubted.time = self._elapsed / _TICKS_PER_SECOND
            yield self._doubted

    def _jump(self, ticks: int, packet: Packet) -> None:
        step = (packet.stamp - ticks) % _WRAP
        packet.after_break = packet.stamp < ticks and step > _LONGEST_PAUSE_ACROSS_WRAP
        self._elapsed += round(_BREAK_SECONDS * _TICKS_PER_SECOND) if packet.after_break else step
        self._ticks = packet.stamp


def _distance(earlier: int, later: int) -> int:
    """The ticks from one stamp forwards to another, so that a step back is very far."""
    return (later - earlier) % _WRAP
