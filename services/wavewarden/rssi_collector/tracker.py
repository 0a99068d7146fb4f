"""The live core: scanners' reports in, one tuple per tag and second out."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from wavewarden.rssi_collector.alignment import Aligner
from wavewarden.rssi_collector.presence import Nearest, TagPresence
from wavewarden.rssi_collector.receivers import ReceiverRegistry
from wavewarden.rssi_collector.scanners import ScannerReport, receiver_name
from wavewarden_schemas.config.tags import Scanners, Tag, identity
from wavewarden_schemas.messages.tags import STRONGEST_RSSI, WEAKEST_RSSI, TagTuple

_MAX_PENDING = 5000  # readings of one tag in one second


class _Followed:
    def __init__(self, tag: Tag) -> None:
        self.aligner, self.presence, self.nearest = Aligner(), TagPresence(tag.away_after), Nearest()
        self.columns: list[int] = []
        self.rssi: list[float] = []


class Tracker:
    """Keeps nothing of any device but the configured tags. `now` is a steady clock."""

    def __init__(self, tags: Mapping[str, Tag], scanners: Scanners) -> None:
        self.roster = ReceiverRegistry()
        self._tags = {name: _Followed(tag) for name, tag in tags.items()}
        self._by_identity = {identity(tag.id): self._tags[name] for name, tag in tags.items()}
        self._rooms = {receiver_name(name): room for name, room in scanners.rooms.items()}
        self._ignored = {receiver_name(name) for name in scanners.ignore}

    def take(self, report: ScannerReport, now: float) -> bool:
        """Whether it was a reading of one of our tags."""
        if report.receiver in self._ignored:
            return False
        tag = next(filter(None, map(self._by_identity.get, report.ids)), None)
        receiver = self.roster.note(report, now, of_our_tag=tag is not None)
        if not tag or not receiver or report.rssi is None:
            return False
        if not WEAKEST_RSSI <= report.rssi <= STRONGEST_RSSI:
            raise ValueError(f"rssi must be from {WEAKEST_RSSI} to {STRONGEST_RSSI} dBm")
        if len(tag.rssi) == _MAX_PENDING:
            raise ValueError(f"a tag has over {_MAX_PENDING} readings a second")
        tag.columns.append(receiver.column)
        tag.rssi.append(report.rssi)
        tag.presence.hear(report.receiver, now)
        return True

    def offline(self, now: float) -> list[str]:
        receivers = self.roster.receivers
        deaf = not any(receiver.listening(now) for receiver in receivers.values())
        return [name for name, receiver in receivers.items() if deaf or receiver.offline(now)]

    def tuples(self, second: int, now: float) -> Iterator[TagTuple]:
        """Close the second that ends at Unix time `second`."""
        names, offline = list(self.roster.receivers), self.offline(now)
        working = dict.fromkeys(name for name in names if name not in offline)
        for name, tag in self._tags.items():
            columns, rssi, tag.columns, tag.rssi = tag.columns, tag.rssi, [], []
            readings = np.full(len(rssi), second), np.array(columns, np.intp), np.array(rssi)
            row = tag.aligner.advance(second, second, len(names), *readings).levels[0].round(1).tolist()
            heard = {
                it: level
                for it, level in zip(names, row, strict=True)
                if it in working and not math.isnan(level)
            }
            present = tag.presence.at(now, self.roster.receivers)
            if present:
                tag.nearest.update(heard, {names[column] for column in columns} & heard.keys())
            else:
                tag.nearest = Nearest()
            nearest = tag.nearest.receiver
            yield TagTuple(
                tag=name,
                time=second,
                levels=working | heard,
                offline=offline,
                present=present,
                room=nearest and self._rooms.get(nearest, nearest),
            )
