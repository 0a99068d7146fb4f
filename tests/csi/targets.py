"""What must hold whatever bytes a parser is given, with good inputs to mutate."""

import io
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

from tests.csi import wire
from wavewarden.csi_collector.csi_file import CsiFile
from wavewarden.csi_collector.device_clock import DeviceClock
from wavewarden.csi_collector.formats.intel import RecordReader
from wavewarden.csi_collector.formats.lines import LineReader
from wavewarden.csi_collector.link_health import LinkHealthMonitor
from wavewarden.csi_collector.packet_router import PacketRouter
from wavewarden.errors import WavewardenError
from wavewarden_schemas.config.links import Link

LINKS = {"hall": Link(source="udp://127.0.0.1:5005")}
BETWEEN = b"<next>"


def check(window):
    assert np.isfinite(wire.amplitudes(window)).all()
    assert wire.offsets(window)[-1] == 0 <= np.diff(wire.offsets(window)).min(initial=0)


def datagrams(data):
    router = PacketRouter(LINKS, check, lambda *_: None)
    for number, datagram in enumerate(data.split(BETWEEN)):
        router.take_datagram(datagram, number / 5, "127.0.0.1")


def signed(data):
    """Each piece is the rest of a report with a good ticket and signature, and then a datagram as it is."""
    router = PacketRouter({"hall": Link(source="udp://127.0.0.1:5005", key=wire.KEY.hex())}, check)
    ticket = router.take_signed(wire.report(), 0, "127.0.0.1")[28:44]
    for number, piece in enumerate(data.split(BETWEEN), 1):
        head = wire.report(counter=number, ticket=ticket, age=200 * number)[:48]
        for datagram in (wire.with_signature(head + piece), wire.with_signature(head[:12] + piece), piece):
            answer = router.take_signed(datagram, number / 5, "127.0.0.1")
            assert len(answer or b"") <= len(datagram)
    LinkHealthMonitor("hall", router, 0).check(60)


def stream(reader_type):
    def read(data):
        router, clock, reader = (
            PacketRouter(LINKS, check, lambda *_: None),
            DeviceClock(),
            reader_type(Counter()),
        )
        for chunk in data.split(BETWEEN):
            for packet in clock.timed(reader.parse(chunk)):
                router.take(packet)

    return read


def file(data):
    with tempfile.NamedTemporaryFile() as saved, suppress(WavewardenError):
        Path(saved.name).write_bytes(data)
        for window in CsiFile(Path(saved.name)).windows():
            check(window)


def npz():
    np.savez(archive := io.BytesIO(), csi_data=np.ones((2, 128), np.int8), duration_ms=20.0, chip="c6")
    return archive.getvalue()


VALUES = wire.buffer()
DATAGRAMS = [
    wire.ruview(VALUES),
    wire.espectre(VALUES),
    wire.nexmon(VALUES),
    wire.nexmon(VALUES * 2, chip=0x6A),
]
LINES = [
    wire.esp_csi(VALUES),
    wire.csi_tool(VALUES),
    wire.esp_c5(VALUES[:114]),
    wire.esp_c5(wire.twelve_bit(range(-26, 26))),
    wire.radar(VALUES, encoded=True),
]
REPORTS = [wire.report([wire.record(wire.buffer(n), 300_000 * n)] * 2)[48:-16] for n in range(3)]
RECORDS = wire.intel([1, 2, 3]) + wire.intel([4], 300_000)
TARGETS = {
    "datagrams": (datagrams, [BETWEEN.join([datagram] * 2) for datagram in DATAGRAMS]),
    "signed": (signed, [BETWEEN.join(REPORTS), wire.report()]),
    "lines": (stream(LineReader), [line * 2 for line in LINES]),
    "intel": (stream(RecordReader), [RECORDS]),
    "pcap": (file, [wire.pcap(DATAGRAMS), wire.pcapng(DATAGRAMS[:2])]),
    "npz": (file, [npz()]),
    "text": (file, [wire.table(rows=5), b'{"timestamp":1,"node_id":1,"iq_hex":"' + b"01" * 128 + b'"}\n']),
}
