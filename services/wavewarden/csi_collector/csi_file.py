"""Reading a CSI file of any format as a stream, in memory that does not grow with its length."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from wavewarden.csi_collector.device_clock import DeviceClock
from wavewarden.csi_collector.formats.table import FileFormat, StreamParser, file_format
from wavewarden.csi_collector.packet import BadFileError, BadPacketError, CutOffError, Packet
from wavewarden.csi_collector.sender_check import SEVERAL_SENDERS, CheckedWindower
from wavewarden.csi_collector.windower import StreamChange
from wavewarden.errors import WavewardenError
from wavewarden_schemas.messages.csi import Window

ONLY_LINK = "main"
"""The name of the link in a file that does not tell receivers apart."""

MAX_LINKS = 256  # as many as RuView has node ids
_HEAD_BYTES = 131_072  # by which a file's format is known; a serial log may begin with much else
_CHUNK_BYTES = 49_152  # enough lines to parse in bulk, and few enough for their memory to be used again
_MAX_CHANGES_NOTED = 10


class CsiFile:
    """One pass over a file. Afterwards, `notes` says what was dropped, changed or cut off."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rejected: Counter[str] = Counter()
        self.cut: str | None = None
        self._remarks: list[str] = []

    @property
    def notes(self) -> list[str]:
        dropped = ", ".join(f"{count} ({cause})" for cause, count in self.rejected.most_common())
        notes = (*self._remarks, dropped and f"dropped packets: {dropped}", self.cut)
        return [f"{self.path}: {note}" for note in notes if note]

    def windows(self, antenna: int | None = None) -> Iterator[Window]:
        """The windows of every link, in order of time, with one antenna or all."""
        windowers: dict[int | str | None, CheckedWindower] = {}
        for packet in self.packets():
            if (windower := windowers.get(node := packet.origin.node)) is None:
                if len(windowers) == MAX_LINKS:
                    raise WavewardenError(f"{self.path} holds over {MAX_LINKS} links")
                name = ONLY_LINK if node is None else f"node-{node}".replace(".", "-")
                windower = windowers[node] = CheckedWindower(name, antenna, self._note_change)
            if packet.after_break:
                for each in windowers.values():
                    each.interrupt()
            if window := windower.add(packet):
                yield window
                if window.unfit and SEVERAL_SENDERS not in self._remarks:
                    self._remarks.append(SEVERAL_SENDERS)
        for windower in windowers.values():
            self.rejected += windower.rejected
        if not any(windower.packets for windower in windowers.values()):
            raise self._no_packets()

    def packets(self) -> Iterator[Packet]:
        """Every whole packet, of strays too, timed in seconds since the first."""
        start: float | None = None
        latest = 0.0
        try:
            with self.path.open("rb") as file:
                for packet in self._read(file):
                    start = packet.time if start is None else start
                    if packet.time - start < latest - 1:  # the capturing machine's clock was set back
                        start, packet.after_break = packet.time - latest, True
                    if (time := packet.time - start) > latest:
                        latest = time
                    packet.time = latest
                    yield packet
        except OSError as error:
            raise WavewardenError(f"cannot read {self.path}: {error.strerror or error}") from None
        except CutOffError as error:
            self.cut = str(error)
        except (BadFileError, BadPacketError) as error:
            raise WavewardenError(f"{self.path}: {error}") from None
        if start is None:
            raise self._no_packets()

    def _read(self, file: IO[bytes]) -> Iterator[Packet]:
        found = file_format(file.read(_HEAD_BYTES))
        file.seek(0)
        if isinstance(found, FileFormat):
            return found.read(file, self.rejected)
        return self._read_stream(file, found.parser(self.rejected))

    def _read_stream(self, file: IO[bytes], parser: StreamParser) -> Iterator[Packet]:
        clock = DeviceClock()
        while chunk := file.read(_CHUNK_BYTES):
            yield from clock.timed(parser.parse(chunk))
        try:
            yield from clock.timed(parser.finish())
        except CutOffError as error:
            self.cut = str(error)
        yield from clock.finish()
        if clock.never_ran:
            self._remarks.append(
                "its timestamps stand still, or are not microseconds, so it cannot be judged"
            )

    def _note_change(self, change: StreamChange) -> None:
        if len(self._remarks) < _MAX_CHANGES_NOTED:
            self._remarks.append(str(change))

    def _no_packets(self) -> WavewardenError:
        return WavewardenError("\n".join((f"{self.path} holds no usable CSI packet", *self.notes)))
