"""Readings that do not come over MQTT: a local Bluetooth adapter, and a file played in real time."""

import asyncio
import heapq
import itertools
import math
import struct
import time
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, NoReturn

from wavewarden.rssi_collector.rssi_file import RssiFile
from wavewarden.rssi_collector.scanners import ScannerReport
from wavewarden_schemas.config.tags import identity

if TYPE_CHECKING:
    from bleak.backends.device import BLEDevice
    from bleak.backends.scanner import AdvertisementData

Deliver = Callable[[ScannerReport], object]
Complain = Callable[[str | None], object]

_APPLE = 0x004C
_IBEACON = struct.Struct(">2s16sHH")
_RETRY_SECONDS = 10
_RESTART_SECONDS = 300  # BlueZ ends a scan without a word when the adapter is reset


def advertised_ids(address: str, manufacturer_data: Mapping[int, bytes]) -> tuple[str, ...]:
    data = manufacturer_data.get(_APPLE, b"")
    if len(data) < _IBEACON.size or not data.startswith(b"\x02\x15"):
        return (identity(address),)
    _, uuid, major, minor = _IBEACON.unpack_from(data)
    return identity(address), identity(f"{uuid.hex()}-{major}-{minor}")


async def scan(receiver: str, adapter: str, deliver: Deliver, complain: Complain) -> None:
    """Listen on a local adapter for as long as the service runs."""
    try:
        import bleak
    except ImportError:
        complain(f"adapter {adapter} needs the ble extra: pip install 'wavewarden[ble]'")
        return

    def hear(device: "BLEDevice", advertisement: "AdvertisementData") -> None:
        ids = advertised_ids(device.address, advertisement.manufacturer_data)
        deliver(ScannerReport(receiver, ids, advertisement.rssi))

    async def keep_scanning() -> NoReturn:
        while True:
            async with bleak.BleakScanner(
                hear, bluez={"adapter": adapter, "filters": {"DuplicateData": True}}
            ):
                complain(None)
                deliver(ScannerReport(receiver, health="online"))
                await asyncio.sleep(_RESTART_SECONDS)

    while True:
        try:
            await keep_scanning()
        except (bleak.exc.BleakError, OSError, EOFError) as error:
            complain(f"cannot scan on {adapter}: {error}; check that Bluetooth is on and allowed")
            deliver(ScannerReport(receiver, health="offline"))
            await asyncio.sleep(_RETRY_SECONDS)


async def play(recording: RssiFile, ids: Mapping[str, str], deliver: Deliver) -> None:
    """Deliver the readings at their own pace, each tag under the identity that `ids` gives it."""
    receivers = recording.receivers

    def readings(tag: str) -> Iterator[tuple[int, int, float, str]]:
        for _, (seconds, columns, rssi) in recording.hours(tag):
            yield from sorted(zip(seconds.tolist(), columns.tolist(), rssi.tolist(), itertools.repeat(tag)))

    offset = time.monotonic() - math.ceil(recording.first)
    for second, column, rssi, tag in heapq.merge(*map(readings, recording.names)):
        await asyncio.sleep(second + offset - time.monotonic())
        deliver(ScannerReport(receivers[column], (ids[tag],), rssi))
