"""The serial lines of esp-csi and ESP32-CSI-Tool."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.csi import wire
from wavewarden.csi_collector.formats.integers import read_lists
from wavewarden.csi_collector.formats.lines import MAX_LINE_BYTES, LineReader

WRAPPED = [*range(38, 64), *range(2, 27)]
CENTRED = [*range(6, 32), *range(33, 59)]
GOOD = wire.esp_csi(wire.buffer(), ticks=5)


def read(*chunks):
    rejected = Counter()
    reader = LineReader(rejected)
    return [packet for chunk in chunks for packet in reader.parse(chunk)], rejected


@pytest.mark.parametrize(
    ("line", "bins"),
    [
        (wire.esp_csi(wire.ramp(64), -1), WRAPPED),
        (wire.esp_csi(wire.ramp(192), -1, secondary=2), CENTRED),
        (wire.csi_tool(wire.ramp(64), 2**32 - 1), CENTRED),
        (wire.esp_c5(wire.ramp(57), -1), [*range(2, 28), *range(29, 57)]),
        (wire.esp_c5(wire.ramp(117), -1), [*range(2, 57), *range(60, 117)]),
        (wire.esp_c5(wire.ramp(256), -1), [*range(6, 127), *range(130, 251)]),
        (wire.radar(wire.ramp(52), -1), range(52)),
        (wire.radar(wire.ramp(52), -1, encoded=True), range(52)),
        (b"17," + wire.esp_csi(wire.ramp(64), -1).replace(b'"\r', b'",1700000000.5\r'), WRAPPED),
        (
            wire.esp_csi(wire.ramp(64), -1).replace(b",", b";", 24).replace(b"CSI_DATA", b'"CSI_DATA" '),
            WRAPPED,
        ),
    ],
    ids=["25", "40 MHz", "26", "C5", "C5 40 MHz", "Wi-Fi 6", "30", "base64", "indexed", "spreadsheet"],
)
def test_each_dialect_gives_its_live_tones_in_order_of_frequency(line, bins):
    (packet,), rejected = read(line)
    assert packet.amplitudes.tolist() == [list(bins)]
    assert (packet.origin.transmitter, packet.stamp, rejected) == (wire.MAC, 2**32 - 1, {})


def test_values_beyond_a_byte_are_kept():
    (packet,), _ = read(wire.esp_c5([-3000, 4000] * 57))
    assert set(packet.amplitudes.ravel()) == {5000}


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (GOOD[:200] + b"\n", "cut line"),
        (GOOD[:200], "cut line"),
        (GOOD[200:], "cut line"),
        (GOOD[:60] + GOOD[20:], "wrong number of columns"),
        (GOOD[:200] + b"\xff" + GOOD[201:], "garbled"),
        (GOOD[:200] + b"I (310) wifi: connected\n" + GOOD[200:], "garbled"),
        (GOOD.replace(b"1a:00", b"1a00"), "garbled"),
        (GOOD[:200] + GOOD[230:], "wrong length"),
        (b"x" * 2 * MAX_LINE_BYTES, "line too long"),
    ],
    ids=["cut", "joined", "no start", "extra fields", "noise", "log inside", "mac", "hole", "endless"],
)
def test_a_bad_line_is_counted_and_the_next_one_is_read(bad, cause):
    """Field report 13."""
    packets, rejected = read(GOOD, bad, GOOD)
    assert (len(packets), rejected) == (2, {cause: 1})


def test_real_lines_survive_damage_to_their_neighbours(data):
    """Field report 13."""
    lines = (data / "formats/esp-csi-s3.log").read_bytes().splitlines(keepends=True)
    whole, _ = read(*lines[1::2])
    cuts = np.random.default_rng(0).integers(10, 900, len(lines))
    lines[::2] = [line[:cut] + b"\n" * (cut % 2) for line, cut in zip(lines[::2], cuts, strict=False)]
    packets, rejected = read(b"".join(lines))
    assert (packets, rejected.total()) == (whole, len(lines[::2]))


def test_short_lists_are_dropped_but_the_first_field_alone_is_legal():
    """Field report 14."""
    values = wire.buffer()
    short = [wire.csi_tool(values[:count], length=length) for count in (127, 126) for length in (128, 384)]
    packets, rejected = read(*short, wire.csi_tool(values[:127]), wire.csi_tool(values, length=384))
    assert (len(packets), rejected) == (1, {"wrong length": 5})


def test_logs_and_headers_are_no_fault():
    logs = b"type,role,mac,rssi,len,CSI_DATA\nI (310) wifi: mode [sta]\nRADAR_DADA,1,2\n"
    packets, rejected = read(logs + wire.radar(wire.buffer(size=104), encoded=True) + logs + GOOD + logs)
    assert (len(packets), rejected) == (2, {})


@given(st.integers(1, 900))
def test_how_bytes_are_chunked_changes_nothing(size):
    text = wire.merged(wire.session(0.05))
    assert read(*(text[at : at + size] for at in range(0, len(text), size))) == read(text)


@given(st.lists(st.lists(st.integers(-32768, 32767)), min_size=1), st.sampled_from([",", " ", ", "]))
def test_lists_of_integers_are_read_as_python_reads_them(lists, separator):
    read_back = read_lists([wire.listed(values, separator).encode() for values in lists])
    assert [np.frombuffer(part, np.uint16).tolist() for part in read_back] == [
        list(map(abs, values)) for values in lists
    ]


@pytest.mark.parametrize("text", [b"1-2", b"--3", b"4,-", b"123456", b"1.5"])
def test_a_garbled_list_spoils_only_itself(text):
    assert [part is None for part in read_lists([b"1,2", text, b"3"])] == [False, True, False]


@given(st.data())
def test_a_log_line_among_the_lines_changes_nothing_whatever_is_damaged(data):
    """Sound lines alone are read column by column, and a log line among them leads to the other reading."""
    text = bytearray(b"".join(wire.esp_csi(wire.buffer(n), 10_000 * n) for n in range(3)))
    for _ in range(data.draw(st.integers(0, 2))):
        at = data.draw(st.integers(0, 110)) + data.draw(st.sampled_from([0, len(text) // 3 - 20]))
        text[at : at + data.draw(st.integers(0, 3))] = data.draw(
            st.sampled_from([b"", *map(str.encode, ',\n[]"7x')])
        )
    assert read(bytes(text)) == read(bytes(text) + b"I (310) wifi: mode\n")
