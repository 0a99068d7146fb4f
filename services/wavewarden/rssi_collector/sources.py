"""Readings that do not come over MQTT: a local Bluetooth adapter, and a file played in real time."""

import heapq
import itertools
import math
import struct
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from wavewarden.rssi_collector.rssi_file import RssiFile
from wavewarden.rssi_collector.scanners import ScannerReport
from wavewarden.runtime.actor import Actor
from wavewarden.timing import Clock
from wavewarden_schemas.config.tags import identity
from wavewarden_schemas.messages.service import Problem

Deliver = Callable[[ScannerReport], object]

_APPLE = 0x004C  # the Bluetooth company id under which iBeacons advertise
_IBEACON = struct.Struct(">2s16sHH")
_SCAN_RETRY_SECONDS = 10
_SCAN_RESTART_SECONDS = 300  # BlueZ ends a scan without a word when the adapter is reset


def advertised_ids(address: str, manufacturer_data: Mapping[int, bytes]) -> tuple[str, ...]:
    data = manufacturer_data.get(_APPLE, b"")
    if len(data) < _IBEACON.size or not data.startswith(b"\x02\x15"):
        return (identity(address),)
    _, uuid, major, minor = _IBEACON.unpack_from(data)
    return identity(address), identity(f"{uuid.hex()}-{major}-{minor}")


async def scan(actor: Actor, receiver: str, adapter: str, deliver: Deliver) -> None:
    """Listen on a local adapter for as long as the service runs."""
    subject = f"adapter {receiver}"

    def report(code: str, cause: str, fix: str) -> None:
        actor.health.set_problem(subject, Problem(subject=subject, code=code, cause=cause[:500], fix=fix))

    def hear(device: Any, advertisement: Any) -> None:
        ids = advertised_ids(device.address, advertisement.manufacturer_data)
        deliver(ScannerReport(receiver, ids, advertisement.rssi))

    try:
        import bleak
    except ImportError:
        report("missing_extra", f"adapter {adapter} needs the ble extra", "pip install 'wavewarden[ble]'")
        return
    while True:
        try:
            scanner = bleak.BleakScanner(hear, bluez={"adapter": adapter, "filters": {"DuplicateData": True}})
            async with scanner:
                actor.health.set_problem(subject, None)
                deliver(ScannerReport(receiver, health="online"))
                await actor.clock.sleep(_SCAN_RESTART_SECONDS)
        except (bleak.exc.BleakError, OSError, EOFError) as error:
            fix = "check that Bluetooth is on and allowed"
            report("cannot_scan", f"cannot scan on {adapter}: {error}", fix)
            deliver(ScannerReport(receiver, health="offline"))
            await actor.clock.sleep(_SCAN_RETRY_SECONDS)


async def play(recording: RssiFile, ids: Mapping[str, str], deliver: Deliver, clock: Clock) -> None:
    """Deliver the readings at their own pace, each tag under the identity that `ids` gives it."""
    receivers = recording.receivers

    def readings(tag: str) -> Iterator[tuple[int, int, float, str]]:
        for _, (seconds, columns, rssi) in recording.hours(tag):
            yield from sorted(zip(seconds.tolist(), columns.tolist(), rssi.tolist(), itertools.repeat(tag)))

    offset = clock.now() - math.ceil(recording.first)
    for second, column, rssi, tag in heapq.merge(*map(readings, recording.names)):
        await clock.sleep(second + offset - clock.now())
        deliver(ScannerReport(receivers[column], (ids[tag],), rssi))
