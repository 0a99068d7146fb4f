"""The live core: scanners' reports in, one tuple per tag and second out."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from wavewarden.rssi_collector.alignment import Aligner, Readings
from wavewarden.rssi_collector.presence import NearestReceiver, TagPresence
from wavewarden.rssi_collector.receivers import ReceiverRegistry
from wavewarden.rssi_collector.scanners import ScannerReport, receiver_name
from wavewarden_schemas.config.tags import Scanners, Tag, identity
from wavewarden_schemas.messages.tags import STRONGEST_RSSI, WEAKEST_RSSI, TagTuple

_MAX_READINGS_PER_SECOND = 5000  # of one tag; far more than any scanners send


class _TrackedTag:
    def __init__(self, tag: Tag) -> None:
        self.aligner, self.presence, self.nearest = Aligner(), TagPresence(tag.away_after), NearestReceiver()
        self.identity = identity(tag.id)
        self.columns: list[int] = []
        self.rssi: list[float] = []


class TagTracker:
    """Follows the configured tags, and keeps nothing of any other device. `now` is a steady clock."""

    def __init__(self, tags: Mapping[str, Tag], scanners: Scanners) -> None:
        self.registry = ReceiverRegistry()
        self._tags = {name: _TrackedTag(tag) for name, tag in tags.items()}
        self._by_identity = {tag.identity: tag for tag in self._tags.values()}
        self._rooms = {receiver_name(name): room for name, room in scanners.rooms.items()}
        self._ignored = {receiver_name(name) for name in scanners.ignore}

    def take_over(self, before: "TagTracker") -> None:
        """Keep what is known of the receivers and of each tag that stays, after a change of settings."""
        self.registry = before.registry
        for name, new in self._tags.items():
            if old := before._by_identity.get(new.identity):
                old.presence.away_after = new.presence.away_after
                self._tags[name] = self._by_identity[new.identity] = old

    def update(self, report: ScannerReport, now: float) -> bool:
        """Take a report, and say whether it was a reading of one of our tags."""
        if report.receiver in self._ignored:
            return False
        tag = next(filter(None, map(self._by_identity.get, report.ids)), None)
        receiver = self.registry.note(report, now, of_our_tag=tag is not None)
        if not tag or not receiver or report.rssi is None:
            return False
        if not WEAKEST_RSSI <= report.rssi <= STRONGEST_RSSI:
            raise ValueError(f"rssi must be from {WEAKEST_RSSI} to {STRONGEST_RSSI} dBm")
        if len(tag.rssi) == _MAX_READINGS_PER_SECOND:
            raise ValueError(f"a tag has over {_MAX_READINGS_PER_SECOND} readings a second")
        tag.columns.append(receiver.column)
        tag.rssi.append(report.rssi)
        tag.presence.hear(report.receiver, now)
        return True

    def offline(self, now: float) -> list[str]:
        receivers = self.registry.receivers
        deaf = not any(receiver.listening(now) for receiver in receivers.values())
        return [name for name, receiver in receivers.items() if deaf or receiver.offline(now)]

    def tuples(self, second: int, now: float) -> Iterator[TagTuple]:
        """Close the second that ends at Unix time `second`."""
        names, offline = list(self.registry.receivers), self.offline(now)
        working = {name: column for column, name in enumerate(names) if name not in offline}
        for name, tag in self._tags.items():
            columns, rssi, tag.columns, tag.rssi = tag.columns, tag.rssi, [], []
            readings = Readings(np.full(len(rssi), second), np.array(columns, np.intp), np.array(rssi))
            row = tag.aligner.advance(second, second, len(names), readings).levels[0].round(1).tolist()
            levels = {it: None if math.isnan(row[column]) else row[column] for it, column in working.items()}
            heard = {it: level for it, level in levels.items() if level is not None}
            present = tag.presence.at(now, self.registry.receivers)
            if present:
                tag.nearest.update(heard, {names[column] for column in columns} & heard.keys())
            else:
                tag.nearest = NearestReceiver()
            nearest = tag.nearest.receiver
            yield TagTuple(
                tag=name,
                time=second,
                levels=levels,
                offline=offline,
                present=present,
                room=nearest and self._rooms.get(nearest, nearest),
            )
