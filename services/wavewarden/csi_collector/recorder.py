"""Saving a live link as an amplitude CSV, from the running collector's windows or else from its source."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from typing import TextIO

import numpy as np

from wavewarden.csi_collector.formats.amplitudes import column_names
from wavewarden.csi_collector.link_health import PATIENCE_SECONDS, LinkHealthMonitor
from wavewarden.csi_collector.packet_router import PacketRouter
from wavewarden.csi_collector.sources import read_source
from wavewarden.errors import WavewardenError
from wavewarden.mqtt.client import BrokerError
from wavewarden.mqtt.session import BrokerSession, connect
from wavewarden_schemas.config.links import Link
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.csi import LinkHealth, Window
from wavewarden_schemas.messages.service import Status
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.csi import LINK_HEALTH, WINDOW
from wavewarden_schemas.topics.service import STATUS

_STATUS_SECONDS = 1.0  # it is retained, so it comes at once if at all
_FALSE_START_SECONDS = 2.0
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
        """Two streams in one table would read as motion where they meet."""
        if self.seconds > _FALSE_START_SECONDS:
            raise WavewardenError("the link restarted, or changed its transmitter, channel or layout")
        self._file.seek(0)
        self._file.truncate()
        self._file.write(",".join(column_names(window.antennas, window.tones)) + "\n")
        self._stream, self._start = window.stream, window.elapsed
        self.packets, self.seconds = 0, 0.0


async def record(
    config: Config, link: str, tape: AmplitudeCsvWriter, seconds: float, on_progress: Callable[[], object]
) -> None:
    async with aclosing(_windows(config, link)) as windows:
        async for window in windows:
            tape.add(window)
            on_progress()
            if tape.seconds >= seconds:
                return


async def _windows(config: Config, link: str) -> AsyncGenerator[Window, None]:
    collected = False
    try:
        async with connect(config.mqtt) as caller:
            if collected := await _is_collected(caller, link):
                await caller.subscribe(LINK_HEALTH, link=link)
                await caller.subscribe(WINDOW, link=link)
                while True:
                    yield await _next_window(caller)
        doubt = ""
    except BrokerError as error:
        if collected:
            raise
        doubt = f"\nA running collector could not be asked: {error}"
    async with aclosing(_own_windows(link, config.links[link], doubt)) as windows:
        async for window in windows:
            yield window


async def _is_collected(caller: BrokerSession, link: str) -> bool:
    await caller.subscribe(STATUS, service=Service.CSI_COLLECTOR)
    with suppress(TimeoutError):
        async with asyncio.timeout(_STATUS_SECONDS):
            while True:
                status = await caller.receive()
                if isinstance(status, Status) and status.state == "online" and link in status.claims:
                    return True
    return False


async def _next_window(caller: BrokerSession) -> Window:
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS + 2):
            while not isinstance(message := await caller.receive(), Window):
                if isinstance(message, LinkHealth) and message.problem:
                    raise WavewardenError(message.problem)
            return message
    raise WavewardenError("csi-collector has stopped sending this link")


async def _own_windows(name: str, link: Link, doubt: str) -> AsyncGenerator[Window, None]:
    windows: asyncio.Queue[Window] = asyncio.Queue()
    feed = PacketRouter({name: link}, windows.put_nowait, on_change=lambda _link, _change: None)
    monitor = LinkHealthMonitor(name, feed, time.monotonic())
    reading = asyncio.create_task(read_source(feed))
    try:
        while True:
            window = None
            with suppress(TimeoutError):
                window = await asyncio.wait_for(windows.get(), 1)
            problem = monitor.check(time.monotonic()).problem
            if window:
                yield window
            elif problem:
                raise WavewardenError(problem + (doubt if feed.fault else ""))
    finally:
        reading.cancel()
        with suppress(asyncio.CancelledError):
            await reading
