"""Real captures, with csiread as the oracle wherever it reads the format."""

import numpy as np
import pytest

from tests.csi import wire
from wavewarden.csi_collector.csi_file import CsiFile


@pytest.fixture
def csiread():
    return pytest.importorskip("csiread")


def test_every_csi_file_loads(data):
    paths = [*data.glob("csi/*/*"), *(path for path in data.glob("formats/*") if "rssi" not in path.name)]
    assert len(paths) > 200
    for path in paths:
        recording = CsiFile(path)
        windows = list(recording.windows())
        assert len({window.stream for window in windows}) == len({window.link for window in windows}), path
        assert np.isfinite(wire.amplitudes(windows[-1])).all(), path
        assert recording.cut is None, path


@pytest.mark.parametrize("name", ["csi/pulse/vacio_05.csv", "formats/csi-tool-short.csv"])
def test_esp32_lines_agree_with_csiread(data, csiread, name):
    theirs = csiread.ESP32(str(data / name), if_report=False)
    theirs.read()
    packets = list(CsiFile(data / name).packets())
    expected = np.abs(theirs.csi[:, np.r_[6:32, 33:59]])
    np.testing.assert_allclose([packet.amplitudes[0] for packet in packets], expected, rtol=1e-6)
    assert [packet.origin.transmitter for packet in packets] == [mac.lower() for mac in theirs.mac]


def test_intel_files_agree_with_csiread(data, csiread):
    paths = list(data.rglob("*.dat"))
    assert paths
    for path in paths:
        theirs = csiread.Intel(str(path), 3, 3, if_report=False)
        theirs.read()
        packets = list(CsiFile(path).packets())
        expected = np.abs(theirs.csi[..., 0]).transpose(0, 2, 1)
        np.testing.assert_allclose([packet.amplitudes for packet in packets], expected, rtol=1e-6)
        assert packets[-1].time == pytest.approx((theirs.timestamp_low[-1] - theirs.timestamp_low[0]) / 1e6)


@pytest.mark.parametrize(
    ("chip", "centres"), [("43455c0", [-96, -32]), ("4358", [-96, -32, 32, 96]), ("4366c0", [-96])]
)
def test_nexmon_captures_agree_with_csiread(data, csiread, chip, centres):
    path = data / f"formats/nexmon-{chip}.pcap"
    theirs = csiread.Nexmon(str(path), chip, 80, if_report=False)
    theirs.read()
    tones = np.add.outer(centres, np.r_[-26:0, 1:27]).ravel()
    pilots = [11, 39, 75, 103] if len(centres) == 4 else []
    expected = np.abs(theirs.csi[:, tones[~np.isin(abs(tones), pilots)]])
    ours = np.array([packet.amplitudes[0] for packet in CsiFile(path).packets()])
    if chip == "43455c0":
        np.testing.assert_allclose(ours, expected, rtol=1e-6)
    else:  # csiread scales each packet by a power of two, and then rounds both parts down
        scale = 2 ** np.log2(expected.max(axis=1) / ours.max(axis=1)).round()
        np.testing.assert_allclose(ours * scale[:, np.newaxis], expected, atol=2**0.5)


def test_no_null_tone_of_any_chip_is_left(data):
    for path in [*data.glob("csi/espectre/*"), *data.glob("csi/hku/*"), *data.glob("formats/*.log")]:
        last = wire.amplitudes(list(CsiFile(path).windows())[-1])
        assert last.std(axis=0).min() > 0, path


def test_ruview_nodes_are_links_and_their_mixed_lengths_share_a_grid(data):
    """Field report 17."""
    recording = CsiFile(data / "formats/ruview-payloads.jsonl")
    assert {(window.link, window.tones) for window in recording.windows()} == {("node-1", 51), ("node-2", 51)}
    assert not recording.notes
