"""A CSV file of `time,tag,receiver,rssi`, in any order, held in five bytes a reading."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import tzinfo
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wavewarden.rssi_collector.alignment import AlignedLevels, Aligner, Readings
from wavewarden.rssi_collector.scanners import receiver_name
from wavewarden.tables.reader import TIME_ALIASES, Block, TableError, read_table
from wavewarden_schemas.config.tags import identity
from wavewarden_schemas.messages.tags import MAX_RECEIVERS, STRONGEST_RSSI, WEAKEST_RSSI

MAX_TAGS = 1000
MAX_READINGS = 300_000_000

_RSSI_COLUMNS = {
    "time": TIME_ALIASES,
    "tag": ("tag_id", "beacon", "device", "mac", "address", "id"),
    "receiver": ("scanner", "gateway", "node", "ap"),
    "rssi": ("rssi_dbm", "dbm", "signal"),
}
_PAGE_SECONDS = 3600
_PACKED_READING = np.dtype([("second", "u2"), ("receiver", "u1"), ("centi_dbm", "i2")])


class RssiFile:
    """The readings of a CSV file, by each tag's `identity`. Of tags not `wanted`, nothing is kept."""

    def __init__(self, path: Path, tz: tzinfo | None, wanted: Collection[str] | None = None) -> None:
        self.path = path
        self.names: dict[str, str] = {}
        """Each tag as the file first periods it."""
        self.first, self.last = math.inf, -math.inf
        self._wanted, self._other_tag = wanted, ""
        self._columns: dict[str, int] = {}
        self._pages: dict[str, dict[int, bytearray]] = defaultdict(lambda: defaultdict(bytearray))
        self._rows = self._skipped = self._unsigned = self._first_skipped = 0
        for block in read_table(path, _RSSI_COLUMNS, zone=tz):
            self._add(block)
        if not self._rows:
            raise TableError(f"{path} has no readings under its header")
        # Rows for "not heard" may well be most of a file. Levels without their sign may not.
        if self._unsigned >= self._rows - self._skipped:
            raise TableError(f"{self._skipped_note}; give it in dBm, like -70")

    @property
    def receivers(self) -> list[str]:
        return list(self._columns)

    @property
    def notes(self) -> list[str]:
        """What was left out."""
        notes = [self._skipped_note] if self._skipped else []
        if self._other_tag:
            notes.append(f"{self.path}: left out the rows of other tags, such as {self._other_tag[:60]!r}")
        return notes

    @property
    def _skipped_note(self) -> str:
        return (
            f"{self.path}: left out {self._skipped:,} of {self._rows:,} rows, the first on line "
            f"{self._first_skipped}, whose rssi is empty or not from {WEAKEST_RSSI} to {STRONGEST_RSSI}"
        )

    def hours(self, tag: str) -> Iterator[tuple[int, Readings]]:
        """A tag's readings an hour at a time, in order, each with the hour's last second."""
        pages = self._pages[tag]
        for page in sorted({*pages, *(page + 1 for page in pages)}):  # levels fade in the hour after
            rows, start = np.frombuffer(pages.get(page, b""), _PACKED_READING), page * _PAGE_SECONDS
            seconds = rows["second"].astype(np.int64) + start
            yield start + _PAGE_SECONDS - 1, Readings(seconds, rows["receiver"], rows["centi_dbm"] / 100)

    def tuples(self, tag: str) -> Iterator[AlignedLevels]:
        """Up to the last whole second of the file."""
        aligner, last = Aligner(), math.floor(self.last)
        for end, readings in self.hours(tag):
            whole = readings.select(readings.seconds <= last)
            yield from aligner.replay(min(end, last), len(self._columns), whole)

    def _add(self, block: Block) -> None:
        times, rssi = block.times("time"), block.numbers("rssi", blank=True)
        self.first, self.last = min(self.first, times.min()), max(self.last, times.max())
        plausible = (rssi >= WEAKEST_RSSI) & (rssi <= STRONGEST_RSSI)  # scanners write 0 or 127 for none
        if not plausible.all():
            self._first_skipped = self._first_skipped or block.lines[int(plausible.argmin())]
            self._skipped += int(np.count_nonzero(~plausible))
            self._unsigned += int(np.count_nonzero((rssi > 0) & (rssi < 100)))
        self._rows += len(block)
        if self._rows > MAX_READINGS:
            raise TableError(f"{self.path} has over {MAX_READINGS:,} rows; split it into several files")

        rows = np.empty(len(block), _PACKED_READING)
        pages, rows["second"] = np.divmod(np.ceil(times).astype(np.int64), _PAGE_SECONDS)
        rows["receiver"] = self._receivers(block)
        rows["centi_dbm"] = np.where(plausible, rssi * 100, 0).round()
        spellings, codes = block.labels("tag")
        for code, spelling in enumerate(spellings):
            if not spelling:
                raise block.error(int(np.argmax(codes == code)), "tag", "is empty; name the tag")
            if (tag := self._admit(spelling)) is not None:
                ours = (codes == code) & plausible
                for page in np.unique(pages[ours]).tolist():
                    self._pages[tag][page] += rows[ours & (pages == page)].tobytes()

    def _admit(self, spelling: str) -> str | None:
        tag = identity(spelling)
        if self._wanted is not None and tag not in self._wanted:
            self._other_tag = self._other_tag or spelling
            return None
        self.names.setdefault(tag, spelling)
        if len(self.names) > MAX_TAGS:
            raise TableError(f"{self.path} has over {MAX_TAGS:,} tags; choose yours with --tag")
        return tag

    def _receivers(self, block: Block) -> NDArray[np.intp]:
        spellings, codes = block.labels("receiver")
        columns = []
        for code, spelling in enumerate(spellings):
            try:
                columns.append(self._columns.setdefault(receiver_name(spelling), len(self._columns)))
            except ValueError as error:
                row = int(np.argmax(codes == code))
                raise block.error(row, "receiver", f"will not do: {error}") from None
        if len(self._columns) > MAX_RECEIVERS:
            raise TableError(f"{self.path} has over {MAX_RECEIVERS} receivers; is that column the right one?")
        return np.array(columns)[codes]
