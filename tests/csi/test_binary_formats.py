"""RuView, micro-espectre, Nexmon and Intel 5300, from headers spelt out byte by byte (field report 18)."""

from collections import Counter

import numpy as np
import pytest

from tests.csi import wire
from wavewarden.csi_collector.formats.intel import RecordReader
from wavewarden.csi_collector.formats.table import parse_datagram
from wavewarden.csi_collector.packet import BadPacketError

RUVIEW = "010011c5 07 01 {bins} 85090000 2a000000 ce a1 0000"
NEXMON = "1111 c6 88 98ded0489266 1000 {core} {chanspec} {chip}"


def parse(header, body=""):
    return parse_datagram(bytes.fromhex(header + body), 0.0, "10.0.0.7")


@pytest.mark.parametrize(
    ("field", "bins", "tones"), [("4000", 64, 51), ("c000", 192, 51), ("0001", 256, 242)]
)
def test_ruview(field, bins, tones):
    packet = parse(RUVIEW.format(bins=field), "fd04" * bins)
    assert (packet.origin.node, packet.origin.channel, packet.stamp) == (7, 6, 42)
    assert packet.amplitudes.tolist() == [[5] * tones]


def test_ruview_tells_the_order_of_tones_by_where_the_guard_band_is():
    centred = [*wire.ramp(59), *[0] * 10]
    assert parse(wire.ruview(centred).hex()).amplitudes[0, [0, -1]].tolist() == [6, 58]
    assert parse(wire.ruview(wire.ramp(64)).hex()).amplitudes[0, [0, -1]].tolist() == [38, 26]


def test_what_a_ruview_node_derives_is_skipped():
    assert parse("020011c5", "00" * 28) is None


@pytest.mark.parametrize(
    ("header", "ends"),
    [("5343 03 01 09 4000", [38, 26]), ("5343 03 09 4000", [38, 26]), ("5343 06 01 09 4000", [6, 58])],
)
def test_micro_espectre(header, ends):
    packet = parse(header, bytes(wire.ramp(64)).hex())
    assert (packet.amplitudes[0, [0, -1]].tolist(), packet.stamp, packet.origin.node) == (ends, 9, "10.0.0.7")


@pytest.mark.parametrize(
    ("chip", "word", "amplitude"),
    [
        ("6500", "d4fe9001", 500),  # -300 + 400j
        ("0100", "d4fe9001", 500),
        ("adde", "81c04000", 10),  # (-3 + 4j) x 2
        ("6a00", "3f010c20", 2.5),  # (-3 + 4j) / 2
    ],
    ids=["43455c0", "4339", "4358", "4366c0"],
)
@pytest.mark.parametrize(
    ("chanspec", "bins", "tones"), [("0610", 64, 52), ("26d8", 128, 104), ("2ae0", 256, 200)]
)
def test_nexmon(chip, word, amplitude, chanspec, bins, tones):
    packet = parse(NEXMON.format(core="0100", chanspec=chanspec, chip=chip), word * bins)
    assert packet.amplitudes.tolist() == [[amplitude] * tones]
    assert (packet.origin.transmitter, packet.origin.layout.antennas) == ("98:de:d0:48:92:66", (1,))


@pytest.mark.parametrize(
    ("first", "last", "tones"), [(0, 64, 52), (192, 256, 52), (128, 256, 104), (64, 192, 200)]
)
def test_nexmon_leaves_out_the_bands_that_a_narrow_frame_does_not_fill(first, last, tones):
    body = "".join("f4010000" if first <= place < last else "03000400" for place in range(256))
    amplitudes = parse(NEXMON.format(core="0000", chanspec="2ae0", chip="6500"), body).amplitudes
    assert (amplitudes.size, amplitudes.max()) == (tones, 500)


@pytest.mark.parametrize("build", [wire.nexmon, wire.ruview, wire.espectre])
def test_values_in_null_bins_change_nothing(build):
    """Field report 19."""
    clean = np.reshape(wire.buffer(), (64, 2))
    clean[[0, *range(28, 36)]] = 0
    dirty = np.where(clean, clean, 127)
    results = [parse(build(values.ravel()).hex()) for values in (clean, dirty)]
    assert results[0].origin == results[1].origin
    assert (results[0].amplitudes == results[1].amplitudes).all()


@pytest.mark.parametrize(
    ("datagram", "cause"),
    [
        (wire.ruview(wire.buffer())[:-1], "wrong length"),
        (wire.ruview([]), "wrong length"),
        (wire.espectre(wire.buffer())[:-2], "wrong length"),
        (b"SC", "wrong length"),
        (wire.nexmon(wire.buffer()) + bytes(52), "wrong length"),
        (wire.nexmon(wire.buffer(), chip=0x1234), "unknown chip"),
        (b"", "other format"),
        (b"\x01\0 is not RuView's whole magic", "other format"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_a_bad_datagram_names_its_fault(datagram, cause):
    with pytest.raises(BadPacketError, match=cause):
        parse(datagram.hex())


def test_intel():
    # One chain, one stream: 3 bits of padding, then 3 and -4, thirty times over.
    payload = sum((3 << 3 | 0xFC << 11) << 19 * tone for tone in range(30)).to_bytes(72, "little")
    record = bytes.fromhex("005d bb 40e20100 0100 0000 01 01 280000 a6 1e 02 4800 0141") + payload
    (packet,) = RecordReader(Counter()).parse(record)
    assert (packet.stamp, packet.origin.layout.antennas) == (123_456, (2,))
    assert packet.amplitudes.tolist() == [[5] * 30]


def test_intel_chains_are_put_back_in_the_order_of_the_antennas():
    records = wire.intel([10, -20, 30]) + wire.intel([-20, 30, 10], order=0b001001)
    first, second = RecordReader(Counter()).parse(records)
    assert first.origin == second.origin
    assert first.amplitudes[:, 0].tolist() == second.amplitudes[:, 0].tolist() == [10, 20, 30]


def test_an_intel_stream_picks_up_again_after_damage():
    rejected = Counter()
    reader, record = RecordReader(rejected), wire.intel([1, 2, 3])
    stream = record + b"\0\4\xc1abc" + record + b"\xff" * 7 + record * 3
    packets = [packet for byte in stream for packet in reader.parse(bytes([byte]))]
    assert (len(packets), rejected) == (5, {"garbled": 1})
