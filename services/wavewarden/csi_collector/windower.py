"""Cutting one link's packets into windows. Live links and files go through the same code."""

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wavewarden.csi_collector.packet import Drop, Origin, Packet
from wavewarden.csi_collector.tones import Amplitudes
from wavewarden.csi_collector.transmitter_selector import TransmitterSelector
from wavewarden.csi_collector.window_shape import HOP_SECONDS, select
from wavewarden_schemas.messages.base import new_id
from wavewarden_schemas.messages.csi import Window

MAX_RATE = 5000  # packets per second and link, more than any radio reports; the rest are dropped
_MAX_WAITING = round(MAX_RATE * HOP_SECONDS)
_RESTART_SECONDS = 1.0  # no device boots and joins a network in less


class StreamChange(NamedTuple):
    """A link has passed from one transmitter, channel or tone layout to another."""

    old: Origin
    new: Origin

    @property
    def event_type(self) -> str:
        if (self.old.transmitter, self.old.node) != (self.new.transmitter, self.new.node):
            return "transmitter_changed"
        return "channel_changed" if self.old.channel != self.new.channel else "layout_changed"

    def __str__(self) -> str:
        return f"changed from {self.old} to {self.new}"


class Windower:
    """Cuts one link's packets into windows. None holds two origins, or both sides of a break."""

    def __init__(
        self,
        link: str,
        antenna: int | None = None,
        on_change: Callable[[StreamChange], object] = lambda _: None,
    ) -> None:
        self.packets = 0
        self.rejected: Counter[str] = Counter()
        self._link, self._antenna, self._on_change = link, antenna, on_change
        self._selector = TransmitterSelector()
        self._previous: Packet | None = None
        self._begin_stream()

    @property
    def origin(self) -> Origin | None:
        return self._selector.origin

    @property
    def waiting(self) -> int:
        """Packets that the next window will add to `packets`."""
        return len(self._waiting)

    def add(self, packet: Packet) -> Window | None:
        """The window that this packet completes, if any. It ends at the packet's time."""
        previous, self._previous = self._previous, packet
        if previous and packet.stamp <= previous.stamp:
            if packet.stamp < previous.stamp and packet.time - previous.time > _RESTART_SECONDS:
                self.interrupt()  # without the silence, the sequence has only wrapped
            elif packet.stamp == previous.stamp and packet.raw == previous.raw:
                self.rejected["copy"] += 1  # it would make noise look smooth, as motion does
                return None
        if self._antenna is not None and self._antenna not in packet.origin.layout.antennas:
            self.rejected[Drop.NO_ANTENNA] += 1
        elif self._selector.keeps(packet) or self._takes_over(packet):
            if packet.time >= self.due:
                self._waiting.append(packet)
                return self._cut(packet)
            if len(self._waiting) < _MAX_WAITING:
                self._waiting.append(packet)
            else:
                self.rejected[Drop.TOO_FAST] += 1
        return None

    def interrupt(self) -> None:
        """Begin a new stream: the device has restarted, so its gain and its clock may have changed."""
        self._selector.interrupt()
        self._begin_stream()

    def _begin_stream(self) -> None:
        self.due = -math.inf
        self._stream, self._sequence = new_id(), 0
        self._waiting: list[Packet] = []
        self._began = 0.0
        self._times = np.empty(0)
        self._amplitudes: Amplitudes | None = None

    def _takes_over(self, packet: Packet) -> bool:
        old, settled = self._selector.origin, self._selector.settled
        if not (backlog := self._selector.challenge(packet)):
            self.rejected[_drop_cause(packet.origin, old)] += 1
            return False
        self._begin_stream()
        self._waiting = backlog[:-1]
        self.rejected -= Counter({_drop_cause(packet.origin, old): len(self._waiting)})  # not lost after all
        if old and settled:
            self._on_change(StreamChange(old, packet.origin))
        return True

    def _cut(self, last: Packet) -> Window | None:
        self.due = self.due + HOP_SECONDS if last.time < self.due + HOP_SECONDS else last.time + HOP_SECONDS
        if (amplitudes := self._decode_waiting(last.origin)) is None:
            return None
        times, end = self._times, self._times.item(-1)
        chosen = select(times)
        first = chosen.start if isinstance(chosen, slice) else chosen[0]
        self._times, self._amplitudes = times[first:], amplitudes[first:]  # no later window starts earlier
        self._sequence += 1
        return Window(
            link=self._link,
            stream=self._stream,
            sequence=self._sequence,
            time=round(end, 6),
            elapsed=end - self._began,
            transmitter=last.origin.transmitter,
            channel=last.origin.channel,
            antennas=amplitudes.shape[1],
            tones=amplitudes.shape[2],
            offsets=(times[chosen] - end).astype("<f4").tobytes(),
            amplitudes=amplitudes[chosen].astype("<f4", copy=False).tobytes(),
        )

    def _decode_waiting(self, origin: Origin) -> Amplitudes | None:
        """Add the waiting packets to the recent ones, and return all those if any was good."""
        waiting, self._waiting = self._waiting, []
        times = np.array([packet.time for packet in waiting])
        amplitudes = origin.layout.decode([packet.raw for packet in waiting])
        if self._antenna is not None:
            amplitudes = amplitudes[:, [origin.layout.antennas.index(self._antenna)]]
        rows = amplitudes.reshape(len(waiting), -1)
        good = np.vecdot(rows, rows) > 0  # false for NaN too, and quicker than `max`
        if bad := len(waiting) - int(np.count_nonzero(good)):
            self.rejected["empty or garbled"] += bad
            times, amplitudes = times[good], amplitudes[good]
        if not len(times):
            return None
        self.packets += len(times)
        if self._amplitudes is None:
            self._began = times.item(0)
        else:
            times = np.concatenate((self._times, times))
            amplitudes = np.concatenate((self._amplitudes, amplitudes))
        self._times = np.maximum.accumulate(times)
        return amplitudes


def _drop_cause(origin: Origin, followed: Origin | None) -> str:
    if followed and origin.node != followed.node:
        return Drop.OTHER_NODE
    same_transmitter = not followed or origin.transmitter == followed.transmitter
    return Drop.OTHER_LAYOUT if same_transmitter else Drop.OTHER_TRANSMITTER
