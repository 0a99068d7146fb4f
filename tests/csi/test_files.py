"""Files as they are really saved: cut off, mislabelled, or through a spreadsheet."""

import io
import tracemalloc
from collections import deque

import numpy as np
import pytest

from tests.csi import wire
from wavewarden.csi_collector.csi_file import CsiFile
from wavewarden.errors import WavewardenError

TABLE = wire.table()
JSON_LINE = b'{"timestamp": %d, "node_id": 1, "iq_hex": "' + b"0304" * 64 + b'"}\n'
THIRTY_PACKETS = {
    "lines": wire.merged(wire.session(0.3)),
    "table": TABLE,
    "intel": b"".join(wire.intel([1, 2, 3], n * 1000) for n in range(30)),
    "pcap": wire.pcap([wire.nexmon(wire.buffer(n), n) for n in range(30)]),
    "pcapng": wire.pcapng([wire.ruview(wire.buffer(n), n) for n in range(30)]),
    "json": b"".join(JSON_LINE % n for n in range(30)),
}


def npz(**arrays):
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def contents(recording):
    return [(packet.time, packet.amplitudes.tolist()) for packet in recording.packets()]


@pytest.mark.parametrize("kind", THIRTY_PACKETS)
def test_a_truncated_file_yields_its_whole_packets_and_says_what_was_cut(saved, kind):
    whole = saved(THIRTY_PACKETS[kind])
    expected = contents(whole)
    assert (len(expected), expected[0][0], whole.notes) == (30, 0, [])
    truncated = saved(THIRTY_PACKETS[kind][:-12])
    assert contents(truncated) == expected[:29]
    assert "is cut off" in truncated.notes[0]


def test_a_file_whose_clock_stands_still_says_so(saved):
    recording = saved(b"".join(wire.csi_tool(wire.buffer(n)) for n in range(50)))
    assert len(list(recording.windows())) == 1
    assert "timestamps stand still" in recording.notes[0]


def test_a_last_line_needs_no_line_end(saved):
    recording = saved(THIRTY_PACKETS["lines"].rstrip())
    assert (len(contents(recording)), recording.notes) == (30, [])


def test_a_capture_holds_a_link_per_node_and_other_traffic_is_ignored(saved):
    datagrams = [wire.ruview(wire.buffer(), node=1), b"DNS", wire.ruview(wire.buffer(), node=2)]
    recording = saved(wire.pcap([*datagrams, wire.espectre(wire.buffer())]))
    assert [window.link for window in recording.windows()] == ["node-1", "node-2", "node-10-0-0-7"]
    assert not recording.notes


def test_an_npz_files_packets_are_spread_over_its_duration(saved):
    recording = saved(npz(csi_data=np.int8([wire.ramp(64)] * 4), duration_ms=1000, chip="C6"))
    assert [(time, tones[0][0]) for time, tones in contents(recording)] == [
        (0, 6),
        (0.25, 6),
        (0.5, 6),
        (0.75, 6),
    ]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize(("kept", "fewest"), [(0.5, 140), (0.999, 300)])
def test_a_truncated_npz_yields_its_whole_packets(saved, save, kept, fewest):
    save(file := io.BytesIO(), csi_data=np.int8([wire.buffer(n) for n in range(300)]), duration_ms=3000)
    expected = contents(saved(file.getvalue()))
    truncated = saved(file.getvalue()[: int(kept * file.tell())])
    found = contents(truncated)
    assert fewest <= len(found)
    assert found == expected[: len(found)]
    assert f"cut off after {len(found)} of 300 packets" in truncated.notes[0]


def reordered(line):
    time, *tones = line.split(b",")
    return b",".join([*reversed(tones), time])


@pytest.mark.parametrize(
    "variant",
    [
        TABLE.replace(b",", b";").replace(b".", b","),
        b"\xef\xbb\xbfHall, empty\r\n\r\n" + TABLE.upper().replace(b"\n", b"\r\n\r\n"),
        b"\n".join(b"row 1," + line + b",battery" for line in TABLE.splitlines()),
        b"\n".join(map(reordered, TABLE.splitlines())),
        TABLE.replace(b"\n", b",0,\n").replace(b"a3,0,", b"a3,a4,a5"),
        TABLE.replace(b"\n", b",32767,-1\n").replace(b"a3,32767,-1", b"a3,a4,a5"),
    ],
    ids=[
        "decimal commas",
        "title and empty rows",
        "own columns",
        "column order",
        "null tones",
        "constant null tones",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved, variant):
    """Field report 19."""
    assert contents(saved(variant)) == contents(saved(TABLE))


def test_a_null_tone_with_changing_junk_is_left_out(saved):
    """Nexmon's first bins flip between a few huge values, which would drown a walker."""
    rows = np.random.default_rng(0).uniform(400, 600, (200, 4))
    lines = [f"{n},{35859 + n % 2 * 106},{','.join(map(str, row))}" for n, row in enumerate(rows)]
    recording = saved("\n".join(["time,a0,a1,a2,a3,a4", *lines]).encode())
    assert np.allclose([tones[0] for _, tones in contents(recording)], rows)


@pytest.mark.parametrize("cell", [b"nan", b"-1", b"1e20", b"1e300"])
def test_a_row_with_a_bad_cell_is_dropped_and_counted(saved, cell):
    recording = saved(TABLE.replace(b"0.3,4.5", b"0.3," + cell))
    assert (len(contents(recording)), recording.rejected.total()) == (29, 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no CSI"),
        (bytes(range(256)), "holds no CSI"),
        (b"a0,a1\n1,2\n", "must name time"),
        (b"time,a0,a1\n", "no usable CSI packet"),
        (b"time,a0,a1\n5,1,2\n1,1,2\n", "line 3: .* sort them by time"),
        (b"time,a0,a1\n0,-3.5,2\n1,-3.1,3\n", "negative.* not decibels"),
        (wire.csi_tool([1] * 127), r"1 \(wrong length\)"),
        (wire.pcap([b"DNS"]), "no usable CSI packet"),
        (npz(other=[1]), "lacks csi_data"),
        (npz(csi_data=np.ones((2, 128)), duration_ms=1), "must be int8"),
        (npz(csi_data=np.ones((2, 128), np.int8), duration_ms=np.array(1, object)), "damaged"),
        (npz(csi_data=np.ones((2, 128), np.int8), duration_ms=1)[:60], "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_used_says_why(saved, content, cause):
    with pytest.raises(WavewardenError, match=cause):
        list(saved(content).windows())


def test_a_missing_file_says_so(tmp_path):
    with pytest.raises(WavewardenError, match=r"cannot read .*walk\.csv: No such file"):
        list(CsiFile(tmp_path / "walk.csv").windows())


def test_ten_times_the_length_needs_no_more_memory(saved):
    def peak(lines):
        values = wire.buffer()
        recording = saved(b"".join(wire.csi_tool(values, n * 10_000) for n in range(lines)))
        tracemalloc.start()
        try:
            deque(recording.windows(), maxlen=0)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(15_000) < 1.2 * peak(1500)
