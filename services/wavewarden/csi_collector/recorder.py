"""Saving a live link as an amplitude CSV, from the running collector's windows or else from its source."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, contextmanager, suppress
from pathlib import Path
from typing import TextIO

import numpy as np

from wavewarden.csi_collector.formats.amplitudes import column_names
from wavewarden.csi_collector.link_health import NO_CSI_SECONDS, LinkHealthMonitor
from wavewarden.csi_collector.packet_router import PacketRouter
from wavewarden.csi_collector.transports.table import read_source
from wavewarden.errors import UsageError, WavewardenError
from wavewarden.mqtt.client import BrokerError
from wavewarden.mqtt.session import BrokerSession, connect
from wavewarden.runtime.service_tracker import ServiceTracker
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.csi import LinkHealth, Window
from wavewarden_schemas.messages.service import Status
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.csi import LINK_HEALTH, WINDOW
from wavewarden_schemas.topics.service import STATUS

_STATUS_SECONDS = 1.0  # it is retained, so it comes at once if at all
_FALSE_START_SECONDS = 2.0  # time for a link to pass from a stray to its transmitter
_CLOCK_JUMP_SECONDS = 30.0  # a real silence this long would have ended the recording
_SAME_PACKET_SECONDS = 5e-6  # offsets are rounded to float32


class AmplitudeCsvWriter:
    """Writes each packet of overlapping windows once."""

    def __init__(self, file: TextIO) -> None:
        self.packets = 0
        self.seconds = 0.0
        self._file = file
        self._stream: str | None = None
        self._start = 0.0

    def add(self, window: Window) -> None:
        times = window.elapsed + np.frombuffer(window.offsets, "<f4").astype(np.float64)
        rows = np.frombuffer(window.amplitudes, "<f4").reshape(len(times), -1)
        if window.stream != self._stream or window.elapsed > self._start + self.seconds + _CLOCK_JUMP_SECONDS:
            self._begin(window)
            fresh = slice(-1, None)  # the rest is from before the recording
        else:
            fresh = slice(int(times.searchsorted(self._start + self.seconds + _SAME_PACKET_SECONDS)), None)
        if count := len(times[fresh]):
            table = np.column_stack((times[fresh] - self._start, rows[fresh]))
            np.savetxt(self._file, table, fmt=["%.6f", *["%.6g"] * rows.shape[1]], delimiter=",")
            self._file.flush()
            self.packets, self.seconds = self.packets + count, window.elapsed - self._start

    def _begin(self, window: Window) -> None:
        """Start the file anew, since two streams in one table would read as motion where they meet."""
        if self.seconds > _FALSE_START_SECONDS:
            raise WavewardenError("the link restarted, or changed its transmitter, channel or layout")
        self._file.seek(0)
        self._file.truncate()
        self._file.write(",".join(column_names(window.antennas, window.tones)) + "\n")
        self._stream, self._start = window.stream, window.elapsed
        self.packets, self.seconds = 0, 0.0


@contextmanager
def new_recording(path: Path) -> Iterator[AmplitudeCsvWriter]:
    """A writer to a new file. The file is removed again if it gets no packet."""
    try:
        with path.open("x", encoding="utf-8") as file:
            writer = AmplitudeCsvWriter(file)
            try:
                yield writer
            finally:
                if not writer.packets:
                    path.unlink()
    except FileExistsError:
        raise UsageError(f"{path} exists", "choose another name, or delete it first") from None
    except OSError as error:
        raise WavewardenError(f"cannot write {path}: {error.strerror}") from None


async def record(
    config: Config, link: str, writer: AmplitudeCsvWriter, seconds: float, progress: Callable[[float], object]
) -> None:
    async with aclosing(_windows(config, link)) as windows:
        async for window in windows:
            writer.add(window)
            progress(writer.seconds)
            if writer.seconds >= seconds:
                return


async def _windows(config: Config, link: str) -> AsyncGenerator[Window, None]:
    collected, doubt = False, ""
    try:
        async with connect(config.mqtt) as session:
            if collected := await _is_collected(session, config, link):
                await session.subscribe(LINK_HEALTH, link=link)
                await session.subscribe(WINDOW, link=link)
                while True:
                    yield await _next_window(session)
    except BrokerError as error:
        if collected:
            raise
        doubt = f"\nA running collector could not be asked: {error}"
    windows: asyncio.Queue[Window] = asyncio.Queue()
    router = PacketRouter({link: config.links[link]}, windows.put_nowait)
    monitor = LinkHealthMonitor(link, router, time.monotonic())
    reading = asyncio.create_task(read_source(router))
    try:
        while True:
            window = None
            with suppress(TimeoutError):
                window = await asyncio.wait_for(windows.get(), 1)
            problem = monitor.check(time.monotonic()).problem
            if window:
                yield window
            elif problem:
                raise WavewardenError(problem + (doubt if router.fault else ""))
    finally:
        reading.cancel()
        with suppress(asyncio.CancelledError):
            await reading


async def _is_collected(session: BrokerSession, config: Config, link: str) -> bool:
    """Whether a collector serves the link. A retained status will do: its windows are the proof."""
    tracker, collector = ServiceTracker(config), Service.CSI_COLLECTOR
    await session.subscribe(STATUS, service=collector)
    with suppress(TimeoutError):
        async with asyncio.timeout(_STATUS_SECONDS):
            while link in tracker.unserved(collector, tracker.alive(collector, time.monotonic())):
                if isinstance(status := await session.receive(), Status):
                    tracker.update(status, time.monotonic())
            return True
    return False


async def _next_window(session: BrokerSession) -> Window:
    with suppress(TimeoutError):
        async with asyncio.timeout(NO_CSI_SECONDS + 2):
            while not isinstance(message := await session.receive(), Window):
                if isinstance(message, LinkHealth) and message.problem:
                    raise WavewardenError(message.problem)
            return message
    raise WavewardenError("csi-collector has stopped sending this link")
